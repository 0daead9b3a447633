"""Compare an output with the expected report by the rule of VPL's BIOTES."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

# As in VPL, a word is a run of letters and digits, and every non-ASCII byte is a
# letter. Unlike in VPL, a minus sign is significant, except in -0.00.
WORD_PATTERN = re.compile(rb"(?:-(?=[0-9.]*[1-9]))?[0-9a-z\x80-\xff]+")


class Mismatch(NamedTuple):
    """The lines at which two outputs differ. None is the end of an output."""

    expected: bytes | None
    actual: bytes | None


class Token(NamedTuple):
    word: bytes
    line: bytes | None
    is_line_start: bool


END_TOKEN = Token(b"", None, is_line_start=True)


def split_words(text: bytes) -> list[bytes]:
    """Return the words of text, with ASCII letters in lower case."""
    return WORD_PATTERN.findall(text.lower())


def tokenize_output(output: bytes) -> list[Token]:
    """Return a token for each word of output, followed by END_TOKEN."""
    tokens = []
    for line in output.splitlines():
        for index, word in enumerate(split_words(line)):
            tokens.append(Token(word, line, is_line_start=index == 0))
    return [*tokens, END_TOKEN]


def count_prompt_words(expected: list[bytes], actual: list[bytes]) -> int:
    """Estimate how many of the actual words precede the report."""
    matcher = SequenceMatcher(None, expected[:20], actual, autojunk=False)
    expected_index, actual_index, _ = matcher.get_matching_blocks()[0]
    return max(actual_index - expected_index, 0)


def find_word_mismatch(expected: bytes, actual: bytes) -> Mismatch | None:
    """Return the first differing lines, or None if actual ends with expected."""
    expected_words, actual_words = split_words(expected), split_words(actual)
    if actual_words[-len(expected_words) :] == expected_words:
        return None
    prompt_length = count_prompt_words(expected_words, actual_words)
    expected_tokens = tokenize_output(expected)
    actual_tokens = tokenize_output(actual)[prompt_length:]
    i = 0
    while expected_tokens[i].word == actual_tokens[i].word:
        i += 1
    if i > 0 and expected_tokens[i].is_line_start != actual_tokens[i].is_line_start:
        i -= 1  # One line is a prefix of the other, so those two lines differ.
    return Mismatch(expected_tokens[i].line, actual_tokens[i].line)
