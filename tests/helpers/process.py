"""Run the script as a process: through a pipe, or on a pseudo-terminal."""

import os
import re
import select
import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from tests.judge.interpreter import resolve_interpreter
from tests.judge.paths import PROJECT_ROOT

SCRIPT = PROJECT_ROOT / "EP01_03.py"
INTERPRETER = resolve_interpreter()
PYTHON = INTERPRETER.executable
COMMAND = [PYTHON, str(SCRIPT)]
TIMEOUT_SECONDS = 60  # This limit detects a blocked process, not a slow one.
# PYTHONUNBUFFERED would hide a write that fails only at exit.
UNSET_VARIABLES = ("PYTHONUNBUFFERED", "PYCHARM_HOSTED")
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name not in UNSET_VARIABLES
}
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}

require_linux = unittest.skipUnless(
    sys.platform == "linux", "needs /proc, /dev and ulimit"
)
require_terminal = unittest.skipUnless(hasattr(os, "openpty"), "no pseudo-terminals")


def start_process(*arguments, command=COMMAND, variables=(), **options):
    """Start command, with a pipe for each stream that options does not set."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    environment = ENVIRONMENT | dict(variables)
    return subprocess.Popen([*command, *arguments], env=environment, **pipes | options)


def finish_process(process, data=None):
    """Send data, wait for process, and return (exit status, stdout, stderr)."""
    with process:
        try:
            output, error = process.communicate(data, TIMEOUT_SECONDS)
        finally:
            process.kill()
    return process.returncode, output, error


def run_process(data, *arguments, **options):
    """Run with data on stdin, and return (exit status, stdout, stderr)."""
    return finish_process(start_process(*arguments, **options), data)


def run_with_text(data, *arguments, **options):
    """Call run_process, and decode both streams with LF as the line ending."""
    exit_status, *streams = run_process(data, *arguments, **options)
    return exit_status, *(stream.decode().replace("\r\n", "\n") for stream in streams)


def map_in_parallel(function, items):
    """Return the list of function(item). Each call may wait for its own process."""
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        return list(pool.map(function, items))


def wait_until(condition):
    """Return the first true value of condition(), or fail after the timeout."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"condition is false after {TIMEOUT_SECONDS} seconds")
        time.sleep(0.005)
    return value


def measure_peak_megabytes(path):
    """Return the script's peak resident memory on the file at path, on Linux."""
    # A child's ru_maxrss starts at its parent's size, so the script reports its own.
    code = "import EP01_03 as s; s.main() or print(open('/proc/self/status').read())"
    with open(path, "rb") as file:
        command = [PYTHON, "-c", code]
        _, output, _ = run_process(None, command=command, stdin=file, cwd=PROJECT_ROOT)
    return int(re.search(rb"VmHWM:\s*(\d+)", output)[1]) / 1024


class Terminal:
    """The script with its three streams on one terminal, as Moodle VPL runs it."""

    def __init__(self, data, command=COMMAND):
        import termios

        self.controller, device = os.openpty()
        modes = termios.tcgetattr(device)
        modes[1] &= ~termios.OPOST  # Do not translate the script's newlines.
        modes[3] &= ~termios.ECHO
        termios.tcsetattr(device, termios.TCSANOW, modes)
        # Like a paste, data is pending at the start, up to the terminal's buffer size.
        self.send_input(data[:1000])
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], device)
        self.process = start_process(command=command, **streams)
        os.close(device)
        self.send_input(data[1000:])

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self.controller)

    def send_input(self, data):
        while data:
            data = data[os.write(self.controller, data) :]

    def read_output(self):
        """Return the next output, or b"" once the script has exited."""
        if not select.select([self.controller], [], [], TIMEOUT_SECONDS)[0]:
            raise AssertionError(f"no output and no exit in {TIMEOUT_SECONDS} seconds")
        try:
            return os.read(self.controller, 4096)
        except OSError:  # Linux reports a closed terminal as an I/O error.
            return b""

    def wait_for_exit(self):
        """Return (exit status, the unread output)."""
        output = b"".join(iter(self.read_output, b""))
        return self.process.wait(TIMEOUT_SECONDS), output


def run_on_terminal(data):
    """Type data without sending EOF, and return (exit status, both streams)."""
    with Terminal(data) as terminal:
        return terminal.wait_for_exit()
