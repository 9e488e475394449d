"""Known bits and sign bits of IR values: the walk over the graph that `known_bits` and `sign_bits` leave out."""

from collections.abc import Iterator
from functools import reduce

from wavecc.analysis.domains import float_classes as fc
from wavecc.analysis.domains import known_bits as bits
from wavecc.analysis.domains import sign_bits
from wavecc.analysis.domains.known_bits import KnownBits, high_mask, low_mask
from wavecc.analysis.effects import returned_argument
from wavecc.analysis.pattern_match import (
    both_orders,
    constant_bits,
    field_path,
    is_number,
    negated,
    other_operand,
    recurrence,
)
from wavecc.analysis.value_tracking import demanded_elements as vector
from wavecc.analysis.value_tracking import pointers, value_classes
from wavecc.analysis.value_tracking.annotations import promised_range, vscale_range
from wavecc.analysis.value_tracking.condition_bits import bits_given
from wavecc.analysis.value_tracking.demanded_elements import ALL
from wavecc.analysis.value_tracking.poison import is_well_defined
from wavecc.analysis.value_tracking.site import MAX_DEPTH, Site, is_narrow_phi
from wavecc.ir.constants import Const
from wavecc.ir.integers import WITH_OVERFLOW
from wavecc.ir.types import PPC_FP128, FloatType, IntType, PointerType, element_count
from wavecc.ir.values import Value


def known_bits(value: Value, site: Site, depth: int = 0, demanded: int = ALL) -> KnownBits:
    """The bits that all `demanded` elements of an integer or pointer share, unless they are poison."""
    if isinstance(value, Const):
        return KnownBits.constant(site.width(value.type), value.bits)
    key = (known_bits, value, depth, demanded)
    known: KnownBits | None = site.memo.get(key)
    if known is None:
        known = _from_promises(value, site)
        if depth < MAX_DEPTH or value.op in ("aggregate", "splat"):
            known = known.both(_from_operation(value, site, depth + 1, demanded, known.width))
        if known.is_contradictory:
            known = KnownBits(known.width)
        site.memo[key] = known
    return known


def _from_promises(value: Value, site: Site) -> KnownBits:
    width = site.width(value.type)
    known = promised.known_bits() if (promised := promised_range(value)) else KnownBits(width)
    if isinstance(value.type, PointerType):
        alignments = [pointers.alignment(value, site.facts.layout), *_assumed_alignments(value, site)]
        known = KnownBits(width, (max(alignments) - 1) & known.mask)
    if site.facts.assumptions or site.facts.bundles:
        for condition, holds in site.assumed(value):
            known = known.both(bits_given(value, width, condition, holds))
    return known


def _assumed_alignments(pointer: Value, site: Site) -> Iterator[int]:
    for tag, operands in site.assumed_bundles(pointer):
        if tag == "align" and len(operands) == 1 and (size := constant_bits(operands[0])) and size.bit_count() == 1:
            yield size


def _from_operation(value: Value, site: Site, depth: int, demanded: int, width: int) -> KnownBits:
    op, args = value.op, value.args
    if op == "select":
        return _chosen(args[1], args[0], True, site, depth, demanded).either(
            _chosen(args[2], args[0], False, site, depth, demanded)
        )
    if op in bits.OPERATIONS:
        operands = [known_bits(arg, site, depth, demanded) for arg in args]
        known = bits.transfer(op, width, operands, value.flags)
        return known.both(_from_idiom(value, operands, site, depth, demanded)) if op in _HAVE_IDIOMS else known
    if op in vector.MOVES:
        parts = [known_bits(source, site, depth, wanted) for source, wanted in vector.sources(value, demanded) or ()]
        return reduce(KnownBits.either, parts) if parts else KnownBits(width)
    match op:
        case "ptrtoint" | "ptrtoaddr" | "inttoptr":
            return known_bits(args[0], site, depth, demanded).resized(width)
        case "bitcast":
            return _from_bitcast(value, site, depth, demanded, width)
        case "getelementptr":
            return _from_address(value, site, depth, width)
        case "ptrmask":
            pointer, mask = (known_bits(arg, site, depth, demanded) for arg in args)
            return KnownBits(width, pointer.zeros | mask.zeros, pointer.ones & mask.ones)
        case "phi" if is_narrow_phi(value):
            return _from_phi(value, site, depth, demanded, width)
        case "freeze" if is_well_defined(args[0], site, undef=False, depth=depth):
            return known_bits(args[0], site, depth, demanded)
        case "extractvalue" if args[0].op in WITH_OVERFLOW and field_path(value) == (0,):
            return bits.transfer(
                args[0].op[1:4], width, [known_bits(arg, site, depth, demanded) for arg in args[0].args]
            )
        case "vscale":
            return vscale_range(site.facts.function, width).known_bits()
        case "vector_reduce_add" if args[0].type.has_fixed_size:
            element, count = known_bits(args[0], site, depth), element_count(args[0].type)
            unreached = high_mask(width, max(width - (element.umax * count).bit_length(), 0))
            return KnownBits(width, unreached | low_mask(element.trailing_zeros))
        case "vector_reduce_xor":
            known = known_bits(args[0], site, depth)
            is_even = element_count(args[0].type) % 2 == 0
            return KnownBits(width, known.zeros | (known.ones if is_even else 0))
        case _ if op in _PICKING_REDUCTIONS:
            return known_bits(args[0], site, depth)
    returned = returned_argument(value)
    return known_bits(returned, site, depth, demanded) if returned else KnownBits(width)


_HAVE_IDIOMS = frozenset({"and", "or", "xor", "mul"})
_PICKING_REDUCTIONS = frozenset(f"vector_reduce_{op}" for op in ("and", "or", "smin", "smax", "umin", "umax"))


def _chosen(arm: Value, condition: Value, holds: bool, site: Site, depth: int, demanded: int) -> KnownBits:
    known = known_bits(arm, site, depth, demanded)
    refined = known.both(bits_given(arm, known.width, condition, holds))
    if refined == known or refined.is_contradictory or not is_well_defined(arm, site, poison=False, depth=depth):
        return known
    return refined


def _from_idiom(value: Value, operands: list[KnownBits], site: Site, depth: int, demanded: int) -> KnownBits:
    """What follows from one operand being made of the other."""
    width = operands[0].width
    if value.op == "mul":
        if value.args[0] is not value.args[1]:
            return KnownBits(width)
        second_bit = 2 * is_well_defined(value.args[0], site, poison=False, depth=depth) & operands[0].mask
        return KnownBits(width, second_bit | operands[0].sign * ("nsw" in value.flags))
    for (x, derived), known in zip(both_orders(value.args), operands, strict=True):
        step = other_operand(derived, x) if derived.op in ("add", "sub") else None
        if step is None:
            continue
        above_lowest_one = high_mask(width, max(width - known.max_trailing_zeros - 1, 0))
        if value.op == "and" and negated(derived) is x:
            return KnownBits(width, above_lowest_one | known.zeros)
        if value.op == "xor" and derived.op == "add" and is_number(step, -1):
            return KnownBits(width, above_lowest_one, low_mask(min(known.trailing_zeros + 1, width)))
        if known_bits(step, site, depth, demanded).ones & 1:
            return KnownBits(width, 1, 0) if value.op == "and" else KnownBits(width, 0, 1)
    return KnownBits(width)


def _from_bitcast(value: Value, site: Site, depth: int, demanded: int, width: int) -> KnownBits:
    source = value.args[0]
    scalar = source.type.scalar
    if isinstance(scalar, FloatType):
        if scalar.width != width or scalar is PPC_FP128:
            return KnownBits(width)
        return _of_classes(value_classes.float_classes(source, site, depth), scalar)
    if not isinstance(scalar, IntType | PointerType):
        return KnownBits(width)
    source_width = site.width(scalar)
    if source_width == width:
        return known_bits(source, site, depth, demanded)
    if not source.type.has_fixed_size or max(width, source_width) % min(width, source_width):
        return KnownBits(width)
    if source_width > width:
        return _of_split_elements(known_bits(source, site, depth), value, demanded, site)
    ratio, zeros, ones = width // source_width, 0, 0
    first_elements = sum(
        1 << element for element in range(0, element_count(source.type), ratio) if demanded >> element // ratio & 1
    )
    for part in range(ratio):
        known = known_bits(source, site, depth, first_elements << part)
        shift = (ratio - 1 - part if site.facts.layout.big_endian else part) * source_width
        zeros, ones = zeros | known.zeros << shift, ones | known.ones << shift
    return KnownBits(width, zeros, ones)


def _of_split_elements(whole: KnownBits, bitcast: Value, demanded: int, site: Site) -> KnownBits:
    width = site.width(bitcast.type)
    shifts = range(0, whole.width, width)[:: -1 if site.facts.layout.big_endian else 1]
    wanted = {
        shifts[element % len(shifts)] for element in range(element_count(bitcast.type)) if demanded >> element & 1
    }
    parts = [KnownBits(whole.width, whole.zeros >> shift, whole.ones >> shift).trunc(width) for shift in wanted]
    return reduce(KnownBits.either, parts) if parts else KnownBits(width)


def _of_classes(classes: int, format: FloatType) -> KnownBits:
    known = KnownBits(format.width)
    if classes and not classes & ~(fc.ZERO | fc.INF) and format.fraction_bits == format.exponent_shift:
        patterns = {fc.ZERO: 0, fc.INF: format.exponent_mask}
        fitting = (KnownBits.constant(format.width, bits) for kind, bits in patterns.items() if classes & kind)
        known = reduce(KnownBits.either, fitting)
        known = known._replace(zeros=known.zeros & ~format.sign_bit)
    if not classes & fc.SIGN_SET or not classes & fc.SIGN_CLEAR:
        return known.with_sign(bool(classes & fc.SIGN_SET))
    return known


def _from_address(gep: Value, site: Site, depth: int, width: int) -> KnownBits:
    if pointers.index_width(gep, site.facts.layout) != width:
        return KnownBits(width)
    known = known_bits(gep.args[0], site, depth)
    for index, stride in pointers.gep_terms(gep, site.facts.layout):
        if not known.zeros | known.ones or stride is None:
            return KnownBits(width)
        term = KnownBits.constant(width, stride & known.mask)
        if index is not None:
            count = known_bits(index, site, depth)
            term = bits.transfer("mul", width, [count.sext(width) if count.width < width else count.trunc(width), term])
        known = bits.transfer("add", width, [known, term])
    return known


def _from_phi(phi: Value, site: Site, depth: int, demanded: int, width: int) -> KnownBits:
    known = _from_recurrence(phi, site, depth, width)
    if known.zeros | known.ones or depth >= MAX_DEPTH:
        return known
    merged: KnownBits | None = None
    for value, end in site.incoming(phi):
        part = known_bits(value, end, MAX_DEPTH - 1, demanded)
        if edge := end.condition_towards(phi):
            refined = part.both(bits_given(value, width, *edge))
            part = part if refined.is_contradictory else refined
        merged = part if merged is None else merged.either(part)
        if not merged.zeros | merged.ones:
            break
    return merged or known


def _from_recurrence(phi: Value, site: Site, depth: int, width: int) -> KnownBits:
    found = recurrence(phi)
    if found is None:
        return KnownBits(width)
    start, update, step = found
    ends = dict(site.incoming(phi))
    first = known_bits(start, ends[start], depth) if start in ends else KnownBits(width)
    leading_zeros = high_mask(width, first.leading_zeros)
    if update.op in ("shl", "lshr", "ashr", "udiv", "urem", "sdiv"):
        if update.op == "sdiv" or (update.args[0] is not phi and update.op != "urem"):
            return KnownBits(width)
        if update.op == "shl":
            return KnownBits(width, low_mask(first.trailing_zeros))
        return KnownBits(width, leading_zeros, high_mask(width, first.leading_ones) if update.op == "ashr" else 0)
    stride = known_bits(step, ends[update], depth)
    known = KnownBits(width, low_mask(min(first.trailing_zeros, stride.trailing_zeros)))
    if "nsw" in update.flags and (update.op != "sub" or update.args[0] is phi):
        rising, falling = stride.is_nonnegative, stride.is_negative
        if update.op == "sub":
            rising, falling = falling, rising
        if first.is_nonnegative and rising:
            return known.with_sign(False)
        if first.is_negative and falling and update.op != "mul":
            return known.with_sign(True)
    return known


def count_sign_bits(value: Value, site: Site, depth: int = 0, demanded: int = ALL) -> int:
    """How many leading bits of an integer surely equal its sign bit, itself included."""
    key = (count_sign_bits, value, depth, demanded)
    count: int | None = site.memo.get(key)
    if count is None:
        known = known_bits(value, site, depth, demanded)
        count = known.sign_bits
        if depth < MAX_DEPTH and count < known.width:
            count = max(count, _sign_bits_of_operation(value, site, depth + 1, demanded, known.width))
        site.memo[key] = count
    return count


def _sign_bits_of_operation(value: Value, site: Site, depth: int, demanded: int, width: int) -> int:
    if value.op in sign_bits.OPERATIONS:
        counts = [count_sign_bits(arg, site, depth, demanded) for arg in value.args]
        return sign_bits.transfer(
            value.op, width, counts, [known_bits(arg, site, depth, demanded) for arg in value.args]
        )
    if value.op in vector.MOVES:
        parts = vector.sources(value, demanded) or ()
        return min((count_sign_bits(source, site, depth, wanted) for source, wanted in parts), default=1)
    if value.op == "phi" and len(value.args) <= 4:
        return min((count_sign_bits(arg, end, depth, demanded) for arg, end in site.incoming(value)), default=1)
    return 1
