"""Writes a Python function as an executable, and recognises executables that are Python."""

import os
import re
import shlex
import sys

# The first lines are both a shell script and a Python string: unlike `#!python`, that works for any path.
_POSIX_START = """#!/bin/sh
'''exec' {python} "$0" "$@"
' '''
# Written by litcheck.
import os
import sys

if sys.executable != {executable!r}:  # CMake runs lit with a Python of its own choice
    os.execv("/bin/sh", ["sh", *sys.argv])
"""
_WINDOWS_START = """
# Written by litcheck.
import sys

if sys.executable.lower() != {executable!r}.lower():  # CMake runs lit with a Python of its own choice
    import subprocess

    sys.exit(subprocess.call([{executable!r}, __file__, *sys.argv[1:]]))
sys.path[:0] = {folders!r}
"""
_END = """
from {module} import {function}

if __name__ == "__main__":
    sys.exit({function}(sys.argv[1:]))
"""
_HEADER_BYTES = 4096
_LAUNCHER_BYTES = 1 << 19
_HEADER = re.compile(rb"""#!/bin/sh\n'''exec' (.*) "\$0" "\$@"\n|#!(.*)""")


def is_written_by_litcheck(path: str) -> bool:
    with open(path, "rb") as file:
        return b"\n# Written by litcheck.\n" in file.read(_LAUNCHER_BYTES)


def files_of_executable(path: str) -> list[str]:
    """What `write_executable` writes. The first is the script, and the last the one to run."""
    return [f"{path}.py", f"{path}.exe"] if sys.platform == "win32" else [path]


def write_executable(path: str, target: str) -> None:
    """`target` is "module:function", for a function from arguments to an exit status."""
    module, _, function = target.partition(":")
    end = _END.format(module=module, function=function)
    # The module may be found only through these.
    folders = [os.path.abspath(folder) for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder]
    if sys.platform == "win32":
        from litcheck.lit.process.windows import launchers

        script = _WINDOWS_START.format(executable=sys.executable, folders=folders) + end
        launchers.write_launcher(path, script)
    else:
        python = ["/usr/bin/env", f"PYTHONPATH={os.pathsep.join(folders)}"] * bool(folders) + [sys.executable]
        script = _POSIX_START.format(python=shlex.join(python), executable=sys.executable) + end
    with open(files_of_executable(path)[0], "wb") as file:
        file.write(os.fsencode(script))
    os.chmod(file.name, 0o755)


def is_shell_script(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(2) == b"#!" and not python_of(path)
    except OSError:
        return False


def python_of(path: str) -> list[str] | None:
    """The interpreter command of a Python script, or None for any other file."""
    try:
        with open(path, "rb") as file:
            header = _HEADER.match(file.read(_HEADER_BYTES))
        command = shlex.split(os.fsdecode(header[1] or header[2])) if header else []
    except (OSError, ValueError):
        return None
    return command if any(os.path.basename(word).startswith(("python", "pypy")) for word in command) else None
