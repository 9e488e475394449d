"""One worker's scratch folder and job object. Windows kills the job's processes if the worker dies."""

import ctypes
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from ctypes.wintypes import HANDLE

from litcheck.lit.process.model import Launch, Process
from litcheck.lit.process.windows import calls

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_EXTENDED_LIMITS = 9
_KILL_ON_JOB_CLOSE = 0x2000
_DIE_ON_UNHANDLED_EXCEPTION = 0x400  # and show no dialog
_LIMIT_FLAGS_OFFSET = 16
_EXTENDED_LIMITS_BYTES = 144 if struct.calcsize("P") == 8 else 112
_WAIT_SECONDS = 0.05


class _Process:
    def __init__(self, popen: "subprocess.Popen[bytes]") -> None:
        self._popen = popen
        self.kill = popen.kill

    def poll(self) -> int | None:
        return None if self._popen.poll() is None else self.wait()

    def wait(self) -> int:
        while self._popen.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                self._popen.wait(_WAIT_SECONDS)
        return calls.signed_status(self._popen.returncode)


class Sandbox:
    def __init__(self) -> None:
        self.folder = tempfile.mkdtemp(prefix="litcheck-")
        self.is_used = False
        self._kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        self._resume = ctypes.WinDLL("ntdll").NtResumeProcess
        self._kernel.CreateJobObjectW.restype = HANDLE
        self._job = HANDLE(self._kernel.CreateJobObjectW(None, None))
        limits = ctypes.create_string_buffer(_EXTENDED_LIMITS_BYTES)
        struct.pack_into("I", limits, _LIMIT_FLAGS_OFFSET, _KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION)
        if not self._kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, limits, len(limits)):
            raise ctypes.WinError(ctypes.get_last_error())

    def start(self, launch: Launch) -> Process:
        """The process is suspended until it is in the job, so that none of its children escapes."""
        popen = subprocess.Popen(
            command_line(launch.argv),
            executable=launch.program,
            cwd=launch.cwd,
            env=launch.env,
            stdin=launch.streams[0],
            stdout=launch.streams[1],
            stderr=launch.streams[2],
            creationflags=_CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP,
        )
        handle = HANDLE(popen._handle)  # type: ignore[attr-defined]
        if not self._kernel.AssignProcessToJobObject(self._job, handle):
            error = ctypes.WinError(ctypes.get_last_error())
            popen.kill()
            raise error
        self._resume(handle)
        return _Process(popen)

    def kill_group(self) -> None:
        self._kernel.TerminateJobObject(self._job, 1)

    def kill_strays(self) -> None:
        """No process can leave the job."""

    def close(self) -> None:
        self.kill_group()
        self._kernel.CloseHandle(self._job)
        shutil.rmtree(self.folder, ignore_errors=True)


def command_line(argv: Sequence[str]) -> str:
    """Quotes as the C runtime expects, and also where MSYS programs would split or expand a word."""
    return " ".join(_quoted(word) if not word or re.search(r'[\s"[;]', word) else word for word in argv)


def _quoted(word: str) -> str:
    doubled = re.sub(r'\\+(?="|\Z)', r"\g<0>\g<0>", word)
    return '"' + doubled.replace('"', r"\"") + '"'
