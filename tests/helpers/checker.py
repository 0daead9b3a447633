"""Run check.py on files in a temporary directory."""

import io
import os
import sys
import tempfile
import unittest
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from unittest.mock import patch

from tests import check
from tests.helpers.executors import FIRST_CASE
from tests.helpers.process import INTERPRETER, PYTHON, start_process
from tests.helpers.samples import INPUT, REPORT
from tests.helpers.solutions import REFERENCE
from tests.judge import cases, policy
from tests.judge.discovery import SkippedPath, find_entries, load_entry
from tests.judge.paths import PROJECT_ROOT
from tests.judge.policy import find_sandbox_problem

VARIABLES = {"EP01_03_CASES": "", "EP01_03_PYTHON": PYTHON, "PYTHONIOENCODING": "utf-8"}
SANDBOX_PROBLEM = find_sandbox_problem()
CLASS_OPTIONS = ["--no-sandbox"] if SANDBOX_PROBLEM else []
DENIED = "not checked (denied by the sandbox)"
FAILURE = f"0/1, first failed: {FIRST_CASE.name}"
SUBMISSION = "class/a/2027-01-05-10-00-00"

require_symlinks = unittest.skipUnless(os.name == "posix", "needs symbolic links")

# One walk of /etc serves all tests.
find_public_trees_cached = cache(policy.find_public_trees)


def serialize_case(name, input_data=INPUT, expected=REPORT):
    """Return a case as the bytes of a .cases file."""
    return b"case=%s\ninput=%soutput=%s" % (name.encode(), input_data, expected)


def load_entries(argument):
    """Return the solutions and the skipped paths that argument names."""
    return list(map(load_entry, find_entries(argument)))


def list_entries(argument):
    """Return a line for each entry: its path, and the reason if it is skipped."""
    return [
        entry.path.as_posix()
        + (f": {entry.reason}" if isinstance(entry, SkippedPath) else "")
        for entry in load_entries(argument)
    ]


def deny_access(method_name, denied_name):
    """Return a patch with which a method of Path fails for the name denied_name."""
    method = getattr(Path, method_name)

    def call_method(path):  # chmod would not stop root.
        if path.name == denied_name:
            raise PermissionError
        return method(path)

    return patch.object(Path, method_name, call_method)


class CheckerTestCase(unittest.TestCase):
    """The working directory is temporary, and its casos/ has only the first case."""

    def setUp(self):
        name = self.enterContext(tempfile.TemporaryDirectory())
        self.directory = Path(name).resolve()
        self.enterContext(chdir(self.directory))
        self.enterContext(
            patch.object(policy, "find_public_trees", find_public_trees_cached)
        )
        self.cases_path = self.directory / "casos" / "EP01_03.cases"
        self.write_file(self.cases_path, serialize_case(*FIRST_CASE))

    def write_file(self, name, content=""):
        """Write text or bytes to the file name, and return its path."""
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def write_files(self, *names):
        """Write an empty file for each of names."""
        for name in names:
            self.write_file(name)

    def write_solution(self, source):
        """Write source in a new directory, and return its relative path."""
        directory = Path(tempfile.mkdtemp(" a", dir=self.directory))
        return self.write_file(Path(directory.name, "EP01_03.py"), source)

    def run_checker(self, *arguments, **variables):
        """Call check.main, and return (exit status, stdout, stderr)."""
        # Only variables can change the interpreter, and each probe takes a process.
        resolve = check.resolve_interpreter if variables else lambda: INTERPRETER
        with (
            patch.object(check, "resolve_interpreter", resolve),
            patch.object(cases, "CASES_DIRECTORY", self.cases_path.parent),
            patch.object(cases, "BUNDLED_CASES_PATH", self.cases_path),
            patch.dict(os.environ, VARIABLES | variables),
            redirect_stdout(io.StringIO()) as stdout,
            redirect_stderr(io.StringIO()) as stderr,
        ):
            exit_status = check.main(list(map(str, arguments)))
        return exit_status, stdout.getvalue(), stderr.getvalue()

    def check_class(self, *arguments, **variables):
        """Call run_checker for several solutions, on any system."""
        return self.run_checker(*CLASS_OPTIONS, *arguments, **variables)

    def copy_checker(self):
        """Copy the checker here, so that it loads this directory's cases."""
        Path("tests").mkdir()
        for name in ["__init__.py", "check.py", "reference.py", "judge"]:
            (PROJECT_ROOT / "tests" / name).copy_into("tests")

    def start_checker(self, *arguments, variables=(), **options):
        """Start the copy from copy_checker, and return its process."""
        command = [sys.executable, Path("tests", "check.py")]
        variables = VARIABLES | dict(variables)
        return start_process(
            *arguments, command=command, variables=variables, **options
        )

    def assert_passes(self, path, *options, **variables):
        """Assert that the solution at path gets full marks and no note."""
        result = self.run_checker(*options, path, **variables)
        self.assertEqual(result, (0, f"{path}: 1/1\n", ""))

    def assert_summaries(self, summaries_by_path, **variables):
        """Assert status 1 for the paths as a class, and the summary of each."""
        expected = "".join(f"{path}: {x}\n" for path, x in summaries_by_path.items())
        result = self.check_class(*summaries_by_path, **variables)
        self.assertEqual(result, (1, expected, ""))

    def assert_rejected(self, cause, *arguments, **variables):
        """Assert status 2, no score, and one error line that matches cause."""
        exit_status, output, error = self.run_checker(*arguments, **variables)
        self.assertEqual((exit_status, output), (2, ""))
        self.assertRegex(error, rf"\Aerror: .*{cause}.*\n\Z")


@unittest.skipIf(SANDBOX_PROBLEM, SANDBOX_PROBLEM)
class SandboxTestCase(CheckerTestCase):
    """These tests need Landlock and seccomp."""

    def write_statement(self, statement):
        """Write a correct solution that executes statement first."""
        return self.write_solution(f"import os, socket\n{statement}\n{REFERENCE}")

    def assert_denied(self, *statements):
        """Assert that each statement raises PermissionError in a solution."""
        template = "try: {}\nexcept PermissionError: pass\nelse: exit({!r})"
        blocks = [template.format(x, f"allowed: {x}") for x in statements]
        self.assert_passes(self.write_statement("\n".join(blocks)))

    def assert_denied_only_by_the_sandbox(self, statement):
        """Assert that statement gets no score, and full marks with --no-sandbox."""
        path = self.write_statement(statement)
        self.assertEndsWith(self.run_checker(path)[1], f"{path}: {DENIED}\n")
        self.assert_passes(path, "--no-sandbox")
