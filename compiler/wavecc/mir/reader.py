"""Reads the machine IR that `printer` writes."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from wavecc.abi import launch
from wavecc.errors import CompileError, UnsupportedError
from wavecc.generic.literals import parse_literal
from wavecc.generic.registers import parse_physical
from wavecc.generic.syntax import Body, Statement, attributes_of, block_numbers, split
from wavecc.isa.opcode import Opcode
from wavecc.mir import operands, pseudo
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import BANKS, Const, Keyword, Mods, Operand, Reg, Undef, Virtual

_OPERAND = re.compile(r"(?:i(\d+) )?(?:(undef)|(-?\d\w*)|(%[\w-]+)?(?:\.(\w+))?(?::(\w+))?@?(\$\w+)?)(?:\{(.*)\})?")
_CLASS = re.compile(r"(?:([sva])gpr|(lane|stack))_(\d+)|lanemask")
_PSEUDOS = {each.name: each for each in vars(pseudo).values() if isinstance(each, Opcode)}


def records_of(*modules: ModuleType) -> dict[str, Callable[..., Any]]:
    """The NamedTuples that a literal may name."""
    named = (item for module in modules for item in vars(module).items())
    return {name: each for name, each in named if isinstance(each, type) and hasattr(each, "_fields")}


@contextmanager
def reading(statement: Statement) -> Iterator[None]:
    """Names the line in any complaint about it."""
    try:
        yield
    except CompileError as error:
        raise type(error)(f"line {statement.line}: {error}") from None
    except (ValueError, LookupError, TypeError):
        raise CompileError(f"line {statement.line}: the operands do not suit {statement.opcode}") from None


class Reader:
    def __init__(self, function: Function, body: Body, records: Mapping[str, Callable[..., Any]] = {}) -> None:
        self.function = function
        self.body = body
        self.blocks = {number: function.new_block(block.name) for number, block in body.blocks.items()}
        self.registers: dict[str, Reg] = {}
        self.keeps_numbers = False  # whether %7 is the register of that number
        self._records: dict[str, Callable[..., Any]] = {
            **records_of(operands, launch),
            **records,
            "Reg": self.operand,
            "Block": self.blocks.__getitem__,
        }

    def literal(self, text: str) -> Any:
        return parse_literal(text, self._records)

    def attributes(self, attributes: Mapping[str, str]) -> dict[str, Any]:
        return {name: self.literal(text) for name, text in attributes.items()}

    def read_function(self) -> None:
        self.keeps_numbers = all(name[1:].isdigit() for name in self.body.banks)
        for number, text in self.body.blocks.items():
            block = self.blocks[number]
            block.lane_successors = [
                self.blocks[each] for each in block_numbers(text.fields.get("lane_successors", ""))
            ]
            block.loop_depth = self.literal(text.fields.get("loop_depth", "0"))
            for statement in text.statements:
                with reading(statement):
                    if "bundled" in statement.flags:
                        block.instructions[-1].partner = self.instruction(statement)
                    else:
                        block.instructions.append(self.instruction(statement))

    def instruction(self, statement: Statement) -> Instruction:
        name = statement.opcode.lower()
        opcode = _PSEUDOS.get(name) or self.function.opcodes.get(name)
        if opcode is None:
            raise UnsupportedError(f"{self.function.target.cpu} has no instruction {statement.opcode}")
        sources = [each for each in statement.operands if not each.startswith("%bb.") and not attributes_of([each])]
        results = list(map(self.operand, statement.results))
        return Instruction(
            opcode,
            [each for each in results if isinstance(each, Reg)],
            list(map(self.operand, sources)),
            self.attributes(statement.attributes),
            [self.blocks[number] for number in statement.targets] or (),
            **self.attributes(attributes_of(split(statement.suffix))),
        )

    def operand(self, text: str) -> Operand:
        if text[0] in "'\"" or text[0].isupper():
            value = self.literal(text)
            operand: Operand = Keyword(value) if isinstance(value, str) else value
            return operand
        found = _OPERAND.fullmatch(text)
        if found is None or not any(found.groups()[1:7]):
            raise UnsupportedError(f"the operand '{text}'")
        width, undefined, number, name, part, stated, place, modifiers = found.groups()
        mods, size = Mods(**self.attributes(attributes_of(split(modifiers or "")))), int(width or 32) // 32
        if undefined or number:
            return Undef(size) if undefined else Const(int(number, 0), size, mods)
        first, count = _physical(place) if place else (None, 0)
        if name is None:
            return Reg(None, 0, count, first, mods)
        whole = self._virtual(name, stated or self.body.banks.get(name, ""))
        offsets = [int(each) for each in re.findall(r"sub(\d+)", part or "")]
        return (whole.part(offsets[0], len(offsets)) if offsets else whole)._replace(physical=first, mods=mods)

    def _virtual(self, name: str, register_class: str) -> Reg:
        if name not in self.registers:
            found, function = _CLASS.fullmatch(register_class), self.function
            if found is None:
                raise UnsupportedError(f"{name} needs a class of wavecc's: sgpr_N, vgpr_N, agpr_N or lanemask")
            bank, size = (found[1] or found[2], int(found[3]) // 32) if found[3] else ("s", function.target.mask_size)
            made = function.new_register(bank, size, is_mask=not found[3])
            if self.keeps_numbers:
                made = Reg(Virtual(int(name[1:]), bank, size, not found[3]), 0, size)
                function.virtual_count = max(function.virtual_count - 1, int(name[1:]))
            self.registers[name] = made
        return self.registers[name]


def _physical(text: str) -> tuple[int, int]:
    if slots := re.findall(r"(lane|stack)(\d+)", text):
        return BANKS[slots[0][0]].first + int(slots[0][1]), len(slots)
    return parse_physical(text)
