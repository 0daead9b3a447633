"""The script inside a grader or an editor that replaces input() or the streams."""

import io
import runpy
import unittest
from collections import deque
from contextlib import ExitStack
from types import SimpleNamespace
from unittest.mock import Mock, patch

import EP01_03 as script
from tests.helpers.samples import INPUT, REPORT

LINES = INPUT.decode().splitlines()
SUCCESS = (None, REPORT.decode(), "")


def run_in_grader(replacements):
    """Run the script as __main__, and return (SystemExit's code, stdout, stderr)."""
    output, error = io.StringIO(), io.StringIO()
    defaults = {"sys.stdout": output, "sys.stderr": error, "sys.argv": ["grade", "-v"]}
    exit_status = None
    with ExitStack() as stack:
        for name, value in (defaults | replacements).items():
            stack.enter_context(patch(name, value))
        try:
            runpy.run_path(script.__file__, run_name="__main__")
        except SystemExit as request:
            exit_status = request.code
    return exit_status, output.getvalue(), error.getvalue()


def open_text(text):
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")


class GraderTests(unittest.TestCase):
    def assert_fails(self, replacements, pattern):
        exit_status, output, error = run_in_grader(replacements)
        self.assertEqual((exit_status, output), (1, ""))
        self.assertRegex(error, rf"\Aerror: {pattern}\n\Z")

    def test_a_replaced_stdin_is_read_as_a_file(self):
        for open_stream in [io.StringIO, open_text]:
            for line_ending in ["\n", "\r\n", "\r"]:
                stdin = open_stream(line_ending.join(["header", *LINES, ""]))
                self.assertEqual(run_in_grader({"sys.stdin": stdin}), SUCCESS)
            stdin = open_stream("1\n1 0.9\n0 0.2\n")
            self.assert_fails({"sys.stdin": stdin}, "line 1: '1': read as n = 1, .*")
            stdin = open_stream("1\n1 90\n1 0.9\n")
            self.assert_fails({"sys.stdin": stdin}, "line 2: '1 90': .*")

    def test_a_replaced_input_is_called_up_to_sample_n(self):
        lines = deque([*LINES, "the next case"])
        stdin = io.StringIO("unread")
        replacements = {"builtins.input": lines.popleft, "sys.stdin": stdin}
        self.assertEqual(run_in_grader(replacements), SUCCESS)
        self.assertEqual(list(lines), ["the next case"])

    def test_an_editors_custom_stdin_is_read_up_to_sample_n(self):
        lines = iter([*LINES, "not typed yet"])
        stdin = SimpleNamespace(readline=lines.__next__)
        self.assertEqual(run_in_grader({"sys.stdin": stdin}), SUCCESS)
        self.assertEqual(list(lines), ["not typed yet"])

    def test_too_few_samples_fail_however_input_ends(self):
        message = "expected sample 2 of 2, found the end of the input"
        for results in [LINES[:2], [*LINES[:2], EOFError]]:
            self.assert_fails({"builtins.input": Mock(side_effect=results)}, message)

    def test_several_lines_from_one_input_call_must_match_n(self):
        self.assertEqual(run_in_grader({"builtins.input": INPUT.decode}), SUCCESS)
        replacements = {"builtins.input": lambda: "1\n1 0.9\n1 0.9"}
        self.assert_fails(replacements, "expected n = 1 samples, found more")

    def test_a_stream_that_cannot_decode_gets_one_line(self):
        stdin = io.TextIOWrapper(io.BytesIO(b"\xff\n"), "utf-8")
        self.assert_fails({"sys.stdin": stdin}, ".*decode.*")

    def test_a_buffered_stdout_is_flushed(self):
        stdout = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
        run_in_grader({"sys.stdin": io.StringIO(INPUT.decode()), "sys.stdout": stdout})
        self.assertEqual(stdout.buffer.getvalue(), REPORT)
