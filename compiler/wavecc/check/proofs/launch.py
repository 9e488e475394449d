"""How a function starts and ends, with symbolic arguments and ids. The harness says where everything lies."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, cast

import z3

from wavecc.abi.attributes import max_workitem_id
from wavecc.abi.convention import Part
from wavecc.check import places
from wavecc.check.harness.base import Harness
from wavecc.check.harness.kernel import KernelHarness
from wavecc.check.harness.registers import RegisterHarness, extended
from wavecc.check.interpreter.world import Group
from wavecc.check.proofs import memory
from wavecc.check.proofs.elements import Element, Elements, read_value, regrouped, stored_members
from wavecc.check.proofs.memory import Memory, Place, Places
from wavecc.check.proofs.numbers import from_bits, number
from wavecc.check.proofs.reals import Real, converted
from wavecc.check.proofs.solver import Solver
from wavecc.check.proofs.terms import Formula, NoMeaning, both, either, field, joined, negation
from wavecc.check.proofs.wave import SymbolicWave
from wavecc.emulator.wave import Wave
from wavecc.ir.attributes import Attributes
from wavecc.ir.instructions import Argument
from wavecc.ir.types import HALF, Type


def within(address: Formula, size: int, span: range) -> Formula:
    return len(span) >= size and z3.ULE(address - span.start, len(span) - size)


class Launch:
    def __init__(self, harness: Harness, solver: Solver, contracts: bool) -> None:
        self.harness, self.solver, self.contracts = harness, solver, contracts
        function, target = harness.function, harness.target
        self.wave = wave = SymbolicWave(target, harness.mode)
        pointers = (each.args[-1].type for each in function.instructions() if each.op in ("load", "store"))
        self.places = Places(solver, wave.lane, any(getattr(type, "address_space", None) == 0 for type in pointers))
        self.group_ids = tuple(from_bits(z3.BitVec(f"work-group {axis}", 32)) for axis in "xyz")
        self.item_ids = tuple(from_bits(wave.lane.variable(f"work-item {axis}", 10)) for axis in "xyz")
        solver.assume(wave.starts_active)
        for axis, each in enumerate(self.item_ids):
            solver.assume((each <= max_workitem_id(function, target, axis)).truth)
        harness.preload_scalars(cast(Wave, wave), Group(ids=cast(Any, self.group_ids)))
        for register, value in harness.vector_inputs(cast(Any, self.item_ids)).items():
            wave.set_scalar(register, 1, value)
        self.arguments = {each: self._pass(each) for each in function.arguments if each.uses}

    def argument(self, argument: Argument) -> Elements:
        return self.arguments[argument]

    def input(self, op: str) -> Elements | None:
        """The value of an intrinsic that reads the launch."""
        values = {
            **{f"amdgcn_workitem_id_{axis}": (each, 32) for axis, each in zip("xyz", self.item_ids, strict=True)},
            **{f"amdgcn_workgroup_id_{axis}": (each, 32) for axis, each in zip("xyz", self.group_ids, strict=True)},
            "amdgcn_wavefrontsize": (number(self.wave.size), 32),
            "amdgcn_dispatch_ptr": (number(places.DISPATCH_PACKET), 64),
            "amdgcn_implicitarg_ptr": (number(self.harness.hidden_arguments), 64),
        }
        return [Element(values[op][0].bits(values[op][1]))] if op in values else None

    def is_valid(self, space: str, start: Formula, address: Formula, size: int) -> Formula:
        """Whether an access is to memory that the function may be given, by a pointer that is based on `start`."""
        if space == memory.GLOBAL:
            return both(z3.ULT(start, 1 << 47), z3.ULT(address, 1 << 47))
        if space == memory.LOCAL:
            return both(*(within(each, size, range(places.LOCAL_END)) for each in (start, address)))
        given, own = self.harness.outside_stack, self.harness.own_stack
        given = range(given.start, min(given.stop, own.start)) if given.start < own.start else given
        return both(within(start, 0, given), within(address, size, given))

    def fixed_place(self, space: str, address: int) -> Place:
        return self.places.locate(space, z3.BitVecVal(address, 64 if space == memory.GLOBAL else 32))

    def _pass(self, argument: Argument) -> Elements:
        harness, layout = self.harness, self.harness.layout
        if isinstance(harness, KernelHarness):
            if (address := harness.fixed_address(argument)) is not None:
                return [Element(z3.BitVecVal(address, 64))]
            start = self.fixed_place(memory.GLOBAL, harness.argument_addresses[argument.index])
            return read_value(lambda offset: self.places.content(start.moved(offset)), argument.type, layout)
        assert isinstance(harness, RegisterHarness)
        if harness.fixed_address(argument) is not None:
            raise NoMeaning("an argument is passed by value in memory")
        value: Elements = []
        members = groupby(harness.argument_parts[argument.index], lambda part: part.member)
        for (_, parts), (_, width, span) in zip(members, stored_members(argument.type, layout), strict=True):
            whole = Element(joined([self._pass_part(argument, part) for part in parts]))
            value += regrouped([whole], width)[: span.stop - span.start]
        return value

    def _pass_part(self, argument: Argument, part: Part) -> Formula:
        if part.register is not None:
            word = self.wave.s[part.register].bits(32)
        elif part.stack_offset is not None:
            start = self.fixed_place(memory.STACK, places.STACK_POINTER + part.stack_offset)
            cells = [start.moved(offset) for offset in range(4)]
            word = joined([self.places.content(cell).bits for cell in cells])
        else:
            raise NoMeaning("an argument is not passed")
        bits = field(word, 0, part.width)
        if (filled := _filled(part, argument.type, argument.attributes, bits)) is not None and part.width < 32:
            if part.widened:  # as a float, a half cannot stay signalling
                self.solver.assume(negation(Real(bits).is_signalling))
            if part.register is not None:
                self.wave.s[part.register] = from_bits(filled)
            else:
                self.places.initial.update(zip(cells, regrouped([Element(filled)], 8), strict=True))
        return bits

    def result_is_right(self, expected: Elements, wave: SymbolicWave, code_memory: Memory) -> Iterator[Formula]:
        harness = self.harness
        if not isinstance(harness, RegisterHarness) or not expected:
            return
        type, attributes = harness.function.return_type, harness.function.return_attributes
        if harness.result_parts is None:
            start = self.fixed_place(memory.STACK, places.LARGE_RESULT)
            found = read_value(lambda offset: code_memory.byte(start.moved(offset)), type, harness.layout)
        else:
            found = []
            members = groupby(harness.result_parts, lambda part: part.member)
            for (_, parts), (_, width, span) in zip(members, stored_members(type, harness.layout), strict=True):
                words = [(part, wave.s[part.register].bits(32)) for part in parts]
                pieces = [
                    converted(Real(word), 16).bits if part.widened else field(word, 0, part.width)
                    for part, word in words
                ]
                found += regrouped([Element(joined(pieces))], width)[: span.stop - span.start]
                if words[-1][0].widened:
                    expected = [
                        each._replace(any_nan=True) if span.start <= n < span.stop else each
                        for n, each in enumerate(expected)
                    ]
                elif (filled := _filled(words[-1][0], type, attributes, pieces[-1])) is not None:
                    yield either(expected[-1].poison, expected[-1].undef, filled == words[-1][1])
        yield from (own.allows(other.bits) for own, other in zip(expected, found, strict=True))


def _filled(part: Part, type: Type, attributes: Attributes, bits: Formula) -> Formula | None:
    """The whole register, if the convention says what lies above a narrow part."""
    if part.widened:
        if part.widened is not HALF:
            raise NoMeaning(f"a {part.widened} is passed as a float")
        return converted(Real(bits), 32).bits
    filled = extended(part, type, attributes, cast(int, from_bits(bits)))
    return None if filled is None else number(filled).bits(32)
