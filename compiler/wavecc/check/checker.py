"""Checks assembly against the IR that it was compiled from, by running both."""

from collections.abc import Iterator
from dataclasses import replace

from wavecc.abi.convention import KERNELS, SHADERS
from wavecc.abi.spaces import CONSTANT_32BIT
from wavecc.check.harness.base import Harness
from wavecc.check.harness.callable import CallableHarness
from wavecc.check.harness.kernel import KernelHarness
from wavecc.check.harness.shader import ShaderHarness
from wavecc.check.outcome import Comparison, Mismatch, Verdict
from wavecc.check.replay import replay
from wavecc.check.trials import Trials
from wavecc.emulator.machine import Machine
from wavecc.emulator.program import Program
from wavecc.errors import CompileError
from wavecc.ir.module import Function, Module
from wavecc.isa.processors import Target, function_target
from wavecc.options import Options

# With an effort of 1, checking stops after so many launches, work-items or interpreted operations.
_ENOUGH_TRIALS, _ENOUGH_ITEMS, _ENOUGH_WORK = 24, 160, 8_000
_LEAST_TRIALS = 4
# It tries harder while a block has not run or nothing has been compared, but never beyond these.
_MOST_TRIALS, _MOST_WORK = 100, 400_000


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
        for name, variable in function.module.globals.items():
            if variable.type.address_space == CONSTANT_32BIT:
                self._program.low_variables.add(name.strip('"'))
        if function.calling_convention in KERNELS:
            return KernelHarness(function, self._machines[target])
        harness = ShaderHarness if function.calling_convention in SHADERS else CallableHarness
        return harness(function, self._machines[target], self.options.global_isel)

    def check(self, function: Function, seed: int = 0, effort: float = 1) -> Verdict:
        try:
            trials = Trials(self.harness(function), seed, contracts=self.options.fp_contract == "fast")
            reason = _run_trials(trials, seed, effort)
        except CompileError as error:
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
            replay(trials, trial, seed * 7919 + number * 101, comparison)
            launches, items = launches + 1, items + len(trial.items)
        spent = max(launches / _ENOUGH_TRIALS, items / _ENOUGH_ITEMS, work / _ENOUGH_WORK)
        if trials.unvisited or (comparison.unknown and not comparison.compared):
            spent /= 3
        if (spent >= effort and launches >= _LEAST_TRIALS) or work >= _MOST_WORK * max(effort, 1):
            break
    if not launches:
        return f"on every input that was tried, it {trials.obstacle}"
    return "all of its results are poison or unknown" if comparison.unknown and not comparison.compared else ""
