"""A line of assembly as the registers that it reads and writes, and where it goes next."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from litcheck.review.machines.base import Control, Machine

_OPERAND = re.compile(r"(?:[^,=(\[{ ]|\{\{\.\*#\+\}\}| (?!= )|\([^)]*\)?|\[[^]]*\]?|\{[^}]*\}?)+|=")
_LABEL = re.compile(r"([\w.$]+):")
_LIVENESS_NOTE = re.compile(r"\W+(?:kill|implicit-def):")
_NAME_IN_NOTE = re.compile(r"\$\w+")
_MASK_REGISTER = re.compile(r"\{%k\d")


@dataclass
class Operand:
    span: tuple[int, int]
    shape: str
    units: Sequence[str]
    is_read: bool
    is_written: bool


@dataclass
class Instruction:
    opcode: str = ""
    control: Control = Control.NONE
    label: str = ""
    target: str = ""
    operands: list[Operand] = field(default_factory=list)
    hidden_reads: list[str] = field(default_factory=list)
    hidden_writes: list[str] = field(default_factory=list)
    reads_all: bool = False

    @cached_property
    def units(self) -> set[str]:
        return {*self.hidden_writes, *(unit for operand in self.operands for unit in operand.units)}

    @cached_property
    def writes(self) -> list[tuple[str, object]]:
        """Each unit, and what tells it from the others that this instruction writes."""
        written = [(index, operand.units) for index, operand in enumerate(self.operands) if operand.is_written]
        named = [(unit, (index, part)) for index, units in written for part, unit in enumerate(units)]
        return [*((unit, unit) for unit in self.hidden_writes), *named]


@lru_cache(maxsize=50_000)
def parse_instruction(machine: Machine, text: str) -> Instruction:
    """Callers share the result, and so must not change it."""
    if label := _LABEL.match(text):
        return Instruction(label=label[1])
    if _LIVENESS_NOTE.match(text):
        notes = [Operand(name.span(), "", (), False, False) for name in _NAME_IN_NOTE.finditer(text)]
        return Instruction(operands=notes)
    if text.startswith("."):
        return Instruction()
    # Inline assembly often is a comment that names its operands.
    start = len(text) - len(text.lstrip("#;/ "))
    end = min(text.find(mark, start) % (len(text) + 1) for mark in (f" {machine.comment} ", " ; ", " ## "))
    instruction = Instruction()
    for half in re.finditer(r"(\S+) ?((?:(?! :: ).)*)(?: :: )?", text[:end][start:]):
        _add(machine, instruction, half[1], half[2], start + half.start(2), is_comment=start > 0)
    return instruction


def _add(machine: Machine, instruction: Instruction, opcode: str, text: str, offset: int, is_comment: bool) -> None:
    found = list(_OPERAND.finditer(text))
    operands = [operand[0].strip() for operand in found]
    if is_comment and opcode not in ("def", "return"):
        written: Collection[int] = ()
        updated: Collection[int] = ()
    else:
        written, updated, reads, writes, reads_all = machine.effect(opcode, operands)
        instruction.opcode, instruction.control = opcode, machine.control(opcode, operands)
        instruction.target = operands[-1] if operands else ""
        instruction.hidden_reads += reads
        instruction.hidden_writes += writes
        instruction.reads_all |= reads_all
    for position, operand in enumerate(found):
        for name in machine.register_name.finditer(text, *operand.span()):
            is_target = not _MASK_REGISTER.match(text, name.start() - 1)
            is_written = is_target and position in written
            span = offset + name.start(), offset + name.end()
            is_changed = is_written or (is_target and position in updated)
            instruction.operands.append(Operand(span, *machine.register(name[0]), not is_written, is_changed))
