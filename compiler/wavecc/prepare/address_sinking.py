"""Moves the part of an address that an addressing mode absorbs next to the accesses in other blocks."""

from wavecc.abi.spaces import CONSTANT, GLOBAL, LOCAL, PRIVATE, space_of
from wavecc.ir.constants import ConstExpr, zero
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.module import Function
from wavecc.ir.types import PointerType
from wavecc.ir.values import NO_FLAGS, Value
from wavecc.isa.processors import Target
from wavecc.prepare.allocas import Offset, indexed_offset
from wavecc.prepare.editor import Editor

LONGEST_CHAIN = 8
_POINTER_POSITIONS = {"load": 0, "store": 1, "atomicrmw": 0, "cmpxchg": 0}


def sink_offsets(function: Function, target: Target) -> None:
    for block in function.blocks:
        shared: dict[tuple[Value, Offset], Value] = {}
        for address in block:
            if address.op == "getelementptr" and isinstance(address.type, PointerType):
                _sink(address, block, target, shared)


def _sink(address: Instruction, block: Block, target: Target, shared: dict[tuple[Value, Offset], Value]) -> None:
    """Addresses that differ only by a constant come to share the register that crosses the blocks."""
    uses = [use for use in address.uses if use[0].block is not block and _POINTER_POSITIONS.get(use[0].op) == use[1]]
    if not uses:
        return
    editor = Editor(address)
    root, offset = _flattened(editor, address)
    if not offset.terms or offset.constant not in _absorbed_offsets(space_of(address), target):
        return
    takes_index = space_of(address) in (GLOBAL, CONSTANT) and root.op == "argument" and _is_small(offset)
    key = (root, Offset(0, offset.terms))
    if key not in shared:
        distance = _sum(editor, address, offset)
        shared[key] = distance if takes_index else _moved(editor, root, distance)
    for access, position in uses:
        near = Editor(access)
        base = _moved(near, root, shared[key]) if takes_index else shared[key]
        access.set_arg(position, _moved(near, base, offset.constant))


def _flattened(editor: Editor, address: Value) -> tuple[Value, Offset]:
    offset = Offset()
    for _ in range(LONGEST_CHAIN):
        if not isinstance(address, Instruction | ConstExpr) or address.op != "getelementptr" or not address.source_type:
            break
        # What an earlier block computed stays there: it may be outside a loop.
        if isinstance(address, Instruction) and address.block is not editor.block:
            break
        offset = indexed_offset(address.source_type, address.args[1:], editor.layout, offset)
        address = address.args[0]
    return address, offset


def _absorbed_offsets(space: int, target: Target) -> range:
    if space == LOCAL and target.has("usable-ds-offset"):
        return range(1 << 15)
    if space in (GLOBAL, CONSTANT) and (target.has("flat-global-insts") or not target.has("flat-for-global")):
        return range(1 << 11)
    return range(
        1 << 11 if space == PRIVATE and not target.has("private-range-check") and not target.flat_scratch else 0
    )


def _is_small(offset: Offset) -> bool:
    """Whether it surely fits the 32-bit index that goes with a scalar base."""
    indices = [index.args[0] if index.op in ("sext", "zext") else index for index, _ in offset.terms]
    are_ids = all(index.op.startswith("amdgcn_workitem_id") for index in indices)
    return are_ids and all(stride < 1 << 16 for _, stride in offset.terms)


def _sum(editor: Editor, address: Value, offset: Offset) -> Value:
    type = editor.address_type(address)
    total: Value = zero(type)
    for index, stride in offset.terms:
        total = editor.binary("add", editor.with_number("mul", editor.resize(index, type, "sext"), stride), total)
    return total


def _moved(editor: Editor, pointer: Value, distance: Value | int) -> Value:
    return editor.offset(pointer, distance, NO_FLAGS) if distance != 0 else pointer
