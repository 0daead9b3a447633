"""Seeded properties of the computation, and the examples in the docstrings."""

import doctest
import unittest
from random import Random

import EP01_03 as script
from tests import reference
from tests.helpers.formats import serialize_samples
from tests.helpers.samples import generate_boundary_samples, run_in_process


class MetricTests(unittest.TestCase):
    def test_the_report_agrees_with_the_reference(self):
        random = Random(103)
        for index in range(500):
            samples = generate_boundary_samples(random, index % 25)
            actual = run_in_process(serialize_samples(samples))
            self.assertEqual(actual, reference.format_report(samples), samples)


def load_tests(loader, tests, pattern):
    tests.addTests(doctest.DocTestSuite(script))
    return tests
