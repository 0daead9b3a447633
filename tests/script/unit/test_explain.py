"""The table and the plot of --explain."""

import unittest
from collections import Counter
from random import Random
from unittest.mock import patch

import EP01_03 as script
from tests import reference
from tests.helpers.formats import serialize_samples
from tests.helpers.samples import generate_boundary_samples, run_in_process

HEADER = "threshold VP FN FP VN prec. mono. recall area"


def render_plot_rows(samples):
    """Return the plot's eleven rows, from precision 1.0 down, without the axis."""
    lines = script.render_plot(
        script.PrecisionRecallCurve(Counter(samples))
    ).splitlines()
    return [line.partition("|")[2] for line in lines[1:12]]


class ExplainTests(unittest.TestCase):
    def test_it_follows_the_same_report_within_80_columns(self):
        for samples in [[], [(0, 0.9)], generate_boundary_samples(Random(7), 2000)]:
            output = run_in_process(serialize_samples(samples), "--explain")
            report, _, extra = output.partition(b"\nthreshold ")
            self.assertEqual(report, reference.format_report(samples))
            self.assertIn(b"monotone curve", extra)
            self.assertLessEqual(max(map(len, extra.decode("ascii").splitlines())), 80)

    def test_the_table_agrees_with_the_reference(self):
        random = Random(8)
        for n in range(100):
            samples = generate_boundary_samples(random, n)
            *lists, areas = reference.compute_curve(samples)
            expected = [
                [
                    f"{threshold:.2f}",
                    *map(str, reference.count_outcomes(samples, threshold)),
                    *(f"{value:.2f}" for value in ratios),
                    f"{area:.4f}",
                ]
                for threshold, area, *ratios in zip(
                    reference.THRESHOLDS, [0, *areas], *lists, strict=True
                )
            ]
            text = run_in_process(serialize_samples(samples), "--explain").decode()
            table = text.split("\n\n")[4]
            header, *rows, total = map(str.split, table.splitlines())
            self.assertEqual(header, HEADER.split())
            self.assertEqual(rows, expected)
            self.assertAlmostEqual(float(total[-1]), sum(areas), delta=0.0001)

    def test_edited_thresholds_get_two_decimals_or_all_of_theirs(self):
        with patch.object(script, "CURVE_THRESHOLDS", (1, 0.525, 0.5, 0)):
            rows = script.format_table(script.PrecisionRecallCurve({})).splitlines()[
                1:-1
            ]
        labels = [row.split()[0] for row in rows]
        self.assertEqual(labels, ["1.00", "0.525", "0.50", "0.00"])

    def test_the_table_aligns_eight_digit_counts(self):
        counts = {(truth, c): 40_000_000 for truth in (0, 1) for c in (0.1, 0.9)}
        (width,) = set(
            map(
                len,
                script.format_table(script.PrecisionRecallCurve(counts)).splitlines(),
            )
        )
        self.assertLessEqual(width, 80)

    def test_a_perfect_classifier_leaves_the_left_of_its_first_point_blank(self):
        rows = render_plot_rows([(1, 1.0)] + [(1, 0.9)] * 4)
        self.assertEqual(rows[0], " " * 10 + "o" + "*" * 39 + "o")
        self.assertEqual(rows[1:], [" " * 10 + ":" * 41] * 10)

    def test_raw_points_show_under_the_monotone_curve(self):
        rows = render_plot_rows([(0, 1.0), (1, 0.9)])
        self.assertEqual(rows[5], "*" * 50 + "o")
        self.assertEqual(rows[10], "o" + ":" * 50)

    def test_a_slope_is_drawn_as_a_slope(self):
        rows = render_plot_rows([(1, 0.9), (1, 0.5)] + [(0, 0.5)] * 2)
        last_columns = [len(row) - 1 for row in rows[:6]]
        self.assertEqual(last_columns, sorted(set(last_columns)))
        self.assertEqual(rows[5][-1], "o")

    def test_nothing_is_shaded_where_no_area_is_counted(self):
        for samples in [[], [(0, 0.1), (0, 0.9)], [(1, 1.0), (0, 0.0)]]:
            self.assertNotIn(":", "".join(render_plot_rows(samples)))
