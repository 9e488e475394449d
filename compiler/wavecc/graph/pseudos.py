"""The operations that no rule selects: `emit.pseudos` writes the machine IR for each."""

from typing import NamedTuple

from wavecc.abi.asm_constraints import Constraint
from wavecc.graph.graph import Op
from wavecc.graph.nodes import DIVERGENT, READS, SCALAR, VECTOR, WRITES
from wavecc.mir.model import Block


class Branch(NamedTuple):
    if_true: Block
    if_false: Block
    is_divergent: bool = False


class Call(NamedTuple):
    convention: str
    arguments: tuple[int, ...] = ()  # the register of each operand after the address
    results: tuple[int, ...] = ()
    reach: tuple[int, int] | None = None  # how many SGPRs and VGPRs the callee names, if it has been compiled


class InlineAssembly(NamedTuple):
    text: str  # a format string over results, then operands
    results: tuple[Constraint, ...] = ()
    widths: tuple[int, ...] = ()  # of the results
    inputs: tuple[Constraint, ...] = ()
    clobbers: frozenset[int] = frozenset()
    early_clobber: bool = False


class MatrixProduct(NamedTuple):
    name: str
    modifiers: tuple[tuple[str, int | str], ...] = ()
    are_signed: tuple[bool, ...] = ()  # of integer factors


class InRoundingMode(NamedTuple):
    """An instruction on VGPRs, and last m0, that runs with another rounding of halves and doubles, or of floats."""

    name: str
    mode: int
    is_float: bool = False
    attribute: str = ""  # an interpolation's second operand
    is_high: bool = False


_ORDERED = Op(SCALAR, WRITES)

# What `detail` holds is in the comments.
OPS = {
    "jump": _ORDERED,  # the block
    "conditional_jump": _ORDERED,  # a `Branch`. The operand is a lane mask or an `scc` node
    "unreachable": _ORDERED,
    "return": _ORDERED,  # the register of each operand
    "call": Op(DIVERGENT, WRITES),  # a `Call`
    "inline_asm": Op(DIVERGENT, WRITES),  # an `InlineAssembly`
    "copy_out": _ORDERED,  # as for `return`. Only MIR that was written by hand has this and the next two
    "use": _ORDERED,  # no instruction, but it needs its operands
    "end_program": _ORDERED,  # the same, and then the wave ends
    "phi_input": _ORDERED,  # the machine phi that gets the operand from this block
    "live_out": _ORDERED,  # no instruction: it keeps the operand for the graphs of later blocks
    "tail_call": _ORDERED,  # as for `return`, with the callee's address last
    "read_register": _ORDERED,  # the number of an SGPR that the allocator does not manage
    "move_stack_pointer": _ORDERED,  # to the operand of the first active lane
    "rounded": Op(VECTOR),  # an `InRoundingMode`
    "restrict_exec": _ORDERED,  # switches off the lanes where the operand is false
    "keep_order": _ORDERED,  # no instruction, but no effect moves across it
    "wait_for_memory": _ORDERED,  # the kinds of operation, if any is in flight
    "explicit_wait": _ORDERED,  # the instruction, then each counter with its count
    "dpp_move": Op(DIVERGENT, READS),  # the control. The second operand is for the lanes that are not written
    "lane_swap": Op(DIVERGENT, READS),  # the instruction. Both operands change, so it has two results
    "set_inactive": Op(DIVERGENT, READS),  # the first operand in the active lanes, and the second in the others
    "whole_wave": Op(SCALAR, READS),  # the operand, computed with every lane active
    "matrix_product": Op(DIVERGENT, READS),  # a `MatrixProduct`
    "demote": _ORDERED,  # makes helpers of the lanes where the operand is false
    "live_lanes": Op(DIVERGENT, READS, width=1),  # true but in helpers. Whether their whole quads count
    "trap_with_queue": _ORDERED,  # the trap's id. The operand goes in s[0:1]
    "copy_to_vgprs": Op(VECTOR),  # in VGPRs of its own, which take no modifiers
    "copy_to_sgprs": Op(SCALAR),  # between a lane mask and a number
    "read_mask": Op(SCALAR, READS),  # the same, before exec next changes
    "pc_relative": Op(SCALAR),  # a `Symbol`
    "refine_quotient": Op(VECTOR),  # whether to switch denormals on around it
}
