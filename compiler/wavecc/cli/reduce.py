"""`wavecc reduce`: shrink a function that `wavecc check` calls wrong, through llvm-reduce."""

import gc
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from multiprocessing.connection import Client, Listener
from pathlib import Path
from tempfile import TemporaryDirectory

from wavecc.cli import command, options
from wavecc.cli.check import SAMPLING_OPTIONS, verdicts
from wavecc.cli.emulation import COMPILER_OPTIONS, spelled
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
# llvm-reduce starts a test for each candidate. It only asks this process, which has everything loaded.
_TEST = """import sys, multiprocessing.connection as c
with c.Client(sys.argv[1]) as judge: judge.send(sys.argv[2]); sys.exit(not judge.recv())"""


def _is_wrong(words: Sequence[str]) -> bool:
    try:
        return any(verdict.status == "wrong" for verdict in verdicts(words))
    except CompileError:
        return False


def _reduce(tool: str, source: Path, result: Path, flags: Sequence[str]) -> None:
    answers: dict[bytes, bool] = {}  # llvm-reduce offers the same text again and again
    with ThreadPoolExecutor(1) as pool, Listener() as listener:
        test = [f"--test={sys.executable}", *(f"--test-arg={word}" for word in ("-Sc", _TEST, listener.address))]
        running = pool.submit(run_tool, tool, [*test, f"-o={result}", str(source)])
        running.add_done_callback(lambda _: Client(listener.address).close())
        with suppress(EOFError):
            while True:
                with listener.accept() as candidate:
                    if (key := sha256(Path(path := candidate.recv()).read_bytes()).digest()) not in answers:
                        answers[key] = _is_wrong([path, *flags])
                        gc.collect()
                    candidate.send(answers[key])
        running.result()


@command("reduce")
def main(argv: Sequence[str]) -> int:
    arguments = options.parse(argv, OPTIONS, "wavecc reduce [OPTION...] FILE.ll")
    flags = spelled(arguments, (*SAMPLING_OPTIONS, *COMPILER_OPTIONS))
    with TemporaryDirectory() as folder:
        source, result = Path(folder, "input.ll"), Path(folder, "reduced.ll")
        source.write_text(print_module(options.read_input(arguments)), "utf-8", "surrogateescape")
        chosen = [f"--function={name}" for name in arguments.values("function")]
        wrong = next((each for each in verdicts([str(source), *flags, *chosen]) if each.status == "wrong"), None)
        if wrong is None:
            raise CompileError("nothing to reduce: wavecc check calls no function wrong under these flags")
        flags.append(f"--function={wrong.function}")
        _reduce(arguments.value("llvm-reduce", "llvm-reduce"), source, result, flags)
        reduced = result if result.exists() else source
        (verdict,) = verdicts([str(reduced), *flags])
        lines = reduced.read_text("utf-8", "surrogateescape").splitlines(keepends=True)
    body = "".join(line for line in lines if not line.startswith(("; ModuleID", "source_filename"))).lstrip()
    options.write_output(arguments, f"; {verdict}\n{body}")
    return 0
