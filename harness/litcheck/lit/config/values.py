"""The `config` object that a suite's config files fill in. Its attribute names are lit's."""

import copy
import os
from collections.abc import Sequence
from typing import Any, TypeVar

Copied = TypeVar("Copied")

# The only variables that tests inherit.
_INHERITED = """
    ADB ADB_SERVER_SOCKET ANDROID_SERIAL ASAN_OPTIONS ASAN_SYMBOLIZER_PATH AVRLIT_BOARD AVRLIT_PORT CLANG
    CLANG_TOOLCHAIN_PROGRAM_TIMEOUT DFLTCC FILECHECK_OPTS GTEST_FILTER HOME HWASAN_OPTIONS HWASAN_SYMBOLIZER_PATH
    LD_LIBRARY_PATH LD_PRELOAD LIBRARY_PATH LLDB LLVM_PROFILE_FILE LLVM_SYMBOLIZER_PATH LSAN_OPTIONS
    LSAN_SYMBOLIZER_PATH MSAN_OPTIONS MSAN_SYMBOLIZER_PATH QEMU_CPU QEMU_LD_PREFIX RTSAN_OPTIONS
    SANITIZER_IGNORE_CVE_2016_2143 SOURCE_DATE_EPOCH SSH_AUTH_SOCK SYSTEMROOT TEMP TEMPDIR TERM TMP TMPDIR
    TSAN_OPTIONS TSAN_SYMBOLIZER_PATH UBSAN_OPTIONS UBSAN_SYMBOLIZER_PATH VCINSTALLDIR VCToolsinstallDir
    VSINSTALLDIR WindowsSDKLibVersion WindowsSdkDir
"""


class SubstituteCaptures:
    """A replacement in which `\\1` means the pattern's first group. In a plain string it is only text."""

    def __init__(self, substitution: str) -> None:
        self.substitution = substitution

    def __str__(self) -> str:
        return self.substitution


class Config:
    def __init__(self, extra_path: Sequence[str] = ()) -> None:
        self.parent: Config | None = None
        self.name = "<unnamed>"
        self.suffixes: Any = set()
        self.excludes: Any = set()
        self.test_format: Any = None
        self.test_source_root: str | None = None
        self.test_exec_root: str | None = None
        self.environment = {name: os.environ[name] for name in _INHERITED.split() if os.environ.get(name)}
        self.environment["PATH"] = os.pathsep.join([*extra_path, os.environ.get("PATH", "")])
        self.environment["LLVM_DISABLE_CRASH_REPORT"] = "1"
        self.substitutions: list[tuple[str, str]] = []
        self.available_features: set[str] = set()
        self.limit_to_features: set[str] = set()
        self.unsupported = False
        self.pipefail = True
        self.standalone_tests = False
        self.parallelism_group: Any = None
        self.recursiveExpansionLimit: int | None = None
        self.litcheck_toolchain = "path"
        self.warm: Sequence[str] = []

    @property
    def root(self) -> "Config":
        return self if self.parent is None else self.parent.root

    def for_subfolder(self) -> "Config":
        """A copy that a `lit.local.cfg` can change without touching this one."""
        child = _with_own_containers(self)
        child.test_format = self.test_format and _with_own_containers(self.test_format)
        child.parent = self
        return child


def _with_own_containers(original: Copied) -> Copied:
    duplicate = copy.copy(original)
    for name, value in getattr(original, "__dict__", {}).items():
        if isinstance(value, list | set | dict):
            setattr(duplicate, name, copy.copy(value))
    return duplicate
