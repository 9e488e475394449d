"""Seeded random runs of overlapping loads and stores, checked on the emulator against the interpreter."""

import random

import pytest

from wavecc.check.checker import check_module
from wavecc.ir.reader import read_module
from wavecc.isa.processors import make_target
from wavecc.options import Options
from wavecc.pipeline import compile_module

CPUS = ("tahiti", "hawaii", "fiji", "gfx900", "gfx1010", "gfx1030", "gfx1100")
# Each type's elements and their width.
SHAPES = [(1, 8), (1, 16), (1, 32), (1, 64)] * 3 + [
    (1, 24),
    (1, 48),
    (3, 8),
    (2, 16),
    (3, 16),
    (3, 32),
    (4, 32),
    (6, 32),
]
PRIVATE_BYTES = 64


class Program:
    """Pointers of one space often share a base, so that the compiler cannot tell whether they overlap."""

    def __init__(self, rng, cpu):
        self.rng, self.lines, self.loaded = rng, [], []
        self.is_kernel = rng.random() < 0.4
        self.spaces = rng.sample([1, 1, 3, 4, 5] + [0] * (cpu != "tahiti"), 2)
        self.sum = "%x"
        self.pointers = [pointer for number, space in enumerate(self.spaces) for pointer in self.bases(number, space)]
        for _ in range(rng.randint(2, 12)):
            self.access()

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def bases(self, number, space):
        pointer, type = f"%p{number}", f"ptr addrspace({space})"
        if space == 5:
            pointer = self.emit(f"alloca [{PRIVATE_BYTES} x i8], align 16, addrspace(5)")
            self.lines.append(f"call void @llvm.memset({type} align 16 {pointer}, i8 90, i32 {PRIVATE_BYTES}, i1 0)")
        index = self.emit(f"and i32 %x, {self.rng.choice([0, 16])}")
        moved = self.emit(f"getelementptr i8, {type} {pointer}, i32 {index}")
        return [(space, pointer), (space, moved)][: self.rng.randint(1, 2)]

    def access(self):
        rng = self.rng
        space, base = rng.choice(self.pointers)
        count, width = rng.choice(SHAPES)
        type = f"<{count} x i{width}>" if count > 1 else f"i{width}"
        offset = rng.randrange(0, 24, rng.choice([1, 2, 4, 4, 4, 8]))
        align = min((offset | 16) & -(offset | 16), rng.choice([1, 2, 4, 4, 16, 16]))
        pointer = self.emit(
            f"getelementptr {rng.choice(['', 'inbounds'])} i8, ptr addrspace({space}) {base}, i32 {offset}"
        )
        place, volatile = f"ptr addrspace({space}) {pointer}, align {align}", "volatile" * (rng.random() < 0.1)
        if space == 4 or rng.random() < 0.5:
            self.use(self.emit(f"load {volatile} {type}, {place}"), type, count, width)
        else:
            self.lines.append(f"store {volatile} {type} {self.value(type, count * width)}, {place}")

    def use(self, value, type, count, width):
        self.loaded.append((type, value))
        if self.rng.random() < 0.3:
            return
        if count > 1:
            value = self.emit(f"extractelement {type} {value}, i32 {self.rng.randrange(count)}")
        value = self.emit(f"lshr i{width} {value}, {self.rng.choice([0, self.rng.randrange(0, width, 4)])}")
        if width != 32:
            value = self.emit(f"{'trunc' if width > 32 else self.rng.choice(['sext', 'zext'])} i{width} {value} to i32")
        self.sum = self.emit(f"add i32 {self.sum}, {value}")

    def value(self, type, bits):
        earlier = [value for other, value in self.loaded if other == type]
        if earlier and self.rng.random() < 0.6:
            return self.rng.choice(earlier)
        value = str(self.rng.getrandbits(bits - 1))
        if self.rng.random() < 0.6:
            wide = self.emit(f"sext i32 {self.sum} to i256")
            value = self.emit(f"xor i{bits} {self.emit(f'trunc i256 {wide} to i{bits}')}, {value}")
        return self.emit(f"bitcast i{bits} {value} to {type}")

    def text(self, name):
        pointers = ", ".join(f"ptr addrspace({space % 5}) align 16 %p{n}" for n, space in enumerate(self.spaces))
        if self.is_kernel:
            header = f"amdgpu_kernel void @{name}({pointers}, i32 %x, ptr addrspace(1) %out)"
            header += ' "amdgpu-flat-work-group-size"="1,1"'
            ending = [f"store i32 {self.sum}, ptr addrspace(1) %out", "ret void"]
        else:
            header, ending = f"i32 @{name}({pointers}, i32 %x)", [f"ret i32 {self.sum}"]
        return "\n".join([f"define {header} {{", *self.lines, *ending, "}"])


def verdicts(seed, count=10):
    rng, cpu = random.Random(seed), CPUS[seed % len(CPUS)]
    triple = rng.choice(["amdgcn-amd-amdhsa", "amdgcn--"])
    options = Options(make_target(triple, cpu), global_isel=seed % 2 == 1, verify=True)
    text = "\n".join(Program(rng, cpu).text(f"f{number}") for number in range(count))
    compiled = compile_module(read_module(text, triple=triple), options)
    assert not compiled.failures
    return text, list(check_module(read_module(text, triple=triple), compiled.assembly, options, effort=0.2))


@pytest.mark.parametrize("seed", range(2 * len(CPUS)))
def test_random_accesses(seed):
    _, found = verdicts(seed)
    assert [str(verdict) for verdict in found if verdict.status != "ok"] == []
