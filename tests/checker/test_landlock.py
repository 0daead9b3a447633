"""What Landlock denies to a solution, and what happens without it."""

import os
import socket
import subprocess
import sys
import unittest
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

from tests.helpers.checker import SANDBOX_PROBLEM, CheckerTestCase
from tests.helpers.process import finish_process, start_process
from tests.helpers.solutions import REFERENCE
from tests.judge import landlock
from tests.judge.interpreter import Interpreter
from tests.judge.paths import PROJECT_ROOT
from tests.judge.policy import find_readable_paths
from tests.judge.solution import load_solution


def require_abi(version):
    """Return a decorator that skips a test on a Landlock ABI below version."""
    has_abi = landlock.get_abi() >= version
    return unittest.skipUnless(has_abi, f"needs Landlock ABI {version}")


@unittest.skipIf(SANDBOX_PROBLEM, SANDBOX_PROBLEM)
class LandlockTests(CheckerTestCase):
    def write_statement(self, statement):
        """Write a correct solution that executes statement first."""
        return self.write_solution(f"import os, socket\n{statement}\n{REFERENCE}")

    def assert_denied(self, *statements):
        """Assert that each statement raises PermissionError in a solution."""
        paths = list(map(self.write_statement, statements))
        lines = self.run_checker(*paths, self.write_solution(REFERENCE))[1].splitlines()
        expected = ["(crash: PermissionError)"] * len(paths) + ["1/1"]
        for line, suffix in zip(lines, expected, strict=True):
            self.assertEndsWith(line, suffix)

    def assert_denied_only_by_landlock(self, statement):
        self.assert_denied(statement)
        self.assert_passes(self.write_statement(statement), "--no-sandbox")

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
            f"os.symlink({name!r}, 'link'); open('link')",
            f"os.listdir({str(self.directory)!r})",
            f"open({str(PROJECT_ROOT / 'tests' / 'reference.py')!r})",
            "open(f'/proc/{os.getppid()}/environ')",
            "os.listdir('..')",
        )
        self.assert_denied_only_by_landlock(f"open({name!r})")

    def test_one_solution_alone_is_restricted_too(self):
        path = self.write_statement(f"open({str(self.cases_path)!r})")
        self.assertIn("\n  PermissionError: ", self.run_checker(path)[1])

    def test_the_packages_of_its_python_cannot_be_changed(self):
        subprocess.check_call([sys.executable, "-m", "venv", "--without-pip", "venv"])
        path = self.write_statement("import sys; open(sys.path[-1] + '/x.pth', 'w')")
        _, output, _ = self.run_checker(path, EP01_03_PYTHON="venv/bin/python")
        self.assertRegex(output, r"PermissionError: .*/venv/.*x\.pth")

    def test_a_solution_has_no_capability_that_could_raise_a_resource_limit(self):
        self.assert_denied("os.nice(-1)")

    @require_abi(4)
    def test_tcp_is_denied(self):
        server = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        statement = f"socket.create_connection({server.getsockname()}).close()"
        self.assert_denied_only_by_landlock(statement)
        self.assert_denied("socket.create_server(('127.0.0.1', 0))")

    @require_abi(6)
    def test_a_signal_to_an_outside_process_is_denied(self):
        process = start_process(command=["cat"])
        self.addCleanup(finish_process, process)
        self.assert_denied_only_by_landlock(f"os.kill({process.pid}, 0)")

    @require_abi(11)
    def test_udp_and_unix_sockets_are_denied(self):
        for family, address in [
            (socket.AF_INET, ("127.0.0.1", 0)),
            (socket.AF_UNIX, str(self.directory / "socket")),
        ]:
            with (
                self.subTest(family),
                socket.socket(family, socket.SOCK_DGRAM) as server,
            ):
                server.bind(address)
                client = f"socket.socket({family}, socket.SOCK_DGRAM)"
                statement = f"{client}.sendto(b'x', {server.getsockname()!r})"
                self.assert_denied_only_by_landlock(statement)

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


class NoLandlockTests(CheckerTestCase):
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

    def test_several_solutions_run_with_the_option(self):
        first, second = self.paths
        expected = (0, f"{first}: 1/1\n{second}: 1/1\n", "")
        self.assertEqual(self.run_checker(first, "--no-sandbox", second), expected)
