"""LLVM's parser and verifier, through llvmlite: they report errors, upgrade old IR and print the canonical text."""

import re
import sys
from itertools import accumulate
from typing import Any

from wavecc.errors import CompileError

MAX_NESTING = 100
_TARGET_LINE = r'(?<![^\r\n])[ \t]*target[ \t]+{}[ \t]*=[ \t]*"([^"]*)"'
_DEBUG_VERSION = r'(!"Debug Info Version",\s*i32\s+){}\b'
_BITCODE_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")  # plain, and in the wrapper that Apple's targets use
_PRINT_BITCODE = "import sys, llvmlite.binding as llvm; print(llvm.parse_bitcode(sys.stdin.buffer.read()))"
# tinygrad prints allocas with no address space, and leaves them to an optimizer that does not verify its input.
_FLAT_ALLOCA = r"(?m)^([ \t]*)%([A-Za-z_][\w.]*) = (alloca (?:(?!addrspace\(\d+\)\s*$)[^;!\r\n])*)(?=\r?$)"
_PRIVATE_ALLOCA = r"\1%\2.private = \3, addrspace(5) %\2 = addrspacecast ptr addrspace(5) %\2.private to ptr"


def canonical_text(source: str | bytes, name: str, triple: str = "", layout: str = "") -> str:
    """What `opt -S` prints for the source. `triple` and `layout` override the module's own."""
    if isinstance(source, bytes):
        source = _bitcode_text(source, name) if source.startswith(_BITCODE_MAGIC) else _source_text(source)
    _check_nesting(source, name)
    triple = triple or _target_line(source, "triple")
    # The layout must be there while parsing, since it gives the alignments that the text leaves out.
    layout = layout or _target_line(source, "datalayout") or _layout_of(triple)
    text = _with_layout(source, layout)
    read = _verified_with_debug_info if re.search(_DEBUG_VERSION.format(3), text) else _verified
    return read(text, source, name, triple)


def _verified_with_debug_info(text: str, source: str, name: str, triple: str) -> str:
    """On current debug info the parser would run the verifier itself, and abort the process if that failed."""
    import llvmlite.binding as llvm

    llvm.set_option("wavecc", "-disable-auto-upgrade-debug-info=true")
    try:
        return _verified(text, source, name, triple)
    except CompileError:
        pass
    finally:
        llvm.set_option("wavecc", "-disable-auto-upgrade-debug-info=false")
    # The fault may be in the debug info alone, which opt drops. Calling it outdated has the same effect.
    stripped = _verified(re.sub(_DEBUG_VERSION.format(3), r"\g<1>0", text), source, name, triple)
    return re.sub(_DEBUG_VERSION.format(0), r"\g<1>3", stripped)


def _verified(text: str, source: str, name: str, triple: str) -> str:
    import llvmlite.binding as llvm

    with llvm.create_context() as context, _parse(text, source, name, context) as module:
        if triple:
            module.triple = triple
        try:
            module.verify()
        except RuntimeError as error:
            report = str(error).rstrip()
            if "alloca on amdgpu" in report and (moved := re.sub(_FLAT_ALLOCA, _PRIVATE_ALLOCA, text)) != text:
                return _verified(moved, source, name, triple)
            raise CompileError(f"{name}:{_line_of(report, source)}: error: input module is broken: {report}") from None
        if not (printed := str(module)).endswith("\n"):  # LLVM prints such a name raw, and llvmlite stops there
            raise CompileError(f"{name}: error: the name of an attribute has a NUL, which wavecc cannot read")
        return printed


def bitcode(text: str) -> bytes:
    import llvmlite.binding as llvm

    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        return bytes(module.as_bitcode())


def _source_text(data: bytes) -> str:
    """NULs and bytes that are not UTF-8 become escapes, which mean the same in a string and nothing in a comment."""
    text = data.decode("utf-8-sig", "surrogateescape")
    return re.sub("[\0\udc80-\udcff]", lambda match: f"\\{ord(match[0]) & 0xFF:02X}", text)


def _bitcode_text(data: bytes, name: str) -> str:
    """LLVM's bitcode reader may abort or crash on damaged input, so it gets a process of its own."""
    import subprocess

    reader = subprocess.run([sys.executable, "-P", "-c", _PRINT_BITCODE], input=data, capture_output=True)
    if reader.returncode:
        reason = reader.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "its reader crashed"
        raise CompileError(f"{name}: error: LLVM cannot read this bitcode: {reason}")
    return reader.stdout.decode()


def _check_nesting(source: str, name: str) -> None:
    """Both LLVM's parser and ours recurse on brackets."""
    brackets = re.sub(r'"[^"]*"|;[^\r\n]*|[^][(){}<>";\n]+', "", source)
    steps = dict.fromkeys("([{<", 1) | dict.fromkeys(")]}>", -1) | {"\n": 0, '"': 0}
    depths = list(accumulate(map(steps.__getitem__, brackets)))
    if MAX_NESTING + 1 in depths:
        line = brackets.count("\n", 0, depths.index(MAX_NESTING + 1)) + 1
        raise CompileError(f"{name}:{line}: error: brackets nest more than {MAX_NESTING} deep")


def _target_line(source: str, key: str) -> str:
    match = re.search(_TARGET_LINE.format(key), source) if key in source else None
    return match[1] if match else ""


def _layout_of(triple: str) -> str:
    import llvmlite.binding as llvm

    if not triple:
        return ""
    llvm.initialize_all_targets()
    try:
        return str(
            llvm.Target.from_triple(re.sub(r"^amdgpu[\w.]*", "amdgcn", triple)).create_target_machine().target_data
        )
    except RuntimeError:  # like opt, carry on with the default layout
        return ""


def _with_layout(source: str, layout: str) -> str:
    """The source with this layout, and with every line where it was."""
    if not layout or _target_line(source, "datalayout") == layout:
        return source
    return f'target datalayout = "{layout}" ' + re.sub(_TARGET_LINE.format("datalayout"), "", source)


def _parse(text: str, original: str, name: str, context: Any) -> Any:
    import llvmlite.binding as llvm

    try:
        return llvm.parse_assembly(text, context)
    except RuntimeError as error:
        message = str(error).partition("\n")[2].rstrip()
    from wavecc.ir.newer_syntax import respelled

    if (older := respelled(text)) != text:
        return _parse(older, respelled(original), name, context)
    if text != original and message.startswith("<string>:1:"):
        _parse(original, original, name, context).close()  # quote the first line as the user wrote it
    raise CompileError(message.replace("<string>", name, 1))


def _line_of(report: str, source: str) -> int:
    """The line of the instruction or global that the verifier quotes. It keeps no positions, so this is a search."""
    lines = [" ".join(line.partition(";")[0].split()) for line in source.split("\n")]
    quoted = [" ".join(line.split()) for line in report.split("\n")[1:]]
    clues = [*quoted, *(line.partition(", align")[0] for line in quoted)]
    clues += [match[0] for line in quoted if (match := re.match(r"%\S+ = \w+", line))]
    clues += re.findall(r"@[-\w.$]+", report)
    found = (number for clue in clues if clue for number, line in enumerate(lines, 1) if clue in line)
    return next(found, 1)
