"""The machine scheduler, which serves both selectors.

It moves code between blocks, starts from an order that needs few registers, takes the budget of that order's occupancy,
and runs instructions early only while the budget holds. So it never causes a spill.
"""

from wavecc.abi.convention import SHADERS
from wavecc.isa.registers import SGPRS, VGPRS
from wavecc.mir.model import Block, Function
from wavecc.regalloc.dead_code import remove_dead_code
from wavecc.regalloc.limits import register_limits, vgpr_budget
from wavecc.regalloc.liveness import live_at_edges
from wavecc.regalloc.schedule.dependences import regions_of
from wavecc.regalloc.schedule.early_loads import EarlyLoads
from wavecc.regalloc.schedule.hoisting import hide_latency
from wavecc.regalloc.schedule.invariants import hoist_invariants
from wavecc.regalloc.schedule.outline import Outline
from wavecc.regalloc.schedule.pressure import VECTOR, lower_pressure, peak
from wavecc.regalloc.schedule.recomputing import recompute

# Tuples leave gaps between them, so a count of live dwords needs about this share more registers.
_SLACK = 12
_SCALAR_SLACK = 4
_LOADS_IN_FLIGHT = 8


def schedule(function: Function, least: int = 0, spare: int = 0) -> int:
    """Returns the budget of VGPRs, which is at `least` this many. Of those, `spare` more than usual are left alone."""
    live_out = _move_between_blocks(function, least, spare)
    regions = {block: regions_of(function, block, live_out[block]) for block in function.blocks}
    everything = [region for each in regions.values() for region in each]
    needed = least_budget = vgpr_budget(function, least)
    for region in sorted(everything, key=lambda region: -peak(region)):
        if peak(region) > needed - needed // _SLACK:
            lower_pressure(region)
            # Once a wave is lost, the loads get room to overlap, which is worth more than the next wave.
            loads = sum(len(unit.writes) for unit in region.units if unit.instructions[-1].opcode.unit == "vmem")
            room = min(loads, _LOADS_IN_FLIGHT) if peak(region) > least_budget else 0
            needed = max(needed, vgpr_budget(function, peak(region) + room))
    vgprs = min(needed, register_limits(function)[VGPRS])
    budget = _ceiling(function, vgprs, spare)
    for block, parts in regions.items():
        block.instructions = [
            each for part in parts for unit in hide_latency(part, budget) for each in unit.instructions
        ]
    return vgprs


def _ceiling(function: Function, vgprs: int, spare: int) -> tuple[int, int]:
    """How many dwords may be live, of the wave and of each lane."""
    limits = register_limits(function)
    vgprs = min(vgprs, limits[VGPRS])
    sgprs = sum(number not in function.callee_saved for number in range(limits[SGPRS]))  # the others cost a spill
    return sgprs - sgprs // _SCALAR_SLACK, vgprs - vgprs // _SLACK - spare


def _move_between_blocks(function: Function, least: int, spare: int) -> dict[Block, set[int]]:
    """Returns what is then live at the end of each block. A shader's helper lanes tie its values to their places."""
    live_out = live_at_edges(function)[1]
    if function.convention in SHADERS or function.whole_wave_vgprs:
        return live_out
    outline = Outline(function, live_out)
    recompute(outline, _ceiling(function, vgpr_budget(function, least), spare))
    if outline.apply():
        remove_dead_code(function)
        outline = Outline(function, live_out := live_at_edges(function)[1])
    # No order within blocks can do with fewer registers than are live between them.
    unavoidable = max(outline.pressure[VECTOR][span.start] for span in outline.spans.values())
    ceiling = _ceiling(function, vgpr_budget(function, max(least, unavoidable)), spare)
    hoist_invariants(outline, ceiling)
    if function.is_entry:
        EarlyLoads(outline, ceiling).run()
    return live_at_edges(function)[1] if outline.apply() else live_out
