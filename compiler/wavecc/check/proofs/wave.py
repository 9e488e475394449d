"""A wave with symbolic registers, on which the emulator's own ALU steps run.

It follows one lane, which may be any that is active at the start. A VGPR holds that lane's value. Of the other
lanes' bits in a mask nothing is known, unless the mask comes from values that are the same in every lane.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from copy import copy
from typing import Any, cast

import z3

from wavecc.check.proofs import reals
from wavecc.check.proofs.numbers import Flag, Number, Value, from_bits, number, truth, where
from wavecc.check.proofs.paths import explore
from wavecc.check.proofs.terms import Formula, both, choice, either, field, joined, negation, simplified
from wavecc.emulator.memory import SCRATCH
from wavecc.emulator.wave import Mode, Step, Wave
from wavecc.isa.processors import Target
from wavecc.isa.registers import EXEC, FIRST_VGPR, NULL, SCC

__all__ = ["Lane", "SymbolicWave", "reals"]  # the floats answer the emulator's primitives once they are imported


class Lane:
    """The lane that is followed, and the inputs that other lanes need not share."""

    def __init__(self, wave_size: int) -> None:
        self.size = wave_size
        self._twins: dict[str, tuple[Formula, Formula]] = {}
        self._bits: dict[int, tuple[Number, Formula]] = {}  # holds each mask too, so that its id stays its own
        self.index = from_bits(self.variable("lane", wave_size.bit_length() - 1))

    def variable(self, name: str, width: int) -> Formula:
        if name not in self._twins:
            self._twins[name] = z3.BitVec(name, width), z3.BitVec(f"{name} of another lane", width)
        return self._twins[name][0]

    def is_uniform(self, formula: Formula) -> bool:
        return isinstance(formula, bool) or bool(z3.substitute(formula, *self._twins.values()).eq(formula))

    def mask(self, bits: Formula, own: Formula) -> Number:
        """A mask whose bit for this lane is known to be `own`."""
        mask = from_bits(bits)
        mask.origin = (Lane, own)
        return mask

    def any_mask(self, own: Formula) -> Number:
        others, one = z3.FreshConst(z3.BitVecSort(self.size)), (1 << self.index).bits(self.size)
        return self.mask(choice(own, others | one, others & ~one), own)

    def bit(self, mask: Number) -> Formula:
        """This lane's bit. Reading it off the operations that made the mask spares the solver a shift."""
        if id(mask) not in self._bits:
            self._bits[id(mask)] = mask, self._bit(mask)
        return self._bits[id(mask)][1]

    def is_in(self, mask: Number) -> Formula:
        """The same, for a mask that is asked about often."""
        self._bits[id(mask)] = mask, simplified(self.bit(mask))
        return self.bit(mask)

    def _bit(self, mask: Number) -> Formula:
        every = (1 << self.size) - 1
        if mask.value is not None and mask.value & every in (0, every):
            return mask.value & every != 0
        match mask.origin:
            case (kind, own) if kind is Lane:
                return own
            case (operator.invert, a):
                return negation(self.bit(a))
            case (operator.and_ | operator.or_ as function, a, b):
                return (both if function is operator.and_ else either)(self.bit(a), self.bit(b))
            case (operator.xor, a, b):
                return (Flag(self.bit(a)) ^ Flag(self.bit(b))).truth
            case (kind, test, a, b) if kind is where:
                return truth(where(Flag(test), Flag(self.bit(a)), Flag(self.bit(b))))
        return truth(mask >> self.index & 1)


class _Half(Number):
    """One register of a pair that was written as a whole."""

    def __init__(self, whole: Number, index: int) -> None:
        super().__init__(0, 0xFFFFFFFF, lambda width: field(whole.bits(64), 32 * index, width))
        self.whole, self.index = whole, index


def _settled(value: Any, width: int) -> Number:
    """The value as a register holds it. Its formula is made now, which keeps later recursion shallow."""
    exact = number(value)
    exact = exact if isinstance(exact, Flag) else exact & ((1 << width) - 1)
    if exact.value is not None or isinstance(exact, Flag):
        return exact
    bits = exact.bits(width)
    return Number(exact.least, exact.most, lambda size: field(bits, 0, size), exact.origin)


def _halves(whole: Number) -> list[Number]:
    return [_Half(whole, 0), _Half(whole, 1)] if whole.value is None else [whole & 0xFFFFFFFF, whole >> 32]


class _Registers(dict[int, Number]):
    """One that has not been written holds an unknown value."""

    def __init__(self, lane: Lane) -> None:
        self._lane = lane

    def __getitem__(self, register: Any) -> Number:
        return super().__getitem__(operator.index(register))

    def __setitem__(self, register: Any, value: Any) -> None:
        super().__setitem__(operator.index(register), number(value))

    def __missing__(self, register: int) -> Number:
        if register == SCC:
            return Flag(z3.Bool("scc"))
        name = f"register {register}"
        return from_bits(self._lane.variable(name, 32) if register >= FIRST_VGPR else z3.BitVec(name, 32))


class SymbolicWave(Value):
    """Has what ALU steps use of `Wave`."""

    rank = 2
    pc = 0
    scratch_offset = 1 << 24
    scratch_base = SCRATCH + scratch_offset

    def __init__(self, target: Target, mode: Mode) -> None:
        self.target, self.mode, self.size = target, mode, target.wave_size
        self.lane = Lane(self.size)
        self.s = _Registers(self.lane)  # VGPRs too, by their numbers as operands
        self.indexed_operands: frozenset[str] = frozenset()
        self.s[NULL] = 0
        lanes = z3.BitVec("exec", self.size)
        self.starts_active = truth(from_bits(lanes) >> self.lane.index & 1)
        self.exec = self.lane.mask(lanes, True)

    @property
    def exec(self) -> Number:
        return self.scalar(EXEC, self.size // 32)

    @exec.setter
    def exec(self, mask: Number) -> None:
        self.set_scalar(EXEC, self.size // 32, mask)

    @property
    def active(self) -> Formula:
        """Whether the lane is on."""
        return self.lane.is_in(self.exec)

    def scalar(self, first: Any, size: int) -> Number:
        if size == 1 or first == NULL:
            return self.s[first]
        words = [self.s[first + index] for index in range(size)]
        match words:
            case [_Half(index=0) as low, _Half(index=1) as high] if low.whole is high.whole:
                return low.whole
        if all(word.value is not None for word in words):
            return number(sum(word << 32 * index for index, word in enumerate(words)))
        return from_bits(joined([word.bits(32) for word in words]))

    def set_scalar(self, first: Any, size: int, value: Any) -> None:
        if first != NULL:
            whole = _settled(value, 32 * size)
            words = _halves(whole) if size == 2 else [whole >> 32 * index & 0xFFFFFFFF for index in range(size)]
            for index, word in enumerate(words):
                self.s[first + index] = word

    def vector(self, first: Any, size: int = 1) -> Number:
        return self.scalar(first, size).signed(64)

    def set_vector(self, first: Any, size: int, value: Any) -> None:
        self.set_scalar(first, size, where(Flag(self.active), _settled(value, 32 * size), self.scalar(first, size)))

    def lane_mask(self, flags: Any) -> Number:
        shared = self.shared_by_active_lanes(truth(flags))
        return number((self.lane.any_mask(truth(flags)) if shared is None else where(Flag(shared), -1, 0)) & self.exec)

    def shared_by_active_lanes(self, formula: Formula) -> Formula | None:
        """What a lane's value is in every lane that is on, if they all agree."""
        if not isinstance(formula, bool) and not isinstance(active := self.active, bool):
            formula = z3.simplify(z3.substitute(formula, (active, z3.BoolVal(True))))
        return formula if self.lane.is_uniform(formula) else None

    functions: Mapping[str, Callable[..., Any]] = {
        "broadcast": lambda wave, value: number(value).signed(64),
        "lane_flags": lambda wave, mask: Flag(wave.lane.bit(number(mask))),
        "lane_mask": lane_mask,
    }

    def copy(self) -> SymbolicWave:
        twin = copy(self)
        twin.s = _Registers(self.lane)
        twin.s.update(self.s)
        return twin

    def after(self, step: Step) -> SymbolicWave:
        """The state after one of the emulator's steps, which may branch on values as it likes."""

        def run() -> SymbolicWave:
            step(cast(Wave, wave := self.copy()))
            return wave

        (_, result), *others = explore(run)
        for condition, wave in others:
            result = wave.merged(condition, result)
        return result

    def merged(self, condition: Formula, other: SymbolicWave) -> SymbolicWave:
        """This state where `condition` holds, and the other elsewhere."""
        result, test = self.copy(), Flag(condition)
        pending = sorted(r for r in self.s.keys() | other.s.keys() if self.s.get(r) is not other.s.get(r))
        done = None
        for register in pending:
            if register != done:
                is_pair = any(getattr(wave.s[register], "index", None) == 0 for wave in (self, other))
                size, done = 1 + is_pair, register + is_pair
                chosen = where(test, self.scalar(register, size), other.scalar(register, size))
                result.set_scalar(register, size, chosen)
        return result
