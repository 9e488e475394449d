"""Inline assembly that is only a comment, such as `; def $0` or `; use $0`, which tests use to pin values.

The interpreter draws the outputs and records the inputs. When the emulator reaches the comment, the registers that it
names are given those outputs and compared with those inputs.
"""

import re
from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from wavecc.abi.convention import is_entry
from wavecc.check.interpreter.assembly import PLACEHOLDER, instructions_meaning
from wavecc.check.interpreter.encoding import Codec, filled, member_values
from wavecc.check.interpreter.inputs import Inputs
from wavecc.check.interpreter.integers import Meaning
from wavecc.check.interpreter.values import UNDEF, Datum, join, known_bits
from wavecc.check.interpreter.world import Item
from wavecc.check.outcome import compare_elements
from wavecc.emulator.wave import Fault, Mode, Wave
from wavecc.errors import UnsupportedError
from wavecc.ir.constants import InlineAsm
from wavecc.ir.instructions import Instruction
from wavecc.ir.layout import DataLayout, align_up
from wavecc.ir.module import Function
from wavecc.ir.types import I1, VOID, StructType, Type
from wavecc.isa.processors import Target
from wavecc.isa.registers import FIRST_VGPR, parse_register

_RESERVED = re.compile(r"{s\[?([0-3]|3[23])\b")
_IDLE = re.compile(r"(([sv]_nop(_e\d\d)?|s_sleep|s_setprio)[\s\d]*(;.*)?)?")


class _Operand(NamedTuple):
    is_output: bool
    type: Type
    value: Datum
    register: str  # if its constraint names one


class _Comment(NamedTuple):
    pattern: str
    operands: Sequence[_Operand]  # one for each of the pattern's groups, then those that only constraints place


def _numbers(line: str) -> list[int]:
    return [int(plain or braced) for plain, braced in PLACEHOLDER.findall(line)]


def _pattern(line: str) -> str:
    return r"([\w.+@-]+(?:\[[\d:]+\])?)".join(map(re.escape, PLACEHOLDER.split(line)[::3]))


def _drawn_once(item: Item, pattern: str, number: int, type: Type, inputs: Inputs, layout: DataLayout) -> Datum:
    """Without side effects, a call may be moved or merged, so the same text must always define the same bits."""
    codec = Codec(type, layout)
    key = number, align_up(codec.size, 4)
    if key not in (known := item.definitions.setdefault(pattern, {})):
        known[key] = bytes(codec.encode(inputs.draw(type), as_input=True)).ljust(key[1], b"\0")  # type: ignore[arg-type]
    return codec.decode(known[key][: codec.size])


def assembly_meaning(call: Instruction, inputs: Inputs, target: Target, mode: Mode) -> Meaning:
    assert isinstance(call.callee, InlineAsm)
    if not is_entry(call.function) and _RESERVED.search(call.callee.constraints):
        raise UnsupportedError("inline assembly names a register that the calling convention reserves")
    if re.search("=&?{exec", call.callee.constraints):
        raise UnsupportedError("inline assembly writes exec")
    lines = [line.strip() for line in call.callee.template.splitlines()]
    lines = [line for line in lines if not _IDLE.fullmatch(line)]
    if not all(line.startswith(";") for line in lines):
        return instructions_meaning(call, target, mode)
    is_struct, layout = isinstance(call.type, StructType), call.function.module.layout
    types = list(call.type.fields) if isinstance(call.type, StructType) else [call.type] * (call.type is not VOID)
    constraints = [each for each in call.callee.constraints.split(",") if each and each[0] != "~"]
    registers = ["".join(re.findall(r"{(.*)}", each)) for each in constraints]
    tied = {int(each): position - len(types) for position, each in enumerate(constraints) if each.isdigit()}
    if len(constraints) != len(types) + len(call.args) or any(n >= len(constraints) for n in _numbers("".join(lines))):
        lines, tied = [], {}  # it names a clobber, or has an operand in memory
    has_effects = "sideeffect" in call.callee.flags
    if not has_effects and (call.args or len(lines) > 1):
        lines = []
    rows = [_numbers(line) for line in lines]
    if rows and has_effects:
        rows[0] += [n for n, register in enumerate(registers) if register and n not in _numbers("".join(lines))]
    named = [(_pattern(line), row) for line, row in zip(lines, rows, strict=True) if row]
    shown = {number for row in rows for number in row}

    def output(item: Item, number: int, type: Type, values: Sequence[Datum]) -> Datum:
        if number not in shown or type is I1:
            is_kept = number in tied and type is not I1 and call.args[tied[number]].type is type
            return values[tied[number]] if is_kept else filled(type, UNDEF)
        if has_effects:
            return inputs.draw(type)
        return _drawn_once(item, named[0][0], rows[0].index(number), type, inputs, layout)

    def meaning(item: Item, *values: Datum) -> Datum:
        outputs = [output(item, number, type, values) for number, type in enumerate(types)]
        if has_effects and named:
            every = zip([*types, *(arg.type for arg in call.args)], [*outputs, *values], registers, strict=True)
            operands = [_Operand(number < len(types), *each) for number, each in enumerate(every)]
            item.comments += [_Comment(pattern, [operands[n] for n in row]) for pattern, row in named]
        return outputs if is_struct else next(iter(outputs), None)

    return meaning


def comment_registers(function: Function) -> Callable[[str], tuple[set[int], set[int]]]:
    """From a comment in the function's code to the registers that it stands for reading, and for writing."""
    callees = (each.callee for each in function.instructions() if isinstance(each.callee, InlineAsm))
    forms = {
        _pattern(line.strip()): [number < callee.constraints.count("=") for number in _numbers(line)]
        for callee in callees
        for line in callee.template.splitlines()
    }

    def registers(text: str) -> tuple[set[int], set[int]]:
        found: tuple[set[int], set[int]] = set(), set()
        matches = ((match, form) for pattern, form in forms.items() if (match := re.fullmatch(pattern, text)))
        for match, form in islice(matches, 1):
            for place, is_output in zip(map(parse_register, match.groups()), form, strict=True):
                found[is_output].update(range(place[0], sum(place)) if place else ())
        return found

    return registers


def _define(wave: Wave, registers: range, bits: int) -> None:
    for index, register in enumerate(registers):
        if register < FIRST_VGPR:
            wave.set_scalar(register, 1, bits >> 32 * index)
        else:
            wave.set_vector(register, 1, np.full(wave.size, bits >> 32 * index & 0xFFFFFFFF))


class CommentPlayer:
    """Acts out one work-item's comments on the emulator."""

    def __init__(self, item: Item, layout: DataLayout) -> None:
        if any(comment.pattern in item.definitions for comment in item.comments):
            raise UnsupportedError("the same inline assembly stands both with and without side effects")
        self.remaining: deque[_Comment] = deque(item.comments)
        self._definitions = item.definitions
        self._lane = item.lane
        self._layout = layout

    def __call__(self, wave: Wave, text: str) -> None:
        for pattern, known in self._definitions.items():
            for number, name in enumerate(found.groups() if (found := re.fullmatch(pattern, text)) else ()):
                if (place := parse_register(name)) and (data := known.get((number, 4 * place[1]))):
                    _define(wave, range(place[0], sum(place)), int.from_bytes(data, "little"))
        match = re.fullmatch(self.remaining[0].pattern, text) if self.remaining else None
        if not match or not wave.exec >> self._lane & 1:
            return
        operands = self.remaining.popleft().operands
        names = [*match.groups(), *(operand.register for operand in operands[len(match.groups()) :])]
        for operand, place in sorted(
            zip(operands, map(parse_register, names), strict=True), key=lambda pair: pair[0].is_output
        ):
            if place and operand.type is not I1:
                self._act(wave, text, operand, range(place[0], sum(place)))

    def _act(self, wave: Wave, text: str, operand: _Operand, registers: range) -> None:
        if not wave.waits.pending.keys().isdisjoint(registers):
            raise Fault("a register is used before the wait for its load")
        ((scalar, elements),) = member_values(operand.type, operand.value)
        width = self._layout.size_in_bits(scalar)
        if not operand.is_output:
            words = [wave.s[n] if n < FIRST_VGPR else int(wave.vector(n)[self._lane]) for n in registers]
            bits = sum(word << 32 * index for index, word in enumerate(words))
            compare_elements(f"the operand of '{text}'", scalar, width, elements, bits)
            return
        _define(wave, registers, known_bits(join(elements, width), width * len(elements))[0])
