"""The generic operations of the intrinsics. Most are `memory.deferred` instructions instead."""

from wavecc.lower.nodes import DIVERGENT, READS, UNIFORM, Op

OPS = {
    # Its operand, which is in SGPRs whatever it was computed from.
    "in_sgprs": Op(UNIFORM),
    # A lane mask as a number, with zeros for the inactive lanes; and a number as a lane mask.
    "ballot": Op(UNIFORM, READS),
    "inverse_ballot": Op(DIVERGENT, width=1),
}
