"""Translates integer instructions and intrinsics."""

from functools import partial, reduce

from wavecc.ir.instructions import Instruction
from wavecc.lower.graph import Graph
from wavecc.lower.integers.ops import COMPARISONS, PACKED
from wavecc.lower.nodes import Node
from wavecc.lower.translate import Handler, Lanes, Translator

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


def in_pairs(g: Graph, op: str, *columns: Lanes, flags: frozenset[str] = frozenset()) -> list[Node]:
    """A packed operation on each two 16-bit lanes. A lane that is left over is not included."""
    lanes = []
    for at in range(0, len(columns[0]) - 1, 2):
        lanes += g.split(g.make(op, *(g.concat(column[at : at + 2]) for column in columns), flags=flags), 16)
    return lanes


def _scalar(g: Graph, op: str, flags: frozenset[str], *args: Node) -> Node:
    if op in ("shl", "lshr", "ashr"):
        return g.make(op, args[0], g.zext(args[1], 32))
    return g.make(op, *args, flags=flags & _ADDRESSING_FLAGS if op == "add" else frozenset())


def _lanewise(t: Translator, inst: Instruction) -> Lanes:
    g, op = t.g, _RENAMED.get(inst.op, inst.op)
    if inst.op in _RENAMED and t.lane_widths(inst.type) != [32]:
        return _wide_intrinsic(t, inst, op)
    columns = [t.lanes(arg) for arg in inst.args]
    width, lanes = columns[0][0].width, []
    if op in ("and", "or", "xor") and 1 < width < 32 and len(columns[0]) > 1:
        return t.split(g.make(op, *map(g.concat, columns)), inst.type)
    if op in PACKED and width == 16 and g.has("vop3p"):
        lanes = in_pairs(g, f"pk_{op}", *columns)
    rest = zip(*(column[len(lanes) :] for column in columns), strict=True)
    return [*lanes, *(_scalar(g, op, inst.flags, *args) for args in rest)]


def _wide_intrinsic(t: Translator, inst: Instruction, op: str) -> Lanes:
    g, args = t.g, [t.node(arg) for arg in inst.args]
    if op.endswith("mul24"):
        return [g.concat([g.make(op, *args), g.make(f"{op[0]}mulh24", *args)])]
    unused = g.make("sub", 64, args[2])
    field = g.make("shl", g.make("lshr" if op == "ubfe" else "ashr", args[0], args[1]), unused)
    field = g.make("lshr" if op == "ubfe" else "ashr", field, unused)
    return [g.make("select", g.make("icmp_eq", args[2], 0), 0, field)]


def _absolute(t: Translator, inst: Instruction) -> Lanes:
    g, lanes = t.g, t.lanes(inst.args[0])
    paired = []
    if lanes[0].width == 16 and g.has("vop3p"):
        paired = in_pairs(g, "pk_smax", lanes, [*in_pairs(g, "pk_sub", [g.const(0, 16)] * len(lanes), lanes)])
    return [*paired, *(g.make("abs", lane) for lane in lanes[len(paired) :])]


def _count_zeros(t: Translator, inst: Instruction) -> Lanes:
    flags = frozenset({"nonzero"} if t.node(inst.args[1]).bits else ())
    return [t.g.make(inst.op, lane, flags=flags) for lane in t.lanes(inst.args[0])]


def _with_overflow(t: Translator, inst: Instruction) -> Lanes:
    make = t.g.make
    results = t.each_lane(inst.args, partial(make, inst.op[1:4]))
    return [*results, *t.each_lane(inst.args, partial(make, f"{inst.op[:4]}_overflow"))]


def _three_way(t: Translator, inst: Instruction) -> Lanes:
    make, sign, width = t.g.make, inst.op[0], t.lane_widths(inst.type)[0]

    def compare(first: Node, second: Node) -> Node:
        above = make("select", make(f"icmp_{sign}gt", first, second), 1, 0, width=width)
        return make("select", make(f"icmp_{sign}lt", first, second), -1, above)

    return t.each_lane(inst.args, compare)


def _saturating_shift(t: Translator, inst: Instruction) -> Lanes:
    g, is_signed = t.g, inst.op == "sshl_sat"

    def shift(value: Node, amount: Node) -> Node:
        amount = g.zext(amount, 32)
        shifted = g.make("shl", value, amount)
        is_exact = g.make("icmp_eq", g.make("ashr" if is_signed else "lshr", shifted, amount), value)
        limit = g.make("xor", g.make("ashr", value, value.width - 1), value.mask >> 1) if is_signed else -1
        return g.make("select", is_exact, shifted, limit)

    return t.each_lane(inst.args, shift)


def _fixed_point_product(t: Translator, inst: Instruction) -> Lanes:
    g, sign, scale = t.g, inst.op[0], t.node(inst.args[2])
    extend = g.sext if sign == "s" else g.zext

    def multiply(first: Node, second: Node) -> Node:
        exact = g.make("mul", extend(first, 2 * first.width), extend(second, 2 * first.width))
        result = g.make("ashr" if sign == "s" else "lshr", exact, scale)
        if inst.op.endswith("_sat"):
            most = first.mask >> (sign == "s")
            result = g.make(f"{sign}min", g.make("smax", result, ~most) if sign == "s" else result, most)
        return g.slice(result, 0, first.width)

    return t.each_lane(inst.args[:2], multiply)


def _reduction(op: str, t: Translator, inst: Instruction) -> Lanes:
    return [reduce(partial(t.g.make, op), t.lanes(inst.args[0]))]


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys((*PACKED, *_PLAIN, *COMPARISONS, *_RENAMED), _lanewise),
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
