"""The left side of a rule, as a tree."""

import ast
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple


class Variable(NamedTuple):
    """`x` or `x[16]`: any value. A repeated name means the same value, and `_` binds nothing."""

    name: str
    width: int | None = None


class Constant(NamedTuple):
    """`C`, or any capitalized name: a constant."""

    name: str


class Literal(NamedTuple):
    """`-1`, `0.5`, or a name that the dialect reserves, such as `undef`."""

    value: int | float | str
    spelling: str  # keeps 0, 0.0 and -0.0 apart


class Operation(NamedTuple):
    """`add(x, y)`, `add.nsw[32](x, y)`, `(sum := add(x, y))`, or `concat(...)` for any operands."""

    op: str
    args: "tuple[Pattern, ...] | None"
    flags: frozenset[str] = frozenset()
    width: int | None = None
    name: str | None = None


Pattern = Variable | Constant | Literal | Operation


def split_callee(callee: ast.expr) -> tuple[str, frozenset[str], ast.expr | None]:
    """The opcode, flags and width in `op.flag.flag[width]`."""
    width = None
    if isinstance(callee, ast.Subscript):
        width, callee = callee.slice, callee.value
    op, *flags = ast.unparse(callee).split(".")
    # Python reserves `and` and `or`, so the parser sees them with an underscore.
    return op.removesuffix("_"), frozenset(flags), width


def read_pattern(tree: ast.expr, reserved: frozenset[str]) -> Pattern:
    match tree:
        case ast.NamedExpr(ast.Name(name), ast.Call() as call):
            return read_operation(call, reserved)._replace(name=name)
        case ast.Call():
            return read_operation(tree, reserved)
        case ast.Name(name) if name in reserved:
            return Literal(name, name)
        case ast.Name(name):
            return Constant(name) if name[0].isupper() else Variable(name)
        case ast.Subscript(ast.Name(name), width):
            return Variable(name, ast.literal_eval(width))
    return Literal(ast.literal_eval(tree), ast.unparse(tree))


def read_operation(call: ast.Call, reserved: frozenset[str]) -> Operation:
    op, flags, width = split_callee(call.func)
    match call.args:
        case [ast.Constant(value)] if value is Ellipsis:
            args = None
        case _:
            args = tuple(read_pattern(arg, reserved) for arg in call.args)
    return Operation(op, args, flags, ast.literal_eval(width) if width else None)


def commuted_forms(pattern: Operation, commuted: Mapping[str, str]) -> Iterator[Operation]:
    """The pattern as written, then with the first two operands of its commutable operations swapped."""
    if pattern.args is None:
        yield pattern
        return
    choices = [list(commuted_forms(arg, commuted)) if isinstance(arg, Operation) else [arg] for arg in pattern.args]
    for args in product(*choices):
        yield pattern._replace(args=args)
        if pattern.op in commuted:
            yield pattern._replace(op=commuted[pattern.op], args=(args[1], args[0], *args[2:]))
