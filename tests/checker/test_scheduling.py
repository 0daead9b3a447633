"""Solutions are graded in parallel, and reported in order."""

import unittest
from contextlib import nullcontext
from threading import Event
from unittest.mock import Mock, patch

from tests.helpers.process import TIMEOUT_SECONDS
from tests.judge import scheduling


class SchedulingTests(unittest.TestCase):
    def test_a_result_waits_for_an_earlier_one_that_finishes_later(self):
        has_last_started = Event()

        def grade_solution(name, cases, execute):
            if name == "first":
                self.assertTrue(has_last_started.wait(TIMEOUT_SECONDS))
            if name == "last":
                has_last_started.set()
            return name

        names = ["first", "second", "last"]
        with (
            patch("os.process_cpu_count", return_value=2),
            patch.object(scheduling, "open_executor", lambda *_: nullcontext()),
            patch.object(scheduling, "grade_solution", grade_solution),
        ):
            results = list(scheduling.grade_entries(names, [], None, poll=Mock()))
        self.assertEqual(results, names)
