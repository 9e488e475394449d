"""Repeats an interpreted trial on the emulator, and compares all that can be seen of the two."""

from contextlib import suppress

from wavecc.abi.names import symbol_name
from wavecc.check.calls import CallPlayer
from wavecc.check.harness.base import Harness, Started
from wavecc.check.harness.callable import CallableHarness
from wavecc.check.harness.registers import RegisterHarness
from wavecc.check.inline_assembly import CommentPlayer
from wavecc.check.interpreter.encoding import member_values
from wavecc.check.interpreter.values import show
from wavecc.check.interpreter.world import Item
from wavecc.check.memory_check import CheckedMemory
from wavecc.check.ordering import check_ordering
from wavecc.check.outcome import Mismatch, compare_elements
from wavecc.check.trace import Trace
from wavecc.check.trials import Trial, Trials
from wavecc.emulator.hardware_registers import read_register
from wavecc.emulator.wave import Fault, StrayJump, Trap, Wave
from wavecc.errors import UnsupportedError
from wavecc.ir.module import Function
from wavecc.ir.types import FLOAT, I32

_UNNAMED = "invalid_target_"  # how llc prints a number that the processor has no name for
_EXPORT_TARGETS = {8: "mrtz", 9: "null", 20: "prim", 21: "dual_src_blend0", 22: "dual_src_blend1"}


def replay(trials: Trials, trial: Trial, seed: int) -> None:
    """Raises `Mismatch` if the code is wrong. `seed` varies what undefined registers and memory hold."""
    run = _Replay(trials, trial, seed)
    try:
        run.run()
    except (Fault, Mismatch) as error:
        _excuse(trials, run.started, error)
        raise _explained(trials, trial, seed, run.culprit, error) from None


def _explained(trials: Trials, trial: Trial, seed: int, culprit: Item, error: Exception) -> Mismatch:
    """Runs the launch again, to follow the work-item that went wrong."""
    address, register = (error.address, error.register) if isinstance(error, Mismatch) else (None, None)
    again = _Replay(trials, trial, seed)
    if address is not None:
        stores = (
            wave.first_item + lane
            for wave, _ in again.ended()
            for store in reversed(wave.waits.history)
            for lane, start in zip(store.lanes, store.addresses, strict=True)
            if "store" in store.instruction.opcode.traits and start <= address < start + store.size
        )
        writer, again = next(stores, None), _Replay(trials, trial, seed)
        suspects = [
            item for item in trial.items if item.index == writer or (writer is None and address in item.written)
        ]
        culprit = next(iter(suspects), culprit)
    wave = next(wave for wave, items in again.started if culprit in items)
    trace = wave.on_step = Trace(trials.harness.machine, wave, culprit.lane)
    again.ended()
    message = f"{_describe(trials.function, culprit, len(trial.items))}: {error}"
    lines = list(trace.lines())
    # MIR has no assembly lines to name, but for those of the functions that it calls.
    if len(lines) == wave.executed and (address is not None or register is not None):
        message += (
            f"; {trace.origin_of_register(register) if register is not None else trace.origin_of_byte(address or 0)}"
        )
    return Mismatch(message, trace=lines)


class _Replay:
    def __init__(self, trials: Trials, trial: Trial, seed: int) -> None:
        self._trial, self._harness, program = trial, trials.harness, trials.harness.machine.program
        self._memory = CheckedMemory(trial.world, trial.items, seed, self._harness.own_stack, trials.own_lds)
        for name, (address, _) in trials.variables.items():
            self._memory.preset(address, program.data(symbol_name(name)) or b"")
        for name, data in program.tables.items():
            self._memory.preset(program.address_of(name), data)
        if seed % 2:
            self._memory.contend()
        # A missing barrier shows when the wave that reads runs first.
        self.started = self._harness.start(trial.world, trial.items, self._memory)[:: -1 if seed & 2 else 1]
        self.culprit = trial.items[0]
        self._comments = CommentPlayer(self.culprit, self._harness.layout)
        if (self.culprit.comments or self.culprit.definitions) and not program.keeps_comments:
            raise UnsupportedError("its inline assembly is a comment, which a code object does not keep")
        self._calls = [CallPlayer(self._harness, items) for _, items in self.started]
        for (wave, _), player in zip(self.started, self._calls, strict=True):
            wave.on_comment, wave.on_call = self._comments, player
        self._budget = 50_000 + 40 * trial.work + len(program.lines)

    def ended(self) -> Started:
        with suppress(Fault, Mismatch):
            self.run()
        return self.started

    def run(self) -> None:
        harness = self._harness
        harness.run(self.started, self._budget)
        for wave, items in self.started:
            survivors = [item for item in items if not item.is_killed]
            for self.culprit in items:
                _compare_fate(wave, self.culprit)
                if not self.culprit.is_killed:
                    _compare_result(harness, wave, self.culprit, self.culprit is survivors[0])
                _compare_exports(wave, self.culprit)
                for number, value in self.culprit.hardware_registers.items():
                    compare_elements(f"hardware register {number}", I32, 32, [value], read_register(wave, number))
        self.culprit = self._trial.items[0]
        if self._comments.remaining:
            raise Mismatch("inline assembly that the IR runs is not reached")
        for player in self._calls:
            player.finish()
        self._memory.compare()
        for wave, items in self.started:
            self.culprit = max(items, key=lambda item: len(item.accesses))
            check_ordering(harness, wave, self.culprit)


def _excuse(trials: Trials, started: Started, fault: Exception) -> None:
    """Raises `UnsupportedError` if the fault only shows that the code cannot run on its own."""
    # Without a trap handler, a trap is the end of the program.
    traps = isinstance(fault, Trap) or any(wave.state == "ended" for wave, _ in started)
    if traps and isinstance(trials.harness, CallableHarness) and trials.own_lds:
        raise UnsupportedError("it traps, since only a kernel can allocate the LDS that it uses")
    program = trials.harness.machine.program
    # llc's functions find their LDS in a table, by a number that a kernel passes.
    if isinstance(trials.harness, CallableHarness) and trials.own_lds and any("lds" in name for name in program.tables):
        raise UnsupportedError("only a kernel can say where its LDS is")
    for called in set(program.symbols("llvm.")) - program.tables.keys():
        if isinstance(fault, StrayJump):
            raise UnsupportedError(f"the compiler does not know @{called}, and calls it")
    for callee in trials.interpreter.functions:
        if isinstance(fault, StrayJump) and not program.entry(symbol_name(callee.name)):
            raise UnsupportedError(f"it calls @{callee.name}, which the assembly does not have")


def _compare_fate(wave: Wave, item: Item) -> None:
    """An epilog runs for the lanes that are on when the shader falls through to it."""
    if wave.state == "fell through" and item.is_killed == bool(wave.exec >> item.lane & 1):
        raise Mismatch(f"the work-item is {'killed, but still' if item.is_killed else 'alive, but not'} on at the end")


def _compare_result(harness: Harness, wave: Wave, item: Item, is_first: bool) -> None:
    expected = list(member_values(harness.function.return_type, item.result))
    for index, bits in enumerate(harness.result(wave, item, is_first)):
        type, elements = expected[index]
        if bits is not None:
            what = f"member {index} of the result" if len(expected) > 1 else "the result"
            try:
                compare_elements(what, type, harness.layout.size_in_bits(type), elements, bits)
            except Mismatch as mismatch:
                assert isinstance(harness, RegisterHarness)
                parts = [
                    part for part in harness.result_parts or () if part.member == index and part.start <= mismatch.bit
                ]
                raise Mismatch(str(mismatch), register=parts[-1].register if parts else None) from None


def _compare_exports(wave: Wave, item: Item) -> None:
    expected = {_export_name(target): values for target, values in item.exports.items()}
    actual = {
        _export_name(int(name.removeprefix(_UNNAMED))) if name.startswith(_UNNAMED) else name: channels
        for name, channels in wave.exports.get(item.lane, {}).items()
    }
    if differing := sorted(expected.keys() ^ actual.keys()):
        raise Mismatch(f"only the {'IR' if differing[0] in expected else 'code'} exports to {differing[0]}")
    for name, values in expected.items():
        for channel, (value, bits) in enumerate(zip(values, actual[name], strict=True)):
            if (value is None) != (bits is None):
                raise Mismatch(f"channel {channel} of {name} is {'not ' * (bits is None)}exported, unlike in the IR")
            if value is not None and bits is not None:
                compare_elements(f"channel {channel} of {name}", FLOAT, 32, [value], bits)


def _export_name(target: int) -> str:
    kind, first = ("param", 32) if target >= 32 else ("pos", 12) if target >= 12 else ("mrt", 0)
    return _EXPORT_TARGETS.get(target, f"{kind}{target - first}")


def _describe(function: Function, item: Item, count: int) -> str:
    pairs = zip(function.arguments, item.arguments, strict=True)
    shown = [f"%{argument.name or argument.index} = {show(value)}" for argument, value in pairs if argument.uses]
    loaded = f", loading {show(item.loaded[:8])}" if item.loaded else ""
    return f"with {', '.join(shown) or 'no arguments'}{loaded} (work-item {item.index}, one of {count})"
