"""A kernel's arguments, which lie in constant memory."""

from wavecc.abi import inputs
from wavecc.abi.attributes import max_workitem_id
from wavecc.abi.launch import KernelArgument, Launch
from wavecc.abi.spaces import CONSTANT
from wavecc.entry.function import Abi
from wavecc.ir.instructions import Argument
from wavecc.ir.layout import align_up
from wavecc.ir.module import Function
from wavecc.isa.processors import Target
from wavecc.lower.memory.access import Access
from wavecc.translate.launch_inputs import scalar_input
from wavecc.translate.memory.loads_stores import load_value
from wavecc.translate.translator import Elements, Translator

SEGMENT_ALIGNMENT = 16
GRID_BYTES = 36  # with no operating system in the triple, the sizes of the grid come first


def enter(abi: Abi, t: Translator) -> list[Elements]:
    source, target, launch = abi.source, abi.target, abi.machine.launch
    _lay_out_segment(source, target, launch, reads_hidden="implicitarg_ptr" in abi.used_inputs)
    wanted = abi.used_inputs
    if target.os != "amdhsa":
        # Nothing in the output names the inputs, so they are those that the attributes allow, as llc has it.
        always_zero = {
            name for axis, name in enumerate(inputs.WORKITEM_IDS) if not max_workitem_id(source, target, axis)
        }
        wanted |= inputs.permitted_inputs(source) - always_zero
    inputs.preload_kernel(launch, target, wanted, is_described=target.os in ("amdhsa", "mesa3d"))
    if "flat_scratch_init" in abi.used_inputs and "flat_scratch_init" in launch.preloaded:
        abi.scratch.enable_flat()
    return [_argument(abi, t, *pair) for pair in zip(source.arguments, launch.arguments, strict=True)]


def _lay_out_segment(source: Function, target: Target, launch: Launch, reads_hidden: bool) -> None:
    layout, start, end = source.module.layout, 0 if target.os else GRID_BYTES, 0
    for argument in source.arguments:
        is_reference = "byref" in argument.attributes
        type = source.module.type_named(argument.attributes["byref"]) if is_reference else argument.type
        alignment = int(argument.attributes.get("align", "0")) * is_reference or layout.alignment(type)
        offset = align_up(end, alignment)
        end = offset + layout.alloc_size(type)
        launch.arguments.append(KernelArgument(start + offset, end - offset, alignment))
    launch.hidden_offset = start + align_up(end, 8 if target.os == "amdhsa" else 4)
    if reads_hidden or "amdgpu-no-implicitarg-ptr" not in source.attributes:
        usual = "16" if target.os == "mesa3d" else "256" if launch.code_object_version >= 5 else "56"
        launch.hidden_bytes = int(source.attributes.get("amdgpu-implicitarg-num-bytes", usual))


def _argument(abi: Abi, t: Translator, argument: Argument, place: KernelArgument) -> Elements:
    g = t.g
    if not argument.uses or not place.size:
        return [g.undef(width) for width in t.element_widths(argument.type)]
    address = g.make("add", scalar_input(g, "kernarg_segment_ptr"), place.offset)
    if "byref" in argument.attributes:
        return t.split(address, argument.type)
    readable = align_up(abi.machine.launch.kernarg_bytes, SEGMENT_ALIGNMENT)
    return load_value(t, address, argument.type, Access(CONSTANT, 1, readable=readable))
