"""Which suites the user asked pytest for. Loading a lit config runs its code, so nothing here loads one."""

import ast
import glob
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import cache, cached_property
from pathlib import Path

import pytest

from litcheck.lit.locate import suite_config_in, table_in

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
        """Of a lit test or its data. Importing one that defines nothing for pytest could only fail or do harm."""
        text = _text(path) if path.suffix in (".py", ".txt", ".rst") else b""
        if path.suffix != ".py":
            return _DOCTEST.search(text) is not None
        if self._config.getoption("doctestmodules", False) and _DOCTEST.search(text):
            return True
        patterns = [*self._config.getini("python_functions"), *self._config.getini("python_classes")]
        return any(name == "*" or fnmatch(name, f"{pattern}*") for name in _bound_names(text) for pattern in patterns)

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


def _bound_names(source: bytes) -> Iterator[str]:
    """With `*` for names that only importing the module would show."""
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):
        yield "*"  # pytest will report it
        return
    for node in nodes:
        match node:
            case ast.ClassDef(bases=bases) if "Test" in "".join(map(ast.unparse, bases)):
                yield "*"
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
                yield name
            case ast.alias(name, other_name):
                yield other_name or name


def _text(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError:
        return b""
