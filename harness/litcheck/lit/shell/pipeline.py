"""Runs one pipeline. Processes run side by side over real pipes; a command in process runs when its turn comes."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from litcheck.lit.errors import LitError
from litcheck.lit.shell.builtins import BUILTINS
from litcheck.lit.shell.channels import Channel, Pump
from litcheck.lit.shell.state import Reply, ShellError, State
from litcheck.lit.shell.syntax import Command, Pipeline, Redirect
from litcheck.lit.shell.wrappers import Call, crash_message, unwrap, wrapped_status

if TYPE_CHECKING:
    from litcheck import filecheck
    from litcheck.lit.shell.tools import Process, Tools

_READ_FILE = re.compile(r"%\{readfile:([^}]*)\}")
_WRITE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND
# For each form of redirection to a file: the streams that it sets, and how the file is opened.
_TO_FILE = {
    (None, "<"): ((0,), os.O_RDONLY),
    (None, ">"): ((1,), _WRITE),
    (None, ">>"): ((1,), _APPEND),
    (2, ">"): ((2,), _WRITE),
    (2, ">>"): ((2,), _APPEND),
    (None, "&>"): ((1, 2), _WRITE),
    (None, ">&"): ((1, 2), _WRITE),
}
# For each redirection to another stream: the stream that it sets, and the one that it copies.
_TO_STREAM = {Redirect(2, ">&", "1"): (2, 1), Redirect(2, ">&", "2"): (2, 2), Redirect(None, ">&", "2"): (1, 2)}

Stream = Channel | int  # an int is an open file


@dataclass(slots=True)
class Step:
    """One command that ran, for the log."""

    command: Command
    status: int = 0
    stdout: bytes = b""
    stderr: bytes = b""
    checks: Sequence[filecheck.Failure] = ()


@dataclass(slots=True)
class _Stage:
    step: Step
    call: Call
    stdout: Channel
    stderr: Channel
    process: Process | None = None


class PipelineRun:
    def __init__(self, state: State, tools: Tools, steps: list[Step]) -> None:
        self._state = state
        self._tools = tools
        self._steps = steps
        self._pump = Pump()
        self._stages: list[_Stage] = []
        self._descriptors: list[int] = []  # those of the command being started

    def run(self, pipeline: Pipeline, keep_stdout: bool) -> list[int]:
        """Appends a step for each command and returns their statuses."""
        try:
            stdin = Channel()
            for position, command in enumerate(pipeline.commands, 1):
                stdout = Channel(whole=keep_stdout and position == len(pipeline.commands))
                self._start(command, stdin, stdout, piped=len(pipeline.commands) > 1)
                self._close_descriptors()
                stdin = stdout
            self._wait()
        finally:
            self._close_descriptors()
            self._pump.close()
            for stage in self._stages:
                stage.step.stdout = stage.stdout.take()
                stage.step.stderr = stage.stderr.take()
        return [stage.step.status for stage in self._stages]

    def _start(self, command: Command, stdin: Channel, stdout: Channel, piped: bool) -> None:
        step = Step(command)
        self._steps.append(step)
        call = unwrap(self._arguments(command), self._state.env)
        name = call.argv[0] if call.argv else "env"
        builtin = None if piped and name == "echo" else BUILTINS.get(name)
        if builtin:
            _check_builtin_use(name, call, command, piped)
        stage = _Stage(step, call, stdout, Channel())
        self._stages.append(stage)
        streams: list[Stream] = [stdin, stdout, stage.stderr]
        for redirect in command.redirects:
            self._redirect(redirect, streams)
        state = self._state if call.env is self._state.env else replace(self._state, env=call.env)
        if builtin:
            reply = builtin(call.argv[1:], state)
        elif not call.argv:
            reply = Reply(stdout=os.fsencode("".join(f"{key}={call.env[key]}\n" for key in sorted(call.env))))
        elif utility := self._tools.in_process(name):
            reply = utility(call.argv[1:], state, lambda: self._read(streams[0]))
        else:
            stage.process = self._tools.start(call.argv, state, self._descriptors_for(streams))
            return
        _write(streams[1], reply.stdout)
        _write(streams[2], reply.stderr)
        step.status, step.checks = wrapped_status(reply.status, call.wrappers), reply.checks

    def _wait(self) -> None:
        self._pump.drain(self._all_exited)
        for stage in self._stages:
            if stage.process:
                status = stage.process.wait()
                stage.stderr.write(crash_message(status))
                stage.step.status = wrapped_status(status, stage.call.wrappers)

    def _all_exited(self) -> bool:
        return all(stage.process.poll() is not None for stage in self._stages if stage.process)

    def _arguments(self, command: Command) -> list[str]:
        words = self._state.expand_globs(command.words)
        return [_READ_FILE.sub(self._file_text, word) if "%{readfile:" in word else word for word in words]

    def _file_text(self, match: re.Match[str]) -> str:
        try:
            return os.fsdecode(self._state.read(match[1]))
        except OSError:
            raise ShellError(f"File specified in readfile substitution does not exist: {match[1]}") from None

    def _redirect(self, redirect: Redirect, streams: list[Stream]) -> None:
        if copy := _TO_STREAM.get(redirect):
            streams[copy[0]] = streams[copy[1]]
        elif redirect[:2] in _TO_FILE:
            numbers, mode = _TO_FILE[redirect[:2]]
            descriptor = self._open(redirect.target, mode)
            for number in numbers:
                streams[number] = descriptor
        else:
            raise ShellError(f"Unsupported redirect: {redirect}")

    def _open(self, target: str, mode: int) -> int:
        name, *others = self._state.expand_globs([target])
        if others:
            raise ShellError("Unsupported: glob in redirect expanded to multiple files")
        try:
            self._descriptors.append(os.open(self._state.path(name), mode, 0o666))
        except OSError as error:
            raise LitError(f"cannot open {name}: {error.strerror}") from None
        return self._descriptors[-1]

    def _read(self, stdin: Stream) -> bytes:
        if isinstance(stdin, Channel):
            return self._pump.read_to_end(stdin, self._all_exited)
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
        if stream.reader is not None:
            self._descriptors.append(self._pump.release(stream.reader))
        else:
            self._descriptors.append(_readable(self._pump.read_to_end(stream, self._all_exited)))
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


def _readable(data: bytes) -> int:
    if not data:
        reader, writer = os.pipe()
        os.close(writer)
        return reader
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        return os.dup(file.fileno())
