"""The script on every case, byte for byte, and the rules for the bundled cases."""

import re
import sys
import tempfile
import unittest
from fractions import Fraction
from unittest.mock import patch

from tests import reference
from tests.helpers.process import (
    ASCII_LOCALE,
    PYTHON,
    SCRIPT,
    map_in_parallel,
    require_terminal,
    run_on_terminal,
    run_process,
)
from tests.judge.cases import (
    BUNDLED_CASES_PATH,
    get_extra_case_paths,
    load_cases,
)
from tests.judge.paths import PROJECT_ROOT

EXACT_CASES_PATH = PROJECT_ROOT / "tests" / "script" / "exact.cases"
REFERENCE_COMMAND = [sys.executable, PROJECT_ROOT / "tests" / "reference.py"]


class ScriptCaseTests(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        # Not all of casos/: a teacher's cases need not have our exact layout.
        paths = [BUNDLED_CASES_PATH, EXACT_CASES_PATH, *get_extra_case_paths()]
        cls.cases = [case for path in paths for case in load_cases(path)]

    def assert_cases_pass(self, run_script):
        """Assert that run_script(input) gives status 0 and only the report."""
        results = map_in_parallel(run_script, [case.input_data for case in self.cases])
        for case, result in zip(self.cases, results, strict=True):
            with self.subTest(case=case.name):
                exit_status, output, *errors = result
                self.assertEqual((exit_status, output), (0, case.expected))
                self.assertFalse(any(errors), errors)

    def test_through_a_pipe(self):
        self.assert_cases_pass(run_process)

    @require_terminal
    def test_on_a_terminal_with_no_end_of_file(self):
        self.assert_cases_pass(run_on_terminal)

    def test_in_an_ascii_locale(self):
        self.assert_cases_pass(
            lambda input_data: run_process(input_data, variables=ASCII_LOCALE)
        )

    def test_copied_alone_with_no_site_packages(self):
        with tempfile.TemporaryDirectory() as directory:
            SCRIPT.copy_into(directory)
            command = [PYTHON, "-I", "-S", "-W", "error", SCRIPT.name]
            self.assert_cases_pass(
                lambda input_data: run_process(
                    input_data, command=command, cwd=directory
                )
            )


def find_rounding_ties(input_data):
    """Return the printed values that lie exactly between two hundredths."""

    def divide_exactly(numerator, denominator):
        return Fraction(numerator, denominator) if denominator else Fraction(0)

    samples = reference.parse_samples(input_data.decode())
    with patch.object(reference, "compute_ratio", divide_exactly):
        precisions, monotone, recalls, areas = reference.compute_curve(samples)
    vp, fn, fp, vn = reference.count_outcomes(samples, 0.85)
    p, s = divide_exactly(vp, vp + fp), divide_exactly(vp, vp + fn)
    metrics = [
        divide_exactly(vp + vn, len(samples)),
        p,
        s,
        divide_exactly(2 * p * s, p + s),
    ]
    printed_values = [*metrics, *precisions, *monotone, *recalls, sum(areas)]
    return {value for value in printed_values if 100 * value % 1 == Fraction(1, 2)}


class BundledCaseTests(unittest.TestCase):
    def test_the_file_has_the_format_that_every_judge_loads(self):
        text = BUNDLED_CASES_PATH.read_bytes().decode()
        self.assertNotRegex(text, r"[\"'\\\r]")
        comments = re.match(r"(#[^=\n]*\n)*", text)[0]
        cases = [
            f"case={name}\ninput={input_data.decode()}output={expected.decode()}"
            for name, input_data, expected in load_cases(BUNDLED_CASES_PATH)
        ]
        self.assertEqual(text, comments + "\n".join(cases))

    def test_each_input_has_samples_short_confidences_and_a_closing_blank_line(self):
        for name, input_data, _ in load_cases(BUNDLED_CASES_PATH):
            with self.subTest(name):
                self.assertRegex(input_data, rb"\A\d+\n([01] [01]\.\d{2,3}\n)+\n\Z")

    def test_recall_rises_at_every_point_of_the_first_case(self):
        _, _, recalls, _ = reference.compute_curve(
            reference.parse_samples(
                load_cases(BUNDLED_CASES_PATH)[0].input_data.decode()
            )
        )
        self.assertEqual(recalls, sorted(set(recalls)))

    def test_no_printed_value_lies_on_a_rounding_tie(self):
        for name, input_data, _ in load_cases(BUNDLED_CASES_PATH):
            with self.subTest(name):
                self.assertEqual(find_rounding_ties(input_data), set())

    def test_the_exact_cases_have_ties(self):
        tie_sets = [
            find_rounding_ties(input_data)
            for name, input_data, _ in load_cases(EXACT_CASES_PATH)
            if "a_tie" in name
        ]
        for values, tie in zip(tie_sets, ["7/8", "7/8", "5/8"], strict=True):
            self.assertIn(Fraction(tie), values)

    def test_the_reference_agrees(self):
        for name, input_data, expected in load_cases(BUNDLED_CASES_PATH) + load_cases(
            EXACT_CASES_PATH
        ):
            with self.subTest(name):
                self.assertEqual(
                    run_process(input_data, command=REFERENCE_COMMAND),
                    (0, expected, b""),
                )

    def test_the_reference_rejects_invalid_input_in_one_line(self):
        for data in [b"", b"2\n1 0.9\n", b"1\n1 0,9\n", b"1\n-1 0.9\n", b"1\n1 90\n"]:
            exit_status, output, error = run_process(data, command=REFERENCE_COMMAND)
            self.assertEqual((exit_status, output), (1, b""))
            self.assertRegex(error, rb"\Aerror: .*\n\Z")


class SourceFileTests(unittest.TestCase):
    def test_vpl_does_not_classify_the_script_as_a_graphical_program(self):
        self.assertNotIn(b"tkinter", SCRIPT.read_bytes().lower())

    def test_importing_does_nothing(self):
        command = [PYTHON, "-c", "import EP01_03; print(input(), end='')"]
        self.assertEqual(
            run_process(b"unread", command=command, cwd=PROJECT_ROOT),
            (0, b"unread", b""),
        )
