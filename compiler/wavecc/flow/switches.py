"""Lowers switches to comparisons and two-way branches."""

from collections import defaultdict
from typing import NamedTuple

from wavecc.flow.edges import replace_incoming
from wavecc.ir.builder import Builder
from wavecc.ir.constants import Const, integer
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.values import Value

_LONGEST_CHAIN = 6


class _Run(NamedTuple):
    """Consecutive cases with one target."""

    low: int
    high: int
    target: Block


def lower_switch(block: Block) -> None:
    switch = block.terminator
    value, default, runs = switch.args[0], switch.targets[0], _runs(switch)
    switch.erase()
    sources: defaultdict[Block, list[Block]] = defaultdict(list)
    _search(block, value, runs, default, sources)
    for target in dict.fromkeys(switch.targets):
        replace_incoming(target, block, sources[target])


def _runs(switch: Instruction) -> list[_Run]:
    pairs = zip(switch.args[1:], switch.targets[1:], strict=True)
    targets = {
        case.bits: target for case, target in pairs if isinstance(case, Const) and target is not switch.targets[0]
    }
    runs: list[_Run] = []
    for number in sorted(targets):
        if runs and runs[-1][1:] == (number - 1, targets[number]):
            runs[-1] = runs[-1]._replace(high=number)
        else:
            runs.append(_Run(number, number, targets[number]))
    return runs


def _search(block: Block, value: Value, runs: list[_Run], default: Block, sources: dict[Block, list[Block]]) -> None:
    builder = Builder(block)
    if not runs:
        builder.jump(default)
        sources[default].append(block)
        return
    rest = block.function.add_block()
    if len(runs) > _LONGEST_CHAIN:
        middle, below = len(runs) // 2, block.function.add_block()
        builder.branch(builder.compare("icmp_ult", value, integer(value.type, runs[middle].low)), below, rest)
        _search(below, value, runs[:middle], default, sources)
    else:
        middle = 1
        builder.branch(_is_within(builder, value, runs[0]), runs[0].target, rest)
        sources[runs[0].target].append(block)
    _search(rest, value, runs[middle:], default, sources)


def _is_within(builder: Builder, value: Value, run: _Run) -> Value:
    if run.low == run.high:
        return builder.compare("icmp_eq", value, integer(value.type, run.low))
    distance = builder.binary("sub", value, integer(value.type, run.low))
    return builder.compare("icmp_ule", distance, integer(value.type, run.high - run.low))
