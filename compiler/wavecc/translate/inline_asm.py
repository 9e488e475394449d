"""Inline assembly: its constraints become operands, and its text is passed on."""

import re

from wavecc.abi.asm_constraints import Constraint, parse_constraint, result_constraints
from wavecc.errors import UnsupportedError
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import Node, round_up
from wavecc.graph.pseudos import InlineAssembly
from wavecc.ir.constants import InlineAsm
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import VOID, StructType, Type
from wavecc.isa.processors import Target
from wavecc.isa.registers import SCC, VCC, parse_register
from wavecc.translate.translator import Elements, Translator


def _numbers(clobbered: list[str], target: Target) -> frozenset[int]:
    """Memory and SCC always count as overwritten. Nothing is kept in an SGPR that the processor lacks."""
    named = filter(None, map(parse_register, clobbered))
    numbers = frozenset(first + offset for first, size in named for offset in range(size))
    return numbers - {SCC, *range(target.sgpr_count, VCC)}


def _format(template: str, halves: list[bool], clobbered: list[str]) -> str:
    """The text as a format string. Operand numbers go on from the operands to the clobbered registers."""
    count = len(halves)

    def replacement(found: re.Match[str]) -> str:
        index = found[1] or found[2]
        if index is None:
            return {"$$": "$", "{": "{{", "}": "}}"}[found[0]]
        if int(index) >= count + len(clobbered):
            raise UnsupportedError(f"the inline assembly operand {found[0]}, which has no constraint")
        return f"{{{int(index)}}}{'.l' * halves[int(index)]}" if int(index) < count else clobbered[int(index) - count]

    return re.sub(r"\$(\d+)|\$\{(\d+)(?::r)?\}|\$\$|[{}]", replacement, template)


def _result_types(type: Type, count: int) -> list[Type]:
    return [] if type is VOID else list(type.fields) if isinstance(type, StructType) and count > 1 else [type]


def translate_inline_asm(t: Translator, call: Instruction, asm: InlineAsm) -> Elements:
    g, codes = t.g, list(filter(None, asm.constraints.split(",")))
    if re.search(r"\$\{(?!\d+(:r)?\})", asm.template):
        raise UnsupportedError("an operand modifier or a label in inline assembly")
    results = result_constraints(asm)
    inputs = [parse_constraint(code, results) for code in codes if code[0] not in "=~!"]
    types = _result_types(call.type, len(results))
    widths = [_register_width(sum(t.element_widths(type)), each) for type, each in zip(types, results, strict=True)]
    values = [_value(t.g, t.node(argument), each) for argument, each in zip(call.args, inputs, strict=True)]
    clobbered = [code.strip("~{}").lower() for code in codes if code.startswith("~")]
    halves = [
        g.has("real-true16") and each.bank == "v" and t.element_widths(type) == [16]
        for each, type in zip([*results, *inputs], [*types, *(argument.type for argument in call.args)], strict=True)
    ]
    text = _format(asm.template, halves, [] if "!i" in codes else clobbered)
    clobbers, is_early = _numbers(clobbered, t.target), "=&" in asm.constraints
    detail = InlineAssembly(text, tuple(results), tuple(widths), tuple(inputs), clobbers, is_early)
    node = g.pseudo("inline_asm", *values, width=widths[0] if widths else 0, detail=detail)
    elements: list[Node] = []
    for index, (type, each, width) in enumerate(zip(types, results, widths, strict=True)):
        value = g.result(node, index, width)
        elements += t.split(g.make("in_sgprs", value) if each.bank == "s" and width > 1 else value, type)
    return elements


def _register_width(width: int, constraint: Constraint) -> int:
    return 1 if width == 1 and constraint.bank == "s" else round_up(width)


def _value(g: Graph, node: Node, constraint: Constraint) -> Node:
    if not constraint.bank and node.bits is None:
        raise UnsupportedError("an operand of inline assembly that must be a constant is not")
    if node.width == 1:
        return g.zext(node, _register_width(1, constraint))
    return g.anyext(node) if constraint.bank else g.sext(node)
