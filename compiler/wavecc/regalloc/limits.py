"""The registers that a function may use, given its processor and attributes."""

from wavecc.errors import CompileError
from wavecc.isa.processors import Target
from wavecc.mir.model import Function

_COMPUTE = ("amdgpu_kernel", "amdgpu_cs")
_LARGE_FILE = ("gfx1100", "gfx1101", "gfx1151")


def sgpr_limit(function: Function) -> int:
    """How many numbered SGPRs there are. A limit on the total also covers vcc, flat_scratch and the XNACK mask."""
    target = function.target
    totals = [*_numbers(function, "amdgpu-num-sgpr")[:1]]
    if target.generation < 10:
        file, granule = (800, 16) if target.generation >= 8 else (512, 8)
        totals.append(file // _least_waves(function) // granule * granule)
    if target.generation < 8 or "sgpr-init-bug" in target.features:
        totals.append(104 if target.generation < 8 else 96)
    special = _special_sgprs(function)
    return min(function.max_sgprs, target.sgpr_count, *(total - special for total in totals if total))


def vgpr_limit(function: Function) -> int:
    file, granule = _vgpr_file(function.target)
    by_occupancy = file // _least_waves(function) // granule * granule
    return min(function.max_vgprs, by_occupancy, *filter(None, _numbers(function, "amdgpu-num-vgpr")[:1]))


def _special_sgprs(function: Function) -> int:
    target = function.target
    if target.generation not in (7, 8, 9):
        return 2
    if target.os == "amdhsa" or target.flat_scratch or not function.is_entry:
        return 4 if target.generation == 7 else 6
    return 4 if "xnack-support" in target.features and "xnack" not in target.disabled else 2


def _vgpr_file(target: Target) -> tuple[int, int]:
    """The VGPRs of a SIMD, and how many are handed out at a time."""
    if target.generation < 10:
        return 256, 4
    file, granule = (1536, 24) if target.cpu in _LARGE_FILE else (1024, 16 if "gfx10-3-insts" in target.features else 8)
    return file // target.mask_size, granule // target.mask_size


def _least_waves(function: Function) -> int:
    """The waves that must fit on one SIMD: those asked for, or its share of the largest work-group."""
    target = function.target
    is_graphics = function.is_entry and function.convention not in _COMPUTE
    sizes = _numbers(function, "amdgpu-flat-work-group-size")
    largest = sizes[-1] if sizes and 0 < sizes[-1] <= 1024 else target.wave_size if is_graphics else 1024
    simds = 2 if target.generation >= 10 and "cumode" in target.features else 4
    asked = _numbers(function, "amdgpu-waves-per-eu")[:1]
    most = 10 if target.generation < 10 else 16 if "gfx10-3-insts" in target.features else 20
    return max([-(-largest // (target.wave_size * simds)), *(waves for waves in asked if waves <= most)])


def _numbers(function: Function, attribute: str) -> list[int]:
    text = function.attributes.get(attribute)
    if not text:
        return []
    try:
        return [int(part, 0) for part in text.split(",")]
    except ValueError:
        raise CompileError(f'the attribute "{attribute}" needs integers, not "{text}"') from None
