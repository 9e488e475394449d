"""The plugin's flags. One that the project or another plugin also defines is left to them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import pytest

_PREFIX = "litcheck_"


class Settings(NamedTuple):
    toolchain: str | None = None
    warm: Sequence[str] = ()
    param: Sequence[str] = ()
    timeout: float | None = None
    build: str | None = None
    baseline: str | None = None
    write_baseline: bool = False
    html: str | None = None
    update_checks: bool = False


_SWITCH = {"action": "store_true"}
_FLAGS: dict[str, tuple[dict[str, Any], str]] = {
    "--lit-toolchain": ({"metavar": "NAME"}, "what opt and llc mean: path, wavecc, llvmlite or another installed one"),
    "--lit-warm": ({"action": "append", "metavar": "TOOL,..."}, "start these tools once, then fork; or `all`"),
    "--lit-param": ({"action": "append", "metavar": "NAME=VALUE"}, "for lit_config.params"),
    "--lit-timeout": ({"type": float, "metavar": "SECONDS"}, "the limit for each lit test; 0 is none"),
    "--lit-build": ({"metavar": "DIR"}, "the build tree of tests that are named by their source paths"),
    "--lit-baseline": ({"metavar": "FILE"}, "let these known failures through; fail if one passes or is left out"),
    "--lit-write-baseline": (_SWITCH, "write this run's failures to the baseline"),
    "--lit-html": ({"metavar": "FILE"}, "write the results of the lit tests as one web page"),
    "--lit-update-checks": (_SWITCH, "regenerate the generated checks of each lit test that fails"),
    "--update-checks": (_SWITCH, "the same as --lit-update-checks"),
}


def may_use_flags(args: Sequence[str]) -> bool:
    return any(arg.startswith((*_FLAGS, "@", "-h", "--help")) for arg in args)


def add_free_flags(parser: pytest.Parser) -> None:
    # A value follows each flag, in case another owner's flag takes one.
    unknown = parser.parse_known_and_unknown_args([word for flag in _FLAGS for word in (flag, "0")])[1]
    group = parser.getgroup("litcheck", "lit suites")
    for flag, (keywords, help_text) in _FLAGS.items():
        if flag in unknown:
            setting = flag.removeprefix("--").removeprefix("lit-").replace("-", "_")
            group.addoption(flag, dest=_PREFIX + setting, default=None, help=help_text, **keywords)


def drop_flag_values(paths: list[str], args: Sequence[str]) -> None:
    """Until pytest knows our flags, it takes their values for paths in which to look for conftests."""
    for flag, value in pairwise(args):
        if flag in _FLAGS and _FLAGS[flag][0] is not _SWITCH and value in paths:
            paths.remove(value)


def settings_of(config: pytest.Config) -> Settings:
    given: dict[str, Any] = {name: getattr(config.option, _PREFIX + name, None) for name in Settings._fields}
    return Settings(**{name: value for name, value in given.items() if value is not None})
