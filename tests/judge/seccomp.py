"""Filter the system calls that Landlock does not cover, with seccomp."""

import ctypes
import errno
import os
import struct
import sys
from functools import cache
from typing import NamedTuple

from tests.judge.linux import call_libc

# Every number in this module is from the kernel's headers.
PR_SET_SECCOMP = 22
SECCOMP_MODE_FILTER = 2
AUDIT_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
X32_SYSCALL_BIT = 0x40000000

# The offsets in struct seccomp_data, and the size of each argument there.
SYSCALL_OFFSET, ARCHITECTURE_OFFSET, ARGUMENTS_OFFSET = 0, 4, 16
ARGUMENT_BYTES = 8

LOAD_WORD = 0x20  # BPF_LD | BPF_W | BPF_ABS
JUMP_IF_EQUAL = 0x15  # BPF_JMP | BPF_JEQ | BPF_K
JUMP_IF_ANY_BIT = 0x45  # BPF_JMP | BPF_JSET | BPF_K
RETURN = 0x06  # BPF_RET | BPF_K
INSTRUCTION_FORMAT = struct.Struct("=HBBI")  # struct sock_filter

ALLOW = 0x7FFF0000  # SECCOMP_RET_ALLOW
IGNORE = 0x00050000  # SECCOMP_RET_ERRNO with errno 0: the call returns 0.
DENY = IGNORE | errno.EACCES


class Syscall(NamedTuple):
    """The number of a system call on each architecture that has it."""

    x86_64: int
    aarch64: int | None = None


DENIED_SYSCALLS = {"socket": Syscall(41, 198), "io_uring_setup": Syscall(425, 425)}

# These calls change a file's metadata. An error would fail shutil.copy2 and font
# caches.
IGNORED_SYSCALLS = {
    "chmod": Syscall(90),
    "fchmod": Syscall(91, 52),
    "fchmodat": Syscall(268, 53),
    "fchmodat2": Syscall(452, 452),
    "chown": Syscall(92),
    "fchown": Syscall(93, 55),
    "lchown": Syscall(94),
    "fchownat": Syscall(260, 54),
    "utime": Syscall(132),
    "utimes": Syscall(235),
    "futimesat": Syscall(261),
    "utimensat": Syscall(280, 88),
    "setxattr": Syscall(188, 5),
    "lsetxattr": Syscall(189, 6),
    "fsetxattr": Syscall(190, 7),
    "setxattrat": Syscall(463, 463),
    "removexattr": Syscall(197, 14),
    "lremovexattr": Syscall(198, 15),
    "fremovexattr": Syscall(199, 16),
    "removexattrat": Syscall(466, 466),
    "file_setattr": Syscall(469, 469),
}

# These calls are denied if the argument at an index has any bit of a mask.
DENIED_ARGUMENTS = {
    # SOCK_DGRAM and SOCK_RAW can send to an outside socket. asyncio uses SOCK_STREAM.
    "socketpair": (Syscall(53, 199), 1, 0b10),
    # With a process ID, prlimit64 could lower the checker's or a classmate's limits.
    "prlimit64": (Syscall(302, 261), 0, 0xFFFFFFFF),
}


def encode_instruction(opcode: int, value: int, skip_if_false: int = 0) -> bytes:
    """Return one instruction of classic BPF."""
    skip_if_true = 0
    return INSTRUCTION_FORMAT.pack(opcode, skip_if_true, skip_if_false, value)


def encode_branch(opcode: int, value: int, body: bytes) -> bytes:
    """Return the code that runs body if the loaded word passes the test in opcode."""
    length = len(body) // INSTRUCTION_FORMAT.size
    return encode_instruction(opcode, value, skip_if_false=length) + body


@cache
def build_filter(machine: str) -> bytes:
    """Return the BPF program for machine, a key of AUDIT_ARCHITECTURES."""
    allow = encode_instruction(RETURN, ALLOW)
    ignore = encode_instruction(RETURN, IGNORE)
    deny = encode_instruction(RETURN, DENY)

    handlers = dict.fromkeys(DENIED_SYSCALLS.values(), deny)
    handlers |= dict.fromkeys(IGNORED_SYSCALLS.values(), ignore)
    for syscall, index, mask in DENIED_ARGUMENTS.values():
        load = encode_instruction(LOAD_WORD, ARGUMENTS_OFFSET + index * ARGUMENT_BYTES)
        handlers[syscall] = load + encode_branch(JUMP_IF_ANY_BIT, mask, deny) + allow

    native_code = encode_instruction(LOAD_WORD, SYSCALL_OFFSET)
    native_code += encode_branch(JUMP_IF_ANY_BIT, X32_SYSCALL_BIT, deny)
    for syscall, handler in handlers.items():
        if (syscall_number := getattr(syscall, machine)) is not None:
            native_code += encode_branch(JUMP_IF_EQUAL, syscall_number, handler)
    native_code += allow

    program = encode_instruction(LOAD_WORD, ARCHITECTURE_OFFSET)
    program += encode_branch(JUMP_IF_EQUAL, AUDIT_ARCHITECTURES[machine], native_code)
    return program + deny


def is_architecture_supported() -> bool:
    """Return whether this process makes the calls of 64-bit x86 or Arm."""
    return os.uname().machine in AUDIT_ARCHITECTURES and sys.maxsize > 2**32


def has_kernel_support() -> bool:
    """Return whether the kernel has seccomp filters."""
    try:
        call_libc("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, None, 0, 0)
    except OSError as error:
        return error.errno == errno.EFAULT  # The kernel tried to read the null program.
    return False


def restrict_thread() -> None:
    """Apply the filter to this thread and its future children, irreversibly."""
    program = build_filter(os.uname().machine)
    buffer = ctypes.create_string_buffer(program)
    length = len(program) // INSTRUCTION_FORMAT.size
    header = struct.pack("@HP", length, ctypes.addressof(buffer))  # struct sock_fprog
    call_libc("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, header, 0, 0)
