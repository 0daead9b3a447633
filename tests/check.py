"""The command that checks solutions of EP01_03: arguments, exit status and signals."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

if sys.version_info < (3, 13):  # The imports below would fail.
    version = sys.version.split()[0]
    print(f"error: expected Python 3.13 or later, found {version}", file=sys.stderr)
    sys.exit(2)

if not __package__:  # Run as a script, so the package is not on sys.path.
    sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
    import tests  # noqa: F401

    del sys.path[0]  # Otherwise, a random.py there would replace the standard module.

from tests.judge.discovery import find_entries
from tests.judge.execution import verify_sandbox
from tests.judge.grading import Grade, Result
from tests.judge.interpreter import resolve_interpreter
from tests.judge.policy import select_readable_paths
from tests.judge.reporting import (
    format_details,
    format_for_terminal,
    format_summary,
)
from tests.judge.sandbox import open_sandbox
from tests.judge.scheduling import grade_entries
from tests.judge.validation import load_validated_cases

USAGE = "python3 tests/check.py [--no-sandbox] PATH [PATH ...]"
DESCRIPTION = """\
Check solutions of EP01_03 against the cases in casos/.
One solution gets its first failure in full. Several get a line each."""
EPILOG = """\
environment variables:
  EP01_03_CASES   more .cases files
  EP01_03_PYTHON  another Python to run the solutions, such as the judge's

exit status: 0 if all pass, 1 if any fails or is not checked, 2 for an error"""

TERMINATION_SIGNALS = [signal.SIGINT, signal.SIGTERM]
if sys.platform != "win32":
    TERMINATION_SIGNALS += [signal.SIGHUP, signal.SIGQUIT]


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    """Return the options in arguments, or raise a one-line ValueError."""
    parser = argparse.ArgumentParser(
        usage=USAGE,
        description=DESCRIPTION,
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
        exit_on_error=False,
    )
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a solution, or a directory of solutions",
    )
    parser.add_argument(
        "--no-sandbox",
        action="store_true",
        help="let solutions read and change your files, and use the network",
    )
    try:
        return parser.parse_intermixed_args(arguments)
    except argparse.ArgumentError as error:
        raise ValueError(f"{error}; usage: {USAGE}") from None


@contextmanager
def defer_termination() -> Iterator[Callable[[], None]]:
    """Record termination signals, and yield a function that exits if one arrived.

    A handler that raised an exception could interrupt the cleanup.
    """
    received_signals: list[int] = []

    def record_signal(signal_number: int, _frame: object) -> None:
        received_signals.append(signal_number)

    def exit_if_signaled() -> None:
        if received_signals:
            sys.exit(128 + received_signals[0])

    previous_handlers = {
        signal_number: signal.signal(signal_number, record_signal)
        for signal_number in TERMINATION_SIGNALS
        if signal.getsignal(signal_number) != signal.SIG_IGN  # nohup ignores SIGHUP.
    }
    try:
        yield exit_if_signaled
    finally:
        for signal_number, handler in previous_handlers.items():
            signal.signal(signal_number, handler)
        exit_if_signaled()


def print_results(
    results: Iterable[Result], format_result: Callable[[Result], str]
) -> int:
    """Print each result as it arrives, and return the exit status."""
    exit_status = 0
    for result in results:
        print(format_result(result), flush=True)
        if not isinstance(result, Grade) or result.failures:
            exit_status = 1
    return exit_status


def check_solutions(options: argparse.Namespace) -> int:
    """Check the solutions in options.paths, and return the exit status."""
    entries = find_entries(*options.paths)
    solution_paths = [entry for entry in entries if isinstance(entry, Path)]
    cases = load_validated_cases()
    interpreter = resolve_interpreter()
    readable_paths = None
    if not options.no_sandbox:
        readable_paths = select_readable_paths(interpreter, solution_paths)
    format_result = format_details if len(entries) == 1 else format_summary
    sandbox_context = open_sandbox(interpreter, readable_paths)
    with defer_termination() as exit_if_signaled, sandbox_context as sandbox:
        verify_sandbox(sandbox)
        results = grade_entries(entries, cases, sandbox, poll=exit_if_signaled)
        with closing(results):
            return print_results(results, format_result)


def main(arguments: list[str]) -> int:
    """Run the command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A notebook's stdout is not.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return check_solutions(parse_arguments(arguments))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os._exit(141)  # sys.exit would flush to the closed pipe again.
    except (OSError, RuntimeError, ValueError) as error:
        # A thread that cannot start raises RuntimeError.
        print("error:", format_for_terminal(str(error)), file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
