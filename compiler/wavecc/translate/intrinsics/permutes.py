"""DPP, the lane permutations, whole-wave values, and the reductions that are built from them."""

from collections.abc import Callable
from functools import partial, reduce

from wavecc.abi.spaces import LOCAL
from wavecc.errors import UnsupportedError
from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import DIVERGENT, READS, UNIFORM, Node
from wavecc.ir.instructions import Instruction
from wavecc.translate.intrinsics.lanes import by_register, first_lane
from wavecc.translate.intrinsics.operands import bit_list, number, require
from wavecc.translate.translator import Elements, Handler, Translator

_ROW = 16
_ALL = 0xF  # rows, or banks
# Each DPP control from 0x100 on: where, its name, its first code, and the amounts from that code on.
_CONTROLS = (
    ("*", "row_shl:{}", 0x101, range(1, 16)),
    ("*", "row_shr:{}", 0x111, range(1, 16)),
    ("*", "row_ror:{}", 0x121, range(1, 16)),
    *(
        ("dpp-wave-controls", f"wave_{name}:{{}}", 0x130 + 4 * at, [1])
        for at, name in enumerate(("shl", "rol", "shr", "ror"))
    ),
    ("*", "row_mirror", 0x140, [0]),
    ("*", "row_half_mirror", 0x141, [0]),
    ("dpp-wave-controls", "row_bcast:{}", 0x142, [15, 31]),
    ("gfx90a-insts", "row_newbcast:{}", 0x150, range(16)),
    ("dpp-row-masks", "row_share:{}", 0x150, range(16)),
    ("dpp-row-masks", "row_xmask:{}", 0x160, range(16)),
)
# Each reduction's operation, and its identity as a function of the sign bit.
_REDUCTIONS: dict[str, tuple[str, Callable[[int], int]]] = {
    **{name: (name, lambda sign: 0) for name in ("add", "or", "xor", "umax")},
    **{name: (name, lambda sign: -1) for name in ("and", "umin")},
    "sub": ("add", lambda sign: 0),
    "min": ("smin", lambda sign: sign - 1),
    "max": ("smax", lambda sign: sign),
}


def _control(g: Graph, code: int) -> str:
    if code < 0x100:
        return f"quad_perm:{bit_list(code, 4, 2)}"
    for where, name, first, amounts in _CONTROLS:
        if 0 <= code - first < len(amounts) and g.target.matches(where):
            return name.format(amounts[code - first])
    raise UnsupportedError(f"{g.target.cpu} has no DPP control {code:#x}")


def _move(g: Graph, control: str, value: Node, old: Node) -> Node:
    return g.pseudo("dpp_move", value, old, width=32, detail=control)


def _dpp(t: Translator, call: Instruction) -> Elements:
    """`mov.dpp` has no old value: a lane that is not written keeps its own source."""
    require(t.g.has("dpp"), t.target)
    code, rows, banks, zeroes = map(number, call.args[-4:])
    control = f"{_control(t.g, code)} row_mask:{rows & _ALL:#x} bank_mask:{banks & _ALL:#x}" + " bound_ctrl:1" * zeroes
    return by_register(t, call, partial(_move, t.g, control), len(call.args) - 5, 0)


def _dpp8(t: Translator, call: Instruction) -> Elements:
    require(t.g.has("dpp8"), t.target)
    return by_register(t, call, partial(_move, t.g, f"dpp8:{bit_list(number(call.args[1]), 8, 3)}"), 0, 0)


def _permute_rows(name: str, t: Translator, call: Instruction) -> Elements:
    g, (*_, fetches_inactive, zeroes) = t.g, call.args
    require(g.has(name), t.target)
    selectors = [t.node(each) for each in call.args[2:-2]]
    if len(selectors) == 2:
        selectors = [first_lane(g, each) for each in selectors]
    flags = bit_list(number(fetches_inactive) | number(zeroes) << 1, 2)

    def permute(old: Node, value: Node) -> Node:
        return instruction(g, name, value, *selectors, old, width=32, effect=READS, bank=DIVERGENT, op_sel=flags)

    return by_register(t, call, permute, 0, 1)


def _swap_halves(t: Translator, call: Instruction) -> Elements:
    require(t.g.has("v_permlane64_b32"), t.target)
    return by_register(
        t, call, partial(instruction, t.g, "v_permlane64_b32", width=32, effect=READS, bank=DIVERGENT), 0
    )


def _swap_rows(name: str, t: Translator, call: Instruction) -> Elements:
    require(t.g.has(name), t.target)
    if any(map(number, call.args[2:])):
        raise UnsupportedError("a swap of rows that fetches inactive lanes, or writes zeros")
    swapped = t.g.pseudo("lane_swap", *map(t.node, call.args[:2]), width=32, detail=name)
    return [swapped, t.g.result(swapped, 1, 32)]


def set_inactive(g: Graph, active: Node, inactive: Node) -> Node:
    return g.pseudo("set_inactive", active, inactive, width=32)


def whole_wave(g: Graph, value: Node) -> Node:
    return g.pseudo("whole_wave", value, width=32)


def wave_total(g: Graph, name: str, value: Node) -> Node:
    """With the identity in the inactive lanes, four steps leave each row's total in its last lane."""
    op, identity = _REDUCTIONS[name][0], g.const(_REDUCTIONS[name][1](1 << (value.width - 1)), value.width)

    def each_dword(make: Callable[..., Node], *values: Node) -> Node:
        columns = [g.split(g.anyext(each)) for each in values]
        return g.slice(g.concat([make(*dwords) for dwords in zip(*columns, strict=True)]), 0, value.width)

    def neighbour(distance: int, dword: Node, old: Node) -> Node:
        if g.has("dpp"):
            return _move(g, f"row_shr:{distance} row_mask:0xf bank_mask:0xf", dword, old)
        xor_pattern = distance << 10 | 0x1F
        return instruction(
            g, "ds_swizzle_b32", dword, width=32, effect=READS, bank=DIVERGENT, offset=xor_pattern, space=LOCAL
        )

    def read(lane: int, dword: Node) -> Node:
        return whole_wave(g, instruction(g, "v_readlane_b32", dword, lane, width=32, effect=READS, bank=UNIFORM))

    total = each_dword(partial(set_inactive, g), value, identity)
    for distance in (1, 2, 4, 8):
        total = g.make(op, total, each_dword(partial(neighbour, distance), total, identity))
    rows = [each_dword(partial(read, lane), total) for lane in range(_ROW - 1, g.target.wave_size, _ROW)]
    total = reduce(partial(g.make, op), rows)
    return g.make("sub", g.const(0, value.width), total) if name == "sub" else total


def _reduce(name: str, t: Translator, call: Instruction) -> Elements:
    return [wave_total(t.g, name, t.node(call.args[0]))]


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("amdgcn_update_dpp", "amdgcn_mov_dpp"), _dpp),
    "amdgcn_mov_dpp8": _dpp8,
    **{
        f"amdgcn_permlane{kind}": partial(_permute_rows, f"v_permlane{kind}_b32")
        for kind in ("16", "x16", "16_var", "x16_var")
    },
    "amdgcn_permlane64": _swap_halves,
    **{f"amdgcn_permlane{rows}_swap": partial(_swap_rows, f"v_permlane{rows}_swap_b32") for rows in (16, 32)},
    "amdgcn_set_inactive": lambda t, call: by_register(t, call, partial(set_inactive, t.g), 0, 1),
    **dict.fromkeys(
        ("amdgcn_wwm", "amdgcn_strict_wwm"), lambda t, call: by_register(t, call, partial(whole_wave, t.g), 0)
    ),
    **{f"amdgcn_wave_reduce_{name}": partial(_reduce, name) for name in _REDUCTIONS},
}
