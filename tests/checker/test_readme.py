"""The steps for students and teachers give the output that the README files show."""

import os
import re
import shlex
import sys
import unittest

from tests.helpers.checker import CheckerTestCase
from tests.helpers.jupyter import JupyterTestCase
from tests.helpers.manual import PLACEHOLDER, find_code_block, list_anchors
from tests.helpers.process import SCRIPT, require_linux, run_with_text
from tests.helpers.solutions import REFERENCE, WRONG, apply_edit
from tests.judge.cases import BUNDLED_CASES_PATH
from tests.judge.paths import PROJECT_ROOT

TEACHER_README = "casos/README.md"
WRONG_SOURCE = apply_edit(WRONG["a_confidence_between_0.85_and_0.89"]["matrix at 0.89"])


class ReadmeTests(CheckerTestCase):
    def setUp(self):
        super().setUp()
        BUNDLED_CASES_PATH.copy(self.cases_path)

    def test_the_students_failure(self):
        self.write_file("EP01_03.py", WRONG_SOURCE)
        expected = find_code_block("README.md", "text", "FAILED")
        self.assertEqual(self.run_checker("EP01_03.py"), (1, expected, ""))

    def test_the_teachers_class(self):
        for student, name, source in [
            ("A 101 a", "EP01_03.py", REFERENCE),
            ("B 102 b", "EP01_03.py", WRONG_SOURCE),
            ("C 103 c", "ep3.py", "1 / 0"),
            ("D 104 d", "EP01_03.java", ""),
        ]:
            directory = f"class/STUDENT {student}/2027-01-05-10-00-00"
            self.write_file(f"{directory}/{name}", source)
        actual = self.check_class("class")[1].replace(os.sep, "/")
        self.assertEqual(actual, find_code_block(TEACHER_README, "text", "16/16"))

    @require_linux
    def test_a_new_case(self):
        line = find_code_block(TEACHER_README, "sh", "reference.py")
        command = ["sh", "-c", line.replace("python3", shlex.quote(sys.executable))]
        _, report, _ = run_with_text(b"", command=command, cwd=PROJECT_ROOT)
        template = find_code_block(TEACHER_README, "text", "case=")
        self.assertIn("\n\noutput=", template)
        self.write_file(self.cases_path, template.replace("REPORT", report))
        self.assert_passes(SCRIPT)


class LinkTests(unittest.TestCase):
    def test_each_relative_link_names_a_file_and_one_of_its_headings(self):
        pages = ["README.md", TEACHER_README, "tests/README.md", "tests/CHANGELOG.md"]
        for page in (PROJECT_ROOT / name for name in pages):
            links = re.findall(r"\]\((?!https:)(.*?)\)", page.read_text("utf-8"))
            self.assertTrue(links)
            for link in links:
                with self.subTest(link):
                    name, _, anchor = link.partition("#")
                    target = page.parent / name if name else page
                    self.assertIn(anchor, ["", *list_anchors(target)])


@require_linux
class NotebookTests(JupyterTestCase):
    def check_source(self, source):
        """Follow the student's steps with source, and return the checker's output."""
        self.execute_cell(f"%%writefile EP01_03.py\n{source}")
        cell = find_code_block("README.md", "text", "!python3")
        cell = cell.replace("python3", shlex.quote(sys.executable))
        cell = cell.replace(PLACEHOLDER, shlex.quote(str(PROJECT_ROOT)))
        return self.execute_cell(cell)[0].replace("\r\n", "\n")

    def test_a_wrong_solution_and_then_a_correct_one(self):
        failure = find_code_block("README.md", "text", "FAILED").partition("Other")[0]
        self.assertStartsWith(self.check_source(WRONG_SOURCE), failure)
        # The total includes any cases that a teacher has added.
        self.assertRegex(self.check_source(REFERENCE), r"\AEP01_03.py: (\d+)/\1\n\Z")
