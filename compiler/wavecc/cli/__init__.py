"""The `wavecc` command: arguments and exit codes only."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from importlib import import_module

from wavecc.errors import CompileError

Main = Callable[[Sequence[str]], int]

COMMANDS = {
    "opt": "simplify LLVM IR",
    "llc": "compile LLVM IR to AMDGPU assembly",
    "run": "execute one function on the emulator",
    "check": "compare compiled code on the emulator with the IR interpreter",
    "reduce": "shrink a function that `check` calls wrong",
    "prove": "prove the rewrite rules with z3",
}
_EXTRA = ("llvmlite", "msgpack", "numpy", "z3")


def missing_package(name: str) -> str:
    return f"wavecc needs {name}, from the compiler extra: pip install 'litcheck[compiler]'"


def command(name: str) -> Callable[[Main], Main]:
    """Makes a subcommand's `main` report bad input as a message and exit status 1, and return from `--help`."""

    def decorate(run: Main) -> Main:
        @wraps(run)
        def main(argv: Sequence[str]) -> int:
            try:
                return run(argv)
            except SystemExit as finished:
                return int(finished.code or 0)
            except BrokenPipeError:
                return 1
            except OSError as error:
                message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            except ModuleNotFoundError as error:
                if (package := str(error.name).partition(".")[0]) not in _EXTRA:
                    raise
                message = missing_package(package)
            except CompileError as error:
                message = str(error)
            print(f"wavecc {name}: {'' if 'error: ' in message else 'error: '}{message}", file=sys.stderr)
            return 1

        return main

    return decorate


def main(argv: Sequence[str]) -> int:
    """Run a subcommand in this process. `argv` has no program name."""
    first = argv[0] if argv else ""
    if first in COMMANDS:
        run: Main = import_module(f"wavecc.cli.{first}").main
        return run(argv[1:])
    if first in ("--version", "-version"):
        from importlib.metadata import version

        print(f"wavecc {version('litcheck')}")
        return 0
    listing = "".join(f"  {name:<7}{summary}\n" for name, summary in COMMANDS.items())
    usage = f"usage: wavecc COMMAND [ARGUMENT...]\n\n{listing}\n`wavecc COMMAND --help` lists a command's options."
    if first in ("-h", "-help", "--help"):
        print(usage)
        return 0
    print(f"wavecc: error: unknown command '{first}'\n{usage}" if first else usage, file=sys.stderr)
    return 2


def console() -> None:
    import gc

    gc.disable()  # nearly all that a run allocates lives to its end, so collections only cost time
    only_compiles = sys.argv[1:2] in (["llc"], ["opt"])
    if only_compiles:
        import_module("wavecc.cli.bundle").install()
    status = main(sys.argv[1:])
    if only_compiles:  # these leave nothing to clean up, and freeing a module takes a while
        with suppress(OSError):
            sys.stdout.flush()
            os._exit(status)
    gc.freeze()
    sys.exit(status)
