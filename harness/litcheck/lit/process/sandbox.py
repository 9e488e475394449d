"""One worker's scratch folder and process group, and the promise that neither outlives it.

Every tool joins one process group, which is killed after each test. A process that leaves the group is still known by
a variable in its environment. If the worker itself is killed, a watcher process runs this module to clean up.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time

MARKER = "LITCHECK_SCRATCH"


class Sandbox:
    def __init__(self) -> None:
        self.folder = tempfile.mkdtemp(prefix="litcheck-")
        self.temporary = os.path.join(self.folder, "tmp")
        os.mkdir(self.temporary)
        self.is_used = False
        self._born = time.time()
        # This exits at once but is not waited for, so its id stays a valid process group that nobody else can get.
        self._anchor = subprocess.Popen(["/bin/sh", "-c", ":"], process_group=0)
        self.group = self._anchor.pid
        script = 'read line; kill -9 -"$3" 2>/dev/null; exec "$0" -P "$@"'
        self._watcher = subprocess.Popen(
            ["/bin/sh", "-c", script, sys.executable, __file__, self.folder, str(self.group), str(self._born)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )

    def kill_group(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.group, signal.SIGKILL)

    def kill_strays(self) -> None:
        _kill_marked(self.folder, self._born)

    def close(self) -> None:
        self.kill_group()
        if self.is_used:
            self.kill_strays()
        shutil.rmtree(self.folder, ignore_errors=True)
        self._watcher.kill()
        self._watcher.communicate()
        self._anchor.wait()


def _kill_marked(folder: str, born: float) -> None:
    """Kills the processes that carry this sandbox's marker, and their descendants, which may have dropped it."""
    import psutil

    doomed = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            # Start times are rounded, hence the margin.
            if process.create_time() > born - 2 and process.environ().get(MARKER) == folder:
                doomed += [process, *process.children(recursive=True)]
    for process in doomed:
        with contextlib.suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    _kill_marked(sys.argv[1], float(sys.argv[3]))
    shutil.rmtree(sys.argv[1], ignore_errors=True)
