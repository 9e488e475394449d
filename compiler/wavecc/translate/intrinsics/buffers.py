"""Loads, stores and atomics through a buffer descriptor."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from wavecc.abi.spaces import CONSTANT, FLAT, GLOBAL, space_of
from wavecc.errors import UnsupportedError
from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import DIVERGENT, PURE, READS, WRITES, Node, round_up
from wavecc.ir.instructions import Instruction
from wavecc.ir.integers import signed
from wavecc.ir.types import StructType
from wavecc.isa.caches import policy_modifiers
from wavecc.lower.memory.access import Access, load
from wavecc.lower.memory.addressing import BUFFER_OFFSETS, Address, Addresser
from wavecc.lower.memory.transfers import read, transfer, transfer_name, write
from wavecc.mir.model import Modifier
from wavecc.translate.intrinsics.lanes import first_lane
from wavecc.translate.intrinsics.operands import (
    cache_policy,
    channel_registers,
    channels_of,
    is_volatile,
    number,
    require,
)
from wavecc.translate.memory.atomics import atomic_instruction
from wavecc.translate.translator import Elements, Handler, Translator

_MERGED_OFFSETS = range(0, 1 << 20, 4)
_ATOMICS = {name: name for name in ("add", "sub", "and", "or", "xor", "umin", "umax")}
_ATOMICS |= {"swap": "xchg", "smin": "min", "smax": "max", "inc": "uinc_wrap", "dec": "udec_wrap", "cmpswap": ""}
_ATOMICS |= {name: name for name in ("fadd", "fmin", "fmax")}
_ATOMICS |= {"cond_sub_u32": "usub_cond", "sub_clamp_u32": "usub_sat"}
_SIZES = (16, 12, 8, 4, 2, 1)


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


def _sizes(g: Graph, size: int) -> Iterator[tuple[int, int]]:
    """The offset and size of each instruction."""
    start = 0
    while left := size - start:
        step = next(each for each in _SIZES if each <= left and (each != 12 or g.has("buffer_load_dwordx3")))
        yield start, step
        start += step


def _buffer(is_indexed: bool, operation: str, t: Translator, call: Instruction) -> Elements | None:
    g, (*arguments, flags) = t.g, call.args
    # Spelled out, as the assembler's default is not 0.
    format: dict[str, Modifier] = {"format": str(number(arguments.pop()) & 0x7F)} if operation.startswith("t") else {}
    *operands, offset, scalar_offset = map(t.node, arguments)
    index = operands.pop() if is_indexed else None
    *data, descriptor = operands
    kind = "ATOMIC" if "_atomic_" in operation else "STORE" if data else "LOAD"
    access = Access(GLOBAL, 4, is_volatile=is_volatile(flags), policy=cache_policy(flags, kind, t.target))
    effect = WRITES if access.is_volatile or operation.startswith("atomic") else READS

    def at(start: int = 0, **more: Modifier) -> Address:
        address = _address(g, descriptor, index, offset, scalar_offset, start)
        return address._replace(modifiers=address.modifiers | format | more)

    if kind == "ATOMIC":
        name = _ATOMICS[operation.removeprefix("buffer_atomic_")]
        old = atomic_instruction(g, name, call.type, at(), access, data[::-1], bool(call.uses))
        return t.split(old, call.type)
    widths = t.element_widths(arguments[0].type if data else call.type)
    has_status = isinstance(call.type, StructType)
    widths = widths[: len(widths) - has_status]
    if sum(widths) % 8:
        raise UnsupportedError(f"a buffer access of {sum(widths)} bits")
    if format or operation.endswith("format"):
        width = 16 if widths[0] == 16 else 32
        count = sum(widths) // width
        name = f"{operation.removesuffix('_format')}_format{'_d16' * (width == 16)}_{'xyzw'[:count]}"
        if data:
            transfer(g, name, at(), access, channel_registers(g, g.split(data[0], width)))
            return None
        size = channel_registers(g, [g.undef(width)] * count).width
        loaded = _load(g, name, at(tfe=has_status), access, size, effect)
        values = g.concat(channels_of(g, loaded, width)[:count])
    elif data:
        for start, size in _sizes(g, sum(widths) // 8):
            write(g, at(start), access, g.slice(data[0], 8 * start, 8 * size))
        return None
    elif has_status:
        name = transfer_name("buffer", "load", sum(widths) // 8, "u")
        loaded = _load(g, name, at(tfe=True), access, round_up(sum(widths)), effect)
        values = g.slice(loaded, 0, sum(widths))
    else:
        values = loaded = _read_all(g, at, access, sum(widths) // 8, effect)
    return t.split(g.concat([values, g.slice(loaded, loaded.width - 32, 32)]) if has_status else values, call.type)


def _read_all(g: Graph, at: Callable[[int], Address], access: Access, size: int, effect: int) -> Node:
    return g.concat([g.slice(read(g, at(start), access, part, effect), 0, 8 * part) for start, part in _sizes(g, size)])


def _load(g: Graph, name: str, address: Address, access: Access, width: int, effect: int) -> Node:
    """A fault status takes one more register. After a fault nothing else is written, so all start as zero."""
    if address.modifiers["tfe"]:
        require(not g.has("gfx90a-insts"), g.target)
        width += 32
        address = address._replace(after=(*address.after, g.const(0, width)))
    return transfer(g, name, address, access, width=width, effect=effect)


def _buffer_to_lds(is_indexed: bool, t: Translator, call: Instruction) -> None:
    descriptor, _, _, *index, offset, scalar_offset, _, _ = map(t.node, call.args)
    has_offset = offset.bits != 0
    registers = [*index, *[offset] * has_offset]
    operands = (t.g.concat(registers) if registers else "off", descriptor, scalar_offset)
    _to_lds(t, call, Address("buffer", (), operands, {"idxen": is_indexed, "offen": has_offset}))


def _global_to_lds(t: Translator, call: Instruction) -> None:
    pointer = t.node(call.args[0])
    if space_of(call.args[0]) != GLOBAL:
        raise UnsupportedError(f"a transfer to LDS from address space {space_of(call.args[0])}")
    _to_lds(t, call, Addresser(t.g).vector(pointer, Access(GLOBAL, 1), 0, 0))


def _to_lds(t: Translator, call: Instruction, address: Address) -> None:
    """The instruction's offset moves both ends, so it holds the intrinsic's own and no other."""
    g, (_, destination, size, *_, offset, flags) = t.g, call.args
    name = transfer_name(address.family, "load_lds", number(size), "u")
    require(g.has(name), t.target)
    immediate = signed(32, number(offset))
    limit = t.target.limits.flat_offsets
    if immediate not in (BUFFER_OFFSETS if address.family == "buffer" else range(-limit, limit)):
        raise UnsupportedError(f"the offset {immediate}, which the instruction cannot hold")
    modifiers = address.modifiers | {"offset": immediate, "lds": "lds_in_name" not in g.opcodes[name].traits}
    address = address._replace(after=(*address.after, first_lane(g, t.node(destination))), modifiers=modifiers)
    policy = cache_policy(flags, "LOAD", t.target)
    transfer(g, name, address, Access(FLAT, 4, is_volatile=is_volatile(flags), policy=policy))  # it reaches both spaces


def _scalar_load(t: Translator, call: Instruction) -> Elements:
    """Constant offsets merge like other scalar loads. An offset that differs between lanes takes a vector load."""
    g = t.g
    descriptor, offset = map(t.node, call.args[:2])
    size, policy = sum(t.element_widths(call.type)) // 8, cache_policy(call.args[2], "LOAD", t.target)
    if offset.bank == DIVERGENT or size % 4:
        at = partial(_address, g, descriptor, None, offset, g.const(0))
        loaded = _read_all(g, at, Access(CONSTANT, 4, policy=policy), size, PURE)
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


_OPERATIONS = (
    *(f"buffer_{name}" for name in ("load", "store", "load_format", "store_format")),
    *(f"buffer_atomic_{name}" for name in _ATOMICS),
    *("tbuffer_load", "tbuffer_store", "atomic_buffer_load"),
)
_FORMS = {f"amdgcn_{kind}{pointer}": kind == "struct" for kind, pointer in product(("raw", "struct"), ("", "_ptr"))}

HANDLERS: dict[str, Handler] = {
    **{
        f"{form}_{operation}": partial(_buffer, is_indexed, operation)
        for form, is_indexed in _FORMS.items()
        for operation in _OPERATIONS
    },
    **{f"{form}_buffer_load_lds": partial(_buffer_to_lds, is_indexed) for form, is_indexed in _FORMS.items()},
    **dict.fromkeys(("amdgcn_global_load_lds", "amdgcn_load_to_lds"), _global_to_lds),
    "amdgcn_s_buffer_load": _scalar_load,
    "amdgcn_make_buffer_rsrc": _make_descriptor,
}
