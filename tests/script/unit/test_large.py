"""A large input is read in blocks, with the same result as line by line."""

import inspect
import unittest
from io import StringIO
from random import Random
from types import ModuleType

import EP01_03 as script
from tests import reference
from tests.helpers.formats import serialize_in_random_format, serialize_samples
from tests.helpers.samples import (
    INVALID_LINES,
    generate_boundary_samples,
    run_in_process,
)


class LargeInputTests(unittest.TestCase):
    def test_the_report_agrees_with_the_reference_over_several_blocks(self):
        samples = generate_boundary_samples(Random(3), 30_000)
        for specification in [".2f", ".6f", "", ".17g", ".18e"]:
            with self.subTest(specification):
                data = serialize_samples(samples, "{} {:" + specification + "}")
                rounded_samples = reference.parse_samples(data.decode())
                expected = reference.format_report(rounded_samples)
                self.assertEqual(run_in_process(data), expected)

    def test_any_mix_of_formats(self):
        random = Random(4)
        for n in [100, 1000, 10_000]:
            samples = generate_boundary_samples(random, n)
            actual = run_in_process(serialize_in_random_format(random, samples))
            self.assertEqual(actual, reference.format_report(samples))

    def test_an_invalid_line_gets_the_same_message_as_in_a_small_input(self):
        random = Random(5)
        template = "1 {:.12f}\r\n0 {:.12f}\r\n0 {:.12f}\r\n\r\n"
        groups = [
            template.format(*(random.random() for _ in range(3))) for _ in range(3000)
        ]
        lines = [line for values in INVALID_LINES.values() for line in values]
        lines += ["1 0." + "5" * 997, " " * 990 + "1 0.123456789", "2 0.123456789"]
        for line in [*lines, "a header", "1 0.5\0"]:
            small_message = run_in_process(f"2\n1 0.5\n{line}\n".encode())
            group_count = random.randrange(500, len(groups))  # Enough to be truncated.
            valid_text = "".join(groups[:group_count])
            data = f"9999\n{valid_text}{line}\n{groups[0]}2 2\n{line}\n".encode()
            with self.subTest(line[:20]):
                prefix, _, message = small_message.partition(":")
                self.assertEqual(prefix, "line 3")
                expected = f"line {4 * group_count + 2}:{message}"
                self.assertEqual(run_in_process(data), expected)

    def test_the_sample_count_must_equal_n_in_any_block(self):
        samples = generate_boundary_samples(Random(9), 30_000)
        _, _, rows = serialize_samples(samples, "{} {:.18f}").partition(b"\n")
        for n in [0, 1, 2, 15_000, 29_999]:
            expected = f"line 1: '{n}': read as n = {n}, but the input has more samples"
            self.assertEqual(run_in_process(b"%d\n%s" % (n, rows)), expected)
        expected = "expected n = 30001 samples, found 30000"
        self.assertEqual(run_in_process(b"30001\n" + rows), expected)

    def test_lines_are_numbered_across_blocks_of_blank_lines(self):
        data = b"3\n1 0.5\n" + b"\n" * 1_000_000 + b"1 0.5\n1 5\n"
        self.assertRegex(run_in_process(data), r"\Aline 1000004: '1 5'")

    def test_edited_thresholds_are_counted_exactly(self):
        random = Random(11)
        samples = [(index % 2, random.random()) for index in range(5000)]
        source = inspect.getsource(script)
        for old, new in [("= 0.85", "= 0.855"), ("0.52,", "0.525,"), (", 0.00)", ")")]:
            self.assertEqual(source.count(old), 1, old)
            module = ModuleType("edited")
            exec(source.replace(old, new), vars(module))
            self.assertNotEqual(module.ALL_THRESHOLDS, script.ALL_THRESHOLDS)
            for template in ["{} {}", "{:.18e} {:.18e}"]:
                text = serialize_samples(samples, template).decode()
                counts = module.read_file(StringIO(text))
                for threshold in module.ALL_THRESHOLDS:
                    matrix = module.ConfusionMatrix(counts, threshold)
                    actual = [matrix.vp, matrix.fn, matrix.fp, matrix.vn]
                    expected = reference.count_outcomes(samples, threshold)
                    self.assertEqual(actual, expected)
            curve = module.PrecisionRecallCurve(counts)
            heading = module.format_report(matrix, curve).splitlines()[0]
            self.assertIn(f" {module.MATRIX_THRESHOLD} ", heading)
            rows = module.format_table(curve).splitlines()[1:-1]
            labels = tuple(float(row.split()[0]) for row in rows)
            self.assertEqual(labels, module.CURVE_THRESHOLDS)
