"""Runs one statement of generic MIR that neither branches nor calls."""

from collections.abc import Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from wavecc.abi import spaces
from wavecc.check.stages.floats import INSTRUCTIONS, float_meaning
from wavecc.check.stages.instructions import Constant, Decoder, Visit
from wavecc.check.stages.values import Column, Values
from wavecc.emulator.memory import flat_address, private_address, shared_address
from wavecc.emulator.program import Program
from wavecc.errors import UnsupportedError
from wavecc.generic.bit_moves import BIT_MOVES, move_bits
from wavecc.generic.literals import parse_literal
from wavecc.generic.meanings import MEANINGS
from wavecc.generic.opcodes import PAIRS, op_of
from wavecc.generic.syntax import Statement, attributes_of
from wavecc.ir.types import PointerType, VectorType
from wavecc.isa.processors import make_target
from wavecc.isa.table import opcodes

_IDENTITIES = ("frozen", "copy_to_vgprs")
_WITHOUT_EFFECT = ("keep_order", "wait_for_memory", "explicit_wait")
_RECORDS = dict.fromkeys(("Symbol", "Call"), SimpleNamespace)
_HAS_ALL_HALVES = "gfx900"


def detail_of(text: str) -> Any:
    return parse_literal(text, _RECORDS)


class Operations:
    def __init__(self, values: Values, program: Program, decode: Decoder) -> None:
        self.values = values
        self.wave = values.wave
        self.program = program
        self.decode = decode
        self.constants: set[str] = set()

    def run(self, statement: Statement) -> None:
        values, opcode = self.values, statement.opcode
        operands = list(map(values.read, statement.values))
        widths = list(map(values.width, statement.results))
        if opcode in BIT_MOVES:
            self.constants.update(statement.results if opcode == "G_CONSTANT" else ())
            results = move_bits(values, statement, operands, values.body, values.layout)
        elif opcode in ("G_LOAD", "G_STORE"):
            results = self._access(statement, operands, widths)
        elif opcode == "G_PTR_ADD":
            results = [self._compute("add", widths[0], [operands[0], values.sext(operands[1], widths[0])])]
        elif opcode in PAIRS:
            results = [self._compute(op, width, operands) for op, width in zip(PAIRS[opcode], widths, strict=True)]
        elif opcode.lower() in opcodes(self.wave.target):
            given = [each for each in statement.operands if not attributes_of([each])]
            sources = [self._source(each) for each in given]
            results = self._instruction(opcode.lower(), sources, widths, statement.operands[len(given) :])
        else:
            results = self._generic(op_of(opcode.removesuffix("_ZERO_UNDEF")) or "", statement, operands, widths)
        for name, result in zip(statement.results, results, strict=False):
            values.write(name, result.numbers)

    def _source(self, operand: str) -> Column | str:
        if operand[0] != "%":
            return operand
        value = self.values.read(operand)
        return Constant(*value) if operand in self.constants else value

    def _instruction(
        self, name: str, sources: Sequence[Column | str], widths: Sequence[int], modifiers: Sequence[str] = ()
    ) -> list[Column]:
        """Before the legalizer, an operation on halves may have no instruction on this processor."""
        target = self.wave.target if name in opcodes(self.wave.target) else make_target("amdgcn", _HAS_ALL_HALVES, "")
        if name not in opcodes(target):
            raise UnsupportedError(f"the emulator has no {name}")
        return Visit(self.values, self.decode, target).generic(opcodes(target)[name], sources, widths, modifiers)

    def _generic(self, op: str, statement: Statement, operands: list[Column], widths: list[int]) -> list[Column]:
        values, detail = self.values, statement.attributes.get("detail", "None")
        match op:
            case _ if op in _IDENTITIES or op in _WITHOUT_EFFECT:
                return operands
            case "in_sgprs":
                return [values.const(operands[0].numbers[0], widths[0])]
            case "ballot":
                return [values.const(values.mask_of(operands[0].numbers) & self.wave.exec, widths[0])]
            case "inverse_ballot":
                return [Column(values.bits_of(operands[0].numbers[0]), 1)]
            case "restrict_exec":
                self.wave.exec &= values.mask_of(operands[0].numbers)
                return []
            case "frame":
                return [values.slice(operands[0], self.wave.size.bit_length() - 1, 32)]
            case "symbol" | "pc_relative":
                return [values.const(self.address(detail_of(detail)), widths[0])]
            case "instruction":
                name, clamps = detail_of(detail)
                return self._instruction(name, operands, widths, ["clamp"] * clamps)
            case "float_instruction":
                return self._instruction(detail_of(detail), operands, widths)
        if not op or not widths or not operands:
            raise UnsupportedError(f"{statement.opcode} cannot be run before it is selected")
        if isinstance(values.body.types[statement.results[0]], VectorType) and f"pk_{op}" not in MEANINGS:
            halves = ([values.slice(each, start, 16) for each in operands] for start in (0, 16))
            return [values.concat([self._compute(op, 16, half) for half in halves])]
        is_packed = isinstance(values.body.types[statement.results[0]], VectorType)
        return [self._compute(f"pk_{op}" if is_packed else op, widths[0], operands), *map(values.undef, widths[1:])]

    def _compute(self, op: str, width: int, operands: list[Column]) -> Column:
        source = operands[0].width
        if op in INSTRUCTIONS:
            name = INSTRUCTIONS[op].format(source).replace("i32_f16", "i16_f16")
            narrow = 16 if "i16" in name else width
            (result,) = self._instruction(name, operands * (1 + (op == "clamp")), [narrow], ["clamp"] * (op == "clamp"))
            return self.values.sext(result, width)
        widths = [each.width for each in operands]
        meaning = partial(MEANINGS[op], source) if op in MEANINGS else float_meaning(op, width, widths, self.wave.mode)
        if meaning is None:
            raise UnsupportedError(f"the operation {op} cannot be run before it is selected")
        results, junk = map(meaning, *(each.numbers for each in operands)), self.values.undef(width).numbers[0]
        return Column([junk if each is None else int(each) for each in results], width)

    def address(self, symbol: SimpleNamespace) -> int:
        """Of a symbol, of its slot in the global offset table, or one half of an address."""
        relocation = getattr(symbol, "relocation", "")
        if relocation == "rel32":
            return self.program.address_of(symbol.name)
        value, table = self.program.relocate(
            "@".join(filter(None, [symbol.name, relocation, getattr(symbol, "half", "")])), 0
        )
        for address, data in table.items():
            self.wave.memory.preset(address, data)
        return next(iter(table), value)

    def _access(self, statement: Statement, operands: list[Column], widths: list[int]) -> list[Column]:
        values, memory, pointer = self.values, self.wave.memory, self.values.body.types[statement.values[-1]]
        assert isinstance(pointer, PointerType)
        places = [
            self._place(pointer.address_space, self.wave.first_item + lane, address)
            for lane, address in zip(values.lanes, operands[-1].numbers, strict=True)
        ]
        if widths:
            return [
                Column([int.from_bytes(memory.read(place, widths[0] // 8), "little") for place in places], widths[0])
            ]
        for place, number, is_on in zip(places, operands[0].numbers, values.bits_of(self.wave.exec), strict=True):
            if is_on:
                memory.write(place, number.to_bytes(operands[0].width // 8, "little"))
        return []

    def _place(self, space: int, item: int, address: int) -> int:
        if space == spaces.LOCAL:
            return shared_address(address)
        if space == spaces.PRIVATE:
            return private_address(item, address)
        if address >> 64:
            raise UnsupportedError("a load through a buffer descriptor cannot be run before loadstore-opt")
        return flat_address(item, address) if space == spaces.FLAT else address
