"""Follows FileCheck's variables, and the names of values and labels, to the lines that define them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from litcheck.review.listing import Listing, Name, Origin
from litcheck.review.opcodes import RESULTS

_VARIABLE = r"[%^]?\[\[(?P<variable>\$?[A-Za-z_]\w*)(?::(?P<regex>(?:[^][\\]|\\.|\[(?:\[:\w+:\]|[^]])*+\])*+))?\]\]"
_LABEL = r"(?<![\w.$])(?P<label>(?:\.?L)?BB\d+_\d+|\.?L(?:CPI|JTI)\d+_\d+|\.?L[a-z_]+\d+|%?bb\.\d+)\b"
_SKIPPED = r'\{\{.*?\}\}+|"[^"]*"'
_VALUE = r"(?P<value>[%^][-\w.$]*\w)|^(?P<block>[-\w.$]+)(?=:$)"
_IN_ASSEMBLY = re.compile(f"{_VARIABLE}|{_LABEL}|{_SKIPPED}")
_IN_IR = re.compile(f"{_VARIABLE}|{_LABEL}|{_SKIPPED}|{_VALUE}")
_FUNCTION_NUMBER = re.compile(r"(?<=CPI)\d+|(?<=JTI)\d+")
_BLOCK_HEADER = re.compile(r"[^ ]*:(?: |$)|bb\.\d+\S* \(.*\):$|\^")


@dataclass
class _Entity:
    """`outside` identifies it if the function does not define it."""

    outside: str
    origin: Origin | None = None
    block: str = ""  # The label that it stands for, if it has no definition but that label has.


def follow_variables(listing: Listing, is_assembly: bool, identities: Mapping[str, str]) -> None:
    """`identities` says which variables of earlier functions are the same in both versions, where names do not."""
    entities: dict[str, _Entity] = {}
    mentions: list[tuple[int, re.Match[str], _Entity]] = []
    in_signature = False
    for line, (suffix, text) in enumerate(listing.checks):
        in_signature = suffix == "-LABEL" or text.startswith("define ") or (in_signature and suffix == "-SAME")
        is_header = bool(_BLOCK_HEADER.match(text))
        if is_header or suffix.startswith("-NOT"):
            listing.fences.add(line)
        results = RESULTS.match(text) if " = " in text else None
        defining = len(text) if in_signature or text.startswith("^") else results.end() if results else int(is_header)
        tokens = () if "LITERAL" in suffix else (_IN_ASSEMBLY if is_assembly else _IN_IR).finditer(text)
        for place, token in enumerate(token for token in tokens if token.lastgroup):
            origin = Origin(line, (place, token["regex"]))
            entity = _entity(token, entities, identities)
            if token["regex"] is not None and not _is_value(token):
                entity.origin = origin
                listing.exports[origin] = token["variable"]
            elif entity.origin is None and (token.start() < defining or _is_region_argument(token)):
                # A variable that is only used here, even left of `=`, keeps the meaning that it came with.
                is_foreign = token["variable"] and not entity.block
                entity.origin = None if is_foreign else Origin(line, place)
            mentions.append((line, token, entity))
    for line, token, entity in mentions:
        label = entities.get(entity.block)
        source = entity.origin or (label and label.origin) or entity.outside
        listing.names[line].append(Name(*token.span(), "", (frozenset([source]),)))


def _is_value(token: re.Match[str]) -> bool:
    """Generated checks capture a value where it first appears, which for an argument or in a phi is a use."""
    return token[0][0] in "%^" or token["regex"].startswith("%") or (token.start() == 0 and token["regex"][:2] == ".*")


def _is_region_argument(token: re.Match[str]) -> bool:
    return token["regex"] is not None and token.string.startswith((" = ", ": "), token.end())


def _entity(token: re.Match[str], entities: dict[str, _Entity], identities: Mapping[str, str]) -> _Entity:
    if name := token["variable"]:
        if token["regex"] is not None:
            entities[name] = _Entity(f"[[{name}:{token['regex']}]]", block=f"{name}:")
        return entities.setdefault(name, _Entity(identities.get(name, name)))
    if label := token["label"]:
        return entities.setdefault(label.lstrip("%") + " ", _Entity(_FUNCTION_NUMBER.sub("", label)))
    spelled = token[0].lstrip("%")
    if token["block"]:  # LLVM's scripts name the variable of a block after its label.
        variable = re.sub(r"\W", "_", f"TMP{spelled}" if spelled.isdigit() else spelled.upper())
        entities.setdefault(f"{variable}:", entities.setdefault(f"%{spelled}", _Entity(token[0])))
    return entities.setdefault(f"%{spelled}", _Entity(token[0]))
