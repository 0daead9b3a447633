#!/usr/bin/env python3
"""Confusion matrix, precision-recall curve and mAP of a binary classifier.

    $ python3 EP01_03.py < casos/exemplo.txt

The first section is the whole computation, from the counted samples to the report.
The others parse and read the input, add --explain, and run the command.
"""

import io
import os
import stat
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

# ---- Compute: from the samples to the report ----

Sample = tuple[float, float]  # A truth, 0 or 1, and a confidence.
# The count of each distinct sample. The readers round each confidence down to one of
# the thresholds below, so their counts are valid only at those thresholds.
SampleCounts = dict[Sample, int]

MATRIX_THRESHOLD = 0.85
CURVE_THRESHOLDS = (1.00, 0.89, 0.81, 0.71, 0.60, 0.52, 0.39, 0.31, 0.21, 0.09, 0.00)


def divide_or_zero(numerator: float, denominator: float) -> float:
    """Return the quotient, or 0 if denominator is 0."""
    return numerator / denominator if denominator else 0.0


class ConfusionMatrix:
    """Counts and metrics when confidence >= threshold is predicted positive."""

    def __init__(self, counts: SampleCounts, threshold: float) -> None:
        vp = fn = fp = vn = 0
        for (truth, confidence), count in counts.items():
            predicted_positive = confidence >= threshold
            if truth == 1 and predicted_positive:
                vp += count  # True positives.
            elif truth == 1:
                fn += count  # False negatives.
            elif predicted_positive:
                fp += count  # False positives.
            else:
                vn += count  # True negatives.
        self.vp, self.fn, self.fp, self.vn = vp, fn, fp, vn
        self.accuracy = divide_or_zero(vp + vn, sum(counts.values()))
        self.precision = divide_or_zero(vp, vp + fp)
        self.recall = divide_or_zero(vp, vp + fn)
        # From P and S, as the judges expect: the form in counts rounds differently.
        p, s = self.precision, self.recall
        self.f1 = divide_or_zero(2 * p * s, p + s)


class PrecisionRecallCurve:
    """The precision-recall curve from threshold 1.00 down, with no point added."""

    def __init__(self, counts: SampleCounts) -> None:
        self.points = [
            ConfusionMatrix(counts, threshold) for threshold in CURVE_THRESHOLDS
        ]
        self.precisions = [point.precision for point in self.points]
        self.recalls = [point.recall for point in self.points]
        self.monotone = [max(self.precisions[i:]) for i in range(len(self.points))]
        self.areas = [0.0]  # The trapezoid that ends at each point.
        self.ap = 0.0
        for i in range(1, len(self.points)):
            height = (self.monotone[i - 1] + self.monotone[i]) / 2
            area = height * (self.recalls[i] - self.recalls[i - 1])
            self.areas.append(area)
            self.ap += area  # Not sum(), which rounds differently from Python 3.12 on.


def format_values(values: list[float]) -> str:
    """Format values with two decimals, separated by commas."""
    return ", ".join(f"{value:.2f}" for value in values)


def format_report(matrix: ConfusionMatrix, curve: PrecisionRecallCurve) -> str:
    """Format the report that the judges expect."""
    return f"""\
# MÉTRICAS PARA O LIMIAR {MATRIX_THRESHOLD} #
Matriz de Confusão:
VP = {matrix.vp}, FN = {matrix.fn}
FP = {matrix.fp}, VN = {matrix.vn}

Métricas de Avaliação:
Acurácia: {matrix.accuracy:.2f}
Precisão: {matrix.precision:.2f}
Sensibilidade: {matrix.recall:.2f}
F1-Score: {matrix.f1:.2f}

# MÉTRICAS PARA TODOS OS LIMIARES

Precisões: {format_values(curve.precisions)}
Precisões mon.: {format_values(curve.monotone)}
Sensibilidades: {format_values(curve.recalls)}
mAP: {curve.ap:.2f}
"""


# ---- Parse: from one line to n or to a sample ----

MAX_LINE_LENGTH = 1000  # In characters.


class InputError(ValueError):
    """Invalid input. It gets a one-line message instead of a report."""


def has_text(line: str) -> bool:
    """Return whether line has more than whitespace, delimiters and quotes."""
    without_spaces = "".join(line.split())
    return without_spaces.strip('\ufeff\x1a,;"') != ""


def parse_float(cell: str) -> float | None:
    """Return the value of cell, or None if it is not a number."""
    try:  # float() alone would also accept "0_1" and non-ASCII digits.
        return float(cell) if cell.isascii() and "_" not in cell else None
    except ValueError:
        return None


def split_cells(line: str) -> list[str]:
    """Return the cells of line, unquoted and with decimal points.

    >>> split_cells("1;0,97;;"), split_cells('1,"0,97"'), split_cells("1,0,97")
    (['1', '0.97'], ['1', '0.97'], ['1', '0', '97'])
    """
    if len(line) > MAX_LINE_LENGTH:
        limit = f"expected at most {MAX_LINE_LENGTH} characters on a line"
        raise InputError(f"{limit}, found at least {len(line)}")
    if "\0" in line:
        raise InputError(
            "expected UTF-8 text, found a NUL, as in UTF-16 or binary data"
        )
    if '"' in line and line.count('"') % 2 == 0:
        parts = line.split('"')  # The parts at odd indexes are inside quotes.
        parts[1::2] = [quoted.replace(",", ".") for quoted in parts[1::2]]
        line = "".join(parts)
    # Treat a byte order mark and a DOS end-of-file mark as whitespace.
    text = line.replace("\ufeff", " ").replace("\x1a", " ")
    single_spaced = " ".join(text.split())
    text = single_spaced.rstrip(", ")
    single_cell = text.replace(",", ".")
    if "\t" in line and parse_float(single_cell) is not None:
        return [single_cell]  # A spreadsheet's "0,1", next to an empty cell.
    return split_on_delimiter(text)


def split_on_delimiter(text: str) -> list[str]:
    """Split single-spaced text at its highest-priority delimiter, and at any space.

    Any remaining comma is a decimal point.
    """
    for delimiter in (";", ", ", " ,", " ", ","):  # In order of priority.
        if delimiter in text:
            break
    text = text.strip(delimiter + " ")
    text = text.replace(delimiter, ";")
    text = text.replace(" ;", ";").replace("; ", ";")  # These spaces are padding.
    text = text.replace(" ", ";")
    text = text.replace(",", ".")
    return text.split(";")


def parse_n(line: str) -> int:
    """Return n, the number of samples, from line."""
    text = " ".join(split_cells(line))
    n = parse_float(text)  # Several cells do not parse as one number.
    if n is None or n < 0 or not n.is_integer():
        raise InputError(
            "expected the number of samples first, an integer n >= 0 "
            f"alone on its line, found {text!a:.30}"
        )
    return int(n)


@lru_cache(maxsize=4096)
def parse_sample(line: str) -> Sample:
    """Return the truth and the confidence on line.

    >>> parse_sample("1 0.88")
    (1.0, 0.88)
    """
    cells = split_cells(line)
    if len(cells) != 2:
        raise InputError(f"expected 2 values, truth and confidence, found {len(cells)}")
    truth, confidence = parse_float(cells[0]), parse_float(cells[1])
    if truth not in (0, 1):
        raise InputError(f"expected a truth of 0 or 1 first, found {cells[0]!a:.30}")
    # A confidence of "01" comes from a mistyped "0.1", or from the line "0,01".
    lacks_decimal_point = cells[1].isdigit() and len(cells[1]) > 1
    if confidence is None or lacks_decimal_point or not 0 <= confidence <= 1:
        raise InputError(f"expected a confidence from 0 to 1, found {cells[1]!a:.30}")
    return truth, confidence


# ---- Read: the functions that both readers share ----

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

# Characters for each read. A line that a read truncates is over the length limit.
BLOCK_SIZE = 256 * MAX_LINE_LENGTH
ALL_THRESHOLDS = sorted((MATRIX_THRESHOLD, *CURVE_THRESHOLDS), reverse=True)


def round_down_to_threshold(sample: Sample) -> Sample:
    """Replace the confidence of sample with the highest threshold that it reaches.

    This changes no prediction, and it bounds the number of distinct samples.
    """
    truth, confidence = sample
    for threshold in ALL_THRESHOLDS:
        if confidence >= threshold:
            return truth, threshold
    return truth, 0.0


def read_stream_lines(stream: io.TextIOBase) -> Iterator[str]:
    """Yield the lines of stream. Stop at the first EOF: a terminal sends only one."""
    line = "\n"
    while line.endswith("\n"):
        line = stream.readline(BLOCK_SIZE)
        yield line


def enumerate_nonblank_lines(lines: Iterator[str]) -> Iterator[tuple[int, str]]:
    """Yield each line that has text, with its line number."""
    for line_number, line in enumerate(lines, start=1):
        if has_text(line):
            yield line_number, line.rstrip("\n")


def format_line_error(line_number: int, line: str, message: object) -> str:
    """Prefix message with line_number and with line, truncated and in ASCII."""
    return f"line {line_number}: {line!a:.60}: {message}"


def parse_line(parse: Callable[[str], "T"], line_number: int, line: str) -> "T":
    """Return parse(line). If that raises InputError, add the line to its message."""
    try:
        return parse(line)
    except InputError as error:
        raise InputError(format_line_error(line_number, line, error)) from None


# ---- Read a file: up to EOF, and an invalid line is fatal ----

MAX_HEADER_LINES = 100  # A header must be within this many lines of the start.


def read_file(stream: io.TextIOBase) -> SampleCounts:
    """Count the samples of a file or a pipe, which must have exactly n."""
    lines = enumerate_nonblank_lines(read_stream_lines(stream))
    n, n_line_number, n_line = find_n(lines)
    line_number, block, header_note = find_first_sample(lines)
    counts: SampleCounts = defaultdict(int)
    total = 0
    while block:
        line_number = count_block(block, line_number, counts)
        total = sum(counts.values())
        if total > n:
            message = f"read as n = {n}, but the input has more samples"
            raise InputError(format_line_error(n_line_number, n_line, message))
        block = stream.read(BLOCK_SIZE) + stream.readline(BLOCK_SIZE)
    if total < n:
        raise InputError(f"expected n = {n} samples, found {total}{header_note}")
    return counts


def parse_cell_values(line: str) -> set[float | None]:
    """Return the values of the non-empty cells of line, with None for a non-number."""
    try:
        return {parse_float(cell) for cell in split_cells(line) if cell}
    except InputError:
        return set()  # A line that cannot be split has no cells.


def has_non_numeric_cell(line: str) -> bool:
    """Return whether some cell of line is not a number, as in a header above n."""
    return None in parse_cell_values(line)


def has_only_non_numeric_cells(line: str) -> bool:
    """Return whether line has cells and none is a number, as in a header below n."""
    return parse_cell_values(line) == {None}


def find_n(lines: Iterator[tuple[int, str]]) -> tuple[int, int, str]:
    """Skip the headers, and return n with the number and the text of its line."""
    header_note = ""  # It quotes the last header, which may be a mistyped n.
    for line_number, line in lines:
        if has_non_numeric_cell(line) and line_number <= MAX_HEADER_LINES:
            reason = "skipped as a header"
            header_note = "; " + format_line_error(line_number, line, reason)
        else:
            try:
                n = parse_line(parse_n, line_number, line)
            except InputError as error:
                raise InputError(f"{error}{header_note}") from None
            return n, line_number, line
    raise InputError(f"expected the number of samples, found no data{header_note}")


def find_first_sample(lines: Iterator[tuple[int, str]]) -> tuple[int, str, str]:
    """Skip the headers, and return the next line's number and text, and a note.

    The note quotes the last header, which may be a mistyped sample.
    At EOF, the text is empty.
    """
    header_note = ""
    for line_number, line in lines:
        if not has_only_non_numeric_cells(line):
            return line_number, line + "\n", header_note
        reason = "skipped, with no truth (0 or 1)"
        header_note = "; " + format_line_error(line_number, line, reason)
        if line_number > MAX_HEADER_LINES:
            message = f"found no sample in the first {MAX_HEADER_LINES} lines"
            raise InputError(message + header_note)
    return 0, "", header_note


def count_block(block: str, first_line_number: int, counts: SampleCounts) -> int:
    """Add the samples in block to counts, and return the next line number."""
    lines = truncate_confidences(block).split("\n")
    for line, count in Counter(lines).items():  # Equal lines are parsed once.
        try:
            sample = parse_sample(line)
        except InputError:
            if not has_text(line):
                continue
            # Parse the line as it was written, so that the error has all its digits.
            index = lines.index(line)
            original_line = block.split("\n")[index]
            sample = parse_line(parse_sample, first_line_number + index, original_line)
        counts[round_down_to_threshold(sample)] += count
    return first_line_number + len(lines) - 1


# ---- Truncate: for speed only, drop the digits that change no prediction ----


def has_at_most_two_decimals(threshold: float) -> bool:
    """Return whether two decimals represent threshold exactly."""
    return threshold == round(threshold, 2)


def truncate_confidences(block: str) -> str:
    """Truncate the confidences in block, so that fewer of its lines are distinct.

    "1 0.87654" is equivalent to "1 0.87" if no threshold has more than two decimals.
    """
    if not all(map(has_at_most_two_decimals, ALL_THRESHOLDS)):
        return block
    *first_lines, _ = block.split("\n", 2500)
    if len(set(first_lines)) <= 1000:
        return block  # Few lines are distinct, so truncation would save no time.
    block = remove_extra_digits(block, prefix="0[.,][0-9][0-9]", exponent="")
    # Only after a point: in "1,8499e-01", the comma is the delimiter.
    negative_exponent = "[eE]-0?[1-9][0-9]?"
    return remove_extra_digits(block, "[0-9][.][0-9]", negative_exponent)


def remove_extra_digits(block: str, prefix: str, exponent: str) -> str:
    """In each number that ends a line, remove the digits between the two patterns."""
    import re  # Imported here, because it would slow the start on small inputs.

    # The pattern must not match a line over the limit. It spans at most 5 * max_repeat.
    max_repeat = MAX_LINE_LENGTH // 6
    padding = r"[ \t\xa0,;]"
    # Quotes only in empty pairs: a comma between them would be a decimal point.
    empty_cells = rf'(?:{padding}|""){{1,{max_repeat}}}'
    # Padding alone is tried first, because that is the usual end and much faster.
    line_end = rf"{padding}{{0,{max_repeat}}}(?:\n|{empty_cells}\n)"
    pattern = re.compile(
        rf'(\n.{{1,{max_repeat}}}?{padding}"?{prefix})'  # split() keeps this group.
        # Skip runs of nine 9s: float() rounds 0.84999999999999998 up to 0.85.
        r"(?!999999999)"
        rf"[0-9]{{2,{max_repeat}}}"  # The digits to remove. One would save no time.
        rf'(?={exponent}"?{line_end})'
    )
    if not pattern.search(block[:2000]):
        return block  # No match in the first lines, so a full scan would waste time.
    return "".join(pattern.split(block))


# ---- Read interactively: up to sample n, and an invalid line can be retyped ----

# An input() built on readline() never raises EOFError: at EOF, it always returns "".
MAX_CONSECUTIVE_EMPTY_INPUTS = 1000


def read_interactively(
    input_lines: Iterator[str], pending_input: Iterable[str]
) -> SampleCounts:
    """Count the samples in input_lines. After sample n, pending_input must be blank."""
    lines = enumerate_nonblank_lines(input_lines)
    n = read_value(lines, parse_n, "the number of samples")
    counts: SampleCounts = defaultdict(int)
    for i in range(n):
        sample = read_value(lines, parse_sample, f"sample {i + 1} of {n}")
        counts[round_down_to_threshold(sample)] += 1
    if any(map(has_text, pending_input)):
        raise InputError(f"expected n = {n} samples, found more")
    return counts


def read_value(
    lines: Iterator[tuple[int, str]], parse: Callable[[str], "T"], description: str
) -> "T":
    """Parse lines until one is valid, and print an error for each invalid one."""
    for line_number, line in lines:
        try:
            return parse_line(parse, line_number, line)
        except InputError as error:
            print_error(f"{error}; waiting for {description}")
    raise InputError(f"expected {description}, found the end of the input")


def read_pending_input(stream: io.TextIOBase) -> Iterator[str]:
    """Yield the pasted lines that are still unread, which the shell would execute.

    This is a generator, so it reads when it is iterated, not when it is called.
    """
    if os.name == "posix":
        os.set_blocking(stream.fileno(), False)
        try:
            text = stream.read(BLOCK_SIZE)
        finally:  # The shell shares this terminal.
            os.set_blocking(stream.fileno(), True)
        yield text


def read_host_lines(pending_lines: deque[str]) -> Iterator[str]:
    """Yield the lines from input(). Those of a paste are queued in pending_lines."""
    empty_count = 0
    while empty_count < MAX_CONSECUTIVE_EMPTY_INPUTS:
        try:
            text = input()
        except (EOFError, StopIteration):  # A mock input() raises the second.
            return
        empty_count = 0 if text else empty_count + 1
        text = text.rstrip("\n")  # readline() keeps the newline.
        pending_lines.extend(text.split("\n"))
        while pending_lines:
            yield pending_lines.popleft()


# ---- Explain: the table and the plot of --explain ----

TABLE_HEADER = ["threshold", "VP", "FN", "FP", "VN", "prec.", "mono.", "recall", "area"]


def format_threshold(threshold: float) -> str:
    """Format threshold with two decimals, or with all of them if it has more."""
    return f"{threshold:.2f}" if has_at_most_two_decimals(threshold) else str(threshold)


def format_table(curve: PrecisionRecallCurve) -> str:
    """Format a row for each point of curve, with its counts, ratios and area."""
    rows = [TABLE_HEADER]
    for i, point in enumerate(curve.points):
        row = [format_threshold(CURVE_THRESHOLDS[i]).ljust(len(TABLE_HEADER[0]))]
        row += [str(count) for count in (point.vp, point.fn, point.fp, point.vn)]
        row += [f"{x:.2f}" for x in (point.precision, curve.monotone[i], point.recall)]
        row += [f"{curve.areas[i]:.4f}"]
        rows.append(row)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    lines.append(f"sum (mAP) {curve.ap:.4f}".rjust(len(lines[0])))
    return "\n".join(lines)


def interpolate_value(values: list[float], i: int, step: int) -> float:
    """Return the value at step / 50 of the way from values[i - 1] to values[i]."""
    return values[i - 1] + (values[i] - values[i - 1]) * step / 50


def render_plot(curve: PrecisionRecallCurve) -> str:
    """Plot precision against recall, at 0.1 per row and 0.02 per column."""
    symbols = {}
    for i in range(1, len(curve.points)):
        for step in range(51):
            x = round(50 * interpolate_value(curve.recalls, i, step))
            y = round(10 * interpolate_value(curve.monotone, i, step))
            symbols[x, y] = "*"
            if curve.areas[i]:
                for lower_y in range(y):
                    symbols.setdefault((x, lower_y), ":")
    for point in curve.points:
        symbols[round(50 * point.recall), round(10 * point.precision)] = "o"
    rows = ""
    for y in reversed(range(11)):
        row = "".join(symbols.get((x, y), " ") for x in range(51))
        rows += f"{y / 10:4.1f} |{row.rstrip()}\n"
    return f"""precision
{rows}      +---------+---------+---------+---------+---------+ recall
     0.0       0.2       0.4       0.6       0.8       1.0

o raw point   * monotone curve   : counted area
No area is counted left of the first point, at recall {curve.recalls[0]:.2f}."""


# ---- Run: streams, arguments and exit status ----

HELP = """\
Confusion matrix, precision-recall curve and mAP of a binary classifier.

usage: python3 EP01_03.py [--explain] < data.txt

--explain adds a table of the thresholds and a plot of the curve to the report.
The input, piped or typed with no prompt, is the number of samples, n, and then
n lines, each with a truth (0 or 1) and a confidence (0 to 1). For example:
    2
    1 0.90
    0 0.62
"""
# A standard stream is None if its file descriptor is closed.
STANDARD_STREAM_TYPES = (io.TextIOWrapper, type(None))


def print_error(message: object) -> None:
    """Print message on standard error."""
    if sys.stderr:  # With file=None, print() would write on standard output.
        print("error:", message, file=sys.stderr)


def is_input_replaced() -> bool:
    """Return whether another program has replaced the built-in input()."""
    return repr(input) != "<built-in function input>"


def is_input_from_host() -> bool:
    """Return whether a notebook, an editor or a grader requires reading by input()."""
    # The stdin of IDLE or Thonny, like any other custom file object, is read line by
    # line, so the script never reads past sample n there.
    if type(sys.stdin) not in (*STANDARD_STREAM_TYPES, io.StringIO):
        return True
    is_input_readline = sys.stdin is not None and input == sys.stdin.readline
    return is_input_replaced() and not is_input_readline


def is_hosted() -> bool:
    """Return whether a host program has replaced input(), stdin or stdout."""
    return (
        is_input_replaced()
        or sys.stdin is not sys.__stdin__
        or sys.stdout is not sys.__stdout__
        or type(sys.stdin) not in STANDARD_STREAM_TYPES
        or type(sys.stdout) not in STANDARD_STREAM_TYPES
    )


def configure_stdin(stdin: io.TextIOWrapper) -> None:
    """Make the process's own stdin blocking, and decode it as UTF-8 in any locale."""
    if os.name == "posix":
        # A non-blocking read with no data would look like EOF.
        os.set_blocking(0, True)
    try:
        stdin.reconfigure(encoding="utf-8", errors="replace", newline=None)
    except io.UnsupportedOperation:
        pass  # The host program has already read from stdin, so keep its encoding.


def open_stdin() -> io.TextIOBase:
    """Return stdin as a text stream with universal newlines."""
    stdin: io.TextIOWrapper = sys.stdin  # type: ignore[assignment]
    if stdin is None or stdin.closed:
        raise InputError("standard input is closed")
    if isinstance(stdin, io.StringIO):
        return io.StringIO(stdin.read(), newline=None)
    if stdin is sys.__stdin__:
        configure_stdin(stdin)
    return stdin


def is_pycharm_window() -> bool:
    """Return whether stdin is PyCharm's Run window, an interactive pipe with no EOF."""
    if "PYCHARM_HOSTED" not in os.environ or sys.stdin is not sys.__stdin__:
        return False
    return not stat.S_ISREG(os.fstat(0).st_mode)


def read_input() -> SampleCounts:
    """Count the samples of the input, with the reader for its source."""
    if is_input_from_host():
        pending_lines: deque[str] = deque()
        return read_interactively(read_host_lines(pending_lines), pending_lines)
    stdin = open_stdin()
    if stdin.isatty() or is_pycharm_window():
        # Not input(): at a terminal, it drops the last digit of a line ended by Ctrl-D.
        return read_interactively(read_stream_lines(stdin), read_pending_input(stdin))
    return read_file(stdin)


def build_output(options: list[str]) -> str:
    """Return the help or the report. --explain appends the table and the plot."""
    if "-h" in options or "--help" in options:
        return HELP
    counts = read_input()
    matrix = ConfusionMatrix(counts, MATRIX_THRESHOLD)
    curve = PrecisionRecallCurve(counts)
    text = format_report(matrix, curve)
    if "--explain" in options:
        text += f"\n{format_table(curve)}\n\n{render_plot(curve)}\n"
    return text


def write_utf_8(text: str) -> None:
    """Write text to file descriptor 1, after any output that sys.stdout buffers."""
    if sys.stdout:
        sys.stdout.flush()
    # Not through sys.stdout: it follows the locale, and retries a failed write.
    with os.fdopen(1, "wb", closefd=False) as stdout:
        stdout.write(text.encode())


def main() -> int:
    """Run the command and return its exit status."""
    options = sys.argv[1:]
    for option in options:
        # A host has arguments of its own.
        if option not in ("-h", "--help", "--explain") and not is_hosted():
            advice = "use python3 EP01_03.py < data.txt"
            print_error(f"unrecognized argument {option!a:.60}; {advice}")
            return 2
    try:
        text = build_output(options)
        if is_hosted():
            print(text, end="", flush=True)
        else:
            write_utf_8(text)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except (InputError, OSError, UnicodeError) as error:
        print_error(error)
        return 1
    return 0


if __name__ == "__main__":
    exit_status = main()
    if exit_status:  # Only on failure: a notebook shows any exit as an error.
        sys.exit(exit_status)
