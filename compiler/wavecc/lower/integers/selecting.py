"""The parts of select.rules that do not fit on a line: conditions, branches and named instructions."""

from wavecc.graph.graph import Graph, Source
from wavecc.graph.guards import is_power_of_two, log2
from wavecc.graph.machine_nodes import machine, scc
from wavecc.graph.nodes import SCALAR, Node

_FARTHEST_SHIFT = 4  # of v_lshl_add_u64
_CARRY_OUT = {"add": "carry", "sub": "borrow"}
_SETS_SCC = {
    "carry": ("s_add_u32", "s_addc_u32"),
    "borrow": ("s_sub_u32", "s_subb_u32"),
    "sadd_overflow": ("s_add_i32",),
    "ssub_overflow": ("s_sub_i32",),
}


def named_instruction(g: Graph, node: Node) -> Node:
    name, clamp = node.detail
    return machine(g, name, *node.args, width=node.width, clamp=clamp)


def mask_op(g: Graph, name: str, *sources: Source) -> Node:
    return machine(g, f"s_{name}_b{g.target.wave_size}", *sources, width=1)


def bitwise(g: Graph, name: str, *sources: Node) -> Node:
    return machine(g, f"s_{name}_b{sources[0].width}", *sources)


def is_chained(g: Graph, node: Node) -> bool:
    """Whether the carry out of a sum or difference is needed too, so that one instruction can give both."""
    return g.find(_CARRY_OUT[node.op], 1, *node.args, g.const(0, 1)) is not None


def pair_sum(g: Graph, *halves: Node) -> Node | None:
    """A 64-bit sum in one instruction, which can shift one operand too. The low halves come first."""
    if not g.has("v_lshl_add_u64"):
        return None
    if is_register_pair(halves[0], halves[3]) or is_register_pair(halves[1], halves[2]):
        halves = (*halves[:2], halves[3], halves[2])
    first, second = sorted((g.concat(halves[::2]), g.concat(halves[1::2])), key=lambda each: each.op != "shl")
    amount = first.args[1].bits if first.op == "shl" and first.bank != SCALAR else None
    if amount is None or amount > _FARTHEST_SHIFT:
        return machine(g, "v_lshl_add_u64", first, 0, second)
    return machine(g, "v_lshl_add_u64", first.args[0], amount, second)


def is_worth_fusing(g: Graph, inner: Node, other: Node) -> bool:
    """Whether one three-operand instruction can do the work of `inner` and its user without a copy."""
    return g.fits_bus(*inner.args, other) and (inner.bank != SCALAR or other.bank != SCALAR)


def _predicate(node: Node, not_equal: str) -> str:
    order = node.op.removeprefix("icmp_")
    return f"{order[-2:].replace('ne', not_equal)}_{'i' if order[0] == 's' else 'u'}{node.args[0].width}"


def _is_clean(mask: Node) -> bool:
    """Whether a uniform mask is nonzero just when it is true. Negation, for one, sets the inactive lanes."""
    return mask.op in ("and", "or") and all(arg.op.startswith("icmp_") for arg in mask.args)


def condition(g: Graph, node: Node) -> Node:
    """A uniform i1 in SCC."""
    if node.op.startswith("icmp_") and node.bank == SCALAR:
        first, second = node.args
        bit = first.args[1].bits if first.op == "and" and first.uses <= 1 else None
        if node.op in ("icmp_eq", "icmp_ne") and second.bits == 0 and bit and is_power_of_two(bit):
            return scc(g, machine(g, f"s_bitcmp{int(node.op == 'icmp_ne')}_b{first.width}", first.args[0], log2(bit)))
        return scc(g, machine(g, f"s_cmp_{_predicate(node, 'lg')}", first, second))
    if node.op in _SETS_SCC and node.bank == SCALAR:
        first, second, *carry = node.args
        if carry and carry[0].bits != 0:
            return scc(g, machine(g, _SETS_SCC[node.op][1], first, second, condition(g, carry[0])))
        return scc(g, machine(g, _SETS_SCC[node.op][0], first, second))
    if _is_clean(node):
        return scc(g, mask_op(g, node.op, *node.args))
    return scc(g, mask_op(g, "and", node, g.operand(g.context.machine.exec, 1)))


def condition_mask(g: Graph, node: Node) -> Node:
    return mask_op(g, "cselect", g.const(1, 1), g.const(0, 1), condition(g, node))


def comparison_mask(g: Graph, node: Node) -> Node:
    """A uniform comparison takes two scalar instructions, so one vector instruction is used where that will do."""
    if node.bank == SCALAR and (not g.fits_bus(*node.args) or node.args[0].op == "and"):
        return condition_mask(g, node)
    return machine(g, f"v_cmp_{_predicate(node, 'ne')}", *node.args)


def scalar_select(g: Graph, test: Node, if_true: Node, if_false: Node) -> Node:
    return machine(g, f"s_cselect_b{if_true.width}", if_true, if_false, condition(g, test))


def vector_select(g: Graph, test: Node, if_true: Node, if_false: Node) -> Node:
    return machine(g, "v_cndmask_b32", if_false, if_true, test)


def branch_on(g: Graph, branch: Node, test: Node) -> Node:
    sets_scc = test.op.startswith("icmp_") or test.op in _SETS_SCC or _is_clean(test)
    if sets_scc and test.bank == SCALAR and not branch.detail.is_divergent:
        test = condition(g, test)
    return g.pseudo("conditional_jump", test, detail=branch.detail)


def three_way(g: Graph, name: str, root: Node, *sources: Source) -> Node | None:
    name = f"v_{name}_{'i' if root.op[0] == 's' else 'u'}{root.width}"
    return machine(g, name, *sources) if g.has(name) else None


def low_bits(g: Graph, value: Node, count: Node) -> Node:
    if value.op == "lshr" and value.uses <= 1:
        return machine(g, "v_bfe_u32", *value.args, count)
    return machine(g, "v_bfe_u32", value, 0, count)


def half_amount(amount: Node) -> Node:
    """A 16-bit shift reads four bits of its amount."""
    is_masked = amount.op == "and" and (amount.args[1].bits or 0) & 15 == 15
    return amount.args[0] if is_masked else amount


def is_register_pair(first: Node, second: Node) -> bool:
    """Whether two nodes are an aligned pair of registers already."""
    if first.op != "slice" or second.op != "slice" or first.args[0] is not second.args[0]:
        return False
    return first.args[1].known.ones % 64 == 0 and second.args[1].bits == first.args[1].known.ones + 32
