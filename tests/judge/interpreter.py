"""Resolve the Python interpreter that runs the solutions."""

import ast
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

PROBE_TIMEOUT_SECONDS = 30
# The probe imports only modules that are already loaded, so no student's file can run.
PROBE_SOURCE = """\
import site, sys
print(repr((sys.executable, site.USER_BASE, [sys.prefix, sys.base_prefix], sys.path)))
"""
# The variables that tell Python where it and its packages are installed.
INSTALLATION_VARIABLES = ("PYTHONHOME", "PYTHONNOUSERSITE", "PYTHONUSERBASE")


class Interpreter(NamedTuple):
    executable: str
    user_base: str  # The root of the user's site-packages.
    library_paths: list[Path]  # What it reads to start and to import packages.


def run_probe(command: str) -> subprocess.CompletedProcess[str]:
    """Run PROBE_SOURCE with command, without settings such as PYTHONPATH."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("PYTHON") or name in INSTALLATION_VARIABLES
    }
    return subprocess.run(
        [command, "-c", PROBE_SOURCE],
        env={**environment, "PYTHONIOENCODING": "utf-8"},
        input="",
        capture_output=True,
        encoding="utf-8",
        errors="backslashreplace",
        timeout=PROBE_TIMEOUT_SECONDS,
    )


def parse_probe(probe: subprocess.CompletedProcess[str]) -> Interpreter:
    """Return the interpreter that probe describes, or raise ValueError."""
    try:
        last_line = probe.stdout.splitlines()[-1]
        executable, user_base, prefixes, sys_path = ast.literal_eval(last_line)
    except (IndexError, SyntaxError, TypeError, ValueError):
        lines = probe.stderr.strip().splitlines() or ["it is not a Python interpreter"]
        cause = lines[-1] if lines[0].startswith("Traceback") else lines[0]
        raise ValueError(cause) from None
    # Not a whole prefix: a virtual environment can share its root with other files.
    names = ("bin", "lib", "lib64", "pyvenv.cfg")
    paths = [Path(prefix, name) for prefix in prefixes for name in names]
    paths += [Path(entry) for entry in (executable, *sys_path) if entry]
    return Interpreter(executable, user_base or "", paths)


def resolve_interpreter() -> Interpreter:
    """Return the Python that EP01_03_PYTHON names, or else the current one."""
    command = os.environ.get("EP01_03_PYTHON") or sys.executable
    try:
        # Ask it for its path: a pyenv shim depends on the working directory.
        return parse_probe(run_probe(command))
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise ValueError(f"EP01_03_PYTHON: cannot run {command}: {error}") from None
