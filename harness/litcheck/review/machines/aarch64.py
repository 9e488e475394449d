"""AArch64, with NEON and SVE."""

import re
from collections.abc import Collection, Sequence

from litcheck.review.machines.base import FLAGS, Effect, Machine, Register, Result, vector_registers

_BANKS = {"w": "x", "x": "x", "p": "p"}
_OVERWRITES = re.compile(
    r"[fd]?mov[izn]?|movprfx|mvn.?|[su]mov|dup|adrp?|(?:add|sub|adc|sbc|and|bic|neg)s?|or[rn]|eo[rn]|not|ls[lr]|asr|ror|"
    r"[su]?m(?:ul|add|sub|neg)[lh]?2?|[su]div|[su]xt[bhw]|[su]bf(?:x|iz)|extr?|cs(?:el|etm?|inc|inv|neg)|c(?:inc|inv|neg)|"
    r"cl[sz]|ctz|cnt.?|rbit|rev\d*|abs|(?:zip|uzp|trn)[12]|tbl|[su]?sh[lr]l?2?|[su]?q?xtu?n|r?shrn|[su]?(?:add|sub)[lwpv]{0,2}2?|"
    r"f?cm(?:eq|g[et]|l[et]|h[is]|tst|ne)|[suf](?:min|max)(?:nm)?[pv]?|[su]abdl?2?|[su]q(?:add|sub)|[su]r?hadd|"
    r"f(?:addp?|sub|n?mul|div|abs|abd|neg|sqrt|n?madd|n?msub|csel|rint.|cvt(?:[zampn][su]|l2?|n)?)|[su]cvtf|mrs|"
    r"ld(?:u?r|a?x?r|apr)s?[bhw]?|ldn?p(?:sw)?|ld[1-4]r?s?[bhwd]?|ptrue|pfalse|while..|[sup]unpk(?:hi|lo)|sel|index|rdvl|addvl"
)
_WRITES_NOTHING = re.compile(r"st(?!l?x)\w*|cm[pn]|tst|fc?cmpe?|ccm[pn]|[ct]bn?z|b|bl?r|bl|ret|prfu?m|msr|ptest")
_READS_FLAGS = re.compile(r"b\.\w+|f?cs\w+|c(?:inc|inv|neg)|f?ccm[pn]e?|(?:adc|sbc|ngc)s?")
_WRITES_FLAGS = re.compile(r"(?:add|sub|adc|sbc|and|bic|neg|ngc)s|f?c?cm[pn]e?|tst|ptest|while..")
_HAS_HIDDEN_OPERANDS = re.compile(r"(?:pac|aut|xpac)\w*(?:1716|sp|z|lri)|hint|svc|hvc|smc|smst\w+|\w+64b\w*|chkfeat")


class AArch64(Machine):
    comment = "//"
    register_name = re.compile(r"(?<![\w.$@])(?:[wxbhsdqvz]|pn?)\d\d?\b")
    transfer = re.compile(
        r"(?P<JUMP>b|br(?:a[ab]z?)?)|(?P<BRANCH>bc?\.\w+|[ct]b[a-z]+)|(?P<CALL>bl|blr\w*)|(?P<RETURN>ret\w*)"
    )
    preserved = re.compile(r"x(?:1[89]|2\d|30)|v(?:[89]|1[0-5])")
    results = re.compile(r"[xv][0-7]|p[0-3]")

    def register(self, name: str) -> Register:
        letters = name.rstrip("0123456789")
        return Register(letters, [_BANKS.get(letters[0], "v") + name[len(letters) :]])

    def effect(self, opcode: str, operands: Sequence[str]) -> Effect:
        reads = [FLAGS] if _READS_FLAGS.fullmatch(opcode) else []
        opcode = opcode.partition(".")[0]
        writes = [FLAGS] if _WRITES_FLAGS.fullmatch(opcode) else []
        if _HAS_HIDDEN_OPERANDS.fullmatch(opcode) or any(" - " in operand for operand in operands):
            return Effect(updated=range(len(operands)), reads_all=True)
        # An address that ends in `!`, or has an offset after it, changes its base.
        bases = [at for at, each in enumerate(operands) if each[:1] == "[" and (each[-1] == "!" or operands[at + 1 :])]
        if not operands or _WRITES_NOTHING.fullmatch(opcode):
            return Effect((), bases, reads, writes)
        targets = [0, 1] if opcode.startswith(("ldp", "ldnp", "swp")) else [0]
        keeps_some = "[" in operands[0] or any(operand.endswith("/m") for operand in operands)
        has_one_source = opcode in ("orr", "bic") and operands[1:2] and operands[1].startswith("#")
        if _OVERWRITES.fullmatch(opcode) and not (keeps_some or has_one_source):
            return Effect(targets, bases, reads, writes)
        return Effect((), targets + bases, reads, writes)

    def returned(self, result: Result, opcode: str) -> Collection[str] | None:
        if result.is_float or result.is_vector:
            count = vector_registers(result)
            return None if count is None else [f"v{number}" for number in range(count)]
        return [f"x{number}" for number in range(-(-result.length * result.bits // 64))]
