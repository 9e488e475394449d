"""Where poison and undef can arise, and how they spread."""

from wavecc.analysis.domains.predicates import OUTCOMES
from wavecc.analysis.effects import always_continues, parameter_attribute
from wavecc.analysis.pattern_match import constant_bits, constant_elements
from wavecc.analysis.value_tracking.annotations import has_promise
from wavecc.analysis.value_tracking.demanded_elements import shuffle_mask, splatted
from wavecc.analysis.value_tracking.site import MAX_DEPTH, Site, is_narrow_phi, recent_uses
from wavecc.ir.constants import Constant
from wavecc.ir.instructions import Argument, Instruction
from wavecc.ir.integers import DIVISIONS, WITH_OVERFLOW
from wavecc.ir.opcodes import CASTS, FLOAT_BINARY, INTEGER_BINARY
from wavecc.ir.types import element_count, scalar_width
from wavecc.ir.values import Value

MOST_STEPS = 32

POISON_FLAGS = frozenset({"nsw", "nuw", "nusw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nnan", "ninf"})
_POISON_ATTRIBUTES = ("range", "nonnull", "align", "nofpclass")
#: Intrinsics that are poison in an element whenever an operand is.
STRICT_INTRINSICS = WITH_OVERFLOW | {
    *("ctpop", "ctlz", "cttz", "abs", "smax", "smin", "umax", "umin", "scmp", "ucmp", "bitreverse", "bswap"),
    *("sadd_sat", "ssub_sat", "uadd_sat", "usub_sat", "sshl_sat", "ushl_sat", "smul_fix", "smul_fix_sat"),
    *("canonicalize", "sqrt", "powi", "pow", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh"),
    *("tanh", "exp", "exp2", "exp10", "log", "log2", "log10", "is_fpclass", "ptrmask", "umul_fix", "umul_fix_sat"),
    *("floor", "ceil", "llvm_trunc", "rint", "nearbyint", "round", "roundeven", "lrint", "llrint", "fshl", "fshr"),
}
_STRICT = INTEGER_BINARY | FLOAT_BINARY | CASTS | STRICT_INTRINSICS | set(OUTCOMES) | {"fneg", "getelementptr"}
_TOTAL = (_STRICT - {"fptoui", "fptosi", "addrspacecast", "sshl_sat", "ushl_sat"}) | {
    *("select", "phi", "freeze", "extractvalue", "insertvalue", "aggregate", "splat", "fptoui_sat", "fptosi_sat"),
    *("fabs", "copysign", "fma", "fmuladd", "minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"),
    *("ldexp", "frexp", "fptrunc_round", "lround", "llround", "arithmetic_fence"),
}


def spreads_poison(user: Value, position: int) -> bool:
    """Whether `user` is poison whenever its operand at `position` is."""
    return user.op in _STRICT or (user.op == "select" and position == 0)


def is_promised(value: Value) -> bool:
    """Whether an attribute or metadata makes poison of some results, or of some arguments of a call."""
    if any(has_promise(value, name) for name in _POISON_ATTRIBUTES):
        return True
    if not isinstance(value, Instruction) or not value.side_args:
        return False
    positions = range(len(value.args))
    return any(parameter_attribute(value, i, name) is not None for i in positions for name in _POISON_ATTRIBUTES)


def can_create_poison(value: Value) -> bool:
    """Whether the operation can give poison or undef although no operand is."""
    if not POISON_FLAGS.isdisjoint(value.flags) or is_promised(value):
        return True
    match value.op:
        case "shl" | "lshr" | "ashr" | "sshl_sat" | "ushl_sat":
            return not _all_below(value.args[1], scalar_width(value.type))
        case "abs" | "ctlz" | "cttz":
            return constant_bits(value.args[1]) != 0
        case "extractelement" | "insertelement":
            return not _all_below(value.args[-1], element_count(value.args[0].type))
        case "shufflevector":
            return value.args[2].op in ("poison", "undef") or None in (shuffle_mask(value) or ())
    return value.op not in _TOTAL


def _all_below(value: Value, limit: int) -> bool:
    elements = constant_elements(value)
    return elements is not None and all(element < limit for element in elements)


def is_well_defined(value: Value, site: Site, undef: bool = True, poison: bool = True, depth: int = 0) -> bool:
    """Whether `value` is never undef, never poison, or by default neither."""
    if depth >= MAX_DEPTH:
        return False
    if isinstance(value, Constant) and not value.args:
        return not {"undef": undef, "poison": poison}.get(value.op, False)
    if value.op in ("freeze", "alloca") or _is_promised_defined(value):
        return True
    if _follows_from_operands(value, site, undef, poison, depth + 1):
        return True
    if _would_be_undefined_behaviour(value, site, through_operations=not undef):
        return True
    return _was_branched_on(value, site) or any(tag == "noundef" for tag, _ in site.assumed_bundles(value))


def _is_promised_defined(value: Value) -> bool:
    return any(has_promise(value, name) for name in ("noundef", "dereferenceable", "dereferenceable_or_null"))


def _follows_from_operands(value: Value, site: Site, undef: bool, poison: bool, depth: int) -> bool:
    if can_create_poison(value) if poison else value.op not in _TOTAL:
        return False
    if value.op == "phi":
        if not is_narrow_phi(value):
            return False
        inputs = dict(site.incoming(value))
        last = max(depth, MAX_DEPTH - 2) if len(inputs) > 2 else depth
        return all(is_well_defined(arg, end, undef, poison, last) for arg, end in inputs.items())
    scalar = splatted(value)
    return all(is_well_defined(arg, site, undef, poison, depth) for arg in ([scalar] if scalar else set(value.args)))


def _must_be_defined(user: Instruction, through_operations: bool) -> list[Value]:
    """The operands that make `user` undefined behaviour if they are poison."""
    match user.op:
        case "load" | "atomicrmw" | "cmpxchg" | "br" | "switch":
            return user.args[:1]
        case "store":
            return user.args[1:]
        case "ret":
            return user.args if "noundef" in user.function.return_attributes else []
        case op if op in DIVISIONS:
            return user.args[1:] if through_operations else []
    if not user.side_args:
        return []
    names = ("noundef", "dereferenceable", "dereferenceable_or_null")
    checked = (
        arg for i, arg in enumerate(user.args) if any(parameter_attribute(user, i, n) is not None for n in names)
    )
    return [user.side_args[0], *checked]


def _would_be_undefined_behaviour(value: Value, site: Site, through_operations: bool) -> bool:
    """Whether what is sure to run after `value` needs it to be defined."""
    if isinstance(value, Instruction):
        step = value.next
    elif isinstance(value, Argument):
        step = site.facts.function.blocks[0].first
    else:
        return False
    tainted: set[Value] = {value}
    for _ in range(MOST_STEPS):
        if step is None:
            break
        is_user = not (tainted.isdisjoint(step.args) and tainted.isdisjoint(step.side_args))
        if is_user and not tainted.isdisjoint(_must_be_defined(step, through_operations)):
            return True
        if not always_continues(step):
            break
        spreads = (arg in tainted and spreads_poison(step, i) for i, arg in enumerate(step.args))
        if is_user and through_operations and any(spreads):
            tainted.add(step)
        step = step.next
    return False


def _was_branched_on(value: Value, site: Site) -> bool:
    return any(
        user.op in ("br", "switch") and user.block is not site.block and site.facts.dominates(user, site.instruction)
        for user, _ in recent_uses(value)
    )


def implies_poison(assumed: Value, value: Value, site: Site, depth: int = 0) -> bool:
    """Whether `value` is poison whenever `assumed` is."""
    if is_well_defined(assumed, site, undef=False) or _spreads_to(assumed, value):
        return True
    if depth >= 2 or not isinstance(assumed, Instruction) or assumed.op == "phi" or can_create_poison(assumed):
        return False
    return all(implies_poison(arg, value, site, depth + 1) for arg in assumed.args)


def _spreads_to(source: Value, value: Value, depth: int = 0) -> bool:
    if source is value:
        return True
    if depth >= 2:
        return False
    if value.op == "extractvalue" and value.args[0].op in WITH_OVERFLOW:
        pair = value.args[0]
        return source in pair.args or (source.op == "extractvalue" and source.args[0] is pair)
    return any(spreads_poison(value, i) and _spreads_to(source, arg, depth + 1) for i, arg in enumerate(value.args))
