"""The IR's operations that depend on their operands alone, on symbolic values."""

from collections.abc import Callable, Sequence

import z3

from wavecc.abi import spaces
from wavecc.analysis.value_tracking.pointers import gep_terms
from wavecc.check.interpreter.integers import exact_meaning
from wavecc.check.proofs import integers
from wavecc.check.proofs.elements import Element, Elements, chosen, element_count, regrouped, scalar_types
from wavecc.check.proofs.floats import Choices, FloatOperation, with_flags
from wavecc.check.proofs.numbers import from_bits, merged
from wavecc.check.proofs.terms import Formula, NoMeaning, Term, either, field, resized, simplified
from wavecc.ir.constants import Aggregate, Const, Constant
from wavecc.ir.instructions import Instruction
from wavecc.ir.integers import WITH_OVERFLOW
from wavecc.ir.layout import DataLayout
from wavecc.ir.types import FloatType, IntType, Type, element_type

WIDE_SPACES = (spaces.FLAT, spaces.GLOBAL, spaces.CONSTANT)


def constant(value: Constant, layout: DataLayout) -> Elements:
    if isinstance(value, Aggregate):
        return [element for member in value.args for element in constant(member, layout)]
    if value.op not in ("const", "zeroinitializer", "undef", "poison"):
        raise NoMeaning("it takes the address of a variable or function")
    bits = value.bits if isinstance(value, Const) else 0
    widths = map(layout.size_in_bits, scalar_types(value.type, layout))
    return [Element(z3.BitVecVal(bits, width), value.op == "poison", value.op == "undef") for width in widths]


def _spoiled(element: Element, *poisons: Formula) -> Element:
    return element._replace(poison=either(element.poison, *poisons))


def _is_at(index: Element, position: int) -> Formula:
    return simplified(index.bits == position) if position >> index.bits.size() == 0 else False


def _is_outside(index: Element, count: int) -> Formula:
    return either(index.poison, simplified((from_bits(index.bits) >= count).truth))


def _extract(vector: Elements, index: Elements) -> Elements:
    result = vector[0]
    for position, element in enumerate(vector):
        result = chosen(_is_at(index[0], position), element, result)
    return [_spoiled(result, _is_outside(index[0], len(vector)))]


def _insert(vector: Elements, new: Elements, index: Elements) -> Elements:
    outside = _is_outside(index[0], len(vector))
    return [_spoiled(chosen(_is_at(index[0], position), new[0], old), outside) for position, old in enumerate(vector)]


def _shuffle(first: Elements, second: Elements, mask: Elements) -> Elements:
    return [_spoiled([*first, *second][index.bits.as_long()], index.poison, index.undef) for index in mask]


_ON_VECTORS: dict[str, Callable[..., Elements]] = {
    "extractelement": _extract,
    "insertelement": _insert,
    "shufflevector": _shuffle,
}


def _member_span(type: Type, indices: Sequence[int], layout: DataLayout) -> slice:
    first = 0
    for index in indices:
        first += sum(len([*scalar_types(element_type(type, before), layout)]) for before in range(index))
        type = element_type(type, index)
    return slice(first, first + len([*scalar_types(type, layout)]))


class Operations:
    def __init__(self, layout: DataLayout, choices: Choices, undefined_if: Callable[[Formula], None]) -> None:
        self._layout, self._choices, self._undefined_if = layout, choices, undefined_if

    def apply(self, instruction: Instruction, args: list[Elements]) -> Elements:
        op, type, layout = instruction.op, instruction.type, self._layout
        if op in _ON_VECTORS:
            return _ON_VECTORS[op](*args)
        if op in ("extractvalue", "insertvalue"):
            span = _member_span(instruction.args[0].type, instruction.indices, layout)
            return args[0][span] if op == "extractvalue" else [*args[0][: span.start], *args[1], *args[0][span.stop :]]
        if op == "bitcast":
            return regrouped(args[0], layout.size_in_bits(type.scalar))
        if op == "freeze":
            return [Element(each.bits) for each in args[0]]
        count = max(map(len, args), default=0)
        rows = list(zip(*(arg * count if len(arg) == 1 else arg for arg in args), strict=True))
        if op in WITH_OVERFLOW:
            width = args[0][0].bits.size()
            pairs = [self._integer(instruction, width, *row) for row in rows]
            return [each._replace(bits=field(each.bits, *part)) for part in ((1, width), (0, 1)) for each in pairs]
        if not args or (op != "select" and count != element_count(type)):
            raise NoMeaning(f"the operation {op} has no symbolic meaning")
        meaning = self._on_scalars(instruction)
        return [meaning(*row) for row in rows]

    def _on_scalars(self, instruction: Instruction) -> Callable[..., Element]:
        op = instruction.op
        if op == "select":
            return lambda c, a, b: with_flags(instruction, _spoiled(chosen(c.bits == 1, a, b), c.poison))
        if any(isinstance(each.type.scalar, FloatType) for each in (instruction, *instruction.args)):
            return FloatOperation(instruction, self._choices)
        if op == "getelementptr":
            return lambda *operands: self._element_pointer(instruction, *operands)
        if op == "addrspacecast" and all(
            spaces.space_of(each) in WIDE_SPACES for each in (instruction, *instruction.args)
        ):
            return lambda pointer: pointer
        if not instruction.type.has_fixed_size:
            raise NoMeaning(f"the operation {op} has no symbolic meaning")
        width = self._layout.size_in_bits(instruction.type.scalar)
        if op in ("ptrtoint", "ptrtoaddr", "inttoptr"):
            return lambda a: Element(resized(a.bits, width), a.poison)
        return lambda *operands: self._integer(instruction, width, *operands)

    def _integer(self, instruction: Instruction, width: int, *operands: Element) -> Element:
        op, flags = "and" if instruction.op == "ptrmask" else instruction.op, instruction.flags - {"tail", "notail"}
        if op in integers.OPERATIONS:
            result = integers.apply(op, flags, width, [Term(each.bits, each.poison) for each in operands])
            self._undefined_if(result.undefined)
            return Element(
                result.bits, simplified(result.poison) if isinstance(instruction.args[-1], Constant) else result.poison
            )
        # The target's intrinsics have the meaning that the interpreter runs.
        meaning = (
            exact_meaning(op, flags, operands[0].bits.size(), width)
            if isinstance(instruction.type.scalar, IntType)
            else None
        )
        if meaning is None:
            raise NoMeaning(f"the operation {op} has no symbolic meaning")
        value, is_poison = merged(
            lambda *numbers: result if hasattr(result := meaning(*numbers), "bit_length") else None,
            *(from_bits(each.bits) for each in operands),
        )
        return Element(value.bits(width), either(is_poison, *(each.poison for each in operands)))

    def _element_pointer(self, gep: Instruction, pointer: Element, *indices: Element) -> Element:
        width, flags = pointer.bits.size(), gep.flags
        address, poisons = pointer.bits, [each.poison for each in (pointer, *indices)]
        exact = from_bits(address)
        for index, (is_index, stride) in zip(indices, gep_terms(gep, self._layout), strict=True):
            if stride is None:
                raise NoMeaning("a scalable type")
            count = from_bits(index.bits).signed(min(index.bits.size(), width)) if is_index else 1
            offset = from_bits(z3.BitVecVal(stride, width)) * count
            address, exact = address + offset.bits(width), exact + offset
            # Only narrow addresses are worth it: no instruction minds how a wide one was summed.
            if width < 64 and not flags.isdisjoint(("inbounds", "nusw")):
                poisons += [(offset != offset.signed(width)).truth, (exact >> width != 0).truth]
                poisons.append("nuw" in flags and (offset < 0).truth)
            elif width < 64 and "nuw" in flags:  # alone, it reads an index as unsigned
                poisons.append((exact >= 1 << width).truth)
        return Element(address, either(*poisons))
