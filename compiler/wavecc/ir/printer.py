"""Printing a module as `opt -S` does."""

import re
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from wavecc.ir.attributes import Attributes
from wavecc.ir.body_printer import BodyPrinter, words
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function, Module
from wavecc.ir.tokens import NAME
from wavecc.processes import spread

# Strings come first in these, so that nothing inside one counts.
_NODE = re.compile(r'"[^"]*"|(![0-9]+)\b')
_TYPE_NAME = re.compile(rf'%{NAME}|"[^"]*"')
_BLOCK_ADDRESS = re.compile(rf'blockaddress\(@({NAME}), %(\d+)\)|"[^"]*"')
_COST_OF_A_PROCESS = 1000  # as instructions


class _Printed(NamedTuple):
    text: str  # with its attribute groups spelled out between NULs, as only the whole module can number them
    blocks: dict[str, str]  # the names of those that were read with a number


def print_module(module: Module, edit: Callable[[Function], None] | None = None, jobs: int = 1) -> str:
    """`edit` gets each definition just before it is printed. With several `jobs`, that may be in another process."""

    def edited(function: Function) -> _Printed:
        if edit and not function.is_declaration:
            edit(function)
        return _printed(function)

    sources = list(module.functions.values())
    sizes = [sum(1 for _ in each.instructions()) if jobs > 1 else 0 for each in sources]
    printed = dict(zip(module.functions, spread(edited, sources, sizes, jobs, _COST_OF_A_PROCESS), strict=True))
    groups = _AttributeGroups(module)
    variables = [_with_group(variable.text, groups.of(variable.attributes)) for variable in module.globals.values()]
    functions = [groups.numbered(each.text) for each in printed.values()]
    named = [f"{name} = {body}" for name, body in module.metadata.items() if not name[1].isdigit()]
    numbers = _number_metadata(module, "\n".join([*variables, *named, *functions])) if module.metadata else {}
    nodes = [f"{node} = {module.metadata[node]}" for node in numbers]
    sections = [*_variable_sections(module, variables), *([text] for text in functions), groups.lines(), named, nodes]
    body = "".join("\n" + "\n".join(lines) + "\n" for lines in sections if lines)
    if any(old != new for old, new in numbers.items()):
        body = _NODE.sub(lambda match: numbers.get(match[0], match[0]), body)
    if "blockaddress(" in body:
        body = _renumber_block_addresses(printed, body)
    return _header(module) + _preamble(module, body) + body


def print_function(function: Function) -> str:
    """One function, for messages and dumps. Metadata keeps the numbers that it was read with."""
    return _AttributeGroups(function.module).numbered(_printed(function).text) + "\n"


def print_instruction(instruction: Instruction) -> str:
    """One instruction that is in a function, for a message. This numbers the whole function: use it sparingly."""
    function = instruction.function
    return BodyPrinter(function, lambda attributes: attributes.text).instruction(instruction)


class _AttributeGroups:
    """Numbers attribute sets: first those of globals and functions, then those of calls as they are printed."""

    def __init__(self, module: Module) -> None:
        self.numbers: dict[Attributes, int] = {}
        for owner in (*module.globals.values(), *module.functions.values()):
            self.of(owner.attributes)

    def of(self, attributes: Attributes) -> str:
        return f"#{self.numbers.setdefault(attributes, len(self.numbers))}" if attributes.text else ""

    def numbered(self, text: str) -> str:
        parts = text.split("\0")
        parts[1::2] = [self.of(Attributes(spelled)) for spelled in parts[1::2]]
        return "".join(parts)

    def lines(self) -> list[str]:
        return [f"attributes #{number} = {{ {attributes.text} }}" for attributes, number in self.numbers.items()]


def _with_group(line: str, group: str) -> str:
    return f"{line.rpartition(' ')[0]} {group}" if group else line


def _header(module: Module) -> str:
    lines = [f"; ModuleID = '{module.name}'"]
    settings = {
        "source_filename": module.source_filename,
        "target datalayout": module.layout.text,
        "target triple": module.triple,
    }
    lines += [f'{key} = "{value}"' for key, value in settings.items() if value]
    return "\n".join(lines) + "\n"


def _preamble(module: Module, body: str) -> str:
    """Module asm, the named types that are still in use, and comdats."""
    definitions = {_TYPE_NAME.findall(line)[0]: line for line in module.preamble if line[0] == "%"}
    pending = _TYPE_NAME.findall(body) if definitions else []
    used = set()
    while pending:
        if (line := definitions.get(pending.pop())) and line not in used:
            used.add(line)
            pending += _TYPE_NAME.findall(line)
    kept = [line for line in module.preamble if line[0] != "%" or line in used]
    sections = groupby(kept, lambda line: line if line[0] == "$" else line[0])
    return "".join("\n" + "\n".join(lines) + "\n" for _, lines in sections)


def _variable_sections(module: Module, lines: list[str]) -> list[list[str]]:
    sections: dict[str, list[str]] = {"": [], "alias": [], "ifunc": []}
    for variable, line in zip(module.globals.values(), lines, strict=True):
        sections[variable.keywords[-1] if variable.is_alias else ""].append(line)
    return list(sections.values())


def _unnumbered(attributes: Attributes) -> str:
    return f"\0{attributes.text}\0" if attributes.text else ""


def _printed(function: Function) -> _Printed:
    lines = list(function.comments)
    if keywords := [spelling for spelling in function.attributes.spellings if spelling[0] != '"']:
        lines.append("; Function Attrs: " + re.sub(r"=(\d+)", r"(\1)", " ".join(keywords)))
    attachments = [f"!{kind} {node}" for kind, node in function.metadata]
    if function.is_declaration:
        names = [""] * len(function.arguments)
        return _Printed("\n".join([*lines, words("declare", *attachments, _signature(function, names))]), {})
    body = BodyPrinter(function, _unnumbered)
    names = [body.names[argument] for argument in function.arguments]
    header = words("define", _signature(function, names), *attachments, "{")
    blocks = {block.number_read: body.names[block] for block in function.blocks if block.number_read}
    return _Printed("\n".join([*lines, header, *body.lines(), "}"]), blocks)


def _signature(function: Function, names: list[str]) -> str:
    named = zip(function.arguments, names, strict=True)
    parameters = [words(argument.type.text, argument.attributes.text, name) for argument, name in named]
    if function.value_type.variadic:
        parameters.append("...")
    text = words(
        *function.keywords,
        function.calling_convention,
        function.return_attributes.text,
        function.return_type.text,
        f"@{function.name}({', '.join(parameters)}){function.qualifiers}",
        _unnumbered(function.attributes),
    )
    return text + function.trailer


def _number_metadata(module: Module, text: str) -> dict[str, str]:
    """New numbers for the nodes that the text still reaches, given depth first."""
    numbers: dict[str, str] = {}
    pending = list(filter(None, _NODE.findall(text)))[::-1]
    while pending:
        node = pending.pop()
        if node not in numbers:
            numbers[node] = f"!{len(numbers)}"
            body = module.metadata[node]
            operands = list(filter(None, _NODE.findall(body)))
            if not body.endswith("}"):  # debug-info nodes print their operands out of order
                operands.sort(key=lambda operand: int(operand[1:]))
            pending += reversed(operands)
    return numbers


def _renumber_block_addresses(functions: dict[str, _Printed], text: str) -> str:
    current = {
        (function, number): f"blockaddress(@{function}, {name})"
        for function, printed in functions.items()
        for number, name in printed.blocks.items()
    }
    return _BLOCK_ADDRESS.sub(lambda match: current.get((match[1], match[2]), match[0]), text)
