"""The pytest plugin. pytest loads it in every project, so it imports the runner only when a suite is asked for."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator, Sequence
from importlib.machinery import ModuleSpec, PathFinder

import pytest

from litcheck.plugin import options


class _PlainImports:
    """pytest would rewrite the assertions of a plugin's whole package, and ignore the bytecode that pip made."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("litcheck.") else None


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    # A conftest that names this plugin loads it too late for the hook below.
    if any(name.endswith("conftest.py") for name, _ in pluginmanager.list_name_plugin()):
        options.add_free_flags(parser)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None, None, None]:
    """Our flags come after the project's, so that they can give way, and only if one may be in use."""
    options.drop_flag_values(early_config.known_args_namespace.file_or_dir, args)
    try:
        return (yield)
    finally:
        if options.may_use_flags(args):
            options.add_free_flags(parser)


def pytest_configure(config: pytest.Config) -> None:
    sys.meta_path.insert(0, _PlainImports)
    config.add_cleanup(lambda: sys.meta_path.remove(_PlainImports))
    from litcheck.plugin.collection import Collection

    settings = options.settings_of(config)
    config.pluginmanager.register(Collection(config, settings), "litcheck-collection")
    if not hasattr(config, "workerinput"):
        from litcheck.plugin.controller import Controller

        config.pluginmanager.register(Controller(config, settings), "litcheck-controller")


@pytest.fixture
def filecheck() -> Callable[..., None]:
    """FileCheck as an assertion: `filecheck(output, checks, *flags)`."""
    from litcheck import check

    return check
