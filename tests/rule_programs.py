"""Builds IR from the patterns of the back end's rules, so that each rule can be checked by running its result."""

import random
from contextlib import contextmanager
from unittest.mock import patch

from compiling import CONFIGURATIONS, compile_text, options_for, verdicts
from random_arithmetic import FLOAT_CONSTANTS
from wavecc.isa.constants import float_bits
from wavecc.lower.rulebook import rulebook
from wavecc.rewrite.matcher import RuleSet
from wavecc.rewrite.patterns import Constant, Literal, Variable

FORMATS = {16: "half", 32: "float", 64: "double"}
SHIFTS = ("shl", "lshr", "ashr")
BINARY = ("add", "sub", "mul", "and", "or", "xor", "udiv", "sdiv", "urem", "srem")
INTRINSICS = {
    **dict.fromkeys(("smin", "smax", "umin", "umax", "uadd_sat", "usub_sat", "sadd_sat", "ssub_sat"), 2),
    **dict.fromkeys(("ctpop", "bswap", "bitreverse", "abs", "ctlz", "cttz"), 1),
    **dict.fromkeys(("fshl", "fshr"), 3),
}
FLOAT_INSTRUCTIONS = {"fadd": 2, "fmul": 2, "fdiv": 2, "fneg": 1}
FLOAT_INTRINSICS = {
    **dict.fromkeys(("fabs", "canonicalize", "sqrt", "floor", "ceil", "rint", "llvm_trunc"), 1),
    **dict.fromkeys(("minnum", "maxnum", "copysign"), 2),
    **dict.fromkeys(("fma", "fmed3"), 3),
}
FLOAT_ATTRIBUTES = (
    "",
    "",
    '"denormal-fp-math"="preserve-sign"',
    '"amdgpu-ieee"="false"',
    '"amdgpu-dx10-clamp"="false"',
)


class NoProgramError(Exception):
    """The pattern has an operation that IR cannot spell, or the widths drawn do not suit it."""


class Program:
    """Every value is an integer, and is cast around each float operation, as in the back end."""

    def __init__(self, rng):
        self.rng = rng
        self.usual = rng.choice((8, 16, 16, 32, 32, 32, 32, 32, 64, 64))
        self.uniform_share = rng.choice((0, 0, 0.5, 1))
        self.lines, self.parameters, self.bound, self.numbers = [], [], {}, [rng.randrange(32)]
        self.floats = {}  # casts would hide from the interpreter which products it may fuse

    def emit(self, text):
        self.lines.append(f"%t{len(self.lines)} = {text}")
        return f"%t{len(self.lines) - 1}"

    def resize(self, value, width, to, extension="zext"):
        return value if width == to else self.emit(f"{extension if to > width else 'trunc'} i{width} {value} to i{to}")

    def parameter(self, width):
        rng = self.rng
        self.parameters.append(f"i{width}{' inreg' * (rng.random() < self.uniform_share)} %a{len(self.parameters)}")
        value = f"%a{len(self.parameters) - 1}"
        if rng.random() < 0.25 and width > 8:
            narrow = rng.choice([each for each in (5, 8, 16, 24, 32) if each < width])
            return self.resize(self.resize(value, width, narrow), narrow, width, rng.choice(("zext", "sext")))
        return value

    def number(self, width, kind):
        """Guards relate constants to each other, so most are drawn from earlier ones."""
        rng = self.rng
        earlier, bit = rng.choice(self.numbers[-2:]), rng.randrange(width)
        if kind == "float":
            return float_bits(rng.choice((*FLOAT_CONSTANTS, float("nan"))), width)
        if kind == "amount":
            self.numbers.append(rng.choice((earlier, width - earlier, bit, bit, 8, 16, width - 1)) % width)
        else:
            related = earlier, earlier + 1, earlier - 1, ~earlier
            self.numbers.append(
                rng.choice((*related, 1 << bit, (1 << bit) - 1, -1 << bit, 255, rng.getrandbits(width)))
            )
        return self.numbers[-1] % (1 << width)

    def value(self, pattern, width, kind=""):
        if isinstance(pattern, Literal):
            if isinstance(pattern.value, float):
                return float_bits(pattern.value, width)
            return "poison" if pattern.value == "undef" else pattern.value % (1 << width)
        if getattr(pattern, "width", None) not in (None, width):
            raise NoProgramError
        if pattern.name in self.bound:
            if self.bound[pattern.name][1] != width:
                raise NoProgramError
            return self.bound[pattern.name][0]
        if isinstance(pattern, Constant) or (isinstance(pattern, Variable) and self.rng.random() < 0.1):
            value = self.number(width, kind)
        else:
            value = self.parameter(width) if isinstance(pattern, Variable) else self.operation(pattern, width)
        if pattern.name not in (None, "_"):
            self.bound[pattern.name] = value, width
        return value

    def operand_width(self, pattern):
        return getattr(pattern, "width", None) or self.bound.get(getattr(pattern, "name", ""), (0, self.usual))[1]

    def operands(self, pattern, count):
        return pattern.args or [Variable("_")] * count

    def as_float(self, pattern, width):
        if width not in FORMATS:
            raise NoProgramError
        bits = self.value(pattern, width, "float")
        value = self.floats.get(bits) or self.emit(f"bitcast i{width} {bits} to {FORMATS[width]}")
        return f"{FORMATS[width]} {value}"

    def from_float(self, text, width):
        value = self.emit(text)
        bits = self.emit(f"bitcast {FORMATS[width]} {value} to i{width}")
        self.floats[bits] = value
        return bits

    def operation(self, pattern, width):
        op, type = pattern.op, f"i{width}"
        if op in BINARY or op in SHIFTS:
            first, second = self.operands(pattern, 2)
            kind = "amount" * (op in SHIFTS)
            return self.emit(f"{op} {type} {self.value(first, width)}, {self.value(second, width, kind)}")
        if op in INTRINSICS:
            args = [f"{type} {self.value(arg, width)}" for arg in self.operands(pattern, INTRINSICS[op])]
            args += ["i1 false"] * (op in ("abs", "ctlz", "cttz"))
            if op == "bswap" and width % 16:
                raise NoProgramError
            return self.emit(f"call {type} @llvm.{op.replace('_', '.')}({', '.join(args)})")
        if op == "select":
            test, first, second = self.operands(pattern, 3)
            values = self.value(test, 1), self.value(first, width), self.value(second, width)
            return self.emit(f"select i1 {values[0]}, {type} {values[1]}, {type} {values[2]}")
        if op.startswith("icmp_") and width == 1:
            compared = self.operand_width(pattern.args[0])
            first, second = (self.value(arg, compared) for arg in pattern.args)
            return self.emit(f"icmp {op[5:]} i{compared} {first}, {second}")
        if op in ("sbfe", "ubfe") and width == 32:
            kinds = zip(pattern.args, ("", "amount", "amount"), strict=True)
            args = ", ".join(f"i32 {self.value(arg, 32, kind)}" for arg, kind in kinds)
            return self.emit(f"call i32 @llvm.amdgcn.{op}({args})")
        if op == "pack" and width == 32:
            vector = "poison"
            for index, arg in enumerate(self.operands(pattern, 2)):
                half = self.resize(self.value(arg, 32), 32, 16)
                vector = self.emit(f"insertelement <2 x i16> {vector}, i16 {half}, i32 {index}")
            return self.emit(f"bitcast <2 x i16> {vector} to i32")
        if op in ("sext", "widen") and width > 16:
            narrow = 16 if op == "widen" else self.rng.choice((1, 8, 16))
            return self.resize(self.value(pattern.args[0], narrow), narrow, width, "sext")
        return self.float_operation(pattern, width)

    def float_operation(self, pattern, width):
        op = pattern.op
        flags = " ".join(sorted(pattern.flags | set(self.rng.choice(((), (), (), ("nsz",), ("nnan",), ("contract",))))))
        if op.startswith("fcmp_") and width == 1:
            first, second = (self.as_float(arg, self.operand_width(pattern.args[0])) for arg in pattern.args)
            return self.emit(f"fcmp {op[5:]} {first}, {second.split()[1]}")
        if op in FLOAT_INSTRUCTIONS:
            first, *rest = (self.as_float(arg, width) for arg in self.operands(pattern, FLOAT_INSTRUCTIONS[op]))
            return self.from_float(f"{op} {flags} {', '.join([first, *(each.split()[1] for each in rest)])}", width)
        if op in FLOAT_INTRINSICS and (op != "fmed3" or width == 32):
            args = ", ".join(self.as_float(arg, width) for arg in self.operands(pattern, FLOAT_INTRINSICS[op]))
            name = "amdgcn.fmed3" if op == "fmed3" else op.removeprefix("llvm_")
            return self.from_float(f"call {flags} {FORMATS[width]} @llvm.{name}({args})", width)
        sources = [each for each in FORMATS if each != width and (each < width) == (op == "fpext")]
        if op in ("fpext", "fptrunc") and width in FORMATS and sources:
            source = self.as_float(pattern.args[0], self.rng.choice(sources))
            return self.from_float(f"{op} {source} to {FORMATS[width]}", width)
        raise NoProgramError

    def text(self, pattern):
        is_test = "cmp_" in pattern.op or any("cmp_" in getattr(arg, "op", "") for arg in pattern.args or ())
        width = pattern.width or (1 if is_test and pattern.op != "select" else self.usual)
        value = self.value(pattern, width)
        if width > 1 and self.rng.random() < 0.2:
            value = self.emit(f"and i{width} {value}, {self.number(width, '')}")
        body = "\n".join([*self.lines, f"ret i{width} {value}"])
        return f"define i{width} @f({', '.join(self.parameters)}) {self.rng.choice(FLOAT_ATTRIBUTES)} {{\n{body}\n}}\n"


@contextmanager
def recording_rules():
    fired, apply = set(), RuleSet.apply

    def recording(rules, value, context):
        found = apply(rules, value, context)
        if found:
            fired.add(found[0])
        return found

    with patch.object(RuleSet, "apply", recording):
        yield fired


def arithmetic_rules():
    rules = [rule for listed in rulebook().files.values() for rule in listed]
    return [rule for rule in rules if rule.location.startswith(("integers", "floats"))]


def try_rule(rule, seed, tries, wanted=1):
    """The verdicts, each with its program, on up to `wanted` programs that make the rule fire."""
    rng, pattern = random.Random(f"{rule.name} {seed}"), rule.pattern(frozenset({"undef"}))
    results = []
    for _ in range(tries):
        try:
            text = Program(rng).text(pattern)
        except NoProgramError:
            continue
        options = options_for(*rng.choice(CONFIGURATIONS))
        with recording_rules() as fired:
            compiled = compile_text(text, options)
        if rule in fired and not compiled.failures:
            description = f"{rule.location} {rule.name} on {options.target.cpu}:\n{text}"
            results.append((verdicts(text, compiled.assembly, options)[0], description))
        if len(results) == wanted:
            break
    return results
