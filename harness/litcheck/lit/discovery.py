"""Finds suites and their tests, loading each config once."""

import os
import zlib
from collections.abc import Iterator
from pathlib import Path

from litcheck.lit.compat.formats import ShTest, unsupported_format
from litcheck.lit.compat.lit_config import LitConfig
from litcheck.lit.config.values import Config
from litcheck.lit.errors import LitError
from litcheck.lit.locate import LOCAL_CONFIGS, first_config, suite_config_in
from litcheck.lit.suite import Suite, Test

_NEVER_ENTERED = ("Output", ".git", ".svn")


class Discovery:
    def __init__(self, lit_config: LitConfig) -> None:
        self._lit_config = lit_config
        self._prefix = lit_config.options.config_prefix
        self._places: dict[str, tuple[Suite, str] | None] = {}
        self._configs: dict[tuple[Suite, str], Config] = {}

    def tests_in(self, path: str) -> list[Test]:
        """The tests that a file or folder names. A folder above suites names all of theirs."""
        path = os.path.abspath(path)
        place = self.place_of(path) if os.path.isdir(path) else self._place_below(path)
        if place is None:
            return [test for folder in self._subfolders(path) for test in self.tests_in(folder)]
        suite, relative = place
        source = os.path.join(suite.source_root, relative)
        if os.path.isdir(source):
            return list(self._walk(suite, relative))
        test = Test(suite, relative, self.config_of(suite, os.path.dirname(relative)))
        named = test.config.standalone_tests or is_test_name(os.path.basename(source), test.config)
        return [test] if named and os.path.isfile(source) else []

    def test_for(self, path: str) -> Test:
        """Any file as a test, whatever its suffix. The path may be the test's in a build tree."""
        path = os.path.abspath(path)
        if place := self._place_below(path):
            suite, relative = place
            if os.path.isfile(os.path.join(suite.source_root, relative)):
                return Test(suite, relative, self.config_of(suite, os.path.dirname(relative)))
        return self.lone_test(path)

    def lone_test(self, path: str) -> Test:
        """A file as a test with a default config, whatever suite it is in."""
        path = os.path.abspath(path)
        if not os.path.isfile(path):
            raise LitError(f"{path}: no such file")
        folder, name = os.path.split(path)
        config = Config(self._lit_config.path)
        config.name, config.test_format = os.path.basename(folder), ShTest()
        return Test(Suite(config, folder, folder, folder, _private_folder_for(folder)), name, config)

    def place_of(self, folder: str) -> tuple[Suite, str] | None:
        """The suite that an absolute folder, of the source or the build tree, belongs to, and its path in it."""
        if folder not in self._places:
            if config_file := suite_config_in(folder, self._prefix):
                self._places[folder] = self._load_suite(config_file)
            else:
                place = None if folder == os.path.dirname(folder) else self._place_below(folder)
                self._places.setdefault(folder, place)  # a pyproject.toml above may just have made this a root
        return self._places[folder]

    def config_of(self, suite: Suite, relative: str) -> Config:
        if (suite, relative) not in self._configs:
            config = self.config_of(suite, os.path.dirname(relative)) if relative else suite.config
            if path := first_config(os.path.join(suite.source_root, relative), LOCAL_CONFIGS, self._prefix):
                config = self._lit_config.load_config(config.for_subfolder(), path)
            self._configs[suite, relative] = config
        return self._configs[suite, relative]

    def tests_directly_in(self, suite: Suite, relative: str) -> list[Test]:
        config = self.config_of(suite, relative)
        if config.test_format is None or config.standalone_tests:
            return []
        if unsupported_format(config.test_format):
            # The folder stands in for its tests, so that it is refused by name while the other folders run.
            inherited = relative and unsupported_format(self.config_of(suite, os.path.dirname(relative)).test_format)
            return [] if inherited else [Test(suite, relative or ".", config)]
        entries = _entries(os.path.join(suite.source_root, relative))
        names = [entry.name for entry in entries if is_test_name(entry.name, config) and not entry.is_dir()]
        return [Test(suite, os.path.join(relative, name), config) for name in names]

    def is_entered(self, suite: Suite, relative: str) -> bool:
        """Whether a walk of the parent folder goes into this one."""
        parent, name = os.path.split(relative)
        if name in _NEVER_ENTERED or name in self.config_of(suite, parent).excludes:
            return False
        folder = os.path.join(suite.source_root, relative)
        return not _is_virtual_environment(folder) and not _links_to_a_parent(folder)

    def folders_directly_in(self, suite: Suite, relative: str) -> Iterator[str]:
        """The subfolders that a walk goes into, as paths for `place_of`."""
        for entry in _entries(os.path.join(suite.source_root, relative)):
            if not entry.is_dir() or not self.is_entered(suite, child := os.path.join(relative, entry.name)):
                continue
            roots = (os.path.join(suite.exec_root, child), entry.path)
            nested = next((root for root in roots if suite_config_in(root, self._prefix)), None)
            if nested is None:
                yield os.path.join(suite.config_folder, child)
            elif self.place_of(nested) != (suite, ""):
                yield nested

    def _walk(self, suite: Suite, relative: str) -> Iterator[Test]:
        yield from self.tests_directly_in(suite, relative)
        for folder in self.folders_directly_in(suite, relative):
            yield from self.tests_in(folder)

    def _place_below(self, path: str) -> tuple[Suite, str] | None:
        parent, name = os.path.split(path)
        place = self.place_of(parent)
        return place and (place[0], os.path.join(place[1], name))

    def _subfolders(self, path: str) -> list[str]:
        entries = _entries(path) if os.path.isdir(path) else []
        folders = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False) and entry.name[0] != "."]
        return [folder for folder in folders if not _is_virtual_environment(folder)]

    def _load_suite(self, path: str) -> tuple[Suite, str] | None:
        folder = os.path.dirname(path)
        config = Config(self._lit_config.path)
        if path.endswith(".toml"):
            from litcheck.lit.config.project_file import load_project_file

            load_project_file(config, path)
        else:
            self._lit_config.load_config(config, path)
        config.suffixes, config.excludes = set(config.suffixes), set(config.excludes)  # local configs call add()
        source_root = config.test_source_root = os.path.abspath(config.test_source_root or folder)
        exec_root = config.test_exec_root = os.path.abspath(config.test_exec_root or folder)
        output_root = exec_root if _writable(exec_root) else _private_folder_for(folder)
        named_from = source_root if path.endswith(".toml") else folder
        suite = Suite(config, named_from, source_root, exec_root, output_root)
        if named_from != folder:
            self._places[source_root] = suite, ""
            return None
        return suite, ""


def is_test_name(name: str, config: Config) -> bool:
    return name.endswith(tuple(config.suffixes)) and name[0] != "." and name not in config.excludes


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise LitError(f"{folder}: {error.strerror}") from None


def _is_virtual_environment(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, "pyvenv.cfg"))


def _links_to_a_parent(folder: str) -> bool:
    return os.path.islink(folder) and any(
        parent.exists() and parent.samefile(folder) for parent in Path(folder).parents
    )


def _writable(folder: str) -> bool:
    while not os.path.exists(folder):
        folder = os.path.dirname(folder)
    return os.access(folder, os.W_OK)


def _private_folder_for(folder: str) -> str:
    """Where `%t` goes for tests beside which nothing can or should be written."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    if not _writable(os.path.abspath(cache)):
        import tempfile

        return tempfile.mkdtemp(prefix="litcheck-")
    return os.path.join(cache, "litcheck", f"{os.path.basename(folder)}-{zlib.crc32(os.fsencode(folder)):08x}")
