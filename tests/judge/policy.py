"""Decide whether solutions run under Landlock, and what they may read there."""

import os
from pathlib import Path

from tests.judge import linux
from tests.judge.interpreter import Interpreter
from tests.judge.paths import PROJECT_ROOT
from tests.judge.solution import Solution

MIN_LANDLOCK_ABI = 3  # Earlier versions cannot deny truncation.

SYSTEM_PATHS = [
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/share"),
    *("/usr/local/lib", "/nix/store", "/etc/ld.so.cache", "/etc/localtime"),
    *("/dev/urandom", "/dev/zero"),
]


def find_landlock_problem() -> str | None:
    """Return why Landlock cannot isolate a solution here, or None if it can."""
    abi = linux.get_landlock_abi()
    if abi == 0:
        return "this system has no Landlock"
    if abi < MIN_LANDLOCK_ABI:
        return f"this kernel has Landlock ABI {abi}, and {MIN_LANDLOCK_ABI} is required"
    return None


def find_readable_paths(
    interpreter: Interpreter, solutions: list[Solution]
) -> list[Path]:
    """Return the paths of the interpreter and of the system's libraries."""
    names = SYSTEM_PATHS + os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    paths = [*interpreter.library_paths, *map(Path, filter(os.path.isabs, names))]
    real_paths = {path.resolve() for path in paths if os.path.exists(path)}
    home_directory = Path(os.path.expanduser("~")).resolve()
    # An editable install can put any directory on sys.path, even one of these.
    private_paths = [home_directory, PROJECT_ROOT]
    private_paths += [solution.real_path for solution in solutions]
    for path in private_paths:
        real_paths -= {path, *path.parents}
    return sorted(real_paths)


def select_readable_paths(
    interpreter: Interpreter, solutions: list[Solution]
) -> list[Path] | None:
    """Return the paths for Landlock, or None for one solution without Landlock."""
    problem = find_landlock_problem()
    if not problem:
        return find_readable_paths(interpreter, solutions)
    if len(solutions) > 1:
        raise ValueError(
            f"cannot isolate {len(solutions)} solutions from your files: {problem}; "
            "if you trust them, add --no-sandbox"
        )
    return None
