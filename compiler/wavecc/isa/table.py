"""The instructions that one processor has, built from `wavecc.isa.rows` as they are asked for."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from wavecc.isa import rows
from wavecc.isa.opcode import VARIABLE, Opcode, Slot
from wavecc.isa.processors import Target

_FLOAT_TYPES = ("f16", "f32", "f64", "v2f16")
_MIRRORED = {"lt": "gt", "le": "ge", "nlt": "ngt", "nle": "nge", "sub": "subrev", "subb": "subbrev"}
_MIRRORED |= {"lshl": "lshlrev", "lshr": "lshrrev", "ashr": "ashrrev"}
_MIRRORED |= {after: before for before, after in _MIRRORED.items()}
_KEEP_HIGH_ON_GFX9 = ("v_mac_f16", "v_madak_f16", "v_madmk_f16")


class _Row(NamedTuple):
    encoding: str
    operands: str
    traits: str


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
    for encoding, text in (rows.SCALAR | rows.VECTOR | rows.MEMORY).items():
        for line in filter(str.strip, text.splitlines()):
            names, where, operands, *traits = line.split("|")
            if _holds(where.strip(), target):
                found |= dict.fromkeys(_expand(names.strip()), _Row(encoding, operands, "".join(traits)))
    return _LazyOpcodes(found, lambda name: _opcode(name, found, target))


@lru_cache(maxsize=64)
def mnemonics(target: Target) -> Mapping[str, Opcode]:
    """The target's instructions by the assembler's spelling. Of an atomic's two forms, the one without a result."""
    table = opcodes(target)
    text = "\n".join(name for name in table if not name.endswith("_rtn"))
    generic = dict(zip(_respell(text, target).split(), text.split(), strict=True))
    return _LazyOpcodes(generic, lambda name: table[generic[name]])


def _holds(where: str, target: Target) -> bool:
    for condition in where.split(","):
        if condition == "*" or condition in target.features:
            return True
        if condition[0].isdigit():
            first, _, last = condition.replace("+", "-99").partition("-")
            if int(first) <= target.generation <= int(last or first):
                return True
    return False


def _expand(names: str) -> Iterator[str]:
    parts = [part.split(",") for part in names.replace("}", "{").split("{")]
    return map("".join, product(*parts))


@lru_cache(maxsize=64)
def _respellings(target: Target) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(old, re.M), new) for where, old, new in rows.RESPELLINGS if _holds(where, target)]


def _respell(names: str, target: Target) -> str:
    for old, new in _respellings(target):
        names = old.sub(new, names)
    return names


def _opcode(name: str, found: Mapping[str, _Row], target: Target) -> Opcode:
    row = found[name]
    results, sources = row.operands.split("=")
    scalar, memory = row.encoding in rows.SCALAR, row.encoding in rows.MEMORY
    defs = tuple(_slot(word, "s" if scalar else "v", name, memory) for word in results.split())
    uses = tuple(_slot(word, "ssrc" if scalar else "v" if memory else "src", name, memory) for word in sources.split())
    words = set(row.traits.split())
    reads = {word[1:] for word in words if word[0] == "<"}
    if row.encoding == "ds" and target.generation < 9 and not re.search("swizzle|permute", name):
        reads.add("m0")
    traits = {word for word in words if word[0] not in "<>"} - {"commutes"}
    if name == "v_interp_p1_f32" and "ldsbankcount16" in target.features:
        traits.add("early_clobber")  # it takes two passes, and reads its source in both
    if row.encoding.startswith("vop"):
        traits = _vector_traits(name, row.encoding, defs, uses, traits, target)
    return Opcode(
        name=_respell(name, target),
        encoding=row.encoding,
        defs=defs,
        uses=uses,
        reads=frozenset(reads),
        writes=frozenset(word[1:] for word in words if word[0] == ">"),
        traits=frozenset(traits),
        commuted=name if "commutes" in words else _mirrored(name, row.encoding, found),
        generic=name,
    )


def _slot(word: str, usual_kind: str, name: str, memory: bool) -> Slot:
    if word in ("mask", "imm", "label", "name"):
        return Slot(word, "b32", 0 if word == "mask" else 1)
    kind, _, type_ = word.rstrip("?").rpartition(":")
    if type_ in ("T", "D"):
        type_ = re.findall(r"_([biuf]\d+)", name)[-1 if type_ == "T" else -2]
        type_ = type_ if type_[0] == "f" and not memory else f"b{max(int(type_[1:]), 32 if memory else 16)}"
    elif type_[0] == "N":
        count = re.search(r"x(\d+)|format_(\w+)|$", name)
        assert count
        type_ = f"b{32 * len(type_) * int(count[1] or len(count[2] or 'x'))}"
    size = VARIABLE if type_ == "any" else 1 if type_.startswith("v2") else max(1, int(type_[1:]) // 32)
    return Slot(kind or usual_kind, type_, size, word.endswith("?"))


def _vector_traits(
    name: str, encoding: str, defs: tuple[Slot, ...], uses: tuple[Slot, ...], traits: set[str], target: Target
) -> set[str]:
    generation = target.generation
    result = defs[0].type if defs else ""
    if generation < 8:
        traits.discard("clamp")
    if generation < 9:
        traits.discard("op_sel")
    if "vopd" not in target.features:
        traits.discard("vopd")
    elif name in ("v_fmamk_f32", "v_fmaak_f32"):
        traits.add("vopd")
    if result in _FLOAT_TYPES and "short_only" not in traits and not name.startswith("v_div_scale"):
        traits.add("clamp")
        if encoding != "vop3p" and result != "v2f16" and "op_sel" not in traits:
            traits.add("omod")
    if encoding == "vop3p" and result != "b32":
        traits.add("op_sel")
    short = encoding in ("vop1", "vop2", "vopc")
    plain = uses and all(slot.size <= 1 for slot in defs + uses) and not name.startswith("v_movrel")
    if short and plain and "sdwa" in target.features and "short_only" not in traits:
        if "tied" not in traits or generation == 8:
            traits.add("sdwa")
        traits -= {"sdwa"} if name == "v_cvt_pkrtz_f16_f32" else set()
    if result in ("f16", "b16") and (generation < 9 or (generation == 9 and short and name not in _KEEP_HIGH_ON_GFX9)):
        traits.add("zeroes_high")
    if result == "b64" and len(defs) == 2 and "mad-intra-fwd-bug" in target.features:
        traits.add("early_clobber")
    return traits


def _mirrored(name: str, encoding: str, found: Mapping[str, _Row]) -> str | None:
    """The opcode that does the same with its first two sources swapped."""
    words = name.split("_")
    comparing = words[1] in ("cmp", "cmpx") if len(words) > 2 else False
    if comparing and words[2] != "class":
        words[2] = _MIRRORED.get(words[2], words[2])
    elif encoding.startswith("vop") and words[1] in _MIRRORED:
        words[1] = _MIRRORED[words[1]]
    else:
        return None
    return mirrored if (mirrored := "_".join(words)) in found else None
