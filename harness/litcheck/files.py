"""Replacing a file that users keep."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path


def replace_file(path: str, data: bytes) -> None:
    """Writes all of `data` or changes nothing, even on a full disk. A link stays a link, and the mode is kept."""
    target = Path(path).resolve()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".litcheck-") as folder:
        staged = Path(folder, "staged")
        with staged.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(target, staged)
        staged.replace(target)
