"""Judges what a program does before `main`, which a warm tool does once for all its calls.

Only what is the same for every call is allowed, and a system call that is not known is refused.
"""

import mmap
import os
import re
import sys
from collections.abc import Callable

from litcheck.lit.process.warm.server import CannotWarm, Stamps
from litcheck.lit.process.warm.tracee import SystemCall

assert sys.platform == "linux"

_HARMLESS = """
    arch_prctl brk clock_nanosleep getegid geteuid getgid getrlimit getuid mprotect mremap munmap nanosleep prlimit64
    rseq rt_sigaction rt_sigprocmask sched_getaffinity set_robust_list set_tid_address sigaltstack sysinfo uname
""".split()  # noqa: SIM905
_ON_A_DESCRIPTOR = ("close", "fcntl", "fstat", "getdents64", "lseek", "pread64", "read")
_ON_A_PATH = ("access", "lstat", "open", "readlink", "stat", "statfs")
_ON_A_PATH_IN_A_FOLDER = ("faccessat", "faccessat2", "newfstatat", "openat", "readlinkat", "statx")
_ASKING_THE_KIND = ("fstat", "lseek", "newfstatat", "statx")  # as LLVM does of stderr
_DEEDS = {
    **dict.fromkeys(("clone", "clone3", "fork", "vfork", "execve"), "starts a thread or a process"),
    **dict.fromkeys(("write", "writev"), "writes"),
    **dict.fromkeys(("getpid", "gettid"), "reads its process id"),
    "getcwd": "reads its folder",
    "getrandom": "draws random numbers",
    "exit_group": "ends",
}
_OWN_TO_A_PROCESS = re.compile(r"/dev/|/proc/(?!self/exe$)(self|thread-self|\d+)/")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_FUTEX_WAKE_PRIVATE = 129
# The size and flags with which glibc draws the key of malloc's cache, and GnuTLS asks whether the call exists.
_IDLE_DRAWS = ([8, 1], [1, 1])
_NOT_FOR_A_FORK = (10, 18)  # MADV_DONTFORK and MADV_WIPEONFORK


class Conduct:
    def __init__(self, read_path: Callable[[int], str]) -> None:
        self.stamps = Stamps()
        self.arguments: dict[str, list[int]] = {}  # of the latest call of each name
        self.known_streams: set[int] = set()  # a call's must be of the same kind as the server's
        self._read_path = read_path

    def before(self, call: SystemCall) -> None:
        self.arguments[call.name] = call.arguments
        if deed := self._objection(*call):
            raise CannotWarm(f"it {deed} before main")

    def _objection(self, name: str, arguments: list[int]) -> str | None:
        if name in _ON_A_PATH:
            return self._objection_to_path(self._read_path(arguments[0]), name == "open" and arguments[1])
        if name in _ON_A_PATH_IN_A_FOLDER and (path := self._read_path(arguments[1])):
            return self._objection_to_path(path, name == "openat" and arguments[2])
        if name in _ON_A_DESCRIPTOR or name in _ON_A_PATH_IN_A_FOLDER:
            return self._objection_to_descriptor(name, arguments[0] & 0xFFFFFFFF)
        if name == "mmap":
            return "shares memory" if arguments[2] & mmap.PROT_WRITE and arguments[3] & mmap.MAP_SHARED else None
        is_harmless = (
            name in _HARMLESS
            or (name == "futex" and arguments[1] == _FUTEX_WAKE_PRIVATE)
            or (name == "getrandom" and arguments[1:3] in _IDLE_DRAWS)
            or (name == "madvise" and arguments[2] not in _NOT_FOR_A_FORK)
        )
        return None if is_harmless else _DEEDS.get(name, f"calls {name}")

    def _objection_to_descriptor(self, name: str, descriptor: int) -> str | None:
        if descriptor in (1, 2) and name in _ASKING_THE_KIND:
            self.known_streams.add(descriptor)
            return None
        return "uses a standard stream" if descriptor <= 2 else None

    def _objection_to_path(self, path: str, flags: int) -> str | None:
        if flags & _WRITING:
            return f"writes to {path}"
        if not os.path.isabs(path) or _OWN_TO_A_PROCESS.match(path):
            return f"looks at {path}"
        if not path.startswith(("/proc/", "/sys/")):
            self.stamps.add(path)
        return None
