"""Kill the processes that a solution leaves outside of its process group."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.judge.linux import set_subreaper


def find_child_pids() -> set[int]:
    """Return the IDs of the children of this process."""
    child_pids = set()
    for directory in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # The process may have exited.
            # The fields are: pid (command name) state parent_pid ...
            fields = (directory / "stat").read_bytes().rpartition(b")")[2].split()
            if int(fields[1]) == os.getpid():
                child_pids.add(int(directory.name))
    return child_pids


def kill_descendants(earlier_pids: set[int]) -> None:
    """Kill the children that are not in earlier_pids, and their descendants."""
    # Killing an orphan makes orphans of its children.
    while orphan_pids := find_child_pids() - earlier_pids:
        for pid in orphan_pids:
            os.kill(pid, signal.SIGKILL)
        for pid in orphan_pids:
            os.waitpid(pid, 0)


@contextmanager
def kill_orphans_on_exit() -> Iterator[Callable[[], None]]:
    """On Linux, kill every descendant that starts in the block and outlives it.

    Yield a function that does so at once, and that would also kill a running solution.
    """
    if sys.platform != "linux":
        yield lambda: None
        return
    earlier_pids = find_child_pids()  # A notebook's kernel has children of its own.
    set_subreaper(True)
    try:
        yield lambda: kill_descendants(earlier_pids)
    finally:
        kill_descendants(earlier_pids)
        set_subreaper(False)
