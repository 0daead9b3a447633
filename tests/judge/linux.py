"""Call the Linux interfaces that the os module lacks: capset and prctl."""

import ctypes
import os
from contextlib import suppress
from functools import cache

# From the kernel's headers.
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38
LINUX_CAPABILITY_VERSION_3 = 0x20080522
CAP_DAC_OVERRIDE = 1 << 1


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


def drop_privileges() -> None:
    """Drop root's capabilities in this thread, and let no child gain any."""
    call_libc("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    header = (ctypes.c_uint32 * 2)(LINUX_CAPABILITY_VERSION_3, 0)
    masks = (ctypes.c_uint32 * 6)()
    call_libc("capget", header, masks)
    for index, mask in enumerate(masks):
        # Root may need this one to read a Python that another user owns.
        masks[index] = mask & CAP_DAC_OVERRIDE if index < 3 else 0
    call_libc("capset", header, masks)


def set_subreaper(is_enabled: bool) -> None:
    """Set whether this process becomes the parent of its orphaned descendants."""
    with suppress(OSError):  # Emulators such as QEMU reject this call.
        call_libc("prctl", PR_SET_CHILD_SUBREAPER, is_enabled, 0, 0, 0)
