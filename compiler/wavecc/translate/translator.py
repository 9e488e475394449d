"""Translates IR to generic nodes, a block at a time. A value becomes a list of elements: its scalars, in order."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from wavecc.errors import UnsupportedError
from wavecc.graph.context import Context
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import Node
from wavecc.ir import constants
from wavecc.ir.constants import Const, Constant, ConstExpr, Poison, Undef
from wavecc.ir.instructions import Block, Instruction, Local
from wavecc.ir.module import Global
from wavecc.ir.types import VOID, ArrayType, FloatType, IntType, StructType, Type, VectorType
from wavecc.ir.values import Value
from wavecc.translate.clobbers import unwritten_loads

Elements = Sequence[Node]
Handler = Callable[["Translator", Instruction], Elements | None]

MOST_ELEMENTS = 4096
MOST_ELEMENT_BITS = 4096


class Translator:
    g: Graph  # the selector sets it
    block: Block

    def __init__(self, context: Context, handlers: Mapping[str, Handler]) -> None:
        self.context = context
        self._handlers = handlers
        self.target = context.machine.target
        self.layout = context.source.module.layout
        self.values: dict[Value, Elements] = {}

    @cached_property
    def unwritten_loads(self) -> set[Instruction]:
        machine = self.context.machine
        return unwritten_loads(self.context.source) if machine.is_entry and machine.optimize else set()

    def elements(self, value: Value) -> Elements:
        return self._constant(value) if isinstance(value, Constant) else self.values[value]

    def node(self, value: Value) -> Node:
        """All the bits of a value as one node."""
        return self.g.concat(self.elements(value))

    def element_widths(self, type: Type) -> list[int]:
        if isinstance(type, IntType | FloatType) and type.width <= MOST_ELEMENT_BITS:
            return [type.width]
        if isinstance(type, StructType):
            widths = [width for field in type.fields for width in self.element_widths(field)]
        elif isinstance(type, VectorType | ArrayType):
            if getattr(type, "scalable", False):
                raise UnsupportedError(f"the scalable type {type}")
            widths = self.element_widths(type.element) * min(type.count, MOST_ELEMENTS + 1)
        else:
            widths = [] if type is VOID else [self.layout.size_in_bits(type)]
        if len(widths) > MOST_ELEMENTS or max(widths, default=0) > MOST_ELEMENT_BITS:
            raise UnsupportedError(
                f"the type {type}: the limits are {MOST_ELEMENTS} elements of {MOST_ELEMENT_BITS} bits"
            )
        return widths

    def split(self, node: Node, type: Type) -> Elements:
        """The elements of a type, taken from the low bits of a node."""
        elements, offset = [], 0
        for width in self.element_widths(type):
            elements.append(self.g.slice(node, offset, width))
            offset += width
        return elements

    def each_element(self, args: Sequence[Value], make: Callable[..., Node]) -> Elements:
        """Calls `make` with each element of the arguments. A scalar among vectors goes to every element."""
        columns = [self.elements(arg) for arg in args]
        count = max(map(len, columns))
        return [make(*(column[index % len(column)] for column in columns)) for index in range(count)]

    def define(self, value: Local, elements: Elements) -> None:
        if self.context.options.verify:
            assert [element.width for element in elements] == self.element_widths(value.type), value
        self.values[value] = elements
        for element in elements:
            element.uses += len(value.uses)

    def translate(self, instruction: Instruction) -> Elements:
        handler = self._handlers.get(instruction.op)
        try:
            if handler is None:
                raise UnsupportedError("wavecc cannot compile this operation")
            return handler(self, instruction) or ()
        except UnsupportedError as error:
            raise UnsupportedError(f"{_describe(instruction)}: {error}") from None

    def _constant(self, constant: Constant) -> Elements:
        if isinstance(constant, Const):
            return [self.g.const(constant.bits, self.element_widths(constant.type)[0])]
        if isinstance(constant, Undef | Poison):
            make = self.g.poison if isinstance(constant, Poison) else self.g.undef
            return [make(width) for width in self.element_widths(constant.type)]
        if isinstance(constant, Global):
            return self.translate(Instruction("global", constant.type, [constant]))
        if isinstance(constant, ConstExpr):
            instruction = Instruction(constant.op, constant.type, constant.args, constant.flags)
            instruction.source_type = constant.source_type or VOID
            return self.translate(instruction)
        self.element_widths(constant.type)
        members = constants.elements(constant)
        if members is None:
            raise UnsupportedError(f"the constant {constant!r}")
        return [element for member in members for element in self._constant(member)]


def _describe(instruction: Instruction) -> str:
    callee = instruction.callee
    what = f"call to @{callee.name}" if isinstance(callee, Global) else instruction.op
    return f"%{instruction.name} = {what} {instruction.type}" if instruction.name else what
