"""Pipes, alarms, locks, programs and exit statuses.

A thread that is blocked in a call to Windows cannot be interrupted, so every wait here is a series of short ones.
"""

import _winapi
import ctypes
import msvcrt
import os
import sys
import threading
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from litcheck.lit.process.model import Expired

assert sys.platform == "win32"

BINARY = os.O_BINARY
_PIPE_BYTES = 1 << 20  # so that a writer seldom waits for the next look at its pipe
_LOOK_SECONDS = 0.001


def pipe() -> tuple[int, int]:
    reader, writer = _winapi.CreatePipe(None, _PIPE_BYTES)
    return msvcrt.open_osfhandle(reader, os.O_RDONLY | BINARY), msvcrt.open_osfhandle(writer, os.O_WRONLY | BINARY)


def readable(pipes: Collection[int], seconds: float) -> list[int]:
    deadline = time.monotonic() + seconds
    while not (ready := [*filter(_is_readable, pipes)]) and time.monotonic() < deadline:
        time.sleep(_LOOK_SECONDS)
    return ready


def _is_readable(descriptor: int) -> bool:
    try:
        return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(descriptor))[0])
    except BrokenPipeError:
        return True


def interrupt(thread: int, exception: type[BaseException]) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(exception))


def can_set_alarm() -> bool:
    return True


@contextmanager
def alarm(seconds: float) -> Iterator[None]:
    timer = threading.Timer(seconds, interrupt, [threading.get_ident(), Expired])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()  # so that a late alarm is raised here, and not in what follows


def try_to_lock(descriptor: int) -> bool:
    try:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    except PermissionError:
        return False
    return True


def find_program(name: str, folders: Iterable[str]) -> str | None:
    endings = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
    names = [name] if os.path.splitext(name)[1].lower() in endings else [name + ending for ending in endings]
    if os.path.dirname(name):
        names.append(name)  # a test may write a program to `%t`
    paths = (os.path.join(folder, name) for folder in folders for name in names)
    return next(map(os.path.normpath, filter(os.path.isfile, paths)), None)


def signed_status(status: int) -> int:
    is_exception = status & 0xBFFF0000 == 0x80000000  # an NTSTATUS error or warning of no facility
    return status - (1 << 32) if is_exception else status


def crash_name(status: int) -> str:
    return f"Exception Code: 0x{status & 0xFFFFFFFF:08X}"
