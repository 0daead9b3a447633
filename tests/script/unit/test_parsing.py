"""Properties of the parser, and its message for each kind of invalid line."""

import unittest
from random import Random

from tests import reference
from tests.helpers.formats import serialize_in_random_format
from tests.helpers.samples import (
    INVALID_LINES,
    NON_NUMERIC_LINES,
    SHORT_MESSAGE_PATTERN,
    generate_boundary_samples,
    run_in_process,
)


class ParsingTests(unittest.TestCase):
    def test_any_mix_of_formats_gives_the_same_report(self):
        random = Random(1)
        for _ in range(1000):
            samples = generate_boundary_samples(random, random.randrange(8))
            data = serialize_in_random_format(random, samples)
            expected = reference.format_report(samples)
            self.assertEqual(run_in_process(data), expected, data)

    def test_each_invalid_line_as_the_first_sample_and_as_a_later_one(self):
        for error, values in INVALID_LINES.items():
            for line, value in values.items():
                with self.subTest(line):
                    message = f"{line!a}: {error}{value!a}"
                    if line not in NON_NUMERIC_LINES:  # Without it, n would match.
                        first = run_in_process(f"1\n{line}\n0 0.5\n".encode())
                        self.assertEqual(first, f"line 2: {message}")
                    later = run_in_process(f"2\ny p\n0 0.5\n{line}\n0 0.5\n".encode())
                    self.assertEqual(later, f"line 4: {message}")

    def test_a_long_value_gives_a_short_ascii_message(self):
        value = "9\xe7" * 400
        for text in [f"1 {value}", f"1\n1 {value}", f"1\n{value} 1", "9 " * 400]:
            message = run_in_process(text.encode())
            self.assertRegex(message, rf"\A{SHORT_MESSAGE_PATTERN}\Z")

    def test_random_corruption_gives_a_report_or_one_line(self):
        random = Random(2)
        result_types = set()
        for _ in range(3000):
            samples = generate_boundary_samples(random, 3)
            data = bytearray(serialize_in_random_format(random, samples))
            for _ in range(random.randint(1, 3)):
                index = random.randrange(len(data))
                byte = random.choice([random.randrange(256), *b'019.,;"e- \n'])
                data[index : index + random.randrange(2)] = [byte] * random.randrange(3)
            result = run_in_process(data)
            result_types.add(type(result))
            if isinstance(result, bytes):
                self.assertRegex(result, rb"\nmAP: [01]\.\d\d\n\Z")
            else:
                self.assertRegex(result, rf"\A{SHORT_MESSAGE_PATTERN}\Z")
        self.assertEqual(result_types, {bytes, str})
