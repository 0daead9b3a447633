"""Run a solution on the cases, and collect its score and its failures."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from tests.judge.cases import Case
from tests.judge.comparison import find_word_mismatch
from tests.judge.diagnostics import Diagnosis, Verdict, diagnose_run
from tests.judge.execution import Executor
from tests.judge.solution import Solution
from tests.judge.testsuite import find_number_mismatch


class Failure(NamedTuple):
    case: Case
    diagnosis: Diagnosis


class Grade(NamedTuple):
    path: Path
    case_count: int
    passed_count: int
    failures: list[Failure]
    testsuite_failure: Failure | None  # Only with full marks.


def run_as_vpl(solution: Solution, case: Case, execute: Executor) -> Diagnosis:
    """Run case with its whole input, and compare the words of both streams."""
    run = execute(case.input_data, subprocess.STDOUT)
    return diagnose_run(solution, run, find_word_mismatch(case.expected, run.output))


def run_as_testsuite(solution: Solution, case: Case, execute: Executor) -> Diagnosis:
    """Run case without its closing blank line, and compare the numbers of stdout."""
    run = execute(case.input_data.rstrip() + b"\n", subprocess.PIPE)
    mismatch = find_number_mismatch(case.compute_reference_report(), run.output)
    return diagnose_run(solution, run, mismatch)


def grade_solution(solution: Solution, cases: list[Case], execute: Executor) -> Grade:
    """Grade solution on cases, up to the first one on which it times out."""
    passed_count = 0
    failures = []
    for case in cases:
        diagnosis = run_as_vpl(solution, case, execute)
        if diagnosis.verdict is Verdict.PASSED:
            passed_count += 1
        else:
            failures.append(Failure(case, diagnosis))
        if diagnosis.verdict is Verdict.TIMEOUT:
            break  # Each remaining case could also take the whole timeout.
    testsuite_failure = None
    if not failures:
        diagnosis = run_as_testsuite(solution, cases[0], execute)
        if diagnosis.verdict is not Verdict.PASSED:
            testsuite_failure = Failure(cases[0], diagnosis)
    return Grade(solution.path, len(cases), passed_count, failures, testsuite_failure)
