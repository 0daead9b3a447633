"""Call the Linux interfaces that the os module lacks: Landlock, capset and prctl."""

import ctypes
import errno
import os
import stat
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

# From the kernel's headers. The system call numbers are the same on x86 and Arm.
SYS_LANDLOCK_CREATE_RULESET = 444
SYS_LANDLOCK_ADD_RULE = 445
SYS_LANDLOCK_RESTRICT_SELF = 446
LANDLOCK_CREATE_RULESET_VERSION = 1
LANDLOCK_RULE_PATH_BENEATH = 1
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38
LINUX_CAPABILITY_VERSION_3 = 0x20080522
CAP_DAC_OVERRIDE = 1 << 1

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
FLAG_COUNTS = {"filesystem": 17, "network": 4, "scopes": 2}

type Rule = tuple[Path, int]  # A file or a directory tree, and the rights to it.


@cache
def load_libc() -> ctypes.CDLL:
    """Return the C library."""
    return ctypes.CDLL(None, use_errno=True)


def call_libc(name: str, *arguments: object) -> int:
    """Call the C function name, and raise OSError if it fails."""
    values = [ctypes.c_long(x) if isinstance(x, int) else x for x in arguments]
    result: int = getattr(load_libc(), name)(*values)
    if result < 0:
        error_code = ctypes.get_errno()
        raise OSError(error_code, os.strerror(error_code))
    return result


def get_landlock_abi() -> int:
    """Return the version of Landlock's ABI, or 0 where there is no Landlock."""
    if sys.platform != "linux":
        return 0
    flags = LANDLOCK_CREATE_RULESET_VERSION
    try:
        return call_libc("syscall", SYS_LANDLOCK_CREATE_RULESET, None, 0, flags)
    except OSError:
        return 0


def create_ruleset(filesystem: int = 0, network: int = 0, scopes: int = 0) -> int:
    """Return the descriptor of a ruleset that denies the flags in the arguments."""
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


def drop_capabilities() -> None:
    """Drop root's capabilities in this thread. They could bypass the other limits."""
    header = (ctypes.c_uint32 * 2)(LINUX_CAPABILITY_VERSION_3, 0)
    masks = (ctypes.c_uint32 * 6)()
    call_libc("capget", header, masks)
    for index, mask in enumerate(masks):
        # Root may need this one to read a Python that another user owns.
        masks[index] = mask & CAP_DAC_OVERRIDE if index < 3 else 0
    call_libc("capset", header, masks)


def restrict_thread(rules: Iterable[Rule]) -> None:
    """Deny all but rules to this thread and its future children, irreversibly."""
    flags = {field: get_supported_flags(field) for field in FLAG_COUNTS}
    ruleset = create_ruleset(**flags)
    try:
        for path, rights in rules:
            add_rule(ruleset, path, rights)
        call_libc("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        drop_capabilities()
        call_libc("syscall", SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def set_subreaper(is_enabled: bool) -> None:
    """Set whether this process becomes the parent of its orphaned descendants."""
    with suppress(OSError):  # Emulators such as QEMU reject this call.
        call_libc("prctl", PR_SET_CHILD_SUBREAPER, is_enabled, 0, 0, 0)
