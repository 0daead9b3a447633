"""How the checker stops a solution, and how it cleans up when it is stopped."""

import os
import signal
import subprocess
from itertools import combinations
from pathlib import Path
from threading import Event
from unittest.mock import patch

from tests.helpers.checker import CLASS_OPTIONS, CheckerTestCase, serialize_case
from tests.helpers.executors import (
    capture_stdout,
    create_solution,
    diagnose_source,
    grade_source,
    open_real_executor,
)
from tests.helpers.formats import serialize_samples
from tests.helpers.process import (
    TIMEOUT_SECONDS,
    finish_process,
    require_linux,
    wait_until,
)
from tests.helpers.solutions import REFERENCE, WRITE, apply_edit
from tests.judge import execution
from tests.reference import format_report

# One child stays in the process group, and one escapes to a session of its own.
START_CHILDREN = """\
import os, subprocess, time
pids = [os.getpid()]
for is_escaping in (False, True):
    options = dict(start_new_session=is_escaping, stdout=subprocess.DEVNULL, stderr=-2)
    pids.append(subprocess.Popen(["sleep", "120"], **options).pid)
"""
# Each of three processes is in a session of its own, and is the parent of the next.
START_ORPHAN_CHAIN = """\
import os, time
if os.fork() == 0:
    for depth in range(3):
        os.setsid()
        print(os.getpid())
        if depth == 2 or os.fork():
            break
    os.closerange(0, 3)
    time.sleep(120)
"""
WAIT_FOR_RELEASE = """\
with open("incomplete", "w") as file:
    print(*pids, file=file)
os.rename("incomplete", "pids")
while os.path.exists("pids") and not os.path.exists("release"):
    time.sleep(0.01)
"""


def is_running(pid):
    return Path("/proc", str(pid)).exists()


class LimitTests(CheckerTestCase):
    def test_a_solution_that_closes_its_output_still_times_out(self):
        source = "import os, time; os.close(1); os.close(2); time.sleep(120)"
        is_waiting_for_exit, wait = Event(), subprocess.Popen.wait

        def record_wait(process):
            is_waiting_for_exit.set()
            return wait(process)

        def expire_after_eof(thread, *_):
            wait_until(lambda: is_waiting_for_exit.is_set() or not thread.is_alive())

        with (
            patch.object(subprocess.Popen, "wait", record_wait),
            patch.object(execution, "join_with_timeout", expire_after_eof),
        ):
            grade = grade_source(source, executor=open_real_executor)
        self.assertEqual(grade.failures[0].diagnosis.verdict, "timeout")

    def test_infinite_output_is_stopped_even_after_a_correct_report(self):
        source = apply_edit({WRITE: f"{WRITE}\n    while True: print(' ' * 9999)"})
        expected = ["printed more than the 256 KB that VPL keeps"]
        self.assertEqual(diagnose_source(source, executor=open_real_executor), expected)

    def test_the_output_may_fill_256_kb_and_no_more(self):
        for size, passed_count in [(256 * 1024, 1), (256 * 1024 + 1, 0)]:
            source = apply_edit({WRITE: f"{WRITE.removesuffix(')')}.rjust({size}))"})
            grade = grade_source(source, executor=open_real_executor)
            self.assertEqual(grade.passed_count, passed_count)

    def test_full_pipes_do_not_deadlock(self):
        samples = [(1, 0.9), (0, 0.2)] * 8000  # More than a pipe holds.
        case = serialize_case(
            "large", serialize_samples(samples), format_report(samples)
        )
        self.write_file(self.cases_path, case)
        prefix = "import sys; print(99_000 * '.'); print(99_000 * '.', file=sys.stderr)"
        self.assert_passes(self.write_solution(f"{prefix}\n{REFERENCE}"))

    @require_linux
    def test_the_process_group_is_killed_after_each_run(self):
        solution = create_solution(START_CHILDREN + "print(pids[1])")
        with open_real_executor(solution) as execute:
            path = Path("/proc", str(int(capture_stdout(execute))), "stat")
            # The checker has adopted it, so it stays a zombie until the check ends.
            self.assertTrue(wait_until(lambda: path.read_text().split()[2] == "Z"))

    @require_linux
    def test_the_descendants_of_an_orphan_are_killed_too(self):
        with open_real_executor(create_solution(START_ORPHAN_CHAIN)) as execute:
            pids = capture_stdout(execute).decode().split()
            self.assertEqual(list(map(is_running, pids)), [True] * 3)
        self.assertEqual(list(map(is_running, pids)), [False] * 3)

    @require_linux
    def test_no_child_of_a_solution_outlives_the_check(self):
        path = self.write_solution(START_CHILDREN + "raise SystemExit(str(pids))")
        line = self.run_checker(path)[1].splitlines()[1]
        pids = line.partition("[")[2].removesuffix("]").split(", ")
        self.assertEqual([is_running(int(pid)) for pid in pids], [False] * 3)


@require_linux
class SignalTests(CheckerTestCase):
    def setUp(self):
        super().setUp()
        self.copy_checker()
        # Only the signal, and not the timeout, may stop a blocked solution.
        path = Path("tests", "judge", "execution.py")
        source, setting = path.read_text(), "TESTSUITE_TIMEOUT_SECONDS = "
        self.assertEqual(source.count(setting), 1)
        path.write_text(source.replace(setting, f"{setting}{TIMEOUT_SECONDS} + "))
        self.temporary_directory = self.directory / "tmp"
        self.temporary_directory.mkdir()
        self.path = self.write_solution(START_CHILDREN + WAIT_FOR_RELEASE + REFERENCE)

    def set_inherited_handler(self, signal_number, handler):
        """Set whether the checker starts with signal_number ignored."""
        self.addCleanup(
            signal.signal, signal_number, signal.signal(signal_number, handler)
        )

    def start_blocked_checker(self, *arguments, **options):
        """Return the checker's process, once self.path is running and blocked."""
        variables = {"TMPDIR": str(self.temporary_directory)}
        process = self.start_checker(
            *CLASS_OPTIONS, *arguments, variables=variables, **options
        )
        self.addCleanup(process.kill)
        self.pids_path = wait_until(
            lambda: next(self.temporary_directory.glob("*/*/pids"), None)
        )
        self.pids = self.pids_path.read_text().split()
        self.assertEqual(list(map(is_running, self.pids)), [True] * 3)
        return process

    def release_solution(self):
        self.pids_path.with_name("release").touch()

    def assert_nothing_is_left(self):
        self.assertEqual(list(filter(is_running, self.pids)), [])
        self.assertEqual(os.listdir(self.temporary_directory), [])

    def test_each_signal_leaves_no_process_and_no_directory(self):
        for signal_number in [
            signal.SIGINT,
            signal.SIGTERM,
            signal.SIGHUP,
            signal.SIGQUIT,
        ]:
            with self.subTest(signal_number):
                self.set_inherited_handler(signal_number, signal.SIG_DFL)
                process = self.start_blocked_checker(*[self.path] * 5)
                process.send_signal(signal_number)
                self.assertEqual(
                    finish_process(process), (128 + signal_number, b"", b"")
                )
                self.assert_nothing_is_left()

    def test_a_second_signal_does_not_interrupt_the_cleanup(self):
        for signal_numbers in combinations(
            [signal.SIGHUP, signal.SIGINT, signal.SIGTERM], 2
        ):
            with self.subTest(signal_numbers):
                for signal_number in signal_numbers:
                    self.set_inherited_handler(signal_number, signal.SIG_DFL)
                process = self.start_blocked_checker(self.path)
                process.send_signal(signal.SIGSTOP)  # So that both arrive together.
                os.waitpid(process.pid, os.WUNTRACED)
                for signal_number in [*signal_numbers, signal.SIGCONT]:
                    process.send_signal(signal_number)
                exit_status, output, error = finish_process(process)
                self.assertIn(exit_status - 128, signal_numbers)
                self.assertEqual((output, error), (b"", b""))
                self.assert_nothing_is_left()

    def test_sighup_stays_ignored_under_nohup(self):
        self.set_inherited_handler(signal.SIGHUP, signal.SIG_IGN)
        process = self.start_blocked_checker(self.path)
        process.send_signal(signal.SIGHUP)
        self.release_solution()
        self.assertEqual(
            finish_process(process), (0, f"{self.path}: 1/1\n".encode(), b"")
        )
        self.assert_nothing_is_left()

    def test_a_closed_pipe_is_silent_and_leaves_nothing(self):
        process = self.start_blocked_checker(self.path)
        process.stdout.close()
        self.release_solution()
        self.assertEqual(finish_process(process), (141, b"", b""))
        self.assert_nothing_is_left()

    def test_a_line_is_printed_while_later_solutions_still_run(self):
        first = self.write_solution(REFERENCE)
        process = self.start_blocked_checker(first, self.path)
        self.assertEqual(process.stdout.readline(), f"{first}: 1/1\n".encode())
        self.release_solution()
        self.assertEqual(
            finish_process(process), (0, f"{self.path}: 1/1\n".encode(), b"")
        )

    def test_a_call_in_a_notebook_restores_the_handlers(self):
        signal_numbers = [signal.SIGINT, signal.SIGTERM]
        expected = list(map(signal.getsignal, signal_numbers))
        self.assert_passes(self.write_solution(REFERENCE))
        self.assertEqual(list(map(signal.getsignal, signal_numbers)), expected)
