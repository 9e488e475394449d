"""The vector accesses that take a mask, as a branch around each element."""

from math import gcd

from wavecc.errors import UnsupportedError
from wavecc.ir.constants import integer
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import I1, I32, VOID, VectorType
from wavecc.ir.values import Value
from wavecc.prepare.editor import Editor

OPERATIONS = frozenset({"masked_load", "masked_store", "masked_gather", "masked_scatter"})


def expand_masked(call: Instruction) -> None:
    editor, is_store = Editor(call), call.type is VOID
    vector, pointer, mask = call.args if is_store else (call.args[2], *call.args[:2])
    assert isinstance(vector.type, VectorType)
    element, count = vector.type.element, vector.type.count
    size, align = editor.layout.store_size(element), int(call.arg_attributes[is_store].get("align", "1"))
    if vector.type.scalable or editor.layout.size_in_bits(element) % 8:
        raise UnsupportedError(f"a masked access of {vector.type}")
    done = editor.split("masked.done")
    for index in range(count):
        position = integer(I32, index)
        before, after, access = editor.block, editor.new_block("masked.next"), editor.new_block("masked.element")
        editor.branch(editor.emit("extractelement", I1, mask, position), access, after)
        editor.move_to(access)
        if isinstance(pointer.type, VectorType):
            place: Value = editor.emit("extractelement", pointer.type.element, pointer, position)
            own = align
        else:
            place, own = editor.offset(pointer, index * size, frozenset()), gcd(align, index * size)
        if is_store:
            editor.store(editor.emit("extractelement", element, vector, position), place, own)
        else:
            loaded = editor.emit("insertelement", vector.type, vector, editor.load(element, place, own), position)
        editor.jump(after)
        editor.move_to(after)
        vector = vector if is_store else editor.phi(vector.type, [(vector, before), (loaded, access)])
    editor.jump(done)
    editor.replace(None if is_store else vector)
