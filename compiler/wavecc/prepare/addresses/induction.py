"""Strength reduction: an address that moves by the same step in each round of a loop becomes a pointer that does."""

from typing import NamedTuple

from wavecc.analysis.cfg.loops import Loop, LoopNest
from wavecc.ir.builder import Builder
from wavecc.ir.constants import Const
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.values import NO_FLAGS, Value
from wavecc.prepare.addresses.linear import Term, Terms, advanced, distributes, extended, number_of, total
from wavecc.prepare.addresses.sharing import Family, block_of
from wavecc.prepare.editor import Editor

# Each takes two VGPRs throughout the loop, where one index could serve them all.
_MOST_POINTERS = 4


class _Induction(NamedTuple):
    """`(start + round * step) * scale`, each extended."""

    start: Term
    step: Term
    scale: Term | None


def reduce_strength(families: list[Family], nest: LoopNest[Block], varying: set[Value]) -> list[Family]:
    """Returns the families that it leaves. Each loop must have a preheader and one latch."""
    by_loop: dict[Loop[Block], list[Family]] = {}
    for family in families:
        if loop := nest.loop_of.get(block_of(next(iter(family.members)))):
            by_loop.setdefault(loop, []).append(family)
    reduced: set[int] = set()
    for loop, inside in by_loop.items():
        reducer = _Reducer(loop, nest, varying)
        found = [(family, moving) for family in inside if (moving := reducer.inductions(family))]
        if sum(reducer.is_varying(family) for family, _ in found) <= _MOST_POINTERS:
            for family, moving in found:
                reducer.reduce(family, moving)
                reduced.add(id(family))
    return [family for family in families if id(family) not in reduced]


class _Reducer:
    def __init__(self, loop: Loop[Block], nest: LoopNest[Block], varying: set[Value]) -> None:
        self.loop, self.nest, self.varying = loop, nest, varying
        self.preheader, self.latch = sorted(nest.predecessors[loop.header], key=nest.index.__getitem__)

    def _is_invariant(self, value: Value) -> bool:
        return not isinstance(value, Instruction) or not self.nest.contains(self.loop, block_of(value))

    def is_varying(self, family: Family) -> bool:
        return family.root in self.varying or any(term.value in self.varying for term in family.terms)

    def inductions(self, family: Family) -> dict[Term, _Induction]:
        """Those of its terms that change, if it is accessed in every round and they all change evenly."""
        blocks = list(map(block_of, family.members))
        if not self._is_invariant(family.root) or not self.nest.dominators.dominates(blocks[0], self.latch):
            return {}
        changing = [term for term in family.terms if not self._is_invariant(term.value)]
        found = {term: induction for term in changing if (induction := self._induction(term))}
        is_inside = all(self.nest.contains(self.loop, block) for block in blocks)
        return found if is_inside and len(found) == len(changing) else {}

    def _induction(self, term: Term) -> _Induction | None:
        (phi, extension), scale = term, None
        if phi.op == "mul" and distributes(phi, extension):
            phi, factor = sorted(phi.args, key=self._is_invariant)
            if not self._is_invariant(factor) or factor in self.varying:
                return None
            scale = Term(factor, extension)
        if not isinstance(phi, Instruction) or phi.op != "phi" or phi.block is not self.loop.header:
            return None
        start, following = (phi.args[phi.targets.index(source)] for source in (self.preheader, self.latch))
        if following.op != "add" or phi not in following.args or not distributes(following, extension):
            return None
        step = following.args[following.args[0] is phi]
        if not self._is_invariant(step) or step in self.varying:
            return None
        return _Induction(Term(start, extension), Term(step, extension), scale)

    def reduce(self, family: Family, moving: dict[Term, _Induction]) -> None:
        editor = Editor(self.preheader.terminator)
        type = editor.address_type(family.root)

        def scaled(term: Term, scale: Term | None) -> Term:
            if scale is None:
                return term
            product = editor.binary("mul", extended(editor, term, type), extended(editor, scale, type))
            self.varying |= {product} if term.value in self.varying else set()
            return Term(product)

        starts: Terms = {term: factor for term, factor in family.terms.items() if term not in moving}
        steps = []
        for term, (start, step, scale) in moving.items():
            steps.append((scaled(step, scale), family.terms[term]))
            if isinstance(start.value, Const) and not (scale and start.value.bits):
                moved = number_of(start.value, start.extension) * family.terms[term]
                family.members = {access: constant + moved for access, constant in family.members.items()}
            else:
                start = scaled(start, scale)
                starts[start] = starts.get(start, 0) + family.terms[term]
        first, bias = advanced(editor, family.root, starts, self.varying), family.bias
        first, stride = editor.offset(first, bias, NO_FLAGS), total(editor, steps, type)
        pointer = Builder(self.loop.header).phi(family.root.type, [(first, self.preheader)])
        pointer.add_incoming(Editor(self.latch.terminator).offset(pointer, stride, NO_FLAGS), self.latch)
        family.count_from(pointer, bias)
