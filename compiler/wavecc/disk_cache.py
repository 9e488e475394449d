"""Results that only a change of wavecc's sources can change, kept beside Python's own bytecode."""

import marshal
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib.util import cache_from_source
from typing import Any
from zlib import crc32


def sources(folder: str) -> Iterator[os.DirEntry[str]]:
    for entry in os.scandir(folder):
        if entry.name.endswith((".py", ".rules")):
            yield entry
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from sources(entry.path)


def cached(name: str, inputs: Iterable[os.DirEntry[str]], make: Callable[[], Any]) -> Any:
    """What `make` gives, which `marshal` must take. None, without calling it, where no cache can be written.

    `name` is a path without a suffix. A file that is stale or damaged is replaced in one step, so runs can share it.
    """
    path = cache_from_source(f"{name}.py").removesuffix(".pyc") + ".cache"
    stamps = sorted((entry.path, entry.stat().st_mtime_ns, entry.stat().st_size) for entry in inputs)
    key = crc32(repr((sys.version, stamps)).encode(errors="surrogateescape"))
    with suppress(OSError), open(path, "rb", buffering=0) as file:  # a buffer would copy megabytes once more
        checksum, content = file.read(4), file.read()
        if checksum == crc32(content, key).to_bytes(4):
            return marshal.loads(content)
    draft, made = f"{path}.{os.getpid()}", None
    try:
        with suppress(OSError):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(draft, "wb") as out:
                content = marshal.dumps(made := make())
                out.write(crc32(content, key).to_bytes(4) + content)
            os.replace(draft, path)
    finally:
        with suppress(OSError):
            os.remove(draft)
    return made
