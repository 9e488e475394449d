"""Brings a native program to the first instruction of `main`, without symbols, and learns what a call must change."""

import ctypes
import os
import re
import struct
import sys
from collections.abc import Iterator

from litcheck.lit.process.warm.conduct import Conduct
from litcheck.lit.process.warm.server import CannotWarm
from litcheck.lit.process.warm.tracee import Region, Tracee, own_regions, regions_of

assert sys.platform == "linux"

ROOM_BYTES = 48 * 1024
MOST_MEMORY = 256 << 20
SANITIZER = "it is built with a sanitizer"
# The first of these is the room for each call's arguments. Their number is one that memory seldom holds by chance.
STAND_IN_ARGUMENTS = ("x" * ROOM_BYTES, *[""] * 227)
EAGER_BINDING = "LD_BIND_NOW"

_ARGC = len(STAND_IN_ARGUMENTS) + 1
_UNREADABLE = struct.pack("Q", 0xDEAD_A265_DEAD_A265)  # an address that no program can use
_AT_BASE, _AT_ENTRY = 7, 9
_START_INSTRUCTIONS = 32
_NEARBY_BYTES = 32
_UNUSED = bytes(16 << 10)


class BindingFailed(CannotWarm):
    """The program may still start with lazy binding."""


class Startup:
    def __init__(self, tracee: Tracee, is_eager: bool) -> None:
        """With `is_eager`, its environment has EAGER_BINDING, which no call is to notice."""
        self._tracee = tracee
        self.conduct = Conduct(tracee.read_path)
        self.argv = tracee.registers[tracee.cpu.stack_pointer] + 8
        self.envp = self.argv + 8 * (_ARGC + 1)
        with open(f"/proc/{tracee.pid}/auxv", "rb") as file:
            self.auxiliary_vector = file.read()
        facts = dict(struct.iter_unpack("QQ", self.auxiliary_vector))
        if struct.unpack("Q", tracee.read(self.argv - 8, 8))[0] != _ARGC:
            raise CannotWarm("it is run by an interpreter")
        [self.room] = struct.unpack("Q", tracee.read(self.argv + 8, 8))
        # Code that reads an argument before main now crashes, instead of keeping what it read for every call.
        tracee.write(self.argv + 8, _UNREADABLE * (_ARGC - 1))
        if facts[_AT_BASE]:
            self._run_loader(facts[_AT_ENTRY], facts[_AT_BASE], is_eager)
        elif is_eager:
            raise BindingFailed("it has no loader")
        self._run_to_main()
        tracee.write(self.argv + 8, bytes(8))
        self.thread_id_address = self._thread_id_address()
        self.argc_copies: list[int] = []
        self.envp_copies: list[int] = []
        self.memory = self._survey_memory()
        if len(os.listdir(f"/proc/{tracee.pid}/fd")) != 3:
            raise CannotWarm("it keeps a file open from before main")

    def _run_loader(self, entry: int, loader_base: int, is_eager: bool) -> None:
        try:
            self._tracee.run_to(entry, self.conduct.before)
        except CannotWarm as refusal:
            if self._has_sanitizer_library():
                raise CannotWarm(SANITIZER) from None
            raise BindingFailed(str(refusal)) if is_eager else refusal from None
        if self._has_sanitizer_library():
            raise CannotWarm(SANITIZER)
        if is_eager:
            self._restore_lazy_binding(loader_base)

    def _has_sanitizer_library(self) -> bool:
        return any(re.search(r"/lib(clang_rt\.)?\w{1,3}san[-._]", path) for path in self.conduct.stamps.files)

    def _restore_lazy_binding(self, loader_base: int) -> None:
        """Without this, `dlopen` would refuse a plugin that has an undefined function, even one that it never calls.

        The loader's switch has no symbol. It is the one setting that is off there and on in this process's loader.
        """
        regions = regions_of(self._tracee.pid)
        loader = next(region.path for region in regions if region.start == loader_base)
        theirs, ours = _settings_of(loader, regions), _settings_of(loader, own_regions())
        switches = []
        if theirs and ours and (size := theirs.end - theirs.start) == ours.end - ours.start:
            words = (memoryview(data).cast("I") for data in (self._read(theirs), ctypes.string_at(ours.start, size)))
            switches = [theirs.start + 4 * at for at, pair in enumerate(zip(*words, strict=True)) if pair == (0, 1)]
        if len(switches) != 1:
            raise BindingFailed("its loader is not known")
        self._tracee.patch(switches[0], struct.pack("I", 1))

    def _run_to_main(self) -> None:
        """`_start` passes `main` as the first argument of the first function that it calls."""
        tracee, cpu = self._tracee, self._tracee.cpu
        has_called = tracee.step_to_jump(_START_INSTRUCTIONS)
        self.main, argc, argv = (tracee.registers[index] for index in cpu.function_arguments)
        if not has_called or (argc & 0xFFFFFFFF, argv) != (_ARGC, self.argv):
            raise CannotWarm("it does not start as a C program does")
        tracee.run_to(self.main, self.conduct.before)
        if tracee.registers[cpu.function_arguments[2]] != self.envp:
            raise CannotWarm("it changes its environment before main")

    def _thread_id_address(self) -> int:
        """glibc keeps the id of each thread where it tells the kernel to clear it."""
        address = self.conduct.arguments.get("set_tid_address", [0])[0]
        if not address or struct.unpack("i", self._tracee.read(address, 4))[0] != self._tracee.pid:
            raise CannotWarm("its C library is not glibc")
        return address

    def _survey_memory(self) -> int:
        """Finds where the C library and other early code keep `argc` and `envp`. Returns the memory's size."""
        regions = [r for r in regions_of(self._tracee.pid) if r.permissions == "rw-p" and r.path != "[stack]"]
        size = sum(region.end - region.start for region in regions)
        if size > MOST_MEMORY:
            raise CannotWarm(f"it takes more than {MOST_MEMORY >> 20} MB before main")
        for region in regions:
            data = _without_unused_end(self._read(region))
            if _UNREADABLE in data:
                raise CannotWarm("it keeps its arguments from before main")
            self.envp_copies += (region.start + at for at in _places(data, struct.pack("Q", self.envp)))
            for at in _places(data, struct.pack("Q", self.argv)):
                counts = _places(data, struct.pack("I", _ARGC), max(at - _NEARBY_BYTES, 0), at + _NEARBY_BYTES)
                self.argc_copies += (region.start + place for place in counts)
        return size

    def _read(self, region: Region) -> bytes:
        return self._tracee.read(region.start, region.end - region.start)


def _settings_of(loader: str, regions: list[Region]) -> Region | None:
    """The loader's data that is read-only once it has run."""
    return next((region for region in regions[::-1] if (region.permissions, region.path) == ("r--p", loader)), None)


def _without_unused_end(data: bytes) -> bytes:
    end = len(data)
    while data.endswith(_UNUSED, 0, end):
        end -= len(_UNUSED)
    return data[: end + _NEARBY_BYTES]


def _places(data: bytes, value: bytes, start: int = 0, end: int | None = None) -> Iterator[int]:
    # Most of the memory is zeros, among which a search for a text that ends in zeros is slow.
    while (at := data.find(value.rstrip(b"\0"), start, end)) >= 0:
        if at % len(value) == 0 and data.startswith(value, at):
            yield at
        start = at + 1
