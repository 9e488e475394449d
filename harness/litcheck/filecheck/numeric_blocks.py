"""Reads the inside of `[[#%FORMAT, NAME: == EXPRESSION]]`, and of the older `[[@LINE+N]]`."""

from __future__ import annotations

from litcheck.filecheck.expressions import FUNCTIONS, Constant, Expression, Operation, Overflow, Variable
from litcheck.filecheck.numbers import Format, read_integer
from litcheck.filecheck.source import Problem, Problems
from litcheck.filecheck.variables import LINE, Declarations, Values, read_name

_BAD_FORMAT = "invalid matching format specification in expression"
_MISSING_OPERAND = "missing operand in expression"
_OPERATORS = {"+": "add", "-": "sub"}
MOST_PRECISION = 1 << 20


def _problem(position: int, message: str) -> Problem:
    return Problem(position, message, blank_line=True)


class _Cursor:
    def __init__(self, text: str, start: int, end: int) -> None:
        self.text = text
        self.at = start
        self.end = end

    def peek(self) -> str:
        return self.text[self.at] if self.at < self.end else ""

    def take(self, expected: str) -> bool:
        found = self.text.startswith(expected, self.at, self.end)
        if found:
            self.at += len(expected)
        return found

    def skip_spaces(self) -> str:
        """Moves to the next other character and returns it."""
        while self.at < self.end and self.text[self.at] in " \t":
            self.at += 1
        return self.peek()

    def trim(self) -> None:
        self.skip_spaces()
        while self.end > self.at and self.text[self.end - 1] in " \t":
            self.end -= 1


class NumericBlock:
    """`check` identifies the directive; None is the command line. The block declares the variables that it names."""

    def __init__(
        self, text: str, start: int, end: int, declared: Declarations, check: int | None, legacy: bool = False
    ) -> None:
        self.text = text[start:end]
        self.position = start
        conversion, precision, alternate = "", 0, False
        comma = self.text.partition("(")[0].find(",")
        if comma >= 0:
            conversion, precision, alternate = _read_format(_Cursor(text, start, start + comma))
            start += comma + 1
        colon = text.find(":", start, end)
        reader = _ExpressionReader(text, max(start, colon + 1), end, declared, check)
        self.expression = reader.whole(legacy)
        self.variables = reader.variables
        implied = self.expression.implied_format() if self.expression and not conversion else None
        self.format = implied or Format(conversion or "u", precision, alternate)
        self.defines = _declare(_Cursor(text, start, colon), self.format, declared, check) if colon >= 0 else None

    def value(self, values: Values) -> str:
        """The text that the block's expression stands for."""
        assert self.expression
        overflow = Problem(self.position, "unable to substitute variable or numeric expression: overflow error")
        try:
            return self.format.write(self.expression.value(values.numbers))
        except OverflowError:
            raise Problems([overflow]) from None
        except Problems as error:
            raise Problems([overflow if isinstance(each, Overflow) else each for each in error.problems]) from None


def _read_format(cursor: _Cursor) -> tuple[str, int, bool]:
    cursor.trim()
    if not cursor.take("%"):
        raise _problem(cursor.at, _BAD_FORMAT)
    flag_position = cursor.at
    alternate = cursor.take("#")
    precision = _read_precision(cursor) if cursor.take(".") else 0
    conversion = cursor.peek()
    if conversion not in "udxX":
        raise _problem(cursor.at, "invalid format specifier in expression")
    cursor.take(conversion)
    if alternate and conversion not in ("x", "X"):
        raise _problem(flag_position, "alternate form only supported for hex values")
    if cursor.skip_spaces():
        raise _problem(cursor.at, _BAD_FORMAT)
    return conversion, precision, alternate


def _read_precision(cursor: _Cursor) -> int:
    precision, end = read_integer(cursor.text, cursor.at, cursor.end, radix=10)
    if precision is None or precision > MOST_PRECISION:
        raise _problem(cursor.at, "invalid precision in format specifier")
    cursor.at = end
    return precision


def _declare(cursor: _Cursor, number_format: Format, declared: Declarations, check: int | None) -> str:
    cursor.skip_spaces()
    name = read_name(cursor.text, cursor.at, cursor.end)
    if name.startswith("@"):
        raise _problem(cursor.at, "definition of pseudo numeric variable unsupported")
    if name in declared.strings:
        raise _problem(cursor.at, f"string variable with name '{name}' already exists")
    cursor.take(name)
    if cursor.skip_spaces():
        raise _problem(cursor.at, "unexpected characters after numeric variable name")
    if name not in declared.formats:
        declared.formats[name] = number_format
        declared.defining_checks[name] = check
    elif declared.formats[name] != number_format:
        raise _problem(cursor.at, "format different from previous variable definition")
    return name


class _ExpressionReader(_Cursor):
    def __init__(self, text: str, start: int, end: int, declared: Declarations, check: int | None) -> None:
        super().__init__(text, start, end)
        self.declared = declared
        self.check = check
        self.variables: list[str] = []

    def whole(self, legacy: bool) -> Expression | None:
        self.trim()
        constrained = self.take("==")
        if not self.skip_spaces():
            if constrained:
                raise _problem(self.at, "empty numeric expression should not have a constraint")
            return None
        start = self.at
        expression = self.legacy_line() if legacy else self.operand(maybe_constraint=not constrained)
        while self.peek():
            expression = self.operation(start, expression, legacy)
            if legacy and self.peek():
                rest = self.text[self.at : self.end]
                raise _problem(self.at, f"unexpected characters at end of expression '{rest}'")
        return expression

    def legacy_line(self) -> Expression:
        start = self.at
        name = read_name(self.text, start, self.end)
        self.take(name)
        if self.peek() == "(":
            raise _problem(start, "unexpected function call")
        return self.variable(name, start)

    def operation(self, start: int, left: Expression, legacy: bool = False) -> Expression:
        symbol = self.skip_spaces()
        if symbol not in _OPERATORS:
            raise _problem(self.at, f"unsupported operation '{symbol}'")
        self.take(symbol)
        if not self.skip_spaces():
            raise _problem(self.at, _MISSING_OPERAND)
        if legacy and self.peek() == "(":
            raise _problem(self.at, "parenthesized expression not permitted here")
        right = self.constant(radix=10) if legacy else self.operand()
        return Operation(self.text[start : self.at], start, _OPERATORS[symbol], left, right)

    def operand(self, maybe_constraint: bool = False) -> Expression:
        if self.take("("):
            return self.parenthesized()
        start = self.at
        try:
            name = read_name(self.text, start, self.end)
        except Problem:
            return self.constant(maybe_constraint=maybe_constraint)
        self.take(name)
        if self.skip_spaces() == "(":
            return self.call(name, start)
        self.at = start + len(name)
        return self.variable(name, start)

    def constant(self, radix: int | None = None, maybe_constraint: bool = False) -> Expression:
        start = self.at
        sign = -1 if self.take("-") else 1
        number, self.at = read_integer(self.text, self.at, self.end, radix)
        if number is None:
            raise _problem(start, f"invalid {'matching constraint or ' if maybe_constraint else ''}operand format")
        return Constant(self.text[start : self.at], start, sign * number)

    def variable(self, name: str, start: int) -> Expression:
        if name.startswith("@") and name != LINE:
            raise _problem(start, f"invalid pseudo numeric variable '{name}'")
        if self.check is not None and self.declared.defining_checks.get(name) == self.check:
            raise _problem(start, f"numeric variable '{name}' defined earlier in the same CHECK directive")
        self.variables.append(name)
        return Variable(name, start, self.declared.format_of(name))

    def parenthesized(self) -> Expression:
        if not self.skip_spaces():
            raise _problem(self.at, _MISSING_OPERAND)
        expression = self.operand()
        while self.skip_spaces() not in ("", ")"):
            expression = self.operation(self.at, expression)
        if not self.take(")"):
            raise _problem(self.at, "missing ')' at end of nested expression")
        return expression

    def call(self, name: str, start: int) -> Expression:
        if name not in FUNCTIONS:
            raise _problem(start, f"call to undefined function '{name}'")
        self.take("(")
        arguments = []
        while self.skip_spaces() not in ("", ")"):
            arguments.append(self.argument())
            if not self.take(","):
                break
            if self.skip_spaces() == ")":
                raise _problem(self.at, "missing argument")
        if not self.take(")"):
            raise _problem(self.at, "missing ')' at end of call expression")
        if len(arguments) != 2:
            raise _problem(start, f"function '{name}' takes 2 arguments but {len(arguments)} given")
        # LLVM's messages name a call by the text that follows it.
        return Operation(self.text[self.at : self.end], self.at, name, *arguments)

    def argument(self) -> Expression:
        if self.peek() == ",":
            raise _problem(self.at, "missing argument")
        start = self.at
        expression = self.operand()
        while self.skip_spaces() not in ("", ",", ")"):
            expression = self.operation(start, expression)
        return expression
