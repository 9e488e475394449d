"""Constants and strings as text."""

import re

from wavecc.ir.constants import Aggregate, Const, Constant, ConstExpr, InlineAsm, Splat, Verbatim, is_zero
from wavecc.ir.float_text import float_text
from wavecc.ir.module import Global
from wavecc.ir.types import I1, I8, I32, ArrayType, FloatType, PointerType, StructType, VectorType, with_scalar
from wavecc.ir.values import FAST_MATH_FLAGS

FLAG_ORDER = (
    *("inbounds", "nusw", "nuw", "nsw", "exact", "disjoint", "nneg", "samesign", *FAST_MATH_FLAGS),
    *("inalloca", "swifterror", "atomic", "weak", "volatile", "sideeffect", "alignstack", "inteldialect", "unwind"),
)
TAIL_MARKERS = frozenset({"tail", "musttail", "notail"})
_ALL_FAST = " " + " ".join(FAST_MATH_FLAGS)


def flags_text(flags: frozenset[str]) -> str:
    """The flags that follow an opcode, each after a space."""
    if not flags:
        return ""
    words = [flag for flag in FLAG_ORDER if flag in flags] + [flag for flag in flags if flag.startswith("inrange")]
    return "".join(f" {word}" for word in words).replace(_ALL_FAST, " fast")


def escape(data: bytes) -> str:
    printable = re.sub(rb"[^ !#-~]", lambda match: b"\\%02X" % match[0][0], data.replace(b"\\", b"\\\\"))
    return printable.decode()


def unescape(text: str) -> bytes:
    return re.sub(rb"\\([0-9A-Fa-f]{2}|\\)", _unescaped_byte, text.encode())


def _unescaped_byte(match: re.Match[bytes]) -> bytes:
    return b"\\" if match[1] == b"\\" else bytes([int(match[1], 16)])


def constant_text(constant: Constant) -> str:
    """The constant without its type."""
    if isinstance(constant, Const):
        return _scalar_text(constant)
    if isinstance(constant, Global):
        return f"@{constant.name}"
    if isinstance(constant, Aggregate | Splat):
        return _vector_text(constant) if isinstance(constant.type, VectorType) else _aggregate_text(constant)
    if isinstance(constant, ConstExpr):
        return _expression_text(constant)
    if isinstance(constant, InlineAsm):
        template = escape(constant.template.encode(errors="surrogateescape"))
        return f'asm{flags_text(constant.flags)} "{template}", "{constant.constraints}"'
    return constant.text if isinstance(constant, Verbatim) else constant.op


def members_text(constant: Constant) -> str:
    return ", ".join([f"{member.type.text} {constant_text(member)}" for member in constant.args])


def _scalar_text(constant: Const) -> str:
    if constant.type is I1:
        return "true" if constant.bits else "false"
    if isinstance(constant.type, FloatType):
        return float_text(constant.type, constant.bits)
    return "null" if isinstance(constant.type, PointerType) else str(constant.signed)


def _vector_text(vector: Constant) -> str:
    if is_zero(vector):
        return "zeroinitializer"
    first = vector.args[0]
    if isinstance(first, Const) and vector.args.count(first) == len(vector.args):
        return f"splat ({first.type} {_scalar_text(first)})"
    if isinstance(vector, Aggregate):
        return f"<{members_text(vector)}>"
    inserted = f"insertelement ({vector.type} poison, {members_text(vector)}, i64 0)"
    mask = f"{with_scalar(vector.type, I32)} zeroinitializer"
    return f"shufflevector ({vector.type} {inserted}, {vector.type} poison, {mask})"


def _aggregate_text(constant: Constant) -> str:
    if isinstance(constant.type, StructType):
        body = f"{{ {members_text(constant)} }}"
        return f"<{body}>" if constant.type.packed else body
    assert isinstance(constant.type, ArrayType)
    if constant.type.element is I8:
        data = bytes(member.bits for member in constant.args if isinstance(member, Const))
        if len(data) == len(constant.args):
            return f'c"{escape(data)}"'
    return f"[{members_text(constant)}]"


def _expression_text(expression: ConstExpr) -> str:
    operands = members_text(expression)
    if expression.source_type is not None:
        operands = f"{expression.source_type}, {operands}"
    elif len(expression.args) == 1:
        operands += f" to {expression.type}"
    return f"{expression.op}{flags_text(expression.flags)} ({operands})"
