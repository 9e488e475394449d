"""Compiles seeded random programs with divergent loops under tight register limits, and checks each by running it."""

import argparse
import re
import sys
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from random_addresses import random_kernel
from random_flow import CPUS, NEW_CPUS, compile_and_check, random_program

_SIGNS = {
    "have a divergent loop": "s_cbranch_execnz",
    "spill SGPRs to lanes": "v_writelane_b32",
    "spill to scratch memory": r"(buffer|scratch)_load",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--cpu", action="append", help="use only these processors")
    parser.add_argument("--addresses", action="store_true", help="kernels of loads and barriers instead")
    parser.add_argument("--print", action="store_true", help="print the programs and their flags instead")
    arguments = parser.parse_args()
    tally: Counter[str] = Counter()
    for seed in range(arguments.first, arguments.first + arguments.count):
        text, flags = (random_kernel if arguments.addresses else random_program)(seed, arguments.cpu or CPUS + NEW_CPUS)
        if arguments.print:
            print(f"; {' '.join(flags)}\n{text}")
            continue
        try:
            assembly, problems = compile_and_check(text, flags, effort=0.1)
        except Exception:
            assembly, problems = "", [traceback.format_exc(limit=-4)]
        tally["failed" if problems else "ok"] += 1
        tally.update(kind for kind, sign in _SIGNS.items() if re.search(sign, assembly))
        if problems:
            print(f"seed {seed} {' '.join(flags)}: {problems[0]}", flush=True)
    print(", ".join(f"{count} {kind}" for kind, count in tally.most_common()), file=sys.stderr)
    return int(bool(tally["failed"]))


if __name__ == "__main__":
    sys.exit(main())
