"""Find the solutions that the command-line arguments name."""

import os
from pathlib import Path


def search_directory(directory: Path) -> list[Path]:
    """Return the .py files at any depth of directory, sorted, except hidden ones."""
    solutions = []
    for path in sorted(directory.rglob("*")):
        parts = path.relative_to(directory).parts
        is_hidden = any(part.startswith(".") for part in parts)
        if path.suffix.lower() == ".py" and path.is_file() and not is_hidden:
            solutions.append(path)
    if not solutions:
        raise ValueError(f"no .py file under {directory}")
    return solutions


def find_solutions(arguments: list[str]) -> list[Path]:
    """Return the files that the arguments name."""
    if not arguments:
        raise ValueError("usage: python3 tests/check.py FILE_OR_FOLDER [MORE ...]")
    solutions = []
    for argument in arguments:
        if os.path.isdir(argument):
            solutions += search_directory(Path(argument))
        elif os.path.isfile(argument):
            solutions.append(Path(argument))
        else:
            raise ValueError(f"not a file or a folder: {argument}")
    return solutions
