"""Whether two integers or pointers surely differ."""

from wavecc.analysis.domains.known_bits import KnownBits
from wavecc.analysis.pattern_match import both_orders, constant_bits, is_addition, is_number, other_operand, recurrence
from wavecc.analysis.value_tracking import nonzero, pointers
from wavecc.analysis.value_tracking.implication import implies_comparison
from wavecc.analysis.value_tracking.site import MAX_DEPTH, Site, is_narrow_phi
from wavecc.analysis.value_tracking.value_bits import known_bits
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import PointerType
from wavecc.ir.values import Value


def are_unequal(a: Value, b: Value, site: Site, depth: int = 0) -> bool:
    """Whether `a` and `b` differ in every element, unless one is poison."""
    if a is b or a.type is not b.type or depth >= MAX_DEPTH:
        return False
    if a.op == b.op and (pair := _through_injection(a, b)):
        return are_unequal(*pair, site, depth + 1)
    if any(_differs_from(x, y, site, depth + 1) for x, y in both_orders((a, b))):
        return True
    if _bits_conflict(known_bits(a, site, depth), known_bits(b, site, depth)):
        return True
    if is_narrow_phi(a) and is_narrow_phi(b) and _phis_differ(a, b, site, depth + 1):
        return True
    if a.op == b.op == "ptrtoint" and site.width(a.type) == site.width(a.args[0].type):
        return are_unequal(a.args[0], b.args[0], site, depth + 1)
    assumptions = (*site.assumed(a), *site.assumed(b))
    return any(implies_comparison(*assumed, ("icmp_ne", a, b), site, depth) for assumed in assumptions)


def _bits_conflict(a: KnownBits, b: KnownBits) -> bool:
    return a.both(b).is_contradictory


def _through_injection(a: Value, b: Value) -> tuple[Value, Value] | None:
    """If `a` and `b` apply the same one-to-one function, the values that they apply it to."""
    shared = a.flags & b.flags
    no_wrap = "nsw" in shared or "nuw" in shared
    if a.op in ("add", "xor") or (a.op == "or" and "disjoint" in shared):
        for common, rest in both_orders(a.args):
            if other := other_operand(b, common):
                return rest, other
    elif a.op == "sub" and a.args[0] is b.args[0]:
        return a.args[1], b.args[1]
    elif a.op in ("zext", "sext"):
        return a.args[0], b.args[0]
    elif a.op in ("sub", "mul", "shl", "lshr", "ashr") and a.args[1] is b.args[1]:
        scales = no_wrap and (a.op == "shl" or constant_bits(a.args[1]))
        if a.op == "sub" or scales or "exact" in shared:
            return a.args[0], b.args[0]
    elif isinstance(a, Instruction) and isinstance(b, Instruction) and a.op == "phi" and a.block is b.block:
        return _starts_of_parallel_recurrences(a, b)
    return None


def _starts_of_parallel_recurrences(a: Instruction, b: Instruction) -> tuple[Value, Value] | None:
    first, second = recurrence(a), recurrence(b)
    if not first or not second or first[1].op != second[1].op:
        return None
    same_entry = a.targets[a.args.index(first[0])] is b.targets[b.args.index(second[0])]
    return (first[0], second[0]) if same_entry and _through_injection(first[1], second[1]) == (a, b) else None


def _differs_from(a: Value, b: Value, site: Site, depth: int) -> bool:
    """Whether the way in which `a` is made keeps it from `b`."""
    if is_number(b, 0):
        return nonzero.is_nonzero(a, site, depth)
    if (is_addition(a) or a.op == "xor") and (step := other_operand(a, b)):
        return nonzero.is_nonzero(step, site, depth)
    if a.op in ("mul", "shl") and a.args[0] is b and ("nsw" in a.flags or "nuw" in a.flags):
        changes = (constant_bits(a.args[1]) or 0) > (a.op == "mul")
        return changes and nonzero.is_nonzero(b, site, depth)
    if a.op == "select":
        alike = b.op == "select" and a.args[0] is b.args[0]
        return all(are_unequal(a.args[arm], b.args[arm] if alike else b, site, depth) for arm in (1, 2))
    return a.op == "getelementptr" and isinstance(a.type, PointerType) and _walks_away(a, b, site)


def _walks_away(step: Value, other: Value, site: Site) -> bool:
    """Whether `step` advances a loop's pointer, which started at or beyond `other`."""
    layout = site.facts.layout
    phi, stride = pointers.strip_offsets(step, layout, inbounds_only=True)
    start = other_operand(phi, step) if phi.op == "phi" and len(phi.args) == 2 else None
    if start is None or stride == 0:
        return False
    (base, first), (other_base, fixed) = (pointers.strip_offsets(p, layout, inbounds_only=True) for p in (start, other))
    return base is other_base and (first - fixed) * stride >= 0


def _phis_differ(a: Value, b: Value, site: Site, depth: int) -> bool:
    """Edge by edge. Only one pair may need more than comparing constants, which bounds the work."""
    assert isinstance(a, Instruction) and isinstance(b, Instruction)
    if a.block is not b.block:
        return False
    theirs = dict(zip(b.targets, b.args, strict=True))
    hard = {
        source: (value, theirs[source])
        for source, value in zip(a.targets, a.args, strict=True)
        if value is theirs[source] or constant_bits(value) is None or constant_bits(theirs[source]) is None
    }
    return len(hard) <= 1 and all(
        are_unequal(*pair, Site(site.facts, source.terminator), depth) for source, pair in hard.items()
    )
