"""Execute cells in a real Jupyter kernel."""

import subprocess
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

from tests.helpers.process import ENVIRONMENT, TIMEOUT_SECONDS


@unittest.skipUnless(find_spec("ipykernel"), 'no Jupyter kernel: pip install ".[dev]"')
class JupyterTestCase(unittest.TestCase):
    """The tests of a class share one kernel, which runs in a temporary directory."""

    @classmethod
    def setUpClass(cls):
        from jupyter_client.manager import start_new_kernel

        cls.directory = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        environment = ENVIRONMENT | {"IPYTHONDIR": str(cls.directory / ".ipython")}
        kernel, cls.client = start_new_kernel(
            cwd=str(cls.directory), env=environment, stderr=subprocess.DEVNULL
        )
        cls.addClassCleanup(kernel.shutdown_kernel, now=True)
        cls.addClassCleanup(cls.client.stop_channels)

    def execute_cell(self, code, input_lines=()):
        """Return (stdout, stderr) of a cell that succeeds and reads all input_lines."""
        input_lines, streams = list(input_lines), {"stdout": "", "stderr": ""}

        def record_output(message):
            if message["msg_type"] == "stream":
                streams[message["content"]["name"]] += message["content"]["text"]

        reply = self.client.execute_interactive(
            code,
            allow_stdin=True,
            timeout=TIMEOUT_SECONDS,
            output_hook=record_output,
            stdin_hook=lambda request: self.client.input(input_lines.pop(0)),
        )
        self.assertEqual((reply["content"]["status"], input_lines), ("ok", []))
        return streams["stdout"], streams["stderr"]
