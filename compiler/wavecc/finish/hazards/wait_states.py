"""GFX6 to GFX9 and CDNA, whose hazards need a number of wait states. An instruction is one, and s_nop several."""

from collections.abc import Iterable, Iterator

from wavecc.finish.hazards.events import EXEC_PAIR, WAVE, Model, all_writes, scalars, vectors
from wavecc.mir.encoding import is_dpp, writes_part
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import M0, RETURN_ADDRESS, VCC, Const, Reg
from wavecc.mir.pseudo import ARGUMENTS, CALL, INLINE_ASM, JUMP, RETURN, USE

# What must not have happened to which registers within how many wait states.
Requirement = tuple[str, Iterable[int], int]

_LIVES = {
    "valu": 5,
    "salu": 4,
    "load": 2,
    "store data": 2,
    "setreg": 2,
    "forwarded": 1,
    "trans": 1,
    "dot": 3,
    "dgemm": 2,
    "accumulator move": 2,
    "product": 4,
    "short product": 2,
    "addend": 1,
}
_UNWRITTEN = (ARGUMENTS, USE, JUMP)  # a jump may become a fall-through
_DOUBLE_PASSES = {4: 6, 8: 15, 16: 16}  # products of doubles reach memory as late as others with this many passes
_TUPLE = 64  # a matrix's event goes by its first register times this, plus its size


class WaitStates(Model):
    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._is_cdna3 = self.target.has("gfx940-insts")
        self._has_accumulators = self.target.has("mai-insts") and any(map(_is_matrix, function.instructions()))
        self._tracks_vgprs = self._is_cdna3 or self._has_accumulators or any(map(is_dpp, function.instructions()))

    def remedies(self, instruction: Instruction) -> Iterator[Instruction]:
        missing = int(self.breaks_clause(instruction))
        for kind, registers, states in (*self._requirements(instruction), *self._cdna_requirements(instruction)):
            missing = max([missing, *(states - self.events.get((kind, each), states) for each in registers)])
        return self.nops(missing)

    def _requirements(self, instruction: Instruction) -> Iterator[Requirement]:
        opcode, target, reads = instruction.opcode, self.target, instruction.reads()
        if opcode.unit == "vmem" or opcode is INLINE_ASM:
            yield "valu", scalars(reads), 5
        if opcode is CALL:
            yield "valu", scalars(reads), 3  # the call and the callee's first wait supply the other two
        if opcode is RETURN and not self.function.is_entry:
            yield "valu", {*scalars([*reads, *self.function.frame.saved])} - {RETURN_ADDRESS, RETURN_ADDRESS + 1}, 4
        if opcode.unit == "smem" and target.has("scalar-load-address-hazard"):
            yield "valu", reads, 4
            yield "salu", reads if "buffer" in opcode.traits else (), 4
        if opcode.unit == "valu" or opcode is INLINE_ASM:
            yield "store data", instruction.writes(), 1 + self._is_cdna3
        if "one_lane" in opcode.traits and len(opcode.uses) > 1 and isinstance(instruction.uses[1], Reg):
            yield "valu", instruction.uses[1].numbers, 4
        if opcode.unit == "valu" and "vcc" in opcode.reads:
            yield "valu", (VCC, VCC + 1), 4
        if is_dpp(instruction) or (opcode.unit == "valu" and "permutes" in opcode.traits):
            yield "valu", vectors(reads), 2
            yield "load", reads, 2
            yield "valu", EXEC_PAIR, 5
        if instruction.modifiers.get("gds") or ("m0" in opcode.reads and (opcode.unit != "lds" or not opcode.uses)):
            is_message = opcode.unit in ("lds", "control")
            yield "salu", (M0,), target.has("m0-message-hazard" if is_message else "m0-index-hazard")
        if "hwreg" in opcode.traits:
            yield "setreg", WAVE, 2

    def _cdna_requirements(self, instruction: Instruction) -> Iterator[Requirement]:
        opcode = instruction.opcode
        if not self.target.has("mai-insts") or opcode.unit in ("salu", "control", "smem"):
            return
        reads, touched = instruction.reads(), [*instruction.reads(), *instruction.writes()]
        is_valu = opcode.unit == "valu" or opcode is INLINE_ASM
        yield "dot", touched, 3
        if self._is_cdna3 and is_valu:
            yield "valu", vectors(reads) if "one_lane" in opcode.traits else (), 1
            yield "valu", scalars(reads), 2
            yield "trans", () if "transcendental" in opcode.traits else reads, 1
            yield "forwarded", touched, 1
        if not self._has_accumulators:
            return
        is_cdna1 = not self.target.has("gfx90a-insts")
        if "mfma" in opcode.traits or (is_cdna1 and _is_matrix(instruction)):
            yield "valu", reads, 2 + is_cdna1
        if not is_valu or any(slot.type == "f64" for slot in opcode.uses):
            yield "dgemm", WAVE, 2
            yield "accumulator move", WAVE, 2
        yield from self._matrix_requirements(instruction, touched)

    def _matrix_requirements(self, instruction: Instruction, touched: list[int]) -> Iterator[Requirement]:
        """A product's event starts as many wait states in the future as it has passes."""
        opcode, is_opaque = instruction.opcode, self.is_opaque(instruction)
        for key in self.noted("product"):
            # A product may add to the whole result of the last one at once, unless that has very few passes.
            is_chained = "mfma" in opcode.traits and _key(instruction.uses[-1]) == key and "dgemm" not in opcode.traits
            factors = [number for use in instruction.uses[:-1] if isinstance(use, Reg) for number in use.numbers]
            if is_opaque or _overlaps(key, factors if is_chained else touched):
                yield "product", (key,), 3 + self.target.has("gfx950-insts")
            elif is_chained and self._is_cdna3:
                yield "short product", (key,), 2
        if "mfma" not in opcode.traits:
            yield (
                "addend",
                [key for key in self.noted("addend") if is_opaque or _overlaps(key, instruction.writes())],
                0,
            )

    def issue(self, instruction: Instruction) -> None:
        opcode, target = instruction.opcode, self.target
        if opcode in _UNWRITTEN:
            return
        if self.events and opcode is not INLINE_ASM:
            count = instruction.uses[0] if opcode.generic == "s_nop" else None
            self.age(_LIVES, count.bits + 1 if isinstance(count, Const) else 1)
        self.extend_clause(instruction)
        if self._tracks_vgprs and opcode.unit in ("lds", "vmem"):
            self.note("load", instruction.writes())
        if opcode.unit == "valu" or opcode is INLINE_ASM or opcode is CALL:
            written = all_writes(instruction)
            self.note("valu", written if self._tracks_vgprs else scalars(written), opcode is CALL)
            if target.has("gfx90a-insts") or self._has_accumulators:
                self._issue_on_cdna(instruction, written)
        elif opcode.unit == "salu":
            tracks_all = target.has("scalar-load-address-hazard")
            self.note("salu", (each for each in instruction.writes() if tracks_all or each == M0))
            self.note("setreg", WAVE if "hwreg" in opcode.traits and not opcode.defs else ())
        elif opcode.unit == "vmem" and "store" in opcode.traits and target.has("store-data-hazard"):
            data = instruction.uses[-1 if opcode.data is None else opcode.data]
            self.note("store data", data.numbers if isinstance(data, Reg) and data.size > 2 else ())

    def _issue_on_cdna(self, instruction: Instruction, written: list[int]) -> None:
        opcode = instruction.opcode
        if "mfma" in opcode.traits:
            self.forget("valu", among=written)
            is_double = "dgemm" in opcode.traits
            self.note(
                "product", [_key(instruction.defs[0])], -_DOUBLE_PASSES[opcode.passes] if is_double else -opcode.passes
            )
            self.note("short product", [_key(instruction.defs[0])] if opcode.passes == 2 else ())
            self.note("addend", [_key(instruction.uses[-1])], 1 - opcode.passes)
            self.note("dgemm", WAVE if is_double else ())
        elif not self.target.has("gfx90a-insts"):
            self.note("accumulator move", WAVE if _is_matrix(instruction) else ())
        elif "dot" in opcode.traits:
            self.note("dot", written)
        elif self._is_cdna3:
            self.note("trans", written if "transcendental" in opcode.traits else ())
            self.note("forwarded", written if opcode is INLINE_ASM or writes_part(instruction) else ())


def _is_matrix(instruction: Instruction) -> bool:
    """Whether it is a product, or moves an accumulator."""
    return any(slot.kind in ("a", "av") for slot in (*instruction.opcode.defs, *instruction.opcode.uses))


def _key(matrix: object) -> int:
    return matrix.numbers[0] * _TUPLE + matrix.size if isinstance(matrix, Reg) else 0


def _overlaps(key: int, registers: Iterable[int]) -> bool:
    first, size = divmod(key, _TUPLE)
    return any(first <= each < first + size for each in registers)
