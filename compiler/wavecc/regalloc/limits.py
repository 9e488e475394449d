"""The registers that a function may use, given its processor and attributes."""

from wavecc.abi.attributes import LARGEST_WORKGROUP
from wavecc.abi.convention import COMPUTE
from wavecc.errors import CompileError
from wavecc.ir.layout import align_up
from wavecc.isa.processors import Target
from wavecc.isa.registers import AGPRS, SGPRS, VGPRS, RegisterFile
from wavecc.mir.model import Function

SGPRS_WITH_INIT_BUG = 96
_UNSAVED_VGPRS = 40


def register_limits(function: Function) -> dict[RegisterFile, int]:
    """How many of each file. AGPRs are there only for a function that names some."""
    vector = _vector_limit(function)
    limits = {VGPRS: min(function.max_vgprs, vector), SGPRS: _sgpr_limit(function)}
    if function.target.has("mai-insts") and function.names_agprs:
        # From gfx90a on, both come out of one file.
        share = vector // 8 * 4 if function.target.has("gfx90a-insts") else vector
        return limits | {VGPRS: min(limits[VGPRS], share), AGPRS: share}
    return limits


def vgpr_budget(function: Function, needed: int) -> int:
    """The most VGPRs that let as many waves run as `needed`. A callee keeps to those that it need not save."""
    file, granule = _vector_file(function.target)
    wanted = _numbers(function, "amdgpu-waves-per-eu")[1:] or [function.target.limits.waves]
    waves = min(*wanted, function.target.limits.waves, file // align_up(max(needed, 1), granule))
    budget = file // max(waves, 1) // granule * granule
    return budget if function.is_entry else min(budget, max(needed, _UNSAVED_VGPRS))


def _vector_file(target: Target) -> tuple[int, int]:
    """The VGPRs of a SIMD, and how many are handed out at a time."""
    return target.limits.vgpr_file * 2 // target.mask_size, target.limits.vgpr_granule * 2 // target.mask_size


def idle_agprs(function: Function) -> range:
    """The AGPRs that the budget leaves once every VGPR is taken. Spilling to them is as cheap as a move."""
    if not function.target.has("mai-insts") or not function.spill_sgprs_to_vgprs:
        return range(0)
    if not function.is_entry and function.attributes.get("amdgpu-agpr-alloc", "") in ("0", "0,0"):
        return range(0)  # its callers were promised that it needs none
    budget, limits = _vector_limit(function), register_limits(function)
    count = limits.get(AGPRS, budget - limits[VGPRS] if function.target.has("gfx90a-insts") else budget)
    return range(AGPRS.first, AGPRS.first + min(count, AGPRS.size))


def special_sgprs(target: Target, uses_vcc: bool, uses_flat_scratch: bool) -> int:
    """vcc, the XNACK mask and flat_scratch lie above the numbered SGPRs until GFX10, and each implies those before."""
    if uses_flat_scratch and target.has("flat-scratch-in-sgprs"):
        return 6 if target.has("xnack-mask-in-sgprs") else 4
    return 4 if target.may_replay and target.has("xnack-mask-in-sgprs") else 2 * uses_vcc


def _sgpr_limit(function: Function) -> int:
    """How many numbered SGPRs there are. A limit on the total also covers the special ones."""
    target, limits = function.target, function.target.limits
    totals = [*_numbers(function, "amdgpu-num-sgpr")[:1]]
    totals.append(limits.sgpr_file // _least_waves(function) // limits.sgpr_granule * limits.sgpr_granule)
    if target.has("sgpr-init-bug") or not (target.has("xnack-mask-in-sgprs") or target.has("wave32")):
        totals.append(SGPRS_WITH_INIT_BUG if target.has("sgpr-init-bug") else limits.sgprs)
    special = special_sgprs(target, True, target.os == "amdhsa" or target.flat_scratch or not function.is_entry)
    return min(function.max_sgprs, limits.sgprs, *(total - special for total in totals if total))


def _vector_limit(function: Function) -> int:
    target = function.target
    file, granule = _vector_file(target)
    asked = [count * (1 + target.has("gfx90a-insts")) for count in _numbers(function, "amdgpu-num-vgpr")[:1] if count]
    return min([file // _least_waves(function) // granule * granule, *asked])


def _least_waves(function: Function) -> int:
    """The waves that must fit on one SIMD: those asked for, or its share of the largest work-group."""
    target = function.target
    usual = target.wave_size if function.is_entry and function.convention not in COMPUTE else LARGEST_WORKGROUP
    sizes = _numbers(function, "amdgpu-flat-work-group-size")
    largest = sizes[-1] if sizes and 0 < sizes[-1] <= LARGEST_WORKGROUP else usual
    simds = 2 if target.has("wgp-mode") and target.has("cumode") else 4
    asked = [waves for waves in _numbers(function, "amdgpu-waves-per-eu")[:1] if waves <= target.limits.waves]
    return max([-(-largest // (target.wave_size * simds)), *asked])


def _numbers(function: Function, attribute: str) -> list[int]:
    text = function.attributes.get(attribute)
    if not text:
        return []
    try:
        return [int(part, 0) for part in text.split(",")]
    except ValueError:
        raise CompileError(f'the attribute "{attribute}" needs integers, not "{text}"') from None
