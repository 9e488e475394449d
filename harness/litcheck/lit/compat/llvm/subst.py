"""`lit.llvm.subst`: substitutions that turn a tool's name into its path."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from litcheck.lit.compat.util import which
from litcheck.lit.config.values import ToolCommand
from litcheck.toolchains import STANDARD_TOOLS

if TYPE_CHECKING:
    from litcheck.lit.compat.llvm.config import LLVMConfig


class FindTool:
    def __init__(self, name: str) -> None:
        self.name = name

    def resolve(self, config: LLVMConfig, dirs: str) -> str | None:
        name = self.name
        command: str | None = config.lit_config.params.get(name) or config.find_program(name, dirs)
        if name in STANDARD_TOOLS and name not in config.lit_config.params:
            return ToolCommand.of(which(name, dirs) or name, built_in_name=name)
        if command and name == "llc" and os.environ.get("LLVM_ENABLE_MACHINE_VERIFIER") == "1":
            return f"{command} -verify-machineinstrs"
        return command


class ToolSubst:
    def __init__(
        self,
        key: str,
        command: str | FindTool | None = None,
        pre: str | None = r".-^/\<",
        post: str | None = "-.",
        verbatim: bool = False,
        unresolved: str = "warn",
        extra_args: Sequence[str] | None = None,
    ) -> None:
        self.key = key
        self.command = FindTool(key) if command is None else command
        self.unresolved = unresolved
        self.extra_args = extra_args
        self.was_resolved = False
        self.regex = key if verbatim else _whole_word(key, pre, post)

    def resolve(self, config: LLVMConfig, search_dirs: str) -> tuple[str, str, str | None] | None:
        """The pattern, the pipe that it swallows, and the command. `unresolved` says what a missing tool gives."""
        command = self.command.resolve(config, search_dirs) if isinstance(self.command, FindTool) else self.command
        pipe = "| " if self.regex.startswith(r"\| ") else ""
        arguments = "".join(f" {argument}" for argument in self.extra_args or ())
        if built_in_name := getattr(command, "built_in_name", ""):
            command = ToolCommand.of(built_in_name if pipe else str(command), arguments, built_in_name)
        elif command and os.path.isabs(command) and os.path.isfile(command):
            command = ToolCommand.of(str(command), arguments)
        elif command:
            command = f"{command}{arguments}"
        elif self.unresolved == "ignore":
            return None
        elif self.unresolved != "break":
            command = self._stand_in(config, search_dirs)
        self.was_resolved = bool(command)
        return self.regex, pipe, command

    def _stand_in(self, config: LLVMConfig, search_dirs: str) -> str:
        """A path that does not exist, so that tests fail instead of finding another build's tool on PATH."""
        name = self.command.name if isinstance(self.command, FindTool) else self.key
        report = {"warn": config.lit_config.note, "fatal": config.lit_config.fatal}
        if self.unresolved not in report:
            raise ValueError(f"unresolved must be 'warn', 'fatal', 'break' or 'ignore', not {self.unresolved!r}")
        report[self.unresolved](f"Did not find {name} in {search_dirs}")
        return os.path.join(getattr(config.config, "llvm_tools_dir", search_dirs), name)


def _whole_word(key: str, not_before: str | None, not_after: str | None) -> str:
    pattern = re.sub(r"\w(?:.*\w)?", r"\\b\g<0>\\b", key.replace("+", r"\+"), count=1)
    before = f"(?<![{re.escape(not_before)}])" if not_before else ""
    after = f"(?![{re.escape(not_after)}])" if not_after else ""
    return before + pattern + after
