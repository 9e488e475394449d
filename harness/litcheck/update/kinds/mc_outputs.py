"""What `llvm-mc` prints for each line of a test, from a run or two for all of them together."""

import re
from collections.abc import Sequence

from litcheck.lit.errors import LitError
from litcheck.lit.shell.syntax import Command
from litcheck.update.generator import Printed
from litcheck.update.source import SourceLine

_DIAGNOSTIC = re.compile(r":(\d+)(:\d+: (?:warning|error): .*)")
_LABEL = re.compile(r"^litcheck_line_(\d+):.*", re.M)
_SECTION = re.compile(r"\s*\.(?:text|section\s+\S*text\b.*)")
# How often a known instruction is repeated between two lines of bytes.
_REPEATS = 3


def is_diagnostic(output: str) -> bool:
    return output.startswith(":")


def outputs_by_line(printed: Printed, path: str, lines: Sequence[SourceLine]) -> list[str]:
    """For each line, its first diagnostic from the column on, if FileCheck sees those; or else its instructions."""
    tool = _Tool(printed, path)
    if any(word.lstrip("-") in ("disassemble", "mdis") for word in printed.tool_words):
        return _disassembled(tool, [line.text for line in lines])
    text, _ = tool.run([part for line in lines for part in (f"litcheck_line_{line.number}:", line.text)])
    # These come from the real run, since a label between two instructions can hide an error of the pair.
    diagnostics = _first_diagnostics(printed.text)
    _, *pieces = _LABEL.split(text)
    if not pieces and _instructions(text) and not diagnostics:
        raise LitError("the output cannot be told apart by line; --kind text checks it whole").at(path, printed.line)
    found = {int(index): "\n".join(_instructions(text)) for index, text in zip(pieces[::2], pieces[1::2], strict=True)}
    return [diagnostics.get(line.number - 1) or found.get(line.number, "") for line in lines]


def _first_diagnostics(text: str) -> dict[int, str]:
    """By the index of the line that they are about."""
    return {int(line) - 1: message for line, message in reversed(_DIAGNOSTIC.findall(text))}


def _instructions(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip() and not _SECTION.fullmatch(line)]


class _Tool:
    """The RUN line's pipeline, reading its standard input in place of the test."""

    def __init__(self, printed: Printed, path: str) -> None:
        self._ask = printed.ask
        self._commands = [_reading_stdin(command, path) for command in printed.step.feeders]
        self._streams = {1: "stdout", 2: ""}
        # The two streams are read apart where possible, since a diagnostic may land inside a line of the other.
        *others, last = self._commands
        for redirect in last.redirects:
            if redirect.operator == ">&" and redirect.target.isdigit():
                self._streams[redirect.fd or 1] = self._streams.get(int(redirect.target), "")
            elif ">" in redirect.operator and printed.step.is_piped:
                self._streams[redirect.fd or 1] = ""
        self._commands = [*others, Command(last.words)]

    def run(self, lines: Sequence[str]) -> tuple[str, str]:
        """What FileCheck would see of the output, and of the errors."""
        reply = self._ask(self._commands, "".join(f"{line}\n" for line in lines))
        return reply.stdout if self._streams[1] else "", reply.stderr if self._streams[2] else ""


def _reading_stdin(command: Command, path: str) -> Command:
    words = tuple(word for word in command.words if not word.endswith(path))
    return Command(words, tuple(each for each in command.redirects if each.operator != "<"))


def _disassembled(tool: _Tool, lines: Sequence[str]) -> list[str]:
    """Bytes have no labels, so a line that is known to be one instruction serves as the mark between the others."""
    known: dict[str, str] = {}
    distinct = list(dict.fromkeys(lines))
    text, errors = tool.run([f"{line}\n[]" for line in distinct])
    diagnostics = _first_diagnostics(errors + text)
    known |= {line: diagnostics[2 * index] for index, line in enumerate(distinct) if 2 * index in diagnostics}
    rest = [line for line in distinct if line not in known and _instructions(text)]
    while rest:
        mark = rest.pop()
        known[mark] = "\n".join(_instructions(tool.run([mark])[0]))
        if known[mark] and "\n" not in known[mark]:
            known |= _between_marks(tool, rest, mark, known[mark])
            break
    return [known.get(line, "") for line in lines]


def _between_marks(tool: _Tool, lines: Sequence[str], mark: str, instruction: str) -> dict[str, str]:
    """`[]` ends a run of bytes. If another line prints the mark's instruction too, halving the lines isolates it."""
    if len(lines) <= 1:
        return {line: "\n".join(_instructions(tool.run([line])[0])) for line in lines}
    text, _ = tool.run([f"{each}\n[]" for line in lines for each in (line, *[mark] * _REPEATS)])
    printed = _instructions(text)
    if printed.count(instruction) == _REPEATS * len(lines):
        pieces = "".join(f"\n{each}\n" for each in printed).split(f"\n{instruction}\n" * _REPEATS)
        if len(pieces) == len(lines) + 1:
            return {line: piece.strip().replace("\n\n", "\n") for line, piece in zip(lines, pieces, strict=False)}
    halves = lines[: len(lines) // 2], lines[len(lines) // 2 :]
    return _between_marks(tool, halves[0], mark, instruction) | _between_marks(tool, halves[1], mark, instruction)
