"""A teacher's own .cases file is loaded, or rejected with the cause."""

import tempfile
import unittest
from pathlib import Path

from tests.helpers.samples import INPUT, REPORT
from tests.judge.cases import load_cases

INPUT_SETTING, OUTPUT_SETTING = f"input={INPUT.decode()}", f"output={REPORT.decode()}"
CASE = f"case=a\n{INPUT_SETTING}{OUTPUT_SETTING}"
WEIGHT_SETTING = "grade reduction=50%\n"


def load_text(text):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "new.cases")
        path.write_bytes(text.encode())
        return load_cases(path)


class LoadingTests(unittest.TestCase):
    def test_each_syntax_as_the_first_case_and_as_a_later_one(self):
        for text in [
            CASE,
            CASE.replace("case=a", "Case = a"),
            CASE.replace("case=a", "#### case=a\n"),
            CASE.replace("case=a", "case=a\n# Why it is here."),
            CASE.replace("input=", "  INPUT\t=").replace("output=", "Output = "),
            CASE.replace("\n", "\r\n"),
            CASE.replace("\n", "\r"),
            f"case=a\n{OUTPUT_SETTING}{INPUT_SETTING}",
            f"case=a\n{WEIGHT_SETTING}{INPUT_SETTING}{OUTPUT_SETTING}",
            f"case=a\n{INPUT_SETTING}{WEIGHT_SETTING}{OUTPUT_SETTING}",
            f"{CASE}{WEIGHT_SETTING}\n",
            f"{CASE}#### {WEIGHT_SETTING}",
            f"{CASE}Grade Reduction = 2\n",
        ]:
            with self.subTest(text):
                self.assertEqual(load_text(2 * text), 2 * [("a", INPUT, REPORT)])

    def test_a_bom_or_comments_may_come_first(self):
        for prefix in ["\ufeff", "### Casos\n\n", "# limiar = 0.85\n"]:
            self.assertEqual(load_text(prefix + CASE), [("a", INPUT, REPORT)])

    def test_a_closing_blank_line_is_part_of_the_input(self):
        (case,) = load_text(f"case=a\n{INPUT_SETTING}\n{OUTPUT_SETTING}")
        self.assertEqual(case.input_data, INPUT + b"\n")

    def test_a_name_may_be_any_text(self):
        for name in ["caso-1", "Caso 2: precisão (0.85)", "n = 0"]:
            text = f"case={name}\n{INPUT_SETTING}{OUTPUT_SETTING}"
            self.assertEqual(load_text(text), [(name, INPUT, REPORT)])

    def test_an_invalid_file_gets_its_cause_in_one_line(self):
        for text, cause in [
            ("# Nothing yet.\n", "no cases"),
            (
                INPUT_SETTING + OUTPUT_SETTING + CASE,
                "expected case= first, found input=",
            ),
            (CASE.replace("case=", "caso=") + CASE, "found caso="),
            ("case=b\n" + CASE, "'b': expected input= and output=, found neither"),
            (CASE.replace("output=", "saida="), "'a': .* found input=, saida="),
            (CASE + OUTPUT_SETTING, "'a': .* found input=, output=, output="),
            (CASE + "Fail message = Try again\n", "'a': .*, failmessage="),
            *(
                (
                    f"case=a\n{INPUT_SETTING}output={output}\n",
                    "'a': .* plain, unquoted text",
                )
                for output in ['"mAP: 1.00"', "/mAP/", "1.00 0.50", ""]
            ),
        ]:
            message = rf"\A.*new\.cases: .*{cause}\Z"
            with self.subTest(text), self.assertRaisesRegex(ValueError, message):
                load_text(text)
