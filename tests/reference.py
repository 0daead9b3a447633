"""The reference solution, one threshold at a time. It shares no code with the script.

python3 tests/reference.py < input

It accepts plain input only. check.py rejects any case that this solution fails.
"""

import sys
from contextlib import suppress

Sample = tuple[int, float]  # A truth and a confidence.

THRESHOLDS = [1.00, 0.89, 0.81, 0.71, 0.60, 0.52, 0.39, 0.31, 0.21, 0.09, 0.00]


def compute_ratio(numerator: float, denominator: float) -> float:
    return 0.0 if denominator == 0 else numerator / denominator


def count_outcomes(samples: list[Sample], threshold: float) -> list[int]:
    """Return [VP, FN, FP, VN] at threshold."""
    outcomes = [(truth, confidence >= threshold) for truth, confidence in samples]
    cells = [(1, True), (1, False), (0, True), (0, False)]
    return [outcomes.count(cell) for cell in cells]


def compute_curve(samples: list[Sample]) -> tuple[list[float], ...]:
    """Return the precisions, monotone precisions, recalls and trapezoid areas."""
    matrices = [count_outcomes(samples, threshold) for threshold in THRESHOLDS]
    precisions = [compute_ratio(vp, vp + fp) for vp, _, fp, _ in matrices]
    recalls = [compute_ratio(vp, vp + fn) for vp, fn, _, _ in matrices]
    monotone = list(precisions)
    for i in reversed(range(10)):
        monotone[i] = max(monotone[i], monotone[i + 1])
    areas = [
        (monotone[i] + monotone[i + 1]) / 2 * (recalls[i + 1] - recalls[i])
        for i in range(10)
    ]
    return precisions, monotone, recalls, areas


def format_report(samples: list[Sample]) -> bytes:
    """Return the bytes that the judges expect."""
    vp, fn, fp, vn = count_outcomes(samples, 0.85)
    p, s = compute_ratio(vp, vp + fp), compute_ratio(vp, vp + fn)
    *lists, areas = compute_curve(samples)
    ap = 0.0
    for area in areas:
        ap += area
    names = ["Precisões", "Precisões mon.", "Sensibilidades"]
    lines = [
        "# MÉTRICAS PARA O LIMIAR 0.85 #",
        "Matriz de Confusão:",
        f"VP = {vp}, FN = {fn}",
        f"FP = {fp}, VN = {vn}",
        "",
        "Métricas de Avaliação:",
        f"Acurácia: {compute_ratio(vp + vn, len(samples)):.2f}",
        f"Precisão: {p:.2f}",
        f"Sensibilidade: {s:.2f}",
        f"F1-Score: {compute_ratio(2 * p * s, p + s):.2f}",
        "",
        "# MÉTRICAS PARA TODOS OS LIMIARES",
        "",
        *(
            name + ": " + ", ".join(format(value, ".2f") for value in values)
            for name, values in zip(names, lists, strict=True)
        ),
        f"mAP: {ap:.2f}",
    ]
    return "".join(line + "\n" for line in lines).encode()


def parse_sample(line: str) -> Sample:
    with suppress(ValueError):
        first, second = line.split()
        truth, confidence = int(first), float(second)
        if truth in (0, 1) and 0 <= confidence <= 1:
            return truth, confidence
    raise ValueError(
        f"expected a truth (0 or 1), a space and a confidence (0 to 1), found {line!a}"
    )


def parse_samples(text: str) -> list[Sample]:
    """Return the samples of an input that one input() for each line can read."""
    first, *lines = text.rstrip().split("\n")
    if not first.strip().isdecimal():
        raise ValueError(f"expected n on the first line of the input, found {first!a}")
    n = int(first)
    samples = [parse_sample(line) for line in lines]
    if len(samples) != n:
        raise ValueError(f"expected n = {n} samples, found {len(samples)}")
    return samples


def main() -> None:
    try:
        samples = parse_samples(sys.stdin.read())
    except ValueError as error:
        sys.exit(f"error: {error}")
    sys.stdout.buffer.write(format_report(samples))


if __name__ == "__main__":
    main()
