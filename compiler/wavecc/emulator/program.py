"""An assembly file, split into code, data and the settings of its entry points."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from wavecc.emulator.memory import CODE, DATA, MASK32, MASK64, SCRATCH
from wavecc.errors import UnsupportedError

# Every instruction counts as this long.
INSTRUCTION_SIZE = 8
END_OF_FUNCTION = "end of function"
DISASSEMBLED = "; from a code object"  # as the first line
UNNAMED_DATA = ".Lconstants"
COMMENT = ";"  # starts a line of inline assembly that is only a comment; such lines stay among the instructions

_LABEL = re.compile(r'\s*("[^"]*"|[\w.$@-]+):')
_SYMBOL = r'("[^"]*"|[A-Za-z_.$][\w.$]*)'
_RELOCATION = re.compile(rf"{_SYMBOL}(?:@(gotpcrel32|rel32|abs32)(?:@(lo|hi))?)?([+-]\d+)?")
_DISTANCE = re.compile(rf"\({_SYMBOL}-{_SYMBOL}\)(&4294967295|>>32)")  # of a long branch
_ALIAS = re.compile(rf"(?:\.set\s+)?{_SYMBOL}(?:,| =) {_SYMBOL}([+-]\d+)?")
_SUM = re.compile(r"-?(0x[0-9a-fA-F]+|0|[1-9]\d*)(\+(0|[1-9]\d*))?")
_LARGEST_FILL = 1 << 24
_DATA_SIZES = {".byte": 1, ".short": 2, ".long": 4, ".quad": 8}
_SYMBOL_SPACING = 1 << 28
_LOW_DATA = 1 << 30
_GOT = DATA - _SYMBOL_SPACING


@dataclass
class Entry:
    """What the assembly says about one function."""

    start: int
    descriptor: dict[str, str] = field(default_factory=dict)  # the .amdhsa_ directives, without that prefix
    config: dict[int, int] = field(default_factory=dict)  # Mesa's registers, from .AMDGPU.config


class Program:
    def __init__(self, assembly: str) -> None:
        self.keeps_comments = not assembly.startswith(DISASSEMBLED)
        self.lines: list[str] = []
        self.line_numbers: list[int] = []  # of each in the file
        self.inline: set[int] = set()  # the indices of the instructions that the source itself holds
        self.entries: dict[str, Entry] = {}  # every label in the code
        self.low_variables: set[str] = set()  # those whose addresses must fit in 32 bits
        self.lds_offsets: dict[str, int] = {}  # of the variables that a linker would place
        self._data: dict[str, list[tuple[str, str]]] = {}
        self._aliases: dict[str, tuple[str, int]] = {}  # each stands for another symbol and an offset
        self._data_numbers: dict[str, int] = {}
        self._slots: dict[int, int] = {}  # of the global offset table, by the address that each holds
        self._read(assembly)

    def _read(self, assembly: str) -> None:
        section, closer, is_inline = ".text", "", False
        directives: list[tuple[str, str]] = []
        config: list[str] = []
        descriptor: dict[str, str] = {}
        for number, raw in enumerate(assembly.split("\n")):
            self.line_numbers += [number] * (len(self.lines) - len(self.line_numbers))
            line = raw.strip() if ".asci" in raw else raw.partition(";")[0].strip()
            if ";;#ASM" in raw:
                is_inline = "START" in raw
            elif is_inline and raw.lstrip().startswith(COMMENT):
                self.lines.append(raw.strip())
            if closer or not line:
                closer = "" if line.startswith(closer) else closer
                continue
            if ":" in line and (label := _LABEL.match(line)):
                name, line = label[1].strip('"'), line[label.end() :].strip()
                if section.startswith(".text"):
                    self._add_label(name, config)
                    config = []
                else:
                    directives = self._data[name] = []
            if alias := (line.startswith(".set") or " = " in line) and _ALIAS.fullmatch(line):
                self._aliases[alias[1].strip('"')] = alias[2].strip('"'), int(alias[3] or 0)
                continue
            if line and line[0] != ".":
                self.inline.update([len(self.lines)] * is_inline)
                self.lines.append(line)
                continue
            word, rest = [*line.split(None, 1), "", ""][:2]
            if word in (".text", ".data", ".bss", ".section"):
                section = rest.partition(",")[0].strip('"') if word == ".section" else word
            elif word in (".amdgpu_metadata", ".amdgpu_pal_metadata", ".amd_kernel_code_t"):
                closer = ".end_" + word[1:]
            elif word == ".amdhsa_kernel":
                descriptor = self.entries.get(rest.strip('"'), Entry(0)).descriptor
            elif word.startswith(".amdhsa_"):
                descriptor[word.removeprefix(".amdhsa_")] = rest
            elif section == ".AMDGPU.config":
                config.append(rest)
            elif not section.startswith(".text"):
                directives.append((word, rest))
        self.lines.append(END_OF_FUNCTION)
        self.line_numbers += [number + 1] * (len(self.lines) - len(self.line_numbers))

    def describe(self, index: int) -> str:
        return f"line {self.line_numbers[index]}, '{self.lines[index]}'"

    def _add_label(self, name: str, config: list[str]) -> None:
        self.entries[name] = entry = Entry(len(self.lines))
        for register, value in zip(config[::2], config[1::2], strict=False):
            if register.isdigit() and value.isdigit():
                entry.config[int(register)] = int(value)
        if name.startswith(".Lfunc_end"):
            self.lines.append(END_OF_FUNCTION)

    def entry(self, name: str) -> Entry | None:
        return self.entries.get(name) or self.entries.get(f".L{name}")

    def symbols(self, prefix: str) -> list[str]:
        """Those that the code refers to."""
        return sorted(set(re.findall(rf"\b({re.escape(prefix)}[\w.]*)@", "\n".join(self.lines))))

    @cached_property
    def tables(self) -> dict[str, bytes]:
        """The data that no variable of the IR stands for."""
        return {name: self.data(name) or b"" for name in self._data if name.startswith(("llvm.amdgcn.", UNNAMED_DATA))}

    def address_of(self, name: str) -> int:
        """Where a function or variable is. Variables get a place when they are first asked for."""
        name = name.strip('"').removesuffix("$local")
        offset = 0
        for _ in self._aliases:  # bounded, since aliases may form a cycle
            if name not in self._aliases:
                break
            name, offset = self._aliases[name][0], offset + self._aliases[name][1]
        if entry := self.entry(name):
            return CODE + INSTRUCTION_SIZE * entry.start
        if name in self.lds_offsets:
            return self.lds_offsets[name] + offset
        number = self._data_numbers.setdefault(name.removeprefix(".L"), len(self._data_numbers))
        if name.removeprefix(".L") in self.low_variables:
            return _LOW_DATA + _LARGEST_FILL * number + offset
        return DATA + _SYMBOL_SPACING * number + offset

    def relocate(self, text: str, index: int) -> tuple[int, dict[int, bytes]]:
        """The value of a symbolic operand of instruction `index`, and the memory that it relies on."""
        if far := _DISTANCE.fullmatch(text):
            return (self.address_of(far[1]) - self.address_of(far[2])) >> 32 * (far[3] == ">>32") & MASK32, {}
        if not (match := _RELOCATION.fullmatch(text)):
            raise UnsupportedError(f"the emulator cannot read the operand '{text}'")
        name, kind, half, addend = match.groups()
        if name.startswith("SCRATCH_RSRC_DWORD"):
            return (SCRATCH if name.endswith("0") else SCRATCH >> 32), {}
        if not kind and index >= 0:
            raise UnsupportedError(f"the emulator cannot read the operand '{text}'")
        value, table = self.address_of(name), {}
        if kind == "gotpcrel32":
            slot = _GOT + 8 * self._slots.setdefault(value, len(self._slots))
            value, table = slot, {slot: value.to_bytes(8, "little")}
        if kind and kind != "abs32":
            value -= self._literal_address(index)
        value = value + int(addend or 0) & MASK64
        return (value if not kind else value >> 32 if half == "hi" else value & MASK32), table

    def _literal_address(self, index: int) -> int:
        """As far from what the last s_getpc_b64 gave as it really is, since the addend makes up for that distance."""
        distance = 4
        while index > 0 and not self.lines[index - 1].startswith("s_getpc"):
            index -= 1
            distance += 8 if "@" in self.lines[index] else 4
        return CODE + INSTRUCTION_SIZE * index + distance

    def data(self, name: str) -> bytes | None:
        """A variable's initial bytes, if the assembly defines it."""
        directives = self._data.get(name, self._data.get(f".L{name}"))
        return None if directives is None else b"".join(self._bytes(*directive) for directive in directives)

    def _number(self, text: str) -> int:
        if not _SUM.fullmatch(text):
            return self.relocate(text, -1)[0]
        return sum(int(term, 0) for term in text.split("+"))

    def _bytes(self, word: str, text: str) -> bytes:
        if word in _DATA_SIZES:
            size = _DATA_SIZES[word]
            numbers = (self._number(item.strip()) for item in text.split(","))
            return b"".join((number % (1 << 8 * size)).to_bytes(size, "little") for number in numbers)
        if word in (".zero", ".space"):
            count, _, fill = text.partition(",")
            if int(count, 0) > _LARGEST_FILL:
                raise UnsupportedError(f"the emulator holds no variable of more than {_LARGEST_FILL} bytes")
            return bytes([int(fill or "0", 0)]) * int(count, 0)
        if word in (".ascii", ".asciz"):
            escaped = text[1 : text.rindex('"')].encode("latin-1")
            return escaped.decode("unicode_escape").encode("latin-1") + b"\0" * (word == ".asciz")
        return b""
