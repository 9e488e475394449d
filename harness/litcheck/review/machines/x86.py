"""x86, in AT&T syntax and in the `xmm0 = xmm1[0,1]` form of generated checks."""

import re
from collections.abc import Collection, Sequence

from litcheck.review.machines.base import FLAGS, Effect, Machine, Register, Result, vector_registers

_GENERAL = re.compile(r"[er]?([a-d])[xlh]|[er]?(si|di|bp|sp)l?|(r\d+)[dwb]?")
_OVERWRITES = re.compile(
    r"mov(?![hl]p[sd]|hlps|lhps|s[sd]$|dir)\w*|lea.|set\w+|pop.|(?:popcnt|lzcnt|tzcnt|andn|bextr|bls[ir]|bzhi|pdep|pext).|"
    r"(?:s[ha][lr]|ror)x.|pshuf(?:d|[lh]?w)|pmov\w+|pextr.|pabs.|extractps|(?:sqrt|round|rcp|rsqrt)p[sd]|"
    r"cvtt?(?:s[sd]2si.?|p[sd]2\w+|dq2\w+)|k(?!ortest|test)\w+|"
    r"v(?!f[nc]?m|4f|p4|pternlog|perm[it]2|p?dp[bwp]|p?gather|pmadd52|psh[lr]dv|fixupimm|sha|sm[34]|u?com|p?test|maskmovdqu|"
    r"m(?:read|write)|er[rw])\w+"
)
_WRITES_NOTHING = re.compile(r"(?:cmp|test|bt|push|call|jmp)[bwlq]?|v?u?comis.|v?p?test\w*|k(?:or)?test.")
_IGNORES_EQUAL_SOURCES = re.compile(r"xor[lq]|v?xorp[sd]|v?pxor[dq]?|v?pcmpeq[bwd]|kxn?or.")
_READS_FLAGS = re.compile(
    r"j(?!mp)\w+|set\w+|cf?cmov\w+|f?cmov\w+|c(?:cmp|test)\w+|(?:adc|sbb|rc[lr]|ad[co]x).?|pushf.?"
)
_WRITES_FLAGS = re.compile(
    r"(?:add|adc|sub|sbb|andn?|or|xor|c?cmp|c?test|inc|dec|neg|s[ha][lr]d?|r[oc][lr]|i?mul|i?div|bt[src]?|bs[fr]|xadd|"
    r"popcnt|[lt]zcnt|bextr|bls[ir]|bzhi|popf)[bwlq]?|v?u?comis.|v?p?test\w*|k(?:or)?test."
)
_USES_ACCUMULATOR = re.compile(r"(?:i?div|i?mul)[bwlq]|cbtw|cwt[ld]|clt[qd]|cqto|[ls]ahf")
_HAS_HIDDEN_OPERANDS = re.compile(
    r"(?:lock|rep\w*);?|cmpxchg\w*|mulx.|v?pcmp[ei]str.|v?maskmov(?:q|dqu)|loop\w*|j[er]?cxz|x(?:save|rstor|begin)\w*|"
    r"(?:movs|cmps|stos|lods|scas|ins?|outs?)[bwlq]|tpause|umwait|int|sha256rnds2|aes\w+kl|encodekey\w+|loadiwkey|hreset"
)
_HAS_NO_OPERANDS = re.compile(r"ret.?|nop|vzeroupper|.fence|ud2|int3|f\w+|wait|pause|endbr\d+")


def _parts(stem: str) -> list[str]:
    return [f"{stem}.low", f"{stem}.high", f"{stem}.rest"]


class X86(Machine):
    comment = "#"
    register_name = re.compile(r"%(?:[er]?[a-d]x|[a-d][lh]|[er]?[sdb][ip]l?|r\d+[dwb]?|k[0-7])\b|%?\b[xyz]?mm\d+\b")
    transfer = re.compile(
        r"(?P<JUMP>jmp.?)|(?P<BRANCH>j\w+|loop\w*)|(?P<CALL>call.?)|(?P<RETURN>ret\W.*|ret.?)|(?P<STOP>ud2)"
    )
    preserved = re.compile(r"(?:b|bp|sp|r1[2-5])\..*")
    results = re.compile(r"[acd]\..*|xmm[0-3]|mm[01]|k0")

    def register(self, name: str) -> Register:
        name = name.lstrip("%")
        general = _GENERAL.fullmatch(name)
        if not general:
            return Register(name.rstrip("0123456789"), [re.sub("^[yz]", "x", name)])
        stem = general[1] or general[2] or general[3]
        parts = _parts(stem)
        if name[-1] in "lhb":
            return Register("byte", [parts[name[-1] == "h"]])
        if name[0] not in "er" or name[-1] == "w":
            return Register("word", parts[:2])
        return Register("long" if name[0] == "e" or name[-1] == "d" else "quad", parts)

    def effect(self, opcode: str, operands: Sequence[str]) -> Effect:
        if opcode in ("rep", "lock") and operands and " " in operands[0]:
            opcode, first = operands[0].split(" ", 1)
            return self.effect(opcode, [first, *operands[1:]])
        reads = [FLAGS] if _READS_FLAGS.fullmatch(opcode) else []
        writes = [FLAGS] if _WRITES_FLAGS.fullmatch(opcode) else []
        if opcode[:-1] in ("push", "pop"):
            reads, writes = [*reads, *_parts("sp")], [*writes, *_parts("sp")]
        if len(operands) < 2 and _USES_ACCUMULATOR.fullmatch(opcode):
            pair = _parts("a") + ([] if opcode[-1] == "b" or opcode in ("cbtw", "cwtl", "cltq") else _parts("d"))
            return Effect(hidden_reads=pair, hidden_writes=pair + writes)
        if _HAS_HIDDEN_OPERANDS.fullmatch(opcode) or not (operands or _HAS_NO_OPERANDS.fullmatch(opcode)):
            return Effect(updated=range(len(operands)), reads_all=True)
        if _IGNORES_EQUAL_SOURCES.fullmatch(opcode) and len(set(operands)) == 1:
            return Effect(range(len(operands)), (), reads, writes)
        # In the form with `=`, the right side names all that flows into the result.
        is_spelled_out = "=" in operands
        last = 0 if is_spelled_out else len(operands) - 1
        if not operands or "(" in operands[last] or _WRITES_NOTHING.fullmatch(opcode):
            return Effect((), (), reads, writes)
        is_merged = "{%k" in operands[last] and "{z}" not in operands[last] and not operands[last].startswith("%k")
        is_load = opcode in ("movss", "movsd") and "(" in operands[0]
        is_product = opcode.startswith("imul") and len(operands) == 3
        if not is_merged and (is_spelled_out or is_load or is_product or _OVERWRITES.fullmatch(opcode)):
            return Effect([last], (), reads, writes)
        return Effect((), range(len(operands)) if opcode.startswith(("xchg", "xadd")) else [last], reads, writes)

    def returned(self, result: Result, opcode: str) -> Collection[str] | None:
        if result.is_float or result.is_vector:
            count = vector_registers(result)
            return None if count is None else [f"xmm{number}" for number in range(count)]
        words = -(-result.length * result.bits // (64 if opcode == "retq" else 32))
        units = [unit for stem in "adc"[:words] for unit in _parts(stem)]
        return units[: -(-result.bits // 8)] if result.bits <= 16 else units
