"""What Landlock denies to a solution, and what happens without it."""

import errno
import os
import subprocess
import sys
import unittest
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import Mock, patch

from tests.helpers.checker import CheckerTestCase, SandboxTestCase
from tests.helpers.process import (
    TIMEOUT_SECONDS,
    finish_process,
    require_linux,
    start_process,
    wait_until,
)
from tests.helpers.solutions import REFERENCE
from tests.judge import execution, landlock, policy, sandbox, seccomp
from tests.judge.interpreter import Interpreter
from tests.judge.paths import PROJECT_ROOT
from tests.judge.policy import find_readable_paths
from tests.judge.solution import load_solution


def require_abi(version):
    """Return a decorator that skips a test on a Landlock ABI below version."""
    has_abi = landlock.get_abi() >= version
    return unittest.skipUnless(has_abi, f"needs Landlock ABI {version}")


class LandlockTests(SandboxTestCase):
    def test_the_teachers_files_cannot_be_changed(self):
        path = self.write_file(self.directory / "teacher" / "grades.txt", "grades")
        name = str(path)
        self.assert_denied(
            f"open({name!r}, 'w')",
            f"open({name!r}, 'a')",
            f"os.truncate({name!r}, 0)",
            f"os.remove({name!r})",
            f"os.rename({name!r}, 'moved')",
            f"open({name!r} + '.new', 'w')",
            f"os.mkdir({name!r} + '.new')",
            "os.mkdir('../outside')",
        )
        self.assertEqual(list(path.parent.iterdir()), [path])
        self.assertEqual(path.read_text(), "grades")

    def test_the_teachers_files_cannot_be_read(self):
        name = str(self.write_file(self.directory / "grades.txt"))
        self.assert_denied(
            f"link = str(os.getpid()); os.symlink({name!r}, link); open(link)",
            f"os.listdir({str(self.directory)!r})",
            f"open({str(PROJECT_ROOT / 'tests' / 'reference.py')!r})",
            "open(f'/proc/{os.getppid()}/environ')",
            "os.listdir('..')",
        )
        self.assert_denied_only_by_the_sandbox(f"open({name!r})")

    def test_the_packages_of_its_python_cannot_be_changed(self):
        subprocess.check_call([sys.executable, "-m", "venv", "--without-pip", "venv"])
        path = self.write_statement("import sys; open(sys.path[-1] + '/x.pth', 'w')")
        _, output, _ = self.run_checker(path, EP01_03_PYTHON="venv/bin/python")
        self.assertRegex(output, r"PermissionError: .*/venv/.*x\.pth")

    def test_a_solution_has_no_capability_that_could_raise_a_resource_limit(self):
        if os.geteuid() != 0:
            self.skipTest("only root has capabilities to drop")
        self.assert_denied("os.nice(-1)")

    @require_abi(6)
    def test_a_signal_to_an_outside_process_is_denied(self):
        process = start_process(command=["cat"])
        self.addCleanup(finish_process, process)
        self.assert_denied_only_by_the_sandbox(f"os.kill({process.pid}, 0)")

    def test_python_does_not_start_while_the_restricted_thread_may_be_alive(self):
        launch_restricted, names = sandbox.launch_restricted, set()

        def launch_and_record_name(*arguments):
            process = launch_restricted(*arguments)
            path = Path("/proc", str(process.pid), "stat")
            wait_until(lambda: path.read_text().split()[2] in "SZ")  # Not running.
            names.add(path.read_text().split()[1])
            return process

        with patch.object(sandbox, "launch_restricted", launch_and_record_name):
            self.assert_passes(self.write_solution(REFERENCE))
        self.assertEqual(names, {"(sh)"})

    def test_its_descriptors_can_be_listed_but_no_file_of_proc_can_be_read(self):
        self.assert_passes(self.write_statement("os.listdir('/proc/self/fd')"))
        self.assert_denied("open('/proc/self/status')", "open('/proc/1/cmdline')")

    def test_what_an_ordinary_solution_does_is_allowed(self):
        statements = [
            "import decimal, random, statistics, subprocess, sys, tempfile",
            "os.makedirs('a/b', exist_ok=True); open('a/x', 'w').close()",
            "os.replace('a/x', 'a/b/x'); os.remove('a/b/x')",
            "tempfile.TemporaryFile().close(); open(os.devnull, 'w').close()",
            "subprocess.check_call([sys.executable, '-S', '-c', ''])",
            "assert os.system('ls > /dev/null') == 0",
            "sys.stdin = open('/dev/stdin')",
        ]
        self.assert_passes(self.write_statement("\n".join(statements)))

    @unittest.skipUnless(find_spec("numpy"), 'no NumPy: pip install ".[benchmark]"')
    def test_numpy_can_be_imported(self):
        path = self.write_statement("import numpy; numpy.eye(99) @ numpy.eye(99)")
        self.assert_passes(path, EP01_03_PYTHON="")

    def test_a_python_that_fails_in_the_sandbox_gives_no_score(self):
        path = self.write_solution(REFERENCE)
        with patch("tests.judge.policy.find_readable_paths", return_value=[]):
            self.assert_rejected("fails in the sandbox .--no-sandbox .*denied", path)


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
        with patch.object(execution, "CASE_TIMEOUT_SECONDS", TIMEOUT_SECONDS):
            self.assert_passes(path, EP01_03_PYTHON="/usr/bin/python3")


class ReadablePathTests(CheckerTestCase):
    def test_a_sys_path_entry_does_not_expose_private_files(self):
        solution = load_solution(self.write_file("class/a/EP01_03.py"))
        paths = [self.directory / name for name in ["class", "home", "home/packages"]]
        paths[-1].mkdir(parents=True)
        interpreter = Interpreter("python3", "", [PROJECT_ROOT, self.directory, *paths])
        home = dict.fromkeys(["HOME", "USERPROFILE"], str(self.directory / "home"))
        with patch.dict(os.environ, home):
            readable_paths = find_readable_paths(interpreter, [solution])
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
