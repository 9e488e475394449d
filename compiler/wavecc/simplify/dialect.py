"""What the rule language means for LLVM IR."""

import ast
import re
from collections.abc import Iterator, Mapping
from types import MappingProxyType

from wavecc.analysis.domains import float_classes as fc
from wavecc.analysis.domains.predicates import EXTREMUM_ORDER, SWAPPED
from wavecc.analysis.pattern_match import constant_bits, constant_elements, is_number
from wavecc.ir import float_bits
from wavecc.ir.constants import Const, Constant, Poison, Undef, aggregate, integer, splat
from wavecc.ir.types import FloatType, IntType, Type, element_type
from wavecc.ir.values import Value
from wavecc.rewrite.dialect import Dialect
from wavecc.rewrite.patterns import Literal, Operation, Pattern, read_pattern
from wavecc.rewrite.rules import Rule, RuleError
from wavecc.simplify import guards

COMMUTATIVE = frozenset(
    {"add", "mul", "and", "or", "xor", "fadd", "fmul", "uadd_sat", "sadd_sat", *EXTREMUM_ORDER}
    | {f"{op}_with_overflow" for op in ("uadd", "sadd", "umul", "smul")}
)
RESERVED = frozenset({"undef", "poison", "min_int", "max_int", "zero", "true", "false"})
ELEMENTWISE = ("V", "W")
CLASS_NAMES = {"NEG_ZERO": fc.NEG_ZERO, "SIGN_SET": fc.SIGN_SET, "NOT_INF": fc.ANY & ~fc.INF}


def literal_bits(type: Type, literal: int | float | str) -> int | None:
    """The bits of a literal that stands for one number, if it is of the right kind for `type`."""
    scalar = type.scalar
    if isinstance(literal, float):
        return float_bits.from_python(scalar, literal) if isinstance(scalar, FloatType) else None
    if not isinstance(scalar, IntType):
        return None
    if isinstance(literal, int):
        return literal & scalar.mask
    return scalar.mask >> 1 if literal == "max_int" else 1 << (scalar.width - 1)


def _is_literal(value: Value, literal: float | str) -> bool:
    if literal == "zero":
        elements, format = constant_elements(value), value.type.scalar
        return (
            isinstance(format, FloatType)
            and bool(elements)
            and all(float_bits.is_zero(format, b) for b in elements or ())
        )
    bits = constant_bits(value, allow_poison=True)
    return bits is not None and bits == literal_bits(value.type, literal)


def _make(type: Type, literal: int | float | str | tuple[int, ...]) -> Constant:
    if isinstance(literal, tuple):
        return aggregate(type, (integer(element_type(type, index), part) for index, part in enumerate(literal)))
    if literal in ("poison", "undef"):
        return Poison(type) if literal == "poison" else Undef(type)
    return splat(type, Const(type.scalar, literal_bits(type, literal) or 0))


def _is_whole(value: Value) -> bool:
    return constant_bits(value) is not None


def _is_integer_constant(value: Value) -> bool:
    return isinstance(value.type.scalar, IntType) and constant_elements(value) is not None


def _elements(*constants: Value) -> Iterator[tuple[Value, ...]]:
    """The constants' elements side by side, without those where one of them is poison."""
    columns = zip(*(constant.args or (constant,) for constant in constants), strict=True)
    return (column for column in columns if all(element.op == "const" for element in column))


_NAMES: dict[str, object] = {
    **guards.OF_VALUES,
    **CLASS_NAMES,
    "divides": guards.divides,
    "bits_of": constant_bits,
    "elements": _elements,
    "make": _make,
    "is_number": is_number,
    "is_literal": _is_literal,
    "is_whole": _is_whole,
    "is_integer_constant": _is_integer_constant,
}


class IRDialect(Dialect):
    """`C` and `D` match an integer or a whole splat. `V` and `W` match any elements, which the guard sees in turn."""

    commuted = MappingProxyType({op: op for op in COMMUTATIVE} | SWAPPED)
    reserved = RESERVED

    def is_literal(self, value: str, literal: Literal) -> str:
        match literal.value:
            case "undef":
                return f"cx.is_undef({value})"
            case "poison":
                return f"{value}.op == 'poison'"
            case "true" | "false":
                return f"{self.has_width(value, 1)} and bits_of({value}) == {literal.value == 'true'}"
            case int():
                return f"is_number({value}, {literal.value})"
        return f"is_literal({value}, {literal.value!r})"

    def is_constant(self, value: str) -> str:
        return f"is_integer_constant({value})"

    def has_width(self, value: str, width: int) -> str:
        return f"{value}.type.scalar.text == 'i{width}'"

    def may_be_constant(self, op: str) -> bool:
        return op in ("const", "aggregate", "splat", "undef", "poison")

    def names(self, modules: tuple[str, ...]) -> Mapping[str, object]:
        return _NAMES

    def translate(
        self, rule: Rule, guard: ast.expr | None, result: ast.expr, names: Mapping[str, object]
    ) -> tuple[str, str]:
        constants = sorted(set(re.findall(r"\b[A-Z]\w*", rule.pattern_text)))
        condition = ast.unparse(_GuardWriter(rule).visit(guard)) if guard else "True"
        if varying := ", ".join(name for name in constants if name in ELEMENTWISE):
            condition = f"all({condition} for {varying}, in elements({varying}))"
        tests = [f"is_whole({name})" for name in constants if name not in ELEMENTWISE]
        return " and ".join([*tests, f"({condition})"]), _result(read_pattern(result, RESERVED), "root.type")


def _result(result: Pattern, type: str) -> str:
    """An operation in a result stands for what it simplifies to. Its literals have the type of its first operand."""
    if isinstance(result, Literal):
        return f"make({type}, {result.value!r})"
    if not isinstance(result, Operation):
        return result.name
    assert result.args
    first = _result(result.args[0], "None")
    operands = [first, *(_result(arg, f"{first}.type") for arg in result.args[1:])]
    return f"cx.ask({result.op!r}, {', '.join(operands)}, type={type})"


class _GuardWriter(ast.NodeTransformer):
    """Passes the site to functions of values, and turns constants anywhere else into their unsigned bits."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule

    def visit_Call(self, call: ast.Call) -> ast.AST:
        name = ast.unparse(call.func)
        if name in guards.OF_VALUES:
            return ast.Call(call.func, [ast.Name("cx.site"), *call.args], [])
        if name != "divides":
            raise RuleError(f"{self.rule.location}: a guard cannot call {name}")
        return ast.Call(call.func, [self.visit(arg) for arg in call.args], [])

    def visit_Name(self, name: ast.Name) -> ast.AST:
        return ast.Call(ast.Name("bits_of"), [name], [])
