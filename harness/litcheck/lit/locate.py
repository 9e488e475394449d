"""Finds the file that makes a folder a suite. The pytest plugin runs this in every project, so it stays light."""

import os
from collections.abc import Sequence
from typing import Any

SUITE_CONFIGS = ("site.cfg.py", "site.cfg", "cfg.py", "cfg")
SITE_TEMPLATES = tuple(f"{ending}.in" for ending in SUITE_CONFIGS)  # from which CMake writes a site config
LOCAL_CONFIGS = ("local.cfg.py", "local.cfg")


def first_config(folder: str, endings: Sequence[str], prefix: str = "lit") -> str | None:
    return next(filter(os.path.isfile, (os.path.join(folder, f"{prefix}.{ending}") for ending in endings)), None)


def suite_config_in(folder: str, prefix: str = "lit") -> str | None:
    """An empty `[tool.litcheck]` describes no suite: it only asks pytest to run the project's lit configs."""
    if path := first_config(folder, SUITE_CONFIGS, prefix):
        return path
    return None if table_in(folder) in (None, {}) else project_file_in(folder)


def project_file_in(folder: str) -> str:
    return os.path.join(folder, "pyproject.toml")


def table_in(folder: str) -> Any:
    """The value of `[tool.litcheck]`, or None. A file that names litcheck and cannot be parsed gives the error."""
    try:
        with open(project_file_in(folder), "rb") as file:
            data = file.read()
    except OSError:
        return None
    import tomli

    try:
        document = tomli.loads(data.decode("utf-8-sig"))
    except ValueError as error:
        return error if b"litcheck" in data.replace(b"\0", b"") else None  # UTF-16 puts zeros between letters
    tools = document.get("tool")
    table = tools.get("litcheck") if isinstance(tools, dict) else None
    project = document.get("project")
    # Baselines hold the name, so it should not depend on where the project is checked out.
    if table and isinstance(table, dict) and isinstance(project, dict) and "name" in project:
        table.setdefault("name", project["name"])
    return table
