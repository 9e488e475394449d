"""Integer operations on the interpreter's values. Only bitwise ones keep track of unknown bits."""

from collections.abc import Callable
from functools import partial

from wavecc.check.interpreter.values import POISON, Datum, Poison, Scalar, UndefinedBehaviour, known_bits, partial_bits
from wavecc.ir import amdgcn, integers
from wavecc.ir.integers import signed, wrap

Meaning = Callable[..., Datum]


def _fields(value: int, width: int, is_signed: bool = False) -> list[int]:
    fields = [wrap(width, value >> start) for start in range(0, 32, width)]
    return [signed(width, field) for field in fields] if is_signed else fields


def _bit_field(is_signed: bool, width: int, value: int, offset: int, size: int) -> Scalar:
    if max(offset, size) >= width:
        return POISON  # the scalar and the vector instruction disagree here
    if not is_signed or not size:
        return wrap(size, value >> offset)
    return wrap(width, signed(size, wrap(size, signed(width, value) >> offset)))


def _distance(width: int, a: int, b: int, skip_zeros: bool = False) -> int:
    return sum(abs(x - y) for x, y in zip(_fields(a, width), _fields(b, width), strict=True) if y or not skip_zeros)


def _dot(size: int, is_signed: bool, _: int, a: int, b: int, addend: int, clamps: int) -> int:
    total = sum(x * y for x, y in zip(_fields(a, size, is_signed), _fields(b, size, is_signed), strict=True))
    total += signed(32, addend) if is_signed else addend
    return (integers.saturate_signed if is_signed else integers.saturate_unsigned)(32, total) if clamps else total


def _sign_bits(_: int, a: int) -> int:
    return -1 if a in (0, 0xFFFFFFFF) else 32 - max(signed(32, a), ~signed(32, a)).bit_length()


def _average(_: int, a: int, b: int, rounding: int) -> int:
    fields = zip(_fields(a, 8), _fields(b, 8), _fields(rounding, 8), strict=True)
    return int.from_bytes(bytes((x + y + up % 2) // 2 for x, y, up in fields), "little")


# Like `integers.OPERATIONS`, but the result is not yet wrapped.
_TARGET_OPERATIONS: dict[str, Callable[..., int]] = {
    "amdgcn_mul_u24": lambda _, a, b: wrap(24, a) * wrap(24, b),
    "amdgcn_mul_i24": lambda _, a, b: signed(24, wrap(24, a)) * signed(24, wrap(24, b)),
    "amdgcn_mulhi_u24": lambda _, a, b: wrap(24, a) * wrap(24, b) >> 32,
    "amdgcn_mulhi_i24": lambda _, a, b: signed(24, wrap(24, a)) * signed(24, wrap(24, b)) >> 32,
    "amdgcn_sffbh": _sign_bits,
    "amdgcn_perm": lambda _, *operands: amdgcn.perm(*operands),
    **{op: lambda _, mask, on_mask=on_mask: on_mask(mask) for op, on_mask in amdgcn.MASK_OPERATIONS.items()},
    "amdgcn_alignbyte": lambda _, high, low, count: (high << 32 | low) >> 8 * (count % 4),
    "amdgcn_lerp": _average,
    "amdgcn_sad_u8": lambda _, a, b, c: _distance(8, a, b) + c,
    "amdgcn_msad_u8": lambda _, a, b, c: _distance(8, a, b, skip_zeros=True) + c,
    "amdgcn_sad_hi_u8": lambda _, a, b, c: (_distance(8, a, b) << 16) + c,
    "amdgcn_sad_u16": lambda _, a, b, c: _distance(16, a, b) + c,
    **{f"amdgcn_{sign}dot{32 // size}": partial(_dot, size, sign == "s") for sign in "su" for size in (4, 8)},
}


def _on_partial(op: str, width: int, result_width: int, *operands: Scalar) -> Scalar:
    if op in integers.DIVISIONS and (
        not isinstance(operands[1], int) or integers.is_undefined(op, width, 0, operands[1])
    ):
        raise UndefinedBehaviour("divides by zero or by an unknown value")
    for operand in operands:
        if isinstance(operand, Poison):
            return operand
    (a, vague_a), (b, vague_b) = known_bits(operands[0], width), known_bits(operands[-1], width)
    if op == "and":
        return partial_bits(a & b, (a | vague_a) & (b | vague_b) & ~(a & b))
    if op == "or":
        return partial_bits(a | b, (vague_a | vague_b) & ~(a | b))
    if op == "xor":
        return partial_bits(a ^ b, vague_a | vague_b)
    if op in ("shl", "lshr", "ashr") and not vague_b and b < width:
        return partial_bits(integers.OPERATIONS[op](width, a, b), integers.OPERATIONS[op](width, vague_a, b))
    if op in ("trunc", "zext", "sext"):
        resize = partial(integers.RESIZING[op], width, result_width)
        return partial_bits(resize(a), resize(vague_a))
    return POISON


def exact_meaning(op: str, flags: frozenset[str], width: int, result_width: int) -> Meaning | None:
    if op in integers.WITH_OVERFLOW:
        return partial(integers.with_overflow, op, width)
    if op in ("amdgcn_ubfe", "amdgcn_sbfe"):
        return partial(_bit_field, op == "amdgcn_sbfe", width)
    if op in _TARGET_OPERATIONS:
        return lambda *operands: wrap(result_width, _TARGET_OPERATIONS[op](width, *operands))
    if op in integers.RESIZING:
        resize = partial(integers.RESIZING[op], width, result_width)
        return (
            (lambda a: POISON if integers.cast_is_poison(flags, width, result_width, a) else resize(a))
            if flags
            else resize
        )
    if op not in integers.OPERATIONS:
        return None
    compute = partial(integers.OPERATIONS[op], width)
    if op not in integers.DIVISIONS and not integers.can_be_poison(op, flags):
        return compute

    def checked(*operands: int) -> Scalar:
        if op in integers.DIVISIONS and integers.is_undefined(op, width, *operands):
            raise UndefinedBehaviour("divides by zero, or overflows in a division")
        return POISON if integers.is_poison(op, flags, width, *operands) else compute(*operands)

    return checked


def integer_meaning(op: str, flags: frozenset[str], width: int, result_width: int) -> Meaning | None:
    """The operation on scalars, if it is one on integers."""
    exact = exact_meaning(op, flags, width, result_width)
    if exact is None:
        return None

    def meaning(*operands: Scalar) -> Datum:
        for operand in operands:
            if type(operand) is not int:
                # With flags, an unknown bit might make the result poison.
                result = _on_partial(op, width, result_width, *operands)
                return (POISON, POISON) if op in integers.WITH_OVERFLOW else POISON if flags else result
        return exact(*operands)

    return meaning
