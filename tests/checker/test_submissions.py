"""A VPL submission is copied whole, within its limits."""

import os
import unittest
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

from tests.helpers.checker import (
    FAILURE,
    SUBMISSION,
    CheckerTestCase,
    deny_access,
    list_entries,
    load_entries,
    require_symlinks,
)
from tests.helpers.samples import INPUT
from tests.helpers.solutions import REFERENCE

MAIN_PATH = f"{SUBMISSION}/EP01_03.py"
TIMESTAMP = "2027-02-01-09-00-00"  # As a teacher gets it from date +%F-%H-%M-%S.


class SubmissionTestCase(CheckerTestCase):
    def submit_file(self, name, content=""):
        """Write the file name in the submission, and return its path."""
        return self.write_file(Path(SUBMISSION, name), content)

    def submit_statement(self, statement, name="EP01_03.py"):
        """Submit a correct solution that executes statement first."""
        return self.submit_file(name, f"import os, sys\n{statement}\n{REFERENCE}")

    def assert_class_report(self, exit_status, *lines):
        """Assert the status and the lines of the class, after a correct classmate's."""
        classmate = self.write_file("class/0.py", REFERENCE)
        expected = "".join(f"{line}\n" for line in [f"{classmate}: 1/1", *lines])
        self.assertEqual(self.check_class("class"), (exit_status, expected, ""))


class ScoreTests(SubmissionTestCase):
    def test_a_solution_keeps_its_score_beside_a_test_that_imports_it(self):
        solution = self.submit_file("ep3.py", REFERENCE)
        test = self.submit_file("test_ep3.py", "import ep3")
        self.assert_class_report(
            1, f"{solution}: 1/1", f"{test}: {FAILURE} (no output)"
        )

    def test_a_solution_can_write_into_a_directory_of_its_submission(self):
        for name in ["images/old.png", "plots/new/.gitkeep"]:
            with self.subTest(name):
                original = self.submit_file(name)
                statement = f"open('{os.path.dirname(name)}/curve.png', 'w').close()"
                self.assert_passes(self.submit_statement(statement))
                self.assertEqual(list(original.parent.iterdir()), [original])

    def test_a_solution_can_use_each_file_of_its_submission(self):
        self.submit_file("config.ini", "[a]\nb = c")
        self.submit_file("lib/helper.py")
        self.submit_file("plugin.py")
        self.submit_file("statistics.py", "is_local = True")
        for statement in [
            "import configparser as c; p = c.ConfigParser(); p.read('config.ini')\n"
            "p['a']",
            "os.path.exists('config.ini') or exit()",
            "assert open('config.ini').read() == '[a]\\nb = c'",
            "sys.path.append('lib'); import helper",
            "import importlib; importlib.import_module('plugin')",
            "from statistics import is_local",
        ]:
            with self.subTest(statement):
                self.assert_passes(self.submit_statement(statement, "ep3.py"))

    @unittest.skipUnless(find_spec("cv2"), "needs opencv-python-headless")
    def test_a_solution_can_read_an_image_with_opencv(self):
        self.submit_file("a.pgm", b"P5 1 1 255 \x07")
        path = self.submit_statement("import cv2; cv2.imread('a.pgm').shape")
        self.assert_passes(path, EP01_03_PYTHON="")

    def test_a_solution_that_prefers_its_own_input_file_fails_as_on_vpl(self):
        statement = "if os.path.exists('entrada.txt'): sys.stdin = open('entrada.txt')"
        path = self.submit_statement(statement)
        self.assert_class_report(0, f"{path}: 1/1")
        self.submit_file("entrada.txt", INPUT)
        self.assert_class_report(1, f"{path}: {FAILURE} (wrong report)")

    def test_each_file_of_a_submission_gets_a_copy_of_its_own(self):
        self.submit_file("data.txt")
        first = self.submit_file("a.py", "import os; os.remove('data.txt')")
        second = self.submit_statement("open('data.txt')", "b.py")
        self.assert_class_report(1, f"{first}: {FAILURE} (no output)", f"{second}: 1/1")

    def test_only_a_path_that_was_left_out_is_reported_as_not_copied(self):
        self.submit_file(".settings")
        self.submit_file("images/old.png")
        for statement, expected in [
            ("open('.settings')", "not checked (file not copied: .settings)"),
            ("os.rename('absent', 'images')", f"{FAILURE} (crash: FileNotFoundError)"),
        ]:
            path = self.submit_statement(statement)
            self.assert_class_report(1, f"{path}: {expected}")


class EncodingTests(SubmissionTestCase):
    """The submission has unused files that are not UTF-8."""

    def setUp(self):
        super().setUp()
        self.submit_file("A.png", b"\x89PNG\0")
        self.submit_file("A.py", "print('ã')".encode("cp1252"))
        self.submit_file("B.py", "n = 1".encode("utf-16"))

    def test_the_utf_16_module_that_is_named_is_the_imported_one(self):
        for name in ["helper.py", "lib/__init__.py", "pkg/helper.py"]:
            self.submit_file(name, "n = 1".encode("utf-16"))
        for statement, name in [
            ("import helper", "helper.py"),
            ("import lib", "lib/__init__.py"),
            ("from pkg import helper", "pkg/helper.py"),
        ]:
            with self.subTest(statement):
                _, output, _ = self.run_checker(self.submit_statement(statement))
                self.assertIn(f"\n  line 1 of {Path(name)} is not UTF-8: ", output)

    def test_a_utf_16_main_file_is_named_before_any_other(self):
        path = self.submit_file("EP01_03.py", "import B".encode("utf-16"))
        self.assertIn("\n  line 1 is not UTF-8: ", self.run_checker(path)[1])

    def test_no_other_file_is_named_for_a_null_byte_in_the_main_file(self):
        path = self.submit_file("EP01_03.py", b"n = 1\0")
        _, output, _ = self.run_checker(path)
        self.assertEndsWith(output, f"{path}: 0/1\n")
        self.assertNotIn("B.py", output)

    def test_an_unused_file_is_not_named_as_the_cause_of_another_error(self):
        self.submit_file("helper.py", b"n = 1\0")
        for statement in ["b'ã'", "import helper"]:
            with self.subTest(statement):
                _, output, _ = self.run_checker(self.submit_statement(statement))
                self.assertIn(f"\n  crashed at line 2: {statement}\n", output)
        path = self.submit_statement("b'ã'")
        self.assert_class_report(1, f"{path}: {FAILURE} (crash: SyntaxError)")


class CopyTests(SubmissionTestCase):
    def test_the_copy_has_no_hidden_or_generated_path(self):
        expected = {Path(x): x.encode() for x in ["EP01_03.py", "a.txt", "b/c/d.png"]}
        for path, content in expected.items():
            self.submit_file(path, content)
        for name in [".env", "b/.git/x", "__pycache__/x", "__MACOSX/x", "venv/lib/x"]:
            self.submit_file(name)
        self.submit_file("venv/pyvenv.cfg")
        (solution,) = load_entries("class")
        self.assertEqual(solution.files, expected)
        self.assertEqual(solution.directories, (Path("b"), Path("b/c")))

    @unittest.skipUnless(hasattr(os, "mkfifo"), "needs named pipes")
    def test_a_named_pipe_is_not_read(self):
        os.mkfifo(self.submit_file("a.py").with_name("pipe.py"))
        (solution,) = load_entries("class")
        self.assertEqual(list(solution.files), [Path("a.py")])

    def test_a_file_that_is_named_in_its_own_directory_gets_the_whole_copy(self):
        self.submit_file("data.txt")
        self.submit_statement("open('data.txt')")
        with chdir(SUBMISSION):
            self.assert_passes("EP01_03.py")

    def test_a_file_in_a_subdirectory_or_a_hidden_one_gets_only_its_modules(self):
        for name in ["src/util.py", "src/data.txt", "util.py", "data.txt"]:
            self.submit_file(name)
        for name in ["src/ep3.py", ".ep3.py"]:
            path = self.submit_file(name, "import util")
            (solution,) = load_entries(str(path))
            self.assertEqual(list(solution.files), [Path(path.name), Path("util.py")])

    def test_a_class_may_be_kept_under_a_directory_with_a_timestamp_name(self):
        root = TIMESTAMP
        self.write_files(f"{root}/{MAIN_PATH}", f"{root}/{SUBMISSION}/data.txt")
        (solution,) = load_entries(f"{root}/class")
        self.assertEqual(list(solution.files), [Path("EP01_03.py"), Path("data.txt")])

    def test_an_unreadable_file_gives_no_score_rather_than_an_incomplete_copy(self):
        self.write_files(MAIN_PATH, f"{SUBMISSION}/data.txt")
        with deny_access("read_bytes", "data.txt"):
            self.assertEqual(list_entries("class"), [f"{MAIN_PATH}: cannot be read"])
        with deny_access("lstat", "data.txt"):
            self.assertEqual(list_entries("class"), [f"{SUBMISSION}: cannot be read"])


@require_symlinks
class LinkTests(SubmissionTestCase):
    def setUp(self):
        super().setUp()
        self.secret_path = self.write_file("outside/secret.py", REFERENCE).resolve()

    def test_a_link_exposes_no_outside_file_to_a_solution(self):
        for name in ["EP01_03.py", "src/EP01_03.py", "a/b/c.py", ".old/ep3.py"]:
            statement = (
                "if False: import secret, outside.secret\n"
                "assert os.listdir() == [os.path.basename(__file__)]"
            )
            path = self.submit_statement(statement, name)
            for target in [self.secret_path, self.secret_path.parent]:
                path.with_name(target.name).symlink_to(target)
            with self.subTest(name):
                self.assert_passes(path)

    def test_a_linked_module_is_left_out_whatever_its_size_or_its_importer(self):
        os.truncate(self.secret_path, 2**20 + 1)
        self.submit_file("src/lib/helper.py", "from . import secret")
        for name in ["secret.py", "src/lib/secret.py"]:
            Path(SUBMISSION, name).symlink_to(self.secret_path)
        for name, source, modules in [
            (".ep3.py", "import secret", []),
            ("src/ep3.py", "import lib.helper", [Path("lib/helper.py")]),
        ]:
            with self.subTest(name):
                path = self.submit_file(name, source)
                (solution,) = load_entries(str(path))
                self.assertEqual(list(solution.files), [Path(path.name), *modules])

    def test_a_linked_module_outside_a_submission_is_copied(self):
        path = self.write_solution("from secret import main\nmain()")
        path.with_name("secret.py").symlink_to(self.secret_path)
        self.assert_passes(path)

    def test_an_outside_file_is_not_graded_as_the_students(self):
        Path(SUBMISSION).mkdir(parents=True)
        Path(MAIN_PATH).symlink_to(self.secret_path)
        Path(SUBMISSION, "src").symlink_to(self.secret_path.parent)
        self.assertEqual(list_entries("class"), ["class/a: no .py file"])
        self.submit_file("ep3.py")
        self.assertEqual(list_entries("class"), [f"{SUBMISSION}/ep3.py"])

    def test_a_link_to_a_submission_is_followed(self):
        self.write_files(MAIN_PATH, f"{SUBMISSION}/util.py")
        Path("latest").symlink_to(SUBMISSION)
        (solution,) = load_entries("latest")
        self.assertEqual(list(solution.files), [Path("EP01_03.py"), Path("util.py")])


class LimitTests(SubmissionTestCase):
    def assert_skipped_unread(self, reason):
        """Assert that the class has one line, with reason, and that no file is read."""
        with patch.object(Path, "read_bytes", side_effect=AssertionError):
            self.assertEqual(list_entries("class"), [f"{SUBMISSION}: {reason}"])

    def test_a_submission_may_have_100_files_and_no_more(self):
        paths = [self.submit_file(f"{index % 7}/{index}.py") for index in range(99)]
        paths.append(self.submit_file("ep3.py"))
        self.submit_file(".hidden")
        self.assertEqual(list_entries("class"), [x.as_posix() for x in sorted(paths)])
        self.submit_file("data.txt")
        self.assert_skipped_unread("submission over 100 files")
        expected = [f"{SUBMISSION}/ep3.py: submission over 100 files"]
        self.assertEqual(list_entries(f"{SUBMISSION}/ep3.py"), expected)

    def test_no_limit_applies_through_an_ancestor_that_the_search_does_not_reach(self):
        path = self.write_file(f"{TIMESTAMP}/class/a/EP01_03.py", REFERENCE)
        self.write_files(*(f"{TIMESTAMP}/{index}.txt" for index in range(150)))
        with chdir(TIMESTAMP):
            expected = f"{path.relative_to(TIMESTAMP)}: 1/1\n"
            self.assertEqual(self.run_checker("class"), (0, expected, ""))
        with chdir(path.parent):
            self.assert_passes(path.name)
        expected = [f"{TIMESTAMP}: submission over 100 files"]
        self.assertEqual(list_entries(TIMESTAMP), expected)

    def test_a_submission_may_have_16_mib_and_no_more(self):
        for name in ["a.bin", "b/c.bin"]:
            self.submit_file(name, bytes(8 * 2**20))
        self.submit_file("EP01_03.py")
        self.assertEqual(list_entries("class"), [MAIN_PATH])
        self.submit_file("EP01_03.py", "#")
        self.assert_skipped_unread("submission over 16 MiB")

    def test_a_submission_may_be_32_levels_deep_and_no_more(self):
        self.write_files(MAIN_PATH, SUBMISSION + 32 * "/d")
        self.assertEqual(list_entries("class"), [MAIN_PATH])
        self.submit_file(32 * "e/" + "e")
        self.assert_skipped_unread("more than 32 levels deep")

    def test_a_submission_over_a_limit_makes_the_status_1_and_stops_no_other(self):
        os.truncate(self.submit_file("video.mp4"), 2**24)
        self.submit_file("EP01_03.py", REFERENCE)
        line = f"{Path(SUBMISSION)}: not checked (submission over 16 MiB)"
        self.assert_class_report(1, line)

    def test_the_source_limit_applies_only_to_the_file_that_gets_the_line(self):
        self.submit_file("EP01_03.ipynb", bytes(3_000_000))
        big_path = self.submit_file("big.py", b"#" * (2**20 + 1))
        path = self.submit_statement("import big", "ep3.py")
        line = f"{big_path}: not checked (source file over 1 MiB)"
        self.assert_class_report(1, line, f"{path}: 1/1")
