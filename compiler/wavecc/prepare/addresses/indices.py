"""Shows what an index is, where the optimizer's spelling or its ignorance of launches hides that."""

from wavecc.abi.inputs import HIDDEN_ARGUMENTS
from wavecc.analysis.pattern_match import constant_bits
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.ir.types import I16, I32, I64
from wavecc.ir.values import Value
from wavecc.prepare.addresses.linear import Expander
from wavecc.prepare.editor import Editor
from wavecc.simplify.dce import erase_dead


def narrow_indices(function: Function) -> None:
    """`ashr (shl x, 32), n` scales the low half of x, so the high half need not be computed, or kept."""
    halves: dict[Value, Value] = {}
    for shift in list(function.instructions()):
        if (
            shift.op != "ashr"
            or shift.type is not I64
            or not isinstance(raised := shift.args[0], Instruction)
            or raised.op != "shl"
        ):
            continue
        (wide, left), right = raised.args, constant_bits(shift.args[1])
        if constant_bits(left) == 32 and right is not None and right <= 32 and isinstance(wide, Instruction):
            if wide not in halves:
                halves[wide] = _low_half(wide)
            editor = Editor(shift)
            editor.replace(editor.with_number("shl", editor.emit("sext", I64, halves[wide]), 32 - right))
            erase_dead([raised])


def _low_half(wide: Instruction) -> Value:
    following = wide.next
    while following and following.op == "phi":
        following = following.next
    assert following is not None
    half = Editor(following).emit("trunc", I32, wide)
    for user in wide.users:
        if user.op == "trunc" and user.type is I32 and user is not half:
            Editor(user).replace(half)
    return half


def mark_global_ids(function: Function) -> None:
    """`group * size + item` cannot wrap, since a dispatch packet gives the size of its grid in 32 bits."""
    for item in function.instructions():
        if item.op.startswith("amdgcn_workitem_id_"):
            for user in item.users:
                if user.op == "add" and any(_is_group_start(each, item.op[-1], function) for each in user.args):
                    user.flags |= {"nuw"}


def _is_group_start(product: Value, axis: str, function: Function) -> bool:
    factors = {each.op: each for each in product.args} if product.op == "mul" else {}
    if factors.keys() != {"zext", f"amdgcn_workgroup_id_{axis}"}:
        return False
    size = factors["zext"].args[0]
    if size.op != "load" or size.type is not I16:
        return False
    root, terms, offset = Expander(function.module.layout).address(size.args[0])
    return root.op == "amdgcn_implicitarg_ptr" and not terms and offset == HIDDEN_ARGUMENTS[f"group_size_{axis}"][0]
