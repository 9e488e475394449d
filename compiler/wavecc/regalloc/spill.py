"""Chooses the virtual registers that live in spill slots, and rewrites their definitions and uses.

A slot is a virtual register too, in the file of lanes for SGPRs and of the stack for VGPRs, so a spill is just a copy.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from wavecc.isa.registers import AGPRS, SGPRS, VGPRS, RegisterFile
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import CELL_BITS, LANES, M0, STACK, Const, Operand, Reg, Symbol, Undef, Virtual
from wavecc.mir.pseudo import COPY
from wavecc.regalloc.copies import parallel_copy
from wavecc.regalloc.liveness import CLOBBER, STEP, Liveness

_SLOTS = {SGPRS: LANES, VGPRS: STACK, AGPRS: STACK}
_HOLDERS = {LANES: SGPRS, STACK: VGPRS}  # what one instruction moves to a slot
_NEARBY = 12


def relieve_pressure(
    function: Function, liveness: Liveness, file: RegisterFile, registers: Collection[int], kept: Collection[Virtual]
) -> list[Virtual]:
    """Virtual registers, none of them `kept`, without which the dwords live at any time fit in the registers."""
    touches, costs = _touches_and_costs(function, liveness)
    live: Counter[Virtual] = Counter()
    chosen: dict[Virtual, None] = {}
    pressure = 0

    def benefit(position: int, virtual: Virtual) -> float:
        """How long it would free its registers from here, for each instruction that spilling it adds."""
        positions = touches[virtual]
        index = bisect_left(positions, position - position % STEP)
        following = positions[index] if index < len(positions) else 2 * position - positions[0]
        return (following - position) * live[virtual] / costs[virtual]

    for position, change, virtual in _pressure_changes(liveness, file, registers):
        if virtual in chosen:
            continue
        pressure += change
        if virtual is not None and virtual not in kept and virtual not in liveness.pinned:
            live[virtual] += change
            if not live[virtual]:
                del live[virtual]
        while change > 0 and pressure > len(registers) and live:
            victim = max(live, key=partial(benefit, position))
            pressure -= live.pop(victim)
            chosen[victim] = None
    return list(chosen)


def _pressure_changes(
    liveness: Liveness, file: RegisterFile, registers: Collection[int]
) -> list[tuple[int, int, Virtual | None]]:
    changes: list[tuple[int, int, Virtual | None]] = []
    for cell, segments in liveness.segments.items():
        virtual = liveness.virtuals[cell >> CELL_BITS]
        if virtual.file is file and (virtual not in liveness.pinned or liveness.pinned[virtual] in registers):
            for start, end, _ in segments:
                changes += [(start, 1, virtual), (end, -1, virtual)] if start < end else []
    for (start, end, _), numbers in liveness.clobbers:
        if start % STEP == CLOBBER:
            lost = len(numbers.intersection(registers))
            changes += [(start, lost, None), (end, -lost, None)]
    return sorted(changes, key=lambda change: change[:2])


def _touches_and_costs(function: Function, liveness: Liveness) -> tuple[dict[Virtual, list[int]], dict[Virtual, float]]:
    recomputable = _recomputable(function, liveness)
    touches: defaultdict[Virtual, list[int]] = defaultdict(list)
    costs: defaultdict[Virtual, float] = defaultdict(float)
    position = 0
    for block in function.blocks:
        frequency = 8 ** min(block.loop_depth, 6)
        for instruction in block.instructions:
            for operand in (*instruction.defs, *instruction.uses):
                if isinstance(operand, Reg) and operand.virtual is not None:
                    touches[operand.virtual].append(position)
                    costs[operand.virtual] += operand.size * frequency / (8 if operand.cells[0] in recomputable else 1)
            position += STEP
    return touches, costs


def _recomputable(function: Function, liveness: Liveness) -> dict[int, Operand]:
    """The cells that need no slot of their own: all their life they hold one constant, or a copy of a slot."""

    def is_set_once(operand: Operand) -> bool:
        return isinstance(operand, Reg) and bool(operand.virtual) and liveness.definitions[operand.cells[0]] == 1

    return {
        result.cells[0]: value
        for copy in function.instructions()
        if copy.opcode is COPY
        for result, value in zip(copy.defs, copy.uses, strict=True)
        if is_set_once(result)
        and (isinstance(value, Const | Symbol | Undef) or (_is_slot(value) and is_set_once(value)))
    }


class Spiller:
    """Rewrites a function so that the victims are in registers only while one instruction needs them."""

    def __init__(self, function: Function, liveness: Liveness, victims: Iterable[Virtual], shares: bool) -> None:
        """With `shares`, a reload also serves the next few uses. Should that prove too much, it is spilled in turn."""
        self.function, self._definitions, self._shares = function, liveness.definitions, shares
        self._reloads: dict[range, tuple[Reg, int]] = {}  # with the index of their last use in this block
        self.temporaries: set[Virtual] = set()
        self._slots = {each: function.new_register(_SLOTS[each.file].prefix, each.size) for each in victims}
        self._recomputable = _recomputable(function, liveness)
        self._m0 = {virtual for virtual, number in liveness.pinned.items() if number == M0}
        uses = (use for each in function.instructions() for use in each.uses if isinstance(use, Reg))
        self._read = {cell for use in uses if use.virtual in self._slots for cell in use.cells}

    def rewrite(self) -> None:
        for block in self.function.blocks:
            rewritten: list[Instruction] = []
            self._reloads.clear()
            for index, instruction in enumerate(block.instructions):
                if instruction.changes_exec():
                    self._reloads.clear()
                if not any(map(self._is_spilled, (*instruction.defs, *instruction.uses))):
                    rewritten.append(instruction)
                    continue
                steps = self._copy(instruction) if instruction.opcode is COPY else self._computation(instruction, index)
                rewritten += (step for step in steps if step.opcode is not COPY or step.defs)
            block.instructions = rewritten

    def _is_spilled(self, operand: Operand) -> bool:
        return isinstance(operand, Reg) and operand.virtual in self._slots

    def _slot(self, dword: Reg) -> Reg:
        assert dword.virtual is not None
        return self._slots[dword.virtual].part(dword.offset)

    def _home(self, dword: Reg) -> Operand:
        return self._recomputable.get(dword.cells[0]) or self._slot(dword)

    def _is_stored(self, dword: Reg) -> bool:
        return dword.cells[0] in self._read and dword.cells[0] not in self._recomputable

    def _temporary(self, file: RegisterFile, size: int = 1, is_mask: bool = False) -> Reg:
        register = self.function.new_register(file.prefix, size, is_mask)
        assert register.virtual is not None
        self.temporaries.add(register.virtual)
        return register

    def _computation(self, instruction: Instruction, position: int) -> Iterator[Instruction]:
        standing_in: dict[range, Reg] = {}

        def stand_in(operand: Reg) -> Reg:
            assert operand.virtual is not None
            if operand.cells not in standing_in:
                standing_in[operand.cells] = self._temporary(operand.file, operand.size, operand.virtual.is_mask)
            return standing_in[operand.cells]._replace(mods=operand.mods)

        uses = list(instruction.uses)
        for index, use in enumerate(uses):
            if isinstance(use, Reg) and self._is_spilled(use):
                if use.cells not in standing_in and (recent := self._recent_reload(use, position)):
                    standing_in[use.cells] = recent
                is_loaded = use.cells in standing_in
                uses[index] = stand_in(use)
                own = standing_in[use.cells]
                self._reloads[use.cells] = own, position
                if not is_loaded:
                    yield from _by_kind([(own.part(at), self._home(use.part(at))) for at in range(use.size)])
        defs = [stand_in(result) if self._is_spilled(result) else result for result in instruction.defs]
        yield instruction.with_operands(defs, uses)
        for result, own in zip(instruction.defs, defs, strict=True):
            if own is not result:
                stored = [at for at in range(result.size) if self._is_stored(result.part(at))]
                yield parallel_copy([(self._slot(result.part(at)), own.part(at)) for at in stored])

    def _recent_reload(self, use: Reg, position: int) -> Reg | None:
        own, last = self._reloads.get(use.cells, (None, 0))
        if own is None or own.virtual is None or not self._shares or position - last > _NEARBY:
            return None
        if any(self._definitions[cell] != 1 for cell in use.cells):
            return None
        self.temporaries.discard(own.virtual)
        return own

    def _copy(self, copy: Instruction) -> Iterator[Instruction]:
        """Stores come first and reloads last, so that what remains of the copy needs the fewest registers."""
        remaining: list[tuple[Reg, Operand]] = []
        stores: list[tuple[Reg, Operand]] = []
        indirect: list[Instruction] = []
        for result, value in zip(copy.defs, copy.uses, strict=True):
            if self._is_spilled(result) and not self._is_stored(result):
                continue
            target = self._slot(result) if self._is_spilled(result) else result
            source = self._home(value) if isinstance(value, Reg) and self._is_spilled(value) else value
            if _is_slot(source) and not self._is_direct(source, target):
                own = self._temporary(SGPRS if _file(source) is LANES else VGPRS)
                indirect.append(parallel_copy([(own, source)]))
                source = own
            if not _is_slot(target):
                remaining.append((target, source))
            elif isinstance(source, Undef) or (source is value and self._is_direct(target, source)):
                stores.append((target, source))
            elif self._is_direct(target, source):
                indirect.append(parallel_copy([(target, source)]))
            else:
                own = self._temporary(_HOLDERS[target.file])
                indirect += [parallel_copy([(own, source)]), parallel_copy([(target, own)])]
        yield parallel_copy(stores)
        yield from indirect
        yield from _by_kind(remaining)

    def _is_direct(self, slot: Operand, other: Operand) -> bool:
        """Whether one instruction moves a value between the two. m0 and exec never meet a lane."""
        if not isinstance(other, Reg) or other.virtual is None or other.virtual in self._m0:
            return False
        return (other.file is not AGPRS or self.function.target.has("gfx90a-insts")) and _SLOTS.get(
            other.file
        ) is _file(slot)


def _file(operand: Operand) -> RegisterFile | None:
    return operand.file if isinstance(operand, Reg) else None


def _is_slot(operand: Operand) -> bool:
    return _file(operand) in _HOLDERS


def _by_kind(pairs: list[tuple[Reg, Operand]]) -> list[Instruction]:
    """One copy for the moves, and then one for the reloads."""
    moves = [pair for pair in pairs if not _is_slot(pair[1])]
    return [parallel_copy(moves), parallel_copy([pair for pair in pairs if _is_slot(pair[1])])]
