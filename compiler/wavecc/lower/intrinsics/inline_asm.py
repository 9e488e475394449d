"""Inline assembly: its constraints become operands, and its text is passed on."""

import re
from typing import NamedTuple

from wavecc.errors import UnsupportedError
from wavecc.ir.constants import InlineAsm
from wavecc.ir.instructions import Instruction
from wavecc.ir.integers import signed
from wavecc.ir.types import VOID, StructType, Type
from wavecc.isa.processors import Target
from wavecc.isa.registers import FIRST_VGPR, SCC, VCC, parse_register
from wavecc.lower.abi.values import fixed
from wavecc.lower.emit import Emitter
from wavecc.lower.graph import Graph
from wavecc.lower.nodes import DIVERGENT, Node, round_up
from wavecc.lower.translate import Lanes, Translator
from wavecc.mir import pseudo
from wavecc.mir.operands import Const, Operand, Reg, Undef

_IMMEDIATES = frozenset({"i", "n", "I", "J", "A", "B", "C", "^DA", "^DB"})


class Constraint(NamedTuple):
    bank: str  # "s", "v", or empty for a constant
    register: int | None = None
    tie: int | None = None


def _constraint(code: str, results: list[Constraint]) -> Constraint:
    if code.isdigit():
        return results[int(code)]._replace(tie=int(code))
    if code in ("s", "r", "v"):
        return Constraint("v" if code == "v" else "s")
    if code in _IMMEDIATES:
        return Constraint("")
    named = parse_register(code.strip("{}").lower()) if code.startswith("{") else None
    if named is None or named[0] == SCC:
        raise UnsupportedError(f"the inline assembly constraint '{code}'")
    return Constraint("v" if named[0] >= FIRST_VGPR else "s", named[0])


def result_constraints(asm: InlineAsm) -> list[Constraint]:
    return [_constraint(code.lstrip("=&"), []) for code in asm.constraints.split(",") if code.startswith("=")]


def _numbers(clobbered: list[str], target: Target) -> frozenset[int]:
    """Memory and SCC always count as overwritten. Nothing is kept in an SGPR that the processor lacks."""
    named = filter(None, map(parse_register, clobbered))
    numbers = frozenset(first + offset for first, size in named for offset in range(size))
    return numbers - {SCC, *range(target.sgpr_count, VCC)}


def _format(template: str, count: int, clobbered: list[str]) -> str:
    """The text as a format string. Operand numbers go on from the `count` operands to the clobbered registers."""

    def replacement(found: re.Match[str]) -> str:
        index = found[1] or found[2]
        if index is None:
            return {"$$": "$", "{": "{{", "}": "}}"}[found[0]]
        if int(index) >= count + len(clobbered):
            raise UnsupportedError(f"the inline assembly operand {found[0]}, which has no constraint")
        return f"{{{int(index)}}}" if int(index) < count else clobbered[int(index) - count]

    return re.sub(r"\$(\d+)|\$\{(\d+)(?::r)?\}|\$\$|[{}]", replacement, template)


def _result_types(type: Type, count: int) -> list[Type]:
    return [] if type is VOID else list(type.fields) if isinstance(type, StructType) and count > 1 else [type]


def translate_inline_asm(t: Translator, call: Instruction, asm: InlineAsm) -> Lanes:
    g, codes = t.g, list(filter(None, asm.constraints.split(",")))
    if re.search(r"\$\{(?!\d+(:r)?\})", asm.template):
        raise UnsupportedError("an operand modifier in inline assembly")
    results = result_constraints(asm)
    inputs = [_constraint(code, results) for code in codes if code[0] not in "=~"]
    types = _result_types(call.type, len(results))
    widths = [_register_width(sum(t.lane_widths(type)), each) for type, each in zip(types, results, strict=True)]
    values = [_value(t.g, t.node(argument), each) for argument, each in zip(call.args, inputs, strict=True)]
    clobbered = [code.strip("~{}").lower() for code in codes if code.startswith("~")]
    text = _format(asm.template, len(results) + len(inputs), clobbered)
    clobbers = _numbers(clobbered, t.target)
    ties = [(each.tie, index) for index, each in enumerate(inputs) if each.tie is not None]

    def emit(emitter: Emitter, node: Node) -> list[Operand]:
        made = [_new_register(emitter, each, width) for each, width in zip(results, widths, strict=True)]
        defs = [
            new if each.register is None else new.fixed(each.register) for new, each in zip(made, results, strict=True)
        ]
        uses = [_input(emitter, *pair) for pair in zip(node.args, inputs, strict=True)]
        emitter.add(pseudo.inline_asm(text, defs, uses, clobbers, "=&" in asm.constraints, ties))
        return [*made]

    node = g.pseudo(emit, *values, bank=DIVERGENT)
    lanes: list[Node] = []
    for index, (type, each, width) in enumerate(zip(types, results, widths, strict=True)):
        value = g.result(node, index, width)
        lanes += t.split(g.make("in_sgprs", value) if each.bank == "s" and width > 1 else value, type)
    return lanes


def _register_width(width: int, constraint: Constraint) -> int:
    return 1 if width == 1 and constraint.bank == "s" else round_up(width)


def _value(g: Graph, node: Node, constraint: Constraint) -> Node:
    if not constraint.bank and node.bits is None:
        raise UnsupportedError("an operand of inline assembly that must be a constant is not")
    if node.width == 1:
        return g.zext(node, _register_width(1, constraint))
    return g.anyext(node) if constraint.bank else g.sext(node)


def _new_register(emitter: Emitter, constraint: Constraint, width: int) -> Reg:
    return emitter.function.new_mask() if width == 1 else emitter.function.new_register(constraint.bank, width // 32)


def _input(emitter: Emitter, value: Node, constraint: Constraint) -> Operand:
    if not constraint.bank:
        number = signed(value.width, value.known.ones)
        return Const(number if -16 <= number <= 64 else value.known.ones)
    if constraint.register is None or isinstance(emitter.operand(value), Undef):
        register = emitter.register(value, constraint.bank)
        return register if constraint.register is None else register.fixed(constraint.register)
    return fixed(emitter, value, constraint.register)
