"""A .mir file: an optional IR module, then a YAML document for each function."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import yaml

from wavecc.errors import CompileError, UnsupportedError
from wavecc.generic.syntax import Body, parse_body
from wavecc.ir.constant_text import escape, unescape
from wavecc.ir.module import Function, Module
from wavecc.ir.reader import read_module

_DOCUMENT = re.compile(r"^---[ \t]*(\|?)[^\n]*\n(.*?)(?=^---|^\.\.\.|\Z)", re.M | re.S)
_BODY = re.compile(r"^body:[ \t]*\|[^\n]*\n((?:[ \t][^\n]*\n|\n)*)", re.M)
_MODES = {"denormal-fp-math-f32": "fp32", "denormal-fp-math": "fp64-fp16"}


@dataclass
class FunctionText:
    name: str
    header: Mapping[str, Any]  # the YAML keys but for the body
    body_text: str
    line: int  # where the body starts

    @cached_property
    def body(self) -> Body:
        body = parse_body(self.body_text, self.line)
        if not body.blocks:
            raise CompileError("the function has no blocks")
        return body

    def section(self, *keys: str) -> Mapping[str, Any]:
        found = self.header
        for key in keys:
            found = found.get(key) or {}
            if not isinstance(found, dict):
                raise CompileError(f"`{key}` of {self.name} must be a mapping")
        return found


@dataclass
class MirFile:
    ir: str  # empty if the file has none
    functions: list[FunctionText]


def parse_file(source: bytes, name: str) -> MirFile:
    text = source.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n") + "\n"
    file, line, position = MirFile("", []), 1, 0
    for found in _DOCUMENT.finditer(text):
        line, position = line + text.count("\n", position, found.start(2)), found.start(2)
        if found[1]:
            file.ir = textwrap.dedent(re.sub(r"(?m)^#.*", "", found[2]))
        elif content := re.sub(r"(?m)^#.*", "", found[2]):
            body = _BODY.search(content)
            header = _header(_BODY.sub("", content), f"{name}:{line}")
            start = line + content.count("\n", 0, body.start(1)) if body else line
            file.functions += (
                [FunctionText(str(header["name"]), header, body[1] if body else "", start)] if header else []
            )
    if not file.functions:
        raise CompileError(f"{name} holds no machine function")
    return file


def _header(text: str, place: str) -> dict[str, Any]:
    try:
        header = yaml.load(text, yaml.CSafeLoader) or {}
    except (yaml.YAMLError, UnicodeError) as error:
        raise CompileError(f"{place}: the document is not YAML: {' '.join(str(error).split())}") from None
    if header and not (isinstance(header, dict) and "name" in header):
        raise CompileError(f"{place}: a machine function needs a `name`")
    return header


def module_of(file: MirFile, name: str, triple: str) -> Module:
    """The file's IR, with an empty function for each one that it lacks, and with each function's own mode."""
    stubs = [
        f'define void @"{escape(each.name.encode(errors="surrogateescape"))}"() {{ unreachable }}'
        for each in file.functions
    ]
    module = read_module(file.ir or "\n".join(stubs), name, triple)
    for text in file.functions:
        _set_mode(function_named(module, text.name), text.section("machineFunctionInfo", "mode"))
    return module


def function_named(module: Module, name: str) -> Function:
    quoted = f'"{escape(name.encode(errors="surrogateescape"))}"'
    function = module.functions.get(name) or module.functions.get(quoted)
    if function is None or function.is_declaration:
        raise UnsupportedError(f"{module.name}: the IR does not define @{name}")
    return function


def name_in_mir(function: Function) -> str:
    return unescape(function.name[1:-1]).decode(errors="surrogateescape") if function.name[0] == '"' else function.name


def _set_mode(function: Function, mode: Mapping[str, Any]) -> None:
    attributes = {f"amdgpu-{key}": str(mode[key]).lower() for key in ("ieee", "dx10-clamp") if key in mode}
    if any(key.endswith("denormals") for key in mode):
        for attribute, formats in _MODES.items():
            kept = (mode.get(f"{formats}-{side}-denormals", True) for side in ("output", "input"))
            attributes[attribute] = ",".join("ieee" if each else "preserve-sign" for each in kept)
    for name, value in attributes.items():
        function.attributes = function.attributes.with_string(name, value)


def file_text(ir: str, functions: Iterable[str]) -> str:
    return "".join([f"--- |\n{textwrap.indent(ir.strip(), '  ')}\n...\n" * bool(ir), *functions])


def function_text(header: Mapping[str, Any], body: str) -> str:
    keys = yaml.dump(dict(header), Dumper=yaml.CSafeDumper, sort_keys=False, width=1 << 20)
    return f"---\n{keys}body: |\n{textwrap.indent(body, '  ')}...\n"
