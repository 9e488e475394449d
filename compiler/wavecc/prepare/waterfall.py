"""Loops over the distinct values of an operand that must be in SGPRs but differs between lanes."""

import re

from wavecc.flow.prepare import find_divergence, reshape
from wavecc.ir.constants import TRUE, InlineAsm, Poison, integer
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.ir.types import I32, VOID, VectorType
from wavecc.ir.values import Value
from wavecc.isa.processors import Target
from wavecc.prepare.divergence import divergence_sources
from wavecc.prepare.editor import Editor

_DESCRIPTORS = re.compile(r"<[48] x i32>|ptr addrspace\(8\)")


def add_waterfalls(function: Function, target: Target, optimize: bool) -> None:
    if not any(map(_scalar_positions, function.instructions())):
        return
    # A branch can make an operand differ too, and only the canonical graph shows which.
    reshape(function, optimize)
    is_divergent = find_divergence(function, divergence_sources(function, target)).is_divergent
    for instruction in reversed(list(function.instructions())):
        if chosen := [at for at in _scalar_positions(instruction) if is_divergent(_operand(instruction, at))]:
            _loop(instruction, chosen)


def _scalar_positions(instruction: Instruction) -> list[int]:
    op, count = instruction.op, len(instruction.args)
    if op == "call":
        return [] if isinstance(instruction.callee, InlineAsm | Function) else [~0]
    if op == "amdgcn_s_buffer_load":
        return [0]
    data = ("_store" in op) + ("_atomic_" in op and not op.endswith("_load")) + ("_cmpswap" in op)
    if op.startswith("amdgcn_image_"):
        return [at for at in range(data, count) if _DESCRIPTORS.fullmatch(str(instruction.args[at].type))]
    if op.startswith(("amdgcn_raw_", "amdgcn_struct_")) and "buffer_" in op:
        return [data, count - 2 - ("tbuffer" in op or op.endswith("_lds"))]  # the descriptor and the scalar offset
    return []


def _operand(instruction: Instruction, position: int) -> Value:
    return instruction.args[position] if position >= 0 else instruction.side_args[~position]


def _loop(instruction: Instruction, positions: list[int]) -> None:
    """Each round serves the lanes that agree with the first active one."""
    editor = Editor(instruction)
    done = editor.split("waterfall.done")
    latch, body, header = (editor.new_block(f"waterfall.{name}") for name in ("next", "run", "pick"))
    editor.jump(header)
    editor.move_to(header)
    agrees: Value = TRUE
    for position in positions:
        operand = _operand(instruction, position)
        dwords = editor.reinterpret(operand, VectorType(editor.layout.size_in_bits(operand.type) // 32, I32))
        first = editor.emit("amdgcn_readfirstlane", dwords.type, dwords)
        for index in range(editor.layout.size_in_bits(dwords.type) // 32):
            own, wanted = (editor.emit("extractelement", I32, each, integer(I32, index)) for each in (dwords, first))
            agrees = editor.binary("and", editor.compare("icmp_eq", own, wanted), agrees)
        instruction.set_arg(position, editor.reinterpret(first, operand.type))
    editor.branch(agrees, body, latch)
    instruction.unlink()
    body.insert(instruction)
    editor.block = body
    editor.jump(latch)
    editor.move_to(latch)
    if instruction.type is not VOID:
        result = editor.phi(instruction.type)
        instruction.replace_all_uses(result)
        result.set_incoming([(instruction, body), (Poison(instruction.type), header)])
    editor.branch(agrees, done, header)
