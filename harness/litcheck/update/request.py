"""What is asked of an update, and what came of it."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from litcheck.lit.errors import LitError


@dataclass(frozen=True)
class Request:
    kind: str | None = None
    flags: dict[str, Any] = field(default_factory=dict)
    tool_binary: str = ""
    force: bool = False
    check: bool = False
    diff: bool = False
    only_generated: bool = False
    # False for a test that was only found in a folder: it is skipped where a named one would be refused.
    is_named: bool = True
    jobs: int = 1


class Status(Enum):
    UPDATED = "updated"
    STALE = "stale"
    CURRENT = "up to date"
    SKIPPED = "skipped"
    FAILED = "not updated"


@dataclass
class Update:
    status: Status
    messages: list[str] = field(default_factory=list)
    diff: str = ""
    # The file's bytes, if they differ.
    before: bytes = b""
    after: bytes = b""


class NotOurs(LitError):
    """The test has no checks that could be generated without harm."""


class Handwritten(NotOurs):
    """The test has checks, and no NOTE says that they are generated."""


class Bare(NotOurs):
    """The test has no checks and does not call FileCheck."""
