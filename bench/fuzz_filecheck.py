"""Compares random calls with FileCheck 22."""

import argparse
import difflib
import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from filecheck_cases import GENERATORS, both_answers

SHOWN_PER_GENERATOR = 3


def main(calls: int, first_seed: int, only: list[str] | None) -> int:
    total = 0
    with tempfile.TemporaryDirectory() as folder:
        for generator in (each for each in GENERATORS if not only or each.__name__ in only):
            differences = 0
            for seed in range(first_seed, first_seed + calls):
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", type=int, nargs="?", default=1000, help="for each generator")
    parser.add_argument("first_seed", type=int, nargs="?", default=0)
    parser.add_argument("--only", nargs="+", choices=[each.__name__ for each in GENERATORS])
    sys.exit(main(**vars(parser.parse_args())))
