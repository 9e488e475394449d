"""What an expression comes to if some of the values in it are replaced by values known to equal them."""

from collections.abc import Mapping, Sequence

from wavecc.analysis.effects import call_attribute
from wavecc.analysis.pattern_match import constant_elements, is_number
from wavecc.analysis.value_tracking.demanded_elements import blends, is_vector
from wavecc.analysis.value_tracking.poison import STRICT_INTRINSICS, can_create_poison, implies_poison, is_promised
from wavecc.ir.constants import Constant, contains, integer, zero
from wavecc.ir.instructions import Instruction
from wavecc.ir.opcodes import ABSORBER, RIGHT_IDENTITY
from wavecc.ir.types import scalar_width
from wavecc.ir.values import Value
from wavecc.simplify.procedures.constants import fold_constants
from wavecc.simplify.procedures.floats import may_vary
from wavecc.simplify.query import Hypothetical, Query

# A phi may hold a value from another iteration, and the others give answers that must not depend on the path.
_OPAQUE = frozenset({"phi", "freeze", "is_constant", "alloca", "call", "invoke", "callbr"})
_CROSSES_ELEMENTS = frozenset({"shufflevector", "bitcast", "extractelement"})
_ELEMENTWISE_INTRINSICS = STRICT_INTRINSICS | {"fabs", "copysign", "fma", "minnum", "maxnum", "minimum", "maximum"}


def substitute(value: Value, equal: Mapping[Value, Value], query: Query, may_refine: bool) -> Value | None:
    """Unless `may_refine`, the result is no less poison than `value`, so that `value` can stand in for it."""
    if any(isinstance(old, Constant) for old in equal):
        return None
    if value in equal:
        return equal[value]
    if query.budget <= 0 or not isinstance(value, Instruction) or value.op in _OPAQUE:
        return None
    if call_attribute(value, "convergent") is not None:  # it sees other threads, where the values may differ
        return None
    if any(map(is_vector, equal)) and not _is_elementwise(value):
        return None
    args = [substitute(arg, equal, query.deeper(), may_refine) or arg for arg in value.args]
    if args == value.args or (not query.may_choose_undef and any(contains(arg, "undef", "poison") for arg in args)):
        return None
    changed = Hypothetical(value.op, value.type, args, value.flags, value)
    if may_refine:
        found = query.simplify(changed)
        return None if found is value else found
    return _by_identity(value, args, equal, query) or _by_folding(changed, value, query)


def _is_elementwise(value: Instruction) -> bool:
    return (
        value.op in _ELEMENTWISE_INTRINSICS if value.side_args else value.op not in _CROSSES_ELEMENTS or blends(value)
    )


def _by_identity(value: Value, args: Sequence[Value], equal: Mapping[Value, Value], query: Query) -> Value | None:
    op, type = value.op, value.type
    if op == "getelementptr":
        return args[0] if len(args) == 2 and is_number(args[1], 0) and args[0].type is type else None
    # The replacements are not poison, or the equality would not have held.
    if op in ("sub", "xor", "scmp", "ucmp") and args[0] is args[1] and args[0] in equal.values():
        return zero(type)
    if op not in RIGHT_IDENTITY:
        return None
    left, right = args
    if right is integer(type, RIGHT_IDENTITY[op]):
        return left
    if op in ("add", "xor", *ABSORBER) and left is integer(type, RIGHT_IDENTITY[op]):
        return right
    if op in ("and", "or") and left is right:
        return None if "disjoint" in value.flags else left
    absorbs = op in ABSORBER and integer(type, ABSORBER[op]) in args
    if absorbs and any(implies_poison(value, old, query.site) for old in equal):
        return integer(type, ABSORBER[op])
    return None


def _by_folding(changed: Value, original: Instruction, query: Query) -> Value | None:
    if not all(isinstance(arg, Constant) for arg in changed.args):
        return None
    if can_create_poison(original):
        elements = constant_elements(changed.args[0]) if changed.op == "abs" and not is_promised(original) else None
        if elements is None or 1 << (scalar_width(changed.type) - 1) in elements:
            return None
    folded = fold_constants(changed, query)
    return None if folded and may_vary(original, folded) else folded
