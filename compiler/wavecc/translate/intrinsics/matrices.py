"""Matrix products: CDNA's MFMA and RDNA's WMMA."""

import re

from wavecc.errors import UnsupportedError
from wavecc.graph.pseudos import MatrixProduct
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.isa.opcode import Opcode
from wavecc.translate.intrinsics.operands import number
from wavecc.translate.translator import Elements, Handler, Translator

# The family, the result's format, the shape and the factors' formats, as an intrinsic or an instruction spells them.
_FORMAT = r"(?:[xb]?f\d+|iu?\d|fp8)"
_NAME = re.compile(rf"(mfma|wmma)[._]({_FORMAT}|i32)[._](\d+x\d+x\d+)(?:_\d+b)?[._]?({_FORMAT})(?:[._](fp8|bf8))?")


def _opcode(t: Translator, call: Instruction, widths: list[int]) -> Opcode:
    """Some shapes have two instructions, whose factors differ in size."""
    wanted = _NAME.search(call.callee.name) if isinstance(call.callee, Function) else None
    for name in t.g.opcodes if wanted else ():
        if wanted and wanted[3] in name and (found := _NAME.search(name)) and found.groups() == wanted.groups():
            opcode = t.g.opcodes[name]
            if [32 * slot.size for slot in opcode.uses] == widths:
                return opcode
    raise UnsupportedError(f"intrinsic not supported on subtarget {t.target.cpu} in wave{t.target.wave_size}")


def _product(t: Translator, call: Instruction) -> Elements:
    """Operands of type i1 say whether a factor is signed, and last whether to clamp or to use the high halves."""
    matrices = [t.node(arg) for arg in call.args if str(arg.type) != "i1"][:3]
    opcode = _opcode(t, call, [matrix.width for matrix in matrices])
    flags = [bool(number(arg)) for arg in call.args if str(arg.type) == "i1"]
    modifiers: dict[str, int | str] = {}
    if "mfma" in opcode.traits:
        modifiers = dict(zip(("cbsz", "abid", "blgp"), map(number, call.args[3:]), strict=True))
        if "dgemm" in opcode.traits and t.g.has("gfx940-insts") and (signs := int(modifiers.pop("blgp"))):
            modifiers["neg"] = f"[{signs & 1},{signs >> 1 & 1},{signs >> 2 & 1}]"
    elif flags and flags.pop():
        if "clamp" not in opcode.traits and not t.target.has("wmma-half-results"):
            raise UnsupportedError(f"on {t.target.cpu} the result takes both halves of its registers")
        modifiers = {"clamp": True} if "clamp" in opcode.traits else {"op_sel": "[0,0,1]"}
    detail = MatrixProduct(opcode.generic, tuple(modifiers.items()), tuple(flags))
    return t.split(t.g.pseudo("matrix_product", *matrices, width=matrices[2].width, detail=detail), call.type)


HANDLERS: dict[str, Handler] = dict.fromkeys(("amdgcn_mfma", "amdgcn_wmma"), _product)
