"""The intrinsics whose result depends on the other lanes of the wave."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache, partial, reduce

from wavecc.analysis.cfg.dominators import depth_first
from wavecc.check.interpreter.encoding import filled
from wavecc.check.interpreter.floats import FloatOperation
from wavecc.check.interpreter.integers import Meaning, integer_meaning
from wavecc.check.interpreter.values import POISON, Datum, Scalar, UndefinedBehaviour, join
from wavecc.emulator import routes
from wavecc.ir import floats
from wavecc.ir.constants import Const, Constant
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import FloatType, IntType
from wavecc.ir.values import NO_FLAGS, Value

# Takes the wave's size and the values of each active lane, and gives the function from a lane to its result.
LaneMeaning = Callable[[int, Mapping[int, Mapping[Value, Datum]]], Callable[[int], Datum]]
_WHOLE_WAVE = ("amdgcn_wwm", "amdgcn_strict_wwm")
# The predicates in the order of their numbers, which for integers start at 32.
_ORDERS = ("eq", "gt", "ge", "lt", "le", "ne")
_FLOAT_TESTS = ("false", *(f"o{each}" for each in _ORDERS), "ord", "uno", *(f"u{each}" for each in _ORDERS), "true")
_INTEGER_TESTS = ("eq", "ne", *(sign + each for sign in "us" for each in _ORDERS[1:5]))


@lru_cache(maxsize=64)
def _feeds_whole_quads(instruction: Instruction) -> bool:
    users, _ = depth_first(instruction, lambda each: list(each.users))
    return any(user.op in ("amdgcn_wqm", "amdgcn_strict_wqm") for user in users)


class _Lanes:
    """One operation's operands, in the lanes that are active."""

    def __init__(
        self, instruction: Instruction, size: int, span: int, frames: Mapping[int, Mapping[Value, Datum]]
    ) -> None:
        self.type, self.size, self.span, self.first = instruction.type, size, span, min(frames)
        self.operands = {lane: [frame[arg] for arg in instruction.args] for lane, frame in frames.items()}
        # Whole-quad mode may turn on the other lanes of these.
        self._widened_quads = {lane // 4 for lane in frames} if _feeds_whole_quads(instruction) else ()
        self.unknown, self.zero = filled(self.type, POISON), filled(self.type, 0)

    def column(self, position: int) -> list[Datum]:
        return [operands[position] for operands in self.operands.values()]

    def uniform(self, position: int) -> Datum:
        """An operand that must be the same in all lanes."""
        first, *others = self.column(position)
        return first if all(other == first for other in others) else POISON

    def read(self, position: int, lane: Scalar | None, otherwise: Datum) -> Datum:
        if lane in self.operands:
            return self.operands[lane][position]
        return self.unknown if isinstance(lane, int) and lane // 4 in self._widened_quads else otherwise

    def mask(self, flags: Sequence[Scalar]) -> Scalar:
        assert isinstance(self.type, IntType)
        by_lane = dict(zip(self.operands, flags, strict=True))
        return join([by_lane.get(lane, 0) for lane in range(self.type.width)], 1)


_Results = Callable[[int], Datum]


def _everywhere(value: Datum) -> _Results:
    return lambda lane: value


def _write_lane(lanes: _Lanes) -> _Results:
    value, chosen = lanes.uniform(0), lanes.uniform(1)
    if not isinstance(chosen, int) or chosen >= lanes.size or value is POISON:
        return _everywhere(lanes.unknown)
    return lambda lane: value if lane == chosen else lanes.operands[lane][2]


def _inverse_ballot(lanes: _Lanes) -> _Results:
    mask = lanes.uniform(0)
    return lambda lane: mask >> lane & 1 if isinstance(mask, int) else POISON


def _vote(lanes: _Lanes) -> _Results:
    def result(lane: int) -> Scalar:
        quad = [lanes.read(0, other, POISON) for other in range(lane & ~3, (lane | 3) + 1)]
        return 1 if 1 in quad else 0 if quad == [0] * 4 else POISON

    return result


def _dpp(has_old: bool, lanes: _Lanes) -> _Results:
    control, rows, banks, reads_zero = lanes.operands[lanes.first][1 + has_old :]

    def result(lane: int) -> Datum:
        old = lanes.operands[lane][0] if has_old else lanes.unknown
        if not routes.dpp_writes(rows, banks, lane):
            return old
        return lanes.read(has_old, routes.dpp(control, lane), lanes.zero if reads_zero else old)

    return result


def _permute_rows(crosses: bool, lanes: _Lanes) -> _Results:
    *_, fetches_inactive, reads_zero = first = lanes.operands[lanes.first]
    selectors = join([lanes.uniform(2), lanes.uniform(3)], 32) if len(first) == 6 else None

    def result(lane: int) -> Datum:
        old, _, own, *_ = lanes.operands[lane]
        if not isinstance(own if selectors is None else selectors, int):
            return lanes.unknown
        selector = selectors >> 4 * (lane % 16) if isinstance(selectors, int) else own
        absent = lanes.unknown if fetches_inactive else lanes.zero if reads_zero else old
        return lanes.read(1, routes.in_row(selector, crosses, lane), absent)

    return result


def _swap_rows(row: int, lanes: _Lanes) -> _Results:
    def result(lane: int) -> Datum:
        first, second, *_ = lanes.operands[lane]
        return (lanes.read(1, lane ^ row, POISON), second) if lane & row else (first, lanes.read(0, lane ^ row, POISON))

    return result


def _gather(fetches_inactive: bool, lanes: _Lanes) -> _Results:
    def result(lane: int) -> Datum:
        address = lanes.operands[lane][0]
        source = routes.addressed(address, lanes.span, lane) if isinstance(address, int) else None
        return (
            lanes.unknown
            if source is None
            else lanes.read(1, source, lanes.unknown if fetches_inactive else lanes.zero)
        )

    return result


def _scatter(lanes: _Lanes) -> _Results:
    if not all(isinstance(address, int) for address in lanes.column(0)):
        return _everywhere(lanes.unknown)
    sent = {routes.addressed(address, lanes.span, lane): value for lane, (address, value) in lanes.operands.items()}
    return lambda lane: sent.get(lane, lanes.zero)


def _routed(route: Callable[[int, int], int], reads_zero: bool, lanes: _Lanes) -> _Results:
    control = lanes.operands[lanes.first][-1]
    return lambda lane: lanes.read(0, route(control, lane), lanes.zero if reads_zero else lanes.unknown)


def _swap_halves(lanes: _Lanes) -> _Results:
    return lambda lane: lanes.read(0, (lane ^ 32) % lanes.size, lanes.unknown)


_MEANINGS: dict[str, Callable[[_Lanes], _Results]] = {
    "readfirstlane": lambda lanes: _everywhere(lanes.operands[lanes.first][0]),
    "readlane": lambda lanes: _everywhere(lanes.read(0, lanes.uniform(1), lanes.unknown)),
    "writelane": _write_lane,
    "ballot": lambda lanes: _everywhere(lanes.mask(lanes.column(0))),
    "inverse_ballot": _inverse_ballot,
    "wqm_vote": _vote,
    "mov_dpp": partial(_dpp, False),
    "update_dpp": partial(_dpp, True),
    "mov_dpp8": partial(_routed, routes.dpp8, True),
    "ds_swizzle": partial(_routed, routes.swizzle, True),
    "permlane64": _swap_halves,
    **{f"permlane{x}16{kind}": partial(_permute_rows, bool(x)) for x in ("", "x") for kind in ("", "_var")},
    **{f"permlane{row}_swap": partial(_swap_rows, row) for row in (16, 32)},
    "ds_bpermute": partial(_gather, False),
    "ds_bpermute_fi_b32": partial(_gather, True),
    "ds_permute": _scatter,
}
# Whether whole-wave mode changes which lanes these see is up to the compiler.
_READ_EXEC = ("readfirstlane", "ballot", "icmp", "fcmp", "wave_reduce")


def _comparison(instruction: Instruction) -> Callable[[_Lanes], _Results] | None:
    type, number = instruction.args[0].type, instruction.args[2].bits if isinstance(instruction.args[2], Const) else -1
    test: Meaning | None = None
    if isinstance(type, FloatType) and 0 <= number < 16:
        rule = partial(floats.compare, f"fcmp_{_FLOAT_TESTS[number]}", type)
        test = FloatOperation(rule, [type] * 2, None, flushed=frozenset([type]), op="fcmp")
    elif isinstance(type, IntType) and 32 <= number < 42:
        test = integer_meaning(f"icmp_{_INTEGER_TESTS[number - 32]}", NO_FLAGS, type.width, 1)
    return test and (lambda lanes: _everywhere(lanes.mask(list(map(test, lanes.column(0), lanes.column(1))))))


def _reduction(name: str, instruction: Instruction) -> Callable[[_Lanes], _Results] | None:
    type = instruction.type
    if not isinstance(type, IntType):
        return None
    step = integer_meaning({"min": "smin", "max": "smax"}.get(name, name), NO_FLAGS, type.width, type.width)
    start = [0] * (name == "sub")
    return step and (lambda lanes: _everywhere(reduce(step, start + lanes.column(0))))


def _in_whole_wave(
    root: Value,
    pure: Mapping[Value, Meaning],
    across: Mapping[Value, LaneMeaning],
    size: int,
    frames: Mapping[int, Mapping[Value, Datum]],
) -> _Results:
    """Computes a value again, with the lanes that are not active too."""

    @cache
    def everywhere(value: Value) -> list[Datum]:
        unknown = filled(value.type, POISON)
        if isinstance(value, Constant):
            return [next(iter(frames.values()))[value]] * size
        if value.op == "amdgcn_set_inactive":
            return [frames[n][value] if n in frames else other for n, other in enumerate(everywhere(value.args[1]))]
        if value.op.removeprefix("amdgcn_").startswith(_READ_EXEC):
            return [unknown] * size
        if value not in pure and value not in across:
            return [frames[lane][value] if lane in frames else unknown for lane in range(size)]
        if value.op in _WHOLE_WAVE:
            return everywhere(value.args[0])
        operands = list(zip(*map(everywhere, value.args), strict=True))
        if value in across:
            result_of = across[value](
                size, {n: dict(zip(value.args, each, strict=True)) for n, each in enumerate(operands)}
            )
            return list(map(result_of, range(size)))
        return [_unless_undefined(pure[value], each, unknown) for each in operands]

    return (lambda lane: frames[lane][root]) if len(frames) == size else everywhere(root).__getitem__


def _unless_undefined(meaning: Meaning, operands: Sequence[Datum], unknown: Datum) -> Datum:
    try:
        return meaning(*operands)
    except UndefinedBehaviour:
        return unknown


def lane_meaning(
    instruction: Instruction, span: int, pure: Mapping[Value, Meaning], across: Mapping[Value, LaneMeaning]
) -> LaneMeaning | None:
    """`span` is how many lanes an LDS permutation reaches. The mappings hold the other instructions' meanings."""
    if instruction.op in _WHOLE_WAVE:
        return partial(_in_whole_wave, instruction.args[0], pure, across)
    name = instruction.op.removeprefix("amdgcn_")
    if name.startswith("wave_reduce_"):
        meaning = _reduction(name.removeprefix("wave_reduce_"), instruction)
    else:
        meaning = _comparison(instruction) if name in ("icmp", "fcmp") else _MEANINGS.get(name)
    return meaning and (lambda size, frames: meaning(_Lanes(instruction, size, span, frames)))
