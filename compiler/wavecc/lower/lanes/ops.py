"""The generic operations on lane masks. Other intrinsics that cross lanes are `deferred` instructions."""

from wavecc.graph.graph import Op
from wavecc.graph.nodes import DIVERGENT, READS, UNIFORM

OPS = {
    # Its operand, which is in SGPRs whatever it was computed from.
    "in_sgprs": Op(UNIFORM),
    # A lane mask as a number, with zeros for the inactive lanes; and a number as a lane mask.
    "ballot": Op(UNIFORM, READS),
    "inverse_ballot": Op(DIVERGENT, width=1),
}
