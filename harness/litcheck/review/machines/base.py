"""What a review must know of an instruction set to follow values through its registers.

Errors must fall on one side. To take a write for an update, or to add a read, only makes a renaming look like a change.
To take a read for a write, or to miss a hidden read, could make a change look like a renaming.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import ClassVar, NamedTuple

FLAGS = "flags"


class Control(Enum):
    NONE = auto()
    BRANCH = auto()
    JUMP = auto()
    CALL = auto()
    RETURN = auto()
    STOP = auto()


class Effect(NamedTuple):
    """`written` and `updated` are positions of operands; every operand that is not `written` is read."""

    written: Collection[int] = ()
    updated: Collection[int] = ()
    hidden_reads: Sequence[str] = ()
    hidden_writes: Sequence[str] = ()
    reads_all: bool = False


class Register(NamedTuple):
    """`shape` is what a renaming leaves alone, such as the width. `units` are the parts that others can overlap."""

    shape: str
    units: Sequence[str]


class Result(NamedTuple):
    """The type that a function returns: `length` values of `bits` each."""

    length: int
    bits: int
    is_float: bool
    is_vector: bool


class Machine(ABC):
    comment: ClassVar[str]
    register_name: ClassVar[re.Pattern[str]]
    # Matches an opcode, in a group that is named for its `Control`.
    transfer: ClassVar[re.Pattern[str]]
    # Units that a callee gives back unchanged, and those that may hold a result.
    preserved: ClassVar[re.Pattern[str]]
    results: ClassVar[re.Pattern[str]]

    @abstractmethod
    def register(self, name: str) -> Register: ...

    @abstractmethod
    def effect(self, opcode: str, operands: Sequence[str]) -> Effect: ...

    @abstractmethod
    def returned(self, result: Result, opcode: str) -> Collection[str] | None:
        """The units in which the usual convention returns this type, or None if any of `results` may hold it."""

    def control(self, opcode: str, operands: Sequence[str]) -> Control:
        found = self.transfer.fullmatch(opcode)
        return Control[found.lastgroup] if found and found.lastgroup else Control.NONE

    def is_partly_written(self, unit: str) -> bool:
        """Whether a write may leave some of it as it was, once the function has written `exec`."""
        return False


def vector_registers(result: Result) -> int | None:
    """How many 128-bit registers a float or a vector fills, unless its type must be legalized first."""
    count, bits = result.length, result.bits
    return None if count & (count - 1) or bits not in (8, 16, 32, 64) else -(-count * bits // 128)
