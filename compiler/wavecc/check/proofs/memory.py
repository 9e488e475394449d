"""Symbolic memory for one work-item.

An address is a base and a constant offset, and the solver finds out which addresses share a base. So the IR and the
code read the very same variables, and most accesses need no reasoning about overlap. Bytes at different bases are
independent variables even where they coincide, which only adds inputs to prove for.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import z3

from wavecc.check.proofs.elements import Element, chosen
from wavecc.check.proofs.solver import Solver, holds, value_of
from wavecc.check.proofs.terms import Formula, both, either, negation
from wavecc.check.proofs.wave import Lane
from wavecc.emulator.memory import SYSTEM
from wavecc.ir.integers import signed

# Flat addresses count as global. A launch's data is only read, and the stack is the function's own.
GLOBAL, LOCAL, PRIVATE, LAUNCH, STACK = "global", "local", "private", "launch", "stack"
_FARTHEST = 1 << 20  # from its base, for an address that only the solver can relate to it


@dataclass(eq=False)
class Base:
    space: str
    address: Formula
    name: str
    is_per_lane: bool


class Place(NamedTuple):
    base: Base
    offset: int

    @property
    def address(self) -> Formula:
        return self.base.address + self.offset

    def moved(self, distance: int) -> "Place":
        return Place(
            self.base, signed(self.base.address.size(), self.offset + distance & (1 << self.base.address.size()) - 1)
        )

    def is_at(self, other: "Place") -> Formula:
        if self.base is other.base or self.base.space != other.base.space:
            return self == other
        first, second = sorted((self, other), key=lambda place: place.base.name)
        return first.base.address - second.base.address == second.offset - first.offset


class Places:
    """Names addresses, and holds what memory starts with."""

    def __init__(self, solver: Solver, lane: Lane, has_flat_accesses: bool) -> None:
        self._solver, self._lane = solver, lane
        self.has_flat_accesses = has_flat_accesses
        self._varies = (PRIVATE, STACK, GLOBAL) if has_flat_accesses else (PRIVATE, STACK)
        self._bases: dict[tuple[str, int], Base] = {}
        self._detached = 0
        self._models: list[Formula] = []
        self.initial: dict[Place, Element] = {}

    def locate(self, space: str, address: Formula, guard: Formula = True) -> Place:
        """The place that an address has whenever `guard` holds."""
        return self.find(space, address, guard) or self._split(space, address, is_new=True)  # type: ignore[return-value]

    def find(self, space: str, address: Formula, guard: Formula) -> Place | None:
        """The same, if it lies at a base that is known already."""
        if place := self._split(space, address, is_new=False):
            return place
        for base in [base for base in self._bases.values() if base.space == space][::-1]:
            if (offset := self._constant_value(address - base.address, guard)) is not None:
                return Place(base, offset)
        return None

    def detached(self, space: str, address: Formula) -> Place:
        """A place that is related to no other."""
        self._detached += 1
        return Place(
            Base(
                space,
                address,
                f"{space} elsewhere {self._detached}",
                space in self._varies or not self._lane.is_uniform(address),
            ),
            0,
        )

    def _split(self, space: str, address: Formula, is_new: bool) -> Place | None:
        address, offset = z3.simplify(address), 0
        first = address.arg(0) if z3.is_app_of(address, z3.Z3_OP_BADD) else address
        if z3.is_bv_value(first):
            address, offset = z3.simplify(address - first), first.as_signed_long()
        if z3.is_bv_value(address):
            space, is_new = LAUNCH if space == GLOBAL and SYSTEM <= offset < SYSTEM + (1 << 33) else space, True
        key = space, address.get_id()
        if key not in self._bases and is_new:
            is_per_lane = space in self._varies or not self._lane.is_uniform(address)
            self._bases[key] = Base(space, address, f"{space}{len(self._bases)}", is_per_lane)
        return Place(self._bases[key], offset) if key in self._bases else None

    def _constant_value(self, distance: Formula, guard: Formula) -> int | None:
        """Every example that has been seen is tried before the solver is."""
        context = both(self._solver.assumptions, guard)
        models = [model for model in self._models if holds(model, context)]
        if not models:
            if (model := self._solver.example(guard)) is None:
                return 0
            self._models += (models := [model])
        values = {signed(distance.size(), value_of(model, distance)) for model in models}
        if len(values) > 1 or abs(value := values.pop()) > _FARTHEST:
            return None
        if (model := self._solver.example(guard, distance != value)) is not None:
            self._models = [*self._models[-4:], model]
            return None
        return value

    def content(self, place: Place) -> Element:
        if place not in self.initial:
            name = f"{place.base.name}[{place.offset}]"
            self.initial[place] = Element(
                self._lane.variable(name, 8) if place.base.is_per_lane else z3.BitVec(name, 8)
            )
        return self.initial[place]


class Memory:
    """The stores of one program, each byte with the condition under which it is written."""

    def __init__(self, places: Places) -> None:
        self.places = places
        self.stores: list[tuple[Formula, Place, Element]] = []

    def write(self, guard: Formula, place: Place, cells: Sequence[Element]) -> None:
        self.stores += [(guard, place.moved(offset), cell) for offset, cell in enumerate(cells)]

    def read(self, place: Place, size: int) -> list[Element]:
        return [self.byte(place.moved(offset)) for offset in range(size)]

    def byte(self, place: Place, before: Element | None = None) -> Element:
        """`before` is what it held at the start, if that is not an input."""
        hits = []
        for guard, target, cell in reversed(self.stores):
            if (is_hit := both(guard, place.is_at(target))) is not False:
                hits.append((is_hit, cell))
                if is_hit is True:
                    break
        value = hits.pop()[1] if hits and hits[-1][0] is True else before or self.places.content(place)
        for is_hit, cell in reversed(hits):
            value = chosen(is_hit, cell, value)
        return value

    def writes(self, place: Place) -> Formula:
        if any(guard is True and target == place for guard, target, _ in self.stores):
            return True
        return either(*(both(guard, place.is_at(target)) for guard, target, _ in self.stores))


def are_apart(first: Place, first_size: int, second: Place, second_size: int) -> Formula:
    return negation(z3.ULT(first.address - second.address + (first_size - 1), first_size + second_size - 1))
