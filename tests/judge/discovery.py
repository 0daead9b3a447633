"""Find the solutions that the arguments name, and the students who have none."""

import os
import stat
from collections.abc import Callable
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tests.judge.limits import LimitError, verify_depth
from tests.judge.listing import (
    find_enclosing_submission,
    has_python_suffix,
    is_ordinary_directory,
    is_python_file,
    is_submission,
    iterate_children,
)
from tests.judge.solution import (
    MAIN_FILE_NAME,
    Solution,
    load_solution,
    load_submitted_solution,
)
from tests.judge.submission import Submission, list_submission, read_submission


class SkipReason(StrEnum):
    NO_PYTHON_FILE = "no .py file"
    NOT_PYTHON = "not a .py file"
    BROKEN_LINK = "broken link"
    UNREADABLE = "cannot be read"


class SkippedPath(NamedTuple):
    """A path that may be a student's, but has no solution to run."""

    path: Path
    reason: str  # A SkipReason, or the message of a LimitError.


type Match = Path | SkippedPath  # A Path is a solution that is not loaded yet.
type Entry = Solution | SkippedPath


def get_match_path(match: Match) -> Path:
    """Return the path that the line of match starts with."""
    return match.path if isinstance(match, SkippedPath) else match


def classify_error(path: Path, error: LimitError | OSError) -> str:
    """Return the reason to skip path, whose search or loading raised error."""
    if isinstance(error, LimitError):
        return str(error)
    if os.path.islink(path) and not isinstance(error, PermissionError):
        return SkipReason.BROKEN_LINK
    return SkipReason.UNREADABLE


def is_symlink_cycle(path: Path, ancestors: list[Path]) -> bool:
    """Return whether path links to a directory that contains one of ancestors."""
    if not os.path.isdir(path):
        return False
    target = path.resolve()
    return any(ancestor.is_relative_to(target) for ancestor in ancestors)


def search_plain_directory(children: list[Path], ancestors: list[Path]) -> list[Match]:
    """Return the matches at or under children.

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
    return [match for matches in results.values() for match in matches]


def search_submission(directory: Path) -> list[Match]:
    """Return the main file of a VPL submission, or else each .py file.

    The archive does not record which of those VPL ran.
    """
    files, _ = list_submission(directory)
    for path in files:
        if path.parent == directory and path.name == MAIN_FILE_NAME:
            return [path]
    return [path for path in files if has_python_suffix(path)]


def search_vpl_student(children: list[Path], ancestors: list[Path]) -> list[Match]:
    """Return the matches of the latest submission in children, and of other paths."""
    latest = max(filter(is_submission, children))
    other_paths = [child for child in children if not is_submission(child)]
    matches = search_path(latest, ancestors)
    if not matches:
        matches = [SkippedPath(latest.parent, SkipReason.NO_PYTHON_FILE)]
    matches += search_plain_directory(other_paths, ancestors)
    return sorted(matches, key=get_match_path)


def search_directory(directory: Path, ancestors: list[Path]) -> list[Match]:
    """Return the matches under directory, whose real path is the last of ancestors."""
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


def search_path(path: Path, ancestors: list[Path]) -> list[Match]:
    """Return the sorted matches at or under path, which may be a symbolic link.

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


def search_argument(argument: str) -> list[Match]:
    """Return the matches of one command-line argument: at least one."""
    if not os.path.lexists(argument):
        raise ValueError(f"no such file or directory: {argument}")
    path = Path(argument)
    if matches := search_path(path, ancestors=[]):
        return matches
    if os.path.isdir(path):
        return [SkippedPath(path, SkipReason.NO_PYTHON_FILE)]
    return [SkippedPath(path, SkipReason.NOT_PYTHON)]


def load_entry(match: Match, get_submission: Callable[[Path], Submission]) -> Entry:
    """Load the solution at match, from the innermost submission if that has it."""
    if isinstance(match, SkippedPath):
        return match
    try:
        real_path = match.resolve()
        if directory := find_enclosing_submission(real_path):
            submission = get_submission(directory)
            if submission.get_content(real_path) is not None:
                return load_submitted_solution(match, submission)
        return load_solution(match)
    except (LimitError, OSError) as error:
        return SkippedPath(match, classify_error(match, error))


def find_entries(*arguments: str) -> list[Entry]:
    """Return the entries that the command-line arguments name."""
    matches = [match for argument in arguments for match in search_argument(argument)]
    read_submission_cached = cache(read_submission)
    return [load_entry(match, read_submission_cached) for match in matches]
