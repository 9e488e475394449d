"""Whether an integer or pointer is surely not zero."""

from collections.abc import Iterator

from wavecc.analysis.domains.predicates import ICMP, INVERSE
from wavecc.analysis.domains.ranges import Range
from wavecc.analysis.effects import parameter_attribute, returned_argument
from wavecc.analysis.pattern_match import (
    both_orders,
    constant_bits,
    constant_elements,
    field_path,
    has_wrap_flag,
    is_number,
    logical_operands,
    other_operand,
    readings,
    recurrence,
)
from wavecc.analysis.value_tracking import demanded_elements as vector
from wavecc.analysis.value_tracking import pointers, powers, unequal
from wavecc.analysis.value_tracking.annotations import has_promise, promised_number, promised_range
from wavecc.analysis.value_tracking.demanded_elements import ALL
from wavecc.analysis.value_tracking.poison import is_well_defined
from wavecc.analysis.value_tracking.site import MAX_DEPTH, Site, is_narrow_phi, recent_uses
from wavecc.analysis.value_tracking.value_bits import known_bits
from wavecc.ir.constants import Const
from wavecc.ir.instructions import Instruction
from wavecc.ir.integers import DIVISIONS, WITH_OVERFLOW
from wavecc.ir.module import Global
from wavecc.ir.types import IntType, PointerType, scalar_width
from wavecc.ir.values import Value

#: Operations whose result is zero only if their first operand is.
_KEEP_NONZERO = frozenset(
    {"zext", "sext", "abs", "bswap", "bitreverse", "ctpop", "sshl_sat", "ushl_sat"}
    | {f"vector_reduce_{op}" for op in ("or", "umax", "umin", "smax", "smin")}
    | pointers.INVARIANT_GROUP_OPS
)


def is_nonzero(value: Value, site: Site, depth: int = 0, demanded: int = ALL) -> bool:
    """Whether all `demanded` elements of `value` are poison or not zero."""
    if isinstance(value, Const):
        return value.bits != 0
    if isinstance(value, Global):
        return value.type.address_space == 0 and "extern_weak" not in value.keywords and "!absolute" not in value.text
    if _is_promised(value, site):
        return True
    if depth >= MAX_DEPTH and value.op not in ("aggregate", "splat"):
        return False
    if value.args and (
        _by_operation(value, site, depth + 1, demanded) or known_bits(value, site, depth, demanded).ones
    ):
        return True
    return any(_use_proves_it(value, user, position, site) for user, position in recent_uses(value))


def _is_promised(value: Value, site: Site) -> bool:
    if isinstance(value.type, PointerType):
        names = [tag for tag, operands in site.assumed_bundles(value) if not operands or constant_bits(operands[0])]
        if has_promise(value, "nonnull") or "nonnull" in names:
            return True
        has_memory = promised_number(value, "dereferenceable") or "dereferenceable" in names or pointers.is_byval(value)
        if (has_memory or value.op == "alloca") and not site.facts.null_is_valid(value.type):
            return True
    elif value.op == "vscale" or ((promised := promised_range(value)) and not promised.allows(0)):
        return True
    return any(_excludes_zero(value, condition, holds, site) for condition, holds in site.assumed(value))


def _excludes_zero(value: Value, condition: Value, holds: bool, site: Site) -> bool:
    if condition.op not in ICMP:
        return False
    for op, left, right in readings(condition.op if holds else INVERSE[condition.op], *condition.args):
        if left is value or (left.op == "ptrtoint" and left.args[0] is value):
            bounds = constant_elements(right)
            width = site.width(right.type)
            if op == "icmp_ugt" or (bounds and not any(Range.comparing(op, width, b).allows(0) for b in bounds)):
                return True
    return False


def _use_proves_it(value: Value, user: Instruction, position: int, site: Site) -> bool:
    """Whether reaching the site means that `user` ran, or was branched on, in a way that zero rules out."""
    if user.op in ICMP:
        return any(
            _excludes_zero(value, user, holds, site) and _is_settled(user, holds, site) for holds in (True, False)
        )
    if user.op in DIVISIONS:
        proves = position == 1
    elif not isinstance(value.type, PointerType):
        proves = False
    elif user.op in ("load", "store"):
        proves = position == len(user.args) - 1 and "volatile" not in user.flags
        proves = proves and not site.facts.null_is_valid(value.type)
    else:
        proves = position >= 0 and bool(user.side_args) and _must_be_nonnull(user, position, site)
    return proves and site.facts.dominates(user, site.instruction)


def _must_be_nonnull(call: Instruction, position: int, site: Site) -> bool:
    if all(parameter_attribute(call, position, name) is not None for name in ("nonnull", "noundef")):
        return True
    is_read = parameter_attribute(call, position, "dereferenceable") is not None
    return is_read and not site.facts.null_is_valid(call.args[position].type)


def _is_settled(condition: Value, holds: bool, site: Site, depth: int = 0) -> bool:
    """Whether the site is only reached if `condition` is `holds`."""
    for user, _ in recent_uses(condition):
        if user.op == "br" and user.block:
            if site.facts.edge_dominates(user.block, user.targets[not holds], site.block):
                return True
        elif user.op == "experimental_guard":
            if holds and condition is user.args[0] and site.facts.dominates(user, site.instruction):
                return True
        elif holds and depth < 2 and logical_operands(user, "and") and _is_settled(user, True, site, depth + 1):
            return True
    return False


def _by_operation(value: Value, site: Site, depth: int, demanded: int) -> bool:
    def nonzero(operand: Value) -> bool:
        return is_nonzero(operand, site, depth, demanded)

    op, args, flags = value.op, value.args, value.flags
    if op in _KEEP_NONZERO or (op in ("shl", "trunc") and has_wrap_flag(value)) or "exact" in flags:
        return is_nonzero(args[0], site, depth, ALL if op.startswith("vector") else demanded)
    if op in vector.MOVES:
        sources = vector.sources(value, demanded)
        return sources is not None and all(is_nonzero(source, site, depth, wanted) for source, wanted in sources)
    match op:
        case "or" | "umax" | "uadd_sat":
            differ = op == "or" and unequal.are_unequal(args[0], args[1], site, depth)
            return _adds_own_zero_test(value) or any(map(nonzero, args)) or differ
        case "umin":
            return all(map(nonzero, args))
        case "smax" | "smin":
            known = [known_bits(arg, site, depth, demanded) for arg in args]
            if op == "smin":
                return any(bits.is_negative for bits in known) or all(map(nonzero, args))
            positive = (bits.is_nonnegative and nonzero(arg) for arg, bits in zip(args, known, strict=True))
            return any(positive) or all(map(nonzero, args))
        case "sub" | "xor" | "ssub_sat":
            return _adds_own_zero_test(value) or unequal.are_unequal(args[0], args[1], site, depth)
        case "add" | "sadd_sat":
            return _sum_is_nonzero(value, "nsw" in flags or op == "sadd_sat", site, depth, demanded)
        case "mul":
            return _product_is_nonzero(value, site, depth, demanded)
        case "shl" | "lshr" | "ashr":
            return _shift_is_nonzero(value, site, depth, demanded)
        case "udiv":
            return known_bits(args[0], site, depth, demanded).umin >= known_bits(args[1], site, depth, demanded).umax
        case "fshl" | "fshr":
            return args[0] is args[1] and nonzero(args[0])
        case "ctlz" | "cttz":
            source = known_bits(args[0], site, depth, demanded)
            return source.is_nonnegative if op == "ctlz" else source.trailing_zeros > 0
        case "select":
            arms = ((args[1], True), (args[2], False))
            return all(
                (_excludes_zero(arm, args[0], holds, site) and is_well_defined(arm, site, poison=False)) or nonzero(arm)
                for arm, holds in arms
            )
        case "phi" if is_narrow_phi(value):
            return _never_reaches_zero(value) or all(_incoming_are_nonzero(value, site, depth, demanded))
        case "freeze":
            return nonzero(args[0]) and is_well_defined(args[0], site, undef=False, depth=depth)
        case "ptrtoint" | "inttoptr":
            return site.width(args[0].type) <= site.width(value.type) and nonzero(args[0])
        case "bitcast" if isinstance(args[0].type.scalar, IntType | PointerType):
            return site.width(value.type) % site.width(args[0].type) == 0 and is_nonzero(args[0], site, depth)
        case "getelementptr":
            return _address_is_nonzero(value, site, depth)
        case "extractvalue" if args[0].op in WITH_OVERFLOW and field_path(value) == (0,):
            return _wrapped_is_nonzero(args[0], site, depth)
    returned = returned_argument(value)
    return returned is not None and nonzero(returned)


def _adds_own_zero_test(value: Value) -> bool:
    """Whether the operands are x and an extension of x == 0."""
    for x, extended in both_orders(value.args):
        if extended.op in ("zext", "sext") and (test := extended.args[0]).op == "icmp_eq":
            return (other := other_operand(test, x)) is not None and is_number(other, 0)
    return False


def _wrapped_is_nonzero(pair: Value, site: Site, depth: int) -> bool:
    if "sub" in pair.op:
        return unequal.are_unequal(pair.args[0], pair.args[1], site, depth)
    if "add" in pair.op:
        return _sum_is_nonzero(pair, False, site, depth, ALL)
    return _product_is_nonzero(pair, site, depth, ALL)


def _sum_is_nonzero(sum: Value, no_signed_wrap: bool, site: Site, depth: int, demanded: int) -> bool:
    if _adds_own_zero_test(sum):
        return True
    a, b = (known_bits(arg, site, depth, demanded) for arg in sum.args)
    if "nuw" in sum.flags or (a.is_nonnegative and b.is_nonnegative):
        return any(is_nonzero(arg, site, depth, demanded) for arg in sum.args)
    if a.is_negative and b.is_negative:
        return no_signed_wrap or (a.ones | b.ones) != a.sign
    pairs = ((a, sum.args[1]), (b, sum.args[0]))
    return any(known.is_nonnegative and powers.is_power_of_two(other, site, depth) for known, other in pairs)


def _product_is_nonzero(product: Value, site: Site, depth: int, demanded: int) -> bool:
    a, b = (known_bits(arg, site, depth, demanded) for arg in product.args)
    if has_wrap_flag(product) or (a.ones | b.ones) & 1:
        return all(is_nonzero(arg, site, depth, demanded) for arg in product.args)
    return a.max_trailing_zeros + b.max_trailing_zeros < a.width


def _shift_is_nonzero(shift: Value, site: Site, depth: int, demanded: int) -> bool:
    known, amount = (known_bits(arg, site, depth, demanded) for arg in shift.args)
    if known.ones & 1 if shift.op == "shl" else known.is_negative:
        return True
    if amount.umax >= known.width:
        return False
    if shift.op == "shl":
        survivors, room = known.ones << amount.umax & known.mask, known.leading_zeros
    else:
        survivors, room = known.ones >> amount.umax, known.trailing_zeros
    return bool(survivors) or (room >= amount.umax and is_nonzero(shift.args[0], site, depth, demanded))


def _never_reaches_zero(phi: Value) -> bool:
    found = recurrence(phi)
    if not found or not (start := constant_bits(found[0])):
        return False
    _, update, step = found
    stride = constant_bits(step)
    if update.op == "add":
        same_sign = stride is not None and not (start ^ stride) >> (scalar_width(phi.type) - 1)
        return "nuw" in update.flags or ("nsw" in update.flags and same_sign)
    if update.op == "mul":
        return has_wrap_flag(update) and bool(stride)
    return update.args[0] is phi and ((update.op == "shl" and has_wrap_flag(update)) or "exact" in update.flags)


def _incoming_are_nonzero(phi: Value, site: Site, depth: int, demanded: int) -> Iterator[bool]:
    for value, end in site.incoming(phi):
        edge = end.condition_towards(phi)
        excluded = edge is not None and _excludes_zero(value, *edge, site)
        yield excluded or is_nonzero(value, end, max(depth, MAX_DEPTH - 1), demanded)


def _address_is_nonzero(gep: Value, site: Site, depth: int) -> bool:
    cannot_reach_null = "nuw" in gep.flags or ("inbounds" in gep.flags and not site.facts.null_is_valid(gep.type))
    if vector.is_vector(gep) or not cannot_reach_null:
        return False
    layout = site.facts.layout
    width = pointers.index_width(gep, layout)
    return is_nonzero(gep.args[0], site, depth) or any(
        stride != 0 and (index is None or (site.width(index.type) <= width and is_nonzero(index, site, depth)))
        for index, stride in pointers.gep_terms(gep, layout)
    )
