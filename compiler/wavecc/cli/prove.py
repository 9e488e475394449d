"""`wavecc prove`: prove the simplifier's rules with z3."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from wavecc.cli import command, options
from wavecc.cli.options import Arguments, Option
from wavecc.errors import CompileError
from wavecc.rewrite.rules import Rule, RuleError, parse_rules

REQUIRED_SHARE = 0.95
WIDEST = 128
OPTIONS = (
    Option("rule", "only the rules whose name contains TEXT", "TEXT"),
    Option("widths", "the integer widths to prove at; the default is 1,3,8", "LIST"),
    Option("timeout", "the time for each question to the solver; the default is 30", "SECONDS"),
    Option("j", "the number of processes; the default is one for each core", "N", joined=True),
)


@command("prove")
def main(argv: Sequence[str]) -> int:
    """Succeeds if no rule is refuted and 95% of them are proved."""
    arguments = options.parse(argv, OPTIONS, "wavecc prove [OPTION...] [FILE.rules...]")
    from wavecc.rule_proofs.instsimplify import prove

    task = partial(prove, widths=_widths(arguments), seconds=max(arguments.number("timeout", 30), 0))
    counts: Counter[str] = Counter()
    try:
        rules = _rules(arguments)
        with ProcessPoolExecutor(min(max(arguments.number("j", os.cpu_count() or 1), 1), len(rules))) as pool:
            for rule, verdict in zip(rules, pool.map(task, rules, chunksize=4), strict=True):
                counts[verdict.status] += 1
                if verdict.status != "proved":
                    print(f"{verdict.status} {rule.name} ({rule.location}): {verdict.reason}", flush=True)
    except (RuleError, UnicodeDecodeError) as error:
        raise CompileError(str(error)) from None
    print(
        f"{counts['proved']} of {len(rules)} rules proved, {counts['unproved']} unproved, {counts['refuted']} refuted"
    )
    return int(counts["refuted"] > 0 or counts["proved"] < REQUIRED_SHARE * len(rules))


def _widths(arguments: Arguments) -> list[int]:
    text = arguments.value("widths", "1,3,8")
    if not re.fullmatch(r"[1-9]\d*(,[1-9]\d*)*", text) or max(widths := [*map(int, text.split(","))]) > WIDEST:
        raise CompileError(f"-widths takes numbers from 1 to {WIDEST}, separated by commas, not '{text}'")
    return widths


def _rules(arguments: Arguments) -> list[Rule]:
    from wavecc.simplify.solver import rule_set

    own = [rule for name in arguments.inputs for rule in parse_rules(Path(name).read_text("utf-8-sig"), name)]
    rules = own if arguments.inputs else rule_set().rules
    chosen = [rule for rule in rules if arguments.value("rule") in rule.name]
    if not chosen:
        raise CompileError("there is no rule to prove")
    return chosen
