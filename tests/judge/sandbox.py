"""Start a solution in isolation: from a copy, with limits, Landlock and seccomp."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tests.judge import landlock, linux, seccomp
from tests.judge.interpreter import INSTALLATION_VARIABLES, Interpreter
from tests.judge.orphans import kill_orphans_on_exit
from tests.judge.policy import build_rules
from tests.judge.solution import Solution

MAX_DATA_BYTES = 1024**3
MAX_FILE_BYTES = 16 * 1024**2

# A shell sets the limits before Python starts: preexec_fn is unsafe with threads.
# ulimit fails if the user's own limit is lower, and then that limit applies.
# The shell then waits for one line, so that the checker decides when Python starts.
LAUNCH_SCRIPT = f"""\
ulimit -d {MAX_DATA_BYTES // 1024} 2>/dev/null
ulimit -f {MAX_FILE_BYTES // 512} 2>/dev/null
read -r line || exit
exec "$@"
"""
LAUNCH_INPUT = b"\n" if sys.platform == "linux" else b""

INHERITED_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "SYSTEMROOT", *INSTALLATION_VARIABLES)
DIRECTORY_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")
FIXED_VARIABLES = {
    "PYTHONUTF8": "1",  # The result must not depend on the locale or the code page.
    "PYTHONIOENCODING": "utf-8",
    "PYTHONUNBUFFERED": "1",  # Keep stdout and stderr in order, as on VPL's terminal.
    "OMP_NUM_THREADS": "1",  # NumPy's buffer for each core counts as data memory.
    "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn would warn that /dev/shm is denied.
    "USER": "student",  # Looking up a network account's name needs a socket.
}

type Process = subprocess.Popen[bytes]
# A launcher takes subprocess.STDOUT or subprocess.PIPE for stderr.
type Launcher = Callable[[int], Process]


class Sandbox(NamedTuple):
    interpreter: Interpreter
    directory: Path  # The parent of the copies.
    readable_paths: list[Path] | None  # None turns Landlock and seccomp off.
    kill_orphans: Callable[[], None]  # Only while no solution is running.


@contextmanager
def create_temporary_directory(parent: Path | None = None) -> Iterator[Path]:
    """Yield the real path of a new directory, and remove the directory afterwards."""
    with TemporaryDirectory("", "ep01_03-", parent, ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()


@contextmanager
def hold_descriptors(paths: set[Path]) -> Iterator[None]:
    """Keep an O_PATH descriptor, which no child inherits, open for each of paths.

    On 9p, the file system of WSL's /mnt/c, a Landlock rule stops matching once nothing
    holds its path open (landlock-lsm/linux#21).
    """
    with ExitStack() as stack:
        for path in paths:
            stack.callback(os.close, os.open(path, os.O_PATH))
        yield


@contextmanager
def open_sandbox(
    interpreter: Interpreter, readable_paths: list[Path] | None
) -> Iterator[Sandbox]:
    """Yield a sandbox. On exit, kill its processes and then remove its files."""
    library_paths = {path.resolve() for path in interpreter.library_paths}
    with (
        hold_descriptors(library_paths.intersection(readable_paths or [])),
        create_temporary_directory() as directory,
        kill_orphans_on_exit() as kill_orphans,
    ):
        yield Sandbox(interpreter, directory, readable_paths, kill_orphans)


@contextmanager
def copy_solution(sandbox: Sandbox, solution: Solution) -> Iterator[Path]:
    """Yield the path of the main file in a temporary copy of solution."""
    with create_temporary_directory(sandbox.directory) as directory:
        for relative_path in solution.directories:
            (directory / relative_path).mkdir(parents=True, exist_ok=True)
        for relative_path, content in solution.files.items():
            path = directory / relative_path
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        yield directory / solution.get_main_path()


def build_environment(interpreter: Interpreter, directory: Path) -> dict[str, str]:
    """Return the environment variables of a solution whose copy is directory."""
    environment = {
        name: value for name, value in os.environ.items() if name in INHERITED_VARIABLES
    }
    environment |= dict.fromkeys(DIRECTORY_VARIABLES, str(directory))
    # The default user base is under HOME, which is now the copy.
    environment["PYTHONUSERBASE"] = interpreter.user_base
    return environment | FIXED_VARIABLES


def spawn_python(interpreter: Interpreter, script: Path, stderr: int) -> Process:
    """Start script in its own session. The process first waits for LAUNCH_INPUT."""
    command = [interpreter.executable, str(script)]
    if sys.platform == "linux":
        command = ["/bin/sh", "-c", LAUNCH_SCRIPT, "sh", *command]
    return subprocess.Popen(
        command,
        cwd=script.parent,
        env=build_environment(interpreter, script.parent),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        start_new_session=True,
    )


def launch_restricted(ruleset: int, launch: Launcher, stderr: int) -> Process:
    """Call launch in a new, restricted thread, which has exited on return.

    The thread shares the solution's Landlock domain, so the solution could signal it.
    """

    def restrict_and_launch() -> Process:
        linux.drop_privileges()
        landlock.restrict_thread(ruleset)
        seccomp.restrict_thread()
        return launch(stderr)

    with ThreadPoolExecutor(max_workers=1) as single_use_executor:
        return single_use_executor.submit(restrict_and_launch).result()


@contextmanager
def open_launcher(sandbox: Sandbox, script: Path) -> Iterator[Launcher]:
    """Yield a launcher for script, the main file of a copy."""
    launch = partial(spawn_python, sandbox.interpreter, script)
    if sandbox.readable_paths is None:
        yield launch
        return
    rules = build_rules(sandbox.readable_paths, script.parent)
    with hold_descriptors({script.parent}), landlock.open_ruleset(rules) as ruleset:
        yield partial(launch_restricted, ruleset, launch)
