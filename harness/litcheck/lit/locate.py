"""Finds the file that makes a folder a suite. The pytest plugin runs this in every project, so it stays light."""

import os
from collections.abc import Sequence

SUITE_CONFIGS = ("site.cfg.py", "site.cfg", "cfg.py", "cfg")
LOCAL_CONFIGS = ("local.cfg.py", "local.cfg")


def first_config(folder: str, endings: Sequence[str], prefix: str = "lit") -> str | None:
    return next(filter(os.path.isfile, (os.path.join(folder, f"{prefix}.{ending}") for ending in endings)), None)


def suite_config_in(folder: str, prefix: str = "lit") -> str | None:
    return first_config(folder, SUITE_CONFIGS, prefix) or _project_file_in(folder)


def _project_file_in(folder: str) -> str | None:
    path = os.path.join(folder, "pyproject.toml")
    try:
        with open(path, "rb") as file:
            return (
                path
                if any(line.lstrip().startswith((b"[tool.litcheck]", b"[tool.litcheck.")) for line in file)
                else None
            )
    except OSError:
        return None
