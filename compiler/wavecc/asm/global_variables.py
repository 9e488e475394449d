"""Global variables and aliases as assembler directives."""

from collections.abc import Iterator, Set

from wavecc.abi.spaces import LOCAL, REGION, null_address
from wavecc.asm.symbols import commented, linkage_lines, section_line, section_name, symbol, visibility_lines
from wavecc.errors import UnsupportedError
from wavecc.ir.constants import Aggregate, Const, Constant, ConstExpr, Poison, Undef, is_zero
from wavecc.ir.layout import DataLayout
from wavecc.ir.module import Global, Module
from wavecc.ir.types import ArrayType, IntType, PointerType, StructType, VectorType, element_type

_DIRECTIVES = {1: "byte", 2: "short", 4: "long", 8: "quad"}
_ARRAYS = {"llvm.global_ctors": "init_array", "llvm.global_dtors": "fini_array"}
_LAST_PRIORITY = 65535


def data_lines(module: Module) -> Iterator[str]:
    written = {section_name(variable) for variable in module.globals.values() if _is_written(variable)}
    for variable in module.globals.values():
        if variable.name in _ARRAYS and variable.initializer:
            yield from _function_array(_ARRAYS[variable.name], variable.initializer, module.layout)
        if variable.name.startswith("llvm.") or variable.type.address_space in (LOCAL, REGION):
            continue
        if variable.initializer is None or "available_externally" in variable.keywords:
            yield from declaration_lines(variable)
        elif variable.is_alias:
            yield from (*linkage_lines(variable), *visibility_lines(variable))
            yield f".set {symbol(variable)}, {_expression(variable.initializer, module.layout)}"
        else:
            yield from _definition(module, variable, variable.initializer, written)


def _function_array(name: str, entries: Constant, layout: DataLayout) -> Iterator[str]:
    """The linker sorts constructors by the priority in the name of their section."""
    for priority, function, *_ in (entry.args for entry in entries.args if entry.args):
        if isinstance(priority, Const) and not _is_blank(function):
            suffix = f".{priority.bits}" * (priority.bits != _LAST_PRIORITY)
            yield from (f'\t.section\t.{name}{suffix},"aw",@{name}', "\t.p2align\t3, 0x0")
            yield f"\t.quad\t{_expression(function, layout)}"


def declaration_lines(value: Global) -> list[str]:
    return visibility_lines(value) + (linkage_lines(value) if "extern_weak" in value.keywords else [])


def _definition(module: Module, variable: Global, initializer: Constant, written: Set[str | None]) -> Iterator[str]:
    """`written` has the named sections that cannot be read-only."""
    layout = module.layout
    name, size = symbol(variable), layout.alloc_size(variable.value_type)
    alignment = _preferred_alignment(variable, size, layout).bit_length() - 1
    first, *rest = *visibility_lines(variable), f"\t.type\t{name},@object"
    yield from (commented(first, f"@{variable.name}"), *rest)
    if "common" in variable.keywords:
        yield f"\t.comm\t{name},{max(size, 1)},{alignment}"
        return
    yield _section(module, variable, initializer, written)
    yield from (*linkage_lines(variable), f"\t.p2align\t{alignment}, 0x0", f"{name}:")
    yield from _contents(initializer, size, layout)
    yield from (f"\t.size\t{name}, {size}", "")


def _preferred_alignment(variable: Global, size: int, layout: DataLayout) -> int:
    """LLVM's optimizer counts on this much where a definition gives none."""
    innermost = variable.value_type
    while isinstance(innermost, ArrayType):
        innermost = innermost.element
    least = 16 if size > 16 else 8 if isinstance(innermost, StructType) else 1
    return variable.align or max(layout.alignment(variable.value_type), least)


def _section(module: Module, variable: Global, initializer: Constant, written: Set[str | None]) -> str:
    if variable.is_constant:
        usual = ".data.rel.ro" if _has_addresses(initializer) else ".rodata"
    else:
        usual = ".bss" if _is_blank(initializer) else ".data"
    name = section_name(variable) or usual
    # The assembler has its own idea of the flags of the standard sections.
    family = name.strip('"').split(".")[:2]
    is_written = family in (["", "bss"], ["", "data"]) or (name in written and family != ["", "rodata"])
    return section_line(
        module, variable, usual, "aw" if is_written else "a", "nobits" if family == ["", "bss"] else "progbits"
    )


def _is_written(variable: Global) -> bool:
    """By the program, or by the loader."""
    return not variable.is_constant or (variable.initializer is not None and _has_addresses(variable.initializer))


def _is_blank(value: Constant) -> bool:
    return is_zero(value) or isinstance(value, Undef | Poison)


def _has_addresses(value: Constant) -> bool:
    return isinstance(value, Global) or any(map(_has_addresses, value.args))


def _contents(value: Constant, size: int, layout: DataLayout) -> Iterator[str]:
    """Directives for exactly `size` bytes: the value, then padding."""
    filled = 0
    if not _is_blank(value):
        filled = layout.store_size(value.type)
        if isinstance(value, Const):
            yield from _number(value.bits, filled)
        elif not isinstance(value, Aggregate):
            if filled not in _DIRECTIVES:
                raise UnsupportedError(f"the initializer {value!r}")
            yield f"\t.{_DIRECTIVES[filled]}\t{_expression(value, layout)}"
        elif isinstance(value.type, VectorType) and isinstance(value.type.element, IntType):
            yield from _packed(value, value.type.element.width, layout)
        else:
            starts = [layout.offset_of(value.type, index) for index in range(len(value.args))]
            for member, start, end in zip(value.args, starts, [*starts[1:], filled], strict=True):
                yield from _contents(member, end - start, layout)
    if size > filled:
        yield f"\t.zero\t{size - filled}"


def _packed(vector: Aggregate, width: int, layout: DataLayout) -> Iterator[str]:
    """A vector's elements lie bit against bit."""
    if width % 8 == 0:
        for member in vector.args:
            yield from _contents(member, width // 8, layout)
    else:
        bits = sum(member.bits << width * i for i, member in enumerate(vector.args) if isinstance(member, Const))
        yield from _number(bits, layout.store_size(vector.type))


def _number(bits: int, size: int) -> Iterator[str]:
    while size:
        step = min(8, 1 << (size.bit_length() - 1))
        bits, low = divmod(bits, 1 << 8 * step)
        size -= step
        yield commented(f"\t.{_DIRECTIVES[step]}\t{low}", hex(low))


def _expression(value: Constant, layout: DataLayout) -> str:
    if isinstance(value, ConstExpr) and value.op in ("add", "sub"):
        left, right = (_expression(arg, layout) for arg in value.args)
        return f"({left}){'+' if value.op == 'add' else '-'}({right})"
    base, offset = _constant_address(value, layout)
    if base is None:
        return str(offset)
    return f"{symbol(base)}{offset:+}" if offset else symbol(base)


def _constant_address(value: Constant, layout: DataLayout) -> tuple[Global | None, int]:
    """An initializer's pointer as a symbol, if it has one, and a byte offset."""
    if isinstance(value, Const):
        return None, value.signed
    if isinstance(value, Global) and value.type.address_space != LOCAL:
        return value, 0
    if isinstance(value, ConstExpr) and value.op in ("getelementptr", "ptrtoint", "inttoptr", "addrspacecast", "trunc"):
        base, offset = _constant_address(value.args[0], layout)
        if value.op == "addrspacecast" and base is None and isinstance(value.type, PointerType):
            return None, offset or null_address(value.type.address_space)
        indexed = value.source_type
        for position, index in enumerate(value.args[1:]):
            if indexed is None or not isinstance(index, Const):
                raise UnsupportedError(f"the initializer {value!r}")
            if position == 0:
                offset += index.signed * layout.alloc_size(indexed)
            else:
                offset += layout.offset_of(indexed, index.signed)
                indexed = element_type(indexed, index.signed)
        return base, offset
    raise UnsupportedError(f"the initializer {value!r}")
