"""Runs InstSimplify on seeded random functions, and checks the results on the interpreter or against opt 22.

python bench/fuzz_simplify.py [--first SEED] [--count N] [--opt]
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from llvm_tools import LLVM_BIN
from random_identities import compare_with_opt, miscompiles, random_function

BATCH = 500


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=20_000, help="the number of functions")
    parser.add_argument("--opt", action="store_true", help="compare with opt instead of running the functions")
    options = parser.parse_args()
    if options.opt and LLVM_BIN is None:
        parser.error("--opt needs the package llvm-22")
    counts: Counter[str] = Counter()
    end = options.first + options.count
    for start in range(options.first, end, BATCH):
        functions = {f"f{seed}": random_function(seed) for seed in range(start, min(start + BATCH, end))}
        text = "".join(functions.values())
        if options.opt:
            for name, changed, theirs, ours in compare_with_opt(LLVM_BIN / "opt", text):
                counts[f"{'changed' if changed else 'kept'} by opt, {'same' if theirs == ours else 'different'}"] += 1
                if theirs != ours:
                    print(f"{functions[name]}opt:\n{theirs}wavecc:\n{ours}")
        else:
            for name, report in miscompiles(text, trials=64):
                counts["wrong"] += 1
                print(f"{functions[name]}{report}\n")
    print(f"{options.count} functions:", dict(sorted(counts.items())) or "none wrong")
    return int(counts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
