"""Which values differ between lanes, or agree, whatever their operands do."""

from collections.abc import Callable

from wavecc.abi.asm_constraints import result_constraints
from wavecc.abi.convention import KERNELS, SHADERS, Convention
from wavecc.abi.inputs import callable_arguments
from wavecc.abi.spaces import FLAT, PRIVATE, space_of
from wavecc.ir.constants import InlineAsm
from wavecc.ir.instructions import Instruction, Local
from wavecc.ir.module import Function
from wavecc.ir.values import Value
from wavecc.isa.processors import Target
from wavecc.mir.operands import V0

_DIVERGENT = (
    *("atomicrmw", "cmpxchg", "amdgcn_workitem_id", "amdgcn_mbcnt", "amdgcn_interp", "amdgcn_writelane"),
    *("amdgcn_inverse_ballot", "amdgcn_ds_", "amdgcn_ps_live", "amdgcn_live_mask", "amdgcn_wqm_vote"),
    *("amdgcn_mfma", "amdgcn_wmma", "amdgcn_update_dpp", "amdgcn_mov_dpp", "amdgcn_permlane", "amdgcn_set_inactive"),
    *("amdgcn_smfmac", "amdgcn_swmmac", "amdgcn_lds_param", "amdgcn_lds_direct", "amdgcn_global_load_tr"),
)


def divergence_sources(function: Function, target: Target) -> Callable[[Value], bool]:
    divergent = _divergent_arguments(function, target)
    return lambda value: value in divergent or _is_source(value)


def computed_from_sources(function: Function, target: Target) -> set[Value]:
    """A first guess at what differs between lanes, for choices that come before the analysis: it ignores branches."""
    is_source = divergence_sources(function, target)
    pending: list[Local] = [each for each in (*function.arguments, *function.instructions()) if is_source(each)]
    found: set[Value] = set(pending)
    for value in pending:
        fresh = [user for user in value.users if user not in found and user.op != "amdgcn_readfirstlane"]
        found.update(fresh)
        pending += fresh
    return found


def _divergent_arguments(function: Function, target: Target) -> set[Value]:
    if function.calling_convention in KERNELS:
        return set()
    if function.calling_convention in SHADERS:
        return {argument for argument in function.arguments if "inreg" not in argument.attributes}
    # An `inreg` argument that finds no SGPR travels like any other.
    convention = Convention(function.calling_convention, target, function.module.layout, widens_halves=False)
    return {
        argument
        for argument, parts in zip(function.arguments, callable_arguments(function, convention, target), strict=True)
        if "byval" not in argument.attributes and any(part.register is None or part.register >= V0 for part in parts)
    }


def _is_source(value: Value) -> bool:
    if value.op == "load":
        return space_of(value.args[0]) in (PRIVATE, FLAT)
    if value.op == "call":
        return not _is_scalar_assembly(value)
    return value.op.startswith(_DIVERGENT) or "_atomic_" in value.op


def _is_scalar_assembly(value: Value) -> bool:
    if isinstance(value, Instruction) and isinstance(value.callee, InlineAsm):
        return all(each.bank == "s" for each in result_constraints(value.callee)) and str(value.type) != "i1"
    return False
