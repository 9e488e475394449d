"""What the intrinsics' translations share."""

from collections.abc import Sequence

from wavecc.errors import UnsupportedError
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import Node
from wavecc.ir.constants import Const
from wavecc.ir.values import Value
from wavecc.isa.caches import Policy, caches, decode_policy, unordered_policy
from wavecc.isa.processors import Target


def number(value: Value) -> int:
    if not isinstance(value, Const):
        raise UnsupportedError("an operand that must be a constant is not")
    return value.bits


def require(is_present: bool, target: Target) -> None:
    if not is_present:
        raise UnsupportedError(f"intrinsic not supported on subtarget {target.cpu}")


def cache_policy(operand: Value, access: str, target: Target) -> Policy:
    """`access` is LOAD, STORE or ATOMIC."""
    policy = decode_policy(number(operand), access, target)
    if not is_volatile(operand) or access == "ATOMIC":
        return policy
    # Going past every cache leaves no room for a hint.
    kept = (word for word in policy if ":" not in word)
    return tuple(dict.fromkeys([*kept, *unordered_policy(caches(target).volatile, access == "STORE")]))


def is_volatile(policy: Value) -> bool:
    return bool(number(policy) >> 31)


def channel_registers(g: Graph, channels: Sequence[Node]) -> Node:
    """The data of a formatted access. On most processors two halves share a register."""
    return g.anyext(g.concat([g.anyext(each) for each in channels] if g.has("unpacked-d16-vmem") else channels))


def channels_of(g: Graph, registers: Node, width: int) -> list[Node]:
    return [g.slice(each, 0, width) for each in g.split(registers, 32 if g.has("unpacked-d16-vmem") else width)]


def bit_list(bits: int, count: int, width: int = 1) -> str:
    """A modifier's value that lists `count` fields of a number, lowest first."""
    return f"[{','.join(str(bits >> width * at & (1 << width) - 1) for at in range(count))}]"
