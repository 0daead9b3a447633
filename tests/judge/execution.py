"""Run a solution on one input, with a timeout and an output limit."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import IO, NamedTuple

from tests.judge.sandbox import (
    LAUNCH_INPUT,
    Process,
    Sandbox,
    copy_solution,
    open_launcher,
)
from tests.judge.solution import Solution

CASE_TIMEOUT_SECONDS = 5  # As in the TestSuite.
MAX_OUTPUT_BYTES = 256 * 1024  # As in VPL.
POLL_INTERVAL_SECONDS = 0.05
CANNOT_EXECUTE_STATUS = 126  # As in a POSIX shell.


class Run(NamedTuple):
    exit_status: int | None  # None after a timeout.
    output: bytes
    error_output: bytes = b""  # Empty if stderr is merged into output.
    exceeds_output_limit: bool = False


# It takes the input, and subprocess.STDOUT or subprocess.PIPE for stderr.
type Executor = Callable[[bytes, int], Run]


def start_thread(function: Callable[..., None], *arguments: object) -> Thread:
    """Call function in a daemon thread, because an orphan can block a pipe."""
    thread = Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def write_pipe(pipe: IO[bytes], data: bytes) -> None:
    """Write data to pipe and close it, even if nothing reads it."""
    with suppress(OSError), pipe:
        pipe.write(data)


def read_pipe(pipe: IO[bytes] | None, output: bytearray) -> None:
    """Append pipe to output, up to EOF or one byte over the output limit."""
    if pipe:
        with pipe:
            output.extend(pipe.read(MAX_OUTPUT_BYTES + 1))


def collect_output(process: Process, output: bytearray, errors: bytearray) -> None:
    """Read stdout and stderr, until process exits or exceeds the output limit."""
    error_reader = start_thread(read_pipe, process.stderr, errors)
    read_pipe(process.stdout, output)
    if len(output) <= MAX_OUTPUT_BYTES:
        error_reader.join()
        process.wait()


def join_with_timeout(thread: Thread, cancellation: Event) -> None:
    """Wait for thread, for at most the timeout. Raise CancelledError if cancelled."""
    deadline = time.monotonic() + CASE_TIMEOUT_SECONDS
    while not cancellation.is_set():
        thread.join(POLL_INTERVAL_SECONDS)
        if not thread.is_alive() or time.monotonic() >= deadline:
            return
    raise CancelledError


def kill_process_group(process: Process) -> None:
    """Kill process and, on POSIX, the rest of its process group."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def run_process(process: Process, input_data: bytes, cancellation: Event) -> Run:
    """Send input_data to process, and collect its output. It is dead on return."""
    output, errors = bytearray(), bytearray()
    try:
        start_thread(write_pipe, process.stdin, LAUNCH_INPUT + input_data)
        reader = start_thread(collect_output, process, output, errors)
        join_with_timeout(reader, cancellation)
        has_timed_out = reader.is_alive()
    finally:
        kill_process_group(process)
        process.wait()
    return Run(
        exit_status=None if has_timed_out else process.returncode,
        output=bytes(output),
        error_output=bytes(errors),
        exceeds_output_limit=len(output) > MAX_OUTPUT_BYTES,
    )


def replace_path(run: Run, old: Path, new: Path) -> Run:
    """Return run with the path new in place of old, in both streams."""
    paths = os.fsencode(old), os.fsencode(new)
    return run._replace(
        output=run.output.replace(*paths),
        error_output=run.error_output.replace(*paths),
    )


@contextmanager
def open_executor(
    sandbox: Sandbox, solution: Solution, cancellation: Event
) -> Iterator[Executor]:
    """Yield an executor for solution. As on the judges, its runs share one copy."""
    with (
        copy_solution(sandbox, solution) as script,
        open_launcher(sandbox, script) as launch,
    ):

        def execute_copy(input_data: bytes, stderr: int) -> Run:
            try:
                process = launch(stderr)
            except OSError as error:  # An earlier run may have removed the copy.
                run = Run(CANNOT_EXECUTE_STATUS, os.fsencode(str(error)))
            else:
                run = run_process(process, input_data, cancellation)
            return replace_path(run, script.parent, solution.real_path.parent)

        yield execute_copy


def verify_sandbox(sandbox: Sandbox) -> None:
    """Raise ValueError if an empty program fails, as every solution then would."""
    path = Path("empty.py")
    with open_executor(sandbox, Solution(path, path, {path: b""}), Event()) as execute:
        run = execute(b"", subprocess.STDOUT)
    if run.exit_status != 0:
        cause = run.output.decode(errors="backslashreplace").strip() or "no output"
        raise ValueError(
            f"{sandbox.interpreter.executable} fails in the sandbox "
            f"(--no-sandbox turns it off): {cause}"
        )
