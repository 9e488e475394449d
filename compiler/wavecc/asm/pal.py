"""PAL's metadata: what the front end put in the module, with the settings of each function added."""

from collections.abc import Iterator, Sequence
from typing import Any

from wavecc.abi.convention import SHADERS
from wavecc.asm.resource_usage import Resources
from wavecc.asm.shader_registers import PIXEL_INPUTS_LOADED, PIXEL_INPUTS_PLACED, RSRC1, stage_of
from wavecc.asm.symbols import symbol
from wavecc.asm.yaml_text import document
from wavecc.errors import CompileError
from wavecc.ir.constant_text import unescape
from wavecc.ir.layout import align_up
from wavecc.ir.module import Function, Module

_PIXEL_CONTROL, _DISPATCH_INITIATOR, _STAGES_ENABLED = 0xA1B6, 0x2E00, 0xA2D5
_NAMES = {
    **{
        first + index: f"COMPUTE_PGM_RSRC{index + 1}"
        if stage == "cs"
        else f"SPI_SHADER_PGM_RSRC{index + 1}_{stage.upper()}"
        for stage, first in RSRC1.items()
        for index in range(2)
    },
    PIXEL_INPUTS_LOADED: "SPI_PS_INPUT_ENA",
    PIXEL_INPUTS_PLACED: "SPI_PS_INPUT_ADDR",
    _PIXEL_CONTROL: "SPI_PS_IN_CONTROL",
    _DISPATCH_INITIATOR: "COMPUTE_DISPATCH_INITIATOR",
    _STAGES_ENABLED: "VGT_SHADER_STAGES_EN",
}
_PIXEL_INPUTS = """
    persp_sample persp_center persp_centroid persp_pull_model linear_sample linear_center linear_centroid
    line_stipple_tex pos_x_float pos_y_float pos_z_float pos_w_float front_face ancillary sample_coverage pos_fixed_pt
"""
_WAVE32_BITS = {
    "ps": (_PIXEL_CONTROL, 1 << 15),
    "cs": (_DISPATCH_INITIATOR, 1 << 15),
    "hs": (_STAGES_ENABLED, 1 << 21),
    "gs": (_STAGES_ENABLED, 1 << 22),
    "vs": (_STAGES_ENABLED, 1 << 23),
}
# The older format is a list of keys and values. These are the first key of each count, with one for each stage.
_OLD_KEYS = {".vgpr_count": 0x10000021, ".sgpr_count": 0x10000028, ".scratch_memory_size": 0x10000044}
_OLD_STAGES = (".ls", ".hs", ".es", ".gs", ".vs", ".ps", ".cs")


def metadata_lines(module: Module, functions: Sequence[tuple[Function, Resources]]) -> list[str]:
    root = _given_document(module)
    pipeline = root["amdpal.pipelines"][0]
    old_pairs = [int(operand.split()[-1]) for operand in _named_operands(module, "!amdgpu.pal.metadata")]
    registers = pipeline.get(".registers", {}) | dict(zip(old_pairs[::2], old_pairs[1::2], strict=False))
    has_registers = root.get("amdpal.version", [2]) < [3]
    for source, needs in functions:
        _describe(pipeline, symbol(source).strip('"'), needs, names_entry=root.get("amdpal.version", [2]) < [3, 6])
        if not needs.function.is_entry and needs.function.convention != "amdgpu_gfx":
            continue
        if not has_registers:
            _name_settings(pipeline, needs)
        for register, value in _settings(needs) if has_registers else ():
            registers[register] = registers.get(register, 0) | value
    if old_pairs:
        for stage, counts in pipeline.get(".hardware_stages", {}).items():
            registers |= {first + _OLD_STAGES.index(stage): counts[name] for name, first in _OLD_KEYS.items()}
        numbers = (hex(number & 0xFFFFFFFF) for pair in sorted(registers.items()) for number in pair)
        return [f"\t.amd_amdgpu_pal_metadata {','.join(numbers)}"]
    pipeline[".registers"] = {
        f"{key:#x} ({_NAMES[key]})" if key in _NAMES else key: registers[key] for key in registers
    }
    return ["\t.amdgpu_pal_metadata", *document(root, hexadecimal=True), "\t.end_amdgpu_pal_metadata"]


def _named_operands(module: Module, name: str) -> list[str]:
    """Those of the first node that a name lists."""
    nodes = module.metadata_operands(name) if name in module.metadata else []
    return module.metadata_operands(nodes[0]) if nodes else []


def _given_document(module: Module) -> Any:
    blobs = _named_operands(module, "!amdgpu.pal.metadata.msgpack")
    if blobs in ([], ['!""']):
        return {"amdpal.pipelines": [{}]}
    import msgpack

    try:
        root = msgpack.unpackb(unescape(blobs[0][2:-1]), strict_map_key=False)
        registers = root.setdefault("amdpal.pipelines", [{}])[0].get(".registers", {})
        numbers = [*root.get("amdpal.version", []), *(number for pair in registers.items() for number in pair)]
        if all(isinstance(number, int) for number in numbers):
            return root
    except (ValueError, TypeError, AttributeError, LookupError):
        pass
    raise CompileError("!amdgpu.pal.metadata.msgpack does not describe a pipeline")


def _describe(pipeline: Any, name: str, needs: Resources, names_entry: bool) -> None:
    entry: dict[str, int | str] = {".sgpr_count": max(needs.sgprs, 1), ".vgpr_count": max(needs.vgprs, 1)}
    if needs.function.is_entry:
        entry[".entry_point_symbol"] = name
        entry |= {".entry_point": f"_amdgpu_{stage_of(needs)}_main"} if names_entry else {}
        entry |= {".agpr_count": needs.agprs} if needs.function.target.has("mai-insts") else {}
        entry[".scratch_memory_size"] = align_up(needs.scratch_bytes, 16)
        pipeline.setdefault(".hardware_stages", {}).setdefault(f".{stage_of(needs)}", {}).update(entry)
    elif needs.function.convention == "amdgpu_gfx":
        entry |= dict.fromkeys((".backend_stack_size", ".stack_frame_size_in_bytes"), needs.scratch_bytes)
        entry[".lds_size"] = needs.function.launch.lds_bytes
        pipeline.setdefault(".shader_functions", {}).setdefault(name, {}).update(entry)


def _name_settings(pipeline: Any, needs: Resources) -> None:
    """From version 3, settings go by name and not as the bits of registers."""
    function, launch, stage = needs.function, needs.function.launch, stage_of(needs)
    limits, is_rdna = function.target.limits, function.target.has("wgp-mode")
    named = pipeline.setdefault(".hardware_stages", {}).setdefault(f".{stage}", {})
    named |= {".wgp_mode": needs.uses_wgp, ".mem_ordered": is_rdna, ".forward_progress": is_rdna}
    named |= {".ieee_mode": launch.mode.ieee} if function.target.has("ieee-mode-bit") else {}
    named |= {".debug_mode": False, ".scratch_en": needs.uses_scratch} if function.is_entry else {}
    named |= {".trap_present": needs.has_trap_handler, ".excp_en": 0} if stage == "cs" else {}
    named[".lds_size"] = max(named.get(".lds_size", 0), needs.lds_blocks * limits.lds_granule)
    if stage == "ps":
        graphics = pipeline.setdefault(".graphics_registers", {})
        graphics[".ps_extra_lds_size"] = needs.extra_lds_blocks * limits.pixel_lds_granule
        for name, bits in (("ena", launch.pixel_inputs_loaded), ("addr", launch.pixel_inputs_placed)):
            inputs = {f".{each}_ena": bool(bits >> bit & 1) for bit, each in enumerate(_PIXEL_INPUTS.split())}
            graphics.setdefault(f".spi_ps_input_{name}", {}).update(inputs)


def _settings(needs: Resources) -> Iterator[tuple[int, int]]:
    launch, stage = needs.function.launch, stage_of(needs)
    yield RSRC1[stage], needs.rsrc1
    yield RSRC1[stage] + 1, needs.compute_rsrc2 if stage == "cs" else int(needs.uses_scratch)
    if stage == "ps":
        yield RSRC1[stage] + 1, needs.extra_lds_blocks << 8
        yield from (
            (PIXEL_INPUTS_LOADED, launch.pixel_inputs_loaded),
            (PIXEL_INPUTS_PLACED, launch.pixel_inputs_placed),
        )
    if needs.function.target.wave_size == 32 and needs.function.convention in SHADERS and stage in _WAVE32_BITS:
        yield _WAVE32_BITS[stage]
