"""What an ALU instruction's meaning may use, so that its one text runs on numpy and on z3.

A meaning is written with Python's operators, numpy's elementwise functions, and the primitives marked here and in
`floats`. The prover passes symbolic values that answer all three. A meaning that uses anything else is still
emulated, and functions that need it are not proved. A number may be wider than 64 bits, so none may rely on wrapping.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from wavecc.emulator.wave import Flags, Lanes, Wave, flags_of, mask_of

P = ParamSpec("P")
T = TypeVar("T")


class Symbolic:
    """A value that answers primitives itself, in the way that numpy lets it answer numpy's functions."""

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        raise NotImplementedError


def primitive(function: Callable[P, T]) -> Callable[P, T]:
    @wraps(function)
    def call(*args: P.args, **options: P.kwargs) -> Any:
        for arg in args:
            if isinstance(arg, Symbolic):
                return arg.__array_function__(function, (), args, options)
        return function(*args, **options)

    return call


@primitive
def signed(value: int, width: int) -> int:
    """The low bits of a scalar, read as a signed number."""
    half = 1 << (width - 1)
    return (value + half) % (2 * half) - half


@primitive
def sign_extend(value: Lanes, width: int | Lanes) -> Lanes:
    return value << (64 - width) >> (64 - width)


@primitive
def bit_length(value: Lanes) -> Any:
    return np.frexp(value.astype(np.float64))[1].astype(np.int64)


@primitive
def broadcast(wave: Wave, value: int) -> Lanes:
    return np.full(wave.size, (value + (1 << 63)) % (1 << 64) - (1 << 63))


@primitive
def lane_flags(wave: Wave, mask: int) -> Flags:
    return flags_of(mask, wave.size)


@primitive
def lane_mask(wave: Wave, flags: Flags) -> int:
    """The active lanes whose flag is set."""
    return mask_of(flags) & wave.exec
