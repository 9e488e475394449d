"""The settings of one run that both `litcheck run` and pytest can give."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field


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
    diagnostic_level: str = "note"
    can_regenerate: Callable[[bytes], bool] = lambda test_text: False  # whether to suggest `litcheck update`


def parse_params(assignments: Iterable[str]) -> dict[str, str]:
    return {name: value for name, _, value in (assignment.partition("=") for assignment in assignments)}


def parse_names(lists: Iterable[str]) -> list[str]:
    return [name.strip() for names in lists for name in names.split(",") if name.strip()]
