"""Proofs of rewrite rules, with z3."""

from typing import Literal, NamedTuple


class Verdict(NamedTuple):
    status: Literal["proved", "unproved", "refuted"]
    reason: str = ""
