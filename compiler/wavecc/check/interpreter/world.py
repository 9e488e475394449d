"""The memory and the work-items of one interpreted run.

Memory gets its content when it is first read, drawn for the type that is read. A work-item's stores stay its own
until it commits them, so one that turns out to race or to be undefined can be left out of the run.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wavecc.abi import spaces
from wavecc.check import places
from wavecc.check.interpreter.values import (
    POISON,
    SINK,
    UNDEF,
    Allocation,
    Datum,
    Misaligned,
    Placed,
    Scalar,
    UndefinedBehaviour,
    join,
    split,
)
from wavecc.emulator.memory import CODE, PRIVATE_APERTURE, SHARED_APERTURE, SYSTEM, private_address, shared_address
from wavecc.ir.instructions import Block

HIDDEN = 1 << 64  # allocations lie from here up


class Piece(NamedTuple):
    """One byte of a stored value that is not exactly known."""

    value: Scalar
    position: int
    size: int


Cell = int | Piece


def to_cells(value: Scalar, size: int) -> Sequence[Cell]:
    if isinstance(value, int):
        return value.to_bytes(size, "little")
    return [Piece(value, position, size) for position in range(size)]


def from_cells(cells: Sequence[Any]) -> Scalar:
    try:
        return int.from_bytes(cells, "little")
    except TypeError:
        first = cells[0]
    if isinstance(first, Piece) and list(cells) == to_cells(first.value, first.size):
        return first.value
    return join(
        [cell if isinstance(cell, int) else split(cell.value, 8, cell.size)[cell.position] for cell in cells], 8
    )


@dataclass
class Group:
    """The work-group that runs."""

    shape: tuple[int, int, int] = (1, 1, 1)
    ids: tuple[int, int, int] = (0, 0, 0)
    counts: tuple[int, int, int] = (1, 1, 1)  # of the groups in the grid

    def item_ids(self, index: Any) -> tuple[Any, Any, Any]:
        x, y, _ = self.shape
        return index % x, index // x % y, index // (x * y)


@dataclass
class World:
    group: Group
    wave_size: int
    private: range  # the private addresses that are not the function's own
    implicit_arguments: int
    local_start: int = 0  # the LDS below this belongs to the module's variables
    variables: dict[int, int] = field(default_factory=dict)  # the size of each in global memory, by its address
    initial: dict[int, Cell] = field(default_factory=dict)
    stored: dict[int, Cell] = field(default_factory=dict)
    allocations: int = 0
    sank: bool = False  # whether anything was stored through a poison pointer
    # Since the last barrier: how each byte was used. Two work-items may share one only by the same harmless use.
    uses: dict[int, str] = field(default_factory=dict)


class Item:
    """One work-item."""

    def __init__(self, world: World, index: int, arguments: Sequence[Datum], budget: int) -> None:
        self.world = world
        self.index = index
        self.lane = index % world.wave_size
        self.arguments = arguments
        self.budget = budget
        self.result: Datum = None
        self.exports: dict[int, Sequence[Scalar | None]] = {}
        self.comments: list[Any] = []  # see `inline_assembly`
        self.loaded: list[Datum] = []  # for reports, as is `written`
        self.written: set[int] = set()
        self.blocks: set[Block] = set()  # that it has run
        self._stored: dict[int, Cell] = {}
        self._uses: dict[int, str] = {}

    def allocate(self, size: int) -> Placed:
        self.world.allocations += 1
        return Placed(Allocation(HIDDEN + (self.world.allocations << 32), size), 0)

    def locate(self, pointer: Scalar, space: int, size: int, alignment: int) -> int | None:
        """The address in memory of a valid access, or None for the sink."""
        if isinstance(pointer, Placed):
            if pointer.allocation is SINK:
                return None
            address, valid = (
                pointer.allocation.base + pointer.offset,
                0 <= pointer.offset <= pointer.allocation.size - size,
            )
        elif isinstance(pointer, int):
            address, valid = self._outside(pointer, space, size)
        else:
            raise UndefinedBehaviour("accesses memory at an unknown address")
        if not valid:
            raise UndefinedBehaviour("accesses memory out of bounds")
        if address % alignment:
            raise Misaligned(address % alignment)
        return address

    def _outside(self, pointer: int, space: int, size: int) -> tuple[int, bool]:
        world, aperture = self.world, pointer >> 32 << 32
        if space == spaces.LOCAL or (space == spaces.FLAT and aperture == SHARED_APERTURE):
            return shared_address(pointer), world.local_start <= pointer - aperture < places.LOCAL_END
        if space == spaces.PRIVATE or (space == spaces.FLAT and aperture == PRIVATE_APERTURE):
            valid = world.private.start <= pointer - aperture <= world.private.stop - size
            return private_address(self.index, pointer), valid
        if pointer < CODE or SYSTEM <= pointer < SYSTEM + (1 << 33):
            return pointer, space != spaces.CONSTANT_32BIT or pointer < 1 << 31
        return pointer, any(0 <= pointer - start <= length - size for start, length in world.variables.items())

    def load(
        self, address: int | None, size: int, fresh: Callable[[], Sequence[Cell]], use: str = "read"
    ) -> list[Cell]:
        if address is None:
            return list(to_cells(POISON, size))
        addresses, world = range(address, address + size), self.world
        cells = list(map(world.initial.get, addresses))
        for layer in (world.stored, self._stored):
            if layer and not layer.keys().isdisjoint(addresses):
                cells = list(map(layer.get, addresses, cells))
        self._note(addresses, use)
        if None not in cells:
            return cells  # type: ignore[return-value]
        drawn = to_cells(UNDEF, size) if address >= HIDDEN else fresh()
        world.initial.update((at, new) for at, old, new in zip(addresses, cells, drawn, strict=True) if old is None)
        return [new if old is None else old for old, new in zip(cells, drawn, strict=True)]

    def store(self, address: int | None, cells: Sequence[Cell], use: str = "write") -> None:
        if address is None:
            self.world.sank = True
            return
        self._stored.update(enumerate(cells, address))
        self._note(range(address, address + len(cells)), use)

    def _note(self, addresses: range, use: str) -> None:
        mixed = [address for address in self._uses.keys() & addresses if self._uses[address] != use]
        self._uses.update(dict.fromkeys(addresses, use))
        self._uses.update(dict.fromkeys(mixed, "write"))

    def commit(self) -> None:
        """Show this work-item's stores to the others, at its end or at a barrier."""
        uses = self.world.uses
        if any(uses[at] != self._uses[at] or uses[at] == "write" for at in self._uses.keys() & uses.keys()):
            raise UndefinedBehaviour("races with another work-item")
        uses.update(self._uses)
        self.world.stored.update(self._stored)
        self.written.update(self._stored)
        self._stored, self._uses = {}, {}
