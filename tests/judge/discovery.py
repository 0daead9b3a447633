"""Find the solutions that the arguments name, and the students who have none."""

import errno
import os
import stat
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from tests.judge.limits import LimitError, verify_depth
from tests.judge.listing import (
    has_python_suffix,
    is_ordinary_directory,
    is_python_file,
    is_submission,
    iterate_children,
)
from tests.judge.solution import MAIN_FILE_NAME, Solution, load_solution
from tests.judge.submission import list_submission


class SkipReason(StrEnum):
    NO_PYTHON_FILE = "no .py file"
    NOT_PYTHON = "not a .py file"
    BROKEN_LINK = "broken link"
    UNREADABLE = "cannot be read"


class SkippedPath(NamedTuple):
    """A path that may be a student's, but has no solution to run."""

    path: Path
    reason: str  # A SkipReason, or the message of a LimitError.


type Entry = Path | SkippedPath  # A Path is a solution that is not loaded yet.


def get_entry_path(entry: Entry) -> Path:
    """Return the path that the line of entry starts with."""
    return entry.path if isinstance(entry, SkippedPath) else entry


def classify_error(path: Path, error: LimitError | OSError) -> str:
    """Return the reason to skip path, whose search or loading raised error."""
    if isinstance(error, LimitError):
        return str(error)
    if error.errno in (errno.EMFILE, errno.ENFILE):
        raise error  # The checker has no descriptor left, so path is not the cause.
    if os.path.islink(path) and not isinstance(error, PermissionError):
        return SkipReason.BROKEN_LINK
    return SkipReason.UNREADABLE


def is_symlink_cycle(path: Path, ancestors: list[Path]) -> bool:
    """Return whether path links to a directory that contains one of ancestors."""
    if not os.path.isdir(path):
        return False
    target = path.resolve()
    return any(ancestor.is_relative_to(target) for ancestor in ancestors)


def search_plain_directory(children: list[Path], ancestors: list[Path]) -> list[Entry]:
    """Return the entries at or under children.

    A directory with no .py file gets a line if it is directly in the named directory,
    or if a sibling directory, or a path under one, gets a line.
    """
    results = {child: search_path(child, ancestors) for child in children}
    directories = list(filter(is_ordinary_directory, children))
    is_named_directory = len(ancestors) == 1
    if is_named_directory or any(results[directory] for directory in directories):
        for directory in directories:
            if not results[directory]:
                results[directory] = [SkippedPath(directory, SkipReason.NO_PYTHON_FILE)]
    return [entry for entries in results.values() for entry in entries]


def search_submission(directory: Path) -> list[Entry]:
    """Return the main file of a VPL submission, or else each .py file.

    VPL runs the first .py file, and the extracted files do not show that order.
    """
    files, _ = list_submission(directory)
    for path in files:
        if path.parent == directory and path.name == MAIN_FILE_NAME:
            return [path]
    return [path for path in files if has_python_suffix(path)]


def search_vpl_student(children: list[Path], ancestors: list[Path]) -> list[Entry]:
    """Return the entries of the latest submission in children, and of other paths."""
    latest = max(filter(is_submission, children))
    other_paths = [child for child in children if not is_submission(child)]
    entries = search_path(latest, ancestors)
    if not entries:
        entries = [SkippedPath(latest.parent, SkipReason.NO_PYTHON_FILE)]
    entries += search_plain_directory(other_paths, ancestors)
    return sorted(entries, key=get_entry_path)


def search_directory(directory: Path, ancestors: list[Path]) -> list[Entry]:
    """Return the entries under directory, whose real path is the last of ancestors."""
    if is_submission(ancestors[-1]):
        return search_submission(directory)
    children = [
        child
        for child in sorted(iterate_children(directory))
        if not is_symlink_cycle(child, ancestors)
    ]
    if any(map(is_submission, children)):
        return search_vpl_student(children, ancestors)
    return search_plain_directory(children, ancestors)


def search_path(path: Path, ancestors: list[Path]) -> list[Entry]:
    """Return the sorted entries at or under path, which may be a symbolic link.

    ancestors has the real path of each directory that the search has descended into.
    """
    try:
        is_directory = stat.S_ISDIR(path.stat().st_mode)
        if not (is_directory or is_python_file(path)):
            return []
        verify_depth(len(ancestors))
        if is_directory:
            return search_directory(path, [*ancestors, path.resolve()])
        return [path]
    except (LimitError, OSError) as error:
        return [SkippedPath(path, classify_error(path, error))]


def search_argument(argument: str) -> list[Entry]:
    """Return the entries of one command-line argument: at least one."""
    if not os.path.lexists(argument):
        raise ValueError(f"no such file or directory: {argument}")
    path = Path(argument)
    if entries := search_path(path, ancestors=[]):
        return entries
    if os.path.isdir(path):
        return [SkippedPath(path, SkipReason.NO_PYTHON_FILE)]
    return [SkippedPath(path, SkipReason.NOT_PYTHON)]


def find_entries(*arguments: str) -> list[Entry]:
    """Return the entries that the command-line arguments name. No file is read."""
    return [entry for argument in arguments for entry in search_argument(argument)]


def load_entry(entry: Entry) -> Solution | SkippedPath:
    """Return the solution of entry, or the reason to skip it."""
    if isinstance(entry, SkippedPath):
        return entry
    try:
        return load_solution(entry)
    except (LimitError, OSError) as error:
        return SkippedPath(entry, classify_error(entry, error))
