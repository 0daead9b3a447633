"""The README's examples of the script print what it shows."""

import os
import re
import shlex
import sys
import tempfile
import unittest
from pathlib import Path
from subprocess import STDOUT

from tests import reference
from tests.helpers.manual import find_code_block, find_code_blocks
from tests.helpers.process import PYTHON, run_process
from tests.judge.paths import PROJECT_ROOT


class ReadmeTests(unittest.TestCase):
    def export_scores(self, truths, scores):
        """Run the README's export, and return (stderr, the file that it writes)."""
        code = f"truths, scores = {truths}, {scores}\n"
        code += find_code_block("README.md", "python", "data.txt")
        with tempfile.TemporaryDirectory() as directory:
            command = [sys.executable, "-c", code]
            _, _, error = run_process(b"", command=command, cwd=directory)
            return error, Path(directory, "data.txt").read_bytes()

    @unittest.skipUnless(os.name == "posix", "the examples are for a POSIX shell")
    def test_each_console_example(self):
        blocks = find_code_blocks("README.md", "console")
        self.assertEqual(len(blocks), 4)
        for block in blocks:
            line, expected = re.fullmatch(r"(?s)\$ (.*?[^|])\n(.*)", block).groups()
            with self.subTest(line):
                command = ["sh", "-c", line.replace("python3", shlex.quote(PYTHON))]
                options = {"command": command, "cwd": PROJECT_ROOT, "stderr": STDOUT}
                self.assertEqual(run_process(b"", **options)[1].decode(), expected)

    def test_the_export_of_a_models_scores(self):
        _, data = self.export_scores([True, False], [0.999, 1e-07])
        expected = reference.format_report([(1, 0.999), (0, 1e-07)])
        self.assertEqual(run_process(data), (0, expected, b""))

    def test_the_export_does_not_drop_a_row_silently(self):
        error, _ = self.export_scores([True, False], [0.999])
        self.assertIn(b"ValueError", error)

    def test_the_file_with_headers(self):
        data = find_code_block("README.md", "text", "truth;confidence").encode()
        expected = reference.format_report([(1, 0.97), (0, 0.4)])
        self.assertEqual(run_process(data), (0, expected, b""))
