"""Loads and stores of any size, as they are from translation until `merging` turns them into instructions."""

from math import gcd
from typing import NamedTuple

from wavecc.abi.spaces import CONSTANT, CONSTANT_32BIT, FLAT, GLOBAL, LOCAL, PRIVATE, READ_ONLY, may_overlap
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import DIVERGENT, SCALAR, VECTOR, Node
from wavecc.ir.instructions import Argument, Instruction
from wavecc.ir.integers import signed
from wavecc.ir.module import Global
from wavecc.ir.values import NO_FLAGS, Value
from wavecc.isa.caches import Policy
from wavecc.mir.aliasing import ARGUMENT, OWN, UNKNOWN, VARIABLE, are_distinct

LARGEST_ALIGNMENT = 64


class Access(NamedTuple):
    space: int
    align: int
    offset: int = 0  # from the node's first operand, its base
    base_is_inside: bool = False  # the base points into the accessed object
    is_volatile: bool = False
    is_atomic: bool = False
    is_invariant: bool = False  # never written
    is_unwritten: bool = False  # not written since the launch, so the scalar cache is up to date
    policy: Policy = ()
    origin: str = UNKNOWN  # what the address derives from
    readable: int = 0  # this many bytes from the base can be read whether or not they are asked for

    @property
    def stands_alone(self) -> bool:
        """Whether it must happen exactly once, at exactly its size."""
        return self.is_volatile or self.is_atomic


def load(g: Graph, address: Node, width: int, access: Access) -> Node:
    """`width` is a multiple of 8."""
    base, access = locate(g, address, access)
    is_fixed = access.is_invariant or access.space in READ_ONLY
    flags = frozenset({"volatile"}) if access.stands_alone else frozenset({"invariant"}) if is_fixed else NO_FLAGS
    return g.build("load", width, (base,), flags, access)


def store(g: Graph, address: Node, value: Node, access: Access) -> None:
    base, access = locate(g, address, access)
    g.build("store", 0, (base, value), NO_FLAGS, access)


def locate(g: Graph, address: Node, access: Access) -> tuple[Node, Access]:
    """Moves the constant part of an address into the access."""
    offset, is_inside = access.offset, True
    while address.op in ("add", "or") and (number := address.args[1].bits) is not None:
        if address.op == "or" and number & address.args[0].known.umax:
            break
        if access.space == CONSTANT_32BIT and address.op == "add" and "inbounds" not in address.flags:
            break
        is_inside &= address.op == "add" and "inbounds" in address.flags
        offset, address = offset + number, address.args[0]
    if address.bits is not None and access.space in (LOCAL, PRIVATE):
        offset, address = offset + address.bits, g.const(0)
    access = access._replace(offset=signed(address.width, offset & address.mask), base_is_inside=is_inside)
    if access.space == CONSTANT_32BIT:
        return widened(g, address), access._replace(space=CONSTANT)
    return address, access


def widened(g: Graph, address: Node) -> Node:
    """A 32-bit constant pointer with the high half that the function's attribute gives."""
    high = g.context.source.attributes.get("amdgpu-32bit-address-high-bits", "0")
    return g.concat([address, g.const(int(high, 0))])


def size_of(node: Node) -> int:
    return (node.width or node.args[1].width) // 8


def base_alignment(base: Node) -> int:
    return min(1 << base.known.trailing_zeros, LARGEST_ALIGNMENT)


def alignment_at(node: Node, offset: int) -> int:
    """What an access shows the address at another offset from its base to be a multiple of."""
    access: Access = node.detail
    return max(gcd(access.align, offset - access.offset), gcd(base_alignment(node.args[0]), offset))


def can_be_scalar(node: Node) -> bool:
    """Whether the scalar unit can do a load. It reads whole aligned dwords."""
    access: Access = node.detail
    if node.op != "load" or node.args[0].bank == DIVERGENT or access.is_atomic:
        return False
    is_current = access.space == CONSTANT or (access.space == GLOBAL and access.is_unwritten and not access.is_volatile)
    return is_current and max(access.align, base_alignment(node.args[0])) >= 4


def result_bank(space: int) -> int:
    """Each lane has its own private memory, which a flat address may name."""
    return DIVERGENT if space in (PRIVATE, FLAT) else VECTOR


def load_bank(g: Graph, node: Node) -> int:
    return SCALAR if can_be_scalar(node) else result_bank(node.detail.space)


def may_alias(first: Node, second: Node) -> bool:
    one: Access = first.detail
    other: Access = second.detail
    if one.is_invariant or other.is_invariant or not may_overlap(one.space, other.space):
        return False
    if first.args[0] is second.args[0] and one.space == other.space:
        return one.offset < other.offset + size_of(second) and other.offset < one.offset + size_of(first)
    return not are_distinct(one.origin, other.origin)


def underlying_object(pointer: Value) -> Value:
    while pointer.op in ("getelementptr", "addrspacecast"):
        pointer = pointer.args[0]
    return pointer


def origin_of(pointer: Value) -> str:
    """See `mir.aliasing`. Dynamically sized LDS arrays all share one address."""
    root = underlying_object(pointer)
    if isinstance(root, Argument):
        is_own = "noalias" in root.attributes or "byval" in root.attributes
        return f"{OWN if is_own else ARGUMENT}%ir.{root.name or root.index}"
    if isinstance(root, Global):
        is_sized = not root.is_alias and getattr(root.value_type, "count", 1) > 0
        return f"{VARIABLE if is_sized else ARGUMENT}@{root.name}"
    return f"{OWN}%stack.{root.name}" if isinstance(root, Instruction) and root.op == "alloca" else UNKNOWN
