"""Load a solution, with the modules that it imports from its own directory."""

import ast
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

type ModuleName = tuple[str, ...]  # ("a", "b") is the module a.b.


class Solution(NamedTuple):
    """The files of a solution, read before any solution runs and can change them."""

    path: Path  # As the command line names it.
    real_path: Path
    files: dict[Path, bytes]  # By path relative to the directory of real_path.

    def get_source(self) -> bytes:
        """Return the content of the main file."""
        return self.files[Path(self.real_path.name)]


def parse_source(source: bytes) -> ast.Module:
    """Return the syntax tree of source, or an empty tree if source is invalid."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module()  # Running the solution reports the error.


def find_imports(source: bytes, package: ModuleName) -> Iterator[ModuleName]:
    """Yield the absolute name of each import in source, a module of package."""
    # modulefinder raises on a namespace package, and omits a module that is invalid.
    for node in ast.walk(parse_source(source)):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield tuple(alias.name.split("."))
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package):
            parent = package[: len(package) - node.level + 1] if node.level else ()
            module = node.module.split(".") if node.module else []
            for alias in node.names:
                yield (*parent, *module, alias.name)


def find_module_files(directory: Path, name: ModuleName) -> Iterator[Path]:
    """Yield the files under directory that an import of name can execute."""
    if name[0] in sys.stdlib_module_names:
        return  # A classmate's random.py must not replace the standard module.
    for length in range(1, len(name) + 1):
        stem = "/".join(name[:length])  # It ends in * for "from package import *".
        for pattern in (f"{stem}.py", f"{stem}/__init__.py"):
            yield from filter(Path.is_file, directory.glob(pattern))


def load_solution(path: Path) -> Solution:
    """Read the file at path and the local modules that it imports, transitively."""
    real_path = path.resolve()
    directory = real_path.parent
    files = {}
    pending_paths = [real_path]
    while pending_paths:
        relative_path = pending_paths.pop().relative_to(directory)
        if relative_path not in files:
            source = (directory / relative_path).read_bytes()
            files[relative_path] = source
            for name in find_imports(source, relative_path.parent.parts):
                pending_paths += find_module_files(directory, name)
    return Solution(path, real_path, files)
