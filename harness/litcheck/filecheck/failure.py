"""Failed checks as data, for callers that write their own reports."""

from __future__ import annotations

import os
from functools import cached_property

from litcheck.filecheck.checkfile import NextLines, Step
from litcheck.filecheck.directives import Kind
from litcheck.filecheck.patterns import Pattern, TemplatePattern
from litcheck.filecheck.source import Input, readable
from litcheck.filecheck.variables import Values


class Error:
    """`position` is where the search began or, for a NOT, where it matched."""

    def __init__(self, pattern: Pattern, message: str, position: int) -> None:
        self.pattern = pattern
        self.message = message
        self.position = position


class Scene:
    """The block in which a check failed: the input from the end of its label to the next, and its variables then."""

    def __init__(
        self,
        subject: Input,
        label: Pattern | None,
        steps: list[Step | NextLines],
        start: int,
        end: int,
        values: Values,
    ) -> None:
        self.subject = subject
        self.label = label
        self.steps = steps
        self.start = start
        self.end = end
        # Copying all the variables for each failed block would take quadratic time and space.
        templates = [each.template for each in self.patterns if isinstance(each, TemplatePattern)]
        self.values = values.only(
            [name for each in templates for _, use in each.substitutions for name in use.variables]
        )

    @cached_property
    def patterns(self) -> list[Pattern]:
        """Those written in the check file, in order: from the block's label to just before the next one."""
        patterns = [self.label] if self.label else []
        for entry in self.steps:
            for step in entry.steps() if isinstance(entry, NextLines) else [entry]:
                patterns += [pattern for pattern in step.floating if pattern.directive.line]
                if step.pattern.kind not in (Kind.LABEL, Kind.END):
                    patterns.append(step.pattern)
        return patterns


class Failure:
    """One failed check. Line numbers start at 1."""

    def __init__(self, error: Error, scene: Scene) -> None:
        self.error = error
        self.scene = scene
        pattern = error.pattern
        self.check_file = os.fsdecode(pattern.source.name.encode("latin-1"))
        self.line = pattern.source.line_of(pattern.position)
        self.text = readable(pattern.source.line_around(pattern.position)).strip()
        self.message = error.message
        self.input_line = scene.subject.source.line_of(error.position)
        self.label = readable(scene.label.text) if scene.label else ""

    @property
    def check_lines(self) -> list[int]:
        """The lines of the enclosing block's checks."""
        return [pattern.directive.line for pattern in self.scene.patterns]

    @property
    def input_lines(self) -> range:
        """The lines from the block's label to just before the next label."""
        scene = self.scene
        source = scene.subject.source
        has_unfinished_last_line = scene.end == len(source.text) and not source.text.endswith("\n")
        first = source.line_of(scene.start)
        return range(first, max(source.line_of(scene.end) + has_unfinished_last_line, first + 1))

    @property
    def input(self) -> bytes:
        """The whole input, with its whitespace as the checks saw it."""
        return self.scene.subject.text.encode("latin-1")
