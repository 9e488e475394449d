"""The collectors and the item that lit suites add to pytest's tree."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from litcheck.lit.results import Code, Result

if TYPE_CHECKING:
    import pluggy

    from litcheck.lit.suite import Test
    from litcheck.plugin.running import Running

Node = pytest.Item | pytest.Collector


class LitFolder(pytest.Directory):
    """A folder that pytest's own walk does not enter, and that need not exist."""

    def collect(self) -> list[Node]:
        return []


class QuickFolder(pytest.Directory):
    """pytest's `Dir` without its questions about each of a suite's thousands of files that no plugin could collect."""

    def collect(self) -> Iterator[Node]:
        hooks, config = self.ihook, self.config
        collectors = {hook.plugin_name for hook in hooks.pytest_collect_file.get_hookimpls()}
        is_predictable = collectors <= {"python", "doctest"} and not config.getoption("doctestglob", None)
        endings = (".py", ".txt", ".rst") if is_predictable else ("",)
        with os.scandir(self.path) as entries:
            found = sorted((entry.is_file(), entry.name) for entry in entries if _matters(entry, endings))
        for is_file, name in found:
            path = self.path / name
            is_named = self.session.isinitpath(path, with_parents=not is_file)
            if not is_named and hooks.pytest_ignore_collect(collection_path=path, config=config):
                continue
            if is_file:
                yield from hooks.pytest_collect_file(file_path=path, parent=self)
            elif folder := hooks.pytest_collect_directory(path=path, parent=self):
                yield folder


def _matters(entry: os.DirEntry[str], endings: tuple[str, ...]) -> bool:
    try:
        return entry.is_dir() or (entry.name.endswith(endings) and entry.is_file())
    except OSError:  # a link that leads in a circle
        return False


class NamedTests(pytest.Collector):
    """The tests of one folder that were named one by one."""

    items: Sequence[LitItem] = ()

    def collect(self) -> Sequence[LitItem]:
        return self.items


class BrokenSuite(pytest.Collector):
    message = ""

    def collect(self) -> list[Node]:
        raise self.CollectError(self.message)


class LitFailure(Exception):
    def __init__(self, result: Result) -> None:
        from litcheck.lit.report.failures import headline

        super().__init__(headline(result))
        self.result = result


class Home:
    """What the items of one folder share."""

    def __init__(self, running: Running, folder_on_disk: Path, session: pytest.Session) -> None:
        self.running = running
        self._folder = folder_on_disk  # pytest has loaded conftests only for folders that exist
        self._session = session
        self._hooks: dict[bool, pluggy.HookRelay] = {}

    @property
    def hooks(self) -> pluggy.HookRelay:
        """Found again once collection is over, when other folders' conftests have been loaded too."""
        is_final = self.running.has_collected
        if is_final not in self._hooks:
            self._hooks[is_final] = self._session.gethookproxy(self._folder)
        return self._hooks[is_final]


class LitItem(pytest.Item):
    test: Test
    result: Result | None = None  # before the gate

    def standing_for(self, test: Test, home: Home) -> LitItem:
        self.test, self._home = test, home
        return self

    @property
    def ihook(self) -> pluggy.HookRelay:
        return self._home.hooks

    @cached_property
    def location(self) -> tuple[str, int, str]:
        return self.nodeid, 0, self.test.name  # pytest's own way to this is slow

    def runtest(self) -> None:
        self.result = self._home.running.run(self.test)
        result = self._home.running.judged(self.test, self.result)
        if result.code.is_failure:
            raise LitFailure(result)
        if result.code is Code.XFAIL:
            pytest.xfail("XFAIL" if self.result.code is Code.XFAIL else "in the baseline")
        if not result.code.was_executed:
            pytest.skip(result.output)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        from litcheck.lit.report.failures import describe

        if not isinstance(excinfo.value, LitFailure):
            return super().repr_failure(excinfo, style)
        # JUnit XML takes the same text, and colour codes are no text.
        color = self.config.get_terminal_writer().hasmarkup and not self.config.getoption("xmlpath", None)
        result = excinfo.value.result
        summary = f"{excinfo.value}\n" if result.failure else ""
        return f"{result.code.name}: {summary}{describe(result, color)}"

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.test.name
