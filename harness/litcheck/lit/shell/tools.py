"""Decides what a command's name means, and starts it: in process, warm, or as an ordinary program."""

from __future__ import annotations

import os
import resource
import shutil
import subprocess
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from litcheck import filecheck
from litcheck.lit.process.executables import python_of, write_executable
from litcheck.lit.process.model import SCRATCH_VARIABLE
from litcheck.lit.process.system import Sandbox
from litcheck.lit.process.warm.python import WarmProcess, WarmTool, startup_settings
from litcheck.lit.shell.diff import diff
from litcheck.lit.shell.split_file import split_file
from litcheck.lit.shell.state import Reply, ShellError, State
from litcheck.lit.shell.utilities import Stdin, cat, count, echo
from litcheck.toolchains import STANDARD_TOOLS, load_toolchain

Utility = Callable[[list[str], State, Stdin], Reply]
if TYPE_CHECKING:
    Process = subprocess.Popen[bytes] | WarmProcess


class Workbench:
    """What one worker keeps from test to test: its sandbox, its warm tools and its parsed check files."""

    def __init__(self) -> None:
        self.sandbox = Sandbox()
        self.temporary = os.path.join(self.sandbox.folder, "tmp")
        os.mkdir(self.temporary)
        self.utilities: dict[str, Utility] = {"cat": cat, "count": count, "diff": diff, "echo": echo}
        self.utilities["split-file"] = split_file
        self.utilities["FileCheck"] = partial(_file_check, filecheck.Cache())
        self.python_of = lru_cache(python_of)
        self._warm_tools: dict[object, WarmTool] = {}
        self._folders: dict[str, str] = {}

    def folder_of(self, label: str, targets: Mapping[str, str]) -> str:
        """A folder with an executable for each target, through which scripts and other shells reach them."""
        if label not in self._folders:
            folder = self._folders[label] = os.path.join(self.sandbox.folder, f"bin{len(self._folders)}")
            os.mkdir(folder)
            for name, target in targets.items():
                write_executable(os.path.join(folder, name), target)
        return self._folders[label]

    def warm_tool(self, script: str, module: str | None, env: Mapping[str, str]) -> WarmTool:
        key = script, startup_settings(env)
        if key in self._warm_tools and not self._warm_tools[key].is_alive():
            self._warm_tools.pop(key).stop()
        if key not in self._warm_tools:
            python = python_of(script)
            if python is None:
                raise ShellError(f"{script} cannot be warm: it is not a Python script")
            self._warm_tools[key] = WarmTool(python, script, module, env, self.sandbox)
        return self._warm_tools[key]

    def stop_warm_tools(self) -> None:
        while self._warm_tools:
            self._warm_tools.popitem()[1].stop()

    def close(self) -> None:
        self.stop_warm_tools()
        self.sandbox.close()


class Tools:
    """The commands of one test."""

    def __init__(self, bench: Workbench, toolchain: str, warm: Collection[str], env: Mapping[str, str]) -> None:
        self._bench = bench
        self._warm = warm
        self._targets = {"litcheck": "litcheck.cli:main", **load_toolchain(toolchain)}
        self._folder = bench.folder_of(toolchain, self._targets)
        self._processes: list[Process] = []
        self.programs: set[str] = set()
        self.cold_starts: list[tuple[str, str]] = []
        search_path = self._folder, env.get("PATH", os.defpath), bench.folder_of("", STANDARD_TOOLS)
        self.env = {**env, "PATH": os.pathsep.join(search_path), SCRATCH_VARIABLE: bench.sandbox.folder}
        if "LIT_PRESERVES_TMP" not in os.environ:
            self.env |= dict.fromkeys(("TMPDIR", "TMP", "TEMP", "TEMPDIR"), bench.temporary)

    def in_process(self, name: str) -> Utility | None:
        return None if name in self._targets else self._bench.utilities.get(name)

    def start(self, argv: list[str], state: State, streams: list[int]) -> Process:
        program = self._find(argv[0], state)
        self._bench.sandbox.is_used = True
        self.programs.add(program)
        try:
            if self._is_warm(argv[0], state):
                module = self._targets.get(argv[0], "").partition(":")[0] or None
                process: Process = self._bench.warm_tool(program, module, self.env).start(argv[1:], state, streams)
            else:
                process = self._start_cold(program, argv, state, streams)
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            raise ShellError(f"Could not create process ({program}) due to {error}") from None
        self._processes.append(process)
        return process

    def abort(self) -> None:
        """For a test cut off at any point: hunts down what left its group, and drops servers that may be stuck."""
        self._bench.sandbox.kill_strays()
        self._bench.stop_warm_tools()

    def finish(self) -> None:
        """Ends every process that the test started."""
        if self._processes:
            self._bench.sandbox.kill_group()
        for process in self._processes:
            if isinstance(process, WarmProcess):
                process.abandon()
            else:
                process.kill()
                process.wait()

    def _find(self, name: str, state: State) -> str:
        if name in self._targets:
            return os.path.join(self._folder, name)
        if "/" in name:
            program = state.path(name) if os.path.isfile(state.path(name)) else None
        else:
            folders = map(state.path, state.env.get("PATH", self.env["PATH"]).split(os.pathsep))
            program = shutil.which(name, path=os.pathsep.join(folders))
        if program is None:
            raise ShellError(f"'{name}': command not found")
        return program

    def _is_warm(self, name: str, state: State) -> bool:
        if name not in self._targets and os.path.basename(name) not in self._warm:
            return False
        unchanged = state.umask < 0 and not state.limits and startup_settings(state.env) == startup_settings(self.env)
        return unchanged and os.path.isdir(state.cwd)

    def _start_cold(self, program: str, argv: list[str], state: State, streams: list[int]) -> Process:
        if self._bench.python_of(program) and not program.startswith(self._bench.sandbox.folder):
            self.cold_starts.append((program, ""))
        return subprocess.Popen(
            argv,
            executable=program,
            cwd=state.cwd,
            env=state.env,
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            process_group=self._bench.sandbox.group,
            umask=state.umask,
            preexec_fn=partial(_set_limits, state.limits) if state.limits else None,
        )


def _set_limits(limits: Mapping[int, int]) -> None:
    for kind, amount in limits.items():
        resource.setrlimit(kind, (amount, resource.getrlimit(kind)[1]))


def _file_check(cache: filecheck.Cache, arguments: list[str], state: State, stdin: Stdin) -> Reply:
    outcome = filecheck.run(arguments, stdin, cwd=state.cwd, env=state.env, cache=cache)
    return Reply(outcome.exit_code, outcome.stdout, outcome.stderr, outcome.failures)
