"""Keeps compiled rules on disk beside Python's own bytecode, since compiling them takes longer than most functions."""

import marshal
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path
from zlib import crc32

from wavecc.rewrite.compiler import RuleCompiler
from wavecc.rewrite.rules import Rule, read_rules


def load_rules(compiler: RuleCompiler, package: Path, files: Mapping[str, Sequence[Path]]) -> dict[str, list[Rule]]:
    """The rules in each group of files. The cache, which is in `package`, holds until any source of wavecc changes.

    Where no cache can be written, rules are compiled as they are needed.
    """
    path = Path(cache_from_source(package / "rules.py")).with_suffix(".cache")
    key = repr((sys.version, files, sorted(_stamps(str(package.parent))))).encode()
    with suppress(OSError):
        content = path.read_bytes()
        if content[:4] == _checksum(key, content[4:]):
            groups, compiled = marshal.loads(content[4:])
            compiler.precompiled = compiled
            return {name: [*map(Rule._make, rules)] for name, rules in groups.items()}
    groups = {name: read_rules(*paths) for name, paths in files.items()}
    with suppress(OSError):
        _save(compiler, groups, path, key)
    return groups


def _stamps(folder: str) -> Iterator[tuple[str, int, int]]:
    for entry in os.scandir(folder):
        if entry.name.endswith((".py", ".rules")):
            yield entry.name, entry.stat().st_mtime_ns, entry.stat().st_size
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _stamps(entry.path)


def _checksum(key: bytes, content: bytes) -> bytes:
    return crc32(content, crc32(key)).to_bytes(4)


def _save(compiler: RuleCompiler, groups: Mapping[str, list[Rule]], path: Path, key: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    try:
        with draft.open("wb") as file:
            compiler.precompiled = {rule: compiler.compiled(rule) for rules in groups.values() for rule in rules}
            plain = {name: [*map(tuple, rules)] for name, rules in groups.items()}
            content = marshal.dumps((plain, {tuple(rule): code for rule, code in compiler.precompiled.items()}))
            file.write(_checksum(key, content) + content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
