"""What AMDGPU's arithmetic intrinsics mean, on bit patterns."""

from collections.abc import Callable

from wavecc.ir import floats
from wavecc.ir.float_bits import encode, is_nan, is_negative, is_zero
from wavecc.ir.types import FloatType


def cube(format: FloatType, x: int, y: int, z: int) -> tuple[int, int, int, int]:
    """The face of a cube map that a direction points at, twice the major axis, and the s and t coordinates."""

    def dominates(a: int, b: int) -> int:
        return floats.compare("fcmp_oge", format, floats.absolute(format, a), floats.absolute(format, b))

    axis = 2 if dominates(z, x) and dominates(z, y) else 1 if dominates(y, x) else 0
    major = (x, y, z)[axis]
    backwards = is_negative(format, major) and not is_zero(format, major) and not is_nan(format, major)
    minus_x, minus_y, minus_z = (floats.negate(format, bits) for bits in (x, y, z))
    faces = ((minus_z, minus_y), (z, minus_y), (x, z), (x, minus_z), (x, minus_y), (minus_x, minus_y))
    face = 2 * axis + backwards
    return encode(format, face), floats.add(format, major, major), *faces[face]


def fract(format: FloatType, a: int) -> int:
    """a - floor(a), kept below one."""
    fraction = floats.subtract(format, a, floats.round_to_integral(format, a, "downward"))
    return floats.OPERATIONS["minimum"](format, fraction, encode(format, 1) - 1)


def multiply_legacy(format: FloatType, a: int, b: int) -> int:
    """Zero times anything, even an infinity or a NaN, is +0."""
    return 0 if is_zero(format, a) or is_zero(format, b) else floats.multiply(format, a, b)


def fma_legacy(format: FloatType, a: int, b: int, c: int) -> int:
    if is_zero(format, a) or is_zero(format, b):
        return floats.add(format, 0, c)
    return floats.fused_multiply_add(format, a, b, c)


def perm(high: int, low: int, selectors: int) -> int:
    """Each selector byte picks a byte of high:low (0-7), the sign of a 16-bit half (8-11), 0x00 (12) or 0xff."""
    data = (high << 32 | low).to_bytes(8, "little")
    choices = [*data, *(0xFF * (byte >> 7) for byte in data[1::2]), 0x00, 0xFF]
    return int.from_bytes(bytes(choices[min(selector, 13)] for selector in selectors.to_bytes(4)))


FLOAT_OPERATIONS: dict[str, Callable[..., int]] = {
    "amdgcn_cubeid": lambda format, *direction: cube(format, *direction)[0],
    "amdgcn_cubema": lambda format, *direction: cube(format, *direction)[1],
    "amdgcn_cubesc": lambda format, *direction: cube(format, *direction)[2],
    "amdgcn_cubetc": lambda format, *direction: cube(format, *direction)[3],
    "amdgcn_fract": fract,
    "amdgcn_fmul_legacy": multiply_legacy,
    "amdgcn_fma_legacy": fma_legacy,
}


def _active_quads(mask: int) -> list[int]:
    return [quad for quad in range(16) if mask >> 4 * quad & 15]


MASK_OPERATIONS: dict[str, Callable[[int], int]] = {
    "amdgcn_s_wqm": lambda mask: sum(15 << 4 * quad for quad in _active_quads(mask)),
    "amdgcn_s_quadmask": lambda mask: sum(1 << quad for quad in _active_quads(mask)),
    "amdgcn_s_bitreplicate": lambda mask: sum(3 << 2 * bit for bit in range(32) if mask >> bit & 1),
}
