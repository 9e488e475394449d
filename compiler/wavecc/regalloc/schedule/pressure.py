"""How many dwords are live along an order of a region, and an order that needs few."""

from collections import defaultdict
from itertools import accumulate

from wavecc.regalloc.schedule.dependences import Region, Unit, Value

SCALAR, VECTOR = False, True


def profile(region: Region, is_per_lane: bool) -> list[int]:
    """The count before each unit, and after the last."""
    position = {unit: index for index, unit in enumerate(region.units)}
    changes = [region.entering[is_per_lane], *[0] * len(region.units)]
    seen: set[Value] = set()
    for index, unit in enumerate(region.units, 1):
        for value in unit.writes:
            changes[index] += value.is_per_lane == is_per_lane and (value.outlives or bool(value.readers))
        for value in unit.reads:
            if value.is_per_lane == is_per_lane and not value.outlives and value not in seen:
                seen.add(value)
                changes[max(map(position.__getitem__, value.readers)) + 1] -= 1
    return list(accumulate(changes))


def peak(region: Region) -> int:
    """The most dwords of VGPRs that are live at once."""
    if region.peak is None:
        region.peak = max(profile(region, VECTOR))
    return region.peak


def lower_pressure(region: Region) -> None:
    """Takes the order of demand, if that needs fewer VGPRs than the one it has."""
    other = Region(_with_early_releases(_in_order_of_demand(region.units)), region.entering)
    if peak(other) < peak(region):
        region.units, region.peak = other.units, other.peak


def _in_order_of_demand(units: list[Unit]) -> list[Unit]:
    """Depth first from what nothing follows, so that each value is computed when it is first needed."""
    position = {unit: index for index, unit in enumerate(units)}
    depth: dict[Unit, int] = {}
    for unit in units:
        depth[unit] = 1 + max(map(depth.__getitem__, unit.earlier), default=0)
    followed = {other for unit in units for other in unit.earlier}
    roots = (unit for unit in reversed(units) if unit not in followed or "store" in unit.instructions[-1].opcode.traits)
    stack, order = [(unit, False) for unit in roots], dict[Unit, None]()
    while stack:
        unit, is_ready = stack.pop()
        if is_ready:
            order[unit] = None
        elif unit not in order:
            # The deepest operand goes first: the others would only wait for it.
            operands = sorted(unit.earlier, key=lambda each: (depth[each], -position[each]))
            stack += [(unit, True), *((each, False) for each in operands)]
    return list(order)


def _with_early_releases(units: list[Unit]) -> list[Unit]:
    """Runs each unit as soon as it frees as many dwords as it takes."""
    followers: defaultdict[Unit, list[Unit]] = defaultdict(list)
    for unit in units:
        for other in unit.earlier:
            followers[other].append(unit)
    waiting = {unit: len(unit.earlier) for unit in units}
    unread = {value: len(value.readers) for unit in units for value in unit.reads}
    order: dict[Unit, None] = {}

    def releases(unit: Unit) -> bool:
        freed = sum(value.is_per_lane and not value.outlives and unread[value] == 1 for value in unit.reads)
        return not waiting[unit] and freed >= max(1, sum(value.is_per_lane for value in unit.writes))

    for first in (*filter(releases, units), *units):
        work = [first]
        while work:
            if (unit := work.pop()) in order:
                continue
            order[unit], affected = None, list(followers[unit])
            for follower in affected:
                waiting[follower] -= 1
            for value in unit.reads:
                unread[value] -= 1
                affected += value.readers if unread[value] == 1 else ()
            work += (other for other in affected if other not in order and releases(other))
    return list(order)
