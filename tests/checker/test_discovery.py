"""Every student of a class gets a line."""

from contextlib import chdir
from pathlib import Path

from tests.helpers.checker import (
    FAILURE,
    SUBMISSION,
    CheckerTestCase,
    deny_access,
    list_entries,
    require_symlinks,
)
from tests.helpers.solutions import REFERENCE, TESTSUITE_FAILURES, apply_edit


class SearchTests(CheckerTestCase):
    def test_a_directory_has_its_visible_py_files_in_sorted_order(self):
        solutions = ["a/EP01_03.py", "b.py/ep 3 (1).PY", "c/d/main.py", "e.py"]
        others = ["._e.py", "a/.ipynb_checkpoints/x.py", "a/notes.txt", "notes.txt"]
        root = ".hidden/class"  # Only what is hidden under it is ignored.
        self.write_files(*(f"{root}/{name}" for name in solutions[::-1] + others))
        self.assertEqual(list_entries(root), [f"{root}/{name}" for name in solutions])

    def test_each_student_of_a_vpl_archive_is_listed(self):
        self.write_files(
            "class/STUDENT A 1 a/2027-01-05-10-00-00/EP01_03.py",
            "class/STUDENT A 1 a/2027-01-05-10-00-00.ceg/execution.txt",
            "class/STUDENT B 2 b/2027-01-05-11-00-00/EP01_03.java",
            "class/STUDENT D 4 d/2027-01-05-10-00-00/EP01_03.py",
            "class/STUDENT D 4 d/2027-01-06-10-00-00/EP01_03.py",
        )
        Path("class/STUDENT C 3 c").mkdir()
        expected = [
            "class/STUDENT A 1 a/2027-01-05-10-00-00/EP01_03.py",
            "class/STUDENT B 2 b: no .py file",
            "class/STUDENT C 3 c: no .py file",
            "class/STUDENT D 4 d/2027-01-06-10-00-00/EP01_03.py",
        ]
        self.assertEqual(list_entries("class"), expected)

    def test_40_students_get_40_lines_at_any_depth(self):
        old, new = "2026-12-31-23-59-59", "2027-01-05-10-00-00"
        main = f"{new}/EP01_03.py"
        layouts = [  # The files of a student, and the end of that student's line.
            ([main], f"/{main}"),
            ([f"{old}/EP01_03.py", f"{old}/util.py", main], f"/{main}"),
            ([main, f"{new}/util.py", f"{new}/lib/x.py"], f"/{main}"),
            ([f"{old}/Main.java", f"{new}/ep3.py", f"{new}/data/x"], f"/{new}/ep3.py"),
            ([f"{new}/src/ep3.py", f"{new}/data/x", "notes/x"], f"/{new}/src/ep3.py"),
            ([f"{old}/EP01_03.py", f"{new}/EP01_03.java"], ": no .py file"),
            ([f"{old}/ep.c", f"{new}/src/ep.c"], ": no .py file"),
            ([], ": no .py file"),
        ]
        expected = []
        for index, (names, suffix) in enumerate(5 * layouts):
            student = f"class/turma/STUDENT {index:02}"
            self.write_files(*(f"{student}/{x}" for x in [*names, f"{new}.ceg/x.txt"]))
            expected.append(student + suffix)
        self.assertEqual(list_entries("class/turma"), expected)
        self.assertEqual(list_entries("class"), expected)

    def test_an_old_submission_or_a_helper_is_checked_if_it_is_named(self):
        old, new = "a/2027-01-05-10-00-00", "a/2027-01-05-10-00-01"
        self.write_files(f"{old}/EP01_03.py", f"{old}/util.py", f"{new}/EP01_03.py")
        self.assertEqual(list_entries(old), [f"{old}/EP01_03.py"])
        self.assertEqual(list_entries(f"{old}/util.py"), [f"{old}/util.py"])

    def test_each_py_file_gets_a_line_in_a_plain_directory_or_with_no_main_file(self):
        submission = "class/b/2027-01-05-10-00-00"
        names = ["class/a/EP01_03.py", "class/a/util.py"]
        names += [f"{submission}/ep3.py", f"{submission}/util.py"]
        names += ["class/c/2027-01-05/1.py", "class/c/2027-01-06/2.py"]
        self.write_files(*names)
        self.assertEqual(list_entries("class"), names)

    def test_in_a_submission_the_suffix_may_have_any_letter_case(self):
        self.write_file(f"{SUBMISSION}/ep3.PY")
        self.assertEqual(list_entries("class"), [f"{SUBMISSION}/ep3.PY"])

    def test_in_a_submission_an_imported_file_keeps_its_line(self):
        sources = {
            "ep3.py": "from lib import x",
            "lib/EP01_03.py": "",  # Only one directly in the submission is the main.
            "lib/x.py": "",
            "test_ep3.py": "import ep3",
        }
        paths = [self.write_file(f"{SUBMISSION}/{x}", sources[x]) for x in sources]
        self.assertEqual(list_entries("class"), [path.as_posix() for path in paths])

    def test_the_current_directory_can_be_a_submission(self):
        self.write_files(f"{SUBMISSION}/EP01_03.py", f"{SUBMISSION}/util.py")
        self.write_file(f"{SUBMISSION}/images/old.png")
        with chdir(SUBMISSION):
            self.assertEqual(list_entries("."), ["EP01_03.py"])

    def test_a_directory_with_no_py_file_is_listed_beside_any_sibling_with_a_line(self):
        self.write_files("class/x/a/2027-01-05-10-00-00/Main.java", "class/x/b/notes")
        expected = ["class/x/a: no .py file", "class/x/b: no .py file"]
        self.assertEqual(list_entries("class"), expected)

    def test_a_directory_with_no_py_file_is_listed_at_the_top_or_beside_a_solutions(
        self,
    ):
        names = ["ana/EP01_03.py", "ana/data/raw/x", "bia/EP01_03.ipynb"]
        names += ["caio/src/Main.java", "caio/doc/x", "gabarito.py"]
        self.write_files(*(f"class/turma/{name}" for name in names))
        self.write_files("class/mine.py", "class/notes/a/x", "class/notes/b/x")
        expected = ["mine.py", "notes: no .py file", "turma/ana/EP01_03.py"]
        expected += ["turma/bia: no .py file", "turma/caio: no .py file"]
        expected += ["turma/gabarito.py"]
        self.assertEqual(list_entries("class"), [f"class/{x}" for x in expected])
        expected = ["class/notes/a: no .py file", "class/notes/b: no .py file"]
        self.assertEqual(list_entries("class/notes"), expected)

    def test_a_named_student_or_submission_gets_one_line(self):
        first, second = "a/2027-01-05-10-00-00", "b/2027-01-05-10-00-00"
        self.write_files(f"{first}/ep3.py", f"{first}/data/x", f"{second}/src/ep.c")
        self.assertEqual(list_entries(first), [f"{first}/ep3.py"])
        self.assertEqual(list_entries("b"), ["b: no .py file"])

    def test_a_solution_beside_a_submission_keeps_its_line_in_sorted_order(self):
        names = ["a/1.py", "a/2027-01-05-10-00-00/ep3.py", "a/b/ep3.py"]
        self.write_files(*names)
        self.assertEqual(list_entries("a"), names)

    def test_a_user_name_may_end_in_ceg(self):
        submission = "class/STUDENT A 1 a.ceg/2027-01-05-10-00-00"
        self.write_files(f"{submission}/ep3.py", f"{submission}.ceg/x.py")
        self.assertEqual(list_entries("class"), [f"{submission}/ep3.py"])

    def test_a_vpl_student_is_listed_even_beside_a_py_file_or_with_no_python_at_all(
        self,
    ):
        for name in ["x/a", "x/b", "y/c"]:
            self.write_file(f"class/{name}/2027-01-05-10-00-00/Main.java")
        self.write_file("class/y/mine.py")
        expected = [f"class/{name}: no .py file" for name in ["x/a", "x/b", "y/c"]]
        self.assertEqual(list_entries("class"), [*expected, "class/y/mine.py"])

    def test_a_source_file_may_have_1_mib_and_no_more(self):
        self.write_file("class/a.py", b"#" * 2**20)
        self.write_file("class/b.py", b"#" * (2**20 + 1))
        self.write_file("class/c.py", "import b")
        expected = [f"class/{name}.py: source file over 1 MiB" for name in "bc"]
        self.assertEqual(list_entries("class"), ["class/a.py", *expected])

    def test_a_path_may_be_32_levels_deep_and_no_more(self):
        deepest = "class" + 31 * "/d"
        self.write_files(
            f"{deepest}/a.py", f"{deepest}/d/b.py", f"{deepest}/d/d/d/c.py"
        )
        self.write_file("class/e.py", "import " + 34 * "d." + "c")
        names = [f"{deepest}/d/b.py", f"{deepest}/d/d", "class/e.py"]
        expected = [f"{name}: more than 32 levels deep" for name in names]
        self.assertEqual(list_entries("class"), [f"{deepest}/a.py", *expected])

    def test_generated_directories_are_not_students(self):
        self.write_file("class/a.py")
        for name in [".git", "__pycache__", "__MACOSX", "2027-01-05-10-00-00.ceg"]:
            self.write_files(f"class/{name}/x.py")
        self.assertEqual(list_entries("class"), ["class/a.py"])

    def test_a_virtual_environment_is_skipped(self):
        for name in ["venv", "a/venv", "b", "c/env"]:
            self.write_files(f"class/{name}/pyvenv.cfg", f"class/{name}/lib/pip/x.py")
        self.write_files("class/a/EP01_03.py", "class/b/EP01_03.py")
        expected = ["class/a/EP01_03.py", "class/b/EP01_03.py", "class/c: no .py file"]
        self.assertEqual(list_entries("class"), expected)

    @require_symlinks
    def test_links_are_followed_and_broken_ones_are_reported(self):
        self.write_files("elsewhere/EP01_03.py", "class/e/EP01_03.py")
        Path("class/a").symlink_to("../elsewhere")
        Path("class/b.py").symlink_to("../elsewhere/EP01_03.py")
        Path("class/c").symlink_to("missing")
        Path("class/d").symlink_to("d")
        expected = [
            *("class/a/EP01_03.py", "class/b.py", "class/c: broken link"),
            *("class/d: broken link", "class/e/EP01_03.py"),
        ]
        self.assertEqual(list_entries("class"), expected)
        self.assertEqual(list_entries("class/c"), ["class/c: broken link"])

    @require_symlinks
    def test_links_to_an_ancestor_directory_are_not_followed(self):
        self.write_files("outside.py", "class/a/1.py", "class/b/2.py")
        links = {"self": ".", "a/up": "../..", "a/to_b": "../b", "b/to_a": "../a"}
        for name, target in links.items():
            Path("class", name).symlink_to(target)
        expected = ["a/1.py", "a/to_b/2.py", "b/2.py", "b/to_a/1.py"]
        self.assertEqual(list_entries("class"), [f"class/{x}" for x in expected])

    def test_an_unreadable_directory_or_file_is_reported(self):
        self.write_files("class/a/1.py", "class/b/2.py", "class/c/3.py")

        with deny_access("iterdir", "a"), deny_access("read_bytes", "2.py"):
            entries = list_entries("class")
        expected = ["class/a: cannot be read", "class/b/2.py: cannot be read"]
        self.assertEqual(entries, [*expected, "class/c/3.py"])


class ClassReportTests(CheckerTestCase):
    def test_each_solution_gets_a_line_that_says_how_it_failed(self):
        testsuite_failure = apply_edit(TESTSUITE_FAILURES["F1 Score"][0])
        results = {
            "print('Hello')": f"{FAILURE} (wrong report)",
            "1 / 0": f"{FAILURE} (crash: ZeroDivisionError)",
            "import mathh": "not checked (missing module: mathh)",
            "": f"{FAILURE} (no output)",
            "print(400_000 * 'x')": f"{FAILURE} (long output)",
            "print('ã')".encode("cp1252"): f"{FAILURE} (not UTF-8)",
            "raise SystemExit(3)": f"{FAILURE} (error exit)",
            testsuite_failure: "1/1, but the TestSuite fails it",
            REFERENCE: "1/1",
        }
        self.assert_summaries({self.write_solution(x): results[x] for x in results})

    def test_a_student_with_no_py_file_makes_the_status_1(self):
        path = self.write_file("class/b/EP01_03.py", REFERENCE)
        self.write_file("class/a/EP01_03.java")
        expected = f"{Path('class/a')}: not checked (no .py file)\n{path}: 1/1\n"
        self.assertEqual(self.run_checker("class"), (1, expected, ""))

    def test_a_named_directory_with_no_py_file_does_not_stop_the_others(self):
        path = self.write_solution(REFERENCE)
        expected = f"casos: not checked (no .py file)\n{path}: 1/1\n"
        self.assertEqual(self.run_checker("casos", path), (1, expected, ""))

    def test_a_named_file_that_is_not_py_is_not_run(self):
        self.write_file("class.zip", REFERENCE)
        expected = "class.zip: not checked (not a .py file)\n"
        self.assertEqual(self.run_checker("class.zip"), (1, expected, ""))

    @require_symlinks
    def test_control_characters_in_a_path_are_escaped(self):
        self.write_file("class/a\n\x1b[2J/x.java")
        self.write_file("class/b\n\x1b[2J.py", REFERENCE)
        expected = [
            r"class/a\n\x1b[2J: not checked (no .py file)",
            r"class/b\n\x1b[2J.py: 1/1",
        ]
        self.assertEqual(self.run_checker("class")[1].splitlines(), expected)
