"""What the driver and the hardware set up for a launch: its packet, its ids and its pointers."""

import struct
from collections.abc import Iterator
from functools import reduce
from operator import or_

import numpy as np

from wavecc.abi import inputs
from wavecc.check import places
from wavecc.check.interpreter.world import Group
from wavecc.emulator.memory import PRIVATE_APERTURE, SCRATCH, SHARED_APERTURE
from wavecc.emulator.wave import SCRATCH_LANE_SIZE, SCRATCH_QUEUE_OFFSET, Lanes, Wave
from wavecc.isa.registers import TTMP


def launch_data(group: Group, hidden: int) -> Iterator[tuple[int, bytes]]:
    """The dispatch packet, the queue and the hidden arguments, each field with its address."""
    grid = [count * size for count, size in zip(group.counts, group.shape, strict=True)]
    yield places.DISPATCH_PACKET + 2, struct.pack("<5H3I", 3, *group.shape, 0, *grid)
    yield places.QUEUE + 0x40, struct.pack("<2I", SHARED_APERTURE >> 32, PRIVATE_APERTURE >> 32)
    yield hidden, struct.pack("<3I6H16x3QH", *group.counts, *group.shape, 0, 0, 0, *group.offsets, 3)
    yield hidden + 192, struct.pack("<2IQ", PRIVATE_APERTURE >> 32, SHARED_APERTURE >> 32, places.QUEUE)


def scalar_inputs(wave: Wave, group: Group, hidden: int) -> dict[str, int]:
    """The values that a function may find in SGPRs, by their names in a kernel descriptor."""
    return {
        "private_segment_buffer": SCRATCH,
        "dispatch_ptr": places.DISPATCH_PACKET,
        "queue_ptr": places.QUEUE,
        "kernarg_segment_ptr": places.KERNEL_ARGUMENTS,
        "implicitarg_ptr": hidden,
        "dispatch_id": places.DISPATCH_ID,
        "flat_scratch_init": SCRATCH if wave.target.generation >= 9 else SCRATCH_LANE_SIZE << 32 | SCRATCH_QUEUE_OFFSET,
        inputs.WAVE_OFFSET: wave.scratch_offset,
        **dict(zip(inputs.WORKGROUP_IDS, group.ids, strict=True)),
    }


def preload_trap_registers(wave: Wave, group: Group) -> None:
    x, y, z = group.ids
    wave.s[TTMP + 7], wave.s[TTMP + 8], wave.s[TTMP + 9] = y | z << 16, wave.first_item // wave.size << 25, x


def workitem_ids(wave: Wave, group: Group) -> tuple[Lanes, Lanes, Lanes]:
    return group.item_ids(np.arange(wave.first_item, wave.first_item + wave.size))


def packed_ids(ids: tuple[Lanes, ...]) -> Lanes:
    return reduce(or_, (each << 10 * axis for axis, each in enumerate(ids)))
