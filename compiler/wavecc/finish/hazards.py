"""Keeps apart the instructions whose dependences the hardware does not check.

GFX6 to GFX9 need a number of wait states, which s_nop supplies. GFX10 and GFX11 need a wait on a counter.
"""

from collections.abc import Iterable, Iterator

from wavecc.finish.dataflow import rewrite_forward, youngest
from wavecc.mir.encoding import SCALAR_ALU, VECTOR_ALU, VECTOR_MEMORY, is_vgpr
from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import EXEC, M0, RETURN_ADDRESS, V0, VCC, Const, Keyword, Reg
from wavecc.mir.pseudo import ARGUMENTS, CALL, INLINE_ASM, JUMP, PC_RELATIVE, RETURN

# What happened to which register, and how many of the instructions that count have passed since.
Events = dict[tuple[str, int], int]
_LONGEST = 6
_LANE_ACCESS = ("v_readlane_b32", "v_writelane_b32")
# Operands of s_waitcnt_depctr, which waits for the fields that are zero.
_VMEM_SOURCES, _VALU_RESULTS, _SALU_RESULTS = 0xFFE3, 0x0FFF, 0xFFFE


def avoid_hazards(function: Function) -> None:
    generation = function.target.generation
    model = (_WaitStates if generation < 10 else _Gfx10 if generation == 10 else _Gfx11)(function)

    def step(block: Block, entering: Events) -> tuple[list[Instruction], Events]:
        model.events, output = dict(entering), []
        for instruction in block.instructions:
            if instruction.opcode is not ARGUMENTS:
                for remedy in list(model.remedies(instruction)) if model.events else ():
                    model.issue(remedy)
                    output.append(remedy)
                model.issue(instruction)
            output.append(instruction)
        return output, model.events

    rewrite_forward(function, Events(), step, youngest)


def _scalars(numbers: Iterable[int]) -> list[int]:
    return [number for number in numbers if number < V0]


def _writes(instruction: Instruction) -> list[int]:
    return instruction.writes() + ([EXEC, EXEC + 1] if "exec" in instruction.opcode.writes else [])


def _is_salu(instruction: Instruction) -> bool:
    return instruction.opcode.encoding in SCALAR_ALU or instruction.opcode is PC_RELATIVE


def _is_opaque(instruction: Instruction, function: Function) -> bool:
    """Whether code that is not seen here comes next."""
    if instruction.opcode is RETURN:
        return bool(instruction.uses) or not function.is_entry
    return instruction.opcode is CALL or instruction.opcode is INLINE_ASM


class _Model:
    def __init__(self, function: Function) -> None:
        self.function, self.features = function, function.target.features
        self.events: Events = {}

    def note(self, kind: str, registers: Iterable[int]) -> None:
        self.events.update(((kind, register), 0) for register in registers)

    def forget(self, *kinds: str) -> None:
        self.events = {key: age for key, age in self.events.items() if key[0] not in kinds}

    def happened(self, kind: str, registers: Iterable[int] | None = None) -> bool:
        if registers is None:
            return any(key[0] == kind for key in self.events)
        return any((kind, register) in self.events for register in registers)

    def age(self, kinds: tuple[str, ...], passed: int) -> None:
        aged = {key: age + passed if key[0] in kinds else age for key, age in self.events.items()}
        self.events = {key: age for key, age in aged.items() if age < _LONGEST}

    def depctr(self, fields: int) -> Instruction:
        return self.function.make("s_waitcnt_depctr", [], Const(fields))

    def breaks_clause(self, instruction: Instruction) -> bool:
        """After a page fault a whole run of memory instructions starts again, so none may overwrite its sources."""
        kind = _clause_kind(instruction)
        if not kind or not self.happened(f"{kind} result"):
            return False
        if "store" in instruction.opcode.traits:
            return True
        results = instruction.writes()
        overlaps = any((f"{kind} source", key[1]) in self.events for key in self.events if key[0] == f"{kind} result")
        return overlaps or self.happened(f"{kind} source", results) or not set(results).isdisjoint(instruction.reads())

    def extend_clause(self, instruction: Instruction) -> None:
        target, kind = self.function.target, _clause_kind(instruction)
        if "xnack-support" not in self.features or "xnack" in target.disabled:
            return
        if self.events:
            self.forget(*(f"{other} {role}" for other in {"smem", "vmem"} - {kind} for role in ("source", "result")))
        if kind:
            self.note(f"{kind} source", instruction.reads())
            self.note(f"{kind} result", instruction.writes())


def _clause_kind(instruction: Instruction) -> str:
    encoding = instruction.opcode.encoding
    return "smem" if encoding == "smem" else "vmem" if encoding in VECTOR_MEMORY else ""


class _WaitStates(_Model):
    def remedies(self, instruction: Instruction) -> Iterator[Instruction]:
        missing = int(self.breaks_clause(instruction))
        for kind, registers, states in self._requirements(instruction):
            missing = max([missing, *(states - self.events.get((kind, each), states) for each in registers)])
        if missing:
            yield self.function.make("s_nop", [], Const(missing - 1))

    def _requirements(self, instruction: Instruction) -> Iterator[tuple[str, Iterable[int], int]]:
        """What must not have happened to which registers within how many wait states."""
        opcode, generation = instruction.opcode, self.function.target.generation
        if opcode.encoding in VECTOR_MEMORY or opcode is INLINE_ASM:
            yield "valu", instruction.reads(), 5
        if opcode is CALL:
            yield "valu", instruction.reads(), 3  # the call and the callee's first wait supply the other two
        if opcode is RETURN and not self.function.is_entry:
            yield "valu", {*instruction.reads(), *self.function.frame.saved} - {RETURN_ADDRESS, RETURN_ADDRESS + 1}, 4
        if opcode.encoding == "smem" and generation == 6:
            yield "valu", instruction.reads(), 4
            yield "salu", instruction.reads() if "buffer" in opcode.name else (), 4
        if opcode.encoding in VECTOR_ALU or opcode is INLINE_ASM:
            yield "store data", instruction.writes(), 1
        if opcode.generic in _LANE_ACCESS and isinstance(instruction.uses[1], Reg):
            yield "valu", instruction.uses[1].numbers, 4
        if opcode.generic.startswith("v_div_fmas"):
            yield "valu", (VCC, VCC + 1), 4
        if "m0" in opcode.reads and (opcode.encoding != "ds" or instruction.modifiers.get("gds")):
            yield "salu", (M0,), int(generation == 9 or (generation == 8 and opcode.encoding in ("ds", "sopp")))
        if opcode.generic.startswith(("s_getreg", "s_setreg")):
            yield "setreg", (0,), 2

    def issue(self, instruction: Instruction) -> None:
        opcode, generation = instruction.opcode, self.function.target.generation
        if opcode is JUMP:  # it may become a fall-through
            return
        if self.events and opcode is not INLINE_ASM:
            count = instruction.uses[0] if opcode.name == "s_nop" else None
            self.age(("valu", "salu", "store data", "setreg"), count.bits + 1 if isinstance(count, Const) else 1)
        self.extend_clause(instruction)
        if opcode.encoding in VECTOR_ALU or opcode is INLINE_ASM:
            self.note("valu", _scalars(instruction.writes()))
        if _is_salu(instruction):
            self.note("salu", (each for each in instruction.writes() if generation == 6 or each == M0))
            self.note("setreg", (0,) if opcode.generic.startswith("s_setreg") else ())
        elif opcode.encoding in VECTOR_MEMORY and "store" in opcode.traits and generation > 6:
            wide = [use for use in instruction.uses if isinstance(use, Reg) and is_vgpr(use) and use.size > 2]
            self.note("store data", (number for use in wide for number in use.numbers))


class _Gfx10(_Model):
    def remedies(self, instruction: Instruction) -> Iterator[Instruction]:
        encoding, make = instruction.opcode.encoding, self.function.make
        is_opaque = _is_opaque(instruction, self.function)
        if self.breaks_clause(instruction):
            yield make("s_nop", [], Const(0))
        writes_scalars = _is_salu(instruction) or encoding == "smem" or instruction.opcode.encoding == "pseudo"
        if writes_scalars and self.happened("vmem read", None if is_opaque else _writes(instruction)):
            yield self.depctr(_VMEM_SOURCES)
        if encoding in VECTOR_ALU and self.happened("smem read", instruction.writes()):
            yield make("s_waitcnt", [], Keyword("lgkmcnt(0)"))
        other = "vmem" if encoding == "ds" else "ds" if encoding in VECTOR_MEMORY else ""
        if self.happened(f"{other} then branch", (0,)):
            yield make("s_waitcnt_vscnt", [], Keyword("null"), Const(0))

    def issue(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        if opcode is not JUMP:
            self.extend_clause(instruction)
        if "vmem-to-scalar-write-hazard" not in self.features:
            return
        if self.events:
            self._resolve(instruction)
        if opcode.encoding in VECTOR_MEMORY or opcode.encoding == "ds":
            self.forget("ds then branch", "vmem then branch")
            self.note("vmem read", [*_scalars(instruction.reads()), EXEC, EXEC + 1])
            self.note("ds" if opcode.encoding == "ds" else "vmem", (0,))
        elif opcode.encoding == "smem":
            self.note("smem read", instruction.reads())
        elif instruction.blocks:
            for kind in ("ds", "vmem"):
                self.note(f"{kind} then branch", (0,) if self.happened(kind, (0,)) else ())

    def _resolve(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        if opcode.encoding in VECTOR_ALU or (instruction.uses == [Const(_VMEM_SOURCES)] and opcode.encoding == "sopp"):
            self.forget("vmem read")
        elif _is_salu(instruction) and opcode.name != "s_waitcnt_vscnt":
            self.forget("smem read")
        if opcode.name == "s_waitcnt" and "lgkmcnt(0)" in str(instruction.uses[0]):
            self.forget("smem read")
        elif opcode.name == "s_waitcnt_vscnt":
            self.forget("ds", "vmem", "ds then branch", "vmem then branch")


class _Gfx11(_Model):
    def remedies(self, instruction: Instruction) -> Iterator[Instruction]:
        is_valu, is_opaque = instruction.opcode.encoding in VECTOR_ALU, _is_opaque(instruction, self.function)
        read = None if is_opaque else instruction.reads()
        if (is_valu or is_opaque) and (self.happened("trans", read) or self.happened("before exec", read)):
            yield self.depctr(_VALU_RESULTS)
        if self.happened("mask rewritten"):
            yield self.depctr(_SALU_RESULTS)

    def issue(self, instruction: Instruction) -> None:
        opcode, is_wave64 = instruction.opcode, self.function.target.wave_size == 64
        if opcode.name == "s_waitcnt_depctr":
            if instruction.uses == [Const(_VALU_RESULTS)]:
                self.forget("trans", "before exec", "valu")
            elif instruction.uses == [Const(_SALU_RESULTS)]:
                self.forget("mask rewritten")
        elif opcode.encoding in VECTOR_ALU:
            if self.events:
                self.age(("valu", "before exec", "trans"), 1)
            if "transcendental" in opcode.traits and "valu-trans-use-hazard" in self.features:
                self.note("trans", instruction.writes())
            if is_wave64:
                self.note("valu", (number for number in instruction.writes() if number >= V0))
                masks = (use for slot, use in zip(opcode.uses, instruction.uses, strict=False) if slot.kind == "mask")
                self.note("mask", (number for use in masks if isinstance(use, Reg) for number in use.numbers))
                self.note("mask", (VCC, VCC + 1) if "vcc" in opcode.reads else ())
        elif is_wave64 and _is_salu(instruction):
            written = _writes(instruction)
            if EXEC in written:
                self.note("before exec", [register for kind, register in self.events if kind == "valu"])
            if self.happened("mask", written):
                self.events = {
                    key: age for key, age in self.events.items() if key[0] != "mask" or key[1] not in written
                }
                self.note("mask rewritten", (0,))
