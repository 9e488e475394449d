"""The values that no argument names: ids, pointers to the launch's data, and what scratch memory needs."""

from collections.abc import Iterator

from wavecc.abi.convention import SHADERS, Convention, Part, parameters_of
from wavecc.abi.launch import Launch
from wavecc.abi.spaces import FLAT, LOCAL, PRIVATE, space_of
from wavecc.ir.constants import ConstExpr, InlineAsm
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function, Module, survey
from wavecc.ir.types import FunctionType
from wavecc.ir.values import Value
from wavecc.isa.processors import Target
from wavecc.isa.registers import TTMP

_APERTURES, _QUEUE = "apertures", "queue of a trap"  # inputs only on some processors
_COPIES = frozenset({"linkonce_odr", "weak_odr", "available_externally"})  # another module's may be compiled otherwise
# A kernel's user SGPRs, in the order that the hardware loads them, and their sizes.
USER_SGPRS = {
    "private_segment_buffer": 4,
    "dispatch_ptr": 2,
    "queue_ptr": 2,
    "kernarg_segment_ptr": 2,
    "dispatch_id": 2,
    "flat_scratch_init": 2,
}
WORKGROUP_IDS = ("workgroup_id_x", "workgroup_id_y", "workgroup_id_z")
# Where every function finds them from GFX12 on. If z is loaded, it and y take half of their register each.
ARCHITECTED_IDS = dict(zip(WORKGROUP_IDS, (TTMP + 9, TTMP + 7, TTMP + 7), strict=True))
WORKITEM_IDS = ("workitem_id_x", "workitem_id_y", "workitem_id_z")
WAVE_OFFSET = "private_segment_wavefront_offset"
# Where a callable function receives them: the first SGPR, and how many.
CALLABLE_SGPRS = {
    "dispatch_ptr": (4, 2),
    "queue_ptr": (6, 2),
    "implicitarg_ptr": (8, 2),
    "dispatch_id": (10, 2),
    **{name: (12 + index, 1) for index, name in enumerate(WORKGROUP_IDS)},
    "lds_kernel_id": (15, 1),
}
PASSED = frozenset({*CALLABLE_SGPRS, *WORKITEM_IDS, "flat_scratch_init"})
# The arguments that HSA adds after a kernel's own: offset and size.
HIDDEN_ARGUMENTS = {
    **{f"block_count_{axis}": (4 * index, 4) for index, axis in enumerate("xyz")},
    **{f"group_size_{axis}": (12 + 2 * index, 2) for index, axis in enumerate("xyz")},
    **{f"remainder_{axis}": (18 + 2 * index, 2) for index, axis in enumerate("xyz")},
    **{f"global_offset_{axis}": (40 + 8 * index, 8) for index, axis in enumerate("xyz")},
    "grid_dims": (64, 2),
    "printf_buffer": (72, 8),
    "hostcall_buffer": (80, 8),
    "multigrid_sync_arg": (88, 8),
    "heap_v1": (96, 8),
    "default_queue": (104, 8),
    "completion_action": (112, 8),
    "dynamic_lds_size": (120, 4),
    "private_base": (192, 4),
    "shared_base": (196, 4),
    "queue_ptr": (200, 8),
}


def permitted_inputs(function: Function) -> frozenset[str]:
    """All that no `amdgpu-no-...` attribute rules out."""
    if function.calling_convention in SHADERS | {"amdgpu_gfx"}:
        return frozenset()
    return frozenset(name for name in PASSED if not declines(function, name))


def declines(function: Function, name: str) -> bool:
    """Whether attributes rule an input out. A cluster's id is worked out from the work-group's."""
    attribute = f"amdgpu-no-{name.replace('_', '-')}"
    return attribute in function.attributes and attribute.replace("workgroup", "cluster") in function.attributes


def permitted_by_call(call: Instruction) -> frozenset[str]:
    if call.calling_convention == "amdgpu_gfx":
        return frozenset()
    return permitted_inputs(call.callee) if isinstance(call.callee, Function) else PASSED


def taken_sgprs(passed: frozenset[str], target: Target) -> set[int]:
    """The SGPRs that a callable function's `inreg` arguments cannot use."""
    taken = {
        first + offset for name, (first, size) in CALLABLE_SGPRS.items() if name in passed for offset in range(size)
    }
    return taken if target.flat_scratch else taken | {0, 1, 2, 3}


def callable_arguments(function: Function, convention: Convention, target: Target) -> list[list[Part]]:
    """Where a callable function finds each of its arguments."""
    is_indirect = convention.results(function.return_type) is None
    signature = [(argument.type, argument.attributes) for argument in function.arguments]
    parameters = parameters_of(signature, function.module, is_indirect)
    return convention.arguments(parameters, taken_sgprs(permitted_inputs(function), target))[is_indirect:]


def calls(function: Function) -> Iterator[Instruction]:
    """Real calls: not intrinsics or inline assembly."""
    found = (call for call in function.instructions() if call.op in ("call", "invoke"))
    return (call for call in found if not isinstance(call.callee, InlineAsm))


def is_variadic_call(value: Value) -> bool:
    signature = value.source_type if isinstance(value, Instruction) and value.op == "call" else None
    return isinstance(signature, FunctionType) and signature.variadic


def used_inputs(function: Function, target: Target) -> frozenset[str]:
    """What a function, or anything that it calls, reads."""
    used = _own_reads(function).union(*(reads_of_callees(function.module)[each] for each in _callees(function)))
    return _as_inputs(used, target)


def callee_inputs(callee: Function, target: Target) -> frozenset[str]:
    return _as_inputs(reads_of_callees(callee.module)[callee], target)


@survey
def reads_of_callees(module: Module) -> dict[Function, set[str]]:
    """For each function that is called, what the call may read. A set can grow only a few times, so this is linear."""
    callers: dict[Function, list[Function]] = {}
    for function in module.definitions:
        for callee in _callees(function):
            callers.setdefault(callee, []).append(function)
    opaque = {each for each in callers if each.is_declaration or each.is_interposable}
    reads = {each: set(permitted_inputs(each)) if each in opaque else _own_reads(each) for each in callers}
    pending = list(reads)
    for callee in pending:
        for caller in callers[callee]:
            if caller in reads and caller not in opaque and not reads[callee] <= reads[caller]:
                reads[caller] |= reads[callee]
                pending.append(caller)
    return reads


def is_known_leaf(function: Function) -> bool:
    """Whether it is called, calls nothing, and is the very code that its callers will reach."""
    is_replaceable = function.is_interposable or not _COPIES.isdisjoint(function.keywords)
    return function in reads_of_callees(function.module) and not is_replaceable and not any(calls(function))


def _callees(function: Function) -> set[Function]:
    return {call.callee for call in calls(function) if isinstance(call.callee, Function)}


def _own_reads(function: Function) -> set[str]:
    reads = {name for instruction in function.instructions() for name in _read_by(instruction)}
    return reads if all(isinstance(call.callee, Function) for call in calls(function)) else reads | PASSED


def _as_inputs(reads: set[str], target: Target) -> frozenset[str]:
    """Without registers for them, the apertures and the queue's address are among the hidden arguments."""
    lacks = {
        _APERTURES: not target.has("aperture-regs"),
        _QUEUE: target.os == "amdhsa" and not target.has("doorbell-id"),
    }
    return frozenset(reads - lacks.keys() | {"implicitarg_ptr" for name in lacks if lacks[name] and name in reads})


def _read_by(value: Value) -> Iterator[str]:
    name = value.op.removeprefix("amdgcn_")
    if name in PASSED:
        yield name
    elif name.startswith("addrspacecast") and space_of(value) == FLAT and space_of(value.args[0]) in (LOCAL, PRIVATE):
        yield _APERTURES
        if space_of(value.args[0]) == PRIVATE:
            yield "flat_scratch_init"
    elif is_variadic_call(value):  # it will pass a flat pointer to its frame
        yield from (_APERTURES, "flat_scratch_init")
    elif name in ("is_shared", "is_private") or _may_compare_flat_addresses(value):
        yield _APERTURES
    elif name in ("trap", "ubsantrap"):
        yield _QUEUE
    for arg in value.args:
        if isinstance(arg, ConstExpr) or arg.op == "aggregate":
            yield from _read_by(arg)


def _may_compare_flat_addresses(value: Value) -> bool:
    """Once it is expanded. A kernel may be compiled before its callees are."""
    if value.op == "memmove":
        spaces = set(map(space_of, value.args[:2]))
        return FLAT in spaces and not spaces.isdisjoint((LOCAL, PRIVATE))
    return value.op in ("atomicrmw", "cmpxchg") and space_of(value.args[0]) == FLAT


def preload_kernel(launch: Launch, target: Target, inputs: frozenset[str], is_described: bool) -> None:
    """Lays out a kernel's first registers. `is_described` says that a descriptor can ask for each by name."""
    wanted = set(inputs) - {"flat_scratch_init"}
    if is_described and not target.flat_scratch:
        wanted.add("private_segment_buffer")
    needs_flat_scratch = target.flat_scratch or (is_described and "flat_scratch_init" in inputs)
    if needs_flat_scratch and target.has("flat-address-space") and not target.has("architected-flat-scratch"):
        wanted.add("flat_scratch_init")
    if launch.kernarg_bytes or "implicitarg_ptr" in inputs:
        wanted.add("kernarg_segment_ptr")
    for name, size in USER_SGPRS.items():
        if name in wanted:
            launch.preloaded[name] = launch.user_sgprs
            launch.user_sgprs += size
    ids = [name for name in WORKGROUP_IDS if name in wanted or name == WORKGROUP_IDS[0]]
    if "user-sgpr-init16-bug" in target.features and target.wave_size == 32:
        launch.user_sgprs = max(launch.user_sgprs, 16 - len(ids))
    if target.has("architected-sgprs"):
        launch.preloaded |= {name: ARCHITECTED_IDS[name] for name in ids}
        ids = []
    launch.preloaded |= {name: launch.user_sgprs + index for index, name in enumerate(ids)}
    launch.input_sgprs = launch.user_sgprs + len(ids)
    launch.workitem_dimensions = max((n for n, name in enumerate(WORKITEM_IDS, 1) if name in wanted), default=1)
    launch.input_vgprs = 1 if "packed-tid" in target.features else launch.workitem_dimensions
