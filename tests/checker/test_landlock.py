"""What Landlock denies to a solution, and what it allows."""

import os
import subprocess
import sys
import unittest
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

from tests.helpers.checker import SandboxTestCase
from tests.helpers.process import (
    finish_process,
    start_process,
    wait_until,
)
from tests.helpers.solutions import REFERENCE
from tests.judge import landlock, sandbox
from tests.judge.paths import PROJECT_ROOT


def require_abi(version):
    """Return a decorator that skips a test on a Landlock ABI below version."""
    has_abi = landlock.get_abi() >= version
    return unittest.skipUnless(has_abi, f"needs Landlock ABI {version}")


def list_open_paths():
    """Return the paths for which this process has a descriptor."""
    return {link.resolve() for link in Path("/proc/self/fd").iterdir()}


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

    def test_the_libraries_and_the_copy_stay_open_for_9p_and_are_not_inherited(self):
        subprocess.check_call([sys.executable, "-m", "venv", "--without-pip", "venv"])
        expected = {Path("venv", x).resolve() for x in ["bin", "lib", "pyvenv.cfg"]}
        launch_restricted, closed_paths = sandbox.launch_restricted, []

        def record_paths_and_launch(ruleset, launch, stderr):
            _, script = launch.args
            closed_paths.append({*expected, script.parent} - list_open_paths())
            return launch_restricted(ruleset, launch, stderr)

        # The fourth descriptor is that of the listing itself.
        path = self.write_statement("assert len(os.listdir('/proc/self/fd')) == 4")
        with patch.object(sandbox, "launch_restricted", record_paths_and_launch):
            self.assert_passes(path, EP01_03_PYTHON="venv/bin/python")
        self.assertEqual(closed_paths, [set()] * 3)
        self.assertEqual(list_open_paths() & expected, set())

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
