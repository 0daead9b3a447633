"""List a VPL submission, within its limits."""

import stat
from collections.abc import Iterator
from pathlib import Path

from tests.judge.limits import verify_depth, verify_submission_size
from tests.judge.listing import is_ordinary_directory, iterate_children


def walk_submission(directory: Path, depth: int = 1) -> Iterator[Path]:
    """Yield the paths under directory. Skip links, which could expose other files."""
    for child in iterate_children(directory):
        mode = child.lstat().st_mode  # Path.is_dir would hide a PermissionError.
        if stat.S_ISLNK(mode):
            continue
        verify_depth(depth)
        yield child
        if stat.S_ISDIR(mode):
            yield from walk_submission(child, depth + 1)


def list_submission(directory: Path) -> tuple[list[Path], list[Path]]:
    """Return the sorted files and directories under directory, or raise LimitError."""
    files, directories = [], []
    byte_count = 0
    for path in walk_submission(directory):
        if path.is_file():
            files.append(path)
            byte_count += path.stat().st_size
            verify_submission_size(len(files), byte_count)
        elif is_ordinary_directory(path):
            directories.append(path)
    return sorted(files), sorted(directories)
