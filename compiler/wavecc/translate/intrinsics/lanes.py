"""The intrinsics that move values between the lanes of a wave."""

from collections.abc import Callable
from functools import partial

from wavecc.abi.spaces import LOCAL
from wavecc.errors import UnsupportedError
from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import DIVERGENT, READS, UNIFORM, Node
from wavecc.graph.ranges import within_ranges
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import I1
from wavecc.translate.intrinsics.operands import number, require
from wavecc.translate.translator import Elements, Handler, Translator

# The predicates by the numbers that llvm.amdgcn.fcmp and llvm.amdgcn.icmp take.
_PREDICATES = {
    **{n: f"fcmp_{name}" for n, name in enumerate(["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno"], 1)},
    **{n: f"fcmp_{name}" for n, name in enumerate(["ueq", "ugt", "uge", "ult", "ule", "une"], 9)},
    **{n: f"icmp_{name}" for n, name in enumerate(["eq", "ne", "ugt", "uge", "ult", "ule"], 32)},
    **{n: f"icmp_{name}" for n, name in enumerate(["sgt", "sge", "slt", "sle"], 38)},
}


def by_register(t: Translator, call: Instruction, make: Callable[..., Node], *positions: int) -> Elements:
    """Applies `make` to each dword of the arguments at these positions."""
    g = t.g
    columns = [g.split(g.anyext(t.node(call.args[position]))) for position in positions]
    return t.split(g.concat([make(*dwords) for dwords in zip(*columns, strict=True)]), call.type)


def first_lane(g: Graph, value: Node) -> Node:
    if value.bank != DIVERGENT:
        return value
    return instruction(g, "v_readfirstlane_b32", value, width=32, effect=READS, bank=UNIFORM)


def _read_lane(t: Translator, call: Instruction) -> Elements:
    lane = first_lane(t.g, t.node(call.args[1]))

    def read(value: Node) -> Node:
        if value.bank != DIVERGENT:
            return value
        return instruction(t.g, "v_readlane_b32", value, lane, width=32, effect=READS, bank=UNIFORM)

    return by_register(t, call, read, 0)


def _write_lane(t: Translator, call: Instruction) -> Elements:
    g = t.g
    chosen = g.make("and", first_lane(g, t.node(call.args[1])), t.target.wave_size - 1)
    is_chosen = g.make("icmp_eq", lane_number(g), chosen)
    return by_register(t, call, lambda new, old: g.make("select", is_chosen, first_lane(g, new), old), 0, 2)


def lane_number(g: Graph) -> Node:
    low = _count_below(g, "lo", g.const(-1), g.const(0))
    return low if g.target.wave_size == 32 else _count_below(g, "hi", g.const(-1), low)


def _count_below(g: Graph, half: str, mask: Node, addend: Node) -> Node:
    count = instruction(g, f"v_mbcnt_{half}_u32_b32", mask, addend, width=32, bank=DIVERGENT)
    most = addend.known.umax + (32 if half == "lo" and g.target.wave_size == 64 else 31)
    return within_ranges(g, count, [0, most + 1]) if most < 1 << 31 else count


def _mbcnt(half: str, t: Translator, call: Instruction) -> Elements:
    return [_count_below(t.g, half, *map(t.node, call.args))]


def _ballot_of(t: Translator, condition: Node, call: Instruction) -> Elements:
    g, width = t.g, t.element_widths(call.type)[0]
    if condition.bits == 0:
        return [g.const(0, width)]
    return [g.zext(g.make("ballot", condition, width=t.target.wave_size), width)]


def _compare(t: Translator, call: Instruction) -> Elements:
    predicate = _PREDICATES.get(number(call.args[2]), "")
    if not call.op.endswith(predicate[:4] or "?"):
        raise UnsupportedError("an invalid predicate")
    comparison = Instruction(predicate, I1, call.args[:2])
    condition = t.translate(comparison)[0]
    comparison.set_args(())
    return _ballot_of(t, condition, call)


def _swizzle(t: Translator, call: Instruction) -> Elements:
    pattern = number(call.args[1]) & 0xFFFF
    value = t.node(call.args[0])
    return [
        instruction(t.g, "ds_swizzle_b32", value, width=32, effect=READS, bank=DIVERGENT, offset=pattern, space=LOCAL)
    ]


def _permute(name: str, t: Translator, call: Instruction) -> Elements:
    require(name in t.g.opcodes, t.target)
    return [instruction(t.g, name, *map(t.node, call.args), width=32, effect=READS, bank=DIVERGENT, space=LOCAL)]


HANDLERS: dict[str, Handler] = {
    "amdgcn_readfirstlane": lambda t, call: by_register(t, call, partial(first_lane, t.g), 0),
    "amdgcn_readlane": _read_lane,
    "amdgcn_writelane": _write_lane,
    "amdgcn_mbcnt_lo": partial(_mbcnt, "lo"),
    "amdgcn_mbcnt_hi": partial(_mbcnt, "hi"),
    "amdgcn_ballot": lambda t, call: _ballot_of(t, t.node(call.args[0]), call),
    "amdgcn_icmp": _compare,
    "amdgcn_fcmp": _compare,
    "amdgcn_inverse_ballot": lambda t, call: [
        t.g.make("inverse_ballot", t.g.zext(t.node(call.args[0]), t.target.wave_size))
    ],
    "amdgcn_ds_swizzle": _swizzle,
    "amdgcn_ds_permute": partial(_permute, "ds_permute_b32"),
    "amdgcn_ds_bpermute_fi_b32": partial(_permute, "ds_bpermute_fi_b32"),
    "amdgcn_ds_bpermute": partial(_permute, "ds_bpermute_b32"),
}
