"""HSA's kernel descriptors, and the older descriptor that Mesa's kernels carry."""

from collections.abc import Iterator

from wavecc.abi.inputs import USER_SGPRS, WORKGROUP_IDS
from wavecc.asm.resource_usage import Resources
from wavecc.asm.symbols import symbol
from wavecc.ir.module import Function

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
    has, mode = target.has, launch.mode
    architected = has("architected-flat-scratch")
    obsolete = ("private_segment_buffer", "flat_scratch_init") if architected else ()
    return [
        ("group_segment_fixed_size", launch.lds_bytes, True),
        ("private_segment_fixed_size", needs.scratch_bytes, True),
        ("kernarg_size", launch.kernarg_bytes, True),
        ("user_sgpr_count", launch.user_sgprs, True),
        *((f"user_sgpr_{name}", name in launch.preloaded, name not in obsolete) for name in USER_SGPRS),
        ("user_sgpr_private_segment_size", 0, True),
        ("wavefront_size32", target.wave_size == 32, has("wave32")),
        ("uses_dynamic_stack", needs.has_dynamic_stack, launch.code_object_version >= 5),
        ("enable_private_segment", needs.uses_scratch, architected),
        ("system_sgpr_private_segment_wavefront_offset", needs.uses_scratch, not architected),
        *((f"system_sgpr_{name}", name in launch.preloaded, True) for name in WORKGROUP_IDS),
        ("system_sgpr_workgroup_info", 0, True),
        ("system_vgpr_workitem_id", launch.workitem_dimensions - 1, True),
        ("next_free_vgpr", max(needs.vgprs, 1), True),
        ("next_free_sgpr", max(needs.numbered_sgprs, 1), True),
        ("accum_offset", needs.first_agpr, has("gfx90a-insts")),
        ("reserve_vcc", needs.uses_vcc, True),
        ("reserve_flat_scratch", needs.uses_flat_scratch, has("flat-address-space") and not architected),
        ("float_round_mode_32", mode.bits & 3, True),
        ("float_round_mode_16_64", mode.bits >> 2 & 3, True),
        ("float_denorm_mode_32", mode.bits >> 4 & 3, True),
        ("float_denorm_mode_16_64", mode.bits >> 6, True),
        ("dx10_clamp", mode.dx10_clamp, has("ieee-mode-bit")),
        ("ieee_mode", mode.ieee, has("ieee-mode-bit")),
        ("fp16_overflow", 0, has("fp16-overflow-mode")),
        ("tg_split", has("tgsplit"), has("gfx90a-insts")),
        ("workgroup_processor_mode", needs.uses_wgp, has("wgp-mode")),
        ("memory_ordered", 1, has("wgp-mode")),
        ("forward_progress", 1, has("wgp-mode")),
        ("shared_vgpr_count", 0, has("wgp-mode") and has("ieee-mode-bit")),
        *((f"exception_{name}", 0, True) for name in _EXCEPTIONS),
    ]


def kernel_code_lines(needs: Resources) -> Iterator[str]:
    """Mesa's amd_kernel_code_t. The assembler's defaults are right for the fields that are left out."""
    launch, has_modes = needs.function.launch, needs.function.target.has("ieee-mode-bit")
    fields = {
        "granulated_workitem_vgpr_count": needs.vgpr_blocks,
        "granulated_wavefront_sgpr_count": needs.sgpr_blocks,
        "float_mode": launch.mode.bits,
        **({"enable_dx10_clamp": launch.mode.dx10_clamp, "enable_ieee_mode": launch.mode.ieee} if has_modes else {}),
        "enable_sgpr_private_segment_wave_byte_offset": needs.uses_scratch,
        "user_sgpr_count": launch.user_sgprs,
        **{f"enable_sgpr_{name}": name in launch.preloaded for name in WORKGROUP_IDS},
        "enable_vgpr_workitem_id": launch.workitem_dimensions - 1,
        **{f"enable_sgpr_{name}": name in launch.preloaded for name in USER_SGPRS},
        "private_element_size": 1,
        "is_ptr64": 1,
        "is_xnack_enabled": needs.function.target.may_replay,
        "kernarg_segment_alignment": max([16, *(each.alignment for each in launch.arguments)]).bit_length() - 1,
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
