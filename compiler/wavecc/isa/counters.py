"""The counters of memory operations in flight."""

from wavecc.isa.processors import Target

# Each kind of operation, with its counter before and after GFX12 split them.
_COUNTERS = {
    "load": ("vmcnt", "loadcnt"),
    "sample": ("vmcnt", "samplecnt"),
    "ray": ("vmcnt", "bvhcnt"),
    "export": ("expcnt", "expcnt"),
    "lds": ("lgkmcnt", "dscnt"),
    "scalar": ("lgkmcnt", "kmcnt"),
    "store": ("vmcnt", "storecnt"),
}
KINDS = tuple(_COUNTERS)

# The bits of s_waitcnt's operand that hold each count, lowest first.
_FIELDS = (
    ("6-8", {"vmcnt": [*range(4)], "expcnt": [4, 5, 6], "lgkmcnt": [*range(8, 12)]}),
    ("9", {"vmcnt": [*range(4), 14, 15], "expcnt": [4, 5, 6], "lgkmcnt": [*range(8, 12)]}),
    ("10", {"vmcnt": [*range(4), 14, 15], "expcnt": [4, 5, 6], "lgkmcnt": [*range(8, 14)]}),
    ("11+", {"vmcnt": [*range(10, 16)], "expcnt": [0, 1, 2], "lgkmcnt": [*range(4, 10)]}),
)


def counters(target: Target) -> dict[str, str]:
    """The counter of each kind of operation."""
    chosen = {kind: names[target.has("split-counters")] for kind, names in _COUNTERS.items()}
    return chosen | {"store": "vscnt"} if target.has("vscnt") and not target.has("split-counters") else chosen


def decode_waitcnt(bits: int, target: Target) -> dict[str, int]:
    """The counts that an operand of s_waitcnt waits for. A field of all ones waits for nothing."""
    fields = next(fields for where, fields in _FIELDS if target.matches(where))
    counts = {name: sum((bits >> bit & 1) << at for at, bit in enumerate(places)) for name, places in fields.items()}
    return {name: count for name, count in counts.items() if count + 1 < 1 << len(fields[name])} or counts
