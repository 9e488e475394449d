"""HSA's kernel descriptors and code-object metadata, and the older descriptor that Mesa's kernels carry."""

from collections.abc import Iterator, Sequence

from wavecc.abi.attributes import required_size
from wavecc.abi.inputs import HIDDEN_ARGUMENTS, USER_SGPRS, WORKGROUP_IDS
from wavecc.abi.launch import KernelArgument
from wavecc.abi.spaces import LOCAL
from wavecc.asm.resource_usage import Resources
from wavecc.asm.symbols import plain_name, symbol
from wavecc.asm.yaml_text import Node, document
from wavecc.ir.instructions import Argument
from wavecc.ir.module import Function
from wavecc.ir.types import PointerType

_SPACE_NAMES = ("generic", "global", "region", "local", "constant", "private")
_HIDDEN_ARGUMENTS_OF_VERSION_4 = {
    **{f"global_offset_{axis}": (8 * index, 8) for index, axis in enumerate("xyz")},
    "hostcall_buffer": (24, 8),
    "default_queue": (32, 8),
    "completion_action": (40, 8),
    "multigrid_sync_arg": (48, 8),
}
_DECLINED_BY = {
    "hostcall_buffer": "amdgpu-no-hostcall-ptr",
    "multigrid_sync_arg": "amdgpu-no-multigrid-sync-arg",
    "heap_v1": "amdgpu-no-heap-ptr",
    "default_queue": "amdgpu-no-default-queue",
    "completion_action": "amdgpu-no-completion-action",
}
_EXCEPTIONS = (
    *("fp_ieee_invalid_op", "fp_denorm_src", "fp_ieee_div_zero", "fp_ieee_overflow", "fp_ieee_underflow"),
    *("fp_ieee_inexact", "int_div_zero"),
)


def descriptor_lines(source: Function, needs: Resources) -> Iterator[str]:
    yield from ('\t.section\t.rodata,"a",@progbits', "\t.p2align\t6, 0x0", f"\t.amdhsa_kernel {symbol(source)}")
    for name, value, applies in _descriptor_fields(needs):
        if applies:
            yield f"\t\t.amdhsa_{name} {value:d}"
    yield "\t.end_amdhsa_kernel"


def _descriptor_fields(needs: Resources) -> list[tuple[str, int, bool]]:
    """Each field's name, its value, and whether this processor has it."""
    launch, target = needs.function.launch, needs.function.target
    generation, mode = target.generation, launch.mode
    architected = "architected-flat-scratch" in target.features
    obsolete = ("private_segment_buffer", "flat_scratch_init") if architected else ()
    return [
        ("group_segment_fixed_size", launch.lds_bytes, True),
        ("private_segment_fixed_size", needs.scratch_bytes, True),
        ("kernarg_size", launch.kernarg_bytes, True),
        ("user_sgpr_count", launch.user_sgprs, True),
        *((f"user_sgpr_{name}", name in launch.preloaded, name not in obsolete) for name in USER_SGPRS),
        ("user_sgpr_private_segment_size", 0, True),
        ("wavefront_size32", target.wave_size == 32, generation >= 10),
        ("uses_dynamic_stack", needs.has_dynamic_stack, launch.code_object_version >= 5),
        ("enable_private_segment", needs.uses_scratch, architected),
        ("system_sgpr_private_segment_wavefront_offset", needs.uses_scratch, not architected),
        *((f"system_sgpr_{name}", name in launch.preloaded, True) for name in WORKGROUP_IDS),
        ("system_sgpr_workgroup_info", 0, True),
        ("system_vgpr_workitem_id", launch.workitem_dimensions - 1, True),
        ("next_free_vgpr", max(needs.vgprs, 1), True),
        ("next_free_sgpr", max(needs.numbered_sgprs, 1), True),
        ("reserve_vcc", needs.uses_vcc, True),
        ("reserve_flat_scratch", needs.uses_flat_scratch, generation >= 7 and not architected),
        ("float_round_mode_32", mode.bits & 3, True),
        ("float_round_mode_16_64", mode.bits >> 2 & 3, True),
        ("float_denorm_mode_32", mode.bits >> 4 & 3, True),
        ("float_denorm_mode_16_64", mode.bits >> 6, True),
        ("dx10_clamp", mode.dx10_clamp, True),
        ("ieee_mode", mode.ieee, True),
        ("fp16_overflow", 0, generation >= 9),
        ("workgroup_processor_mode", "cumode" not in target.features, generation >= 10),
        ("memory_ordered", 1, generation >= 10),
        ("forward_progress", 1, generation >= 10),
        ("shared_vgpr_count", 0, generation >= 10),
        *((f"exception_{name}", 0, True) for name in _EXCEPTIONS),
    ]


def kernel_code_lines(needs: Resources) -> Iterator[str]:
    """Mesa's amd_kernel_code_t. The assembler's defaults are right for the fields that are left out."""
    launch = needs.function.launch
    fields = {
        "granulated_workitem_vgpr_count": needs.vgpr_blocks,
        "granulated_wavefront_sgpr_count": needs.sgpr_blocks,
        "float_mode": launch.mode.bits,
        "enable_dx10_clamp": launch.mode.dx10_clamp,
        "enable_ieee_mode": launch.mode.ieee,
        "enable_sgpr_private_segment_wave_byte_offset": needs.uses_scratch,
        "user_sgpr_count": launch.user_sgprs,
        **{f"enable_sgpr_{name}": name in launch.preloaded for name in WORKGROUP_IDS},
        "enable_vgpr_workitem_id": launch.workitem_dimensions - 1,
        **{f"enable_sgpr_{name}": name in launch.preloaded for name in USER_SGPRS},
        "private_element_size": 1,
        "is_ptr64": 1,
        "is_dynamic_callstack": needs.has_dynamic_stack,
        "workitem_private_segment_byte_size": needs.scratch_bytes,
        "workgroup_group_segment_byte_size": launch.lds_bytes,
        "kernarg_segment_byte_size": launch.kernarg_bytes,
        "wavefront_sgpr_count": needs.sgprs,
        "workitem_vgpr_count": needs.vgprs,
    }
    yield "\t.amd_kernel_code_t"
    yield from (f"\t\t{name} = {value:d}" for name, value in fields.items())
    yield "\t.end_amd_kernel_code_t"


def metadata_lines(version: int, target_id: str, kernels: Sequence[tuple[Function, Resources]]) -> list[str]:
    root: dict[str, Node] = {
        "amdhsa.kernels": [_kernel(source, needs) for source, needs in kernels],
        "amdhsa.target": target_id,
        "amdhsa.version": [1, 2 if version >= 5 else 1],
    }
    return ["\t.amdgpu_metadata", *document(root), "", "\t.end_amdgpu_metadata"]


def _kernel(source: Function, needs: Resources) -> Node:
    function, launch = needs.function, needs.function.launch
    arguments = [_argument(*pair) for pair in zip(source.arguments, launch.arguments, strict=True)]
    hidden = HIDDEN_ARGUMENTS if launch.code_object_version >= 5 else _HIDDEN_ARGUMENTS_OF_VERSION_4
    arguments += [
        {".offset": launch.hidden_offset + offset, ".size": size, ".value_kind": f"hidden_{name}"}
        for name, (offset, size) in hidden.items()
        if offset + size <= launch.hidden_bytes and _DECLINED_BY.get(name, "") not in source.attributes
    ]
    name = symbol(source).strip('"')
    entry: dict[str, Node] = {
        ".args": arguments,
        ".group_segment_fixed_size": launch.lds_bytes,
        ".kernarg_segment_align": max([8 if launch.hidden_bytes else 4, *(a.alignment for a in launch.arguments)]),
        ".kernarg_segment_size": launch.kernarg_bytes,
        ".max_flat_workgroup_size": launch.max_workgroup_size,
        ".name": name,
        ".private_segment_fixed_size": needs.scratch_bytes,
        ".sgpr_count": needs.sgprs,
        ".sgpr_spill_count": function.usage.spilled_sgprs,
        ".symbol": f"{name}.kd",
        ".uses_dynamic_stack": needs.has_dynamic_stack,
        ".vgpr_count": needs.vgprs,
        ".vgpr_spill_count": function.usage.spilled_vgprs,
        ".wavefront_size": function.target.wave_size,
    }
    if size := required_size(source):
        entry[".reqd_workgroup_size"] = size
    if function.target.generation >= 10:
        entry[".workgroup_processor_mode"] = int("cumode" not in function.target.features)
    return entry


def _argument(argument: Argument, place: KernelArgument) -> Node:
    entry: dict[str, Node] = {".offset": place.offset, ".size": place.size, ".value_kind": "by_value"}
    if argument.name:
        entry[".name"] = plain_name(argument.name)
    if isinstance(argument.type, PointerType) and "byref" not in argument.attributes:
        space = argument.type.address_space
        entry[".value_kind"] = "dynamic_shared_pointer" if space == LOCAL else "global_buffer"
        if space < len(_SPACE_NAMES):
            entry[".address_space"] = _SPACE_NAMES[space]
        if space == LOCAL:
            entry[".pointee_align"] = int(argument.attributes.get("align", "1"))
    return entry
