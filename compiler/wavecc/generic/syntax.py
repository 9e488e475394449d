"""The body of a function in LLVM's MIR, at any stage: blocks of statements."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wavecc.errors import CompileError, UnsupportedError
from wavecc.ir.types import IntType, PointerType, Type, VectorType

MOST_BITS = 1 << 24  # of a type

_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_COMMENT = re.compile(rf"({_STRING})|;.*|/\*.*?\*/")
_PUNCTUATION = re.compile(rf"{_STRING}|::|[][(){{}},=]")
_LABEL = re.compile(rf"bb\.(\d+)(?:\.({_STRING}|[^\s:(]*))?\s*(?:\(.*\))?\s*:")
_BLOCK_FIELD = re.compile(r"([a-z_]+):(?:\s+(.*))?")
_HEAD = re.compile(r"((?:[a-z][\w.-]*\s+)*)([A-Z]\w*)\s*(.*)")
_VIRTUAL = re.compile(r"(%(?!bb\.|ir\.|stack\.)[\w-]+)((?:\.\w+)?)(?::(\w+))?(?:\(([^)]*)\))?(.*)")
_LIVENESS = re.compile(r"\b(?:killed|dead|renamable|early-clobber)\s+(?=[%$a-z])")
_TYPE = re.compile(r"(?:<\s*(\d+)\s+x\s+)?([sp])(\d+)\s*>?")
_PART_OF_OPCODE = ("intpred(", "floatpred(", "intrinsic(")
_ATTRIBUTE = re.compile(r"([a-z_]\w*)(?:\((.*)\))?")


class Statement(NamedTuple):
    """Virtual registers are bare names here: their types and banks are in the `Body`."""

    results: Sequence[str]
    flags: frozenset[str]
    opcode: str  # with its predicate or intrinsic: `G_ICMP intpred(eq)`
    operands: Sequence[str]
    suffix: str  # what follows `::`
    line: int

    @property
    def values(self) -> list[str]:
        """The operands that are virtual registers."""
        return [each for each in self.operands if each[0] == "%" and not each.startswith("%bb.")]

    @property
    def implicit(self) -> list[str]:
        return [each.split()[-1] for each in self.operands if each.startswith("implicit ")]

    @property
    def targets(self) -> list[int]:
        return block_numbers(" ".join(each for each in self.operands if each.startswith("%bb.")))

    @property
    def attributes(self) -> dict[str, str]:
        return attributes_of(self.operands)


@dataclass
class Block:
    name: str
    fields: dict[str, str] = field(default_factory=dict)  # `successors`, `liveins` and the like
    statements: list[Statement] = field(default_factory=list)


@dataclass
class Body:
    blocks: dict[int, Block] = field(default_factory=dict)  # by number, in the order of the text
    types: dict[str, Type] = field(default_factory=dict)  # scalars are integers
    banks: dict[str, str] = field(default_factory=dict)  # or register classes

    def statements(self) -> Iterator[Statement]:
        for block in self.blocks.values():
            yield from block.statements

    def type_of(self, register: str) -> Type:
        if register not in self.types:
            raise CompileError(f"{register} has no type")
        return self.types[register]


def parse_body(text: str, first_line: int) -> Body:
    body, block = Body(), None
    for number, raw in enumerate(text.split("\n"), first_line):
        line = _COMMENT.sub(r"\1", raw).strip()
        try:
            if label := _LABEL.fullmatch(line):
                if int(label[1]) in body.blocks:
                    raise CompileError(f"there are two blocks bb.{label[1]}")
                block = body.blocks[int(label[1])] = Block(label[2] or "")
            elif line and block is None:
                raise CompileError("expected a label such as `bb.0:`")
            elif block and (named := _BLOCK_FIELD.fullmatch(line)):
                block.fields[named[1]] = named[2] or ""
            elif block and line:
                block.statements.append(_statement(body, line, number))
        except CompileError as error:
            raise type(error)(f"line {number}: {error}") from None
    for statement in body.statements():
        if missing := [target for target in statement.targets if target not in body.blocks]:
            raise CompileError(f"line {statement.line}: there is no block bb.{missing[0]}")
    return body


def _statement(body: Body, line: str, number: int) -> Statement:
    line, *suffix = split(line, "::")
    *assigned, rest = split(line, "=") or [""]
    head = _HEAD.fullmatch(rest)
    if head is None or len(assigned) > 1:
        raise CompileError(f"expected an instruction, not '{line}'")
    opcode, operands = head[2], [_declare(body, each) for each in split(head[3])]
    if operands and operands[0].startswith(_PART_OF_OPCODE):
        opcode += f" {operands.pop(0)}"
    results = [_declare(body, each) for each in split("".join(assigned))]
    return Statement(results, frozenset(head[1].split()), opcode, operands, "".join(suffix), number)


def _declare(body: Body, operand: str) -> str:
    """Moves a register's type and bank to the body."""
    if operand[0] in "\"'" or "%" not in operand:
        return operand if operand[0] in "\"'" else _LIVENESS.sub("", operand)
    prefix, _, rest = _LIVENESS.sub("", operand).partition("%")
    found = _VIRTUAL.fullmatch(f"%{rest}") if re.fullmatch(r"[a-z -]*", prefix) else None
    if found is None:
        return operand
    name, part, bank, type, rest = found.groups()
    if bank and bank != "_":
        body.banks[name] = bank
    if type and body.types.setdefault(name, parse_type(type)) is not parse_type(type):
        raise CompileError(f"{name} has two types")
    return f"{prefix}{name}{part}{rest}"


def split(text: str, separator: str = ",") -> list[str]:
    """At the separators outside brackets and strings."""
    pieces, start, depth = [], 0, 0
    for found in _PUNCTUATION.finditer(text):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if found[0] == separator and depth == 0:
            pieces.append(text[start : found.start()])
            start = found.end()
    return [piece.strip() for piece in (*pieces, text[start:]) if piece.strip()]


def parse_type(text: str) -> Type:
    found = _TYPE.fullmatch(text.strip())
    if found is None:
        raise CompileError(f"'{text}' is no type")
    count, size = int(found[1] or 1), int(found[3])
    if not 0 < count * (size if found[2] == "s" else 64) <= MOST_BITS:
        raise UnsupportedError(f"the type {text}")
    scalar = IntType(size) if found[2] == "s" else PointerType(size)
    return VectorType(count, scalar) if found[1] else scalar


def type_text(type: Type) -> str:
    if isinstance(type, VectorType):
        return f"<{type.count} x {type_text(type.element)}>"
    return f"p{type.address_space}" if isinstance(type, PointerType) else f"s{str(type)[1:]}"


def block_numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"%bb\.(\d+)", text)]


def attributes_of(operands: Sequence[str]) -> dict[str, str]:
    """The literal of each `name(literal)`. A bare name stands for `name(True)`."""
    found = filter(None, map(_ATTRIBUTE.fullmatch, operands))
    return {each[1]: each[2] or "True" for each in found if each[1] != "undef"}


def statement_text(
    results: Sequence[str], flags: Sequence[str], opcode: str, operands: Sequence[str], suffix: str = ""
) -> str:
    name, *first = opcode.split(" ", 1)
    words = [
        ", ".join(results),
        "=" * bool(results),
        *flags,
        name,
        ", ".join([*first, *operands]),
        "::" * bool(suffix),
        suffix,
    ]
    return " ".join(filter(None, words))
