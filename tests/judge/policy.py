"""Decide whether solutions are restricted, and which files they may then access."""

import os
import stat
from pathlib import Path

from tests.judge import landlock, seccomp
from tests.judge.interpreter import Interpreter
from tests.judge.paths import PROJECT_ROOT

MIN_LANDLOCK_ABI = 3  # Earlier versions cannot deny truncation.

# A solution may read everything under these paths.
SYSTEM_PATHS = [
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/share"),
    *("/usr/local/lib", "/usr/local/share/fonts", "/nix/store"),
    *("/dev/urandom", "/dev/zero"),
]
# Under these paths, a solution may read only what every local user may.
PUBLIC_PATHS = [
    *("/etc", "/var/cache/fontconfig", "/proc/cpuinfo", "/sys/devices/system/cpu"),
    # The CPU quota of a container, which joblib reads.
    "/sys/fs/cgroup/cpu.max",
    "/sys/fs/cgroup/cpu/cpu.cfs_quota_us",
    "/sys/fs/cgroup/cpu/cpu.cfs_period_us",
]


def find_sandbox_problem() -> str | None:
    """Return why a solution cannot be restricted here, or None if it can."""
    abi = landlock.get_abi()
    if abi == 0:
        return "this system has no Landlock"
    if abi < MIN_LANDLOCK_ABI:
        return f"this kernel has Landlock ABI {abi}, and {MIN_LANDLOCK_ABI} is required"
    if not seccomp.is_architecture_supported():
        return "the seccomp filter needs a 64-bit Python on x86-64 or Arm64"
    if not seccomp.has_kernel_support():
        return "this kernel has no seccomp filters"
    return None


def find_public_trees(path: str) -> list[str]:
    """Return the largest trees at or under path in which all is world-readable.

    Landlock cannot exempt a file from the rule for its directory. It applies no rule
    to a symbolic link, only to the target.
    """
    try:
        mode = os.lstat(path).st_mode
        if not mode & stat.S_IROTH:
            return []
        if not stat.S_ISDIR(mode):
            return [path]
        if not mode & stat.S_IXOTH:
            return []
        with os.scandir(path) as entries:
            children = [entry.path for entry in entries if not entry.is_symlink()]
    except (FileNotFoundError, PermissionError):
        return []
    trees = [tree for child in children for tree in find_public_trees(child)]
    return [path] if trees == children else trees


def find_readable_paths(
    interpreter: Interpreter, solution_paths: list[Path]
) -> list[Path]:
    """Return the paths of the interpreter, and the system's libraries and settings."""
    names = SYSTEM_PATHS + os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    paths = [*interpreter.library_paths, *map(Path, filter(os.path.isabs, names))]
    real_paths = {path.resolve() for path in paths if os.path.exists(path)}
    for name in PUBLIC_PATHS:
        real_paths.update(map(Path, find_public_trees(os.path.realpath(name))))
    home_directory = Path(os.path.expanduser("~")).resolve()
    # An editable install can put any directory on sys.path, even one of these.
    private_paths = [home_directory, PROJECT_ROOT]
    private_paths += [path.resolve() for path in solution_paths]
    for path in private_paths:
        real_paths -= {path, *path.parents}
    return sorted(real_paths)


def select_readable_paths(
    interpreter: Interpreter, solution_paths: list[Path]
) -> list[Path] | None:
    """Return the readable paths, or None for one solution that cannot be restricted."""
    problem = find_sandbox_problem()
    if not problem:
        return find_readable_paths(interpreter, solution_paths)
    if len(solution_paths) > 1:
        raise ValueError(
            f"cannot isolate {len(solution_paths)} solutions from your files: "
            f"{problem}; if you trust them, add --no-sandbox"
        )
    return None


def build_rules(readable_paths: list[Path], directory: Path) -> list[landlock.Rule]:
    """Return the Landlock rules of a solution whose copy is directory."""
    return [
        *((path, landlock.ACCESS_READ) for path in readable_paths),
        (directory, landlock.ACCESS_ALL),
        (Path(os.devnull), landlock.ACCESS_ALL),
        # Unless its child can list /proc/self/fd, subprocess may close every possible
        # descriptor. That directory does not exist yet, so the rule is for /proc.
        (Path("/proc"), landlock.ACCESS_READ_DIR),
    ]
