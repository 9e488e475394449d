"""Turns what discovery finds into pytest's nodes, a folder at a time, so that what pytest ignores is never loaded."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatch
from functools import cache, partial
from pathlib import Path

import pytest

from litcheck.lit.errors import LitError, NoSuchTest
from litcheck.lit.suite import Test
from litcheck.plugin.nodes import BrokenSuite, Home, LitFolder, LitItem, NamedTests, Node, QuickFolder
from litcheck.plugin.requests import Requests
from litcheck.plugin.running import Running


class Tree:
    def __init__(self, config: pytest.Config, requests: Requests, running: Running) -> None:
        self._config = config
        self._requests = requests
        self._running = running
        self._discovery = running.session.discovery
        self._relative = cache(partial(_id_prefix, root=config.rootpath))
        self._on_disk = cache(self._nearest_on_disk)
        self._entered: set[Path] = set()  # folders to which lit's walk has come
        self._above_suites: set[Path] = set()  # and those of them that are in no suite

    def quick_folder(self, path: Path, parent: pytest.Collector) -> QuickFolder:
        return QuickFolder.from_parent(parent, path=path)

    def has_entered(self, folder: Path) -> bool:
        return folder in self._entered

    def named(self, paths: Iterable[Path], session: pytest.Session) -> tuple[list[pytest.Collector], set[Path]]:
        """The nodes for tests that were named one by one, and the paths that these account for."""
        nodes: list[pytest.Collector] = []
        groups: dict[Path, list[tuple[str, Test]]] = defaultdict(list)
        taken = set()
        for path in paths:
            try:
                tests = self._discovery.tests_named(str(path))
                self._require_sound_configs()
            except NoSuchTest:
                continue  # pytest will say so
            except LitError as error:
                if not any(isinstance(node, BrokenSuite) and node.message == str(error) for node in nodes):
                    nodes.append(self._broken(path, session, error))
                taken.add(path)
                continue
            taken.update([path] if tests else [])
            if len(tests) == 1 and os.path.basename(tests[0].address) == path.name:
                groups[path.parent].append((path.name, tests[0]))
                continue
            for test in tests:
                own = Path(test.suite.config_folder, test.address)
                groups[own.parent].append((own.name, test))
        for folder, members in groups.items():
            nodeid = self._relative(folder).removesuffix("/") or "."
            node = NamedTests.from_parent(session, name=nodeid, path=folder, nodeid=nodeid)
            node.extra_keyword_matches.update(nodeid.split("/"))
            node.items = self._items(members, node)
            nodes.append(node)
        return nodes, taken

    def children(self, folder: pytest.Directory, theirs: list[Node]) -> list[Node]:
        """A folder's lit tests, what pytest found in it, and the folders that only lit would enter."""
        if not self._is_reached(folder):
            data = {node.path for node in theirs if isinstance(node, pytest.Module) and "Inputs" in folder.path.parts}
            return self._without_scripts(theirs, data)
        try:
            return self._children(folder, theirs)
        except LitError as error:
            return [self._broken(folder.path, folder, error), *theirs]

    def _is_reached(self, folder: pytest.Directory) -> bool:
        """Whether lit would come to this folder: by name, or by a walk that no `excludes` stops."""
        path, parent = folder.path, folder.path.parent
        if path in self._entered or parent in self._above_suites or folder.session.isinitpath(path):
            return True
        return not (self._requests.covers(parent) and self._requests.config_above(parent))

    def _children(self, folder: pytest.Directory, theirs: list[Node]) -> list[Node]:
        place = self._discovery.place_of(str(folder.path))
        if place is None:
            self._above_suites.add(folder.path)
            return theirs
        suite, relative = place
        skip = len(relative) + 1 if relative else 0
        tests = self._discovery.tests_directly_in(suite, relative)
        items = self._not_ignored(self._items([(test.address[skip:], test) for test in tests], folder), folder)
        subfolders = [Path(path) for path in self._discovery.folders_directly_in(suite, relative)]
        self._require_sound_configs()
        self._entered.update(subfolders)
        theirs = [node for node in theirs if not (tests and node.path.name == "Output")]  # what tests wrote
        theirs = self._without_scripts(theirs, {item.path for item in items if item.name.endswith((".py", ".txt"))})
        walked = {node.path for node in theirs}
        # A build tree need not hold the source tree's folders, and pytest skips names such as `build`.
        missed = [path for path in subfolders if path not in walked and not self._is_ignored(path, folder)]
        return [*items, *theirs, *(LitFolder.from_parent(folder, path=path) for path in missed)]

    def _without_scripts(self, nodes: list[Node], suspects: set[Path]) -> list[Node]:
        return [node for node in nodes if node.path not in suspects or self._requests.may_be_python_test(node.path)]

    def _items(self, named: Iterable[tuple[str, Test]], parent: pytest.Collector) -> list[LitItem]:
        prefix, folder = self._relative(parent.path), parent.path
        home = Home(self._running, self._on_disk(folder), parent.session)
        return [
            LitItem.from_parent(parent, name=name, path=folder / name, nodeid=prefix + name).standing_for(test, home)
            for name, test in named
        ]

    def _nearest_on_disk(self, folder: Path) -> Path:
        return folder if folder == folder.parent or folder.is_dir() else self._on_disk(folder.parent)

    def _broken(self, path: Path, parent: pytest.Collector, error: LitError) -> BrokenSuite:
        nodeid = self._relative(path.parent) + path.name
        node = BrokenSuite.from_parent(parent, name=path.name, path=path, nodeid=nodeid)
        node.message = str(error)
        return node

    def _require_sound_configs(self) -> None:
        if errors := self._running.session.lit_config.numErrors:
            raise LitError(f"the configs reported {errors} error(s)")

    def _not_ignored(self, items: list[LitItem], folder: pytest.Directory) -> list[LitItem]:
        """pytest's own answer about a file costs more than collecting it, so it is asked only if it could say yes."""
        config, hook = self._config, folder.ihook.pytest_ignore_collect
        plugins = config.pluginmanager
        lists = ("collect_ignore", "collect_ignore_glob")
        if not (config.option.ignore or config.option.ignore_glob) and not any(
            hasattr(plugin, name) for plugin in plugins.get_plugins() for name in lists
        ):
            others = [impl.plugin for impl in hook.get_hookimpls() if impl.plugin_name != "main"]
            if not others:
                return items
            hook = plugins.subset_hook_caller(hook.name, plugins.get_plugins().difference(others))
        return [item for item in items if not hook(collection_path=item.path, config=config)]

    def _is_ignored(self, path: Path, folder: pytest.Directory) -> bool:
        """Whether the user, and not only `norecursedirs`, leaves this out."""
        config = self._config
        if not folder.ihook.pytest_ignore_collect(collection_path=path, config=config):
            return False
        by_default = path.is_dir() and any(fnmatch(path.name, pattern) for pattern in config.getini("norecursedirs"))
        requested = [*(config.option.ignore or ()), *(config.option.ignore_glob or ())]
        return not by_default or any(fnmatch(str(path), os.path.abspath(pattern)) for pattern in requested)


def _id_prefix(folder: Path, root: Path) -> str:
    relative = os.path.relpath(folder, root) if folder.drive == root.drive else str(folder)
    return "" if relative == "." else relative.replace(os.sep, "/") + "/"
