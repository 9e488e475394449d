"""The operations that `prepare.kills` leaves at the end of a shader."""

from wavecc.graph.deferred import instruction
from wavecc.graph.nodes import WRITES
from wavecc.ir.instructions import Instruction
from wavecc.translate.translator import Handler, Translator


def _keep_lanes(t: Translator, call: Instruction) -> None:
    t.g.pseudo("restrict_exec", t.node(call.args[0]))


def _end_dead_wave(t: Translator, call: Instruction) -> None:
    """The hardware waits for one last export from every wave of a pixel shader."""
    g, generation = t.g, t.target.generation
    g.pseudo("restrict_exec", g.const(0, 1))
    if t.context.machine.convention == "amdgpu_ps":
        target = "null" if generation < 11 else "mrt0"
        instruction(g, "exp", target, *["off"] * 4, effect=WRITES, done=True, vm=generation < 11)
    instruction(g, "s_endpgm", effect=WRITES)


HANDLERS: dict[str, Handler] = {"keep_lanes": _keep_lanes, "end_dead_wave": _end_dead_wave}
