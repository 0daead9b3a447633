"""The checker with cases that a teacher adds."""

import os
import sys
from pathlib import Path

from tests.helpers.checker import VARIABLES, CheckerTestCase, serialize_case
from tests.helpers.executors import FIRST_CASE
from tests.helpers.process import SCRIPT, run_with_text
from tests.helpers.samples import INPUT, REPORT
from tests.judge.paths import PROJECT_ROOT

BOOK_REPORT = REPORT.replace(b"LIMIARES\n", b"LIMIARES #")


class AddedCaseTests(CheckerTestCase):
    def test_cases_from_casos_and_from_the_variable_follow_the_bundled_ones(self):
        case = b"#### case=x\n\ninput=%s\noutput=%s" % (INPUT, REPORT)
        for name in ["casos/A.cases", "b.cases", "c.cases"]:
            self.write_file(name, case)
        names = os.pathsep.join(["b.cases", "c.cases", "casos/A.cases"])
        empty = self.write_solution("")
        _, output, _ = self.check_class(SCRIPT, empty, EP01_03_CASES=names)
        expected = [
            f"{SCRIPT}: 4/4",
            f"{empty}: 0/4, first failed: {FIRST_CASE.name} (no output)",
        ]
        self.assertEqual(output.splitlines(), expected)

    def test_a_file_that_cannot_be_loaded_is_rejected(self):
        self.write_file("cp1252.cases", b"case=confian\xe7a\n")
        self.write_file("empty.cases")
        for name, cause in [
            ("missing.cases", "missing.cases"),
            ("cp1252.cases", "cp1252.cases: expected UTF-8"),
            ("empty.cases", "no cases"),
        ]:
            with self.subTest(name):
                self.assert_rejected(cause, SCRIPT, EP01_03_CASES=name)

    def test_no_cases_at_all_give_no_score(self):
        self.cases_path.unlink()
        self.assert_rejected("no .cases file", SCRIPT)

    def test_a_case_that_the_reference_fails_is_rejected(self):
        for input_data, expected, cause in [
            (b"\n" + INPUT, REPORT, "expected n on the first line .*, found ''"),
            (b"3\n1 0.9\n0 0.2\n\n", REPORT, "expected n = 3 samples, found 2"),
            (INPUT + b"1 0.5\n", REPORT, "expected n = 2 samples, found 3"),
            (b"2 1 0.9 0 0.2\n", REPORT, "expected n .*, found '2 1 0.9 0 0.2'"),
            (b"2\n1 0.9\n\n0 0.2\n", REPORT, "expected a truth .*, found ''"),
            (b"2\n1 0,9\n0 0,2\n", REPORT, "expected a truth .*, found '1 0,9'"),
            (b"2\n1.0 0.9\n0 0.2\n", REPORT, "expected a truth .*, found '1.0 0.9'"),
            (INPUT, REPORT + b"\n# Next\n", 'has "# Next" .* "\\(the end of the'),
            (INPUT, REPORT.replace(b"P: 1.00", b"P: 0.99"), '"mAP: 0.99".*"mAP: 1.00"'),
            (INPUT, REPORT.replace(b"-", "\u2011".encode()), r'has "F1\\u2011Score'),
        ]:
            with self.subTest(cause):
                cases = [("a",), ("b", input_data, expected), ("c",)]
                content = b"".join(serialize_case(*case) for case in cases)
                self.write_file("casos/mine.cases", content)
                self.assert_rejected(f"mine.cases: case 'b': .*{cause}", SCRIPT)

    def test_a_case_in_the_books_layout_costs_no_point_and_no_note(self):
        self.write_file(self.cases_path, serialize_case("a", expected=BOOK_REPORT))
        self.assert_passes(SCRIPT)

    def test_the_scripts_tests_load_an_added_file_only_from_the_variable(self):
        self.write_file("casos/mine.cases", serialize_case("a", expected=BOOK_REPORT))
        for path in [PROJECT_ROOT / "tests", SCRIPT]:
            path.copy_into(Path())
        command = [sys.executable, "-m", "unittest"]
        test = "tests.script.test_cases.ScriptCaseTests.test_through_a_pipe"
        for names, expected in [
            ("", "OK"),
            ("casos/mine.cases", "FAILED (failures=1)"),
        ]:
            variables = VARIABLES | {"EP01_03_CASES": names}
            _, _, error = run_with_text(b"", test, command=command, variables=variables)
            self.assertEndsWith(error, f"\n{expected}\n")
