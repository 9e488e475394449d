"""What each redirection does to a command's three streams."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from litcheck.lit.process.system import BINARY
from litcheck.lit.shell.channels import Channel
from litcheck.lit.shell.state import ShellError
from litcheck.lit.shell.syntax import Redirect

Stream = Channel | int  # an int is an open file

_WRITE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND
# For each form of redirection to a file: the streams that it sets, and how the file is opened.
_TO_FILE = {
    (None, "<"): ((0,), os.O_RDONLY),
    (None, ">"): ((1,), _WRITE),
    (None, ">>"): ((1,), _APPEND),
    (2, ">"): ((2,), _WRITE),
    (2, ">>"): ((2,), _APPEND),
    (None, "&>"): ((1, 2), _WRITE),
    (None, ">&"): ((1, 2), _WRITE),
}
# For each redirection to another stream: the stream that it sets, and the one that it copies.
_TO_STREAM = {Redirect(2, ">&", "1"): (2, 1), Redirect(2, ">&", "2"): (2, 2), Redirect(None, ">&", "2"): (1, 2)}


class Target(NamedTuple):
    name: str
    mode: int
    position: int  # two redirections to one name open it twice


def effect_of(redirect: Redirect, position: int = 0) -> tuple[tuple[int, ...], Target | int]:
    """The streams that it sets, and the file or the other stream that it sets them to."""
    if copy := _TO_STREAM.get(redirect):
        return copy[:1], copy[1]
    if redirect[:2] not in _TO_FILE:
        raise ShellError(f"Unsupported redirect: {redirect}")
    numbers, mode = _TO_FILE[redirect[:2]]
    return numbers, Target(redirect.target, mode, position)


def targets_in_lit(redirects: Iterable[Redirect]) -> dict[Target | int, list[int]]:
    """The streams that go to each place in the end. lit opens no file that a later redirection overrides."""
    targets: list[Target | int] = [0, 1, 2]
    for position, redirect in enumerate(redirects):
        numbers, target = effect_of(redirect, position)
        for number in numbers:
            targets[number] = targets[target] if isinstance(target, int) else target
    changed: dict[Target | int, list[int]] = {}
    for number, target in enumerate(targets):
        if target != number:
            changed.setdefault(target, []).append(number)
    return changed


def open_target(path: str, mode: int) -> int:
    descriptor = os.open(path, mode | BINARY, 0o666)
    if mode & os.O_APPEND and BINARY:  # on Windows, only this process's C library knows that it is to append
        os.lseek(descriptor, 0, os.SEEK_END)
    return descriptor
