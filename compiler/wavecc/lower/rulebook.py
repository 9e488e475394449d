"""Gathers the generic operations and the rule files of each package, by stage."""

from functools import cache
from importlib import import_module
from pathlib import Path

from wavecc.lower import bitfields
from wavecc.lower.dialect import GenericDialect
from wavecc.lower.nodes import SCALAR, WRITES, Op
from wavecc.rewrite.matcher import RuleSet
from wavecc.rewrite.rules import Rule, read_rules

# In order of priority: integer rules come last, as they end in the cases that match anything.
PACKAGES = ("abi", "memory", "intrinsics", "floats", "integers")

_STRUCTURE = {
    "pseudo": Op(lambda g, node: int(node.detail[2])),
    "result": Op(SCALAR),
    "branch": Op(SCALAR, WRITES, width=0),
}


def _rules(stage: str) -> list[Rule]:
    paths = (Path(__file__).parent / package / f"{stage}.rules" for package in PACKAGES)
    return read_rules(*filter(Path.exists, paths))


class Rulebook:
    """Each of the first three sets includes those before it, so that a pass never undoes an earlier one's work."""

    def __init__(self) -> None:
        self.ops = _STRUCTURE | bitfields.OPS
        for package in PACKAGES:
            self.ops |= import_module(f"wavecc.lower.{package}.ops").OPS
        dialect = GenericDialect(self.ops)
        combine, legalize, banks = map(_rules, ("combine", "legalize", "banks"))
        self.combine = RuleSet(dialect, combine)  # true at any width
        self.legalize = self.combine.followed_by(legalize)  # leaves what one of the two units can do
        self.banks = self.legalize.followed_by(banks)  # leaves what the unit of each node's bank can do
        self.bypass = RuleSet(dialect, _rules("bypass"))  # finds an operand that has the wanted bits already
        self.narrow = RuleSet(dialect, _rules("narrow"))  # makes a cheaper node with the wanted bits
        self.select = RuleSet(dialect, _rules("select"))

    def compile_all(self) -> None:
        for rules in (self.banks, self.bypass, self.narrow, self.select):
            rules.compile_all()


@cache
def rulebook() -> Rulebook:
    return Rulebook()
