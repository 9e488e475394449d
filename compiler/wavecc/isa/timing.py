"""The cost model: for each family and class of instruction, the cycles until its result and until the next can issue.

Memory's latencies are typical ones, from which a real access can be far.
"""

from functools import lru_cache

from wavecc.isa.processors import Target

# A class is a unit, or a kind of vector instruction. Later rows replace earlier ones.
_TIMINGS = (
    ("*", "salu:1/1 control:1/1 smem:20/1 lds:20/1 vmem:80/1 export:4/1 pseudo:1/1"),
    ("*", "valu:1/1 mask:1/1 wide:2/2 convert:4/1 multiply:4/4 transcendental:4/4"),
    ("*", "double:16/16 double_transcendental:16/16"),
    ("fast-fmaf&6-8,sramecc-support", "double:4/4"),
    ("gfx90a-insts", "wide:1/1 multiply:1/1 double:1/1 double_transcendental:4/4"),
    ("gfx940-insts", "mask:3/1"),  # the vector unit needs two wait states to read what it wrote to SGPRs
    ("10+", "salu:2/1 vmem:320/1 export:16/1 valu:5/1 mask:5/1 wide:6/2 convert:5/1 multiply:8/4 transcendental:10/4"),
    ("10", "double:22/16 double_transcendental:24/16"),
    ("11+", "double:38/32 double_transcendental:40/32"),
)


@lru_cache(maxsize=64)
def timings(target: Target) -> dict[str, tuple[int, int]]:
    entries = (
        word.replace("/", ":").split(":") for where, row in _TIMINGS if target.matches(where) for word in row.split()
    )
    return {name: (int(latency), int(issue)) for name, latency, issue in entries}
