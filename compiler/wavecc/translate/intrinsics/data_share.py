"""The counters and semaphores of the local and global data shares, and the accesses that name an instruction."""

from functools import partial

from wavecc.abi.spaces import FLAT, GLOBAL, LOCAL, REGION, space_of
from wavecc.errors import UnsupportedError
from wavecc.graph.deferred import instruction
from wavecc.graph.nodes import DIVERGENT, READS, WRITES
from wavecc.ir.instructions import Instruction
from wavecc.lower.memory.access import Access, locate
from wavecc.lower.memory.addressing import Addresser
from wavecc.lower.memory.transfers import modifiers_of
from wavecc.translate.intrinsics.lanes import first_lane
from wavecc.translate.intrinsics.operands import number, require
from wavecc.translate.translator import Elements, Handler, Translator

_SHADER_TYPES = {"amdgpu_ps": 1, "amdgpu_vs": 2, "amdgpu_gs": 3}


def _count(t: Translator, call: Instruction) -> Elements:
    """`ds.append` and `ds.consume` move a counter by the number of active lanes."""
    g, space = t.g, space_of(call.args[0])
    name, address = call.op.removeprefix("amdgcn_"), first_lane(g, t.node(call.args[0]))
    if space != LOCAL:
        raise UnsupportedError("a counter in GDS")
    return [instruction(g, name, address, width=32, effect=WRITES, bank=DIVERGENT, space=space)]


def _synchronize(t: Translator, call: Instruction) -> None:
    """The resource's number goes in the high half of m0."""
    g, name = t.g, call.op.removeprefix("amdgcn_")
    require(g.has(name), t.target)
    *data, resource = map(t.node, call.args)
    data = [g.anyext(each, 64 if "pair_aligned" in g.opcodes[name].traits else 32) for each in data]
    instruction(g, name, *data, g.make("shl", first_lane(g, resource), 16), effect=WRITES, space=REGION, gds=True)


def _ordered_count(t: Translator, call: Instruction) -> Elements:
    """The offset holds the counter's index, and then flags."""
    g, (address, value, *_, index, releases, is_done) = t.g, call.args
    stage, dwords = t.context.machine.convention, number(index) >> 24
    if stage in ("amdgpu_hs", "amdgpu_ls", "amdgpu_es") or dwords not in (range(1, 5) if g.has("wave32") else [0]):
        raise UnsupportedError("an ordered count in this stage, or with this number of dwords")
    flags = number(releases) | number(is_done) << 1 | call.op.endswith("swap") << 4 | max(dwords - 1, 0) << 6
    flags |= _SHADER_TYPES.get(stage, 0) << 2 if g.has("legacy-exports") else 0
    operands, offset = (t.node(value), first_lane(g, t.node(address))), (number(index) & 0x3F) << 2 | flags << 8
    made = instruction(
        g, "ds_ordered_count", *operands, width=32, effect=WRITES, bank=DIVERGENT, offset=offset, gds=True
    )
    return [made]


def _stream_out(t: Translator, call: Instruction) -> Elements:
    name, (value, offset) = call.op.removeprefix("amdgcn_"), call.args
    made = instruction(
        t.g, name, t.node(value), width=64, effect=WRITES, bank=DIVERGENT, offset=number(offset), gds=True
    )
    return t.split(made, call.type)


def _named_access(name: str, space: int, t: Translator, call: Instruction) -> Elements:
    require(t.g.has(name), t.target)
    pointer, *data = map(t.node, call.args)
    base, access = locate(t.g, pointer, Access(space, 1))
    address = Addresser(t.g).vector(base, access, access.offset, access.offset)
    width, operands = sum(t.element_widths(call.type)), (*address.before, *data, *address.after)
    require(width == 32 * t.g.opcodes[name].defs[0].size, t.target)
    effect = WRITES if data else READS
    made = instruction(
        t.g, name, *operands, width=width, effect=effect, bank=DIVERGENT, **modifiers_of(address, access)
    )
    return t.split(made, call.type)


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("amdgcn_ds_append", "amdgcn_ds_consume"), _count),
    **{f"amdgcn_ds_gws_{name}": _synchronize for name in ("init", "barrier")},
    **{f"amdgcn_ds_gws_sema_{name}": _synchronize for name in ("v", "p", "br", "release_all")},
    **dict.fromkeys(("amdgcn_ds_ordered_add", "amdgcn_ds_ordered_swap"), _ordered_count),
    **dict.fromkeys(("amdgcn_ds_add_gs_reg_rtn", "amdgcn_ds_sub_gs_reg_rtn"), _stream_out),
    **{
        f"amdgcn_ds_read_tr{element}_b{size}": partial(_named_access, f"ds_read_b{size}_tr_b{element}", LOCAL)
        for element, size in ((4, 64), (6, 96), (8, 64), (16, 64))
    },
    **{
        f"amdgcn_global_load_tr_b{size}": partial(_named_access, f"global_load_tr_b{size}", GLOBAL)
        for size in (64, 128)
    },
    **{
        f"amdgcn_{family}_atomic_{name}_num": partial(_named_access, f"{family}_atomic_{name}_rtn", space)
        for family, space in (("flat", FLAT), ("global", GLOBAL))
        for name in ("fmin", "fmax")
    },
    "amdgcn_global_atomic_csub": partial(_named_access, "global_atomic_csub_rtn", GLOBAL),
    "amdgcn_global_atomic_ordered_add_b64": partial(_named_access, "global_atomic_ordered_add_b64_rtn", GLOBAL),
}
