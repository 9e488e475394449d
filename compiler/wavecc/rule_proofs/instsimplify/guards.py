"""The symbolic meaning of guards. `wavecc.simplify.guards` has the concrete one."""

import ast
import operator
from collections.abc import Callable, Mapping

import z3

from wavecc.check.proofs.terms import Formula, NoMeaning, Term
from wavecc.rule_proofs.instsimplify.floats import in_classes
from wavecc.simplify.dialect import CLASS_NAMES

# A guard's numbers are unbounded. It only adds and masks a few of them, so a few more bits are enough.
HEADROOM = 8

_OPERATORS: dict[type[ast.AST], Callable[..., Formula]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
    ast.Not: z3.Not,
    ast.And: z3.And,
    ast.Or: z3.Or,
}

#: What an analysis promises of a value that is not poison when it says yes. It may say no at will.
PROMISES: dict[str, Callable[..., Formula]] = {
    "constant": lambda x: True,
    "negative": lambda x: x < 0,
    "nonnegative": lambda x: x >= 0,
    "only_sign_bits": lambda x: z3.Or(x == 0, x == -1),
    "nonzero": lambda x: x != 0,
    "power_of_two": lambda x: z3.And(x != 0, x & x - 1 == 0),
    "power_of_two_or_zero": lambda x: x & x - 1 == 0,
    "never": lambda x, classes: z3.Not(in_classes(x, classes)),
}


class Guard:
    """`facts` gathers what the analyses that the guard has called promise."""

    def __init__(self, terms: Mapping[str, Term]) -> None:
        self.terms = terms
        self.size = max((term.bits.size() for term in terms.values()), default=0) + HEADROOM
        self.facts: list[Formula] = []

    def meaning(self, node: ast.expr) -> Formula:
        match node:
            case ast.Constant(int(number)):
                return self._number(number)
            case ast.Name(name) if name[0].isupper():
                return self._unsigned(self.terms[name].bits)
            case ast.UnaryOp(op, operand):
                return self._apply(op, operand)
            case ast.BinOp(left, op, right):
                return self._apply(op, left, right)
            case ast.BoolOp(op, values):
                return self._apply(op, *values)
            case ast.Compare(left, ops, rights):
                return z3.And(*map(self._apply, ops, [left, *rights], rights))
            case ast.Call(ast.Name("divides"), [divisor, number]):
                a, b = self.meaning(divisor), self.meaning(number)
                return z3.And(a != 0, z3.SRem(b, a) == 0)
            case ast.Call(ast.Name(function), [ast.Name(name), *more]):
                return self._call(function, name, *map(ast.unparse, more))
        raise NoMeaning(f"the guard {ast.unparse(node)} has no symbolic meaning")

    def _apply(self, op: ast.AST, *operands: ast.expr) -> Formula:
        if type(op) not in _OPERATORS:
            raise NoMeaning(f"the operator {type(op).__name__} has no symbolic meaning")
        return _OPERATORS[type(op)](*map(self.meaning, operands))

    def _number(self, number: int) -> Formula:
        return z3.BitVecVal(number, self.size)

    def _unsigned(self, bits: Formula) -> Formula:
        return z3.ZeroExt(self.size - bits.size(), bits)

    def _call(self, function: str, name: str, *more: str) -> Formula:
        bits, poison, _ = self.terms[name]
        width = bits.size()
        signed = z3.SignExt(self.size - width, bits)
        sizes = {"width": width, "all_ones": (1 << width) - 1, "amount_mask": (1 << (width - 1).bit_length()) - 1}
        if function in sizes:
            return self._number(sizes[function])
        if function in ("signed", "magnitude"):
            return signed if function == "signed" else z3.If(signed < 0, -signed, signed)
        if function == "alike":
            return z3.BoolVal(width == self.terms[more[0]].bits.size())
        if function in ("maybe_ones", "sure_ones"):
            mask = z3.BitVec(f"{function}({name})", width)
            self.facts.append(z3.Or(poison, (bits & ~mask if function == "maybe_ones" else mask & ~bits) == 0))
            return self._unsigned(mask)
        answer = z3.FreshBool()
        if function == "well_defined":
            self.facts.append(z3.Implies(answer, z3.Not(poison)))
        elif function in PROMISES:
            promise = PROMISES[function](bits, *(CLASS_NAMES[classes] for classes in more))
            self.facts.append(z3.Implies(answer, z3.Or(poison, promise)))
        else:
            raise NoMeaning(f"the guard function {function} has no symbolic meaning")
        return answer
