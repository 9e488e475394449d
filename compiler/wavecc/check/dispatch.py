"""What the driver and the hardware set up for a kernel: its argument segment, its packet and its first registers."""

import struct
from collections.abc import Iterator

import numpy as np

from wavecc.abi import inputs
from wavecc.abi.convention import SHADERS
from wavecc.abi.launch import Launch
from wavecc.check import places
from wavecc.check.world import Group
from wavecc.emulator.memory import PRIVATE_APERTURE, SCRATCH, SHARED_APERTURE
from wavecc.emulator.program import Entry
from wavecc.emulator.wave import SCRATCH_LANE_SIZE, SCRATCH_QUEUE_OFFSET, Lanes, Mode, Wave
from wavecc.errors import UnsupportedError
from wavecc.ir.denormals import denormal_mode
from wavecc.ir.layout import align_up
from wavecc.ir.module import Function
from wavecc.ir.types import DOUBLE, FLOAT
from wavecc.isa.processors import Target
from wavecc.isa.registers import FIRST_VGPR

_GRID_BYTES = 36  # before the arguments, where the triple names no operating system


def setting(entry: Entry, name: str, default: int) -> int:
    """A field of the kernel's descriptor. One that is an expression over other symbols counts as absent."""
    text = entry.descriptor.get(name, "")
    return int(text) if text.isdigit() else default


def initial_mode(function: Function, entry: Entry) -> Mode:
    attributes = function.attributes
    if entry.descriptor:
        denormals = setting(entry, "float_denorm_mode_32", 0) | setting(entry, "float_denorm_mode_16_64", 3) << 2
        return Mode(denormals, bool(setting(entry, "ieee_mode", 1)), bool(setting(entry, "dx10_clamp", 1)))
    treatments = [treatment for format in (FLOAT, DOUBLE) for treatment in denormal_mode(attributes, format)[::-1]]
    denormals = sum((treatment != "preserve-sign") << bit for bit, treatment in enumerate(treatments))
    ieee = attributes.get("amdgpu-ieee", "false" if function.calling_convention in SHADERS else "true")
    return Mode(denormals, ieee == "true", attributes.get("amdgpu-dx10-clamp", "true") == "true")


def argument_addresses(function: Function, target: Target) -> list[int]:
    """Where each argument of a kernel lies, and then where the hidden ones start."""
    layout, offsets, end = function.module.layout, [], 0
    for argument in function.arguments:
        is_reference = "byref" in argument.attributes
        type = function.module.type_named(argument.attributes["byref"]) if is_reference else argument.type
        offsets.append(
            align_up(end, int(argument.attributes.get("align", "0")) * is_reference or layout.alignment(type))
        )
        end = offsets[-1] + layout.alloc_size(type)
    offsets.append(align_up(end, 8 if target.os == "amdhsa" else 4))
    return [places.KERNEL_ARGUMENTS + (0 if target.os else _GRID_BYTES) + offset for offset in offsets]


def launch_data(group: Group, hidden: int) -> Iterator[tuple[int, bytes]]:
    """The dispatch packet, the queue and the hidden arguments, each field with its address."""
    grid = [count * size for count, size in zip(group.counts, group.shape, strict=True)]
    yield places.DISPATCH_PACKET + 2, struct.pack("<5H3I", 3, *group.shape, 0, *grid)
    yield places.QUEUE + 0x40, struct.pack("<2I", SHARED_APERTURE >> 32, PRIVATE_APERTURE >> 32)
    yield hidden, struct.pack("<3I6H16x3QH", *group.counts, *group.shape, 0, 0, 0, 0, 0, 0, 3)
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


def workitem_ids(wave: Wave, group: Group) -> tuple[Lanes, Lanes, Lanes]:
    return group.item_ids(np.arange(wave.first_item, wave.first_item + wave.size))


def packed_ids(ids: tuple[Lanes, ...]) -> Lanes:
    packed: Lanes = np.sum([each << 10 * axis for axis, each in enumerate(ids)], axis=0)
    return packed


class KernelLayout:
    """Which registers a kernel's inputs are in: from its descriptor, or from its attributes if it has none."""

    def __init__(self, function: Function, target: Target, entry: Entry) -> None:
        self.sgprs: dict[str, int] = {}
        self.dimensions = 1
        if entry.descriptor:
            self._read_descriptor(entry)
        elif target.os == "amdhsa":
            raise UnsupportedError("the assembly has no descriptor for this kernel")
        else:
            launch = Launch(hidden_bytes=int(bool(function.arguments)))
            wanted = inputs.permitted_inputs(function) | inputs.used_inputs(function, target)
            inputs.preload_kernel(launch, target, wanted, is_described=target.os == "mesa3d")
            self.sgprs = {**launch.preloaded, inputs.WAVE_OFFSET: launch.input_sgprs}
            self.dimensions = launch.workitem_dimensions

    def _read_descriptor(self, entry: Entry) -> None:
        number = 0
        for name, size in (inputs.USER_SGPRS | {"private_segment_size": 1}).items():
            if setting(entry, f"user_sgpr_{name}", 0):
                self.sgprs[name] = number
                number += size
        number = setting(entry, "user_sgpr_count", number)
        for name in (*inputs.WORKGROUP_IDS, "workgroup_info"):
            if setting(entry, f"system_sgpr_{name}", name == inputs.WORKGROUP_IDS[0]):
                self.sgprs[name] = number
                number += 1
        if entry.descriptor.get(f"system_sgpr_{inputs.WAVE_OFFSET}", "0") != "0":
            self.sgprs[inputs.WAVE_OFFSET] = number
        self.dimensions = 1 + setting(entry, "system_vgpr_workitem_id", 0)

    def preload(self, wave: Wave, group: Group) -> None:
        values = scalar_inputs(wave, group, 0)
        for name, first in self.sgprs.items():
            if name in values:
                wave.set_scalar(first, inputs.USER_SGPRS.get(name, 1), values[name])
        wave.needs_flat_scratch = wave.target.os == "amdhsa" and "architected-flat-scratch" not in wave.target.features
        ids = workitem_ids(wave, group)[: self.dimensions]
        for axis, each in enumerate([packed_ids(ids)] if "packed-tid" in wave.target.features else ids):
            wave.vector(FIRST_VGPR + axis)[:] = each
