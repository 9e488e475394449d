"""What attributes and metadata promise about a launch."""

import re

from wavecc.abi.convention import SHADERS
from wavecc.ir.module import Function, Module
from wavecc.isa.processors import Target

LARGEST_WORKGROUP = 1024


def required_size(function: Function) -> list[int] | None:
    node = dict(function.metadata).get("reqd_work_group_size")
    sizes = [int(operand.split()[-1]) for operand in function.module.metadata_operands(node)] if node else []
    return sizes if len(sizes) == 3 else None


def max_workgroup_size(function: Function, target: Target) -> int:
    _, _, largest = function.attributes.get("amdgpu-flat-work-group-size").partition(",")
    if largest.strip().isdigit() and 1 <= int(largest) <= LARGEST_WORKGROUP:
        return int(largest)
    return target.wave_size if function.calling_convention in SHADERS - {"amdgpu_cs"} else LARGEST_WORKGROUP


def max_workitem_id(function: Function, target: Target, dimension: int) -> int:
    required = required_size(function)
    return (required[dimension] if required else max_workgroup_size(function, target)) - 1


def code_object_version(module: Module, default: int = 6) -> int:
    flags = (re.search(r'!"amdhsa_code_object_version", i32 (\d)00', node) for node in module.metadata.values())
    return next((int(flag[1]) for flag in flags if flag), default)
