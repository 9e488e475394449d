"""One RUN line's output cut into cases, each with the place in the test where its checks go."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from litcheck.update.alignment import gaps, pair_up
from litcheck.update.kinds.mlir.operations import Operation, operations, parts_of
from litcheck.update.kinds.mlir.source import SourceCode

_BARE_MODULE = re.compile(r'\s*(?:(?:builtin\.)?module \{|"builtin\.module"\(\) \(\{)$')
_NOT_PLAIN = re.compile(r"[%^#!]|\{\{")

# What no two runs or checkouts have alike: addresses, timings, and the device and inode in OpenMP's offload names.
_VOLATILE = re.compile(
    r"(?<=\b0x)(?:5[56]|7[0-9a-f])[0-9a-f]{10}\b|(?<=base@ = 0x)[0-9a-f]+|(?<=TimeInMs = )\d+|"
    r"(?<=__omp_offloading_)[0-9a-f]+_[0-9a-f]+(?=_)"
)
_OFFLOAD_ENTRY = re.compile(r'(?<== !\{i32 0, i32 )-?\d+, i32 -?\d+(?=, !"[^"]*", i32 \d+, i32 \d+, i32 \d+\})')


def steady(text: str) -> str:
    text = _VOLATILE.sub("{{[0-9a-f_]+}}", text)
    return _OFFLOAD_ENTRY.sub("{{.*}}", text) if "!omp_offload.info" in text else text


@dataclass
class Case:
    """A function or another top-level operation, or a stretch of text or of aliases."""

    operation: Operation
    # The operation of the test that it was made from, if it is known.
    origin: Operation | None
    place: int
    # The start of its first line, if FileCheck would find that text nowhere earlier.
    label: str = ""


@dataclass
class Part:
    """What one part of a split input gave. `number` is that of the part of the test where it begins."""

    number: int
    aliases: list[Operation] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)


def cut(lines: Sequence[str], code: SourceCode) -> list[Part]:
    printed = [list(operations(lines, part, is_printed=True)) for part in parts_of(lines)]
    wanted = [[each for each in part if not _BARE_MODULE.match(lines[each.lines.start])] for part in printed]
    printed = wanted if any(wanted) else printed
    parts = [Part(0) for _ in printed]
    for part, found in zip(parts, printed, strict=True):
        part.aliases = found[: next((index for index, each in enumerate(found) if not each.alias), 0)]
        del found[: len(part.aliases)]
    if len(printed) == len(code.parts):
        for number, (part, found) in enumerate(zip(parts, printed, strict=True)):
            part.number = number
            part.cases = list(_placed(found, code.operations[number], code, code.parts[number].stop))
    else:
        written = [each for part in code.operations for each in part]
        cases = _placed([each for found in printed for each in found], written, code, len(code.lines))
        for part, found in zip(parts, printed, strict=True):
            part.cases = [next(cases) for _ in found]
    _label([case for part in parts for case in part.cases], lines)
    for part in parts:
        part.cases = list(_joined(part.cases, lines))
    return parts


def _placed(printed: Sequence[Operation], written: Sequence[Operation], code: SourceCode, end: int) -> Iterator[Case]:
    """What the tool made up goes with the first operation that it removed there, or else with the case before."""
    written = [each for each in written if not each.alias]
    keys = [each.symbol or each.opcode or None for each in printed], [each.symbol or each.opcode for each in written]
    pairs = pair_up(keys)
    place = code.place_above(written[0]) if written else end
    for (new, gone), pair in zip(gaps(pairs, range(len(printed)), range(len(written))), [*pairs, None], strict=True):
        place = code.place_above(written[gone[0]]) if new and gone else place
        yield from (Case(printed[index], None, place) for index in new)
        if pair:
            place = code.place_above(written[pair[1]])
            yield Case(printed[pair[0]], written[pair[1]], place)


def _label(cases: Sequence[Case], lines: Sequence[str]) -> None:
    searched = 0
    for case in cases:
        operation, first = case.operation, case.operation.lines.start
        if not (operation.symbol or (operation.opcode and (case.origin or operation.is_module))):
            continue
        header = lines[first].strip()
        end = len(lines[first][: operation.symbol_end].lstrip()) or header.find(operation.opcode) + len(
            operation.opcode
        )
        label = header[:end] if _NOT_PLAIN.search(header) else header
        if not _NOT_PLAIN.search(label) and not any(label in line for line in lines[searched:first]):
            case.label, searched = label, first + 1


def _joined(cases: Sequence[Case], lines: Sequence[str]) -> Iterator[Case]:
    """Neighbours that have neither a label nor a place of their own are one case."""
    last: Case | None = None
    for case in cases:
        own = case.operation.lines
        is_loose = not (case.label or case.origin or case.operation.symbol)
        is_next = (
            last and last.place == case.place and not "".join(lines[last.operation.lines.stop : own.start]).strip()
        )
        if last and is_loose and is_next and not (last.label or last.operation.symbol):
            last.operation = Operation(range(last.operation.lines.start, own.stop), last.operation.opcode)
            continue
        yield from [last] if last else []
        last = case
    yield from [last] if last else []
