"""A test's log of commands and their output, in lit's layout."""

from collections.abc import Sequence
from dataclasses import dataclass

from litcheck.lit.script.directives import RunLine
from litcheck.lit.shell.pipeline import Step


@dataclass(slots=True)
class Entry:
    """One RUN line that was started."""

    line: RunLine
    status: int = 0
    steps: Sequence[Step] = ()


def format_transcript(entries: list[Entry], remark: str) -> str:
    body = "".join(map(format_entry, entries))
    return f"Exit Code: {entries[-1].status}\n{remark}\nCommand Output (stdout):\n--\n{body}\n--\n"


def format_entry(entry: Entry, most_lines: int | None = None) -> str:
    return _printable([f"# {entry.line.title}", entry.line.text]) + format_steps(entry.steps, most_lines)


def format_steps(steps: Sequence[Step], most_lines: int | None) -> str:
    """`most_lines` limits each output to that many from its start and its end."""
    lines = []
    for step in steps:
        lines.append(f"# executed command: {step.command}")
        lines += _boxed("command stdout", step.stdout, most_lines) + _boxed("command stderr", step.stderr, most_lines)
        if step.status:
            lines.append(f"# error: command failed with exit status: {step.status}")
    return _printable(lines)


def _printable(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines).encode(errors="replace").decode()


def _boxed(title: str, output: bytes, most_lines: int | None) -> list[str]:
    if not output.strip():
        return []
    lines = output.decode(errors="replace").removesuffix("\n").split("\n")
    if most_lines and len(lines) > 2 * most_lines:
        lines[most_lines:-most_lines] = [f"[{len(lines) - 2 * most_lines} lines left out; -v shows more]"]
    return [f"# .---{title:-<26}", *(f"# | {line}" for line in lines), f"# `{'-' * 29}"]
