"""The isolation that needs no Landlock: the copy, its modules and its environment."""

import ast
import os
import subprocess
import tracemalloc
from pathlib import Path
from unittest.mock import patch

from tests.helpers.checker import CheckerTestCase
from tests.helpers.executors import capture_stdout, create_solution, open_real_executor
from tests.helpers.process import PYTHON, require_linux
from tests.helpers.solutions import REFERENCE
from tests.judge.imports import find_imports
from tests.judge.solution import find_module_files, load_solution

NO_SANDBOX = "--no-sandbox"


def evaluate_expression(expression):
    """Return the value that expression has in a checked solution."""
    solution = create_solution(f"import os, tempfile\nprint(ascii({expression}))")
    with open_real_executor(solution) as execute:
        return ast.literal_eval(capture_stdout(execute).decode())


class CopyTests(CheckerTestCase):
    def test_a_solution_does_not_change_its_original_directory(self):
        source = "open('notes.txt', 'w'); open('EP01_03.py', 'w')\n" + REFERENCE
        path = self.write_file("a/EP01_03.py", source)
        notes = self.write_file("a/notes.txt", "notes")
        self.assertEndsWith(self.run_checker(NO_SANDBOX, path)[1], f"{path}: 1/1\n")
        self.assertEqual(sorted(Path("a").iterdir()), [path, notes])
        self.assertEqual(
            (path.read_text("utf-8"), notes.read_text()), (source, "notes")
        )

    def test_a_relative_path_does_not_resolve_to_another_solution(self):
        self.write_file("class/a/EP01_03.py", "open('../b/EP01_03.py', 'w')")
        classmate = self.write_file("class/b/EP01_03.py", REFERENCE)
        _, output, _ = self.run_checker(NO_SANDBOX, "class")
        self.assertEndsWith(output, f"FileNotFoundError)\n{classmate}: 1/1\n")
        self.assertEqual(classmate.read_text("utf-8"), REFERENCE)

    def test_the_working_directory_has_the_solution_and_no_data_file(self):
        self.write_file("a/data.txt")
        source = "import os; assert os.listdir() == ['EP01_03.py']\n" + REFERENCE
        self.assert_passes(self.write_file("a/EP01_03.py", source))

    def test_messages_name_the_original_path(self):
        path = self.write_file("a/EP01_03.py", "raise OSError(__file__)")
        self.assertIn(
            f"  OSError: {self.directory / path}\n", self.run_checker(path)[1]
        )

    @require_linux
    def test_the_copy_is_removed_even_if_the_solution_locks_it(self):
        source = "import os; os.makedirs('x/y'); os.chmod('x', 0); os.chmod('.', 0)"
        Path("tmp").mkdir()
        with patch("tempfile.tempdir", str(self.directory / "tmp")):
            path = self.write_solution(source)
            self.assertEqual(self.run_checker(NO_SANDBOX, path)[0], 1)
        self.assertEqual(os.listdir("tmp"), [])

    @require_linux
    def test_a_solution_that_removes_its_copy_does_not_stop_the_class(self):
        source = "import os, shutil; shutil.rmtree(os.getcwd())\n" + REFERENCE
        paths = [self.write_solution(source), self.write_solution(REFERENCE)]
        expected = f"{paths[0]}: 1/1, but the TestSuite fails it\n{paths[1]}: 1/1\n"
        self.assertEqual(self.run_checker(NO_SANDBOX, *paths), (0, expected, ""))


class ModuleTests(CheckerTestCase):
    def test_a_classmates_file_does_not_replace_a_standard_module(self):
        for name in ["random", "statistics"]:
            self.write_file(f"class/{name}.py", "raise SystemExit(9)")
        source = "import random, statistics\n" + REFERENCE
        self.assert_passes(self.write_file("class/mine.py", source))

    def test_a_solution_with_the_courses_name_can_replace_a_standard_module(self):
        self.write_file("a/statistics.py", REFERENCE)
        source = "from statistics import main\nmain()"
        self.assert_passes(self.write_file("a/EP01_03.py", source))

    def test_a_solution_can_import_its_own_modules(self):
        self.write_file("a/metrics/report.py", REFERENCE)
        source = "from metrics.report import main\nmain()"
        self.assert_passes(self.write_file("a/EP01_03.py", source))

    def test_exactly_the_imported_modules_are_loaded(self):
        imported = {
            "EP01_03.py": "import first, os\nfrom . import unused\nimport pkg.one as x",
            "first.py": "import EP01_03\ndef f():\n    from second import g",
            "second.py": "import invalid\nfrom star import *\n'\\d'",
            "invalid.py": "def",
            "pkg/__init__.py": "",
            "pkg/one.py": "from . import two\nfrom .sub.three import y",
            "pkg/two.py": "",
            "pkg/sub/three.py": "from ..four import z",
            "pkg/four.py": "",
            "star/five.py": "",
        }
        others = dict.fromkeys(["unused.py", "pkg/unused.py", "two.py"], "")
        for name, source in (imported | others).items():
            self.write_file(Path("a", name), source)
        expected = {Path(name): source.encode() for name, source in imported.items()}
        self.assertEqual(load_solution(Path("a/EP01_03.py")).files, expected)

    def test_each_syntax_of_an_import_is_found(self):
        for source, expected in [
            (b"import a.b as c, d", ["a.b", "d"]),
            (b"from a import (\n  b as c,  # import x\n  d,\n)", ["a.b", "a.d"]),
            (b"x = 1; import a\nif x: import \\\n b", ["a", "b"]),
            (b"lazy import a\nlazy from b import c", ["a", "b.c"]),
            (b"from . import a\nfrom ...b import*", ["p.q.r.a", "p.b.*"]),
            (b"from important import imports", ["important.imports"]),
            (b"\xef\xbb\xbfimport a\rimport b\r\n", ["a", "b"]),
            (b"# coding: cp1252\nimport m\xe9dia", ["média"]),
            (b"'import a'\nf'import {b}'\n# import c\nyield from d", []),
            (b"import a\nsyntax of a later ? release\n(", ["a"]),
        ]:
            with self.subTest(source):
                names = find_imports(source, package=("p", "q", "r"), max_length=9)
                self.assertEqual(list(map(".".join, names)), expected)

    def test_a_repeated_import_is_resolved_once(self):
        for index in range(5):
            self.write_file(f"a/pkg/m{index}.py", "from . import *\nimport b, b")
        path = self.write_file("a/EP01_03.py", "import b, b\nfrom pkg import *")
        target = "tests.judge.solution.find_module_files"
        with patch(target, wraps=find_module_files) as spy:
            self.assertEqual(len(load_solution(path).files), 6)
        names = [call.args[1] for call in spy.call_args_list]
        self.assertEqual(names, [("b",), ("pkg", "*")])

    def test_a_long_dotted_name_takes_little_memory(self):
        module = "a" + ".a" * 10_000  # The syntax tree of its import takes 100 MB.
        names = ", ".join(f"b{index}" for index in range(200))
        path = self.write_solution(f"import {module}\nfrom {module} import {names}")
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        load_solution(path)
        self.assertLess(tracemalloc.get_traced_memory()[1], 5 * 2**20)

    def test_a_source_that_cannot_be_parsed_is_still_loaded(self):
        for source in [
            b"\0",
            b"\xff",
            b"(" * 1000,
            b"# coding: utf-9",
            b"# coding: rot13",
            b"if 1:\n    a\n  b",
            b"import .\nfrom import\nimport ,",
        ]:
            with self.subTest(source[:5]):
                solution = load_solution(self.write_solution(source))
                self.assertEqual(solution.files, {Path("EP01_03.py"): source})


class EnvironmentTests(CheckerTestCase):
    def test_only_allowed_variables_are_inherited(self):
        allowed = {"LD_LIBRARY_PATH": "/absent", "SYSTEMROOT": "x"}
        allowed |= {name: os.environ[name] for name in allowed if name in os.environ}
        denied = {"API_TOKEN": "secret", "PYTHONPATH": "x", "FORCE_COLOR": "1"}
        with patch.dict(os.environ, allowed | denied):
            environment = evaluate_expression("dict(os.environ)")
        actual = {name: environment.get(name) for name in allowed | denied}
        self.assertEqual(actual, allowed | dict.fromkeys(denied))

    def test_libraries_are_told_to_start_no_threads_or_processes(self):
        expected = {"OMP_NUM_THREADS": "1", "JOBLIB_MULTIPROCESSING": "0"}
        environment = evaluate_expression("dict(os.environ)")
        self.assertEqual({name: environment.get(name) for name in expected}, expected)

    def test_the_user_has_a_name_without_an_entry_in_etc_passwd(self):
        self.assertEqual(
            evaluate_expression("__import__('getpass').getuser()"), "student"
        )

    def test_the_home_and_temporary_directories_are_the_copy(self):
        expression = "[os.getcwd(), os.path.expanduser('~'), tempfile.gettempdir()]"
        copy, *others = evaluate_expression(expression)
        self.assertEqual(others, [copy, copy])

    def install_package(self, python, expression, **variables):
        """Write the module "installed" in the directory that expression names."""
        code = f"import site, sysconfig; print({expression})"
        command, environment = [python, "-c", code], os.environ | variables
        directory = subprocess.check_output(command, env=environment, text=True)
        self.write_file(Path(directory.strip(), "installed.py"))
        return self.write_solution("import installed\n" + REFERENCE)

    @require_linux
    def test_a_package_of_a_virtual_environment_can_be_imported(self):
        subprocess.check_call([PYTHON, "-m", "venv", "--without-pip", "venv"])
        python = "venv/bin/python"
        path = self.install_package(python, "sysconfig.get_path('purelib')")
        self.assert_passes(path, EP01_03_PYTHON=python)

    @require_linux
    def test_a_package_of_the_users_site_packages_can_be_imported(self):
        # Without this option, a virtual environment ignores the user's packages.
        options = ["--without-pip", "--system-site-packages"]
        subprocess.check_call([PYTHON, "-m", "venv", *options, "venv"])
        python = "venv/bin/python"
        variables = {"HOME": str(self.directory / "home"), "PYTHONUSERBASE": ""}
        variables["PYTHONNOUSERSITE"] = ""
        path = self.install_package(python, "site.USER_SITE", **variables)
        self.assert_passes(path, EP01_03_PYTHON=python, **variables)


@require_linux
class LimitTests(CheckerTestCase):
    def test_data_memory_is_limited_to_1_gib_with_or_without_landlock(self):
        source = "bytes(900 * 2**20)\nbytes(2**30)\n"  # The pages are never touched.
        for options in [[], [NO_SANDBOX]]:
            _, output, _ = self.run_checker(*options, self.write_solution(source))
            self.assertIn("crashed at line 2: bytes(2**30)\n  MemoryError", output)

    def test_a_file_is_limited_to_16_mib_with_or_without_landlock(self):
        source = "f = open('x', 'wb')\nf.truncate(2**24)\nf.truncate(2**24 + 1)\n"
        for options in [[], [NO_SANDBOX]]:
            _, output, _ = self.run_checker(*options, self.write_solution(source))
            self.assertRegex(output, r"crashed at line 3: .*\n.*File too large")
