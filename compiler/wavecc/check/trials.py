"""Draws the launches that a function is checked on, and interprets them."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from wavecc.abi import spaces
from wavecc.abi.attributes import max_workgroup_size, required_size
from wavecc.check.harness.base import Harness
from wavecc.check.harness.kernel import KernelHarness
from wavecc.check.interpreter.encoding import Codec
from wavecc.check.interpreter.execution import Execution, Interpreter
from wavecc.check.interpreter.inputs import AIMED, MOODS, SMALL, TAME, Inputs
from wavecc.check.interpreter.intrinsics import CROSS_LANE
from wavecc.check.interpreter.memory import as_descriptor, feeds_descriptor
from wavecc.check.interpreter.promises import Promise, promise_of
from wavecc.check.interpreter.values import Datum, Misaligned, OverBudget, Placed, UndefinedBehaviour
from wavecc.check.interpreter.world import Cell, Group, Item, World
from wavecc.errors import UnsupportedError
from wavecc.ir.float_bits import SIGNALLING_NAN
from wavecc.ir.instructions import Argument
from wavecc.ir.layout import align_up
from wavecc.ir.types import HALF, Type

_ALIASING_PROMISES = frozenset({"invariant.load", "noalias", "alias.scope", "tbaa", "amdgpu.noclobber"})
_FIRST_BUDGET, _LAST_BUDGET = 2_000, 200_000
_FEW_ITEMS = 6
_LARGEST_INITIALIZER = 1 << 18


class Trial(NamedTuple):
    world: World
    items: list[Item]  # those that ran to their end, with defined behaviour and without a race
    work: int


class Trials:
    def __init__(self, harness: Harness, seed: int, contracts: bool) -> None:
        self.harness = harness
        self.function = function = harness.function
        self.inputs = Inputs(seed, function)
        self.interpreter = Interpreter(function, self.inputs, harness.machine.program.address_of, contracts)
        self.obstacle = ""  # why the last work-item was left out
        self.unvisited = {block for block in function.blocks if block.terminator.op != "unreachable"}
        instructions = [each for reached in self.interpreter.functions for each in reached.instructions()]
        ops = {instruction.op for instruction in instructions}
        self._size = len(instructions)
        self._budget = _FIRST_BUDGET
        self._has_finished = self._has_looped = False
        self._has_barrier = "amdgcn_s_barrier" in ops
        self._uses_ids = [f"amdgcn_workitem_id_{axis}" in ops for axis in "xyz"]
        uniform = [harness.is_uniform(argument) for argument in function.arguments if argument.uses]
        self._has_uniform_inputs = any(uniform)
        varies = not all(uniform) or any(self._uses_ids) or not ops.isdisjoint(("amdgcn_mbcnt_lo", "atomicrmw"))
        has_assembly = any(
            each.callee and each.callee.op == "asm" and (each.args or each.uses) for each in instructions
        )
        self._runs_alone = not varies or has_assembly or not ops.isdisjoint(CROSS_LANE)
        self._promises = [self._promise(argument) for argument in function.arguments]
        self._descriptors = [feeds_descriptor(argument) for argument in function.arguments]
        self._alignment = max([4 * ("amdgcn_s_buffer_load" in ops), 1, *(each.align for each in instructions)])
        self.inputs.may_alias = not (
            any("noalias" in each.attributes or _is_constant_pointer(each.type) for each in function.arguments)
            or any(
                _is_constant_pointer(each.type) or each.metadata.keys() & _ALIASING_PROMISES for each in instructions
            )
        )
        self.inputs.local_start = self._local_start()
        self.variables: dict[str, tuple[int, int]] = {}  # the address and size of each in global memory
        self._initializers = dict(self._read_initializers())

    @property
    def own_lds(self) -> int:
        """The bytes of LDS that the code may use as it likes. Those of an array without a size lie past the stated."""
        is_dynamic = any(not self.harness.layout.alloc_size(each.value_type) for each in self.interpreter.variables)
        return self.inputs.local_start if is_dynamic or self.harness.lds_size is None else self.harness.lds_size

    def _promise(self, argument: Argument) -> Promise | None:
        promise = promise_of(argument.type, argument.attributes, {}, self.function.module)
        if self.harness.widens_halves and argument.type.scalar is HALF:
            return Promise(HALF, excluded_classes=SIGNALLING_NAN | (promise.excluded_classes if promise else 0))
        return promise

    def _local_start(self) -> int:
        layout, placed = self.function.module.layout, self.interpreter.variables.values()
        local = [each for each in self.function.module.globals.values() if each.type.address_space == spaces.LOCAL]
        total = sum(layout.alloc_size(each.value_type) + max(each.align, 16) for each in local)
        own = sum(each.allocation.size + 256 for each in placed if isinstance(each, Placed))
        stated = self.harness.lds_size or 0  # it may also hold what the compiler has moved there
        return align_up(max(own, min(total, 0x8000), stated + 0x1000) if own else stated, 256)

    def _read_initializers(self) -> Iterator[tuple[int, Cell]]:
        layout, interpreter = self.function.module.layout, self.interpreter
        # An initializer may name further variables.
        while pending := [
            (variable, address)
            for variable, address in interpreter.variables.items()
            if isinstance(address, int) and variable.name not in self.variables
        ]:
            for variable, address in pending:
                size = layout.alloc_size(variable.value_type)
                self.variables[variable.name] = address, size or _LARGEST_INITIALIZER
                if variable.initializer and size > _LARGEST_INITIALIZER:
                    raise UnsupportedError(f"@{variable.name} has more than {_LARGEST_INITIALIZER} initialized bytes")
                if variable.initializer:
                    value = interpreter.constant(variable.initializer)
                    yield from enumerate(Codec(variable.value_type, layout).encode(value, as_input=True), address)

    def _group(self, number: int) -> Group:
        random, wave_size = self.inputs.random, self.harness.target.wave_size
        largest = max_workgroup_size(self.function, self.harness.target)
        smallest = int(self.function.attributes.get("amdgpu-flat-work-group-size", "1").partition(",")[0])
        total = max(smallest, min(largest, wave_size * (1, 2, 2 if self._has_barrier else 16)[number % 3]))
        y, z = (random.choice((1, 2, 4)) if used and total % 16 == 0 else 1 for used in self._uses_ids[1:])
        x, y, z = required_size(self.function) or (total // (y * z), y, z)
        bounded = "amdgpu-max-num-workgroups" in self.function.attributes
        first, second, third = (0 if bounded else random.getrandbits(random.choice((2, 6, 15))) for _ in range(3))
        return Group((x, y, z), (first, second, third), (first + 1, second + 1, third + 1))

    def _indices(self, group: Group, number: int) -> list[int]:
        """The work-items to try. Those not among them count as having ended before the start."""
        random, total, wave_size = self.inputs.random, prod(group.shape), self.harness.target.wave_size
        if self._runs_alone:
            return [random.randrange(total if number % 2 else min(total, 4))]
        if self._has_barrier and isinstance(self.harness, KernelHarness):
            return list(range(total))
        start = random.randrange(0, total, wave_size)
        lanes = range(start, min(total, start + wave_size))
        is_large = self._size > 200
        count = (
            len(lanes) if number == 1 and not is_large else _FEW_ITEMS if self._has_uniform_inputs or is_large else 24
        )
        return random.sample(lanes, min(count, len(lanes)))

    def _argument(self, argument: Argument) -> Datum:
        if (address := self.harness.fixed_address(argument)) is not None:
            return address
        value = self.inputs.draw(argument.type, self._promises[argument.index])
        return as_descriptor(value) if self._descriptors[argument.index] else value

    def _start_item(self, number: int) -> None:
        if self.unvisited and number % 3 == 2:
            self.inputs.start_item(AIMED)
        elif self._has_looped and number % 8:
            self.inputs.start_item((SMALL, TAME)[number % 2])
        else:
            self.inputs.start_item(MOODS[number % len(MOODS)])

    def draw(self, number: int) -> Trial:
        harness, arguments = self.harness, self.function.arguments
        self.inputs.alignment = self._alignment if number % 2 else max(self._alignment, 16)
        self._start_item(number)
        group = self._group(number)
        uniform = [self._argument(argument) if harness.is_uniform(argument) else None for argument in arguments]
        world = harness.new_world(group)
        world.local_start, world.variables = self.inputs.local_start, dict(self.variables.values())
        world.initial.update(self._initializers)
        for address, cells in harness.launch_memory(group, uniform):
            world.initial.update(enumerate(cells, address))
        return self._interpret(world, uniform, self._indices(group, number), number)

    def _interpret(self, world: World, uniform: Sequence[Datum], indices: list[int], number: int) -> Trial:
        budget, work, failures = self._budget + 20 * self._size, 0, 0
        finished: list[Item] = []
        waiting: list[tuple[Item, Execution]] = []
        for position, index in enumerate(indices):
            self._start_item(number + position)
            values = [
                self._argument(each) if own is None else own
                for each, own in zip(self.function.arguments, uniform, strict=True)
            ]
            item = Item(world, index, values, budget)
            execution = self.interpreter.run(self.function, values, item)
            if not self._advance(item, execution, finished, waiting):
                failures += 1 + 4 * (item.budget < 0)
            work += budget - item.budget
            if failures > _FEW_ITEMS + 2 * len(finished + waiting):
                break
        while waiting:
            world.uses.clear()
            resumed, waiting = waiting, []
            for item, execution in resumed:
                work += item.budget
                if not self._advance(item, execution, finished, waiting):
                    # Others may already have read what it stored before the barrier.
                    self._runs_alone = self._runs_alone or number > 2
                    return Trial(world, [], work - item.budget)
                work -= item.budget
        if not self._has_finished and self._has_looped and number > 4:
            self._budget = min(4 * self._budget, _LAST_BUDGET)
        return Trial(world, finished, work)

    def _advance(
        self, item: Item, execution: Execution, finished: list[Item], waiting: list[tuple[Item, Execution]]
    ) -> bool:
        """Runs a work-item to its next barrier or its end, unless it has to be left out."""
        try:
            try:
                next(execution)
            except StopIteration as end:
                item.commit()
                item.result, self._has_finished = end.value, True
                finished.append(item)
                self.unvisited -= item.blocks
            else:
                item.commit()
                waiting.append((item, execution))
        except UndefinedBehaviour as obstacle:
            self.obstacle = str(obstacle)
            self._has_looped = self._has_looped or isinstance(obstacle, OverBudget)
            if isinstance(obstacle, Misaligned) and not self._has_finished:
                self.inputs.skew = self.inputs.skew or obstacle.excess
            return False
        return True


def _is_constant_pointer(type: Type) -> bool:
    return getattr(type.scalar, "address_space", None) in spaces.READ_ONLY
