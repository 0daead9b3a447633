"""The programs that the benchmark compares with the script.

python3 peers.py NumPy|Polars|'input()' DELIMITER DECIMAL_MARK < data

Each prints VP, FN, FP and VN at 0.85 and then at the thresholds of the curve.
"""

import sys

THRESHOLDS = [0.85, 1.00, 0.89, 0.81, 0.71, 0.60, 0.52, 0.39, 0.31, 0.21, 0.09, 0.00]


def count_with_numpy(delimiter, decimal_mark):
    """Count the samples that reach each threshold, for truth 1 and then 0."""
    import numpy as np

    # loadtxt has no decimal comma, and this is faster than a converter.
    rows = (
        sys.stdin
        if decimal_mark == "."
        else sys.stdin.read().replace(decimal_mark, ".").splitlines()
    )
    truth, confidence = np.loadtxt(rows, delimiter=delimiter, skiprows=1, unpack=True)
    classes = confidence[truth == 1], confidence[truth == 0]
    return [[np.count_nonzero(scores >= t) for t in THRESHOLDS] for scores in classes]


def count_with_polars(delimiter, decimal_mark):
    """Return the same counts as count_with_numpy."""
    import polars as pl

    table = pl.read_csv(
        sys.stdin.buffer,
        separator=delimiter,
        decimal_comma=decimal_mark == ",",
        skip_rows=1,
        has_header=False,
        schema={"truth": pl.Float64, "confidence": pl.Float64},
    )
    expressions = [
        ((pl.col("truth") == truth) & (pl.col("confidence") >= t))
        .sum()
        .alias(f"{truth} {t}")
        for truth in (1, 0)
        for t in THRESHOLDS
    ]
    counts = table.select(expressions).row(0)
    return counts[: len(THRESHOLDS)], counts[len(THRESHOLDS) :]


def count_with_input(delimiter, decimal_mark):
    """Return the same counts as count_with_numpy."""
    positives, negatives = [], []
    for _ in range(int(input())):
        truth, confidence = input().replace(decimal_mark, ".").split(delimiter)
        scores = positives if float(truth) == 1 else negatives
        scores.append(float(confidence))
    classes = positives, negatives
    return [[sum(c >= t for c in scores) for t in THRESHOLDS] for scores in classes]


if __name__ == "__main__":
    peers = {
        "NumPy": count_with_numpy,
        "Polars": count_with_polars,
        "input()": count_with_input,
    }
    peer = peers[sys.argv[1]]
    positives, negatives = peer(*sys.argv[2:])
    for vp, fp in zip(positives, negatives, strict=True):
        # Every sample reaches 0.00, the last threshold.
        print(vp, positives[-1] - vp, fp, negatives[-1] - fp)
