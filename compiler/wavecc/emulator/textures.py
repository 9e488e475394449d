"""Stand-ins for images and vertex attributes: fixed functions of everything that selects the data.

A sample grows with each coordinate, so a small error in a coordinate makes a small error in the result.
"""

import math
import zlib
from collections.abc import Sequence

from wavecc.emulator.memory import IMAGES


def _fraction(*key: object) -> float:
    """A number in [0, 1) with a short mantissa, which every format holds exactly."""
    return zlib.crc32(repr(key).encode()) % 1024 / 1024


def attribute(primitive: int, number: int, channel: int) -> tuple[float, float, float]:
    """P10, P20 and P0: the slopes along the two barycentric coordinates, and the value at the first vertex."""
    p10, p20, p0 = (_fraction(primitive, number, channel, name) for name in ("p10", "p20", "p0"))
    return (p10 - 0.5) / 4, (p20 - 0.5) / 4, p0


def sample(operation: str, descriptors: Sequence[int], channel: int, coordinates: Sequence[float]) -> float:
    """A number in [0, 1]. A NaN coordinate counts as minus infinity."""
    total = _fraction(operation, tuple(descriptors), channel)
    for position, value in enumerate(coordinates):
        squashed = math.atan(value if value == value else -math.inf) / math.pi + 0.5
        total += squashed * (1 + (position + channel) % 7) / (7 * len(coordinates))
    return total / 2


def texel_address(is_query: bool, descriptor: int, coordinates: Sequence[int]) -> int:
    """Where the four words lie that integer coordinates select, or that answer a query about the image."""
    return IMAGES + (zlib.crc32(repr((is_query, descriptor, *coordinates)).encode()) << 4)
