"""Regenerates the checks in a test from its tools' output."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from litcheck.lit.session import Session
    from litcheck.lit.suite import Test


def has_generated_checks(data: bytes) -> bool:
    """Whether a test's NOTE line says that its checks are of a kind that `litcheck update` writes."""
    from litcheck.update.kinds import kind_of_note
    from litcheck.update.source import find_notes
    from litcheck.update.testfile import decode

    return any(kind_of_note(note.generator) for note in find_notes(decode(data).split("\n")))


def update_test(session: Session, test: Test) -> bool:
    """Regenerate the test's checks if they are generated, and say whether they changed. Raises LitError."""
    from litcheck.update.request import Request, Status
    from litcheck.update.updater import update

    return update(session, test, Request(only_generated=True)).status is Status.UPDATED
