"""The `lit_config` object, through which all of a project's Python code is called. Its camel-case names are lit's."""

from __future__ import annotations

import inspect
import os
import shutil
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NoReturn

from litcheck.lit.compat.formats import ShTest, is_as_we_made_it
from litcheck.lit.compat.package import LitPackage
from litcheck.lit.compat.project_format import ProjectFormat
from litcheck.lit.compat.scripts import TestRunner
from litcheck.lit.compat.util import checkToolsPath, whichTools
from litcheck.lit.config.values import Config, SubstituteCaptures
from litcheck.lit.errors import LitError
from litcheck.lit.formats.protocol import Format, Host
from litcheck.lit.options import Options

_LEVELS = ("fatal", "error", "warning", "note", "debug")
_CONFIG_MODULE = "lit_config_file"
_GIVEN_NAMES = {"os": os, "sys": sys, "SubstituteCaptures": SubstituteCaptures, "TestingConfig": Config}


class LitConfig:
    progname = "lit"
    isWindows = sys.platform == "win32"
    useValgrind = valgrindLeakCheck = debug = False
    maxIndividualTestTimeIsSupported = (True, "")

    def __init__(self, host: Host | None = None, **settings: Any) -> None:
        """A project may make one of its own from `settings`, to pass to `lit.TestRunner`."""
        self._host = host
        self.options = options = host.options if host else Options()
        self.params: dict[str, Any] = dict(options.params)
        self.path = list(options.path)
        self.order = options.order
        self.config_prefix = options.config_prefix
        self.noExecute = not options.execute
        self.diagnostic_level = options.diagnostic_level
        self.quiet = options.diagnostic_level == "error"
        self.maxIndividualTestTime = options.timeout or 0
        self.maxRetriesPerTest = options.retries or None
        self.gtest_sharding = options.gtest_unit == "shard"
        self.per_test_coverage = options.per_test_coverage
        self.update_tests = options.update_tests
        self.parallelism_groups: dict[str, int | None] = {}
        self.valgrindArgs: list[str] = []
        self.test_updaters: list[Any] = []
        self.numErrors = self.numWarnings = 0
        vars(self).update(settings)

    def __deepcopy__(self, copies: object) -> LitConfig:
        return self

    @property
    def host(self) -> Host:
        if self._host is None:
            raise LitError("a test format needs the lit_config that it was given, not one that the project made")
        return self._host

    @cached_property
    def test_runner(self) -> TestRunner:
        return TestRunner(self.host)

    @cached_property
    def _package(self) -> LitPackage:
        return LitPackage(LitConfig, self.test_runner)

    def format_of(self, config: Config) -> Format:
        test_format = ShTest() if config.test_format is None else config.test_format
        if is_as_we_made_it(test_format) and not self.test_runner.is_patched():
            return test_format.behind(self.host)
        return ProjectFormat(self, test_format)

    @contextmanager
    def project_code(self, place: str) -> Iterator[None]:
        """Lets the block import `lit`, and turns what it raises into a message that starts with `place`."""
        try:
            with self._package.importable():
                yield
        except LitError:
            raise
        except SystemExit as stop:
            raise LitError(f"{place} exited with {stop.code!r}") from None
        except Exception as error:
            raise LitError(f"{place} raised {type(error).__name__}: {error}{_frames_of(error)}") from None

    def load_config(self, config: Config, path: str) -> Config:
        path = os.fspath(path)
        try:
            with open(path, "rb") as file:
                source = file.read()
        except OSError as error:
            self.fatal(f"unable to load config file {path}: {error.strerror}")
        names = {"config": config, "lit_config": self, "__file__": path, "__name__": _CONFIG_MODULE}
        try:
            with self._package.importable():
                exec(compile(source, path, "exec"), names | _GIVEN_NAMES)
        except LitError:
            raise
        except SystemExit as stop:
            if stop.code:
                raise LitError(f"{_place_of(stop, path)}: the config exited with {stop.code!r}") from None
        except Exception as error:
            reason = error.msg if isinstance(error, SyntaxError) else error
            frames = _frames_of(error, but=path)
            raise LitError(f"{_place_of(error, path)}: {type(error).__name__}: {reason}{frames}") from None
        config.settle(path)
        if not isinstance(limit := self.maxIndividualTestTime, int | float) or limit < 0:
            raise LitError(f"{path}: lit_config.maxIndividualTestTime must be a number from 0 up, not {limit!r}")
        if self.options.timeout is not None:  # the command line wins, also for formats that read this
            self.maxIndividualTestTime = self.options.timeout
        return config

    def substitute(self, text: str) -> str:
        try:
            return text % self.params
        except KeyError as error:
            self.fatal(f"unable to find {error} parameter, use '--param={error.args[0]}=VALUE'")

    def getBashPath(self) -> str:
        return shutil.which("bash", path=os.pathsep.join(self.path)) or shutil.which("bash") or ""

    def getToolsPath(self, dir: str | None, paths: str, tools: Sequence[str]) -> str | None:
        if dir is not None and os.path.isabs(dir) and os.path.isdir(dir):
            return dir if checkToolsPath(dir, tools) else None
        return whichTools(tools, paths)

    def diagnostic_level_enabled(self, kind: str) -> bool:
        return _LEVELS.index(kind) <= _LEVELS.index(self.diagnostic_level)

    def dbg(self, message: str) -> None:
        """lit prints these only to debug itself."""

    def note(self, message: str) -> None:
        self._say("note", message)

    def warning(self, message: str) -> None:
        self.numWarnings += 1
        self._say("warning", message)

    def error(self, message: str) -> None:
        self.numErrors += 1
        self._say("error", message)

    def fatal(self, message: str) -> NoReturn:
        raise LitError(f"{_calling_config()}fatal: {message}")

    def _say(self, level: str, message: str) -> None:
        if self.diagnostic_level_enabled(level):
            print(f"litcheck: {_calling_config()}{level}: {message}", file=sys.stderr)


def _calling_config() -> str:
    """`file:line: ` of the innermost config file that is being executed."""
    for frame, line in traceback.walk_stack(inspect.currentframe()):
        if frame.f_globals.get("__name__") == _CONFIG_MODULE:
            return f"{frame.f_code.co_filename}:{line}: "
    return ""


def _place_of(error: BaseException, path: str) -> str:
    if isinstance(error, SyntaxError) and error.filename == path:
        return f"{path}:{error.lineno}"
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == path]
    return f"{path}:{lines[-1]}" if lines else path


def _frames_of(error: BaseException, but: str = "") -> str:
    """The last few places in the project's own modules that the error passed through."""
    places = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        package, file = frame.f_globals.get("__name__", "").partition(".")[0], frame.f_code.co_filename
        if package != "litcheck" and package not in sys.stdlib_module_names and file != but:
            places.append(f"\n  in {frame.f_code.co_name}, {file}:{line}")
    return "".join(places[-5:])
