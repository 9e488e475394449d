"""Loads just one element of a vector, where that is all that a variable index takes from it."""

from math import gcd

from wavecc.ir.constants import Constant
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import I32, VectorType
from wavecc.prepare.editor import Editor

LONGEST_IN_REGISTERS = 8  # bytes; up to here a shift picks the element
FARTHEST = 16  # instructions between the load and its user
_HARMLESS = ("load", "extractelement", "getelementptr", "add", "sub", "and", "or", "shl", "zext", "sext", "trunc")


def load_only_element(extract: Instruction) -> None:
    load, index = extract.args
    if not isinstance(load, Instruction) or load.op != "load" or isinstance(index, Constant) or len(load.uses) > 1:
        return
    editor, vector = Editor(extract), load.type
    assert isinstance(vector, VectorType)
    size, odd_bits = divmod(editor.layout.size_in_bits(vector.element), 8)
    if odd_bits or size * vector.count <= LONGEST_IN_REGISTERS or not _can_wait(load, extract):
        return
    # An index that is out of range gives poison, but must not reach other memory.
    within = editor.with_number(
        "and" if vector.count.bit_count() == 1 else "umin", editor.resize(index, I32), vector.count - 1
    )
    element = editor.load(
        vector.element, editor.offset(load.args[0], editor.with_number("mul", within, size)), gcd(load.align, size)
    )
    element.metadata = load.metadata
    editor.replace(element)
    load.erase()


def _can_wait(load: Instruction, user: Instruction) -> bool:
    between: Instruction | None = load
    for _ in range(FARTHEST):
        if between is user:
            return True
        if between is None or between.op not in _HARMLESS or between.ordering or "volatile" in between.flags:
            return False
        between = between.next
    return False
