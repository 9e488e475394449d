"""What `wavecc check` and `wavecc run` share: getting the functions and their assembly."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from wavecc.cli.llc import CODEGEN_OPTIONS, parse_options, read_module
from wavecc.cli.options import Arguments, Option
from wavecc.errors import CompileError
from wavecc.ir import reader
from wavecc.ir.module import Function
from wavecc.ir.printer import print_module

if TYPE_CHECKING:
    from wavecc.check.checker import Checker

EMULATION_OPTIONS = (Option("asm", "run the assembly in FILE instead of compiling the IR", "FILE"), *CODEGEN_OPTIONS)


def load(arguments: Arguments) -> tuple[list[Function], "Checker", dict[str, str]]:
    """The functions that -function names, or all; a checker for their code; and why any did not compile."""
    module = read_module(arguments)
    options = parse_options(arguments, module)
    defined = {function.name.strip('"'): function for function in module.definitions}
    names = [name.removeprefix("@") for name in arguments.values("function")] or list(defined)
    if missing := [name for name in names if name not in defined]:
        raise CompileError(f"{module.name} defines no function @{missing[0]}")
    if "asm" in arguments:
        assembly, failures = Path(arguments.value("asm")).read_text("utf-8-sig", "surrogateescape"), {}
    else:
        from wavecc.pipeline import compile_module

        copy = reader.read_module(print_module(module), module.name)  # compiling rewrites it
        compiled = compile_module(copy, options, contains_faults=True)
        assembly, failures = compiled.assembly, compiled.failures
    # Otherwise, importing numpy starts a thread for each core, and the emulator has no use for them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from wavecc.check.checker import Checker

    return [defined[name] for name in names], Checker(assembly, options), failures
