"""The register settings that graphics drivers read: Mesa's .AMDGPU.config section and PAL's metadata."""

from collections.abc import Iterator, Sequence

from wavecc.finish.resources import COMPUTE, Resources
from wavecc.finish.symbols import symbol
from wavecc.finish.yaml_text import Node, document
from wavecc.ir.layout import align_up
from wavecc.ir.module import Function

# Registers go by dword index, as PAL names them. Each stage's RSRC2 follows its RSRC1.
_RSRC1 = {"ps": 0x2C0A, "vs": 0x2C4A, "gs": 0x2C8A, "es": 0x2CCA, "hs": 0x2D0A, "ls": 0x2D4A, "cs": 0x2E12}
_COMPUTE_RING, _GRAPHICS_RING = 0x2E18, 0xA1BA
_PIXEL_INPUTS_LOADED, _PIXEL_INPUTS_PLACED = 0xA1B3, 0xA1B4
_SPILLED_SGPRS, _SPILLED_VGPRS = 1, 2  # not registers: Mesa reports them
_STAGES_ENABLED = "0xa2d5 (VGT_SHADER_STAGES_EN)"
_WAVE32_BITS = {
    "ps": ("0xa1b6 (SPI_PS_IN_CONTROL)", 1 << 15),
    "cs": ("0x2e00 (COMPUTE_DISPATCH_INITIATOR)", 1 << 15),
    "hs": (_STAGES_ENABLED, 1 << 21),
    "gs": (_STAGES_ENABLED, 1 << 22),
    "vs": (_STAGES_ENABLED, 1 << 23),
}


def _stage(needs: Resources) -> str:
    function = needs.function
    return "cs" if function.convention in COMPUTE or not function.is_entry else function.convention[-2:]


def config_lines(needs: Resources) -> Iterator[str]:
    function, stage = needs.function, _stage(needs)
    rsrc1 = _RSRC1[stage]
    if not function.is_entry:
        settings = {rsrc1: 0, rsrc1 + 1: 0, _COMPUTE_RING: 0}
    elif stage == "cs":
        settings = {rsrc1: needs.rsrc1, rsrc1 + 1: needs.compute_rsrc2, _COMPUTE_RING: needs.ring_size}
    else:
        settings = {rsrc1: needs.vgpr_blocks | needs.sgpr_blocks << 6, _GRAPHICS_RING: needs.ring_size}
    if stage == "ps":
        settings[rsrc1 + 1] = needs.extra_lds_blocks << 8
        settings[_PIXEL_INPUTS_LOADED] = function.launch.pixel_inputs_loaded
        settings[_PIXEL_INPUTS_PLACED] = function.launch.pixel_inputs_placed
    settings |= {_SPILLED_SGPRS: function.usage.spilled_sgprs, _SPILLED_VGPRS: function.usage.spilled_vgprs}
    yield '\t.section\t.AMDGPU.config,"",@progbits'
    for register, value in settings.items():
        yield from (f"\t.long\t{4 * register}", f"\t.long\t{value}")


def pal_metadata_lines(functions: Sequence[tuple[Function, Resources]]) -> list[str]:
    stages: dict[str, Node] = {}
    callables: dict[str, Node] = {}
    registers: dict[str, int] = {}
    for source, needs in functions:
        name, stage = symbol(source).strip('"'), _stage(needs)
        counts = {".sgpr_count": max(needs.sgprs, 1), ".vgpr_count": max(needs.vgprs, 1)}
        if needs.function.is_entry:
            names = {".entry_point": f"_amdgpu_{stage}_main", ".entry_point_symbol": name}
            stages[f".{stage}"] = {**names, ".scratch_memory_size": align_up(needs.scratch_bytes, 16), **counts}
            for register, value in _pal_registers(needs, stage):
                registers[register] = registers.get(register, 0) | value
        elif needs.function.convention == "amdgpu_gfx":
            stack = dict.fromkeys((".backend_stack_size", ".stack_frame_size_in_bytes"), needs.scratch_bytes)
            callables[name] = {".lds_size": needs.function.launch.lds_bytes, **stack, **counts}
    optional = {".hardware_stages": stages, ".shader_functions": callables}
    pipeline: Node = {".registers": registers, **{key: value for key, value in optional.items() if value}}
    text = document({"amdpal.pipelines": [pipeline]}, hexadecimal=True)
    return ["\t.amdgpu_pal_metadata", *text, "\t.end_amdgpu_pal_metadata"]


def _pal_registers(needs: Resources, stage: str) -> Iterator[tuple[str, int]]:
    launch, rsrc1 = needs.function.launch, _RSRC1[stage]
    name = "COMPUTE_PGM_RSRC{}" if stage == "cs" else f"SPI_SHADER_PGM_RSRC{{}}_{stage.upper()}"
    rsrc2 = needs.compute_rsrc2 if stage == "cs" else int(needs.uses_scratch)
    if stage == "ps":
        rsrc2 |= needs.extra_lds_blocks << 8
        yield f"{_PIXEL_INPUTS_LOADED:#x} (SPI_PS_INPUT_ENA)", launch.pixel_inputs_loaded
        yield f"{_PIXEL_INPUTS_PLACED:#x} (SPI_PS_INPUT_ADDR)", launch.pixel_inputs_placed
    yield f"{rsrc1:#x} ({name.format(1)})", needs.rsrc1
    yield f"{rsrc1 + 1:#x} ({name.format(2)})", rsrc2
    if needs.function.target.wave_size == 32 and stage in _WAVE32_BITS:
        yield _WAVE32_BITS[stage]
