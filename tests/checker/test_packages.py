"""A package that fails to load gives no score, and a solution's own mistake does."""

import subprocess
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from tests.helpers.checker import FAILURE, CheckerTestCase
from tests.helpers.process import PYTHON, require_linux
from tests.helpers.solutions import REFERENCE

BROKEN_PACKAGE = "not checked (package failed to load)"
LIBGL_MESSAGE = "libGL.so.1: cannot open shared object file: No such file or directory"


@require_linux
class PackageTests(CheckerTestCase):
    def setUp(self):
        super().setUp()
        # As a student's often is, the virtual environment is beside the solution.
        subprocess.check_call([PYTHON, "-m", "venv", "--without-pip", ".venv"])
        (self.site_packages,) = Path(".venv/lib").glob("*/site-packages")
        self.install_file("cv2.py", f"raise ImportError({LIBGL_MESSAGE!r})")

    def install_file(self, name, source):
        """Write the file name in the virtual environment's site-packages."""
        self.write_file(self.site_packages / name, source)

    def check_source(self, source):
        """Check source alone, in the virtual environment."""
        path = self.write_file("EP01_03.py", source)
        return self.run_checker(path, EP01_03_PYTHON=".venv/bin/python")

    def assert_results(self, summaries_by_source):
        """Assert the summary of each source in a class, in the virtual environment."""
        lines = {self.write_solution(x): y for x, y in summaries_by_source.items()}
        self.assert_summaries(lines, EP01_03_PYTHON=".venv/bin/python")

    def test_one_solution_gets_its_line_the_message_and_advice(self):
        self.write_file("morph.py", "\nimport cv2")
        expected = (
            "A package failed to load, so there is no score:\n"
            "  crashed at line 2 of morph.py: import cv2\n"
            f"  ImportError: {LIBGL_MESSAGE}\n"
            "Repair the package, or remove the import "
            "if the solution does not need it.\n"
            "If libGL is missing, replace opencv-python with opencv-python-headless.\n"
            f"EP01_03.py: {BROKEN_PACKAGE}\n"
        )
        result = self.check_source(f"import morph\n{REFERENCE}")
        self.assertEqual(result, (1, expected, ""))

    def test_a_message_of_several_lines_is_shown_up_to_its_cause(self):
        message = "\n\nRead this.\n" + 50 * "Some advice.\n" + "\nCause: libblas.so\n"
        self.install_file("verbose.py", f"raise ImportError({message!r})")
        line = self.check_source("import verbose")[1].splitlines()[2]
        self.assertRegex(line, r"\A  ImportError: Read this\. .* Cause: libblas\.so\Z")

    def test_an_import_error_gives_no_score_whatever_its_wording(self):
        self.install_file(f"truncated{EXTENSION_SUFFIXES[-1]}", "")
        sources = [
            "import truncated",
            "import sys; sys.tracebacklimit = 0; import cv2",
            "import sys; sys.modules['a'] = None; import a",
            "import importlib.metadata as m; m.version('absent')",
            "import zipimport; zipimport.zipimporter('absent.zip')",
            "raise ImportError('DLL load failed while importing cv2')",
            "raise ImportError",
        ]
        self.assert_results(dict.fromkeys(sources, BROKEN_PACKAGE))

    def test_any_exception_in_the_import_of_a_package_gives_no_score(self):
        modules = {
            "mismatched": "raise ValueError('numpy.dtype size changed')",
            "outdated": "from math import removed_name",
            "unlinked": "import ctypes; ctypes.CDLL('libabsent.so')",
        }
        for name, source in modules.items():
            self.install_file(f"{name}/__init__.py", source)
        self.assert_results({f"import {name}": BROKEN_PACKAGE for name in modules})

    def test_a_solutions_own_mistake_keeps_its_score(self):
        self.install_file("working.py", "def invert(x): return 1 / x")
        self.install_file("large.py", "bytes(2**30)")  # VPL allows even less memory.
        recovery = (
            "import os, traceback\n"
            "try: import cv2\n"
            "except ImportError: traceback.print_exc()\n"
        )
        verdicts = {
            "from working import absent": "crash: ImportError",
            "from . import helper": "crash: ImportError",
            "import working; working.invert(0)": "crash: ZeroDivisionError",
            "import large": "crash: MemoryError",
            recovery + "1 / 0": "crash: ZeroDivisionError",
            recovery + "os.kill(os.getpid(), 15)": "crash: signal 15",
            recovery: "wrong report",
        }
        self.assert_results({x: f"{FAILURE} ({y})" for x, y in verdicts.items()})

    def test_a_solution_that_shadows_what_a_package_needs_keeps_its_score(self):
        self.install_file("working.py", "from random import Random")
        self.write_file("random.py")
        _, output, _ = self.check_source("import random, working")
        self.assertIn("  ImportError: cannot import name 'Random'", output)
        self.assertEndsWith(output, "EP01_03.py: 0/1\n")

    def test_a_solution_that_does_without_the_package_gets_full_marks(self):
        source = f"try: import cv2\nexcept ImportError: pass\n{REFERENCE}"
        self.assertEqual(self.check_source(source), (0, "EP01_03.py: 1/1\n", ""))

    def test_a_missing_module_keeps_its_name(self):
        self.install_file("incomplete.py", "import nunpy")
        sources = [
            "try: import nunpy\nexcept ImportError: raise ImportError('install it')",
            "import incomplete",
        ]
        expected = "not checked (missing module: nunpy)"
        self.assert_results(dict.fromkeys(sources, expected))
