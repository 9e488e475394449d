"""Translates IR to generic nodes, a block at a time. A value becomes a list of lanes: its scalars, in order."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module

from wavecc.errors import UnsupportedError
from wavecc.ir.constants import Const, Constant, ConstExpr, Poison, Undef, elements
from wavecc.ir.instructions import Block, Instruction, Local
from wavecc.ir.module import Global
from wavecc.ir.types import VOID, ArrayType, StructType, Type, VectorType
from wavecc.ir.values import Value
from wavecc.lower.context import Context
from wavecc.lower.graph import Graph
from wavecc.lower.nodes import Node
from wavecc.lower.rulebook import PACKAGES

Lanes = Sequence[Node]
Handler = Callable[["Translator", Instruction], Lanes | None]

MOST_LANES = 4096
MOST_LANE_BITS = 4096


@cache
def handlers() -> Mapping[str, Handler]:
    """How to translate each opcode and intrinsic. Each package lists its own in `translate.HANDLERS`."""
    modules = ["hints", "shapes", *(f"{package}.translate" for package in PACKAGES)]
    return {op: handler for name in modules for op, handler in import_module(f"wavecc.lower.{name}").HANDLERS.items()}


class Translator:
    g: Graph  # the selector sets it
    block: Block

    def __init__(self, context: Context) -> None:
        self.context = context
        self.target = context.machine.target
        self.layout = context.source.module.layout
        self.values: dict[Value, Lanes] = {}

    def lanes(self, value: Value) -> Lanes:
        return self._constant(value) if isinstance(value, Constant) else self.values[value]

    def node(self, value: Value) -> Node:
        """All the bits of a value as one node."""
        return self.g.concat(self.lanes(value))

    def lane_widths(self, type: Type) -> list[int]:
        if isinstance(type, StructType):
            widths = [width for field in type.fields for width in self.lane_widths(field)]
        elif isinstance(type, VectorType | ArrayType):
            if getattr(type, "scalable", False):
                raise UnsupportedError(f"the scalable type {type}")
            widths = self.lane_widths(type.element) * min(type.count, MOST_LANES + 1)
        else:
            widths = [] if type is VOID else [self.layout.size_in_bits(type)]
        if len(widths) > MOST_LANES or max(widths, default=0) > MOST_LANE_BITS:
            raise UnsupportedError(f"the type {type}: the limits are {MOST_LANES} elements of {MOST_LANE_BITS} bits")
        return widths

    def split(self, node: Node, type: Type) -> Lanes:
        """The lanes of a type, taken from the low bits of a node."""
        lanes, offset = [], 0
        for width in self.lane_widths(type):
            lanes.append(self.g.slice(node, offset, width))
            offset += width
        return lanes

    def each_lane(self, args: Sequence[Value], make: Callable[..., Node]) -> Lanes:
        """Calls `make` with each lane of the arguments. A scalar among vectors goes to every lane."""
        columns = [self.lanes(arg) for arg in args]
        count = max(map(len, columns))
        return [make(*(column[index % len(column)] for column in columns)) for index in range(count)]

    def define(self, value: Local, lanes: Lanes) -> None:
        if self.context.options.verify:
            assert [lane.width for lane in lanes] == self.lane_widths(value.type), value
        self.values[value] = lanes
        for lane in lanes:
            lane.uses += len(value.uses)

    def translate(self, instruction: Instruction) -> Lanes:
        handler = handlers().get(instruction.op)
        try:
            if handler is None:
                raise UnsupportedError("wavecc cannot compile this operation")
            return handler(self, instruction) or ()
        except UnsupportedError as error:
            raise UnsupportedError(f"{_describe(instruction)}: {error}") from None

    def _constant(self, constant: Constant) -> Lanes:
        if isinstance(constant, Const):
            return [self.g.const(constant.bits, self.lane_widths(constant.type)[0])]
        if isinstance(constant, Undef | Poison):
            make = self.g.poison if isinstance(constant, Poison) else self.g.undef
            return [make(width) for width in self.lane_widths(constant.type)]
        if isinstance(constant, Global):
            return self.translate(Instruction("global", constant.type, [constant]))
        if isinstance(constant, ConstExpr):
            instruction = Instruction(constant.op, constant.type, constant.args, constant.flags)
            instruction.source_type = constant.source_type or VOID
            return self.translate(instruction)
        self.lane_widths(constant.type)
        members = elements(constant)
        if members is None:
            raise UnsupportedError(f"the constant {constant!r}")
        return [lane for member in members for lane in self._constant(member)]


def _describe(instruction: Instruction) -> str:
    callee = instruction.callee
    what = f"call to @{callee.name}" if isinstance(callee, Global) else instruction.op
    return f"%{instruction.name} = {what} {instruction.type}" if instruction.name else what
