"""The instructions that one processor has, built from `wavecc.isa.rows` as they are asked for."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from wavecc.isa import rows
from wavecc.isa.constants import slot_width
from wavecc.isa.opcode import UNITS, VARIABLE, Opcode, Slot
from wavecc.isa.processors import Target
from wavecc.isa.spellings import RESPELLINGS
from wavecc.isa.timing import timings

_FLOAT_TYPES = ("f16", "f32", "f64", "v2f16", "v2f32")
# The kinds of a unit's results and sources, where a row names none.
_USUAL_KINDS = {"salu": ("s", "ssrc"), "control": ("s", "ssrc"), "smem": ("s", "ssrc"), "valu": ("v", "src")}
# Words of a row that only switch off what its encoding would give.
_EXCEPTIONS = {"no_sdwa": {"sdwa"}, "no_dpp": {"dpp"}, "no_output_modifiers": {"clamp", "omod"}}
_EXCEPTIONS |= {"keeps_high": {"zeroes_high"}, "no_op_sel": {"op_sel"}, "commutes": set()}


class _Row(NamedTuple):
    encoding: str
    columns: str  # the operands and traits
    choices: tuple[list[str], ...]  # the name's parts: text and a family's choice in turn, each with its fields


class _LazyOpcodes(Mapping[str, Opcode]):
    """A compilation uses a few dozen of the thousand opcodes, so each is built on first use."""

    def __init__(self, names: Mapping[str, object], build: Callable[[str], Opcode]) -> None:
        self._names = names
        self._build = cache(build)

    def __getitem__(self, name: str) -> Opcode:
        return self._build(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


@lru_cache(maxsize=64)
def opcodes(target: Target) -> Mapping[str, Opcode]:
    """The target's instructions by generic name. An atomic that returns a value ends in `_rtn` (or has it, for LDS)."""
    found: dict[str, _Row] = {}
    matches = cache(target.matches)
    for encoding, text in (rows.SCALAR | rows.VECTOR | rows.MEMORY).items():
        for line in filter(str.strip, text.splitlines()):
            names, where, columns = line.split("|", 2)
            if matches(where.strip()):
                parts = names.strip().replace("}", "{").split("{")
                for choices in product(*([choice.split(":") for choice in part.split(",")] for part in parts)):
                    found["".join([choice[0] for choice in choices])] = _Row(encoding, columns, choices)
    return _LazyOpcodes(found, lambda name: _opcode(name, found, target))


@lru_cache(maxsize=64)
def mnemonics(target: Target) -> Mapping[str, Opcode]:
    """The target's instructions by the assembler's spelling. Of two forms that a modifier tells apart, the first."""
    table = opcodes(target)
    names = list(table)[::-1]
    generic = dict(zip(_respell("\n".join(names), target).split(), names, strict=True))
    return _LazyOpcodes(generic, lambda name: table[generic[name]])


@lru_cache(maxsize=64)
def _respellings(target: Target) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(old, re.M), new) for where, old, new in RESPELLINGS if target.matches(where)]


def _respell(names: str, target: Target) -> str:
    for old, new in _respellings(target):
        names = old.sub(new, names)
    return names


def _opcode(name: str, found: Mapping[str, _Row], target: Target) -> Opcode:
    encoding, columns, choices = found[name]
    columns = re.sub(r"\$(\d)(?:\.(\d))?", lambda at: choices[2 * int(at[1]) - 1][int(at[2] or 0)], columns)
    operands, _, listed = columns.partition("|")
    results, sources = (side.split() for side in operands.split("="))
    result_kind, source_kind = _USUAL_KINDS.get(UNITS[encoding], ("v", "v"))
    defs = tuple(_slot(word, result_kind, target) for word in results)
    uses = tuple(_slot(word, source_kind, target) for word in sources)

    conditional = (word.partition("@") for word in listed.split())
    words = {word for word, _, where in conditional if not where or target.matches(where)}
    fields = dict(word.split("=") for word in words if "=" in word)
    traits = {word for word in words if word.isidentifier()}
    if encoding == "ds" and target.has("lds-limit-in-m0") and "permutes" not in traits:
        words.add("<m0")
    if encoding == "smem" and uses and defs[0].size > 1 and target.may_replay:
        traits.add("early_clobber")  # part of the result may have arrived when the load starts again
    if encoding == "mubuf" and uses and target.has("restricted-soffset"):
        uses = (*uses[:-1], Slot("s", "b32", 1))
    if encoding.startswith("vop"):
        traits = _vector_traits(encoding, defs, uses, traits, target)
    for word in words & _EXCEPTIONS.keys():
        traits -= {word, *_EXCEPTIONS[word]}

    passes = int(fields.get("passes", 8 * ("wmma" in traits)))
    latency, issue = (passes + 3, passes) if passes else timings(target)[_timing_class(encoding, defs, uses, traits)]

    def present(other: str | None) -> str | None:
        return other if other in found else None

    return Opcode(
        name=_respell(name, target),
        encoding=encoding,
        defs=defs,
        uses=uses,
        reads=frozenset(word[1:] for word in words if word[0] == "<"),
        writes=frozenset(word[1:] for word in words if word[0] == ">"),
        traits=frozenset(traits),
        commuted=name if "commutes" in words else present(fields.get("swapped")),
        generic=name,
        negated=present(fields.get("negated")),
        with_immediate=present(fields.get("with_immediate")),
        shorter=tuple(map(present, fields["shorter"].split(","))) if "shorter" in fields else (),
        halves=(present(fields.get("low")), present(fields.get("high"))),
        data=next((index for index, word in enumerate(sources) if word[0] == "*"), None),
        bits=int(fields.get("bits", 0)),
        passes=passes,
        latency=latency,
        issue=issue,
    )


def _timing_class(encoding: str, defs: tuple[Slot, ...], uses: tuple[Slot, ...], traits: set[str]) -> str:
    slots = defs + uses
    if UNITS[encoding] != "valu":
        return UNITS[encoding]
    is_double = any(slot.type == "f64" for slot in slots)
    if "transcendental" in traits:
        return "double_transcendental" if is_double else "transcendental"
    kinds = {"double": is_double, "multiply": "multiplies" in traits, "convert": "converts" in traits}
    kinds["mask"] = any(slot.kind == "mask" for slot in defs)
    return next(
        (kind for kind, holds in kinds.items() if holds), "wide" if any(slot.size > 1 for slot in slots) else "valu"
    )


def _slot(word: str, usual_kind: str, target: Target) -> Slot:
    if word in ("mask", "imm", "label", "name"):
        return Slot(word, "b32", 0 if word == "mask" else 1)
    kind, _, type_ = word.strip("*?").rpartition(":")
    if type_.endswith("/wave"):
        type_ = f"b{slot_width(type_.removesuffix('/wave')) // target.mask_size}"
    elif type_[0] in "iu":
        type_ = f"b{type_[1:]}"
    size = VARIABLE if type_ == "any" else max(1, slot_width(type_) // 32)
    return Slot(kind or usual_kind, type_, size, word.endswith("?"))


def _vector_traits(
    encoding: str, defs: tuple[Slot, ...], uses: tuple[Slot, ...], traits: set[str], target: Target
) -> set[str]:
    """Adds what follows from the encoding and the operands, and drops what the processor lacks."""
    result = defs[0].type if defs else ""
    needs = {"clamp": "int-clamp-insts", "op_sel": "vop3p", "vopd": "vopd"}
    traits = {trait for trait in traits if trait not in needs or target.has(needs[trait])}
    if result in _FLOAT_TYPES and "short_only" not in traits:
        traits.add("clamp")
        if encoding != "vop3p" and result != "v2f16" and "op_sel" not in traits:
            traits.add("omod")
    if encoding == "vop3p" and (result.startswith("v2") or result in _FLOAT_TYPES):
        traits.add("op_sel")
    is_short = encoding in ("vop1", "vop2", "vopc")
    if (
        is_short
        and uses
        and all(slot.size <= 1 for slot in defs + uses)
        and traits.isdisjoint(("indexed", "short_only"))
    ):
        if target.has("sdwa") and ("tied" not in traits or target.has("sdwa-mac")):
            traits.add("sdwa")
        if target.has("dpp") and encoding != "vopc":
            traits.add("dpp")
    if result in ("f16", "b16") and target.has("short-zeroes-high" if is_short else "long-zeroes-high"):
        traits.add("zeroes_high")
    return traits
