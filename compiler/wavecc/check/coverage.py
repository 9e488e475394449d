"""What must have run, and been compared, before a function is called ok."""

from collections.abc import Iterable, Iterator, Sequence

from wavecc.analysis.cfg.dominators import depth_first
from wavecc.check.interpreter.intrinsics import EXPORTS, TRAPS
from wavecc.check.interpreter.memory import BLOCK_OPERATIONS
from wavecc.check.interpreter.resources import writes_resource
from wavecc.check.interpreter.world import Item
from wavecc.ir.constants import Const, Constant
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.module import Function

_EFFECTS = frozenset({"store", "atomicrmw", "cmpxchg", *BLOCK_OPERATIONS, *EXPORTS})
_MOST_NAMED = 3
_MISSED = "had a value that the code did not store through its poison pointer"


def _successors(block: Block) -> Sequence[Block]:
    """Those that a defined execution may take next."""
    terminator = block.terminator
    if any(instruction.op in (*TRAPS, "amdgcn_endpgm") for instruction in block):
        return []
    if terminator.op == "callbr":  # only assembly without a jump is run
        return terminator.targets[:1]
    if terminator.op not in ("br", "switch") or not terminator.args or not isinstance(terminator.args[0], Constant):
        return terminator.targets
    choice, *cases = terminator.args
    if not isinstance(choice, Const):
        return [] if choice.op in ("undef", "poison") else terminator.targets
    if terminator.op == "br":
        return [terminator.targets[1 - choice.bits]]
    return [terminator.targets[cases.index(choice) + 1 if choice in cases else 0]]


def _is_effect(instruction: Instruction) -> bool:
    return instruction.op in _EFFECTS or writes_resource(instruction)


def _required(function: Function) -> list[Block]:
    """The blocks on a way to a return, and those with an effect that undefined behaviour does not cancel."""
    successors = {block: _successors(block) for block in function.blocks}
    reached = list(depth_first(function.blocks[0], successors.__getitem__)[0])
    before: dict[Block | None, list[Block]] = {block: [] for block in (None, *reached)}
    for block in reached:
        traps = any(instruction.op in TRAPS for instruction in block)
        returns = (block.terminator.op == "ret" and not traps) or any(each.op == "amdgcn_endpgm" for each in block)
        for successor in [None] if returns or (traps and any(map(_is_effect, block))) else successors[block]:
            before[successor].append(block)
    useful = depth_first(None, before.__getitem__)[0]
    return [block for block in reached if block in useful]


def _reached_blocks(function: Function) -> Iterator[Block]:
    functions = [function]
    for each in functions:
        for block in _required(each):
            yield block
            callees = (instruction.callee for instruction in block if instruction.op == "call")
            for callee in callees:
                if isinstance(callee, Function) and callee.blocks and callee not in functions:
                    functions.append(callee)


class Coverage:
    def __init__(self, function: Function) -> None:
        self._function = function
        self.blocks = list(_reached_blocks(function))
        self.edges: set[tuple[Block | None, Block]] = set()  # that have been taken
        self.unvisited = dict.fromkeys(self.blocks)
        results = [block.terminator for block in function.blocks if block in self.unvisited]
        self._effects = [each for block in self.blocks for each in block if _is_effect(each)]
        self._effects += [each for each in results if each.op == "ret" and each.args]
        self.unshown = dict.fromkeys(self._effects)
        self._missed: set[Instruction] = set()  # where these agree another time, it is by chance

    def add(self, items: Iterable[Item]) -> None:
        """For work-items that the code has agreed with."""
        for item in items:
            for _, block in item.edges - self.edges:
                self.unvisited.pop(block, None)
            self.edges |= item.edges
            self._missed |= item.missed
            for instruction in (item.shown & self.unshown.keys()) - self._missed:
                del self.unshown[instruction]
            self.unshown.update(dict.fromkeys(each for each in self._effects if each in item.missed))

    @property
    def shows_nothing(self) -> bool:
        return 0 < len(self._effects) == len(self.unshown) and not self.unvisited and not self._missed

    def gaps(self) -> str:
        """Empty if there are none."""
        parts: dict[str, dict[str, None]] = {"never ran": dict.fromkeys(map(self._name, self.unvisited))}
        for each in self.unshown:
            if each.block not in self.unvisited:
                effect = f"the {'result' if each.op == 'ret' else each.op} in {self._name(each.block)}"
                parts.setdefault(_MISSED if each in self._missed else "never had a known value", {})[effect] = None
        return "; ".join(f"{_listed(list(names))} {what}" for what, names in parts.items() if names)

    def _name(self, block: Block | None) -> str:
        assert block
        name = block.name or block.number_read
        where = "" if block.function is self._function else f" of @{block.function.name}"
        return (f"%{name}" if name else "the entry block") + where


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
