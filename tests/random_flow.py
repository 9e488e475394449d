"""Seeded random functions with divergent and uniform control flow and many live values, and options to compile them."""

import random
from dataclasses import dataclass, field

from wavecc.check.checker import check_module
from wavecc.cli import llc, options
from wavecc.ir.reader import read_module
from wavecc.pipeline import compile_module

CPUS = ("tahiti", "fiji", "gfx900", "gfx1010", "gfx1100")
NEW_CPUS = ("gfx90a", "gfx942", "gfx950", "gfx1150", "gfx1200")
_OPERATIONS = ("add", "sub", "xor", "or", "and", "mul", "add", "xor")
_TESTS = ("eq", "ne", "ult", "uge", "sgt", "sle")
_MOST_BLOCKS = 14
_CALLEE = """
define i32 @callee(i32 %x) {
  call void asm sideeffect "; clobber", "~{v1},~{v40},~{s4},~{s34},~{vcc}"()
  %y = mul i32 %x, 5
  ret i32 %y
}"""
_KINDS = {
    "function": "define i32 @{name}(i32 inreg %u0, i32 inreg %u1, i32 %d0, i32 %d1) #0 {{",
    "shader": "define amdgpu_ps float @{name}(i32 inreg %u0, i32 inreg %u1, i32 %d0, i32 %d1) #0 {{",
    "kernel": "define amdgpu_kernel void @{name}(ptr addrspace(1) %out, i32 %u0, i32 %u1) #0 {{",
}


@dataclass(eq=False)
class _Block:
    """Every variable gets a phi in every block; the compiler drops those that merge nothing."""

    name: str
    values: dict[str, str]
    lines: list[str] = field(default_factory=list)
    sources: list["_Block"] = field(default_factory=list)


class _Writer:
    def __init__(self, rng, kind, scalars, vectors):
        self.rng, self.kind, self.count = rng, kind, 0
        self.types = {f"s{i}": rng.choice(("i32", "i32", "i32", "i64")) for i in range(scalars)}
        self.types |= {f"v{i}": rng.choice(("i32", "i32", "i32", "i64")) for i in range(vectors)}
        self.types |= {f"b{i}": "i1" for i in range(3)} | {f"n{depth}": "i32" for depth in range(4)}
        self.calls = kind == "function" and rng.random() < 0.3
        self.block = _Block("entry", {})
        self.blocks = [self.block]
        self.loops = []  # where `continue` and `break` go
        if kind == "kernel":
            self.block.lines += ["%d0 = call i32 @llvm.amdgcn.workitem.id.x()", "%d1 = mul i32 %d0, %u1"]
        for name, type in self.types.items():
            seed = self.emit(f"mul i32 %{'d' if name[0] == 'v' else 'u'}{rng.randrange(2)}, {rng.randrange(999) | 1}")
            seed = self.emit(f"add i32 {seed}, {rng.randrange(64)}")
            self.block.values[name] = self.convert(seed, "i32", type)

    def emit(self, text):
        self.count += 1
        self.block.lines.append(f"%t{self.count} = {text}")
        return f"%t{self.count}"

    def convert(self, value, old, new):
        if old == new:
            return value
        if (old, new) == ("i64", "i32"):
            value = self.emit(f"xor i64 {value}, {self.emit(f'lshr i64 {value}, 32')}")
        return self.emit(f"{'trunc' if int(old[1:]) > int(new[1:]) else 'sext'} {old} {value} to {new}")

    def new_block(self):
        name = f"bb{len(self.blocks)}"
        self.blocks.append(_Block(name, {variable: f"%{name}.{variable}" for variable in self.types}))
        return self.blocks[-1]

    def end(self, text, *targets):
        self.block.lines.append(text.format(*(f"label %{target.name}" for target in targets)))
        for target in targets:
            target.sources.append(self.block)

    def variable(self, banks):
        return self.rng.choice([name for name in self.types if name[0] in banks])

    def value(self, banks, type="i32"):
        if self.rng.random() < 0.1:
            return str(self.rng.choice((0, 1, 7, 1000)))
        name = self.variable(banks)
        return self.convert(self.block.values[name], self.types[name], type)

    def condition(self):
        if self.rng.random() < 0.25:
            return self.block.values[self.variable("b")]
        small = self.emit(f"and i32 {self.value(self.rng.choice('sv'))}, 3")
        return self.emit(f"icmp {self.rng.choice(_TESTS)} i32 {small}, {self.rng.choice((1, 2))}")

    def assignment(self):
        rng, values = self.rng, self.block.values
        name = self.variable(rng.choice("ssvvvb"))
        type, banks = self.types[name], "s" if name[0] == "s" else "svv"
        if type == "i1":
            options = ("true", "false", self.condition(), self.emit(f"xor i1 {values[name]}, {self.condition()}"))
            values[name] = rng.choice(options)
        elif self.calls and name[0] == "v" and type == "i32" and rng.random() < 0.4:
            values[name] = self.emit(f"call i32 @callee(i32 {self.value(banks)})")
        elif rng.random() < 0.25:
            other = rng.choice([each for each in self.types if each[0] == name[0] and self.types[each] == type])
            values[name], values[other] = values[other], values[name]
        elif rng.random() < 0.2:
            values[name] = self.emit(f"select i1 {self.condition()}, {type} {self.value(banks, type)}, {type} 5")
        else:
            operation = rng.choice(_OPERATIONS if type == "i32" else _OPERATIONS[:3])
            values[name] = self.emit(f"{operation} {type} {values[name]}, {self.value(banks, type)}")

    def has_room(self, depth):
        return depth < 3 and len(self.blocks) < _MOST_BLOCKS

    def statements(self, depth):
        for _ in range(self.rng.randint(0, 3)):
            nested = (self.choice, self.choice, self.loop, self.switch, self.tangle) if self.has_room(depth) else ()
            leaving = (self.leave,) * 2 if self.loops else ()
            statement = self.rng.choice((None,) * (3 + 3 * depth) + nested + leaving)
            if statement:
                statement(depth)
            else:
                self.assignment()

    def arm(self, block, following, depth):
        self.block = block
        self.statements(depth + 1)
        self.end("br {}", following)

    def choice(self, depth):
        join = self.new_block()
        arms = [self.new_block() for _ in range(self.rng.randint(1, 2))]
        self.end(f"br i1 {self.condition()}, {{}}, {{}}", *self.rng.sample([*arms, join][:2], 2))
        for arm in arms:
            self.arm(arm, join, depth)
        self.block = join

    def switch(self, depth):
        join, arms = self.new_block(), [self.new_block() for _ in range(3)]
        value = self.emit(f"and i32 {self.value(self.rng.choice('sv'))}, 15")
        cases = self.rng.sample(range(16), self.rng.randint(3, 12))
        targets = [self.rng.choice([join, *arms]), *arms, *self.rng.choices([join, *arms], k=len(cases) - 3)]
        self.end(f"switch i32 {value}, {{}} [{' '.join(f'i32 {case}, {{}}' for case in cases)}]", *targets)
        for arm, following in zip(arms, [self.rng.choice((join, arms[1])), join, join], strict=True):
            self.arm(arm, following, depth + 1)
        self.block = join

    def count_down(self, depth):
        """Whether the counter of this depth allows another round."""
        left = self.block.values[f"n{depth}"] = self.emit(f"sub i32 {self.block.values[f'n{depth}']}, 1")
        return self.emit(f"icmp sge i32 {left}, 0")

    def loop(self, depth):
        self.block.values[f"n{depth}"] = self.emit(f"and i32 {self.value(self.rng.choice('sv'))}, 3")
        header, tail, done = self.new_block(), self.new_block(), self.new_block()
        self.end("br {}", header)
        self.block = header
        tests_first = self.rng.random() < 0.5
        if tests_first:
            self.end(f"br i1 {self.count_down(depth)}, {{}}, {{}}", tail, done)
        self.loops.append((header if tests_first else tail, done))
        self.arm(*((tail, header) if tests_first else (header, tail)), depth)
        self.loops.pop()
        if not tests_first:
            self.block = tail
            self.assignment()
            self.end(f"br i1 {self.count_down(depth)}, {{}}, {{}}", header, done)
        self.block = done

    def leave(self, _depth):
        leaving, staying = self.new_block(), self.new_block()
        self.end(f"br i1 {self.condition()}, {{}}, {{}}", *self.rng.sample([leaving, staying], 2))
        self.block = leaving
        if self.rng.random() < 0.5:
            self.assignment()
        if self.rng.random() < 0.15:
            self.finish()
        else:
            self.end("br {}", self.rng.choice(self.rng.choice(self.loops)))
        self.block = staying

    def tangle(self, depth):
        """Blocks that branch to each other at random, often in cycles with several entries."""
        self.block.values[f"n{depth}"] = "5"
        blocks = [self.new_block() for _ in range(self.rng.randint(3, 6))]
        self.end(f"br i1 {self.condition()}, {{}}, {{}}", blocks[0], self.rng.choice(blocks))
        for index, self.block in enumerate(blocks[:-1]):
            self.assignment()
            other, condition = self.rng.randrange(len(blocks)), self.condition()
            if other <= index:
                condition = self.emit(f"and i1 {condition}, {self.count_down(depth)}")
            self.end(f"br i1 {condition}, {{}}, {{}}", blocks[other], blocks[index + 1])
        self.block = blocks[-1]

    def finish(self):
        total = "0"
        for name, type in self.types.items():
            if name[0] != "n":
                scaled = self.emit(f"mul i32 {total}, 3")
                total = self.emit(f"add i32 {scaled}, {self.convert(self.block.values[name], type, 'i32')}")
        if self.kind == "kernel":
            address = self.emit("getelementptr i32, ptr addrspace(1) %out, i32 %d0")
            self.block.lines += [f"store i32 {total}, ptr addrspace(1) {address}", "ret void"]
        elif self.kind == "shader":
            self.end(f"ret float {self.emit(f'bitcast i32 {total} to float')}")
        else:
            self.end(f"ret i32 {total}")

    def lines(self):
        for block in self.blocks:
            yield f"{block.name}:"
            for name, type in self.types.items() if block.name != "entry" else ():
                incoming = ", ".join(f"[{source.values[name]}, %{source.name}]" for source in block.sources)
                yield f"  %{block.name}.{name} = phi {type} {incoming}"
            yield from (f"  {line}" for line in block.lines)


def random_program(seed, cpus=CPUS):
    """A module with one function that has a loop, and llc flags. Most limits are tight enough to force spills."""
    rng = random.Random(seed)
    kind = rng.choice(list(_KINDS))
    writer = _Writer(rng, kind, scalars=rng.choice((2, 4, 16)), vectors=rng.choice((2, 4, 9)))
    if rng.random() < 0.3:
        writer.statements(0)
    writer.loop(0)
    writer.statements(0)
    writer.finish()
    sgprs = rng.choice((24, 48) if kind == "function" else (22, 24, 26, 32))
    limits = f'"amdgpu-num-sgpr"="{sgprs}" "amdgpu-num-vgpr"="{rng.choice((8, 12, 16, 32))}"'
    text = "\n".join([_KINDS[kind].format(name=f"seed{seed}"), *writer.lines(), "}", f"attributes #0 = {{ {limits} }}"])
    cpu = rng.choice(cpus)
    triple = "amdgcn-amd-amdhsa" if kind != "shader" and rng.random() < 0.5 else "amdgcn--"
    flags = [f"-mtriple={triple}", f"-mcpu={cpu}", f"-global-isel={rng.randrange(2)}"]
    flags += ["-mattr=+wavefrontsize64"] * (cpu.startswith("gfx1") and rng.random() < 0.3)
    flags += ["-O0"] * (rng.random() < 0.05) + ["-amdgpu-spill-sgpr-to-vgpr=0"] * (rng.random() < 0.05)
    return text + _CALLEE * writer.calls + "\n", flags


def compile_and_check(text, flags, effort=1.0):
    """The assembly, and a line for each function that fails to compile, to verify or to check as `ok`."""
    arguments = options.parse([*flags, "-verify-machineinstrs"], llc.OPTIONS, "")
    first, second = (read_module(text, "<test>", arguments.value("mtriple")) for _ in range(2))
    settings = llc.parse_options(arguments, first)
    compiled = compile_module(first, settings)
    if compiled.failures:
        return compiled.assembly, list(compiled.failures.values())
    verdicts = check_module(second, compiled.assembly, settings, effort=effort)
    return compiled.assembly, [str(verdict) for verdict in verdicts if verdict.status not in ("ok", "partial")]
