"""Makes a Python script into an `.exe`, as pip does. A `.cmd` file would mangle arguments."""

import os
import sys

assert sys.platform == "win32"


def write_launcher(path: str, script: str) -> None:
    """Writes `path.exe`."""
    from distlib.scripts import ScriptMaker

    folder, name = os.path.split(path)
    maker = ScriptMaker(None, folder or os.curdir)
    maker.clobber, maker.variants = True, {""}
    maker.script_template = script.replace("%", "%%")
    maker.make(f"{name} = unused:unused")
