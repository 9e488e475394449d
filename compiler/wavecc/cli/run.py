"""`wavecc run`: execute one function on the emulator."""

import json
import re
import sys
from collections.abc import Sequence

from wavecc.cli import command, options
from wavecc.cli.emulation import EMULATION_OPTIONS, load
from wavecc.cli.options import Arguments, Option
from wavecc.errors import CompileError
from wavecc.ir.types import VOID

OPTIONS = (
    Option("function", "the function to run, if the file has several", "NAME"),
    Option("args", 'a list of arguments; for a pointer, {"type": "float", "data": [...]}', "JSON"),
    Option("workgroup-size", "the work-items in a work-group; the default is 1", "X[,Y[,Z]]"),
    Option("workgroups", "the work-groups in the grid; the default is 1", "X[,Y[,Z]]"),
    Option("stats", "print the number of executed instructions to standard error"),
    *EMULATION_OPTIONS,
)


def _size(arguments: Arguments, name: str) -> tuple[int, int, int]:
    text = arguments.value(name, "1")
    if not re.fullmatch(r"[1-9][0-9]{0,8}(,[1-9][0-9]{0,8}){0,2}", text):
        raise CompileError(f"-{name} takes one to three positive numbers, not '{text}'")
    x, y, z, *_ = *map(int, text.split(",")), 1, 1
    return x, y, z


@command("run")
def main(argv: Sequence[str]) -> int:
    arguments = options.parse(argv, OPTIONS, "wavecc run [OPTION...] FILE.ll --function NAME --args JSON")
    try:
        values = json.loads(arguments.value("args", "[]"))
    except (ValueError, RecursionError) as error:
        raise CompileError(f"-args is not JSON: {error}") from None
    if not isinstance(values, list):
        raise CompileError("-args must be a JSON list, with one item for each argument")
    shape, counts = _size(arguments, "workgroup-size"), _size(arguments, "workgroups")
    functions, checker, failures = load(arguments)
    if len(functions) != 1:
        raise CompileError("name one function with -function")
    (function,) = functions
    if function.name in failures:
        raise CompileError(f"in function @{function.name}: {failures[function.name]}")
    from wavecc.check.runner import run_function

    run = run_function(checker.harness(function), values, shape, counts)
    print(json.dumps(run.buffers if function.return_type is VOID and run.buffers else run.result))
    if arguments.switch("stats"):
        print(f"{run.executed} instructions executed", file=sys.stderr)
    return 0
