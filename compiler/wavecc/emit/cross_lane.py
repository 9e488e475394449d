"""The machine IR for operations that span lanes, whose operands must be in registers of their own."""

from wavecc.emit.emitter import Emitter
from wavecc.emit.inline_asm import in_file
from wavecc.graph.nodes import Node
from wavecc.graph.pseudos import MatrixProduct
from wavecc.mir import pseudo
from wavecc.mir.model import Instruction
from wavecc.mir.operands import Const, Mods, Operand, Reg


def dpp_move(emitter: Emitter, node: Node) -> list[Reg]:
    result, (value, old) = emitter.function.new_register("v"), node.args
    move = emitter.function.make("v_mov_b32", [result], emitter.register(value, "v"), emitter.register(old, "v"))
    move.modifiers = {"dpp": node.detail}
    emitter.add(move)
    return [result]


def lane_swap(emitter: Emitter, node: Node) -> list[Reg]:
    results = [emitter.function.new_register("v") for _ in node.args]
    emitter.add(emitter.function.make(node.detail, results, *(emitter.register(each, "v") for each in node.args[::-1])))
    return results


def set_inactive(emitter: Emitter, node: Node) -> list[Reg]:
    result = emitter.function.new_register("v")
    emitter.add(Instruction(pseudo.SET_INACTIVE, [result], [emitter.operand(each) for each in node.args]))
    return [result]


def whole_wave(emitter: Emitter, node: Node) -> list[Reg]:
    result = emitter.function.new_register(emitter.bank(node.args[0]))
    emitter.add(Instruction(pseudo.WHOLE_WAVE, [result], [emitter.operand(node.args[0])]))
    return [result]


def matrix_product(emitter: Emitter, node: Node) -> list[Reg]:
    """Only gfx908 needs the sum in AGPRs."""
    product: MatrixProduct = node.detail
    function, addend = emitter.function, node.args[2]
    bank = "a" if emitter.target.has("mai-insts") and not emitter.target.has("gfx90a-insts") else "v"
    uses: list[Operand] = [
        emitter.register(factor, "v")._replace(mods=Mods(neg=is_signed))
        for factor, is_signed in zip(node.args, product.are_signed or (False, False), strict=False)
    ]
    if len(node.args) > 3:
        uses += [emitter.register(node.args[3], "v"), emitter.register(addend, "v")]
    elif bank == "a":
        uses.append(in_file(emitter, emitter.register(addend, "v"), "a"))
    else:
        is_zero = all(part.bits == 0 for part in (addend.args if addend.op == "concat" else [addend]))
        keeps_halves = emitter.target.has("wmma-half-results")  # then the old value is part of the result
        uses.append(Const(0, emitter.size(addend)) if is_zero and not keeps_halves else emitter.register(addend, "v"))
    result = function.new_register(bank, emitter.size(node))
    emitter.add(function.make(product.name, [result], *uses, **dict(product.modifiers)))
    return [in_file(emitter, result, "v") if bank == "a" else result]
