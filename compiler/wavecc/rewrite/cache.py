"""Keeps compiled rules on disk beside Python's own bytecode, since compiling them takes longer than most functions."""

import marshal
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.util import cache_from_source
from zlib import crc32

from wavecc.rewrite.compiler import RuleCompiler
from wavecc.rewrite.rules import Rule, parse_rules


def load_rules(
    compiler: RuleCompiler, folder: str, files: Mapping[str, Sequence[str]], neighbours: Sequence[str] = ()
) -> dict[str, list[Rule]]:
    """The rules of each group of files in `folder`. A file may be absent.

    The cache holds until a source changes in that folder, in the named ones beside it, or in this package. Where none
    can be written, rules are compiled as they are needed.
    """
    path = cache_from_source(os.path.join(folder, "rules.py")).removesuffix(".pyc") + ".cache"
    sources = folder, os.path.dirname(__file__), *(os.path.join(folder, os.pardir, name) for name in neighbours)
    key = repr((sys.version, files, sorted(stamp for each in sources for stamp in _stamps(each)))).encode()
    with suppress(OSError), open(path, "rb") as file:
        checksum, content = file.read(4), file.read()
        if checksum == _checksum(key, content):
            groups, compiler.precompiled = marshal.loads(content)
            return {name: [*map(Rule._make, rules)] for name, rules in groups.items()}
    groups = {group: [rule for name in names for rule in _read(folder, name)] for group, names in files.items()}
    draft = f"{path}.{os.getpid()}"
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(draft, "wb") as out:
            content = _compile(compiler, groups)
            out.write(_checksum(key, content) + content)
        os.replace(draft, path)
    with suppress(OSError):
        os.remove(draft)
    return groups


def _read(folder: str, name: str) -> list[Rule]:
    with suppress(FileNotFoundError), open(os.path.join(folder, name), encoding="utf-8") as file:
        return parse_rules(file.read(), name)
    return []


def _stamps(folder: str) -> Iterator[tuple[str, int, int]]:
    for entry in os.scandir(folder):
        if entry.name.endswith((".py", ".rules")):
            yield entry.name, entry.stat().st_mtime_ns, entry.stat().st_size
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _stamps(entry.path)


def _checksum(key: bytes, content: bytes) -> bytes:
    return crc32(content, crc32(key)).to_bytes(4)


def _compile(compiler: RuleCompiler, groups: Mapping[str, list[Rule]]) -> bytes:
    compiler.precompiled = {rule: compiler.compiled(rule) for rules in groups.values() for rule in rules}
    plain = {rule: tuple(rule) for rule in compiler.precompiled}  # all that marshal takes
    listed = {name: [plain[rule] for rule in rules] for name, rules in groups.items()}
    return marshal.dumps((listed, {plain[rule]: code for rule, code in compiler.precompiled.items()}))
