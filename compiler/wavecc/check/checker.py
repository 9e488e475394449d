"""Checks assembly against the IR that it was compiled from, by running both."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from wavecc.check import dispatch, places
from wavecc.check.encoding import member_values
from wavecc.check.harness import Harness
from wavecc.check.inline_assembly import CommentPlayer
from wavecc.check.memory_check import CheckedMemory
from wavecc.check.outcome import Comparison, Mismatch, Verdict
from wavecc.check.trials import Trial, Trials
from wavecc.check.values import show
from wavecc.check.world import Item
from wavecc.emulator.machine import Machine
from wavecc.emulator.program import Program
from wavecc.emulator.wave import Fault, Trap, Wave
from wavecc.errors import UnsupportedError
from wavecc.ir.integers import DIVISIONS
from wavecc.ir.module import Function, Module
from wavecc.ir.types import FLOAT
from wavecc.isa.processors import Target, function_target
from wavecc.options import Options

# With an effort of 1, checking stops after so many launches, work-items or interpreted operations.
_ENOUGH_TRIALS, _ENOUGH_ITEMS, _ENOUGH_WORK = 24, 160, 8_000
_LEAST_TRIALS = 4
# It tries harder while a block has not run or nothing has been compared, but never beyond these.
_MOST_TRIALS, _MOST_WORK = 100, 400_000
DEPENDS_ON_ROUNDING = "its result depends on how v_rcp_f32 rounds, which the ISA leaves open"
_EXPORT_TARGETS = {8: "mrtz", 9: "null", 20: "prim", 21: "dual_src_blend0", 22: "dual_src_blend1"}


class Checker:
    """For the functions of one assembly file. Of `options`, only the target, selector and contraction matter."""

    def __init__(self, assembly: str, options: Options) -> None:
        self.options = options
        self._program = Program(assembly)
        self._machines: dict[Target, Machine] = {}

    def harness(self, function: Function) -> Harness:
        attributes = function.attributes
        target = function_target(self.options.target, {name: attributes[name] for name in attributes})
        if target.generation >= 11:  # whatever the flags say, the hardware runs instructions on half registers
            target = replace(target, features=target.features | {"real-true16"})
        if target not in self._machines:
            self._machines[target] = Machine(self._program, target)
        return Harness(function, self._machines[target], self.options.global_isel)

    def check(self, function: Function, seed: int = 0, effort: float = 1) -> Verdict:
        try:
            trials = Trials(self.harness(function), seed, contracts=self.options.fp_contract == "fast")
            reason = _run_trials(trials, seed, effort)
        except UnsupportedError as error:
            return Verdict("skipped", function.name, str(error))
        except Mismatch as mismatch:
            return Verdict("wrong", function.name, str(mismatch))
        return Verdict("skipped" if reason else "ok", function.name, reason)


def check_module(
    module: Module, assembly: str, options: Options, seed: int = 0, effort: float = 1
) -> Iterator[Verdict]:
    """A verdict for each function. `module` must be as it was read: compiling rewrites one."""
    checker = Checker(assembly, options)
    return (checker.check(function, seed, effort) for function in module.definitions)


def _run_trials(trials: Trials, seed: int, effort: float) -> str:
    """Gives the reason if nothing could be checked."""
    comparison, launches, items, work = Comparison(), 0, 0, 0
    for number in range(int(_MOST_TRIALS * max(effort, 1))):
        trial = trials.draw(number)
        work += trial.work
        if trial.items:
            _judge(trials, trial, seed * 7919 + number * 101, comparison)
            launches, items = launches + 1, items + len(trial.items)
        spent = max(launches / _ENOUGH_TRIALS, items / _ENOUGH_ITEMS, work / _ENOUGH_WORK)
        if trials.unvisited or (comparison.unknown and not comparison.compared):
            spent /= 3
        if (spent >= effort and launches >= _LEAST_TRIALS) or work >= _MOST_WORK * max(effort, 1):
            break
    if not launches:
        return f"on every input that was tried, it {trials.obstacle}"
    return "all of its results are poison or unknown" if comparison.unknown and not comparison.compared else ""


def _judge(trials: Trials, trial: Trial, seed: int, comparison: Comparison) -> None:
    try:
        _emulate(trials, trial, seed, comparison, truncates_reciprocals=False)
    except Mismatch as mismatch:
        if any(instruction.op in DIVISIONS for instruction in trials.function.instructions()):
            with suppress(Mismatch):
                _emulate(trials, trial, seed, comparison, truncates_reciprocals=True)
                raise UnsupportedError(f"{DEPENDS_ON_ROUNDING}; to nearest, {mismatch}") from None
        raise


def _emulate(trials: Trials, trial: Trial, seed: int, comparison: Comparison, truncates_reciprocals: bool) -> None:
    harness, program = trials.harness, trials.harness.machine.program
    memory = CheckedMemory(trial.world, seed, 0 if harness.is_callable else _stack_size(harness))
    for name, (address, _) in trials.variables.items():
        memory.preset(address, program.data(name.strip('"')) or b"")
    started = harness.start(trial.world, trial.items, memory)
    for wave, _ in started:
        wave.truncates_reciprocals = truncates_reciprocals
    culprit = trial.items[0]
    player = started[0][0].on_comment = CommentPlayer(culprit, harness.layout, comparison)
    try:
        harness.run(started, budget=50_000 + 40 * trial.work + len(program.lines))
        for wave, items in started:
            for culprit in items:
                _compare_results(harness, wave, culprit, culprit is items[0], comparison)
                memory.written.difference_update(harness.large_result(culprit))
        if player.remaining:
            raise Mismatch("inline assembly that the IR runs is not reached")
        culprit = trial.items[0]
        memory.compare(comparison)
    except (Fault, Mismatch) as error:
        if isinstance(error, Trap) and harness.is_callable and trial.world.local_start:
            raise UnsupportedError("it traps, since only a kernel can allocate the LDS that it uses") from None
        if isinstance(error, Mismatch) and error.address is not None:
            culprit = next((item for item in trial.items if error.address in item.written), culprit)
        raise Mismatch(f"{_describe(harness.function, culprit, len(trial.items))}: {error}") from None


def _stack_size(harness: Harness) -> int:
    """The private bytes that an entry point may use. A size of 0 is told as 1, which holds nothing aligned."""
    if harness.entry.descriptor.get("uses_dynamic_stack", "0") != "0":
        return places.CALLERS_OBJECTS
    return max(dispatch.setting(harness.entry, "private_segment_fixed_size", places.CALLERS_OBJECTS), 1)


def _compare_results(harness: Harness, wave: Wave, item: Item, is_first: bool, comparison: Comparison) -> None:
    if item.result is not None:
        expected = list(member_values(harness.function.return_type, item.result))
        for index, ((type, elements), bits) in enumerate(
            zip(expected, harness.result(wave, item, is_first), strict=True)
        ):
            if bits is not None:
                what = f"member {index} of the result" if len(expected) > 1 else "the result"
                comparison.elements(what, type, harness.layout.size_in_bits(type), elements, bits)
        if isinstance(item.result, int):
            harness.check_extension(wave, item)
    exports = {_export_name(target): values for target, values in item.exports.items()}
    for lane, name in wave.exports:
        if lane == item.lane and name not in exports:
            raise Mismatch(f"it exports to {name}, but the IR does not")
    for name, values in exports.items():
        for channel, (value, bits) in enumerate(
            zip(values, wave.exports.get((item.lane, name), [None] * 4), strict=True)
        ):
            if (value is None) != (bits is None):
                raise Mismatch(f"channel {channel} of {name} is {'not ' * (bits is None)}exported, unlike in the IR")
            if value is not None and bits is not None:
                comparison.elements(f"channel {channel} of {name}", FLOAT, 32, [value], bits)


def _export_name(target: int) -> str:
    kind, first = ("param", 32) if target >= 32 else ("pos", 12) if target >= 12 else ("mrt", 0)
    return _EXPORT_TARGETS.get(target, f"{kind}{target - first}")


def _describe(function: Function, item: Item, count: int) -> str:
    pairs = zip(function.arguments, item.arguments, strict=True)
    shown = [f"%{argument.name or argument.index} = {show(value)}" for argument, value in pairs if argument.uses]
    loaded = f", loading {show(item.loaded[:8])}" if item.loaded else ""
    return f"with {', '.join(shown) or 'no arguments'}{loaded} (work-item {item.index}, one of {count})"
