"""Chooses the registers of one file: copy-related virtual registers form groups, and each group is placed whole."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import itemgetter

from wavecc.isa.registers import RegisterFile
from wavecc.mir.operands import VCC, Reg, Virtual
from wavecc.regalloc.liveness import Liveness
from wavecc.regalloc.pairing import Parities
from wavecc.regalloc.track import Track

# Tuples that overlap in part chain into ever wider groups, which get hard to place.
_WIDEST_CHAIN = 16
_FEW = 32  # dual issue is not worth a register beyond these


class _Group:
    """Virtual registers at set distances from each other. Offsets count from the first member's start."""

    __slots__ = ("alignment", "base", "high", "is_mask", "low", "members", "remainder", "segments", "tracks")

    def __init__(self, virtual: Virtual, liveness: Liveness) -> None:
        self.members = {virtual: 0}
        self.segments = liveness.segments_of(virtual)
        self.tracks: dict[int, Track] = {}  # made from `segments` when another group joins
        self.low, self.high = 0, virtual.size
        # The base must leave this remainder.
        self.alignment = virtual.file.alignment(virtual.size, liveness.target)
        self.remainder = 0
        self.is_mask = virtual.is_mask
        self.base: int | None = None

    def start(self) -> int:
        return min((segments[0][0] for segments in self.segments.values()), default=0)

    def absorb(self, other: "_Group", shift: int) -> bool:
        """Takes in another group at an offset, if they never hold different values in one register."""
        low, high = min(self.low, other.low + shift), max(self.high, other.high + shift)
        if high - low > max(self.high - self.low, other.high - other.low, _WIDEST_CHAIN):
            return False
        if (self.remainder + shift - other.remainder) % min(self.alignment, other.alignment):
            return False
        if not self.tracks:
            self.tracks = {offset: Track(segments) for offset, segments in self.segments.items()}
        for offset, segments in other.segments.items():
            if offset + shift in self.tracks and not self.tracks[offset + shift].admits(segments):
                return False
        for offset, segments in other.segments.items():
            if offset + shift not in self.tracks:
                self.tracks[offset + shift], self.segments[offset + shift] = Track(), []
            self.tracks[offset + shift].add(segments)
            self.segments[offset + shift] += segments
        if other.alignment > self.alignment:
            self.alignment, self.remainder = other.alignment, (other.remainder - shift) % other.alignment
        self.members.update((virtual, offset + shift) for virtual, offset in other.members.items())
        self.low, self.high, self.is_mask = low, high, self.is_mask or other.is_mask
        return True


class Assignment:
    """`registers` are those that may be used, best first; vcc is for lane masks only."""

    def __init__(
        self, liveness: Liveness, file: RegisterFile, registers: Sequence[int], costly: Collection[int] = ()
    ) -> None:
        self.liveness = liveness
        self.registers = registers
        self.tracks: defaultdict[int, Track] = defaultdict(Track)
        self._allowed = set(registers)
        self._cheap = self._allowed.difference(costly)
        self._group = {each: _Group(each, liveness) for each in liveness.virtuals.values() if each.file is file}
        self._affinities = [(key, rank) for key, rank in liveness.affinities.items() if key[0].file is file]
        self._partners: defaultdict[Virtual, list[tuple[Virtual, int, int]]] = defaultdict(list)
        for (result, source, shift), (depth, dwords) in self._affinities:
            self._partners[result].append((source, -shift, dwords << 2 * depth))
            self._partners[source].append((result, shift, dwords << 2 * depth))
        for segment, numbers in liveness.clobbers:
            for number in numbers & (self._allowed | {VCC, VCC + 1}):
                self.tracks[number].add([segment])
        for virtual, number in liveness.pinned.items():
            if virtual.file is file:
                self._place(self._group[virtual], number)

    def places(self) -> dict[Virtual, int]:
        groups = self._group.items()
        return {each: group.base + group.members[each] for each, group in groups if group.base is not None}

    def coalesce(self) -> None:
        """Removes as many copies as it can: those in loops first, then those of fixed operands, then the widest."""
        pinned = self.liveness.pinned
        ranked = [
            (depth, result in pinned or source in pinned, dwords, result, source, shift)
            for (result, source, shift), (depth, dwords) in self._affinities
        ]
        for _, is_fixed, _, result, source, shift in sorted(ranked, key=lambda row: row[:3], reverse=True):
            first, second = self._group[result], self._group[source]
            shift += first.members[result] - second.members[source]
            if first.base is None and second.base is None:
                self._merge(first, second, shift)
            elif is_fixed and first.base is None and second.base is not None:
                self._try(first, [second.base - shift])
            elif is_fixed and second.base is None and first.base is not None:
                self._try(second, [first.base + shift])
        voted = [(votes, group) for group in self._unplaced() if (votes := self._votes(group))]
        for votes, group in sorted(voted, key=lambda pair: pair[0][0][1], reverse=True):
            self._try(group, (base for base, _ in votes))

    def place_rest(self, parities: Parities) -> bool:
        """Places what `coalesce` left, the widest first, and returns whether all of it found room."""
        return all(
            self._try(group, self._wishes(group, parities)) or self._first_fit(group)
            for group in self._unplaced_by_width()
        )

    def place_singly(self, urgent: Collection[Virtual]) -> list[Virtual]:
        """Instead of `coalesce` and `place_rest`: packs `urgent` tightly, then the others. Returns what is left."""
        groups = {next(iter(group.members)): group for group in self._unplaced_by_width()}
        homeless = [each for each, group in groups.items() if each in urgent and not self._first_fit(group)]
        for virtual, group in groups.items():
            if virtual not in urgent and not (self._try(group, self._wishes(group, {})) or self._first_fit(group)):
                homeless.append(virtual)
        return homeless

    def free_register(self, position: int) -> int | None:
        """A register that an instruction at this position may overwrite."""
        during = [(position, position + 3, -2)]
        return next((each for each in self.registers if each in self._cheap and self.tracks[each].admits(during)), None)

    def _unplaced(self) -> list[_Group]:
        return [group for group in dict.fromkeys(self._group.values()) if group.base is None]

    def _unplaced_by_width(self) -> list[_Group]:
        return sorted(self._unplaced(), key=lambda group: (group.low - group.high, group.start()))

    def _merge(self, first: _Group, second: _Group, shift: int) -> None:
        if len(first.members) < len(second.members):
            first, second, shift = second, first, -shift
        if first is not second and first.absorb(second, shift):
            self._group.update(dict.fromkeys(second.members, first))

    def _votes(self, group: _Group) -> list[tuple[int, int]]:
        """Each base, with the weight of the copies that it would remove. The heaviest come first."""
        votes: defaultdict[int, int] = defaultdict(int)
        for virtual, offset in group.members.items():
            for partner, shift, weight in self._partners.get(virtual, ()):
                other = self._group[partner]
                if other.base is not None:
                    votes[other.base + other.members[partner] + shift - offset] += weight
        return sorted(votes.items(), key=itemgetter(1), reverse=True) if votes else []

    def _wishes(self, group: _Group, parities: Parities) -> Iterator[int]:
        """Bases that remove a copy, allow a shorter encoding, or allow dual issue."""
        for base, _ in self._votes(group):
            yield base
        for virtual, offset in group.members.items():
            addend = self.liveness.preferences.get(virtual)
            if addend and (number := self._number(addend)) is not None:
                yield number - offset
            if virtual in parities and (number := self._number(parities[virtual][1])) is not None:
                own = offset + parities[virtual][0]
                yield from (each - own for each in self.registers[:_FEW] if (each ^ number) % 2)

    def _number(self, dword: Reg) -> int | None:
        group = self._group.get(dword.virtual) if dword.virtual else None
        if group is None or group.base is None or dword.virtual is None:
            return None
        return group.base + group.members[dword.virtual] + dword.offset

    def _first_fit(self, group: _Group) -> bool:
        if group.is_mask and self._try(group, [VCC - group.low]):
            return True
        # Most places fail on the group's first segment, which is quick to test.
        offset, segments = next(iter(group.segments.items()), (group.low, []))
        probe, shift, tracks = segments[:1], offset - group.low, self.tracks
        for allowed in (self._cheap, self._allowed) if len(self._cheap) < len(self._allowed) else (self._allowed,):
            for number in self.registers:
                if tracks[number + shift].admits(probe) and self._fits(group, number - group.low, allowed):
                    self._place(group, number - group.low)
                    return True
        return False

    def _try(self, group: _Group, bases: Iterable[int]) -> bool:
        for base in bases:
            if self._fits(group, base, self._allowed):
                self._place(group, base)
                return True
        return False

    def _fits(self, group: _Group, base: int, allowed: set[int]) -> bool:
        if base % group.alignment != group.remainder:
            return False
        for offset, segments in group.segments.items():
            if not self.tracks[base + offset].admits(segments):
                return False
        if base + group.low == VCC:
            return group.is_mask and all(each.size == group.high - group.low for each in group.members)
        return allowed.issuperset(range(base + group.low, base + group.high))

    def _place(self, group: _Group, base: int) -> None:
        group.base = base
        for offset, segments in group.segments.items():
            self.tracks[base + offset].add(segments)
