"""The emulator's memory for one run, and its comparison with the interpreter's afterwards."""

from collections.abc import Iterator, Mapping

from wavecc.check.interpreter.values import STATED_POISON, Scalar, allows, show
from wavecc.check.interpreter.world import HIDDEN, Cell, Piece, World, from_cells, to_cells
from wavecc.check.outcome import Comparison, Mismatch
from wavecc.emulator.memory import MASK32, PRIVATE_APERTURE, SHARED_APERTURE, Memory, describe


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


class CheckedMemory(Memory):
    def __init__(self, world: World, seed: int, own_stack: range, own_lds: int) -> None:
        super().__init__(seed)
        self.update((address, cell) for address, cell in world.initial.items() if isinstance(cell, int))
        self._world = world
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

    def _is_own(self, address: int) -> bool:
        """Whether the code may use this byte as it likes: for its stack, or for the module's LDS variables."""
        offset = address & MASK32
        if address >> 48 == PRIVATE_APERTURE >> 48:
            return offset in self._own_stack
        return address - offset == SHARED_APERTURE and offset < self._own_lds

    def write(self, address: int, data: bytes) -> None:
        if not self._world.sank or self._is_own(address):
            super().write(address, data)
            return
        # A store through a poison pointer uses whatever address a register holds, perhaps a real result's. So only
        # the places that the IR writes can change, and it is enough that each holds the right value at some time.
        for at, byte in enumerate(data, address):
            if at in self._units:
                self[at] = byte
        for start, size, value in {self._units[at] for at in range(address, address + len(data)) if at in self._units}:
            if allows(value, 8 * size, int.from_bytes(self.read(start, size), "little")):
                self._reached.add(start)

    def compare(self, comparison: Comparison) -> None:
        comparison.unknown += self._world.sank
        differing = {address: cell for address, cell in self._expected.items() if self[address] != cell}
        comparison.compared += len(self._expected) - len(differing)
        for address, size, value in _units(differing):
            actual = int.from_bytes(self.read(address, size), "little")
            if not comparison.accepts(value, 8 * size, actual) and address not in self._reached:
                raise Mismatch(self._report(address, size, value), address)
            # Where the IR itself says poison, all that it asks is that no other memory changes, as checked below.
            comparison.compared += value is STATED_POISON and not self._world.sank
        for address in sorted(() if self._world.sank else self.written - self._expected.keys()):
            before = self._world.initial.get(address, self.__missing__(address))
            if not self._is_own(address) and self[address] != before:
                raise Mismatch(f"{describe(address)} is written, but not by the IR")

    def _report(self, address: int, size: int, value: Scalar) -> str:
        word = [self._expected.get(at) for at in range(address & ~3, (address & ~3) + 4)]
        if isinstance(value, int) and all(isinstance(cell, int) for cell in word):
            address, size, value = address & ~3, 4, from_cells(word)
        actual = int.from_bytes(self.read(address, size), "little")
        return f"{describe(address)} holds {actual:#x}, but the IR gives {show(value)}"
