"""Compare constant folding with opt 22 on seeded random instructions. Exits 1 if a defined result differs."""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from constant_programs import FAMILIES, is_conflict, outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4, help="modules for each family")
    parser.add_argument("--count", type=int, default=250, help="instructions in each module")
    parser.add_argument("--verbose", action="store_true", help="list every difference")
    options = parser.parse_args()
    failed = False
    for family in FAMILIES:
        rows = [row for seed in range(options.seeds) for row in outcomes(family, 1000 + seed, options.count)]
        differing = [row for row in rows if row[1] != row[2]]
        conflicts = list(filter(is_conflict, differing))
        for text, ours, theirs in differing if options.verbose else conflicts:
            print(f"{text}\n    wavecc: {ours}\n    opt:    {theirs}")
        print(f"{family}: {len(rows) - len(differing)} of {len(rows)} as opt, {len(conflicts)} in conflict")
        failed |= bool(conflicts)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
