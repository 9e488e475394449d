"""The positions at which one register is taken."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence


class Track:
    """Disjoint segments in order, each with the value that the register holds during it."""

    __slots__ = ("ends", "starts", "values")

    def __init__(self, segments: Iterable[Sequence[int]] = ()) -> None:
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.values: list[int] = []
        self.add(segments)

    def admits(self, segments: Iterable[Sequence[int]]) -> bool:
        starts, ends = self.starts, self.ends
        for start, end, value in segments:
            index = bisect_right(ends, start)
            while index < len(starts) and starts[index] < end and start < end:
                if self.values[index] != value:
                    return False
                index += 1
        return True

    def add(self, segments: Iterable[Sequence[int]]) -> None:
        """Adds segments that it admits. Those that overlap hold the same value, and become one."""
        starts, ends = self.starts, self.ends
        for start, end, value in segments:
            if start == end:
                continue
            first, last = bisect_right(ends, start), bisect_left(starts, end)
            if first < last:
                start, end = min(start, starts[first]), max(end, ends[last - 1])
            starts[first:last], ends[first:last], self.values[first:last] = [start], [end], [value]
