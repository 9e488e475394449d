"""`wavecc llc` beside llc: start-up, calls, many small functions, and one large one."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

from timing import Case

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from large_functions import calls_in_a_row, chain_of_callees

FLAGS = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-o", "/dev/null"]


def kernel(name: str, count: int) -> str:
    """Arithmetic on a window of recent values, with a load and a store now and then."""
    rng = random.Random(name)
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
    return "\n".join([f"define amdgpu_kernel void @{name}(ptr addrspace(1) %data) {{", *lines, "ret void", "}\n"])


def cases(scratch: Path, scale: int) -> Iterator[Case]:
    inputs = {
        f"a kernel of {20 * scale} instructions": kernel("short", 20 * scale),
        f"a chain of {100 * scale} callees": chain_of_callees(300 * scale),
        f"{200 * scale} calls in a row": calls_in_a_row(200 * scale),
        f"{40 * scale} small kernels": "".join(kernel(f"small{number}", 51) for number in range(40 * scale)),
        f"a kernel of {5000 * scale} instructions": kernel("long", 5000 * scale),
    }
    for number, (name, text) in enumerate(inputs.items()):
        path = scratch / f"{number}.ll"
        path.write_text(text)
        yield Case(name, ["wavecc", "llc", *FLAGS, str(path)], ["llc", *FLAGS, str(path)])
    yield Case(f"{name}, GlobalISel", ["wavecc", "llc", "-global-isel", *FLAGS, str(path)], None)
