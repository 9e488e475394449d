"""What a function does to the stack, which decides its frame before any code is selected."""

from wavecc.abi import inputs
from wavecc.abi.convention import Convention, is_entry, parameters_of
from wavecc.analysis.cfg.dominators import depth_first
from wavecc.analysis.effects import parameter_attribute, result_attribute
from wavecc.ir.attributes import NO_ATTRIBUTES
from wavecc.ir.constants import Const
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.isa.processors import Target

_PLAIN_CONVENTIONS = ("", "ccc", "fastcc")


def is_dynamic_alloca(alloca: Instruction) -> bool:
    """Whether its size is not known, or it may run more than once."""
    home = alloca.block
    if not isinstance(alloca.args[0], Const):
        return True
    if home is None or home is alloca.function.blocks[0]:
        return False
    return any(home in block.successors for block in depth_first(home, lambda block: block.successors)[1])


def has_dynamic_stack(function: Function) -> bool:
    return any(
        each.op in ("stacksave", "stackrestore") or (each.op == "alloca" and is_dynamic_alloca(each))
        for each in function.instructions()
    )


def tail_call(function: Function, target: Target) -> Instruction | None:
    """The call that can be a jump: it ends the function's one exit, and passes everything in registers."""
    ret = next((block.terminator for block in function.blocks if block.terminator.op == "ret"), None)
    call = ret and ret.previous
    if not ret or not call or call.op != "call" or call.flags.isdisjoint(("tail", "musttail")) or is_entry(function):
        return None
    if function.attributes.get("disable-tail-calls") == "true" and "musttail" not in call.flags:
        return None
    conventions = {call.calling_convention, function.calling_convention}
    if call not in inputs.calls(function) or not conventions.issubset(_PLAIN_CONVENTIONS):
        return None
    extensions = (name for name in ("signext", "zeroext") if name in function.return_attributes)
    if ret.args and (ret.args[0] is not call or any(result_attribute(call, name) is None for name in extensions)):
        return None
    convention = Convention("", target, function.module.layout, widens_halves=True)
    attributes = call.arg_attributes or [NO_ATTRIBUTES] * len(call.args)
    signature = [(arg.type, own) for arg, own in zip(call.args, attributes, strict=True)]
    convention.arguments(parameters_of(signature, function.module, False), range(30))
    copies = any(parameter_attribute(call, index, "byval") is not None for index in range(len(call.args)))
    return None if convention.stack_bytes or copies or convention.results(call.type) is None else call
