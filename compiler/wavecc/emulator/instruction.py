"""One line of assembly, parsed against the instruction table."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

from wavecc.errors import UnsupportedError
from wavecc.isa.constants import float_bits, slot_width
from wavecc.isa.opcode import Opcode, Slot
from wavecc.isa.processors import Target
from wavecc.isa.registers import EXEC, FIRST_AGPR, FIRST_VGPR, M0, NULL, VCC, parse_register
from wavecc.isa.table import mnemonics, opcodes

_WORD = re.compile(r"(?:[^\s,(\[]|\[[^\]]*\]|\((?:[^()]|\([^()]*\))*\))+")
_WRAPPER = re.compile(r"(neg|abs|sext|lit)\((.*)\)")
_RETURNS = re.compile(r" (glc|sc0|th:TH_ATOMIC\w*_RETURN)\b")
_INVERSE_TWO_PI = 0.15915494309189532


@dataclass(frozen=True, slots=True)
class Operand:
    text: str
    slot: Slot
    first: int = -1  # the register's number, if it is one
    size: int = 0
    number: int | float | None = None
    modifiers: frozenset[str] = frozenset()  # neg, abs, sext, and l or h for half a register
    scattered: tuple[int, ...] = ()  # an image address in registers that are not neighbours

    @property
    def is_vector(self) -> bool:
        return self.first >= FIRST_VGPR

    @property
    def registers(self) -> Iterable[int]:
        return self.scattered or range(self.first, self.first + self.size)

    def constant(self, slot_type: str = "") -> int:
        """The bits that a constant gives to an operand of this type."""
        slot_type = slot_type or self.slot.type
        if self.number is None:
            raise UnsupportedError(f"the emulator cannot read the operand '{self.text}'")
        width = 32 if slot_type.startswith("v2") else max(slot_width(slot_type), 32)
        if isinstance(self.number, float):
            return float_bits(self.number, 16 if slot_type.endswith("f16") else width)
        is_high_half = slot_type == "f64" and 64 < self.number < 1 << 32
        return self.number << 32 if is_high_half else self.number % (1 << width)


@dataclass(frozen=True)
class Instruction:
    text: str
    opcode: Opcode
    defs: tuple[Operand, ...]
    uses: tuple[Operand, ...]
    modifiers: dict[str, str]  # `offset:4` and `glc`, whose value is empty
    target: Target

    @property
    def name(self) -> str:
        return self.opcode.generic

    @cached_property
    def reads(self) -> frozenset[int]:
        """The registers, without the exec mask that only enables the lanes."""
        operands = self.uses + self.defs * ("tied" in self.opcode.traits or "PRESERVE" in self.text)
        unnamed = ["exec"] * ("saveexec" in self.name) + ["m0"] * ("gds" in self.modifiers)
        return self._registers(operands, self.opcode.reads.union(unnamed))

    @cached_property
    def writes(self) -> frozenset[int]:
        return self._registers(
            self.defs + self.uses * ("_swap_" in self.name and self.opcode.unit == "valu"), self.opcode.writes
        )

    def _registers(self, operands: Iterable[Operand], unnamed: Iterable[str]) -> frozenset[int]:
        size = self.target.mask_size
        places = {"vcc": range(VCC, VCC + size), "exec": range(EXEC, EXEC + size), "m0": [M0]}
        found = frozenset(register for operand in operands for register in operand.registers)
        return found.union(*(places.get(name, ()) for name in unnamed)) - {NULL}

    def wait_counts(self) -> dict[str, int]:
        """For a wait: how many operations each counter may still have."""
        number = self.uses[-1].number
        if self.name.startswith("s_waitcnt_"):
            return {self.name.removeprefix("s_waitcnt_"): int(number or 0)}
        if self.name != "s_waitcnt":
            counters = self.name.split("_")[2:]
            return dict(zip(counters[::-1], (int(number or 0) & 63, int(number or 0) >> 8), strict=False))
        if self.uses[0].text in ("0", "0x0"):
            return dict.fromkeys(("vmcnt", "expcnt", "lgkmcnt"), 0)
        return {name: int(count) for name, count in re.findall(r"(\w+cnt)\((\d+)\)", self.text)} or self.refuse()

    def number(self, modifier: str) -> int:
        return int(self.modifiers.get(modifier, "0"), 0)

    def bits(self, modifier: str, default: int = 0) -> list[int]:
        """A list such as op_sel:[0,1], padded to cover every operand."""
        given = self.modifiers.get(modifier, "[]")[1:-1]
        return [*(int(bit) for bit in given.split(",") if bit), *[default] * 4][:4]

    def refuse(self) -> NoReturn:
        raise UnsupportedError(f"the emulator does not model '{self.text}'")


def parse_instruction(text: str, target: Target, relocate: Callable[[str], int]) -> Instruction:
    spelling, *words = _WORD.findall(text)
    bare = re.sub("(_e32|_e64|_sdwa|_dpp)+$", "", spelling).replace("v_dual_", "v_")
    opcode = mnemonics(target).get(bare) if bare in mnemonics(target) else None
    if opcode is None:
        raise UnsupportedError(f"the emulator knows no instruction '{spelling}' on {target.cpu}")
    if "atomic" in opcode.traits and opcode.unit == "vmem" and not opcode.defs and _RETURNS.search(text):
        opcode = opcodes(target)[f"{opcode.generic}_rtn"]
    if "lds" in words[1:] and "to_lds" not in opcode.traits:
        opcode = opcodes(target)[opcode.generic.replace("_load_", "_load_lds_")]
    if opcode.encoding == "mubuf" and "tfe" in words:  # a status follows the data
        opcode = replace(opcode, defs=tuple(replace(slot, size=slot.size + 1) for slot in opcode.defs))
    if opcode.generic == "v_cndmask_b32" and spelling.startswith("v_dual"):
        words.append("vcc_lo")
    slots = opcode.defs + opcode.uses
    if len(words) < len(slots):
        raise UnsupportedError(f"too few operands in '{text}'")
    operands = tuple(_operand(word, slot, relocate) for word, slot in zip(words, slots, strict=False))
    if misfit := next((operand for operand in operands if not _fits(operand)), None):
        raise UnsupportedError(f"{misfit.text} is not a valid operand of '{text}'")
    modifiers = dict(word.partition(":")[::2] for word in words[len(slots) :])
    if spelling.endswith("_sdwa"):
        modifiers.setdefault("dst_sel", "DWORD")
    return Instruction(text, opcode, operands[: len(opcode.defs)], operands[len(opcode.defs) :], modifiers, target)


def _fits(operand: Operand) -> bool:
    slot = operand.slot
    if operand.first < 0:
        return slot.kind not in ("v", "s", "a") or bool(operand.scattered) or (slot.optional and operand.text == "off")
    right_file = slot.kind == "src" or operand.is_vector == (slot.kind in ("v", "a", "av"))
    right_file = right_file and (slot.kind != "a" or operand.first >= FIRST_AGPR)
    return right_file and (operand.size == slot.size or slot.size < 1 or operand.text.startswith(("null", "src_")))


def touched_registers(instruction: Instruction) -> frozenset[int]:
    """The registers that must be ready. Loads of one kind return in order, so theirs may overwrite each other."""
    opcode = instruction.opcode
    if opcode.encoding == "vinterp":
        return frozenset()  # it holds a wait of its own
    in_order = "load" in opcode.traits and opcode.encoding != "smem" and "atomic" not in opcode.traits
    operands = instruction.uses if in_order else instruction.defs + instruction.uses
    unnamed = [VCC] if "vcc" in opcode.reads else []
    return frozenset(register for operand in operands for register in operand.registers).union(unnamed)


def _operand(word: str, slot: Slot, relocate: Callable[[str], int]) -> Operand:
    if slot.kind in ("name", "label") or word == "off":
        return Operand(word, slot)
    if place := parse_register(word):
        return Operand(word, slot, *place)
    if word.lstrip("-")[:1].isdigit():
        number = float(word) if "." in word else int(word, 0)
        return Operand(word, slot, number=_INVERSE_TWO_PI if word.startswith("0.15915494") else number)
    if word[0] == "[":
        parts = (_operand(part.strip(), slot, relocate) for part in word[1:-1].split(","))
        return Operand(word, slot, scattered=tuple(register for part in parts for register in part.registers))
    if wrapper := _WRAPPER.fullmatch(word):
        modifier, inner = wrapper.groups()
    elif word[0] in "-|":
        modifier, inner = ("neg", word[1:]) if word[0] == "-" else ("abs", word[1:-1])
    elif word[-2:] in (".l", ".h"):
        modifier, inner = word[-1], word[:-2]
    else:
        return Operand(word, slot, number=relocate(word)) if slot.kind != "imm" else Operand(word, slot)
    operand = _operand(inner, slot, relocate)
    return replace(operand, modifiers=operand.modifiers | {modifier})


def split_name(name: str) -> tuple[str, list[str]]:
    """An opcode's operation and its types: v_mul_hi_u32_u24 gives mul_hi and [u32, u24]."""
    words = name.split("_")[1:]
    types = [word for word in words if re.fullmatch(r"(?:[biuf]|iu)\d+", word)]
    return "_".join(word for word in words if word not in types), types
