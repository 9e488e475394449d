"""One worker's scratch folder and process group, and the promise that neither outlives it.

Every tool joins one process group, which is killed after each test. A process that leaves the group is still known by
a variable in its environment. If the worker itself is killed, a watcher process runs `strays.py` to clean up.
"""

import contextlib
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial

from litcheck.lit.process.model import SCRATCH_VARIABLE, Launch, Process
from litcheck.lit.process.posix import strays

assert sys.platform != "win32"


class Sandbox:
    def __init__(self) -> None:
        self.folder = tempfile.mkdtemp(prefix="litcheck-")
        self.is_used = False
        self._born = time.time()
        # This exits at once but is not waited for, so its id stays a valid process group that nobody else can get.
        self._anchor = subprocess.Popen(["/bin/sh", "-c", ":"], process_group=0)
        self.group = self._anchor.pid
        script = 'read line; kill -9 -"$1" 2>/dev/null; shift; exec "$0" -P "$@"'
        arguments = sys.executable, str(self.group), strays.__file__, SCRATCH_VARIABLE, self.folder, str(self._born)
        self._watcher = subprocess.Popen(
            ["/bin/sh", "-c", script, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )

    def start(self, launch: Launch) -> Process:
        return subprocess.Popen(
            launch.argv,
            executable=launch.program,
            cwd=launch.cwd,
            env=launch.env,
            stdin=launch.streams[0],
            stdout=launch.streams[1],
            stderr=launch.streams[2],
            process_group=self.group,
            umask=launch.umask,
            preexec_fn=partial(_set_limits, launch.limits) if launch.limits else None,
        )

    def kill_group(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.group, signal.SIGKILL)

    def kill_strays(self) -> None:
        strays.kill_marked(SCRATCH_VARIABLE, self.folder, self._born)

    def close(self) -> None:
        self.kill_group()
        if self.is_used:
            self.kill_strays()
        shutil.rmtree(self.folder, ignore_errors=True)
        self._watcher.kill()
        self._watcher.communicate()
        self._anchor.wait()


def _set_limits(limits: Sequence[tuple[str, int | None]]) -> None:
    for name, amount in limits:
        limit = resource.RLIM_INFINITY if amount is None else amount
        resource.setrlimit(getattr(resource, name), (limit, limit))
