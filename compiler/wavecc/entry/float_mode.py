"""The floating-point mode that a function runs in."""

from wavecc.abi.convention import SHADERS
from wavecc.abi.launch import Mode
from wavecc.ir.attributes import NO_ATTRIBUTES
from wavecc.ir.denormals import denormal_mode
from wavecc.ir.module import Function
from wavecc.ir.types import DOUBLE, FLOAT, FloatType
from wavecc.isa.processors import Target

KEEPS_OPERANDS, KEEPS_RESULTS = 1, 2


def _denormal_bits(function: Function, format: FloatType) -> int:
    """The hardware flushes only by preserving signs."""
    mode = denormal_mode(function.attributes, format)
    return KEEPS_OPERANDS * (mode.input != "preserve-sign") | KEEPS_RESULTS * (mode.output != "preserve-sign")


def mode_of(function: Function, target: Target) -> Mode:
    is_shader = function.calling_convention in SHADERS
    stated = function.attributes if target.has("ieee-mode-bit") else NO_ATTRIBUTES
    return Mode(
        bits=_denormal_bits(function, FLOAT) << 4 | _denormal_bits(function, DOUBLE) << 6,
        ieee=stated.get("amdgpu-ieee", "false" if is_shader else "true") == "true",
        dx10_clamp=stated.get("amdgpu-dx10-clamp", "true") == "true",
    )
