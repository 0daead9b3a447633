"""The time limits, and the retry of a failure that the machine's load can cause."""

import errno
import math
import subprocess
import threading
import unittest
from contextlib import nullcontext
from itertools import count
from unittest.mock import ANY, Mock, patch

from tests.helpers.checker import CheckerTestCase
from tests.helpers.executors import (
    CASES,
    FIRST_CASE,
    create_solution,
    open_real_executor,
)
from tests.helpers.process import require_linux
from tests.helpers.solutions import REFERENCE
from tests.judge import execution, sandbox
from tests.judge.cases import BUNDLED_CASES_PATH
from tests.judge.execution import Run

TIMEOUT_STATUS = 124

# A lock stands for the CPU: while another process holds it, this solution times out.
ACQUIRE_LOCK = f"""\
import fcntl, os, subprocess
lock = open(os.environ["LOCK_PATH"])
try:
    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
except BlockingIOError:
    os._exit({TIMEOUT_STATUS})
"""
LEAVE_ORPHAN_WITH_LOCK = """\
subprocess.Popen(["sleep", "120"], start_new_session=True, stdout=lock, stderr=lock)
"""


@require_linux
class RetryTests(CheckerTestCase):
    """An exit with TIMEOUT_STATUS is a timeout, so no test waits for a clock."""

    def setUp(self):
        super().setUp()
        run_process = execution.run_process

        def run_with_simulated_timeout(*arguments):
            run = run_process(*arguments)
            has_timed_out = run.exit_status == TIMEOUT_STATUS
            return run._replace(exit_status=None) if has_timed_out else run

        self.enterContext(
            patch.object(execution, "run_process", run_with_simulated_timeout)
        )
        lock_path = self.write_file(self.directory / "lock")
        self.enterContext(patch.dict(sandbox.FIXED_VARIABLES, LOCK_PATH=str(lock_path)))

    def assert_all_pass(self, *sources):
        paths = [self.write_solution(source + REFERENCE) for source in sources]
        expected = "".join(f"{path}: 1/1\n" for path in paths)
        self.assertEqual(self.run_checker("--no-sandbox", *paths), (0, expected, ""))

    def test_a_classmates_orphan_causes_no_timeout(self):
        # The first solution's own orphan also blocks its run as the TestSuite.
        with patch("os.process_cpu_count", return_value=1):
            self.assert_all_pass(ACQUIRE_LOCK + LEAVE_ORPHAN_WITH_LOCK, ACQUIRE_LOCK)

    def test_a_failure_that_load_can_cause_is_retried_in_a_new_copy(self):
        failures = [
            f"os._exit({TIMEOUT_STATUS})",
            f"print('No module named optional'); os._exit({TIMEOUT_STATUS})",
            "os.kill(os.getpid(), 9)",
            """raise RuntimeError("can't start new thread")""",
            f"raise OSError({errno.EAGAIN}, os.strerror({errno.EAGAIN}))",
            f"raise OSError({errno.ENOSPC}, os.strerror({errno.ENOSPC}))",
        ]
        sources = []
        for index, failure in enumerate(failures):
            marker = str(self.write_file(self.directory / f"marker{index}"))
            sources.append(
                "import os; os.mkdir('scratch')\n"
                f"if os.path.exists({marker!r}): os.remove({marker!r}); {failure}\n"
                "os.rmdir('scratch')\n"
            )
        self.assert_all_pass(*sources)

    def test_a_timeout_that_repeats_counts_and_the_next_solution_runs(self):
        self.write_file(self.cases_path, 3 * self.cases_path.read_bytes())
        sources = [f"raise SystemExit({TIMEOUT_STATUS})", REFERENCE]
        first, second = map(self.write_solution, sources)
        expected = (
            f"{first}: 0/3, first failed: {FIRST_CASE.name} (timeout), "
            f"cases not run after a timeout: 2\n{second}: 3/3\n"
        )
        self.assertEqual(self.check_class(first, second), (1, expected, ""))


class TimeoutTests(CheckerTestCase):
    """The duration of each run is simulated, so no test waits for a clock."""

    def check_durations(self, seconds_by_case):
        """Check a correct solution on CASES. Return the output and each run's limit."""
        limits = []

        def simulate_run(input_data, _stderr, timeout_seconds):
            limits.append(timeout_seconds)
            (case,) = [x for x in CASES if x.input_data.split() == input_data.split()]
            exit_status = None if seconds_by_case.get(case, 0) > timeout_seconds else 0
            return Run(exit_status, case.expected, timeout_seconds=timeout_seconds)

        BUNDLED_CASES_PATH.copy(self.cases_path)
        executor = nullcontext(simulate_run)
        with patch("tests.judge.scheduling.open_executor", return_value=executor):
            _, output, _ = self.run_checker(self.write_file("a.py"))
        return output.splitlines(), limits

    def test_a_fast_solution_is_graded_once(self):
        self.assertEqual(self.check_durations({}), (["a.py: 16/16"], [5] * 17))

    def test_a_slow_solution_gets_full_marks_and_the_testsuite_note(self):
        lines, limits = self.check_durations(dict.fromkeys(CASES, 8))
        expected = [
            f"Note: the TestSuite fails this solution on {FIRST_CASE.name}.",
            "It allows less time than VPL, and sends no closing blank line:",
            "  stopped: still running after 5 seconds",
            "a.py: 16/16",
        ]
        self.assertEqual(lines, expected)
        self.assertEqual(limits, [5, *[15] * 16, 5])

    def test_the_note_names_a_later_case_if_only_that_one_is_slow(self):
        lines, _ = self.check_durations({CASES[9]: 8})
        self.assertEndsWith(lines[0], f"fails this solution on {CASES[9].name}.")
        self.assertEqual(lines[-1], "a.py: 16/16")

    def test_an_infinite_loop_gets_no_point_after_one_run_with_each_limit(self):
        lines, limits = self.check_durations(dict.fromkeys(CASES, math.inf))
        self.assertEqual(lines[1], "  stopped: still running after 15 seconds")
        self.assertEqual((lines[-1], limits), ("a.py: 0/16", [5, 15]))


class WaitTests(unittest.TestCase):
    def measure_wait(self, timeout_seconds):
        """Return the sum of the intervals waited for a thread that does not end."""
        thread = Mock(is_alive=Mock(side_effect=[True] * 1000))
        execution.join_with_timeout(thread, timeout_seconds, threading.Event())
        return sum(call.args[0] for call in thread.join.call_args_list)

    def test_the_wait_is_as_long_as_the_timeout(self):
        for timeout_seconds in [5, 15]:
            self.assertAlmostEqual(self.measure_wait(timeout_seconds), timeout_seconds)

    def test_the_time_of_a_suspension_does_not_count(self):
        read_clock = Mock(side_effect=count(step=3600))  # An hour for each reading.
        clocks = dict.fromkeys(["monotonic", "perf_counter", "time"], read_clock)
        with patch.multiple("time", **clocks):
            self.assertAlmostEqual(self.measure_wait(5), 5)

    def test_a_run_waits_for_the_timeout_that_it_is_given(self):
        with (
            patch.object(execution, "join_with_timeout") as join_with_timeout,
            open_real_executor(create_solution("")) as execute,
        ):
            run = execute(b"", subprocess.STDOUT, 7)
        join_with_timeout.assert_called_once_with(ANY, 7, ANY)
        self.assertEqual(run.timeout_seconds, 7)
