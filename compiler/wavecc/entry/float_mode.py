"""The floating-point mode that a function runs in."""

from wavecc.abi.launch import Mode
from wavecc.ir.denormals import denormal_mode
from wavecc.ir.module import Function
from wavecc.ir.types import DOUBLE, FLOAT, FloatType

_COMPUTE_CONVENTIONS = ("amdgpu_kernel", "amdgpu_gfx")
KEEPS_OPERANDS, KEEPS_RESULTS = 1, 2


def _denormal_bits(function: Function, format: FloatType) -> int:
    """The hardware flushes only by preserving signs."""
    mode = denormal_mode(function.attributes, format)
    return KEEPS_OPERANDS * (mode.input != "preserve-sign") | KEEPS_RESULTS * (mode.output != "preserve-sign")


def mode_of(function: Function) -> Mode:
    convention = function.calling_convention
    is_shader = convention.startswith("amdgpu_") and convention not in _COMPUTE_CONVENTIONS
    return Mode(
        bits=_denormal_bits(function, FLOAT) << 4 | _denormal_bits(function, DOUBLE) << 6,
        ieee=function.attributes.get("amdgpu-ieee", "false" if is_shader else "true") == "true",
        dx10_clamp=function.attributes.get("amdgpu-dx10-clamp", "true") == "true",
    )
