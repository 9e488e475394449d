"""Which operations each unit has on each processor, and what is done with the rest.

A type is the width of what an operation computes with. A conversion has two: `32/16` makes 32 bits of 16. After a colon
comes the feature or instruction that the type needs. An operation without a row names an instruction, and is legal.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from wavecc.errors import UnsupportedError
from wavecc.generic.meanings import PACKED
from wavecc.graph.bitfields import is_legal_concat, is_legal_slice, offset_of
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import SCALAR, Node
from wavecc.isa.processors import Target
from wavecc.isa.table import opcodes
from wavecc.lower.floats import ops as floats
from wavecc.lower.integers import ops as integers
from wavecc.rewrite.matcher import RuleSet

LEGAL = "legal"
# Each has a rule file of its name.
ACTIONS = (
    WIDEN := "widen",  # to a larger type
    NARROW := "narrow",  # to registers that depend on each other, as through a carry
    SPLIT := "split",  # to parts that do not
    LOWER := "lower",  # to other operations
)


class Row(NamedTuple):
    ops: str
    scalar: str = ""  # the types that the scalar unit has
    vector: str = ""
    odd: str = WIDEN  # for any other type that is no multiple of 32
    one: str = LOWER  # for one register
    wide: str = LOWER  # for several


_HALF = "16:16-bit-insts"
_FLOATS = f"{_HALF} 32 64"
_ORDERS = " ".join(name for name in integers.COMPARISONS if name not in ("icmp_eq", "icmp_ne"))
_PACKED = " ".join(f"pk_{name}" for name in (*PACKED, *floats.PACKED, "clamp"))

TABLE = (
    Row("add sub mul", "32", "32", wide=NARROW),
    Row("and or xor", "1 32 64", "1 32", wide=SPLIT),
    Row("select", "32 64", "32", wide=SPLIT),
    Row("shl lshr ashr", "32 64", f"{_HALF} 32 64", wide=NARROW),
    Row("umin umax smin smax", "32", f"{_HALF} 32"),
    Row("icmp_eq icmp_ne", "32 64:s_cmp_eq_u64", f"{_HALF} 32 64", wide=NARROW),
    Row(_ORDERS, "32", f"{_HALF} 32 64", wide=NARROW),
    Row("uadd_sat usub_sat", "", f"{_HALF} 32:int-clamp-insts"),
    Row("sadd_sat ssub_sat", "", "16:v_add_i16 32:v_add_i32"),
    Row("sadd_overflow ssub_overflow abs", "32"),
    Row("ctpop bitreverse", "32", "32", wide=NARROW),
    Row("bswap", "", "32", wide=NARROW),
    Row("fshr", "32", "32", odd=LOWER),
    Row("udiv urem sdiv srem ctlz cttz fshl sext uadd_overflow usub_overflow umul_overflow smul_overflow", odd=LOWER),
    Row("addc subb carry borrow sbfe bfi pack first_high_bit first_low_bit", "32", "32"),
    Row("umulh smulh", "32:s_mul_hi_u32", "32"),
    Row("ubfe umul24 smul24 umulh24 smulh24", "", "32"),
    Row("umad_wide smad_wide", "", "32:v_mad_u64_u32"),
    Row(_PACKED, "", "32:vop3p", one=SPLIT),
    Row("fneg fabs", "16 32 64", "16 32 64"),
    Row("fadd fmul fma minnum maxnum clamp canonicalize ldexp fract frexp_mant frexp_exp fclass", "", _FLOATS),
    Row(" ".join(("rcp rsq approx_sqrt", *floats.COMPARISONS)), "", _FLOATS),
    Row("approx_exp2 approx_log2 sin_turns cos_turns", "", f"{_HALF} 32"),
    Row(" ".join(floats.ROUNDINGS), "", f"{_HALF} 32 64:v_floor_f64"),
    Row("fmed3", "", "16:v_med3_f16 32"),
    Row("fmad", "", "16:v_mad_f16 32:v_mad_f32"),
    Row("fmul_legacy", "", "32"),
    Row("min_legacy max_legacy", "", "32:v_min_legacy_f32"),
    Row("fdiv", "", "32 64", odd=LOWER),
    Row("sqrt copysign", odd=LOWER),
    Row("fpext", "", "32/16 64/32", odd=LOWER),
    Row("fptrunc", "", "16/32 32/64", odd=LOWER),
    Row("sitofp uitofp", "", "16/16:16-bit-insts 32/32 64/32", odd=LOWER),
    Row("fptosi fptoui", "", "16/16:16-bit-insts 32/32 32/64", odd=LOWER),
    Row("fptosi_sat fptoui_sat", "", "32/32 32/64", odd=LOWER),
    Row("load store", odd=LOWER),
)
ROWS: Mapping[str, Row] = {op: row for row in TABLE for op in row.ops.split()}


@cache
def action_for(op: str, result_width: int, width: int, unit: str, target: Target) -> str:
    """`unit` is "scalar", "vector", or empty for either."""
    row = ROWS[op]
    wanted = f"{result_width}/{width}" if op in floats.CONVERSIONS else str(width)
    for entry in (getattr(row, unit) if unit else f"{row.scalar} {row.vector}").split():
        type, _, need = entry.partition(":")
        if type == wanted and (not need or need in target.features or need in opcodes(target)):
            return LEGAL
    if op == "select" and width == 1:
        return LOWER
    return row.odd if width % 32 else row.one if width == 32 else row.wide


def action_of(g: Graph, node: Node) -> str:
    op = node.op
    if op == "slice":
        return LEGAL if is_legal_slice(node.args[0], offset_of(node), node.width) else LOWER
    if op == "concat":
        return LEGAL if is_legal_concat(node.args) else LOWER
    if op not in ROWS:
        return LEGAL
    unit = "" if not g.phase.has_banks else "scalar" if node.bank == SCALAR else "vector"
    return action_for(op, node.width, node.args[op == "select"].width, unit, g.target)


def rules_for_action(g: Graph, node: Node) -> RuleSet | None:
    action = action_of(g, node)
    return g.rulebook.actions[action] if action != LEGAL else g.rulebook.banks if g.phase.has_banks else None


def verify_legality(g: Graph) -> None:
    g.count_uses()
    for node in g.nodes():
        if (action := action_of(g, node)) != LEGAL:
            operands = ", ".join(f"s{arg.width}" for arg in node.args)
            unit = f"the {'scalar' if node.bank == SCALAR else 'vector'} unit of " * g.phase.has_banks
            raise UnsupportedError(
                f"{node.op} s{node.width} of {operands} is not legal on {unit}{g.target.cpu} ({action})"
            )
