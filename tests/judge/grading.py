"""Run a solution on the cases, and collect its score and its failures."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from tests.judge.cases import Case
from tests.judge.comparison import Mismatch, find_word_mismatch
from tests.judge.diagnostics import Diagnosis, Verdict
from tests.judge.discovery import SkippedPath
from tests.judge.environment import ENVIRONMENT_VERDICTS, diagnose_run
from tests.judge.execution import TESTSUITE_TIMEOUT_SECONDS, Executor, Run
from tests.judge.solution import Solution
from tests.judge.testsuite import find_number_mismatch

# No case runs after these: each could again take the whole timeout or all the memory.
FINAL_VERDICTS = (Verdict.TIMEOUT, Verdict.OUT_OF_MEMORY)


class Failure(NamedTuple):
    case: Case
    diagnosis: Diagnosis


class Grade(NamedTuple):
    path: Path
    case_count: int
    passed_count: int
    failures: list[Failure]
    testsuite_failure: Failure | None  # Only with full marks.

    def count_skipped_cases(self) -> int:
        """Return how many cases did not run, after one of FINAL_VERDICTS."""
        return self.case_count - self.passed_count - len(self.failures)

    def is_load_dependent(self) -> bool:
        """Return whether other processes may have caused any of the failures."""
        failures = filter(None, [*self.failures, self.testsuite_failure])
        return any(failure.diagnosis.is_load_dependent() for failure in failures)


class Unscored(NamedTuple):
    """A solution whose failure the checker's environment may have caused."""

    path: Path
    failure: Failure

    def is_load_dependent(self) -> bool:
        """Return whether other processes may have caused the failure instead."""
        return self.failure.diagnosis.is_load_dependent()


type Result = Grade | Unscored | SkippedPath


def find_testsuite_mismatch(case: Case, run: Run) -> Mismatch | None:
    """Compare the output of run with the report for case, as the TestSuite does."""
    return find_number_mismatch(case.compute_reference_report(), run.output)


def is_testsuite_run_needed(case: Case, run: Run) -> bool:
    """Return whether the TestSuite may fail case, although run has passed it."""
    if run.timeout_seconds > TESTSUITE_TIMEOUT_SECONDS:
        return True
    # The output of run includes stderr, so only a second run can confirm a mismatch.
    return find_testsuite_mismatch(case, run) is not None


def find_testsuite_failure(
    solution: Solution, cases: list[Case], execute: Executor
) -> Failure | None:
    """Run cases without their closing blank line, and compare the numbers of stdout."""
    for case in cases:
        input_data = case.input_data.rstrip() + b"\n"
        run = execute(input_data, subprocess.PIPE, TESTSUITE_TIMEOUT_SECONDS)
        diagnosis = diagnose_run(solution, run, find_testsuite_mismatch(case, run))
        if diagnosis.verdict in ENVIRONMENT_VERDICTS:
            return None
        if diagnosis.verdict is not Verdict.PASSED:
            return Failure(case, diagnosis)
    return None


def grade_solution(
    solution: Solution, cases: list[Case], execute: Executor, timeout_seconds: int
) -> Grade | Unscored:
    """Grade solution on cases as VPL does and, with full marks, as the TestSuite."""
    passed_count = 0
    failures = []
    testsuite_cases = []
    for case in cases:
        run = execute(case.input_data, subprocess.STDOUT, timeout_seconds)
        mismatch = find_word_mismatch(case.expected, run.output)
        diagnosis = diagnose_run(solution, run, mismatch)
        if diagnosis.verdict in ENVIRONMENT_VERDICTS:
            return Unscored(solution.path, Failure(case, diagnosis))
        if diagnosis.verdict is Verdict.PASSED:
            passed_count += 1
            if case is cases[0] or is_testsuite_run_needed(case, run):
                testsuite_cases.append(case)
        else:
            failures.append(Failure(case, diagnosis))
        if diagnosis.verdict in FINAL_VERDICTS:
            break
    testsuite_failure = None
    if not failures:
        testsuite_failure = find_testsuite_failure(solution, testsuite_cases, execute)
    return Grade(solution.path, len(cases), passed_count, failures, testsuite_failure)
