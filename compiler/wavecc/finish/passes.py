"""The passes that take selected machine IR to finished code."""

from collections.abc import Callable

from wavecc.finish.branch_folding import fold_branches, lower_branches
from wavecc.finish.branch_relaxation import relay_long_branches
from wavecc.finish.dual_issue import pair_instructions
from wavecc.finish.frame import count_usage, expand_copies, insert_frame
from wavecc.finish.hazards import avoid_hazards
from wavecc.finish.redundant_moves import remove_redundant_moves
from wavecc.finish.shrink import shrink
from wavecc.finish.waitcnt import insert_waits
from wavecc.flow.exec_masks import place_exec_masks
from wavecc.flow.whole_quad_mode import run_whole_quads
from wavecc.mir.model import Function
from wavecc.regalloc.allocate import allocate

PASSES: tuple[tuple[str, Callable[[Function], None]], ...] = (
    ("whole-quads", run_whole_quads),
    ("exec-masks", place_exec_masks),
    ("regalloc", allocate),
    ("copies", expand_copies),
    ("frame", insert_frame),
    ("redundant-moves", remove_redundant_moves),
    ("branches", fold_branches),
    ("shrink", shrink),
    ("dual-issue", pair_instructions),
    ("waits", insert_waits),
    ("hazards", avoid_hazards),
    ("fall-through", lower_branches),
    ("long-branches", relay_long_branches),
    ("usage", count_usage),
)
