"""The lanes of a shader that are dead or only helpers, and the operations that `prepare.kills` leaves."""

from functools import partial

from wavecc.graph.deferred import instruction
from wavecc.graph.nodes import WRITES
from wavecc.ir.instructions import Instruction
from wavecc.translate.translator import Elements, Handler, Translator


def _keep_lanes(t: Translator, call: Instruction) -> None:
    t.g.pseudo("restrict_exec", t.node(call.args[0]))


def _end_dead_wave(t: Translator, call: Instruction) -> None:
    """The hardware waits for one last export from every wave of a pixel shader. From GFX10, only if it has any."""
    g, machine = t.g, t.context.machine
    g.pseudo("restrict_exec", g.const(0, 1))
    has_color = machine.attributes.get("amdgpu-color-export", "1") != "0"
    has_depth = machine.attributes.get("amdgpu-depth-export", "0") != "0"
    if (
        machine.convention == "amdgpu_ps"
        and g.has("exp")
        and (has_color or has_depth or not g.has("primitive-exports"))
    ):
        is_old = g.has("legacy-exports")
        target = "null" if is_old else "mrt0" if has_color else "mrtz"
        instruction(g, "exp", target, *["off"] * 4, effect=WRITES, done=True, vm=is_old)
    instruction(g, "s_endpgm", effect=WRITES)


def _demote(t: Translator, call: Instruction) -> None:
    t.g.pseudo("demote", t.node(call.args[0]))


def _live_lanes(in_quads: bool, t: Translator, call: Instruction) -> Elements:
    return [t.g.pseudo("live_lanes", width=1, detail=in_quads)]


HANDLERS: dict[str, Handler] = {
    "keep_lanes": _keep_lanes,
    "end_dead_wave": _end_dead_wave,
    "amdgcn_wqm_demote": _demote,
    **dict.fromkeys(("amdgcn_ps_live", "amdgcn_live_mask"), partial(_live_lanes, False)),
    "amdgcn_live_mask_of_quads": partial(_live_lanes, True),
}
