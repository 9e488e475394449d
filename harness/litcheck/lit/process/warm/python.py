"""The runner's end of a warm Python tool: starts its server and asks that for calls."""

import marshal
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence

from litcheck.lit.process.model import Launch, Process
from litcheck.lit.process.system import Sandbox, readable
from litcheck.lit.process.warm.server import CannotLoad, CannotWarm, Stamps

assert sys.platform != "win32"

SERVER = os.path.join(os.path.dirname(__file__), "python_server.py")


class PythonProcess:
    def __init__(self, status_pipe: int) -> None:
        self._status_pipe = open(status_pipe, "rb", buffering=0)  # noqa: SIM115
        self._status: int | None = None

    def poll(self) -> int | None:
        return self.wait() if self._status is not None or readable([self._status_pipe.fileno()], 0) else None

    def wait(self) -> int:
        if self._status is None:
            report = self._status_pipe.read(16)
            self.kill()
            if not report:
                raise ChildProcessError("the server of a warm tool died during this call")
            self._status = int(report)
        return self._status

    def kill(self) -> None:
        """The call dies with its process group, and the server waits for it."""
        self._status_pipe.close()
        if self._status is None:
            self._status = -9


class PythonServer:
    def __init__(self, python: Sequence[str], model: Launch, module: str | None, sandbox: Sandbox) -> None:
        """`module` is that of a toolchain's tool."""
        if not module and not all(map(os.path.isabs, model.env.get("PYTHONPATH", os.sep).split(os.pathsep))):
            raise CannotWarm("PYTHONPATH holds a relative folder")
        self._is_toolchain = bool(module)
        self._group = sandbox.group
        self._stamps = Stamps()
        self._checked_run = -1
        self._control, theirs = socket.socketpair()
        with theirs, tempfile.TemporaryFile() as output:
            self._server = subprocess.Popen(
                [*python, SERVER, model.program, str(theirs.fileno()), sandbox.folder, *([module] if module else [])],
                env={**model.env, **_coverage_settings()},
                cwd=sandbox.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[theirs.fileno()],
                process_group=0,
            )
        try:
            greeting = self._control.recv(4096)
            if not greeting.isdigit():
                raise CannotLoad(os.fsdecode(greeting) or "its interpreter exited")
        except BaseException:
            self.stop()
            raise
        self.memory = int(greeting)
        self._sources = os.path.join(sandbox.folder, f"sources-{self._server.pid}")
        self._sources_read = 0

    def sources(self) -> Iterable[str]:
        with open(self._sources, "rb") as file:
            file.seek(self._sources_read)
            try:
                while True:
                    for path, stamp in marshal.load(file):
                        self._stamps.add_as_it_was(path, stamp)
                    self._sources_read = file.tell()
            except EOFError:
                return self._stamps.files

    def is_current(self, run: int) -> bool:
        """A toolchain's many modules are looked at once in each run."""
        if self._server.poll() is not None:
            return False
        if self._is_toolchain and run == self._checked_run:
            return True
        self._checked_run = run
        self.sources()
        return self._stamps.are_current()

    def start(self, launch: Launch) -> Process:
        if launch.umask >= 0:
            raise CannotWarm("the test has set umask")
        request = marshal.dumps((list(map(str, launch.argv[1:])), dict(launch.env), launch.cwd, self._group), 4)
        status_reader, status_writer = os.pipe()
        process = PythonProcess(status_reader)
        try:
            socket.send_fds(self._control, [len(request).to_bytes(8)], [*launch.streams, status_writer])
            self._control.sendall(request)
        finally:
            os.close(status_writer)
        return process

    def stop(self) -> None:
        self._control.close()
        self._server.kill()
        self._server.wait()


def _coverage_settings() -> Mapping[str, str]:
    """If coverage.py is measuring this process, what makes it measure the server and its calls as well."""
    measurement = sys.modules["coverage"].Coverage.current() if "coverage" in sys.modules else None
    if measurement is None or not hasattr(measurement.config, "serialize"):
        return {}
    return {"COVERAGE_PROCESS_CONFIG": measurement.config.serialize()}
