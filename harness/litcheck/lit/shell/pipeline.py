"""Runs one pipeline as lit does. Processes run side by side; a command in process runs when its turn comes."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from litcheck.lit.errors import LitError
from litcheck.lit.process.model import Process
from litcheck.lit.shell.builtins import BUILTINS
from litcheck.lit.shell.channels import Channel, pipe_holding
from litcheck.lit.shell.redirections import Stream, Target, open_target, targets_in_lit
from litcheck.lit.shell.state import CannotStart, Reply, ShellError, State, complaint
from litcheck.lit.shell.syntax import Command, Pipeline
from litcheck.lit.shell.wrappers import CRASH, Call, crash_message, status_in_lit, unwrap

if TYPE_CHECKING:
    from litcheck import filecheck
    from litcheck.lit.shell.tools import Tools

READ_FILE = re.compile(r"%\{readfile:([^}]*)\}")


@dataclass(slots=True)
class Step:
    """One command that ran, for the log."""

    command: Command
    status: int = 0
    stdout: bytes = b""
    stderr: bytes = b""
    checks: Sequence[filecheck.Failure] = ()


@dataclass(slots=True)
class Stage:
    step: Step
    stdin: Channel
    stdout: Channel
    stderr: Channel
    streams: list[Stream]  # after redirection
    process: Process | None = None
    wrapped: Callable[[int], int] = int  # from the program's status to the command's


class PipelineRun:
    def __init__(self, state: State, tools: Tools, steps: list[Step]) -> None:
        self._state = state
        self._tools = tools
        self._steps = steps
        self._pump = tools.pump
        self._stages: list[Stage] = []
        self._descriptors: list[int] = []  # those of the command being started

    def run(self, pipeline: Pipeline, keep_stdout: bool) -> list[int]:
        """Appends a step for each command and returns their statuses."""
        try:
            stdin = Channel()
            for position, command in enumerate(pipeline.commands, 1):
                stdout, stderr = Channel(whole=keep_stdout and position == len(pipeline.commands)), Channel()
                self._steps.append(Step(command))
                self._stages.append(Stage(self._steps[-1], stdin, stdout, stderr, [stdin, stdout, stderr]))
                self._start(self._stages[-1], piped=len(pipeline.commands) > 1)
                self._close_descriptors()
                stdin = stdout
            # From the right, since a command may be unable to end until the one that it writes to has.
            for stage in reversed(self._stages):
                self._finish(stage)
            self._pump.read_what_is_there()
        finally:
            self._close_descriptors()
            for stage in self._stages:
                stage.step.stdout = stage.stdout.take()
                stage.step.stderr = stage.stderr.take() + stage.step.stderr
        return [stage.step.status for stage in self._stages]

    def _start(self, stage: Stage, piped: bool) -> None:
        command = stage.step.command
        call = unwrap(self._arguments(command), self._state.env)
        stage.wrapped = partial(status_in_lit, wrappers=call.wrappers)
        name = call.argv[0] if call.argv else "env"
        builtin = None if piped and name == "echo" else BUILTINS.get(name)
        if builtin:
            _check_builtin_use(name, call, command, piped)
        if not builtin or name == "echo":
            for target, numbers in targets_in_lit(command.redirects).items():
                stream = self._open(target, stage)
                for number in numbers:
                    stage.streams[number] = stream
        if builtin:
            self._reply(stage, builtin(call.argv[1:], self._state))
        elif not call.argv:
            listing = "".join(f"{key}={call.env[key]}\n" for key in sorted(call.env))
            self._reply(stage, Reply(stdout=os.fsencode(listing)))
        else:
            self._start_program(stage, call)

    def _start_program(self, stage: Stage, call: Call) -> None:
        state = self._state if call.env is self._state.env else replace(self._state, env=call.env)
        if not os.path.isdir(state.cwd):
            raise ShellError(f"Could not create process ({call.argv[0]}): there is no folder {state.cwd}")
        if utility := self._tools.in_process(call.argv[0], state):
            self._reply(stage, utility(call.argv[1:], state, partial(self._read, stage.streams[0])))
            return
        streams = self._descriptors_for(stage.streams)
        try:
            stage.process = self._tools.start(call.argv, state, streams)
        except CannotStart as error:
            if CRASH not in call.wrappers:
                raise
            # lit leaves this to the `not` program, which fails without ending the test.
            stage.wrapped = partial(status_in_lit, wrappers=[w for w in call.wrappers if w != "env"][:-1])
            self._reply(stage, complaint(str(error)))

    def _finish(self, stage: Stage) -> None:
        """lit waits for all that hold a command's output open, and reads what the next command leaves unread."""
        self._pump.wait_for_end(stage.stdout)
        if stage is self._stages[-1]:
            self._pump.wait_for_end(stage.stderr)
        self._wait_for_process(stage)
        self._pump.abandon(stage.stdin)

    def _wait_for_process(self, stage: Stage) -> None:
        if stage.process:
            status = self._pump.wait_for_exit(stage.process)
            stage.step.status, stage.step.stderr = stage.wrapped(status), crash_message(status)

    def _reply(self, stage: Stage, reply: Reply) -> None:
        status = reply.status
        try:
            _write(stage.streams[1], reply.stdout)
            _write(stage.streams[2], reply.stderr)
        except OSError as error:
            stage.stderr.write(os.fsencode(f"write error: {error.strerror}\n"))
            status = 1
        stage.step.status, stage.step.checks = stage.wrapped(status), reply.checks

    def _arguments(self, command: Command) -> list[str]:
        words = self._state.expand_globs(command.words)
        return [READ_FILE.sub(self._file_text, word) if "%{readfile:" in word else word for word in words]

    def _file_text(self, match: re.Match[str]) -> str:
        try:
            return os.fsdecode(self._state.read(match[1])).replace("\r\n", "\n")
        except OSError:
            raise ShellError(f"File specified in readfile substitution does not exist: {match[1]}") from None

    def _open(self, target: Target | int, stage: Stage) -> Stream:
        if isinstance(target, int):
            return (stage.stdin, stage.stdout, stage.stderr)[target]
        name, *others = self._state.expand_globs([target.name])
        if others:
            raise ShellError("Unsupported: glob in redirect expanded to multiple files")
        # In lit these are the runner's own streams, which a test must neither read nor truncate.
        if (number := self._state.standard_stream(name)) is not None:
            return stage.stderr if number else Channel()
        try:
            self._descriptors.append(open_target(self._state.path(self._tools.real_name(name)), target.mode))
        except OSError as error:
            raise LitError(f"cannot open {name}: {error.strerror}") from None
        return self._descriptors[-1]

    def _read(self, stdin: Stream) -> bytes:
        if isinstance(stdin, Channel):
            stdin.whole = True
            self._pump.wait_for_end(stdin)
            return stdin.take()
        with open(stdin, "rb", closefd=False) as file:
            return file.read()

    def _descriptors_for(self, streams: list[Stream]) -> list[int]:
        stdin, stdout, stderr = streams
        output = self._writer(stdout)
        return [self._reader(stdin), output, output if stderr is stdout else self._writer(stderr)]

    def _writer(self, stream: Stream) -> int:
        if isinstance(stream, int):
            return stream
        self._descriptors.append(self._pump.open(stream))
        return self._descriptors[-1]

    def _reader(self, stream: Stream) -> int:
        if isinstance(stream, int):
            return stream
        if stream.reader is not None and stream.is_empty:
            return self._pump.lend(stream.reader)
        self._descriptors.append(pipe_holding(self._read(stream)))
        return self._descriptors[-1]

    def _close_descriptors(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.pop())


def _check_builtin_use(name: str, call: Call, command: Command, piped: bool) -> None:
    for wrapper in call.wrappers:
        if wrapper not in ("not", "!"):
            raise ShellError(f"Error: '{wrapper}' cannot call '{name}'")
    if piped:
        raise ShellError(f"Unsupported: '{name}' cannot be part of a pipeline")
    if name == "echo" and any(redirect[:2] not in ((None, ">"), (None, ">>")) for redirect in command.redirects):
        raise ShellError("stdin and stderr redirects not supported for echo")


def _write(stream: Stream, data: bytes) -> None:
    if not data:
        return
    if isinstance(stream, Channel):
        stream.write(data)
    else:
        with open(stream, "wb", closefd=False) as file:
            file.write(data)
