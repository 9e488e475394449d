"""`split-file`: writes each `//--- name` part of a file to its own file."""

import os
import re

from litcheck.lit.shell.state import Reply, State, Stdin, complaint

SEPARATOR = re.compile(rb"(?://|.)--- (.*?)\r?\n?", re.DOTALL)
_HELP = b"""OVERVIEW: Split input at each line like `//--- NAME`, and write each part to the file NAME

USAGE: split-file [options] filename directory

Generic Options:
  --help              Print this text

split-file Options:
  --leading-lines     Pad each part with blank lines, so that its lines keep their numbers
  --no-leading-lines  Do not pad (the default)
"""


def split_file(arguments: list[str], state: State, stdin: Stdin) -> Reply:
    flags = [argument.lstrip("-") for argument in arguments if argument.startswith("-") and argument != "-"]
    operands = [argument for argument in arguments if argument == "-" or not argument.startswith("-")]
    if "help" in flags or "h" in flags:
        return Reply(stdout=_HELP)
    if unknown := [flag for flag in flags if flag not in ("leading-lines", "no-leading-lines")]:
        return complaint(f"split-file: Unknown command line argument '--{unknown[0]}'")
    if problem := _objection(operands, state):
        return complaint(f"split-file: error: {problem}")
    source, folder = operands
    try:
        parts, errors = _parts(stdin() if source == "-" else state.read(source, stdin), "leading-lines" in flags)
        if errors:
            return complaint("\n".join(f"split-file: {source}:{error}" for error in errors))
        if not parts:
            return complaint(f"split-file: error: {source}: no part separator was found")
        _write(parts, state.path(folder))
    except OSError as error:
        return complaint(f"split-file: error: {error.filename}: {error.strerror}")
    return Reply()


def _objection(operands: list[str], state: State) -> str:
    if len(operands) > 2:
        return "expected only an input file and an output directory"
    if not operands or not operands[0]:
        return "input filename is not specified"
    if not operands[1:] or not operands[1]:
        return "output directory is not specified"
    target = state.path(operands[1])
    is_special = os.path.exists(target) and not (os.path.isfile(target) or os.path.isdir(target))
    return f"{operands[1]}: output cannot be a special file" if is_special else ""


def _parts(data: bytes, leading_lines: bool) -> tuple[dict[str, list[bytes]], list[str]]:
    parts: dict[str, list[bytes]] = {}
    errors = []
    current: list[bytes] = []
    line_end = b"\r\n" if data.partition(b"\n")[0].endswith(b"\r") else b"\n"
    for number, line in enumerate(re.findall(rb"[^\n]*\n|[^\n]+", data), 1):
        separator = SEPARATOR.fullmatch(line)
        if separator is None:
            current.append(line)
        elif not (name := os.fsdecode(separator[1])):
            errors.append(f"{number}: error: empty part name")
        elif name != name.strip():
            errors.append(f"{number}: error: part name cannot have leading or trailing space")
        elif name in parts:
            errors.append(f"{number}: error: '{os.fsdecode(line).rstrip()}' occurs more than once")
        else:
            current = parts[name] = [line_end * number * leading_lines]
    return parts, errors


def _write(parts: dict[str, list[bytes]], folder: str) -> None:
    if os.path.isfile(folder):
        os.remove(folder)
    for name, lines in parts.items():
        path = f"{folder}/{name}"
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.writelines(lines)
