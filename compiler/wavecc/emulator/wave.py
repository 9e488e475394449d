"""The state of one wavefront."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from wavecc.emulator.memory import MASK32, PRIVATE_APERTURE, SCRATCH, SHARED_APERTURE, Memory
from wavecc.emulator.waits import Waits
from wavecc.isa.processors import Target
from wavecc.isa.registers import EXEC, FIRST_VGPR, FLAT_SCRATCH, M0, NULL, PRIVATE_BASE, SCC, SHARED_BASE

# One number for each lane. A register is zero-extended; a 64-bit value wraps around.
Lanes = NDArray[np.int64]
Flags = NDArray[np.bool_]
Step = Callable[["Wave"], None]

SCRATCH_QUEUE_OFFSET, SCRATCH_LANE_SIZE = 0x300, 0x20000
_JUNK_VARIANTS = 4096


class Fault(Exception):
    """The program did what no correct program does."""


class Trap(Fault):
    pass


class StrayJump(Fault):
    pass


@dataclass
class Mode:
    """The floating-point fields of the MODE register. In `denormals`, each pair of bits keeps inputs and outputs."""

    denormals: int = 0b1111  # the low pair is for f32, the high pair for f16 and f64
    ieee: bool = True
    dx10_clamp: bool = True
    others: int = 0  # in their places; the lowest four choose the rounding

    @property
    def bits(self) -> int:
        return self.others | self.denormals << 4 | self.dx10_clamp << 8 | self.ieee << 9

    @bits.setter
    def bits(self, bits: int) -> None:
        self.denormals, self.dx10_clamp, self.ieee = bits >> 4 & 15, bool(bits & 256), bool(bits & 512)
        self.others = bits & ~0x3F0

    def keeps_inputs(self, width: int) -> bool:
        return bool(self.denormals & (1 if width == 32 else 4))

    def keeps_outputs(self, width: int) -> bool:
        return bool(self.denormals & (2 if width == 32 else 8))


@cache
def _junk() -> Lanes:
    # Squaring a multiplicative hash is random enough, and spares importing numpy.random.
    spread = np.arange(1, 513 * 64 + _JUNK_VARIANTS, dtype=np.int64) * 0x1E3779B97F4A7C15
    junk: Lanes = (spread ^ spread >> 29) * spread >> 24 & MASK32
    return junk


@lru_cache(maxsize=256)
def flags_of(mask: int, size: int) -> Flags:
    packed = np.frombuffer(mask.to_bytes(8, "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").view(np.bool_)


def mask_of(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


class Wave:
    """Registers start undefined: they hold junk, which `seed` varies."""

    def __init__(self, target: Target, memory: Memory, mode: Mode, seed: int = 0, index: int = 0) -> None:
        self.target = target
        self.size = target.wave_size
        self.memory = memory
        self.mode = mode
        self.first_item = index * self.size
        self.scratch_offset = (index + 1) << 24
        junk = _junk()[seed % _JUNK_VARIANTS :]
        rows = 512 if target.has("mai-insts") else 256  # the accumulators follow the VGPRs
        self.v = junk[: rows * self.size].reshape(rows, self.size).copy()
        self.s: list[int] = junk[rows * self.size :][:64].tolist() * 4
        self.s[64:M0] = [value * 0x2545F491 & MASK32 for value in self.s[64:M0]]
        self.s[SCC] &= 1
        self.s[NULL] = 0
        self.s[M0] &= 0xFF  # small enough to cut off LDS accesses that do not set it
        self.set_scalar(SHARED_BASE, 2, SHARED_APERTURE)
        self.set_scalar(PRIVATE_BASE, 2, PRIVATE_APERTURE)
        self.set_scalar(EXEC, 2, (1 << self.size) - 1)
        self.pc = 0
        self.state = "running"  # or at barrier, ended (by s_endpgm), returned, fell through (to a shader's epilog)
        self.executed = 0
        self.needs_flat_scratch = False  # whether the code itself must set that register up
        # The lanes of a pixel shader that run only to complete a quad, each with the live lane whose inputs it has.
        self.helpers: dict[int, int] = {}
        self.checks_quads = False  # whether a helper must then give a sample the same coordinates as that lane
        self.allocates: Callable[[int], bool] = lambda register: True  # an indexed write to any other is dropped
        self.waits = Waits()
        self.hardware_registers: dict[int, int] = {}  # those that have been set, but for the mode
        self.indexed_operands: frozenset[str] = frozenset()  # what s_set_gpr_idx_on turned on
        self.exports: dict[int, dict[str, list[int | None]]] = {}  # the channels, by lane and target
        self.on_comment: Callable[[Wave, str], None] | None = None  # called for comments in inline assembly
        self.on_call: Callable[[Wave, int], bool] | None = None  # may act for a function outside the program
        self.on_step: Callable[[Wave, int], None] | None = None  # called after each instruction, with its index

    @property
    def scratch_base(self) -> int:
        return SCRATCH + self.scratch_offset

    def check_flat_scratch(self) -> None:
        """It must hold an address, or before GFX9 an offset in units of 256 bytes and a size."""
        offset_and_size = (SCRATCH_QUEUE_OFFSET + self.scratch_offset) >> 8 << 32 | SCRATCH_LANE_SIZE
        if self.scalar(FLAT_SCRATCH, 2) != (self.scratch_base if self.target.generation >= 9 else offset_and_size):
            raise Fault("FLAT_SCRATCH is not set up to reach this wave's private memory")

    @property
    def exec(self) -> int:
        return self.s[EXEC] if self.size == 32 else self.s[EXEC] | self.s[EXEC + 1] << 32

    @exec.setter
    def exec(self, mask: int) -> None:
        self.set_scalar(EXEC, self.size // 32, mask)

    @property
    def active(self) -> Flags:
        return flags_of(self.exec, self.size)

    @property
    def active_lanes(self) -> list[int]:
        lanes: list[int] = self.active.nonzero()[0].tolist()
        return lanes

    def scalar(self, first: int, size: int) -> int:
        if size == 1 or first == NULL:
            return self.s[first]
        return sum(word << 32 * index for index, word in enumerate(self.s[first : first + size]))

    def set_scalar(self, first: int, size: int, value: int) -> None:
        if first != NULL:
            for index in range(size):
                self.s[first + index] = value >> 32 * index & MASK32

    def vector(self, first: int, size: int = 1) -> Lanes:
        low: Lanes = self.v[first - FIRST_VGPR]
        return low if size == 1 else low | self.v[first - FIRST_VGPR + 1] << 32

    def set_vector(self, first: int, size: int, value: Lanes) -> None:
        """Write one register or a pair, in the active lanes."""
        np.copyto(self.v[first - FIRST_VGPR], value & MASK32, where=self.active)
        if size == 2:
            np.copyto(self.v[first - FIRST_VGPR + 1], value >> 32 & MASK32, where=self.active)
