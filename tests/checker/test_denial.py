"""A solution that fails after the sandbox denies it something gets no score."""

import unittest

from tests.helpers.checker import DENIED, SandboxTestCase
from tests.helpers.executors import CASES, SOLUTION_PATH, grade_runs
from tests.helpers.solutions import REFERENCE
from tests.judge.execution import Run
from tests.judge.reporting import format_summary

MESSAGE = b"PermissionError: [Errno 13] Permission denied\n"


class DenialTests(SandboxTestCase):
    def setUp(self):
        super().setUp()
        self.scratch_path = self.directory / "scratch.txt"
        self.statement = f"open('{self.scratch_path}', 'w')"

    def test_one_solution_gets_its_line_its_exception_and_the_option(self):
        path = self.write_statement(self.statement)
        expected = (
            "The sandbox denied an operation, so there is no score:\n"
            f"  crashed at line 2: {self.statement}\n"
            f"  PermissionError: [Errno 13] Permission denied: '{self.scratch_path}'\n"
            "If you trust this code, check it again with --no-sandbox.\n"
            f"{path}: {DENIED}\n"
        )
        self.assertEqual(self.run_checker(path), (1, expected, ""))

    def test_multiprocessing_is_not_checked(self):
        self.assert_denied_only_by_the_sandbox("import multiprocessing as m; m.Lock()")

    def test_a_caught_denial_gives_no_score_only_if_the_solution_fails(self):
        template = f"try: {self.statement}\nexcept OSError as error: {{}}"
        results = {
            "print('Erro:', error); exit()": DENIED,
            "exit(repr(error))": DENIED,
            "raise ValueError('no scratch file')": DENIED,
            "print(error.strerror)": "1/1",
        }
        lines = {self.write_statement(template.format(x)): results[x] for x in results}
        expected = "".join(f"{path}: {line}\n" for path, line in lines.items())
        self.assertEqual(self.run_checker(*lines), (1, expected, ""))

    def test_without_the_sandbox_a_permission_error_is_a_crash(self):
        path = self.write_solution(f"raise PermissionError\n{REFERENCE}")
        self.assertEndsWith(self.run_checker("--no-sandbox", path)[1], f"{path}: 0/1\n")


class LateDenialTests(unittest.TestCase):
    def test_a_denial_in_any_run_replaces_the_score(self):
        passed = [Run(0, case.expected) for case in CASES]
        for name, runs in {
            "after a failure": [Run(0, b"wrong"), Run(1, MESSAGE)],
            "in a thread, before a timeout": [Run(None, MESSAGE)],
            "in the TestSuite's run": [*passed, Run(1, b"", MESSAGE)],
        }.items():
            with self.subTest(name):
                result = grade_runs([x._replace(is_restricted=True) for x in runs])
                self.assertEqual(format_summary(result), f"{SOLUTION_PATH}: {DENIED}")
