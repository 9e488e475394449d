"""An address as a root pointer, multiples of some values, and a constant; and the instructions that compute one."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from wavecc.analysis.cfg.loops import Loop, LoopNest
from wavecc.ir.constants import Const, ConstExpr, zero
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.integers import signed
from wavecc.ir.layout import DataLayout
from wavecc.ir.types import IntType
from wavecc.ir.values import NO_FLAGS, Value
from wavecc.prepare.allocas import Offset, indexed_offset
from wavecc.prepare.editor import Editor

_DEEPEST, _MOST_TERMS = 12, 6
_NO_WRAP = {"sext": "nsw", "zext": "nuw"}


class Term(NamedTuple):
    value: Value
    extension: str = ""  # sext or zext, if it is narrower than the address


Terms = dict[Term, int]  # each with its factor


class Linear(NamedTuple):
    root: Value
    terms: Terms
    constant: int


def distributes(operation: Value, extension: str) -> bool:
    """Whether extending its operands gives the extended result."""
    return not extension or _NO_WRAP[extension] in operation.flags or "disjoint" in operation.flags


def number_of(constant: Const, extension: str) -> int:
    return constant.bits if extension == "zext" else constant.signed


class Expander:
    """A form equals its address wherever that is not poison, as it cannot be at an access."""

    def __init__(self, layout: DataLayout, nest: LoopNest[Block] | None = None) -> None:
        self._layout, self._loops = layout, nest.loop_of if nest else {}
        self._known: dict[Term, tuple[Terms, int]] = {}

    def address(self, pointer: Value) -> Linear:
        width, terms, constant = self._layout.size_in_bits(pointer.type), Counter[Term](), 0
        loop = self._loop_of(pointer)
        for _ in range(_DEEPEST):
            if terms and self._loop_of(pointer) is not loop:  # it has been hoisted, and serves as it is
                break
            if (
                pointer.op != "getelementptr"
                or not isinstance(pointer, Instruction | ConstExpr)
                or not pointer.source_type
            ):
                break
            offset = indexed_offset(pointer.source_type, pointer.args[1:], self._layout, Offset())
            widths = [self._layout.size_in_bits(index.type) for index, _ in offset.terms]
            if max(widths, default=0) > width:
                break
            pointer, constant = pointer.args[0], constant + offset.constant
            for (index, stride), its_width in zip(offset.terms, widths, strict=True):
                constant += self._add(terms, Term(index, "sext" * (its_width < width)), stride, _DEEPEST)
        factors = {term: signed(width, factor % (1 << width)) for term, factor in terms.items()}
        return Linear(
            pointer, {term: each for term, each in factors.items() if each}, signed(width, constant % (1 << width))
        )

    def _loop_of(self, value: Value) -> Loop[Block] | None:
        return self._loops.get(value.block) if isinstance(value, Instruction) and value.block else None

    def _add(self, total: Counter[Term], term: Term, scale: int, depth: int) -> int:
        """Adds a multiple of a term's own terms, and returns that of its constant."""
        if term not in self._known:
            self._known[term] = self._expanded(term, depth)
        terms, constant = self._known[term]
        for each, factor in terms.items():
            total[each] += factor * scale
        return constant * scale

    def _expanded(self, term: Term, depth: int) -> tuple[Terms, int]:
        if isinstance(term.value, Const):
            return {}, number_of(term.value, term.extension)
        parts = _parts(*term) if depth and isinstance(term.value, Instruction) else []
        terms = Counter[Term]()
        constant = sum(self._add(terms, part, scale, depth - 1) for part, scale in parts)
        return (terms, constant) if parts and len(terms) <= _MOST_TERMS else ({term: 1}, 0)


def _parts(value: Value, extension: str) -> list[tuple[Term, int]]:
    op, args = value.op, value.args
    if op in ("sext", "zext"):
        kind = "sext" if "nneg" in value.flags else op
        return [(Term(args[0], kind), 1)] if (extension, op) != ("zext", "sext") else []
    if not distributes(value, extension):
        return []
    if op in ("add", "sub") or (op == "or" and "disjoint" in value.flags):
        return [(Term(args[0], extension), 1), (Term(args[1], extension), -1 if op == "sub" else 1)]
    if op == "mul" and isinstance(factor := args[1], Const):
        return [(Term(args[0], extension), number_of(factor, extension))]
    if op == "shl" and isinstance(amount := args[1], Const) and amount.bits < 64:
        return [(Term(args[0], extension), 1 << amount.bits)]
    return []


def extended(editor: Editor, term: Term, type: IntType) -> Value:
    return editor.resize(term.value, type, term.extension)


def total(editor: Editor, terms: Iterable[tuple[Term, int]], type: IntType) -> Value:
    result: Value = zero(type)
    for term, factor in terms:
        product = editor.with_number("mul", extended(editor, term, type), abs(factor))
        result = editor.binary("add" if factor > 0 else "sub", result, product)
    return result


def advanced(editor: Editor, pointer: Value, terms: Terms, varying: set[Value]) -> Value:
    """What all lanes share is added first, by the scalar unit. Each other term then costs one multiply-add."""
    type = editor.address_type(pointer)
    if shared := [pair for pair in terms.items() if pair[0].value not in varying]:
        pointer = editor.offset(pointer, total(editor, shared, type), NO_FLAGS)
    for term, factor in terms.items():
        if term.value in varying:
            pointer = editor.offset(pointer, editor.with_number("mul", extended(editor, term, type), factor), NO_FLAGS)
    return pointer
