"""Seeded random straight-line functions, for checking the back end by execution.

Operands are mostly recent values and edge constants, so that the shapes that rules look for come up often.
"""

import random
import struct
from typing import NamedTuple

WIDTHS = (1, 4, 7, 8, 8, 16, 16, 16, 24, 32, 32, 32, 32, 32, 33, 48, 64, 64, 64, 96, 128)
FLOATS = {"half": 16, "float": 32, "double": 64}
FLOAT_CONSTANTS = (0.0, -0.0, 1.0, 1.0, -1.0, 0.5, 2.0, 4.0, -2.0, 3.0, 8.0, 0.375, 100.0, float("inf"))
BINARY = ("add", "add", "sub", "sub", "mul", "and", "and", "or", "or", "xor", "xor")
INTRINSICS = ("smin", "smax", "umin", "umax", "sadd.sat", "ssub.sat", "uadd.sat", "usub.sat")
PREDICATES = ("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
FLOAT_PREDICATES = (*(kind + order for kind in "ou" for order in ("eq", "ne", "lt", "le", "gt", "ge")), "ord", "uno")
ROUNDINGS = ("floor", "ceil", "trunc", "rint", "round", "roundeven")


class Type(NamedTuple):
    element: str
    count: int = 0

    def __str__(self):
        return f"<{self.count} x {self.element}>" if self.count else self.element

    @property
    def is_float(self):
        return self.element in FLOATS

    @property
    def width(self):
        return FLOATS.get(self.element) or int(self.element[1:])

    @property
    def suffix(self):
        return (f"v{self.count}" if self.count else "") + (f"f{self.width}" if self.is_float else self.element)

    def of(self, element):
        return Type(element, self.count)


class Function:
    def __init__(self, seed, with_floats):
        self.rng = rng = random.Random(seed)
        count = rng.choice((0, 0, 0, 0, 0, 2, 2, 3, 4))
        widths = [width for width in WIDTHS if width <= 64 or not count]
        self.integers = [Type(f"i{rng.choice(widths)}", count) for _ in range(rng.choice((1, 2, 2, 3)))]
        self.floats = [Type(rng.choice(list(FLOATS)), count) for _ in range(rng.choice((1, 1, 2)) * with_floats)]
        self.uniform_share = rng.choice((0, 0, 0.5, 1))
        self.parameters, self.lines, self.values, self.unused = [], [], {}, {}
        self.scalar_registers = 0

    def emit(self, type, text):
        name = f"%t{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        self.values.setdefault(type, []).append(name)
        self.unused[name] = type
        return name

    def call(self, type, name, *typed_args, overloads=()):
        listed = ", ".join(f"{kind} {value}" for kind, value in typed_args)
        suffixes = ".".join(each.suffix for each in overloads or (type,))
        return self.emit(type, f"call {type} @llvm.{name}.{suffixes}({listed})")

    def splat(self, type, make):
        if not type.count:
            return str(make())
        first, is_splat = make(), self.rng.random() < 0.7
        return f"<{', '.join(f'{type.element} {first if is_splat else make()}' for _ in range(type.count))}>"

    def number(self, width):
        rng, bit = self.rng, self.rng.randrange(width)
        byte = 8 * rng.randrange(-(-width // 8))
        edges = (0, 1, -1, 1 << bit, (1 << bit) - 1, -1 << bit, 0xFF << byte, 0xFFFF << byte, 1 << width - 1)
        return rng.choice((*edges, rng.randrange(-17, 66), rng.getrandbits(width))) % (1 << width)

    def constant(self, type):
        if type.is_float:
            return self.splat(type, lambda: "0x" + struct.pack(">d", self.rng.choice(FLOAT_CONSTANTS)).hex())
        return self.splat(type, lambda: self.number(type.width))

    def value(self, type):
        known = self.values.setdefault(type, [])
        if not known or (self.rng.random() < 0.2 and len(self.parameters) < 5):
            registers = -(-type.width // 32) * (type.count or 1)
            is_uniform = self.rng.random() < self.uniform_share and self.scalar_registers + registers <= 12
            is_uniform &= type.width > 1
            self.scalar_registers += registers * is_uniform
            known.append(f"%a{len(self.parameters)}")
            self.parameters.append(f"{type}{' inreg' * is_uniform} {known[-1]}")
        name = known[-1] if self.rng.random() < 0.45 else self.rng.choice(known)
        self.unused.pop(name, None)
        return name

    def operand(self, type):
        return self.constant(type) if self.rng.random() < 0.35 else self.value(type)

    def amount(self, type):
        width = type.width
        if self.rng.random() < 0.7:
            common = [each for each in (1, 8, 16, 24, 31, 32, width - 1, self.rng.randrange(width)) if each < width]
            return self.splat(type, lambda: self.rng.choice(common))
        mask = self.splat(type, lambda: (1 << width.bit_length() - 1) - 1)
        return self.emit(type, f"and {type} {self.value(type)}, {mask}")

    def compare(self, type):
        op, predicates = ("fcmp", FLOAT_PREDICATES) if type.is_float else ("icmp", PREDICATES)
        operands = self.value(type), self.operand(type)
        return self.emit(type.of("i1"), f"{op} {self.rng.choice(predicates)} {type} {', '.join(operands)}"), operands

    def select(self, type):
        compared = self.rng.choice([type, *self.integers, *self.floats])
        test, operands = self.compare(compared)
        if compared != type or self.rng.random() < 0.4:
            operands = self.operand(type), self.operand(type)
        first, second = self.rng.sample(operands, 2)
        self.unused.pop(test, None)
        self.emit(type, f"select {type.of('i1')} {test}, {type} {first}, {type} {second}")

    def rearrange(self, type):
        if not type.count:
            parts = self.rng.choice([n for n in (1, 2, 4, 8) if type.width % n == 0])
            vector = Type(f"i{type.width // parts}", parts)
            name = self.emit(vector, f"bitcast {type} {self.value(type)} to {vector}")
            self.rearrange(vector)
            self.unused.pop(name, None)
            self.emit(type, f"bitcast {vector} {self.value(vector)} to {type}")
        elif self.rng.random() < 0.5:
            mask = ", ".join(f"i32 {self.rng.randrange(2 * type.count)}" for _ in range(type.count))
            operands = f"{type} {self.value(type)}, {type} {self.operand(type)}"
            self.emit(type, f"shufflevector {operands}, <{type.count} x i32> <{mask}>")
        else:
            word, scalar = Type("i32"), Type(type.element)
            indices = [self.rng.randrange(type.count) for _ in range(2)]
            if self.rng.random() < 0.5:
                indices[self.rng.randrange(2)] = self.emit(word, f"urem i32 {self.value(word)}, {type.count}")
            element = self.emit(scalar, f"extractelement {type} {self.value(type)}, i32 {indices[0]}")
            self.emit(type, f"insertelement {type} {self.value(type)}, {scalar} {element}, i32 {indices[1]}")

    def resize(self, type):
        source = self.rng.choice([*self.integers, type.of("i1"), type.of("i8"), type.of("i16"), type.of("i32")])
        value = self.compare(type)[0] if source.width == 1 else self.value(source)
        if source.width != type.width:
            op = "trunc" if source.width > type.width else self.rng.choice(("zext", "sext"))
            self.emit(type, f"{op} {source} {value} to {type}")

    def divide(self, type):
        divisor = self.emit(type, f"or {type} {self.operand(type)}, {self.splat(type, lambda: 1)}")
        if self.rng.random() < 0.5:
            divisor = self.splat(type, lambda: self.number(type.width) or 1)
        op = self.rng.choice(("udiv", "urem", "sdiv", "srem") if type.width > 8 else ("udiv", "urem"))
        self.emit(type, f"{op} {type} {self.value(type)}, {divisor}")

    def overflow(self, type):
        name = f"{self.rng.choice('su')}{self.rng.choice(('add', 'sub', 'mul'))}.with.overflow"
        pair = f"{{{type}, {type.of('i1')}}}"
        both = self.call(pair, name, (type, self.value(type)), (type, self.operand(type)), overloads=[type])
        del self.unused[both]
        self.emit(type.of("i1"), f"extractvalue {pair} {both}, 1")
        self.emit(type, f"extractvalue {pair} {both}, 0")

    def count_bits(self, type):
        name = self.rng.choice(("ctpop", "ctlz", "cttz", "abs", "bitreverse", "bswap"))
        if name != "bswap" or type.width % 16 == 0:
            self.call(type, name, (type, self.value(type)), *[("i1", "false")] * (name in ("ctlz", "cttz", "abs")))

    def integer_step(self):
        rng, type = self.rng, self.rng.choice(self.integers)
        kind = rng.random()
        if kind < 0.35:
            operands = rng.sample([self.value(type), self.operand(type)], 2)
            self.emit(type, f"{rng.choice(BINARY)} {type} {', '.join(operands)}")
        elif kind < 0.52:
            self.emit(type, f"{rng.choice(('shl', 'lshr', 'ashr'))} {type} {self.value(type)}, {self.amount(type)}")
        elif kind < 0.6:
            self.call(type, rng.choice(INTRINSICS), (type, self.value(type)), (type, self.operand(type)))
        elif kind < 0.62:
            self.call(type, rng.choice(("fshl", "fshr")), *((type, self.operand(type)) for _ in range(3)))
        else:
            steps = [self.resize] * 5 + [self.select] * 3 + [self.rearrange] * 2
            rng.choice([*steps, self.divide, self.overflow, self.count_bits])(type)

    def convert(self, type):
        rng = self.rng
        source, integer = rng.choice(self.floats), rng.choice(self.integers)
        if source != type:
            op = "fpext" if source.width < type.width else "fptrunc"
            self.emit(type, f"{op} {source} {self.value(source)} to {type}")
        elif rng.random() < 0.5:
            self.emit(type, f"{rng.choice('su')}itofp {integer} {self.value(integer)} to {type}")
        else:
            self.call(integer, f"fpto{rng.choice('su')}i.sat", (type, self.value(type)), overloads=[integer, type])

    def float_step(self):
        rng, type = self.rng, self.rng.choice(self.floats)
        kind = rng.random()
        if kind < 0.3:
            op = rng.choice(("fadd", "fadd", "fsub", "fsub", "fmul", "fmul", "fmul", "fdiv", "fdiv", "frem"))
            self.emit(type, f"{op} {type} {', '.join(rng.sample([self.value(type), self.operand(type)], 2))}")
        elif kind < 0.4:
            self.emit(type, f"fneg {type} {self.value(type)}")
        elif kind < 0.58:
            name = rng.choice(("minnum", "maxnum", "minnum", "maxnum", "minimum", "maximum"))
            self.call(type, name, (type, self.value(type)), (type, self.operand(type)))
        elif kind < 0.72:
            name = rng.choice(("fabs", "fabs", "canonicalize", "sqrt", rng.choice(ROUNDINGS)))
            self.call(type, name, (type, self.value(type)))
        elif kind < 0.78:
            self.call(type, "fma", (type, self.value(type)), (type, self.operand(type)), (type, self.operand(type)))
        else:
            rng.choice((self.convert, self.convert, self.select))(type)

    def text(self, name):
        for _ in range(self.rng.choice((2, 3, 4, 6, 10))):
            (self.float_step if self.floats and self.rng.random() < 0.8 else self.integer_step)()
        results = list(self.unused.items())[-2:] or [("0", "i32")]
        pair, combined = f"{{{', '.join(str(type) for _, type in results)}}}", "poison"
        for index, (value, type) in enumerate(results):
            combined = self.emit(pair, f"insertvalue {pair} {combined}, {type} {value}, {index}")
        body = "\n".join([*self.lines, f"  ret {pair} {combined}"])
        return f"define {pair} @{name}({', '.join(self.parameters)}) {{\n{body}\n}}\n"


def random_module(seeds):
    """One function for each seed, named after it. Every third has floats."""
    return "\n".join(Function(seed, with_floats=seed % 3 == 0).text(f"seed{seed}") for seed in seeds)
