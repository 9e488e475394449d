"""Loads each suite's config once, through its site config if it needs one."""

import os
import zlib

from litcheck.lit.compat.formats import ShTest
from litcheck.lit.compat.lit_config import LitConfig
from litcheck.lit.compat.util import abs_path_preserve_drive
from litcheck.lit.config.values import Config
from litcheck.lit.discovery.build_trees import BuildTrees
from litcheck.lit.errors import LitError
from litcheck.lit.locate import SITE_TEMPLATES, first_config
from litcheck.lit.suite import Suite


class Suites:
    def __init__(self, lit_config: LitConfig) -> None:
        self._lit_config = lit_config
        self._builds = BuildTrees(lit_config)
        self._loaded: dict[str, Suite] = {}

    def of_config(self, path: str) -> Suite:
        folder, name = os.path.split(path)
        if name.endswith(".toml"):
            return self._of_project_file(path)
        # Older configs load their site config themselves, from a parameter such as `llvm_site_config`.
        if ".site." in name or any(key.endswith("site_config") for key in self._lit_config.params):
            return self._load(path, folder)
        if self._builds.given or self.has_template(folder):
            return self.of_build_tree(folder) or self._load_alone(path)
        errors = self._lit_config.numErrors
        try:
            return self._load(path, folder)
        except LitError:
            # A config that counts on a site config fails at the first setting that it misses.
            self._lit_config.numErrors = errors
            if suite := self.of_build_tree(folder):
                return suite
            raise

    def has_template(self, folder: str) -> bool:
        return first_config(folder, SITE_TEMPLATES, self._lit_config.config_prefix) is not None

    def of_build_tree(self, source_folder: str) -> Suite | None:
        site = self._builds.site_config_for(source_folder)
        return self._load(site, source_folder) if site else None

    def without_config(self, folder: str) -> Suite:
        key = os.path.join(folder, "")
        if key not in self._loaded:
            config = Config(self._lit_config.path)
            config.name, config.test_format = os.path.basename(folder), ShTest()
            self._loaded[key] = Suite(config, folder, folder, folder, _private_folder_for(folder))
        return self._loaded[key]

    def _load_alone(self, path: str) -> Suite:
        build = self._builds.given
        lack = f"{build} has no site config for {path}" if build else "Found no build tree; name it with --build DIR"
        try:
            suite = self._load(path, os.path.dirname(path))
        except LitError as error:
            raise LitError(f"{error}\n{lack}.") from None
        if build:
            self._lit_config.warning(f"{lack}, which is used alone")
        return suite

    def _load(self, path: str, named_from: str) -> Suite:
        folder, name = os.path.split(path)
        key = os.path.join(os.path.realpath(folder), name)
        if key not in self._loaded:
            config = self._lit_config.load_config(Config(self._lit_config.path), path)
            roots = config.test_source_root or folder, config.test_exec_root or folder
            config.test_source_root, config.test_exec_root = map(abs_path_preserve_drive, map(str, roots))
            self._loaded[key] = _suite(config, named_from)
        return self._loaded[key]

    def _of_project_file(self, path: str) -> Suite:
        from litcheck.lit.config.project_file import load_project_file

        config = Config(self._lit_config.path)
        load_project_file(config, path)
        config.test_format = ShTest()
        config.settle(path)
        return _suite(config, str(config.test_source_root))


def _suite(config: Config, named_from: str) -> Suite:
    exec_root = str(config.test_exec_root)
    output_root = exec_root if _writable(exec_root) else _private_folder_for(named_from)
    return Suite(config, named_from, str(config.test_source_root), exec_root, output_root)


def _writable(folder: str) -> bool:
    while not os.path.exists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return os.access(folder, os.W_OK)


def _private_folder_for(folder: str) -> str:
    """Where `%t` goes for tests beside which nothing can or should be written."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    if not _writable(os.path.abspath(cache)):
        import tempfile

        return tempfile.mkdtemp(prefix="litcheck-")
    return os.path.join(cache, "litcheck", f"{os.path.basename(folder)}-{zlib.crc32(os.fsencode(folder)):08x}")
