"""Changes to the edges of an IR function that keep its phis right."""

from collections.abc import Sequence

from wavecc.ir.builder import Builder
from wavecc.ir.constants import Poison, integer
from wavecc.ir.instructions import Block
from wavecc.ir.types import I1
from wavecc.ir.values import Value

Edge = tuple[Block, Block]


def drop_incoming(block: Block, source: Block) -> None:
    for phi in block.phis:
        phi.set_incoming(pair for pair in zip(phi.args, phi.targets, strict=True) if pair[1] is not source)


def replace_incoming(block: Block, old: Block, sources: Sequence[Block]) -> None:
    """What came to the block from `old` now comes from each of `sources`."""
    for phi in block.phis:
        pairs = list(zip(phi.args, phi.targets, strict=True))
        value = phi.args[phi.targets.index(old)]
        phi.set_incoming([*(pair for pair in pairs if pair[1] is not old), *((value, source) for source in sources)])


def jump_only(block: Block, target: Block) -> None:
    """Replaces the terminator by a jump to one of its targets."""
    for other in dict.fromkeys(block.successors):
        replace_incoming(other, block, [block] if other is target else [])
    block.terminator.erase()
    Builder(block).jump(target)


def retarget(edge: Edge, target: Block) -> None:
    branch = edge[0].terminator
    branch.targets = [target if each is edge[1] else each for each in branch.targets]


def split_edge(edge: Edge) -> Edge:
    """Puts an empty block on an edge, and returns the edge that leaves it."""
    source, target = edge
    middle = source.function.add_block()
    Builder(middle).jump(target)
    retarget(edge, middle)
    replace_incoming(target, source, [middle])
    return middle, target


def funnel(edges: Sequence[Edge]) -> None:
    """Leads the edges through one new block, from which each lane goes on to where its edge went."""
    function = edges[0][0].function
    target_of: dict[Block, Block] = {}
    for edge in edges:
        source, target = split_edge(edge) if edge[0] in target_of else edge
        target_of[source] = target
    block = hub = function.add_block()
    targets = list(dict.fromkeys(target_of.values()))
    for target in targets:
        _move_incoming(target, hub, block, target_of)
        if target is targets[-1]:
            Builder(block).jump(target)
        else:
            chosen = Builder(hub).phi(I1, ((integer(I1, to is target), source) for source, to in target_of.items()))
            following = function.add_block()
            Builder(block).branch(chosen, target, following)
            block = following
    for edge in target_of.items():
        retarget(edge, hub)


def _move_incoming(target: Block, hub: Block, last: Block, target_of: dict[Block, Block]) -> None:
    for phi in target.phis:
        incoming: dict[Block, Value] = dict(zip(phi.targets, phi.args, strict=True))
        moved = [
            (incoming.pop(source) if to is target else Poison(phi.type), source) for source, to in target_of.items()
        ]
        merged = Builder(hub).phi(phi.type, moved)
        phi.set_incoming([*((value, source) for source, value in incoming.items()), (merged, last)])
