"""A kind of checks: which RUN lines it is for, and how their output becomes a draft of the new file."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, NamedTuple

from litcheck.lit.errors import LitError
from litcheck.lit.shell.syntax import Command
from litcheck.update.checks import Check, parse_check
from litcheck.update.draft import Draft
from litcheck.update.options import ARGS_MARKER, FIELDS, NOTE, SHARED_FIELDS, Format, recorded
from litcheck.update.prefixes import Choice, Function, Output, Prefixes
from litcheck.update.source import Source, SourceLine
from litcheck.update.steps import Step

# The name under which a kind without functions files all of the output.
WHOLE_OUTPUT = "<output>"
_LINE_COMMENT = re.compile(r"//+|[#;!%@-]+")
_SYMBOL = re.compile(r"""@"([^"]*)"|@((?:[\w.$-]|\{\{.*?\}\})+)""")
_QUOTED_OR_LAST_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([\w.$-]+)\W*$""")


class Claim(IntEnum):
    """How well a kind suits a step. The strongest claim wins."""

    NONE = 0
    ANY_OUTPUT = 1
    FILE_TYPE = 2
    # Its tool's output reaches FileCheck through a file or another program.
    INDIRECT = 3
    DIRECT = 4


class Reply(NamedTuple):
    status: int
    stdout: str
    stderr: str


# Runs a pipeline as the test would, with the text, if any, on its standard input.
Ask = Callable[[Sequence[Command], str | None], Reply]


@dataclass(frozen=True)
class Printed:
    """What one RUN line sent to FileCheck."""

    step: Step
    text: str
    # The index, among the step's feeders, of the kind's tool.
    tool_index: int
    ask: Ask

    @property
    def line(self) -> int:
        return self.step.line

    @property
    def prefixes(self) -> tuple[str, ...]:
        return self.step.prefixes

    @property
    def tool_words(self) -> tuple[str, ...]:
        return self.step.feeders[self.tool_index].words if self.step.feeders else ()


@dataclass
class Coverage:
    """How one function of the test came out."""

    name: str
    line: int
    choices: list[Choice]
    prefixes: Prefixes


class Generator(ABC):
    """Subclasses say how output splits into functions, how one is checked, and where its checks go."""

    name: ClassVar[str]
    # What the NOTE line gives as the generator, if not `litcheck update --kind NAME`.
    script: ClassVar[str] = ""
    # The programs whose output it checks.
    tools: ClassVar[tuple[str, ...]] = ()
    # The fields of Format that it honours, in the order of the NOTE line. Any other flag is refused.
    flags: ClassVar[tuple[str, ...]] = ("tool",)
    # With this, the NOTE is written on line 1 and trailing blanks go. Without it, lay_out sees and writes the NOTE.
    note_on_top: ClassVar[bool] = True
    checks_beside_code: ClassVar[bool] = True
    # Matches the language's comments and, in the group `string`, its strings. One that spans lines is left alone.
    strings: ClassVar[re.Pattern[str] | None] = None

    @classmethod
    def claim(cls, step: Step, path: str) -> Claim:
        index = step.feeder_among(cls.tools)
        if index is None or step.expects_error:
            return Claim.NONE
        return Claim.DIRECT if step.is_piped and index == len(step.feeders) - 1 else Claim.INDIRECT

    @classmethod
    def substitutions(cls, text: str, ask: Ask) -> Iterable[tuple[str, str]]:
        """For a test with this text, stand-ins for what its own config would define."""
        return ()

    @classmethod
    def comment(cls, path: str, lines: Sequence[str]) -> str:
        number, line = next((number, line) for number, line in enumerate(lines, 1) if "RUN:" in line)
        comment = line.partition("RUN:")[0].strip() or "#"
        if not _LINE_COMMENT.fullmatch(comment):
            raise LitError(f"{path}:{number}: checks are written as line comments, and '{comment}' does not start one")
        return comment

    @classmethod
    def may_join_handwritten(cls, form: Format) -> bool:
        """Whether it may work, without --force, on a file that has checks but no NOTE."""
        return False

    @classmethod
    def arrangement(cls, path: str, lines: Sequence[str], form: Format) -> Sequence[int]:
        """The indices of the lines in the order that the flags ask for, before any checks are made."""
        return range(len(lines))

    @classmethod
    def generator_name(cls) -> str:
        return cls.script or f"litcheck update --kind {cls.name}"

    def __init__(self, source: Source, printed: Sequence[Printed], keep_handwritten: bool) -> None:
        self.keep_handwritten = keep_handwritten
        self.source = source
        self.form = source.form
        self.printed = printed
        self.prefixes = Prefixes([Output(run.line, run.prefixes, self.split(run)) for run in printed])
        self.draft = Draft(self.prefixes.users, self.labelled_function)
        self.coverage: list[Coverage] = []
        # Functions that it has its own reason not to check.
        self.left_alone: set[str] = set()
        self.used_prefixes: set[str] = set()
        # Finished messages. An objection stops the update.
        self.objections: list[str] = []
        self.warnings: list[str] = []
        self._previous: Check | None = None

    @abstractmethod
    def split(self, printed: Printed) -> dict[str, Function]:
        """The functions in one RUN line's output, in order."""

    @abstractmethod
    def lay_out(self) -> None:
        """Fill the draft: keep or drop each line of the source, and add the checks."""

    def labelled_function(self, label: str) -> str:
        """The name of the function that a label's pattern stands for."""
        label = re.sub(r"\{\{(?:\^|\$|\[\^@\]\+|\.\*)\}\}", " ", label)
        match = _SYMBOL.search(label) or _QUOTED_OR_LAST_WORD.search(label)
        return match[match.lastindex or 0] if match else ""

    def writes(self, check: Check, previous: Check | None) -> bool:
        """Whether this kind could have written the check after `previous`, the last one of its block that it did."""
        return check.suffix == "LABEL" or (previous is not None and check.suffix in ("", "NEXT", "EMPTY"))

    def is_listed_as_unused(self, prefix: str) -> bool:
        """FileCheck rejects a prefix without checks, so such a prefix gets one that always passes."""
        return self.form.list_unused_prefixes and prefix not in self.used_prefixes

    def note_line(self) -> str:
        own = [field for field in self.flags if field not in SHARED_FIELDS]
        flags = [flag for field in dict.fromkeys((*own, *FIELDS)) for flag in recorded(self.form, field)]
        return " ".join([f"{self.source.comment} {NOTE}{self.generator_name()}", *[ARGS_MARKER] * bool(flags), *flags])

    def check_in(self, line: SourceLine) -> Check | None:
        return parse_check(line.text, self.prefixes.users)

    def choose(self, name: str, line: SourceLine | None = None, *, widest_first: bool = False) -> list[Choice]:
        """The prefixes under which to check the function defined at this line. It must end up with checks."""
        prefixes = self.prefixes
        if line and line.part:
            outputs = zip(self.printed, prefixes.outputs, strict=True)
            prefixes = Prefixes([output for run, output in outputs if run.step.reads(line.part)] or prefixes.outputs)
        choices = prefixes.choose(name, widest_first=widest_first)
        self.coverage.append(Coverage(name, line.number if line else 1, choices, prefixes))
        self.used_prefixes.update(choice.prefix for choice in choices)
        self.draft.function = name if line else self.draft.function
        return choices

    def keep(self, line: SourceLine, text: str | None = None) -> None:
        if not line.text.lstrip().startswith(self.source.comment if self.source.comment != "#" else (";", "#")):
            self._previous = None
        self.draft.keep(line, text)

    def keep_outside(self, line: SourceLine, text: str | None = None) -> None:
        """Keeps a line outside functions. A check there is hand-written, and a label makes it a function's."""
        if self.keep_handwritten and line.form.enabled and self.check_in(line):
            self.draft.drop(line, handwritten=True)
        else:
            self.keep(line, text)

    def drop(self, line: SourceLine, check: Check | None) -> None:
        """Leave out a check unless it is hand-written, or with `check` None a separator, which ends a block."""
        previous = self._previous if check and self._previous and self._previous.prefix == check.prefix else None
        is_generated = check is None or (not check.is_literal and self.writes(check, previous))
        if is_generated:
            self._previous = check
        self.draft.drop(line, handwritten=not is_generated)
