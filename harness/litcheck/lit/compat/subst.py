"""`lit.llvm.subst`: substitutions that turn a tool's name into its path."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from litcheck.lit.compat.util import which

if TYPE_CHECKING:
    from litcheck.lit.compat.llvm import LLVMConfig


class FindTool:
    def __init__(self, name: str) -> None:
        self.name = name

    def resolve(self, config: LLVMConfig, dirs: str) -> str | None:
        if override := config.lit_config.params.get(self.name):
            return override
        return self.name if config.is_provided(self.name) else which(self.name, dirs)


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

    def resolve(self, config: LLVMConfig, search_dirs: str) -> tuple[str, str] | None:
        """The substitution, or None if the tool is missing and `unresolved` says to go on without it."""
        command = self.command.resolve(config, search_dirs) if isinstance(self.command, FindTool) else self.command
        if command:
            self.was_resolved = True
            return self.regex, " ".join([str(command), *(self.extra_args or ())])
        name = self.command.name if isinstance(self.command, FindTool) else self.key
        if self.unresolved == "fatal":
            config.lit_config.fatal(f"Did not find {name} in {search_dirs}")
        if self.unresolved != "warn":
            return None
        config.lit_config.note(f"Did not find {name} in {search_dirs}")
        # A path that does not exist, so that tests fail instead of finding another build's tool on PATH.
        return self.regex, f"{getattr(config.config, 'llvm_tools_dir', search_dirs)}/{name}"


def _whole_word(key: str, not_before: str | None, not_after: str | None) -> str:
    pattern = re.sub(r"\w(?:.*\w)?", r"\\b\g<0>\\b", key.replace("+", r"\+"), count=1)
    before = f"(?<![{re.escape(not_before)}])" if not_before else ""
    after = f"(?![{re.escape(not_after)}])" if not_after else ""
    return before + pattern + after
