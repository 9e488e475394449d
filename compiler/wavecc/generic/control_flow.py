"""Where each block of generic MIR goes next."""

from collections.abc import Callable, Sequence

from wavecc.analysis.cfg.dominators import depth_first
from wavecc.errors import CompileError
from wavecc.generic.syntax import Body

BRANCHES = ("G_BR", "G_BRCOND")
RETURNS = ("SI_RETURN", "SI_RETURN_TO_EPILOG", "S_SETPC_B64", "S_SETPC_B64_return")
ENDINGS = (*RETURNS, "S_ENDPGM", "G_WAVE_UNREACHABLE")


def successors_of(body: Body) -> dict[int, list[int]]:
    """After a G_BRCOND, the block for a true condition comes first. A block without a jump falls through."""
    successors, numbers = {}, list(body.blocks)
    for number, following in zip(numbers, [*numbers[1:], None], strict=True):
        statements = body.blocks[number].statements
        branches = [each for each in statements if each.opcode in BRANCHES]
        if branches != statements[len(statements) - len(branches) :] or [each.opcode for each in branches[:-1]] not in (
            [],
            ["G_BRCOND"],
        ):
            raise CompileError(f"line {branches[0].line}: a branch must end its block")
        falls = not statements or statements[-1].opcode not in ("G_BR", *ENDINGS)
        successors[number] = [target for each in branches for target in each.targets]
        successors[number] += [following] if falls and following is not None else []
        if branches and len(successors[number]) != 1 + (branches[0].opcode == "G_BRCOND"):
            raise CompileError(f"line {branches[0].line}: the branch has nowhere to go")
    return successors


def dominance_order(blocks: Sequence[int], successors: Callable[[int], Sequence[int]]) -> list[int]:
    """Each value is defined before it is used, but for phis. Blocks that are never reached come last."""
    return list(dict.fromkeys([*depth_first(blocks[0], successors)[1][::-1], *blocks]))
