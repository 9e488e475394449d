"""A native program that is stopped at `main` and forks for each call.

`ptrace` only sets the server up. From then on it runs a list of steps, each a system call and the step to take after a
positive, a zero and a negative result. A call writes its own steps and arguments into the server's memory and sends its
streams over a socket. The fork is a child of the worker, runs those steps, and jumps to `main`.
"""

import contextlib
import mmap
import os
import signal
import socket
import stat
import struct
import sys
import tempfile
from array import array
from collections.abc import Iterable
from itertools import accumulate
from typing import BinaryIO

from litcheck.lit.process.model import Launch, Process
from litcheck.lit.process.warm import pages
from litcheck.lit.process.warm.processor import PROCESSORS, Processor
from litcheck.lit.process.warm.server import CannotWarm, kind_of
from litcheck.lit.process.warm.startup import (
    EAGER_BINDING,
    ROOM_BYTES,
    SANITIZER,
    STAND_IN_ARGUMENTS,
    BindingFailed,
    Startup,
)
from litcheck.lit.process.warm.tracee import Tracee

assert sys.platform == "linux"

_STEP = struct.Struct("10q")
_LEAVE = -1  # in place of a call's number: pass three arguments to the fourth, with the fifth in the step pointer
_CLONE_PARENT, _CLONE_CHILD_CLEARTID, _CLONE_CHILD_SETTID = 0x8000, 0x200000, 0x1000000
_PR_SET_MM, _PR_SET_MM_MAP = 35, 14
_MEMORY_MAP = struct.Struct("12QIi")
_CONTROL = 0  # the server's end of the socket is its stdin
_RECEIVED = (3, 4, 5)
_ID_BYTES = 4
_TRACED_START_SECONDS, _STOP_SECONDS = 0.002, 0.00001
# Offsets in the room that the server's first argument took.
_MESSAGE, _VECTOR, _BYTE, _RIGHTS, _GIVE_UP, _CALL_STEPS, _CALL_DATA = 0, 64, 80, 96, 160, 1024, 2560


class NativeProcess:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._status: int | None = None

    def poll(self) -> int | None:
        if self._status is None:
            ended, status = os.waitpid(self._pid, os.WNOHANG)
            self._status = os.waitstatus_to_exitcode(status) if ended else None
        return self._status

    def wait(self) -> int:
        if self._status is None:
            self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return self._status

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self._pid, signal.SIGKILL)


class NativeServer:
    def __init__(self, model: Launch, group: int) -> None:
        """Every call has the program and the `argv[0]` of `model`, and joins `group`."""
        program = model.program
        self._group = group
        self._kinds = [*map(kind_of, model.streams)]
        self._control, theirs = socket.socketpair()
        try:
            with theirs, _stream_of_kind(self._kinds[1]) as stdout, _stream_of_kind(self._kinds[2]) as stderr:
                self._cpu = _processor_for(program)
                model = model._replace(streams=[theirs.fileno(), stdout.fileno(), stderr.fileno()])
                try:
                    self._set_up(model, is_eager=EAGER_BINDING not in model.env)
                except BindingFailed:
                    self._set_up(model, is_eager=False)
        except (CannotWarm, OSError) as error:
            self._control.close()
            reason = f"it cannot be traced: {error.strerror}" if isinstance(error, OSError) else str(error)
            raise CannotWarm(SANITIZER if _has_sanitizer(program) else reason) from None
        self.memory = self._startup.memory

    def sources(self) -> Iterable[str]:
        return self._startup.conduct.stamps.files

    def is_current(self, run: int) -> bool:
        return self._tracee.process.poll() is None and self._startup.conduct.stamps.are_current()

    def seconds_to_main(self) -> float:
        """The processor time that the start took, less what the tracing added."""
        with open(f"/proc/{self._tracee.pid}/schedstat", "rb") as file:
            nanoseconds, _, stops = map(int, file.read().split())
        return max(nanoseconds / 1e9 - _TRACED_START_SECONDS - stops * _STOP_SECONDS, 0)

    def stop(self) -> None:
        self._control.close()
        self._tracee.kill()

    def start(self, launch: Launch) -> Process:
        if any(
            kind_of(launch.streams[number]) != self._kinds[number] for number in self._startup.conduct.known_streams
        ):
            raise CannotWarm("it asks before main whether its output is a file")
        self._write_call(launch)
        try:
            socket.send_fds(self._control, [b"\0"], launch.streams)
            reply = self._control.recv(2 * _ID_BYTES)
        except ConnectionError:
            reply = b""
        if len(reply) < _ID_BYTES:
            raise CannotWarm("its server could not fork")
        process = NativeProcess(int.from_bytes(reply[:_ID_BYTES], sys.byteorder))
        if len(reply) > _ID_BYTES:
            process.wait()
            raise CannotWarm("its folder cannot be entered")
        return process

    def _set_up(self, model: Launch, is_eager: bool) -> None:
        cpu, program = self._cpu, model.program
        # Calls do not get these variables, only their effect.
        env = {"GLIBC_TUNABLES": pages.MALLOC_SETTINGS, **model.env, **({EAGER_BINDING: "1"} if is_eager else {})}
        tracee = self._tracee = Tracee(cpu, program, [model.argv[0], *STAND_IN_ARGUMENTS], env, model.streams)
        try:
            tracee.attach()
            pages.align_heap(tracee)
            self._startup = Startup(tracee, is_eager)
            self._startup.conduct.stamps.add(program)
            self._room = self._startup.room + -self._startup.room % 16
            pages.use_huge_pages(tracee)
            self._layout = self._memory_layout()
            flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
            stepper = tracee.call("mmap", 0, mmap.PAGESIZE, mmap.PROT_READ | mmap.PROT_EXEC, flags, -1, 0)
            tracee.patch(stepper, cpu.stepper)
            self._write_server_steps()
            self._preserved = tracee.registers[cpu.step_pointer]
            tracee.registers[cpu.step_pointer] = self._serve
            tracee.registers[cpu.program_counter] = stepper
            tracee.detach()
        except BaseException:
            tracee.kill()
            raise

    def _memory_layout(self) -> list[int]:
        """The bounds of the code, the data, the heap and the stack, as `prctl` wants them repeated."""
        with open(f"/proc/{self._tracee.pid}/stat", "rb") as file:
            fields = dict(enumerate(file.read().rpartition(b")")[2].split(), 3))
        *bounds, heap, stack = (int(fields[number]) for number in (26, 27, 45, 46, 47, 28))
        return [*bounds, heap, self._tracee.call("brk", 0), stack]

    def _write_server_steps(self) -> None:
        room, write = self._room, self._tracee.write
        rights = socket.CMSG_SPACE(len(_RECEIVED) * _ID_BYTES)
        write(room + _MESSAGE, struct.pack("7Q", 0, 0, room + _VECTOR, 1, room + _RIGHTS, rights, 0))
        write(room + _VECTOR, struct.pack("2Q", room + _BYTE, 1))
        steps = _Steps(self._cpu, room + _GIVE_UP)
        steps.add("write", _CONTROL, self._startup.thread_id_address, 2 * _ID_BYTES)
        end = steps.add("exit_group", 127)
        self._serve = steps.add("recvmsg", _CONTROL, room + _MESSAGE, 0, zero=end, negative=end)
        flags = _CLONE_PARENT | _CLONE_CHILD_SETTID | _CLONE_CHILD_CLEARTID | signal.SIGCHLD
        steps.add("clone", flags, 0, 0, self._startup.thread_id_address, 0, zero=room + _CALL_STEPS, negative=end)
        for descriptor in _RECEIVED[:-1]:
            steps.add("close", descriptor)
        steps.add("close", _RECEIVED[-1], then=self._serve)
        write(room + _GIVE_UP, steps.code())

    def _write_call(self, launch: Launch) -> None:
        startup, argc = self._startup, len(launch.argv)
        texts = [*launch.argv, *map("=".join, launch.env.items()), launch.cwd]
        strings = os.fsencode("\0".join(texts)).split(b"\0")
        memory_map = self._room + _CALL_DATA
        # A word that only seems to be a copy of `envp` may be a small field and its padding. Keep its low byte.
        envp = memory_map + _MEMORY_MAP.size + 8 * (argc + 2)
        gap = (startup.envp - envp) % 256
        envp += gap
        argv = envp - 8 * (argc + 1)
        first = argv + 8 * (len(texts) + 1) + len(startup.auxiliary_vector)
        *places, cwd, end = accumulate((len(string) + 1 for string in strings), initial=first)
        if len(strings) != len(texts) or argc > len(STAND_IN_ARGUMENTS) or end > startup.room + ROOM_BYTES:
            raise CannotWarm("its arguments and environment are too long, or hold a NUL")
        env_start = [*places, cwd][argc]
        block = [
            self._call_steps(launch, cwd, memory_map, (argc, argv, envp)).ljust(_CALL_DATA - _CALL_STEPS),
            _MEMORY_MAP.pack(*self._layout, first, env_start, env_start, cwd, 0, 0, -1) + bytes(gap),
            array("Q", [argc, *places[:argc], 0, *places[argc:], 0]).tobytes(),  # as the kernel lays them out
            startup.auxiliary_vector,
            b"\0".join([*strings, b""]),
        ]
        self._tracee.write(self._room + _CALL_STEPS, b"".join(block))
        # For code that kept them before main, as glibc does for the constructors of plugins.
        self._tracee.write(startup.argv, array("Q", [*places[:argc], 0]).tobytes())
        for address in startup.argc_copies:
            self._tracee.write(address, struct.pack("I", argc))
        for address in startup.envp_copies:
            self._tracee.write(address, struct.pack("Q", envp))

    def _call_steps(self, launch: Launch, cwd: int, memory_map: int, arguments: tuple[int, int, int]) -> bytes:
        """The fork answers with its id, and with more than that if it gives up."""
        give_up = self._room + _GIVE_UP
        steps = _Steps(self._cpu, self._room + _CALL_STEPS)
        steps.add("chdir", cwd, negative=give_up)
        steps.add("setpgid", 0, self._group, negative=give_up)
        steps.add("write", _CONTROL, self._startup.thread_id_address, _ID_BYTES)
        for number, descriptor in enumerate(_RECEIVED):
            steps.add("dup2", descriptor, number)
            steps.add("close", descriptor)
        if launch.umask >= 0:
            steps.add("umask", launch.umask)
        if robust_list := self._startup.conduct.arguments.get("set_robust_list"):
            steps.add("set_robust_list", *robust_list[:2])
        steps.add("prctl", _PR_SET_MM, _PR_SET_MM_MAP, memory_map, _MEMORY_MAP.size)  # for /proc/self/cmdline
        steps.add(None, *arguments, self._startup.main, self._preserved)
        return steps.code()


class _Steps:
    """Steps to be placed at an address."""

    def __init__(self, cpu: Processor, address: int) -> None:
        self._calls = cpu.calls
        self._next = address
        self._steps: list[bytes] = []

    def add(self, call: str | None, *arguments: int, then: int = 0, zero: int = 0, negative: int = 0) -> int:
        """Returns the step's address. By default, any result leads to the step after it."""
        self._next += _STEP.size
        then = then or self._next
        number = self._calls[call] if call else _LEAVE
        self._steps.append(
            _STEP.pack(number, *(*arguments, 0, 0, 0, 0, 0, 0)[:6], then, zero or then, negative or then)
        )
        return self._next - _STEP.size

    def code(self) -> bytes:
        return b"".join(self._steps)


def _stream_of_kind(kind: int) -> BinaryIO:
    if kind == stat.S_IFIFO:
        reader, writer = os.pipe()
        os.close(reader)
        return open(writer, "wb")
    return tempfile.TemporaryFile() if kind == stat.S_IFREG else open(os.devnull, "wb")


def _processor_for(program: str) -> Processor:
    cpu = PROCESSORS.get(os.uname().machine)
    if cpu is None or struct.calcsize("P") != 8:
        raise CannotWarm(f"native tools can be warm only on {', '.join(PROCESSORS)}")
    with open("/proc/self/status", "rb") as file:
        if b"\nTracerPid:\t0\n" not in file.read():
            raise CannotWarm("litcheck runs under a debugger")
    with open(program, "rb") as file:
        header = file.read(20)
        if os.stat(file.fileno()).st_mode & (stat.S_ISUID | stat.S_ISGID) or "security.capability" in _marks(program):
            raise CannotWarm("it has privileges, which tracing would drop")
    if not header.startswith(b"\x7fELF\x02") or int.from_bytes(header[18:], sys.byteorder) != cpu.elf_machine:
        raise CannotWarm("it is neither a Python script nor a 64-bit program for this processor")
    return cpu


def _marks(program: str) -> list[str]:
    with contextlib.suppress(OSError):
        return os.listxattr(program)
    return []


def _has_sanitizer(program: str) -> bool:
    """Only to word a refusal: every sanitizer's start-up does something that is refused."""
    try:
        with open(program, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
            return data[:4] == b"\x7fELF" and data.find(b"SAN_OPTIONS\0") >= 0
    except (OSError, ValueError):
        return False
