"""The meaning of integer operations in z3, written from the language reference and not from the constant folder."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce

import z3

from wavecc.check.proofs.terms import Formula, NoMeaning, Term, both, choice, either, resized

Function = Callable[..., Formula]

_EXACT: dict[str, Function] = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "shl": operator.lshift}
_TESTS: dict[str, Function] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "ult": z3.ULT,
    "ule": z3.ULE,
    "ugt": z3.UGT,
    "uge": z3.UGE,
    "slt": operator.lt,
    "sle": operator.le,
    "sgt": operator.gt,
    "sge": operator.ge,
}


def _bit(condition: Formula) -> Formula:
    return z3.If(condition, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))


def _bits(a: Formula) -> list[Formula]:
    return [z3.Extract(index, index, a) for index in range(a.size())]


def _least(a: Formula) -> Formula:
    return z3.BitVecVal(1 << (a.size() - 1), a.size())


def _overflows(op: str, sign: str, a: Formula, b: Formula) -> Formula:
    extend = z3.SignExt if sign == "s" else z3.ZeroExt
    wide_b = z3.ZeroExt(a.size(), b) if op == "shl" else extend(a.size(), b)
    return _EXACT[op](extend(a.size(), a), wide_b) != extend(a.size(), _EXACT[op](a, b))


def _saturating(op: str, sign: str) -> Function:
    def apply(a: Formula, b: Formula) -> Formula:
        unsigned_limit = z3.BitVecVal(-(op == "add"), a.size())
        limit = z3.If(a < 0, _least(a), ~_least(a)) if sign == "s" else unsigned_limit
        return z3.If(_overflows(op, sign, a, b), limit, _EXACT[op](a, b))

    return apply


def _with_overflow(op: str, sign: str) -> Function:
    return lambda a, b: z3.Concat(_EXACT[op](a, b), _bit(_overflows(op, sign, a, b)))


def _zeros_before_one(bits: Sequence[Formula]) -> Formula:
    count = z3.BitVecVal(len(bits), len(bits))
    for index in reversed(range(len(bits))):
        count = z3.If(bits[index] == 1, z3.BitVecVal(index, len(bits)), count)
    return count


def _funnel(a: Formula, b: Formula, amount: Formula, left: bool) -> Formula:
    width = a.size()
    count = z3.URem(z3.ZeroExt(width, amount), width)
    return z3.Extract(width - 1, 0, z3.LShR(z3.Concat(a, b), width - count if left else count))


_FUNCTIONS: dict[str, Function] = {
    **_EXACT,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "lshr": z3.LShR,
    "ashr": operator.rshift,
    "udiv": z3.UDiv,
    "urem": z3.URem,
    "sdiv": operator.truediv,
    "srem": z3.SRem,
    **{f"icmp_{name}": lambda a, b, test=test: _bit(test(a, b)) for name, test in _TESTS.items()},
    **{f"{sign}min": lambda a, b, test=_TESTS[f"{sign}lt"]: z3.If(test(a, b), a, b) for sign in "su"},
    **{f"{sign}max": lambda a, b, test=_TESTS[f"{sign}gt"]: z3.If(test(a, b), a, b) for sign in "su"},
    **{f"{sign}{op}_sat": _saturating(op, sign) for sign in "su" for op in ("add", "sub")},
    **{f"{sign}{op}_with_overflow": _with_overflow(op, sign) for sign in "su" for op in ("add", "sub", "mul")},
    "abs": lambda a, _: z3.If(a < 0, -a, a),
    "ctpop": lambda a: sum(z3.ZeroExt(a.size() - 1, bit) for bit in _bits(a)),
    "cttz": lambda a, _: _zeros_before_one(_bits(a)),
    "ctlz": lambda a, _: _zeros_before_one(_bits(a)[::-1]),
    "bitreverse": lambda a: reduce(z3.Concat, _bits(a)),
    "bswap": lambda a: z3.Concat(*(z3.Extract(low + 7, low, a) for low in range(0, a.size(), 8))),
    "fshl": lambda a, b, amount: _funnel(a, b, amount, left=True),
    "fshr": lambda a, b, amount: _funnel(a, b, amount, left=False),
}


OPERATIONS = frozenset({*_FUNCTIONS, "trunc", "zext", "sext"})


def apply(op: str, flags: frozenset[str], width: int, args: Sequence[Term]) -> Term:
    undefined = either(*(arg.undefined for arg in args), _traps(op, args))
    if op == "select":
        condition, if_true, if_false = args
        taken = condition.bits == 1
        poison = either(condition.poison, choice(taken, if_true.poison, if_false.poison))
        return Term(z3.If(taken, if_true.bits, if_false.bits), poison, undefined)
    if op == "freeze":
        return Term(z3.If(args[0].poison, z3.FreshConst(z3.BitVecSort(width)), args[0].bits), False, undefined)
    values = [arg.bits for arg in args]
    if op == "trunc":
        bits = z3.Extract(width - 1, 0, values[0])
    elif op in ("zext", "sext"):
        bits = (z3.ZeroExt if op == "zext" else z3.SignExt)(width - values[0].size(), values[0])
    elif op in _FUNCTIONS:
        bits = _FUNCTIONS[op](*values)
    else:
        raise NoMeaning(f"the operation {op} has no symbolic meaning")
    broken = [_breaks(flag, op, bits, *values) for flag in sorted(flags)]
    return Term(bits, either(*(arg.poison for arg in args), *broken, _is_out_of_domain(op, *values)), undefined)


def _traps(op: str, args: Sequence[Term]) -> Formula:
    if op not in ("udiv", "urem", "sdiv", "srem"):
        return False
    a, b = args
    overflow = both(op[0] == "s", b.bits == -1, either(a.poison, a.bits == _least(a.bits)))
    return either(b.poison, b.bits == 0, overflow)


def _is_out_of_domain(op: str, a: Formula, b: Formula = None, *_: Formula) -> Formula:
    if op in ("shl", "lshr", "ashr"):
        return z3.UGT(b, a.size() - 1)
    if op in ("abs", "ctlz", "cttz"):
        return z3.And(b == 1, a == (_least(a) if op == "abs" else 0))
    return False


def _breaks(flag: str, op: str, result: Formula, a: Formula, b: Formula = None) -> Formula:
    match flag, op:
        case "nsw" | "nuw", "add" | "sub" | "mul" | "shl":
            return _overflows(op, flag[1], a, b)
        case "exact", "lshr" | "ashr":
            return result << b != a
        case "exact", "udiv" | "sdiv":
            return _FUNCTIONS[f"{op[0]}rem"](a, b) != 0
        case "nsw" | "nuw", "trunc":
            return resized(result, a.size(), flag == "nsw") != a
        case "nneg", "zext":
            return a < 0
        case "samesign", _:
            return a ^ b < 0
        case "disjoint", "or":
            return a & b != 0
    raise NoMeaning(f"the flag {flag} of {op} has no symbolic meaning")
