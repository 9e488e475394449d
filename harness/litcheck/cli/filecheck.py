"""`litcheck filecheck`."""

import os
import sys

from litcheck.filecheck import Cache, run

# Keyed by content, so it changes no result: it only spares repeated calls in one process from reading a file again.
_CACHE = Cache()


def _read_stdin() -> bytes:
    if sys.stdin is None:
        return b""
    return sys.stdin.buffer.read() if hasattr(sys.stdin, "buffer") else sys.stdin.read().encode()


def main(argv: list[str]) -> int:
    terminal = sys.stderr.isatty() and os.environ.get("TERM", "dumb") != "dumb"
    outcome = run(argv, _read_stdin, env=os.environ, cache=_CACHE, terminal=terminal)
    for stream, data in ((sys.stdout, outcome.stdout), (sys.stderr, outcome.stderr)):
        if not data:
            continue
        if hasattr(stream, "buffer"):
            stream.flush()
            stream.buffer.write(data)
            stream.buffer.flush()
        else:  # A caller in this process has put a text-only stream here.
            stream.write(data.decode(errors="replace"))
    return outcome.exit_code
