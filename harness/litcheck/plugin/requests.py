"""Which suites the user asked pytest for. Loading a lit config runs its code, so nothing here loads one."""

import glob
import os
import re
from fnmatch import fnmatch
from functools import cache, cached_property
from pathlib import Path

import pytest

from litcheck.lit.locate import suite_config_in, table_in

_PYTHON_TEST = re.compile(rb"^\s*(?:(?:async\s+)?def\s+test|class\s+(?:Test|\w+\(.*TestCase))", re.MULTILINE)
_DOCTEST = re.compile(rb"^\s*>>> ", re.MULTILINE)


class Requests:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.config_above = cache(self._config_above)
        self.covers = cache(self._covers)
        self._table_root = cache(self._nearest_table_root)

    def path_of(self, argument: str) -> Path:
        return Path(os.path.abspath(self._config.invocation_params.dir / argument))

    def may_be_lit_test(self, argument: str) -> bool:
        """For what pytest cannot take as a folder: a file, or a name that only a build tree's config explains."""
        path = self.path_of(argument)
        if "::" in argument or path.is_dir():
            return False
        in_suite = self.config_above(path.parent) is not None
        if path.suffix == ".py" and path.exists():
            return in_suite and b"RUN:" in _text(path)
        return in_suite or b"RUN:" in _text(path)

    def may_be_python_test(self, path: Path) -> bool:
        """Importing any other lit test, or reading it as a doctest, could only fail or do harm."""
        if path.suffix != ".py":
            return path.suffix in (".txt", ".rst") and _DOCTEST.search(_text(path)) is not None
        named_so = any(fnmatch(path.name, pattern) for pattern in self._config.getini("python_files"))
        return path.exists() and (named_so or _PYTHON_TEST.search(_text(path)) is not None)

    def _config_above(self, folder: Path) -> str | None:
        """The nearest suite config, in this folder or above."""
        return suite_config_in(str(folder)) or (None if folder == folder.parent else self.config_above(folder.parent))

    def _covers(self, folder: Path) -> bool:
        """Whether the lit tests of this folder were asked for."""
        if folder in self._named or (folder != folder.parent and self.covers(folder.parent)):
            return True
        return self._table_root(folder) == folder

    def _nearest_table_root(self, folder: Path) -> Path | None:
        table = table_in(str(folder))
        if table is None:
            return None if folder == folder.parent else self._table_root(folder.parent)
        root = table.get("root") if isinstance(table, dict) else None
        path = Path(os.path.normpath(folder / root)) if isinstance(root, str) else folder
        return path if path.is_dir() else folder  # where loading it will report the fault

    @cached_property
    def _named(self) -> set[Path]:
        config = self._config
        if config.args_source is not pytest.Config.ArgsSource.INVOCATION_DIR:
            return set(map(self.path_of, config.args))
        patterns = config.getini("testpaths")  # pytest uses these only when it starts in its root
        found = (name for pattern in patterns for name in glob.glob(pattern, root_dir=config.rootpath, recursive=True))
        return {self.path_of(str(config.rootpath / name)) for name in found}


def _text(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError:
        return b""
