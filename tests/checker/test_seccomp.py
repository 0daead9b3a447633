"""What the seccomp filter denies to a solution, and what it ignores."""

import os
import platform
import re
import socket
import unittest
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from tests.helpers.checker import SandboxTestCase
from tests.helpers.process import PYTHON, finish_process, run_process, start_process
from tests.judge import seccomp

HEADER_PATHS = {
    "x86_64": Path("/usr/include/x86_64-linux-gnu/asm/unistd_64.h"),
    "aarch64": Path("/usr/include/asm-generic/unistd.h"),
}
DEFINE_SYSCALL = """\
import ctypes
def call_kernel(*arguments):
    values = [ctypes.c_long(x) if isinstance(x, int) else x for x in arguments]
    if ctypes.CDLL(None, use_errno=True).syscall(*values) < 0:
        raise OSError(ctypes.get_errno(), "system call")
"""
# The machine code is: mov eax, 20 (getpid on i386); int 0x80; ret
CALL_AS_I386 = """\
import ctypes, mmap
code = mmap.mmap(-1, 8, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
code.write(bytes.fromhex("b814000000 cd80 c3"))
address = ctypes.addressof(ctypes.c_char.from_buffer(code))
result = ctypes.CFUNCTYPE(ctypes.c_int)(address)()
"""
require_x86_64 = unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")


class SocketTests(SandboxTestCase):
    def test_no_socket_can_be_created(self):
        self.assert_denied(
            "socket.socket().listen()",  # With no bind(), which Landlock would see.
            "socket.socket(proto=262)",  # MPTCP.
            "socket.socket(socket.AF_INET6, socket.SOCK_DGRAM)",
            "socket.socket(socket.AF_UNIX)",
            "socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)",
            "socket.socketpair(type=socket.SOCK_DGRAM)",
            "socket.socketpair(type=socket.SOCK_RAW)",
        )

    def test_a_server_can_be_reached_only_without_the_sandbox(self):
        server = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        statement = f"socket.create_connection({server.getsockname()}).close()"
        self.assert_denied_only_by_the_sandbox(statement)

    def test_asyncio_can_create_its_socket_pair(self):
        statement = "import asyncio; asyncio.run(asyncio.sleep(0))"
        self.assert_passes(self.write_statement(statement))


class MetadataTests(SandboxTestCase):
    def setUp(self):
        super().setUp()
        self.path = self.write_file(self.directory / "grades.txt")
        with suppress(OSError):  # Not every file system has extended attributes.
            os.setxattr(self.path, "user.old", b"x")
        # A call on a descriptor needs a readable file, as Python's own files are.
        self.enterContext(patch.dict(os.environ, LD_LIBRARY_PATH=str(self.path)))

    def get_metadata(self):
        status = self.path.stat()
        return (
            status.st_mode,
            status.st_mtime_ns,
            status.st_ctime_ns,
            os.listxattr(self.path),
        )

    def test_each_change_succeeds_and_does_nothing(self):
        expected = self.get_metadata()
        statement = f"""{DEFINE_SYSCALL}
path, root = {bytes(self.path)}, os.open("/", os.O_PATH)
for target in [path, os.open(path, os.O_RDONLY)]:
    os.chmod(target, 0o777)
    os.chown(target, -1, os.getgid())
    os.utime(target, (0, 0))
    os.setxattr(target, "user.new", b"x")
    os.removexattr(target, "user.old")
os.lchown(path, -1, os.getgid())
os.chmod(path, 0o777, dir_fd=root)
os.chown(path, -1, os.getgid(), dir_fd=root)
os.setxattr(path, "user.new", b"x", follow_symlinks=False)
os.removexattr(path, "user.old", follow_symlinks=False)
call_kernel(452, root, path, 0o777, 0)  # fchmodat2
call_kernel(463, root, path, 0, b"user.new", bytes(16), 16)  # setxattrat
call_kernel(466, root, path, 0, b"user.old")  # removexattrat
call_kernel(469, root, path, bytes(24), 24, 0)  # file_setattr
if os.uname().machine == "x86_64":
    call_kernel(132, path, None)  # utime
    call_kernel(235, path, None)  # utimes
    call_kernel(261, root, path, None)  # futimesat
import shutil; shutil.copy2(path, b"copy")"""
        self.assert_passes(self.write_statement(statement))
        self.assertEqual(self.get_metadata(), expected)

    def test_a_change_takes_effect_without_the_sandbox(self):
        statement = f"os.chmod({bytes(self.path)}, 0o701)"
        self.assert_passes(self.write_statement(statement), "--no-sandbox")
        self.assertEqual(self.path.stat().st_mode & 0o777, 0o701)


class BypassTests(SandboxTestCase):
    def assert_syscalls_denied(self, *calls):
        """Assert that each call, a number and its arguments, is denied."""
        self.assert_denied(
            *(f"exec({DEFINE_SYSCALL!r}); call_kernel{x}" for x in calls)
        )

    def test_io_uring_is_denied(self):
        self.assert_syscalls_denied((425, 1, None))

    @require_x86_64
    def test_a_call_under_the_x32_numbering_is_denied(self):
        self.assert_syscalls_denied((0x40000000 + 39, 0))  # getpid

    @require_x86_64
    def test_a_call_under_the_i386_numbering_is_denied(self):
        command = [PYTHON, "-c", f"{CALL_AS_I386}assert result > 0"]
        if run_process(b"", command=command)[0] != 0:
            self.skipTest("this kernel has no i386 system calls")
        self.assert_passes(self.write_statement(f"{CALL_AS_I386}assert result == -13"))

    def test_the_limits_of_another_process_cannot_be_changed(self):
        process = start_process(command=["cat"])
        self.addCleanup(finish_process, process)
        call = f"resource.prlimit({process.pid}, resource.RLIMIT_CORE, (0, 0))"
        self.assert_denied_only_by_the_sandbox(f"import resource; {call}")

    def test_prlimit_is_denied_for_each_bit_of_a_process_id(self):
        number = getattr(seccomp.DENIED_ARGUMENTS["prlimit64"][0], platform.machine())
        # Without the filter, this address fails before any process is looked up.
        address = 1
        self.assert_syscalls_denied(
            *((number, 1 << bit, 0, address, None) for bit in range(32))
        )


class SyscallNumberTests(unittest.TestCase):
    def test_the_numbers_are_those_of_the_kernels_headers(self):
        syscalls = seccomp.DENIED_SYSCALLS | seccomp.IGNORED_SYSCALLS
        syscalls |= {name: x[0] for name, x in seccomp.DENIED_ARGUMENTS.items()}
        for machine, path in HEADER_PATHS.items():
            with self.subTest(machine):
                if not path.exists():
                    self.skipTest(f"needs {path}")
                header = dict(re.findall(r"__NR_(\w+)\s+(\d+)\n", path.read_text()))
                # The header may lack the newest calls.
                names = header.keys() & syscalls.keys()
                self.assertIn("socket", names)
                actual = {name: getattr(syscalls[name], machine) for name in names}
                self.assertEqual(actual, {name: int(header[name]) for name in names})
