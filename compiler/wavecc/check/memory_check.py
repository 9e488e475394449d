"""The emulator's memory for one run, and its comparison with the interpreter's afterwards."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from wavecc.check.interpreter.values import Range, Scalar, allows, is_informative, show, split, unrank
from wavecc.check.interpreter.world import HIDDEN, Cell, Item, Piece, World, from_cells, to_cells
from wavecc.check.outcome import Mismatch
from wavecc.emulator.memory import MASK32, PRIVATE_APERTURE, SHARED_APERTURE, VOID, Memory, describe
from wavecc.ir.constants import Const
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import IntType


def _may_retry(access: Instruction) -> bool:
    """Whether it is an atomic that must work if memory changes under it. One that changes nothing may be a load."""
    if access.op == "cmpxchg":
        return "weak" not in access.flags
    value = access.args[1] if access.op == "atomicrmw" else None
    if isinstance(value, Const) and isinstance(value.type, IntType):
        return value.bits << 1 & value.type.mask not in (0, value.type.mask - 1)
    return value is not None or "buffer_atomic" in access.op


def _units(stored: Mapping[int, Cell]) -> Iterator[tuple[int, int, Scalar]]:
    """The address, size and value of each inexact value that is still whole, and of each other byte."""
    end = 0
    for address in sorted(stored):
        if address < end:
            continue
        first = stored[address]
        whole = to_cells(first.value, first.size) if isinstance(first, Piece) else [first]
        cells = whole if whole == [stored.get(address + position) for position in range(len(whole))] else [first]
        end = address + len(cells)
        yield address, len(cells), from_cells(cells)


def _is_among(value: Scalar, width: int, numbers: set[int]) -> bool:
    if isinstance(value, int):
        return value in numbers
    if isinstance(value, Range) and not value.nan and value.high - value.low < len(numbers):
        return any(unrank(value.format, position) in numbers for position in range(value.low, value.high + 1))
    return any(allows(value, width, bits) for bits in numbers)


class _Stored:
    """What some stores of the code held. Code may split a value, or join several."""

    def __init__(self, stores: set[bytes]) -> None:
        self._numbers = {
            size: {
                int.from_bytes(each[at : at + size], "little") for each in stores for at in range(0, len(each), size)
            }
            for size in (1, 2, 4)
        }
        self._narrow = {byte for data in stores if len(data) < 4 for byte in data}

    def holds(self, value: Scalar, size: int) -> bool:
        return _is_among(value, 8 * size, self._numbers[size]) or all(
            _is_among(byte, 8, self._narrow) for byte in split(value, 8, size)
        )


class CheckedMemory(Memory):
    def __init__(self, world: World, items: Sequence[Item], seed: int, own_stack: range, own_lds: int) -> None:
        super().__init__(seed)
        self.update((address, cell) for address, cell in world.initial.items() if isinstance(cell, int))
        self._world, self._items, self.image_shapes = world, items, world.image_shapes
        self.has_smooth_images = world.has_smooth_images
        self._own_stack = own_stack
        self._own_lds = own_lds
        self._expected = {
            address: cell for address, cell in world.stored.items() if address < HIDDEN and not self._is_own(address)
        }
        self._units = (
            {at: unit for unit in _units(self._expected) for at in range(unit[0], unit[0] + unit[1])}
            if world.sank
            else {}
        )
        self._reached: set[int] = set()
        self._newer: dict[int, int] = {}  # what another agent writes just before the first atomic operation
        self._stores: set[tuple[int, bytes]] | None = set() if any(item.passing for item in items) else None
        self._unread = {address for item in items for address in item.must_read}

    def __missing__(self, address: int) -> int:
        fill = self._world.fill
        if (
            fill
            and 0 <= address - SHARED_APERTURE < self._own_lds
            and isinstance(cell := fill[address % len(fill)], int)
        ):
            return cell
        return super().__missing__(address) if self._world.assumed_byte is None else self._world.assumed_byte

    def contend(self) -> None:
        """Gives the words that only atomics touch other values at first, so that a compare-and-swap must retry."""
        atomic: set[int] = set()
        plain: set[int] = set()
        for instruction, address, size in (access for item in self._items for access in item.accesses):
            if address is not None and address < HIDDEN and address >> 48 != PRIVATE_APERTURE >> 48:
                words = range(address >> 2, (address + size + 3) >> 2)
                (atomic if _may_retry(instruction) else plain).update(words)
        self._newer = {at: self[at] for word in atomic - plain for at in range(4 * word, 4 * word + 4)}
        self.update((address, byte ^ 0x11) for address, byte in self._newer.items())

    def catch_up(self, address: int, size: int) -> None:
        for at in range(address & ~3, address + size + 3 & ~3) if self._newer else ():
            if at in self._newer:
                self[at] = self._newer.pop(at)

    def _is_own(self, address: int) -> bool:
        """Whether the code may use this byte as it likes: for its stack, or for the module's LDS variables."""
        offset = address & MASK32
        if address >> 48 == PRIVATE_APERTURE >> 48:
            return offset in self._own_stack
        return address - offset == SHARED_APERTURE and offset < self._own_lds

    def read(self, address: int, size: int) -> bytes:
        if self._unread:
            self._unread.difference_update(range(address, address + size))
        return super().read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self.catch_up(address, len(data))
        if self._stores is not None:
            self._stores.add((address, data))
        if address == VOID:
            return
        if not self._world.sank or self._is_own(address):
            super().write(address, data)
            return
        # A store through a poison pointer uses whatever address a register holds, perhaps a real result's. So only
        # the places that the IR writes can change, and it is enough that each holds the right value at some time.
        for at, byte in enumerate(data, address):
            if at in self._units:
                self[at] = byte
        for start, size, value in {self._units[at] for at in range(address, address + len(data)) if at in self._units}:
            if allows(value, 8 * size, int.from_bytes(super().read(start, size), "little")):
                self._reached.add(start)

    def compare(self) -> None:
        if self._unread:
            raise Mismatch(f"the IR makes a volatile load of {describe(min(self._unread))}, but the code does not")
        self.update(self._newer)
        differing = {address: cell for address, cell in self._expected.items() if self[address] != cell}
        for address, size, value in _units(differing):
            actual = int.from_bytes(self.read(address, size), "little")
            if not allows(value, 8 * size, actual) and address not in self._reached:
                raise Mismatch(self._report(address, size, value), address)
        for address in sorted(() if self._world.sank else self.written - self._expected.keys()):
            before = self._world.initial.get(address, self.__missing__(address))
            if not self._is_own(address) and self[address] != before:
                raise Mismatch(f"{describe(address)} is written, but not by the IR", address)
        if self._stores is not None:  # last, as a stray write says where a missing store went
            self._compare_passing(self._stores)

    def _compare_passing(self, stores: set[tuple[int, bytes]]) -> None:
        """Some stores must happen even if they are overwritten, or if nobody can say where they go."""
        anywhere = _Stored({data for _, data in stores})
        in_own_memory = _Stored({data for address, data in stores if self._is_own(address)})
        touching: dict[int, list[tuple[int, bytes]]] = {}
        for start, data in stores:
            for at in range(start, start + len(data)):
                touching.setdefault(at, []).append((start, data))

        @cache
        def stored_at(address: int, size: int) -> _Stored:
            near = (store for at in range(address, address + size) for store in touching.get(at, ()))
            return _Stored({data[max(0, address - start) : address + size - start] for start, data in near})

        def stored(address: int | None, offset: int, size: int) -> _Stored:
            if address is None or address == VOID:
                return anywhere
            return in_own_memory if address >= HIDDEN else stored_at(address + offset, size)

        for item in self._items:
            for (instruction, address, total), cells in item.passing:
                size = next(size for size in (4, 2, 1) if total % size == 0 and (instruction.align or 4) >= size)
                values = ((at, from_cells(cells[at : at + size])) for at in range(0, total, size))
                known = {at: value for at, value in values if is_informative(value, 8 * size)}
                missing = [value for at, value in known.items() if not stored(address, at, size).holds(value, size)]
                if missing and address is not None:
                    kind = "a volatile store" if "volatile" in instruction.flags else "a store to LDS before a barrier"
                    raise Mismatch(f"the IR makes {kind} of {show(missing[0])}, but the code does not")
                if missing:
                    item.missed.add(instruction)
                elif known or instruction.args[0].op in ("undef", "poison"):
                    item.shown.add(instruction)

    def _report(self, address: int, size: int, value: Scalar) -> str:
        word = [self._expected.get(at) for at in range(address & ~3, (address & ~3) + 4)]
        if isinstance(value, int) and all(isinstance(cell, int) for cell in word):
            address, size, value = address & ~3, 4, from_cells(word)
        actual = int.from_bytes(self.read(address, size), "little")
        return f"{describe(address)} holds {actual:#x}, but the IR gives {show(value)}"
