"""What each family's caches need for the memory model. A policy is modifiers as assembly writes them."""

from functools import lru_cache
from typing import NamedTuple

from wavecc.isa.processors import Target

# How far an access must be seen. A work-group may be split over compute units, each with its own first-level cache.
WAVE, WORKGROUP, SPLIT_WORKGROUP, AGENT, SYSTEM = range(5)

Policy = tuple[str, ...]


class Caches(NamedTuple):
    """The first five have a column for each scope from WORKGROUP on. The defaults are GFX6's."""

    load: str = " | glc | glc | glc"
    store: str = " | | |"
    atomic: str = " | | |"
    release: str = " | | |"  # instructions, before the wait
    acquire: str = " | buffer_wbinvl1 | buffer_wbinvl1 | buffer_wbinvl1"  # instructions, after the wait
    volatile: str = "glc |"  # of a load, and of a store
    nontemporal: str = "glc slc | glc slc"
    returning: str = "glc"  # an atomic that gives its result
    bits: str = "glc slc"  # the meaning of each bit of an intrinsic's policy, lowest first


_SC = "sc0 | sc0 | sc1 | sc0 sc1"
_SCOPED = " | scope:SCOPE_SE | scope:SCOPE_DEV | scope:SCOPE_SYS"
_VOLATILE_LINES = " | buffer_wbinvl1_vol | buffer_wbinvl1_vol | {}buffer_wbinvl1_vol"
_FAMILIES = (
    ("7-9&!graphics", {"acquire": _VOLATILE_LINES.format("")}),
    ("gfx90a-insts", {"release": " | | | buffer_wbl2", "acquire": _VOLATILE_LINES.format("buffer_invl2, ")}),
    ("gfx940-insts", {"load": _SC, "store": _SC, "atomic": " | | | sc1", "returning": "sc0", "bits": "sc0 nt - - sc1"}),
    ("gfx940-insts", {"volatile": "sc0 sc1 | sc0 sc1", "nontemporal": "nt | nt"}),
    ("gfx940-insts", {"release": " | | buffer_wbl2 sc1 | buffer_wbl2 sc0 sc1"}),
    ("gfx940-insts", {"acquire": " | buffer_inv sc0 | buffer_inv sc1 | buffer_inv sc0 sc1"}),
    ("10-11", {"acquire": " | buffer_gl0_inv | buffer_gl1_inv, buffer_gl0_inv | buffer_gl1_inv, buffer_gl0_inv"}),
    ("10", {"load": " | glc | glc dlc | glc dlc", "volatile": "glc dlc |", "nontemporal": "slc | glc slc"}),
    ("11", {"volatile": "glc dlc | dlc", "nontemporal": "slc dlc | glc slc dlc"}),
    ("10-11", {"bits": "glc slc dlc"}),
    ("12", {"load": _SCOPED, "store": _SCOPED, "atomic": _SCOPED, "returning": "th:TH_ATOMIC_RETURN", "bits": ""}),
    ("12", {"release": " | | | global_wb scope:SCOPE_SYS", "acquire": _SCOPED.replace("scope:", "global_inv scope:")}),
    ("12", {"volatile": "scope:SCOPE_SYS | scope:SCOPE_SYS", "nontemporal": "th:TH_LOAD_NT | th:TH_STORE_NT"}),
)
_HINTS = {"LOAD": "RT NT HT LU NT_RT RT_NT NT_HT RT", "STORE": "RT NT HT WB NT_RT RT_NT NT_HT NT_WB"}


@lru_cache(maxsize=64)
def caches(target: Target) -> Caches:
    return Caches(**{name: text for where, row in _FAMILIES if target.matches(where) for name, text in row.items()})


def at_scope(row: str, scope: int) -> str:
    return row.split("|")[scope - WORKGROUP].strip() if scope > WAVE else ""


def unordered_policy(row: str, is_store: bool) -> Policy:
    return tuple(row.split("|")[is_store].split())


def decode_policy(bits: int, access: str, target: Target) -> Policy:
    """The policy in an intrinsic's operand. `access` is LOAD, STORE or ATOMIC, which takes only its scope from it."""
    if names := caches(target).bits.split():
        unwanted = ("-", caches(target).returning, "dlc") if access == "ATOMIC" else ("-",)
        return tuple(name for bit, name in enumerate(names) if bits >> bit & 1 and name not in unwanted)
    hint, scope = bits & 7, ("CU", "SE", "DEV", "SYS")[bits >> 3 & 3]
    name = "RT" if access not in _HINTS else "BYPASS" if (hint, scope) == (3, "SYS") else _HINTS[access].split()[hint]
    return (f"th:TH_{access}_{name}",) * (name != "RT") + (f"scope:SCOPE_{scope}",) * (scope != "CU")


def policy_modifiers(policy: Policy) -> dict[str, bool | int | str]:
    return {name: value or True for name, _, value in (word.partition(":") for word in policy)}
