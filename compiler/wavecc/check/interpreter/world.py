"""The memory and the work-items of one interpreted run.

Memory gets its content when it is first read, drawn for the type that is read. A work-item's stores stay its own
until it commits them, so one that turns out to race or to be undefined can be left out of the run.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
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
    Race,
    Scalar,
    Stray,
    UndefinedBehaviour,
    join,
    split,
)
from wavecc.emulator.memory import (
    CODE,
    GDS,
    IMAGES,
    PRIVATE_APERTURE,
    SHARED_APERTURE,
    SYSTEM,
    private_address,
    shared_address,
)
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.module import Function
from wavecc.ir.values import Value

HIDDEN = 1 << 64  # allocations lie from here up
LDS_VARIABLES = 2 * HIDDEN
_NEAR_NULL = 1 << 16
EXCLUSIVE = "write"  # the use of a byte that no other work-item may share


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
    offsets: tuple[int, int, int] = (0, 0, 0)  # that OpenCL adds to the global ids

    def item_ids(self, index: Any) -> tuple[Any, Any, Any]:
        x, y, _ = self.shape
        return index % x, index // x % y, index // (x * y)


@dataclass
class World:
    group: Group
    wave_size: int
    private: range  # the private addresses that are not the function's own
    implicit_arguments: int
    address_bits: int = 64  # fewer where a global address must fit a buffer's descriptor
    local_start: int = 0  # the LDS below this belongs to the module's variables
    variables: dict[int, int] = field(default_factory=dict)  # the size of each in global memory, by its address
    # The compiler places the LDS variables, so at the start they can only hold one pattern, repeated so often.
    fill_period: int = 1
    fill: Sequence[Cell] = ()
    initial: dict[int, Cell] = field(default_factory=dict)
    floats: list[range] = field(default_factory=list)  # the places that were drawn as floats
    stored: dict[int, Cell] = field(default_factory=dict)
    image_shapes: dict[int, str] = field(default_factory=dict)  # by descriptor
    has_smooth_images: bool = False
    allocations: int = 0
    # Where the IR allows anything, one likely outcome may be assumed: that memory at a poison pointer, or one near
    # null, holds this byte; and that of the lanes that store to one place at once, the last wins.
    assumed_byte: int | None = None
    sank: bool = False  # whether anything was stored through a poison pointer
    # Since the last barrier: how each byte was used. Two work-items may share one only by the same harmless use.
    uses: dict[int, Hashable] = field(default_factory=dict)


class Access(NamedTuple):
    """A load, store or atomic at an address; or, without one, a fence or a barrier."""

    instruction: Instruction
    address: int | None = None
    size: int = 0


class Call(NamedTuple):
    """Of a function without a body."""

    instruction: Instruction
    address: int
    arguments: Sequence[Datum]
    result: Datum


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
        self.comments: list[Any] = []  # see `inline_assembly`, as for the next
        self.definitions: dict[str, dict[tuple[int, int], bytes]] = {}
        self.calls: list[Call] = []
        self.accesses: list[Access] = []
        # The stores whose values the final memory need not show: volatile, to the sink, or to LDS before a barrier.
        self.passing: list[tuple[Access, Sequence[Cell]]] = []
        self.must_read: set[int] = set()  # the bytes of its volatile loads, where the IR fixes their address
        self.in_lds: dict[int, Access] = {}  # the stores since the last barrier
        self.is_killed = False
        self.time: tuple[int, ...] = ()  # of its last atomic operation; see `Meeting.time`
        self.hardware_registers: dict[int, Scalar] = {}  # those that it has set
        self.edges: set[tuple[Block | None, Block]] = set()  # that it has taken; None leads to an entry block
        self.shown: set[Instruction] = set()  # the effects that it has had with a known value
        self.missed: set[Instruction] = set()  # its stores to the sink whose values the code did not store
        self.frames: dict[Function, dict[Value, Datum]] = {}  # the last value of each instruction
        self.callers: dict[Function, Instruction] = {}
        self.loaded: list[Datum] = []  # for reports, as is `written`
        self.written: set[int] = set()
        self._stored: dict[int, Cell] = {}
        self._uses: dict[int, Hashable] = {}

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
            if (is_stray := isinstance(pointer, int) and pointer < _NEAR_NULL) and self.world.assumed_byte is not None:
                return None
            raise (Stray if is_stray else UndefinedBehaviour)("accesses memory out of bounds")
        if address % alignment:
            raise Misaligned(address % alignment)
        return address

    def _outside(self, pointer: int, space: int, size: int) -> tuple[int, bool]:
        world, aperture = self.world, pointer >> 32 << 32
        if space == spaces.LOCAL or (space == spaces.FLAT and aperture == SHARED_APERTURE):
            return shared_address(pointer), world.local_start <= pointer - aperture < places.LOCAL_END
        if space == spaces.REGION:
            return GDS + pointer, pointer < places.LOCAL_END
        if space == spaces.PRIVATE or (space == spaces.FLAT and aperture == PRIVATE_APERTURE):
            valid = world.private.start <= pointer - aperture <= world.private.stop - size
            return private_address(self.index, pointer), valid
        if not CODE <= pointer < 1 << 63 or SYSTEM <= pointer < SYSTEM + (1 << 33) or pointer >> 40 == IMAGES >> 40:
            return pointer, (space != spaces.FLAT or pointer != 0) and not pointer >> world.address_bits
        if pointer >> 32 == CODE >> 32:  # PAL keeps its tables near the code
            return pointer, space == spaces.CONSTANT
        return pointer, any(0 <= pointer - start <= length - size for start, length in world.variables.items())

    def load(
        self, address: int | None, size: int, fresh: Callable[[], Sequence[Cell]], may_race: bool = True
    ) -> list[Cell]:
        if address is None:
            byte = self.world.assumed_byte
            return list(to_cells(POISON, size)) if byte is None else [byte] * size
        addresses, world = range(address, address + size), self.world
        cells = list(map(world.initial.get, addresses))
        for layer in (world.stored, self._stored):
            if layer and not layer.keys().isdisjoint(addresses):
                cells = list(map(layer.get, addresses, cells))
        if may_race:
            is_late = world.assumed_byte is not None and world.uses.get(address, "read") != "read"
            self._note(addresses, [EXCLUSIVE if is_late else "read"] * size)
        if None not in cells:
            return cells  # type: ignore[return-value]
        if address >= LDS_VARIABLES:
            world.fill = world.fill or (list(fresh()) * world.fill_period)[-world.fill_period :]
            drawn: Sequence[Cell] = [world.fill[at % world.fill_period] for at in addresses]
        elif address >= HIDDEN:
            drawn = to_cells(UNDEF, size)
        else:
            drawn = fresh()
            world.initial.update((at, new) for at, old, new in zip(addresses, cells, drawn, strict=True) if old is None)
        return [new if old is None else old for old, new in zip(cells, drawn, strict=True)]

    def store(self, address: int | None, cells: Sequence[Cell], use: Hashable = None) -> None:
        """Without a `use`, work-items may share a byte if they store the same value."""
        if address is None:
            self.world.sank = True
            return
        self._stored.update(enumerate(cells, address))
        if self.world.assumed_byte is not None and use is None:
            self._uses.update(dict.fromkeys(range(address, address + len(cells)), "write at once"))
            return
        uses = [use or (cell if type(cell) is int else EXCLUSIVE) for cell in cells]
        self._note(range(address, address + len(cells)), uses)

    def _note(self, addresses: range, uses: Iterable[Hashable]) -> None:
        known = self._uses
        for address, use in zip(addresses, uses, strict=True):
            if known.setdefault(address, use) != use:
                known[address] = EXCLUSIVE

    def publish(self) -> None:
        """Shows this work-item's stores to the others."""
        self.world.stored.update(self._stored)
        self.written.update(self._stored)
        self._stored = {}

    def pass_barrier(self, barrier: Instruction) -> None:
        """Any other work-item might read what this one has left in LDS, so the code must have stored it."""
        self.accesses.append(Access(barrier))
        stored = self.world.stored
        self.passing += [(each, [stored[at + n] for n in range(each.size)]) for at, each in self.in_lds.items()]
        self.in_lds = {}

    def commit(self) -> dict[int, Hashable]:
        """Publishes, at the end or at a barrier, unless that shows a race. Gives the uses since the last commit."""
        uses, own = self.world.uses, self._uses
        if any(uses[at] != own[at] or uses[at] == EXCLUSIVE for at in own.keys() & uses.keys()):
            raise Race("races with another work-item")
        uses.update(own)
        self.publish()
        self._uses = {}
        return own
