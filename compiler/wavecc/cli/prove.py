"""`wavecc prove`: prove the rules of InstSimplify and of the back end with z3."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from wavecc.cli import command, options
from wavecc.cli.options import Arguments, Option
from wavecc.errors import CompileError
from wavecc.rewrite.rules import Rule, RuleError, parse_rules
from wavecc.rule_proofs import Verdict

WIDEST = 128
OPTIONS = (
    Option("only", "instsimplify or back-end; the default is both, or for files the first", "KIND"),
    Option("rule", "only the rules whose name contains TEXT", "TEXT"),
    Option("widths", "the integer widths to prove at", "LIST"),
    Option("timeout", "the solver's work for one question or back-end rule, in seconds of an idle machine", "SECONDS"),
    Option("j", "the number of processes; the default is one for each core", "N", joined=True),
)


class _Kind(NamedTuple):
    rules: Sequence[Rule]
    prove: Callable[..., Verdict]
    widths: Sequence[int]
    seconds: float
    required_share: float


def _instsimplify() -> _Kind:
    from wavecc.rule_proofs.instsimplify import prove
    from wavecc.simplify.solver import rule_set

    return _Kind(rule_set().rules, prove, (1, 3, 8), 30, 0.95)


def _back_end() -> _Kind:
    from wavecc.rule_proofs.back_end import integer_rules, prove

    return _Kind(integer_rules(), prove, (), 3, 0.9)


_KINDS = {"instsimplify": _instsimplify, "back-end": _back_end}


@command("prove")
def main(argv: Sequence[str]) -> int:
    """Succeeds if no rule is refuted and enough of each kind are proved."""
    arguments = options.parse(argv, OPTIONS, "wavecc prove [OPTION...] [FILE.rules...]")
    only = arguments.value("only", "instsimplify" if arguments.inputs else "")
    if only and only not in _KINDS:
        raise CompileError(f"-only takes {' or '.join(_KINDS)}, not '{only}'")
    try:
        own = [rule for name in arguments.inputs for rule in parse_rules(Path(name).read_text("utf-8-sig"), name)]
        kinds = {name: make() for name, make in _KINDS.items() if only in ("", name)}
        chosen = {
            name: rules
            for name, kind in kinds.items()
            if (
                rules := [
                    each for each in (own if arguments.inputs else kind.rules) if arguments.value("rule") in each.name
                ]
            )
        }
        if not chosen:
            raise CompileError("there is no rule to prove")
        passed = [
            _prove(kinds[name], rules, arguments, f"{name}: " * (len(chosen) > 1)) for name, rules in chosen.items()
        ]
    except (RuleError, UnicodeDecodeError) as error:
        raise CompileError(str(error)) from None
    return int(not all(passed))


def _prove(kind: _Kind, rules: Sequence[Rule], arguments: Arguments, heading: str) -> bool:
    seconds = max(arguments.number("timeout", 0), 0) if "timeout" in arguments else kind.seconds
    task = partial(kind.prove, widths=_widths(arguments) or kind.widths, seconds=seconds)
    counts: Counter[str] = Counter()
    with ProcessPoolExecutor(min(max(arguments.number("j", os.cpu_count() or 1), 1), len(rules))) as pool:
        for rule, verdict in zip(rules, pool.map(task, rules, chunksize=4), strict=True):
            counts[verdict.status] += 1
            if verdict.status != "proved":
                print(f"{verdict.status} {rule.name} ({rule.location}): {verdict.reason}", flush=True)
    others = f"{counts['unproved']} unproved, {counts['refuted']} refuted"
    print(f"{heading}{counts['proved']} of {len(rules)} rules proved, {others}", flush=True)
    return not counts["refuted"] and counts["proved"] >= kind.required_share * len(rules)


def _widths(arguments: Arguments) -> list[int]:
    if "widths" not in arguments:
        return []
    text = arguments.value("widths")
    if not re.fullmatch(r"[1-9]\d*(,[1-9]\d*)*", text) or max(widths := [*map(int, text.split(","))]) > WIDEST:
        raise CompileError(f"-widths takes numbers from 1 to {WIDEST}, separated by commas, not '{text}'")
    return widths
