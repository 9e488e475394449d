"""Register allocation: coalesce and place; while that fails, spill and try again."""

from dataclasses import dataclass, field

from wavecc.errors import CompileError, UnsupportedError
from wavecc.isa.registers import SGPRS, VGPRS, RegisterFile
from wavecc.mir.model import Function
from wavecc.mir.operands import CELL_BITS, LANES, RETURN_ADDRESS, STACK, Reg, Virtual, physical
from wavecc.mir.pseudo import COPY
from wavecc.regalloc.assign import Assignment
from wavecc.regalloc.checker import check_allocation
from wavecc.regalloc.constraints import isolate_results, set_up_scratch_first
from wavecc.regalloc.copies import expose_copies, propagate_copies
from wavecc.regalloc.dead_code import remove_dead_code
from wavecc.regalloc.frame_plan import Needs, count_in, plan_frame
from wavecc.regalloc.limits import register_limits, vgpr_budget
from wavecc.regalloc.liveness import STEP, Liveness
from wavecc.regalloc.ordering import order_for_coalescing
from wavecc.regalloc.packing import pack_floats
from wavecc.regalloc.pairing import Parities, gather_pairs
from wavecc.regalloc.schedule import schedule
from wavecc.regalloc.sinking import sink_loads
from wavecc.regalloc.spill import Spiller, relieve_pressure

_ROOMY = 64


def allocate(function: Function) -> None:
    """Gives every operand a physical register. Copies stay, as do the virtual names, for the checker."""
    original = [block.instructions for block in function.blocks]
    needs, least, spare, packs = Needs(), 0, 0, function.optimize
    while True:
        attempt = _Attempt(function, needs, least, spare, packs)
        attempt.run()
        frame, size, found = plan_frame(function, attempt.registers[VGPRS])
        if attempt.packs and (attempt.excess or attempt.budget > vgpr_budget(function, 0)):
            packs = False  # pairs take more registers, and may be what cost a wave
        elif attempt.excess and not spare:
            spare = attempt.excess + 1  # the gaps between tuples cost a wave: leave more room for them
        elif attempt.excess and not least and attempt.budget < len(attempt.registers[VGPRS]):
            least = attempt.budget + attempt.excess  # the wave is lost anyway, so use its registers
        elif found.joined(needs) == needs:
            break
        else:
            # Scratch memory takes registers of its own, so start again with those set aside.
            needs = needs.joined(found)
        for block, instructions in zip(function.blocks, original, strict=True):
            block.instructions = instructions
    callable_spills = size > function.stack_bytes and not function.is_entry
    frame.descriptor = attempt.enable_scratch() if callable_spills else attempt.descriptor
    frame.spares = attempt.spares
    function.frame, function.stack_bytes = frame, size
    attempt.offer_free_registers()
    if function.checks_allocation:
        check_allocation(function)


@dataclass
class _Attempt:
    function: Function
    needs: Needs
    least: int
    spare: int
    packs: bool  # whether it may pack floats, and afterwards whether it has
    budget: int = 0  # of VGPRs, if the scheduler has set one
    excess: int = 0  # over that, in registers and stack slots
    registers: dict[RegisterFile, list[int]] = field(default_factory=dict)
    descriptor: Reg | None = None
    spares: list[Reg] = field(default_factory=list)
    assignments: dict[RegisterFile, Assignment] = field(default_factory=dict)
    temporaries: set[Virtual] = field(default_factory=set)  # made by spilling, so no use spilling again
    parities: Parities = field(default_factory=dict)

    def run(self) -> None:
        function = self.function
        self._prepare()
        liveness = Liveness(function)
        if not function.optimize:
            crossing = sorted({cell >> CELL_BITS for cells in liveness.live_in.values() for cell in cells})
            liveness = self._spill(liveness, [liveness.virtuals[number] for number in crossing])
        elif function.has_calls and not function.is_entry:
            liveness = self._spill(liveness, _return_address(liveness))
        victims = self._assign(liveness)
        if function.optimize and any(victim.file is SGPRS for victim in victims):
            sink_loads(function, liveness)
            victims = self._assign(liveness := Liveness(function))
        shares_reloads = True
        while victims:
            liveness = self._spill(liveness, victims, shares_reloads)
            victims, shares_reloads = self._assign(liveness), False
        for file in (LANES, STACK):
            if total := sum(each.size for each in liveness.virtuals.values() if each.file is file):
                self.assignments[file] = Assignment(liveness, file, range(file.first, file.first + total))
                self.assignments[file].place_rest({})
        places = {virtual: at for each in self.assignments.values() for virtual, at in each.places().items()}
        ends = [at + virtual.size - 1 for virtual, at in places.items() if virtual not in liveness.pinned]
        if self.budget and function.is_entry:
            self.excess = max(count_in(VGPRS, ends) + count_in(STACK, ends) - self.budget, 0)
        self._apply(places)

    def _prepare(self) -> None:
        function = self.function
        descriptor = self.enable_scratch() if self.needs.scratch else None
        expose_copies(function)
        self.registers = {
            file: [number for number in range(file.first, file.first + limit) if number not in function.reserved]
            for file, limit in register_limits(function).items()
        }
        if descriptor is not None:
            self.descriptor = self._fix_for_good(descriptor) if descriptor.virtual else descriptor
        self.spares = [self._set_aside(2) for _ in range(self.needs.spare_pairs)]
        propagate_copies(function)
        remove_dead_code(function)
        self.packs = self.packs and pack_floats(function)
        if self.packs:
            propagate_copies(function)
            remove_dead_code(function)
        if function.optimize:
            self.budget = schedule(function, self.least, self.spare)
        if function.optimize and not self.needs.scratch:
            self.parities = gather_pairs(function) if function.can_dual_issue else {}
            order_for_coalescing(function)
        isolate_results(function)
        if self.needs.scratch:
            self.temporaries |= set_up_scratch_first(function, self.descriptor)

    def enable_scratch(self) -> Reg | None:
        if self.function.enable_scratch is None:
            raise UnsupportedError("spilling to memory in a function that has no scratch memory")
        return self.function.enable_scratch()

    def _set_aside(self, size: int) -> Reg:
        """Takes SGPRs that nothing is fixed to out of allocation."""
        function = self.function
        fixed = {number for each in function.instructions() for number in (*each.reads(), *each.writes())}
        # A pair is needed only for a moment, so it may be one that calls destroy.
        lost = {number for each in function.instructions() for number in each.clobbers} if size == 4 else set()
        free = set(self.registers[SGPRS]) - fixed - lost - function.callee_saved
        # Low numbers keep the count down, but under a tight limit they would leave no room for a wide tuple.
        for first in sorted(free, reverse=len(self.registers[SGPRS]) < _ROOMY):
            if first % size == 0 and free.issuperset(range(first, first + size)):
                self.registers[SGPRS] = [each for each in self.registers[SGPRS] if not first <= each < first + size]
                return physical(first, size)
        raise self._too_few(SGPRS)

    def _fix_for_good(self, descriptor: Reg) -> Reg:
        """Keeps the scratch descriptor in the same SGPRs throughout, where spill code can count on it."""
        home = self._set_aside(4)

        def moved(operand: Reg) -> Reg:
            return home.part(operand.offset, operand.size) if operand.virtual is descriptor.virtual else operand

        for block in self.function.blocks:
            block.instructions = [each.mapped(moved) for each in block.instructions]
        return home

    def _assign(self, liveness: Liveness) -> list[Virtual]:
        return [victim for file in self.registers for victim in self._assign_file(liveness, file)]

    def _assign_file(self, liveness: Liveness, file: RegisterFile) -> list[Virtual]:
        """Places one file, or returns what must be spilled first."""
        function, registers = self.function, self.registers[file]
        assignment = self.assignments[file] = Assignment(liveness, file, registers, function.callee_saved)
        assignment.coalesce()
        if assignment.place_rest(self.parities):
            return []
        if victims := relieve_pressure(function, liveness, file, frozenset(registers), self.temporaries):
            return victims
        # There are enough registers, but not side by side: give up on groups, and spill what still finds no room.
        assignment = self.assignments[file] = Assignment(liveness, file, registers, function.callee_saved)
        victims = assignment.place_singly(urgent=self.temporaries)
        if not self.temporaries.isdisjoint(victims):
            raise self._too_few(file)
        return victims

    def _too_few(self, file: RegisterFile) -> CompileError:
        limit = max(register_limits(self.function)[file], 0)
        return CompileError(
            f"ran out of registers in function '{self.function.name}': "
            f"an instruction needs more {file.prefix.upper()}GPRs at once than the {limit} that the limit leaves"
        )

    def _spill(self, liveness: Liveness, victims: list[Virtual], shares_reloads: bool = False) -> Liveness:
        victims = [victim for victim in victims if victim not in self.temporaries]
        spiller = Spiller(self.function, liveness, victims, shares_reloads)
        spiller.rewrite()
        self.temporaries |= spiller.temporaries
        return Liveness(self.function)

    def _apply(self, places: dict[Virtual, int]) -> None:
        def placed(operand: Reg) -> Reg:
            virtual, offset, size, _, mods = operand
            return operand if virtual is None else Reg(virtual, offset, size, places[virtual] + offset, mods)

        for block in self.function.blocks:
            block.instructions = [each.mapped(placed) for each in block.instructions]

    def offer_free_registers(self) -> None:
        """Notes a free VGPR on each copy that may need one to break a cycle."""
        if "v_swap_b32" in self.function.opcodes:
            return
        for index, copy in enumerate(self.function.instructions()):
            if copy.opcode is COPY and len(copy.defs) > 1 and copy.reads() != copy.writes():
                free = self.assignments[VGPRS].free_register(index * STEP)
                if free is not None and free not in self.function.frame.carriers:
                    copy.modifiers = {"free": free}


def _return_address(liveness: Liveness) -> list[Virtual]:
    """Spilling it is cheaper than keeping it in registers that would have to be saved themselves."""
    pinned = liveness.pinned
    return [result for result, source, _ in liveness.affinities if pinned.get(source) == RETURN_ADDRESS][:1]
