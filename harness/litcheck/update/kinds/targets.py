"""For each target, which part of a function's assembly is checked and what in it is loosened."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from litcheck.update.options import Format

# The regexes that the functions below write, as opposed to those that an author put in.
LOOSENED_BY_TARGET = re.compile(r"\{\{\.\*#\+\}\}|\}\}\(%|LCPI\[|\[l\|q\]")


def _as_is(body: str, _form: Format) -> str:
    return body


def _loosen_x86(body: str, form: Format) -> str:
    """Hide what changes with unrelated code: shuffle masks, stack offsets and constant pool numbers."""
    no_load = r"(?!.*mem)" if form.no_x86_scrub_mem_shuffle else ""
    shuffle = rf"^( *\w+) [^#\n]+#+ (?=(?:[xyz]mm\d+|mem)(?: \{{%k\d+\}}(?: \{{z\}})?)? = {no_load})"
    rules = [
        (True, shuffle, r"\1 {{.*#+}} "),
        (True, r"-?\d+\(%([er])[sb]p\)(?=.*(?:Spill|Reload)$)", r"{{[-0-9]+}}(%\1{{[sb]}}p)"),
        (form.x86_scrub_sp, r"\d+(?=\(%[er]sp\))", "{{[0-9]+}}"),
        (form.x86_scrub_rip, r"[.\w]+(?=\(%rip\))", "{{.*}}"),
        (True, r"\.?LCPI\d+_\d+", r"{{\\.?LCPI[0-9]+_[0-9]+}}"),
    ]
    for applies, regex, replacement in rules:
        if applies:
            body = re.sub(regex, replacement, body, flags=re.M)
    return body


def _x86_in_either_mode(body: str) -> str:
    return re.sub(r"\bret[lq]\b", "ret{{[l|q]}}", body)


def _loosen_powerpc(body: str, _form: Format) -> str:
    body = re.sub(r"# (?:=>This Inner Loop Header|in Loop):.*", "#", body)
    return re.sub(r"(?<=\S) *#$", "", body, flags=re.M)


_FUNC_END = r"[ \t]*(?:\.L|\$|\$L__)func_end\d+:"
_END_COMMENT = r"[ \t]*\S+ -- End function"
_CFI_START = r"[ \t]*\.cfi_startproc\n"
_LOCAL_ALIAS = r"(?:.*\$local[:,].*\n)*"
_UP_TO_FIRST_BLOCK = r"(?:.*\n)*?(?=##? .*:)"


@dataclass(frozen=True)
class Target:
    """`triple` matches the start of a triple, `preamble` what follows the label, `end` the line after the body."""

    triple: str
    preamble: str = ""
    end: str = _FUNC_END
    loosen: Callable[[str, Format], str] = _as_is
    # Applied only when that lets RUN lines share their checks.
    loosen_to_share: Callable[[str], str] = str
    label_suffix: str = ":"
    # The names of functions that LLVM's script can check.
    plain_name: str = r".+"


_APPLE = r"[^-]*-(?:apple|.*(?:darwin|macho|ios))"

TARGETS = (
    Target(
        r"x86|i[3-6]86|amd64",
        preamble=_UP_TO_FIRST_BLOCK,
        end=rf"[ \t]*(?:\S+:\s+\.size|\.(?:cfi_endproc|globl|comm|section|subsection))|{_END_COMMENT}",
        loosen=_loosen_x86,
        loosen_to_share=_x86_in_either_mode,
    ),
    Target(rf"(?:aarch64|arm|thumb){_APPLE}", preamble=_CFI_START, end=rf"[ \t]*\.cfi_endproc|{_END_COMMENT}"),
    Target(r"aarch64|arm64", preamble=_CFI_START, end=f"{_FUNC_END}|{_END_COMMENT}"),
    Target(r"arm|thumb", preamble=r"(?:.*\n)*?[ \t]*\.fnstart\n", end=f"{_FUNC_END}|{_END_COMMENT}"),
    Target(r"amdgcn|r600", end=rf"{_FUNC_END}|[ \t]*\.section"),
    Target(r"avr|hexagon|msp430|sparc"),
    Target(r"bpf", preamble=f"{_LOCAL_ALIAS}(?:{_CFI_START})?"),
    Target(r"lanai|s390x|systemz", preamble=_CFI_START),
    Target(r"m68k", preamble=_LOCAL_ALIAS),
    Target(r"csky|loongarch|riscv", preamble=_UP_TO_FIRST_BLOCK),
    Target(r"ve\b", preamble=_UP_TO_FIRST_BLOCK, plain_name=r"[\w.-]+"),
    Target(r"xtensa", preamble=_LOCAL_ALIAS),
    Target(
        r"mips",
        preamble=r"(?:.*\n)*?(?:[ \t]+\.(?:frame|f?mask|set)\b.*\n)+",
        end=rf"(?:[ \t]+\.(?:set|end)\b.*\n)*{_FUNC_END}",
    ),
    Target(
        r"ppc|powerpc",
        preamble=r"(?:[^#\n]*\n)*",
        end=rf"(?:[ \t]*\.(?:long|quad|v?byte)\s.*\n)*(?:{_FUNC_END}|L\.\.(?!BB|tmp|C\d|JTI|func_begin)\S+\d:)",
        loosen=_loosen_powerpc,
    ),
    Target(r"nvptx", preamble=r"(?:.*\n)*?(?=\{)", end=_END_COMMENT, label_suffix="("),
    Target(r"wasm", end=rf"{_FUNC_END}|[ \t]*end_function"),
)


def target_for(triple: str) -> Target | None:
    return next((target for target in TARGETS if re.match(target.triple, triple)), None)
