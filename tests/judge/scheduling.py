"""Grade solutions in parallel, and deliver the results in order."""

import os
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

from tests.judge.cases import Case
from tests.judge.discovery import Entry, SkippedPath
from tests.judge.execution import POLL_INTERVAL_SECONDS, open_executor
from tests.judge.grading import Grade, grade_solution
from tests.judge.sandbox import Sandbox


def grade_entries(
    entries: list[Entry], cases: list[Case], sandbox: Sandbox, poll: Callable[[], None]
) -> Generator[Grade | SkippedPath]:
    """Yield a result for each entry, and call poll while waiting for it.

    Closing the generator, or an exception in poll, stops the running solutions.
    """
    cancellation = Event()

    def grade_entry(entry: Entry) -> Grade | SkippedPath:
        if isinstance(entry, SkippedPath):
            return entry
        with open_executor(sandbox, entry, cancellation) as execute:
            return grade_solution(entry, cases, execute)

    pool = ThreadPoolExecutor(os.process_cpu_count())
    try:
        futures = [pool.submit(grade_entry, entry) for entry in entries]
        for future in futures:
            poll()
            while wait([future], POLL_INTERVAL_SECONDS).not_done:
                poll()
            yield future.result()
    finally:
        cancellation.set()
        pool.shutdown(cancel_futures=True)
