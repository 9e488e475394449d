"""Gathers the generic operations and the rule files of each package, by stage."""

import os
from functools import cache

from wavecc.graph import bitfields, pseudos
from wavecc.graph.dialect import GenericDialect
from wavecc.graph.graph import Op, Phase, Rulebook
from wavecc.graph.nodes import SCALAR, WRITES
from wavecc.lower.floats import ops as floats
from wavecc.lower.integers import ops as integers
from wavecc.lower.lanes import ops as lanes
from wavecc.lower.legality import ACTIONS, rules_for_action
from wavecc.lower.memory import ops as memory
from wavecc.rewrite.cache import load_rules
from wavecc.rewrite.compiler import RuleCompiler
from wavecc.rewrite.matcher import RuleSet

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


@cache
def rulebook() -> Rulebook:
    compiler = RuleCompiler(GenericDialect(OPS))
    stages = "combine", "legalize", *ACTIONS, "banks", "bypass", "demanded", "select"
    names = {stage: [f"{package}/{stage}.rules" for package in PACKAGES] for stage in stages}
    # These hold the dialect, the operations' facts and the functions that rules call.
    files = load_rules(compiler, os.path.dirname(__file__), names, neighbours=("graph", "generic"))
    sets = {stage: RuleSet(compiler, rules) for stage, rules in files.items()}
    legalize = RuleSet(compiler, files["combine"] + files["legalize"])
    return Rulebook(
        OPS,
        files,
        translating=Phase(sets["combine"]),
        legalizing=Phase(legalize, rules_for_action),
        assigning_banks=Phase(legalize, rules_for_action, has_banks=True),
        actions={action: sets[action] for action in ACTIONS},
        banks=sets["banks"],
        bypass=sets["bypass"],
        demanded=sets["demanded"],
        select=sets["select"],
    )
