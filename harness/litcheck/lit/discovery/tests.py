"""Turns a path into the tests that it names."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from litcheck.lit.compat.lit_config import LitConfig
from litcheck.lit.config.values import Config
from litcheck.lit.discovery.suites import Suites
from litcheck.lit.errors import LitError, NoSuchTest
from litcheck.lit.formats.protocol import Folder
from litcheck.lit.locate import LOCAL_CONFIGS, SUITE_CONFIGS, first_config, suite_config_in
from litcheck.lit.suite import Suite, Test, below, child_of

_NEVER_ENTERED = ("Output", ".git", ".svn")

Place = tuple[Suite, str]  # a suite, and a path in it


class _Listing(NamedTuple):
    files: list[str]
    folders: list[str]


class Discovery:
    def __init__(self, lit_config: LitConfig) -> None:
        self._lit_config = lit_config
        self._prefix = lit_config.config_prefix
        self._suites = Suites(lit_config)
        self._markers = {"pyproject.toml", *(f"{self._prefix}.{ending}" for ending in SUITE_CONFIGS)}
        self._places: dict[str, Place | None] = {}
        self._configs: dict[Place, Config] = {}
        self._listings: dict[str, _Listing] = {}

    def tests_named(self, name: str, any_file: bool = False) -> list[Test]:
        """The tests that a user means by a path, in the source tree or the build tree.

        It may be a folder, a file, or a part of a file (`FILE/PART` or `FILE::PART`). A file in no suite is a test
        with a default config. With `any_file`, a file is one test whatever its suffix and its suite's format.
        """
        path = os.path.abspath(name if os.path.exists(name) else name.replace("::", "/"))
        if place := self._place_of_path(path):
            suite, relative = place
            file = _existing_part(suite, relative)
            if os.path.isfile(below(suite.source_root, file)):
                test = Test(suite, file, self.config_of(suite, file.rpartition("/")[0]))
                if file == relative:
                    return [test] if any_file else self._tests_in_file(test)
                if parts := self._parts_named(test, relative[len(file) + 1 :]):
                    return parts
            elif file == relative:
                return list(self._walk(suite, relative))
        if not place and (target := os.path.realpath(path)) != path and self._place_of_path(target):
            return self.tests_named(target, any_file)
        if os.path.isdir(path):
            return [] if place else self._tests_in_suites_below(path)
        if place and os.path.isfile(path) and not any_file:
            return []
        return [self.lone_test(path if os.path.exists(path) else name)]

    def forget_listings(self) -> None:
        """Makes the next search see files that have come or gone."""
        self._listings.clear()

    def lone_test(self, path: str) -> Test:
        """A file as a test with a default config, whatever suite it is in."""
        if not os.path.isfile(path):
            raise NoSuchTest(f"{path}: no such file")
        folder, name = os.path.split(os.path.abspath(path))
        suite = self._suites.without_config(folder)
        return Test(suite, name, suite.config)

    def place_of(self, folder: str) -> Place | None:
        """The suite that an absolute folder, of the source or the build tree, belongs to, and its path in it."""
        if folder not in self._places:
            if config_file := suite_config_in(folder, self._prefix):
                suite = self._suites.of_config(config_file)
                root = suite.config_folder if config_file.endswith(".toml") else folder
                self._places[folder] = None
                self._places[root] = suite, ""
            else:
                place = None if folder == os.path.dirname(folder) else self._place_below(folder)
                self._places.setdefault(folder, place)  # a pyproject.toml above may just have made this a root
        return self._places[folder]

    def config_of(self, suite: Suite, relative: str) -> Config:
        if (suite, relative) not in self._configs:
            config = self.config_of(suite, relative.rpartition("/")[0]) if relative else suite.config
            if path := first_config(below(suite.source_root, relative), LOCAL_CONFIGS, self._prefix):
                config = self._lit_config.load_config(config.private_copy(), path)
            self._configs[suite, relative] = config
        return self._configs[suite, relative]

    def tests_directly_in(self, suite: Suite, relative: str) -> list[Test]:
        config, path = self.config_of(suite, relative), below(suite.source_root, relative)
        if config.test_format is None or config.standalone_tests or not os.path.isdir(path):
            return []
        folder = Folder(suite, relative, config, self._listing(path).files)
        return list(self._lit_config.format_of(config).tests_in_folder(folder))

    def is_entered(self, suite: Suite, relative: str) -> bool:
        """Whether a walk of the parent folder goes into this one."""
        parent, _, name = relative.rpartition("/")
        config = self.config_of(suite, parent)
        if name in _NEVER_ENTERED or name in config.excludes or config.standalone_tests:
            return False
        folder = below(suite.source_root, relative)
        return not _is_virtual_environment(folder) and not _links_to_a_parent(folder)

    def folders_directly_in(self, suite: Suite, relative: str) -> Iterator[str]:
        """The subfolders that a walk goes into, as paths for `place_of`."""
        path = below(suite.source_root, relative)
        for name in self._listing(path).folders if os.path.isdir(path) else ():
            if not self.is_entered(suite, child := child_of(relative, name)):
                continue
            nested = self._nested_suite(suite, child)
            if nested is None:
                folder = below(suite.config_folder, child)
                self._places.setdefault(folder, (suite, child))
                yield folder
            elif self.place_of(nested) != (suite, ""):
                yield nested

    def _nested_suite(self, suite: Suite, relative: str) -> str | None:
        source = below(suite.source_root, relative)
        for folder in dict.fromkeys([below(suite.exec_root, relative), source, below(suite.config_folder, relative)]):
            may_be = (
                not self._markers.isdisjoint(self._listing(source).files) if folder == source else os.path.isdir(folder)
            )
            if may_be and suite_config_in(folder, self._prefix):
                return folder
        return None

    def _tests_in_file(self, file: Test) -> list[Test]:
        if file.config.test_format is None or file.config.standalone_tests:
            return [file]
        return list(self._lit_config.format_of(file.config).tests_in_file(file))

    def _parts_named(self, file: Test, part: str) -> list[Test]:
        test_format = self._lit_config.format_of(file.config)
        for find in (test_format.tests_in_file, test_format.parts_of_file):
            if found := [test for test in find(file) if f"{test.part}/".startswith(f"{part}/")]:
                return found
        return []

    def _walk(self, suite: Suite, relative: str) -> Iterator[Test]:
        yield from self.tests_directly_in(suite, relative)
        for folder in self.folders_directly_in(suite, relative):
            yield from self._tests_in_folder(folder)

    def _tests_in_folder(self, folder: str) -> list[Test]:
        place = self.place_of(folder)
        return list(self._walk(*place)) if place else self._tests_in_suites_below(folder)

    def _tests_in_suites_below(self, path: str) -> list[Test]:
        folders = (os.path.join(path, name) for name in self._listing(path).folders if name[0] != ".")
        entered = (folder for folder in folders if not os.path.islink(folder) and not _is_virtual_environment(folder))
        return [test for folder in entered for test in self._tests_in_folder(folder)]

    def _place_of_path(self, path: str) -> Place | None:
        place = self.place_of(path) if os.path.isdir(path) else self._place_below(path)
        return place or self._place_by_template(path)

    def _place_below(self, path: str) -> Place | None:
        parent, name = os.path.split(path)
        place = self.place_of(parent)
        return place and (place[0], child_of(place[1], name))

    def _place_by_template(self, path: str) -> Place | None:
        """For a suite whose whole config CMake writes, so that the source tree has only its template."""
        for folder in map(str, (Path(path), *Path(path).parents)):
            if self._suites.has_template(folder):
                if not (suite := self._suites.of_build_tree(folder)):
                    raise LitError(f"{folder} needs its build tree, and none was found; name it with --build DIR")
                self._places = {known: place for known, place in self._places.items() if place}
                self._places[folder] = suite, ""
                return self.place_of(path)
        return None

    def _listing(self, folder: str) -> _Listing:
        if folder not in self._listings:
            listing = _Listing([], [])
            try:
                for entry in os.scandir(folder):
                    listing[entry.is_dir()].append(entry.name)
            except OSError as error:
                raise LitError(f"{folder}: {error.strerror}") from None
            self._listings[folder] = _Listing(*map(sorted, listing))
        return self._listings[folder]


def _existing_part(suite: Suite, relative: str) -> str:
    while relative and not os.path.exists(below(suite.source_root, relative)):
        relative = relative.rpartition("/")[0]
    return relative


def _is_virtual_environment(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, "pyvenv.cfg"))


def _links_to_a_parent(folder: str) -> bool:
    return os.path.islink(folder) and any(
        parent.exists() and parent.samefile(folder) for parent in Path(folder).parents
    )
