"""Checks the back end's arithmetic rules by running programs made from their patterns. Exits 1 on a wrong result."""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from rule_programs import arithmetic_rules, try_rule


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="RULE", help="the default is all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--programs", type=int, default=3, help="how many to run for each rule")
    parser.add_argument("--show", action="store_true", help="print the right programs too, as a start for a test")
    arguments = parser.parse_args()
    rules = [rule for rule in arithmetic_rules() if not arguments.names or rule.name in arguments.names]
    fired = wrong = 0
    for rule in rules:
        results = try_rule(rule, arguments.seed, tries=10 * arguments.programs, wanted=arguments.programs)
        fired += bool(results)
        for verdict, description in results:
            wrong += verdict.status == "wrong"
            if verdict.status == "wrong" or arguments.show:
                print(f"{description}{verdict}\n", flush=True)
    print(f"{fired} of {len(rules)} rules fired; {wrong} programs are wrong")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main())
