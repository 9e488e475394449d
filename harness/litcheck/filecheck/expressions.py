"""Numeric expressions: their values, and the formats that they imply."""

from __future__ import annotations

import operator
from collections.abc import Callable

from litcheck.filecheck.numbers import Format
from litcheck.filecheck.source import Problem, Problems


def _divide(left: int, right: int) -> int:
    if right == 0:
        raise OverflowError
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


FUNCTIONS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "div": _divide,
    "max": max,
    "min": min,
    "mul": operator.mul,
    "sub": operator.sub,
}


class Expression:
    def __init__(self, text: str, position: int) -> None:
        self.text = text
        self.position = position

    def value(self, numbers: dict[str, int]) -> int:
        """Raises `Problems` for undefined variables. A division by zero is among them, with no position."""
        raise NotImplementedError

    def implied_format(self) -> Format | None:
        return None


class Constant(Expression):
    def __init__(self, text: str, position: int, number: int) -> None:
        super().__init__(text, position)
        self.number = number

    def value(self, numbers: dict[str, int]) -> int:
        return self.number


class Variable(Expression):
    def __init__(self, name: str, position: int, number_format: Format) -> None:
        super().__init__(name, position)
        self.format = number_format

    def value(self, numbers: dict[str, int]) -> int:
        if self.text not in numbers:
            raise Problems([Problem(self.position, f"undefined variable: {self.text}")])
        return numbers[self.text]

    def implied_format(self) -> Format:
        return self.format


class Overflow(Problem):
    def __init__(self) -> None:
        super().__init__(0, "overflow error")


class Operation(Expression):
    def __init__(self, text: str, position: int, function: str, left: Expression, right: Expression) -> None:
        super().__init__(text, position)
        self.function = FUNCTIONS[function]
        self.operands = (left, right)

    def value(self, numbers: dict[str, int]) -> int:
        values, problems = [], []
        for operand in self.operands:
            try:
                values.append(operand.value(numbers))
            except Problems as error:
                problems += error.problems
        if problems:
            raise Problems(problems)
        try:
            return self.function(*values)
        except OverflowError:
            raise Problems([Overflow()]) from None

    def implied_format(self) -> Format | None:
        formats, problems = [], []
        for operand in self.operands:
            try:
                formats.append(operand.implied_format())
            except Problems as error:
                problems += error.problems
        if problems:
            raise Problems(problems)
        left, right = formats
        if left and right and left != right:
            first, second = self.operands
            message = (
                f"implicit format conflict between '{first.text}' (%{left.conversion}) "
                f"and '{second.text}' (%{right.conversion}), need an explicit format specifier"
            )
            raise Problems([Problem(self.position, message, blank_line=True)])
        return left or right
