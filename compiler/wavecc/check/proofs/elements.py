"""An IR value as the flat list of its scalars, each with the freedom that the IR leaves it.

Where the IR allows several values and a list cannot say so, it holds one of them. That may fail a proof of right
code, but never passes wrong code.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import z3

from wavecc.abi.convention import members
from wavecc.check.proofs.reals import FORMATS, Real
from wavecc.check.proofs.terms import Formula, NoMeaning, both, choice, either, field, joined, resized
from wavecc.ir.layout import DataLayout
from wavecc.ir.types import Type, VectorType

MOST_ELEMENTS = 256


class Element(NamedTuple):
    bits: Formula
    poison: Formula = False
    undef: Formula = False  # `bits` is then the value that arithmetic takes it for
    any_nan: Formula = False  # whether, if it is a NaN, it may be any other
    any_zero: Formula = False  # whether, if it is a zero, it may be the other

    def resembles(self, bits: Formula) -> Formula:
        """Whether `bits` is another float that this one may be."""
        if self.any_nan is False and self.any_zero is False:
            return False
        own, other = Real(self.bits), Real(bits)
        return either(both(self.any_nan, own.is_nan, other.is_nan), both(self.any_zero, own.size == 0, other.size == 0))

    def allows(self, bits: Formula) -> Formula:
        return either(self.poison, self.undef, self.bits == bits, self.resembles(bits))


Elements = list[Element]


def chosen(condition: Formula, if_true: Element, if_false: Element) -> Element:
    return Element(*(choice(condition, a, b) for a, b in zip(if_true, if_false, strict=True)))


def element_count(type: Type) -> int:
    return type.count if isinstance(type, VectorType) else 1


def scalar_types(type: Type, layout: DataLayout) -> Iterator[Type]:
    if type.has_fixed_size and layout.store_size(type) > 8 * MOST_ELEMENTS:
        raise NoMeaning(f"{type} is too large")
    for member in members(type, layout):
        yield from [member.type.scalar] * element_count(member.type)


def regrouped(parts: Sequence[Element], width: int) -> Elements:
    """The same bits in elements of another width, the last padded with zeros."""
    old = parts[0].bits.size()
    if old == width:
        return list(parts)
    result = []
    for start in range(0, old * len(parts), width):
        sources = parts[start // old : (start + width - 1) // old + 1]
        bits = joined([part.bits for part in sources])
        bits = resized(field(bits, start % old, min(width, bits.size() - start % old)), width)
        result.append(
            Element(bits, either(*(part.poison for part in sources)), both(*(part.undef for part in sources)))
        )
    return result


def stored_members(type: Type, layout: DataLayout) -> Iterator[tuple[int, int, slice]]:
    """For each scalar or vector in a value: its offset in memory, its elements' width, and their place in the list."""
    first, _ = 0, [*scalar_types(type, layout)]  # which refuses a large type
    for member in members(type, layout):
        end = first + element_count(member.type)
        yield member.offset, layout.size_in_bits(member.type.scalar), slice(first, end)
        first = end


def read_value(byte_at: Callable[[int], Element], type: Type, layout: DataLayout) -> Elements:
    value: Elements = []
    for offset, width, span in stored_members(type, layout):
        count = span.stop - span.start
        cells = [byte_at(offset + index) for index in range(-(-width * count // 8))]
        # Set padding bits show that no store of this type wrote here.
        is_foreign = width * count % 8 != 0 and z3.LShR(cells[-1].bits, width * count % 8) != 0
        value += [each._replace(poison=either(each.poison, is_foreign)) for each in regrouped(cells, width)[:count]]
    return value


def is_ieee(type: Type) -> bool:
    return type.scalar in FORMATS.values()
