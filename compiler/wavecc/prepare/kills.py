"""llvm.amdgcn.kill as control flow: killed lanes wait at the end of the shader, and are switched off there."""

from wavecc.abi.convention import SHADERS
from wavecc.errors import UnsupportedError
from wavecc.ir.builder import Builder
from wavecc.ir.constants import FALSE, TRUE, Poison, zero
from wavecc.ir.instructions import Block
from wavecc.ir.module import Function
from wavecc.ir.types import I64, VOID
from wavecc.ir.values import Value
from wavecc.prepare.editor import Editor


def expand_kills(function: Function) -> None:
    for demotion in [each for each in function.instructions() if each.op == "amdgcn_wqm_demote"]:
        # A quad of nothing but helpers is needed no longer, and might never leave a loop.
        after = Builder(demotion.block or function.blocks[0], demotion.next)
        after.emit("amdgcn_kill", VOID, after.emit("amdgcn_live_mask_of_quads", TRUE.type))
    kills = [each for each in function.instructions() if each.op == "amdgcn_kill"]
    if not kills:
        return
    if function.calling_convention not in SHADERS:
        raise UnsupportedError("llvm.amdgcn.kill outside a shader")
    if function.calling_convention == "amdgpu_gs" and any("sendmsg" in each.op for each in function.instructions()):
        # The hardware waits for a geometry shader's messages even from a wave with no lane left.
        if len(function.blocks) > 1:
            raise UnsupportedError("llvm.amdgcn.kill in a geometry shader with branches and messages")
        for kill in kills:
            kill.op = "keep_lanes"
        return
    end = Block(function, "shader.end")
    arrivals: list[tuple[Value, Value, Block]] = []  # whether the lane lives, what it returns, and from where
    nothing = Poison(function.return_type)
    for kill in kills:
        editor = Editor(kill)
        editor.branch(kill.args[0], editor.split("kill.survived"), end)
        arrivals.append((FALSE, nothing, editor.block))
        editor.replace()
    for block in function.blocks:
        if (ret := block.terminator).op == "ret":
            arrivals.append((TRUE, ret.args[0] if ret.args else nothing, block))
            ret.erase()
            Builder(block).jump(end)
    function.blocks.append(end)
    builder = Builder(end)
    results = [builder.phi(nothing.type, (each[1:] for each in arrivals))] if nothing.type is not VOID else []
    lives = builder.phi(TRUE.type, (each[::2] for each in arrivals))
    survivors = builder.emit("amdgcn_ballot", I64, lives)
    stop, finish = function.add_block("shader.dead"), function.add_block("shader.return")
    builder.branch(builder.compare("icmp_eq", survivors, zero(I64)), stop, finish)
    Builder(stop).emit("end_dead_wave", VOID)
    Builder(stop).jump(finish)
    Builder(finish).emit("keep_lanes", VOID, lives)
    Builder(finish).ret(*results)
