"""The types at which a rule can apply."""

from collections.abc import Iterator, Sequence
from itertools import product

from wavecc.analysis.domains.predicates import OUTCOMES
from wavecc.ir.opcodes import FLOAT_BINARY
from wavecc.ir.types import FLOAT, HALF, FloatType, IntType
from wavecc.rewrite.patterns import Literal, Operation, Pattern, Variable

Scalar = IntType | FloatType
#: A name, or for what has none the path of operand positions that leads to it.
Place = str

_WIDENING = frozenset({"zext", "sext", "fpext"})
_NARROWING = frozenset({"trunc", "fptrunc"})
_WITH_FLAG_OPERAND = frozenset({"abs", "ctlz", "cttz"})
_ON_FLOATS = FLOAT_BINARY | {
    *("fneg", "fabs", "copysign", "fpext", "fptrunc", "sqrt", "pow", "exp", "exp2", "exp10", "log", "log2", "log10"),
    *("minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"),
}
SOURCE, TARGET = "source.", "target."


def place_of(pattern: Pattern, path: str) -> Place:
    name = None if isinstance(pattern, Literal) else pattern.name
    return name if name and name != "_" else path


def operands(operation: Operation, path: str) -> Iterator[tuple[Pattern, str]]:
    return ((arg, f"{path}{index}.") for index, arg in enumerate(operation.args or ()))


class Typings:
    """Groups the places of a rule that must have one type. A with.overflow has the type of its first field."""

    def __init__(self, pattern: Operation, result: Pattern) -> None:
        self._leader: dict[Place, Place] = {}
        self._widths: list[tuple[Place, int]] = []
        self._floats: list[Place] = []
        self._in_bytes: list[Place] = []
        self._narrower: list[tuple[Place, Place]] = []
        self._unite(self._visit(pattern, SOURCE), self._visit(result, TARGET))

    def at(self, widths: Sequence[int]) -> Iterator[dict[Place, Scalar]]:
        """Every way to give the groups these widths. Floats are half, or float where they must be wider."""
        groups = list(dict.fromkeys(map(self._find, self._leader)))
        for types in product(*(self._candidates(group, widths) for group in groups)):
            chosen = dict(zip(groups, types, strict=True))
            typing = {place: chosen[self._find(place)] for place in self._leader}
            if all(typing[narrow].width < typing[wide].width for narrow, wide in self._narrower):
                yield typing

    def _candidates(self, group: Place, widths: Sequence[int]) -> Sequence[Scalar]:
        if group in map(self._find, self._floats):
            return [FLOAT if any(self._find(wide) == group for _, wide in self._narrower) else HALF]
        fixed = [width for place, width in self._widths if self._find(place) == group]
        return [
            IntType(width) for width in fixed[:1] or ((16, 32) if group in map(self._find, self._in_bytes) else widths)
        ]

    def _find(self, place: Place) -> Place:
        while (leader := self._leader.setdefault(place, place)) != place:
            place = leader
        return place

    def _unite(self, first: Place, *others: Place) -> None:
        for other in others:
            self._leader[self._find(other)] = self._find(first)

    def _visit(self, pattern: Pattern, path: str) -> Place:
        place = place_of(pattern, path)
        self._find(place)
        if isinstance(pattern, Variable | Operation) and pattern.width:
            self._widths.append((place, pattern.width))
        if isinstance(pattern, Literal) and pattern.value in ("true", "false"):
            self._widths.append((place, 1))
        if isinstance(pattern, Operation):
            self._relate(pattern.op, place, [self._visit(*operand) for operand in operands(pattern, path)])
        return place

    def _relate(self, op: str, place: Place, args: list[Place]) -> None:
        if op in _ON_FLOATS or op.startswith("fcmp_"):
            self._floats += args if op in OUTCOMES else [place, *args]
        if op == "bswap":
            self._in_bytes.append(place)
        if op in OUTCOMES:
            self._widths.append((place, 1))
            self._unite(*args)
        elif op in _WIDENING or op in _NARROWING:
            self._narrower.append((args[0], place) if op in _WIDENING else (place, args[0]))
        elif op == "select" or op in _WITH_FLAG_OPERAND:
            self._widths.append((args.pop(0 if op == "select" else 1), 1))
            self._unite(place, *args)
        else:
            self._unite(place, *args)
