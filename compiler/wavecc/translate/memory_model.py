"""The memory model: the cache policy of each access, and the waits and cache controls around ordered ones."""

from wavecc.abi.spaces import LOCAL, PRIVATE, REGION
from wavecc.errors import UnsupportedError
from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import WRITES
from wavecc.ir.instructions import Instruction
from wavecc.isa.caches import (
    AGENT,
    SPLIT_WORKGROUP,
    SYSTEM,
    WAVE,
    WORKGROUP,
    Policy,
    at_scope,
    caches,
    policy_modifiers,
    unordered_policy,
)
from wavecc.isa.counters import KINDS
from wavecc.isa.processors import Target

_SCOPES = {
    "singlethread": WAVE,
    "wavefront": WAVE,
    "workgroup": WORKGROUP,
    "cluster": AGENT,
    "agent": AGENT,
    "": SYSTEM,
}


def _scope(access: Instruction, space: int, target: Target) -> int:
    """How far an ordering reaches: no further than the memory itself is shared."""
    name = access.syncscope.strip('"').removesuffix("one-as").removesuffix("-")
    if name not in _SCOPES:
        raise UnsupportedError(f"the synchronization scope {access.syncscope}")
    scope = min(_SCOPES[name], {PRIVATE: WAVE, LOCAL: WORKGROUP, REGION: AGENT}.get(space, SYSTEM))
    is_split = target.has("tgsplit") or (target.has("wgp-mode") and not target.has("cumode"))
    return SPLIT_WORKGROUP if scope == WORKGROUP and is_split else scope


def acquires(access: Instruction) -> bool:
    return access.op != "store" and not {"acquire", "acq_rel", "seq_cst"}.isdisjoint(access.ordering.split())


def cache_policy(access: Instruction, space: int, target: Target) -> Policy:
    model = caches(target)
    if access.ordering:
        row = {"load": model.load, "store": model.store}.get(access.op, model.atomic)
        return tuple(at_scope(row, _scope(access, space, target)).split())
    is_volatile, is_store = "volatile" in access.flags, access.op == "store"
    # Until GFX12 the hint shares its bits with the scope.
    is_hinted = "nontemporal" in access.metadata and not (is_volatile and model.bits)
    hint = unordered_policy(model.nontemporal, is_store) if is_hinted else ()
    return hint + (unordered_policy(model.volatile, is_store) if is_volatile else ())


def release(g: Graph, access: Instruction, space: int) -> None:
    """Goes before an ordered access: all earlier ones must have finished, and have left the caches of its scope."""
    if not {"release", "acq_rel", "seq_cst"}.isdisjoint(access.ordering.split()):
        scope = _scope(access, space, g.target)
        _control_caches(g, at_scope(caches(g.target).release, scope) if access.op != "load" else "")
        _wait(g, scope)


def acquire(g: Graph, access: Instruction, space: int) -> None:
    """Goes after an ordered access: later loads must not be served from a stale cache."""
    if acquires(access):
        scope = _scope(access, space, g.target)
        _wait(g, scope)
        _control_caches(g, at_scope(caches(g.target).acquire, scope))


def _wait(g: Graph, scope: int) -> None:
    """Before GFX10 a compute unit keeps the vector accesses of all its waves in order."""
    if scope > WAVE:
        is_ordered = scope == WORKGROUP and not g.has("wgp-mode")
        g.pseudo(
            "wait_for_memory", detail=("lds",) if is_ordered else tuple(kind for kind in KINDS if kind != "export")
        )
    else:
        g.pseudo("keep_order")


def _control_caches(g: Graph, listed: str) -> None:
    for name, *policy in (each.split() for each in listed.split(",") if each):
        instruction(g, name, width=0, effect=WRITES, bank=None, **policy_modifiers(tuple(policy)))
