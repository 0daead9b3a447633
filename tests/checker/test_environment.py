"""A solution that fails on what the checker's environment lacks gets no score."""

import errno
import os
import unittest
from pathlib import Path, PureWindowsPath

from tests.helpers.checker import DENIED, FAILURE, CheckerTestCase, SandboxTestCase
from tests.helpers.executors import CASES, SOLUTION_PATH, grade_runs
from tests.helpers.solutions import REFERENCE
from tests.judge.environment import find_uncopied_file
from tests.judge.execution import Run, replace_path
from tests.judge.reporting import format_details, format_summary
from tests.judge.solution import load_solution

DENIAL = b"PermissionError: [Errno 13] Permission denied\n"
MISSING_MODULE = b"ModuleNotFoundError: No module named 'morph'\n"

# getaddrinfo fails as it does in the sandbox, so that no test can send a DNS query.
DOWNLOAD = """\
import urllib.request
def fail_lookup(*arguments):
    raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
socket.getaddrinfo = fail_lookup
urllib.request.urlretrieve("http://host.invalid/morph.py")"""


class DenialTests(SandboxTestCase):
    def setUp(self):
        super().setUp()
        self.scratch_path = self.directory / "scratch.txt"
        self.statement = f"open('{self.scratch_path}', 'w')"

    def test_one_solution_gets_its_line_its_exception_and_the_option(self):
        path = self.write_statement(self.statement)
        expected = (
            "The sandbox denied an operation, so there is no score:\n"
            f"  crashed at line 2: {self.statement}\n"
            f"  PermissionError: [Errno 13] Permission denied: '{self.scratch_path}'\n"
            "If you trust this code, check it again with --no-sandbox.\n"
            f"{path}: {DENIED}\n"
        )
        self.assertEqual(self.run_checker(path), (1, expected, ""))

    def test_multiprocessing_is_not_checked(self):
        self.assert_denied_only_by_the_sandbox("import multiprocessing as m; m.Lock()")

    def test_a_download_gets_the_last_denial_which_has_the_solutions_line(self):
        path = self.write_statement(DOWNLOAD)
        exit_status, output, _ = self.run_checker(path)
        _, location, exception, _, summary = output.splitlines()
        self.assertEqual(location, f"  crashed at line 6: {DOWNLOAD.splitlines()[-1]}")
        self.assertStartsWith(exception, "  urllib.error.URLError: ")
        self.assertEqual((exit_status, summary), (1, f"{path}: {DENIED}"))

    def test_a_caught_denial_gives_no_score_only_if_the_solution_fails(self):
        template = f"try: {self.statement}\nexcept OSError as error: {{}}"
        results = {
            "print('    Erro:', error); exit()": DENIED,
            "exit(repr(error))": DENIED,
            "raise ValueError('no scratch file')": DENIED,
            "print(error.strerror)": "1/1",
            "print(error)": "1/1",  # The TestSuite's run fails on the 13 of "Errno 13".
        }
        self.assert_summaries(
            {self.write_statement(template.format(x)): results[x] for x in results}
        )

    def test_a_quoted_source_line_or_a_suggestion_is_not_a_denial(self):
        verdicts = {
            "try: pass\nexcept (ValueError, PermissionError)": "SyntaxError",
            "max(\n'Permission denied',\n\n\"No module named 'a'\",\n1)": "TypeError",
            "PermisionError": "NameError",
        }
        self.assert_summaries(
            {
                self.write_solution(source): f"{FAILURE} (crash: {verdict})"
                for source, verdict in verdicts.items()
            }
        )

    def test_without_the_sandbox_a_permission_error_is_a_crash(self):
        path = self.write_solution(f"raise PermissionError\n{REFERENCE}")
        self.assertEndsWith(self.run_checker("--no-sandbox", path)[1], f"{path}: 0/1\n")


class MissingModuleTests(CheckerTestCase):
    def test_one_solution_gets_its_line_exception_and_advice_but_no_suggestion(self):
        path = self.write_solution("import mathh")
        expected = (
            "A module is missing here, so there is no score:\n"
            "  crashed at line 1: import mathh\n"
            "  ModuleNotFoundError: No module named 'mathh'\n"
            "Check the spelling, and remove the import "
            "if the solution does not need it.\n"
            "If it is a file, as the course's morph.py is, put it beside the solution\n"
            "and name it in an import statement.\n"
            "Install a package only if the judge has it too.\n"
            f"{path}: not checked (missing module: mathh)\n"
        )
        self.assertEqual(self.run_checker("--no-sandbox", path), (1, expected, ""))

    def test_the_line_is_that_of_the_import_and_not_of_a_later_exception(self):
        path = self.write_solution("try: import mathh\nfinally: 1 / 0")
        _, location, exception, *_ = self.run_checker(path)[1].splitlines()
        self.assertEqual(location, "  crashed at line 1: try: import mathh")
        self.assertEqual(exception, "  ModuleNotFoundError: No module named 'mathh'")

    def test_a_missing_module_gives_no_score_but_a_missing_attribute_is_a_crash(self):
        missing = "not checked (missing module: média)"
        results = {
            "import sys; sys.path.append('lib'); import média": missing,
            "import importlib; importlib.import_module('média')": missing,
            "try: import média\nexcept ImportError as error: print(error)": missing,
            "from math import media": f"{FAILURE} (crash: ImportError)",
        }
        lines = {self.write_solution(source): x for source, x in results.items()}
        for path in lines:
            self.write_file(path.parent / "lib" / "média.py")
        self.assert_summaries(lines)


class UncopiedFileTests(CheckerTestCase):
    def test_one_solution_gets_its_line_its_exception_and_advice(self):
        self.write_file("a/data.txt")
        path = self.write_file("a/EP01_03.py", "open('data.txt')")
        expected = (
            "A file beside the solution was not copied, so there is no score:\n"
            "  crashed at line 1: open('data.txt')\n"
            "  FileNotFoundError: [Errno 2] No such file or directory: 'data.txt'\n"
            "The copy has only imported modules, "
            "or a VPL submission without its\n"
            "hidden files, symbolic links and virtual environments.\n"
            "Read the samples from standard input, "
            "and keep any other data in the source.\n"
            f"{path}: not checked (file not copied: data.txt)\n"
        )
        self.assertEqual(self.run_checker("--no-sandbox", path), (1, expected, ""))

    def test_only_a_file_that_exists_beside_the_solution_gives_no_score(self):
        uncopied = "not checked (file not copied: data.txt)"
        crash = f"{FAILURE} (crash: FileNotFoundError)"
        results = {
            "open(os.path.join(os.path.dirname(__file__), 'data.txt'))": uncopied,
            "try: open('data.txt')\nexcept OSError as error: print(error)": uncopied,
            "raise FileNotFoundError('data.txt not found.')": uncopied,
            "print('[WinError 2] Arquivo inexistente:', repr('data.txt'))": uncopied,
            "open('absent.txt')": crash,
            "os.remove(__file__); open(__file__)": crash,
            "print('data.txt')": f"{FAILURE} (wrong report)",
        }
        lines = {self.write_solution(f"import os\n{x}"): results[x] for x in results}
        for path in lines:
            self.write_file(path.with_name("data.txt"))
        self.assert_summaries(lines)

    def test_the_name_is_found_in_the_wording_of_each_library(self):
        for name in ["d'água 1.txt", "data/a.txt", "../outside.txt"]:
            self.write_file(Path("D' AVILA", name))
        solution = load_solution(self.write_file("D' AVILA/EP01_03.py"))
        for template in [
            "FileNotFoundError: [Errno 2] No such file or directory: {!r}",
            "FileNotFoundError: {} not found.",
            "FileNotFoundError: No such file or directory (os error 2): {}",
            "cat: {}: No such file or directory",
        ]:
            for name, expected in [
                ("d'água 1.txt", "d'água 1.txt"),
                ("./data/a.txt", str(Path("data/a.txt"))),
                ("data", "data"),
                ("data/absent.txt", None),
                ("../outside.txt", None),
                ("\0" + "a" * 5000, None),
            ]:
                with self.subTest(template, name=name[:20]):
                    message = template.format(name).encode()
                    self.assertEqual(find_uncopied_file(solution, message), expected)
        message = os.fsencode(f"not found: '{solution.real_path.with_name('data')}'")
        self.assertEqual(find_uncopied_file(solution, message), "data")

    def test_a_quoted_windows_path_names_the_original_directory(self):
        old, new = PureWindowsPath(r"C:\copy"), PureWindowsPath(r"D:\class")
        run = replace_path(Run(1, rb"C:\copy\a 'C:\\copy\\b'"), old, new)
        self.assertEqual(run.output, rb"D:\class\a 'D:\\class\\b'")


class MessageTests(unittest.TestCase):
    def grade_restricted_runs(self, *runs):
        return grade_runs([run._replace(is_restricted=True) for run in runs])

    def test_each_wording_gives_no_score(self):
        missing = "not checked (missing module: {})".format
        for message, expected in [
            (os.strerror(errno.EPERM), DENIED),
            (os.strerror(errno.EACCES), DENIED),
            ("<class 'PermissionError'>", DENIED),
            ("wget: Temporary failure in name resolution", DENIED),
            ("<urlopen error [Errno -2] Name or service not known>", DENIED),
            ("Failed to resolve 'a.invalid' ([Errno -3] Try again)", DENIED),
            ('  |   File "a.py", line 1\n  |     f()\n  | PermissionError', DENIED),
            ("python3: No module named pip\r\n", missing("pip")),
            ("No module named 'a.b'; 'a' is not a package", missing("a.b")),
            ("ModuleNotFoundError: Standard library module 'a' was not", missing("a")),
            ("No module named '\x1b[2J'", missing(r"\x1b[2J")),
        ]:
            with self.subTest(message):
                result = self.grade_restricted_runs(Run(1, message.encode()))
                self.assertEqual(format_summary(result), f"{SOLUTION_PATH}: {expected}")

    def test_a_source_line_in_an_exception_group_is_not_a_denial(self):
        output = b'  |   File "a.py", line 1\n  |     f(PermissionError)\n  | KeyError'
        result = self.grade_restricted_runs(*[Run(1, output)] * len(CASES))
        self.assertStartsWith(format_summary(result), f"{SOLUTION_PATH}: 0/16")

    def test_a_denial_in_any_scored_run_replaces_the_score(self):
        for name, runs in {
            "after a failure": [Run(0, b"wrong"), Run(1, DENIAL)],
            "in a thread, before a timeout": [Run(None, DENIAL)],
            "after a missing module": [Run(1, MISSING_MODULE + DENIAL)],
        }.items():
            with self.subTest(name):
                result = self.grade_restricted_runs(*runs)
                self.assertEqual(format_summary(result), f"{SOLUTION_PATH}: {DENIED}")

    def test_the_testsuites_run_keeps_the_score_and_gives_no_note(self):
        runs = [Run(0, case.expected) for case in CASES]
        for message in [DENIAL, MISSING_MODULE, b"ImportError: libGL.so.1\n"]:
            result = self.grade_restricted_runs(*runs, Run(1, b"", message))
            self.assertEqual(format_details(result), f"{SOLUTION_PATH}: 16/16")
