"""Which calls are to the standard libraries of C and C++."""

import re

from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.ir.types import PTR

_NO_LIBRARY = ("amdgcn", "amdgpu", "r600", "nvptx", "spirv", "dxil")
# The forms of operator new, and strdup. Other allocators are known by their `allockind` attribute.
_ALLOCATOR = re.compile(r"_Zn[wa][jm](St11align_val_t)?(RKSt9nothrow_t)?|strn?dup")


def library_callee(call: Instruction) -> Function | None:
    """The function that is called, if its name may be taken to have its standard meaning."""
    callee, caller = call.callee, call.function
    if not isinstance(callee, Function) or callee.value_type is not call.source_type:
        return None
    if not caller.module.has_c_library or caller.module.triple.startswith(_NO_LIBRARY):
        return None
    if "no-builtins" in caller.attributes or f"no-builtin-{callee.name}" in caller.attributes:
        return None
    if "internal" in callee.keywords or "private" in callee.keywords:
        return None
    is_opaque = "nobuiltin" in call.attributes or "nobuiltin" in callee.attributes
    return None if is_opaque and "builtin" not in call.attributes else callee


def is_library_allocation(call: Instruction) -> bool:
    callee = library_callee(call) if call.op == "call" else None
    return callee is not None and call.type is PTR and _ALLOCATOR.fullmatch(callee.name) is not None
