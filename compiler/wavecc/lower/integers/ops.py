"""The generic integer operations.

`generic.meanings` says what they mean. Wrap flags are hints for addressing, and nothing is deduced from them.
"""

from collections.abc import Callable, Sequence
from functools import partial

from wavecc.analysis.domains import known_bits, sign_bits
from wavecc.analysis.domains.known_bits import KnownBits, low_mask
from wavecc.generic.meanings import MEANINGS, PACKED, SATURATING, SHIFTS
from wavecc.graph.graph import Graph, Op
from wavecc.graph.nodes import SCALAR, VECTOR, Node
from wavecc.ir.integers import OPERATIONS

_SWAPPED = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
COMPARISONS = {"icmp_eq": "icmp_eq", "icmp_ne": "icmp_ne"} | {
    f"icmp_{sign}{order}": f"icmp_{sign}{_SWAPPED[order]}" for sign in "su" for order in ("lt", "gt", "le", "ge")
}
_COMMUTATIVE = ("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax", "uadd_sat", "sadd_sat")


def _operand_bits(node: Node) -> list[KnownBits]:
    operands = [arg.known for arg in node.args]
    if node.op in SHIFTS and node.width in (32, 64):
        amount = operands[1]
        operands[1] = KnownBits(32, amount.zeros | -node.width & amount.mask, amount.ones % node.width)
    return operands


def _known(node: Node) -> KnownBits:
    return known_bits.transfer(node.op, node.width, _operand_bits(node))


def _sign_bits(node: Node) -> int:
    return sign_bits.transfer(node.op, node.width, [arg.sign_bits for arg in node.args], _operand_bits(node))


def _ir_op(name: str, demanded: Callable[[Node, int], Sequence[int]] | None = None) -> Op:
    return Op(
        SCALAR,
        commuted=name if name in _COMMUTATIVE else None,
        fold=partial(_folded, name) if name in OPERATIONS else None,
        known=_known if name in known_bits.OPERATIONS else None,
        sign_bits=_sign_bits if name in sign_bits.OPERATIONS else None,
        demanded=demanded,
    )


def _same_bits(node: Node, wanted: int) -> Sequence[int]:
    return wanted, wanted


def _bits_up_to(node: Node, wanted: int) -> Sequence[int]:
    return [low_mask(wanted.bit_length()) if arg.width > 1 else 1 for arg in node.args]


def _shift_demanded(node: Node, wanted: int) -> Sequence[int]:
    width, amount = node.width, node.args[1].bits
    if amount is None:
        below = low_mask(wanted.bit_length())
        return below if node.op == "shl" else -(wanted & -wanted), width - 1 if width in (32, 64) else -1
    amount %= width
    if node.op == "shl":
        return wanted >> amount, -1
    reads_sign = node.op == "ashr" and wanted >> (width - amount)
    return wanted << amount | bool(reads_sign) << (width - 1), -1


def _folded(name: str, width: int, *operands: int) -> int:
    return MEANINGS[name](width, *operands) or 0


def _field_demanded(node: Node, wanted: int) -> Sequence[int]:
    offset, size = node.args[1].bits, node.args[2].bits
    if offset is None or size is None or not 0 < size < 32 - offset:
        return -1, 31, 31
    return (wanted & low_mask(size) | bool(wanted >> size) << (size - 1)) << offset, -1, -1


def _funnel_demanded(node: Node, wanted: int) -> Sequence[int]:
    amount = node.args[2].bits
    if node.width != 32:
        return -1, -1, -1
    return (-1, -1, 31) if amount is None else (wanted << amount % 32 >> 32, wanted << amount % 32, -1)


def _merged_known(node: Node) -> KnownBits:
    mask, first, second = (arg.known for arg in node.args)
    return KnownBits(
        32, mask.ones & first.zeros | mask.zeros & second.zeros, mask.ones & first.ones | mask.zeros & second.ones
    )


def _merged_demanded(node: Node, wanted: int) -> Sequence[int]:
    mask = node.args[0].bits
    return (wanted, wanted, wanted) if mask is None else (-1, wanted & mask, wanted & ~mask)


def _product_known(node: Node, operand_bits: int = 32, shift: int = 0) -> KnownBits:
    first, second = (arg.known.trunc(operand_bits).zext(64) for arg in node.args[:2])
    product = known_bits.transfer("mul", 64, [first, second])
    if len(node.args) == 3:
        product = known_bits.transfer("add", 64, [product, node.args[2].known])
    return KnownBits(node.width, product.zeros >> shift & node.mask, product.ones >> shift & node.mask)


def _product_sign_bits(node: Node, operand_bits: int = 32, shift: int = 0) -> int:
    needed = sum(min(33 - arg.sign_bits, operand_bits) for arg in node.args[:2])
    if len(node.args) == 3 and node.args[2].bits != 0:
        needed = max(needed, 65 - node.args[2].sign_bits) + 1
    return min(node.width, node.width + 1 - needed + shift)


def _sum_known(node: Node) -> KnownBits:
    op, (first, second, carry) = "add" if node.op == "addc" else "sub", node.args
    partial_result = known_bits.transfer(op, 32, [first.known, second.known])
    return known_bits.transfer(op, 32, [partial_result, carry.known.zext(32)])


def _decided(always: bool, never: bool) -> KnownBits:
    return KnownBits(1, int(never), int(always))


def _carry_known(node: Node) -> KnownBits:
    operands = [arg.known for arg in node.args]
    return _decided(sum(each.umin for each in operands) >> 32 > 0, sum(each.umax for each in operands) >> 32 == 0)


def _borrow_known(node: Node) -> KnownBits:
    first, second, borrow = (arg.known for arg in node.args)
    return _decided(first.umax < second.umin + borrow.umin, first.umin >= second.umax + borrow.umax)


def _signed_range(node: Node) -> tuple[int, int]:
    limit = 1 << (node.width - node.sign_bits)
    return max(node.known.smin, -limit), min(node.known.smax, limit - 1)


def _comparison_known(node: Node) -> KnownBits:
    first, second = node.args
    predicate = node.op.removeprefix("icmp_")
    if predicate in ("eq", "ne"):
        differ = bool(first.known.ones & second.known.zeros or first.known.zeros & second.known.ones)
        known = _decided(first is second, differ)
        return known if predicate == "eq" else known.inverted()
    if predicate[1:] in ("gt", "le"):
        first, second = second, first
    ranges = [
        _signed_range(each) if predicate[0] == "s" else (each.known.umin, each.known.umax) for each in (first, second)
    ]
    less = _decided(ranges[0][1] < ranges[1][0], first is second or ranges[0][0] >= ranges[1][1])
    return less if predicate[2] == "t" else less.inverted()


def _comparison_bank(g: Graph, node: Node) -> int:
    """The scalar unit cannot order signed 64-bit numbers."""
    return VECTOR if node.args[0].width == 64 and node.op.startswith("icmp_s") else SCALAR


def _high_product_bank(g: Graph, node: Node) -> int:
    return SCALAR if g.has("s_mul_hi_u32") else VECTOR


def _scalar_if_last_is_constant(g: Graph, node: Node) -> int:
    return VECTOR if node.args[-1].bits is None else SCALAR


_CARRY_OPERANDS = (32, 32, 1)
_WIDE_PRODUCT = Op(_high_product_bank, width=64, operand_widths=(32, 32, 64))
_LOW_24 = Op(demanded=lambda node, wanted: [low_mask(min(wanted.bit_length(), 24))] * 2)

OPS: dict[str, Op] = {
    **{name: _ir_op(name) for name in ("smin", "smax", "umin", "umax", "abs", "bitreverse", "fshl")},
    **{name: _ir_op(name) for name in (*SATURATING, "ctpop", "ctlz", "cttz")},
    **{name: _ir_op(name, _bits_up_to) for name in ("add", "sub", "mul")},
    **{name: _ir_op(name) for name in ("udiv", "urem", "sdiv", "srem")},
    **{name: _ir_op(name, _shift_demanded)._replace(operand_widths=(None, 32)) for name in SHIFTS},
    "and": _ir_op(
        "and", lambda node, wanted: (wanted & node.args[1].known.umax if node.args[1].bits else wanted, wanted)
    ),
    "or": _ir_op("or", lambda node, wanted: (wanted & ~(node.args[1].bits or 0), wanted)),
    "xor": _ir_op("xor", _same_bits),
    "fshr": _ir_op("fshr", _funnel_demanded)._replace(bank=_scalar_if_last_is_constant),
    "bswap": _ir_op("bswap")._replace(bank=VECTOR),
    "frozen": Op(SCALAR, demanded=lambda node, wanted: (wanted,)),  # its operand, of which nothing is known
    "sext": _ir_op("sext"),
    "select": _ir_op("select", lambda node, wanted: (1, wanted, wanted))._replace(operand_widths=(1,)),
    **{
        name: Op(_comparison_bank, width=1, commuted=swapped, fold=MEANINGS[name], known=_comparison_known)
        for name, swapped in COMPARISONS.items()
    },
    # One register of a wide sum or difference, and what it passes on to the next.
    "addc": Op(SCALAR, operand_widths=_CARRY_OPERANDS, commuted="addc", known=_sum_known, demanded=_bits_up_to),
    "subb": Op(SCALAR, operand_widths=_CARRY_OPERANDS, known=_sum_known, demanded=_bits_up_to),
    "carry": Op(SCALAR, width=1, operand_widths=_CARRY_OPERANDS, commuted="carry", known=_carry_known),
    "borrow": Op(SCALAR, width=1, operand_widths=_CARRY_OPERANDS, known=_borrow_known),
    # Whether the operation wraps.
    **{
        f"{sign}{op}_overflow": Op(SCALAR, width=1, fold=MEANINGS[f"{sign}{op}_overflow"])
        for sign in "su"
        for op in ("add", "sub", "mul")
    },
    # Bit fields of a register: value, offset, size.
    "ubfe": Op(fold=MEANINGS["ubfe"], demanded=lambda node, wanted: (-1, 31, 31)),
    "sbfe": Op(
        lambda g, node: VECTOR if None in (node.args[1].bits, node.args[2].bits) else SCALAR,
        fold=MEANINGS["sbfe"],
        sign_bits=lambda node: 33 - ((node.args[2].bits or 0) % 32 or 32),
        demanded=_field_demanded,
    ),
    # The second operand's bits where the first has ones, and the third's elsewhere.
    "bfi": Op(
        SCALAR,
        fold=MEANINGS["bfi"],
        known=_merged_known,
        demanded=_merged_demanded,
    ),
    # ctlz and cttz of a register as the hardware has them: -1 if no bit is set.
    "first_high_bit": Op(SCALAR, fold=MEANINGS["first_high_bit"], sign_bits=lambda node: 27),
    "first_low_bit": Op(SCALAR, fold=MEANINGS["first_low_bit"], sign_bits=lambda node: 27),
    # The high half of a product of registers; a whole product plus a 64-bit addend; products of the low 24 bits.
    "umulh": Op(_high_product_bank, commuted="umulh", fold=MEANINGS["umulh"], known=partial(_product_known, shift=32)),
    "smulh": Op(
        _high_product_bank,
        commuted="smulh",
        fold=MEANINGS["smulh"],
        sign_bits=partial(_product_sign_bits, shift=32),
    ),
    "umad_wide": _WIDE_PRODUCT._replace(commuted="umad_wide", fold=MEANINGS["umad_wide"], known=_product_known),
    "smad_wide": _WIDE_PRODUCT._replace(commuted="smad_wide", fold=MEANINGS["smad_wide"], sign_bits=_product_sign_bits),
    "umul24": _LOW_24._replace(commuted="umul24", known=partial(_product_known, operand_bits=24)),
    "smul24": _LOW_24._replace(commuted="smul24", sign_bits=partial(_product_sign_bits, operand_bits=24)),
    "umulh24": Op(
        commuted="umulh24",
        known=partial(_product_known, operand_bits=24, shift=32),
        demanded=lambda node, wanted: (0xFFFFFF, 0xFFFFFF),
    ),
    "smulh24": Op(commuted="smulh24", sign_bits=lambda node: 17, demanded=lambda node, wanted: (0xFFFFFF, 0xFFFFFF)),
    # On both halves of a register at once.
    **{f"pk_{name}": Op(commuted=f"pk_{name}" if name in _COMMUTATIVE else None) for name in PACKED},
    # One register of a tuple, at an index that is in range: (tuple, index) and (tuple, register, index).
    "read_indexed": Op(SCALAR, width=32),
    "write_indexed": Op(SCALAR),
    # A vector instruction that an intrinsic names; `detail` is its name and modifiers.
    "instruction": Op(),
}
