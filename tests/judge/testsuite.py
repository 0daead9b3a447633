"""Compare an output with the expected report by the rule of the book's TestSuite."""

import re
from contextlib import suppress

from tests.judge.comparison import Mismatch, split_words

TOLERANCE = 0.011


def extract_numbers(text: bytes) -> list[float]:
    """Return the numbers that the TestSuite finds in text.

    >>> extract_numbers(b"VP = 2, F1-Score: 0.25, 0.50")
    [2.0, 0.5]
    """
    numbers = []
    for token in text.decode(errors="replace").replace(",", ".").split():
        with suppress(ValueError):
            numbers.append(float(re.sub(r"[^0-9.-]", "", token)))
    return numbers


def has_same_numbers(expected: list[float], actual: list[float]) -> bool:
    """Return whether the lists match in length and, within TOLERANCE, in value."""
    if len(expected) != len(actual):
        return False
    return all(abs(x - y) <= TOLERANCE for x, y in zip(expected, actual, strict=True))


def find_number_mismatch(expected: bytes, actual: bytes) -> Mismatch | None:
    """Return the first line at which the numbers diverge, or None if they do not."""
    expected_numbers = extract_numbers(expected)
    if has_same_numbers(expected_numbers, extract_numbers(actual)):
        return None
    expected_lines = expected.splitlines()
    lines_by_index = [line for line in expected_lines for _ in extract_numbers(line)]
    start = 0
    for line in actual.splitlines():
        expected_line = lines_by_index[start] if start < len(lines_by_index) else None
        numbers = extract_numbers(line)
        end = start + len(numbers)
        if not has_same_numbers(expected_numbers[start:end], numbers):
            return Mismatch(expected_line, line)
        # In a list joined by "," the TestSuite finds no number, so none is wrong.
        is_same_text = expected_line and split_words(expected_line) == split_words(line)
        if is_same_text and not numbers:
            return Mismatch(expected_line, line)
        start = end
    return Mismatch(lines_by_index[start], None)
