"""Decides what a command's name means, and starts it: in process, warm, or as an ordinary program."""

import os
import subprocess
import tempfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from litcheck.lit.process.executables import files_of_executable
from litcheck.lit.process.model import SCRATCH_VARIABLE, Launch, Process
from litcheck.lit.process.system import IS_WINDOWS, find_program
from litcheck.lit.process.warm.server import CannotLoad, CannotWarm
from litcheck.lit.process.warm.servers import lasting_variables
from litcheck.lit.shell.channels import Pump
from litcheck.lit.shell.state import NULL_DEVICE, CannotStart, ShellError, State
from litcheck.lit.shell.workbench import Utility, Workbench
from litcheck.toolchains import STANDARD_TOOLS, load_toolchain

ALL = "all"


class Warming(NamedTuple):
    output_folder: str
    names: Collection[str]  # ALL among them adds each tool that is called often enough
    at_once: bool = False  # however seldom it is called
    never: bool = False  # not even toolchains
    track_sources: bool = False  # count what a server has loaded among the test's programs


class Tools:
    """The commands of one test."""

    def __init__(self, bench: Workbench, toolchain: str, warming: Warming, env: Mapping[str, str]) -> None:
        self.bench = bench
        self.pump = Pump()
        self.programs: set[str] = set()
        self.cold_starts: list[tuple[str, str]] = []  # each program, and why if it was to be warm
        self._warming = warming
        self._targets = {"litcheck": "litcheck.cli:main", **load_toolchain(toolchain)}
        self._folder = bench.folder_of(toolchain, self._targets)
        self._processes: list[Process] = []
        self._null_files: list[str] = []
        search_path = self._folder, env.get("PATH", os.defpath), bench.folder_of("", STANDARD_TOOLS)
        self.env = {**env, "PATH": os.pathsep.join(search_path), SCRATCH_VARIABLE: bench.sandbox.folder}
        if "LIT_PRESERVES_TMP" not in os.environ:
            self.env |= dict.fromkeys(("TMPDIR", "TMP", "TEMP", "TEMPDIR"), bench.temporary)

    def in_process(self, name: str, state: State) -> Utility | None:
        if name in self._targets:
            return None
        if name in STANDARD_TOOLS:
            is_restricted = state.limits or (name == "split-file" and state.umask >= 0)
            if is_restricted or self.bench.has_wrapper(name, state.env.get("PATH", "")):
                return None
        return self.bench.utilities.get(name)

    def real_name(self, word: str) -> str:
        """Windows has no /dev/null, and its NUL passes for a terminal, so lit gives each mention an empty file."""
        if not IS_WINDOWS or NULL_DEVICE not in word:
            return word
        descriptor, path = tempfile.mkstemp(dir=self.bench.temporary)
        os.close(descriptor)
        self._null_files.append(path)
        return word.replace(NULL_DEVICE, path)

    def find(self, name: str, state: State) -> str:
        if name in self._targets:
            return files_of_executable(os.path.join(self._folder, name))[-1]
        path = state.env.get("PATH", self.env["PATH"])
        program = find_program(name, [state.cwd] if os.path.dirname(name) else map(state.path, path.split(os.pathsep)))
        if program is None:
            raise CannotStart(f"'{name}': command not found")
        return program

    def start(self, argv: list[str], state: State, streams: list[int]) -> Process:
        program = self.find(argv[0], state)
        argv = [*map(self.real_name, argv)] if IS_WINDOWS else argv
        launch = Launch(program, argv, state.env, state.cwd, streams, state.umask, tuple(state.limits.items()))
        self.bench.sandbox.is_used = True
        self.programs.add(program)
        try:
            process = self._start_warm(launch) or self.bench.sandbox.start(launch)
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            raise CannotStart(f"Could not create process ({program}) due to {error}") from None
        self._processes.append(process)
        return process

    def abort(self) -> None:
        """For a test cut off at any point: hunts down what left its group, and drops servers that may be stuck."""
        self.bench.sandbox.kill_group()
        self.bench.servers.stop()
        self.bench.sandbox.kill_strays()

    def finish(self) -> None:
        """Ends every process that the test started."""
        if self._processes:
            self.bench.sandbox.kill_group()
        for process in self._processes:
            process.kill()
            process.wait()
        self.pump.close()
        self.bench.servers.trim()
        for path in self._null_files:
            with suppress(OSError):
                os.remove(path)

    def _start_warm(self, launch: Launch) -> Process | None:
        name, warming = launch.argv[0], self._warming
        module = self._targets.get(name, "").partition(":")[0] or None
        is_named = module is not None or os.path.basename(name).removesuffix(".exe") in warming.names
        if warming.never:
            return None
        if not is_named:
            # A server would keep the test from writing its own program again.
            if launch.program.startswith((warming.output_folder, self.bench.sandbox.folder)):
                return None
            if ALL not in warming.names:
                self.cold_starts.append((launch.program, ""))
                return None
        at_once = warming.at_once or (is_named and lasting_variables(launch.env) == lasting_variables(self.env))
        try:
            started = self.bench.servers.start(launch, at_once, module)
        except CannotWarm as refusal:
            if module and isinstance(refusal, CannotLoad):
                raise ShellError(f"cannot load '{name}': {refusal}") from None
            self.cold_starts.append((name if module else launch.program, str(refusal)))
            return None
        if started is None:
            return None
        process, server = started
        if warming.track_sources:
            self.programs.update(server.sources())
        return process
