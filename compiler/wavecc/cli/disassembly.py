"""Turns a code object back into the assembly that the emulator reads, through llvm-objdump.

The emulator lays code and data out in its own way, so each distance from the program counter becomes a symbol again.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from wavecc.code_objects import run_llvm_tool
from wavecc.emulator.program import DISASSEMBLED, UNNAMED_DATA
from wavecc.errors import CompileError
from wavecc.ir.integers import signed
from wavecc.isa.processors import Target

_RELOCATABLE, _AMDGPU = b"\x01\x00", b"\xe0\x00"  # the header's type and machine
_DATA_SECTIONS = ("-j", ".rodata", "-j", ".data", "-j", ".dynamic")  # llvm-objdump fails unless one of them is there
_USER_SGPR_BYTE = 52  # of a kernel descriptor
_SYMBOL = re.compile(r"^([0-9a-f]{16}) .{6}([FO]) \S+\t([0-9a-f]{16}) (?:\.\w+ )?(.*)$", re.M)
_RELOCATION = re.compile(r"^([0-9a-f]{16}) R_AMDGPU_\w+ +(.*)$", re.M)
_LINE = re.compile(r"^\t(.*?)\s*// ([0-9A-F]{12}): ", re.M)
_ADDITION = re.compile(r"(s_add\w+ (s\d+), \2, )(?:lit\()?(-?\d\w*)\)?")


class _Symbol(NamedTuple):
    name: str
    place: range
    is_function: bool


class _Object:
    def __init__(self, path: Path, target: Target) -> None:
        self._words = [
            f"--triple={target.triple}",
            f"--mcpu={target.cpu}",
            f"--mattr=+wavefrontsize{target.wave_size}",
            str(path),
        ]
        table = self._dump("--syms", "--dynamic-reloc")
        self._symbols = [
            _Symbol(name, range(int(start, 16), int(start, 16) + int(size, 16)), kind == "F")
            for start, kind, size, name in _SYMBOL.findall(table)
        ]
        self._relocations = {int(at, 16): value for at, value in _RELOCATION.findall(table)}
        self._destinations: set[int] = set()
        self._contents: dict[int, int] = {}
        for start, digits in re.findall(r"^ ([0-9a-f]+) (.{35})", self._dump("-s", *_DATA_SECTIONS), re.M):
            self._contents.update(enumerate(bytes.fromhex(digits), int(start, 16)))
        constants = re.search(r" \.rodata +(\w+) (\w+)", self._dump("-h"))
        start = int(constants[2], 16) if constants else 0
        place = range(start, start + int(constants[1], 16) if constants else 0)
        self._symbols.append(_Symbol(UNNAMED_DATA, place, False))

    def _dump(self, *flags: str) -> str:
        return run_llvm_tool("llvm-objdump", [*flags, *self._words]).decode(errors="surrogateescape")

    def _label(self, address: int) -> str:
        self._destinations.add(address)
        return f".Lat{address}"

    def _reference(self, address: int, half: str, distance: int) -> str:
        """`distance` is from the program counter to the literal."""
        if value := self._relocations.get(address):
            return f'"{value}"@gotpcrel32@{half}+{distance}' if "+" not in value else "a_relocated_address"
        symbol = next((each for each in self._symbols if address in each.place), None)
        if symbol and symbol.is_function:
            return f"{self._label(address)}@rel32@{half}+{distance}"
        return f'"{symbol.name}"@rel32@{half}+{address - symbol.place.start + distance}' if symbol else "unnamed_data"

    def _instructions(self) -> list[tuple[int, str]]:
        """With their addresses."""
        lines: list[tuple[int, str]] = []
        counters: dict[str, tuple[int, int | None]] = {}  # by register: what s_getpc gave, and the sum if it is known
        for text, digits in _LINE.findall(self._dump("-d")):
            address = int(digits, 16)
            if branch := re.fullmatch(r"(s_c?branch\w*) (\d+)", text):
                text = f"{branch[1]} {self._label(address + 4 + 4 * signed(16, int(branch[2])))}"
            elif pair := re.fullmatch(r"s_getpc_b64 s\[(\d+):\d+\]", text):
                counters = {f"s{pair[1]}": (address + 4, None)}
            elif (added := _ADDITION.fullmatch(text)) and added[2] in counters:
                counter, total = counters.pop(added[2])
                half = "lo" if total is None else "hi"
                if total is None:
                    total = counter + signed(32, int(added[3], 0) % (1 << 32))
                    counters[f"s{int(added[2][1:]) + 1}"] = counter, total
                text = added[1] + self._reference(total, half, address + 4 - counter)
            lines.append((address, text))
        return lines

    def _descriptors(self) -> Iterator[str]:
        """llvm-objdump cannot read one that unnamed data follows, unless it is told where to stop."""
        symbols = [each for each in self._symbols if each.name.endswith(".kd")]
        flags = "-D", f"--disassemble-symbols={','.join(each.name for each in symbols)}"
        yield (listing := self._dump(*flags) if symbols else "")
        for name, place, _ in symbols:
            if f".amdhsa_kernel {name.removesuffix('.kd')}\n" not in listing:
                yield self._dump("-D", f"--disassemble-symbols={name}", f"--stop-address={place.stop}")
            # It never prints this count, which may include padding.
            count = self._contents[place.start + _USER_SGPR_BYTE] >> 1 & 31
            yield f".amdhsa_kernel {name.removesuffix('.kd')}\n.amdhsa_user_sgpr_count {count}\n"

    def text(self, states_sgprs: bool) -> Iterator[str]:
        yield DISASSEMBLED
        instructions = self._instructions()
        for number, symbol in enumerate(each for each in self._symbols if each.is_function):
            yield f'"{symbol.name}":'
            start, end = (
                bisect_left(instructions, at, key=lambda each: each[0])
                for at in (symbol.place.start, symbol.place.stop)
            )
            for address, line in instructions[start:end]:
                yield f".Lat{address}: {line}" if address in self._destinations else line
            yield f".Lfunc_end{number}:"
        yield ".section .rodata"
        directives = re.findall(r"^\s*(\.amdhsa_.*)", "".join(self._descriptors()), re.M)
        yield from (each for each in directives if states_sgprs or "next_free_sgpr" not in each)
        for name, place, is_function in self._symbols:
            # What the loader fills in is left to the IR's initializer.
            is_known = name == UNNAMED_DATA or not any(at in place for at in self._relocations)
            if not is_function and is_known and place and place.start in self._contents:
                yield f'"{name}": .byte {",".join(str(self._contents[at]) for at in place)}'


def disassemble(code: bytes, target: Target) -> str:
    if code[18:20] != _AMDGPU:
        raise CompileError("-asm names an ELF file that is not for AMDGPU")
    with TemporaryDirectory() as folder:
        given, loadable = Path(folder, "given.o"), Path(folder, "linked.hsaco")
        given.write_bytes(code)
        if code[16:18] == _RELOCATABLE:
            run_llvm_tool("ld.lld", ["-shared", str(given), "-o", str(loadable)])
        found = _Object(loadable if loadable.exists() else given, target)
        return "\n".join(found.text(states_sgprs=target.limits.sgpr_file > 0))
