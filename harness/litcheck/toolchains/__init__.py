"""Toolchains say what names such as `opt` and `llc` mean in a RUN line.

A toolchain is an entry point in the group `litcheck.toolchains` that names a dict from tool name to "module:function".
The function takes the arguments after the program name, uses the standard streams, and returns an exit status. It runs
in a process forked for that call; the module's `warm_up()`, if it has one, runs once before the first fork.
"""

from collections.abc import Mapping
from functools import cache

from litcheck.lit.errors import LitError

# The shell runs these in process. The functions serve callers outside it, such as bash or a build system.
STANDARD_TOOLS = {
    "FileCheck": "litcheck.cli.filecheck:main",
    "not": "litcheck.lit.shell.standalone:not_main",
    "count": "litcheck.lit.shell.standalone:count_main",
    "split-file": "litcheck.lit.shell.standalone:split_file_main",
}


@cache
def load_toolchain(name: str) -> Mapping[str, str]:
    if name == "path":
        return {}
    from importlib.metadata import entry_points

    registered = entry_points(group="litcheck.toolchains")
    if name not in registered.names:
        raise LitError(f"there is no toolchain '{name}'; there are {', '.join(sorted({'path', *registered.names}))}")
    try:
        return dict(registered[name].load())
    except Exception as error:
        raise LitError(f"cannot load the toolchain '{name}': {error}") from None
