"""The floating-point mode that a function runs in."""

from wavecc.abi.launch import Mode
from wavecc.ir.denormals import denormal_mode
from wavecc.ir.module import Function
from wavecc.ir.types import DOUBLE, FLOAT, FloatType
from wavecc.lower.graph import Graph

_COMPUTE_CONVENTIONS = ("amdgpu_kernel", "amdgpu_gfx")


def _denormal_bits(function: Function, format: FloatType) -> int:
    """Bit 0 keeps denormal operands and bit 1 denormal results. The hardware flushes only by preserving signs."""
    mode = denormal_mode(function.attributes, format)
    return (mode.input != "preserve-sign") | (mode.output != "preserve-sign") << 1


def mode_of(function: Function) -> Mode:
    convention = function.calling_convention
    is_shader = convention.startswith("amdgpu_") and convention not in _COMPUTE_CONVENTIONS
    return Mode(
        bits=_denormal_bits(function, FLOAT) << 4 | _denormal_bits(function, DOUBLE) << 6,
        ieee=function.attributes.get("amdgpu-ieee", "false" if is_shader else "true") == "true",
        dx10_clamp=function.attributes.get("amdgpu-dx10-clamp", "true") == "true",
    )


def mode(g: Graph) -> Mode:
    return g.context.machine.launch.mode


def flushes(g: Graph, width: int) -> bool:
    """Whether denormal operands and results are both sure to become zeros."""
    return mode(g).bits >> (4 if width == 32 else 6) & 3 == 0


def keeps_denormals(g: Graph, width: int) -> bool:
    """Whether the function is sure to run with denormals, whoever calls it."""
    return denormal_mode(g.context.source.attributes, FLOAT if width == 32 else DOUBLE) == ("ieee", "ieee")


def can_mix(g: Graph) -> bool:
    """Whether the multiply-add that `fused` picks for float can read halves too."""
    return g.has("mad-mix-insts" if g.has("v_mad_f32") and flushes(g, 32) else "fma-mix-insts")
