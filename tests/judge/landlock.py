"""Restrict the files and the processes that a thread can access, with Landlock."""

import errno
import os
import stat
import struct
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from tests.judge.linux import call_libc

# From the kernel's headers. The system call numbers are the same on x86 and Arm.
SYS_LANDLOCK_CREATE_RULESET = 444
SYS_LANDLOCK_ADD_RULE = 445
SYS_LANDLOCK_RESTRICT_SELF = 446
LANDLOCK_CREATE_RULESET_VERSION = 1
LANDLOCK_RULE_PATH_BENEATH = 1

ACCESS_EXECUTE = 1 << 0
ACCESS_WRITE_FILE = 1 << 1
ACCESS_READ_FILE = 1 << 2
ACCESS_READ_DIR = 1 << 3
ACCESS_TRUNCATE = 1 << 14
ACCESS_READ = ACCESS_EXECUTE | ACCESS_READ_FILE | ACCESS_READ_DIR
ACCESS_ALL = -1
# Landlock rejects a directory's rights in the rule for a file.
FILE_RIGHTS = ACCESS_EXECUTE | ACCESS_WRITE_FILE | ACCESS_READ_FILE | ACCESS_TRUNCATE

# How many flags Landlock has for each field of a ruleset, as of ABI 11.
FLAG_COUNTS = {"filesystem": 17, "scopes": 2}

type Rule = tuple[Path, int]  # A file or a directory tree, and the rights to it.


def get_abi() -> int:
    """Return the version of Landlock's ABI, or 0 where there is no Landlock."""
    if sys.platform != "linux":
        return 0
    flags = LANDLOCK_CREATE_RULESET_VERSION
    try:
        return call_libc("syscall", SYS_LANDLOCK_CREATE_RULESET, None, 0, flags)
    except OSError:
        return 0


def create_ruleset(filesystem: int = 0, scopes: int = 0) -> int:
    """Return the descriptor of a ruleset that denies the flags in the arguments."""
    network = 0  # The seccomp filter denies sockets.
    data = struct.pack("=QQQ", filesystem, network, scopes)
    return call_libc("syscall", SYS_LANDLOCK_CREATE_RULESET, data, len(data), 0)


def is_flag_supported(field: str, flag: int) -> bool:
    """Return whether the kernel accepts flag in that field of a ruleset."""
    try:
        os.close(create_ruleset(**{field: flag}))
    except OSError as error:
        if error.errno in (errno.EINVAL, errno.E2BIG):
            return False
        raise
    return True


@cache
def get_supported_flags(field: str) -> int:
    """Return the mask of the flags that this kernel has for field."""
    flags = (1 << index for index in range(FLAG_COUNTS[field]))
    return sum(flag for flag in flags if is_flag_supported(field, flag))


def add_rule(ruleset: int, path: Path, rights: int) -> None:
    """Make ruleset allow rights to path, and to everything under it."""
    descriptor = os.open(path, os.O_PATH)
    try:
        rights &= get_supported_flags("filesystem")
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= FILE_RIGHTS
        data = struct.pack("=Qi", rights, descriptor)
        rule_type = LANDLOCK_RULE_PATH_BENEATH
        call_libc("syscall", SYS_LANDLOCK_ADD_RULE, ruleset, rule_type, data, 0)
    finally:
        os.close(descriptor)


@contextmanager
def open_ruleset(rules: Iterable[Rule]) -> Iterator[int]:
    """Yield the descriptor of a ruleset that denies all but rules."""
    flags = {field: get_supported_flags(field) for field in FLAG_COUNTS}
    ruleset = create_ruleset(**flags)
    try:
        for path, rights in rules:
            with suppress(FileNotFoundError):  # Files in /etc can be temporary.
                add_rule(ruleset, path, rights)
        yield ruleset
    finally:
        os.close(ruleset)


def restrict_thread(ruleset: int) -> None:
    """Apply ruleset to this thread and its future children, irreversibly."""
    call_libc("syscall", SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0)
