"""`wavecc check` and `wavecc run` on llc's code. They have no peer."""

import json
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from timing import Case

FLAGS = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900"]
OPERATIONS = {"i32": ["add", "mul", "xor", "sub"], "float": ["fadd", "fmul", "fsub"]}
KERNEL = """
define amdgpu_kernel void @scale(ptr addrspace(1) %data, float %factor) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %start = mul i32 %group, 64
  %index = add i32 %start, %item
  %own = getelementptr float, ptr addrspace(1) %data, i32 %index
  %old = load float, ptr addrspace(1) %own
  %new = fmul float %old, %factor
  store float %new, ptr addrspace(1) %own
  ret void
}
"""


def arithmetic(rng: random.Random, name: str, length: int) -> str:
    type_ = rng.choice(list(OPERATIONS))
    lines = [f"define {type_} @{name}({type_} %v0, {type_} %v1) {{"]
    for number in range(2, length + 2):
        operation = rng.choice(OPERATIONS[type_])
        lines.append(f"  %v{number} = {operation} {type_} %v{number - 1}, %v{rng.randrange(min(number, 8))}")
    return "\n".join([*lines, f"  ret {type_} %v{length + 1}", "}", ""])


def compiled(scratch: Path, name: str, text: str) -> list[str]:
    """The arguments that name the IR and llc's code for it."""
    source, assembly = scratch / f"{name}.ll", scratch / f"{name}.s"
    source.write_text(text)
    subprocess.run(["llc", *FLAGS, source, "-o", assembly], check=True)
    return [str(source), *FLAGS, "--asm", str(assembly)]


def cases(scratch: Path, scale: int) -> Iterator[Case]:
    rng = random.Random(0)
    many = "".join(arithmetic(rng, f"f{number}", 10) for number in range(20 * scale))
    yield Case("check many functions", ["wavecc", "check", *compiled(scratch, "many", many)], None)
    long = arithmetic(rng, "f", 1000 * scale)
    yield Case("check a long function", ["wavecc", "check", *compiled(scratch, "long", long)], None)
    arguments = json.dumps([{"type": "float", "data": list(range(1024 * scale))}, 0.5])
    grid = ["--args", arguments, "--workgroup-size=64", f"--workgroups={16 * scale}"]
    yield Case("run a grid", ["wavecc", "run", *compiled(scratch, "grid", KERNEL), *grid], None)
