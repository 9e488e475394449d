"""Whole-wave mode: what a `whole_wave` value is computed from runs in every lane, active or not.

The allocator lets lanes that are apart share a register, so these instructions get VGPRs that it never sees. Values are
copied into and out of those while the usual lanes are active.
"""

from collections.abc import Iterator
from itertools import groupby

from wavecc.abi.convention import callee_saved
from wavecc.errors import UnsupportedError
from wavecc.isa.registers import VGPRS
from wavecc.mir import pseudo
from wavecc.mir.encoding import is_vgpr
from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import EXEC, Const, Operand, Reg, Undef, Virtual, physical


def run_whole_waves(function: Function) -> None:
    roots = [each for each in function.instructions() if each.opcode in (pseudo.WHOLE_WAVE, pseudo.SET_INACTIVE)]
    if roots:
        rewriter = _Rewriter(function, _feeding(function, roots))
        for block in function.blocks:
            block.instructions = list(rewriter.rewritten(block))
        function.reserved |= frozenset(function.whole_wave_vgprs)


def _virtuals(operands: list[Reg] | list[Operand]) -> list[Virtual]:
    return [each.virtual for each in operands if isinstance(each, Reg) and each.virtual]


def _feeding(function: Function, roots: list[Instruction]) -> set[Instruction]:
    """It ends at what has an effect, and at the active lanes' operand of `set_inactive`."""
    sources = {virtual: each for each in function.instructions() for virtual in _virtuals(each.defs)}
    scc_sources: dict[Instruction, Instruction] = {}
    for block in function.blocks:
        writer = None
        for instruction in block.instructions:
            scc_sources |= {instruction: writer} if writer and "scc" in instruction.opcode.reads else {}
            writer = instruction if "scc" in instruction.opcode.writes else writer
    found = {root for root in roots if root.opcode is pseudo.SET_INACTIVE}
    work = list(roots)
    while work:
        user = work.pop()
        operands = user.uses[1:] if user.opcode is pseudo.SET_INACTIVE else user.uses
        for source in [*map(sources.get, _virtuals(operands)), scc_sources.get(user)]:
            if source is None or source in found or not source.opcode.traits.isdisjoint(("side_effect", "store")):
                continue
            if source.opcode is not pseudo.PHI:
                found.add(source)
                work.append(source)
            elif is_vgpr(source.defs[0]) and _comes_from_inactive_lanes(source, sources):
                raise UnsupportedError("a whole-wave value that passes through a phi")
    return found


def _comes_from_inactive_lanes(phi: Instruction, sources: dict[Virtual, Instruction]) -> bool:
    seen, work = {phi}, [phi]
    for user in work:
        fresh = {sources[virtual] for virtual in _virtuals(user.uses) if virtual in sources} - seen
        seen |= fresh
        work += (each for each in fresh if each.opcode is not pseudo.WHOLE_WAVE)
    return any(each.opcode is pseudo.SET_INACTIVE for each in seen)


class _Rewriter:
    def __init__(self, function: Function, whole: set[Instruction]) -> None:
        self.function, self.whole = function, whole
        self.homes: dict[Virtual, Reg] = {}
        self.needed_outside: set[Virtual] = set()
        self.last_use: dict[Virtual, Instruction] = {}
        blocks: dict[Virtual, set[Block]] = {}
        fixed: set[int] = set()
        for block in function.blocks:
            for each in block.instructions:
                fixed.update(each.reads(), each.writes(), each.clobbers)
                inside = [] if each not in whole else each.uses[1:] if each.opcode is pseudo.SET_INACTIVE else each.uses
                self.needed_outside.update(_virtuals(each.uses[: len(each.uses) - len(inside)]))
                for virtual in _virtuals([*inside, *each.defs] if each in whole else []):
                    blocks.setdefault(virtual, set()).add(block)
                    self.last_use[virtual] = each
        self.defined_inside = {virtual for each in whole for virtual in _virtuals(each.defs)}
        numbers = range(VGPRS.first, VGPRS.first + VGPRS.size)
        kept = callee_saved(function.convention) if function.has_calls else numbers
        self.free = [number for number in numbers if number in kept and number not in fixed]
        for virtual in (each for each, users in blocks.items() if len(users) > 1 and each in self.defined_inside):
            if virtual.file is VGPRS:
                self._house(virtual)
                del self.last_use[virtual]

    def _house(self, virtual: Virtual) -> Reg:
        if virtual not in self.homes:
            step = VGPRS.alignment(virtual.size, self.function.target)
            spans = (range(first, first + virtual.size) for first in self.free if first % step == 0)
            span = next((span for span in spans if all(number in self.free for number in span)), None)
            if span is None:
                raise UnsupportedError("more whole-wave values at once than there are VGPRs")
            self.free = [number for number in self.free if number not in span]
            self.function.whole_wave_vgprs = sorted({*self.function.whole_wave_vgprs, *span})
            self.homes[virtual] = physical(span[0], virtual.size)
        return self.homes[virtual]

    def _housed(self, operand: Reg) -> Reg:
        if operand.virtual is None or operand.file is not VGPRS:
            return operand
        return physical(self._house(operand.virtual).numbers[operand.offset], operand.size)._replace(mods=operand.mods)

    def rewritten(self, block: Block) -> Iterator[Instruction]:
        steps = [step for instruction in block.instructions for step in self._steps(instruction)]
        active = self.function.exec
        for is_whole, run in groupby(steps, key=lambda step: step[0]):
            instructions = [instruction for _, instruction in run]
            if is_whole:
                saved = self.function.new_exec_copy()
                widen = self.function.make("s_mov_{mask}", [active], Const(-1, active.size))
                restore = self.function.make("s_mov_{mask}", [active], saved)
                instructions = [pseudo.copy(saved, active), widen, *instructions, restore]
            yield from instructions

    def _steps(self, instruction: Instruction) -> Iterator[tuple[bool, Instruction]]:
        """Its replacements, each with whether it runs in all lanes."""
        if instruction.opcode is pseudo.WHOLE_WAVE:
            instruction.opcode = pseudo.COPY
        if instruction not in self.whole:
            yield False, instruction
            return
        active = instruction.uses.pop(0) if instruction.opcode is pseudo.SET_INACTIVE else None
        vectors = [
            each for each in dict.fromkeys(_virtuals([*instruction.uses, *instruction.defs])) if each.file is VGPRS
        ]
        for virtual in (each for each in vectors if each not in self.defined_inside):
            yield False, pseudo.copy(self._house(virtual), Reg(virtual, 0, virtual.size))
        housed = instruction.mapped(self._housed)
        for result, use in pseudo.ties(housed):
            yield True, pseudo.copy(housed.defs[result], housed.uses[use])
            housed.uses[use] = housed.defs[result]
        if active is not None:
            housed.opcode = pseudo.COPY
        is_scalar = housed.opcode.unit in ("salu", "smem") and EXEC not in housed.reads()
        yield not is_scalar, housed
        if active is not None and not isinstance(active, Undef):
            yield False, pseudo.copy(housed.defs[0], active)
        for virtual in vectors:
            if virtual in self.needed_outside and virtual in _virtuals(instruction.defs):
                yield False, pseudo.copy(Reg(virtual, 0, virtual.size), self.homes[virtual])
            if virtual not in self.defined_inside or self.last_use.get(virtual) is instruction:
                self.free = sorted([*self.free, *self.homes.pop(virtual).numbers])
