"""The machine scheduler, which serves both selectors.

It starts from an order that needs few registers, takes the budget that keeps that order's occupancy, and then runs
instructions early only while the budget holds. So it never costs a wave, and never causes a spill.
"""

from wavecc.isa.registers import SGPRS, VGPRS
from wavecc.mir.model import Function
from wavecc.regalloc.limits import register_limits, vgpr_budget
from wavecc.regalloc.liveness import live_at_edges
from wavecc.regalloc.schedule.dependences import regions_of
from wavecc.regalloc.schedule.hoisting import hide_latency
from wavecc.regalloc.schedule.pressure import lower_pressure, peak

# Tuples leave gaps between them, so a count of live dwords needs about this share more registers.
_SLACK = 12
_SCALAR_SLACK = 4


def schedule(function: Function, least: int = 0, spare: int = 0) -> int:
    """Returns the budget of VGPRs, which is at `least` this many. Of those, `spare` more than usual are left alone."""
    _, live_out = live_at_edges(function)
    regions = {block: regions_of(function, block, live_out[block]) for block in function.blocks}
    everything = [region for each in regions.values() for region in each]
    needed = vgpr_budget(function, least)
    for region in sorted(everything, key=lambda region: -peak(region)):
        if peak(region) > needed - needed // _SLACK:
            lower_pressure(region)
            needed = max(needed, vgpr_budget(function, peak(region)))
    limits = register_limits(function)
    vgprs = min(needed, limits[VGPRS])
    budget = limits[SGPRS] - limits[SGPRS] // _SCALAR_SLACK, vgprs - vgprs // _SLACK - spare
    for block, parts in regions.items():
        block.instructions = [
            each for part in parts for unit in hide_latency(part, budget) for each in unit.instructions
        ]
    return vgprs
