"""Cuts a block into regions within which instructions may move, and finds what each must follow."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from wavecc.abi.spaces import FLAT, may_overlap
from wavecc.isa.timing import timings
from wavecc.mir.aliasing import ORDERED, are_distinct
from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import Reg, is_per_lane
from wavecc.mir.pseudo import COPY
from wavecc.regalloc.dead_code import has_effect

# After this many accesses a store follows them all, which keeps the work linear.
_MOST_ACCESSES = 96


@dataclass(eq=False, slots=True)
class Value:
    """What one dword of a register holds between two writes."""

    is_per_lane: bool
    writer: "Unit | None" = None
    readers: list["Unit"] = field(default_factory=list)
    outlives: bool = False  # the region


@dataclass(eq=False, slots=True)
class Unit:
    """Instructions that stay together."""

    instructions: list[Instruction]
    latency: int = 0
    reads: list[Value] = field(default_factory=list)
    writes: list[Value] = field(default_factory=list)
    earlier: dict["Unit", int] = field(default_factory=dict)  # what it follows, and by how many cycles

    @property
    def reaches_memory(self) -> bool:
        return self.instructions[-1].opcode.unit in ("smem", "lds", "vmem")

    @property
    def is_vector_access(self) -> bool:
        return self.instructions[-1].opcode.unit in ("lds", "vmem")


@dataclass(eq=False)
class Region:
    units: list[Unit]
    entering: list[int]  # how many dwords are live at its start: of the wave, and of each lane
    peak: int | None = None  # of the latter, once it is known


def regions_of(function: Function, block: Block, live_out: set[int]) -> list[Region]:
    live, regions = set(live_out), []
    per_lane = sum(map(is_per_lane, live))
    for units in reversed(list(_runs(map(Unit, inseparable(block.instructions))))):
        values = _connect(function, units)
        for cell, value in values.items():
            value.outlives = cell in live
        for instruction in reversed([each for unit in units for each in unit.instructions]):
            written = live.intersection(instruction.written_cells())
            live -= written
            read = instruction.read_cells() - live
            live |= read
            per_lane += sum(map(is_per_lane, read)) - sum(map(is_per_lane, written))
        regions.append(Region(units, [len(live) - per_lane, per_lane]))
    return regions[::-1]


def inseparable(instructions: list[Instruction]) -> list[list[Instruction]]:
    """Nothing comes between SCC's writer and its readers, or between a copy and the fixed operand that it sets."""
    groups: list[list[Instruction]] = []
    is_joined = needs_scc = False
    for instruction in reversed(instructions):
        opcode = instruction.opcode
        if needs_scc or (is_joined and opcode is COPY):
            groups[-1].append(instruction)
        else:
            groups.append([instruction])
        needs_scc = "scc" in opcode.reads or (needs_scc and "scc" not in opcode.writes)
        is_joined = any(isinstance(use, Reg) and use.virtual and use.physical is not None for use in instruction.uses)
    return [group[::-1] for group in reversed(groups)]


def _runs(units: Iterator[Unit]) -> Iterator[list[Unit]]:
    """A barrier, a wait, a call or a change of exec is a region by itself, so arithmetic stays on its side."""
    run: list[Unit] = []
    for unit in units:
        if any(map(is_boundary, unit.instructions)) or "scc" in unit.instructions[0].opcode.reads:
            yield from filter(None, (run, [unit]))
            run = []
        else:
            run.append(unit)
    yield from filter(None, [run])


def is_boundary(instruction: Instruction) -> bool:
    opcode = instruction.opcode
    is_access = opcode.unit in ("smem", "lds", "vmem") and "side_effect" not in opcode.traits
    return has_effect(instruction) and not (is_access and all(result.virtual for result in instruction.defs))


def _connect(function: Function, units: list[Unit]) -> dict[int, Value]:
    """Returns the last value of each cell that the units name."""
    current: dict[int, Value] = {}
    memory, move_latency = _Memory(), timings(function.target)["valu"][0]
    for unit in units:
        for instruction in unit.instructions:
            for cell in instruction.read_cells():
                value = current.get(cell) or current.setdefault(cell, Value(is_per_lane(cell)))
                if value.writer is not unit and unit not in value.readers[-1:]:
                    value.readers.append(unit)
                    unit.reads.append(value)
                    if value.writer:
                        unit.earlier[value.writer] = value.writer.latency
            if instruction.opcode.unit in ("smem", "lds", "vmem"):
                memory.add(unit, instruction)
            for cell in instruction.written_cells():
                if old := current.get(cell):
                    for other in (old.writer, *old.readers):
                        if other and other is not unit:
                            unit.earlier.setdefault(other, 0)
                current[cell] = Value(is_per_lane(cell), unit)
                unit.writes.append(current[cell])
            latency = move_latency * _moves(instruction) if instruction.opcode is COPY else instruction.opcode.latency
            unit.latency = max(unit.latency, latency)
    return current


def _moves(copy: Instruction) -> bool:
    """Whether it will be an instruction: a copy within one file mostly vanishes."""
    return any(
        not isinstance(use, Reg) or use.file is not to.file for to, use in zip(copy.defs, copy.uses, strict=True)
    )


@dataclass(slots=True)
class _Access:
    unit: Unit
    space: int
    origin: str
    base: int
    span: range

    def may_alias(self, other: "_Access") -> bool:
        if ORDERED in (self.origin, other.origin):
            return True
        if not may_overlap(self.space, other.space) or are_distinct(self.origin, other.origin):
            return False
        overlaps = self.span.start < other.span.stop and other.span.start < self.span.stop
        return overlaps or not self.base or self.base != other.base


class _Memory:
    def __init__(self) -> None:
        self.loads: list[_Access] = []
        self.stores: list[_Access] = []

    def add(self, unit: Unit, instruction: Instruction) -> None:
        access = _described(unit, instruction)
        is_store = "store" in instruction.opcode.traits or access.origin == ORDERED
        if is_store and len(self.loads) + len(self.stores) > _MOST_ACCESSES:
            access.origin = ORDERED
        for other in self.stores + self.loads if is_store else self.stores:
            if other.unit is not unit and access.may_alias(other):
                unit.earlier.setdefault(other.unit, 0)
        if access.origin == ORDERED:
            self.loads, self.stores = [], []
        (self.stores if is_store else self.loads).append(access)


def _described(unit: Unit, instruction: Instruction) -> _Access:
    opcode, start = instruction.opcode, instruction.start
    origin = ORDERED if instruction.is_volatile or "atomic" in opcode.traits else instruction.origin
    moved = instruction.defs if opcode.data is None else [instruction.uses[opcode.data]]
    span = range(start, start + (opcode.bits // 8 or 4 * sum(each.size for each in moved)))
    return _Access(unit, FLAT if instruction.space is None else instruction.space, origin, instruction.base, span)
