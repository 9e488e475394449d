"""memcpy, memmove and memset as plain loads and stores: in a row when short, and in loops otherwise."""

from collections.abc import Iterator
from math import gcd

from wavecc.abi.spaces import may_overlap, space_of
from wavecc.ir.constants import Const, Poison, integer, zero
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import I32, PTR, IntType, VectorType
from wavecc.ir.values import NO_FLAGS, Value
from wavecc.prepare.editor import Editor, chunk_type

OPERATIONS = frozenset({"memcpy", "memcpy_inline", "memmove", "memset", "memset_inline"})
CHUNK = 16
LONGEST_UNROLLED = 256


def expand_copy(call: Instruction) -> None:
    copy = _Copy(call)
    length = call.args[2]
    if isinstance(length, Const) and length.bits <= LONGEST_UNROLLED:
        copy.transfer([(offset, size, gcd(offset, CHUNK)) for offset, size in _chunks(0, length.bits)])
    elif copy.may_overlap:
        copy.in_either_direction()
    else:
        copy.forwards()
    copy.replace()


def _chunks(start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        size = min(CHUNK, 1 << ((end - start).bit_length() - 1))
        yield start, size
        start += size


class _Copy(Editor):
    def __init__(self, call: Instruction) -> None:
        super().__init__(call)
        self.destination, self.source, length, volatile = call.args
        self.is_fill = call.op.startswith("memset")
        self.may_overlap = call.op == "memmove" and may_overlap(space_of(self.destination), space_of(self.source))
        self.flags = frozenset({"volatile"}) if isinstance(volatile, Const) and volatile.bits else NO_FLAGS
        self.alignments = [int(attributes.get("align", "1")) for attributes in call.arg_attributes[:2]] or [1, 1]
        self.index_type = I32 if isinstance(length, Const) and length.bits < 1 << 31 else self._index_type()
        self.length = self._as_index(length)

    def _index_type(self) -> IntType:
        pointers = [self.destination] if self.is_fill else [self.destination, self.source]
        return IntType(min(self.address_type(pointer).width for pointer in pointers))

    def _as_index(self, length: Value) -> Value:
        if isinstance(length, Const):
            return integer(self.index_type, length.bits)
        return self.resize(length, self.index_type)

    def transfer(self, chunks: list[tuple[Value | int, int, int]]) -> None:
        """Each chunk is an offset, a size, and what the offset is a multiple of. All are read before any is written."""
        values = [self._read(*chunk) for chunk in chunks]
        for value, (offset, _, step) in zip(values, chunks, strict=True):
            self.store(value, self.offset(self.destination, offset), gcd(self.alignments[0], step), self.flags)

    def _read(self, offset: Value | int, size: int, step: int) -> Value:
        type = chunk_type(size)
        if not self.is_fill:
            return self.load(type, self.offset(self.source, offset), gcd(self.alignments[1], step), self.flags)
        word = self.with_number("mul", self.resize(self.source, IntType(8 * min(size, 4))), 0x01010101)
        if not isinstance(type, VectorType):
            return word
        first = self.emit("insertelement", type, Poison(type), word, zero(I32))
        return self.emit("shufflevector", type, first, first, zero(type))

    def forwards(self) -> None:
        whole = self._whole_chunks()
        self._loop(zero(self.index_type), whole, CHUNK, backwards=False)
        self._remainder(whole, backwards=False)

    def in_either_direction(self) -> None:
        ends = [self.source, self.destination]
        if self.source.type is not self.destination.type:
            ends = [end if end.type is PTR else self.emit("addrspacecast", PTR, end) for end in ends]
        done = self.split("memmove.done")
        upwards, downwards = self.new_block("memmove.forwards"), self.new_block("memmove.backwards")
        self.branch(self.compare("icmp_ult", ends[0], ends[1]), downwards, upwards)
        self.move_to(upwards)
        self.forwards()
        self.jump(done)
        self.move_to(downwards)
        whole = self._whole_chunks()
        self._remainder(whole, backwards=True)
        self._loop(zero(self.index_type), whole, CHUNK, backwards=True)
        self.jump(done)

    def _whole_chunks(self) -> Value:
        if isinstance(self.length, Const):
            return integer(self.index_type, self.length.bits & -CHUNK)
        return self.with_number("and", self.length, -CHUNK)

    def _remainder(self, whole: Value, backwards: bool) -> None:
        if isinstance(whole, Const) and isinstance(self.length, Const):
            self.transfer([(at, size, gcd(at, CHUNK)) for at, size in _chunks(whole.bits, self.length.bits)])
        else:
            self._loop(whole, self.length, 1, backwards)

    def _loop(self, start: Value, end: Value, size: int, backwards: bool) -> None:
        after = self.new_block("copy.done") if self.before is None else self.split("copy.done")
        before, body = self.block, self.new_block("copy.loop")
        if isinstance(end, Const):
            self.jump(body)
        else:
            self.branch(self.compare("icmp_ne", start, end), body, after)
        self.move_to(body)
        first, last = (end, start) if backwards else (start, end)
        index = self.phi(self.index_type, [(first, before)])
        following = self.with_number("add", index, -size if backwards else size)
        self.transfer([(following if backwards else index, size, size)])
        index.add_incoming(following, body)
        self.branch(self.compare("icmp_ne", following, last), body, after)
        self.move_to(after)
