"""The InstSimplify pass: replaces instructions with existing values or constants, and never creates one."""

from collections.abc import Callable, Iterable
from itertools import groupby

from wavecc.analysis.effects import is_removable
from wavecc.analysis.value_tracking.site import FunctionFacts, Site
from wavecc.ir.constants import Constant, Poison
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.ir.values import Value
from wavecc.simplify.dce import erase_dead
from wavecc.simplify.query import Answer, Query
from wavecc.simplify.solver import rule_set, solve

Explain = Callable[[str], None]


def warm_up() -> None:
    """Compiles every rule now, for a process that will fork."""
    rule_set().compile_all()


def run(function: Function, explain: Explain | None = None) -> None:
    """Sweeps over all reachable instructions, then over the users of what changed, until nothing does."""
    facts = FunctionFacts(function)
    pending = [each for block in function.blocks if facts.is_reachable(block) for each in block]
    order = {instruction: index for index, instruction in enumerate(pending)}
    while pending:
        changed: set[Instruction] = set()
        for _, in_block in groupby(pending, lambda instruction: instruction.block):
            _sweep(in_block, facts, changed, explain)
        pending = sorted((each for each in changed if each.block and each in order), key=order.__getitem__)
        facts.memos.clear()


def _sweep(
    instructions: Iterable[Instruction], facts: FunctionFacts, changed: set[Instruction], explain: Explain | None
) -> None:
    """Dead instructions go only at the end of their block: until then, their uses of a value tell about it."""
    dead = []
    replaced = set()
    for instruction in instructions:
        if answer := _simplify(instruction, facts):
            name, value = answer
            if explain:
                explain(f"@{facts.function.name}: {_text(instruction)} => {_text(value)} by {name}")
            changed.update(user for user, _ in instruction.uses)
            facts.note_replacement(instruction, value)
            instruction.replace_all_uses(value)
            replaced.add(instruction)
        if not instruction.uses and is_removable(instruction):
            dead.append(instruction)
    for instruction in erase_dead(dead):
        if explain and instruction not in replaced:
            explain(f"@{facts.function.name}: {_text(instruction)} is unused")


def _simplify(instruction: Instruction, facts: FunctionFacts) -> Answer | None:
    answer = solve(instruction, Query(solve, Site(facts, instruction))) if instruction.uses else None
    # Only a value that no execution computes can be defined by itself.
    return (answer[0], Poison(instruction.type)) if answer and answer[1] is instruction else answer


def _text(value: Value) -> str:
    if isinstance(value, Constant):
        return repr(value)
    name = getattr(value, "name", "")
    return f"%{name} ({value.op})" if name else f"an unnamed {value.op}"
