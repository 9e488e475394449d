"""Seeded random functions of one instruction with constant operands, and how our folds of them compare with opt's."""

import random
import subprocess

from llvm_tools import LLVM_BIN
from wavecc.ir import floats
from wavecc.ir.constants import Constant
from wavecc.ir.float_bits import from_python
from wavecc.ir.float_text import float_text
from wavecc.ir.opcodes import FLOAT_BINARY, INTEGER_BINARY
from wavecc.ir.printer import print_instruction
from wavecc.ir.reader import read_module
from wavecc.ir.types import FLOAT_TYPES, X86_FP80
from wavecc.simplify import instsimplify

FORMATS = {format.text: format for format in FLOAT_TYPES}
FLOATS = ["half", "bfloat", "float", "float", "double", "double", "x86_fp80", "fp128"]
INTEGERS = ["i1", "i3", "i8", "i16", "i32", "i64", "i65", "i128"]
PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]
DENORMAL_MODES = ["ieee", "preserve-sign", "positive-zero", "dynamic"]
ROUNDINGS = ["dynamic", "tonearest", "downward", "upward", "towardzero", "tonearestaway"]
SAME_TYPE_INTRINSICS = {
    ("int", 1): "ctpop bitreverse",
    ("int", 2): "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat",
    ("int", 3): "fshl fshr",
    ("float", 1): "fabs floor ceil trunc round roundeven rint nearbyint sqrt canonicalize"
    " sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10",
    ("float", 2): "copysign pow atan2 minnum maxnum minimum maximum minimumnum maximumnum",
    ("float", 3): "fma fmuladd",
}
LIBM = {
    1: "sin cos tan asin acos atan sinh cosh tanh asinh erf exp exp2 exp10 expm1 log log2 log10 log1p logb sqrt cbrt"
    " fabs floor ceil trunc round roundeven rint nearbyint",
    2: "pow atan2 fmod remainder fmin fmax copysign fdim nextafter",
}
GLOBALS = """
@a = global [4 x i32] zeroinitializer, align 8
@b = global i64 0
@weak = extern_weak global i8
@merged = unnamed_addr constant i32 7
@alias = alias i32, ptr @a
@bytes = constant [11 x i8] c"\\01\\82\\03\\04\\00\\06\\F7\\08\\09\\0A\\0B"
@record = constant { i8, i32, [2 x i16], double, ptr, <2 x i16> }
  { i8 1, i32 -2, [2 x i16] [i16 3, i16 undef], double 4.5, ptr @b, <2 x i16> <i16 6, i16 7> }
"""


class Generator:
    """Each public method gives a result type and the text of an instruction."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def _type(self, scalars, shape=None):
        return (shape or self._shape()).format(self.pick(scalars))

    def _shape(self):
        return self.pick(["{}"] * 6 + ["<2 x {}>", "<3 x {}>", "<vscale x 2 x {}>"])

    def _integer(self, width):
        edges = [0, 1, 2, -1, width - 1, width, 1 << width - 1, (1 << width - 1) - 1]
        return self.pick([*edges, self.random.getrandbits(width), self.random.getrandbits(width)]) % (1 << width)

    def _float(self, format):
        if self.random.random() < 0.5:
            number = self.pick([1, 2, 0.5, 1.5, 2.5, 0.7, 10, 100, 1000, self.random.uniform(0, 4)])
            return from_python(format, number * self.pick([1, -1]))
        top, size = (1 << format.exponent_bits) - 1, 1 << format.fraction_bits
        exponent = self.pick([0, 0, 1, top, top, top - 1, self.random.randrange(top)])
        fraction = self.pick([0, 0, 0, 1, size - 1, size // 2, self.random.randrange(size)])
        leading = size if format is X86_FP80 and exponent else 0
        return self.pick([0, format.sign_bit]) | exponent << format.exponent_shift | leading | fraction

    def _address(self):
        base = self.pick(["@a", "@a", "@b", "@weak", "@merged", "@alias", "null", "inttoptr (i64 24 to ptr)"])
        moved = f"getelementptr {self.pick(['', 'inbounds'])} (i16, ptr {base}, i64 {self.random.randint(-1, 9)})"
        return self.pick([base, moved])

    def _value(self, type):
        if self.random.random() < 0.08:
            return self.pick(["undef", "poison", "zeroinitializer"])
        if type.startswith("<"):
            *length, scalar = type[1:-1].split(" x ")
            if "vscale" in length:
                return f"splat ({self._typed(scalar)})"
            return f"<{', '.join(self._typed(scalar) for _ in range(int(length[0])))}>"
        if type == "ptr":
            return self._address()
        return (
            float_text(FORMATS[type], self._float(FORMATS[type])) if type in FORMATS else self._integer(int(type[1:]))
        )

    def _typed(self, *types):
        return ", ".join(f"{type} {self._value(type)}" for type in types)

    def _binary(self, op, type):
        return f"{op} {self._typed(type)}, {self._value(type)}"

    def _call(self, result, name, arguments):
        return result, f"call {result} @llvm.{name}({arguments})"

    def integer_arithmetic(self):
        type = self._type(INTEGERS)
        return type, self._binary(self.pick(sorted(INTEGER_BINARY)), type)

    def float_arithmetic(self):
        type = self._type(FLOATS)
        op = self.pick([*sorted(FLOAT_BINARY), "fneg"])
        return type, f"fneg {self._typed(type)}" if op == "fneg" else self._binary(op, type)

    def compares(self):
        shape = self._shape()
        if self.random.random() < 0.5:
            op, scalars = f"icmp {self.pick(PREDICATES)}", INTEGERS
        else:
            op, scalars = self.pick(sorted(floats.PREDICATES)).replace("_", " "), FLOATS
        return shape.format("i1"), self._binary(op, self._type(scalars, shape))

    def casts(self):
        integers, reals = self.random.sample(INTEGERS, 2), self.random.sample(["half", "float", "double", "fp128"], 2)
        narrow, wide = sorted(integers, key=INTEGERS.index)
        short, long = sorted(reals, key=FLOATS.index)
        ends = {"trunc": (wide, narrow), "fptrunc": (long, short), "fpext": (short, long)}
        ends |= dict.fromkeys(["zext", "sext"], (narrow, wide))
        ends |= dict.fromkeys(["uitofp", "sitofp"], (integers[0], self.pick(FLOATS)))
        ends |= dict.fromkeys(["fptoui", "fptosi", "fptoui.sat", "fptosi.sat"], (self.pick(FLOATS), integers[0]))
        op = self.pick(sorted(ends))
        source, type = map(self._shape().format, ends[op])
        if op.endswith(".sat"):
            return self._call(type, op, self._typed(source))
        return type, f"{op} {self._typed(source)} to {type}"

    def bitcasts(self):
        types = ["i64", "double", "<1 x i64>", "<2 x i32>", "<2 x float>", "<4 x half>", "<8 x i8>", "<16 x i4>"]
        source, type = self.random.sample(self.pick([types, types, ["i24", "<3 x i8>", "<24 x i1>"]]), 2)
        return type, f"bitcast {self._typed(source)} to {type}"

    def members(self):
        scalar = self.pick(["i8", "float"])
        vector, pair = f"<3 x {scalar}>", f"{{ {scalar}, i1 }}"
        index = f"i32 {self.pick([0, 1, 2, 3, 'undef'])}"
        mask = ", ".join(f"i32 {self.pick([0, 1, 2, 3, 5, 'poison'])}" for _ in range(2))
        whole = f"{pair} " + self.pick(["undef", "poison", f"{{ {self._typed(scalar, 'i1')} }}"])
        return self.pick(
            [
                (scalar, f"extractelement {self._typed(vector)}, {index}"),
                (vector, f"insertelement {self._typed(vector, scalar)}, {index}"),
                (f"<2 x {scalar}>", f"shufflevector {self._typed(vector, vector)}, <2 x i32> <{mask}>"),
                (vector, f"select {self._typed(self.pick(['i1', '<3 x i1>']), vector, vector)}"),
                (vector, f"freeze {self._typed(vector)}"),
                (scalar, f"extractvalue {whole}, 0"),
                (pair, f"insertvalue {whole}, {self._typed('i1')}, 1"),
            ]
        )

    def addresses(self):
        flags = self.pick(["", "inbounds", "nuw", "nusw"])
        index, number = self.pick(["i8", "i32", "i64"]), self.pick(["i8", "i32", "i64", "i64"])
        as_number = [f"ptrtoint (ptr {self._address()} to {number})" for _ in range(2)]
        either = self.pick([as_number[1], self._value(number)])
        return self.pick(
            [
                ("ptr", f"getelementptr {flags} i32, {self._typed('ptr', index)}"),
                ("ptr", f"getelementptr {flags} {{ i8, [2 x i16] }}, {self._typed('ptr', index)}, i32 1, i8 1"),
                ("<2 x ptr>", f"getelementptr {flags} i16, {self._typed('ptr', f'<2 x {index}>')}"),
                ("i1", self._binary(f"icmp {self.pick(PREDICATES)}", "ptr")),
                ("i1", f"icmp {self.pick(PREDICATES)} {number} {as_number[0]}, {either}"),
                (number, f"ptrtoint {self._typed('ptr')} to {number}"),
                ("ptr", f"inttoptr {number} {either} to ptr"),
                (number, f"{self.pick(['add', 'sub', 'and', 'xor', 'mul'])} {number} {as_number[0]}, {either}"),
            ]
        )

    def loads(self):
        type = self.pick(["i1", "i8", "i16", "i24", "i32", "i64", "float", "double", "ptr", "<2 x i16>", "[2 x i16]"])
        base = self.pick(["@bytes", "@record", "@record", "@merged", "@a"])
        offset = self.pick([self.random.randint(-3, 40), 4 * self.random.randrange(9)])
        return type, f"load {type}, ptr getelementptr (i8, ptr {base}, i64 {offset})"

    def intrinsics(self):
        kind, arity = self.pick(sorted(SAME_TYPE_INTRINSICS))
        type = self._type(INTEGERS if kind == "int" else FLOATS)
        return self._call(type, self.pick(SAME_TYPE_INTRINSICS[kind, arity].split()), self._typed(*[type] * arity))

    def mixed_intrinsics(self):
        shape = self._shape()
        whole, real = self._type(INTEGERS[2:], shape), self._type(FLOATS, shape)
        flags, words = shape.format("i1"), shape.format("i32")
        overflow = f"{self.pick('su')}{self.pick(['add', 'sub', 'mul'])}.with.overflow"
        reduction = self.pick(["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"])
        fixed = f"{self.pick('su')}mul.fix{self.pick(['', '.sat'])}"
        choices = [
            (whole, self.pick(["abs", "ctlz", "cttz"]), f"{self._typed(whole)}, i1 {self.pick('01')}"),
            (f"{{ {whole}, {flags} }}", overflow, self._typed(whole, whole)),
            (words, self.pick(["scmp", "ucmp"]), self._typed(whole, whole)),
            (words, "bswap", self._typed(words)),
            (whole, fixed, f"{self._typed(whole, whole)}, i32 {self.random.randrange(8)}"),
            ("i8", f"vector.reduce.{reduction}", self._typed(self.pick(["<3 x i8>", "<vscale x 2 x i8>"]))),
            (flags, "is.fpclass", f"{self._typed(real)}, i32 {self.random.randrange(1, 1023)}"),
            (real, "ldexp", self._typed(real, words)),
            (real, "powi", self._typed(real, "i32")),
            (f"{{ {real}, {words} }}", "frexp", self._typed(real)),
            (f"{{ {real}, {real} }}", self.pick(["sincos", "modf"]), self._typed(real)),
            (words, "lrint", self._typed(real)),
        ]
        return self._call(*self.pick(choices))

    def amdgcn_intrinsics(self):
        arities = {"sin": 1, "cos": 1, "fract": 1, "fmul.legacy": 2, "fma.legacy": 3, "perm": 3}
        arities |= dict.fromkeys(["cubeid", "cubema", "cubesc", "cubetc"], 3)
        name = self.pick(sorted(arities))
        type = "i32" if name == "perm" else self.pick(["half", "float"]) if arities[name] == 1 else "float"
        return self._call(type, f"amdgcn.{name}", self._typed(*[type] * arities[name]))

    def constrained_intrinsics(self):
        arities = dict.fromkeys(sorted(FLOAT_BINARY), 2) | {"fma": 3, "fmuladd": 3, "rint": 1, "nearbyint": 1}
        name = self.pick([*arities, "fcmp", "fcmps", "floor", "ceil", "round", "roundeven", "trunc"])
        type = result = self.pick(FLOATS)
        settings = [f"round.{self.pick(ROUNDINGS)}"] if name in arities else []
        if name.startswith("fcmp"):
            result, settings = "i1", [self.pick(["oeq", "olt", "uge", "une", "ord"])]
        settings.append(f"fpexcept.{self.pick(['ignore', 'maytrap', 'strict'])}")
        operands = self._typed(*[type] * arities.get(name, 2 if result == "i1" else 1))
        arguments = ", ".join([operands, *(f'metadata !"{setting}"' for setting in settings)])
        return result, self._call(result, f"experimental.constrained.{name}", arguments)[1] + " strictfp"

    def library_calls(self):
        arity = self.pick([1, 1, 2])
        type, suffix = self.pick([("float", "f"), ("double", "")])
        return type, f"call {type} @{self.pick(LIBM[arity].split())}{suffix}({self._typed(*[type] * arity)})"

    def _attributes(self, family):
        if family == "constrained_intrinsics":
            return "strictfp"
        if family not in ("float_arithmetic", "compares"):
            return ""
        names = self.random.sample(["denormal-fp-math", "denormal-fp-math-f32"], self.random.randrange(3))
        return " ".join(f'"{name}"="{self.pick(DENORMAL_MODES)},{self.pick(DENORMAL_MODES)}"' for name in names)

    def _module(self, family, count):
        lines = [f'target datalayout = "{self.pick("eE")}-i64:64"', GLOBALS]
        for arity, names in LIBM.items():
            for type, suffix in [("float", "f"), ("double", "")]:
                lines += [f"declare {type} @{name}{suffix}({', '.join([type] * arity)})" for name in names.split()]
        for index in range(count):
            type, instruction = getattr(self, family)()
            lines.append(
                f"define {type} @f{index}() {self._attributes(family)} {{\n%r = {instruction}\nret {type} %r\n}}"
            )
        return "\n".join(lines)


FAMILIES = [name for name in vars(Generator) if not name.startswith("_")]


def outcomes(family, seed, count):
    """For each random instruction: its text, the constant that we give it and the one that opt does, or None."""
    text = Generator(seed)._module(family, count)
    command = [LLVM_BIN / "opt", "-S", "-passes=instsimplify"]
    simplified = subprocess.run(command, input=text, capture_output=True, text=True, check=True, timeout=60).stdout
    for ours, theirs in zip(read_module(text).definitions, read_module(simplified).definitions, strict=True):
        instruction, *_ = ours.instructions()
        shown = f"{print_instruction(instruction)} {ours.attributes.text}"
        instsimplify.run(ours, None)
        results = (function.blocks[0].terminator.args[0] for function in (ours, theirs))
        yield shown, *(repr(result) if isinstance(result, Constant) else None for result in results)


def is_conflict(outcome):
    """Whether both fold, to different values. With an undefined operand several values are right."""
    text, ours, theirs = outcome
    return bool(ours and theirs) and ours != theirs and "undef" not in text and "poison" not in text
