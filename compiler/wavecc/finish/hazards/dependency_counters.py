"""RDNA, whose hazards need a wait on one of the counters of s_waitcnt_depctr. RDNA2 has none."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import ClassVar

from wavecc.finish.hazards.events import EXEC_PAIR, WAVE, Model, all_writes, scalars, vectors
from wavecc.mir.model import Instruction
from wavecc.mir.operands import VCC, Keyword, Reg, Wait
from wavecc.mir.pseudo import ARGUMENTS, CALL, INLINE_ASM, JUMP, USE

_MEMORY = ("vmem", "lds")
_SCALAR_RESULTS = ("sa_sdst", "va_sdst", "va_vcc")


class _Rdna(Model):
    """An event that a counter resolves has that counter's name, or is among its `RESOLVED`."""

    RESOLVED: ClassVar[dict[str, tuple[str, ...]]] = {}

    def remedies(self, instruction: Instruction) -> Iterator[Instruction]:
        if counters := sorted(set(self.awaited(instruction))):
            yield self.function.make("s_waitcnt_depctr", [], Wait(tuple((f"depctr_{name}", 0) for name in counters)))
        if "wmma" in instruction.opcode.traits:
            factors = (number for use in instruction.uses[:-1] if isinstance(use, Reg) for number in use.numbers)
            yield from [self.function.make("v_nop", [])] if self.happened("wmma", factors) else []

    def awaited(self, instruction: Instruction) -> Iterator[str]:
        """The counters that must be zero before it."""
        if instruction.opcode.encoding == "ldsdir" and self.happened("vm_vsrc", instruction.writes()):
            yield "vm_vsrc"

    def issue(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        if opcode.unit == "valu":
            self.forget("vm_vsrc", "wmma")
            self.note("wmma", instruction.writes() if "wmma" in opcode.traits else ())
        elif opcode.unit in _MEMORY:
            self.note("vm_vsrc", self.read_late(instruction))
        for counter in _zeroed(instruction):
            name = counter.removeprefix("depctr_")
            self.forget(name, *self.RESOLVED.get(name, ()))

    def read_late(self, access: Instruction) -> Iterable[int]:
        """The registers of a memory access that another unit could overwrite too soon."""
        return vectors([*access.reads(), *access.writes()]) if self._has_direct_loads else ()

    @cached_property
    def _has_direct_loads(self) -> bool:
        return any(each.opcode.encoding == "ldsdir" for each in self.function.instructions())


def _zeroed(instruction: Instruction) -> list[str]:
    wait = instruction.uses[-1] if instruction.uses else None
    return [name for name, count in wait.counts if not count] if isinstance(wait, Wait) else []


def _reads_sgprs(instruction: Instruction) -> bool:
    return "vcc" in instruction.opcode.reads or any(number <= VCC + 1 for number in instruction.reads())


def _result_counter(instruction: Instruction, register: int) -> str:
    return "sa_sdst" if instruction.opcode.unit == "salu" else "va_vcc" if register in (VCC, VCC + 1) else "va_sdst"


class Rdna1(_Rdna):
    RESOLVED: ClassVar = {"lgkmcnt": ("smem read",), "vscnt": ("lds", "vmem", "lds then branch", "vmem then branch")}

    def remedies(self, instruction: Instruction) -> Iterator[Instruction]:
        unit, make = instruction.opcode.unit, self.function.make
        yield from self.nops(self.breaks_clause(instruction))
        yield from super().remedies(instruction)
        if unit == "valu" and self.happened("smem read", instruction.writes()):
            yield make("s_waitcnt", [], Wait((("lgkmcnt", 0),)))
        if unit in _MEMORY and self.happened("vmem then branch" if unit == "lds" else "lds then branch", WAVE):
            yield make("s_waitcnt_vscnt", [], Keyword("null"), Wait((("vscnt", 0),)))

    def awaited(self, instruction: Instruction) -> Iterator[str]:
        written = None if self.is_opaque(instruction) else all_writes(instruction)
        if instruction.opcode.unit in ("salu", "smem", "pseudo") and self.happened("vm_vsrc", written):
            yield "vm_vsrc"

    def read_late(self, access: Instruction) -> Iterable[int]:
        return [*scalars(access.reads()), *EXEC_PAIR]

    def issue(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        super().issue(instruction)
        if opcode is not JUMP and opcode is not USE:
            self.extend_clause(instruction)
        if opcode.unit in _MEMORY and opcode.encoding != "flat":
            self.forget(*self.RESOLVED["vscnt"])
            self.note(opcode.unit, WAVE)
        elif opcode.unit == "smem":
            self.note("smem read", instruction.reads())
        elif opcode.unit == "salu" and "wait" not in opcode.traits:
            self.forget("smem read")
        elif instruction.blocks:
            for unit in _MEMORY:
                self.note(f"{unit} then branch", WAVE if self.happened(unit, WAVE) else ())


class Rdna3(_Rdna):
    RESOLVED: ClassVar = {"va_vdst": ("trans", "older trans", "before exec", "valu")}
    _LIVES: ClassVar = {"trans": 6, "older trans": 6, "valu": 8, "before exec": 8}  # in vector instructions

    def awaited(self, instruction: Instruction) -> Iterator[str]:
        yield from super().awaited(instruction)
        # A lane mask that was read and then overwritten needs its wait before any SGPR is read.
        yield from (counter for counter in _SCALAR_RESULTS if self.happened(counter, WAVE))
        is_opaque = self.is_opaque(instruction)
        if instruction.opcode.unit == "valu" or is_opaque:
            read = None if is_opaque else vectors(instruction.reads())
            # In wave64, an instruction cannot be forwarded results from both sides of a change of exec.
            is_mixed = self.happened("before exec", read) and (read is None or len(set(read)) > 1)
            is_mixed = is_mixed and (read is None or self.happened("valu", read))
            if is_mixed or self.happened("trans", read) or self.happened("older trans", read):
                yield "va_vdst"

    def issue(self, instruction: Instruction) -> None:
        opcode, is_wave64 = instruction.opcode, self.target.wave_size == 64
        super().issue(instruction)
        if opcode.unit in (*_MEMORY, "export") and opcode.encoding != "ldsdir":
            self.forget(*self.RESOLVED["va_vdst"])
        if opcode.unit not in ("salu", "valu"):
            return
        written = all_writes(instruction)
        if is_wave64 and self.happened("mask", written):
            self.note(_result_counter(instruction, scalars(written)[0]), WAVE)
            self.forget("mask", among=written)
        if opcode.unit == "salu":
            if is_wave64 and not set(EXEC_PAIR).isdisjoint(written):
                self.events |= {("before exec", each): self.events["valu", each] for each in self.noted("valu")}
            return
        if self.events:
            self.age(self._LIVES)
        if "transcendental" in opcode.traits and self.target.has("valu-trans-use-hazard"):
            self.forget("older trans")
            self.events = {
                ("older trans", key[1]) if key[0] == "trans" else key: age for key, age in self.events.items()
            }
            self.note("trans", written)
        if is_wave64:
            self.note("valu", vectors(written))
            masks = (use for slot, use in zip(opcode.uses, instruction.uses, strict=False) if slot.kind == "mask")
            self.note("mask", (number for use in masks if isinstance(use, Reg) for number in use.numbers))
            self.note("mask", (VCC, VCC + 1) if "vcc" in opcode.reads else ())

    def merged(self, instructions: list[Instruction]) -> list[Instruction]:
        """A wait for scalar results joins the next, if only arithmetic that reads no SGPR lies between."""
        if self.target.wave_size == 32:
            return instructions
        kept: list[Instruction] = []
        open_at = None
        for each in instructions:
            opcode, counters = each.opcode, {name.removeprefix("depctr_") for name in _zeroed(each)}
            if not counters.isdisjoint(_SCALAR_RESULTS):
                if open_at is not None:
                    names = sorted({*_zeroed(kept.pop(open_at)), *_zeroed(each)})
                    each = each.with_operands([], [Wait(tuple((name, 0) for name in names))])
                open_at = len(kept) if counters.issubset(_SCALAR_RESULTS) else None
            elif not counters and (opcode.unit not in ("salu", "valu") or _reads_sgprs(each)):
                open_at = None
            kept.append(each)
        return kept


class Rdna4(_Rdna):
    """Once the vector unit has read a pair of SGPRs, any later write of it needs a wait before it is read again."""

    def awaited(self, instruction: Instruction) -> Iterator[str]:
        yield from super().awaited(instruction)
        unit = instruction.opcode.unit
        if self.is_opaque(instruction):
            yield from filter(self.happened, _SCALAR_RESULTS)
        elif unit == "valu":
            yield from (counter for counter in _SCALAR_RESULTS if self.happened(counter, instruction.reads()))
        elif (unit == "salu" or instruction.blocks) and self.happened("sa_sdst", instruction.reads()):
            yield "sa_sdst"

    def _watched(self, registers: Iterable[int]) -> list[int]:
        named = [each for each in registers if each <= VCC + 1]
        if self.happened("any pair", WAVE):
            return named
        return [each for each in named if ("pair", each // 2) in self.events]

    def issue(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        super().issue(instruction)
        if opcode is CALL or opcode is INLINE_ASM or (opcode is ARGUMENTS and not self.function.is_entry):
            self.note("any pair", WAVE)
        if opcode.unit == "smem" or opcode.encoding in ("mubuf", "mimg"):
            self.forget(*_SCALAR_RESULTS)
        elif opcode.unit in ("salu", "valu"):
            if opcode.unit == "valu":
                self.note("pair", (each // 2 for each in instruction.reads() if each <= VCC + 1))
            for register in self._watched(instruction.writes()):
                self.note(_result_counter(instruction, register), [register])
