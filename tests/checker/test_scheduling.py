"""Solutions are graded in parallel, and reported in order."""

import unittest
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from threading import Event
from unittest.mock import Mock, patch

from tests.helpers.process import TIMEOUT_SECONDS
from tests.judge import scheduling
from tests.judge.diagnostics import Diagnosis, Verdict
from tests.judge.grading import Failure, Grade
from tests.judge.solution import Solution

TIMEOUT_FAILURE = Failure(None, Diagnosis(Verdict.TIMEOUT, timeout_seconds=5))
TIMEOUT_GRADE = Grade(Path(), 1, 0, [TIMEOUT_FAILURE], None)


def grade_names(names, grade_name, poll):
    """Schedule a solution for each of names on two workers, and return the results."""
    with (
        patch("os.process_cpu_count", return_value=2),
        patch.object(scheduling, "load_entry", lambda x: Solution(x, x, {})),
        patch.object(scheduling, "open_executor", lambda *_: nullcontext()),
        patch.object(scheduling, "grade_solution", lambda x, *_: grade_name(x.path)),
    ):
        return list(scheduling.grade_entries(names, [], None, poll))


class SchedulingTests(unittest.TestCase):
    def test_a_result_waits_for_an_earlier_one_that_finishes_later(self):
        has_last_started = Event()

        def grade_name(name):
            if name == "first":
                self.assertTrue(has_last_started.wait(TIMEOUT_SECONDS))
            if name == "last":
                has_last_started.set()
            return name

        names = ["first", "second", "last"]
        self.assertEqual(grade_names(names, grade_name, poll=Mock()), names)

    def test_a_timeout_is_retried_when_no_other_solution_is_running(self):
        has_second_started, may_finish, events = Event(), Event(), []
        polls_after_timeout = count()

        def grade_name(name):
            if name == "first" and "timeout" not in events:
                self.assertTrue(has_second_started.wait(TIMEOUT_SECONDS))
                events.append("timeout")
                return TIMEOUT_GRADE
            events.append(f"start {name}")
            has_second_started.set()
            self.assertTrue(may_finish.wait(TIMEOUT_SECONDS))
            events.append(f"end {name}")
            return name

        def count_poll():
            if "timeout" in events and next(polls_after_timeout) == 3:
                may_finish.set()

        names = ["first", "second", "third", "fourth", "fifth"]
        self.assertEqual(grade_names(names, grade_name, count_poll), names)
        self.assertEqual(len(events), 1 + 2 * len(names))
        index = events.index("start first")
        self.assertEqual(events[index + 1], "end first")
        for name in names:
            has_started = f"start {name}" in events[:index]
            self.assertEqual(f"end {name}" in events[:index], has_started)

    def test_a_retry_does_not_wait_for_the_solutions_that_have_not_started(self):
        may_finish, started_names = Event(), []
        wait_for_futures = scheduling.wait_for_futures

        def grade_name(name):
            started_names.append(name)
            if name == "first" and started_names.count(name) == 1:
                return TIMEOUT_GRADE
            self.assertTrue(may_finish.wait(TIMEOUT_SECONDS))
            return name

        def release_and_wait(futures, poll):
            if len(futures) > 1:  # The retry waits for the running solutions.
                may_finish.set()
            wait_for_futures(futures, poll)

        names = ["first", "second", "third", "fourth"]
        with patch.object(scheduling, "wait_for_futures", release_and_wait):
            self.assertEqual(grade_names(names, grade_name, poll=Mock()), names)
        after_fourth = started_names[started_names.index("fourth") :]
        self.assertNotIn("first", after_fourth)
