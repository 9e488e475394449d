"""`wavecc llc` beside llc: many small functions, and one large one."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

from timing import Case

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from random_arithmetic import random_module

FLAGS = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-o", "/dev/null"]


def long_kernel(count: int) -> str:
    """Arithmetic on a window of recent values, with a load and a store now and then."""
    rng = random.Random(count)
    lines = ["%v0 = call i32 @llvm.amdgcn.workitem.id.x()", "%own = getelementptr i32, ptr addrspace(1) %data, i32 %v0"]
    for number in range(1, count):
        first, second = number - 1, rng.randrange(max(number - 20, 0), number)
        if number % 50 == 0:
            lines.append(f"%p{number} = getelementptr i32, ptr addrspace(1) %own, i32 {number * 64}")
            lines.append(f"store i32 %v{first}, ptr addrspace(1) %p{number}")
            lines.append(f"%v{number} = load volatile i32, ptr addrspace(1) %own")
        else:
            operand = f"%v{second}" if second != first else rng.getrandbits(12) | 1
            lines.append(f"%v{number} = {rng.choice(('add', 'sub', 'xor', 'mul'))} i32 %v{first}, {operand}")
    return "define amdgpu_kernel void @long(ptr addrspace(1) %data) {\n" + "\n".join([*lines, "ret void", "}\n"])


def cases(scratch: Path, scale: int) -> Iterator[Case]:
    inputs = {
        f"{40 * scale} small functions": random_module(range(1, 120 * scale, 3)),
        f"a kernel of {5000 * scale} instructions": long_kernel(5000 * scale),
    }
    for number, (name, text) in enumerate(inputs.items()):
        path = scratch / f"{number}.ll"
        path.write_text(text)
        yield Case(f"llc, {name}", ["wavecc", "llc", *FLAGS, str(path)], ["llc", *FLAGS, str(path)])
    yield Case(f"llc -global-isel, {name}", ["wavecc", "llc", "-global-isel", *FLAGS, str(path)], None)
