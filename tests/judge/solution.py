"""Load a solution, with its submission or with the local modules that it imports."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tests.judge.imports import ModuleName, find_imports
from tests.judge.limits import MAX_DEPTH, verify_depth, verify_source_size
from tests.judge.listing import is_submission
from tests.judge.submission import list_submission

MAIN_FILE_NAME = "EP01_03.py"  # The name that the course requires.


class Solution(NamedTuple):
    """The files of a solution, which are in memory only while it is graded."""

    path: Path  # As the command line names it.
    real_path: Path
    files: dict[Path, bytes]  # By path relative to the directory of real_path.
    directories: tuple[Path, ...] = ()  # For the copy, even if they have no file.

    def get_main_path(self) -> Path:
        """Return the key of the main file in files."""
        return Path(self.real_path.name)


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


def collect_sources(real_path: Path) -> dict[Path, bytes]:
    """Return the file at real_path and its local modules, imported transitively."""
    directory = real_path.parent
    # A link at any depth of a submission could expose an outside file.
    should_skip_links = any(map(is_submission, real_path.parents))
    # Any other file may share its directory with a classmate's random.py.
    is_directory_owner = real_path.name == MAIN_FILE_NAME
    files = {}
    resolved_names = set()
    pending_paths = [real_path]
    while pending_paths:
        path = pending_paths.pop()
        relative_path = path.relative_to(directory)
        if relative_path in files:
            continue
        if should_skip_links and path.resolve() != path:
            continue
        verify_source_size(path.stat().st_size)
        source = path.read_bytes()
        files[relative_path] = source
        package = relative_path.parent.parts
        # One part more than MAX_DEPTH is enough to exceed that limit.
        for name in find_imports(source, package, max_length=MAX_DEPTH + 1):
            if name in resolved_names:
                continue
            resolved_names.add(name)
            if is_directory_owner or name[0] not in sys.stdlib_module_names:
                pending_paths += find_module_files(directory, name)
    return files


def load_solution(path: Path) -> Solution:
    """Load the file at path, with the whole submission if it is directly in one.

    Any other file gets only its modules, because it may be in a home directory.
    """
    real_path = path.resolve()
    root = real_path.parent
    files, directories = list_submission(root) if is_submission(root) else ([], [])
    if real_path not in files:
        return Solution(path, real_path, collect_sources(real_path))
    verify_source_size(real_path.stat().st_size)
    return Solution(
        path,
        real_path,
        {file.relative_to(root): file.read_bytes() for file in files},
        tuple(directory.relative_to(root) for directory in directories),
    )
