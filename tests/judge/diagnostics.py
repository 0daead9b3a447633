"""Compute the verdict of a run, with the evidence for it."""

import re
from enum import StrEnum
from typing import NamedTuple

from tests.judge.comparison import Mismatch
from tests.judge.execution import Run
from tests.judge.solution import Solution
from tests.judge.tracebacks import SourceLine, find_exception, find_undecodable_line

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
    MISSING_MODULE = "missing module"
    NOT_COPIED = "file not copied"
    BROKEN_PACKAGE = "package failed to load"


class Diagnosis(NamedTuple):
    """A verdict and its evidence. A field that does not apply keeps its default."""

    verdict: Verdict
    mismatch: Mismatch | None = None
    source_line: SourceLine | None = None
    message: bytes = b""  # The exception, or else the last line of the output.
    exit_status: int = 0  # Negative for a signal.
    timeout_seconds: int | None = None  # The limit that stopped the run.
    missing_name: str = ""  # Of a module or a file.

    def is_load_dependent(self) -> bool:
        """Return whether other processes may have caused this verdict."""
        return (
            self.timeout_seconds is not None
            or self.exit_status == SIGKILL_STATUS
            or EXHAUSTION_PATTERN.search(self.message) is not None
        )


def diagnose_crash(solution: Solution, exit_status: int, output: bytes) -> Diagnosis:
    """Return the verdict of a run that ended with a positive exit_status."""
    message, source_line = find_exception(solution, output)
    if MEMORY_ERROR_PATTERN.match(message):
        return Diagnosis(
            Verdict.OUT_OF_MEMORY, source_line=source_line, message=message
        )
    is_encoding_error = ENCODING_ERROR_PATTERN.match(message)
    if is_encoding_error and (line := find_undecodable_line(solution, message, output)):
        return Diagnosis(Verdict.NOT_UTF_8, source_line=line)
    if source_line:
        return Diagnosis(Verdict.CRASH, source_line=source_line, message=message)
    return Diagnosis(Verdict.ERROR_EXIT, message=message, exit_status=exit_status)


def classify_run(solution: Solution, run: Run, mismatch: Mismatch | None) -> Diagnosis:
    """Return the verdict of run, as if the solution had caused any failure."""
    if run.exit_status is None:
        return Diagnosis(Verdict.TIMEOUT, timeout_seconds=run.timeout_seconds)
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
