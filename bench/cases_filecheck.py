"""FileCheck beside LLVM's binary, and its start-up beside PyPI's `filecheck`."""

import random
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import Case

Lines = tuple[list[str], list[str]]


def instruction(rng: random.Random) -> str:
    opcode = rng.choice(["v_add_f32", "v_mul_lo_u32", "v_cndmask_b32", "s_and_b64", "v_lshlrev_b32"])
    return f"{opcode} v{rng.randrange(256)}, v{rng.randrange(256)}, s[{rng.randrange(50)}:{rng.randrange(50, 99)}]"


def assembly(rng: random.Random, scale: int) -> Lines:
    checks, output = [], []
    for function in range(200 * scale):
        body = [instruction(rng) for _ in range(40)]
        checks += [f"; CHECK-LABEL: f{function}:", *(f"; CHECK-NEXT:    {line}" for line in body)]
        output += [f"f{function}:", *(f"\t{line}" for line in body)]
    return checks, output


def captures(rng: random.Random, scale: int) -> Lines:
    checks, output = [], []
    for function in range(200 * scale):
        checks += [f"; CHECK-LABEL: @f{function}(", "; CHECK-SAME: i32 [[T0:%.*]])"]
        output.append(f"define i32 @f{function}(i32 %t0) {{")
        for value in range(1, 12):
            opcode, operand = rng.choice(["add", "mul", "xor"]), rng.randrange(value)
            checks.append(f"; CHECK-NEXT: [[T{value}:%.*]] = {opcode} i32 [[T{operand}]], {function}")
            output.append(f"  %t{value} = {opcode} i32 %t{operand}, {function}")
    return checks, output


def dags(rng: random.Random, scale: int) -> Lines:
    checks, output = [], []
    for function in range(10 * scale):
        offsets = rng.sample(range(1000), 100)
        checks.append(f"; CHECK-LABEL: f{function}:")
        checks += [f"; CHECK-DAG: load {{{{v[0-9]+}}}}, offset:{offset}{{{{$}}}}" for offset in sorted(offsets)]
        checks += ["; CHECK-DAG: s_nop"] * len(offsets)
        output += [f"f{function}:", *(f"\tload v{rng.randrange(99)}, offset:{offset}\n\ts_nop" for offset in offsets)]
    return checks, output


def numeric(rng: random.Random, scale: int) -> Lines:
    checks, output = [], []
    for _ in range(1000 * scale):
        base, step = rng.randrange(1 << 32), rng.randrange(1000)
        checks += ["; CHECK: base 0x[[#%x,BASE:]]", f"; CHECK-NEXT: next 0x[[#BASE+mul({step},4)]]"]
        output += [f"base {base:#x}", f"next {base + 4 * step:#x}"]
    return checks, output


def long_input(rng: random.Random, scale: int) -> Lines:
    """10 MB for each unit of scale."""
    block = "".join(f"\t{instruction(rng)}\n" for _ in range(3000))
    checks = ["; CHECK: begin", "; CHECK-NOT: {{scratch|buffer}}_store", "; CHECK: end {{[0-9]+}}"]
    return checks, ["begin", *[block] * (100 * scale), "end 1"]


def failing(rng: random.Random, scale: int) -> Lines:
    checks, output = assembly(rng, scale)
    for index in range(20, len(output), len(output) // 10):
        output[index] = "\ts_endpgm"
    return checks, output


def small(rng: random.Random, _scale: int) -> Lines:
    checks, output = captures(rng, 1)
    return checks[:26], output[:24]


def write(folder: Path, make: Callable[[random.Random, int], Lines], scale: int) -> list[str]:
    paths = [folder / f"{make.__name__}.{suffix}" for suffix in ("check", "out")]
    for path, lines in zip(paths, make(random.Random(scale), scale), strict=True):
        with path.open("w") as file:
            file.writelines(f"{line}\n" for line in lines)
    return [str(paths[0]), "--input-file", str(paths[1])]


def cases(scratch: Path, scale: int) -> Iterator[Case]:
    ours = ["litcheck", "filecheck"]
    for make in (assembly, captures, dags, numeric, long_input, failing):
        arguments = write(scratch, make, scale)
        name = make.__name__.replace("_", " ")
        yield Case(name, [*ours, *arguments], ["FileCheck", *arguments], exit_code=int(make is failing))
    arguments = write(scratch, small, scale)
    calls = 100 * scale
    in_process = f"import litcheck, sys\nfor _ in range({calls}): assert not litcheck.main(sys.argv[1:])"
    processes = f'for _ in $(seq {calls}); do FileCheck "$@" || exit; done'
    yield Case(
        "repeated calls from Python",
        [sys.executable, "-c", in_process, "filecheck", *arguments],
        ["sh", "-c", processes, "sh", *arguments],
    )
    if scale == 1:
        peer = ["filecheck", *arguments] if shutil.which("filecheck") else None
        yield Case("start-up, beside PyPI's filecheck", [*ours, *arguments], peer)
