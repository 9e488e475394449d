"""`wavecc run`: execute one function on the emulator."""

import json
import sys
from collections.abc import Sequence

from wavecc.cli import command, options
from wavecc.cli.emulation import EMULATION_OPTIONS, given_values, launch_size, load
from wavecc.cli.options import Option
from wavecc.errors import CompileError
from wavecc.ir.types import VOID

OPTIONS = (
    Option("function", "the function to run, if the file has several", "NAME"),
    Option("stats", "print the executed instructions and modelled cycles to standard error"),
    *EMULATION_OPTIONS,
)


@command("run")
def main(argv: Sequence[str]) -> int:
    arguments = options.parse(argv, OPTIONS, "wavecc run [OPTION...] FILE.ll --function NAME --args JSON")
    values = given_values(arguments)
    shape, counts = launch_size(arguments, "workgroup-size", 1), launch_size(arguments, "workgroups", 1)
    functions, checker, failures = load(arguments, options.read_input(arguments))
    if len(functions) != 1:
        raise CompileError("name one function with -function")
    (function,) = functions
    if function.name in failures:
        raise CompileError(f"in function @{function.name}: {failures[function.name]}")
    from wavecc.check.runner import run_function

    run = run_function(checker.harness(function), values, shape, counts, arguments.switch("stats"))
    print(json.dumps(run.buffers if function.return_type is VOID and run.buffers else run.result))
    if arguments.switch("stats"):
        print(f"{run.executed} instructions executed, {run.cycles} cycles modelled", file=sys.stderr)
    return 0
