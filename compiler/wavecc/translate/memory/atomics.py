"""atomicrmw, cmpxchg and fence. `atomic_loops` has already replaced those that have no instruction."""

from wavecc.abi.spaces import FLAT, REGION, space_of
from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import DIVERGENT, WRITES, Node
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import BFLOAT, Type, VectorType
from wavecc.lower.memory.access import Access, locate
from wavecc.lower.memory.addressing import Address, Addresser
from wavecc.lower.memory.transfers import modifiers_of
from wavecc.translate import memory_model
from wavecc.translate.translator import Elements, Translator

# For each operation, its name in buffer, flat and global instructions, and in LDS ones with their type letter.
_NAMES = {
    **{name: (name, name, "u") for name in ("add", "sub")},
    **{name: (name, name, "b") for name in ("and", "or", "xor")},
    **{name: (f"s{name}", name, "i") for name in ("min", "max")},
    **{f"u{name}": (f"u{name}", name, "u") for name in ("min", "max")},
    "xchg": ("swap", "wrxchg", "b"),
    "uinc_wrap": ("inc", "inc", "u"),
    "udec_wrap": ("dec", "dec", "u"),
    **{f"f{name}": (name, name, "f") for name in ("add", "min", "max")},
    "usub_cond": ("cond_sub_u32", "cond_sub", "u"),
    "usub_sat": ("csub", "sub_clamp", "u"),
    "": ("cmpswap", "cmpst", "b"),
}


def translate_atomic(t: Translator, atomic: Instruction) -> Elements:
    g, space = t.g, space_of(atomic.args[0])
    base, access = locate(
        g,
        t.node(atomic.args[0]),
        Access(space, atomic.align, policy=memory_model.cache_policy(atomic, space, t.target)),
    )
    values = [t.node(value) for value in atomic.args[1:]]
    if space == REGION and g.has("global-data-share"):  # m0 holds the size
        size = g.const(t.context.machine.launch.gds_bytes)
        address = Address("ds", (g.make("add", base, access.offset),), (size,), {"gds": True})
    else:
        address = Addresser(g).vector(base, access, access.offset, access.offset)
    memory_model.release(g, atomic, space)
    old = atomic_instruction(g, atomic.operation, atomic.type, address, access, values, returns=bool(atomic.uses))
    memory_model.acquire(g, atomic, space)
    if atomic.op == "cmpxchg":
        return [old, g.make("icmp_eq", old, values[0])]
    return t.split(old, atomic.type)


def atomic_instruction(
    g: Graph, operation: str, type: Type, address: Address, access: Access, values: list[Node], returns: bool
) -> Node:
    """The old value, if it `returns` one. A compare-and-swap has no operation; its values are expected, then new."""
    width = values[0].width
    name, ds_name, letter = _NAMES[operation]
    if address.family == "ds":
        returns |= operation == "xchg"
        name = f"ds_{ds_name}{'_rtn' * returns}_{letter}{width}"
        data = values[::-1] if "new_value_first" in g.opcodes[name].traits else values
    else:
        spelled = [f"{name}{'_x2' * (width == 64)}"]
        if letter == "f" and isinstance(type, VectorType):
            spelled = [f"pk_{name}_{'bf16' if type.element is BFLOAT else 'f16'}"]
        elif letter == "f":
            spelled = [f"{name}_f{width}", f"f{spelled[0]}"]
        # Some always give their result.
        names = [f"{address.family}_atomic_{each}{end}" for each in spelled for end in ("", "_rtn")[returns:]]
        name = next(filter(g.has, names), names[0])
        returns = g.has(name) and "returns" in g.opcodes[name].traits
        data = [g.concat(values[::-1])]
    operands = (*address.before, *data, *address.after)
    result_width = width * returns
    if address.family == "buffer" and returns:
        operands, result_width = (*address.after, *data), data[0].width
    modifiers = modifiers_of(address, access)
    result = instruction(g, name, *operands, width=result_width, effect=WRITES, bank=DIVERGENT, **modifiers)
    return g.slice(result, 0, width) if returns else g.undef(width)


def translate_fence(t: Translator, fence: Instruction) -> None:
    memory_model.release(t.g, fence, FLAT)
    memory_model.acquire(t.g, fence, FLAT)
