"""Pointer comparisons, address arithmetic, casts and loads."""

from wavecc.analysis.domains.predicates import AS_SIGNED, EQUALITY, SIGNED
from wavecc.analysis.effects import allocates
from wavecc.analysis.pattern_match import both_orders, complemented, is_number, negated, with_constant
from wavecc.analysis.value_tracking import pointers
from wavecc.analysis.value_tracking.annotations import promise
from wavecc.analysis.value_tracking.nonzero import is_nonzero
from wavecc.analysis.value_tracking.site import MOST_USES
from wavecc.analysis.value_tracking.value_bits import known_bits
from wavecc.ir import integers
from wavecc.ir.constants import Constant, Poison, Undef, integer, zero
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Global
from wavecc.ir.types import I8, PointerType, scalar_width
from wavecc.ir.values import Value
from wavecc.simplify.fold.loads import fold_load
from wavecc.simplify.query import Query, verdict


def compare_pointers(compare: Value, query: Query) -> Value | None:
    op, layout = compare.op, query.site.facts.layout
    if op in SIGNED or not isinstance(compare.args[0].type.scalar, PointerType):
        return None
    (a, a_offset), (b, b_offset) = (pointers.strip_offsets(p, layout, op not in EQUALITY) for p in compare.args)
    if a is b:
        width = pointers.index_width(a, layout)
        offsets = (integers.wrap(width, offset) for offset in (a_offset, b_offset))
        return verdict(compare, bool(integers.OPERATIONS[AS_SIGNED[op]](width, *offsets)))
    if op not in EQUALITY:
        return None
    differ = _in_separate_storage(a, b, a_offset - b_offset, query) or any(
        _is_on_heap(p) and _is_off_heap(q) for p, q in both_orders((a, b))
    )
    differ = differ or any(_is_unseen_allocation(p, q, query) for p, q in both_orders((a, b)))
    return verdict(compare, op == "icmp_ne") if differ else None


def _in_separate_storage(a: Value, b: Value, distance: int, query: Query) -> bool:
    """Two globals are left to constant folding, which knows when they may be merged."""
    local = [p.op == "alloca" or pointers.is_byval(p) for p in (a, b)]
    if not any(local) or not all(
        is_local or pointers.is_variable(p) for is_local, p in zip(local, (a, b), strict=True)
    ):
        return False
    a_size, b_size = (pointers.least_size(p, query.site.facts.function) for p in (a, b))
    return a_size > 0 and b_size > 0 and -b_size < distance < a_size


def _objects(pointer: Value) -> list[Value]:
    """The objects that a pointer may point into, through one select or phi."""
    base = pointers.underlying_object(pointer)
    choices = base.args[1:] if base.op == "select" else base.args if base.op == "phi" else (base,)
    return (
        [pointers.underlying_object(choice) for choice in choices[:MOST_USES]] if len(choices) <= MOST_USES else [base]
    )


def _is_on_heap(pointer: Value) -> bool:
    return all(base.op in ("call", "invoke") and promise(base, "noalias") is not None for base in _objects(pointer))


def _is_off_heap(pointer: Value) -> bool:
    return all(map(_has_fixed_storage, _objects(pointer)))


def _has_fixed_storage(base: Value) -> bool:
    """A symbol that another library may define could be allocated there."""
    if isinstance(base, Global):
        is_ours = not {"private", "internal", "hidden", "protected", "unnamed_addr"}.isdisjoint(base.keywords)
        return is_ours and not any(word.startswith("thread_local") for word in base.keywords)
    if isinstance(base, Instruction) and base.op == "alloca":
        return base.block is base.function.blocks[0] and isinstance(base.args[0], Constant)
    return pointers.is_byval(base)


def _is_unseen_allocation(call: Value, other: Value, query: Query) -> bool:
    """An allocation whose address shows only in this comparison can be taken to lie anywhere else."""
    if not isinstance(call, Instruction) or not allocates(call) or len(call.uses) > MOST_USES:
        return False
    escapes = [user for user, position in call.uses if (user.op, position) not in (("load", 0), ("store", 1))]
    is_from_global = other.op == "load" and pointers.is_variable(other.args[0])
    return is_from_global and escapes == [query.site.instruction] and is_nonzero(other, query.site)


def address_of_nothing(gep: Value, query: Query) -> Value | None:
    base, *indices = gep.args
    if base.type is gep.type and all(is_number(index, 0) for index in indices):
        return base
    if any(arg.op == "poison" for arg in gep.args):
        return Poison(gep.type)
    if query.is_undef(base):
        return Undef(gep.type)
    if len(indices) == 1 and base.type is gep.type and _strides(gep, query) == [0]:
        return base
    return None


def _strides(gep: Value, query: Query) -> list[int | None]:
    return [stride for _, stride in pointers.gep_terms(gep, query.site.facts.layout)]


def address_by_difference(gep: Value, query: Query) -> Value | None:
    """p + (q - p) is q, if both point into one object."""
    if len(gep.args) != 2 or scalar_width(gep.args[1].type) != query.site.width(gep.type):
        return None
    base, index = gep.args
    stride = _strides(gep, query)[0] or 0
    if stride != 1:
        by_shift = with_constant(index, "ashr") if stride.bit_count() == 1 else None
        scaled = (by_shift[0], 1 << min(by_shift[1], 64)) if by_shift else with_constant(index, "sdiv")
        if not scaled or scaled[1] != stride or "exact" not in index.flags:
            return None
        index = scaled[0]
    if index.op != "sub" or any(arg.op != "ptrtoint" for arg in index.args) or index.args[1].args[0] is not base:
        return None
    target = index.args[0].args[0]
    same_object = pointers.underlying_object(target) is pointers.underlying_object(base)
    return target if target.type is gep.type and same_object else None


def address_cancels_base(gep: Value, query: Query) -> Value | None:
    """(p + C) - p is the address C."""
    layout, last = query.site.facts.layout, gep.args[-1]
    source = negated(last) or complemented(last)
    if source is None or source.op != "ptrtoint" or not isinstance(gep.type, PointerType):
        return None
    if _strides(gep, query)[-1] != 1 or not all(is_number(index, 0) for index in gep.args[1:-1]):
        return None
    base, offset = pointers.strip_offsets(gep.args[0], layout, inbounds_only=True)
    address = offset - (last.op == "xor")
    if base is not source.args[0] or address == 0 or scalar_width(last.type) != pointers.index_width(gep, layout):
        return None
    return query.ask("inttoptr", integer(last.type, address), type=gep.type)


def cast_round_trip(cast: Value, query: Query) -> Value | None:
    inner, site = cast.args[0], query.site
    if cast.op == "bitcast" and inner.type is cast.type:
        return inner
    undone = {"ptrtoint": "inttoptr", "ptrtoaddr": "inttoptr", "inttoptr": "ptrtoint"}.get(cast.op, cast.op)
    if inner.op != undone or inner.args[0].type is not cast.type:
        return None
    return inner.args[0] if undone == cast.op or site.width(inner.type) >= site.width(cast.type) else None


def integer_of_rebased_pointer(cast: Value, query: Query) -> Value | None:
    """The address of p + (x - p) is x. A ptrtoint must stay, since it also lets a later inttoptr reach the object."""
    gep = cast.args[0]
    if gep.op != "getelementptr" or len(gep.args) != 2 or pointers.source_type(gep) is not I8:
        return None
    base, index = gep.args
    if index.op != "sub" or index.type is not cast.type or index.args[1].op not in ("ptrtoint", "ptrtoaddr"):
        return None
    whole = scalar_width(cast.type) == pointers.index_width(gep, query.site.facts.layout)
    return index.args[0] if whole and index.args[1].args[0] is base else None


def mask_changes_nothing(call: Value, query: Query) -> Value | None:
    pointer, mask = call.args
    if query.is_undef(pointer) or is_number(pointer, 0):
        return zero(call.type)
    if query.is_undef(mask) or (mask.op in ("ptrtoint", "ptrtoaddr") and mask.args[0] is pointer):
        return pointer
    if pointer.op == "ptrmask" and pointer.args[1] is mask:
        return pointer
    if not isinstance(mask, Constant):
        return None
    kept = known_bits(mask, query.site)
    return pointer if (known_bits(pointer, query.site).zeros | kept.ones) & kept.mask == kept.mask else None


def load_from_constant(load: Value, query: Query) -> Value | None:
    """The address need not be a constant, if it is known to point into a constant global."""
    return None if "volatile" in load.flags else fold_load(load.args[0], load.type, query.site.facts.layout)
