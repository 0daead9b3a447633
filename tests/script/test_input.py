"""Input as people save it gives the clean report; invalid input gets its cause."""

import unittest

from tests import reference
from tests.helpers.formats import serialize_samples
from tests.helpers.process import (
    ASCII_LOCALE,
    map_in_parallel,
    run_process,
    run_with_text,
)
from tests.helpers.samples import (
    CONFIDENCE_ERROR,
    SHORT_MESSAGE_PATTERN,
    TRUTH_ERROR,
    VALUE_COUNT_ERROR,
)

SAMPLES = [(1, 0.97), (0, 0.85), (1, 0.6), (0, 0.04)]
CLEAN = serialize_samples(SAMPLES)
LINES = CLEAN[2:]

SUCCESS = (0, reference.format_report(SAMPLES), b"")

EQUIVALENT_INPUTS = {
    "CRLF": CLEAN.replace(b"\n", b"\r\n"),
    "CR": CLEAN.replace(b"\n", b"\r"),
    "no final newline": CLEAN.rstrip(),
    "BOM": b"\xef\xbb\xbf" + CLEAN,
    "n put before a file with a BOM": b"4\n\xef\xbb\xbf" + LINES,
    "blank lines": b"\n" + CLEAN.replace(b"\n", b"\n \n"),
    "padding": serialize_samples(SAMPLES, "  {}   {} "),
    "tabs": serialize_samples(SAMPLES, "{}\t{}"),
    "non-breaking spaces": serialize_samples(SAMPLES, "{}\xa0{}"),
    "commas": serialize_samples(SAMPLES, "{},{}"),
    "decimal commas": CLEAN.replace(b".", b","),
    "commas of both kinds": serialize_samples(SAMPLES, "{}, {}").replace(b".", b","),
    "float labels": serialize_samples(SAMPLES, "{:.1f} {}"),
    "numpy.savetxt": serialize_samples(SAMPLES, "{:.18e} {:.18e}"),
    "n as a float": b"4.0e+00\n" + LINES,
    "longest line": serialize_samples(SAMPLES, "{} {:.996f}"),
    "column names": b"4\ntruth,confidence\n" + serialize_samples(SAMPLES, "{},{}")[2:],
    "column names with digits": b"4\nV1 V2\ny_true Class1\n" + LINES,
    "headers above n": b"Teste 1\n2 moedas, v1.5\n-------\n" + CLEAN,
    "headers below n": b"4\nResultados\nDetector de moedas, v1.5\n" + LINES,
    "R write.table": b'4\n"truth" "score"\n'
    + serialize_samples(SAMPLES, '"{}" {}')[2:],
    "Excel, cp1252": b"4;\ny;confian\xe7a\n1;0,97\n0;0,85\n1;0,6\n0;0,04\n;",
    "LibreOffice": b'4,\n1,"0,97"\n0,"0,85"\n,\n1,"0,6"\n0,"0,04"\n',
    "a space before the comma": serialize_samples(SAMPLES, "{} ,{}"),
    "a tab beside a comma": serialize_samples(SAMPLES, "\t{},{}\t"),
    "spreadsheet paste": b"4,00\t\n"
    + serialize_samples(SAMPLES, "{:.2f}\t{}")[2:].replace(b".", b","),
    "DOS end-of-file": CLEAN + b"\x1a",
    "DOS end-of-file on the last line": CLEAN.rstrip() + b"\x1a",
    "headers like samples": b"Turma 1\nLimiar 0.85\n0 = nao, 1 = sim\n" + CLEAN,
    "dates": b"04/01/2027 10:30\n4\n2027-01-04\n" + LINES,
    "headers down to line 100": b"header\n" * 98 + b"4\nheader\n" + LINES,
    "blank lines below line 100": b"\n" * 200 + CLEAN,
    "blank lines from n to below line 100": b"4\n" + b";\n" * 200 + LINES,
    "empty first column": b";4;\n" + serialize_samples(SAMPLES, ";{};{}")[2:],
}

N_ERROR = "expected the number of samples first, an integer n >= 0 alone on its line"
NO_DATA_ERROR = "expected the number of samples, found no data"
NO_SAMPLE_ERROR = "found no sample in the first 100 lines"
LENGTH_ERROR = "expected at most 1000 characters on a line, found at least 1001"
TOO_MANY_ERROR = "read as n = {}, but the input has more samples"
HEADER_NOTE = "skipped as a header"
NO_TRUTH_NOTE = "skipped, with no truth (0 or 1)"

# The input, the line number at the start of its error, and the end of that error.
INVALID_INPUTS = [
    (b"", None, NO_DATA_ERROR),
    (b"3\n1 0.9\n0 0.2\n", None, "expected n = 3 samples, found 2"),
    (b"1\n", None, "expected n = 1 samples, found 0"),
    (b"2\n1 0.9\n0 0.2\n1 0.4\n", 1, TOO_MANY_ERROR.format(2)),
    (b"2\n1 1\n1 1\n1 1\n", 1, TOO_MANY_ERROR.format(2)),
    (b"0\n1 0.4\n", 1, TOO_MANY_ERROR.format(0)),
    # A thousands separator reads as a decimal point.
    (b"1.000\n" + b"1;0,9\n" * 1000, 1, "'1.000': " + TOO_MANY_ERROR.format(1)),
    (b"y\n\n2,000;\n" + b"1;0,9\n" * 2000, 3, "'2,000;': " + TOO_MANY_ERROR.format(2)),
    (b"1\n1 0.4\nthe end\n", 3, TRUTH_ERROR + "'the'"),
    (LINES, 1, f"{N_ERROR}, found '1 0.97'"),
    (b"2 1 0.9 0 0.2\n", 1, f"{N_ERROR}, found '2 1 0.9 0 0.2'"),
    (b"-2\n", 1, f"{N_ERROR}, found '-2'"),
    (b"2.5\n", 1, f"{N_ERROR}, found '2.5'"),
    (b"1 1\n" + b"1 0.9\n" * 11, 1, f"{N_ERROR}, found '1 1'"),
    (b"1e999\n", 1, f"{N_ERROR}, found '1e999'"),
    (b"nan\n", 1, f"{N_ERROR}, found 'nan'"),
    (b"2\r\n\r\n1 0.9\r\rsegunda parte\n0 0.2\n", 5, TRUTH_ERROR + "'segunda'"),
    # A byte that is not UTF-8 is not dropped.
    (b"1\n1 0.\xe79\n", 2, CONFIDENCE_ERROR + r"'0.\ufffd9'"),
    (CLEAN.decode().encode("utf-16"), 1, "found a NUL, as in UTF-16 or binary data"),
    (b"1\n1 0." + b"5" * 997 + b"\n", 2, LENGTH_ERROR),
    (b"t" * 1001 + b"\n" + CLEAN, 1, LENGTH_ERROR),
    (b"4\n" + b"t" * 1001 + b"\n" + LINES, 2, LENGTH_ERROR),
    (b"2\n,truth,score\n0,1,0.9\n1,0,0.2\n", 3, VALUE_COUNT_ERROR + "3"),
    # If every row has the same mistake, the error is not only about row 100.
    (b"120\ny,p\n" + b"True,0.9\n" * 120, 3, TRUTH_ERROR + "'True'"),
    (b"120\n" + b"1 90%\n" * 120, 2, CONFIDENCE_ERROR + "'90%'"),
    (
        b"120\n" + b"1|0.9\n" * 120,
        None,
        f"{NO_SAMPLE_ERROR}; line 101: '1|0.9': {NO_TRUTH_NOTE}",
    ),
    # A header cannot follow a sample, or line 100.
    (b"9\ny p\n1 0.9\ny p\n" + b"1 0.9\n" * 8, 4, TRUTH_ERROR + "'y'"),
    (
        b"y\n" * 99 + b"4\ny\n" + LINES,
        None,
        f"{NO_SAMPLE_ERROR}; line 101: 'y': {NO_TRUTH_NOTE}",
    ),
    (b"\n" * 100 + b"y\n" + CLEAN, 101, f"{N_ERROR}, found 'y'"),
    # A skipped line is quoted if it could be the missing value,
    (b"n = 2\n1 0.9\n0 0.2\n", 2, f"found '1 0.9'; line 1: 'n = 2': {HEADER_NOTE}"),
    (b"1O\n\n", None, f"{NO_DATA_ERROR}; line 1: '1O': {HEADER_NOTE}"),
    (b"1_0\n", None, f"{NO_DATA_ERROR}; line 1: '1_0': {HEADER_NOTE}"),
    ("\u0663\n".encode(), None, f"{NO_DATA_ERROR}; line 1: '\\u0663': {HEADER_NOTE}"),
    (b"2\ny,p\nNA,NA\n0,0.6\n", None, f"found 1; line 3: 'NA,NA': {NO_TRUTH_NOTE}"),
    # and in no other error.
    (b"Resultados\n3\n1 0.9\n0 0.2\n", None, "expected n = 3 samples, found 2"),
    (b"1\ny p\n1 0.9\n0 0.2\n", 1, TOO_MANY_ERROR.format(1)),
]


class InputTests(unittest.TestCase):
    def test_each_format_gives_the_same_report(self):
        results = map_in_parallel(run_process, EQUIVALENT_INPUTS.values())
        for name, result in zip(EQUIVALENT_INPUTS, results, strict=True):
            with self.subTest(name):
                self.assertEqual(result, SUCCESS)

    def test_the_input_is_utf_8_in_any_locale(self):
        for name in ["BOM", "non-breaking spaces"]:
            result = run_process(EQUIVALENT_INPUTS[name], variables=ASCII_LOCALE)
            self.assertEqual(result, SUCCESS)

    def test_each_invalid_input_gets_its_cause_and_no_report(self):
        results = map_in_parallel(run_with_text, [row[0] for row in INVALID_INPUTS])
        for row, result in zip(INVALID_INPUTS, results, strict=True):
            data, line_number, cause = row
            with self.subTest(data[:40]):
                exit_status, output, error = result
                self.assertEqual((exit_status, output), (1, ""))
                location = f"line {line_number}: " if line_number else "(?!line)"
                pattern = rf"\Aerror: {location}{SHORT_MESSAGE_PATTERN}\n\Z"
                self.assertRegex(error, pattern)
                self.assertEndsWith(error, cause + "\n")
