"""Long confidences are truncated for speed, and no line changes its result."""

import unittest
from collections import Counter
from io import BytesIO, TextIOWrapper
from itertools import product
from random import Random

import EP01_03 as script
from tests import reference
from tests.helpers.formats import ROW_FORMATS, serialize_samples
from tests.helpers.samples import CONFIDENCE_ERROR, run_in_process

# The choices for each part of a line, from left to right. Common ones are repeated.
LINE_PARTS = [
    ["", "", "", "", "", "", " ", "\t", ";", ",", '"', " " * 240, " " * 980],
    [*"101010", "1.0", "0,0", '"1"', "1.000e+00", "0.001", "1e", "2", ""],
    [*"  \t\xa0,,;", ", ", " ,", ' "', ',"', ",,", "", " -", ' -"', ' 1"', " 1,"],
    ["0.", "0.", "0.", "0,", "0,", "1.", "8.", "8.", "8,", "10.", ".", "0", "8"],
    ["00", "01", "08", "09", "49", "59", "84", "85", "88", "99", "0", "4"],
    ["", "", "0" * 20, "9" * 8, "9" * 9, "9" * 15, "9" * 20, "5" * 240, "5" * 990],
    ["", "1", "8", "77", "4567", "4567"],
    [*[""] * 9, "e-01", "e-01", "E-02", "e-1", "e-10", "e-00", "e-0", "e+00", "e1"],
    [*[""] * 9, *' \t;,"""x\u0663', '";', " 1", ".5", " " * 240, " " * 980],
]


def classify_line(line):
    """Return the sample that line adds to the counts, or None if it is invalid."""
    try:
        return script.round_down_to_threshold(script.parse_sample(line))
    except script.InputError:
        return None


def generate_paddings(max_length):
    """Yield every string of whitespace, delimiters and quotes, up to max_length."""
    for length in range(max_length + 1):
        yield from map("".join, product(' \t,;"', repeat=length))


class TruncationTests(unittest.TestCase):
    def assert_results_unchanged(self, lines):
        """Assert that truncation changes no result, and return the truncated lines."""
        # The added lines enable both passes.
        lines = ["", "1 0.123456", "1 1.23456e-01", *lines]
        new_lines = script.truncate_confidences("\n".join(lines)).split("\n")
        truncated_lines = []
        for line, new_line in zip(lines, new_lines, strict=True):
            if new_line != line:
                self.assertEqual(classify_line(new_line), classify_line(line), [line])
                truncated_lines.append(line)
        return truncated_lines

    def test_any_short_padding_around_a_number(self):
        rows = ["0,0012", "0.0012", "1 0,8765", "1,0.8765", "1;8.765e-01"]
        lines = map("".join, product(generate_paddings(2), rows, generate_paddings(4)))
        self.assertGreater(len(self.assert_results_unchanged(lines)), 10_000)

    def test_a_line_over_the_length_limit_stays_invalid(self):
        lines = [
            " " * indent + "1 0.87" + "5" * digits + " " * spaces + '""' * cells
            for size in range(script.MAX_LINE_LENGTH)
            for indent, digits, spaces, cells in product([0, size], repeat=4)
        ]
        self.assertGreater(len(self.assert_results_unchanged(lines)), 500)

    def test_a_quoted_comma_is_not_padding_in_a_small_file_or_a_large_one(self):
        line = b'\t\t0,0012","\n'
        message = f"{line.decode()[:-1]!a}: {CONFIDENCE_ERROR}'0012.'"
        self.assertEqual(run_in_process(b"1\n" + line), f"line 2: {message}")
        random = Random(13)
        samples = [(1, random.random()) for _ in range(3000)]
        _, _, rows = serialize_samples(samples).partition(b"\n")
        actual = run_in_process(b"3001\n" + rows + line)
        self.assertEqual(actual, f"line 3002: {message}")

    def test_random_lines(self):
        random = Random(6)
        columns = [random.choices(choices, k=100_000) for choices in LINE_PARTS]
        lines = list(map("".join, zip(*columns, strict=True)))
        for line_index, line in enumerate(lines[:20_000]):
            index = random.randint(0, len(line))
            character = random.choice('019.,;"e- \t')
            lines[line_index] = line[:index] + character + line[index + 1 :]
        kinds = Counter(
            (classify_line(line) is None, "e-" in line)
            for line in self.assert_results_unchanged(lines)
        )
        # Valid and invalid lines were truncated, with and without an exponent.
        self.assertEqual(len(kinds), 4)
        self.assertGreater(min(kinds.values()), 300)

    def test_long_confidences_become_few_distinct_lines_in_each_format(self):
        random = Random(12)
        samples = [(index % 2, random.random()) for index in range(5000)]
        for name, row_format in ROW_FORMATS.items():
            with self.subTest(name):
                data = serialize_samples(samples, *row_format)
                block = TextIOWrapper(BytesIO(data), "utf-8").read()
                distinct_lines = set(script.truncate_confidences(block).split("\n"))
                self.assertLess(len(distinct_lines), 800)
                expected = reference.format_report(row_format.round_samples(samples))
                self.assertEqual(run_in_process(data), expected)
