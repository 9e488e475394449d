"""Turns a failed proof into a launch that the interpreter and the emulator can run."""

from collections.abc import Iterator
from itertools import combinations, islice

from wavecc.abi.attributes import max_workgroup_size, required_size
from wavecc.check.interpreter.values import Datum
from wavecc.check.interpreter.world import Group
from wavecc.check.proofs import memory
from wavecc.check.proofs.launch import Launch, within
from wavecc.check.proofs.memory import are_apart
from wavecc.check.proofs.numbers import truth
from wavecc.check.proofs.solver import example, value_of
from wavecc.check.proofs.source import Source
from wavecc.check.proofs.terms import Formula, both
from wavecc.check.scenario import Scenario
from wavecc.emulator.memory import private_address, shared_address
from wavecc.ir.types import ArrayType, StructType, Type, VectorType, element_count, element_type

_MOST_PAIRS = 200
# Addresses that are clear of null, and of what the launch and the compiler allocate.
_CLEAR = {memory.GLOBAL: range(1 << 16, 1 << 46), memory.LOCAL: range(1 << 17, 1 << 20)}


def scenario(launch: Launch, source: Source, failure: Formula, seconds: float) -> Scenario | None:
    """One work-item of a launch for which `failure` holds, if there is one."""
    function = launch.harness.function
    x, y, z = shape = required_size(function) or (max_workgroup_size(function, launch.harness.target), 1, 1)
    ids = launch.item_ids
    index = ids[0] + x * (ids[1] + y * ids[2])
    can_run = both(
        truth(index % launch.wave.size == launch.wave.lane.index),
        *(truth(each < size) for each, size in zip(ids, shape, strict=True)),
        *(truth(each < 1 << 15) for each in launch.group_ids),
        *(
            within(each.place.address, each.size, _CLEAR[space])
            for each in source.accesses
            if (space := each.place.base.space) in _CLEAR
        ),
    )
    # The bytes at different bases are chosen independently, so they are consistent only while those are apart.
    pairs = (
        are_apart(a.place, a.size, b.place, b.size)
        for a, b in combinations(source.accesses, 2)
        if a.place.base is not b.place.base and a.place.base.space == b.place.base.space
    )
    model = example(failure, can_run, *islice(pairs, _MOST_PAIRS), seconds=seconds)
    if model is None and (model := example(failure, can_run, seconds=seconds)) is None:
        return None
    item = index.evaluate(model)
    spaces = {memory.GLOBAL: int, memory.LOCAL: shared_address, memory.PRIVATE: lambda at: private_address(item, at)}
    cells = {
        spaces[place.base.space](value_of(model, place.address)): value_of(model, cell.bits)  # type: ignore[operator]
        for place, cell in launch.places.initial.items()
        if place.base.space in spaces
    }
    arguments = [
        _nested(each.type, (value_of(model, element.bits) for element in launch.arguments[each])) if each.uses else None
        for each in function.arguments
    ]
    first, second, third = (each.evaluate(model) for each in launch.group_ids)
    group = Group((x, y, z), (first, second, third), (first + 1, second + 1, third + 1))
    return Scenario(group, [item], arguments, cells)


def _nested(type: Type, scalars: Iterator[int]) -> Datum:
    if not isinstance(type, VectorType | ArrayType | StructType):
        return next(scalars)
    return [_nested(element_type(type, index), scalars) for index in range(element_count(type))]
