"""An input for each example kernel, and the answer as numpy or the standard library computes it."""

import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
GROUP_SIZE = 64


class Problem(NamedTuple):
    groups: int
    arguments: list[Array | np.generic]  # an array is a buffer; the first holds the answer afterwards
    answer: Array
    tolerance: float = 0


def saxpy(rng: np.random.Generator) -> Problem:
    y, x = rng.integers(-99, 99, (2, 100)).astype(np.float32)
    return Problem(2, [y, x, np.float32(2.5), np.uint32(100)], 2.5 * x + y)


def reduce(rng: np.random.Generator) -> Problem:
    values = rng.integers(-999, 999, 150, np.int32)
    return Problem(3, [np.zeros(1, np.int32), values, np.uint32(150)], values.sum(keepdims=True))


def matmul(rng: np.random.Generator) -> Problem:
    a, b = rng.integers(-9, 9, (2, 16, 16)).astype(np.float32)
    return Problem(4, [np.zeros_like(a), a, b, np.uint32(16)], a @ b)


def histogram(rng: np.random.Generator) -> Problem:
    data = rng.integers(0, 256, 500, np.uint8)
    arguments: list[Array | np.generic] = [np.zeros(64, np.uint32), data, np.uint32(500), np.uint32(2 * GROUP_SIZE)]
    return Problem(2, arguments, np.bincount(data // 4, minlength=64))


def mandelbrot(rng: np.random.Generator) -> Problem:
    rows, columns = np.mgrid[:8, :16].astype(np.float32)
    re, im = columns * np.float32(0.2) - 2, rows * np.float32(0.2) - 1
    x, y, steps = np.zeros_like(re), np.zeros_like(re), np.zeros(re.shape, np.uint32)
    for _ in range(30):
        inside = x * x + y * y <= 4
        x, y = np.where(inside, x * x - y * y + re, x), np.where(inside, 2 * x * y + im, y)
        steps += inside
    return Problem(2, [np.zeros_like(steps), np.uint32(16), np.float32(0.2), np.uint32(30)], steps)


def scan(rng: np.random.Generator) -> Problem:
    values = rng.integers(-999, 999, (2, GROUP_SIZE), np.int32)
    return Problem(2, [np.zeros_like(values), values], values.cumsum(axis=1))


def blur(rng: np.random.Generator) -> Problem:
    image = rng.integers(0, 256, (8, 16), np.uint8)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, "edge"), (3, 3))
    sums = (windows * np.outer([1, 2, 1], [1, 2, 1])).sum(axis=(2, 3))
    return Problem(2, [np.zeros_like(image), image, np.int32(16), np.int32(8)], (sums + 8) // 16)


def nbody(rng: np.random.Generator) -> Problem:
    bodies = rng.random((GROUP_SIZE, 4), np.float32)
    apart = bodies[None, :16, :3].astype(float) - bodies[:, None, :3]
    pulls = (apart * bodies[:16, 3:] / ((apart**2).sum(axis=2, keepdims=True) + 0.25) ** 1.5).sum(axis=1)
    arguments: list[Array | np.generic] = [np.ones_like(bodies), bodies, np.uint32(16), np.float32(0.25)]
    return Problem(1, arguments, np.pad(pulls, ((0, 0), (0, 1))), tolerance=1e-5)


def sort(rng: np.random.Generator) -> Problem:
    keys = rng.integers(-999, 999, (2, GROUP_SIZE), np.int32)
    return Problem(2, [keys], np.sort(keys))


def crc32(rng: np.random.Generator) -> Problem:
    records = rng.integers(0, 256, (GROUP_SIZE, 11), np.uint8)
    checksums = np.array([zlib.crc32(record.tobytes()) for record in records])
    return Problem(1, [np.zeros(GROUP_SIZE, np.uint32), records, np.uint32(11)], checksums)


def wave_sum(rng: np.random.Generator) -> Problem:
    return reduce(rng)


def softmax(rng: np.random.Generator) -> Problem:
    rows = rng.normal(100, 3, (4, 27)).astype(np.float32)  # without its largest taken off, a row would overflow
    weights = np.exp(rows.astype(float))
    answer = weights / weights.sum(axis=1, keepdims=True)
    return Problem(2, [np.zeros_like(rows), rows, np.uint32(27)], answer, tolerance=1e-6)


def gemm(rng: np.random.Generator) -> Problem:
    a, b = rng.integers(-9, 9, (2, 32, 32)).astype(np.float16)
    return Problem(4, [np.zeros((32, 32), np.float32), a, b, np.uint32(32)], a.astype(float) @ b)


PROBLEMS: dict[str, Callable[[np.random.Generator], Problem]] = {
    make.__name__: make
    for make in (saxpy, reduce, matmul, histogram, mandelbrot, scan, blur, nbody, sort, crc32, wave_sum, softmax, gemm)
}
