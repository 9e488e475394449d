"""Which checks stand for instructions, and for which, in assembly, IR, MIR and MLIR alike."""

import re
from collections import Counter
from collections.abc import Iterable

from litcheck.review.blocks import Check

_MODIFIERS = (
    "tail|musttail|notail|undef|dead|internal|early-clobber|renamable|frame-setup|frame-destroy|nofpexcept|unpredictable|"
    "noconvergent|nnan|ninf|nsz|arcp|contract|afn|reassoc|nuw|nsw|nusw|exact|nneg|disjoint|samesign|inbounds"
)
# What stands left of the `=` of an instruction that has results.
RESULTS = re.compile(rf"(?:(?:{_MODIFIERS}) )*(?:[%$]|\[\[|\{{\{{)(?:[^ ]|(?<=,) (?:(?:{_MODIFIERS}) )*| x | )*? = ")
_OPCODE = re.compile(rf"""(?:(?:{_MODIFIERS}) )*"?([A-Za-z_][\w.]*+)(?![:$-])(?!\S*:(?: |$))""")
_NOT_OPCODES = frozenset(("define", "declare", "attributes", "CFI_INSTRUCTION", "DBG_VALUE", "DBG_INSTR_REF"))
_NOT_INSTRUCTIONS = ("-LABEL", "-SAME", "-NOT", "-EMPTY")


def opcode_of(check: Check) -> str:
    """ "" for a label, a comment, a directive of the assembler, or a check that begins no line."""
    if check.suffix.startswith(_NOT_INSTRUCTIONS):
        return ""
    text = check.text.removeprefix("{{^}}").lstrip()
    results = RESULTS.match(text) if " = " in text else None
    found = _OPCODE.match(text, results.end() if results else 0)
    return found[1] if found and found[1] not in _NOT_OPCODES else ""


def count_opcodes(checks: Iterable[Check]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for check, repeats in Counter(checks).items():
        if opcode := opcode_of(check):
            times = re.match(r"-COUNT-(\d+)", check.suffix) if "COUNT" in check.suffix else None
            counts[opcode] += repeats * (int(times[1]) if times else 1)
    return counts
