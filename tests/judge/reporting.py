"""Format grades and diagnoses as text that is safe to print on a terminal."""

from pathlib import Path

from tests.judge.comparison import Mismatch
from tests.judge.diagnostics import Diagnosis, Verdict
from tests.judge.discovery import SkippedPath
from tests.judge.execution import MAX_OUTPUT_BYTES
from tests.judge.grading import Failure, Grade, Result, Unscored
from tests.judge.tracebacks import SourceLine

END_OF_OUTPUT = b"(the end of the output)"
# For each verdict that gives no score: its cause, and what to do.
EXPLANATIONS = {
    Verdict.DENIED: (
        "The sandbox denied an operation",
        "If you trust this code, check it again with --no-sandbox.",
    ),
    Verdict.MISSING_MODULE: (
        "A module is missing here",
        "Check the spelling, and remove the import if the solution does not need it.\n"
        "If it is a file, as the course's morph.py is, put it beside the solution\n"
        "and name it in an import statement.\n"
        "Install a package only if the judge has it too.",
    ),
    Verdict.NOT_COPIED: (
        "A file beside the solution was not copied",
        "The copy has only imported modules, or a VPL submission without its\n"
        "hidden files, symbolic links and virtual environments.\n"
        "Read the samples from standard input, and keep any other data in the source.",
    ),
    Verdict.BROKEN_PACKAGE: (
        "A package failed to load",
        "Repair the package, or remove the import if the solution does not need it.\n"
        "If libGL is missing, replace opencv-python with opencv-python-headless.",
    ),
}


def format_for_terminal(line: bytes | str) -> str:
    """Truncate a long line in the middle, and escape its control characters."""
    if isinstance(line, bytes):
        line = line.decode(errors="backslashreplace")
    if len(line) > 300:
        line = f"{line[:150]} ... {line[-150:]}"
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def escape_confusables(line: bytes, report: bytes) -> str:
    """Format line, and escape each non-ASCII character that report does not have."""
    report_text = report.decode()
    return "".join(
        char if char.isascii() or char in report_text else ascii(char)[1:-1]
        for char in format_for_terminal(line)
    )


def format_mismatch(mismatch: Mismatch, report: bytes) -> list[str]:
    """Format the expected line of report above the actual line."""
    expected = format_for_terminal(mismatch.expected or END_OF_OUTPUT)
    actual = escape_confusables(mismatch.actual or END_OF_OUTPUT, report)
    return [f"expected: {expected}", f"got:      {actual}"]


def format_invalid_case(mismatch: Mismatch, report: bytes) -> str:
    """Format the mismatch between the output= of a case and the correct report."""
    case_line = escape_confusables(mismatch.expected or END_OF_OUTPUT, report)
    report_line = format_for_terminal(mismatch.actual or END_OF_OUTPUT)
    return (
        f'its output= has "{case_line}" where a correct solution prints "{report_line}"'
    )


def format_location(line: SourceLine) -> str:
    """Format the number of line, and its file unless that is the main one."""
    if line.module_path:
        return (
            f"line {line.line_number} of {format_for_terminal(str(line.module_path))}"
        )
    return f"line {line.line_number}"


def format_source_text(line: SourceLine) -> str:
    """Format the text of line, without its indentation."""
    return format_for_terminal(line.text.strip())


def format_diagnosis(failure: Failure) -> list[str]:
    """Format the cause of failure, in one or two lines."""
    message = format_for_terminal(failure.diagnosis.message or "(no message)")
    match failure.diagnosis:
        case Diagnosis(Verdict.WRONG_REPORT, mismatch=Mismatch() as mismatch):
            return format_mismatch(mismatch, failure.case.expected)
        case Diagnosis(Verdict.NO_OUTPUT):
            return ["printed nothing"]
        case Diagnosis(Verdict.LONG_OUTPUT):
            kilobytes = MAX_OUTPUT_BYTES // 1024
            return [f"printed more than the {kilobytes} KB that VPL keeps"]
        case Diagnosis(Verdict.TIMEOUT, timeout_seconds=timeout_seconds):
            return [f"stopped: still running after {timeout_seconds} seconds"]
        case Diagnosis(Verdict.NOT_UTF_8, source_line=SourceLine() as line):
            cause = f"{format_location(line)} is not UTF-8: {format_source_text(line)}"
            return [cause, "Save the file as UTF-8."]
        case Diagnosis(source_line=SourceLine() as line):
            cause = f"crashed at {format_location(line)}: {format_source_text(line)}"
            return [cause, message]
        case Diagnosis(Verdict.CRASH, exit_status=exit_status):
            return [f"killed by signal {-exit_status}"]
        case Diagnosis(Verdict.ERROR_EXIT, exit_status=exit_status):
            return [f"ended with exit status {exit_status}, after: {message}"]
        case _:
            return [message]


def format_indented_diagnosis(failure: Failure) -> list[str]:
    """Format the cause of failure, to go under a header."""
    return [f"  {line}" for line in format_diagnosis(failure)]


def format_failure(failure: Failure) -> list[str]:
    """Format the name of the failed case, the cause, and the input."""
    lines = [f"FAILED {format_for_terminal(failure.case.name)}"]
    lines += format_indented_diagnosis(failure)
    input_data = failure.case.input_data
    if input_data.endswith(b"\n\n"):
        header = "Its input, which ends in a blank line, as the course's inputs do:"
    else:
        header = "Its input:"
    input_lines = map(format_for_terminal, input_data.expandtabs().splitlines())
    return [*lines, header, *input_lines]


def format_testsuite_note(failure: Failure) -> list[str]:
    """Format why the TestSuite fails a solution that has full marks."""
    match failure.diagnosis.verdict:
        case Verdict.WRONG_REPORT | Verdict.NO_OUTPUT:
            cause = "It finds other numbers in standard output"
        case Verdict.TIMEOUT:  # A slow run and a loop that awaits the line look alike.
            cause = "It allows less time than VPL, and sends no closing blank line"
        case _:
            cause = "It sends no blank line after the samples"
    case_name = format_for_terminal(failure.case.name)
    header = f"Note: the TestSuite fails this solution on {case_name}."
    return [header, f"{cause}:", *format_indented_diagnosis(failure)]


def format_verdict(diagnosis: Diagnosis) -> str:
    """Format the verdict, with the missing name, or a crash's exception or signal."""
    if diagnosis.missing_name:
        return f"{diagnosis.verdict}: {format_for_terminal(diagnosis.missing_name)}"
    if diagnosis.verdict is not Verdict.CRASH:
        return diagnosis.verdict
    if diagnosis.exit_status < 0:
        return f"crash: signal {-diagnosis.exit_status}"
    exception = diagnosis.message.partition(b":")[0]
    return f"crash: {format_for_terminal(exception)}"


def format_unchecked(path: Path, reason: str) -> str:
    """Format a path that gets no score, and the reason."""
    return f"{format_for_terminal(str(path))}: not checked ({reason})"


def format_explanation(failure: Failure) -> list[str]:
    """Format why failure gives no score, and how to get one."""
    cause, advice = EXPLANATIONS[failure.diagnosis.verdict]
    header = f"{cause}, so there is no score:"
    return [header, *format_indented_diagnosis(failure), advice]


def format_final_verdict(grade: Grade) -> str:
    """Format the verdict after which the remaining cases did not run."""
    verdict = grade.failures[-1].diagnosis.verdict
    return f"a {verdict.removeprefix('crash: ')}"


def format_score(grade: Grade) -> str:
    """Format the path of the solution and its score."""
    path = format_for_terminal(str(grade.path))
    return f"{path}: {grade.passed_count}/{grade.case_count}"


def format_grade_details(grade: Grade) -> list[str]:
    """Format the first failure or the TestSuite note in full, and count the rest."""
    lines = []
    if grade.failures:
        lines += format_failure(grade.failures[0])
    elif grade.testsuite_failure:
        lines += format_testsuite_note(grade.testsuite_failure)
    if len(grade.failures) > 1:
        lines.append(f"Other cases that failed: {len(grade.failures) - 1}")
    if skip_count := grade.count_skipped_cases():
        verdict = format_final_verdict(grade)
        lines.append(
            f"Cases not run after {verdict}, and counted as failed: {skip_count}"
        )
    return lines


def format_grade_summary(grade: Grade) -> str:
    """Format the score and the first failure or the TestSuite note, in one line."""
    parts = [format_score(grade)]
    if grade.failures:
        case, diagnosis = grade.failures[0]
        case_name = format_for_terminal(case.name)
        parts.append(f"first failed: {case_name} ({format_verdict(diagnosis)})")
    elif grade.testsuite_failure:
        parts.append("but the TestSuite fails it")
    if skip_count := grade.count_skipped_cases():
        parts.append(f"cases not run after {format_final_verdict(grade)}: {skip_count}")
    return ", ".join(parts)


def format_summary(result: Result) -> str:
    """Format result as its line in the report on a class."""
    match result:
        case Grade():
            return format_grade_summary(result)
        case Unscored():
            return format_unchecked(
                result.path, format_verdict(result.failure.diagnosis)
            )
        case SkippedPath():
            return format_unchecked(result.path, result.reason)


def format_details(result: Result) -> str:
    """Format result in full. The last line has the score, or why there is none."""
    match result:
        case Grade():
            return "\n".join([*format_grade_details(result), format_score(result)])
        case Unscored():
            return "\n".join(
                [*format_explanation(result.failure), format_summary(result)]
            )
        case SkippedPath():
            return format_summary(result)
