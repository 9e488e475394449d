"""`litcheck review` on tests whose registers were all renamed, which is its slowest case. It has no peer."""

import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from timing import Case

RUN = "; RUN: llc -mtriple=amdgcn < %s | FileCheck %s\n"


def function(name: str, length: int, first_register: int) -> str:
    """It has a loop in every 40 instructions."""
    choose = random.Random(name)
    lines = [f"v_mov_b32_e32 v{first_register + number}, {number}" for number in range(8)]
    for line in range(length):
        target, other = (f"v{first_register + choose.randrange(8)}" for _ in range(2))
        lines += [f".LBB0_{line}:"] * (line % 40 == 0)
        lines.append(f"v_{choose.choice(['add', 'mul', 'min'])}_f32_e32 {target}, {target}, {other}")
        lines += [f"s_cbranch_scc1 .LBB0_{line - 20}"] * (line % 40 == 20)
    lines += [f"ds_write_b32 v0, v{first_register + number}" for number in range(8)]
    return f"; CHECK-LABEL: {name}:\n" + "".join(f"; CHECK-NEXT:    {line}\n" for line in [*lines, "s_endpgm"])


def cases(scratch: Path, scale: int) -> Iterator[Case]:
    for name, files, functions, length in (("many functions", 5 * scale, 20, 30), ("one function", 1, 1, 2000 * scale)):
        folder = scratch / name
        folder.mkdir()
        for first_register in (1, 2):
            for index in range(files):
                checks = (function(f"f{index}_{number}", length, first_register) for number in range(functions))
                (folder / f"{index}.ll").write_text(RUN + "".join(checks))
            for command in (
                ("init", "add .", "-c user.name=bench -c user.email= commit -m old") if first_register == 1 else ()
            ):
                subprocess.run(["git", *command.split()], cwd=folder, check=True, capture_output=True)
        yield Case(f"review, {name}", ["litcheck", "review", "--fail-on=changed"], None, folder)
