"""How generic MIR describes a load or a store, in both directions."""

from collections.abc import Hashable, Mapping
from typing import Any

from wavecc.generic.literals import attribute_text, changed
from wavecc.generic.memory_operands import MemoryOperand
from wavecc.graph.nodes import Node
from wavecc.ir.instructions import Argument, Instruction
from wavecc.ir.module import Function, Global
from wavecc.ir.types import PTR
from wavecc.ir.values import Value
from wavecc.lower.memory.access import Access, size_of

# The memory operand or the address holds these.
_ELSEWHERE = ("space", "align", "offset", "base_is_inside", "is_volatile", "is_invariant", "object")


def access_attributes(access: Access) -> list[str]:
    """An ordered access always states its cache policy, which tells the reader that its ordering is spelled out."""
    stated = {**({"policy": access.policy} if access.stands_alone else {}), **changed(access)}
    return [attribute_text(name, value) for name, value in stated.items() if name not in _ELSEWHERE]


def memory_operand_text(node: Node, names: dict[Hashable, str]) -> str:
    access: Access = node.detail
    size, named = size_of(node), _object_name(access.object, names)
    words = ["volatile"] * access.is_volatile + ["invariant"] * access.is_invariant + [node.op, f"(s{8 * size})"]
    words += ["from" if node.op == "load" else "into", named] * bool(named)
    facts = [f"align {access.align}"] * (access.align != size or size.bit_count() > 1)
    return f"({', '.join([' '.join(words), *facts, *[f'addrspace {access.space}'] * bool(access.space)])})"


def _object_name(pointer: Value | None, names: dict[Hashable, str]) -> str:
    """Only these three kinds tell anything about aliasing."""
    if isinstance(pointer, Global):
        return f"@{pointer.name}"
    if isinstance(pointer, Argument):
        return f"%ir.{pointer.name or pointer.index}"
    if pointer is not None and pointer.op == "alloca":
        return names.setdefault(pointer, f"%stack.{len(names)}")
    return ""


class AccessReader:
    def __init__(self, source: Function) -> None:
        self.objects: dict[str, Value] = {f"@{name}": each for name, each in source.module.globals.items()}
        self.objects |= {f"%ir.{each.name or each.index}": each for each in source.arguments}

    def access(self, space: int, memory: MemoryOperand, attributes: Mapping[str, Any]) -> Access:
        if memory.object.startswith("%stack."):
            self.objects.setdefault(memory.object, Instruction("alloca", PTR))
        flags: dict[str, Any] = {"is_volatile": "volatile" in memory.flags, "is_invariant": "invariant" in memory.flags}
        return Access(space, memory.align, object=self.objects.get(memory.object), **flags, **attributes)
