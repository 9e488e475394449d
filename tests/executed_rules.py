"""Fails if a back-end rule is neither proved nor executed by a test.

A rule is executed if it fires on a test whose RUN line has `wavecc check --strict`, since all its functions must pass.
"""

import argparse
import os
import re
import shlex
import sys
from pathlib import Path

from rule_programs import recording_rules
from wavecc import cli
from wavecc.cli import check, llc, options
from wavecc.cli.emulation import spelled
from wavecc.lower.rulebook import rulebook
from wavecc.rule_proofs.back_end import integer_rules

SUITE = Path(__file__).parents[1] / "suites/CodeGen"


def name_of(rule):
    return f"{rule.name} ({rule.location})"


def checked_commands(folder):
    """The llc command of each RUN line that checks our code for a whole file."""
    for path in sorted(each for each in folder.rglob("*") if each.suffix in (".ll", ".mir")):
        text = path.read_text()
        for line in [] if "XFAIL:" in text else re.findall(r"RUN: wavecc check ([^|\n]*)$", text, re.M):
            given = options.parse(shlex.split(line), check.OPTIONS, "")
            is_whole = given.inputs == ["%s"] and not any(name in given for name in ("function", "asm", "llc"))
            if is_whole and given.switch("strict"):
                yield ["llc", str(path), *spelled(given, llc.OPTIONS), "-j1", "-o", os.devnull]


def executed(folder):
    with recording_rules() as fired:
        for command in checked_commands(folder):
            assert cli.main(command) == 0, command
    return set(map(name_of, fired))


def proved(report):
    integers = integer_rules()
    if report is not None and not re.search(rf"^(back-end: )?\d+ of {len(integers)} rules proved", report, re.M):
        sys.exit("error: that is not a whole report on the back end's rules")
    return {name for name in map(name_of, integers) if f" {name}:" not in (report or "")}


def unchecked(report, folder):
    covered = proved(report) | executed(folder)
    return [name for rules in rulebook().files.values() for name in map(name_of, rules) if name not in covered]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", nargs="?", type=Path, help="from `wavecc prove`; without it, integer rules pass")
    report = parser.parse_args().report
    missing = unchecked(report and report.read_text(), SUITE)
    sys.exit("\n".join(f"error: {name} is neither proved nor executed" for name in missing) or 0)
