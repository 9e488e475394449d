"""Answers one query: by constant folding, then by the rules, then by the procedures."""

import os
from functools import cache

from wavecc.analysis.domains.predicates import OUTCOMES
from wavecc.ir.constants import Constant, contains
from wavecc.ir.values import Value
from wavecc.rewrite.cache import load_rules
from wavecc.rewrite.compiler import RuleCompiler
from wavecc.rewrite.matcher import RuleSet
from wavecc.simplify.dialect import IRDialect
from wavecc.simplify.procedures import BEFORE_RULES, after_rules
from wavecc.simplify.procedures.constants import fold_constants
from wavecc.simplify.procedures.floats import may_vary
from wavecc.simplify.query import Answer, Query

_RULE_FILES = ("select", "arithmetic", "shifts", "bitwise", "booleans", "compare", "intrinsics", "floats")


@cache
def rule_set() -> RuleSet:
    compiler, names = RuleCompiler(IRDialect()), [f"rules/{name}.rules" for name in _RULE_FILES]
    return RuleSet(compiler, load_rules(compiler, os.path.dirname(__file__), {"": names}, ["analysis"])[""])


def solve(value: Value, query: Query) -> Answer | None:
    if query.may_choose_undef:
        return _first_answer(value, query)
    # The operation will still run, so an answer that picks one of its possible results says nothing.
    if any(contains(arg, "undef") for arg in value.args):
        return None
    answer = _first_answer(value, query)
    return None if answer and may_vary(value, answer[1]) else answer


def _first_answer(value: Value, query: Query) -> Answer | None:
    for procedure in BEFORE_RULES.get(value.op, ()):
        if found := procedure(value, query):
            return procedure.__name__, found
    args = value.args
    if not args or isinstance(args[0], Constant):
        if found := fold_constants(value, query):
            return "constant_folding", found
        if value.op in OUTCOMES and isinstance(args[1], Constant):
            return None  # folding has the last word on these: it knows what the linker may still do
    if matched := rule_set().apply(value, query):
        return matched[0].name, matched[1]
    for procedure in after_rules(value.op, args[0].op, args[-1].op) if args else after_rules(value.op):
        if found := procedure(value, query):
            return procedure.__name__, found
    return None
