"""Compares random calls with FileCheck 22: `python bench/fuzz_filecheck.py CALLS [FIRST_SEED [GENERATOR...]]`."""

import difflib
import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from filecheck_cases import GENERATORS, both_answers

SHOWN_PER_GENERATOR = 3


def main(calls: str = "1000", first_seed: str = "0", *names: str) -> int:
    total = 0
    with tempfile.TemporaryDirectory() as folder:
        for generator in (each for each in GENERATORS if not names or each.__name__ in names):
            differences = 0
            for seed in range(int(first_seed), int(first_seed) + int(calls)):
                call = generator(random.Random(seed))
                ours, theirs = both_answers(call, Path(folder))
                differences += ours != theirs
                if ours != theirs and differences <= SHOWN_PER_GENERATOR:
                    print(f"seed {seed}: exit {ours[0]}, LLVM {theirs[0]}: {str(call)[:400]}")
                    rows = difflib.unified_diff(theirs[1].split("\n"), ours[1].split("\n"), n=0, lineterm="")
                    print(*(ascii(row[:200]) for row in list(rows)[2:10]), sep="\n")
            print(f"{generator.__name__}: {differences} of {calls} differ")
            total += differences
    return int(total > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
