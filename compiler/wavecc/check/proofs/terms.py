"""One element of an IR value, in z3."""

from typing import Any, NamedTuple, TypeAlias

Formula: TypeAlias = Any


class Term(NamedTuple):
    """`bits` is a bit vector, for floats too. `undefined` says that computing the value is undefined behaviour."""

    bits: Formula
    poison: Formula
    undefined: Formula


class NoMeaning(Exception):
    """The rule uses something that the prover cannot express."""
