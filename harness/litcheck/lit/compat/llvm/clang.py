"""What `use_clang` defines and forbids."""

import re
from collections.abc import Iterator

# Variables that change where clang looks for things, or what libclang prints.
MISLEADING_VARIABLES = """
    CINDEXTEST_PREAMBLE_FILE COMPILER_PATH CPATH CPLUS_INCLUDE_PATH C_INCLUDE_PATH LIBCLANG_BGPRIO_EDIT
    LIBCLANG_BGPRIO_INDEX LIBCLANG_CODE_COMPLETION_LOGGING LIBCLANG_LOGGING LIBCLANG_NOTHREADS LIBCLANG_OBJTRACKING
    LIBCLANG_RESOURCE_USAGE LIBCLANG_TIMING LIBRARY_PATH OBJCPLUS_INCLUDE_PATH OBJC_INCLUDE_PATH RC_DEBUG_OPTIONS
"""
_DRIVER_MODES = {"%clang_cpp": "cpp", "%clang_cl": "cl", "%clang_dxc": "dxc", "%clangxx": "g++"}
_STANDARDS = {"98": "98", "11": "11", "14": "14", "17": "17", "20": "20", "23": "2b"}  # and how -std spells each
_STANDARD_RANGES = ("98-14", "98-", "11-14", "11-", "14-", "17-20", "17-", "20-", "23-")  # the longer spelling first
_BARE_NAMES = {"clang": "%clang", "clang++": "%clangxx", "clang-cc": "%clang_cc1", "clang-cl": "%clang_cl"}
_TRIPLE = re.compile(r"(\w+)-(\w+)-(\w+)")


def invocations(headers: str) -> dict[str, list[str]]:
    """The arguments that each substitution gives clang."""
    front_end = ["-cc1", "-internal-isystem", headers, "-nostdsysteminc"]
    return {
        "%clang": [],
        "%clang_analyze_cc1": [*front_end, "-analyze", "-setup-static-analyzer"],
        "%clang_cc1": front_end,
        **{key: [f"--driver-mode={mode}"] for key, mode in _DRIVER_MODES.items()},
    }


def standard_substitutions(steps_back: int) -> Iterator[tuple[str, str]]:
    """`%std_cxx11-14` and its kin: the newest standard of the range, or that many before it, going round."""
    years = list(_STANDARDS)
    for span in _STANDARD_RANGES:
        first, last = span.split("-")
        choices = years[years.index(first) : years.index(last or years[-1]) + 1]
        yield f"%std_cxx{span}", f"-std=c++{_STANDARDS[choices[-1 - steps_back % len(choices)]]}"


def forbidden_spellings() -> Iterator[tuple[str, str]]:
    """Each turns a command that would run some other clang into one that fails and says why."""
    for name, substitution in _BARE_NAMES.items():
        yield f" {re.escape(name)} ", f"\"*** Do not use '{name}' in tests, use '{substitution}'. ***\""
    for mode in ("cc1", "cpp", "cl"):
        yield f" %clang-{mode} ", f"\"*** invalid substitution, use '%clang_{mode}'. ***\""


def itanium_abi_triple(triple: str) -> str:
    architecture, vendor, system = _parts(triple)
    return f"{architecture}-{vendor}-{system}-gnu" if system.lower() == "windows" else triple


def ms_abi_triple(triple: str) -> str:
    architecture, vendor, system = map(str.lower, _parts(triple))
    if system == "windows" and triple.endswith("-msvc"):
        return triple
    is_x86 = re.match(r"x86|amd64$|i\d86", architecture)
    return f"{architecture}-{vendor}-windows-msvc" if is_x86 else "i686-pc-windows-msvc"


def with_four_parts(triple: str) -> str:
    return triple if triple.count("-") > 2 else f"{triple}-unknown"


def _parts(triple: str) -> tuple[str, ...]:
    if not (match := _TRIPLE.match(triple)):
        raise ValueError(f"'{triple}' is not a triple of architecture, vendor and system")
    return match.groups()
