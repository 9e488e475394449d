"""How generic MIR describes a load or a store, in both directions."""

from collections.abc import Hashable, Mapping
from typing import Any

from wavecc.generic.literals import attribute_text, changed
from wavecc.generic.memory_operands import MemoryOperand
from wavecc.graph.nodes import Node
from wavecc.ir.module import Function
from wavecc.lower.memory.access import Access, origin_of, size_of
from wavecc.mir.aliasing import OWN, UNKNOWN

# The memory operand or the address holds these.
_ELSEWHERE = ("space", "align", "offset", "base_is_inside", "is_volatile", "is_invariant", "origin")


def access_attributes(access: Access) -> list[str]:
    """An ordered access always states its cache policy, which tells the reader that its ordering is spelled out."""
    stated = {**({"policy": access.policy} if access.stands_alone else {}), **changed(access)}
    return [attribute_text(name, value) for name, value in stated.items() if name not in _ELSEWHERE]


def memory_operand_text(node: Node, names: dict[Hashable, str]) -> str:
    access: Access = node.detail
    size, named = size_of(node), _object_name(access.origin, names)
    words = ["volatile"] * access.is_volatile + ["invariant"] * access.is_invariant + [node.op, f"(s{8 * size})"]
    words += ["from" if node.op == "load" else "into", named] * bool(named)
    facts = [f"align {access.align}"] * (access.align != size or size.bit_count() > 1)
    return f"({', '.join([' '.join(words), *facts, *[f'addrspace {access.space}'] * bool(access.space)])})"


def _object_name(origin: str, names: dict[Hashable, str]) -> str:
    name = origin.partition(" ")[2]
    return names.setdefault(name, f"%stack.{len(names)}") if name.startswith("%stack.") else name


class AccessReader:
    def __init__(self, source: Function) -> None:
        origins = map(origin_of, (*source.module.globals.values(), *source.arguments))
        self.origins = {origin.partition(" ")[2]: origin for origin in origins}

    def access(self, space: int, memory: MemoryOperand, attributes: Mapping[str, Any]) -> Access:
        origin = (
            OWN + memory.object if memory.object.startswith("%stack.") else self.origins.get(memory.object, UNKNOWN)
        )
        flags: dict[str, Any] = {"is_volatile": "volatile" in memory.flags, "is_invariant": "invariant" in memory.flags}
        return Access(space, memory.align, origin=origin, **flags, **attributes)
