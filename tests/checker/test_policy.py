"""Which files a solution may read, and what happens where there is no sandbox."""

import errno
import os
import unittest
from pathlib import Path
from unittest.mock import Mock, patch

from tests.helpers.checker import CheckerTestCase, SandboxTestCase
from tests.helpers.process import (
    TIMEOUT_SECONDS,
    require_linux,
)
from tests.helpers.solutions import REFERENCE
from tests.judge import grading, landlock, policy, seccomp
from tests.judge.interpreter import Interpreter
from tests.judge.paths import PROJECT_ROOT
from tests.judge.policy import find_readable_paths


class PublicFileTests(SandboxTestCase):
    def test_only_world_readable_files_can_be_read_and_none_can_be_written(self):
        root = self.directory / "etc"
        public = ["a", "fonts/conf.d/b", "mixed/c"]
        private = ["shadow", "mixed/key", "unlistable/d", "unsearchable/e"]
        for name in public + private:
            self.write_file(root / name)
        modes = {"shadow": 0o640, "mixed/key": 0o600}
        modes |= {"unlistable": 0o751, "unsearchable": 0o754}
        for path in [root, *root.rglob("*")]:
            path.chmod(modes.get(str(path.relative_to(root)), 0o755))
        (root / "fonts" / "link").symlink_to(self.cases_path)
        self.enterContext(patch.object(policy, "PUBLIC_PATHS", [root, root / "absent"]))

        statements = [f"open('{root}/{name}')" for name in public]
        statements.append(f"os.listdir('{root}/fonts')")
        self.assert_passes(self.write_statement("\n".join(statements)))
        self.assert_denied(
            *(f"open('{root}/{name}')" for name in [*private, "fonts/link"]),
            f"os.listdir('{root}/unlistable')",
            f"open('{root}/a', 'w')",
            f"open('{root}/fonts/new', 'w')",
        )

    def test_the_user_the_mime_types_and_the_cpu_can_be_looked_up(self):
        statements = [
            "import getpass, mimetypes, pwd",
            "getpass.getuser(); mimetypes.init(); pwd.getpwuid(0)",
            "open('/proc/cpuinfo'); open('/sys/devices/system/cpu/online')",
        ]
        self.assert_passes(self.write_statement("\n".join(statements)))

    def test_a_file_that_is_removed_during_the_check_is_no_error(self):
        absent_path = str(self.directory / "absent")
        with patch.object(policy, "find_public_trees", return_value=[absent_path]):
            self.assert_passes(self.write_solution(REFERENCE))

    @unittest.skipUnless(
        os.path.exists("/etc/matplotlibrc"), "needs Debian's python3-matplotlib"
    )
    def test_debians_matplotlib_can_save_a_plot_after_the_report(self):
        plot = "import matplotlib.pyplot as plt; plt.plot([0, 1]); plt.savefig('a.png')"
        path = self.write_solution(f"{REFERENCE}\n{plot}")
        with patch.object(grading, "TESTSUITE_TIMEOUT_SECONDS", TIMEOUT_SECONDS):
            self.assert_passes(path, EP01_03_PYTHON="/usr/bin/python3")


class ReadablePathTests(CheckerTestCase):
    def test_a_sys_path_entry_does_not_expose_private_files(self):
        solution_path = self.write_file("class/a/EP01_03.py")
        paths = [self.directory / name for name in ["class", "home", "home/packages"]]
        paths[-1].mkdir(parents=True)
        interpreter = Interpreter("python3", "", [PROJECT_ROOT, self.directory, *paths])
        home = dict.fromkeys(["HOME", "USERPROFILE"], str(self.directory / "home"))
        with patch.dict(os.environ, home):
            readable_paths = find_readable_paths(interpreter, [solution_path])
        actual = set(readable_paths) & set(interpreter.library_paths)
        self.assertEqual(actual, {Path("home/packages").resolve()})


class NoSandboxTests(CheckerTestCase):
    def setUp(self):
        super().setUp()
        self.get_abi = self.enterContext(patch.object(landlock, "get_abi"))
        self.get_abi.return_value = 0
        source = f"open({str(self.cases_path)!r}).close()\n{REFERENCE}"
        self.paths = [self.write_solution(source), self.write_solution(source)]

    def test_one_solution_runs(self):
        self.assert_passes(self.paths[0])

    def test_several_solutions_are_rejected_with_the_cause(self):
        for abi, cause in [
            (0, "no Landlock"),
            (1, "ABI 1, and 3"),
            (2, "ABI 2, and 3"),
        ]:
            self.get_abi.return_value = abi
            self.assert_rejected(f"2 solutions.*{cause}.*--no-sandbox", *self.paths)

    @require_linux
    def test_a_system_without_the_seccomp_filter_has_no_sandbox(self):
        self.get_abi.return_value = policy.MIN_LANDLOCK_ABI
        error = OSError(errno.EINVAL, "Invalid argument")
        for replacement, cause in [
            (
                patch("os.uname", return_value=Mock(machine="riscv64")),
                "x86-64 or Arm64",
            ),
            (patch("sys.maxsize", 2**31 - 1), "64-bit Python"),
            (patch.object(seccomp, "call_libc", side_effect=error), "seccomp"),
        ]:
            with self.subTest(cause), replacement:
                self.assert_rejected(f"2 solutions.*{cause}.*--no-sandbox", *self.paths)
                self.assert_passes(self.paths[0])

    def test_several_solutions_run_with_the_option(self):
        first, second = self.paths
        expected = (0, f"{first}: 1/1\n{second}: 1/1\n", "")
        self.assertEqual(self.run_checker(first, "--no-sandbox", second), expected)
