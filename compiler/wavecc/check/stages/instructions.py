"""Runs a machine instruction whose operands are still virtual: they visit physical registers for its sake."""

from collections.abc import Callable, Mapping, Sequence

from wavecc.check.stages.values import REGISTER, Column, Values
from wavecc.emulator.wave import Step
from wavecc.errors import UnsupportedError
from wavecc.generic.registers import parse_physical, physical_name
from wavecc.generic.syntax import Statement, attributes_of
from wavecc.isa.opcode import Opcode
from wavecc.isa.processors import Target
from wavecc.isa.registers import FIRST_AGPR, FIRST_VGPR, M0, SCC, VCC

# Gives the line of assembly for an instruction of MIR whose registers are all physical.
Assembler = Callable[[Statement, Target], str]
Decoder = Callable[[Statement, Target], Step]

_FIRST_FREE = {"s": 36, "v": FIRST_VGPR, "a": FIRST_AGPR}  # the stack registers and the descriptor are in use
_IMPLICIT = {"m0": M0, "vcc": VCC, "scc": SCC}
_COUNTERS = ("vmcnt", "lgkmcnt", "vscnt", "expcnt", "loadcnt", "storecnt", "samplecnt", "dscnt", "kmcnt")
_FIELDS = ("space", "is_volatile", "origin", "base", "start")  # in generic MIR, these stand among the modifiers


class Visit:
    """For one execution of one instruction."""

    def __init__(self, values: Values, decode: Decoder, target: Target) -> None:
        self.values = values
        self.decode = decode
        self.target = target
        self._free = dict(_FIRST_FREE)

    def _registers(self, file: str, width: int) -> tuple[int, int]:
        first, size = self._free[file], self.target.mask_size if width == 1 else -(-width // 32)
        self._free[file] += size + -size % 4
        return first, size

    def _placed(self, file: str, value: Column) -> str:
        self.values.place(*(place := self._registers(file, value.width)), value)
        return physical_name(*place)

    def _run(self, statement: Statement) -> None:
        if "needs_quads" in (*statement.operands, *statement.suffix.split(", ")):
            raise UnsupportedError("derivatives need helper lanes, which only a later pass turns on")
        wave = self.values.wave
        self.decode(statement, self.target)(wave)
        wave.executed += 1
        for counter in _COUNTERS:  # the pass that waits comes later
            wave.waits.wait(counter, 0, wave.executed)

    def generic(
        self, opcode: Opcode, sources: Sequence[Column | str], widths: Sequence[int], modifiers: Sequence[str] = ()
    ) -> list[Column]:
        """After the opcode's own sources come the old value of a tied result, then what it reads implicitly."""
        values, count = self.values, len(opcode.uses)
        sizes = [*widths, *(32 * slot.size for slot in opcode.defs[len(widths) :])]
        places = [
            self._registers("v" if slot.kind in ("v", "av") else "s", 1 if slot.kind == "mask" else max(width, 32))
            for slot, width in zip(opcode.defs, sizes, strict=True)
        ]
        operands = []
        for slot, source in zip(opcode.uses, sources, strict=False):
            is_immediate = slot.kind in ("imm", "name") or (slot.kind == "ssrc" and opcode.unit == "smem")
            if isinstance(source, str):
                operands.append(source)
            elif is_immediate and isinstance(source, Constant):
                operands.append(str(source.numbers[0]))
            else:
                operands.append(self._placed("v" if slot.kind in ("v", "av", "src") else "s", source))
        implicit = [(_IMPLICIT[name], self.target.mask_size if name == "vcc" else 1) for name in sorted(opcode.reads)]
        for place, source in zip(
            places[: len(sources) - count - len(implicit)] + implicit, sources[count:], strict=True
        ):
            assert not isinstance(source, str)
            values.place(*place, source)
        kept = [each for each in modifiers if not each.startswith(_FIELDS)]
        self._run(
            Statement(
                [physical_name(*place) for place in places],
                frozenset(),
                opcode.generic.upper(),
                [*operands, *kept],
                "",
                0,
            )
        )
        results = [values.physical(*place) for place in places]
        return [
            Column(values.bits_of(each.numbers[0]), 1) if width == 1 else values.zext(each, width)
            for each, width in zip(results, widths, strict=False)
        ]

    def selected(self, opcode: Opcode, statement: Statement) -> None:
        values, banks = self.values, self.values.body.banks
        places = [self._place_of(each, banks) for each in statement.results]
        operands = []
        for index, operand in enumerate(statement.operands):
            found = REGISTER.fullmatch(operand)
            if operand.endswith("undef") and index < len(opcode.uses):
                operands.append(self._placed("v" if opcode.uses[index].kind == "v" else "s", values.read(operand)))
                continue
            if found is None or found[1] is None or attributes_of([operand]):
                operands.append(operand)
                continue
            is_tied = index == len(opcode.uses) and places and not found[3]
            place = places[0] if is_tied else self._place_of(operand, banks)
            values.place(*place, values.read(operand))
            operands.append(physical_name(*place) + (found[4] or ""))
        self._run(statement._replace(results=[physical_name(*place) for place in places], operands=operands, line=0))
        for result, place in zip(statement.results, places, strict=True):
            if result[0] == "%":
                values.write(result, values.physical(*place).numbers)

    def _place_of(self, operand: str, banks: Mapping[str, str]) -> tuple[int, int]:
        name, part, fixed, _ = (REGISTER.fullmatch(operand) or REGISTER.match("")).groups()  # type: ignore[union-attr]
        if fixed:
            return parse_physical(fixed)
        return self._registers(
            banks[name][0].replace("l", "s"), 32 * part.count("sub") if part else self.values.width(name)
        )


class Constant(Column):
    """A value that a `G_CONSTANT` defines."""
