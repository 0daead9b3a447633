"""Run a solution on one input, with a timeout and an output limit."""

import os
import signal
import subprocess
import sys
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

TESTSUITE_TIMEOUT_SECONDS = 5
VPL_TIMEOUT_SECONDS = 15  # BIOTES divides 240 seconds among our 16 cases.
MAX_OUTPUT_BYTES = 256 * 1024  # As in VPL.
POLL_INTERVAL_SECONDS = 0.05
CANNOT_EXECUTE_STATUS = 126  # As in a POSIX shell.


class Run(NamedTuple):
    exit_status: int | None  # None after a timeout.
    output: bytes
    error_output: bytes = b""  # Empty if stderr is merged into output.
    exceeds_output_limit: bool = False
    is_restricted: bool = False  # By Landlock and seccomp.
    timeout_seconds: int = 0  # The limit that applied.


# An executor takes the input, subprocess.STDOUT or subprocess.PIPE for stderr, and the
# timeout in seconds.
type Executor = Callable[[bytes, int, int], Run]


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
    """Append pipe to output, as it arrives, up to EOF or past the output limit."""
    if pipe:
        with pipe:
            while len(output) <= MAX_OUTPUT_BYTES:
                if not (chunk := os.read(pipe.fileno(), MAX_OUTPUT_BYTES)):
                    break
                output.extend(chunk)


def collect_output(process: Process, output: bytearray, error_reader: Thread) -> None:
    """Read stdout, until process exits or exceeds the output limit."""
    read_pipe(process.stdout, output)
    if len(output) <= MAX_OUTPUT_BYTES:
        error_reader.join()
        process.wait()


def join_with_timeout(
    thread: Thread, timeout_seconds: int, cancellation: Event
) -> None:
    """Wait at most timeout_seconds for thread. Raise CancelledError if cancelled."""
    # The loop counts intervals, as a clock would run while the checker is suspended.
    for _ in range(round(timeout_seconds / POLL_INTERVAL_SECONDS)):
        if cancellation.is_set():
            raise CancelledError
        thread.join(POLL_INTERVAL_SECONDS)
        if not thread.is_alive():
            return


def kill_process_group(process: Process) -> None:
    """Kill process and, on POSIX, the rest of its process group."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def run_process(
    process: Process, input_data: bytes, timeout_seconds: int, cancellation: Event
) -> Run:
    """Send input_data to process, collect its output, and kill the process."""
    output, errors = bytearray(), bytearray()
    try:
        start_thread(write_pipe, process.stdin, LAUNCH_INPUT + input_data)
        error_reader = start_thread(read_pipe, process.stderr, errors)
        reader = start_thread(collect_output, process, output, error_reader)
        join_with_timeout(reader, timeout_seconds, cancellation)
        has_timed_out = reader.is_alive()
    finally:
        kill_process_group(process)
        process.wait()
    return Run(
        exit_status=None if has_timed_out else process.returncode,
        output=bytes(output),
        error_output=bytes(errors),
        exceeds_output_limit=len(output) > MAX_OUTPUT_BYTES,
        timeout_seconds=timeout_seconds,
    )


def replace_path(run: Run, old: Path, new: Path) -> Run:
    """Return run with the path new in place of old, in both streams."""
    paths = os.fsencode(old), os.fsencode(new)
    # repr() doubles the backslashes of a Windows path.
    quoted_old, quoted_new = (path.replace(b"\\", b"\\\\") for path in paths)

    def replace_in_stream(data: bytes) -> bytes:
        return data.replace(*paths).replace(quoted_old, quoted_new)

    return run._replace(
        output=replace_in_stream(run.output),
        error_output=replace_in_stream(run.error_output),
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

        def execute_copy(input_data: bytes, stderr: int, timeout_seconds: int) -> Run:
            try:
                process = launch(stderr)
            except OSError as error:
                if os.path.isfile(script):
                    raise type(error)(f"cannot start a process: {error}") from None
                # An earlier run has removed or locked its own copy.
                run = Run(CANNOT_EXECUTE_STATUS, os.fsencode(str(error)))
            else:
                run = run_process(process, input_data, timeout_seconds, cancellation)
            run = run._replace(is_restricted=sandbox.readable_paths is not None)
            return replace_path(run, script.parent, solution.real_path.parent)

        yield execute_copy


def verify_sandbox(sandbox: Sandbox) -> None:
    """Raise ValueError if an empty program fails, as every solution then would."""
    path = Path("empty.py")
    solution = Solution(path, path, {path: b""})
    try:
        with open_executor(sandbox, solution, Event()) as execute:
            run = execute(b"", subprocess.STDOUT, TESTSUITE_TIMEOUT_SECONDS)
    except PermissionError as error:  # The shell itself may be denied.
        run = Run(CANNOT_EXECUTE_STATUS, os.fsencode(str(error)))
    if run.exit_status == 0:
        return
    python = sandbox.interpreter.executable
    if run.exit_status is None:
        cause = f"still running after {run.timeout_seconds} seconds"
    else:
        output = run.output.decode(errors="backslashreplace").strip()
        cause = output or f"exit status {run.exit_status}"
    if sandbox.readable_paths is None:
        raise ValueError(f"{python} fails on an empty program: {cause}")
    raise ValueError(
        f"{python} fails in the sandbox (--no-sandbox turns it off): {cause}"
    )
