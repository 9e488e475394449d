"""`lit.TestRunner`'s parsers for a format's own keywords."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from litcheck.lit.errors import LitError
from litcheck.lit.script.directives import with_line_numbers
from litcheck.lit.script.features import evaluate


class ParserKind(IntEnum):
    TAG = 0
    COMMAND = 1
    LIST = 2
    SPACE_LIST = 3
    BOOLEAN_EXPR = 4
    INTEGER = 5
    CUSTOM = 6


@dataclass
class CommandDirective:
    start_line_number: int
    end_line_number: int
    keyword: str
    command: str  # it starts with `%dbg(...)`, which says where it came from

    @staticmethod
    def at(first: int, last: int, keyword: str, text: str) -> "CommandDirective":
        return CommandDirective(first, last, keyword, f"%dbg({keyword} at line {first}) {text}")

    def needs_continuation(self) -> bool:
        return self.command.endswith("\\")


@contextmanager
def as_value_error() -> Iterator[None]:
    """Projects catch what lit raises."""
    try:
        yield
    except LitError as error:
        raise ValueError(str(error)) from None


class BooleanExpression:
    @staticmethod
    def evaluate(string: str, variables: Collection[str]) -> bool:
        with as_value_error():
            return evaluate(string, variables)


class IntegratedTestKeywordParser:
    def __init__(
        self, keyword: str, kind: int, parser: Callable[[int, str, Any], Any] | None = None, initial_value: Any = None
    ) -> None:
        self.keyword, self.kind, self.parser, self.value = keyword, ParserKind(kind), parser, initial_value
        self.parsed_lines: list[tuple[int, str]] = []
        endings = {ParserKind.TAG: (".",), ParserKind.CUSTOM: (":", ".")}.get(self.kind, (":",))
        if not keyword.endswith(endings):
            raise ValueError(f"Keyword '{keyword}' of kind '{self.kind.name}' must end in '{' or '.join(endings)}'")
        if (parser is None) == (self.kind is ParserKind.CUSTOM):
            raise ValueError(f"Keyword '{keyword}' must have a parser if its kind is CUSTOM, and only then")

    def getValue(self) -> Any:
        return self.value

    def parseLine(self, line_number: int, line: str) -> None:
        self.parsed_lines.append((line_number, line))
        try:
            if self.parser:
                self.value = self.parser(line_number, line, self.value)
            elif self.kind is ParserKind.TAG:
                self.value = not line.strip() or self.value
            else:
                self.value = [] if self.value is None else self.value  # a given list is shared with the format
                self.value += self._items(line_number, line)
        except ValueError as error:
            raise ValueError(f"{error}\nin {self.keyword} directive on test line {line_number}") from None

    def is_unfinished(self) -> bool:
        """Whether its last line ended in a backslash."""
        if not self.value or self.kind not in (ParserKind.COMMAND, ParserKind.BOOLEAN_EXPR):
            return False
        last = self.value[-1]
        return bool(last.endswith("\\") if isinstance(last, str) else last.needs_continuation())

    def _items(self, line_number: int, line: str) -> list[Any]:
        if self.kind is ParserKind.COMMAND:
            text = with_line_numbers(line, line_number).rstrip()
            if not self.is_unfinished():
                return [CommandDirective.at(line_number, line_number, self.keyword, text)]
            start = self.value.pop()
            return [CommandDirective(start.start_line_number, line_number, self.keyword, start.command[:-1] + text)]
        if self.kind is ParserKind.INTEGER:
            return [int(line)]
        if self.kind is ParserKind.SPACE_LIST:
            return line.split()
        if self.is_unfinished():
            line = self.value.pop()[:-1] + line.lstrip()
        items = [item.strip() for item in line.split(",")]
        if self.kind is ParserKind.LIST:
            return items
        for item in items:
            if item not in ("", "*") and not item.endswith("\\"):
                BooleanExpression.evaluate(item, ())  # for its syntax errors
        return list(filter(None, items))
