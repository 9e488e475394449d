"""`wavecc check`: compare compiled code on the emulator with the IR interpreter."""

import gc
import shlex
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from wavecc.cli import command, options
from wavecc.cli.emulation import EMULATION_OPTIONS, NOT_COMPILED, given_values, launch_size, load, spelled
from wavecc.cli.llc import parse_options
from wavecc.cli.options import Arguments, Option
from wavecc.cli.stage_options import STAGE_OPTIONS, chosen_stages, read_ir_or_mir
from wavecc.errors import CompileError

if TYPE_CHECKING:
    from wavecc.check.outcome import Verdict

SAMPLING_OPTIONS = (
    Option("seed", "the seed of the inputs; the default is 0", "N"),
    Option("effort", "try N times as many inputs as usual", "N"),
    Option("prove", "also show with z3 that the code is right for all inputs, where it has no loop"),
)
_FUNCTION = Option("function", "check only this function; may be repeated", "NAME")
_TRACE = Option("trace", "after a wrong function, print each instruction that its work-item ran")
_RUN_LINE_OPTIONS = (
    Option("run-lines", "check llc's code for each test or folder of tests, under the flags of its RUN lines"),
    Option("baseline", "with -run-lines: the functions in FILE are known to be wrong", "FILE"),
    Option("write-baseline", "record the wrong functions in that file"),
    Option("jobs", "with -run-lines: check N at once; the default is one for each core", "N"),
)
OPTIONS = (
    _FUNCTION,
    Option("strict", "fail if any function is partial or skipped"),
    _TRACE,
    *SAMPLING_OPTIONS,
    *_RUN_LINE_OPTIONS,
    *STAGE_OPTIONS,
    *EMULATION_OPTIONS,
)
_ONLY_FOR_ASSEMBLY = ("asm", "llc", "llc-flag", "prove", "trace", "args", "workgroup-size", "workgroups")
_USAGE = "wavecc check [OPTION...] [FILE.ll | FILE.mir]\n       wavecc check --run-lines [OPTION...] TEST..."


def _with_replay(verdict: "Verdict", arguments: Arguments) -> "Verdict":
    if arguments.switch("trace"):
        return verdict
    flags = spelled(arguments, (*SAMPLING_OPTIONS, *EMULATION_OPTIONS))
    replay = shlex.join(["wavecc", "check", *arguments.inputs, *flags, f"--function={verdict.function}", "--trace"])
    return verdict._replace(reason=verdict.reason + f"; replay: {replay}" * bool(verdict.trace), trace=())


def verdicts(argv: Sequence[str]) -> Iterator["Verdict"]:
    """For a command line that names one file."""
    arguments = options.parse(argv, OPTIONS, _USAGE)
    seed, effort = arguments.number("seed", 0), arguments.number("effort", 1)
    if effort < 1:
        raise CompileError("-effort must be at least 1")
    given = (
        given_values(arguments),
        launch_size(arguments, "workgroup-size", 0),
        launch_size(arguments, "workgroups", 0),
    )
    module, file = read_ir_or_mir(arguments)
    if stages := chosen_stages(arguments, file):
        if misplaced := [name for name in _ONLY_FOR_ASSEMBLY if name in arguments]:
            raise CompileError(f"-{misplaced[0]} is not for MIR")
        from wavecc.cli.check_stages import stage_verdicts

        names = [name.removeprefix("@").strip('"') for name in arguments.values("function")]
        yield from stage_verdicts(module, file, names, parse_options(arguments, module), stages, seed, effort)
        return
    functions, checker, failures = load(arguments, module)
    if "args" in arguments and len(functions) != 1:
        raise CompileError("-args is for one function: name it with -function")
    from wavecc.check.outcome import Verdict
    from wavecc.check.runner import given_scenario

    is_given = any(name in arguments for name in ("args", "workgroup-size", "workgroups"))
    if is_given and arguments.switch("prove"):
        raise CompileError("-prove is about all inputs, so it takes no -args, -workgroup-size or -workgroups")
    for function in functions:
        gc.collect(0)  # the command runs without automatic collections, and each function leaves cycles behind
        if function.name in failures:
            yield Verdict("skipped", function.name, f"{NOT_COMPILED}: {failures[function.name]}")
        elif arguments.switch("prove"):
            from wavecc.check.proofs.verdicts import prove_function

            yield _with_replay(prove_function(checker, function, seed, effort), arguments)
        else:
            scenario = given_scenario(checker.harness(function), *given) if is_given else None
            verdict = checker.check(function, seed, effort, scenario)
            if verdict.status == "wrong" and not is_given and "asm" not in arguments and "llc" not in arguments:
                from wavecc.cli.check_stages import first_wrong_pass

                reasons = verdict.reason, first_wrong_pass(function, checker.options, seed, effort)
                verdict = verdict._replace(reason="; ".join(filter(None, reasons)))
            yield _with_replay(verdict, arguments)


def _check_tests(arguments: Arguments) -> Counter[str]:
    from wavecc.cli.run_lines import check_run_lines

    if misplaced := [option.name for option in EMULATION_OPTIONS if option.name in arguments and option.name != "llc"]:
        raise CompileError(f"-run-lines takes the flags from each test, so -{misplaced[0]} has no place")
    return check_run_lines(arguments, spelled(arguments, (_FUNCTION, _TRACE, *SAMPLING_OPTIONS)), verdicts)


@command("check")
def main(argv: Sequence[str]) -> int:
    arguments = options.parse(argv, OPTIONS, _USAGE)
    counts: Counter[str] = Counter()
    if arguments.switch("run-lines"):
        counts = _check_tests(arguments)
    elif misplaced := [option.name for option in _RUN_LINE_OPTIONS[1:] if option.name in arguments]:
        raise CompileError(f"-{misplaced[0]} needs -run-lines")
    else:
        for verdict in verdicts(argv):
            print(verdict, *verdict.trace, sep="\n")
            counts["refused" if verdict.reason.startswith(NOT_COMPILED) else verdict.status] += 1
    if counts.keys() <= {"skipped", "refused"}:
        print("wavecc check: error: no function was judged", file=sys.stderr)
        return 1
    failing = ("wrong", "refused", *(("partial", "skipped") if arguments.switch("strict") else ()))
    return int(any(counts[word] for word in failing))
