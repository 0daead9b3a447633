"""Input typed or pasted at a terminal."""

import os
import shlex
import signal
import unittest

from tests.helpers.process import (
    COMMAND,
    PYTHON,
    Terminal,
    require_terminal,
    run_on_terminal,
    run_process,
)
from tests.helpers.samples import INPUT, REPORT
from tests.judge.paths import PROJECT_ROOT
from tests.reference import format_report

CTRL_D = b"\x04"


@require_terminal
class TerminalTests(unittest.TestCase):
    def test_each_invalid_line_gets_an_error_that_names_the_expected_value(self):
        too_long = b"0 0." + b"2" * 999
        data = b"ajuda\n2\n\ny p\n1 0.9\n0 20\n%s\n0 0.2\n" % too_long
        exit_status, output = run_on_terminal(data)
        *messages, rest = output.split(b"\n", 4)
        self.assertEqual((exit_status, rest), (0, REPORT))
        expected = [
            b"1: 'ajuda': .*integer.*; waiting for the number of samples",
            b"4: 'y p': .*truth.*; waiting for sample 1 of 2",
            b"6: '0 20': .*confidence.*; waiting for sample 2 of 2",
            b"7: .*1000.*; waiting for sample 2 of 2",
        ]
        for message, pattern in zip(messages, expected, strict=True):
            self.assertRegex(message, b"^error: line %s$" % pattern)

    def test_a_mistyped_line_of_a_long_input_gets_an_error_at_once(self):
        with Terminal(b"500\n1 0.9\nx\n") as terminal:
            self.assertIn(b"line 3: 'x'", terminal.read_output())

    def test_lines_pasted_past_sample_n_are_rejected_and_do_not_reach_the_shell(self):
        shell_line = f'{shlex.join(COMMAND)}; echo "status $?"; read x; echo "got $x"'
        paste = INPUT + b"\n1 0.4\necho oops\n0 0.3\n"
        with Terminal(paste, command=["sh", "-c", shell_line]) as terminal:
            output = b""
            for chunk in iter(terminal.read_output, b""):
                output += chunk
                if output.endswith(b"status 1\n"):
                    break
            terminal.send_input(b"next\n")
            output += terminal.wait_for_exit()[1]
        message = b"error: expected n = 2 samples, found more\n"
        self.assertEqual(output, message + b"status 1\ngot next\n")

    def test_the_terminal_is_left_blocking(self):
        controller, device = os.openpty()
        self.addCleanup(os.close, controller)
        self.addCleanup(os.close, device)
        os.write(controller, INPUT)
        self.assertEqual(run_process(None, stdin=device), (0, REPORT, b""))
        self.assertTrue(os.get_blocking(device))

    def test_a_header_pasted_after_n_0_is_rejected_too(self):
        exit_status, output = run_on_terminal(b"0\nheader\n")
        self.assertEqual(exit_status, 1)
        self.assertRegex(output, rb"\Aerror: expected n = 0 samples, found more\n\Z")

    def test_blank_lines_and_one_eof_may_follow(self):
        for end in [b"\n", b" \n\n" + CTRL_D, CTRL_D]:
            self.assertEqual(run_on_terminal(INPUT + end), (0, REPORT))

    def test_a_last_line_ended_by_ctrl_d_keeps_its_last_digit(self):
        self.assertEqual(
            run_on_terminal(b"1\n1 0.87" + 2 * CTRL_D), (0, format_report([(1, 0.87)]))
        )

    def test_ctrl_d_too_early_says_which_sample_is_missing(self):
        message = b"error: expected sample 2 of 3, found the end of the input\n"
        self.assertEqual(run_on_terminal(b"3\n1 0.9\n" + CTRL_D), (1, message))
        self.assertEqual(run_on_terminal(b"3\n1 0.9" + 2 * CTRL_D), (1, message))

    def test_a_terminal_that_a_program_opened_is_interactive_too(self):
        code = "import sys, EP01_03; sys.stdin = open(0, closefd=False); EP01_03.main()"
        code = f"import sys; sys.path.insert(0, {str(PROJECT_ROOT)!r}); {code}"
        with Terminal(INPUT, [PYTHON, "-X", "utf8", "-c", code]) as terminal:
            self.assertEqual(terminal.wait_for_exit(), (0, REPORT))

    def test_ctrl_c_exits_quietly(self):
        # In a background job, the script would inherit SIG_IGN for SIGINT.
        previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, previous_handler)
        with Terminal(b"-1\n") as terminal:
            # The error message proves that the script has started to read.
            output = terminal.read_output()
            terminal.process.send_signal(signal.SIGINT)
            exit_status, rest = terminal.wait_for_exit()
        self.assertEqual(exit_status, 130)
        self.assertRegex(output + rest, rb"\Aerror: line 1: .*\n?\Z")
