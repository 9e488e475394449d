"""The memory model: the cache policy of each access, and the waits and invalidations around ordered ones."""

from wavecc.abi.spaces import FLAT, LOCAL, PRIVATE
from wavecc.errors import UnsupportedError
from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import WRITES
from wavecc.ir.instructions import Instruction
from wavecc.isa.processors import Target

WAVE, WORKGROUP, DEVICE = range(3)
_SCOPES = {"singlethread": WAVE, "wavefront": WAVE, "workgroup": WORKGROUP, "cluster": DEVICE, "agent": DEVICE}


def _scope(access: Instruction, space: int) -> int:
    """How far an ordering reaches: no further than the memory itself is shared."""
    name = access.syncscope.strip('"').removesuffix("one-as").removesuffix("-")
    if name and name not in _SCOPES:
        raise UnsupportedError(f"the synchronization scope {access.syncscope}")
    return min(_SCOPES.get(name, DEVICE), {PRIVATE: WAVE, LOCAL: WORKGROUP}.get(space, DEVICE))


def _acquires(access: Instruction) -> bool:
    return access.op != "store" and not {"acquire", "acq_rel", "seq_cst"}.isdisjoint(access.ordering.split())


def acquires_beyond_workgroup(access: Instruction) -> bool:
    return _acquires(access) and _scope(access, FLAT) == DEVICE


def _spans_two_caches(target: Target) -> bool:
    """In WGP mode a work-group's waves run on two compute units, each with its own first-level cache."""
    return target.generation >= 10 and "cumode" not in target.features


def cache_policy(access: Instruction, space: int, target: Target) -> tuple[str, ...]:
    is_load, generation = access.op == "load", target.generation
    if access.ordering:
        scope = _scope(access, space)
        bypasses = is_load and (scope == DEVICE or (scope == WORKGROUP and _spans_two_caches(target)))
        return ("glc",) * bypasses + ("dlc",) * (bypasses and scope == DEVICE and generation == 10)
    if "volatile" in access.flags:
        return ("glc",) * is_load + ("dlc",) * (generation >= (10 if is_load else 11))
    if "nontemporal" in access.metadata:
        return ("glc",) * (generation < 10 or not is_load) + ("slc",) + ("dlc",) * (generation >= 11)
    return ()


def wait_for_memory(g: Graph) -> None:
    g.pseudo("wait_for_memory")


def release(g: Graph, access: Instruction, space: int) -> None:
    """Goes before an ordered access: all earlier ones must have finished."""
    if not {"release", "acq_rel", "seq_cst"}.isdisjoint(access.ordering.split()) and _scope(access, space) > WAVE:
        wait_for_memory(g)


def acquire(g: Graph, access: Instruction, space: int) -> None:
    """Goes after an ordered access: later loads must not be served from a stale cache."""
    if not _acquires(access) or (scope := _scope(access, space)) == WAVE:
        return
    wait_for_memory(g)
    target = g.target
    if scope == WORKGROUP:
        names = ["buffer_gl0_inv"] * _spans_two_caches(target)
    elif target.generation >= 10:
        names = ["buffer_gl1_inv", "buffer_gl0_inv"]
    elif target.generation == 6 or target.os in ("amdpal", "mesa3d"):
        names = ["buffer_wbinvl1"]
    else:
        names = ["buffer_wbinvl1_vol"]
    for name in names:
        instruction(g, name, effect=WRITES)
