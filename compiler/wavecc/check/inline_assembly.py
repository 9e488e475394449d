"""Inline assembly that is only a comment, such as `; def $0` or `; use $0`, which tests use to pin values.

The interpreter draws the outputs and records the inputs. When the emulator reaches the comment, the registers that it
names are given those outputs and compared with those inputs.
"""

import re
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wavecc.check.interpreter.encoding import filled, member_values
from wavecc.check.interpreter.inputs import Inputs
from wavecc.check.interpreter.integers import Meaning
from wavecc.check.interpreter.values import UNDEF, Datum, join, known_bits
from wavecc.check.interpreter.world import Item
from wavecc.check.outcome import Comparison
from wavecc.emulator.wave import Fault, Wave
from wavecc.errors import UnsupportedError
from wavecc.ir.constants import InlineAsm
from wavecc.ir.instructions import Instruction
from wavecc.ir.layout import DataLayout
from wavecc.ir.types import I1, VOID, StructType, Type
from wavecc.isa.registers import FIRST_VGPR, parse_register

_PLACEHOLDER = re.compile(r"\$(?:(\d+)|\{(\d+)\})")


class _Operand(NamedTuple):
    is_output: bool
    type: Type
    value: Datum


class _Comment(NamedTuple):
    pattern: str
    operands: Sequence[_Operand]  # one for each of the pattern's groups


def assembly_meaning(call: Instruction, inputs: Inputs) -> Meaning:
    assert isinstance(call.callee, InlineAsm)
    lines = [line.strip() for line in call.callee.template.splitlines() if line.strip()]
    if not all(line.startswith(";") for line in lines):
        raise UnsupportedError("the interpreter does not run the instructions of inline assembly")
    is_struct = isinstance(call.type, StructType)
    types = list(call.type.fields) if isinstance(call.type, StructType) else [call.type] * (call.type is not VOID)
    if any(
        int(plain or braced) >= len(types) + len(call.args) for plain, braced in _PLACEHOLDER.findall("".join(lines))
    ):
        lines = []  # it names a clobber
    # Without side effects, the call may be moved, merged or removed.
    named = [line for line in lines if "sideeffect" in call.callee.flags and _PLACEHOLDER.search(line)]
    numbers = [[int(plain or braced) for plain, braced in _PLACEHOLDER.findall(line)] for line in named]
    patterns = [r"([\w.+@-]+(?:\[[\d:]+\])?)".join(map(re.escape, _PLACEHOLDER.split(line)[::3])) for line in named]
    shown = {number for row in numbers for number in row}

    def meaning(item: Item, *values: Datum) -> Datum:
        outputs = [
            inputs.draw(type) if number in shown and type is not I1 else filled(type, UNDEF)
            for number, type in enumerate(types)
        ]
        operands = [_Operand(True, type, value) for type, value in zip(types, outputs, strict=True)]
        operands += [_Operand(False, arg.type, value) for arg, value in zip(call.args, values, strict=True)]
        item.comments += [
            _Comment(pattern, [operands[n] for n in row]) for pattern, row in zip(patterns, numbers, strict=True)
        ]
        return outputs if is_struct else next(iter(outputs), None)

    return meaning


class CommentPlayer:
    """Acts out one work-item's comments on the emulator."""

    def __init__(self, item: Item, layout: DataLayout, comparison: Comparison) -> None:
        self.remaining: deque[_Comment] = deque(item.comments)
        self._lane = item.lane
        self._layout = layout
        self._comparison = comparison

    def __call__(self, wave: Wave, text: str) -> None:
        match = re.fullmatch(self.remaining[0].pattern, text) if self.remaining else None
        if not match or not wave.exec >> self._lane & 1:
            return
        pairs = zip(self.remaining.popleft().operands, map(parse_register, match.groups()), strict=True)
        for operand, place in sorted(pairs, key=lambda pair: pair[0].is_output):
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
            self._comparison.elements(f"the operand of '{text}'", scalar, width, elements, bits)
            return
        bits, _ = known_bits(join(elements, width), width * len(elements))
        for index, register in enumerate(registers):
            if register < FIRST_VGPR:
                wave.set_scalar(register, 1, bits >> 32 * index)
            else:
                wave.set_vector(register, 1, np.full(wave.size, bits >> 32 * index & 0xFFFFFFFF))
