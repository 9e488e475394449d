"""What the models of hazards share: a record of what happened to which register, and how long ago."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator

from wavecc.finish.dataflow import Ages
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import EXEC, V0, Const
from wavecc.mir.pseudo import CALL, INLINE_ASM, RETURN

WAVE = (0,)  # in place of registers, for what happens to none
EXEC_PAIR = (EXEC, EXEC + 1)


def scalars(numbers: Iterable[int]) -> list[int]:
    return [number for number in numbers if number < V0]


def vectors(numbers: Iterable[int]) -> list[int]:
    return [number for number in numbers if number >= V0]


def all_writes(instruction: Instruction) -> list[int]:
    return [*instruction.writes(), *(EXEC_PAIR if "exec" in instruction.opcode.writes else ())]


class Model(ABC):
    def __init__(self, function: Function) -> None:
        self.function, self.target = function, function.target
        self.events: Ages = {}

    @abstractmethod
    def remedies(self, instruction: Instruction) -> Iterator[Instruction]:
        """What must go before it."""

    @abstractmethod
    def issue(self, instruction: Instruction) -> None:
        """Records what it does."""

    def merged(self, instructions: list[Instruction]) -> list[Instruction]:
        """A block, without the remedies that later ones make needless."""
        return instructions

    def note(self, kind: str, registers: Iterable[int], age: int = 0) -> None:
        self.events.update(((kind, register), age) for register in registers)

    def forget(self, *kinds: str, among: Collection[int] | None = None) -> None:
        if self.events:
            pairs = self.events.items()
            self.events = {
                key: age for key, age in pairs if key[0] not in kinds or (among is not None and key[1] not in among)
            }

    def noted(self, kind: str) -> list[int]:
        return [register for each, register in self.events if each == kind]

    def happened(self, kind: str, registers: Iterable[int] | None = None) -> bool:
        """To any of these registers, or to any at all."""
        if registers is None:
            return bool(self.noted(kind))
        return any((kind, register) in self.events for register in registers)

    def age(self, lives: dict[str, int], passed: int = 1) -> None:
        """Lets time pass for the kinds of event that have a life."""
        aged = ((key, age + passed if key[0] in lives else age) for key, age in self.events.items())
        self.events = {key: age for key, age in aged if age < lives.get(key[0], 1)}

    def nops(self, count: int) -> Iterator[Instruction]:
        return (self.function.make("s_nop", [], Const(min(left, 8) - 1)) for left in range(count, 0, -8))

    def is_opaque(self, instruction: Instruction) -> bool:
        """Whether code that is not seen here comes next."""
        if instruction.opcode is RETURN:
            return bool(instruction.uses) or not self.function.is_entry
        return instruction.opcode is CALL or instruction.opcode is INLINE_ASM

    def breaks_clause(self, instruction: Instruction) -> bool:
        """After a page fault a whole run of memory instructions starts again, so none may overwrite its sources."""
        unit = instruction.opcode.unit
        if unit not in ("smem", "vmem") or not (results := self.noted(f"{unit} result")):
            return False
        sources = {*self.noted(f"{unit} source"), *instruction.reads()}
        return "store" in instruction.opcode.traits or not sources.isdisjoint([*results, *instruction.writes()])

    def extend_clause(self, instruction: Instruction) -> None:
        unit = instruction.opcode.unit
        if self.target.may_replay:
            self.forget(*(f"{other} {role}" for other in {"smem", "vmem"} - {unit} for role in ("source", "result")))
            if unit in ("smem", "vmem"):
                self.note(f"{unit} source", instruction.reads())
                self.note(f"{unit} result", instruction.writes())
