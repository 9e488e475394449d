"""Turns a function of generic MIR into IR, whose interpreter knows what is undefined and what may be approximate.

Each physical register that the function reads becomes an argument, and each output a member of the result.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from wavecc.check.interpreter.pure import Computed
from wavecc.check.interpreter.values import POISON, Scalar, known_bits, partial_bits
from wavecc.check.stages.execution import Output, outputs_of
from wavecc.errors import CompileError, UnsupportedError
from wavecc.generic.as_ir import IrWriter, as_floats, is_float
from wavecc.generic.bit_moves import BIT_MOVES, move_bits
from wavecc.generic.control_flow import BRANCHES, ENDINGS, dominance_order, successors_of
from wavecc.generic.meanings import MEANINGS
from wavecc.generic.opcodes import op_of
from wavecc.generic.registers import parse_physical
from wavecc.generic.syntax import Body, Statement
from wavecc.ir.attributes import NO_ATTRIBUTES, Attributes
from wavecc.ir.builder import Builder
from wavecc.ir.constants import Const, Poison, Undef
from wavecc.ir.instructions import Argument, Block, Instruction
from wavecc.ir.integers import wrap
from wavecc.ir.module import Function
from wavecc.ir.types import HALF, I1, VOID, FunctionType, IntType, Type, VectorType, struct_of
from wavecc.ir.values import Value
from wavecc.isa.registers import FIRST_VGPR

NAME = "fragment"
_PROMISES = ("G_ASSERT_ZEXT", "G_ASSERT_SEXT", "G_ASSERT_ALIGN", "G_WAVE_BOUNDED")


class Lifted(NamedTuple):
    function: Function
    registers: list[int]  # the first of each argument
    outputs: list[Output]


def lift(body: Body, source: Function) -> Lifted:
    """`source` gives the attributes."""
    return _Lifter(body, source).lifted()


class _Lifter:
    """It is also the `Bits` that `move_bits` works on."""

    def __init__(self, body: Body, source: Function) -> None:
        self.body = body
        self.layout = source.module.layout
        self.function = Function(source.module, NAME, FunctionType(VOID, (), False))
        self.function.attributes = source.attributes
        self.blocks = {number: self.function.add_block(f"bb.{number}") for number in body.blocks}
        self.builder = Builder(self.function.blocks[0])
        self.values: dict[str, Value] = {}
        self.registers: list[int] = []
        self.received: dict[int, tuple[Argument, int]] = {}  # for each physical register, an argument and a bit offset
        self.outputs = outputs_of(body)
        self.given: dict[Output, tuple[int, Value]] = {}  # with the block

    def lifted(self) -> Lifted:
        successors = successors_of(self.body)
        order = dominance_order(list(self.blocks), successors.__getitem__)
        if any(order[0] in each for each in successors.values()):
            raise UnsupportedError("a branch to the entry block")
        for number in order:
            self.builder = Builder(self.blocks[number])
            for statement in self.body.blocks[number].statements:
                self._statement(number, statement)
        for number in order:
            self.builder = Builder(self.blocks[number])
            self._pass_to_phis(number, successors[number])
        self.function.return_type = struct_of(*(value.type for _, value in self.given.values())) if self.given else VOID
        self._end_blocks(order, successors)
        self.function.value_type = FunctionType(
            self.function.return_type, tuple(each.type for each in self.function.arguments), False
        )
        return Lifted(self.function, self.registers, list(self.given))

    def _statement(self, number: int, statement: Statement) -> None:
        opcode, results = statement.opcode, statement.results
        for output, operand in self.outputs[statement.line]:
            self.given[output] = number, self.values[operand]
        if opcode in (*BRANCHES, *ENDINGS, "S_NOP") or (opcode == "COPY" and results[0][0] == "$"):
            return
        if opcode in _PROMISES or "frame-setup" in statement.flags:
            raise UnsupportedError(f"{opcode} in a function that was not translated from IR")
        made: Sequence[Value]
        if opcode == "G_PHI":
            made = [self.builder.phi(self.body.type_of(results[0]))]
        elif opcode == "COPY":
            source = statement.operands[0]
            made = [self._received(source, results[0]) if source[0] == "$" else self.values[source]]
        elif opcode in BIT_MOVES:
            made = move_bits(self, statement, list(map(self._bits, statement.values)), self.body, self.layout)
        elif (op := op_of(opcode) or "") in MEANINGS and opcode.startswith(("G_WAVE_", "G_AMDGPU_")):
            made = [self._exactly(op, statement), *(self.undef(1) for _ in results[1:])]
        else:
            made = IrWriter(self.builder.block, statement, self.body, self._read).results()
        self.values.update(zip(results, made, strict=True))

    def _read(self, name: str, type: Type) -> Value:
        if name not in self.values:
            raise CompileError(f"{name} is used before it is defined")
        value = self.values[name]
        return value if value.type is type else self.builder.emit("bitcast", type, value)

    def _bits(self, name: str) -> Value:
        return self._read(name, IntType(self.layout.size_in_bits(self.body.type_of(name))))

    def _received(self, source: str, name: str) -> Value:
        (first, size), type = parse_physical(source), self.body.type_of(name)
        numbers, width = range(first, first + size), self.layout.size_in_bits(type)
        if self.received.keys().isdisjoint(numbers) and width == 32 * size:
            return self._new_argument(numbers, self._drawn_as(name, type))
        for number in numbers:
            if number not in self.received:
                self._new_argument(range(number, number + 1), IntType(32))
        dwords = (self.received[number] for number in numbers)
        parts = [
            self.slice(self.builder.emit("bitcast", IntType(self._width(whole)), whole), at, 32) for whole, at in dwords
        ]
        return self.slice(self.concat(parts), 0, width)

    def _new_argument(self, numbers: range, type: Type) -> Argument:
        arguments, file = self.function.arguments, "v" if numbers[0] >= FIRST_VGPR else "s"
        argument = Argument(
            type,
            f"{file}gpr{numbers[0] % FIRST_VGPR}",
            len(arguments),
            Attributes("inreg") if file == "s" else NO_ATTRIBUTES,
        )
        arguments.append(argument)
        self.registers.append(numbers[0])
        self.received |= {number: (argument, 32 * index) for index, number in enumerate(numbers)}
        return argument

    def _drawn_as(self, name: str, type: Type) -> Type:
        """Floats, if that is how the function uses the register: then their special values are tried."""
        names = {name}
        for each in self.body.statements():
            for position, operand in enumerate(each.values, 1):
                if operand in names and each.opcode in BIT_MOVES:
                    names.update(each.results)
                elif operand in names and is_float(each.opcode, position):
                    element, width = as_floats(self.body.type_of(operand).scalar), self.layout.size_in_bits(type)
                    count = width // self.layout.size_in_bits(element)
                    is_whole = count * self.layout.size_in_bits(element) == width
                    return (
                        type
                        if not is_whole
                        else VectorType(count, element)
                        if count > 1 or element is HALF
                        else element
                    )
        return type

    def _pass_to_phis(self, number: int, successors: list[int]) -> None:
        for successor in dict.fromkeys(successors):
            for statement in self.body.blocks[successor].statements:
                if statement.opcode == "G_PHI" and isinstance(phi := self.values[statement.results[0]], Instruction):
                    phi.add_incoming(
                        self._read(statement.values[statement.targets.index(number)], phi.type), self.blocks[number]
                    )

    def _end_blocks(self, order: list[int], successors: dict[int, list[int]]) -> None:
        """Each output reaches the returns through a phi in every block. Where it was not set, it is poison."""
        types = [value.type for _, value in self.given.values()]
        phis = {number: [Builder(self.blocks[number]).phi(type) for type in types] for number in order[1:]}
        for number in order:
            self.builder = builder = Builder(self.blocks[number])
            earlier: list[Value] = [*phis[number]] if number in phis else [Poison(type) for type in types]
            held = [
                value if home == number else old
                for (home, value), old in zip(self.given.values(), earlier, strict=True)
            ]
            targets = dict.fromkeys(successors[number])
            for target in targets:
                for phi, value in zip(phis[target], held, strict=True):
                    phi.add_incoming(value, builder.block)
            self._end_block(number, [self.blocks[target] for target in targets], held)

    def _end_block(self, number: int, targets: list[Block], outputs: list[Value]) -> None:
        builder = self.builder
        if len(targets) == 2:
            test = next(each for each in self.body.blocks[number].statements if each.opcode == "G_BRCOND")
            condition = self._bits(test.values[0])
            builder.branch(condition if condition.type is I1 else builder.emit("trunc", I1, condition), *targets)
        elif targets:
            builder.jump(targets[0])
        else:
            result: Value = Poison(self.function.return_type)
            for index, output in enumerate(outputs):
                result = inserted = builder.emit("insertvalue", result.type, result, output)
                inserted.indices = (index,)
            builder.ret(*[result] * bool(outputs))

    def _width(self, value: Value) -> int:
        return self.layout.size_in_bits(value.type)

    def _computed(self, width: int, meaning: Callable[..., Scalar], *args: Value) -> Value:
        return self.builder.block.insert(Computed(IntType(width), args, meaning))

    def _exactly(self, op: str, statement: Statement) -> Value:
        args = list(map(self._bits, statement.values))
        width = self._width(args[0])

        def meaning(*operands: Scalar) -> Scalar:
            result = MEANINGS[op](width, *operands) if all(isinstance(each, int) for each in operands) else None
            return POISON if result is None else int(result)

        return self._computed(self.layout.size_in_bits(self.body.type_of(statement.results[0])), meaning, *args)

    def const(self, number: int, width: int) -> Value:
        return Const(IntType(width), wrap(width, number))

    def undef(self, width: int) -> Value:
        return Undef(IntType(width))

    def slice(self, value: Value, offset: int, width: int) -> Value:
        whole = self._width(value)

        def meaning(operand: Scalar) -> Scalar:
            return partial_bits(*(wrap(width, each >> offset) for each in known_bits(operand, whole)))

        return value if width == whole else self._computed(width, meaning, value)

    def concat(self, parts: Sequence[Value]) -> Value:
        widths = list(map(self._width, parts))

        def meaning(*operands: Scalar) -> Scalar:
            bits = unknown = 0
            for operand, width in zip(operands[::-1], widths[::-1], strict=True):
                own_bits, own_unknown = known_bits(operand, width)
                bits, unknown = bits << width | own_bits, unknown << width | own_unknown
            return partial_bits(bits, unknown)

        return parts[0] if len(parts) == 1 else self._computed(sum(widths), meaning, *parts)

    def _extended(self, value: Value, width: int, fill: Callable[[int], Value]) -> Value:
        extra = width - self._width(value)
        return self.concat([value, fill(extra)]) if extra > 0 else self.slice(value, 0, width)

    def zext(self, value: Value, width: int) -> Value:
        return self._extended(value, width, lambda extra: self.const(0, extra))

    def anyext(self, value: Value, width: int) -> Value:
        return self._extended(value, width, self.undef)

    def sext(self, value: Value, width: int) -> Value:
        sign = self.slice(value, self._width(value) - 1, 1)
        return self._extended(
            value, width, lambda extra: self.builder.emit("sext", IntType(extra), sign) if extra > 1 else sign
        )
