"""How the checker describes a failure."""

import os
import unittest
from pathlib import Path

from tests.helpers.checker import CheckerTestCase
from tests.helpers.executors import (
    CASES,
    FIRST_CASE,
    SOLUTION_PATH,
    diagnose_source,
    grade_runs,
    grade_source,
    open_real_executor,
)
from tests.helpers.process import require_linux
from tests.helpers.samples import INPUT, REPORT
from tests.helpers.solutions import TEXT, WRITE, apply_edit
from tests.judge.cases import Case
from tests.judge.execution import Run
from tests.judge.reporting import format_details, format_summary

# What Python prints if it has no memory left to format the exception.
OBJECT_DUMP = b"""\
object address  : 0x7fdc1514d180
object refcount : 3
object type     : 0x7fdc158f4de0
object type name: MemoryError
object repr     : MemoryError()
lost sys.stderr
"""


def diagnose_statement(statement, **options):
    """Diagnose the reference solution with statement in place of its output."""
    return diagnose_source(apply_edit({WRITE: statement}), **options)


class DetailTests(unittest.TestCase):
    def test_the_first_failure_a_count_and_the_score(self):
        grade = grade_source(apply_edit({"Acurácia": "Acuracia"}), CASES[:3])
        accuracy = FIRST_CASE.expected.decode().splitlines()[6]
        expected = (
            f"FAILED {FIRST_CASE.name}\n"
            f"  expected: {accuracy}\n"
            f"  got:      {accuracy.replace('á', 'a')}\n"
            "Its input, which ends in a blank line, as the course's inputs do:\n"
            f"{FIRST_CASE.input_data.decode()}"
            "Other cases that failed: 2\n"
            f"{SOLUTION_PATH}: 0/3"
        )
        self.assertEqual(format_details(grade), expected)

    def test_an_input_with_no_blank_line_is_not_said_to_have_one(self):
        grade = grade_source("", [Case("x", INPUT, REPORT)])
        expected = f"Its input:\n{INPUT.decode()}{SOLUTION_PATH}: 0/1"
        self.assertEndsWith(format_details(grade), expected)

    def test_no_case_runs_after_a_timeout(self):
        timeout = Run(None, b"", timeout_seconds=7)
        grade = grade_runs([Run(0, FIRST_CASE.expected), timeout])
        _, cause, *_, skipped, score = format_details(grade).splitlines()
        self.assertEqual(cause, "  stopped: still running after 7 seconds")
        self.assertEqual(
            skipped, "Cases not run after a timeout, and counted as failed: 14"
        )
        self.assertEqual(score, f"{SOLUTION_PATH}: 1/16")

    def test_no_case_runs_after_a_memory_error(self):
        frame = f'  File "{Path("/", SOLUTION_PATH)}", line 1, in <module>\n'.encode()
        crash = ["  crashed at line 1: fill()", "  MemoryError"]
        numpy_error = "numpy._core._exceptions._ArrayMemoryError: Unable to allocate"
        for output, expected in [
            (frame + b"    fill()\nMemoryError\n", crash),
            (frame + b"    fill()\n" + OBJECT_DUMP, crash),
            (frame.rstrip() + OBJECT_DUMP, crash),
            (OBJECT_DUMP, ["  MemoryError"]),
            (frame + numpy_error.encode(), [crash[0], f"  {numpy_error}"]),
        ]:
            with self.subTest(output):
                grade = grade_runs([Run(1, output)], source="fill()")
                lines = format_details(grade).splitlines()
                self.assertEqual(lines[1 : 1 + len(expected)], expected)
                self.assertStartsWith(lines[-2], "Cases not run after a MemoryError")
                self.assertEndsWith(
                    format_summary(grade),
                    "(crash: MemoryError), cases not run after a MemoryError: 15",
                )

    def test_a_frame_may_name_a_line_that_the_source_does_not_have(self):
        for source, line_number in [("", 0), ("", 2), ("n = 1", 2)]:
            frame = f'  File "{Path("/", SOLUTION_PATH)}", line {line_number}\n'
            runs = [Run(1, f"{frame}KeyError".encode())] * len(CASES)
            details = format_details(grade_runs(runs, source))
            self.assertIn("\n  crashed at line 2: \n  KeyError\n", details)

    def test_a_character_that_is_not_in_the_report_is_escaped(self):
        for original, confusable, expected in [
            ("F1-Score", "F1\u2011Score", r"F1\u2011Score: "),
            ("Avaliação", "Avaliac\u0327ão", r"Métricas de Avaliac\u0327ão:"),
        ]:
            with self.subTest(expected):
                _, actual = diagnose_source(apply_edit({original: confusable}))
                self.assertStartsWith(actual, f"got:      {expected}")

    def test_no_output(self):
        for source in ["def main(): print('never called')", "print()"]:
            self.assertEqual(diagnose_source(source), ["printed nothing"])

    def test_a_long_line_is_truncated_in_the_middle(self):
        _, actual = diagnose_source("print('a' * 5000 + 'z' * 5000)")
        self.assertEqual(actual, f"got:      {'a' * 150} ... {'z' * 150}")

    def test_the_first_line_that_differs_is_shown(self):
        lines = FIRST_CASE.expected.decode().splitlines()
        heading, accuracy, precisions, last = (lines[i] for i in (0, 6, 13, -1))
        short, long = precisions.rpartition(",")[0], precisions + ", 1"
        unaccented, end = accuracy.replace("á", "a"), "(the end of the output)"
        prompts = r"'Digite o n:\nAmostra 0:\n' + "
        for text, expected, actual in [
            ("'n: ' + t.replace('ácia', 'acia')", accuracy, unaccented),
            (
                r"t.replace('ácia', 'acia').replace(', FN', '\nFN')",
                accuracy,
                unaccented,
            ),
            (prompts + "t.replace('É', 'E')", heading, heading.replace("É", "E")),
            (prompts + "t.replace(' O ', ' ')", heading, heading.replace(" O ", " ")),
            (r"t.partition('\n')[2]", heading, "Matriz de Confusão:"),
            (f"t.replace({precisions!r}, {short!r})", precisions, short),
            (f"t.replace({precisions!r}, {long!r})", precisions, long),
            ("t.partition('mAP')[0]", last, end),
            ("t + 'Fim'", end, "Fim"),
            ("'Hello'", heading, "Hello"),
        ]:
            with self.subTest(text):
                self.assertEqual(
                    diagnose_statement(f"t = {TEXT}; print({text})"),
                    [f"expected: {expected}", f"got:      {actual}"],
                )

    def test_an_exit_status_gets_the_last_line_printed(self):
        lines = diagnose_statement(f"{WRITE}; sys.exit('bad n')")
        self.assertEqual(lines, ["ended with exit status 1, after: bad n"])

    def test_control_characters_in_output_and_source_are_escaped(self):
        lines = diagnose_statement(r"sys.stdout.buffer.write(b'\x1b[2J\x07 \xff')")
        self.assertEqual(lines[1], r"got:      \x1b[2J\x07 \xff")
        expected = [r"crashed at line 1: raise OSError('\x1b[2J')", r"OSError: \x1b[2J"]
        self.assertEqual(diagnose_source("raise OSError('\x1b[2J')"), expected)


class RealProcessTests(unittest.TestCase):
    """These tests depend on what the interpreter prints, or on how it exits."""

    def diagnose_process(self, source, encoding="utf-8"):
        return diagnose_source(source, executor=open_real_executor, encoding=encoding)

    def test_standard_error_is_part_of_the_output_as_in_vpl(self):
        source = apply_edit({WRITE: f"print({TEXT}); print('done', file=sys.stderr)"})
        self.assertEqual(self.diagnose_process(source)[1], "got:      done")

    def test_a_crash_gets_the_students_own_line_and_the_exception(self):
        for source, line_number, message in [
            ("def f():\n    return 1 / 0\nf()\n", 2, "ZeroDivisionError: "),
            ("n = 1\nif n\n    pass\n", 2, "SyntaxError: "),
            ("n = 1\n  n = 2\n", 2, "IndentationError: "),
            ("import json\njson.loads('x')\n", 2, "json.decoder.JSONDecodeError: "),
            ("try:\n    1 / 0\nfinally:\n    {}[7]\n", 4, "KeyError: 7"),
            ("input('n: ')\nraise OSError('one\\ntwo')\n", 2, "OSError: one"),
            ("import os\nos.remove(__file__)\n1 / 0\n", 3, "ZeroDivisionError: "),
        ]:
            with self.subTest(source):
                location, exception = self.diagnose_process(source)
                text = source.splitlines()[line_number - 1].strip()
                self.assertEqual(location, f"crashed at line {line_number}: {text}")
                self.assertStartsWith(exception, message)

    def test_a_source_that_is_not_utf_8_gets_the_line_that_holds_the_byte(self):
        for source, line_number, text in [
            ("n = 1\nprint('ã')\n", 2, r"print('\xe3')"),
            ("# ã\nprint('ã')\n", 1, r"# \xe3"),
            ("n = 1\r\n\r\nif n:\r\n    n = 'ã'", 4, r"n = '\xe3'"),
            ("n = '''\n\nã\n'''\n", 3, r"\xe3"),
            ("# coding: utf-8\nn = 1\nprint('ã')\n", 3, r"print('\xe3')"),
            ("# coding: ascii\nn = 1\nprint('ã')\n", 3, r"print('\xe3')"),
        ]:
            with self.subTest(source):
                location, advice = self.diagnose_process(source, "cp1252")
                self.assertEqual(location, f"line {line_number} is not UTF-8: {text}")
                self.assertEqual(advice, "Save the file as UTF-8.")
        location, _ = self.diagnose_process("n = 1\n", "utf-16")
        self.assertStartsWith(location, "line 1 is not UTF-8: ")

    def test_a_declared_encoding_is_not_reported_for_another_error(self):
        for line in ["print('ã' / 0)", "print('ã' 0)"]:
            location, _ = self.diagnose_process(f"# coding: cp1252\n{line}\n", "cp1252")
            self.assertStartsWith(location, "crashed at line 2: ")

    def test_an_unknown_encoding_is_named(self):
        lines = self.diagnose_process("# coding: utf-9\nn = 1\n")
        self.assertRegex(lines[-1], r"SyntaxError: .*utf-9")

    @require_linux
    def test_a_solution_that_is_killed_after_a_correct_report_fails(self):
        source = apply_edit({WRITE: f"{WRITE}; import os; os.kill(os.getpid(), 9)"})
        grade = grade_source(source, executor=open_real_executor)
        self.assertIn("\n  killed by signal 9\n", format_details(grade))
        self.assertEndsWith(format_summary(grade), "(crash: signal 9)")


class HelperModuleTests(CheckerTestCase):
    def diagnose_helper(self, source):
        """Return the cause of the failure of a solution with the module source."""
        # The main file is not UTF-8 either, but it declares its encoding.
        main_source = b"# coding: cp1252\nimport lib.helper  # \xe3\nlib.helper.f(len)"
        self.write_file("a/lib/helper.py", source)
        _, output, _ = self.run_checker(self.write_file("a/EP01_03.py", main_source))
        return output.replace(os.sep + "helper", "/helper").splitlines()[1:3]

    def test_an_error_gets_the_line_and_the_name_of_the_module(self):
        for source, line_number, exception in [
            ("import json\ndef f(g):\n    json.loads('x')\n", 3, "JSONDecodeError"),
            ("n = 1\n1 / 0\n", 2, "ZeroDivisionError"),
            ("n = 1\n\n\n\nif n\n", 5, "SyntaxError"),
            ("#\n# coding: utf-9\n", 2, "SyntaxError"),
        ]:
            with self.subTest(source):
                location, message = self.diagnose_helper(source)
                text = source.splitlines()[line_number - 1].strip()
                expected = f"  crashed at line {line_number} of lib/helper.py: {text}"
                self.assertEqual(location, expected)
                self.assertIn(f"{exception}: ", message)

    def test_a_module_that_is_not_utf_8_is_named(self):
        for source, line_number in [
            ("n = 1\n\nprint('ã')".encode("cp1252"), 3),
            ("# coding: ascii\nprint('ã')".encode("cp1252"), 2),
            ("n = 1".encode("utf-16"), 1),
        ]:
            with self.subTest(source):
                expected = f"  line {line_number} of lib/helper.py is not UTF-8: "
                self.assertStartsWith(self.diagnose_helper(source)[0], expected)

    def test_of_two_modules_that_are_not_utf_8_the_one_that_failed_is_named(self):
        for name in "ab":
            self.write_file(f"{name}.py", "print('ã')".encode("cp1252"))
        for name in "ab":
            source = f"if False: import a, b\nimport {name}"
            _, output, _ = self.run_checker(self.write_file("EP01_03.py", source))
            self.assertIn(f"  line 1 of {name}.py is not UTF-8: ", output)

    @require_linux
    def test_control_characters_in_the_path_of_a_module_are_escaped(self):
        self.write_file("lib/\x1b[2J.py", "1 / 0")
        source = r"from lib import *; __import__('lib.\x1b[2J')"
        _, output, _ = self.run_checker(self.write_file("EP01_03.py", source))
        self.assertIn(r"  crashed at line 1 of lib/\x1b[2J.py: 1 / 0", output)
