"""A program under `ptrace`, from its first instruction."""

import ctypes
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from litcheck.lit.process.warm.processor import Processor
from litcheck.lit.process.warm.server import CannotWarm

assert sys.platform == "linux"

_TRACEME, _POKETEXT, _CONT, _SINGLESTEP, _GETREGS, _SETREGS, _DETACH, _SYSCALL = 0, 4, 7, 9, 12, 13, 17, 24
_SETOPTIONS, _TRACESYSGOOD, _EXITKILL = 0x4200, 0x1, 0x100000
_CALL_STOP = signal.SIGTRAP | 0x80
_WORD = 8
_PATH_BYTES = 4096


class SystemCall(NamedTuple):
    name: str
    arguments: list[int]


class Region(NamedTuple):
    start: int
    end: int
    permissions: str
    path: str


def regions_of(pid: int) -> list[Region]:
    with open(f"/proc/{pid}/maps", "rb") as file:
        rows = re.findall(r"(\w+)-(\w+) (\S+) \S+ \S+ \S+ *(.*)\n", os.fsdecode(file.read()))
    return [Region(int(start, 16), int(end, 16), permissions, path) for start, end, permissions, path in rows]


@cache
def own_regions() -> list[Region]:
    """Good for the loader and the C library, which never move."""
    return regions_of(os.getpid())


class Tracee:
    def __init__(
        self, cpu: Processor, program: str, argv: Sequence[str], env: Mapping[str, str], streams: Sequence[int]
    ) -> None:
        self.cpu = cpu
        self.registers = (ctypes.c_int64 * cpu.register_count)()
        self._names = {number: name for name, number in cpu.calls.items()}
        self._ptrace = ctypes.CDLL(None, use_errno=True).ptrace
        self._ptrace.argtypes = ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p
        self._ptrace.restype = ctypes.c_long
        self._memory = -1
        self.pid = 0
        try:
            self.process = subprocess.Popen(
                argv,
                executable=program,
                env=env,
                cwd="/",
                stdin=streams[0],
                stdout=streams[1],
                stderr=streams[2],
                process_group=0,
                preexec_fn=lambda: self._request(_TRACEME),
            )
        except subprocess.SubprocessError:
            raise CannotWarm("ptrace is denied") from None
        self.pid = self.process.pid

    def attach(self) -> None:
        self._wait()
        self._request(_SETOPTIONS, data=_TRACESYSGOOD | _EXITKILL)
        self._memory = os.open(f"/proc/{self.pid}/mem", os.O_RDWR)

    def detach(self) -> None:
        """Lets it run on from `registers`. Its memory stays open."""
        self._store_registers()
        self._request(_DETACH)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        if self._memory >= 0:
            os.close(self._memory)
            self._memory = -1

    def read(self, address: int, size: int) -> bytes:
        return os.pread(self._memory, size, address)

    def read_path(self, address: int) -> str:
        return os.fsdecode(self.read(address, _PATH_BYTES).partition(b"\0")[0])

    def write(self, address: int, data: bytes) -> None:
        os.pwrite(self._memory, data, address)

    def patch(self, address: int, data: bytes) -> bytes:
        """Writes even to read-only pages, which `write` may not. Returns what was there."""
        old = self.read(address, len(data) + -len(data) % _WORD)
        new = data + old[len(data) :]
        for offset in range(0, len(new), _WORD):
            self._request(_POKETEXT, address + offset, int.from_bytes(new[offset : offset + _WORD], sys.byteorder))
        return old

    def run_to(self, address: int, before: Callable[[SystemCall], None]) -> None:
        """Calls `before` ahead of each system call, which does not happen if that raises."""
        cpu, registers = self.cpu, self.registers
        code = self.patch(address, cpu.breakpoint)
        while self._resume(_SYSCALL) == _CALL_STOP:
            name = self._names.get(registers[cpu.call_number], f"system call {registers[cpu.call_number]}")
            before(SystemCall(name, [registers[index] for index in cpu.call_arguments]))
            self._resume(_SYSCALL)
        if registers[cpu.program_counter] != address + len(cpu.breakpoint):
            raise CannotWarm("it stops at a breakpoint of its own before main")
        self.patch(address, code)
        registers[cpu.program_counter] = address
        self._store_registers()

    def step_to_jump(self, most: int) -> bool:
        """Runs until an instruction has gone elsewhere than to the next one, and never into a system call."""
        cpu = self.cpu
        for _ in range(most):
            before = self.registers[cpu.program_counter]
            if self.read(before, len(cpu.system_call)) == cpu.system_call:
                break
            self._resume(_SINGLESTEP)
            if not 0 < self.registers[cpu.program_counter] - before <= cpu.longest_instruction:
                return True
        return False

    def call(self, name: str, *arguments: int) -> int:
        """Makes the program do one system call, where it stands."""
        result = self._execute(self.cpu.system_call, self.cpu.calls[name], self.cpu.call_arguments, arguments)
        if result < 0:
            raise OSError(-result, os.strerror(-result))
        return result

    def call_function(self, address: int, *arguments: int) -> int:
        """The program must stand at the first instruction of a function."""
        return self._execute(self.cpu.function_call, address, self.cpu.function_arguments, arguments)

    def _execute(self, instructions: bytes, target: int, places: Sequence[int], arguments: Sequence[int]) -> int:
        cpu, saved = self.cpu, self.registers[:]
        code = self.patch(saved[cpu.program_counter], instructions + cpu.breakpoint)
        for index, value in zip((cpu.call_result, *places), (target, *arguments), strict=False):
            self.registers[index] = value
        self._store_registers()
        self._resume(_CONT)
        result: int = self.registers[cpu.call_result]
        self.patch(saved[cpu.program_counter], code)
        for index, value in enumerate(saved):
            self.registers[index] = value
        self._store_registers()
        return result

    def _resume(self, request: int) -> int:
        self._request(request)
        return self._wait()

    def _wait(self) -> int:
        status = os.waitpid(self.pid, 0)[1]
        if not os.WIFSTOPPED(status):
            self.process.returncode = os.waitstatus_to_exitcode(status)
            raise CannotWarm("it ends before main")
        if (stop := os.WSTOPSIG(status)) not in (signal.SIGTRAP, _CALL_STOP):
            raise CannotWarm("it reads its arguments, or crashes, before main")
        self._request(_GETREGS, data=ctypes.addressof(self.registers))
        return stop

    def _store_registers(self) -> None:
        self._request(_SETREGS, data=ctypes.addressof(self.registers))

    def _request(self, request: int, address: int = 0, data: int = 0) -> None:
        if self._ptrace(request, self.pid, address, data) < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
