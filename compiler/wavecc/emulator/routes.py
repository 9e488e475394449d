"""Which lane each lane reads, in the instructions that move values across a wave."""

from wavecc.errors import UnsupportedError
from wavecc.isa.processors import Target

# The first number of each kind of DPP control. A quad permutation is below them all.
DPP_CONTROLS = {
    "row_shl": 0x100,
    "row_shr": 0x110,
    "row_ror": 0x120,
    "wave_shl": 0x12F,
    "wave_rol": 0x133,
    "wave_shr": 0x137,
    "wave_ror": 0x13B,
    "row_mirror": 0x140,
    "row_half_mirror": 0x141,
    "row_share": 0x150,
    "row_newbcast": 0x150,
    "row_xmask": 0x160,
}
ROW_BROADCASTS = {15: 0x142, 31: 0x143}


def dpp(control: int, lane: int) -> int | None:
    """None if the lane has no source."""
    row, own, count = lane & ~15, lane & 15, control & 15
    if control < 0x100:
        return lane & ~3 | control >> 2 * (lane & 3) & 3
    in_row = {0x100: own + count, 0x110: own - count, 0x120: (own - count) % 16, 0x150: count, 0x160: own ^ count}
    if (source := in_row.get(control - count)) is not None:
        return row + source if 0 <= source < 16 else None
    in_wave = {0x130: lane + 1, 0x134: (lane + 1) % 64, 0x138: lane - 1, 0x13C: (lane - 1) % 64}
    in_wave |= {0x140: lane ^ 15, 0x141: lane ^ 7, 0x142: row - 1, 0x143: (lane & 32) - 1}
    if control not in in_wave:
        raise UnsupportedError(f"{control:#x} is not a DPP control")
    return in_wave[control] if 0 <= in_wave[control] < 64 else None


def dpp_writes(row_mask: int, bank_mask: int, lane: int) -> bool:
    return bool(row_mask >> lane // 16 & bank_mask >> lane // 4 % 4 & 1)


def dpp8(selectors: int, lane: int) -> int:
    return lane & ~7 | selectors >> 3 * (lane & 7) & 7


def in_row(selector: int, crosses: bool, lane: int) -> int:
    """v_permlane16, or v_permlanex16, which reads the neighbouring row."""
    return (lane & ~15 ^ 16 * crosses) | selector & 15


def swizzle(pattern: int, lane: int) -> int:
    if pattern >= 0xC000:
        raise UnsupportedError("the emulator has neither the rotating nor the FFT swizzle")
    if pattern & 0x8000:
        return lane & ~3 | pattern >> 2 * (lane & 3) & 3
    return lane & 32 | ((lane & pattern | pattern >> 5) ^ pattern >> 10) & 31


def permutation_span(target: Target) -> int:
    """On GFX10 and GFX11, each half of a wave64 permutes on its own."""
    return 32 if target.generation in (10, 11) else target.wave_size


def addressed(address: int, span: int, lane: int) -> int:
    """ds_bpermute's source, and ds_permute's destination."""
    return lane // span * span + (address >> 2) % span
