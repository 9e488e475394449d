"""Matrix products: CDNA's MFMA and RDNA's WMMA, and their sparse forms."""

import re

from wavecc.errors import UnsupportedError
from wavecc.graph.pseudos import MatrixProduct
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.ir.types import I1
from wavecc.isa.opcode import Opcode
from wavecc.translate.intrinsics.operands import bit_list, number
from wavecc.translate.translator import Elements, Handler, Translator

_FORMAT = r"(?:[xb]?f\d+|iu?\d+|fp8)"
# An intrinsic's family, its result's format, its rows, columns and depth, and its factors' formats.
_NAME = re.compile(rf"llvm\.amdgcn\.(\w+)\.({_FORMAT})\.(\d+)x(\d+)x(\d+)\.?({_FORMAT}(?:\.(?:fp8|bf8))?)")


def _opcode(t: Translator, call: Instruction, widths: list[int]) -> Opcode:
    """An MFMA whose result has more elements than its shape computes several blocks, and its name says how many."""
    if isinstance(call.callee, Function) and (named := _NAME.match(call.callee.name)):
        family, result, rows, columns, depth, factors = named.groups()
        blocks = len(t.element_widths(call.type)) * t.target.wave_size // (int(rows) * int(columns))
        shape = f"{rows}x{columns}x{depth}" + f"_{blocks}b" * (family == "mfma" and blocks > 1)
        opcode = t.g.opcodes.get(f"v_{family}_{result}_{shape}_{factors.replace('.', '_')}")
        if opcode and [32 * slot.size for slot in (*opcode.uses[:2], *opcode.defs)] == widths:
            return opcode
    raise UnsupportedError(f"intrinsic not supported on subtarget {t.target.cpu} in wave{t.target.wave_size}")


def _product(t: Translator, call: Instruction) -> Elements:
    """Operands of type i1 say whether a factor is signed, and last whether to clamp or to use the high halves."""
    signs = [0, 2] if call.args[0].type is I1 else []
    values = [arg for position, arg in enumerate(call.args) if position not in signs]
    matrices = [t.node(arg) for arg in values[:3]]
    opcode = _opcode(t, call, [matrix.width for matrix in matrices])
    if "tied" in opcode.traits:  # a sparse product's index
        matrices.append(t.g.anyext(t.node(values[3])))
    controls = [number(arg) for arg in values[len(matrices) :]]
    modifiers: dict[str, int | str] = {}
    if "mfma" in opcode.traits:
        modifiers = dict(zip(("cbsz", "abid", "blgp"), controls, strict=False))
        if "dgemm" in opcode.traits and t.g.has("gfx940-insts") and (negated := int(modifiers.pop("blgp"))):
            modifiers["neg"] = bit_list(negated, 3)
    elif any(controls):
        if "clamp" not in opcode.traits and not t.target.has("wmma-half-results"):
            raise UnsupportedError(f"on {t.target.cpu} the result takes both halves of its registers")
        modifiers = {"clamp": True} if "clamp" in opcode.traits else {"op_sel": "[0,0,1]"}
    detail = MatrixProduct(opcode.generic, tuple(modifiers.items()), tuple(bool(number(call.args[at])) for at in signs))
    return t.split(t.g.pseudo("matrix_product", *matrices, width=matrices[2].width, detail=detail), call.type)


HANDLERS: dict[str, Handler] = {f"amdgcn_{name}": _product for name in ("mfma", "smfmac", "wmma", "swmmac")}
