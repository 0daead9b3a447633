"""Serialize samples, in the formats in which programs write them."""

from string import Formatter
from typing import NamedTuple


class RowFormat(NamedTuple):
    """How a sample is written. The defaults give "1 0.8765432109876"."""

    template: str = "{} {}"  # For str.format(truth, confidence).
    decimal_mark: str = "."

    def format_row(self, sample):
        """Return the line for sample."""
        return self.template.format(*sample).replace(".", self.decimal_mark) + "\n"

    def parse_template(self):
        """Return the delimiter before the confidence, and its format specification."""
        _, confidence_field, *_ = Formatter().parse(self.template)
        delimiter, _, specification, _ = confidence_field
        return delimiter, specification

    def round_samples(self, samples):
        """Return samples with only the digits that their rows have."""
        _, specification = self.parse_template()
        return [(truth, float(format(x, specification))) for truth, x in samples]


# The usual formats of long confidences.
ROW_FORMATS = {
    "`repr`": RowFormat(),
    "6 decimals": RowFormat("{} {:.6f}"),
    "`1;0,876543`": RowFormat("{};{:.6f}", ","),
    "`1, 0.876…`": RowFormat("{}, {}"),
    "`1.000000 0.876543`": RowFormat("{:f} {:f}"),
    "`1.0<TAB>0.876…`": RowFormat("{:.1f}\t{}"),
    "columns padded on the left": RowFormat("{:>4} {:>24}"),
    "columns padded on the right": RowFormat("{:<4} {:<24}"),
    "a trailing space": RowFormat("{} {} "),
    "a trailing `;`": RowFormat("{};{};"),
    "quoted cells": RowFormat('"{}","{}"'),
    "an empty quoted cell": RowFormat('"{}","{}",""'),
    '`1,"0,876…"`': RowFormat('{},"{}"', ","),
    "a blank line after each row": RowFormat("{} {}\n"),
    "`\\r\\r\\n`": RowFormat("{} {}\r\r"),
    "`8.76…E-01`": RowFormat("{} {:.15E}"),
    "`numpy.savetxt`": RowFormat("{:.18e} {:.18e}"),
}


def serialize_lines(row_count, samples, row_format):
    """Yield the lines of an input file. samples may be an iterator."""
    yield f"{row_count}\n"
    yield from map(row_format.format_row, samples)


def serialize_samples(samples, template="{} {}", decimal_mark="."):
    """Return the list samples as the bytes of an input file."""
    lines = serialize_lines(len(samples), samples, RowFormat(template, decimal_mark))
    return "".join(lines).encode()


def serialize_in_random_format(random, samples):
    """Return samples as an input file in a random mix of the accepted formats."""

    def format_line(*cells):
        delimiter = random.choice([*" \t\xa0,;", "  ", ", ", " ,", " , ", "; "])
        quote = random.choice(["", "", '"'])
        if len(cells) == 2 and (quote or delimiter != ",") and random.random() < 0.5:
            cells = [cell.replace(".", ",") for cell in cells]
        text = delimiter.join(quote + cell + quote for cell in cells)
        text += (delimiter + 2 * quote) * random.choice([0, 0, 1, 3])
        # "\t0,1" would be one cell.
        tab = "" if delimiter == "," and "." not in text else "\t"
        return random.choice(["", " ", tab]) + text + random.choice(["", *" \xa0\x1a"])

    def choose_lines(*lines):
        return random.choices(lines, k=random.choice([0, 0, 1, 2]))

    names = ["verdade;confiança", '"y" "p"', "# y,p", "04/01/2027 10:30", ""]
    headers = [*names, "Detector de moedas, teste 2", "0 = negativo, 1 = positivo"]
    lines = choose_lines(*headers)
    lines += [format_line(str(len(samples))), *choose_lines(*names)]
    for truth, confidence in samples:
        label = format(truth, random.choice(["d", ".1f", ".1e"]))
        score = format(confidence, random.choice(["", ".17g", ".18e", ".17E", ".60f"]))
        lines.append(format_line(label, score))
        lines += choose_lines("", " ", ";", ",,", '"",""', "\t")
    line_ending = random.choice(["\n", "\r\n", "\r"])
    text = line_ending.join(lines) + random.choice(["", line_ending])
    return text.encode(random.choice(["utf-8", "utf-8-sig"]))
