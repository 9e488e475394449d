"""The settings of one run that both `litcheck run` and pytest can give."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Options:
    toolchain: str | None = None  # None leaves it to each suite
    warm: Sequence[str] = ()
    params: Mapping[str, str] = field(default_factory=dict)
    timeout: float | None = None  # None leaves it to the config; 0 means no limit
    path: Sequence[str] = ()
    config_prefix: str = "lit"
    retries: int = 0
    xfail: Sequence[str] = ()
    xfail_not: Sequence[str] = ()
    exclude_xfail: bool = False
    execute: bool = True
    log_passes: bool = False
    build: str | None = None  # the build tree whose site configs stand for the source tree's configs
    order: str = "smart"
    gtest_unit: str = "case"  # what one process runs: a "case", a "shard" or a whole "program"
    gtest_workers: int = 1  # how many workers the shards of one program should keep busy
    per_test_coverage: bool = False
    update_tests: bool = False
    regenerate: Callable[[Any, Any], bool] | None = None  # `update_test`, for `update_tests`
    warm_check: bool = False  # run each test cold and warm, and fail those whose verdict differs
    track_sources: bool = False  # name the libraries and modules of warm tools in `Result.programs` too
    diagnostic_level: str = "note"
    can_regenerate: Callable[[bytes], bool] = lambda test_text: False  # whether to suggest `litcheck update`


def parse_params(assignments: Iterable[str]) -> dict[str, str]:
    return {name: value for name, _, value in (assignment.partition("=") for assignment in assignments)}


def parse_names(lists: Iterable[str]) -> list[str]:
    return [name.strip() for names in lists for name in names.split(",") if name.strip()]
