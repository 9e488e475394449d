"""Turns loads and stores into instructions: only the bytes that matter, neighbours merged, misaligned ones split."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import groupby
from math import gcd

from wavecc.abi.spaces import LOCAL
from wavecc.graph.bitfields import offset_of
from wavecc.graph.graph import Graph, Region
from wavecc.graph.nodes import Node
from wavecc.ir.layout import align_up
from wavecc.lower.memory.access import Access, alignment_at, can_be_scalar, size_of
from wavecc.lower.memory.addressing import Address, Addresser
from wavecc.lower.memory.groups import Grouping
from wavecc.lower.memory.pieces import Piece, allows_scalar, cover, ds_pairs, pair_offsets, vector_limits
from wavecc.lower.memory.transfers import read, transfer, write
from wavecc.lower.memory.usage import Usage
from wavecc.mir.aliasing import UNKNOWN

_LONGEST_SAVED_RUN = 32  # bytes of SGPRs in a row that a call keeps


def merge_accesses(g: Graph) -> None:
    """Must run once before legalization, at any level of optimization."""
    g.count_uses()
    if not any(node.op in ("load", "store") for node in g.nodes()):
        return
    usage = Usage(g)
    plans: dict[Node, _Plan] = {}
    forwarded: dict[Node, Node] = {}
    for region in g.regions:
        grouping = Grouping(region.nodes, usage, merges=g.context.options.optimize)
        forwarded |= grouping.forwarded
        # Loads are planned first: stores of their values merge only where they do.
        for members in sorted((group.members for group in grouping.groups), key=lambda members: members[0].op):
            plan = _Loads(g, members, usage) if members[0].op == "load" else _Stores(g, members, plans)
            plans |= dict.fromkeys(members, plan)
    addressers: dict[Region, Addresser] = defaultdict(lambda: Addresser(g))
    stored: dict[Node, Node] = {}

    def visit(old: Node, args: tuple[Node, ...]) -> Node:
        if old in forwarded:
            store = forwarded[old]
            return g.slice(stored[store], 8 * (old.detail.offset - store.detail.offset), old.width)
        if old not in plans:
            return g.copy(old, args, rewrites=False)
        if old.op == "store":
            stored[old] = args[1]
        return plans[old].replace(old, args, addressers[g.region])

    g.rebuild(visit)


def _bytes_of(node: Node) -> range:
    return range(node.detail.offset, node.detail.offset + size_of(node))


class _Plan(ABC):
    """The instructions for one group."""

    def __init__(self, g: Graph, members: list[Node]) -> None:
        self.g = g
        self.members = members
        self.access: Access = members[0].detail._replace(base_is_inside=any(m.detail.base_is_inside for m in members))
        self.owner = {byte: member for member in members for byte in _bytes_of(member)}
        self.best_aligned = max(members, key=lambda member: member.detail.align)
        self.lowest = min(self.owner)
        self.pieces: list[Piece] = []
        self.partners: dict[Piece, Piece] = {}

    @abstractmethod
    def replace(self, old: Node, args: tuple[Node, ...], addresser: Addresser) -> Node:
        """Makes the instructions that are due at one member, given its new operands."""

    def _alignment(self, offset: int) -> int:
        return max(alignment_at(member, offset) for member in (self.best_aligned, self.owner.get(offset)) if member)

    def _access_for(self, piece: Piece) -> Access:
        """Neighbours may be different objects, as LDS variables are, so each instruction has its own origin."""
        together = (piece, self.partners.get(piece, piece))
        owners = (self.owner.get(byte) for each in together for byte in range(each.start, each.end))
        origins = {owner.detail.origin for owner in owners if owner}
        return self.access._replace(origin=origins.pop() if len(origins) == 1 else UNKNOWN)

    def _pair_up(self) -> None:
        if self.access.space == LOCAL and not self.access.is_atomic:
            pairs = ds_pairs([piece for piece in self.pieces if self._alignment(piece.start) >= piece.size])
            self.partners = pairs | {second: first for first, second in pairs.items()}

    def _paired_address(self, base: Node, piece: Piece, addresser: Addresser) -> tuple[str, Address] | None:
        """The opcode's suffix and the address for a piece and its partner, if sharing an instruction pays."""
        if piece not in self.partners:
            return None
        first, second = sorted((piece, self.partners[piece]))
        base, offset = addresser.ds_base(base, self.access, first.start, self.lowest)
        gap = second.start - first.start
        rebased = addresser.pair_base(base, offset, gap, piece.size, is_shared=len(self.partners) > 2)
        encoded = rebased and pair_offsets(rebased[1], rebased[1] + gap, piece.size)
        if not rebased or not encoded:
            del self.partners[first], self.partners[second]
            return None
        address = addresser.ds(rebased[0], 0)._replace(modifiers={"offset0": encoded[1], "offset1": encoded[2]})
        return f"2{encoded[0]}_b{8 * piece.size}", address


class _Loads(_Plan):
    """Each piece is read where it is first needed."""

    def __init__(self, g: Graph, members: list[Node], usage: Usage) -> None:
        super().__init__(g, members)
        self.is_scalar = can_be_scalar(members[0])
        self.needed = {member: self._needed_bytes(member, usage.wanted[member]) for member in members}
        self.signed_ends = {
            byte + 1
            for member in members
            for count, byte in enumerate(_bytes_of(member), 1)
            if usage.is_sign_extended(member, 8 * count)
        }
        needed = set().union(*self.needed.values())
        if self.is_scalar:
            self.pieces = cover(needed, self._usable(), self._scalar_starts, allows_scalar)
        else:
            self.pieces = cover(needed, self._usable(), self._vector_starts, vector_limits(g, self.access.space))
        self.piece_at = {byte: piece for piece in self.pieces for byte in range(piece.start, piece.end)}
        self.values: dict[Piece, Node] = {}
        self._pair_up()

    def _needed_bytes(self, load: Node, wanted: int) -> set[int]:
        wanted = -1 if self.access.stands_alone else wanted
        return {byte for index, byte in enumerate(_bytes_of(load)) if wanted >> 8 * index & 0xFF}

    def _usable(self) -> set[int]:
        """Reading on to the end of an aligned block cannot fault."""
        usable = {*self.owner, *range(min(self.access.readable, max(self.owner) + 64))}
        for member in self.members:
            start, size = member.detail.offset, size_of(member)
            rounded = 1 << (size - 1).bit_length()
            if not self.access.stands_alone:
                usable.update(range(start, start + align_up(size, gcd(self._alignment(start), rounded, 16))))
            if self.is_scalar:
                usable.update(range(self._dword_of(start), self._dword_of(start + size - 1) + 4))
        return usable

    def _dword_of(self, byte: int) -> int:
        member = self.owner[byte]
        return next(start for start in range(byte, byte - 4, -1) if alignment_at(member, start) >= 4)

    def _scalar_starts(self, byte: int) -> Iterator[tuple[int, int, int]]:
        """A 64-bit value must land in an even pair of SGPRs, or it would have to be copied."""
        start = self._dword_of(byte)
        largest = _LONGEST_SAVED_RUN if self.g.context.machine.has_calls else 64
        for begin in (start, start - 4):
            odd = (at for at in range(begin + 4, begin + 64, 8) if at > start and self._starts_a_pair(at))
            yield begin, 4, min(next(odd, begin + 64) - begin, largest)

    def _starts_a_pair(self, byte: int) -> bool:
        member = self.owner.get(byte)
        is_wide = member is not None and size_of(member) >= 8 and member.detail.offset == byte
        return member is not None and is_wide and {byte, byte + 4} <= self.needed[member]

    def _vector_starts(self, byte: int) -> Iterator[tuple[int, int, int]]:
        member = self.owner[byte]
        start = member.detail.offset
        yield byte, self._alignment(byte), 1
        for step, largest in ((2, 2), (4, 16), (8, 16), (16, 16)):
            begin = byte - (byte - start) % step
            yield begin, self._alignment(begin), largest

    def replace(self, old: Node, args: tuple[Node, ...], addresser: Addresser) -> Node:
        g, parts = self.g, []
        used = {self.piece_at[byte] for byte in self.needed[old]}
        for piece, run in groupby(_bytes_of(old), key=self.piece_at.get):
            first, *rest = run
            if piece is None or piece not in used:
                parts.append(g.undef(8 + 8 * len(rest)))
                continue
            if piece not in self.values:
                self._read(piece, args[0], old.effect, addresser)
            parts.append(g.slice(self.values[piece], 8 * (first - piece.start), 8 + 8 * len(rest)))
        return g.concat(parts)

    def _read(self, piece: Piece, base: Node, effect: int, addresser: Addresser) -> None:
        g, access = self.g, self._access_for(piece)
        if paired := self._paired_address(base, piece, addresser):
            suffix, address = paired
            both = transfer(g, f"ds_read{suffix}", address, access, width=16 * piece.size, effect=effect)
            self.values.update(zip(sorted((piece, self.partners[piece])), g.split(both, 8 * piece.size), strict=True))
            return
        if self.is_scalar:
            address = addresser.scalar(base, piece.start, self.pieces[0].start)
        else:
            address = addresser.vector(base, access, piece.start, self.lowest)
        self.values[piece] = read(g, address, access, piece.size, effect, piece.end in self.signed_ends)


class _Stores(_Plan):
    """Each piece is written at the last store that has a part in it. A byte that is written again is left out."""

    def __init__(self, g: Graph, members: list[Node], loads: Mapping[Node, _Plan]) -> None:
        super().__init__(g, members)
        self.loads = loads
        self.data: dict[Node, Node] = {}
        needed = {byte for byte in self.owner if self.access.stands_alone or not self._is_undefined(byte)}
        self.pieces = cover(needed, self.owner, self._starts, vector_limits(g, self.access.space))
        self._pair_up()
        order = {member: index for index, member in enumerate(members)}
        self.due: dict[Node, list[Piece]] = defaultdict(list)
        for piece in self.pieces:
            together = (piece, self.partners.get(piece, piece))
            owners = (self.owner[byte] for each in together for byte in range(each.start, each.end))
            self.due[max(owners, key=order.__getitem__)].append(piece)

    def _is_undefined(self, byte: int) -> bool:
        member = self.owner[byte]
        value, bit = member.args[1], 8 * (byte - member.detail.offset)
        for part in value.args if value.op == "concat" else (value,):
            if bit < part.width:
                return part.op == "undef" and bit + 8 <= part.width
            bit -= part.width
        return False

    def _starts(self, byte: int) -> Iterator[tuple[int, int, int]]:
        """A piece ends before a register that would have to be packed from the values of two stores."""
        member = self.owner[byte]
        dword = byte - (byte - member.detail.offset) % 4
        follows_undefined = all(self.owner[at] is member and self._is_undefined(at) for at in range(dword, byte))
        for start in (byte, dword) if follows_undefined else (byte,):
            seams = (at for at in range(start + 1, start + 16) if (at - start) % 4 and self._is_seam(at))
            yield start, self._alignment(start), next(seams, start + 16) - start

    def _is_seam(self, byte: int) -> bool:
        low, high = self.owner.get(byte - 1), self.owner.get(byte)
        if low is high or low is None or high is None:
            return False
        return self._origin(low) != self._origin(high)

    def _origin(self, store: Node) -> Hashable:
        """The same for two neighbouring stores whose values lie side by side already, or are both constants."""
        value, position = store.args[1], 8 * store.detail.offset
        if value.op == "slice":
            value, position = value.args[0], position - offset_of(value)
        if isinstance(plan := self.loads.get(value), _Loads):
            return plan, plan.piece_at.get(value.detail.offset), position - 8 * value.detail.offset
        return "constant" if value.op == "const" else (value, position)

    def replace(self, old: Node, args: tuple[Node, ...], addresser: Addresser) -> Node:
        g = self.g
        base, self.data[old] = args
        written: set[Piece] = set()
        for piece in self.due[old]:
            if piece in written:
                continue
            access = self._access_for(piece)
            if paired := self._paired_address(base, piece, addresser):
                (suffix, address), partner = paired, self.partners[piece]
                written.add(partner)
                transfer(g, f"ds_write{suffix}", address, access, self._value(piece), self._value(partner))
            else:
                write(g, addresser.vector(base, access, piece.start, self.lowest), access, self._value(piece))
        return g.undef(0)

    def _value(self, piece: Piece) -> Node:
        parts = []
        for member, run in groupby(range(piece.start, piece.end), key=self.owner.__getitem__):
            first, *rest = run
            parts.append(self.g.slice(self.data[member], 8 * (first - member.detail.offset), 8 + 8 * len(rest)))
        return self.g.concat(parts)
