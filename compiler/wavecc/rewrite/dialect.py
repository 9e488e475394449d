"""What the rule language means for one kind of graph."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType

from wavecc.rewrite.patterns import Literal
from wavecc.rewrite.rules import Rule


class Dialect(ABC):
    """Each method returns Python source, in which `root` is the matched value and `cx` the caller's context.

    `value` is the name of a local variable that holds a value of the graph.
    """

    # For each operation whose first two operands can be swapped, the operation that this gives.
    commuted: Mapping[str, str] = MappingProxyType({})
    # Names that are literals in a pattern, not variables.
    reserved: frozenset[str] = frozenset()

    @abstractmethod
    def is_literal(self, value: str, literal: Literal) -> str: ...

    @abstractmethod
    def is_constant(self, value: str) -> str: ...

    def constant(self, value: str) -> str:
        """What a capitalized name is bound to."""
        return value

    def is_same(self, value: str, other: str) -> str:
        return f"{value} is {other}"

    def has_width(self, value: str, width: int) -> str:
        return f"{value}.type.width == {width}"

    def may_be_constant(self, op: str) -> bool:
        """False only where no value with this opcode matches a constant or a literal; it prunes the index."""
        return True

    def names(self, modules: tuple[str, ...]) -> Mapping[str, object]:
        """The global names of the rules that use these modules."""
        return {}

    @abstractmethod
    def translate(
        self, rule: Rule, guard: ast.expr | None, result: ast.expr, names: Mapping[str, object]
    ) -> tuple[str, str]:
        """The guard and the result. A result of None means no match."""
