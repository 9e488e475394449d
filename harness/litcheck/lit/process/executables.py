"""Writes a Python function as an executable, and recognises executables that are Python."""

import os
import re
import shlex
import sys

# The first lines are both a shell script and a Python string: unlike `#!python`, that works for any path.
_TEMPLATE = """#!/bin/sh
'''exec' {python} "$0" "$@"
' '''
# Written by litcheck.
import os
import sys

if sys.executable != {executable!r}:  # CMake runs lit with a Python of its own choice
    os.execv("/bin/sh", ["sh", *sys.argv])

from {module} import {function}

if __name__ == "__main__":
    sys.exit({function}(sys.argv[1:]))
"""
_HEADER_BYTES = 65536
_HEADER = re.compile(rb"""#!/bin/sh\n'''exec' (.*) "\$0" "\$@"\n|#!(.*)""")


def is_written_by_litcheck(path: str) -> bool:
    with open(path, "rb") as file:
        return b"\n# Written by litcheck.\n" in file.read(_HEADER_BYTES)


def write_executable(path: str, target: str) -> None:
    """`target` is "module:function", for a function from arguments to an exit status."""
    module, _, function = target.partition(":")
    python = [sys.executable]
    if folders := os.environ.get("PYTHONPATH"):  # the module may be found only through it
        python[:0] = "/usr/bin/env", f"PYTHONPATH={os.pathsep.join(map(os.path.abspath, folders.split(os.pathsep)))}"
    with open(path, "wb") as file:
        file.write(
            os.fsencode(
                _TEMPLATE.format(python=shlex.join(python), executable=sys.executable, module=module, function=function)
            )
        )
    os.chmod(path, 0o755)


def python_of(path: str) -> list[str] | None:
    """The interpreter command of a Python script, or None for any other file."""
    try:
        with open(path, "rb") as file:
            header = _HEADER.match(file.read(_HEADER_BYTES))
        command = shlex.split(os.fsdecode(header[1] or header[2])) if header else []
    except (OSError, ValueError):
        return None
    return command if any(os.path.basename(word).startswith(("python", "pypy")) for word in command) else None
