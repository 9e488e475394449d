"""How many leading bits of an operation's result equal its sign bit. Like `known_bits`, this walks no graph."""

from collections.abc import Sequence

from wavecc.analysis.domains.known_bits import KnownBits

#: The operations that `transfer` knows something about.
OPERATIONS = frozenset(
    {"sext", "trunc", "ashr", "shl", "and", "or", "xor", "select", "add", "sub", "mul", "sdiv", "srem", "abs"}
    | {"smin", "smax", "umin", "umax", "sadd_sat", "ssub_sat"}
)


def transfer(op: str, width: int, counts: Sequence[int], operands: Sequence[KnownBits]) -> int:
    """A count from 1 to `width`, given each operand's count and known bits.

    The result's own `KnownBits.sign_bits` may be larger: callers take the maximum.
    """
    return max(1, min(width, _count(op, width, counts, operands)))


def _count(op: str, width: int, counts: Sequence[int], operands: Sequence[KnownBits]) -> int:
    match op:
        case "sext" | "trunc":
            return counts[0] + width - operands[0].width
        case "ashr":
            return counts[0] + operands[1].umin
        case "shl":
            return counts[0] - operands[1].umax
        case "and" | "or" | "xor" | "umin" | "umax" | "smin" | "smax":
            return min(counts)
        case "select":
            return min(counts[1], counts[2])
        case "add" if operands[0].umax <= 1 and operands[1].ones == operands[1].mask:
            return width
        case "sub" if operands[0].umax == 0 and operands[1].is_nonnegative:
            return width if operands[1].umax <= 1 else counts[1]
        case "add" | "sub" | "sadd_sat" | "ssub_sat":
            return min(counts) - 1
        case "abs":
            return counts[0] - 1
        case "mul":
            return counts[0] + counts[1] - width - 1
        case "sdiv" if operands[1].smin > 0:
            return counts[0] + operands[1].smin.bit_length() - 1
        case "srem" if operands[1].smin > 0:
            return max(counts[0], width - (operands[1].smax - 1).bit_length())
        case "srem":
            return counts[0]
    return 1
