"""Runs one plain pipeline as bash does, but with warm tools and with FileCheck in process."""

import glob
import os
from dataclasses import replace
from functools import partial

from litcheck.lit.shell.bash.builtins import BUILTINS, find_bash, is_left_to_bash
from litcheck.lit.shell.bash.plain import as_in_lit
from litcheck.lit.shell.pipeline import PipelineRun, Stage
from litcheck.lit.shell.redirections import effect_of, open_target
from litcheck.lit.shell.state import CannotStart, complaint
from litcheck.lit.shell.syntax import Command, Glob
from litcheck.lit.shell.wrappers import Call, status_through_programs, unwrap_one
from litcheck.toolchains import STANDARD_TOOLS


class BashPipelineRun(PipelineRun):
    def _start(self, stage: Stage, piped: bool) -> None:
        argv = self._arguments(stage.step.command)
        if self._redirect(stage):
            if is_left_to_bash(argv):
                self._hand_to_bash(stage, argv, self._descriptors_for(stage.streams))
            elif builtin := BUILTINS.get(argv[0]):
                self._reply(stage, builtin(argv[1:], self._state))
            else:
                self._start_program(stage, Call(argv, self._state.env, []))
        # Only the command reads its pipe, so a writer that outlasts it gets SIGPIPE.
        self._pump.hang_up(stage.stdin)

    def _start_program(self, stage: Stage, call: Call) -> None:
        argv = call.argv
        while self._is_plain_wrapper(call):
            call = unwrap_one(call)
        state = replace(self._state, env=call.env)
        stage.wrapped = partial(status_through_programs, wrappers=call.wrappers)
        name = call.argv[0]
        if name in STANDARD_TOOLS and (utility := self._tools.in_process(name, state)):
            self._reply(stage, utility(call.argv[1:], state, partial(self._read, stage.streams[0])))
            return
        streams = self._descriptors_for(stage.streams)
        try:
            state.env = {**call.env, "_": self._tools.find(name, state)}
            stage.process = self._tools.start(call.argv, state, streams)
        except CannotStart:  # nothing has run: bash may take the file for a script, and knows what to say if not
            self._hand_to_bash(stage, argv, streams)

    def _is_plain_wrapper(self, call: Call) -> bool:
        name, *arguments = call.argv
        if name == "not":
            return arguments not in ([], ["--crash"]) and not self._tools.bench.has_wrapper(name, call.env["PATH"])
        if name != "env":
            return False
        while arguments[:1] == ["-u"] and arguments[1:2] != ["PATH"]:
            del arguments[:2]
        program = next((word for word in arguments if "=" not in word or word.startswith("-")), "-")
        return not program.startswith("-")

    def _hand_to_bash(self, stage: Stage, argv: list[str], streams: list[int]) -> None:
        stage.wrapped = int
        stage.process = self._tools.start([find_bash() or "/bin/sh", "-c", '"$@"', "bash", *argv], self._state, streams)

    def _finish(self, stage: Stage) -> None:
        self._wait_for_process(stage)

    def _arguments(self, command: Command) -> list[str]:
        return [name for word in command.words for name in self._matches(word)]

    def _matches(self, word: str) -> list[str]:
        found = glob.glob(word.pattern, root_dir=self._state.cwd) if isinstance(word, Glob) else []
        return sorted(found, key=os.fsencode) or [str(word)]

    def _redirect(self, stage: Stage) -> bool:
        """A file that cannot be opened fails only this command."""
        for redirect in stage.step.command.redirects:
            numbers, target = effect_of(as_in_lit(redirect))
            if isinstance(target, int):
                stream = stage.streams[target]
            else:
                try:
                    stream = open_target(target.name and self._state.path(target.name), target.mode)
                except OSError as error:
                    self._reply(stage, complaint(f"{target.name}: {error.strerror}"))
                    return False
                self._descriptors.append(stream)
            for number in numbers:
                stage.streams[number] = stream
        return True
