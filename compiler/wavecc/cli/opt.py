"""`wavecc opt`: run passes over a module and print it."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial

from wavecc.cli import command, options
from wavecc.cli.options import Option
from wavecc.errors import UnsupportedError
from wavecc.ir.llvm_parser import bitcode, canonical_text
from wavecc.ir.module import Function
from wavecc.ir.printer import print_module

PASSES = ("instsimplify", "dce", "verify")
OPTIONS = (
    Option("passes", f"the passes to run, separated by commas: {', '.join(PASSES)}", "LIST"),
    Option("p", "the same as -passes", "LIST"),
    Option("S", "write text, not bitcode"),
    options.OUTPUT,
    options.JOBS,
    Option("disable-output", "write nothing"),
    Option("explain", "say on standard error which rule removed each instruction"),
    Option("data-layout", "override the module's data layout", "LAYOUT"),
    Option("disable-simplify-libcalls", "treat no function as the C library's"),
    *options.INPUT_OPTIONS,
    # These choose how LLVM stores or checks things, and change no result.
    Option("use-constant-int-for-fixed-length-splat"),
    Option("use-constant-fp-for-fixed-length-splat"),
    Option("use-constant-int-for-scalable-splat"),
    Option("use-constant-fp-for-scalable-splat"),
    Option("verify-each"),
    Option("f"),
)

_WARM_UP_RUNS = 8  # after this many, CPython specializes a function's bytecode


@command("opt")
def main(argv: Sequence[str]) -> int:
    arguments = options.parse(argv, OPTIONS, "wavecc opt [OPTION...] [FILE.ll]")
    passes = _pipeline(arguments.value("passes") or arguments.value("p"))
    module = options.read_input(arguments, meanwhile=_load_passes if options.jobs(arguments) > 1 and passes else None)
    module.has_c_library = not arguments.switch("disable-simplify-libcalls")
    explain = (lambda line: print(line, file=sys.stderr)) if arguments.switch("explain") else None
    pending: list[str] = []
    for name in passes:
        if name != "verify":
            pending.append(name)
        elif pending:  # reading has verified the input
            text = print_module(module, partial(_transform, pending, explain))
            canonical_text(text, f"{module.name} after {pending[-1]}")
            pending = []
    text = print_module(module, partial(_transform, pending, explain), 1 if explain else options.jobs(arguments))
    if not arguments.switch("disable-output"):
        options.write_output(arguments, text if arguments.switch("S") else bitcode(text))
    return 0


def _load_passes() -> None:
    from wavecc.simplify import instsimplify  # noqa: F401
    from wavecc.simplify.solver import rule_set

    rule_set()


def warm_up() -> None:
    """For a process that will fork: load, compile and specialize now what each child would have to."""
    from wavecc.simplify import instsimplify

    instsimplify.warm_up()
    sample = os.path.join(os.path.dirname(__file__), "warm_up.ll")
    for _ in range(_WARM_UP_RUNS):
        main(["-j1", "-S", "-passes=instsimplify", sample, "-o", os.devnull])


def _pipeline(text: str) -> list[str]:
    """The passes in order. They all work on one function at a time, so `function(...)` adds nothing."""
    names = [name for name in re.split(r"(?:function|module)\(|[,)]", text) if name]
    for name in names:
        if name not in PASSES:
            raise UnsupportedError(f"the pass '{name}' is not supported; wavecc has {', '.join(PASSES)}")
    return names


def _transform(names: list[str], explain: Callable[[str], None] | None, function: Function) -> None:
    for name in () if "optnone" in function.attributes else names:
        from wavecc.simplify import dce, instsimplify

        if name == "dce":
            dce.run(function)
        else:
            instsimplify.run(function, explain)
