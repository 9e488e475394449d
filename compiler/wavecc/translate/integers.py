"""Translates integer instructions and intrinsics."""

from functools import partial, reduce

from wavecc.generic.meanings import PACKED
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import Node
from wavecc.ir.instructions import Instruction
from wavecc.lower.integers.ops import COMPARISONS
from wavecc.translate.translator import Elements, Handler, Translator

_ADDRESSING_FLAGS = frozenset({"nuw", "nsw", "disjoint"})
_PLAIN = ("and", "or", "xor", "udiv", "urem", "sdiv", "srem", "ctpop", "bswap", "bitreverse", "fshl", "fshr")
_RENAMED = {
    "amdgcn_ubfe": "ubfe",
    "amdgcn_sbfe": "sbfe",
    "amdgcn_mul_u24": "umul24",
    "amdgcn_mul_i24": "smul24",
    "amdgcn_mulhi_u24": "umulh24",
    "amdgcn_mulhi_i24": "smulh24",
}


def in_pairs(g: Graph, op: str, *columns: Elements, flags: frozenset[str] = frozenset()) -> list[Node]:
    """A packed operation on each two 16-bit elements. An element that is left over is not included."""
    elements = []
    for at in range(0, len(columns[0]) - 1, 2):
        elements += g.split(g.make(op, *(g.concat(column[at : at + 2]) for column in columns), flags=flags), 16)
    return elements


def _scalar(g: Graph, op: str, flags: frozenset[str], *args: Node) -> Node:
    if op in ("shl", "lshr", "ashr"):
        return g.make(op, args[0], g.zext(args[1], 32))
    return g.make(op, *args, flags=flags & _ADDRESSING_FLAGS if op == "add" else frozenset())


def _elementwise(t: Translator, inst: Instruction) -> Elements:
    g, op = t.g, _RENAMED.get(inst.op, inst.op)
    if inst.op in _RENAMED and t.element_widths(inst.type) != [32]:
        return _wide_intrinsic(t, inst, op)
    columns = [t.elements(arg) for arg in inst.args]
    width, elements = columns[0][0].width, []
    if op in ("and", "or", "xor") and 1 < width < 32 and len(columns[0]) > 1:
        return t.split(g.make(op, *map(g.concat, columns)), inst.type)
    if op in PACKED and width == 16 and g.has("vop3p"):
        elements = in_pairs(g, f"pk_{op}", *columns)
    rest = zip(*(column[len(elements) :] for column in columns), strict=True)
    return [*elements, *(_scalar(g, op, inst.flags, *args) for args in rest)]


def _wide_intrinsic(t: Translator, inst: Instruction, op: str) -> Elements:
    g, args = t.g, [t.node(arg) for arg in inst.args]
    if op.endswith("mul24"):
        return [g.concat([g.make(op, *args), g.make(f"{op[0]}mulh24", *args)])]
    unused = g.make("sub", 64, args[2])
    field = g.make("shl", g.make("lshr" if op == "ubfe" else "ashr", args[0], args[1]), unused)
    field = g.make("lshr" if op == "ubfe" else "ashr", field, unused)
    return [g.make("select", g.make("icmp_eq", args[2], 0), 0, field)]


def _absolute(t: Translator, inst: Instruction) -> Elements:
    g, elements = t.g, t.elements(inst.args[0])
    paired = []
    if elements[0].width == 16 and g.has("vop3p"):
        paired = in_pairs(g, "pk_smax", elements, [*in_pairs(g, "pk_sub", [g.const(0, 16)] * len(elements), elements)])
    return [*paired, *(g.make("abs", element) for element in elements[len(paired) :])]


def _count_zeros(t: Translator, inst: Instruction) -> Elements:
    flags = frozenset({"nonzero"} if t.node(inst.args[1]).bits else ())
    return [t.g.make(inst.op, element, flags=flags) for element in t.elements(inst.args[0])]


def _with_overflow(t: Translator, inst: Instruction) -> Elements:
    make = t.g.make
    results = t.each_element(inst.args, partial(make, inst.op[1:4]))
    return [*results, *t.each_element(inst.args, partial(make, f"{inst.op[:4]}_overflow"))]


def _three_way(t: Translator, inst: Instruction) -> Elements:
    make, sign, width = t.g.make, inst.op[0], t.element_widths(inst.type)[0]

    def compare(first: Node, second: Node) -> Node:
        above = make("select", make(f"icmp_{sign}gt", first, second), 1, 0, width=width)
        return make("select", make(f"icmp_{sign}lt", first, second), -1, above)

    return t.each_element(inst.args, compare)


def _saturating_shift(t: Translator, inst: Instruction) -> Elements:
    g, is_signed = t.g, inst.op == "sshl_sat"

    def shift(value: Node, amount: Node) -> Node:
        amount = g.zext(amount, 32)
        shifted = g.make("shl", value, amount)
        is_exact = g.make("icmp_eq", g.make("ashr" if is_signed else "lshr", shifted, amount), value)
        limit = g.make("xor", g.make("ashr", value, value.width - 1), value.mask >> 1) if is_signed else -1
        return g.make("select", is_exact, shifted, limit)

    return t.each_element(inst.args, shift)


def _fixed_point_product(t: Translator, inst: Instruction) -> Elements:
    g, sign, scale = t.g, inst.op[0], t.node(inst.args[2])
    extend = g.sext if sign == "s" else g.zext

    def multiply(first: Node, second: Node) -> Node:
        exact = g.make("mul", extend(first, 2 * first.width), extend(second, 2 * first.width))
        result = g.make("ashr" if sign == "s" else "lshr", exact, scale)
        if inst.op.endswith("_sat"):
            most = first.mask >> (sign == "s")
            result = g.make(f"{sign}min", g.make("smax", result, ~most) if sign == "s" else result, most)
        return g.slice(result, 0, first.width)

    return t.each_element(inst.args[:2], multiply)


def _reduction(op: str, t: Translator, inst: Instruction) -> Elements:
    return [reduce(partial(t.g.make, op), t.elements(inst.args[0]))]


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys((*PACKED, *_PLAIN, *COMPARISONS, *_RENAMED), _elementwise),
    **dict.fromkeys(("ctlz", "cttz"), _count_zeros),
    **dict.fromkeys(("scmp", "ucmp"), _three_way),
    **dict.fromkeys(("sshl_sat", "ushl_sat"), _saturating_shift),
    **{f"{sign}{op}_with_overflow": _with_overflow for sign in "su" for op in ("add", "sub", "mul")},
    **{
        f"vector_reduce_{op}": partial(_reduction, op)
        for op in ("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax")
    },
    **dict.fromkeys(("smul_fix", "umul_fix", "smul_fix_sat", "umul_fix_sat"), _fixed_point_product),
    "abs": _absolute,
}
