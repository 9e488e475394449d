"""The runner's end of a warm tool: starts its server and asks that for calls."""

import marshal
import os
import select
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence

from litcheck.lit.process.system import Sandbox
from litcheck.lit.shell.state import ShellError, State

SERVER = os.path.join(os.path.dirname(__file__), "python_server.py")
# Python reads these as it starts, so a call that changes one cannot be served by a running interpreter.
_STARTUP_VARIABLES = ("PYTHON", "LC_", "LANG", "LD_", "DYLD_")


def startup_settings(env: Mapping[str, str]) -> frozenset[tuple[str, str]]:
    return frozenset(item for item in env.items() if item[0].startswith(_STARTUP_VARIABLES))


class WarmProcess:
    def __init__(self, status_pipe: int) -> None:
        self._status_pipe = open(status_pipe, "rb", buffering=0)  # noqa: SIM115
        self._status: int | None = None

    def poll(self) -> int | None:
        if self._status is not None:
            return self._status
        poller = select.poll()
        poller.register(self._status_pipe, select.POLLIN)
        return self.wait() if poller.poll(0) else None

    def wait(self) -> int:
        if self._status is None:
            report = self._status_pipe.read(16)
            self.abandon()
            if not report:
                raise ShellError("the server of a warm tool died during this call")
            self._status = int(report)
        return self._status

    def abandon(self) -> None:
        self._status_pipe.close()


class WarmTool:
    def __init__(
        self, python: Sequence[str], script: str, module: str | None, env: Mapping[str, str], sandbox: Sandbox
    ) -> None:
        """`module` is that of a toolchain's tool."""
        self._name = os.path.basename(script)
        self._group = sandbox.group
        self._ready = False
        self._control, theirs = socket.socketpair()
        with theirs:
            self._server = subprocess.Popen(
                [*python, SERVER, script, str(theirs.fileno()), sandbox.folder, *([module] if module else [])],
                env={**env, **_coverage_settings()},
                cwd=sandbox.folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                process_group=0,
            )

    def is_alive(self) -> bool:
        return self._server.poll() is None

    def start(self, arguments: list[str], state: State, streams: list[int]) -> WarmProcess:
        if not self._ready:
            greeting = self._control.recv(4096)
            if greeting != b"\n":
                self._server.wait()
                raise ShellError(f"cannot load '{self._name}': {os.fsdecode(greeting) or 'its interpreter exited'}")
            self._ready = True
        request = marshal.dumps((arguments, state.env, state.cwd, self._group), 4)
        status_reader, status_writer = os.pipe()
        process = WarmProcess(status_reader)
        try:
            socket.send_fds(self._control, [len(request).to_bytes(8)], [*streams, status_writer])
            self._control.sendall(request)
        finally:
            os.close(status_writer)
        return process

    def stop(self) -> None:
        self._control.close()
        with self._server:
            self._server.kill()


def _coverage_settings() -> dict[str, str]:
    """If coverage.py is measuring this process, what makes it measure the server and its calls as well."""
    measurement = sys.modules["coverage"].Coverage.current() if "coverage" in sys.modules else None
    if measurement is None or not hasattr(measurement.config, "serialize"):
        return {}
    return {"COVERAGE_PROCESS_CONFIG": measurement.config.serialize()}
