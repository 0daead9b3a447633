"""Compute the verdict of a run, with the evidence for it."""

import os
import re
from enum import StrEnum
from typing import NamedTuple

from tests.judge.comparison import Mismatch
from tests.judge.execution import Run
from tests.judge.solution import Solution


class Verdict(StrEnum):
    PASSED = "passed"
    WRONG_REPORT = "wrong report"
    NO_OUTPUT = "no output"
    LONG_OUTPUT = "long output"
    TIMEOUT = "timeout"
    CRASH = "crash"
    NOT_UTF_8 = "not UTF-8"
    ERROR_EXIT = "error exit"


class SourceLine(NamedTuple):
    line_number: int
    text: bytes


class Diagnosis(NamedTuple):
    """A verdict and its evidence. A field that does not apply keeps its default."""

    verdict: Verdict
    mismatch: Mismatch | None = None
    source_line: SourceLine | None = None
    message: bytes = b""  # The exception, or else the last line of the output.
    exit_status: int = 0  # Negative for a signal.


def is_utf_8(line: bytes) -> bool:
    """Return whether every byte of line is part of a UTF-8 character."""
    return line.decode(errors="ignore").encode() == line


def diagnose_crash(solution: Solution, exit_status: int, output: bytes) -> Diagnosis:
    """Find the exception in output, and the line of solution that raised it."""
    lines = dict(enumerate(solution.get_source().splitlines(), start=1))
    last_line = (output.strip().splitlines() or [b""])[-1]
    # An encoding error often has the wrong line number, so search the source.
    if re.match(rb"SyntaxError: .*(?i:utf-8|ascii|encoding)", last_line):
        for line_number, text in lines.items():
            if not is_utf_8(text):
                source_line = SourceLine(line_number, text)
                return Diagnosis(Verdict.NOT_UTF_8, source_line=source_line)
    frame_pattern = re.escape(os.fsencode(solution.real_path)) + rb'", line (\d+)'
    frames = re.finditer(frame_pattern, output)
    own_frames = [frame for frame in frames if int(frame[1]) in lines]
    if not own_frames:
        return Diagnosis(Verdict.ERROR_EXIT, message=last_line, exit_status=exit_status)
    innermost_frame = own_frames[-1]
    line_number = int(innermost_frame[1])
    # The frames of a traceback are indented, and the exception below them is not.
    exception = re.search(rb"\n(\S[^\r\n]*)", output[innermost_frame.end() :])
    return Diagnosis(
        Verdict.CRASH,
        source_line=SourceLine(line_number, lines[line_number]),
        message=exception[1] if exception else last_line,
    )


def diagnose_run(solution: Solution, run: Run, mismatch: Mismatch | None) -> Diagnosis:
    """Return the verdict of run. mismatch is the result of comparing its output."""
    if run.exit_status is None:
        return Diagnosis(Verdict.TIMEOUT)
    if run.exceeds_output_limit:
        return Diagnosis(Verdict.LONG_OUTPUT)
    if run.exit_status < 0:
        return Diagnosis(Verdict.CRASH, exit_status=run.exit_status)
    if run.exit_status > 0:
        return diagnose_crash(solution, run.exit_status, run.output + run.error_output)
    if not run.output.strip():
        return Diagnosis(Verdict.NO_OUTPUT)
    if mismatch:
        return Diagnosis(Verdict.WRONG_REPORT, mismatch=mismatch)
    return Diagnosis(Verdict.PASSED)
