"""`wavecc check`: compare compiled code on the emulator with the IR interpreter."""

from collections.abc import Sequence

from wavecc.cli import command, options
from wavecc.cli.emulation import EMULATION_OPTIONS, load
from wavecc.cli.options import Option
from wavecc.errors import CompileError

OPTIONS = (
    Option("function", "check only this function; may be repeated", "NAME"),
    Option("seed", "the seed of the inputs; the default is 0", "N"),
    Option("effort", "try N times as many inputs as usual", "N"),
    *EMULATION_OPTIONS,
)


@command("check")
def main(argv: Sequence[str]) -> int:
    arguments = options.parse(argv, OPTIONS, "wavecc check [OPTION...] [FILE.ll]")
    seed, effort = arguments.number("seed", 0), arguments.number("effort", 1)
    if effort < 1:
        raise CompileError("-effort must be at least 1")
    functions, checker, failures = load(arguments)
    from wavecc.check.outcome import Verdict

    statuses = set()
    for function in functions:
        if function.name in failures:
            verdict = Verdict("skipped", function.name, f"it does not compile: {failures[function.name]}")
        else:
            verdict = checker.check(function, seed, effort)
        print(verdict)
        statuses.add(verdict.status)
    return int("wrong" in statuses or statuses <= {"skipped"} or any(each.name in failures for each in functions))
