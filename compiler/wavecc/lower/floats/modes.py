"""The floating-point mode that a function runs in."""

from wavecc.abi.launch import Mode
from wavecc.ir.denormals import denormal_mode
from wavecc.ir.module import Function
from wavecc.ir.types import DOUBLE, FLOAT, FloatType
from wavecc.lower.graph import Graph

_COMPUTE_CONVENTIONS = ("amdgpu_kernel", "amdgpu_gfx")
_KEEPS_OPERANDS, _KEEPS_RESULTS = 1, 2


def _denormal_bits(function: Function, format: FloatType) -> int:
    """The hardware flushes only by preserving signs."""
    mode = denormal_mode(function.attributes, format)
    return _KEEPS_OPERANDS * (mode.input != "preserve-sign") | _KEEPS_RESULTS * (mode.output != "preserve-sign")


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


def _kept(g: Graph, width: int) -> int:
    return mode(g).bits >> (4 if width == 32 else 6) & (_KEEPS_OPERANDS | _KEEPS_RESULTS)


def flushes(g: Graph, width: int) -> bool:
    """Whether denormal operands and results are both sure to become zeros."""
    return not _kept(g, width)


def flushes_only_operands(g: Graph, width: int) -> bool:
    return _kept(g, width) == _KEEPS_RESULTS


def keeps_denormals(g: Graph, width: int) -> bool:
    """Whether the function is sure to run with denormals, whoever calls it."""
    return denormal_mode(g.context.source.attributes, FLOAT if width == 32 else DOUBLE) == ("ieee", "ieee")


def can_mix(g: Graph) -> bool:
    """Whether the multiply-add that `fused` picks for float can read halves too."""
    return g.has("mad-mix-insts" if g.has("v_mad_f32") and flushes(g, 32) else "fma-mix-insts")
