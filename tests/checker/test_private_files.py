"""A class's solutions and a teacher's cases stay out of git and out of the sdist."""

import shutil
import subprocess
import tarfile
import unittest
from importlib.util import find_spec
from pathlib import Path

from tests.helpers.checker import CheckerTestCase
from tests.judge.paths import PROJECT_ROOT

PRIVATE_NAMES = ["casos/exam.cases", "class.zip", "class/a/EP01_03.py", "mine/a.py"]


class PrivateFileTests(CheckerTestCase):
    def setUp(self):
        super().setUp()
        for name in PRIVATE_NAMES:
            self.write_file(name)

    def assert_only_bundled_cases_in(self, names):
        self.assertIn("casos/EP01_03.cases", names)
        self.assertEqual(set(names) & set(PRIVATE_NAMES), set())

    @unittest.skipUnless(shutil.which("git"), "git is not installed")
    def test_git_ignores_them(self):
        (PROJECT_ROOT / ".gitignore").copy_into(Path())
        subprocess.check_call(["git", "init", "--quiet"])
        command = ["git", "ls-files", "--others", "--exclude-standard"]
        names = subprocess.check_output(command, text=True).splitlines()
        self.assert_only_bundled_cases_in(names)

    @unittest.skipUnless(find_spec("flit_core"), 'no flit_core: pip install ".[dev]"')
    def test_the_source_distribution_omits_them(self):
        from flit_core.buildapi import build_sdist

        for name in ["pyproject.toml", "README.md", "EP01_03.py"]:
            (PROJECT_ROOT / name).copy_into(Path())
        with tarfile.open(Path("dist", build_sdist("dist"))) as archive:
            names = [name.partition("/")[2] for name in archive.getnames()]
        self.assert_only_bundled_cases_in(names)
