"""Runs one function on the emulator, on given arguments."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from wavecc.abi import spaces
from wavecc.abi.attributes import max_workgroup_size, required_size
from wavecc.abi.names import symbol_name
from wavecc.check import places
from wavecc.check.harness.base import Harness
from wavecc.check.interpreter.encoding import Codec
from wavecc.check.interpreter.values import Datum, split
from wavecc.check.interpreter.world import Group, Item
from wavecc.check.json_values import from_json, to_json
from wavecc.check.outcome import Mismatch
from wavecc.check.scenario import Scenario
from wavecc.emulator.clock import Clock
from wavecc.emulator.memory import Memory, private_address, shared_address
from wavecc.emulator.wave import Fault
from wavecc.errors import CompileError
from wavecc.ir.instructions import Argument
from wavecc.ir.layout import align_up
from wavecc.ir.types import VOID, ArrayType, PointerType, StructType, Type, VectorType, element_count, element_type

Size = tuple[int, int, int]
_BUDGET = 2_000_000  # instructions, for each wave
_FIRST_BUFFER = {spaces.LOCAL: 0x8000, spaces.PRIVATE: places.CALLERS_OBJECTS, spaces.CONSTANT_32BIT: 1 << 28}


class Run(NamedTuple):
    result: Any  # of the first work-item, as JSON; None for void
    buffers: list[Any]  # the final content of each buffer, as JSON
    executed: int  # instructions, over all waves
    cycles: int  # modelled, for each wave alone and summed; 0 unless they are asked for


class _Buffer(NamedTuple):
    address: int
    codec: Codec
    content: bytes


def _arguments(
    harness: Harness, arguments: Sequence[Any], shape: Size, buffers: list[_Buffer], has_gaps: bool
) -> list[Datum]:
    function = harness.function
    if len(arguments) != len(function.arguments):
        raise CompileError(
            f"@{function.name} takes {len(function.arguments)} arguments, but {len(arguments)} are given"
        )
    if prod(shape) > (largest := max_workgroup_size(function, harness.target)):
        raise CompileError(f"a work-group of @{function.name} has at most {largest} work-items")
    if any(shape) and has_gaps and (required := required_size(function)) and tuple(required) != shape:
        raise CompileError(f"@{function.name} requires a work-group size of {','.join(map(str, required))}")
    pairs = zip(function.arguments, arguments, strict=True)
    return [None if has_gaps and value is None else _argument(harness, each, value, buffers) for each, value in pairs]


def given_scenario(harness: Harness, arguments: Sequence[Any], shape: Size, counts: Size) -> Scenario:
    """What a user has fixed of a check's inputs. A size of zeros, and an argument that is None, are left open."""
    buffers: list[_Buffer] = []
    values = _arguments(harness, arguments or [None] * len(harness.function.arguments), shape, buffers, has_gaps=True)
    memory = {address: byte for buffer in buffers for address, byte in enumerate(buffer.content, buffer.address)}
    return Scenario(Group(shape, counts=counts), arguments=values, memory=memory)


def run_function(
    harness: Harness,
    arguments: Sequence[Any],
    shape: Size = (1, 1, 1),
    counts: Size = (1, 1, 1),
    is_timed: bool = False,
) -> Run:
    """`arguments` are JSON values. A pointer may be a buffer: {"type": "float", "data": [1, 2]}."""
    function = harness.function
    buffers: list[_Buffer] = []
    values = _arguments(harness, arguments, shape, buffers, has_gaps=False)
    try:
        first, second = (_run(harness, values, buffers, shape, counts, seed, is_timed and seed == 1) for seed in (1, 2))
    except (Fault, Mismatch) as fault:
        raise CompileError(f"@{function.name} fails: {fault}") from None
    if repr(first[:2]) != repr(second[:2]):
        raise CompileError(f"the result of @{function.name} depends on a register or memory that was never written")
    return first


def _argument(harness: Harness, argument: Argument, value: Any, buffers: list[_Buffer]) -> Datum:
    if not (isinstance(argument.type, PointerType) and isinstance(value, dict)):
        return from_json(argument.type, value, harness.layout)
    if value.keys() != {"type", "data"} or not isinstance(value["type"], str) or not isinstance(value["data"], list):
        raise CompileError('a buffer looks like {"type": "float", "data": [1, 2]}')
    type = ArrayType(len(value["data"]), harness.function.module.type_named(value["type"]))
    codec, space = Codec(type, harness.layout), argument.type.address_space
    content = bytes(codec.encode(from_json(type, value["data"], harness.layout), as_input=True))  # type: ignore[arg-type]
    pointer = harness.fixed_address(argument)
    if pointer is None:
        pointer = _FIRST_BUFFER.get(space, 1 << 36) + sum(align_up(len(other.content) + 1, 256) for other in buffers)
    address = {spaces.LOCAL: shared_address(pointer), spaces.PRIVATE: private_address(0, pointer)}.get(space, pointer)
    buffers.append(_Buffer(address, codec, content))
    return pointer


def _run(
    harness: Harness, values: list[Datum], buffers: list[_Buffer], shape: Size, counts: Size, seed: int, is_timed: bool
) -> Run:
    memory, program, function = Memory(seed), harness.machine.program, harness.function
    for name in (*function.module.globals, *program.tables):
        memory.preset(program.address_of(symbol_name(name)), program.data(symbol_name(name)) or b"")
    for buffer in buffers:
        memory.preset(buffer.address, buffer.content)
    results, executed, clocks = [], 0, []
    for z, y, x in product(*map(range, counts[::-1])):
        group = Group(shape, (x, y, z), counts)
        for address, cells in harness.launch_memory(group, values):
            memory.preset(address, bytes(cells))
        world = harness.new_world(group)
        started = harness.start(world, [Item(world, index, values, 0) for index in range(prod(shape))], memory)
        for wave, _ in started if is_timed else ():
            wave.on_step = clock = Clock(harness.machine)
            clocks.append(clock)
        harness.run(started, _BUDGET)
        executed += sum(wave.executed for wave, _ in started)
        results.append(harness.result(started[0][0], started[0][1][0]))
    type = function.return_type
    result = None if type is VOID else to_json(type, _assemble(harness, type, iter(results[0])))
    contents = [to_json(codec.type, codec.decode(memory.read(address, codec.size))) for address, codec, _ in buffers]
    return Run(result, contents, executed, sum(clock.cycles for clock in clocks))


def _assemble(harness: Harness, type: Type, members: Iterator[int | None]) -> Datum:
    if isinstance(type, StructType | ArrayType):
        return [_assemble(harness, element_type(type, index), members) for index in range(element_count(type))]
    bits = next(members) or 0
    return split(bits, harness.layout.size_in_bits(type.scalar), type.count) if isinstance(type, VectorType) else bits
