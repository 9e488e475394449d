"""What `wavecc check` and `wavecc run` share: getting the functions and their assembly."""

import codecs
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wavecc.cli.llc import CODEGEN_OPTIONS, parse_options
from wavecc.cli.options import Arguments, Option
from wavecc.cli.tools import run_tool
from wavecc.errors import CompileError
from wavecc.ir import reader
from wavecc.ir.module import Function, Module
from wavecc.ir.printer import print_module
from wavecc.isa.processors import function_target
from wavecc.options import Options

if TYPE_CHECKING:
    from wavecc.check.checker import Checker

COMPILER_OPTIONS = (
    Option("llc", "compile with this llc instead of wavecc", "PATH"),
    Option("llc-flag", "a further flag for that llc; may be repeated", "FLAG"),
    *CODEGEN_OPTIONS,
)
EMULATION_OPTIONS = (
    Option("asm", "run the assembly or code object in FILE instead of compiling the IR", "FILE"),
    Option("args", 'a list of arguments; for a pointer, {"type": "float", "data": [...]}', "JSON"),
    Option("workgroup-size", "the work-items in a work-group", "X[,Y[,Z]]"),
    Option("workgroups", "the work-groups in the grid", "X[,Y[,Z]]"),
    *COMPILER_OPTIONS,
)
_LLC_SECONDS = 600
NOT_COMPILED = "it does not compile"


def spelled(arguments: Arguments, listed: Iterable[Option]) -> list[str]:
    """The words that give these options again."""
    return [
        f"-{option.name}{'=' * bool(value and not option.joined)}{value}"
        for option in listed
        for value in arguments.values(option.name)
    ]


def launch_size(arguments: Arguments, name: str, default: int) -> tuple[int, int, int]:
    if name not in arguments:
        return default, default, default
    text = arguments.value(name)
    if not re.fullmatch(r"[1-9][0-9]{0,8}(,[1-9][0-9]{0,8}){0,2}", text):
        raise CompileError(f"-{name} takes one to three positive numbers, not '{text}'")
    x, y, z, *_ = *map(int, text.split(",")), 1, 1
    return x, y, z


def given_values(arguments: Arguments) -> list[Any]:
    try:
        values = json.loads(arguments.value("args", "[]"))
    except (ValueError, RecursionError) as error:
        raise CompileError(f"-args is not JSON: {error}") from None
    if not isinstance(values, list):
        raise CompileError("-args must be a JSON list, with one item for each argument")
    return values


def _compile_with_llc(arguments: Arguments, module: Module) -> bytes:
    is_file = arguments.inputs not in ([], ["-"])
    source = (
        Path(arguments.inputs[0]).read_bytes() if is_file else print_module(module).encode(errors="surrogateescape")
    )
    flags = [*spelled(arguments, CODEGEN_OPTIONS), *arguments.values("llc-flag")]
    return run_tool(arguments.value("llc"), flags, source.removeprefix(codecs.BOM_UTF8), _LLC_SECONDS)


def _text_of(code: bytes, module: Module, options: Options) -> str:
    if not code.startswith(b"\x7fELF"):
        return code.decode("utf-8-sig", "surrogateescape")
    from wavecc.cli.disassembly import disassemble

    stated = [{name: each.attributes[name] for name in each.attributes} for each in module.definitions]
    return disassemble(code, function_target(options.target, next(iter(stated), {})))


def load(arguments: Arguments, module: Module) -> tuple[list[Function], "Checker", dict[str, str]]:
    """The functions that -function names, or all; a checker for their code; and why any did not compile."""
    # Otherwise, importing numpy starts a thread for each core, and the emulator has no use for them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    options = parse_options(arguments, module)
    defined = {function.name.strip('"'): function for function in module.definitions}
    names = [name.removeprefix("@").strip('"') for name in arguments.values("function")] or list(defined)
    if missing := [name for name in names if name not in defined]:
        raise CompileError(f"{module.name} defines no function @{missing[0]}")
    if ("llc" in arguments and "asm" in arguments) or ("llc-flag" in arguments and "llc" not in arguments):
        raise CompileError("give either -asm, or -llc with any -llc-flag")
    if "asm" in arguments or "llc" in arguments:
        code = Path(arguments.value("asm")).read_bytes() if "asm" in arguments else _compile_with_llc(arguments, module)
        assembly, failures = _text_of(code, module, options), {}
    else:
        from wavecc.pipeline import compile_module

        copy = reader.read_module(print_module(module), module.name)  # compiling rewrites it
        compiled = compile_module(copy, options, contains_faults=True)
        assembly, failures = compiled.assembly, compiled.failures
    from wavecc.check.checker import Checker

    return [defined[name] for name in names], Checker(assembly, options), failures
