"""The functions of the interactive reader."""

import os
import unittest
from unittest.mock import Mock

import EP01_03 as script


class InteractiveTests(unittest.TestCase):
    def test_a_valid_line_is_parsed_once(self):
        parse = Mock(return_value=7)
        self.assertEqual(script.read_value(iter([(1, "x")]), parse, "n"), 7)
        parse.assert_called_once_with("x")

    @unittest.skipUnless(hasattr(os, "openpty"), "no pseudo-terminals")
    def test_an_exception_in_the_last_read_leaves_the_terminal_blocking(self):
        controller, device = os.openpty()
        self.addCleanup(os.close, controller)
        self.addCleanup(os.close, device)

        def interrupt_read(size):
            self.assertFalse(os.get_blocking(device))
            raise KeyboardInterrupt

        stream = Mock(fileno=lambda: device, read=interrupt_read)
        with self.assertRaises(KeyboardInterrupt):
            list(script.read_pending_input(stream))
        self.assertTrue(os.get_blocking(device))
