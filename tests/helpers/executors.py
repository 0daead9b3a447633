"""Grade the source of a solution, in this process or in real processes."""

import io
import os
import subprocess
import sys
import traceback
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from pathlib import Path
from threading import Event
from unittest.mock import Mock, patch

from tests.helpers.process import INTERPRETER, TIMEOUT_SECONDS
from tests.judge.cases import BUNDLED_CASES_PATH, load_cases
from tests.judge.execution import TESTSUITE_TIMEOUT_SECONDS, Run, open_executor
from tests.judge.grading import grade_solution
from tests.judge.policy import select_readable_paths
from tests.judge.reporting import format_diagnosis
from tests.judge.sandbox import open_sandbox
from tests.judge.solution import Solution

CASES = load_cases(BUNDLED_CASES_PATH)
FIRST_CASE = CASES[0]
SOLUTION_PATH = Path("a student", "EP01_03.py")

compile_cached = cache(compile)


def create_solution(source, encoding="utf-8"):
    """Return a solution that exists only in memory."""
    files = {Path(SOLUTION_PATH.name): source.encode(encoding)}
    return Solution(SOLUTION_PATH, Path("/", SOLUTION_PATH), files)


def execute_source(solution):
    """Execute solution as the main module, and return its exit status."""
    try:
        source = solution.files[solution.get_main_path()]
        code = compile_cached(source, str(solution.real_path), "exec")
        exec(code, {"__name__": "__main__"})
    except SystemExit as request:
        if not isinstance(request.code, str):
            return request.code or 0
        print(request.code, file=sys.stderr)
        return 1
    except Exception:
        traceback.print_exc()
        return 1
    return 0


def execute_in_process(solution, input_data, stderr, _timeout_seconds):
    """Run solution with substituted streams. Only trusted sources may run here."""
    stdin, output, errors = (
        io.TextIOWrapper(io.BytesIO(data), "utf-8", write_through=True)
        for data in (input_data, b"", b"")
    )
    error_stream = output if stderr == subprocess.STDOUT else errors
    with patch.multiple(sys, stdin=stdin, stdout=output, stderr=error_stream):
        exit_status = execute_source(solution)
    return Run(exit_status, output.buffer.getvalue(), errors.buffer.getvalue())


def open_in_process_executor(solution):
    """Return a context manager for an executor that starts no process."""
    return nullcontext(partial(execute_in_process, solution))


@contextmanager
def open_real_executor(solution):
    """Yield the checker's own executor, with Landlock where it is available."""
    paths = select_readable_paths(INTERPRETER, [solution.real_path])
    with (
        open_sandbox(INTERPRETER, paths) as sandbox,
        open_executor(sandbox, solution, Event()) as execute,
    ):
        yield execute


# Only a real process can use another Python.
open_default_executor = (
    open_real_executor if os.environ.get("EP01_03_PYTHON") else open_in_process_executor
)


def grade_source(
    source, cases=(FIRST_CASE,), executor=open_default_executor, encoding="utf-8"
):
    """Return the grade of source. executor is one of the functions above."""
    solution = create_solution(source, encoding)
    with executor(solution) as execute:
        return grade_solution(solution, list(cases), execute, TESTSUITE_TIMEOUT_SECONDS)


def grade_runs(runs, source=""):
    """Return the result on CASES of a solution whose executor returns runs in turn."""
    return grade_source(source, CASES, lambda _: nullcontext(Mock(side_effect=runs)))


def capture_stdout(execute):
    """Call execute with no input, and return the standard output."""
    return execute(b"", subprocess.PIPE, TIMEOUT_SECONDS).output


def diagnose_source(source, **options):
    """Return the lines that explain the first failure of source."""
    return format_diagnosis(grade_source(source, **options).failures[0])
