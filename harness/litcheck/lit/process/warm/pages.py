"""Spares each fork of a server most of its page faults, which for LLVM are a third of a small call.

All of it only saves time. A kernel or a C library that does not go along leaves the server as it was.
"""

import contextlib
import ctypes
import os
import sys

from litcheck.lit.process.warm.tracee import Region, Tracee, own_regions, regions_of

assert sys.platform == "linux"

# The heap grows in huge pages and keeps them, and small freed blocks wait in lists instead of being merged.
MALLOC_SETTINGS = ":".join(
    f"glibc.malloc.{setting}"
    for setting in (
        "hugetlb=1",
        "mmap_threshold=0x2000000",
        "trim_threshold=0x4000000",
        "tcache_count=4096",
        "mxfast=0",
    )
)

_MADV_COLLAPSE, _HUGE_PAGE, _LARGE_CODE_BYTES = 25, 2 << 20, range(20 << 20, 256 << 20)
_PROBE_BYTES = 64 << 10  # more than any hole that a start leaves in the heap
_HEADER_BYTES = 64  # enough for what malloc keeps beside two blocks and the rest of its heap


def align_heap(tracee: Tracee) -> None:
    """Before the first instruction. The heap grows by the size of a huge page, but from wherever it starts."""
    start = tracee.call("brk", 0)
    tracee.call("brk", start + -start % _HUGE_PAGE)


def use_huge_pages(tracee: Tracee) -> None:
    """At `main`."""
    regions = regions_of(tracee.pid)
    _collapse_code(tracee, regions)
    _fill_heap(tracee, regions)


def _collapse_code(tracee: Tracee, regions: list[Region]) -> None:
    """Each fork maps the program's code anew."""
    large = {r.path for r in regions if r.path and r.permissions == "r-xp" and r.end - r.start in _LARGE_CODE_BYTES}
    for region in regions:
        start, end = region.start + -region.start % _HUGE_PAGE, region.end - region.end % _HUGE_PAGE
        if region.path in large and region.permissions in ("r--p", "r-xp") and start < end:
            with contextlib.suppress(OSError):
                tracee.call("madvise", start, end - start, _MADV_COLLAPSE)


def _fill_heap(tracee: Tracee, regions: list[Region]) -> None:
    """A fork copies the server's huge page in small pieces. With that one used up, it starts one of its own."""
    if malloc := _malloc_among(regions):
        left = tracee.call("brk", 0) - tracee.call_function(malloc, _PROBE_BYTES) - _PROBE_BYTES - _HEADER_BYTES
        if 0 < left < _HUGE_PAGE:
            tracee.call_function(malloc, left)


def _malloc_among(regions: list[Region]) -> int | None:
    """Its address, if the program has loaded the same C library as this process."""
    address = ctypes.cast(ctypes.CDLL(None).malloc, ctypes.c_void_p).value or 0
    for ours in own_regions():
        if ours.start <= address < ours.end and os.path.basename(ours.path).startswith("libc.so"):
            for theirs in regions:
                if theirs._replace(start=ours.start, end=theirs.end - theirs.start + ours.start) == ours:
                    return theirs.start + address - ours.start
    return None
