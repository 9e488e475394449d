"""The instruction that moves one piece of memory, or two."""

from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import SCALAR, WRITES, Node, round_up
from wavecc.isa.caches import policy_modifiers
from wavecc.lower.memory.access import Access, result_bank
from wavecc.lower.memory.addressing import Address
from wavecc.mir.aliasing import ORDERED, UNWRITTEN
from wavecc.mir.model import Modifier

_SCALAR_FAMILIES = ("s", "s_buffer")


def transfer_name(family: str, verb: str, size: int, extension: str) -> str:
    """`extension` is "s" or "u" for a load, and empty for a store."""
    if family == "ds":
        kind = {"s": "i", "u": "u"}.get(extension, "b") if size < 4 else "b"
        return f"ds_{'read' if verb == 'load' else 'write'}_{kind}{8 * size}"
    unit = {1: f"{extension}byte", 2: f"{extension}short", 4: "dword"}.get(size, f"dwordx{size // 4}")
    return f"{family}_{verb}_{unit}"


def modifiers_of(address: Address, access: Access) -> dict[str, Modifier]:
    policy = () if address.family in ("ds", *_SCALAR_FAMILIES) else access.policy
    fields: dict[str, Modifier] = {"space": access.space, "is_volatile": access.is_volatile}
    fields["origin"] = ORDERED if access.is_atomic else UNWRITTEN if access.is_invariant else access.origin
    return address.modifiers | policy_modifiers(policy) | fields


def read(g: Graph, address: Address, access: Access, size: int, effect: int, is_signed: bool = False) -> Node:
    name = transfer_name(address.family, "load", size, "s" if is_signed else "u")
    return transfer(g, name, address, access, width=round_up(8 * size), effect=effect)


def write(g: Graph, address: Address, access: Access, value: Node) -> Node:
    return transfer(g, transfer_name(address.family, "store", value.width // 8, ""), address, access, g.anyext(value))


def transfer(
    g: Graph, name: str, address: Address, access: Access, *data: Node, width: int = 0, effect: int = WRITES
) -> Node:
    bank = SCALAR if address.family in _SCALAR_FAMILIES else result_bank(access.space)
    operands = (*address.before, *data, *address.after)
    return instruction(g, name, *operands, width=width, effect=effect, bank=bank, **modifiers_of(address, access))
