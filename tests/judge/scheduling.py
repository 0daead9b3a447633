"""Grade solutions in parallel, and deliver the results in order."""

import os
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Event

from tests.judge.cases import Case
from tests.judge.discovery import Entry, SkippedPath, load_entry
from tests.judge.execution import (
    POLL_INTERVAL_SECONDS,
    TESTSUITE_TIMEOUT_SECONDS,
    VPL_TIMEOUT_SECONDS,
    Run,
    open_executor,
)
from tests.judge.grading import Grade, Result, Unscored, grade_solution
from tests.judge.sandbox import Sandbox
from tests.judge.solution import Solution


def wait_for_futures(futures: list[Future[Result]], poll: Callable[[], None]) -> None:
    """Wait until futures are done, and call poll at intervals."""
    poll()
    while wait(futures, POLL_INTERVAL_SECONDS).not_done:
        poll()


def grade_entry(entry: Entry, grade: Callable[[Solution], Result]) -> Result:
    """Load entry and call grade on it, so that only running solutions take memory."""
    solution = load_entry(entry)
    return solution if isinstance(solution, SkippedPath) else grade(solution)


def grade_entries(
    entries: list[Entry], cases: list[Case], sandbox: Sandbox, poll: Callable[[], None]
) -> Generator[Result]:
    """Yield a result for each entry, and call poll while waiting for it.

    If load or the first attempt's shorter timeout may have caused a failure, the
    solution is graded again with VPL's timeout and nothing else running. The retry
    takes a new copy, as the killed run may have left incomplete files.
    Closing the generator, or an exception in poll, stops the running solutions.
    """
    cancellation = Event()
    pool = ThreadPoolExecutor(os.process_cpu_count())

    def grade_concurrently(solution: Solution) -> Result:
        with open_executor(sandbox, solution, cancellation) as execute:
            return grade_solution(solution, cases, execute, TESTSUITE_TIMEOUT_SECONDS)

    def grade_exclusively(solution: Solution) -> Result:
        with open_executor(sandbox, solution, cancellation) as execute:

            def execute_without_orphans(
                input_data: bytes, stderr: int, timeout_seconds: int
            ) -> Run:
                sandbox.kill_orphans()
                return execute(input_data, stderr, timeout_seconds)

            return grade_solution(
                solution, cases, execute_without_orphans, VPL_TIMEOUT_SECONDS
            )

    def submit_entry(entry: Entry) -> Future[Result]:
        return pool.submit(grade_entry, entry, grade_concurrently)

    def wait_for_result(future: Future[Result]) -> Result:
        wait_for_futures([future], poll)
        return future.result()

    try:
        futures = [submit_entry(entry) for entry in entries]
        for index, entry in enumerate(entries):
            result = wait_for_result(futures[index])
            if isinstance(result, Grade | Unscored) and result.is_load_dependent():
                # Only a future that has not started can be cancelled.
                postponed_indices = [
                    i for i, future in enumerate(futures) if future.cancel()
                ]
                wait_for_futures(futures, poll)
                retry = pool.submit(grade_entry, entry, grade_exclusively)
                result = wait_for_result(retry)
                for i in postponed_indices:
                    futures[i] = submit_entry(entries[i])
            yield result
    finally:
        cancellation.set()
        pool.shutdown(cancel_futures=True)
