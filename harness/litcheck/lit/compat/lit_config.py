"""The `lit_config` object, which also executes Python config files. Its public names are lit's."""

import inspect
import os
import shutil
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

from litcheck.lit.compat import LitPackage
from litcheck.lit.compat.util import checkToolsPath, whichTools
from litcheck.lit.config.values import Config
from litcheck.lit.errors import LitError
from litcheck.lit.options import Options

_LEVELS = ("error", "warning", "note")


class LitConfig:
    progname = "lit"
    isWindows = useValgrind = valgrindLeakCheck = debug = per_test_coverage = update_tests = False
    maxIndividualTestTimeIsSupported = (True, "")

    def __init__(self, options: Options) -> None:
        self.options = options
        self.params = dict(options.params)
        self.path = list(options.path)
        self.noExecute = not options.execute
        self.quiet = options.diagnostic_level == "error"
        self.maxIndividualTestTime = options.timeout or 0
        self.maxRetriesPerTest = options.retries or None
        self.parallelism_groups: dict[str, int | None] = {}
        self.valgrindArgs: list[str] = []
        self.test_updaters: list[object] = []
        self.numErrors = self.numWarnings = 0
        self._package = LitPackage(LitConfig)

    def load_config(self, config: Config, path: str) -> Config:
        path = os.fspath(path)
        try:
            with open(path, "rb") as file:
                source = file.read()
        except OSError as error:
            self.fatal(f"unable to load config file {path}: {error.strerror}")
        names = {"config": config, "lit_config": self, "__file__": path, "__name__": "lit_config_file"}
        try:
            with self._package.importable():
                exec(compile(source, path, "exec"), names | {"os": os, "sys": sys})
        except LitError:
            raise
        except SystemExit as stop:
            if stop.code:
                raise LitError(f"{_place_of(stop, path)}: the config exited with {stop.code!r}") from None
        except Exception as error:
            reason = error.msg if isinstance(error, SyntaxError) else error
            raise LitError(f"{_place_of(error, path)}: {type(error).__name__}: {reason}") from None
        config.settle(path)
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
        if _LEVELS.index(level) <= _LEVELS.index(self.options.diagnostic_level):
            print(f"litcheck: {_calling_config()}{level}: {message}", file=sys.stderr)


def _calling_config() -> str:
    """`file:line: ` of the innermost config file that is being executed."""
    for frame, line in traceback.walk_stack(inspect.currentframe()):
        if frame.f_globals.get("__name__") == "lit_config_file":
            return f"{frame.f_code.co_filename}:{line}: "
    return ""


def _place_of(error: BaseException, path: str) -> str:
    if isinstance(error, SyntaxError) and error.filename == path:
        return f"{path}:{error.lineno}"
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == path]
    return f"{path}:{lines[-1]}" if lines else path
