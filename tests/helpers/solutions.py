"""Correct and wrong solutions for the checker's tests, as edits of the reference.

An edit is a dictionary from a substring of the reference's source to its replacement.
"""

from tests.judge.paths import PROJECT_ROOT

REFERENCE = (PROJECT_ROOT / "tests" / "reference.py").read_text("utf-8")

# Substrings of the reference.
READ = "parse_samples(sys.stdin.read())"
COMPARISON = "confidence >= threshold"
MATRIX = "count_outcomes(samples, 0.85)"
DIVISION = "0.0 if denominator == 0 else numerator / denominator"
F1 = "compute_ratio(2 * p * s, p + s)"
MONOTONE = "monotone = list(precisions)"
HEIGHT = "(monotone[i] + monotone[i + 1]) / 2"
WIDTH = "(recalls[i + 1] - recalls[i])"
WRITE = "sys.stdout.buffer.write(format_report(samples))"
TEXT = "format_report(samples).decode()"


def apply_edit(edit):
    """Return the source of the reference with edit applied."""
    source = REFERENCE
    for old, new in edit.items():
        if source.count(old) != 1:
            raise ValueError(
                f"expected one match of {old!r}, found {source.count(old)}"
            )
        source = source.replace(old, new)
    return source


def replace_reader(count, rows):
    """Return the edit that reads n and the rows with these two expressions."""
    return {READ: f"[parse_sample(row) for n in [{count}] for row in {rows}]"}


def transform_report(method_call):
    """Return the edit that prints the report after a call of a str method."""
    return {WRITE: f"print({TEXT}.{method_call})"}


def reorder_curve(points):
    """Return the edit that reorders the curve. In points, POINTS is the list."""
    pairs = points.replace("POINTS", "list(zip(recalls, precisions))")
    return {MONOTONE: f"recalls, precisions = zip(*{pairs}); {MONOTONE}"}


def replace_heights(heights):
    """Return the edit that integrates heights instead of the monotone precisions."""
    return {
        "areas = [": f"heights = {heights}; areas = [",
        HEIGHT: HEIGHT.replace("monotone", "heights"),
    }


N_LINES = "[input() for _ in range(n)]"

CORRECT = {
    "input()": replace_reader("int(input())", N_LINES),
    "asks again until n is positive": replace_reader(
        "next(n for n in map(int, iter(input, None)) if n > 0)", N_LINES
    ),
    "a stable sort by recall": reorder_curve(
        "sorted(POINTS, key=lambda point: point[0])"
    ),
    "sum()": {"ap += area": "ap = sum(areas)"},
    "math.fsum()": {"ap += area": "ap = __import__('math').fsum(areas)"},
    "areas from 0.00 up": {"for area in areas": "for area in reversed(areas)"},
    "F1 from counts": {F1: "compute_ratio(2 * vp, 2 * vp + fp + fn)"},
    "an epsilon as the zero guard": {DIVISION: "numerator / (denominator + 1e-9)"},
    "no guard for n = 0": {
        "compute_ratio(vp + vn, len(samples))": "(vp + vn) / len(samples)"
    },
    "print": {WRITE: f"print({TEXT})"},
    "CRLF": transform_report(r"replace('\n', '\r\n')"),
    "no final newline": {WRITE: f"print({TEXT}.rstrip(), end='')"},
    "a prompt with no digit": replace_reader("int(input('n: '))", N_LINES),
    "a warning with a digit": {WRITE: f"print('warning 1', file=sys.stderr); {WRITE}"},
    "the book's heading": transform_report(r"replace('ARES\n', 'ARES #')"),
    "a negative zero": transform_report("replace(' 0.00', ' -0.00')"),
    "a rule after the report": {WRITE: f"{WRITE}; print('-----')"},
    "other capitals": transform_report("replace('mAP', 'MAP')"),
}

# VPL passes these and the TestSuite fails them. Each has a line of its note.
TESTSUITE_FAILURES = {
    "a prompt with a digit": (
        {WRITE: f"print('Amostra 1: ', end=''); print({TEXT})"},
        "got:      Amostra 1: # MÉTRICAS",
    ),
    "counts without spaces": (
        transform_report("replace(' = ', '=').replace(', FN', ',FN')"),
        "got:      VP=",
    ),
    "F1 Score": (transform_report("replace('F1-', 'F1 ')"), "got:      F1 Score"),
    "the book's heading, and lists joined by a comma": (
        {'", ".join': '",".join', **transform_report(r"replace('ARES\n', 'ARES #')")},
        "got:      Precisões: 0.00,0",
    ),
    "lists joined by a space": (
        {'", ".join': '" ".join'},
        "got:      Precisões: 0.00 0",
    ),
    "a period after the mAP": (transform_report("rstrip() + '.'"), "got:      mAP: "),
    "the report on stderr": (
        {WRITE: f"print({TEXT}, file=sys.stderr)"},
        "printed nothing",
    ),
    "ends with a bare input()": (
        {**replace_reader("int(input())", N_LINES), WRITE: f"{WRITE}; input()"},
        "EOFError",
    ),
    "reads up to the blank line": (
        replace_reader("input()", "iter(input, '')"),
        "EOFError",
    ),
}

# Solutions that crash on an older Python.
CORRECT_FROM_3_12 = {
    "fractions": {
        "import sys\n": "import sys\nfrom fractions import Fraction\n",
        DIVISION: "Fraction(numerator, denominator) if denominator else Fraction(0)",
        "ap = 0.0": "ap = 0",
    },
    "an f-string's own quotes inside it": {"{ap:.2f}": '{format(ap, ".2f")}'},
}

# Solutions with one mistake, by the first case that they fail.
WRONG = {
    "ordinary_samples": {
        "unpacks every line to the end": replace_reader("int(input())", "sys.stdin"),
        "FP and FN swapped": {"(1, False), (0, True)": "(0, True), (1, False)"},
        "VP and VN swapped": {"vp, fn, fp, vn = c": "vn, fn, fp, vp = c"},
        "matrix at 0.50": {MATRIX: "count_outcomes(samples, 0.5)"},
        "matrix at 0.81": {MATRIX: "count_outcomes(samples, 0.81)"},
        "accuracy without VN": {"compute_ratio(vp + vn,": "compute_ratio(vp,"},
        "P and S swapped": {"p, s = ": "s, p = "},
        "F1 as a mean": {F1: "(p + s) / 2"},
        "F1 without the 2": {"2 * p * s": "p * s"},
        "thresholds from 0.00 up": {"in THRESHOLDS": "in THRESHOLDS[::-1]"},
        "monotone from the next point alone": {"reversed(range(10))": "range(10)"},
        "monotone misses the first point": {"(range(10))": "(range(1, 10))"},
        "monotone misses the last point": {"(range(10))": "(range(9))"},
        "monotone overwrites the precisions": {"list(precisions)": "precisions"},
        "area under the raw precisions": replace_heights("precisions"),
        "left rectangles": {HEIGHT: "monotone[i]"},
        "right rectangles": {HEIGHT: "monotone[i + 1]"},
        "first trapezoid missed": {"in areas:": "in areas[1:]:"},
        "last trapezoid missed": {"in areas:": "in areas[:-1]:"},
        "mAP as the mean of 11 precisions": {"ap += area": "ap = sum(lists[1]) / 11"},
        "negative mAP": {"ap += area": "ap -= area"},
        "decimals truncated, not rounded": {
            "format(value,": "format(int(value * 100) / 100,"
        },
        "no trailing zeros": {'format(value, ".2f")': "str(round(value, 2))"},
        "an accent missing": {"Acurácia": "Acuracia"},
        "a wrong accent": {"Acurácia": "Acuràcia"},
        "an accented letter in lower case": transform_report("replace('É', 'é')"),
        "text after the report": {WRITE: f"{WRITE}; print('Fim')"},
        "exit status 3": {WRITE: f"{WRITE}; sys.exit(3)"},
    },
    "equal_recalls_that_must_not_be_sorted": {
        "sorted(points)": reorder_curve("sorted(POINTS)"),
        "sorted from 0.00 up": reorder_curve(
            "sorted(POINTS[::-1], key=lambda p: p[0])"
        ),
        "sorted for the area alone": replace_heights(
            "[m for _, m in sorted(zip(recalls, monotone))]"
        ),
        "sorted and made monotone for the area alone": replace_heights(
            "[max(p for _, p in sorted(zip(recalls, precisions))[i:])"
            " for i in range(11)]"
        ),
    },
    "a_confidence_between_0.85_and_0.89": {
        "matrix at 0.89": {MATRIX: "count_outcomes(samples, 0.89)"},
    },
    "repeated_samples": {
        "samples in a set": {WRITE: f"samples = set(samples); {WRITE}"},
        "samples by confidence": {
            WRITE: f"samples = {{s[1]: s for s in samples}}.values(); {WRITE}"
        },
    },
    "confidences_equal_to_0.85_and_0.00": {
        "> everywhere": {COMPARISON: "confidence > threshold"},
        "> in the matrix": {MATRIX: "count_outcomes(samples, 0.85 + 1e-9)"},
        "> in the curve": {"in THRESHOLDS": "in [t + 1e-9 for t in THRESHOLDS]"},
        "drops the negatives scored 0.00": {
            WRITE: f"samples = [s for s in samples if s != (0, 0)]; {WRITE}"
        },
    },
    "a_positive_scored_1.00": {
        "a point added at recall 0": {"ap = 0.0": "ap = lists[1][0] * lists[2][0]"},
        "mAP 1 if all is correct": {"{ap:.2f}": "{1 if p * s == 1 else ap:.2f}"},
    },
    "no_confidence_reaches_1.00": {
        "no guard for the curve's precision": {
            "compute_ratio(vp, vp + fp) for": "vp / (vp + fp) for"
        },
        "precision 1 at an empty point": {
            "compute_ratio(vp, vp + fp) for": "vp / (vp + fp) if vp + fp else 1 for"
        },
    },
    "only_negatives_reach_0.85": {
        "no guard for F1": {F1: "2 * p * s / (p + s)"},
        "F1 guarded by VP + FP": {F1: "2 * p * s / (p + s) if vp + fp else 0"},
    },
    "no_confidence_reaches_0.85": {
        "no guard for the matrix's precision": {
            "= compute_ratio(vp, vp + fp),": "= vp / (vp + fp),"
        },
    },
    "every_truth_is_0": {
        "no guard for the curve's recall": {
            "compute_ratio(vp, vp + fn) for": "vp / (vp + fn) for"
        },
        "no guard for the matrix's recall": {
            ", compute_ratio(vp, vp + fn)": ", vp / (vp + fn)"
        },
    },
    "every_truth_is_1": {
        "needs a negative": {"ap = 0.0": "ap = 0.0; specificity = vn / (vn + fp)"},
    },
    "a_single_sample": {
        "needs two samples": {"len(samples) != n": "n < 2"},
    },
    "confidences_at_and_just_below_each_threshold": {
        "thresholds in tenths": {
            "in THRESHOLDS": "in [t / 10 for t in range(10, -1, -1)]"
        },
        "0.61 for 0.60": {"0.60": "0.61"},
        "0.51 for 0.52": {"0.52": "0.51"},
    },
    "confidences_with_three_decimals": {
        "confidences rounded": {COMPARISON: "round(confidence, 2) >= threshold"},
    },
    "an_mAP_that_needs_unrounded_ratios": {
        "recalls rounded before the area": {
            WIDTH: "(round(recalls[i + 1], 2) - round(recalls[i], 2))"
        },
        "precisions rounded before the area": {
            "list(precisions)": "[round(p, 2) for p in precisions]"
        },
        "each area rounded": {"ap += area": "ap += round(area, 2)"},
        "every ratio rounded": {
            "numerator / denominator": "round(numerator / denominator, 2)"
        },
    },
    "an_F1_that_needs_unrounded_ratios": {
        "P and S rounded before F1": {
            "    ap = 0.0": "    ap, p, s = 0.0, round(p, 2), round(s, 2)"
        },
    },
}
