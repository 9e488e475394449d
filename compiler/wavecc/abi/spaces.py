"""AMDGPU's address spaces."""

from wavecc.ir.instructions import Instruction
from wavecc.ir.types import PointerType
from wavecc.ir.values import Value

FLAT, GLOBAL, REGION, LOCAL, CONSTANT, PRIVATE, CONSTANT_32BIT = range(7)
BUFFER_POINTER, BUFFER_RESOURCE = 7, 8
LAST_DEFINED = 9  # 7 to 9 are for buffers, and any higher number is another name for global memory
READ_ONLY = (CONSTANT, CONSTANT_32BIT)


def space_of(pointer: Value) -> int:
    assert isinstance(pointer.type.scalar, PointerType)
    return pointer.type.scalar.address_space


def is_invariant(access: Instruction) -> bool:
    """Whether it is a load of memory that never changes."""
    return access.op == "load" and (space_of(access.args[0]) in READ_ONLY or "invariant.load" in access.metadata)


def may_overlap(first: int, second: int) -> bool:
    """Whether a write in one space can change what is read in the other."""
    if first in READ_ONLY or second in READ_ONLY:
        return False
    return first == second or FLAT in (first, second)


def null_address(space: int) -> int:
    """The address that a flat null pointer casts to. Zero is a valid place in LDS and in scratch memory."""
    return 0xFFFFFFFF if space in (REGION, LOCAL, PRIVATE) else 0
