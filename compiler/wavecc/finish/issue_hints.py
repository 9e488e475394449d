"""Tells RDNA's arbiter when to stay with a wave and when to switch. The code is right without either hint."""

from itertools import groupby
from typing import NamedTuple

from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import Const, Keyword

_LONGEST_CLAUSE = 32
# How far back s_delay_alu can name a result: in instructions of that kind, or in cycles for a scalar one.
_REACH = {"VALU_DEP": 4, "TRANS32_DEP": 3, "SALU_CYCLE": 3}
_SKIPS = ("SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4")


def add_issue_hints(function: Function) -> None:
    if function.optimize and "s_clause" in function.opcodes:
        _form_clauses(function)
    if function.optimize and function.announces_delays and "s_delay_alu" in function.opcodes:
        _announce_delays(function)


def _form_clauses(function: Function) -> None:
    """Neighbouring loads of one kind issue without those of other waves between them, which suits the caches."""
    for block in function.blocks:
        output: list[Instruction] = []
        for kind, group in groupby(block.instructions, _clause_kind):
            run = list(group)
            for start in range(0, len(run), _LONGEST_CLAUSE):
                clause = run[start : start + _LONGEST_CLAUSE]
                if kind and len(clause) > 1:
                    output.append(function.make("s_clause", [], Const(len(clause) - 1)))
                output += clause
        block.instructions = output


def _clause_kind(instruction: Instruction) -> str:
    """Images stay out: on GFX10 a clause of them can hang."""
    opcode = instruction.opcode
    is_load = "load" in opcode.traits and opcode.traits.isdisjoint(("store", "atomic", "side_effect"))
    return opcode.encoding if is_load and opcode.unit in ("smem", "vmem") and opcode.encoding != "mimg" else ""


class _Result(NamedTuple):
    kind: str  # of _REACH
    ordinal: int  # among the block's instructions of that kind
    ready_at: int


def _announce_delays(function: Function) -> None:
    """An instruction that needs a result still in the pipeline says so, and another wave issues meanwhile."""
    for block in function.blocks:
        output: list[Instruction] = []
        open_at = -len(_SKIPS) - 1  # the last hint, while it has room for a second delay
        for instruction, delays in zip(block.instructions, _delays(block.instructions), strict=True):
            for delay in delays:
                distance = len(output) - open_at - 1
                if distance < len(_SKIPS) and (len(delays) == 1 or distance == 0):
                    first = output[open_at].uses[0]
                    assert isinstance(first, Keyword)
                    output[open_at].uses[0] = Keyword(f"{first[0]} | instskip({_SKIPS[distance]}) | instid1({delay})")
                    open_at = -len(_SKIPS) - 1
                else:
                    open_at = len(output)
                    output.append(function.make("s_delay_alu", [], Keyword(f"instid0({delay})")))
            output.append(instruction)
            if instruction.opcode.unit == "pseudo":  # its length is unknown
                open_at = -len(_SKIPS) - 1
        block.instructions = output


def _delays(instructions: list[Instruction]) -> list[list[str]]:
    """At most two for each instruction."""
    results: dict[int, _Result] = {}
    issued, clock, found = dict.fromkeys(_REACH, 0), 0, []
    for instruction in instructions:
        opcode, latest = instruction.opcode, dict[str, int]()
        if opcode.unit in ("vmem", "lds", "export", "pseudo"):  # these wait for the vector pipeline anyway
            results.clear()
        sources = instruction.reads() if opcode.unit in ("salu", "valu") else ()
        pending = [result for number in sources if (result := results.get(number)) and result.ready_at > clock]
        for kind, ordinal, ready_at in pending:
            distance = ready_at - clock if kind == "SALU_CYCLE" else issued[kind] - ordinal + 1
            # The scalar unit waits for a vector result by itself.
            if distance <= _REACH[kind] and (opcode.unit == "valu" or kind == "SALU_CYCLE"):
                latest[kind] = (max if kind == "SALU_CYCLE" else min)(distance, latest.get(kind, distance))
        found.append([f"{kind}_{latest[kind]}" for kind in _REACH if kind in latest][:2])
        clock = max([clock, *(result.ready_at for result in pending)])
        if opcode.unit in ("salu", "valu"):
            is_slow = "transcendental" in opcode.traits and opcode.uses[0].size == 1
            kind = "SALU_CYCLE" if opcode.unit == "salu" else "TRANS32_DEP" if is_slow else "VALU_DEP"
            issued[kind] += 1
            results |= dict.fromkeys(instruction.writes(), _Result(kind, issued[kind], clock + opcode.latency))
        clock += opcode.issue
    return found
