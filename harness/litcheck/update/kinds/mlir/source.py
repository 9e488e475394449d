"""The test's own code: where each operation's checks go, and which old checks belong to which."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from litcheck.update.checks import Check, parse_check
from litcheck.update.kinds.mlir.operations import Operation, opcode_in, operations, parts_of
from litcheck.update.patterns import escape
from litcheck.update.source import Source

# The groups are the variable, if there is one, and the definition.
ALIAS_CHECK = re.compile(
    r"\s*(?=[#!]|\[\[\$?\w+:[#!]|\S+ *= *(?:affine_|[#!]|loc\())"
    r"(?:[#!]?\[\[(\$?\w+):[^%].*?\]\]|[#!][\w$.{}*+-]+) *= *(.*)"
)
# -verify-diagnostics counts lines from these to the operation.
_POINTS_DOWN = re.compile(r"expected-[\w-]+ *@ *(?:\+|below)")
_NAMES_FUNCTION = re.compile(r"\s*(?:[\w.]*func|define)\b[^@%=]*@")


class OldCheck(NamedTuple):
    check: Check
    part: int
    # The function that it checks, or "".
    function: str


class SourceCode:
    """Lines go by their index in `source.lines`."""

    def __init__(self, source: Source) -> None:
        self._texts = [line.text for line in source.lines]
        self._comment = source.comment
        self.parts = parts_of(self._texts)
        self.lines = ["" if self._is_comment(index) else escape(text) for index, text in enumerate(self._texts)]
        self.operations = [list(operations(self.lines, part, is_printed=False)) for part in self.parts]
        self._symbols = {operation.symbol for part in self.operations for operation in part}
        self._starts = [operation.lines.start for part in self.operations for operation in part]

    def _is_comment(self, index: int) -> bool:
        return self._texts[index].lstrip().startswith((self._comment, "//"))

    def place_above(self, operation: Operation) -> int:
        place = index = operation.lines.start
        while index and not self.lines[index - 1].strip() and self._texts[index - 1][:8] != "// -----":
            index -= 1
            place = index if _POINTS_DOWN.search(self._texts[index]) else place
        return place

    def part_of(self, index: int) -> int:
        return bisect_left(self.parts, index, key=lambda part: part.stop)

    def next_operation(self, index: int) -> int:
        """Counts the operations that begin above this line."""
        return bisect_left(self._starts, index)

    def old_checks(self, prefixes: Collection[str], labelled_function: Callable[[str], str]) -> dict[int, OldCheck]:
        return {
            index: OldCheck(check, number, function)
            for number, part in enumerate(self.parts)
            for index, check, function in self._owned(part, self.operations[number], prefixes, labelled_function)
        }

    def _owned(
        self,
        part: range,
        found: Sequence[Operation],
        prefixes: Collection[str],
        labelled_function: Callable[[str], str],
    ) -> Iterator[tuple[int, Check, str]]:
        """People put a function's checks above it, in it or below it, so its label decides, and then the place."""
        starts = {operation.lines.start: operation for operation in found}
        label, inside = "", None
        has_passed = is_above = False
        for index in part:
            if index in starts:
                inside = starts[index]
                label = label if inside.symbol == label or not has_passed else ""
            check = parse_check(self._texts[index], prefixes)
            is_inside = inside is not None and index in inside.lines and not inside.is_module
            if check is None:
                has_passed |= inside is not None and is_inside and inside.symbol == label
                continue
            if check.suffix == "LABEL" or (not check.suffix and _NAMES_FUNCTION.match(check.pattern) and not is_inside):
                label = self._symbol_for(labelled_function(check.pattern), found, index)
                has_passed = inside is not None and inside.symbol == label
                is_above = not has_passed
            # Where labels stand above their functions, what leads up to the next function without one is that one's.
            elif label and has_passed and is_above and not is_inside and not self._texts[index - 1].strip():
                label = "" if self._leads_to_operation(range(index, part.stop)) else label
            own = inside.symbol if inside and is_inside else ""
            is_alias = not is_inside and check.suffix in ("", "DAG", "NEXT") and ALIAS_CHECK.match(check.pattern)
            yield index, check, "" if is_alias else label or own

    def _leads_to_operation(self, rest: range) -> bool:
        end = next((index for index in rest if self.lines[index].strip() or "-LABEL:" in self._texts[index]), None)
        return end is not None and bool(opcode_in(self.lines[end]))

    def _symbol_for(self, name: str, found: Sequence[Operation], index: int) -> str:
        """A label may give only a part of the name of the function beside it."""
        above = bisect_left(found, index, key=lambda operation: operation.lines.start)
        near = [operation.symbol for operation in reversed(found[max(above - 1, 0) : above + 1])]
        is_known = not name or name in near or name in self._symbols
        return name if is_known else next((symbol for symbol in near if name in symbol), name)
