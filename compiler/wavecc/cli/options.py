"""LLVM-style command lines, and the input and output options that the subcommands share."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from wavecc.errors import CompileError
from wavecc.ir.module import Module
from wavecc.ir.reader import read_module
from wavecc.processes import usable_cores

_BOOLEANS = {"": True, "1": True, "true": True, "0": False, "false": False}
_AMDGCN = re.compile(rb'(?m)^\s*target\s+triple\s*=\s*"amdg|\A(?s:BC\xc0\xde.*amdgcn-)')  # in text or bitcode
_DENORMAL_MODES = ("ieee", "preserve-sign", "positive-zero", "dynamic")


class Option(NamedTuple):
    """An option with a `metavar` takes a value, as `-name=VALUE` or `-name VALUE`; any other is a switch.

    A `joined` option has its value right after its name, as in `-O2`. One without `help` is not listed.
    """

    name: str
    help: str = ""
    metavar: str = ""
    choices: tuple[str, ...] = ()
    joined: bool = False


class Arguments:
    """A parsed command line. Options go by their names, without dashes in front."""

    def __init__(self) -> None:
        self.inputs: list[str] = []
        self._values: dict[str, list[str]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def add(self, name: str, value: str) -> None:
        self._values.setdefault(name, []).append(value)

    def values(self, name: str) -> list[str]:
        return self._values.get(name, [])

    def value(self, name: str, default: str = "") -> str:
        """The last value given."""
        return self._values.get(name, [default])[-1]

    def number(self, name: str, default: int) -> int:
        try:
            return int(self.value(name, str(default)), 0)
        except ValueError:
            raise CompileError(f"-{name} takes a whole number, not '{self.value(name)}'") from None

    def switch(self, name: str, default: bool = False) -> bool:
        return _BOOLEANS[self.value(name).lower()] if name in self else default


# Each of these switches sets the function attribute of the same name, less "enable-".
_FLOAT_SWITCHES = {
    "enable-unsafe-fp-math": "allow changes that lose precision",
    "enable-no-nans-fp-math": "assume that no value is a NaN",
    "enable-no-infs-fp-math": "assume that no value is infinite",
    "enable-no-signed-zeros-fp-math": "ignore the sign of zero",
    "enable-approx-func-fp-math": "allow approximate functions",
    "enable-no-trapping-fp-math": "assume that floating point never traps",
}
_DENORMAL_OPTIONS = ("denormal-fp-math", "denormal-fp-math-f32")

OUTPUT = Option("o", "write to FILE; '-', the default, is standard output", "FILE")
JOBS = Option("j", "use at most N processes; the default is one for each core on Linux, else one", "N", joined=True)
INPUT_OPTIONS = (
    Option("mtriple", "override the module's target triple", "TRIPLE"),
    Option("denormal-fp-math", "denormal mode of functions that state none", "MODE", _DENORMAL_MODES),
    Option("denormal-fp-math-f32", "the same, for float alone", "MODE", _DENORMAL_MODES),
    *(Option(name, summary) for name, summary in _FLOAT_SWITCHES.items()),
)


def parse(argv: Sequence[str], options: Iterable[Option], usage: str) -> Arguments:
    """Options take one dash or two. `--help` prints `usage` and the options, and ends the command."""
    known = {option.name: option for option in options}
    arguments = Arguments()
    words = iter(argv)
    for word in words:
        if word == "--":
            arguments.inputs += words
        elif word == "-" or not word.startswith("-"):
            arguments.inputs.append(word)
        elif word.lstrip("-") in ("h", "help"):
            print(_help(usage, known.values()))
            raise SystemExit(0)
        else:
            option, value = _find(word, known)
            if value is None and option.metavar:
                value = next(words, None)
            arguments.add(option.name, _checked(option, value))
    return arguments


def _find(word: str, known: dict[str, Option]) -> tuple[Option, str | None]:
    text = word.removeprefix("-").removeprefix("-")
    name, equals, value = text.partition("=")
    if name in known:
        return known[name], value if equals else None
    for option in known.values():
        if option.joined and text.startswith(option.name):
            return option, text.removeprefix(option.name)
    from difflib import get_close_matches

    hint = "".join(f"; did you mean '-{close}'?" for close in get_close_matches(name, known, 1, 0.75))
    raise CompileError(f"unknown option '{word}'{hint}")


def _checked(option: Option, value: str | None) -> str:
    if not option.metavar:
        if (value or "").lower() not in _BOOLEANS:
            raise CompileError(f"-{option.name} takes true or false, not '{value}'")
    elif value is None:
        raise CompileError(f"-{option.name} needs a value")
    elif option.choices and value not in option.choices:
        raise CompileError(f"-{option.name} takes one of {', '.join(option.choices)}, not '{value}'")
    return value or ""


def _help(usage: str, options: Iterable[Option]) -> str:
    lines = [f"usage: {usage}", "", "Options take one dash or two."]
    for option in options:
        if option.help:
            spelling = f"-{option.name}{'=' * bool(option.metavar and not option.joined)}{option.metavar}"
            choices = f" ({', '.join(option.choices)})" if option.choices else ""
            lines.append(f"  {spelling:<33} {option.help}{choices}")
    return "\n".join(lines)


def read_input(arguments: Arguments, meanwhile: Callable[[], object] | None = None) -> Module:
    """The module that the command line names, with `INPUT_OPTIONS` applied."""
    source, name = read_source(arguments)
    module = read_module(source, name, chosen_triple(arguments, source), arguments.value("data-layout"), meanwhile)
    return with_input_options(arguments, module)


def chosen_triple(arguments: Arguments, source: bytes) -> str:
    """What overrides the module's triple, if anything. -march leaves one of that architecture as it is."""
    return arguments.value("mtriple") or ("" if "march" not in arguments or _AMDGCN.search(source) else "amdgcn")


def jobs(arguments: Arguments) -> int:
    return max(min(arguments.number("j", cores := usable_cores()), cores), 1)


def read_source(arguments: Arguments) -> tuple[bytes, str]:
    """The input's bytes, and its name."""
    if len(arguments.inputs) > 1:
        raise CompileError(f"expected one input file, but got {', '.join(arguments.inputs)}")
    if arguments.inputs in ([], ["-"]):
        return sys.stdin.buffer.read(), "<stdin>"
    with open(arguments.inputs[0], "rb") as file:
        return file.read(), arguments.inputs[0]


def with_input_options(arguments: Arguments, module: Module) -> Module:
    defaults = {name: f"{mode},{mode}" for name in _DENORMAL_OPTIONS if (mode := arguments.value(name))}
    for switch in filter(arguments.__contains__, _FLOAT_SWITCHES):
        defaults[switch.removeprefix("enable-")] = "true" if arguments.switch(switch) else "false"
    set_default_attributes(module, defaults)
    return module


def set_default_attributes(module: Module, defaults: dict[str, str]) -> None:
    """Give string attributes to the functions that do not state their own."""
    for function in module.functions.values():
        for name, value in defaults.items():
            if name not in function.attributes:
                function.attributes = function.attributes.with_string(name, value)


def write_output(arguments: Arguments, content: str | bytes) -> None:
    data = content if isinstance(content, bytes) else content.encode(errors="surrogateescape")
    path = arguments.value("o", "-")
    if path == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        with open(path, "wb") as file:
            file.write(data)
