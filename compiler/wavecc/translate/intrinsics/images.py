"""Sampling, loading and storing images."""

from functools import partial
from itertools import product

from wavecc.abi.spaces import GLOBAL
from wavecc.errors import UnsupportedError
from wavecc.graph.deferred import instruction
from wavecc.graph.nodes import READS, WRITES, Node
from wavecc.ir.constants import Const
from wavecc.ir.instructions import Instruction
from wavecc.isa.caches import policy_modifiers
from wavecc.mir.model import Modifier
from wavecc.translate.intrinsics.operands import cache_policy, number
from wavecc.translate.translator import Elements, Handler, Translator

_DIMENSIONS = {
    **{name: name.upper() for name in ("1d", "2d", "3d", "cube")},
    "1darray": "1D_ARRAY",
    "2darray": "2D_ARRAY",
    "2dmsaa": "2D_MSAA",
    "2darraymsaa": "2D_MSAA_ARRAY",
}
_SAMPLING = [
    *map("".join, product(["sample"], ["", "_c"], ["", "_cl", "_d", "_d_cl", "_l", "_b", "_b_cl", "_lz"], ["", "_o"])),
    *map("".join, product(["gather4"], ["", "_c"], ["", "_cl", "_l", "_b", "_b_cl", "_lz"])),
    "getlod",
]
_LONGEST_EXACT_ADDRESS = 12


def _image(operation: str, dimension: str, t: Translator, call: Instruction) -> Elements | None:
    g, is_store, has_sampler = t.g, operation.startswith("store"), operation in _SAMPLING
    *operands, texture_fail, policy = call.args
    data = [t.elements(operands.pop(0))] if is_store else []
    channels = number(operands.pop(0)) & 15
    is_unnormalized = bool(number(operands.pop())) if has_sampler else True
    descriptors = [t.node(operands.pop()) for _ in range(1 + has_sampler)][::-1]
    coordinates = [t.node(operand) for operand in operands]
    widths = {*t.element_widths(call.type), *(node.width for node in [*coordinates, *(data[0] if data else ())])}
    if widths != {32} or number(texture_fail):
        raise UnsupportedError("16-bit image operands, and texture-fail status")
    if len(coordinates) > _LONGEST_EXACT_ADDRESS:
        coordinates.append(g.undef(32 * (16 - len(coordinates))))

    modifiers: dict[str, Modifier] = policy_modifiers(cache_policy(policy, "STORE" if is_store else "LOAD", t.target))
    modifiers |= {"unorm": is_unnormalized and (has_sampler or not g.has("listed-image-addresses")), "space": GLOBAL}
    if g.has("image-dimensions"):
        modifiers["dim"] = f"SQ_RSRC_IMG_{_DIMENSIONS[dimension]}"
    else:
        modifiers["da"] = "array" in dimension or dimension == "cube"
    has_derivatives = has_sampler and {"d", "l", "lz"}.isdisjoint(operation.split("_"))
    modifiers["needs_quads"] = has_derivatives and t.context.machine.convention == "amdgpu_ps"
    name = "image_" + operation.replace("get", "get_")

    def make(mask: int, *values: Node, width: int, effect: int) -> Node:
        operands = (*values, g.concat(coordinates), *descriptors)
        return instruction(g, name, *operands, width=width, effect=effect, bank=None, dmask=mask, **modifiers)

    if is_store:
        make(channels, g.anyext(g.concat(data[0]), 32 * max(channels.bit_count(), 1)), width=0, effect=WRITES)
        return None
    if operation.startswith("gather4"):
        return g.split(make(channels, width=128, effect=READS))
    count = len(t.element_widths(call.type))
    present = [channel for channel in range(4) if channels >> channel & 1][:count]
    used = [index for index in range(len(present)) if _is_read(call, index)]
    if not used:
        return [g.undef(32)] * count
    loaded = g.split(make(sum(1 << present[index] for index in used), width=32 * len(used), effect=READS))
    return [loaded[used.index(index)] if index in used else g.undef(32) for index in range(count)]


def _is_read(vector: Instruction, index: int) -> bool:
    return any(
        user.op != "extractelement" or not isinstance(user.args[1], Const) or user.args[1].bits == index
        for user in vector.users
    )


HANDLERS: dict[str, Handler] = {
    f"amdgcn_image_{operation}_{dimension}": partial(_image, operation, dimension)
    for operation in (*_SAMPLING, "load", "load_mip", "store", "store_mip", "getresinfo")
    for dimension in _DIMENSIONS
}
