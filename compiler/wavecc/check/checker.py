"""Checks assembly against the IR that it was compiled from, by running both."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from wavecc.abi.convention import KERNELS, SHADERS
from wavecc.abi.names import symbol_name
from wavecc.abi.spaces import CONSTANT_32BIT, LOCAL
from wavecc.check.coverage import Coverage
from wavecc.check.harness.base import Harness
from wavecc.check.harness.callable import CallableHarness
from wavecc.check.harness.kernel import KernelHarness
from wavecc.check.harness.shader import ShaderHarness
from wavecc.check.inline_assembly import comment_registers
from wavecc.check.outcome import Mismatch, Verdict
from wavecc.check.replay import replay
from wavecc.check.scenario import Scenario
from wavecc.check.steering import Steering
from wavecc.check.trials import Trials
from wavecc.emulator.machine import Machine
from wavecc.emulator.program import Program
from wavecc.emulator.wave import Fault
from wavecc.errors import CompileError
from wavecc.ir.layout import align_up
from wavecc.ir.module import Function, Module
from wavecc.isa.processors import Target, function_target
from wavecc.options import Options

# With an effort of 1, checking stops after so many launches, work-items or interpreted operations.
_ENOUGH_TRIALS, _ENOUGH_ITEMS, _ENOUGH_WORK = 24, 160, 8_000
_WORK_EACH = 30  # times its instructions, for a large function
_LARGE = 1500  # instructions, up to which a kernel with loops or bounds gets three times as much
_LEAST_TRIALS, _CASES_OF_A_WAVE = 4, 12
# It goes on while something has not run or had no known value, but never beyond these.
_MOST_TRIALS, _MOST_WORK = 100, 300_000


class Checker:
    """For the functions of one assembly file. Of `options`, only the target, selector and contraction matter."""

    def __init__(self, assembly: str, options: Options) -> None:
        self.options = options
        self._program = Program(assembly)
        self._machines: dict[Target, Machine] = {}
        self._module: Module | None = None

    def _place_variables(self, module: Module) -> None:
        self._module, end = module, 0
        # The compiler places the LDS variables that are defined here, from 0 up.
        for name, variable in sorted(module.globals.items(), key=lambda pair: pair[1].initializer is None):
            if variable.type.address_space == CONSTANT_32BIT:
                self._program.low_variables.add(symbol_name(name))
            elif variable.type.address_space == LOCAL:
                start = self._program.lds_offsets[symbol_name(name)] = align_up(end, max(variable.align, 16))
                end = start + module.layout.alloc_size(variable.value_type)

    def harness(self, function: Function) -> Harness:
        attributes = function.attributes
        target = function_target(self.options.target, dict(attributes))
        if target.generation >= 11:  # whatever the flags say, the hardware runs instructions on half registers
            target = replace(target, features=target.features | {"real-true16"})
        if target not in self._machines:
            self._machines[target] = Machine(self._program, target)
        if function.module is not self._module:
            self._place_variables(function.module)
        convention = function.calling_convention
        harness = (
            KernelHarness if convention in KERNELS else ShaderHarness if convention in SHADERS else CallableHarness
        )
        return harness(function, self._machines[target], self.options.global_isel)

    def check(self, function: Function, seed: int = 0, effort: float = 1, given: Scenario | None = None) -> Verdict:
        """`given` holds the inputs that are not to be drawn."""
        try:
            trials = Trials(self.harness(function), seed, self.options.fp_contract == "fast", given or Scenario())
            verdict = _run_trials(trials, seed, effort)
            if verdict.status != "ok" and trials.is_open:
                trials.assumes, trials.work = True, 0
                # The IR allows other outcomes than the assumed one, so a difference shows nothing.
                with suppress(Mismatch):
                    verdict = min(verdict, _run_trials(trials, seed, effort), key=lambda each: each.status)
            trials.harness.machine.check_hazards(trials.harness.entry.start, comment_registers(function))
        except CompileError as error:
            return Verdict("skipped", function.name, str(error))
        except (Mismatch, Fault) as error:
            return Verdict("wrong", function.name, str(error), getattr(error, "trace", ()))
        return verdict


def check_module(
    module: Module, assembly: str, options: Options, seed: int = 0, effort: float = 1
) -> Iterator[Verdict]:
    """A verdict for each function. `module` must be as it was read: compiling rewrites one."""
    checker = Checker(assembly, options)
    return (checker.check(function, seed, effort) for function in module.definitions)


def _run_trials(trials: Trials, seed: int, effort: float) -> Verdict:
    coverage = Coverage(trials.function)
    steering, launches, items, drawn = Steering(trials, coverage), 0, 0, 0
    scale, most_work = max(effort, 1), _MOST_WORK * (5 if trials.needs_whole_waves else 1)
    for number in range(int(scale * (_MOST_TRIALS + 6 * len(coverage.blocks)))):
        enough_work = max(_ENOUGH_WORK, _WORK_EACH * trials.size)
        spent = max(launches / _ENOUGH_TRIALS, items / _ENOUGH_ITEMS, trials.work / enough_work) / effort
        spent /= 3 if trials.is_gentle and trials.size < _LARGE else 1 + trials.inputs.divides
        is_complete = not coverage.unvisited and not coverage.unshown
        is_done = launches >= _LEAST_TRIALS and spent >= (1 if is_complete else 4)
        goals = steering.open_goals(optional=spent < 6) if drawn >= 2 else []
        is_thin = drawn >= _LEAST_TRIALS and spent < 10 and steering.thin_edges()
        if (is_done and not goals and not is_thin) or trials.work >= scale * (most_work + enough_work):
            break
        if goals and (number % 4 or is_done):
            scenario = steering.attempt(goals)
        elif is_thin and (number % 2 or is_done):
            scenario = steering.variation()
        else:
            scenario, drawn = trials.draw(drawn), drawn + 1
        if scenario:
            trial = trials.interpret(scenario)
            if trial.items:
                replay(trials, trial, seed * 7919 + launches * 101)
                coverage.add(trial.items)
                # Lanes that work together need more launches, to be tried with more sets of them off.
                cases = min(len(trial.items), _CASES_OF_A_WAVE) if trials.interpreter.across_lanes else len(trial.items)
                launches, items = launches + 1, items + cases
            steering.learn(trial)
    name = trials.function.name
    if not launches:
        return Verdict("skipped", name, f"on every input that was tried, it {trials.obstacle}")
    if coverage.shows_nothing:
        return Verdict("skipped", name, "all of its results are poison or unknown")
    return Verdict("partial" if (gaps := coverage.gaps()) else "ok", name, gaps)
