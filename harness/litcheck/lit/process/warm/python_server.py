"""Imports a Python script's modules once, then forks to run the script for each call.

This file runs under the script's own interpreter, which may not have litcheck, so it uses only the standard library.
Arguments: the script, the descriptor of the control socket, a scratch folder, and optionally a module whose
`warm_up()` to call. Given the script alone, it imports and exits, so that the cost of a cold start can be timed.
"""

import ast
import atexit
import contextlib
import ctypes
import gc
import importlib.util
import io
import itertools
import marshal
import os
import resource
import select
import signal
import socket
import sys
import sysconfig
import types
from typing import Any

assert sys.platform != "win32"


def load(script: str, warm_up_modules: list[str]) -> types.CodeType:
    """Runs the imports that the script starts with. Later ones may depend on its other statements."""
    sys.argv[:] = [script]
    if sys.path[0] == os.path.dirname(os.path.realpath(__file__)):
        sys.path[0] = os.path.dirname(os.path.realpath(script))
    with open(script, "rb") as file:
        tree = ast.parse(file.read(), script)
    statements = tree.body[ast.get_docstring(tree) is not None :]
    imports = itertools.takewhile(lambda node: isinstance(node, (ast.Import, ast.ImportFrom)), statements)
    exec(compile(ast.Module(list(imports), []), script, "exec"), {})
    for name in warm_up_modules:
        getattr(importlib.import_module(name), "warm_up", lambda: None)()
    return compile(tree, script, "exec")


class FullExit(SystemExit):
    """Ends a call through the interpreter's own exit."""


class Server:
    def __init__(self, code: types.CodeType, control: socket.socket, scratch: str, is_toolchain: bool) -> None:
        self.code = code
        self.is_toolchain = is_toolchain
        self.script = code.co_filename
        self.control = control
        self.c_library = ctypes.PyDLL(None)
        self.status_pipes: dict[int, int] = {}
        # Each call appends the modules that it had to import, for the server to import before later calls.
        self.lessons = open(f"{scratch}/lessons-{os.getpid()}", "a+b", buffering=0)  # noqa: SIM115
        self.lessons_read = 0
        self.sources = open(f"{scratch}/sources-{os.getpid()}", "ab", buffering=0)  # noqa: SIM115
        self.listed: set[str] = set()
        self.has_finalizers = False
        self.take_stock()

    def take_stock(self) -> None:
        """Tells the runner which files are loaded, and looks for objects that every call must finalize."""
        files = {self.script, *(vars(module).get("__file__") or "" for _, module in _modules())} - self.listed
        self.listed |= files
        library = sysconfig.get_path("stdlib")
        stamps = []
        for file in filter(None, files):
            if not file.startswith(library) or "-packages" in file:
                with contextlib.suppress(OSError):
                    status = os.stat(file)
                    stamps.append((file, (status.st_ino, status.st_size, status.st_ctime_ns)))
        self.sources.write(marshal.dumps(stamps, 4))
        self.has_finalizers |= any(map(_has_own_finalizer, _new_types()))

    def serve(self) -> None:
        wakeup, wakeup_writer = os.pipe()
        os.set_blocking(wakeup_writer, False)
        signal.set_wakeup_fd(wakeup_writer)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        while True:
            gc.freeze()  # so that no child's collector copies the pages of what is loaded
            ready, _, _ = select.select([wakeup, self.control.fileno()], [], [])
            if wakeup in ready:
                os.read(wakeup, 4096)
                self.report_exits()
                self.learn()
            if self.control.fileno() in ready:
                header, descriptors, _, _ = socket.recv_fds(self.control, 8, 4)
                if not header:
                    return
                request = marshal.loads(self.control.recv(int.from_bytes(header, "big"), socket.MSG_WAITALL))
                self.fork(request, descriptors, [wakeup, wakeup_writer])

    def fork(self, request: tuple[list[str], dict[str, str], str, int], descriptors: list[int], own: list[int]) -> None:
        *streams, status_pipe = descriptors
        sys.stdout.flush()
        if pid := os.fork():
            self.status_pipes[pid] = status_pipe
            for descriptor in streams:
                os.close(descriptor)
            return
        try:
            self.sources.close()
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for number, descriptor in enumerate(streams):
                os.dup2(descriptor, number)
            for descriptor in [*descriptors, *own, *self.status_pipes.values(), self.control.detach()]:
                os.close(descriptor)
            self.call(*request)
        except FullExit:
            raise
        except BaseException:
            sys.excepthook(*sys.exc_info())
        os._exit(127)

    def report_exits(self) -> None:
        for pid in list(self.status_pipes):
            exited, status = os.waitpid(pid, os.WNOHANG)
            if exited:
                with contextlib.suppress(BrokenPipeError), open(self.status_pipes.pop(pid), "wb", 0) as pipe:
                    pipe.write(b"%d" % os.waitstatus_to_exitcode(status))

    def learn(self) -> None:
        size = os.fstat(self.lessons.fileno()).st_size
        lessons = os.pread(self.lessons.fileno(), size - self.lessons_read, self.lessons_read)
        self.lessons_read = size
        known = len(sys.modules)
        for line in os.fsdecode(lessons).splitlines():
            name, _, file = line.partition(" ")
            if name not in sys.modules and (name.rpartition(".")[0] or "sys") in sys.modules:
                with contextlib.suppress(BaseException):
                    # A module that a call found by a path of its own must not be seen by other calls.
                    spec = importlib.util.find_spec(name)
                    if spec and str(spec.origin) == file:
                        importlib.import_module(name)
        if len(sys.modules) != known:
            self.take_stock()

    def call(self, arguments: list[str], environment: dict[str, str], folder: str, group: int) -> None:
        os.setpgid(0, group)
        os.chdir(folder)
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
        sys.argv[:] = [self.script, *arguments]
        for stream in (sys.__stdin__, sys.__stdout__, sys.__stderr__):
            _reopen(stream)
        known = set(sys.modules)
        gc.enable()
        if self.is_toolchain:
            gc.set_threshold(50_000)  # most calls end before a collection would pay
        status = self.run_script()
        lessons = [(name, vars(module).get("__spec__")) for name, module in _modules() if name not in known]
        with contextlib.suppress(OSError):
            self.lessons.write(os.fsencode("".join(f"{name} {spec.origin}\n" for name, spec in lessons if spec)))
            self.lessons.close()
        _run_exit_handlers()
        if self.needs_full_exit():
            gc.unfreeze()
            raise FullExit(status)
        status = _flush_streams(status)
        if self.is_toolchain:  # LLVM's static destructors cost as much as a small call
            self.c_library.fflush(None)
            os._exit(status)
        self.c_library.exit(status)  # unlike os._exit, this flushes what native code has buffered

    def needs_full_exit(self) -> bool:
        """Freeing every object takes as long as a small call, so it is left out unless one has work to do."""
        streams = (sys.__stdin__, sys.__stdout__, sys.__stderr__)
        kinds = {kind for kind in _new_types() if hasattr(kind, "__del__")}
        if not self.is_toolchain and (self.has_finalizers or any(map(_has_own_finalizer, kinds))):
            return True
        return any(_is_pending(each) for each in gc.get_objects() if type(each) in kinds and each not in streams)

    def run_script(self) -> int:
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        main.__file__ = self.script
        try:
            exec(self.code, vars(main))
        except SystemExit as stop:
            if stop.code is None or isinstance(stop.code, int):
                return (stop.code or 0) & 0xFF
            print(stop.code, file=sys.stderr)
            return 1
        except BaseException as error:
            trace = error.__traceback__ and error.__traceback__.tb_next
            sys.excepthook(type(error), error.with_traceback(trace), trace)
            return 1
        return 0


def _modules() -> list[tuple[str, types.ModuleType]]:
    return [(name, module) for name, module in list(sys.modules.items()) if type(module) is types.ModuleType]


def _new_types() -> set[type]:
    """The types of the objects made since the last `gc.freeze`."""
    return set(map(type, gc.get_objects()))


def _has_own_finalizer(kind: type) -> bool:
    return isinstance(getattr(kind, "__del__", None), types.FunctionType)


def _is_pending(candidate: object) -> bool:
    """Whether it is a file that may hold unwritten data, or a generator that may have a `finally` to run."""
    if isinstance(candidate, types.GeneratorType):
        return candidate.gi_frame is not None
    if type(candidate) in (io.FileIO, io.StringIO, io.BytesIO):  # nothing waits in these, and each stream has a FileIO
        return False
    with contextlib.suppress(ValueError):
        return isinstance(candidate, io.IOBase) and not candidate.closed and candidate.writable()
    return False


def _reopen(stream: Any) -> None:
    """Makes a standard stream learn what its descriptor now is. Modules hold it, so it must stay the same object."""
    old = getattr(stream.buffer, "raw", stream.buffer)
    raw = buffer = io.FileIO(old.fileno(), old.mode, closefd=False)
    raw.name = old.name
    if old is not stream.buffer:
        buffer = stream.buffer
        buffer.__init__(raw)
    stream.__init__(buffer, stream.encoding, stream.errors, "\n", stream.line_buffering, stream.write_through)


def _run_exit_handlers() -> None:
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()


def _flush_streams(status: int) -> int:
    try:
        for stream in (sys.stderr, sys.stdout, sys.__stderr__, sys.__stdout__):
            if stream and not getattr(stream, "closed", False):
                stream.flush()
    except OSError:
        return 120  # as Python does
    return status


def _objection(first_free: int) -> str:
    """What the imports did that each call would have had to do for itself."""
    sys.stdout.flush()
    sys.stderr.flush()
    if os.fstat(1).st_size:
        return "it prints as it is imported"
    if len(sys._current_frames()) > 1:
        return "it starts a thread as it is imported"
    return "it keeps a file open from its imports" if _free_descriptor() != first_free else ""


def _free_descriptor() -> int:
    descriptor = os.dup(0)
    os.close(descriptor)
    return descriptor


def main(script: str, descriptor: str, scratch: str, *warm_up_modules: str) -> None:
    """Greets the runner with its size in memory, or with why it cannot serve."""
    control = socket.socket(fileno=int(descriptor))
    first_free = _free_descriptor()
    gc.disable()
    try:
        code = load(script, list(warm_up_modules))
        objection = "" if warm_up_modules else _objection(first_free)
        server = Server(code, control, scratch, bool(warm_up_modules))
    except BaseException as error:
        objection = f"{type(error).__name__}: {error}"
    if objection:
        control.sendall(os.fsencode(objection))
        os._exit(1)
    size = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    control.sendall(b"%d" % (size if sys.platform == "darwin" else size * 1024))
    server.serve()
    os._exit(0)


if __name__ == "__main__":
    if len(sys.argv) == 2:
        load(sys.argv[1], [])
    else:
        main(*sys.argv[1:])
