"""Gathers the generic operations and the rule files of each package, by stage."""

from functools import cache
from pathlib import Path

from wavecc.graph import bitfields, pseudos
from wavecc.graph.dialect import GenericDialect
from wavecc.graph.graph import Op, Rulebook
from wavecc.graph.nodes import SCALAR, WRITES
from wavecc.lower.floats import ops as floats
from wavecc.lower.integers import ops as integers
from wavecc.lower.lanes import ops as lanes
from wavecc.lower.memory import ops as memory
from wavecc.rewrite.matcher import RuleSet
from wavecc.rewrite.rules import Rule, read_rules

# In order of priority: integer rules come last, as they end in the cases that match anything.
PACKAGES = ("memory", "lanes", "floats", "integers")

OPS = {
    "result": Op(SCALAR),
    "branch": Op(SCALAR, WRITES, width=0),  # `detail` is a `Branch`
    **pseudos.OPS,
    **bitfields.OPS,
    **memory.OPS,
    **lanes.OPS,
    **floats.OPS,
    **integers.OPS,
}


def _rules(stage: str) -> list[Rule]:
    paths = (Path(__file__).parent / package / f"{stage}.rules" for package in PACKAGES)
    return read_rules(*filter(Path.exists, paths))


@cache
def rulebook() -> Rulebook:
    dialect = GenericDialect(OPS)
    combine = RuleSet(dialect, _rules("combine"))
    legalize = combine.followed_by(_rules("legalize"))
    others = (RuleSet(dialect, _rules(stage)) for stage in ("bypass", "narrow", "select"))
    return Rulebook(OPS, combine, legalize, legalize.followed_by(_rules("banks")), *others)
