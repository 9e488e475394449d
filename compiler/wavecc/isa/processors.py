"""What a compilation may assume about a processor."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from wavecc.errors import CompileError, UnsupportedError
from wavecc.isa.features import (
    DESCRIPTIONS,
    IMPLIED,
    LIMITS,
    MODES,
    OTHER_INSTRUCTION_SETS,
    OWN,
    PERMISSIONS,
    PROCESSORS,
    Limits,
)
from wavecc.isa.opcode import Opcode

_SWITCHABLE = frozenset(
    " ".join([MODES, PERMISSIONS, DESCRIPTIONS, *(row[-1] for row in (*PROCESSORS, *IMPLIED))]).split()
)
FEATURES = _SWITCHABLE.union(*(names.split() for _, names in OWN))
_INSTRUCTION_SETS = frozenset(
    name for name in _SWITCHABLE if name.endswith(("-insts", "-inst")) or name in OTHER_INSTRUCTION_SETS.split()
)


@dataclass(frozen=True)
class Target:
    triple: str
    cpu: str  # the gfx name, also where another was asked for
    generation: int  # 6 to 12. Only the tables of `isa` test it: all else asks for a feature or a limit
    wave_size: int
    features: frozenset[str]  # those that are on
    disabled: frozenset[str] = frozenset()  # those that were turned off by name: xnack and sramecc have a third state
    switches: str = ""  # as -mattr gave them

    def has(self, feature: str) -> bool:
        assert feature in FEATURES, f"no such feature: {feature}"
        return feature in self.features

    def states(self, mode: str) -> bool:
        """Whether xnack or sramecc is bound to be on or off. Code for neither runs with both."""
        return self.has(f"{mode}-support") and (mode in self.features or mode in self.disabled)

    def matches(self, condition: str) -> bool:
        """Terms are `*`, generations (`9`, `6-9`, `8+`), features, and `graphics` for the triples of PAL and Mesa.

        `!` negates a term, `&` joins terms that must all hold, and `,` separates alternatives.
        """
        return any(all(map(self._holds, terms.split("&"))) for terms in condition.split(","))

    def _holds(self, term: str) -> bool:
        if term[0] == "!":
            return not self._holds(term[1:])
        if term == "graphics":
            return self.os in ("amdpal", "mesa3d")
        if term == "*" or term in FEATURES:
            return term == "*" or term in self.features
        first, _, last = term.replace("+", "-99").partition("-")
        return int(first) <= self.generation <= int(last or first)

    @cached_property
    def limits(self) -> Limits:
        return Limits(**{name: value for where, row in LIMITS if self.matches(where) for name, value in row.items()})

    @property
    def mask_size(self) -> int:
        """The SGPRs that a lane mask takes."""
        return self.wave_size // 32

    @property
    def os(self) -> str:
        """amdhsa, amdpal, mesa3d, or the empty string."""
        return next((name for name in ("amdhsa", "amdpal", "mesa3d") if f"-{name}" in self.triple), "")

    @property
    def sgpr_count(self) -> int:
        return self.limits.sgprs

    @property
    def vgpr_count(self) -> int:
        return 256

    @property
    def lds_size(self) -> int:
        return self.limits.lds_bytes

    @property
    def flat_scratch(self) -> bool:
        """Whether private memory is reached by scratch_* instructions, with stack offsets counted per lane."""
        return self.has("architected-flat-scratch") or {"enable-flat-scratch", "flat-scratch-insts"} <= self.features

    @property
    def may_replay(self) -> bool:
        """Whether a memory instruction may start again after a page fault."""
        return self.has("xnack-support") and "xnack" not in self.disabled

    def constant_bus_limit(self, opcode: Opcode | None = None) -> int:
        """How many different SGPRs and literals a vector instruction may read."""
        return 1 if opcode and "one_scalar" in opcode.traits else self.limits.constant_bus


def processor_names() -> list[str]:
    return [name.partition("=")[0] for _, names, _ in PROCESSORS for name in names.split()]


@lru_cache(maxsize=64)
def _subarchitecture(major: str, minor: str) -> str:
    """amdgpu9.42 is gfx942. With fewer digits it is a family, such as gfx9-4-generic."""
    if len(minor) == 2 or not major:
        return major and f"gfx{major}{minor}"
    return "-".join(filter(None, (f"gfx{major}", minor, "generic")))


@lru_cache(maxsize=64)  # equal targets then are one object, which tables are quicker to find
def make_target(triple: str, cpu: str = "", mattr: str = "") -> Target:
    """The target that llc's -mtriple, -mcpu and -mattr describe."""
    if named := re.match(r"amdgpu(?:(\d+)(?:\.(\w+))?)?(?![^-])", triple):  # LLVM 23's spelling
        cpu, triple = cpu or _subarchitecture(*named.groups("")), f"amdgcn{triple[named.end() :]}"
    if triple.split("-")[0] != "amdgcn":
        raise UnsupportedError(f"unsupported target triple '{triple}': wavecc compiles for amdgcn")
    is_hsa = "-amdhsa" in triple
    name, generation, own = _processor(cpu or ("generic-hsa" if is_hsa else "generic"))
    target = Target(triple, name, generation, 0, frozenset(own), switches=mattr)
    defaults = (("7+" if is_hsa else "8+", "flat-for-global"), ("*", "unaligned-access-mode trap-handler" * is_hsa))
    for where, implied in (*IMPLIED, *OWN, *defaults):
        if target.matches(where):
            target = replace(target, features=target.features.union(implied.split()))
    return _switched(target)


def function_target(target: Target, attributes: Mapping[str, str | None]) -> Target:
    """The target of a function with these attributes. As in llc, the command line's features override its own."""
    cpu = attributes.get("target-cpu") or target.cpu
    # Like llc, pass over the names that other releases and processors have.
    own = [each for each in (attributes.get("target-features") or "").split(",") if each.lstrip("+-") in _SWITCHABLE]
    if not own and cpu == target.cpu:
        return target
    if not cpu.startswith("generic"):
        # Libraries mark functions with instructions that only some processors have, which gives the others none.
        absent = _INSTRUCTION_SETS - make_target(target.triple, cpu).features
        own = [each for each in own if each.removeprefix("+") not in absent]
    return make_target(target.triple, cpu, ",".join([*own, target.switches]))


def _processor(cpu: str) -> tuple[str, int, list[str]]:
    for generation, names, features in PROCESSORS:
        for entry in names.split():
            name, _, canonical = entry.partition("=")
            if name == cpu:
                return canonical or name, generation, features.split()
    known = ", ".join(name for name in processor_names() if name.startswith("gfx"))
    raise CompileError(f"'{cpu}' is not a recognized processor for this target: wavecc knows {known}")


def _switched(target: Target) -> Target:
    features, disabled = set(target.features), set[str]()
    for switch in filter(None, target.switches.split(",")):
        name = switch.lstrip("+-")
        if name not in _SWITCHABLE:
            raise CompileError(f"'{switch}' is not a recognized feature for this target")
        if switch[0] != "-":
            features.add(name)
            disabled.discard(name)
        elif name in DESCRIPTIONS.split():
            raise UnsupportedError(f"the feature '{name}' cannot be turned off")
        else:
            features.discard(name)
            disabled.add(name)
    sizes = [size for size in (32, 64) if f"wavefrontsize{size}" in features] or [32 if target.has("wave32") else 64]
    if 32 in sizes and not target.has("wave32"):
        raise CompileError(f"{target.cpu} does not support wavefrontsize32")
    if len(sizes) > 1:
        raise CompileError("must specify exactly one of wavefrontsize32 and wavefrontsize64")
    features.add(f"wavefrontsize{sizes[0]}")
    return replace(target, wave_size=sizes[0], features=frozenset(features), disabled=frozenset(disabled))
