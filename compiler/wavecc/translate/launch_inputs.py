"""The ids and pointers that describe a launch, wherever this function's convention has them."""

from collections.abc import Sequence

from wavecc.abi import inputs
from wavecc.abi.attributes import LARGEST_WORKGROUP, max_workitem_id
from wavecc.abi.convention import WORKITEM_IDS
from wavecc.abi.spaces import CONSTANT
from wavecc.analysis.domains.known_bits import KnownBits, low_mask
from wavecc.errors import UnsupportedError
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import DIVERGENT, SCALAR, Facts, Node
from wavecc.lower.memory.access import Access, load
from wavecc.mir.operands import V0, physical

_ALIGNED_POINTERS = {"kernarg_segment_ptr": 16, "dispatch_ptr": 64, "queue_ptr": 8, "implicitarg_ptr": 4}
_ID_BITS = 10


def scalar_input(g: Graph, name: str) -> Node:
    """A work-group id, or one of the pointers and ids that describe the launch."""
    abi = g.context.abi
    if abi.is_kernel and name == "implicitarg_ptr":
        return g.make("add", scalar_input(g, "kernarg_segment_ptr"), abi.machine.launch.hidden_offset)
    if name in inputs.WORKGROUP_IDS and g.has("architected-sgprs"):
        ids = g.live_in(physical(inputs.ARCHITECTED_IDS[name]), Facts(SCALAR))
        return ids if name[-1] == "x" else g.make("and", ids, 0xFFFF) if name[-1] == "y" else g.make("lshr", ids, 16)
    size = 1 if name in inputs.WORKGROUP_IDS else 2
    if abi.is_kernel:
        number = abi.machine.launch.preloaded.get(name)
    else:
        number = inputs.CALLABLE_SGPRS[name][0] if name in inputs.permitted_inputs(abi.source) else None
    if number is None:
        raise UnsupportedError(f"{name} is not passed to a function with this convention and these attributes")
    known = KnownBits(32 * size, _ALIGNED_POINTERS.get(name, 1) - 1)
    return g.live_in(abi.live_ins.register(number, size), Facts(SCALAR, known))


def hidden_argument(g: Graph, name: str) -> Node:
    abi = g.context.abi
    if abi.machine.launch.code_object_version < 5:
        raise UnsupportedError(f"on {g.target.cpu} this needs code object version 5 or later")
    offset, size = inputs.HIDDEN_ARGUMENTS[name]
    return load(g, g.make("add", scalar_input(g, "implicitarg_ptr"), offset), 8 * size, Access(CONSTANT, 4))


def workitem_id(g: Graph, dimension: int, promised_most: int = LARGEST_WORKGROUP) -> Node:
    abi = g.context.abi
    bits = [max_workitem_id(abi.source, g.target, each).bit_length() for each in range(3)]
    bits[dimension] = min(bits[dimension], promised_most.bit_length())
    if bits[dimension] == 0:
        return g.const(0)
    if abi.is_kernel and "packed-tid" not in g.target.features:
        return _ids(g, V0 + dimension, [bits[dimension]])
    present = abi.machine.launch.workitem_dimensions if abi.is_kernel else 3
    packed = _ids(g, V0, bits[:present]) if abi.is_kernel else packed_workitem_ids(g)
    return g.make("and", g.make("lshr", packed, _ID_BITS * dimension), low_mask(bits[dimension]))


def packed_workitem_ids(g: Graph) -> Node:
    """All three in one register, as a callable function receives them."""
    abi = g.context.abi
    if not abi.is_kernel:
        if abi.machine.is_entry or abi.source.calling_convention == "amdgpu_gfx":
            raise UnsupportedError("work-item ids are passed only to kernels and the functions that they call")
        return g.live_in(abi.live_ins.register(WORKITEM_IDS), Facts(DIVERGENT))
    if "packed-tid" in g.target.features:
        return g.live_in(abi.live_ins.register(V0), Facts(DIVERGENT))
    packed = g.const(0)
    for dimension in range(abi.machine.launch.workitem_dimensions):
        packed = g.make("or", packed, g.make("shl", workitem_id(g, dimension), _ID_BITS * dimension))
    return packed


def _ids(g: Graph, number: int, bits: Sequence[int]) -> Node:
    abi = g.context.abi
    possible = sum(low_mask(count) << _ID_BITS * index for index, count in enumerate(bits))
    return g.live_in(abi.live_ins.register(number), Facts(DIVERGENT, KnownBits(32, low_mask(32) & ~possible)))
