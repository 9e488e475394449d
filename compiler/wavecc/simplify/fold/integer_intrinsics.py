"""Folding one element of an integer intrinsic. Each fold takes the op, the result type and the operands."""

from collections.abc import Callable

from wavecc.ir import amdgcn, integers
from wavecc.ir.constants import Const, Constant, Poison, Undef, aggregate, integer, is_zero, zero
from wavecc.ir.types import I1, Type, scalar_width
from wavecc.ir.values import NO_FLAGS
from wavecc.simplify.fold.elementwise import UNDEFINED, bits_of

_WAVE_REDUCTIONS = ("umin", "umax", "min", "max", "and", "or", "add", "sub", "xor")


def _plain(op: str, type: Type, *args: Constant) -> Constant | None:
    if any(isinstance(arg, Poison) for arg in args):
        return Poison(type)
    bits = bits_of(args)
    if bits is None:
        return _with_undef(op, type, *args) if all(isinstance(arg, Const | Undef) for arg in args) else None
    width = scalar_width(args[0].type)
    if op in integers.RESIZING:
        return Const(type, integers.RESIZING[op](width, scalar_width(type), *bits))
    if integers.is_poison(op, NO_FLAGS, width, *bits):
        return Poison(type)
    return Const(type, integers.OPERATIONS[op](width, *bits))


def _with_undef(op: str, type: Type, *args: Constant) -> Constant | None:
    sign_bit = 1 << (scalar_width(type) - 1)
    saturated = {"umin": 0, "umax": -1, "smin": sign_bit, "smax": sign_bit - 1}
    saturated |= {"uadd_sat": -1, "sadd_sat": -1, "usub_sat": 0, "ssub_sat": 0}
    if op in saturated:
        return Undef(type) if args[0] is args[1] else integer(type, saturated[op])
    if op in ("bswap", "bitreverse"):
        return Undef(type)
    if op in ("ctlz", "cttz", "abs") and not is_zero(args[1]):
        return Poison(type)
    if op in ("fshl", "fshr"):
        return _funnel_with_undef(op, type, *args)
    return zero(type)


def _funnel_with_undef(op: str, type: Type, high: Constant, low: Constant, amount: Constant) -> Constant | None:
    if not isinstance(amount, Const) or amount.bits % scalar_width(type) == 0:
        return high if op == "fshl" else low
    return Undef(type) if high is low else _plain(op, type, _or_zero(high), _or_zero(low), amount)


def _or_zero(value: Constant) -> Constant:
    return zero(value.type) if isinstance(value, UNDEFINED) else value


def _with_overflow(op: str, type: Type, a: Constant, b: Constant) -> Constant | None:
    if isinstance(a, Poison) or isinstance(b, Poison):
        return Poison(type)
    if isinstance(a, Undef) or isinstance(b, Undef):
        return aggregate(type, [integer(a.type, -1 if "add" in op else 0), zero(I1)])
    if not isinstance(a, Const) or not isinstance(b, Const):
        return None
    result, overflow = integers.with_overflow(op, scalar_width(a.type), a.bits, b.bits)
    return aggregate(type, [Const(a.type, result), Const(I1, overflow)])


def _perm(op: str, type: Type, high: Constant, low: Constant, selectors: Constant) -> Constant | None:
    if isinstance(selectors, UNDEFINED):
        return Undef(type)
    bits = bits_of([_or_zero(high), _or_zero(low), selectors])
    if bits is None:
        return None
    undefined_high, undefined_low = (0xFFFFFFFF * isinstance(source, UNDEFINED) for source in (high, low))
    undefined_bits = amdgcn.perm(undefined_high, undefined_low, bits[2]) ^ amdgcn.perm(0, 0, bits[2])
    return Undef(type) if undefined_bits == 0xFFFFFFFF else Const(type, amdgcn.perm(*bits))


def _same_in_every_lane(op: str, type: Type, value: Constant, strategy: Constant) -> Constant | None:
    """A reduction across the wave, where the number of active lanes does not matter."""
    if op.endswith(("add", "sub", "xor")):
        return value if is_zero(value) or isinstance(value, UNDEFINED) else None
    return value if isinstance(value, (Const, *UNDEFINED)) else None


def _on_lane_mask(op: str, type: Type, mask: Constant) -> Constant | None:
    return Const(type, amdgcn.MASK_OPERATIONS[op](mask.bits)) if isinstance(mask, Const) else None


FOLDS: dict[str, Callable[..., Constant | None]] = {
    **dict.fromkeys(("umin", "umax", "smin", "smax", "ucmp", "scmp", "abs", "fshl", "fshr"), _plain),
    **dict.fromkeys(("ctpop", "ctlz", "cttz", "bswap", "bitreverse", "smul_fix", "smul_fix_sat"), _plain),
    **dict.fromkeys(("uadd_sat", "sadd_sat", "usub_sat", "ssub_sat"), _plain),
    **dict.fromkeys(integers.WITH_OVERFLOW, _with_overflow),
    **{f"amdgcn_wave_reduce_{name}": _same_in_every_lane for name in _WAVE_REDUCTIONS},
    **dict.fromkeys(amdgcn.MASK_OPERATIONS, _on_lane_mask),
    "amdgcn_perm": _perm,
}
