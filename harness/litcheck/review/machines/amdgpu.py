"""AMDGPU."""

import re
from collections.abc import Collection, Sequence

from litcheck.review.machines.base import FLAGS, Control, Effect, Machine, Register, Result

_PAIRS = {"vcc": ("vcc_lo", "vcc_hi"), "exec": ("exec_lo", "exec_hi")}
_WRITES_NOTHING = re.compile(
    r"\w+_(?:store|write)\w*|s_(?:bit)?cmpk?_\w+|s_(?:set|cbranch|sendmsg$|wait|prefetch)\w*|exp\w*|use"
)
_OVERWRITES = re.compile(
    r"def|ds_(?:read|load|b?permute|swizzle)\w*|ds_\w+_rtn_\w+|\w+_load\w*|image_(?:sample|gather|get)\w*|"
    r"s_(?!cmov|swap_?pc|call|addk|mulk|bitset|fmac|\w*atomic)\w+|"
    r"v_(?!(?:dual_|pk_)?f?mac|(?:dual_)?dot\d+a?c|\w+_mix(?:lo|hi)|writelane|swap|permlane|interp_p2|smfmac|swmmac|"
    r"cvt_(?:scale|sr_|pk_[bf][fp]8|pkacc)|cmpx)\w+"
)
_KEEPS_SOME = re.compile(r"_d16|_dpp|UNUSED_PRESERVE|\b(?:tfe|lwe|lds|op_sel)\b|^\S+ v\d+\.[lh]\b")
_HAS_TWO_TARGETS = re.compile(
    r"v_(?:add|sub|subrev)_co_\w+|v_(?:addc|subb|subbrev)_\w+|v_div_scale\w+|v_mad_(?:co_)?.64_\w+"
)
_READS_FLAGS = re.compile(r"s_(?:cselect|cmov|addc|subb|cbranch_scc|add_co_ci|sub_co_ci)\w+")
_WRITES_FLAGS = re.compile(
    r"s_(?:(?:bit)?cmp|add|sub|min|max|n?and|n?or|xn?or|not|lsh|ashr|bfe|abs|bcnt|wqm|quadmask)(?!\w*_(?:f16|f32|nc_u64))\w+"
)
_INDEXES_REGISTERS = re.compile(r"\w+_movrel\w+|s_set_gpr_idx\w+")
# The callee saves s30 and up, a32 and up, and from v40 every other group of eight.
_SAVED_VECTORS = "|".join(f"v{number}" for number in range(40, 256) if number & 8)


class Amdgpu(Machine):
    comment = ";"
    register_name = re.compile(r"(?<![\w.$@])(?:[vsa](?:\d+\b|\[\d+:\d+\])|(?:vcc|exec)(?:_lo|_hi)?\b|m0\b)")
    transfer = re.compile(
        r"(?P<JUMP>s_branch|s_set_?pc_\w+)|(?P<BRANCH>s_cbranch\w+)|(?P<CALL>s_swap_?pc_\w+|s_call\w+)|"
        r"(?P<RETURN>return)|(?P<STOP>s_endpgm)"
    )
    preserved = re.compile(rf"s(?:[3-9]\d|1\d\d)|a(?:3[2-9]|[4-9]\d|\d\d\d)|exec_..|{_SAVED_VECTORS}")
    results = re.compile(r"[vs]\d+")

    def register(self, name: str) -> Register:
        if name[0] in "em" or name.startswith("vcc"):
            return Register(name, _PAIRS.get(name, [name]))
        first, _, last = name[1:].strip("[]").partition(":")
        numbers = range(int(first), min(int(last or first), int(first) + 63) + 1)
        return Register(f"{name[0]}*{len(numbers)}", [f"{name[0]}{number}" for number in numbers])

    def control(self, opcode: str, operands: Sequence[str]) -> Control:
        control = super().control(opcode, operands)
        return Control.RETURN if control is Control.JUMP and "s[30:31]" in operands else control

    def is_partly_written(self, unit: str) -> bool:
        return unit[0] in "va" and unit[1].isdigit()

    def effect(self, opcode: str, operands: Sequence[str]) -> Effect:
        if _INDEXES_REGISTERS.fullmatch(opcode):
            return Effect(updated=range(len(operands)), reads_all=True)
        reads = [FLAGS] if _READS_FLAGS.fullmatch(opcode) else []
        writes = [FLAGS] if _WRITES_FLAGS.fullmatch(opcode) else []
        if not opcode.startswith("s_") or "exec" in opcode:
            reads += _PAIRS["exec"]
        if opcode.startswith(("s_cbranch_vcc", "v_div_fmas", "v_dual_cndmask")):
            reads += _PAIRS["vcc"]
        if opcode.startswith(("ds_", "s_sendmsg", "v_interp")):
            reads.append("m0")
        if "saveexec" in opcode or "wrexec" in opcode or opcode.startswith("v_cmpx"):
            writes += _PAIRS["exec"]
        if not operands or (_WRITES_NOTHING.fullmatch(opcode) and not opcode.startswith("v_")):
            return Effect((), (), reads, writes)
        is_carry = len(operands) == 4 and operands[1].startswith(("vcc", "s[")) and re.match(r"v_(?:add|sub)", opcode)
        targets = [0, 1] if _HAS_TWO_TARGETS.fullmatch(opcode) else [0]
        keeps_some = _KEEPS_SOME.search(" ".join((opcode.removeprefix("v_pk_"), *operands)))
        if _OVERWRITES.fullmatch(opcode) and not (keeps_some or "_lds" in opcode):
            return Effect(targets, [1] if is_carry and targets == [0] else (), reads, writes)
        return Effect((), targets, reads, writes)

    def returned(self, result: Result, opcode: str) -> Collection[str]:
        packed = result.length * 16 if result.bits == 16 else result.length * -(-result.bits // 32) * 32
        banks = "vs" if opcode == "return" else "v"  # A shader ends in the comment "return to shader part epilog".
        return [f"{bank}{number}" for bank in banks for number in range(min(-(-packed // 32), 256))]
