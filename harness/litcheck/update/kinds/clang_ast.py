"""Asking clang on which line of the test each function is defined."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from litcheck.lit.errors import LitError
from litcheck.lit.shell.syntax import Command
from litcheck.update.generator import Printed

_SCOPES = ("TranslationUnitDecl", "NamespaceDecl", "LinkageSpecDecl", "CXXRecordDecl")
_FUNCTIONS = ("FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXDestructorDecl", "CXXConversionDecl")
_FREE_FUNCTION = re.compile(r"_ZL?(\d+)(\w+)|(?!_Z)\w+", re.A)
_SHORTEST_FILTER = 3


class Declaration(NamedTuple):
    line: int
    name: str
    symbol: str
    # What must be written on that line: the name, or that of a specialized class.
    spelling: str
    has_body: bool


def declarations(printed: Printed, path: str, symbols: Collection[str]) -> Iterator[Declaration]:
    """At least those with these symbols; with none, all."""
    command = printed.step.feeders[printed.tool_index]
    flags = ["-ast-dump=json"]
    # Headers of intrinsics dump to hundreds of megabytes, and a test's own names mostly start alike.
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*map(_identifier, symbols), strict=False))
    if len(common := "".join(column[0] for column in columns)) >= _SHORTEST_FILTER:
        flags += ["-ast-dump-filter", common]
    if "-cc1" not in command.words:
        flags = [word for flag in flags for word in ("-Xclang", flag)]
    redirects = tuple(each for each in command.redirects if each.operator == "<")
    reply = printed.ask([Command((*command.words, "-fsyntax-only", "-o", "-", *flags), redirects)], None)
    try:
        if reply.status:
            raise ValueError(reply.stderr.strip())
        roots = json.loads("[" + reply.stdout.replace("\n}\n{", "\n},{").replace("\n}{", "\n},{") + "]")
    except (ValueError, RecursionError) as error:
        raise LitError(f"clang did not say where the functions are: {error}").at(path, printed.line) from None
    for root in roots:
        yield from _functions_in(root, None)


def _identifier(symbol: str) -> str:
    match = _FREE_FUNCTION.fullmatch(symbol)
    return "" if match is None else match[2][: int(match[1])] if match[1] else symbol


def _functions_in(node: dict[str, Any], specialized: dict[str, Any] | None) -> Iterator[Declaration]:
    kind, inner = node.get("kind"), node.get("inner", ())
    if kind in _SCOPES or kind == "ClassTemplateSpecializationDecl":
        for child in inner:
            yield from _functions_in(child, None if kind in _SCOPES else node)
    elif kind in _FUNCTIONS and not (node.get("isImplicit") and node.get("storageClass") == "extern"):
        anchor = specialized or node
        parts = {child.get("kind", "ParmVarDecl") for child in inner} - {"ParmVarDecl"}
        if parts and "line" in anchor["loc"] and "includedFrom" not in anchor["loc"]:
            has_body = any(part.endswith("Stmt") for part in parts)
            symbol = node.get("mangledName", node["name"])
            yield Declaration(anchor["loc"]["line"], node["name"], symbol, anchor["name"], has_body)
