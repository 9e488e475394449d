"""`llc` as the LLVM inside the llvmlite wheel. Its options are process-wide, so each call needs a fresh process."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

TOOLS = {"llc": "litcheck.toolchains.llvmlite:llc"}

# Flags that llc itself turns into function attributes. The library does not know them.
_BOOLEAN_ATTRIBUTES = {
    "enable-no-infs-fp-math": "no-infs-fp-math",
    "enable-no-nans-fp-math": "no-nans-fp-math",
    "enable-no-signed-zeros-fp-math": "no-signed-zeros-fp-math",
    "enable-no-trapping-fp-math": "no-trapping-math",
    "disable-tail-calls": "disable-tail-calls",
}
_DENORMAL_MODES = ("ieee", "preserve-sign", "positive-zero", "dynamic")
_CHOICES = {
    "O": ("0", "1", "2", "3"),
    "filetype": ("asm", "obj", "null"),
    "relocation-model": ("static", "pic", "dynamic-no-pic"),
    "code-model": ("small", "kernel", "medium", "large"),
    "frame-pointer": ("all", "non-leaf", "none"),
    "denormal-fp-math": _DENORMAL_MODES,
    "denormal-fp-math-f32": _DENORMAL_MODES,
    "fp-contract": ("on",),
}
_VALUED = ("o", "mtriple", "march", "mcpu", "mattr", "target-abi", *_CHOICES)
_TRUTH = {"": True, "1": True, "true": True, "0": False, "false": False}
_ARCHITECTURES = {"x86-64": "x86_64", "x86": "i386"}
_TARGET_LINE = re.compile(r'^[ \t]*target\s+(triple|datalayout)\s*=\s*"([^"]*)"', re.M)
_UP_TO_ATTRIBUTES = (
    r'(?m)^(?:define|declare) [^@\n]*@(?:"[^"]*"|[^(]+)(\((?:[^()"]++|"[^"]*"|(?1))*\))'
    r"(?: (?:local_)?unnamed_addr)?(?: addrspace\(\d+\))?"
)


class LlcError(Exception):
    pass


@dataclass
class _Request:
    input: str = "-"
    values: dict[str, str] = field(default_factory=dict)
    features: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    is_verbose: bool = True


def warm_up() -> ModuleType:
    """Load LLVM. The runner calls this once, before it forks."""
    try:
        from llvmlite import binding
    except ImportError:
        raise LlcError("this toolchain needs llvmlite: pip install 'litcheck[compiler]'") from None
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    llvm: ModuleType = binding
    return llvm


def llc(argv: list[str]) -> int:
    try:
        llvm = warm_up()
        request = _read_flags(llvm, iter(argv))
        source = sys.stdin.buffer.read() if request.input == "-" else Path(request.input).read_bytes()
        _write(request, _compile(llvm, request, source.decode(errors="replace")))
    except (LlcError, RuntimeError, OSError) as error:
        print(f"llc: error: {str(error).strip()}", file=sys.stderr)
        return 1
    return 0


def _read_flags(llvm: ModuleType, words: Iterator[str]) -> _Request:
    request = _Request()
    for word in words:
        name, equals, value = re.sub(r"^O(?=\d$)", "O=", word.lstrip("-")).partition("=")
        if word == "-" or not word.startswith("-"):
            if request.input != "-":
                raise LlcError(f"more than one input file: '{request.input}' and '{word}'")
            request.input = word
        elif name in _VALUED:
            _set_value(request, name, value if equals else next(words, ""))
        elif name in _BOOLEAN_ATTRIBUTES:
            request.attributes[_BOOLEAN_ATTRIBUTES[name]] = "true" if _truth(name, value) else "false"
        elif name == "asm-verbose":
            request.is_verbose = _truth(name, value)
        else:
            _pass_to_library(llvm, name, equals + value, words)
    return request


def _truth(name: str, value: str) -> bool:
    if value.lower() not in _TRUTH:
        raise LlcError(f"-{name} takes true or false, not '{value}'")
    return _TRUTH[value.lower()]


def _set_value(request: _Request, name: str, value: str) -> None:
    if value not in _CHOICES.get(name, (value,)):
        raise LlcError(f"the llvmlite toolchain does not support -{name}={value}, only {', '.join(_CHOICES[name])}")
    request.values[name] = value
    if name == "mattr":
        request.features += [item if item[0] in "+-" else f"+{item}" for item in value.split(",") if item]
    elif name.startswith("denormal"):
        request.attributes[name] = f"{value},{value}"
    elif name == "frame-pointer":
        request.attributes[name] = value


def _pass_to_library(llvm: ModuleType, name: str, assignment: str, words: Iterator[str]) -> None:
    """The library ignores unknown flags in silence, but complains when a known one lacks a value or has a bad one."""
    needs_value = bool(_complaint(llvm, f"-{name}"))
    if not needs_value and not _complaint(llvm, f"-{name}=?"):
        raise LlcError(f"the llvmlite toolchain does not support -{name}")
    if needs_value and not assignment:
        assignment = "=" + next(words, "")
    if complaint := _complaint(llvm, f"-{name}{assignment}"):
        raise LlcError(complaint.lstrip(": "))


def _complaint(llvm: ModuleType, flag: str) -> str:
    """Set a flag, and return what LLVM printed about it."""
    stderr = os.dup(2)
    with tempfile.TemporaryFile("w+") as captured:
        os.dup2(captured.fileno(), 2)
        llvm.set_option("", flag)
        os.dup2(stderr, 2)
        os.close(stderr)
        captured.seek(0)
        return captured.read()


def _triple(llvm: ModuleType, request: _Request, source: str) -> str:
    in_source = dict(_TARGET_LINE.findall(source)).get("triple")
    parts = (request.values.get("mtriple") or in_source or llvm.get_default_triple()).split("-")
    if march := request.values.get("march"):
        parts[0] = _ARCHITECTURES.get(march, march)
    # LLVM reads the parts by position, and llc supplies a vendor that was left out.
    if len(parts) > 1 and re.match(r"linux|windows|darwin|amdhsa|amdpal|mesa3d|none", parts[1]):
        parts.insert(1, "unknown")
    return "-".join(part or "unknown" for part in parts)


def _compile(llvm: ModuleType, request: _Request, source: str) -> bytes:
    values = request.values
    if request.input.endswith((".mir", ".bc")):
        raise LlcError(f"the llvmlite toolchain reads only textual IR, not '{request.input}'")
    triple = _triple(llvm, request, source)
    machine = llvm.Target.from_triple(triple).create_target_machine(
        cpu=values.get("mcpu", ""),
        features=",".join(request.features),
        opt=int(values.get("O", 2)),
        reloc=values.get("relocation-model", "default").replace("-", ""),
        codemodel=values.get("code-model", "default"),
        abiname=values.get("target-abi", ""),
    )
    machine.set_asm_verbosity(request.is_verbose)
    # The parser takes default alignments from the layout, so the target's must be there from the start.
    name = "<stdin>" if request.input == "-" else re.sub(r'["\\]', "_", request.input)
    header = f'source_filename = "{name}" target triple = "{triple}" target datalayout = "{machine.target_data}" '
    module = llvm.parse_assembly(header + _TARGET_LINE.sub("", source))
    module.verify()
    if request.attributes or (request.features and '"target-features"' in source):
        module = llvm.parse_assembly(_with_attributes(str(module), request), llvm.create_context())
    if values.get("filetype") == "obj":
        return bytes(machine.emit_object(module))
    assembly: str = machine.emit_assembly(module)
    return b"" if values.get("filetype") == "null" else assembly.encode()


def _with_attributes(module: str, request: _Request) -> str:
    """As in llc, a function's own attributes win over flags, except that -mattr adds to its features."""
    import regex

    added = "".join(f' "{name}"="{value}"' for name, value in request.attributes.items())
    features = "".join(f",{feature}" for feature in request.features)
    module = regex.sub(_UP_TO_ATTRIBUTES, lambda header: header[0] + added, module)
    return re.sub(r'"target-features"="[^"]+', lambda attribute: attribute[0] + features, module)


def _write(request: _Request, output: bytes) -> None:
    destination = request.values.get("o", "")
    if not destination and request.input != "-" and output:
        suffix = ".o" if request.values.get("filetype") == "obj" else ".s"
        destination = request.input.removesuffix(".ll") + suffix
    if destination in ("", "-"):
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()
    else:
        Path(destination).write_bytes(output)
