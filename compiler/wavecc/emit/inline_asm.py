"""Gives the operands of inline assembly the registers that their constraints ask for."""

from wavecc.abi.asm_constraints import Constraint
from wavecc.emit.emitter import Emitter
from wavecc.errors import UnsupportedError
from wavecc.graph.nodes import Node
from wavecc.graph.pseudos import InlineAssembly
from wavecc.ir.integers import signed
from wavecc.mir import pseudo
from wavecc.mir.operands import Const, Operand, Reg, Undef


def emit_inline_asm(emitter: Emitter, node: Node) -> list[Reg]:
    asm: InlineAssembly = node.detail
    made = [_new_register(emitter, *pair) for pair in zip(asm.results, asm.widths, strict=True)]
    defs = [
        new if each.register is None else new.fixed(each.register) for new, each in zip(made, asm.results, strict=True)
    ]
    uses = [_input(emitter, *pair) for pair in zip(node.args, asm.inputs, strict=True)]
    ties = [(each.tie, index) for index, each in enumerate(asm.inputs) if each.tie is not None]
    emitter.add(pseudo.inline_asm(asm.text, defs, uses, asm.clobbers, asm.early_clobber, ties))
    return [in_file(emitter, each, "v") if each.bank == "a" else each for each in made]


def in_file(emitter: Emitter, value: Reg, bank: str) -> Reg:
    """Values live in VGPRs, and visit AGPRs only for the instructions that need them there."""
    if not emitter.target.has("mai-insts"):
        raise UnsupportedError(f"{emitter.target.cpu} has no AGPRs")
    result = emitter.function.new_register(bank, value.size)
    emitter.add(pseudo.copy(result, value))
    return result


def _new_register(emitter: Emitter, constraint: Constraint, width: int) -> Reg:
    return emitter.function.new_mask() if width == 1 else emitter.function.new_register(constraint.bank, width // 32)


def _input(emitter: Emitter, value: Node, constraint: Constraint) -> Operand:
    if not constraint.bank:
        number = signed(value.width, value.known.ones)
        return Const(number if -16 <= number <= 64 else value.known.ones)
    if constraint.bank == "a":
        register = in_file(emitter, emitter.register(value, "v"), "a")
        return register if constraint.register is None else register.fixed(constraint.register)
    if constraint.register is None or isinstance(emitter.operand(value), Undef):
        register = emitter.register(value, constraint.bank)
        return register if constraint.register is None else register.fixed(constraint.register)
    return emitter.fixed(value, constraint.register)
