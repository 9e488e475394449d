"""Phis, calls, and the integer intrinsics that need recursion or analysis."""

from wavecc.analysis.domains.predicates import EXTREMUM_ORDER, ICMP_OF
from wavecc.analysis.pattern_match import both_orders, constant_bits, extremum, field_path, is_number
from wavecc.analysis.value_tracking.annotations import vscale_range
from wavecc.analysis.value_tracking.poison import is_well_defined
from wavecc.ir.constants import Poison, Undef, integer, zero
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import scalar_width
from wavecc.ir.values import Value
from wavecc.simplify.query import Query


def phi_of_one_value(phi: Value, query: Query) -> Value | None:
    assert isinstance(phi, Instruction)
    inputs = set(phi.args) - {phi}
    gaps = {value for value in inputs if value.op == "poison" or query.is_undef(value)}
    has_undef = any(value.op != "poison" for value in gaps)
    if inputs == gaps:
        return Undef(phi.type) if has_undef else Poison(phi.type)
    value, *others = inputs - gaps
    if others or (gaps and not query.site.facts.dominates(value, phi)):
        return None
    return None if has_undef and not is_well_defined(value, query.site, undef=False) else value


def call_of_nothing(call: Value, query: Query) -> Value | None:
    callee = call.callee if isinstance(call, Instruction) and "musttail" not in call.flags else None
    if callee is None:
        return None
    is_null = is_number(callee, 0) and not query.site.facts.null_is_valid(callee.type)
    return Poison(call.type) if is_null or callee.op in ("undef", "poison") else None


def poison_operand(call: Value, query: Query) -> Value | None:
    return Poison(call.type) if any(arg.op == "poison" for arg in call.args) else None


def extremum_of_ordered(call: Value, query: Query) -> Value | None:
    order = ICMP_OF[EXTREMUM_ORDER[call.op]]
    for first, second in both_orders(call.args):
        inner, rival = extremum(first), extremum(second)
        # Any min or max of x and y is x or y.
        if inner and (second in inner[1:] or (rival and {*rival[1:]} == {*inner[1:]})):
            if first.op == call.op:
                return first
            if first.op in EXTREMUM_ORDER and first.op[0] == call.op[0]:
                return second
    for first, second in both_orders(call.args):
        if query.without_undef().proves(order, first, second):
            return first
    return None


def three_way_of_ordered(call: Value, query: Query) -> Value | None:
    sign = call.op[0]
    for op, result in (("icmp_eq", 0), (f"icmp_{sign}gt", 1), (f"icmp_{sign}lt", -1)):
        if query.proves(op, *call.args):
            return integer(call.type, result)
    return None


def field_of_product_with_one(extract: Value, query: Query) -> Value | None:
    product = extract.args[0]
    if product.op != "umul_with_overflow" or not is_number(product.args[1], 1):
        return None
    return zero(extract.type) if field_path(extract) == (1,) else product.args[0]


def no_active_lanes(call: Value, query: Query) -> Value | None:
    return zero(call.type) if is_number(call.args[1], 0) else None


def fixed_point_identity(call: Value, query: Query) -> Value | None:
    scale = constant_bits(call.args[2]) or 0
    for x, factor in both_orders(call.args[:2]):
        if is_number(factor, 0) or query.is_undef(factor):
            return zero(call.type)
        if scale < scalar_width(call.type) - 1 and is_number(factor, 1 << scale):
            return x
    return None


def fixed_vscale(call: Value, query: Query) -> Value | None:
    possible = vscale_range(query.site.facts.function, 64)
    low, high = possible.bounds()
    return integer(call.type, low) if low == high else None


def relocation_of_nothing(relocate: Value, query: Query) -> Value | None:
    statepoint = relocate.args[0]
    if statepoint.op in ("undef", "poison", "none"):
        return Undef(relocate.type)
    bundles = dict(statepoint.operand_bundles()) if isinstance(statepoint, Instruction) else {}
    if "gc-live" not in bundles:
        return None
    base, derived = (bundles["gc-live"][constant_bits(index) or 0] for index in relocate.args[1:])
    if query.is_undef(base) or query.is_undef(derived):
        return Undef(relocate.type)
    return zero(relocate.type) if is_number(derived, 0) else None
