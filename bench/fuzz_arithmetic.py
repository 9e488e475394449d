"""Compiles seeded random functions, and checks each by running it. Exits 1 on a wrong result or a traceback."""

import argparse
import re
import subprocess
import sys
import traceback
from collections import Counter
from collections.abc import Sequence
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from compiling import PROCESSORS, compile_text, options_for, verdicts
from random_arithmetic import random_module
from random_flow import NEW_CPUS

RELATIVES = ("hawaii", "gfx906", "gfx1030")


def stress_module(seed: int) -> str:
    command = ["llvm-stress-22", f"-seed={seed}", f"-size={10 + seed % 40}"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    # AMDGPU keeps allocas in private memory, and llvm-stress mixes them with the other pointers.
    return re.sub(r"(= alloca .*)", r"\1, addrspace(5)", re.sub(r"\bptr\b", "ptr addrspace(5)", text))


def outcome(text: str, seed: int, cpus: Sequence[str]) -> tuple[str, str]:
    configurations = list(product(cpus, (False, True)))
    cpu, global_isel = configurations[seed % len(configurations)]
    optimize = seed % 17 != 0
    options = options_for(cpu, global_isel, optimize=optimize)
    flags = f"-mcpu={cpu} -global-isel={global_isel:d}{' -O0' * (not optimize)}"
    try:
        compiled = compile_text(text, options)
        if compiled.failures:
            return "unsupported", f"{flags}: {next(iter(compiled.failures.values()))}"
        (verdict,) = verdicts(text, compiled.assembly, options)
    except Exception:
        return "traceback", f"{flags}\n{traceback.format_exc(limit=-4)}"
    return verdict.status, f"{flags}: {verdict.reason}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--stress", action="store_true", help="take the functions from llvm-stress")
    parser.add_argument("--cpu", action="append", help="use only these processors")
    parser.add_argument("--print", action="store_true", help="print the functions instead")
    arguments = parser.parse_args()
    tally: Counter[str] = Counter()
    for seed in range(arguments.first, arguments.first + arguments.count):
        text = stress_module(seed) if arguments.stress else random_module([seed])
        if arguments.print:
            print(text)
            continue
        status, details = outcome(text, seed, arguments.cpu or PROCESSORS + RELATIVES + NEW_CPUS)
        tally[status] += 1
        if status not in ("ok", "partial", "skipped"):
            print(f"{status}: seed {seed} {details}", flush=True)
    print(", ".join(f"{count} {status}" for status, count in tally.most_common()), file=sys.stderr)
    return int(bool(tally["wrong"] or tally["traceback"]))


if __name__ == "__main__":
    sys.exit(main())
