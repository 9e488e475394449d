"""Reads a suite's config from `[tool.litcheck]` in pyproject.toml."""

import os
import re
from typing import Any

from litcheck.lit.config.values import Config
from litcheck.lit.errors import LitError
from litcheck.lit.locate import table_in

_KINDS: dict[str, type] = {
    **dict.fromkeys(("name", "root", "exec-root", "toolchain"), str),
    **dict.fromkeys(("suffixes", "excludes", "features", "path", "warm"), list),
    **dict.fromkeys(("substitutions", "environment"), dict),
    "pipefail": bool,
}
_DESCRIPTIONS = {str: "a string", list: "a list of strings", dict: "a table of strings", bool: "true or false"}


def load_project_file(config: Config, path: str) -> None:
    table = _read_table(path)
    project = os.path.dirname(path)

    def in_project(relative: str) -> str:
        return os.path.normpath(os.path.join(project, relative))

    config.name = table.get("name", os.path.basename(project))
    config.test_source_root = in_project(table.get("root", "."))
    config.test_exec_root = in_project(table.get("exec-root", config.test_source_root))
    config.suffixes = table["suffixes"]
    config.excludes = table.get("excludes", ["Inputs", "build", "dist", "node_modules"])
    config.available_features = set(table.get("features", ()))
    config.pipefail = table.get("pipefail", True)
    config.litcheck_toolchain = table.get("toolchain", "path")
    config.warm = table.get("warm", [])
    config.environment |= table.get("environment", {})
    config.environment["PATH"] = os.pathsep.join([*map(in_project, table.get("path", ())), config.environment["PATH"]])
    for name, value in table.get("substitutions", {}).items():
        config.substitutions.append((re.escape(name), value))
    if not os.path.isdir(config.test_source_root):
        raise LitError(f"{path}: [tool.litcheck] root: {config.test_source_root} is not a folder")


def _read_table(path: str) -> dict[str, Any]:
    table = table_in(os.path.dirname(path))
    if isinstance(table, UnicodeError):
        raise LitError(f"{path}: TOML must be saved as UTF-8: {table}")
    if isinstance(table, ValueError):
        raise LitError(f"{path}: {table}")
    if not isinstance(table, dict):
        raise LitError(f"{path}: tool.litcheck must be a table")
    if isinstance(table.get("warm"), str):
        table = {**table, "warm": [table["warm"]]}
    for key, value in table.items():
        if key not in _KINDS:
            raise LitError(f"{path}: [tool.litcheck] has no key '{key}'; it has {', '.join(sorted(_KINDS))}")
        members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if not isinstance(value, _KINDS[key]) or not all(isinstance(member, str) for member in members):
            raise LitError(f"{path}: [tool.litcheck] {key} must be {_DESCRIPTIONS[_KINDS[key]]}")
    if "suffixes" not in table:
        raise LitError(f'{path}: [tool.litcheck] needs suffixes, such as suffixes = [".ll"]')
    return table
