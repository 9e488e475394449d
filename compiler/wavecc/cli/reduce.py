"""`wavecc reduce`: shrink a function that `wavecc check` calls wrong, through llvm-reduce."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from wavecc.cli import command, options
from wavecc.cli.check import SAMPLING_OPTIONS, verdicts
from wavecc.cli.emulation import COMPILER_OPTIONS, spelled
from wavecc.cli.llc import read_module
from wavecc.cli.options import Option
from wavecc.cli.tools import run_tool
from wavecc.errors import CompileError
from wavecc.ir.printer import print_module

OPTIONS = (
    options.OUTPUT,
    Option("function", "the function to keep wrong; the default is the first that is", "NAME"),
    Option("llvm-reduce", "where that tool is, if not on PATH", "PATH"),
    *SAMPLING_OPTIONS,
    *COMPILER_OPTIONS,
)
_TEST = "import sys; from wavecc.cli.reduce import is_wrong; sys.exit(not is_wrong(sys.argv[1:]))"


def is_wrong(words: Sequence[str]) -> bool:
    try:
        return any(verdict.status == "wrong" for verdict in verdicts(words))
    except CompileError:
        return False


@command("reduce")
def main(argv: Sequence[str]) -> int:
    arguments = options.parse(argv, OPTIONS, "wavecc reduce [OPTION...] FILE.ll")
    flags = spelled(arguments, (*SAMPLING_OPTIONS, *COMPILER_OPTIONS))
    with TemporaryDirectory() as folder:
        source, result = Path(folder, "input.ll"), Path(folder, "reduced.ll")
        source.write_text(print_module(read_module(arguments)), "utf-8", "surrogateescape")
        chosen = [f"--function={name}" for name in arguments.values("function")]
        wrong = next((each for each in verdicts([str(source), *flags, *chosen]) if each.status == "wrong"), None)
        if wrong is None:
            raise CompileError("nothing to reduce: wavecc check calls no function wrong under these flags")
        flags.append(f"--function={wrong.function}")
        test = [f"--test={sys.executable}", *(f"--test-arg={word}" for word in ("-c", _TEST, *flags))]
        run_tool(
            arguments.value("llvm-reduce", "llvm-reduce"), [*test, f"-j={os.cpu_count()}", f"-o={result}", str(source)]
        )
        reduced = result if result.exists() else source
        (verdict,) = verdicts([str(reduced), *flags])
        lines = reduced.read_text("utf-8", "surrogateescape").splitlines(keepends=True)
    body = "".join(line for line in lines if not line.startswith(("; ModuleID", "source_filename"))).lstrip()
    options.write_output(arguments, f"; {verdict}\n{body}")
    return 0
