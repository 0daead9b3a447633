"""Find, in the output of a failed run, what the checker's environment did not provide.

A solution or a library may catch the exception, and print it or raise another. So every
message in the output is evidence, not only the last exception.
"""

import os
import re
from pathlib import Path

from tests.judge.comparison import Mismatch
from tests.judge.diagnostics import Diagnosis, Verdict, classify_run
from tests.judge.execution import Run
from tests.judge.solution import Solution
from tests.judge.tracebacks import (
    encode_file_paths,
    find_exception,
    find_frames,
    find_messages,
)

ENVIRONMENT_VERDICTS = (
    Verdict.DENIED,
    Verdict.MISSING_MODULE,
    Verdict.NOT_COPIED,
    Verdict.BROKEN_PACKAGE,
)

DENIAL_PATTERN = re.compile(
    rb"PermissionError|Permission denied|Operation not permitted"
    # Without a socket, a host name fails with EAI_NONAME (-2) or EAI_AGAIN (-3).
    rb"|\[Errno -[23]\]|Temporary failure in name resolution"
)
# For a standard module, Python 3.15 has other wordings, which a distributor can change.
MISSING_MODULE_PATTERN = re.compile(
    rb"(?:No module named '?|ModuleNotFoundError: [^']{0,200}')([^']+)"
)
MISSING_FILE_PATTERN = re.compile(
    rb"FileNotFoundError|No such file or directory|\[WinError [23]\]"
)
# Python quotes the name of a missing file. NumPy and Polars do not.
FILE_NAME_DELIMITER_PATTERN = re.compile(r"""\B'|'\B|"|: | not found""")
# ImportError and its standard subclasses, except for the solution's own mistakes.
IMPORT_ERROR_PATTERN = re.compile(
    rb"[\w.]*(?:Import|ModuleNotFound|PackageNotFound)Error\b"
    rb"(?!: cannot import name|: attempted relative import)"
)
PACKAGE_IMPORT_FRAME_PATTERN = re.compile(
    rb'[/\\](?:site|dist)-packages[/\\][^"\n]{1,200}", line \d+, in <module>'
)


def find_uncopied_file(solution: Solution, message: bytes) -> str | None:
    """Return a path in message that exists beside solution, but not in its copy."""
    directory = solution.real_path.parent
    copied_paths = {*solution.files, *solution.directories}
    text = message.replace(os.fsencode(directory), b".").decode(errors="replace")
    for name in FILE_NAME_DELIMITER_PATTERN.split(text):
        path = Path(os.path.normpath(directory / name))
        if os.path.exists(path) and directory in path.parents:
            relative_path = path.relative_to(directory)
            if relative_path not in copied_paths:
                return str(relative_path)
    return None


def classify_message(
    solution: Solution, run: Run, message: bytes
) -> tuple[Verdict, str] | None:
    """Return one of ENVIRONMENT_VERDICTS and the name of what is missing, or None."""
    if run.is_restricted and DENIAL_PATTERN.search(message):
        return Verdict.DENIED, ""
    if match := MISSING_MODULE_PATTERN.search(message):
        return Verdict.MISSING_MODULE, match[1].decode(errors="backslashreplace")
    is_file_missing = MISSING_FILE_PATTERN.search(message)
    if is_file_missing and (name := find_uncopied_file(solution, message)):
        return Verdict.NOT_COPIED, name
    return None


def is_raised_by_package_import(
    solution: Solution, message: bytes, output: bytes
) -> bool:
    """Return whether the import of an installed package raised the exception message.

    Its type can be any: pandas raises ValueError with a mismatched NumPy.
    """
    if any(path in message for path in encode_file_paths(solution)):
        return False  # That file shadows a module that the package needs.
    frames = find_frames(solution, output)
    offset = frames[-1].end_offset if frames else 0
    return PACKAGE_IMPORT_FRAME_PATTERN.search(output, offset) is not None


def is_package_failure(solution: Solution, diagnosis: Diagnosis, output: bytes) -> bool:
    """Return whether the run ended because a package failed to load."""
    is_crash = diagnosis.verdict in (Verdict.CRASH, Verdict.ERROR_EXIT)
    if not (is_crash and diagnosis.message):  # A signal leaves no message.
        return False
    if IMPORT_ERROR_PATTERN.match(diagnosis.message):
        return True
    return is_raised_by_package_import(solution, diagnosis.message, output)


def diagnose_run(solution: Solution, run: Run, mismatch: Mismatch | None) -> Diagnosis:
    """Return the verdict of run. mismatch is the result of comparing its output.

    If run has failed, the last message that names a cause in the environment sets the
    verdict. With no such message, a package that failed to load does.
    """
    diagnosis = classify_run(solution, run, mismatch)
    if diagnosis.verdict is Verdict.PASSED:
        return diagnosis
    output = run.output + run.error_output
    for message, end_offset in reversed(find_messages(output)):
        if cause := classify_message(solution, run, message):
            verdict, missing_name = cause
            _, source_line = find_exception(solution, output[:end_offset])
            return diagnosis._replace(
                verdict=verdict,
                source_line=source_line,
                message=message,
                missing_name=missing_name,
            )
    if is_package_failure(solution, diagnosis, output):
        # NumPy's message has many lines, and only the last one names the cause.
        _, first_line, other_lines = output.rpartition(diagnosis.message)
        message = b" ".join((first_line + other_lines).split())
        return diagnosis._replace(verdict=Verdict.BROKEN_PACKAGE, message=message)
    return diagnosis
