"""The parts of combine.rules that do not fit on a line."""

from wavecc.graph.graph import Graph
from wavecc.graph.nodes import Node
from wavecc.graph.pseudos import Branch

_OPPOSITES = {"eq": "ne", "ult": "uge", "ugt": "ule", "slt": "sge", "sgt": "sle"}
_OPPOSITES |= {after: before for before, after in _OPPOSITES.items()}


def remade(g: Graph, node: Node, *numbers: int) -> Node:
    """The node's operation on constants."""
    return g.copy(node, tuple(g.const(number, arg.width) for number, arg in zip(numbers, node.args, strict=True)))


def into_constant_select(g: Graph, node: Node) -> Node | None:
    """`op(select(c, A, B), C)` as a select of two constants, whichever side the select is on."""
    for choice, other in (node.args, node.args[::-1]):
        if choice.op == "select" and choice.uses <= 1 and other.bits is not None:
            condition, *arms = choice.args
            if all(arm.bits is not None for arm in arms):
                folded = (g.copy(node, tuple(arm if arg is choice else arg for arg in node.args)) for arm in arms)
                return g.make("select", condition, *folded)
    return None


def inverted_comparison(g: Graph, node: Node) -> Node | None:
    if node.op.startswith("icmp_"):
        return g.make(f"icmp_{_OPPOSITES[node.op.removeprefix('icmp_')]}", *node.args)
    return None


def has_carry_out(g: Graph, node: Node) -> bool:
    """Whether a sum or difference is part of a wider one, whose next register needs the same instruction."""
    op = "carry" if node.op.startswith("add") else "borrow"
    args = node.args if len(node.args) == 3 else (*node.args, g.const(0, 1))
    return g.made(op, 1, args) is not None


def is_shifted(g: Graph, node: Node, amount: int) -> bool:
    """Whether this block has shifted it left by as much already."""
    return g.made("shl", node.width, (node, g.const(amount))) is not None


def awaits_load(test: Node) -> bool:
    """Whether a comparison reads what has just been loaded, so that it is ready late."""
    return any(arg.op == "load" for arg in test.args)


def is_packed(bottom: Node, top: Node) -> bool:
    """Whether packing two halves takes no instruction."""
    if top.op in ("lshr", "ashr"):
        return top.args[0] is bottom and top.args[1].bits == 16
    return bottom.bits is not None and top.bits is not None


def branch_inverted(g: Graph, branch: Node, condition: Node) -> Node:
    if_true, if_false, is_divergent = branch.detail
    return g.make("branch", condition, detail=Branch(if_false, if_true, is_divergent))
