"""The script as a command: arguments, failing streams and limits."""

import os
import select
import shlex
import tempfile
import textwrap
import time
import unittest
from pathlib import Path
from random import Random

from EP01_03 import HELP
from tests import reference
from tests.helpers.formats import serialize_samples
from tests.helpers.process import (
    COMMAND,
    PYTHON,
    SCRIPT,
    finish_process,
    measure_peak_megabytes,
    require_linux,
    run_process,
    start_process,
    wait_until,
)
from tests.helpers.samples import INPUT, REPORT


class ArgumentTests(unittest.TestCase):
    def test_help_has_an_example_that_runs(self):
        for option in ["-h", "--help"]:
            exit_status, output, error = run_process(b"", option)
            self.assertEqual((exit_status, error), (0, b""))
            example = output.decode("ascii").split("example:\n")[1]
            self.assertIn(
                b"mAP: 1.00", run_process(textwrap.dedent(example).encode())[1]
            )

    def test_help_without_docstrings(self):
        result = run_process(b"", "-h", command=[PYTHON, "-OO", SCRIPT])
        self.assertEqual(result, (0, HELP.encode(), b""))
        self.assertIn("usage: python3 EP01_03.py [--explain] < data.txt", HELP)

    def test_explain_appends_the_table_and_the_plot(self):
        exit_status, output, error = run_process(INPUT, "--explain")
        self.assertEqual((exit_status, error), (0, b""))
        self.assertStartsWith(output, REPORT + b"\nthreshold ")
        self.assertIn(b"monotone curve", output)

    def test_an_unknown_argument_shows_how_to_give_a_file(self):
        for argument in ["data.txt", "--verbose", "", "confian\xe7a\n.csv"]:
            exit_status, output, error = run_process(INPUT, argument)
            self.assertEqual((exit_status, output), (2, b""))
            self.assertRegex(error, rb"\A[ -~]+python3 EP01_03.py < data.txt\r?\n\Z")


@require_linux
class StreamTests(unittest.TestCase):
    def run_in_shell(self, line, data=INPUT):
        """Run a shell line, with {} for the script, in VPL's 128 MB."""
        line = "ulimit -v 131072; " + line.format(shlex.join(COMMAND))
        return run_process(data, command=["sh", "-c", line])

    def assert_fails(self, line, cause):
        exit_status, output, error = self.run_in_shell(line)
        self.assertEqual((exit_status, output), (1, b""))
        self.assertRegex(error, rb"\Aerror: .*%s.*\n\Z" % cause)

    def test_a_closed_pipe_is_silent(self):
        read_end, write_end = os.pipe()
        os.close(read_end)
        self.addCleanup(os.close, write_end)
        self.assertEqual(run_process(INPUT, stdout=write_end), (141, None, b""))

    def test_a_pause_in_a_non_blocking_pipe_is_not_eof(self):
        read_end, write_end = os.pipe()
        self.addCleanup(os.close, read_end)
        os.set_blocking(read_end, False)
        with open(write_end, "wb", buffering=0) as pipe:
            pipe.write(b"1\n1 0.")
            process = start_process(stdin=read_end)
            wait_until(lambda: not select.select([read_end], [], [], 0)[0])
            time.sleep(0.1)  # The script is now reading from an empty pipe.
            pipe.write(b"97\n")
        self.assertEqual(
            finish_process(process), (0, reference.format_report([(1, 0.97)]), b"")
        )

    def test_a_full_disk(self):
        self.assert_fails("{} > /dev/full", b"No space left")
        self.assert_fails("{} --help > /dev/full", b"No space left")

    def test_closed_streams(self):
        self.assert_fails("{} <&-", b"standard input is closed")
        self.assert_fails("{} >&-", b"Bad file descriptor")
        self.assertEqual(self.run_in_shell("{} 2>&-", b"-1\n"), (1, b"", b""))

    def test_an_infinite_line(self):
        self.assert_fails("{} < /dev/zero", b"line 1: .*1000 characters")
        lines = "echo 9999; yes 1 0.5 | head -n 5000"
        self.assert_fails(f"({lines}; cat /dev/zero) | {{}}", b"line 5002: .*1000 char")

    def test_infinite_headers(self):
        self.assert_fails("yes header | {}", b"line 101: ")
        self.assert_fails("(echo 2; yes header) | {}", b"line 101: ")

    def test_infinite_samples(self):
        self.assert_fails("(echo 2; yes 1 0.5) | {}", b"more samples")
        self.assert_fails("(echo 50000; yes 1 0.5) | {}", b"more samples")

    def test_n_reserves_no_memory(self):
        self.assert_fails(
            "echo 1000000000000 | {}", b"n = 1000000000000 samples, found 0"
        )

    def test_infinite_input_after_sample_n_is_rejected_in_pycharm(self):
        # An infinite pipe may be empty for a moment, so it gets time to fill.
        line = "(echo 2; yes 1 0.5) | (sleep 0.2; PYCHARM_HOSTED=1 {})"
        self.assert_fails(line, b"expected n = 2 samples, found more")

    def test_memory_stays_flat_on_distinct_lines(self):
        random = Random(10)
        samples = [(1, random.random()) for _ in range(150_000)]
        # A confidence with a plus sign is not truncated, so each one is parsed.
        inputs = [serialize_samples(samples, x) for x in ("{} {}", "{} {:+}")]
        peaks = []
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "input.txt")
            for data in [INPUT, *inputs]:
                path.write_bytes(data)
                peaks.append(measure_peak_megabytes(path))
        self.assertLess(max(peaks) - peaks[0], 10)
