"""Loads, stores and atomics through a buffer descriptor."""

from functools import partial
from itertools import product

from wavecc.abi.spaces import CONSTANT, GLOBAL
from wavecc.errors import UnsupportedError
from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import DIVERGENT, PURE, READS, WRITES, Node
from wavecc.ir.instructions import Instruction
from wavecc.isa.caches import policy_modifiers
from wavecc.lower.memory.access import Access, load
from wavecc.lower.memory.addressing import BUFFER_OFFSETS, Address
from wavecc.lower.memory.transfers import read, transfer, write
from wavecc.mir.model import Modifier
from wavecc.translate.intrinsics.operands import cache_policy, is_volatile
from wavecc.translate.memory.atomics import atomic_instruction
from wavecc.translate.translator import Elements, Handler, Translator

_MERGED_OFFSETS = range(0, 1 << 20, 4)
_ATOMICS = {name: name for name in ("add", "sub", "and", "or", "xor", "umin", "umax")}
_ATOMICS |= {"swap": "xchg", "smin": "min", "smax": "max", "inc": "uinc_wrap", "dec": "udec_wrap", "cmpswap": ""}


def _address(
    g: Graph, descriptor: Node, index: Node | None, offset: Node, scalar_offset: Node, extra: int = 0
) -> Address:
    """The low bits of a positive constant in the offset go into the instruction."""
    offset = g.make("add", offset, extra)
    added = (offset.args[1] if offset.op == "add" else offset).bits or 0
    immediate = added % len(BUFFER_OFFSETS) if added < 1 << 31 else 0
    rest = g.make("add", offset, -immediate)
    has_offset = rest.bits != 0
    registers = ([index] if index else []) + [rest] * has_offset
    modifiers: dict[str, Modifier] = {"idxen": index is not None, "offen": has_offset, "offset": immediate}
    last = "null" if scalar_offset.bits == 0 and g.has("restricted-soffset") else scalar_offset
    return Address("buffer", (), (g.concat(registers) if registers else "off", descriptor, last), modifiers)


def _sizes(g: Graph, size: int) -> list[tuple[int, int]]:
    """The offset and size of each instruction."""
    if size not in (1, 2) and size % 4:
        raise UnsupportedError(f"a buffer access of {size} bytes")
    step = 8 if size % 16 == 12 and not g.has("buffer_load_dwordx3") else 16
    return [(start, min(step, size - start)) for start in range(0, size, step)]


def _buffer(is_indexed: bool, operation: str, t: Translator, call: Instruction) -> Elements | None:
    g = t.g
    *operands, offset, scalar_offset = map(t.node, call.args[:-1])
    index = operands.pop() if is_indexed else None
    *data, descriptor = operands
    policy = cache_policy(call.args[-1], operation.partition("_")[0].upper(), t.target)
    access = Access(GLOBAL, 4, is_volatile=is_volatile(call.args[-1]), policy=policy)
    at = partial(_address, g, descriptor, index, offset, scalar_offset)
    effect = WRITES if access.is_volatile or data else READS
    width = data[0].width if data else sum(t.element_widths(call.type))

    if operation.startswith("atomic_"):
        name = _ATOMICS[operation.removeprefix("atomic_")]
        return t.split(atomic_instruction(g, name, at(), access, data[::-1], bool(call.uses)), call.type)
    if operation.endswith("format"):
        if set(t.element_widths(call.args[0].type if data else call.type)) != {32}:
            raise UnsupportedError("16-bit formatted buffer data")
        name = f"buffer_{operation}_{'xyzw'[: width // 32]}"
        parts = [transfer(g, name, at(), access, *data, width=0 if data else width, effect=effect)]
    elif data:
        parts = [
            write(g, at(start), access, g.slice(data[0], 8 * start, 8 * size)) for start, size in _sizes(g, width // 8)
        ]
    else:
        parts = [read(g, at(start), access, size, effect) for start, size in _sizes(g, width // 8)]
    return None if data else t.split(g.concat(parts), call.type)


def _scalar_load(t: Translator, call: Instruction) -> Elements:
    """Constant offsets merge like other scalar loads. An offset that differs between lanes takes a vector load."""
    g = t.g
    descriptor, offset = map(t.node, call.args[:2])
    size, policy = sum(t.element_widths(call.type)) // 8, cache_policy(call.args[2], "LOAD", t.target)
    if size % 4 or descriptor.bank == DIVERGENT:
        raise UnsupportedError("a size that is not whole dwords, or a descriptor that differs between lanes")
    if offset.bank == DIVERGENT:
        access = Access(CONSTANT, 4, policy=policy)
        at = partial(_address, g, descriptor, None, offset, g.const(0))
        loaded = g.concat([read(g, at(start), access, part, PURE) for start, part in _sizes(g, size)])
    elif offset.bits is not None and offset.bits in _MERGED_OFFSETS and not policy:
        loaded = load(g, descriptor, 8 * size, Access(CONSTANT, 4, offset.bits))
    else:
        dwords = 1 << (size // 4 - 1).bit_length()
        name = f"s_buffer_load_dword{f'x{dwords}' * (dwords > 1)}"
        register = offset if offset.bits is None else instruction(g, "s_mov_b32", offset, width=32)
        # Scalar loads know only some of the bits, and under their old names.
        kept = (word.replace("sc0", "glc") for word in policy if word.startswith(("glc", "sc0", "dlc", "scope")))
        bits = policy_modifiers(tuple(kept) * g.has("scalar-cache-bits"))
        loaded = instruction(
            g, name, descriptor, register, width=32 * dwords, effect=PURE, bank=None, space=CONSTANT, **bits
        )
    return t.split(loaded, call.type)


def _make_descriptor(t: Translator, call: Instruction) -> Elements:
    g = t.g
    address, stride, records, flags = map(t.node, call.args)
    return [g.concat([g.slice(address, 0, 48), stride, g.slice(records, 0, 32), flags])]


_OPERATIONS = ("load", "store", "load_format", "store_format", *(f"atomic_{name}" for name in _ATOMICS))

HANDLERS: dict[str, Handler] = {
    **{
        f"amdgcn_{kind}{pointer}_buffer_{operation}": partial(_buffer, kind == "struct", operation)
        for kind, pointer, operation in product(("raw", "struct"), ("", "_ptr"), _OPERATIONS)
    },
    "amdgcn_s_buffer_load": _scalar_load,
    "amdgcn_make_buffer_rsrc": _make_descriptor,
}
