"""What follows `::` on an access: `(volatile load (s32) from %ir.p, align 1, addrspace 1)`."""

import re
from typing import NamedTuple

from wavecc.errors import CompileError
from wavecc.generic.syntax import parse_type
from wavecc.ir.layout import DataLayout
from wavecc.ir.types import IntType, Type

_OPERAND = re.compile(
    r"""\((?P<flags>.*?)\b(?:load store|load|store)\s+(?:syncscope\((?P<scope>[^)]*)\)\s+)?(?P<ordering>(?:[a-z_]+\s+)*)
    (?:\((?P<type>[^)]*)\)|(?P<bytes>\d+))(?:\s+(?:from|into|on)\s+(?P<object>(?:"[^"]*"|[^\s,)])+))?(?P<rest>.*)""",
    re.X,
)


class MemoryOperand(NamedTuple):
    type: Type
    align: int
    flags: frozenset[str]  # volatile, invariant, non-temporal
    ordering: str
    scope: str
    object: str


def parse_memory_operand(text: str, layout: DataLayout) -> MemoryOperand:
    found = _OPERAND.fullmatch(text.replace("load store", "store"))
    if found is None:
        raise CompileError("expected a memory operand, such as `:: (load (s32))`")
    type = parse_type(found["type"] or f"s{8 * int(found['bytes'])}")
    stated = re.search(r"\balign (\d+)", found["rest"])
    align = int(stated[1]) if stated else 1 << (layout.store_size(IntType(layout.size_in_bits(type))) - 1).bit_length()
    if align.bit_count() != 1:
        raise CompileError(f"the alignment {align} is no power of two")
    flags = frozenset(found["flags"].split())
    return MemoryOperand(type, align, flags, found["ordering"].strip(), found["scope"] or "", found["object"] or "")
