"""Holds what a wave did to what the IR's fences, atomics and barriers ask of the memory system.

The emulator's memory takes every store at once, so no value would show a missing wait or a stale cache. Instead, each
ordering that a work-item executed is looked for in the history of its wave, by the addresses that it concerns.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavecc.abi.attributes import max_workgroup_size, required_size
from wavecc.abi.convention import is_entry
from wavecc.abi.spaces import is_invariant
from wavecc.analysis.value_tracking.pointers import underlying_object
from wavecc.check.harness.base import Harness
from wavecc.check.interpreter.execution import BARRIERS
from wavecc.check.interpreter.world import HIDDEN, LDS_VARIABLES, Access, Item
from wavecc.check.outcome import Mismatch
from wavecc.emulator import caches
from wavecc.emulator.caches import AGENT, SYSTEM, WAVE, WORKGROUP
from wavecc.emulator.memory import PRIVATE_APERTURE, SHARED_APERTURE, describe
from wavecc.emulator.waits import Operation
from wavecc.emulator.wave import Wave
from wavecc.ir.instructions import Argument, Instruction

_SCOPES = {"singlethread": WAVE, "wavefront": WAVE, "workgroup": WORKGROUP, "cluster": AGENT, "agent": AGENT}
_SCOPE_NAMES = {WORKGROUP: "work-group", AGENT: "agent", SYSTEM: "system"}
_LDS = -1  # stands for all of its addresses, since the compiler places the variables


def _place(address: int | None) -> int | None:
    """None for memory that no other work-item sees."""
    if address is None or HIDDEN <= address < LDS_VARIABLES or address >> 48 == PRIVATE_APERTURE >> 48:
        return None
    return _LDS if address >= LDS_VARIABLES or address >> 32 == SHARED_APERTURE >> 32 else address


def _name(place: int) -> str:
    return "LDS" if place == _LDS else describe(place)


class _Ordering(NamedTuple):
    scope: int
    of_global: bool  # whether it covers global memory
    of_lds: bool  # and whether it orders LDS with that


def _ordering(access: Access, is_one_wave: bool) -> _Ordering:
    instruction, place = access.instruction, _place(access.address)
    name = instruction.syncscope.strip('"')
    scope, is_one_space = _SCOPES.get(name.removesuffix("-one-as"), SYSTEM), name.endswith("one-as")
    if instruction.op != "fence":
        scope = WAVE if place is None else min(scope, WORKGROUP) if place == _LDS else scope
    named = _synchronized_spaces(instruction) or {"global", "local"}
    of_global = "global" in named and not (is_one_space and place == _LDS)
    return _Ordering(
        WAVE if is_one_wave and scope == WORKGROUP else scope, of_global, "local" in named and not is_one_space
    )


def _synchronized_spaces(fence: Instruction) -> set[str]:
    metadata, node = fence.function.module.metadata, fence.metadata.get("mmra")
    if fence.op != "fence" or node is None:
        return set()
    text = " ".join(metadata[each] for each in (node, *re.findall(r"!\d+", metadata[node])))
    return set(re.findall(r'"amdgpu-(?:synchronize-)?as", !"(\w+)"', text))


class _History:
    """One wave's operations, as one of its lanes took part in them."""

    def __init__(self, wave: Wave, lane: int, is_of_kernel: bool) -> None:
        self.is_of_kernel = is_of_kernel
        self.target, self.operations = wave.target, wave.waits.history
        self.end = wave.executed + 1 if wave.state == "returned" else None
        self.arrivals = [each.issued for each in self.operations if "barrier" in each.instruction.opcode.traits]
        self.departures = [
            each.issued for each in self.operations if each.instruction.name in ("s_barrier", "s_barrier_wait")
        ]
        self._by_place: dict[int, list[Operation]] = {}
        for operation in self.operations:
            # One lane may do an atomic for the whole wave.
            is_shared = "atomic" in operation.instruction.opcode.traits
            own = {
                at for each, at in zip(operation.lanes, operation.addresses, strict=True) if is_shared or each == lane
            }
            for place in {_place(at + offset) for at in own for offset in range(operation.size)} - {None}:
                self._by_place.setdefault(place or 0, []).append(operation)

    def at(self, place: int, trait: str = "") -> list[Operation]:
        return [each for each in self._by_place.get(place, ()) if not trait or trait in each.instruction.opcode.traits]


def _is_barrier(access: Access) -> bool:
    return access.instruction.op in BARRIERS


def _barriers(accesses: Sequence[Access]) -> int:
    return sum(map(_is_barrier, accesses))


def _places(accesses: Sequence[Access], *ops: str) -> set[int]:
    found = (_place(access.address) for access in accesses if access.instruction.op in ops)
    return {place for place in found if place is not None}


def _release_time(history: _History, accesses: Sequence[Access], position: int) -> tuple[float, str] | None:
    """When others can first learn of a release, at the latest: by a barrier, an atomic store, or the caller."""
    for later, access in enumerate(accesses[position:], position):
        instruction, place = access.instruction, _place(access.address)
        if _is_barrier(access):
            return history.arrivals[_barriers(accesses[:later])], "the barrier"
        if instruction.ordering and instruction.op not in ("load", "fence") and place is not None:
            stores = history.at(place, "store")
            return (stores[-1].issued, f"the atomic store to {_name(place)}") if stores else None
    return (history.end, "the return") if history.end else None


def _check_release(history: _History, accesses: Sequence[Access], position: int, ordering: _Ordering) -> Iterator[str]:
    if not (found := _release_time(history, accesses, position)):
        return
    time, event = found
    is_ordered = not caches.unshared(history.target, ordering.scope)
    for place in sorted(_places(accesses[:position], "store", "atomicrmw")):
        stores = history.at(place, "store")
        if place == _LDS:
            # LDS keeps its own accesses in order.
            matters = ordering.of_lds and "LDS" not in event
            stores = [each for each in stores if each.issued < time] if event == "the barrier" else stores[:1]
        else:
            matters, stores = ordering.of_global and not is_ordered, stores[:1]
        for store in stores if matters else ():
            if store.issued != time and store.done > time:
                yield f"the store '{store.instruction.text}' may still be in flight at {event}, after a release"
            elif store.issued != time and place != _LDS and caches.holds_back_stores(history.target, ordering.scope):
                flushes = (each for each in history.operations if "writes_back" in each.instruction.opcode.traits)
                if not any(
                    store.issued < each.issued and each.done < time and caches.reach(each.instruction) >= ordering.scope
                    for each in flushes
                ):
                    yield f"the store '{store.instruction.text}' is not written back before {event}, after a release"


class _Acquired(NamedTuple):
    """When the wave has asked for what an acquire is for, and when it has learnt it, at the earliest."""

    asked: float = 0
    learnt: float = 0
    is_from_group: bool = True


def _acquired(history: _History, accesses: Sequence[Access], position: int) -> _Acquired:
    for earlier in range(position, -1, -1):
        instruction, place = accesses[earlier].instruction, _place(accesses[earlier].address)
        if _is_barrier(accesses[earlier]):
            departure = history.departures[_barriers(accesses[:earlier])]
            return _Acquired(departure, departure)
        if instruction.ordering and instruction.op not in ("store", "fence") and place is not None:
            if not (loads := history.at(place, "load")):
                break
            # Without a result, nothing can depend on what it found.
            learnt = loads[0].done if instruction.uses and loads[0].results else loads[0].issued
            return _Acquired(loads[0].issued, learnt, place == _LDS)
    return _Acquired()


def _may_see_others(access: Instruction) -> bool:
    """Whether it is a load whose result another work-item's store can change."""
    if access.op != "load" or not access.uses or is_invariant(access):
        return False
    origin = underlying_object(access.args[0])
    possible = [origin] if isinstance(origin, Argument) else access.function.arguments
    return not any("noalias" in each.attributes for each in possible)


def _check_acquire(history: _History, accesses: Sequence[Access], position: int, ordering: _Ordering) -> Iterator[str]:
    asked, start, is_from_group = _acquired(history, accesses, position)
    # All that a kernel's work-group stores is in the run, so values show whether a load came too early.
    may_be_early = history.is_of_kernel and is_from_group
    places = _places([each for each in accesses[position + 1 :] if _may_see_others(each.instruction)], "load")
    loads = [found[-1] for place in sorted(places - {_LDS}) if (found := history.at(place, "load"))]
    for load in loads if ordering.of_global and not may_be_early else ():
        if load.issued < asked:
            yield f"'{load.instruction.text}' comes before the acquire that the IR has it follow"
    later = [each for each in loads if each.issued > start and (start or not may_be_early)]
    for cache in caches.unshared(history.target, ordering.scope) if ordering.of_global else ():
        times = (each.issued for each in history.operations if cache in caches.invalidated(each.instruction))
        cleared = next((time for time in times if time > start), math.inf)
        for load in later:
            if load.issued < cleared and caches.reach(load.instruction) < ordering.scope:
                yield f"'{load.instruction.text}' may read a stale cache, after an acquire"
        if cleared == math.inf:
            yield f"no invalidation follows the finished load of an acquire, at {_SCOPE_NAMES[ordering.scope]} scope"


def _check_coherence(history: _History, access: Access, scope: int) -> Iterator[str]:
    place = _place(access.address)
    if place is None or place == _LDS or not caches.unshared(history.target, scope):
        return
    operations = history.at(place, {"load": "load", "store": "store"}.get(access.instruction.op, ""))
    if operations and all(caches.reach(each.instruction) < scope for each in operations):
        yield f"'{operations[0].instruction.text}' may stay in a cache, but is atomic at {_SCOPE_NAMES[scope]} scope"


def _violations(history: _History, accesses: Sequence[Access], is_one_wave: bool) -> Iterator[str]:
    if is_one_wave:
        accesses = [access for access in accesses if not _is_barrier(access)]
    if (wanted := _barriers(accesses)) > (passed := min(len(history.arrivals), len(history.departures))):
        yield f"the IR passes {wanted} barriers, but the code only {passed}"
        return
    checked = set()
    for position, access in enumerate(accesses):
        instruction = access.instruction
        if instruction.ordering in ("", "unordered") or instruction in checked:
            continue
        checked.add(instruction)
        ordering, kinds = _ordering(access, is_one_wave), set(instruction.ordering.split())
        # A work-group that is split between compute units cannot share LDS.
        if ordering.scope == WAVE or (history.target.has("tgsplit") and _place(access.address) == _LDS):
            continue
        yield from _check_coherence(history, access, ordering.scope)
        if instruction.op != "load" and kinds & {"release", "acq_rel", "seq_cst"}:
            yield from _check_release(history, accesses, position, ordering)
        if instruction.op != "store" and kinds & {"acquire", "acq_rel", "seq_cst"}:
            yield from _check_acquire(history, accesses, position, ordering)


def check_ordering(harness: Harness, wave: Wave, item: Item) -> None:
    if any(access.instruction.ordering or _is_barrier(access) for access in item.accesses):
        function = harness.function
        size = math.prod(required_size(function) or [max_workgroup_size(function, harness.target)])
        history = _History(wave, item.lane, is_entry(function))
        for violation in _violations(history, item.accesses, size <= wave.size):
            raise Mismatch(violation)
