"""The machine IR for each operation of `graph.pseudos`. Each function returns its node's results."""

from collections.abc import Callable, Iterable, Sequence

from wavecc.abi.convention import callee_saved
from wavecc.emit import cross_lane
from wavecc.emit.division import refine_quotient
from wavecc.emit.emitter import Emitter
from wavecc.emit.inline_asm import emit_inline_asm
from wavecc.graph.graph import Region
from wavecc.graph.nodes import Node
from wavecc.graph.pseudos import Call
from wavecc.isa.registers import AGPRS
from wavecc.mir import pseudo
from wavecc.mir.model import Instruction
from wavecc.mir.operands import (
    FRAME_POINTER,
    M0,
    RETURN_ADDRESS,
    STACK_POINTER,
    V0,
    VCC,
    Const,
    Keyword,
    Operand,
    Reg,
    Wait,
    physical,
)


def emit_region(emitter: Emitter, region: Region) -> None:
    emitter.start_block(region.block)
    for node in region.nodes:
        if node.op in _EMITTERS:
            emitter.results[node] = _EMITTERS[node.op](emitter, node) or ()
        elif node.op == "machine" and (node.effect or node.detail.opcode.defs):
            emitter.results[node] = emitter.emit_instruction(node)


def _branch(emitter: Emitter, node: Node) -> None:
    test, (if_true, if_false, is_divergent) = node.args[0], node.detail
    if test.op == "scc":
        emitter.set_scc(test)
        emitter.add(pseudo.branch_scc(if_true, if_false))
    else:
        emitter.add(pseudo.branch(emitter.register(test, "s"), if_true, if_false, is_divergent))


def _in_registers(emitter: Emitter, nodes: Sequence[Node], numbers: Iterable[int]) -> list[Operand]:
    return [emitter.fixed(node, number) for node, number in zip(nodes, numbers, strict=True)]


def _return(emitter: Emitter, node: Node) -> None:
    values = _in_registers(emitter, node.args, node.detail)
    if not emitter.function.is_entry:
        values.append(emitter.live_ins.register(RETURN_ADDRESS, 2).fixed(RETURN_ADDRESS))
    emitter.add(pseudo.return_(values))


def _tail_call(emitter: Emitter, node: Node) -> None:
    _return(emitter, node)
    emitter.block.instructions[-1].modifiers = {"tail_call": True}


def _read_register(emitter: Emitter, node: Node) -> list[Reg]:
    result = emitter.function.new_register("s", emitter.size(node))
    emitter.add(emitter.function.make(f"s_mov_b{node.width}", [result], physical(node.detail, result.size)))
    return [result]


def _move_stack_pointer(emitter: Emitter, node: Node) -> None:
    """The `use` has an effect, so the wave skips both where no lane is active."""
    value = emitter.function.new_register("s")
    emitter.add(pseudo.copy(value, emitter.operand(node.args[0])))
    emitter.add(emitter.function.make("s_mov_b32", [physical(STACK_POINTER)], value))
    emitter.add(Instruction(pseudo.USE, [], [physical(STACK_POINTER)]))


def _rounded(emitter: Emitter, node: Node) -> list[Reg]:
    name, mode, is_float, attribute, is_high = node.detail
    function, field = emitter.function, Keyword(f"hwreg(HW_REG_MODE, {0 if is_float else 2}, 2)")
    uses: list[Operand] = [emitter.register(each, "v") for each in node.args[: len(node.args) - bool(attribute)]]
    if attribute:
        uses = [uses[0], Keyword(attribute), *uses[1:], emitter.register(node.args[-1], "s").fixed(M0)]
    result = function.new_register("v")
    emitter.add(function.make("s_setreg_imm32_b32", [], field, Const(mode)))
    emitter.add(function.make(name, [result], *uses, high=is_high))
    emitter.add(function.make("s_setreg_imm32_b32", [], field, Const(0)))
    return [result]


def _copy_out(emitter: Emitter, node: Node) -> None:
    emitter.add(pseudo.copy(physical(node.detail[0], emitter.size(node.args[0])), emitter.operand(node.args[0])))


def _use(emitter: Emitter, node: Node) -> None:
    emitter.add(Instruction(pseudo.USE, [], list(map(emitter.operand, node.args))))


def _end_program(emitter: Emitter, node: Node) -> None:
    _use(emitter, node)
    emitter.add(emitter.function.make("s_endpgm", []))
    emitter.add(pseudo.unreachable())


def _call(emitter: Emitter, node: Node) -> list[Reg]:
    call: Call = node.detail
    target = emitter.target
    kept = callee_saved(call.convention) | {STACK_POINTER, FRAME_POINTER, *range(0 if target.flat_scratch else 4)}
    sgprs, vgprs = call.reach or (target.sgpr_count, target.vgpr_count)
    clobbers = frozenset([*range(sgprs), *range(V0, V0 + vgprs), VCC, VCC + 1, M0]) - kept
    if target.has("mai-insts"):
        clobbers |= set(range(AGPRS.first, AGPRS.first + AGPRS.size)) - (kept if target.has("gfx90a-insts") else set())
    received = [emitter.function.new_register("v") for _ in call.results]
    defs = [register.fixed(number) for register, number in zip(received, call.results, strict=True)]
    callee, uses = emitter.register(node.args[0], "s"), _in_registers(emitter, node.args[1:], call.arguments)
    emitter.add(pseudo.call(defs, callee, uses, clobbers | {RETURN_ADDRESS, RETURN_ADDRESS + 1}))
    return received


def _phi_input(emitter: Emitter, node: Node) -> None:
    phi: Instruction = node.detail
    value = node.args[0]
    phi.uses.append(emitter.register(value, phi.defs[0].bank) if value.op == "concat" else emitter.operand(value))
    phi.blocks = [*phi.blocks, emitter.block]


def _restrict_exec(emitter: Emitter, node: Node) -> None:
    function = emitter.function
    emitter.add(function.make("s_and_{mask}", [function.exec], function.exec, emitter.operand(node.args[0])))


def _trap_with_queue(emitter: Emitter, node: Node) -> None:
    emitter.add(emitter.function.make("s_trap", [], Const(node.detail), emitter.register(node.args[0], "s").fixed(0)))


def _copy_to_sgprs(emitter: Emitter, node: Node) -> list[Reg]:
    result = emitter.function.new_register("s", emitter.size(node), is_mask=node.width == 1)
    emitter.add(pseudo.copy(result, emitter.operand(node.args[0])))
    return [result]


def _live_lanes(emitter: Emitter, node: Node) -> list[Reg]:
    lanes, quads = emitter.function.new_mask(), emitter.function.new_mask()
    emitter.add(Instruction(pseudo.LIVE_LANES, [lanes], []))
    emitter.add(emitter.function.make("s_wqm_{mask}", [quads], lanes))
    return [quads if node.detail else lanes]


def _pc_relative(emitter: Emitter, node: Node) -> list[Reg]:
    result = emitter.function.new_register("s", 2)
    emitter.add(pseudo.pc_relative(result, node.detail._replace(half="lo"), node.detail._replace(half="hi")))
    return [result]


_EMITTERS: dict[str, Callable[[Emitter, Node], Sequence[Operand] | None]] = {
    "jump": lambda emitter, node: emitter.add(pseudo.jump(node.detail)),
    "conditional_jump": _branch,
    "unreachable": lambda emitter, node: emitter.add(pseudo.unreachable()),
    "return": _return,
    "call": _call,
    "tail_call": _tail_call,
    "read_register": _read_register,
    "move_stack_pointer": _move_stack_pointer,
    "rounded": _rounded,
    "inline_asm": emit_inline_asm,
    "copy_out": _copy_out,
    "use": _use,
    "end_program": _end_program,
    "phi_input": _phi_input,
    "restrict_exec": _restrict_exec,
    "keep_order": lambda emitter, node: emitter.add(pseudo.wait(())),
    "wait_for_memory": lambda emitter, node: emitter.add(pseudo.wait(node.detail)),
    "explicit_wait": lambda emitter, node: emitter.add(
        emitter.function.make(node.detail[0], [], Wait(node.detail[1:]))
    ),
    "demote": lambda emitter, node: emitter.add(Instruction(pseudo.DEMOTE, [], [emitter.register(node.args[0], "s")])),
    "live_lanes": _live_lanes,
    "dpp_move": cross_lane.dpp_move,
    "lane_swap": cross_lane.lane_swap,
    "set_inactive": cross_lane.set_inactive,
    "whole_wave": cross_lane.whole_wave,
    "matrix_product": cross_lane.matrix_product,
    "trap_with_queue": _trap_with_queue,
    "copy_to_vgprs": lambda emitter, node: [emitter.register(node.args[0], "v")],
    "copy_to_sgprs": _copy_to_sgprs,
    "read_mask": _copy_to_sgprs,
    "pc_relative": _pc_relative,
    "refine_quotient": refine_quotient,
}
