"""Run the unit tests on the Python that EP01_03_PYTHON names."""

import os
import unittest

from tests.helpers.process import PYTHON, run_with_text
from tests.judge.paths import PROJECT_ROOT


@unittest.skipUnless(os.environ.get("EP01_03_PYTHON"), "EP01_03_PYTHON is not set")
class OtherPythonTests(unittest.TestCase):
    def test_the_unit_tests_pass(self):
        command = [PYTHON, "-m", "unittest", "discover", "tests/script/unit", "-t", "."]
        exit_status, _, log = run_with_text(b"", command=command, cwd=PROJECT_ROOT)
        self.assertEqual(exit_status, 0, log)
        self.assertRegex(log, r"\nRan [1-9]\d* tests")
