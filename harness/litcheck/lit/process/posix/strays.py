"""Finds and kills the processes that left a sandbox's process group. It also runs as a script, without litcheck."""

import contextlib
import os
import shutil
import sys


def kill_marked(variable: str, folder: str, born: float) -> None:
    """Kills the processes whose `variable` names the folder, and their descendants, which may have dropped it."""
    if sys.platform == "linux" and not _any_is_marked(os.fsencode(f"{variable}={folder}\0")):
        return  # without importing psutil, which takes longer than a small test
    import psutil

    doomed = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            # Start times are rounded, hence the margin.
            if process.create_time() > born - 2 and process.environ().get(variable) == folder:
                doomed += [process, *process.children(recursive=True)]
    for process in doomed:
        with contextlib.suppress(psutil.Error):
            process.kill()


def _any_is_marked(entry: bytes) -> bool:
    try:
        processes = filter(str.isdigit, os.listdir("/proc"))
    except OSError:
        return False
    for process in processes:
        with contextlib.suppress(OSError), open(f"/proc/{process}/environ", "rb", buffering=0) as file:
            if entry in file.readall():
                return True
    return False


if __name__ == "__main__":
    kill_marked(sys.argv[1], sys.argv[2], float(sys.argv[3]))
    shutil.rmtree(sys.argv[2], ignore_errors=True)
