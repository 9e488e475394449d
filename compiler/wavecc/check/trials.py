"""Draws the launches that a function is checked on, and interprets them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple

from wavecc.abi import spaces
from wavecc.abi.attributes import max_workgroup_size, required_size
from wavecc.check.harness.base import Harness
from wavecc.check.harness.kernel import KernelHarness
from wavecc.check.interpreter.encoding import Codec
from wavecc.check.interpreter.execution import BARRIERS, Interpreter
from wavecc.check.interpreter.group import GroupRun
from wavecc.check.interpreter.hardware import SETTERS
from wavecc.check.interpreter.inputs import AIMED, MOODS, PAIRED, ROOMY, SMALL, SPREAD, SQUARE, TAME, WILD, Inputs
from wavecc.check.interpreter.machine_code import MATRIX_PRODUCTS
from wavecc.check.interpreter.promises import Promise, promise_of
from wavecc.check.interpreter.resources import is_transfer
from wavecc.check.interpreter.values import Datum, Misaligned, OverBudget, Placed, Race, Stray
from wavecc.check.interpreter.world import Cell, Group, Item, World
from wavecc.check.scenario import Scenario
from wavecc.errors import UnsupportedError
from wavecc.ir.amdgcn import MASK_OPERATIONS
from wavecc.ir.float_bits import SIGNALLING_NAN
from wavecc.ir.instructions import Argument
from wavecc.ir.layout import align_up
from wavecc.ir.types import BFLOAT, HALF, FloatType, IntType, Type

_ALIASING_PROMISES = frozenset({"invariant.load", "noalias", "alias.scope", "tbaa", "amdgpu.noclobber"})
# These act once for a whole wave, on operands that must be uniform.
_FOR_THE_WAVE = (*SETTERS, "amdgcn_ds_append", "amdgcn_ds_consume", "amdgcn_ds_gws", "amdgcn_endpgm", *MASK_OPERATIONS)
_OF_A_PRIMITIVE = ("amdgcn_interp_p", "amdgcn_interp_mov")  # which their last operand gives for the whole wave
_FIRST_BUDGET, _LAST_BUDGET = 2_000, 200_000  # operations, for one work-item
_LAUNCH_BUDGET = 30_000  # operations that decide how many work-items a launch can afford
_FEW_ITEMS = 6
_RERUNS = 4
_LARGEST_INITIALIZER = 1 << 18
# Where much is computed, one wild number makes a NaN of all results, or a loop too long.
_GENTLE_MOODS = (TAME, SMALL, ROOMY, SPREAD, AIMED, ROOMY, SPREAD, WILD)
_TAME_NUMBER, _SPREAD_NUMBER = 48, 59  # of launches that are tame, and spread if the moods are gentle
_SIDES = (80, 112, 144, 32, 176, 64)  # a tiled product needs whole tiles, and stores that do not race
_SHORT_MOODS = (TAME, SMALL, SPREAD, SQUARE)  # in which a loop is likely to end
_ASSUMED_BYTES = (0x3C, 0x41, 0xBE, 0x01, 0xC5, 0x00, 0x78)
_LARGE = 200  # instructions


class Trial(NamedTuple):
    scenario: Scenario  # with all that was drawn
    world: World
    items: list[Item]  # those that ran to their end, with defined behaviour and without a race
    failed: list[Item]
    work: int


class Trials:
    def __init__(self, harness: Harness, seed: int, contracts: bool, given: Scenario) -> None:
        self.harness = harness
        self.function = function = harness.function
        self.given = given
        self.inputs = Inputs(seed, function)
        self.interpreter = Interpreter(function, self.inputs, harness.machine, contracts, harness.mode)
        self.obstacle = ""  # why the last work-item was left out
        self.is_open = False  # whether assuming an outcome would give more to compare
        self.assumes = False  # see `World.assumed_byte`
        self.work = 0  # all operations that have been interpreted
        instructions = [each for reached in self.interpreter.functions for each in reached.instructions()]
        ops = {instruction.op for instruction in instructions}
        if "amdgcn_s_barrier_wait" in ops and not any(op.startswith("amdgcn_s_barrier_signal") for op in ops):
            raise UnsupportedError("it waits at a barrier that it never signals")
        self.size = self._item_work = len(instructions)
        self._budget = _FIRST_BUDGET
        self._has_finished = self._has_looped = False
        self._has_barrier = not ops.isdisjoint(BARRIERS) and isinstance(harness, KernelHarness)
        self.needs_whole_waves = any(op.startswith(MATRIX_PRODUCTS) for op in ops)
        self._uses_ids = [f"amdgcn_workitem_id_{axis}" in ops for axis in "xyz"]
        uniform = [harness.is_uniform(argument) for argument in function.arguments if argument.uses]
        self._has_uniform_inputs = any(uniform)
        varies = not all(uniform) or any(self._uses_ids) or any("atomic" in op or "mbcnt" in op for op in ops)
        has_assembly = any(
            each.callee and each.callee.op == "asm" and (each.args or each.uses) for each in instructions
        )
        has_assembly |= any(map(is_transfer, instructions)) or any(op.startswith(_FOR_THE_WAVE) for op in ops)
        has_assembly |= any(
            each.op.startswith(_OF_A_PRIMITIVE)
            and isinstance(each.args[-1], Argument)
            and not harness.is_uniform(each.args[-1])
            for each in instructions
        )
        self._runs_alone = has_assembly or not (varies or self.interpreter.across_lanes or self._has_barrier)
        self._checks_bounds = self._has_uniform_inputs and len(function.blocks) > 1 and "amdgcn_workgroup_id_x" in ops
        self._promises = [self._promise(argument) for argument in function.arguments]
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
        local = [each for each, place in self.interpreter.variables.items() if isinstance(place, Placed)]
        self._fill_period = min([4, *(each.align or harness.layout.alignment(each.value_type) for each in local)])

    @property
    def own_lds(self) -> int:
        """The bytes of LDS that the code may use as it likes. Those of an array without a size lie past the stated."""
        is_dynamic = any(not self.harness.layout.alloc_size(each.value_type) for each in self.interpreter.variables)
        return self.inputs.local_start if is_dynamic or self.harness.lds_size is None else self.harness.lds_size

    def _promise(self, argument: Argument) -> Promise | None:
        promise = promise_of(argument.type, argument.attributes, {}, self.function.module)
        if self.harness.widens_halves and (scalar := argument.type.scalar) in (HALF, BFLOAT):
            return Promise(scalar, excluded_classes=SIGNALLING_NAN | (promise.excluded_classes if promise else 0))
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

    def may_pass(self, argument: Argument, value: Datum) -> bool:
        """Whether an argument may be changed to this value."""
        is_given = bool(self.given.arguments) and self.given.arguments[argument.index] is not None
        promise = self._promises[argument.index]
        if is_given or self.harness.fixed_address(argument) is not None or "dereferenceable" in argument.attributes:
            return False
        return not promise or promise.apply(value) == value

    def _group(self, number: int) -> Group:
        random, wave_size, given = self.inputs.random, self.harness.target.wave_size, self.given.group
        largest = max_workgroup_size(self.function, self.harness.target)
        smallest = int(self.function.attributes.get("amdgpu-flat-work-group-size", "1").partition(",")[0])
        sizes: tuple[int, ...] = (
            (2 * wave_size, wave_size, 256, 16, 1, 6, 4) if self._has_barrier else (wave_size, 2 * wave_size, 1024)
        )
        if self.is_gentle and not self._has_barrier and not self.interpreter.across_lanes:
            sizes = (4, 16, wave_size, 8, 2 * wave_size, 1, 6)  # so that later groups pass a check of small bounds too
        total = max(smallest, min(largest, max(sizes[number % len(sizes)], wave_size * self.needs_whole_waves)))
        sides = [side for side in (1, 2, 4, 8, 16) if total % side == 0 and side * side <= total]
        y = random.choice(sides[-2:] + sides[-1:]) if self._uses_ids[1] else 1
        z = random.choice((1, 2)) if self._uses_ids[2] and total // y % 2 == 0 else 1
        x, y, z = (
            given.shape if given and any(given.shape) else required_size(self.function) or (total // (y * z), y, z)
        )
        if given and any(given.counts):
            first, second, third = (random.choice((0, count - 1, random.randrange(count))) for count in given.counts)
            return Group((x, y, z), given.ids if self.given.indices else (first, second, third), given.counts)
        bits = 0 if "amdgpu-max-num-workgroups" in self.function.attributes else (1, 0, 2, 1, 0, 6, 15)[number % 7]
        first, second, third = (random.getrandbits(bits) for _ in range(3))
        more, offset = 1 + (bits and random.randrange(3)), number % 3 == 0
        counts = first + more, second + more, third + more
        return Group((x, y, z), (first, second, third), counts, (2 * offset, offset, 3 * offset))

    def _indices(self, group: Group, number: int) -> list[int]:
        random, total, wave_size = self.inputs.random, prod(group.shape), self.harness.target.wave_size
        if self._runs_alone:
            return [random.randrange(total if number % 2 else min(total, 4))]
        start = random.randrange(0, total, wave_size) if number % 2 else 0
        lanes = range(start, min(total, start + wave_size))
        if self.needs_whole_waves:
            return list(range(total) if self._has_barrier and total <= 2 * wave_size else lanes)
        if self._has_barrier:
            if total * self._item_work <= _LAUNCH_BUDGET and number < 4:
                return list(range(total))
            return self._spread(total, [0, 1, *random.sample(range(total), min(total, 2))])
        if self.interpreter.across_lanes:
            # Whole quads, since a pixel shader's helpers would complete the others.
            quads = [quad for quad in range(0, len(lanes), 4) if number % 3 < 2 or random.getrandbits(1)]
            return [lane for quad in quads or [0] for lane in lanes[quad : quad + 4]]
        is_large = self._item_work > _LARGE
        count = (
            len(lanes) if number == 1 and not is_large else _FEW_ITEMS if self._has_uniform_inputs or is_large else 24
        )
        count = min(count, max(2, _LAUNCH_BUDGET // 4 // self._item_work))
        chosen = lanes[: 2 * count] if is_large or (self._has_uniform_inputs and number % 4 == 2) else lanes
        return random.sample(chosen, min(count, len(lanes)))

    def _spread(self, total: int, seeds: Sequence[int]) -> list[int]:
        """These work-items and some that they are likely to share data with, in more than one wave."""
        partners = (index ^ 1 << bit for bit in (6, 0, 4, 1, 5, 2, 3, 7) for index in seeds)
        chosen = dict.fromkeys(index for index in (*seeds, *partners) if index < total)
        return list(chosen)[: max(3, _LAUNCH_BUDGET // 4 // self._item_work)]

    def with_company(self, scenario: Scenario) -> Scenario:
        """A launch of one work-item, and others beside it."""
        assert scenario.group
        (index,), total, wave_size = scenario.indices, prod(scenario.group.shape), self.harness.target.wave_size
        if self._runs_alone or self.given.indices:
            return scenario
        if self.interpreter.across_lanes:
            return replace(scenario, indices=[each for each in range(total) if each // wave_size == index // wave_size])
        indices = self._spread(total, [index])
        return replace(
            scenario, indices=indices if self._has_barrier else [index, *{index ^ 1, index ^ 2} & {*indices}]
        )

    def varied(self, scenario: Scenario) -> Scenario:
        """A launch that is likely to take the same paths, with other floats and a few other numbers."""
        random, memory = self.inputs.random, dict(scenario.memory)
        self._start_item(number := random.choice((_TAME_NUMBER, _SPREAD_NUMBER)))
        step, chance = random.randrange(1, 9), 0.3
        assert scenario.group
        if (axis := random.randrange(4)) < 2 and scenario.group.shape[axis] <= 16:
            # The next group, with bounds that may let it in.
            step, chance = step + scenario.group.shape[axis], 0.7
            scenario = self.with_id(scenario, False, axis, scenario.group.ids[axis] + 1) or scenario
        for place in scenario.floats:
            for address in place:
                memory.pop(address, None)

        def vary(argument: Argument, value: Datum) -> Datum:
            if isinstance(argument.type, IntType) and value is not None and random.random() < chance:
                changed = value + step & argument.type.mask
            else:
                changed = self._argument(argument) if isinstance(argument.type.scalar, FloatType) else value
            return changed if value is not None and self.may_pass(argument, changed) else value

        def all_varied(values: Sequence[Datum]) -> list[Datum]:
            return list(map(vary, self.function.arguments, values))

        own = {index: all_varied(values) for index, values in scenario.own_arguments.items()}
        arguments = all_varied(scenario.arguments)
        return replace(scenario, arguments=arguments, own_arguments=own, memory=memory, floats=(), number=number)

    def with_id(self, scenario: Scenario, of_item: bool, axis: int, wanted: int) -> Scenario | None:
        """The launch with another id of its group, or of its only work-item."""
        group, index = scenario.group, scenario.indices[0]
        assert group
        if of_item and wanted < group.shape[axis] and not self.given.indices:
            moved = index + (wanted - group.item_ids(index)[axis]) * prod(group.shape[:axis])
            return replace(scenario, indices=[moved], own_arguments={moved: scenario.own_arguments[index]})
        is_bounded = "amdgpu-max-num-workgroups" in self.function.attributes or (
            self.given.group and any(self.given.group.counts)
        )
        if of_item or wanted >= (
            group.counts[axis] if is_bounded else 1 << 15 if axis else (1 << 32) // group.shape[0] - 1
        ):
            return None
        x, y, z = (wanted if each == axis else old for each, old in enumerate(group.ids))
        first, second, third = (max(count, own + 1) for count, own in zip(group.counts, (x, y, z), strict=True))
        return replace(scenario, group=replace(group, ids=(x, y, z), counts=(first, second, third)))

    def _argument(self, argument: Argument) -> Datum:
        if (address := self.harness.fixed_address(argument)) is not None:
            return address
        return self.inputs.draw_for(argument, argument.type, self._promises[argument.index])

    @property
    def is_gentle(self) -> bool:
        return self._has_looped or self._has_barrier or self.size > _LARGE or self._checks_bounds

    def _start_item(self, number: int, position: int = 0) -> None:
        if self.needs_whole_waves and self._checks_bounds and number < len(_SIDES):
            self.inputs.side = _SIDES[number]
            self.inputs.start_item(SQUARE)
        elif self.is_gentle:
            self.inputs.start_item(_GENTLE_MOODS[number % len(_GENTLE_MOODS)])
        elif self.inputs.divides and (number + position) % 2:
            self.inputs.start_item(PAIRED)
        else:
            self.inputs.start_item(MOODS[(number + position) % len(MOODS)])

    def draw(self, number: int) -> Scenario:
        self.inputs.alignment = self._alignment if number % 2 else max(self._alignment, 16)
        self._start_item(number)
        group, arguments = self._group(number), []
        for argument in self.function.arguments:
            # Some operands of cross-lane operations must be uniform.
            is_shared = self.interpreter.across_lanes and number % 2 == 0 and self.inputs.random.random() < 0.7
            given = self.given.arguments[argument.index] if self.given.arguments else None
            is_drawn = given is None and (is_shared or self.harness.is_uniform(argument))
            arguments.append(self._argument(argument) if is_drawn else given)
        indices = self.given.indices or self._indices(group, number)
        return replace(self.given, group=group, indices=indices, arguments=arguments, number=number)

    def interpret(self, scenario: Scenario) -> Trial:
        """If others have seen something of a work-item that has to be left out, they run again without it."""
        for _ in range(_RERUNS):
            trial, is_spoiled = self._interpret_once(scenario)
            if not (is_spoiled and trial.items):
                return trial
            scenario = replace(trial.scenario, indices=[item.index for item in trial.items])
        return trial._replace(items=[])

    def probe(self, scenario: Scenario, is_promising: Callable[[Item], bool]) -> Trial:
        """Interprets one work-item, for longer if it is on a good way."""
        trial = self.interpret(scenario)
        for _ in range(2):
            if any(item.budget < 0 and is_promising(item) for item in trial.failed):
                trial = self.interpret(replace(scenario, number=_TAME_NUMBER))
        return trial

    def _new_world(self, scenario: Scenario) -> World:
        assert scenario.group
        world = self.harness.new_world(scenario.group)
        world.local_start, world.variables = self.inputs.local_start, dict(self.variables.values())
        world.has_smooth_images = self.inputs.needs_smooth_images
        world.fill_period, world.fill = self._fill_period, scenario.lds_fill
        world.assumed_byte = _ASSUMED_BYTES[scenario.number % len(_ASSUMED_BYTES)] if self.assumes else None
        world.initial = {**scenario.memory, **self.fixed_memory(scenario)}
        return world

    def fixed_memory(self, scenario: Scenario) -> dict[int, Cell]:
        """What the module, the user and the launch put into memory."""
        assert scenario.group
        fixed = {**self._initializers, **self.given.memory}
        for address, cells in self.harness.launch_memory(scenario.group, scenario.arguments):
            fixed.update(enumerate(cells, address))
        return fixed

    def _interpret_once(self, scenario: Scenario) -> tuple[Trial, bool]:
        world, own_arguments, items = self._new_world(scenario), dict(scenario.own_arguments), []
        run, failures = GroupRun(world), 0
        self._start_item(scenario.number)
        budget = (self._budget if self.inputs.mood in _SHORT_MOODS else _FIRST_BUDGET) + 4 * self.size
        budget *= 4 if self.inputs.mood == SQUARE else 1
        for position, index in enumerate(sorted(scenario.indices)):
            self._start_item(scenario.number, position)
            drawn = own_arguments.get(index)
            own_arguments[index] = values = [
                shared if shared is not None else drawn[each.index] if drawn else self._argument(each)
                for each, shared in zip(self.function.arguments, scenario.arguments, strict=True)
            ]
            items.append(item := Item(world, index, values, budget))
            run.start(item, self.interpreter.run(self.function, values, item))
            failures += (item in run.failed) * (4 if item.budget < 0 else 1)
            if failures > _FEW_ITEMS + 2 * (len(items) - len(run.failed)):
                break
        run.finish()
        work = sum(budget - item.budget for item in items)
        self._learn_from(run, budget, work)
        floats = [*scenario.floats, *world.floats]
        drawn_all = replace(
            scenario, memory=world.initial, floats=floats, own_arguments=own_arguments, lds_fill=world.fill
        )
        finished = sorted(run.finished, key=lambda item: item.index)
        return Trial(drawn_all, world, finished, list(run.failed), work), run.is_spoiled

    def _learn_from(self, run: GroupRun, budget: int, work: int) -> None:
        self.work += work
        accesses = (access for item in (*run.finished, *run.failed) for access in item.accesses)
        self._has_finished = self._has_finished or bool(run.finished)
        lifted = (Race,) * bool(self.interpreter.across_lanes) + (Stray,) * (not self._has_finished)
        self.is_open = self.is_open or any(isinstance(each, lifted) for each in run.failed.values())
        self.is_open = self.is_open or any(each.size and each.address is None for each in accesses)
        if run.finished:
            self._item_work = (self._item_work + max(budget - item.budget for item in run.finished) + 1) // 2
        for obstacle in run.failed.values():
            self.obstacle = str(obstacle)
            if isinstance(obstacle, Misaligned) and not self._has_finished:
                self.inputs.skew = self.inputs.skew or obstacle.excess
        if any(isinstance(obstacle, OverBudget) for obstacle in run.failed.values()):
            if self._has_looped and self.inputs.mood in _SHORT_MOODS:
                self._budget = min(4 * self._budget, _LAST_BUDGET)
            self._has_looped = True


def _is_constant_pointer(type: Type) -> bool:
    return getattr(type.scalar, "address_space", None) in spaces.READ_ONLY
