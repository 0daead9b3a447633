"""The script inside other programs: graders, editors and a Jupyter kernel."""

import io
import os
import tempfile
import unittest
from pathlib import Path

from tests.helpers.jupyter import JupyterTestCase
from tests.helpers.process import (
    PYTHON,
    SCRIPT,
    finish_process,
    run_process,
    run_with_text,
    start_process,
)
from tests.helpers.samples import INPUT, REPORT
from tests.judge.paths import PROJECT_ROOT

REPORT_TEXT, LINES = REPORT.decode(), INPUT.decode().splitlines()
TOO_MANY_ERROR = "error: line 1: '1': read as n = 1, but the input has more samples\n"
PYCHARM = {"PYCHARM_HOSTED": "1"}


def run_in_host(
    prologue, data, epilogue="", arguments=("its own argument",), **options
):
    """Run the script between prologue and epilogue. Return (status, stdout, stderr)."""
    script = "runpy.run_path('EP01_03.py', run_name='__main__')"
    code = "\n".join(
        ["import builtins, codecs, io, runpy, sys", prologue, script, epilogue]
    )
    command = [PYTHON, "-X", "utf8", "-c", code]
    return run_with_text(data, *arguments, command=command, cwd=PROJECT_ROOT, **options)


class ReplacedStreamTests(unittest.TestCase):
    def test_stdins_own_readline_for_input_reads_a_file(self):
        prologue = "builtins.input = sys.stdin.readline"
        too_few_error = "error: expected n = 2 samples, found 1\n"
        self.assertEqual(run_in_host(prologue, INPUT), (0, REPORT_TEXT, ""))
        self.assertEqual(run_in_host(prologue, b"2\n1 0.9\n"), (1, "", too_few_error))
        self.assertEqual(
            run_in_host(prologue, b"1\n1 0.9\n0 0.2\n"), (1, "", TOO_MANY_ERROR)
        )

    def test_any_other_input_made_from_readline_ends_too(self):
        failure = (1, "", "error: expected sample 2 of 2, found the end of the input\n")
        for replacement in [
            "lambda: sys.stdin.readline().rstrip()",
            "io.StringIO(sys.stdin.read()).readline",
        ]:
            with self.subTest(replacement):
                prologue = f"builtins.input = {replacement}"
                self.assertEqual(run_in_host(prologue, b"2\n1 0.9\n"), failure)
                spaced = INPUT.replace(b"\n", b"\n" * 900)
                self.assertEqual(run_in_host(prologue, spaced), (0, REPORT_TEXT, ""))
                _, _, error = run_in_host(prologue, b"1\n\n1 90\n")
                self.assertIn("line 3: '1 90'", error)

    def test_a_paste_of_two_million_lines_does_not_time_out(self):
        paste = r"'2\n1 0.9' + '\n' * 2_000_000 + '0 0.2'"
        prologue = f"builtins.input = lambda: {paste}"
        self.assertEqual(run_in_host(prologue, b""), (0, REPORT_TEXT, ""))

    def test_any_one_replacement_of_the_input_is_detected(self):
        for replacement in [
            "sys.stdin = io.TextIOWrapper(io.BytesIO(data))",  # The real stream's type.
            "sys.stdin = sys.__stdin__ = codecs.getreader('utf-8')(io.BytesIO(data))",
            "builtins.input = iter(data.decode().splitlines()).__next__",
        ]:
            with self.subTest(replacement):
                prologue = f"print('first'); data = {INPUT}; {replacement}"
                self.assertEqual(
                    run_in_host(prologue, b""), (0, f"first\n{REPORT_TEXT}", "")
                )

    def test_a_replaced_stdout_decides_only_where_the_report_goes(self):
        epilogue = (
            "sys.stdout.seek(0); print(sys.stdout.read(), end='', file=sys.stderr)"
        )
        for replacement in [
            "sys.stdout = io.StringIO()",
            "sys.stdout = io.TextIOWrapper(io.BytesIO())",  # The real stream's type.
            "sys.stdout = sys.__stdout__ = io.StringIO()",
        ]:
            with self.subTest(replacement):
                with_header = b"confian\xe7a\n" + INPUT
                self.assertEqual(
                    run_in_host(replacement, with_header, epilogue),
                    (0, "", REPORT_TEXT),
                )
                extra_row = b"1\n1 0.9\n0 0.2\n"
                self.assertEqual(
                    run_in_host(replacement, extra_row), (1, "", TOO_MANY_ERROR)
                )

    def test_code_may_be_prepended_to_the_source_as_idle_does(self):
        source = "__file__ = 'EP01_03.py'\n" + SCRIPT.read_text("utf-8")
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "wrapped.py")
            path.write_text(source, "utf-8")
            self.assertEqual(
                run_process(INPUT, command=[PYTHON, path]), (0, REPORT, b"")
            )


class SharedStreamTests(unittest.TestCase):
    """A program uses the real streams, and then runs the script."""

    def test_the_script_continues_where_the_program_stopped_reading(self):
        for prologue in [
            "input()",
            "next(sys.stdin)",
            "sys.stdin.buffer.readline()",
            "builtins.input = sys.stdin.readline; input()",
        ]:
            for data in [INPUT, INPUT.replace(b"\n", b"\r\n")]:
                with self.subTest(prologue, data=data):
                    result = run_in_host(prologue, b"first\n" + data, arguments=())
                    self.assertEqual(result, (0, REPORT_TEXT, ""))

    def test_the_end_of_a_buffer_is_not_read_as_the_start_of_the_input(self):
        for size in [4096, 8192, io.DEFAULT_BUFFER_SIZE]:
            # Beyond the buffer there is only "0", which would be n = 0.
            data = b"2\n1 0.9\n0 0.2".rjust(size, b"\n") + b"0\n"
            with self.subTest(size), tempfile.TemporaryFile() as file:
                file.write(data)
                file.seek(0)
                result = run_in_host("input()", None, arguments=(), stdin=file)
                self.assertEqual(result, (0, REPORT_TEXT, ""))

    def test_the_report_comes_after_what_the_program_printed(self):
        result = run_in_host("print('first')", INPUT, "print('last')", arguments=())
        self.assertEqual(result, (0, f"first\n{REPORT_TEXT}last\n", ""))

    def test_a_stdin_that_the_program_closed_gets_one_line(self):
        for prologue in ["sys.stdin.close()", "sys.stdin = None"]:
            result = run_in_host(prologue, b"", arguments=())
            self.assertEqual(result, (1, "", "error: standard input is closed\n"))


class PyCharmTests(unittest.TestCase):
    def test_the_report_comes_though_the_pipe_stays_open(self):
        read_end, write_end = os.pipe()
        self.addCleanup(os.close, read_end)
        self.addCleanup(os.close, write_end)
        os.write(write_end, b"oops\n" + INPUT)
        exit_status, output, error = finish_process(
            start_process(stdin=read_end, variables=PYCHARM)
        )
        self.assertEqual((exit_status, output), (0, REPORT))
        self.assertIn(b"waiting for the number of samples", error)

    def test_a_redirected_file_is_read_as_a_file(self):
        with tempfile.TemporaryFile() as file:
            file.write(b"header\n" + INPUT)
            file.seek(0)
            self.assertEqual(
                run_process(None, stdin=file, variables=PYCHARM), (0, REPORT, b"")
            )

    def test_a_replaced_stdin_is_read_as_a_file(self):
        prologue = f"sys.stdin = io.StringIO('header\\n' + {INPUT.decode()!r})"
        self.assertEqual(
            run_in_host(prologue, b"", variables=PYCHARM), (0, REPORT_TEXT, "")
        )


class JupyterTests(JupyterTestCase):
    def setUp(self):
        SCRIPT.copy_into(self.directory)

    def test_run_or_pasted(self):
        source = SCRIPT.read_text("utf-8")
        for code in ["%run -i EP01_03.py", "%run EP01_03.py", source]:
            with self.subTest(code[:20]):
                self.assertEqual(self.execute_cell(code, LINES), (REPORT_TEXT, ""))

    def test_explain(self):
        expected = run_process(INPUT, "--explain")[1].decode()
        actual = self.execute_cell("%run EP01_03.py --explain", LINES)
        self.assertEqual(actual, (expected, ""))

    def test_a_mistyped_line_may_be_typed_again(self):
        input_lines = ["2", "l 0.9", *LINES[1:]]
        output, error = self.execute_cell("%run -i EP01_03.py", input_lines)
        self.assertEqual(output, REPORT_TEXT)
        self.assertRegex(error, r"\Aerror: line 2: .*waiting for sample 1 of 2\n\Z")

    def test_run_i_keeps_the_notebooks_variables(self):
        names = "report, table, label, plot, number, output, status, ratio, n"
        self.execute_cell(f"{names} = range(9)")
        self.execute_cell("%run -i EP01_03.py", LINES)
        self.assertEqual(self.execute_cell(f"print({names})")[0], "0 1 2 3 4 5 6 7 8\n")
