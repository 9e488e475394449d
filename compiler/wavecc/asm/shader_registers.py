"""The registers that start each stage, and the .AMDGPU.config section in which Mesa reads their values."""

from collections.abc import Iterator

from wavecc.abi.convention import COMPUTE
from wavecc.asm.resource_usage import Resources

# Registers go by dword index, as PAL names them. Each stage's RSRC2 follows its RSRC1.
RSRC1 = {"ps": 0x2C0A, "vs": 0x2C4A, "gs": 0x2C8A, "es": 0x2CCA, "hs": 0x2D0A, "ls": 0x2D4A, "cs": 0x2E12}
_COMPUTE_RING, _GRAPHICS_RING = 0x2E18, 0xA1BA
PIXEL_INPUTS_LOADED, PIXEL_INPUTS_PLACED = 0xA1B3, 0xA1B4
_SPILLED_SGPRS, _SPILLED_VGPRS = 1, 2  # not registers: Mesa reports them


def stage_of(needs: Resources) -> str:
    function = needs.function
    return "cs" if function.convention in COMPUTE or not function.is_entry else function.convention[-2:]


def config_lines(needs: Resources) -> Iterator[str]:
    function, stage = needs.function, stage_of(needs)
    rsrc1 = RSRC1[stage]
    if not function.is_entry:
        settings = {rsrc1: 0, rsrc1 + 1: 0, _COMPUTE_RING: 0}
    elif stage == "cs":
        settings = {rsrc1: needs.rsrc1, rsrc1 + 1: needs.compute_rsrc2, _COMPUTE_RING: needs.ring_size}
    else:
        settings = {rsrc1: needs.vgpr_blocks | needs.sgpr_blocks << 6, _GRAPHICS_RING: needs.ring_size}
    if stage == "ps":
        settings[rsrc1 + 1] = needs.extra_lds_blocks << 8
        settings[PIXEL_INPUTS_LOADED] = function.launch.pixel_inputs_loaded
        settings[PIXEL_INPUTS_PLACED] = function.launch.pixel_inputs_placed
    settings |= {_SPILLED_SGPRS: function.usage.spilled_sgprs, _SPILLED_VGPRS: function.usage.spilled_vgprs}
    yield '\t.section\t.AMDGPU.config,"",@progbits'
    for register, value in settings.items():
        yield from (f"\t.long\t{4 * register}", f"\t.long\t{value}")
