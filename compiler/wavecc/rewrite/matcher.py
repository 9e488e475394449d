"""Finds the first rule that matches a value, through an index by the opcodes of the root and its operands."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from wavecc.ir.values import Value
from wavecc.rewrite.compiler import ANY_CONSTANT, ANY_OPERANDS, ANY_VALUE, Attempt, RuleCompiler, Shape
from wavecc.rewrite.rules import Rule

MOST_INDEXED_OPERANDS = 5


class RuleSet:
    """Rules in order of priority."""

    def __init__(self, compiler: RuleCompiler, rules: Iterable[Rule]) -> None:
        self.compiler = compiler
        self.rules = tuple(rules)
        self._by_root: dict[str, list[Rule]] = defaultdict(list)
        for rule in self.rules:
            root = compiler.root(rule)
            for op in {root, compiler.dialect.commuted.get(root, root)}:
                self._by_root[op].append(rule)
        self._indexes: dict[str, _Index] = {}
        self._by_shape: dict[Shape, list[tuple[Rule, Attempt]]] = {}

    def apply(self, value: Value, context: object) -> tuple[Rule, Any] | None:
        """The first rule that matches, and its result."""
        op, args = value.op, value.args
        if op not in self._by_root:
            return None
        if len(args) == 2:  # most are, and a comprehension costs more than a failed match
            shape: Shape = op, args[0].op, args[1].op
        elif len(args) == 3:
            shape = op, args[0].op, args[1].op, args[2].op
        else:
            shape = op, *[arg.op for arg in args[:MOST_INDEXED_OPERANDS]]
        attempts = self._by_shape.get(shape)
        if attempts is None:
            fitting = self._index(op).fitting(shape[1:])
            attempts = self._by_shape[shape] = [(form[0], self.compiler.attempt(*form)) for form in fitting]
        for rule, attempt in attempts:
            result = attempt(value, context)
            if result is not None:
                return rule, result
        return None

    def compile_all(self) -> None:
        """Does now what `apply` would do bit by bit: for a server that forks, and to find malformed rules."""
        for op in list(self._by_root):
            self.attempts(op)

    def attempts(self, op: str) -> list[Attempt]:
        """Each form of each rule for one root opcode, in order."""
        return [self.compiler.attempt(*form) for form in self._index(op).forms]

    def _index(self, op: str) -> "_Index":
        if op not in self._indexes:
            self._indexes[op] = _Index(self.compiler, op, self._by_root[op])
        return self._indexes[op]


class _Index:
    """The forms for one root opcode. A set of them is a bit mask, so a shape costs one AND for each operand."""

    def __init__(self, compiler: RuleCompiler, op: str, rules: list[Rule]) -> None:
        self.dialect = compiler.dialect
        self.forms: list[tuple[Rule, int]] = []
        self._any_operands = 0
        self._by_count: dict[int, int] = defaultdict(int)
        self._wanting: dict[tuple[int, str], int] = defaultdict(int)  # by an operand's position and what is there
        for rule in rules:
            for number, shape in enumerate(compiler.shapes(rule)):
                if shape[0] == op:
                    self._add(shape[1 : MOST_INDEXED_OPERANDS + 1], 1 << len(self.forms))
                    self.forms.append((rule, number))

    def _add(self, operands: Shape, bit: int) -> None:
        if operands == (ANY_OPERANDS,):
            self._any_operands |= bit
            return
        self._by_count[len(operands)] |= bit
        for place in enumerate(operands):
            self._wanting[place] |= bit

    def fitting(self, operand_ops: Shape) -> Iterator[tuple[Rule, int]]:
        """In order of priority."""
        chosen = self._by_count[len(operand_ops)]
        for position, op in enumerate(operand_ops):
            constants = self._wanting[position, ANY_CONSTANT] if self.dialect.may_be_constant(op) else 0
            chosen &= self._wanting[position, op] | self._wanting[position, ANY_VALUE] | constants
        chosen |= self._any_operands
        while chosen:
            lowest = chosen & -chosen
            yield self.forms[lowest.bit_length() - 1]
            chosen ^= lowest
