"""Compute the verdict of a run, with the evidence for it."""

import os
import re
from enum import StrEnum
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from tests.judge.comparison import Mismatch
from tests.judge.execution import Run
from tests.judge.solution import Solution

# A solution or a library may catch the exception, and print it or raise another.
DENIAL_PATTERN = re.compile(
    rb"^.*(?:PermissionError|Permission denied|Operation not permitted).*", re.MULTILINE
)
# With no memory left to format an exception, Python dumps its object instead.
OBJECT_DUMP_PATTERN = re.compile(rb"(?s)object address .{0,200}?type name: (\w+).*")
MEMORY_ERROR_PATTERN = re.compile(rb"[\w.]*MemoryError\b")  # NumPy has a subclass.
ENCODING_ERROR_PATTERN = re.compile(
    rb"SyntaxError: .*(?i:utf-8|ascii|encoding)|\w+: source code .* null bytes"
)
# The messages for a resource that all processes share.
EXHAUSTION_PATTERN = re.compile(
    rb"can't start new thread|Resource temporarily unavailable|No space left on device"
)
SIGKILL_STATUS = -9  # The kernel sends it when the machine is out of memory.


class Verdict(StrEnum):
    PASSED = "passed"
    WRONG_REPORT = "wrong report"
    NO_OUTPUT = "no output"
    LONG_OUTPUT = "long output"
    TIMEOUT = "timeout"
    CRASH = "crash"
    OUT_OF_MEMORY = "crash: MemoryError"
    NOT_UTF_8 = "not UTF-8"
    ERROR_EXIT = "error exit"
    DENIED = "denied by the sandbox"


class SourceLine(NamedTuple):
    line_number: int
    text: bytes
    module_path: Path | None  # None in the main file.


class Diagnosis(NamedTuple):
    """A verdict and its evidence. A field that does not apply keeps its default."""

    verdict: Verdict
    mismatch: Mismatch | None = None
    source_line: SourceLine | None = None
    message: bytes = b""  # The exception, or else the last line of the output.
    exit_status: int = 0  # Negative for a signal.

    def is_load_dependent(self) -> bool:
        """Return whether other processes may have caused this verdict."""
        return (
            self.verdict is Verdict.TIMEOUT
            or self.exit_status == SIGKILL_STATUS
            or EXHAUSTION_PATTERN.search(self.message) is not None
        )


class Frame(NamedTuple):
    """An entry of a traceback that is in one of the solution's files."""

    path: Path  # A key of Solution.files.
    line_number: int
    end_offset: int  # In the output.


def is_utf_8(line: bytes) -> bool:
    """Return whether every byte of line is part of a UTF-8 character."""
    return line.decode(errors="ignore").encode() == line


def is_decodable(source: bytes) -> bool:
    """Return whether source is valid in its declared encoding, or else in UTF-8."""
    try:
        decode_source(source)
    except (LookupError, SyntaxError, ValueError):
        return False
    return True


def find_frames(solution: Solution, output: bytes) -> list[Frame]:
    """Return the frames in output that are in the files of solution, innermost last."""
    directory = solution.real_path.parent
    paths = {os.fsencode(directory / path): path for path in solution.files}
    path_pattern = b"|".join(map(re.escape, paths))
    matches = re.finditer(rb'File "(%s)", line (\d{1,9})' % path_pattern, output)
    return [Frame(paths[match[1]], int(match[2]), match.end()) for match in matches]


def get_source_line(solution: Solution, path: Path, line_number: int) -> SourceLine:
    """Return a line of the file at path. Its text is empty if there is no such line."""
    lines = dict(enumerate(solution.files[path].splitlines(), start=1))
    if line_number == 0:  # An invalid encoding declaration, which is on line 1 or 2.
        line_number = 1 if b"coding" in lines.get(1, b"") else 2
    module_path = None if path == solution.get_main_path() else path
    return SourceLine(line_number, lines.get(line_number, b""), module_path)


def find_undecodable_line(solution: Solution, paths: list[Path]) -> SourceLine | None:
    """Return the first line that is not UTF-8, in the first of paths that has one."""
    for path in paths:
        source = solution.files[path]
        if is_decodable(source):
            continue
        for line_number, text in enumerate(source.splitlines(), start=1):
            if not is_utf_8(text):
                return get_source_line(solution, path, line_number)
    return None


def find_exception(
    solution: Solution, output: bytes
) -> tuple[bytes, SourceLine | None]:
    """Return the last exception in output, and the line of solution that raised it.

    Without a traceback, return the last line of output and None.
    """
    last_line = (output.strip().splitlines() or [b""])[-1]
    frames = find_frames(solution, output)
    if not frames:
        return last_line, None
    path, line_number, end_offset = frames[-1]
    # The frames of a traceback are indented, and the exception below them is not.
    exception = re.search(rb"\n(\S[^\r\n]*)", output[end_offset:])
    source_line = get_source_line(solution, path, line_number)
    return exception[1] if exception else last_line, source_line


def diagnose_crash(solution: Solution, exit_status: int, output: bytes) -> Diagnosis:
    """Return the verdict of a run that ended with a positive exit_status."""
    output = OBJECT_DUMP_PATTERN.sub(rb"\n\1", output)
    message, source_line = find_exception(solution, output)
    if MEMORY_ERROR_PATTERN.match(message):
        return Diagnosis(
            Verdict.OUT_OF_MEMORY, source_line=source_line, message=message
        )
    if ENCODING_ERROR_PATTERN.match(message):
        # Its frame may be missing or have the wrong line, so search the sources.
        paths = [frame.path for frame in find_frames(solution, output)[-1:]]
        if undecodable_line := find_undecodable_line(
            solution, [*paths, *solution.files]
        ):
            return Diagnosis(Verdict.NOT_UTF_8, source_line=undecodable_line)
    if source_line:
        return Diagnosis(Verdict.CRASH, source_line=source_line, message=message)
    return Diagnosis(Verdict.ERROR_EXIT, message=message, exit_status=exit_status)


def diagnose_denial(solution: Solution, output: bytes) -> Diagnosis | None:
    """Return the last denied operation that output mentions, or None."""
    matches = list(DENIAL_PATTERN.finditer(output))
    if not matches:
        return None
    denial = matches[-1]
    _, source_line = find_exception(solution, output[: denial.end()])
    return Diagnosis(Verdict.DENIED, source_line=source_line, message=denial[0])


def classify_run(solution: Solution, run: Run, mismatch: Mismatch | None) -> Diagnosis:
    """Return the verdict of run, as if the solution had caused any failure."""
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


def diagnose_run(solution: Solution, run: Run, mismatch: Mismatch | None) -> Diagnosis:
    """Return the verdict of run. mismatch is the result of comparing its output."""
    diagnosis = classify_run(solution, run, mismatch)
    if diagnosis.verdict is Verdict.PASSED or not run.is_restricted:
        return diagnosis
    return diagnose_denial(solution, run.output + run.error_output) or diagnosis
