"""Instructions that only the compiler knows, and their constructors."""

from collections.abc import Iterable, Sequence

from wavecc.isa.opcode import Opcode
from wavecc.mir.model import Block, Instruction, Modifier
from wavecc.mir.operands import EXEC, M0, VCC, Operand, Reg, Wait


def _pseudo(name: str, *traits: str, reads: Iterable[str] = (), writes: Iterable[str] = ()) -> Opcode:
    return Opcode(name, "pseudo", (), (), frozenset(reads), frozenset(writes), frozenset(traits), None)


ARGUMENTS = _pseudo("arguments", "side_effect")
RETURN = _pseudo("return", "side_effect", "branch")
UNREACHABLE = _pseudo("unreachable", "side_effect", "branch")
CALL = _pseudo("call", "side_effect", "load", "store", writes=["scc"])
INLINE_ASM = _pseudo("inline_asm", "side_effect", writes=["scc"])
PC_RELATIVE = _pseudo("pc_relative", writes=["scc"])
WAIT = _pseudo("wait", "side_effect")
DEMOTE = _pseudo("demote", "side_effect", writes=["scc"])  # makes helpers of the active lanes that its mask lacks
LIVE_LANES = _pseudo("live_lanes", "load")  # the mask of the lanes that are no helpers
SET_INACTIVE = _pseudo("set_inactive")  # its first source in the active lanes, and its second in the others
WHOLE_WAVE = _pseudo("whole_wave")  # a copy of what is computed with every lane active
USE = _pseudo("use", "side_effect")  # only reads its operands
COPY = _pseudo("copy")
CONCAT = _pseudo("concat")
PHI = _pseudo("phi")
JUMP = _pseudo("jump", "branch")
BRANCH_SCC = _pseudo("branch_scc", "branch", reads=["scc"])
BRANCH_UNIFORM = _pseudo("branch_uniform", "branch", writes=["scc"])
BRANCH_DIVERGENT = _pseudo("branch_divergent", "branch")
BRANCH_EXEC = _pseudo("branch_exec", "branch")  # takes its first target if any lane is active
BRANCH_VCC = _pseudo("branch_vcc", "branch", reads=["vcc"])  # likewise if any bit of vcc is set


def arguments(values: Sequence[Reg]) -> Instruction:
    """Defines what the function receives. Each value is fixed; those that nothing reads cost nothing."""
    return Instruction(ARGUMENTS, list(values), [])


def return_(values: Sequence[Operand]) -> Instruction:
    """Ends the function with fixed values.

    A callable function lists its return address too, and ends in s_setpc_b64. An entry function ends in s_endpgm,
    unless it has values (`Undef` counts), which it leaves to the shader's epilog.
    """
    return Instruction(RETURN, [], list(values))


def unreachable() -> Instruction:
    return Instruction(UNREACHABLE, [], [])


def call(results: Sequence[Reg], address: Reg, values: Sequence[Operand], clobbers: frozenset[int]) -> Instruction:
    """s_swappc_b64 s[30:31], address. Results and values are fixed; `clobbers` includes s30, s31, vcc and m0."""
    return Instruction(CALL, list(results), [address, *values], clobbers=clobbers)


def inline_asm(
    text: str,
    results: Sequence[Reg],
    values: Sequence[Operand],
    clobbers: frozenset[int] = frozenset(),
    early_clobber: bool = False,
    ties: Sequence[tuple[int, int]] = (),
) -> Instruction:
    """`text` is a str.format template over results, then values. A tie pairs the indices of a result and a value."""
    tied = " ".join(f"{result}={value}" for result, value in ties)
    modifiers: dict[str, Modifier] = {"text": text, "early_clobber": early_clobber, "ties": tied}
    return Instruction(INLINE_ASM, list(results), list(values), modifiers, clobbers=clobbers)


def pc_relative(result: Reg, low: Operand, high: Operand) -> Instruction:
    """s_getpc_b64, s_add_u32 low, s_addc_u32 high."""
    return Instruction(PC_RELATIVE, [result], [low, high])


def wait(kinds: Iterable[str]) -> Instruction:
    """Lets the operations of these `isa.counters.KINDS` finish. It costs nothing where none is in flight."""
    return Instruction(WAIT, [], [Wait(tuple((kind, 0) for kind in kinds))])


def copy(result: Reg, value: Operand) -> Instruction:
    """Any size, from a constant or either bank. From VGPRs to SGPRs it reads the first active lane.

    A copy with several results and values performs them all at once.
    """
    return Instruction(COPY, [result], [value])


def concat(result: Reg, parts: Sequence[Operand]) -> Instruction:
    """Builds a tuple, low dwords first, from whatever `copy` takes."""
    return Instruction(CONCAT, [result], list(parts))


def phi(result: Reg, values: Sequence[Operand], sources: Sequence[Block]) -> Instruction:
    """Its values are whatever `copy` takes. A lane mask's constants are 0 and -1."""
    return Instruction(PHI, [result], list(values), blocks=list(sources))


def jump(target: Block) -> Instruction:
    return Instruction(JUMP, [], [], blocks=(target,))


def branch_scc(if_set: Block, if_clear: Block) -> Instruction:
    return Instruction(BRANCH_SCC, [], [], blocks=(if_set, if_clear))


def branch(mask: Operand, if_true: Block, if_false: Block, divergent: bool) -> Instruction:
    """Branches on a lane mask, whose inactive lanes may hold anything."""
    return Instruction(BRANCH_DIVERGENT if divergent else BRANCH_UNIFORM, [], [mask], blocks=(if_true, if_false))


def ties(instruction: Instruction) -> list[tuple[int, int]]:
    """The indices of each result and use that must be the same register."""
    if instruction.opcode is INLINE_ASM:
        pairs = (tie.split("=") for tie in str(instruction.modifiers["ties"]).split())
        return [(int(result), int(use)) for result, use in pairs]
    index = len(instruction.opcode.uses)
    if not instruction.opcode.traits.isdisjoint(("mfma", "wmma")):
        return (
            [(0, len(instruction.uses) - 1)] if isinstance(instruction.uses[-1], Reg) else []
        )  # they may not overlap in part
    if "permutes" in instruction.opcode.traits and len(instruction.defs) == 2:
        return [(0, 1), (1, 0)]
    if len(instruction.uses) <= index or not instruction.defs or instruction.opcode.encoding == "pseudo":
        return []
    old = instruction.uses[index]
    is_implicit = isinstance(old, Reg) and old.physical in (M0, VCC, EXEC) and "tied" not in instruction.opcode.traits
    return [] if is_implicit else [(0, index)]
