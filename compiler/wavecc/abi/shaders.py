"""The registers that a shader starts with, and the pixel inputs that it asks the hardware for."""

from wavecc.abi.convention import Convention, Part, needs_interpolation_mode
from wavecc.abi.inputs import ARCHITECTED_IDS, declines
from wavecc.abi.launch import Launch
from wavecc.ir.module import Function
from wavecc.isa.processors import Target
from wavecc.isa.registers import FIRST_VGPR


def place_shader_arguments(
    shader: Function, convention: Convention, target: Target, launch: Launch
) -> list[list[Part]]:
    """Also records in `launch` what must be loaded."""
    numbers = convention.pixel_input_numbers(shader)
    used = sum(1 << number for (index, _), number in numbers.items() if shader.arguments[index].uses)
    placed = used | int(shader.attributes.get("InitialPSInputAddr", "0"), 0)
    if target.os == "mesa3d":
        launch.preloaded["implicit_buffer_ptr"], launch.user_sgprs, launch.input_sgprs = 0, 2, 2
    if shader.calling_convention == "amdgpu_cs" and target.has("architected-sgprs"):
        launch.preloaded |= {name: number for name, number in ARCHITECTED_IDS.items() if not declines(shader, name)}
    parts = convention.shader_arguments(shader, placed, launch.input_sgprs)
    if shader.calling_convention == "amdgpu_ps":
        if needs_interpolation_mode(placed):
            placed, used, launch.input_vgprs = placed | 1, used | 1, 2
        elif target.os == "amdpal" and needs_interpolation_mode(used):
            used |= placed & -placed
        launch.pixel_inputs_placed, launch.pixel_inputs_loaded = placed, used
    registers = [part.register for row in parts for part in row if part.register is not None]
    launch.input_sgprs += sum(number < FIRST_VGPR for number in registers)
    launch.input_vgprs += sum(number >= FIRST_VGPR for number in registers)
    return parts
