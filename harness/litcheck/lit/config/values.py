"""The `config` object that a suite's config files fill in. Its attribute names are lit's."""

from __future__ import annotations

import copy
import os
import sys
from collections.abc import Sequence
from typing import Any

from litcheck.lit.errors import LitError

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
_INHERITED_ON = {"win32": "COMSPEC INCLUDE LIB PATHEXT USERPROFILE", "aix": "LIBPATH"}
_IMMUTABLE = frozenset([str, int, bool, float, type(None)])


class SubstituteCaptures(str):
    """A replacement in which `\\1` means the pattern's first group. In a plain string it is only text."""

    @property
    def substitution(self) -> str:
        return str(self)


class ToolCommand(str):
    """A replacement that starts with a program's path, which stays one word whatever it holds."""

    path: str
    built_in_name: str  # if the shell has this tool built in: what stands for the path where that is a command

    @staticmethod
    def of(path: str, arguments: str = "", built_in_name: str = "") -> ToolCommand:
        command = ToolCommand(path + arguments)
        command.path, command.built_in_name = path, built_in_name
        return command


class Config:
    def __init__(self, extra_path: Sequence[str] = ()) -> None:
        self.parent: Config | None = None
        self.name = "<unnamed>"
        self.suffixes: Any = set()
        self.excludes: Any = set()
        self.test_format: Any = None
        self.test_source_root: str | None = None
        self.test_exec_root: str | None = None
        self.environment = _inherited_environment(extra_path)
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
    def root(self) -> Config:
        """lit never sets `parent`, so what a local config does to `config.root` stays in its folder."""
        return self if self.parent is None else self.parent.root

    def private_copy(self) -> Config:
        """A copy that a `lit.local.cfg` or a format can change, at any depth, without touching this one."""
        child = copy.copy(self)
        copies: dict[int, Any] = {id(self): child}
        for name, value in vars(self).items():
            if type(value) not in _IMMUTABLE:
                setattr(child, name, _deep_copy(value, copies))
        return child

    def settle(self, path: str) -> None:
        """Gives values the types that later configs expect, and refuses those that would fail far from their cause."""
        self.name = str(self.name)
        for name in ("suffixes", "excludes", "available_features", "warm"):
            values = getattr(self, name)
            if isinstance(values, str):
                setattr(self, name, {values})
            elif not hasattr(values, "__iter__"):
                raise LitError(f"{path}: config.{name} must be a list or a set, not {values!r}")
        self.suffixes, self.excludes = set(self.suffixes), set(self.excludes)
        self.environment, self.substitutions = dict(self.environment), list(self.substitutions)
        if not self.unsupported:  # a folder that is switched off may well lack the tools that these name
            self._require_sound_values(path)

    def _require_sound_values(self, path: str) -> None:
        for name, value in self.environment.items():
            if not isinstance(value, str | os.PathLike):
                raise LitError(f"{path}: config.environment[{name!r}] must be a string, not {value!r}")
            self.environment[name] = os.fspath(value)
        for entry in self.substitutions:
            is_pair = isinstance(entry, (tuple, list)) and len(entry) == 2 and isinstance(entry[0], str)
            if not is_pair or not isinstance(entry[1], (str, os.PathLike)):
                raise LitError(f"{path}: config.substitutions must hold pairs of strings, not {entry!r}")
        for name in ("recursiveExpansionLimit", "test_retry_attempts", "maxIndividualTestTime"):
            number = getattr(self, name, None)
            if number is not None and (not isinstance(number, int) or number < 0):
                raise LitError(f"{path}: config.{name} must be a whole number from 0 up, not {number!r}")


def _inherited_environment(extra_path: Sequence[str]) -> dict[str, str]:
    names = f"{_INHERITED} {_INHERITED_ON.get(sys.platform, '')}".split()
    environment = {name: os.environ[name] for name in names if os.environ.get(name)}
    environment["PATH"] = os.pathsep.join([*extra_path, os.environ.get("PATH", "")])
    environment["LLVM_DISABLE_CRASH_REPORT"] = "1"
    if sys.platform == "win32":
        environment["__COMPAT_LAYER"] = "RunAsInvoker"  # or a program named like an installer asks to be elevated
    return environment


def _deep_copy(value: Any, copies: dict[int, Any]) -> Any:
    # LLVM has hundreds of local configs, and nearly all that they inherit is flat.
    if type(value) in (list, set, dict) and id(value) not in copies:
        members = value.values() if isinstance(value, dict) else value
        if all(map(_is_flat, members)):
            return copies.setdefault(id(value), value.copy())
    try:
        return copy.deepcopy(value, copies)
    except TypeError:  # a module or an open file, which can only be shared
        return copy.copy(value) if isinstance(value, list | set | dict) else value


def _is_flat(member: object) -> bool:
    if type(member) is tuple:
        return len(member) == 2 and isinstance(member[0], str) and isinstance(member[1], str)
    return isinstance(member, str)
