"""A failure of the checker itself gives an error line, and never a lower score."""

import errno
import gc
import os
import re
import sys
import threading
from copy import copy
from itertools import count, product
from unittest.mock import patch
from warnings import catch_warnings

from tests.helpers.checker import (
    CLASS_OPTIONS,
    SANDBOX_PROBLEM,
    VARIABLES,
    CheckerTestCase,
)
from tests.helpers.process import require_linux, run_with_text
from tests.helpers.solutions import REFERENCE
from tests.judge import execution, sandbox


def fail_call(function, failing_index, error):
    """Return function, except that the call with failing_index raises error."""
    indices = count()

    def call_or_fail(*arguments):
        if next(indices) == failing_index:
            raise copy(error)  # A traceback on error would keep frames alive.
        return function(*arguments)

    return call_or_fail


class CheckerFailureTests(CheckerTestCase):
    def setUp(self):
        super().setUp()
        self.path = self.write_solution(REFERENCE)

    def test_a_process_that_cannot_start_gives_no_score(self):
        error = OSError(errno.EMFILE, os.strerror(errno.EMFILE))
        for index in range(3):  # The empty program, the case and the TestSuite's run.
            spawn = fail_call(sandbox.spawn_python, index, error)
            with self.subTest(index), patch.object(sandbox, "spawn_python", spawn):
                self.assert_rejected("cannot start a process: .*open files", self.path)

    def test_a_solution_is_not_called_unreadable_if_no_descriptor_is_left(self):
        for number in [errno.EMFILE, errno.ENFILE]:
            error = OSError(number, os.strerror(number))
            with patch("tests.judge.discovery.load_solution", side_effect=error):
                self.assert_rejected("open files", self.path)

    def test_an_empty_program_that_fails_gets_its_cause_and_only_true_advice(self):
        locations = {("--no-sandbox",): "on an empty program"}
        if not SANDBOX_PROBLEM:
            locations[()] = "in the sandbox (--no-sandbox turns it off)"
        causes = {None: "still running after 5 seconds", 3: "exit status 3"}
        run_process = execution.run_process
        for options, exit_status in product(locations, causes):

            def run_and_fail(*arguments, exit_status=exit_status):
                return run_process(*arguments)._replace(exit_status=exit_status)

            with patch.object(execution, "run_process", run_and_fail):
                message = f" fails {locations[options]}: {causes[exit_status]}"
                self.assert_rejected(re.escape(message), *options, self.path)

    def test_a_thread_that_cannot_start_gives_no_score(self):
        # No thread closes the pipes of that run, as the checker is about to exit.
        self.enterContext(catch_warnings(action="ignore", category=ResourceWarning))
        self.addCleanup(gc.collect)
        error = RuntimeError("can't start new thread")
        for index in range(7):  # The threads of the empty program, and the next ones.
            start = fail_call(threading.Thread.start, index, error)
            with self.subTest(index), patch.object(threading.Thread, "start", start):
                self.assert_rejected("can't start new thread", self.path)

    @require_linux
    def test_a_low_limit_on_descriptors_gives_full_marks_or_an_error(self):
        self.copy_checker()
        script = 'ulimit -n 22; exec "$@"'
        command = ["sh", "-c", script, "sh", sys.executable, "tests/check.py"]
        arguments = [*CLASS_OPTIONS, *[self.path] * 4]
        variables = VARIABLES | {"PYTHON_CPU_COUNT": "4"}
        exit_status, output, error = run_with_text(
            b"", *arguments, command=command, variables=variables
        )
        self.assertLessEqual(set(output.splitlines()), {f"{self.path}: 1/1"})
        self.assertRegex(
            f"{exit_status} {error}", r"\A(0 |2 error: .*open files.*\n)\Z"
        )
