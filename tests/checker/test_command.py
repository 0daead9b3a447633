"""check.py as a command: its arguments, and the Python that runs the solutions."""

import os
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

from tests.helpers.checker import CheckerTestCase
from tests.helpers.process import (
    ASCII_LOCALE,
    PYTHON,
    SCRIPT,
    finish_process,
    require_linux,
    run_with_text,
)
from tests.helpers.solutions import CORRECT, REFERENCE, apply_edit
from tests.judge.interpreter import resolve_interpreter


class CommandTests(CheckerTestCase):
    def setUp(self):
        super().setUp()
        self.copy_checker()

    def test_help(self):
        for option in ["-h", "--help"]:
            exit_status, output, error = finish_process(self.start_checker(option))
            self.assertEqual((exit_status, error), (0, b""))
            self.assertIn(b"python3 tests/check.py [--no-sandbox] PATH", output)

    def test_an_invalid_call_gets_one_line_before_anything_runs(self):
        for arguments, cause in [
            ([], "usage"),
            ([SCRIPT, "missing.py"], "no such file or directory: missing.py"),
            ([""], "no such file"),
            (["--fast", SCRIPT], "--fast"),
            (["--no", SCRIPT], "--no;"),
        ]:
            with self.subTest(cause):
                self.assert_rejected(cause, *arguments)

    def test_an_old_python_gets_one_line_that_names_both_versions(self):
        source = Path("tests", "check.py").read_text()
        setup = "import sys; sys.version_info, sys.version = (3, 12), '3.12.3 (main)'"
        shutil.rmtree(Path("tests", "judge"))  # An old Python cannot import it.
        result = run_with_text(
            b"", command=[sys.executable, "-c", f"{setup}\n{source}"]
        )
        expected = "error: expected Python 3.13 or later, found 3.12.3\n"
        self.assertEqual(result, (2, "", expected))

    def test_the_locale_and_the_code_page_change_no_score(self):
        variables = {"PYTHONIOENCODING": "ascii", **ASCII_LOCALE}
        for edit, score in [(CORRECT["print"], 1), ({"Acurácia": "Acuracia"}, 0)]:
            path = self.write_solution(apply_edit(edit))
            process = self.start_checker(path, variables=variables)
            exit_status, output, error = finish_process(process)
            self.assertEqual((exit_status, error), (1 - score, b""))
            self.assertEndsWith(output.decode("ascii").strip(), f"{path}: {score}/1")

    def test_the_checker_imports_no_file_of_the_working_directory(self):
        for name in ["random", "json", "site", "tempfile", "argparse"]:
            self.write_file(f"{name}.py", "raise SystemExit(9)")
        process = self.start_checker(self.write_file("mine.py", REFERENCE))
        exit_status, output, error = finish_process(process)
        self.assertEqual(
            (exit_status, output.strip(), error), (0, b"mine.py: 1/1", b"")
        )


@require_linux
class InterpreterTests(CheckerTestCase):
    def test_the_named_python_runs_the_solution_though_its_path_is_relative(self):
        (self.directory / "judge").symlink_to(PYTHON)
        path = self.write_solution("import sys; print(sys.executable)")
        _, output, _ = self.run_checker(path, EP01_03_PYTHON="./judge")
        self.assertRegex(output, "got: .*/judge\n")

    def test_the_default_is_the_checkers_own_python(self):
        path = self.write_solution("import sys; print(sys.executable)")
        _, output, _ = self.run_checker(path, EP01_03_PYTHON="")
        self.assertIn(f"got:      {os.path.normpath(sys.executable)}\n", output)

    def test_the_users_pythonpath_is_neither_executed_nor_made_readable(self):
        self.write_file("private/sitecustomize.py", "open('executed', 'w')")
        with patch.dict(os.environ, PYTHONPATH=str(self.directory / "private")):
            interpreter = resolve_interpreter()
        self.assertNotIn(self.directory / "private", interpreter.library_paths)
        self.assertFalse(os.path.exists("executed"))

    def test_a_python_that_cannot_be_run_gets_its_cause_and_no_score(self):
        for name, error in {
            "shim": "not installed\n\nSee the manual.",
            "python2": "Traceback:\nAttributeError: base_prefix",
        }.items():
            script = f"#!/bin/sh\necho '{error}' >&2; exit 1\n"
            self.write_file(name, script).chmod(0o755)
        for name, cause in [
            ("./python2.99", "No such file"),
            ("./casos", "Permission denied"),
            ("./shim", "not installed"),
            ("./python2", "AttributeError: base_prefix"),
            ("true", "not a Python interpreter"),
            ("echo", "not a Python interpreter"),
        ]:
            with self.subTest(name):
                message = f"EP01_03_PYTHON: cannot run {name}: .*{cause}"
                self.assert_rejected(message, SCRIPT, EP01_03_PYTHON=name)
