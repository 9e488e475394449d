"""Stand-ins for images and vertex attributes: fixed functions of everything that selects the data.

A texel lies in memory, at a place that is a hash of what selects it. Where coordinates need not be exact, a sample is
instead a function that grows with each of them, so that a small error in one makes a small error in the result.
"""

import math
import zlib
from collections.abc import Sequence

from wavecc.emulator.memory import IMAGES

STATUS = 0x100  # what an access gives when it is asked whether it faulted; not the 0 that compilers preset
# For each shape of image: how many coordinates select a texel, and how many of them have gradients.
SHAPES = {"1d": (1, 1), "2d": (2, 2), "3d": (3, 3), "cube": (3, 2), "1darray": (2, 1), "2darray": (3, 2)}
SHAPES |= {"2dmsaa": (3, 2), "2darraymsaa": (4, 2)}


def channels(mask: int, gathers: bool) -> list[int]:
    """Those that a mask selects. A gather reads one channel in four places, each of which gets a number of its own."""
    return [n + 4 * mask * gathers for n in range(4) if gathers or mask >> n & 1]


def texel_kind(operation: str, gathered: int) -> tuple[str, int]:
    """Loads, stores and atomics share their texels. Each other operation has its own."""
    return "" if operation.startswith(("image_load", "image_store", "image_atomic")) else operation, gathered


def _fraction(*key: object) -> float:
    """A number in [0, 1) with a short mantissa, which every format holds exactly."""
    return zlib.crc32(repr(key).encode()) % 1024 / 1024


def attribute(primitive: int, number: int, channel: int, half: bool | None = None) -> tuple[float, float, float]:
    """P10, P20 and P0: the slopes along the two barycentric coordinates, and the value at the first vertex."""
    p10, p20, p0 = (_fraction(primitive, number, channel, half, name) for name in ("p10", "p20", "p0"))
    return (p10 - 0.5) / 4, (p20 - 0.5) / 4, p0


def sample(operation: str, descriptors: Sequence[int], channel: int, coordinates: Sequence[float]) -> float:
    """A number in [0, 1]. A NaN coordinate counts as minus infinity."""
    total = _fraction(operation, tuple(descriptors), channel)
    for position, value in enumerate(coordinates):
        squashed = math.atan(value if value == value else -math.inf) / math.pi + 0.5
        total += squashed * (1 + (position + channel) % 7) / (7 * len(coordinates))
    return total / 2


def texel_address(kind: tuple[str, int], descriptors: Sequence[int], coordinates: Sequence[float]) -> int:
    """Where the four words lie that the coordinates select, or that answer a query about the image."""
    return IMAGES + (zlib.crc32(repr((kind, *descriptors, *coordinates)).encode()) << 4)
