"""Variable arguments travel in the caller's frame, each at a multiple of four bytes. A flat pointer to them comes last.

Also `callbr`, whose assembly cannot name its labels here.
"""

from wavecc.abi.inputs import is_variadic_call
from wavecc.abi.spaces import PRIVATE
from wavecc.errors import UnsupportedError
from wavecc.flow.edges import replace_incoming
from wavecc.ir.attributes import NO_ATTRIBUTES
from wavecc.ir.builder import Builder
from wavecc.ir.constants import integer
from wavecc.ir.instructions import Argument, Instruction
from wavecc.ir.layout import align_up
from wavecc.ir.module import Function
from wavecc.ir.types import I8, I32, PTR, FunctionType, PointerType
from wavecc.ir.values import Value
from wavecc.prepare.editor import Editor

_SLOT = 4


def expand_calls(function: Function) -> None:
    if function.value_type.variadic:
        function.arguments.append(Argument(PTR, "varargs", len(function.arguments)))
    for each in function.instructions():
        if each.op in ("va_start", "va_copy", "va_arg", "va_end"):
            _use_list(Editor(each), function.arguments[-1:])
        elif each.op in ("callbr", "invoke"):
            _fall_through(each)
        if is_variadic_call(each):
            _pack_arguments(Editor(each))


def _fall_through(call: Instruction) -> None:
    """Nothing unwinds on a GPU."""
    assert call.block is not None
    following, *others = call.targets
    for target in dict.fromkeys(others):
        replace_incoming(target, call.block, [call.block] * (target is following))
    call.op, call.targets = "call", []
    Builder(call.block).jump(following)


def _use_list(editor: Editor, start: list[Argument]) -> None:
    """A `va_list` is a pointer to the next argument."""
    use = editor.instruction
    result: Value | None = None
    if use.op == "va_arg":
        place = editor.load(PTR, use.args[0], _SLOT)
        result = editor.load(use.type, place, _SLOT)
        editor.store(editor.offset(place, align_up(editor.layout.alloc_size(use.type), _SLOT)), use.args[0], _SLOT)
    elif use.op != "va_end":
        editor.store(start[0] if use.op == "va_start" else editor.load(PTR, use.args[1], _SLOT), use.args[0], _SLOT)
    editor.replace(result)


def _pack_arguments(editor: Editor) -> None:
    call = editor.instruction
    assert isinstance(call.source_type, FunctionType)
    fixed, entry = call.source_type.parameters, call.function.blocks[0]
    if isinstance(call.callee, Function) and call.callee.name == "printf" and call.callee.is_declaration:
        raise UnsupportedError("a call to printf that the front end has not lowered")
    if "musttail" in call.flags or any(
        "byval" in each or "byref" in each for each in call.arg_attributes[len(fixed) :]
    ):
        raise UnsupportedError("variable arguments that are forwarded, or copied from memory")
    frame = Builder(entry, entry.first).emit("alloca", PointerType(PRIVATE), integer(I32, 0))
    size = 0
    for value in call.args[len(fixed) :]:
        editor.store(value, editor.offset(frame, size), _SLOT)
        size += align_up(editor.layout.alloc_size(value.type), _SLOT)
    frame.source_type, frame.align = I8, _SLOT
    frame.set_arg(0, integer(I32, size))
    call.set_args([*call.args[: len(fixed)], editor.emit("addrspacecast", PTR, frame)])
    call.arg_attributes = [*call.arg_attributes[: len(fixed)], NO_ATTRIBUTES]
    call.source_type, call.flags = FunctionType(call.type, (*fixed, PTR), False), call.flags - {"tail"}
