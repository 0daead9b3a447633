"""A solution is loaded in its worker, and stays in memory only while it runs."""

import threading
import tracemalloc
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from unittest.mock import patch

from tests.helpers.checker import CheckerTestCase
from tests.helpers.solutions import REFERENCE
from tests.judge import imports

NOTEBOOK_BYTES = 3_000_000


class MemoryTests(CheckerTestCase):
    def test_two_workers_hold_two_submissions_of_a_class(self):
        for index in range(8):
            submission = f"class/{index}/2027-01-05-10-00-00"
            self.write_file(f"{submission}/EP01_03.py", REFERENCE)
            self.write_file(f"{submission}/EP01_03.ipynb", bytes(NOTEBOOK_BYTES))
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        with patch("os.process_cpu_count", return_value=2):
            exit_status, output, _ = self.check_class("class")
        _, peak_bytes = tracemalloc.get_traced_memory()
        self.assertEqual((exit_status, output.count(": 1/1\n")), (0, 8))
        self.assertLess(peak_bytes, 4 * NOTEBOOK_BYTES)


class WarningTests(unittest.TestCase):
    def test_a_warning_of_the_tokenizer_hides_no_import_even_as_an_error(self):
        with warnings.catch_warnings(action="error"):
            names = imports.find_imports(b"f'\\{1}'\nimport a", (), max_length=9)
            self.assertEqual(list(names), [("a",)])

    def test_workers_do_not_overlap_while_the_warning_filters_are_replaced(self):
        self.enterContext(warnings.catch_warnings())
        expected = list(warnings.filters)
        barrier = threading.Barrier(2)

        def decode_at_barrier(source):
            with suppress(threading.BrokenBarrierError):
                barrier.wait(timeout=0.1)  # Only two overlapping calls pass it.
            return source.decode()

        with (
            patch.object(imports, "decode_source", decode_at_barrier),
            ThreadPoolExecutor(2) as pool,
        ):
            statements = list(pool.map(imports.split_statements, [b"import a"] * 2))
        self.assertEqual(statements, [["import a"]] * 2)
        self.assertTrue(barrier.broken)
        self.assertEqual(warnings.filters, expected)
