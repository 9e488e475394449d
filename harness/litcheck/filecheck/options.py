"""FileCheck's command line, read by the rules of LLVM's option parser."""

from __future__ import annotations

import os

from litcheck.filecheck.source import Refusal, from_argument

TYPE_CHECKING = False  # Importing `typing` would lengthen every start-up.
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

# Where a flag is repeated, the value that comes last here wins.
DUMP_MODES = ("never", "fail", "always", "help")
DUMP_FILTERS = ("error", "annotation", "annotation-full", "all")

_SWITCHES = {
    "allow-deprecated-dag-overlap": "allow_dag_overlap",
    "allow-empty": "allow_empty",
    "allow-unused-prefixes": "allow_unused_prefixes",
    "color": "color",
    "diff": "diff",
    "enable-var-scope": "enable_var_scope",
    "ignore-case": "ignore_case",
    "match-full-lines": "match_full_lines",
    "strict-whitespace": "strict_whitespace",
    "v": "verbose",
    "vv": "very_verbose",
}
_WITH_VALUE = (
    "D",
    "check-prefix",
    "check-prefixes",
    "comment-prefixes",
    "dump-input",
    "dump-input-context",
    "dump-input-filter",
    "implicit-check-not",
    "input-file",
)
_QUESTIONS = ("h", "help", "help-hidden", "help-list", "help-list-hidden", "version")
_TRUTH = dict.fromkeys(("", "1", "true", "True", "TRUE"), True) | dict.fromkeys(("0", "false", "False", "FALSE"), False)


class UsageError(Refusal):
    """The command line is wrong."""


class Options:
    def __init__(self) -> None:
        self.question: str | None = None  # "help" or "version"
        self.check_file = ""
        self.input_file = "-"
        self.check_prefixes: list[str] = []
        self.comment_prefixes: list[str] = []
        self.has_default_prefix = False
        self.implicit_check_not: list[str] = []
        self.defines: list[str] = []
        self.allow_dag_overlap = False
        self.allow_empty = False
        self.allow_unused_prefixes = False
        self.color: bool | None = None
        self.diff = False
        self.enable_var_scope = False
        self.ignore_case = False
        self.match_full_lines = False
        self.strict_whitespace = False
        self.verbose = False
        self.very_verbose = False
        self.dump_input = "fail"
        self.dump_filter = "error"
        self.dump_context = 5


def parse_options(
    argv: Sequence[str], env: Mapping[str, str] | None = None, *, cwd: str | None = None, program: str = "FileCheck"
) -> Options:
    """The options of FILECHECK_OPTS in `env`, then those of `argv`, with defaults filled in."""
    words = list(argv)
    preset = env.get("FILECHECK_OPTS") if env else None
    if preset or any(word.startswith("@") for word in words):
        from litcheck.filecheck.response_files import expand, split_words

        words = expand([*split_words(preset or ""), *words], cwd)
    return _Parser(program).parse(iter(words))


def _dashed(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{name}"


class _Parser:
    def __init__(self, program: str) -> None:
        self.program = program
        self.name = os.path.basename(program)
        self.options = Options()
        self.errors: list[str] = []
        self.dump_modes: list[str] = []
        self.dump_filters: list[str] = []
        self.dump_contexts: list[int] = []

    def parse(self, words: Iterator[str]) -> Options:
        files: list[str] = []
        for word in words:
            if word == "--":
                files += words
            elif word == "-" or not word.startswith("-"):
                files.append(word)
            else:
                self.read_flag(word, words)
            if self.options.question:
                return self.options
        if len(files) > 1:
            self.errors.append(
                f"{self.name}: Too many positional arguments specified!\n"
                f"Can specify at most 1 positional arguments: See: {self.program} --help\n"
            )
        if self.errors:
            raise UsageError(from_argument("".join(self.errors)), exit_code=1)
        self.options.check_file = files[0] if files else ""
        self.fill_in_defaults()
        return self.options

    def fill_in_defaults(self) -> None:
        options = self.options
        options.verbose |= options.very_verbose
        options.has_default_prefix = not options.check_prefixes
        options.dump_input = max(self.dump_modes, key=DUMP_MODES.index, default="fail")
        usual_filter = "all" if options.dump_input == "always" else "error"
        options.dump_filter = max(self.dump_filters, key=DUMP_FILTERS.index, default=usual_filter)
        options.dump_context = max(self.dump_contexts, default=options.dump_context)
        if options.dump_input != "help":
            _validate(options)
        options.check_prefixes = options.check_prefixes or ["CHECK"]
        options.comment_prefixes = options.comment_prefixes or ["COM", "RUN"]

    def read_flag(self, word: str, rest: Iterator[str]) -> None:
        flag = word[2:] if word.startswith("--") else word[1:]
        name, equals, value = flag.partition("=")
        if name.startswith("D"):
            self.set_value("D", flag[1:] or None)
        elif name in _WITH_VALUE:
            self.set_value(name, value if equals else next(rest, None))
        elif name in _SWITCHES:
            self.set_switch(name, value)
        elif name in _QUESTIONS:
            self.options.question = "version" if name == "version" else "help"
        elif name and not name.strip("v"):  # One-letter flags may be grouped.
            self.set_switch("v", value)
        else:
            self.reject_unknown(word, name, equals + value if value else "")

    def set_switch(self, name: str, value: str) -> None:
        if value in _TRUTH:
            setattr(self.options, _SWITCHES[name], _TRUTH[value])
        else:
            self.reject(name, f"'{value}' is invalid value for boolean argument! Try 0 or 1")

    def set_value(self, name: str, value: str | None) -> None:
        options = self.options
        if value is None:
            self.reject(name, "requires a value!")
        elif name == "D":
            options.defines.append(value)
        elif name == "check-prefix":
            options.check_prefixes.append(value)
        elif name == "check-prefixes":
            options.check_prefixes += value.split(",")
        elif name == "comment-prefixes":
            options.comment_prefixes += value.split(",")
        elif name == "implicit-check-not":
            options.implicit_check_not.append(value)
        elif name == "input-file":
            options.input_file = value
        elif name == "dump-input-context":
            self.set_context(name, value)
        elif name == "dump-input" and value in DUMP_MODES:
            self.dump_modes.append(value)
        elif name == "dump-input-filter" and value in DUMP_FILTERS:
            self.dump_filters.append(value)
        else:
            self.reject(name, f"Cannot find option named '{value}'!")

    def set_context(self, name: str, value: str) -> None:
        from litcheck.filecheck.numbers import read_integer

        number, end = read_integer(value, 0, len(value))
        if number is None or end < len(value) or number >> 32:
            self.reject(name, f"'{value}' value invalid for uint argument!")
        else:
            self.dump_contexts.append(number)

    def reject(self, name: str, reason: str) -> None:
        self.errors.append(f"{self.name}: for the {_dashed(name)} option: {reason}\n")

    def reject_unknown(self, word: str, name: str, assignment: str) -> None:
        from litcheck.filecheck.fuzzy import edit_distance

        nearest = min((*_SWITCHES, *_WITH_VALUE, *_QUESTIONS), key=lambda known: edit_distance(known, name))
        self.errors.append(
            f"{self.name}: Unknown command line argument '{word}'.  Try: '{self.program} --help'\n"
            f"{self.name}: Did you mean '{_dashed(nearest + assignment)}'?\n"
        )


def _validate(options: Options) -> None:
    if not options.check_file:
        raise UsageError("<check-file> not specified\n")
    complaints = [
        f"Missing {'variable name' if '=' in define else 'equal sign'} in command-line definition '-D{define}'\n"
        for define in options.defines
        if define.find("=") < 1
    ]
    if complaints:
        raise UsageError(from_argument("".join(complaints)))
    taken = set() if options.check_prefixes else {"CHECK"}
    taken |= set() if options.comment_prefixes else {"COM", "RUN"}
    for role, prefixes in (("check", options.check_prefixes), ("comment", options.comment_prefixes)):
        for prefix in prefixes:
            if rule := _broken_rule(prefix, taken):
                raise UsageError(from_argument(f"error: supplied {role} prefix must {rule}\n"))
            taken.add(prefix)


def _broken_rule(prefix: str, taken: set[str]) -> str | None:
    if not prefix:
        return "not be the empty string"
    if not (prefix.isascii() and prefix.replace("-", "a").replace("_", "a").isalnum()):
        return f"start with a letter and contain only alphanumeric characters, hyphens, and underscores: '{prefix}'"
    if prefix in taken:
        return f"be unique among check and comment prefixes: '{prefix}'"
    return None
