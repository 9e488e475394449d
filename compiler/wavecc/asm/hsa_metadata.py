"""The metadata from which HSA's runtime learns each kernel's arguments and needs."""

from collections.abc import Iterator, Sequence

from wavecc.abi.attributes import metadata_integers, required_size
from wavecc.abi.inputs import HIDDEN_ARGUMENTS
from wavecc.abi.launch import KernelArgument
from wavecc.abi.names import plain_name
from wavecc.abi.spaces import BUFFER_POINTER, LOCAL
from wavecc.asm.resource_usage import Resources
from wavecc.asm.symbols import section_name, symbol
from wavecc.asm.yaml_text import Node, document
from wavecc.ir.instructions import Argument
from wavecc.ir.module import Function, Module
from wavecc.ir.types import IntType, PointerType, Type, VectorType

_SPACE_NAMES = ("generic", "global", "region", "local", "constant", "private")
_HIDDEN_ARGUMENTS_OF_VERSION_4 = {
    **{f"global_offset_{axis}": (8 * index, 8) for index, axis in enumerate("xyz")},
    "printf_buffer": (24, 8),
    "hostcall_buffer": (24, 8),
    "default_queue": (32, 8),
    "completion_action": (40, 8),
    "multigrid_sync_arg": (48, 8),
}
_DECLINED_BY = {
    "hostcall_buffer": "amdgpu-no-hostcall-ptr",
    "multigrid_sync_arg": "amdgpu-no-multigrid-sync-arg",
    "heap_v1": "amdgpu-no-heap-ptr",
    "default_queue": "amdgpu-no-default-queue",
    "completion_action": "amdgpu-no-completion-action",
    "queue_ptr": "amdgpu-no-queue-ptr",
}
_IMAGES = "1d 1d_array 1d_buffer 2d 2d_array 2d_array_depth 2d_array_msaa 2d_array_msaa_depth 2d_depth 2d_msaa"
_OPAQUE_KINDS = {f"image{shape}_t": "image" for shape in f"{_IMAGES} 2d_msaa_depth 3d".split()}
_OPAQUE_KINDS |= {"sampler_t": "sampler", "queue_t": "queue"}
_PRINTF = "!llvm.printf.fmts"


def metadata_lines(
    module: Module, version: int, target_id: str, kernels: Sequence[tuple[Function, Resources]]
) -> list[str]:
    root: dict[str, Node] = {
        "amdhsa.kernels": [_kernel(source, needs) for source, needs in kernels],
        "amdhsa.target": target_id,
        "amdhsa.version": [1, 2 if version >= 5 else 1],
    }
    if _PRINTF in module.metadata:
        root["amdhsa.printf"] = [
            text for node in module.metadata_operands(_PRINTF) for text in _strings(module, node)[:1]
        ]
    return ["\t.amdgpu_metadata", *document(root), "", "\t.end_amdgpu_metadata"]


def _strings(module: Module, node: str | None) -> list[str]:
    return [plain_name(operand[1:]) for operand in module.metadata_operands(node)] if node else []


def _kernel(source: Function, needs: Resources) -> Node:
    function, launch = needs.function, needs.function.launch
    name = symbol(source).strip('"')
    arguments = [_argument(source, *pair) for pair in zip(source.arguments, launch.arguments, strict=True)]
    entry: dict[str, Node] = {
        ".args": [*arguments, *_hidden_arguments(source, needs)],
        ".group_segment_fixed_size": launch.lds_bytes,
        ".kernarg_segment_align": max([8 if launch.hidden_bytes else 4, *(a.alignment for a in launch.arguments)]),
        ".kernarg_segment_size": launch.kernarg_bytes,
        ".max_flat_workgroup_size": launch.max_workgroup_size,
        ".name": name,
        ".private_segment_fixed_size": needs.scratch_bytes,
        ".sgpr_count": needs.sgprs,
        ".sgpr_spill_count": function.usage.spilled_sgprs,
        ".symbol": f"{name}.kd",
        ".vgpr_count": needs.vgprs,
        ".vgpr_spill_count": function.usage.spilled_vgprs,
        ".wavefront_size": function.target.wave_size,
    }
    if function.target.has("mai-insts"):
        entry[".agpr_count"] = needs.agprs
    if launch.code_object_version >= 5:
        entry[".uses_dynamic_stack"] = needs.has_dynamic_stack
        entry |= {".workgroup_processor_mode": int(needs.uses_wgp)} if function.target.has("wgp-mode") else {}
        entry |= {".uniform_work_group_size": 1} if source.attributes.get("uniform-work-group-size") == "true" else {}
    return entry | {key: value for key, value in _from_the_front_end(source) if value}


def _from_the_front_end(source: Function) -> Iterator[tuple[str, Node | None]]:
    module, nodes = source.module, dict(source.metadata)
    yield ".reqd_workgroup_size", required_size(source)
    yield ".workgroup_size_hint", metadata_integers(module, nodes.get("work_group_size_hint"))
    if "vec_type_hint" in nodes:
        example, is_signed = module.metadata_operands(nodes["vec_type_hint"])
        yield ".vec_type_hint", _opencl_name(module.type_named(example), not is_signed.endswith(" 0"))
    versions = module.metadata_operands("!opencl.ocl.version") if "!opencl.ocl.version" in module.metadata else []
    if versions and len(version := metadata_integers(module, versions[0])) > 1:
        yield from ((".language", "OpenCL C"), (".language_version", version[:2]))
    yield ".kind", next((kind for kind in ("init", "fini") if f"device-{kind}" in source.attributes), None)
    for axis, count in zip("xyz", source.attributes.get("amdgpu-max-num-workgroups").split(","), strict=False):
        yield f".max_num_workgroups_{axis}", int(count) % 0xFFFFFFFF if count.strip().isdigit() else 0
    associated = module.metadata_operands(nodes["associated"]) if "associated" in nodes else []
    handle = module.globals.get(associated[0].partition("@")[2]) if associated else None
    if handle and section_name(handle) == '".amdgpu.kernel.runtime.handle"':
        yield ".device_enqueue_symbol", symbol(handle)


def _opencl_name(type: Type, is_signed: bool) -> str:
    if isinstance(type, VectorType):
        return f"{_opencl_name(type.element, is_signed)}{type.count}"
    if isinstance(type, IntType):
        return "u" * (not is_signed) + {8: "char", 16: "short", 32: "int", 64: "long"}.get(type.width, str(type))
    return str(type) if str(type) in ("half", "float", "double") else "unknown"


def _hidden_arguments(source: Function, needs: Resources) -> Iterator[Node]:
    launch, has_apertures = needs.function.launch, needs.function.target.has("aperture-regs")
    is_old, has_printf = launch.code_object_version < 5, _PRINTF in source.module.metadata
    wanted = {name: attribute not in source.attributes for name, attribute in _DECLINED_BY.items()}
    wanted |= {"printf_buffer": has_printf, "dynamic_lds_size": launch.has_dynamic_lds}
    wanted |= dict.fromkeys(("private_base", "shared_base"), not has_apertures)
    kinds: dict[int, tuple[int, str]] = {}
    for name, (offset, size) in (_HIDDEN_ARGUMENTS_OF_VERSION_4 if is_old else HIDDEN_ARGUMENTS).items():
        if offset + size <= launch.hidden_bytes and kinds.get(offset, (0, "none"))[1] == "none":
            # Version 4 finds each by counting those before it.
            kinds |= {offset: (size, name)} if wanted.get(name, True) else {offset: (size, "none")} if is_old else {}
    for offset, (size, name) in kinds.items():
        yield {".offset": launch.hidden_offset + offset, ".size": size, ".value_kind": f"hidden_{name}"}


def _argument(source: Function, argument: Argument, place: KernelArgument) -> Node:
    def opencl(fact: str) -> str:
        listed = _strings(source.module, dict(source.metadata).get(f"kernel_arg_{fact}"))
        return listed[argument.index] if argument.index < len(listed) else ""

    attributes, qualifiers = argument.attributes, opencl("type_qual").split()
    type = source.module.type_named(attributes["byref"]) if "byref" in attributes else argument.type
    kind = "pipe" if "pipe" in qualifiers else _OPAQUE_KINDS.get(opencl("base_type"))
    entry: dict[str, Node] = {".name": opencl("name") or plain_name(argument.name), ".type_name": opencl("type")}
    if isinstance(type, PointerType) and type.address_space != BUFFER_POINTER:
        is_local = type.address_space == LOCAL
        if not kind and type.address_space < len(_SPACE_NAMES):
            entry[".address_space"] = _SPACE_NAMES[type.address_space]
        kind = kind or ("dynamic_shared_pointer" if is_local else "global_buffer")
        entry[".pointee_align"] = int(attributes.get("align", "1")) * is_local
    if "noalias" in attributes:
        is_read = "readonly" in attributes or "readnone" in attributes
        entry[".actual_access"] = "read_only" if is_read else "write_only" * ("writeonly" in attributes)
    entry[".access"] = opencl("access_qual") * (opencl("access_qual") in ("read_only", "write_only", "read_write"))
    entry |= {f".is_{word}": word in qualifiers for word in ("const", "restrict", "volatile", "pipe")}
    stated = {key: value for key, value in entry.items() if value}
    return stated | {".offset": place.offset, ".size": place.size, ".value_kind": kind or "by_value"}
