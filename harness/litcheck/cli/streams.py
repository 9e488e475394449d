"""Runs a command as a process, whose standard streams may be closed, full or no longer read."""

import errno
import os
import sys

TYPE_CHECKING = False  # Importing `typing` would lengthen every start-up.
if TYPE_CHECKING:
    from collections.abc import Callable

_OF_WRITING = (errno.EBADF, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.ENOSPC)


def run_as_process(main: "Callable[[list[str]], int]", argv: list[str]) -> int:
    _fill_closed_streams()
    try:
        status = main(argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        status = 141
        _silence(1)
    except OSError as error:
        status = 2
        is_of_output = error.filename is None and error.errno in _OF_WRITING
        cause = f"cannot write the output: {error.strerror}" if is_of_output else error
        _drop_unwritable_output()
        try:
            print(f"litcheck: error: {cause}", file=sys.stderr)
        except OSError:
            _silence(2)
    return status


def _fill_closed_streams() -> None:
    """Otherwise the next file to be opened would become that stream. Writing to stdout still fails."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            _silence(number, os.O_WRONLY if name == "stderr" else os.O_RDONLY)
            setattr(sys, name, os.fdopen(number, "w" if number else "r", encoding="utf-8", closefd=False))


def _drop_unwritable_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        _silence(1)


def _silence(stream: int, mode: int = os.O_WRONLY) -> None:
    """Python flushes once more as it exits, and would complain again."""
    null = os.open(os.devnull, mode)
    if null != stream:
        os.dup2(null, stream)
        os.close(null)
    os.set_inheritable(stream, True)
