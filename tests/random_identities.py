"""Seeded random functions that are dense in chances to simplify, and the means to judge what became of them."""

import functools
import random
import re
import subprocess

from wavecc.analysis.domains.predicates import FCMP, ICMP
from wavecc.check.interpreter.execution import Interpreter
from wavecc.check.interpreter.inputs import Inputs
from wavecc.check.interpreter.values import POISON, Poison, Range, UndefinedBehaviour, allows, known_bits, show
from wavecc.check.interpreter.world import Group, Item, World
from wavecc.emulator.machine import Machine
from wavecc.emulator.program import Program
from wavecc.emulator.wave import Mode
from wavecc.ir.constant_text import constant_text
from wavecc.ir.constants import Const
from wavecc.ir.float_bits import from_python
from wavecc.ir.opcodes import CASTS, FLOAT_BINARY, INTEGER_BINARY
from wavecc.ir.printer import print_module
from wavecc.ir.reader import read_module
from wavecc.ir.types import FLOAT, HALF, I1, I8, FloatType, IntType, VectorType
from wavecc.isa.processors import make_target
from wavecc.rewrite.patterns import Constant, Literal, Operation, read_pattern
from wavecc.rule_proofs.instsimplify.typings import SOURCE, Typings, operands, place_of
from wavecc.simplify import instsimplify
from wavecc.simplify.dialect import RESERVED, literal_bits
from wavecc.simplify.solver import rule_set

I4 = IntType(4)
INF, NAN = float("inf"), float("nan")
FLOATS = (0.0, -0.0, 0.0, 1.0, -1.0, 2.0, -0.5, INF, -INF, NAN, 65504.0, -65504.0, 2.0**-14, 2.0**-20)
FLAGS = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "trunc"), ("nuw", "nsw")),
    **dict.fromkeys(("lshr", "ashr", "udiv", "sdiv"), ("exact",)),
    "or": ("disjoint",),
    "zext": ("nneg",),
}
INTEGER_OPS = (
    *sorted(INTEGER_BINARY),
    *("and", "and", "or", "or", "add", "xor", "lshr", "shl"),
    *("smin", "smax", "umin", "umax", "uadd_sat", "usub_sat", "sadd_sat", "ssub_sat"),
)
FLOAT_OPS = (*sorted(FLOAT_BINARY), "minnum", "maxnum", "minimum", "maximum", "copysign")
FLOAT_UNARY = ("fneg", "fabs", "fabs", "sqrt", "floor", "llvm_trunc", "canonicalize")


class Draft:
    """A function under construction. Its values are all scalars, or all vectors of two lanes."""

    def __init__(self, rng, noise=0.15):
        self.rng, self.noise = rng, noise
        self.is_vector = rng.random() < noise
        self.parameters, self.lines, self.pool = [], [], {}

    def spell(self, type):
        return f"<2 x {type}>" if self.is_vector else str(type)

    def argument(self, type):
        name = f"%{chr(ord('a') + len(self.parameters) % 26)}{len(self.parameters) // 26 or ''}"
        promise = "noundef " if self.rng.random() < self.noise else ""
        self.parameters.append(f"{self.spell(type)} {promise}{name}")
        self.pool.setdefault(type, []).append(name)
        return name

    def number(self, type, bits):
        text = constant_text(Const(type, bits))
        if not self.is_vector:
            return text
        second = "poison" if self.rng.random() < self.noise else text
        return f"<{type} {text}, {type} {second}>"

    def constant(self, type):
        if isinstance(type, FloatType):
            return self.number(type, from_python(type, self.rng.choice(FLOATS)))
        bit, anything = 1 << self.rng.randrange(type.width), self.rng.getrandbits(type.width)
        choices = (0, 1, -1, bit, bit - 1, -bit, ~bit, self.rng.randrange(type.width + 1), anything, anything)
        return self.number(type, self.rng.choice(choices) & type.mask)

    def emit(self, op, type, args, flags=()):
        """`args` are pairs of a type and a value. Returns the new value."""
        flags = "".join(f"{flag} " for flag in flags)
        typed = [f"{self.spell(arg_type)} {arg}" for arg_type, arg in args]
        result = self.spell(type)
        if op in INTEGER_BINARY | FLOAT_BINARY:
            text = f"{op} {flags}{typed[0]}, {args[1][1]}"
        elif op in ICMP or op in FCMP:
            text = f"{op[:4]} {flags}{op[5:]} {typed[0]}, {args[1][1]}"
        elif op in CASTS:
            text = f"{op} {flags}{typed[0]} to {result}"
        elif op in ("select", "fneg", "freeze"):
            text = f"{op} {flags}{', '.join(typed)}"
        else:
            if op in ("abs", "ctlz", "cttz"):
                typed[1] = f"i1 {self.rng.choice(('true', 'false'))}"
            if op.endswith("overflow"):
                result = f"{{ {result}, {self.spell(I1)} }}"
            text = f"call {flags}{result} @llvm.{op.removeprefix('llvm_').replace('_', '.')}({', '.join(typed)})"
        name = f"%{op.removeprefix('icmp_').split('_')[0]}{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        if not op.endswith("overflow"):
            self.pool.setdefault(type, []).append(name)
        return name

    def flags(self, op):
        on_floats = op in FLOAT_OPS or op in FLOAT_UNARY or op in FCMP
        choices = ("nnan", "ninf", "nsz") if on_floats else ("samesign",) if op in ICMP else FLAGS.get(op, ())
        return [flag for flag in choices if self.rng.random() < self.noise * (0.5 if op in ICMP else 1.7)]

    def value(self, type, depth):
        roll, known = self.rng.random(), self.pool.get(type, [])
        if depth > 0 and roll < 0.6:
            return self.operation(type, depth - 1)
        if roll > 0.99:
            return self.rng.choice(("undef", "poison"))
        return self.rng.choice(known) if self.rng.random() * (len(known) + 0.7) > 0.7 else self.argument(type)

    def operation(self, type, depth):
        if type in (I4, I8) and self.rng.random() < 0.06:
            return self.emit("shl", type, [(type, self.number(type, 1)), (type, self.value(type, depth))])
        op, types = self._signature(type)
        args = [(each, self.value(each, depth)) for each in types]
        if len(args) > 1 and self.rng.random() < (0.55 if op[1:4] == "cmp" else 0.4):
            position = -1 if self.rng.random() < 0.8 else -2
            args[position] = types[position], self.constant(types[position])
        return self.emit(op, type, args, self.flags(op))

    def _signature(self, type):
        choose, roll = self.rng.choice, self.rng.random()
        if roll < 0.12:
            return "select", (I1, type, type)
        if isinstance(type, FloatType):
            if roll < 0.2:
                return choose(("sitofp", "uitofp")), (I8,)
            return (choose(FLOAT_UNARY), (type,)) if roll < 0.55 else (choose(FLOAT_OPS), (type, type))
        if type is I1:
            if roll < 0.4:
                return choose(("and", "or", "and", "or", "xor")), (I1, I1)
            compared = choose([each for each in self.pool if each is not FLOAT] or [I4])
            return choose(list(FCMP if compared is HALF else ICMP)), (compared, compared)
        if roll < 0.22:
            source = choose([each for each in (I1, I4, I8) if each is not type])
            return ("trunc" if source.width > type.width else choose(("zext", "sext"))), (source,)
        if roll < 0.28:
            return choose((("abs", (type, I1)), ("ctlz", (type, I1)), ("cttz", (type, I1)), ("ctpop", (type,))))
        if roll < 0.31:
            return choose((("freeze", (type,)), ("bitreverse", (type,)), ("fshl", (type,) * 3)))
        return choose(INTEGER_OPS), (type, type)

    def instance(self, rule):
        """The rule's pattern with random parts. Its guard may or may not hold. Returns the type and the value."""
        pattern = rule.pattern(RESERVED)
        typing = self.rng.choice(_typings(rule))
        type = typing[place_of(pattern, SOURCE)]
        value = self._instantiate(pattern, SOURCE, typing, {}, has_guard=bool(rule.guard_text))
        overflows = pattern.op.endswith("overflow")
        return f"{{ {self.spell(type)}, {self.spell(I1)} }}" if overflows else type, value

    def _instantiate(self, pattern, path, typing, bound, has_guard):
        place = place_of(pattern, path)
        type = typing[place]
        if place in bound:
            return bound[place]
        if isinstance(pattern, Operation):
            parts = [(arg, below, typing[place_of(arg, below)]) for arg, below in operands(pattern, path)]
            args = [(each, self._instantiate(arg, below, typing, bound, has_guard)) for arg, below, each in parts]
            flags = sorted({*pattern.flags, *self.flags(pattern.op)})
            bound[place] = self.emit(pattern.op, type, args, flags)
        elif isinstance(pattern, Literal):
            bound[place] = self._literal(pattern.value, type)
        elif isinstance(pattern, Constant):
            bound[place] = self.constant(type)
        else:
            bound[place] = self._variable(type, has_guard)
        return bound[place]

    def _literal(self, literal, type):
        if literal in ("undef", "poison"):
            return literal
        number = {"true": 1, "false": 0, "zero": self.rng.choice((0.0, -0.0))}.get(literal, literal)
        return self.number(type, literal_bits(type, number))

    def _variable(self, type, has_guard):
        """Guards ask about known bits, powers of two and constants, so some variables must have such properties."""
        roll = self.rng.random()
        if roll < self.noise * 2:
            return self.value(type, 1)
        if not has_guard or roll < 0.5:
            return self.argument(type)
        if roll < 0.65:
            return self.constant(type)
        if isinstance(type, FloatType):
            return self.emit("fabs", type, [(type, self.argument(type))])
        op = self.rng.choice(("and", "and", "or", "shl", "ashr", "freeze"))
        args = [(type, self.argument(type)), (type, self.constant(type))]
        return self.emit(op, type, args[::-1] if op == "shl" else args[: 2 - (op == "freeze")])

    def label(self, name):
        self.lines.append(f"{name}:")

    def text(self, name, type, result, attributes=""):
        spelled = type if isinstance(type, str) else self.spell(type)
        header = f"define {spelled} @{name}({', '.join(self.parameters)}) {attributes}{{"
        return "\n".join([header, *self.lines, f"  ret {spelled} {result}", "}\n"])


@functools.cache
def _typings(rule):
    return list(Typings(rule.pattern(RESERVED), read_pattern(rule.result(), RESERVED)).at((1, 4, 8)))


def rule_instance(rule, rng, name, noise=0.0):
    draft = Draft(rng, noise)
    return draft.text(name, *draft.instance(rule))


def _guarded(draft, type):
    draft.lines.append(f"  br i1 {draft.operation(I1, 1)}, label %then, label %else")
    first, second = draft.rng.sample(("then", "else"), 2)
    draft.label(first)
    draft.lines.append("  unreachable")
    draft.label(second)


def _diamond(draft, type):
    draft.lines.append(f"  br i1 {draft.operation(I1, 1)}, label %side, label %join")
    before = {each: values.copy() for each, values in draft.pool.items()}
    direct = draft.rng.choice([draft.constant(type), *before.get(type, [])])
    draft.label("side")
    value = draft.constant(type) if draft.rng.random() < 0.4 else draft.value(type, 1)
    draft.lines += ["  br label %join", "join:", f"  %phi = phi {type} [ {direct}, %entry ], [ {value}, %side ]"]
    draft.pool = before | {type: [*before.get(type, []), "%phi", "%phi", "%phi"]}


def _loop(draft, type):
    start, step = (draft.constant(type) if draft.rng.random() < 0.7 else draft.value(type, 1) for _ in range(2))
    op = draft.rng.choice(sorted(FLOAT_BINARY if type is HALF else INTEGER_BINARY))
    trips = draft.argument(I4)
    operands = ("%phi", step) if draft.rng.random() < 0.85 else (step, "%phi")
    draft.lines += [
        *("  br label %loop", "loop:", f"  %phi = phi {type} [ {start}, %entry ], [ %next, %loop ]"),
        f"  %left = phi i4 [ {trips}, %entry ], [ %fewer, %loop ]",
        f"  %next = {op} {' '.join(draft.flags(op))} {type} {', '.join(operands)}",
        *("  %fewer = lshr i4 %left, 1", "  %done = icmp eq i4 %left, 0", "  br i1 %done, label %exit, label %loop"),
        "exit:",
    ]
    draft.pool[type] = ["%phi", "%phi", "%next"]


def _assumption(draft, type):
    draft.lines.append(f"  call void @llvm.assume(i1 {draft.operation(I1, 1)})")


def random_function(seed, booleans=0.65):
    """`booleans` is the share of functions that return a condition."""
    rng = random.Random(seed)
    if rng.random() < 0.25:
        return rule_instance(rng.choice(rule_set().rules), rng, f"f{seed}", noise=0.2)
    draft = Draft(rng)
    type = rng.choice((I4, I4, I8, HALF))
    draft.label("entry")
    draft.argument(type)
    if not draft.is_vector and rng.random() < 0.5:
        rng.choice((_guarded, _diamond, _loop, _assumption))(draft, type)
    result_type = type if rng.random() >= booleans else I1
    flushes = type is HALF and rng.random() < 0.2
    attributes = '"denormal-fp-math"="preserve-sign" ' * flushes
    return draft.text(f"f{seed}", result_type, draft.operation(result_type, rng.randint(1, 3)), attributes)


def simplified(text):
    """The module after the pass, and for each function the rules and procedures that fired."""
    module, fired = read_module(text), {}
    for function in module.definitions:
        lines = []
        instsimplify.run(function, lines.append)
        fired[function.name] = {line.split(" by ")[1] for line in lines if " by " in line}
    return module, fired


def bodies(text):
    return dict(re.findall(r"^define [^@\n]*@(\w+)\(.*\n((?:.*\n)*?)\}", text, re.M))


def compare_with_opt(opt, text):
    """For each function: its name, whether opt changes it, opt's body and ours."""
    ours = bodies(print_module(simplified(text)[0]))
    before, theirs = (
        bodies(
            subprocess.run(
                [opt, "-S", f"-passes={name}"], input=text, text=True, capture_output=True, check=True
            ).stdout
        )
        for name in ("verify", "instsimplify")
    )
    return [(name, body != before[name], body, ours[name]) for name, body in theirs.items()]


def execute(interpreter, function, arguments):
    execution = interpreter.run(function, arguments, Item(World(Group(), 64, 0, 0, {}), 0, arguments, 1000))
    try:
        next(execution)
    except StopIteration as finished:
        return finished.value
    except UndefinedBehaviour:
        return None


def _refines(before, after, width):
    if isinstance(before, list | tuple):
        return all(_refines(*pair, width) for pair in zip(before, after, strict=True))
    if isinstance(before, Poison) or before == after:
        return True
    if isinstance(after, int):
        return allows(before, width, after)
    if isinstance(after, Range) and isinstance(before, Range):
        numbers_fit = after.low > after.high or before.low <= after.low <= after.high <= before.high
        return numbers_fit and after.nan <= before.nan
    (bits, unknown), (new_bits, new_unknown) = known_bits(before, width), known_bits(after, width)
    return not new_unknown & ~unknown and not (bits ^ new_bits) & ~unknown


def miscompiles(text, trials):
    """Runs each function that a fold changed, before and after. Yields a report for each that became wrong."""
    originals = read_module(text).functions
    module, fired = simplified(text)
    for function in module.definitions:
        original = originals[function.name]
        is_exact = not any("reassoc" in instruction.flags for instruction in original.instructions())
        if fired[function.name] and is_exact and (report := _difference(original, function, trials)):
            yield function.name, f"{report}, after {sorted(fired[function.name])}"


def interpreter_for(function, inputs):
    """For IR alone, with no code beside it."""
    return Interpreter(function, inputs, Machine(Program(""), make_target("amdgcn--", "gfx900")), False, Mode())


def _difference(original, function, trials):
    inputs = Inputs(0, original)
    interpreters = [(interpreter_for(each, inputs), each) for each in (original, function)]
    width = getattr(function.return_type.scalar, "width", 64)
    for _ in range(trials):
        arguments = [_draw(inputs, argument) for argument in original.arguments]
        before, after = (execute(*pair, arguments) for pair in interpreters)
        # Signed division of poison by -1 is undefined behaviour, but the interpreter makes it poison.
        if after is None and _has_poison(before) and _divides_signed(original):
            continue
        if before is not None and (after is None or not _refines(before, after, width)):
            return f"{show(arguments)} gave {show(before)}, now {'undefined' if after is None else show(after)}"
    return None


def _has_poison(result):
    return any(map(_has_poison, result)) if isinstance(result, list | tuple) else isinstance(result, Poison)


def _divides_signed(function):
    return any(instruction.op in ("sdiv", "srem") for instruction in function.instructions())


def _draw(inputs, argument):
    if "noundef" not in argument.attributes and inputs.random.random() < 0.04:
        return [POISON] * 2 if isinstance(argument.type, VectorType) else POISON
    return inputs.draw(argument.type)
