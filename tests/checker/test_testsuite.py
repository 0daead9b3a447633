"""The note on a solution that VPL passes and the book's TestSuite fails."""

import doctest
import subprocess
import unittest
from unittest.mock import Mock, call

from tests.helpers.executors import CASES, FIRST_CASE, create_solution, grade_source
from tests.helpers.samples import REPORT
from tests.helpers.solutions import DIVISION, TESTSUITE_FAILURES, apply_edit
from tests.judge import testsuite
from tests.judge.execution import Run
from tests.judge.grading import grade_solution
from tests.judge.reporting import format_details, format_summary

HEADER = f"Note: the TestSuite fails this solution on {FIRST_CASE.name}."
(ZERO_DENOMINATOR_CASE,) = [x for x in CASES if x.name == "every_truth_is_0"]


class RuleTests(unittest.TestCase):
    def test_the_report_has_13_numbers(self):
        expected = [0.85, 1, 0, 0, 1, 1, 1, 1, 1, 0.5, 0.5, 1, 1]
        self.assertEqual(testsuite.extract_numbers(REPORT), expected)

    def test_a_number_may_differ_by_a_hundredth_and_no_more(self):
        for line, mismatch in [
            (b"mAP: 0.99", None),
            (b"mAP: 1,01", None),
            (b"mAP: 0.98", (b"mAP: 1.00", b"mAP: 0.98")),
            (b"mAP: -1.00", (b"mAP: 1.00", b"mAP: -1.00")),
            (b"", (b"mAP: 1.00", None)),
            (b"mAP: 1.00\n7", (None, b"7")),
        ]:
            with self.subTest(line):
                actual = REPORT.replace(b"mAP: 1.00", line)
                self.assertEqual(
                    testsuite.find_number_mismatch(REPORT, actual), mismatch
                )

    def test_one_case_runs_again_without_the_blank_line_or_stderr(self):
        first, second = CASES[:2]
        runs = [Run(0, case.expected) for case in (first, second, first)]
        execute = Mock(side_effect=runs)
        grade_solution(create_solution(""), [first, second], execute, 3)
        expected = [
            call(first.input_data, subprocess.STDOUT, 3),
            call(second.input_data, subprocess.STDOUT, 3),
            call(first.input_data.removesuffix(b"\n"), subprocess.PIPE, 5),
        ]
        self.assertEqual(execute.call_args_list, expected)


class NoteTests(unittest.TestCase):
    def test_each_failure_gets_the_line_or_the_crash_that_causes_it(self):
        for name, (edit, expected_line) in TESTSUITE_FAILURES.items():
            with self.subTest(name):
                grade = grade_source(apply_edit(edit))
                self.assertStartsWith(format_details(grade), HEADER)
                self.assertIn(f"\n  {expected_line}", format_details(grade))
                summary = f"{grade.path}: 1/1, but the TestSuite fails it"
                self.assertEqual(format_summary(grade), summary)

    def grade_warning(self, stream):
        """Grade a solution that prints a digit on stream at each zero denominator."""
        warning = f"print('divisão por 0', file=sys.{stream}) or 0.0"
        edit = {DIVISION: DIVISION.replace("0.0", f"({warning})")}
        return grade_source(apply_edit(edit), [FIRST_CASE, ZERO_DENOMINATOR_CASE])

    def test_a_digit_in_a_later_case_gets_a_note_that_names_the_case(self):
        lines = format_details(self.grade_warning("stdout")).splitlines()
        header = HEADER.replace(FIRST_CASE.name, ZERO_DENOMINATOR_CASE.name)
        self.assertEqual((lines[0], lines[3]), (header, "  got:      divisão por 0"))
        self.assertEndsWith(lines[-1], ": 2/2")

    def test_a_digit_on_standard_error_gets_no_note(self):
        grade = self.grade_warning("stderr")
        self.assertEqual(format_details(grade), f"{grade.path}: 2/2")

    def test_the_whole_note_on_a_layout(self):
        grade = grade_source(apply_edit(TESTSUITE_FAILURES["F1 Score"][0]))
        line = FIRST_CASE.expected.decode().splitlines()[9]
        expected = [
            HEADER,
            "It finds other numbers in standard output:",
            f"  expected: {line}",
            f"  got:      {line.replace('-', ' ')}",
            f"{grade.path}: 1/1",
        ]
        self.assertEqual(format_details(grade).splitlines(), expected)

    def test_the_whole_note_on_a_crash(self):
        source = (
            f"while input(): pass\nprint({FIRST_CASE.expected.decode()!r}, end='')\n"
        )
        grade = grade_source(source)
        expected = [
            HEADER,
            "It sends no blank line after the samples:",
            "  crashed at line 1: while input(): pass",
            "  EOFError: EOF when reading a line",
            f"{grade.path}: 1/1",
        ]
        self.assertEqual(format_details(grade).splitlines(), expected)


def load_tests(loader, tests, pattern):
    tests.addTests(doctest.DocTestSuite(testsuite))
    return tests
