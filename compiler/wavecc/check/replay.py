"""Repeats an interpreted trial on the emulator, and compares all that can be seen of the two."""

from contextlib import suppress

from wavecc.check.harness.base import Harness
from wavecc.check.harness.callable import CallableHarness
from wavecc.check.inline_assembly import CommentPlayer
from wavecc.check.interpreter.encoding import member_values
from wavecc.check.interpreter.values import show
from wavecc.check.interpreter.world import Item
from wavecc.check.memory_check import CheckedMemory
from wavecc.check.outcome import Comparison, Mismatch
from wavecc.check.trials import Trial, Trials
from wavecc.emulator.wave import Fault, StrayJump, Trap, Wave
from wavecc.errors import UnsupportedError
from wavecc.ir.integers import DIVISIONS
from wavecc.ir.module import Function
from wavecc.ir.types import FLOAT

_DEPENDS_ON_ROUNDING = "its result depends on how v_rcp_f32 rounds, which the ISA leaves open"
_EXPORT_TARGETS = {8: "mrtz", 9: "null", 20: "prim", 21: "dual_src_blend0", 22: "dual_src_blend1"}


def replay(trials: Trials, trial: Trial, seed: int, comparison: Comparison) -> None:
    """Raises `Mismatch` if the code is wrong. `seed` varies what undefined registers and memory hold."""
    try:
        _emulate(trials, trial, seed, comparison, truncates_reciprocals=False)
    except Mismatch as mismatch:
        if any(instruction.op in DIVISIONS for instruction in trials.function.instructions()):
            with suppress(Mismatch):
                _emulate(trials, trial, seed, comparison, truncates_reciprocals=True)
                raise UnsupportedError(f"{_DEPENDS_ON_ROUNDING}; to nearest, {mismatch}") from None
        raise


def _emulate(trials: Trials, trial: Trial, seed: int, comparison: Comparison, truncates_reciprocals: bool) -> None:
    harness, program = trials.harness, trials.harness.machine.program
    memory = CheckedMemory(trial.world, seed, harness.own_stack, trials.own_lds)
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
                _compare_result(harness, wave, culprit, culprit is items[0], comparison)
                _compare_exports(wave, culprit, comparison)
        if player.remaining:
            raise Mismatch("inline assembly that the IR runs is not reached")
        culprit = trial.items[0]
        memory.compare(comparison)
    except (Fault, Mismatch) as error:
        if isinstance(error, Fault):
            _excuse(trials, error)
        if isinstance(error, Mismatch) and error.address is not None:
            culprit = next((item for item in trial.items if error.address in item.written), culprit)
        raise Mismatch(f"{_describe(harness.function, culprit, len(trial.items))}: {error}") from None


def _excuse(trials: Trials, fault: Fault) -> None:
    """Raises `UnsupportedError` if the fault only shows that the code cannot run on its own."""
    if isinstance(fault, Trap) and isinstance(trials.harness, CallableHarness) and trials.own_lds:
        raise UnsupportedError("it traps, since only a kernel can allocate the LDS that it uses")
    for callee in trials.interpreter.functions:
        if isinstance(fault, StrayJump) and not trials.harness.machine.program.entry(callee.name.strip('"')):
            raise UnsupportedError(f"it calls @{callee.name}, which the assembly does not have")


def _compare_result(harness: Harness, wave: Wave, item: Item, is_first: bool, comparison: Comparison) -> None:
    expected = list(member_values(harness.function.return_type, item.result))
    for index, bits in enumerate(harness.result(wave, item, is_first)):
        type, elements = expected[index]
        if bits is not None:
            what = f"member {index} of the result" if len(expected) > 1 else "the result"
            comparison.elements(what, type, harness.layout.size_in_bits(type), elements, bits)


def _compare_exports(wave: Wave, item: Item, comparison: Comparison) -> None:
    expected = {_export_name(target): values for target, values in item.exports.items()}
    actual = wave.exports.get(item.lane, {})
    if differing := sorted(expected.keys() ^ actual.keys()):
        raise Mismatch(f"only the {'IR' if differing[0] in expected else 'code'} exports to {differing[0]}")
    for name, values in expected.items():
        for channel, (value, bits) in enumerate(zip(values, actual[name], strict=True)):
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
