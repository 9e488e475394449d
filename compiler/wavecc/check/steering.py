"""Changes a launch's inputs so that a condition comes out another way.

From the value that is wanted of a condition, it works back through the operands, with the values that one work-item
had, until it comes to an input. No operation is inverted: likely operands are tried on the operation's own meaning.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from wavecc.check.coverage import Coverage
from wavecc.check.interpreter.encoding import Codec
from wavecc.check.interpreter.integers import Meaning
from wavecc.check.interpreter.intrinsics import KILLS
from wavecc.check.interpreter.values import Datum, Range, UndefinedBehaviour, is_nan, rank, unrank
from wavecc.check.interpreter.world import HIDDEN, LDS_VARIABLES, Item
from wavecc.check.scenario import Scenario
from wavecc.check.trials import Trial, Trials
from wavecc.ir.constants import Const, Constant
from wavecc.ir.float_bits import from_python, to_python
from wavecc.ir.instructions import Argument, Block, Instruction
from wavecc.ir.integers import signed, wrap
from wavecc.ir.module import Function
from wavecc.ir.types import I1, FloatType, IntType, PointerType, StructType, Type, VectorType, scalar_width
from wavecc.ir.values import Value

_MOST_VISITS = 60  # of values, in one search for an input
_MOST_CHANGES = 10  # one after another, for one goal
_MOST_ATTEMPTS = 12
_EXTREMES = ("smin", "smax", "umin", "umax", "minnum", "maxnum")
_LEAST_LAUNCHES = 8
_LEAST_DROPPED = 8  # where a conversion drops fewer bits, chance finds its ties
_Edge = tuple[Block | None, Block]


@dataclass(eq=False)
class _Goal:
    user: Instruction  # its first operand is to have the value
    value: int
    successor: Block | None = None
    attempts: int = 0

    def wish(self, item: Item) -> tuple[Value, Datum]:
        return self.user.args[0], self.value

    def is_reached_by(self, item: Item) -> bool:
        return self.user.args[0] in item.frames.get(self.user.function, ()) and any(
            block is self.user.block for _, block in item.edges
        )

    def is_met_by(self, item: Item) -> bool:
        if self.successor:
            return (self.user.block, self.successor) in item.edges
        frame = item.frames.get(self.user.function, {})
        return frame.get(self.user.args[0]) == self.value and (self.user in frame or item.is_killed)


class _Extreme(_Goal):
    """The operand at position `value` is to win a minimum or a maximum."""

    def _operands(self) -> list[Value]:
        return list(self.user.args[:: 1 - 2 * self.value])

    def wish(self, item: Item) -> tuple[Value, Datum]:
        (winner, loser), type, frame = self._operands(), self.user.type, item.frames[self.user.function]
        step = 1 if "max" in self.user.op else -1
        if isinstance(winner, Constant) or (self.attempts % 2 and not isinstance(loser, Constant)):
            winner, loser, step = loser, winner, -step
        bound = frame.get(loser)
        if not isinstance(bound, int):
            return winner, None
        if isinstance(type, FloatType):
            return winner, from_python(type, (number := to_python(type, bound)) + step * (abs(number) / 4 or 0.25))
        return winner, wrap(scalar_width(type), bound + step)

    def is_reached_by(self, item: Item) -> bool:
        return self.user in item.frames.get(self.user.function, ())

    def is_met_by(self, item: Item) -> bool:
        result, winner, loser = map(item.frames.get(self.user.function, {}).get, (self.user, *self._operands()))
        return result is not None and result == winner != loser


class _Overflow(_Goal):
    """The operation is to overflow: its operands take turns to go to the ends of their range."""

    _turn = 0

    def wish(self, item: Item) -> tuple[Value, Datum]:
        frame, width = item.frames[self.user.function], scalar_width(self.user.args[0].type)
        least = 1 << width - 1 if self.user.op.startswith("s") else 0
        for _ in range(4):
            operand, end = self.user.args[self._turn // 2 % 2], wrap(width, least - self._turn % 2)
            self._turn += 1
            if not isinstance(operand, Constant) and frame.get(operand) != end:
                break
        return operand, end

    def is_reached_by(self, item: Item) -> bool:
        return self.user in item.frames.get(self.user.function, ())

    def is_met_by(self, item: Item) -> bool:
        result = item.frames.get(self.user.function, {}).get(self.user)
        return isinstance(result, Sequence) and result[1] == 1


class _Exact(_Goal):
    """The operand, or each of its elements, is to be `value`."""

    def wish(self, item: Item) -> tuple[Value, Datum]:
        type = self.user.type
        return self.user.args[0], [self.value] * type.count if isinstance(type, VectorType) else self.value

    def is_met_by(self, item: Item) -> bool:
        operand, wanted = self.wish(item)
        return bool(item.frames.get(self.user.function, {}).get(operand) == wanted)


def _near_ties(source: Type, result: Type) -> list[int]:
    """Operands halfway between two results, and those next to them on which rounding twice goes the wrong way."""
    assert isinstance(result, FloatType)
    if isinstance(source, FloatType):
        top, base = source.fraction_bits, from_python(source, 1)
    else:
        top = min(scalar_width(source) - 2, result.bias)
        base = 1 << max(top, 0)
    if top - result.precision < _LEAST_DROPPED:
        return []
    half = 1 << top - result.precision
    return [base + half, base + half + 1, base + 3 * half, base + 3 * half - 1]


def _goals(block: Block) -> Iterator[_Goal]:
    for user in block:
        if user.op.endswith("_with_overflow") and isinstance(user.args[0].type, IntType):
            yield _Overflow(user, 1)
        if user.op in _EXTREMES and user.type is user.type.scalar:
            yield from (_Extreme(user, 0), _Extreme(user, 1))
        if not user.args or isinstance(user.args[0], Constant):
            continue
        if user.op in ("sitofp", "uitofp", "fptrunc"):
            yield from (_Exact(user, bits) for bits in _near_ties(user.args[0].type.scalar, user.type.scalar))
        elif user.op == "br":
            yield from (_Goal(user, 1 - position, target) for position, target in enumerate(user.targets))
        elif user.op == "switch":
            cases = [case.bits for case in user.args[1:] if isinstance(case, Const)]
            other = next(number for number in range(len(cases) + 1) if number not in cases)
            yield from (_Goal(user, *pair) for pair in zip([other, *cases], user.targets, strict=True))
        elif user.op in ("select", *KILLS) and user.args[0].type is I1:
            yield from (_Goal(user, 0), _Goal(user, 1))


class Steering:
    def __init__(self, trials: Trials, coverage: Coverage) -> None:
        self._trials, self._coverage = trials, coverage
        self._goals = [goal for block in coverage.blocks for goal in _goals(block)]
        # For each edge, how many launches have taken it, and the last.
        self._launches: dict[_Edge, tuple[float, Scenario, Item]] = {}
        # For each block, some work-items that have come there.
        self._witnesses: dict[Block | None, list[tuple[Scenario, Item]]] = {}

    def learn(self, trial: Trial) -> None:
        for item in trial.items:
            self._goals = [goal for goal in self._goals if not goal.is_met_by(item)]
        takers = {edge: item for item in trial.items for edge in item.edges}
        for edge, item in takers.items():
            count, _, _ = self._launches.get(edge, (0, None, None))
            self._launches[edge] = count + 1, trial.scenario, item
        wanted = {goal.user.block for goal in self._goals if goal.user.block}
        for item in trial.items or trial.failed:
            reached = wanted.intersection(block for _, block in item.edges)
            for block in reached:
                if trial.items or block not in self._witnesses:
                    self._witnesses[block] = [*self._witnesses.get(block, ())[-3:], (trial.scenario, item)]
            wanted -= reached

    def thin_edges(self) -> list[_Edge]:
        """Those that few launches have taken, whose values may all have been zeros or NaNs."""
        return [edge for edge, (count, _, _) in self._launches.items() if count < _LEAST_LAUNCHES]

    def variation(self) -> Scenario:
        edge = min(self.thin_edges(), key=lambda edge: self._launches[edge][0])
        count, scenario, item = self._launches[edge]
        self._launches[edge] = count + 0.4, scenario, item  # also if the launch goes another way
        return self._trials.varied(self._trials.with_company(replace(scenario, indices=[item.index])))

    def _is_needed(self, goal: _Goal) -> bool:
        return goal.successor in self._coverage.unvisited

    def open_goals(self, optional: bool) -> list[_Goal]:
        """An optional one leads to no new block: it is another edge to a block, or the other side of a select."""
        return [
            goal
            for goal in self._goals
            if goal.user.block in self._witnesses
            and goal.attempts < (_MOST_ATTEMPTS if self._is_needed(goal) else (4 if goal.successor else 2) * optional)
        ]

    def attempt(self, goals: list[_Goal]) -> Scenario | None:
        """Looks for inputs that meet one open goal, running one work-item alone."""
        goal = min(goals, key=lambda goal: (not self._is_needed(goal), goal.attempts))
        goal.attempts += 1
        scenario, item = self._trials.inputs.random.choice(self._witnesses[goal.user.block])
        way, aim = item.edges, goal
        for _ in range(_MOST_CHANGES):
            search = _Search(self._trials, replace(scenario, indices=[item.index]), item)
            value, wanted = aim.wish(item)
            if wanted is None or not (changed := search.want(aim.user.function, value, wanted)):
                return None
            probe = self._trials.probe(changed, goal.is_met_by)
            scenario, (item,) = probe.scenario, probe.items or probe.failed
            if goal.is_met_by(item):
                return self._trials.with_company(scenario) if probe.items else None
            if not (next_aim := goal if goal.is_reached_by(item) else self._way_back(way, item)):
                return None
            aim = next_aim
        return None

    def _way_back(self, way: set[_Edge], item: Item) -> _Goal | None:
        """The first branch at which a work-item has left the way that another took, and its value for that one."""
        reached = {block for _, block in item.edges}
        for block in self._coverage.blocks:
            branch = block.terminator
            for position, target in enumerate(branch.targets if branch.op == "br" and block in reached else ()):
                if (block, target) in way and target not in reached and branch.args:
                    return _Goal(branch, 1 - position)
        return None


class _Search:
    def __init__(self, trials: Trials, scenario: Scenario, item: Item) -> None:
        self._trials, self._scenario, self._item = trials, scenario, item
        self._random, self._layout = trials.inputs.random, trials.harness.layout
        self._visits = 0

    def want(self, function: Function, value: Value, wanted: Datum) -> Scenario | None:
        frame = self._item.frames[function]
        self._visits += 1
        if isinstance(value, Constant) or self._visits > _MOST_VISITS or frame.get(value, wanted) == wanted:
            return None
        if isinstance(value, Argument):
            if call := self._item.callers.get(function):
                return self.want(call.function, call.args[value.index], wanted)
            return self._with_argument(value, wanted)
        assert isinstance(value, Instruction)
        if value.op.startswith(("amdgcn_workitem_id", "amdgcn_workgroup_id")):
            return self._trials.with_id(self._scenario, "workitem" in value.op, "xyz".index(value.op[-1]), wanted)
        if any(access.instruction is value for access in self._item.accesses):
            return self._with_memory(value, wanted)
        if value.op == "call" and isinstance(callee := value.callee, Function) and callee in self._item.frames:
            results = [block.terminator.args[0] for block in callee.blocks if block.terminator.op == "ret"]
            return self.want(callee, self._random.choice(results), wanted)
        choices = list(self._operand_choices(value, wanted, frame))
        self._random.shuffle(choices)
        return next(filter(None, (self.want(function, *choice) for choice in choices)), None)

    def _operand_choices(
        self, instruction: Instruction, wanted: Datum, frame: dict[Value, Datum]
    ) -> Iterator[tuple[Value, Datum]]:
        op, args = instruction.op, instruction.args
        operands = [frame.get(arg) for arg in args]
        if op in ("extractelement", "extractvalue"):
            index = operands[1] if op == "extractelement" else instruction.indices[0]
            yield args[0], [wanted if n == index else old for n, old in enumerate(operands[0] or ())]
        elif op == "insertelement" and isinstance(index := operands[2], int) and isinstance(wanted, list):
            yield args[1], wanted[index]
            yield args[0], [old if n == index else wanted[n] for n, old in enumerate(operands[0] or ())]
        elif isinstance(instruction.type, VectorType) and op != "phi" and isinstance(wanted, list):
            yield from self._element_choices(instruction, wanted, frame[instruction], operands)
        elif op == "select":
            if isinstance(operands[0], int):
                yield args[2 - operands[0]], wanted
                if operands[1 + operands[0]] == wanted or not isinstance(args[1 + operands[0]], Constant):
                    yield args[0], 1 - operands[0]
        elif op == "phi":
            for arg, source in zip(args, instruction.targets, strict=True):
                if (source, instruction.block) in self._item.edges:
                    yield arg, wanted
                elif frame.get(arg) == wanted and source.terminator.op == "br" and source.terminator.args:
                    yield source.terminator.args[0], int(source.successors[0] is instruction.block)
        elif isinstance(wanted, int) and instruction in self._trials.interpreter.pure and None not in operands:
            for position, arg in enumerate(args):
                meaning = self._trials.interpreter.pure[instruction]
                if not isinstance(arg, Constant) and (
                    best := self._best(instruction, position, operands, wanted, meaning)
                ):
                    yield arg, self._random.choice(best)
        else:
            yield from ((arg, wanted) for arg in args if arg.type is instruction.type)

    def _element_choices(
        self, instruction: Instruction, wanted: list[Datum], result: Sequence[Datum], operands: list[Datum]
    ) -> Iterator[tuple[Value, Datum]]:
        """For the first element that is not as wanted."""
        args, index = instruction.args, next((n for n, each in enumerate(wanted) if each != result[n]), 0)

        def changed(position: int, at: int, new: Datum) -> tuple[Value, Datum]:
            return args[position], [new if n == at else old for n, old in enumerate(operands[position])]

        if None in operands or instruction not in self._trials.interpreter.pure or not isinstance(wanted[index], int):
            return
        if instruction.op == "shufflevector":
            if isinstance(source := operands[2][index], int):
                yield changed(*divmod(source, len(operands[0])), wanted[index])
        elif instruction.op == "select" and not isinstance(args[0].type, VectorType):
            yield from ((arg, wanted) for arg in args[1:] if self._item.frames[instruction.function][arg] is result)
        elif all(isinstance(arg.type, VectorType) and arg.type.count == len(result) for arg in args):
            meaning, own = self._trials.interpreter.pure[instruction], [each[index] for each in operands]
            for position, arg in enumerate(args):
                best = not isinstance(arg, Constant) and self._best(
                    instruction, position, own, wanted[index], lambda *each: meaning(*([one] for one in each))[0]
                )
                if best:
                    yield changed(position, index, self._random.choice(best))

    def _best(
        self, instruction: Instruction, position: int, operands: list[Datum], wanted: int, meaning: Meaning
    ) -> list[int]:
        """The values of one scalar operand that bring the result nearest to the wanted one."""
        type, result_type = instruction.args[position].type.scalar, instruction.type.scalar
        exact = [unrank(each.format, each.low) if isinstance(each, Range) else each for each in operands]
        if not all(isinstance(each, int) for each in exact) or not isinstance(type, IntType | FloatType | PointerType):
            return []
        numbers = [self._number(arg.type.scalar, each) for arg, each in zip(instruction.args, exact, strict=True)]
        others = numbers[:position] + numbers[position + 1 :]
        by_distance: dict[float, list[int]] = {}
        for bits in self._guesses(type, self._number(result_type, wanted), numbers[position], others):
            with suppress(UndefinedBehaviour):
                result = meaning(*exact[:position], bits, *exact[position + 1 :])
                by_distance.setdefault(self._distance(result_type, result, wanted), []).append(bits)
        least = min(by_distance, default=math.inf)
        if least < self._distance(result_type, meaning(*operands), wanted):
            return by_distance[least]
        return [wanted] * (type is result_type)  # as when both operands of an `and` must change

    def _number(self, type: Type, bits: int) -> float:
        return to_python(type, bits) if isinstance(type, FloatType) else signed(self._layout.size_in_bits(type), bits)

    def _distance(self, type: Type, result: Datum, wanted: int) -> float:
        if isinstance(result, Range):
            result = unrank(result.format, result.low) if result.low <= result.high else result.format.sign_bit - 1
        if not isinstance(result, int):
            return math.inf
        if not isinstance(type, FloatType):
            return abs(self._number(type, result) - self._number(type, wanted))
        return 0 if is_nan(type, result) and is_nan(type, wanted) else abs(rank(type, result) - rank(type, wanted))

    def _guesses(self, type: Type, wanted: float, own: float, others: Sequence[float]) -> list[int]:
        numbers = [wanted, -wanted, 0, 1]
        for other in others:
            step = self._random.randrange(2, 20)
            numbers += [other, other + 1, other - 1, other + step, other - step, wanted - other, wanted + other]
            numbers += [other - wanted, wanted * other]
            if isinstance(wanted, int) and isinstance(other, int) and isinstance(own, int):
                numbers += [wanted ^ other, own & ~other | wanted, wanted << other % 64, wanted >> other % 64]
                numbers += [wanted % (1 << 32) // other] if other > 0 else []
                numbers += [wanted // other, -(-wanted // other), own - own % other + wanted] if other else []
                numbers += [wanted * pow(other, -1, 1 << 64)] if other % 2 and len(others) == 1 else []
            elif other:
                numbers += [other * 2, other / 2, wanted / other, (wanted - others[-1]) / other]
                numbers += [wanted - others[0] * others[-1], other / wanted if wanted else 0]
        if isinstance(type, FloatType):
            numbers += [wanted * wanted, math.log2(wanted) if wanted > 0 else 0, 1 / wanted if wanted else 0]
            bounded = (float(max(-1e300, min(each, 1e300))) if isinstance(each, int) else each for each in numbers)
            return [*{from_python(type, each) for each in (*bounded, math.inf, -math.inf, math.nan)}]
        mask = (1 << self._layout.size_in_bits(type)) - 1
        return sorted({int(each) & mask for each in numbers if isinstance(each, int) or math.isfinite(each)})

    def _is_input(self, type: Type, wanted: Datum) -> bool:
        if isinstance(wanted, list | tuple):
            return all(self._is_input(type.scalar, each) for each in wanted)
        is_pointer = isinstance(type, PointerType)
        return isinstance(wanted, int) and (isinstance(type, IntType | FloatType) or (is_pointer and not wanted))

    def _with_argument(self, argument: Argument, wanted: Datum) -> Scenario | None:
        if not (self._is_input(argument.type, wanted) and self._trials.may_pass(argument, wanted)):
            return None
        scenario, own, shared = self._scenario, list(self._item.arguments), list(self._scenario.arguments)
        (own if shared[argument.index] is None else shared)[argument.index] = wanted
        return replace(scenario, arguments=shared, own_arguments={**scenario.own_arguments, self._item.index: own})

    def _with_texel(self, load: Instruction, wanted: Datum, last: int) -> Scenario:
        """Each channel is an access of its own."""
        places = sorted({at for each, at, _ in self._item.accesses if each is load and at and at >> 4 == last >> 4})
        codec, memory = Codec(load.type.scalar, self._layout), dict(self._scenario.memory)
        for place, value in zip(places, [wanted] if isinstance(wanted, int) else wanted, strict=False):
            memory.update(enumerate(codec.encode(value, as_input=True), place))
        return replace(self._scenario, memory=memory)

    def _with_memory(self, load: Instruction, wanted: Datum) -> Scenario | None:
        accesses = self._item.accesses
        last = max(position for position, access in enumerate(accesses) if access.instruction is load)
        address = accesses[last].address
        for store, place, _ in reversed(accesses[:last]):
            if place == address and store.op == "store":
                return self.want(store.function, store.args[0], wanted) if store.args[0].type is load.type else None
        if address is None or isinstance(load.type, StructType) or not self._is_input(load.type, wanted):
            return None
        if load.op.startswith("amdgcn_image"):
            return self._with_texel(load, wanted, address)
        cells, period = list(Codec(load.type, self._layout).encode(wanted, as_input=True)), self._item.world.fill_period
        if address >= LDS_VARIABLES:
            return replace(self._scenario, lds_fill=(cells * period)[:period])
        if address >= HIDDEN or address in self._trials.fixed_memory(self._scenario):
            return None
        return replace(self._scenario, memory={**self._scenario.memory, **dict(enumerate(cells, address))})
