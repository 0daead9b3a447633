"""Which solutions the cases pass and fail."""

import subprocess
import unittest

from tests.helpers.executors import (
    CASES,
    grade_source,
    open_in_process_executor,
    open_real_executor,
)
from tests.helpers.process import PYTHON, SCRIPT
from tests.helpers.solutions import (
    CORRECT,
    CORRECT_FROM_3_12,
    TESTSUITE_FAILURES,
    WRITE,
    WRONG,
    apply_edit,
)
from tests.judge.reporting import format_details
from tests.reference import THRESHOLDS, format_report, parse_samples


class ScoreTests(unittest.TestCase):
    def test_the_script_gets_full_marks_and_no_note(self):
        grade = grade_source(SCRIPT.read_text("utf-8"), CASES, open_real_executor)
        self.assertEqual(format_details(grade), f"{grade.path}: 16/16")

    def test_each_correct_solution_gets_full_marks_and_no_note(self):
        for name, edit in CORRECT.items():
            with self.subTest(name):
                grade = grade_source(apply_edit(edit), CASES)
                self.assertEqual(format_details(grade), f"{grade.path}: 16/16")

    def test_a_solution_that_only_the_testsuite_fails_gets_full_marks(self):
        for name, (edit, _) in TESTSUITE_FAILURES.items():
            with self.subTest(name):
                self.assertEqual(grade_source(apply_edit(edit), CASES).passed_count, 16)

    def test_newer_features_pass_only_on_a_python_that_has_them(self):
        code = "import sys; sys.exit(sys.version_info < (3, 12))"
        has_features = subprocess.call([PYTHON, "-c", code]) == 0
        for name, edit in CORRECT_FROM_3_12.items():
            with self.subTest(name):
                grade = grade_source(apply_edit(edit), CASES)
                self.assertEqual(grade.passed_count, 16 if has_features else 0)

    def test_each_wrong_solution_fails_first_on_its_own_case(self):
        self.assertEqual(list(WRONG), [case.name for case in CASES])
        for index, case in enumerate(CASES):
            for name, edit in WRONG[case.name].items():
                with self.subTest(name):
                    grade = grade_source(apply_edit(edit), CASES[: index + 1])
                    actual = [failure.case.name for failure in grade.failures]
                    self.assertEqual(actual, [case.name])

    def test_a_threshold_that_is_off_by_a_hundredth_changes_a_report(self):
        (case,) = [case for case in CASES if "each_threshold" in case.name]
        samples = parse_samples(case.input_data.decode())
        self.assertEqual(format_report(samples), case.expected)
        for threshold in [0.85, *THRESHOLDS[:-1]]:  # An earlier case covers 0.00.
            for typo in [threshold - 0.01, threshold + 0.01]:
                end = ")" if threshold == 0.85 else ","
                source = apply_edit({f"{threshold:.2f}{end}": f"{typo:.2f}{end}"})
                with self.subTest(typo):
                    self.assertEqual(grade_source(source, [case]).passed_count, 0)

    def test_an_edit_that_does_not_match_exactly_once_is_an_error(self):
        for old in ["not in the reference", "import"]:
            with self.subTest(old), self.assertRaisesRegex(ValueError, old):
                apply_edit({old: ""})

    def test_the_substituted_executor_agrees_with_the_real_one(self):
        for edit in [
            {},
            {"Acurácia": "Acuracia"},
            {WRITE: f"{WRITE}; sys.exit('bad n')"},
            {WRITE: "{}[7]"},
            TESTSUITE_FAILURES["the report on stderr"][0],
            TESTSUITE_FAILURES["reads up to the blank line"][0],
        ]:
            with self.subTest(edit):
                source = apply_edit(edit)
                expected = grade_source(source, executor=open_real_executor)
                actual = grade_source(source, executor=open_in_process_executor)
                self.assertEqual(actual, expected)
