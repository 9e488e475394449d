"""Gives an IR function the shape that exec masks need: one exit, and loops with one way in and one way back."""

from collections.abc import Iterable

from wavecc.analysis.cfg.dominators import Dominators, depth_first
from wavecc.analysis.cfg.loops import Loop, LoopNest
from wavecc.flow.edges import Edge, funnel, split_edge
from wavecc.ir.builder import Builder
from wavecc.ir.constants import Poison
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.module import Function
from wavecc.ir.types import VOID


def loop_nest(function: Function) -> LoopNest[Block]:
    return LoopNest(function.blocks[0], lambda block: block.successors)


def unify_exits(function: Function) -> None:
    """A lane that is done waits for the others, so all returns become one."""
    exits = [block for block in function.blocks if not block.successors]
    if len(exits) < 2:
        return
    type, final = function.return_type, Builder(function.add_block("return"))
    values = [(block.terminator.args[0] if block.terminator.args else Poison(type), block) for block in exits]
    final.ret(*([] if type is VOID else [final.phi(type, values)]))
    for block in exits:
        block.terminator.erase()
        Builder(block).jump(final.block)


def make_reducible(function: Function) -> None:
    """Gives each cycle with several entries a header, which sends each lane on to the entry that it wanted."""
    while edges := _edges_into_irreducible_cycle(function):
        funnel(edges)


def _edges_into_irreducible_cycle(function: Function) -> list[Edge]:
    tree = Dominators(function.blocks[0], lambda block: block.successors)
    index = {block: number for number, block in enumerate(tree.order)}
    retreating = ((block, each) for block in tree.order for each in block.successors if index[each] <= index[block])
    entry = next((target for source, target in retreating if not tree.dominates(target, source)), None)
    if entry is None:
        return []
    above, predecessors = tree.idom[entry], function.predecessors()

    def below(blocks: Iterable[Block]) -> list[Block]:
        return [block for block in blocks if block is not above and tree.dominates(above, block)]

    forward, _ = depth_first(entry, lambda block: below(block.successors))
    cycle, _ = depth_first(entry, lambda block: [each for each in predecessors[block] if each in forward])
    entries = [block for block in cycle if any(source not in cycle for source in predecessors[block])]
    return [(source, block) for block in entries for source in predecessors[block]]


def add_preheaders_and_latches(function: Function) -> None:
    nest = loop_nest(function)
    for loop in nest.loops:
        sources = nest.predecessors[loop.header]
        entering = [(source, loop.header) for source in sources if not nest.contains(loop, source)]
        returning = [(source, loop.header) for source in sources if nest.contains(loop, source)]
        if len(entering) > 1:
            funnel(entering)
        elif len(entering[0][0].successors) > 1:
            split_edge(entering[0])
        # A latch inside an inner loop would leave that loop and go round this one by a single edge.
        if len(returning) > 1:
            funnel(returning)
        elif nest.loop_of[returning[0][0]] is not loop:
            split_edge(returning[0])


def close_loops(nest: LoopNest[Block]) -> list[Instruction]:
    """Makes each value that leaves a loop pass through a phi, and returns those phis."""
    made = []
    for loop in nest.loops:
        for block in nest.nodes(loop):
            if nest.loop_of[block] is loop:
                for instruction in block:
                    made += _close(instruction, loop, nest)
    return made


def _close(value: Instruction, loop: Loop[Block], nest: LoopNest[Block]) -> list[Instruction]:
    phis: dict[Block, Instruction] = {}
    unfilled: list[Block] = []

    def reaching(block: Block) -> Instruction:
        if nest.contains(loop, block):
            return value
        while not nest.contains(loop, nest.dominators.idom[block]):
            block = nest.dominators.idom[block]
        if block not in phis:
            phis[block] = Builder(block).phi(value.type, name=value.name)
            unfilled.append(block)
        return phis[block]

    for user, position in list(value.uses):
        block = user.targets[position] if user.op == "phi" else user.block
        if block is not None and not nest.contains(loop, block):
            user.set_arg(position, reaching(block))
    while unfilled:
        block = unfilled.pop()
        phis[block].set_incoming((reaching(source), source) for source in nest.predecessors[block])
    return list(phis.values())
