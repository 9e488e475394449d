"""What attributes and metadata promise about a launch."""

import re

from wavecc.abi.convention import SHADERS
from wavecc.errors import UnsupportedError
from wavecc.ir.module import Function, Module, survey
from wavecc.isa.processors import Target

LARGEST_WORKGROUP = 1024


def metadata_integers(module: Module, node: str | None) -> list[int]:
    return [int(operand.split()[-1]) for operand in module.metadata_operands(node)] if node else []


def required_size(function: Function) -> list[int] | None:
    sizes = metadata_integers(function.module, dict(function.metadata).get("reqd_work_group_size"))
    return sizes if len(sizes) == 3 else None


def max_workgroup_size(function: Function, target: Target) -> int:
    bounds = re.fullmatch(r" *(\d+) *, *(\d+) *", function.attributes.get("amdgpu-flat-work-group-size"))
    if bounds and 1 <= int(bounds[1]) <= int(bounds[2]) <= LARGEST_WORKGROUP:
        return int(bounds[2])
    return target.wave_size if function.calling_convention in SHADERS - {"amdgpu_cs"} else LARGEST_WORKGROUP


def max_workitem_id(function: Function, target: Target, dimension: int) -> int:
    required = required_size(function)
    return (required[dimension] if required else max_workgroup_size(function, target)) - 1


@survey
def _stated_version(module: Module) -> int | None:
    flags = (re.search(r'!"amdhsa_code_object_version", i32 (\d+)', node) for node in module.metadata.values())
    return next((int(flag[1]) for flag in flags if flag), None)


def code_object_version(module: Module, default: int = 6) -> int:
    version = 100 * default if (stated := _stated_version(module)) is None else stated
    if version not in (400, 500, 600):
        raise UnsupportedError(f"code object version {version / 100:g}: wavecc writes 4, 5 and 6")
    return version // 100
