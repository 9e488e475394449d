"""The options that choose some of the passes, and input that may be MIR."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from wavecc.cli import options
from wavecc.cli.options import Arguments, Option
from wavecc.ir.module import Module
from wavecc.ir.reader import read_module

if TYPE_CHECKING:
    from wavecc.generic.documents import MirFile
    from wavecc.stages import Stages

_RANGE = ("start-after", "start-before", "stop-after", "stop-before")
STAGE_OPTIONS = (
    Option("start-after", "run only the passes after this one", "PASS"),
    Option("start-before", "run only this pass and those after it", "PASS"),
    Option("stop-after", "stop after this pass, and give MIR", "PASS"),
    Option("stop-before", "the same before it", "PASS"),
    Option("run-pass", "run only these passes, and give MIR", "LIST"),
    Option("x", "the input's language; the default follows from its name or its text", "LANGUAGE", ("ir", "mir")),
    # These change only how LLVM writes MIR, or what it reports.
    *(Option(name) for name in ("simplify-mir", "allow-ginsert-as-artifact")),
    Option("pass-remarks-missed", metavar="PATTERN"),
)
_YAML_DOCUMENT = re.compile(rb"^(?:\xef\xbb\xbf)?---[ \t|]*\r?$", re.M)


def read_ir_or_mir(
    arguments: Arguments, meanwhile: Callable[[], object] | None = None
) -> tuple[Module, "MirFile | None"]:
    source, name = options.read_source(arguments)
    triple = options.chosen_triple(arguments, source)
    looks_like_mir = name.endswith(".mir") or (not name.endswith((".ll", ".bc")) and _YAML_DOCUMENT.search(source))
    if arguments.value("x", "mir" if looks_like_mir else "ir") == "ir":
        module = read_module(source, name, triple, arguments.value("data-layout"), meanwhile)
        return options.with_input_options(arguments, module), None
    from wavecc.generic.documents import module_of, parse_file

    file = parse_file(source, name)
    return options.with_input_options(arguments, module_of(file, name, triple)), file


def chosen_stages(arguments: Arguments, file: "MirFile | None") -> "Stages | None":
    """None for the whole way from IR to assembly."""
    if file is None and not any(name in arguments for name in (*_RANGE, "run-pass")):
        return None
    from wavecc.stages import Stages

    only = [name for listed in arguments.values("run-pass") for name in listed.split(",")]
    return Stages.named(**{name.replace("-", "_"): arguments.value(name) for name in _RANGE}, only=only)
