"""What the kinds with one labelled block of lined-up checks for each function share."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from litcheck.lit.errors import LitError
from litcheck.update.checks import Check
from litcheck.update.generator import Generator
from litcheck.update.options import Format
from litcheck.update.prefixes import Choice
from litcheck.update.source import SourceLine


class BlockGenerator(Generator):
    # Whether a label at the line in hand is where this kind puts one.
    expects_label = False

    @property
    def marker(self) -> str:
        """What starts a line of checks."""
        return self.source.comment

    @abstractmethod
    def checks(self, name: str, choices: list[Choice], form: Format) -> Iterator[str]:
        """The blocks of checks for one function."""

    @abstractmethod
    def lay_out_in_place(self) -> None: ...

    def leading_checks(self, form: Format) -> list[str]:
        """Checks that come before those of the first function."""
        return []

    def trailing_checks(self, form: Format) -> list[str]:
        return []

    def own_functions(self) -> Iterable[tuple[str, SourceLine]]:
        """The functions that the test defines, as far as its text tells."""
        return ()

    def writes(self, check: Check, previous: Check | None) -> bool:
        if check.suffix == "LABEL":
            return self.expects_label
        is_lined_up = check.suffix == "EMPTY" or (check.suffix in ("", "NEXT") and check.pattern.startswith("  "))
        return previous is not None and is_lined_up

    @cached_property
    def old_blocks(self) -> dict[tuple[str, str], list[str]]:
        """The label and the lined-up patterns that the file has now, by function and prefix."""
        blocks = defaultdict(list)
        function = ""
        for check in filter(None, map(self.check_in, self.source.lines)):
            if check.suffix == "LABEL":
                function = self.labelled_function(check.pattern)
                blocks[function, check.prefix] = [check.pattern]
            elif check.suffix in ("", "NEXT") and check.pattern.startswith("  ") and (function, check.prefix) in blocks:
                blocks[function, check.prefix].append(check.pattern)
        return blocks

    def lay_out(self) -> None:
        if self.form.include_generated_funcs:
            if self.form.function or self.form.functions:
                raise LitError(f"{self.source.path}: --include-generated-funcs cannot be limited by --function")
            self._lay_out_at_end()
        else:
            self.lay_out_in_place()
        self.draft.function = ""
        self.draft.add(self.trailing_checks(self.source.lines[-1].form))

    def pass_over(self, name: str) -> None:
        """For a function that keeps its checks: the variables that they define for globals stay known."""
        choices = [choice for choice in self.prefixes.choose(name) if (name, choice.prefix) in self.old_blocks]
        self.used_prefixes.update(choice.prefix for choice in choices)
        list(self.checks(name, choices, self.form))

    def is_separator(self, line: SourceLine) -> bool:
        return line.text.strip() in (self.marker.strip(), f"{self.marker.strip()}.")

    def _lay_out_at_end(self) -> None:
        self.expects_label = True
        for line in self.source.lines:
            if line.form.enabled and ((check := self.check_in(line)) or self.is_separator(line)):
                self.drop(line, check)
            else:
                self.keep(line)
        self.draft.function = ""
        self.draft.add(self.leading_checks(self.form))
        names = dict.fromkeys(name for output in self.prefixes.outputs for name in output.functions)
        chosen = {(name, choice.prefix): choice for name in names if name[0] != "<" for choice in self.choose(name)}
        for name, line in self.own_functions():
            if name not in names:
                self.choose(name, line)
        written: set[tuple[str, str]] = set()
        for prefix in (prefix for output in self.prefixes.outputs for prefix in output.prefixes):
            for name in self.prefixes.users[prefix][0].functions:
                if (name, prefix) not in written and name[0] != "<":
                    # LLVM's scripts leave a separator even where the RUN lines disagree and no block follows.
                    self.draft.add([self.marker] * bool(written))
                    if choice := chosen.get((name, prefix)):
                        self.draft.add(self.checks(name, [choice._replace(wider=())], self.form))
                        written.add((name, prefix))
