"""Machine IR as the body of a MIR function, at any stage. `reader` reads it back."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import MISSING, fields
from typing import Any

from wavecc.generic.literals import attribute_text, changed, literal_text
from wavecc.generic.registers import physical_name
from wavecc.generic.syntax import statement_text
from wavecc.mir import pseudo
from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import FIRST_LANE, Const, Keyword, Operand, Reg, Undef, Virtual, mods_of

# The fields of an instruction that have a syntax of their own. The others follow `::`.
_SPELLED = ("opcode", "defs", "uses", "modifiers", "blocks", "partner")
_DESCRIBING = [(each.name, each.default) for each in fields(Instruction) if each.name not in _SPELLED]
assert all(default is not MISSING for _, default in _DESCRIBING)


def class_of(virtual: Virtual) -> str:
    return "lanemask" if virtual.is_mask else f"{virtual.bank}{'gpr' * (len(virtual.bank) == 1)}_{32 * virtual.size}"


def label_of(block: Block, number: int) -> str:
    name = block.name if block.name.replace(".", "_").replace("-", "_").isidentifier() else ""
    return f"bb.{number}{'.' * bool(name)}{name}:"


class Printer:
    """A register's class is written where it is first named."""

    def __init__(
        self, blocks: Mapping[Block, int], name: Callable[[Virtual], str] = lambda each: f"%{each.number}"
    ) -> None:
        self.blocks = blocks
        self.name = name
        self.declared: set[Virtual] = set()

    def instruction(self, instruction: Instruction, *flags: str) -> str:
        results = list(map(self.operand, instruction.defs))
        operands, targets = list(map(self.operand, instruction.uses)), list(map(self.block, instruction.blocks))
        if instruction.opcode is pseudo.PHI:
            operands, targets = [each for pair in zip(operands, targets, strict=False) for each in pair], []
        is_pseudo = instruction.opcode.unit == "pseudo"
        modifiers = [attribute_text(*item) for item in instruction.modifiers.items() if item[1] or is_pseudo]
        described = ((name, getattr(instruction, name), default) for name, default in _DESCRIBING)
        suffix = ", ".join(
            attribute_text(name, value, self.special) for name, value, default in described if value != default
        )
        name = instruction.opcode.generic or instruction.opcode.name
        return statement_text(results, flags, name.upper(), [*operands, *targets, *modifiers], suffix)

    def block(self, block: Block) -> str:
        return f"%bb.{self.blocks.get(block, block.number)}"

    def special(self, value: Any) -> str | None:
        """For `literal_text`."""
        if isinstance(value, Reg):
            return f"Reg({self.operand(value)!r})"
        return f"Block({self.blocks[value]})" if isinstance(value, Block) else None

    def operand(self, operand: Operand) -> str:
        type = f"i{32 * operand.size} " * (operand.size != 1)
        if isinstance(operand, Reg):
            text = self._register(operand)
        elif isinstance(operand, Const):
            text = type + (str(operand.bits) if abs(operand.bits) < 1 << 12 else hex(operand.bits))
        elif isinstance(operand, Undef):
            text = f"{type}undef"
        else:
            text = literal_text(operand.text if isinstance(operand, Keyword) and not type else operand)
        mods = ", ".join(attribute_text(*item) for item in changed(mods_of(operand)).items())
        return f"{text}{{{mods}}}" if mods else text

    def _register(self, operand: Reg) -> str:
        virtual, offset, size, number, _ = operand
        if number is None:
            place = ""
        elif number < FIRST_LANE:
            place = physical_name(number, size)
        else:
            place = "$" + "_".join(f"{operand.bank}{each - operand.file.first}" for each in operand.numbers)
        if virtual is None:
            return place
        part = "" if size == virtual.size else "." + "_".join(f"sub{each}" for each in range(offset, offset + size))
        declaration = "" if virtual in self.declared else f":{class_of(virtual)}"
        self.declared.add(virtual)
        return f"{self.name(virtual)}{part}{declaration}{'@' * bool(place)}{place}"

    def function(self, function: Function) -> str:
        return "\n".join("\n  ".join(self._block_lines(block)) + "\n" for block in function.blocks)

    def _block_lines(self, block: Block) -> Iterator[str]:
        yield label_of(block, self.blocks[block])
        if successors := [each for each in block.lane_successors if each in self.blocks]:
            yield f"lane_successors: {', '.join(map(self.block, successors))}"
        if block.loop_depth:
            yield f"loop_depth: {block.loop_depth}"
        for instruction in block.instructions:
            yield self.instruction(instruction)
            if instruction.partner:
                yield self.instruction(instruction.partner, "bundled")


def printer_for(function: Function) -> Printer:
    return Printer({block: number for number, block in enumerate(function.blocks)})


def print_function(function: Function) -> str:
    return printer_for(function).function(function)


def print_instruction(instruction: Instruction) -> str:
    return Printer({}).instruction(instruction)
