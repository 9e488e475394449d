"""Keeps compiled rules on disk, since compiling them takes longer than most functions do."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress

from wavecc.disk_cache import cached, sources
from wavecc.rewrite.compiler import RuleCompiler
from wavecc.rewrite.rules import Rule, parse_rules


def load_rules(
    compiler: RuleCompiler, folder: str, files: Mapping[str, Sequence[str]], neighbours: Sequence[str] = ()
) -> dict[str, list[Rule]]:
    """The rules of each group of files in `folder`. A file may be absent.

    The cache holds until a source changes in that folder, in the named ones beside it, or in this package. Where none
    can be written, rules are compiled as they are needed.
    """

    def read() -> dict[str, list[Rule]]:
        return {group: [rule for name in names for rule in _read(folder, name)] for group, names in files.items()}

    def compile_all() -> object:
        groups = {group: [*map(tuple, rules)] for group, rules in read().items()}  # marshal takes only plain tuples
        return groups, {rule: compiler.compiled(Rule._make(rule)) for rules in groups.values() for rule in rules}

    folders = folder, os.path.dirname(__file__), *(os.path.join(folder, os.pardir, name) for name in neighbours)
    found = cached(os.path.join(folder, "rules"), (entry for each in folders for entry in sources(each)), compile_all)
    if found is None:
        return read()
    groups, compiler.precompiled = found
    return {group: [*map(Rule._make, rules)] for group, rules in groups.items()}


def _read(folder: str, name: str) -> list[Rule]:
    with suppress(FileNotFoundError), open(os.path.join(folder, name), encoding="utf-8") as file:
        return parse_rules(file.read(), name)
    return []
