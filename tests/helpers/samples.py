"""Valid and invalid samples, and a way to run the script without a process."""

import io
from unittest.mock import patch

import EP01_03 as script
from tests import reference

INPUT = b"2\n1 0.9\n0 0.2\n"
REPORT = reference.format_report([(1, 0.9), (0, 0.2)])

TRUTH_ERROR = "expected a truth of 0 or 1 first, found "
CONFIDENCE_ERROR = "expected a confidence from 0 to 1, found "
VALUE_COUNT_ERROR = "expected 2 values, truth and confidence, found "

# One line of ASCII. Only the note on a skipped header can extend it.
SHORT_MESSAGE_PATTERN = "[ -~]{20,190}(; line [ -~]{20,110})?"

# For each error, the lines that cause it and the value that it names.
INVALID_LINES = {
    TRUTH_ERROR: {
        **{"255 0.9": "255", "255 90": "255", "TRUE 0.9": "TRUE", "TRUE 1": "TRUE"},
        **{"True,0.9": "True", "l 0.9": "l", "l O.9": "l", "l 0.9x": "l"},
        **{"0.9 1": "0.9", "0.001 0.5": "0.001", "1.004 0.5": "1.004"},
        **{"\uff11 0.5": "\uff11", "Limiar 0.85": "Limiar"},
    },
    CONFIDENCE_ERROR: {
        **{
            f"1 {value}": value
            for value in [
                *["90", "90%", "-1.3", "nan", "inf", "NA", "0_1", "01", "1.004"],
                *["-0.004", "0.1234567x", "0.1234567e1", "0.123456.7", '"0.9'],
                *["0.12345\u0663", "\x1b[2J", "10.00001e-01"],
            ]
        },
        **{"0,01": "01", "1,8499e-01": "8499e-01", '1 -"0.00456"': "-0.00456"},
        "1 5,0.1234567": "5.0.1234567",  # Truncation would drop its last digits.
    },
    VALUE_COUNT_ERROR: {
        **dict.fromkeys(["0;", "1", ";0,9", "0,1;", "l0.9", "0.1234567"], 1),
        **dict.fromkeys(["\t0,1", "1,0\t", '\t"0,1"', "\t1,0E-01\t\t"], 1),
        **dict.fromkeys(["1,0,9", "1,0,912345", '1,0,"0,9"', "1;;0,9"], 3),
        **dict.fromkeys(["img1.png 1 0.9", "1 0.123456 7"], 3),
        "1 0.9 a black cat": 5,
    },
}
# Above the first sample, these are skipped as headers.
NON_NUMERIC_LINES = ["l O.9", "l 0.9x", "l0.9"]


def generate_boundary_samples(random, n):
    """Return n (truth, confidence) pairs, most of them at or next to a threshold."""

    def generate_confidence():
        offset = random.choice([0, 0, 1e-16, 1e-12, 1e-3, 0.01, random.random()])
        threshold = random.choice([0.85, *reference.THRESHOLDS])
        value = threshold + random.choice([-offset, offset])
        return value if 0 <= value <= 1 else random.random()

    positive_rate = random.choice([0, 0.2, 0.5, 0.5, 0.8, 1])
    return [
        (int(random.random() < positive_rate), generate_confidence()) for _ in range(n)
    ]


def run_in_process(data, *options):
    """Return the output as bytes, or the error as text, with data on stdin."""
    stdin = io.TextIOWrapper(io.BytesIO(data), "utf-8", errors="replace")
    try:
        with patch("sys.stdin", stdin):
            return script.build_output(options).encode()
    except script.InputError as error:
        return str(error)
