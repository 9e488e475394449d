"""The intrinsics that move values between the lanes of a wave."""

from collections.abc import Callable
from functools import partial

from wavecc.abi.spaces import LOCAL
from wavecc.errors import UnsupportedError
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import I1
from wavecc.lower.emit import Emitter
from wavecc.lower.graph import Graph
from wavecc.lower.guards import unclobbered
from wavecc.lower.intrinsics.operands import number, require
from wavecc.lower.machine import machine
from wavecc.lower.memory.deferred import instruction
from wavecc.lower.memory.ranges import within_ranges
from wavecc.lower.nodes import DIVERGENT, PURE, READS, UNIFORM, Node
from wavecc.lower.translate import Handler, Lanes, Translator
from wavecc.mir import pseudo
from wavecc.mir.operands import Operand

# The predicates by the numbers that llvm.amdgcn.fcmp and llvm.amdgcn.icmp take.
_PREDICATES = {
    **{n: f"fcmp_{name}" for n, name in enumerate(["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno"], 1)},
    **{n: f"fcmp_{name}" for n, name in enumerate(["ueq", "ugt", "uge", "ult", "ule", "une"], 9)},
    **{n: f"icmp_{name}" for n, name in enumerate(["eq", "ne", "ugt", "uge", "ult", "ule"], 32)},
    **{n: f"icmp_{name}" for n, name in enumerate(["sgt", "sge", "slt", "sle"], 38)},
}


def _by_register(t: Translator, call: Instruction, make: Callable[..., Node], *positions: int) -> Lanes:
    """Applies `make` to each dword of the arguments at these positions."""
    g = t.g
    columns = [g.split(g.anyext(t.node(call.args[position]))) for position in positions]
    return t.split(g.concat([make(*dwords) for dwords in zip(*columns, strict=True)]), call.type)


def first_lane(g: Graph, value: Node) -> Node:
    if value.bank != DIVERGENT:
        return value
    return instruction(g, "v_readfirstlane_b32", value, width=32, effect=READS, bank=UNIFORM)


def _read_lane(t: Translator, call: Instruction) -> Lanes:
    lane = first_lane(t.g, t.node(call.args[1]))

    def read(value: Node) -> Node:
        if value.bank != DIVERGENT:
            return value
        return instruction(t.g, "v_readlane_b32", value, lane, width=32, effect=READS, bank=UNIFORM)

    return _by_register(t, call, read, 0)


def _write_lane(t: Translator, call: Instruction) -> Lanes:
    g = t.g
    chosen = g.make("and", first_lane(g, t.node(call.args[1])), t.target.wave_size - 1)
    is_chosen = g.make("icmp_eq", lane_number(g), chosen)
    return _by_register(t, call, lambda new, old: g.make("select", is_chosen, first_lane(g, new), old), 0, 2)


def lane_number(g: Graph) -> Node:
    low = _count_below(g, "lo", g.const(-1), g.const(0))
    return low if g.target.wave_size == 32 else _count_below(g, "hi", g.const(-1), low)


def _count_below(g: Graph, half: str, mask: Node, addend: Node) -> Node:
    count = instruction(g, f"v_mbcnt_{half}_u32_b32", mask, addend, width=32, bank=DIVERGENT)
    most = addend.known.umax + (32 if half == "lo" and g.target.wave_size == 64 else 31)
    return within_ranges(g, count, [0, most + 1]) if most < 1 << 31 else count


def _mbcnt(half: str, t: Translator, call: Instruction) -> Lanes:
    return [_count_below(t.g, half, *map(t.node, call.args))]


def _ballot_of(t: Translator, condition: Node, call: Instruction) -> Lanes:
    g, width = t.g, t.lane_widths(call.type)[0]
    if condition.bits == 0:
        return [g.const(0, width)]
    return [g.zext(g.make("ballot", condition, width=t.target.wave_size), width)]


def _compare(t: Translator, call: Instruction) -> Lanes:
    predicate = _PREDICATES.get(number(call.args[2]), "")
    if not call.op.endswith(predicate[:4] or "?"):
        raise UnsupportedError("an invalid predicate")
    comparison = Instruction(predicate, I1, call.args[:2])
    condition = t.translate(comparison)[0]
    comparison.set_args(())
    return _ballot_of(t, condition, call)


def select_ballot(g: Graph, condition: Node) -> Node:
    """A vector comparison leaves zeros in the inactive lanes, until exec changes. Any other mask may not.

    Only a pixel shader changes exec within a block, when it leaves whole-quad mode.
    """
    size = g.target.wave_size
    is_comparison = condition.op.startswith(("icmp_", "fcmp_")) and condition.bank == DIVERGENT
    if is_comparison and unclobbered(g, condition) and g.context.machine.convention != "amdgpu_ps":
        return g.pseudo(_copy_to_sgprs, condition, width=size, effect=READS)
    active = g.operand(g.context.machine.exec, size)
    if condition.bits:
        return machine(g, f"s_mov_b{size}", active)
    return machine(g, f"s_and_b{size}", g.pseudo(_copy_to_sgprs, condition, width=size, effect=PURE), active)


def select_inverse_ballot(g: Graph, bits: Node) -> Node:
    return g.pseudo(_copy_to_sgprs, bits, width=1, effect=PURE)


def _copy_to_sgprs(emitter: Emitter, node: Node) -> list[Operand]:
    result = emitter.function.new_register("s", emitter.size(node), is_mask=node.width == 1)
    emitter.add(pseudo.copy(result, emitter.operand(node.args[0])))
    return [result]


def _swizzle(t: Translator, call: Instruction) -> Lanes:
    pattern = number(call.args[1]) & 0xFFFF
    value = t.node(call.args[0])
    return [
        instruction(t.g, "ds_swizzle_b32", value, width=32, effect=READS, bank=DIVERGENT, offset=pattern, space=LOCAL)
    ]


def _permute(name: str, t: Translator, call: Instruction) -> Lanes:
    require(name in t.g.opcodes, t.target)
    return [instruction(t.g, name, *map(t.node, call.args), width=32, effect=READS, bank=DIVERGENT, space=LOCAL)]


HANDLERS: dict[str, Handler] = {
    "amdgcn_readfirstlane": lambda t, call: _by_register(t, call, partial(first_lane, t.g), 0),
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
    "amdgcn_ds_bpermute": partial(_permute, "ds_bpermute_b32"),
}
