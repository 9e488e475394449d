"""A question to the simplifier: what does this operation on these values come to, if anything that exists?"""

from collections.abc import Callable, Sequence
from typing import cast

from wavecc.analysis.domains.predicates import OUTCOMES
from wavecc.analysis.value_tracking.site import Site
from wavecc.ir.constants import Aggregate, Constant, integer
from wavecc.ir.types import I1, Type, with_scalar
from wavecc.ir.values import NO_FLAGS, Value

#: How many questions deep one instruction's simplification may go.
BUDGET = 3


class Hypothetical(Value):
    """An operation that is in no block. It may stand for the instruction `original` with other operands."""

    __slots__ = ("original",)

    def __init__(
        self, op: str, type: Type, args: Sequence[Value], flags: frozenset[str], original: Value | None = None
    ) -> None:
        self.op = op
        self.type = type
        self.args = args
        self.flags = flags
        self.original = original

    @property
    def indices(self) -> tuple[int, ...]:
        return getattr(self.original, "indices", ())

    @property
    def source_type(self) -> Type | None:
        return getattr(self.original, "source_type", None)


#: The name of the rule or procedure that answered, and the answer.
Answer = tuple[str, Value]


class Query:
    """The context of a question. `solve` is passed in so that procedures can ask questions of their own."""

    __slots__ = ("budget", "may_choose_undef", "site", "solve")

    def __init__(
        self,
        solve: Callable[[Value, "Query"], Answer | None],
        site: Site,
        budget: int = BUDGET,
        may_choose_undef: bool = True,
    ) -> None:
        self.solve = solve
        self.site = site
        self.budget = budget
        self.may_choose_undef = may_choose_undef

    def deeper(self) -> "Query":
        return Query(self.solve, self.site, self.budget - 1, self.may_choose_undef)

    def at(self, site: Site) -> "Query":
        return Query(self.solve, site, self.budget, self.may_choose_undef)

    def without_undef(self) -> "Query":
        """For questions that use a value twice, and so must not choose an undef differently each time."""
        return Query(self.solve, self.site, self.budget, False)

    def is_undef(self, value: Value) -> bool:
        """Whether `value` may be taken to be anything. Poison may."""
        elements = value.args if isinstance(value, Aggregate) else (value,)
        return self.may_choose_undef and all(element.op in ("undef", "poison") for element in elements)

    def simplify(self, value: Value) -> Value | None:
        answer = self.solve(value, self.deeper()) if self.budget > 0 else None
        return answer[1] if answer else None

    def ask(
        self, op: str, *args: Value | None, type: Type | None = None, flags: frozenset[str] = NO_FLAGS
    ) -> Value | None:
        """Simplifies an operation that does not exist. Its type defaults to that of a comparison or of `args[0]`.

        An operand of None gives None, so that questions can be nested.
        """
        if self.budget <= 0 or None in args:
            return None
        operands = cast("Sequence[Value]", args)
        if type is None:
            type = with_scalar(operands[0].type, I1) if op in OUTCOMES else operands[0].type
        return self.simplify(Hypothetical(op, type, [*operands], flags))

    def proves(self, op: str, left: Value, right: Value) -> bool:
        """Whether a comparison simplifies to true."""
        answer = self.ask(op, left, right)
        return answer is not None and answer is integer(answer.type, 1)


Procedure = Callable[[Value, Query], Value | None]


def verdict(compare: Value, answer: bool | None) -> Constant | None:
    return None if answer is None else integer(compare.type, answer)
