"""The features that `lit.llvm.initialize` derives from the host and from what CMake wrote into the site config."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from litcheck.lit.compat.util import pythonize_bool

_SYSTEMS = {"win": "windows", "sunos": "solaris"}  # the others go by their own name
_SANITIZERS = {
    "address": "asan",
    "hwaddress": "hwasan",
    "memory": "msan",
    "memorywithorigins": "msan",
    "thread": "tsan",
    "undefined": "ubsan",
}
_TARGETS = {
    "x86_64.*-apple": "x86_64-apple",
    "x86_64.*-linux": "x86_64-linux",
    "i.86": "target-x86",
    "x86_64": "target-x86_64",
    "aarch64|arm64": "target-aarch64",
    "arm(?!64)": "target-arm",
    "ppc64le.*-linux": "target=powerpc64le-linux",
    "riscv64-.*-elf": "target-riscv64",
    "riscv32-.*-elf.": "target-riscv32",
    "loongarch64": "target-loongarch64",
}
_SETTINGS = {"have_zlib": "zlib", "have_zstd": "zstd", "reverse_iteration": "reverse_iteration"}


def standard_features(config: Any, params: Mapping[str, Any]) -> Iterator[str]:
    yield from _of_this_machine()
    host, target = (getattr(config, name, None) for name in ("host_triple", "target_triple"))
    yield from (f"host={host}", f"target={target}")
    if host and host == target:
        yield "native"
    yield from (feature for pattern, feature in _TARGETS.items() if re.match(pattern, target or ""))
    yield from (feature for setting, feature in _SETTINGS.items() if getattr(config, setting, None))
    sanitizers = (getattr(config, "llvm_use_sanitizer", None) or "").lower().split(";")
    yield from (_SANITIZERS[name] for name in sanitizers if name in _SANITIZERS)
    if pythonize_bool(params.get("run_long_tests")):
        yield "long_tests"


def _of_this_machine() -> Iterator[str]:
    system = sys.platform.rstrip("0123456789")
    yield f"system-{_SYSTEMS.get(system, system)}"
    if system != "win":
        yield "symlinks"
    if getattr(os, "getuid", lambda: None)() != 0:
        yield "non-root-user"
