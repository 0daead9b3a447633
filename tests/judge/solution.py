"""Load a solution, with the modules that it imports from its own directory."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tests.judge.imports import ModuleName, find_imports

MAIN_FILE_NAME = "EP01_03.py"  # The name that the course requires.
# VPL names a submission for its time, so the latest one sorts last.
SUBMISSION_PATTERN = re.compile(r"[0-9]{4}(-[0-9]{2}){5}")
MAX_SOURCE_BYTES = 1024**2
MAX_DEPTH = 32


class LimitError(Exception):
    """A path exceeds MAX_SOURCE_BYTES or MAX_DEPTH. The message names the limit."""


class Solution(NamedTuple):
    """The files of a solution, read before any solution runs and can change them."""

    path: Path  # As the command line names it.
    real_path: Path
    files: dict[Path, bytes]  # By path relative to the directory of real_path.

    def get_main_path(self) -> Path:
        """Return the key of the main file in files."""
        return Path(self.real_path.name)


def is_submission(path: Path) -> bool:
    """Return whether path is a directory that is named as a VPL submission."""
    return bool(SUBMISSION_PATTERN.fullmatch(path.name)) and os.path.isdir(path)


def verify_depth(depth: int) -> None:
    """Raise LimitError for a path that is depth levels below its root, if too many."""
    if depth > MAX_DEPTH:
        raise LimitError(f"more than {MAX_DEPTH} levels deep")


def read_source(path: Path) -> bytes:
    """Return the content of the file at path, or raise LimitError."""
    if path.stat().st_size > MAX_SOURCE_BYTES:
        raise LimitError(f"source file over {MAX_SOURCE_BYTES // 1024**2} MiB")
    return path.read_bytes()


def find_module_files(directory: Path, name: ModuleName) -> Iterator[Path]:
    """Yield the files under directory that an import of name can execute."""
    for depth, part in enumerate(name, start=1):
        verify_depth(depth)
        # The last part is * for "from package import *".
        for pattern in (f"{part}.py", f"{part}/__init__.py"):
            yield from filter(os.path.isfile, directory.glob(pattern))
        directory /= part
        if not os.path.isdir(directory):
            return


def load_solution(path: Path) -> Solution:
    """Read the file at path and the local modules that it imports, transitively."""
    real_path = path.resolve()
    directory = real_path.parent
    # Any other file may share its directory with a classmate's random.py.
    is_directory_owner = real_path.name == MAIN_FILE_NAME or is_submission(directory)
    files = {}
    resolved_names = set()
    pending_paths = [real_path]
    while pending_paths:
        relative_path = pending_paths.pop().relative_to(directory)
        if relative_path in files:
            continue
        source = read_source(directory / relative_path)
        files[relative_path] = source
        package = relative_path.parent.parts
        # One part more than MAX_DEPTH is enough to exceed that limit.
        for name in find_imports(source, package, max_length=MAX_DEPTH + 1):
            if name in resolved_names:
                continue
            resolved_names.add(name)
            if is_directory_owner or name[0] not in sys.stdlib_module_names:
                pending_paths += find_module_files(directory, name)
    return Solution(path, real_path, files)
