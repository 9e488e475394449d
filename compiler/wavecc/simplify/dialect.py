"""What the rule language means for LLVM IR."""

import ast
import math
from types import MappingProxyType

from wavecc.analysis import float_classes as fc
from wavecc.analysis.predicates import EXTREMUM_ORDER, SWAPPED
from wavecc.analysis.shapes import constant_bits, constant_lanes, is_number
from wavecc.ir import float_bits
from wavecc.ir.constants import Const, Constant, Poison, Undef, aggregate, integer, splat
from wavecc.ir.types import FloatType, IntType, Type, element_type
from wavecc.ir.values import Value
from wavecc.rewrite.dialect import Dialect
from wavecc.rewrite.patterns import Literal, read_pattern
from wavecc.rewrite.rules import Rule, RuleError
from wavecc.simplify import guards

COMMUTATIVE = frozenset(
    {"add", "mul", "and", "or", "xor", "fadd", "fmul", "uadd_sat", "sadd_sat", *EXTREMUM_ORDER}
    | {f"{op}_with_overflow" for op in ("uadd", "sadd", "umul", "smul")}
)
RESERVED = frozenset({"undef", "poison", "min_int", "max_int", "zero", "inf", "neg_inf"})
CLASS_NAMES = {"NEG_ZERO": fc.NEG_ZERO, "SIGN_SET": fc.SIGN_SET}
_FLOAT_NAMES = {"inf": math.inf, "neg_inf": -math.inf}


def literal_bits(type: Type, literal: int | float | str) -> int | None:
    """The bits of a literal that stands for one number, if it is of the right kind for `type`."""
    scalar = type.scalar
    number = _FLOAT_NAMES.get(literal, literal) if isinstance(literal, str) else literal
    if isinstance(number, float):
        return float_bits.from_python(scalar, number) if isinstance(scalar, FloatType) else None
    if not isinstance(scalar, IntType):
        return None
    if isinstance(number, int):
        return number & scalar.mask
    return scalar.mask >> 1 if number == "max_int" else 1 << scalar.width - 1


def _is_literal(value: Value, literal: float | str) -> bool:
    if literal == "zero":
        lanes, format = constant_lanes(value), value.type.scalar
        return isinstance(format, FloatType) and bool(lanes) and all(float_bits.is_zero(format, b) for b in lanes or ())
    bits = constant_bits(value, allow_poison=True)
    return bits is not None and bits == literal_bits(value.type, literal)


def _make(type: Type, literal: int | float | str | tuple[int, ...]) -> Constant:
    if isinstance(literal, tuple):
        return aggregate(type, (integer(element_type(type, index), part) for index, part in enumerate(literal)))
    if literal in ("poison", "undef"):
        return Poison(type) if literal == "poison" else Undef(type)
    return splat(type, Const(type.scalar, literal_bits(type, literal) or 0))


_NAMES = {
    **guards.OF_VALUES,
    **CLASS_NAMES,
    "divides": guards.divides, "bits_of": constant_bits, "is_number": is_number,
    "is_literal": _is_literal, "make": _make,
}


class IRDialect(Dialect):
    """Literals match splats that have poison lanes; capitalized names match whole splats only."""

    commuted = MappingProxyType({op: op for op in COMMUTATIVE} | SWAPPED)
    reserved = RESERVED

    def is_literal(self, value: str, literal: Literal) -> str:
        if literal.value == "undef":
            return f"cx.is_undef({value})"
        if literal.value == "poison":
            return f"{value}.op == 'poison'"
        return f"{'is_number' if isinstance(literal.value, int) else 'is_literal'}({value}, {literal.value!r})"

    def is_constant(self, value: str) -> str:
        return f"bits_of({value}) is not None and hasattr({value}.type.scalar, 'mask')"

    def has_width(self, value: str, width: int) -> str:
        return f"{value}.type.scalar.text == 'i{width}'"

    def may_be_constant(self, op: str) -> bool:
        return op in ("const", "aggregate", "splat", "undef", "poison")

    def translate(self, rule: Rule, guard: ast.expr | None, result: ast.expr) -> tuple[str, str, dict[str, object]]:
        condition = ast.unparse(_GuardWriter(rule).visit(guard)) if guard else "True"
        pattern = read_pattern(result, RESERVED)
        made = f"make(root.type, {pattern.value!r})" if isinstance(pattern, Literal) else ast.unparse(result)
        return condition, made, _NAMES


class _GuardWriter(ast.NodeTransformer):
    """Passes the context to functions of values, and turns constants anywhere else into their unsigned bits."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule

    def visit_Call(self, call: ast.Call) -> ast.AST:
        name = ast.unparse(call.func)
        if name in guards.OF_VALUES:
            return ast.Call(call.func, [ast.Name("root"), ast.Name("cx.site"), *call.args], [])
        if name != "divides":
            raise RuleError(f"{self.rule.location}: a guard cannot call {name}")
        return ast.Call(call.func, [self.visit(arg) for arg in call.args], [])

    def visit_Name(self, name: ast.Name) -> ast.AST:
        return ast.Call(ast.Name("bits_of"), [name], [])
