"""One word for how one function's checks changed under one RUN line."""

import re
from collections import Counter
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from litcheck.review.blocks import Block, Check, single_checks
from litcheck.review.listing import Listing, Origin, Sources
from litcheck.review.machines.base import Machine, Result
from litcheck.review.opcodes import count_opcodes
from litcheck.review.registers import follow_registers, shows_every_register
from litcheck.review.variables import follow_variables
from litcheck.review.words import Word

_ASSEMBLY_LABEL = re.compile(r'\S+:(?: *[#;/]|$)|"')
_ANY_NAME = re.compile(
    r"[%^]?\[\[\$?\w+(?::.*?)?\]\]+|[%^$][-\w.$]+|^[-\w.$]+(?=:)|(?:BB|bb\.|CPI|JTI|L[a-z_]+)[\d_]+", re.M
)
_COMMENT = re.compile(r"(?:\n| )(?:#+|;|//) (?!def |use ).*")
_text = attrgetter("text")


class Version(NamedTuple):
    """`identities` are as for `follow_variables`."""

    block: Block
    identities: dict[str, str]


class Comparison:
    """`word` is None if nothing but blanks changed."""

    def __init__(self, old: Version, new: Version, machine: Machine | None, result: Result | None) -> None:
        self._identities = old.identities, new.identities
        self._machine, self._result = machine, result
        self._blocks = old.block, new.block
        self._has_other_flow = False
        self.word = self._judge()

    @cached_property
    def old(self) -> list[Check]:
        return single_checks(self._blocks[0])

    @cached_property
    def new(self) -> list[Check]:
        return single_checks(self._blocks[1])

    @cached_property
    def _counts(self) -> tuple[Counter[str], Counter[str]]:
        return count_opcodes(self.old), count_opcodes(self.new)

    @property
    def sizes(self) -> tuple[int, int]:
        return self._counts[0].total(), self._counts[1].total()

    @cached_property
    def opcodes(self) -> dict[str, int]:
        """By how much the number of each changed."""
        before, after = self._counts
        return {opcode: after[opcode] - before[opcode] for opcode in before | after if after[opcode] != before[opcode]}

    @cached_property
    def listings(self) -> tuple[Listing, Listing]:
        listings = Listing(self.old), Listing(self.new)
        is_assembly = _is_assembly(self.old) and _is_assembly(self.new)
        for listing, identities in zip(listings, self._identities, strict=True):
            follow_variables(listing, is_assembly, identities)
        if is_assembly and self._machine and shows_every_register(self.old) and shows_every_register(self.new):
            follow_registers(listings, self._machine, self._result)
        return listings

    @cached_property
    def remark(self) -> str:
        """What the word and the sizes do not say."""
        if self._has_other_flow:
            return "the same instructions, but the data flow may differ"
        if self.word is Word.CHANGED and not self.opcodes and _is_assembly(self.old) and _is_assembly(self.new):
            old, new = (_COMMENT.sub("", "\n".join(check.text for check in each)) for each in (self.old, self.new))
            return "comments only" if old == new and [*map(_text, self.old)] != [*map(_text, self.new)] else ""
        return ""

    def _without_names(self, checks: list[Check]) -> list[str]:
        """A quick and rough form of the shapes, which spares most changes the search for their data flow."""
        text = _ANY_NAME.sub("", "\n".join(map(_text, checks)))
        return sorted((self._machine.register_name.sub("", text) if self._machine else text).split("\n"))

    def _judge(self) -> Word | None:
        # A label alone checks nothing of its function.
        had, has = ((any(check.suffix != "-LABEL" for check in block), bool(block)) for block in self._blocks)
        if had != has:
            return Word.LOST if had > has else Word.ADDED
        if self.sizes[0] != self.sizes[1]:
            return Word.LONGER if self.sizes[0] < self.sizes[1] else Word.SHORTER
        if self.opcodes or [check.suffix for check in self.old] != [check.suffix for check in self.new]:
            return Word.CHANGED
        if self._without_names(self.old) != self._without_names(self.new):
            return Word.CHANGED
        old, new = self.listings
        before, after = old.shapes(), new.shapes()
        if before == after and all(old.inputs(line) == new.inputs(line) for line in range(len(before) + 1)):
            return None if self.old == self.new else Word.RENAMED
        if sorted(before) != sorted(after):
            return Word.CHANGED
        numbers: dict[object, int] = {}
        if _values(old, before, numbers) == _values(new, after, numbers):
            return Word.REORDERED
        self._has_other_flow = True
        return Word.CHANGED


def _is_assembly(checks: list[Check]) -> bool:
    return bool(checks and _ASSEMBLY_LABEL.match(checks[0].text))


def _values(listing: Listing, shapes: list[str], numbers: dict[object, int]) -> Counter[int]:
    """Numbers each line by what it computes, from what, for how many users, and between which fences."""
    regions = accumulate((line in listing.fences) + (line - 1 in listing.fences) for line in range(len(shapes) + 1))
    kinds = [*("-NEXT" if not check.suffix else check.suffix for check in listing.checks), ""]
    inputs = [listing.inputs(line) for line in range(len(kinds))]
    uses = Counter(each.line for line in inputs for sources in line for each in sources if isinstance(each, Origin))
    keys = zip(regions, [*shapes, ""], kinds, (uses[line] for line in range(len(kinds))), strict=True)
    values = [numbers.setdefault(key, len(numbers)) for key in keys]

    def value_of(sources: Sources) -> frozenset[object]:
        return frozenset((values[each.line], each.place) if isinstance(each, Origin) else each for each in sources)

    # A loop reads what later lines define, which the second round sees numbered.
    for _ in range(2):
        for line, value in enumerate(values):
            values[line] = numbers.setdefault((value, *map(value_of, inputs[line])), len(numbers))
    return Counter(values)
