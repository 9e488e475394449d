"""`litcheck update` beside the bare tools that it has to run, and `litcheck audit`, which has no peer."""

import random
from collections.abc import Iterator
from pathlib import Path

from timing import Case

OPT = "opt -S -passes=instsimplify"
LLC = [f"llc -mtriple=amdgcn -mcpu={processor}" for processor in ("tahiti", "gfx900")]


def function(name: str, length: int, choose: random.Random) -> str:
    lines = [f"define i32 @{name}(i32 %0, i32 %1) {{", "entry:"]
    for number in range(2, length + 2):
        opcode = choose.choice(["add", "sub", "mul", "xor", "and", "or"])
        lines.append(f"  %{number} = {opcode} i32 %{number - 1}, %{choose.randrange(number - 1)}")
    return "\n".join([*lines, f"  ret i32 %{length + 1}", "}", ""])


def write_suite(folder: Path, tools: list[str], files: int, functions: int, length: int) -> list[str]:
    """Writes tests without checks, and returns the command that runs their tools one after another."""
    folder.mkdir()
    (folder / "pyproject.toml").write_text('[tool.litcheck]\nsuffixes = [".ll"]\n')
    choose = random.Random(files * length)
    runs = "".join(f"; RUN: {tool} < %s | FileCheck %s --check-prefix=P{i}\n" for i, tool in enumerate(tools))
    for index in range(files):
        body = "".join(function(f"f{number}", length, choose) for number in range(functions))
        (folder / f"{index}.ll").write_text(runs + body)
    return ["sh", "-c", f"for test in *.ll; do {'; '.join(f'{tool} < $test' for tool in tools)}; done"]


def cases(scratch: Path, scale: int) -> Iterator[Case]:
    # Each repeat starts from a copy without checks, so that it generates, verifies and saves them all.
    ours = ["sh", "-c", "rm -rf ../copy && cp -r . ../copy && litcheck update ../copy"]
    for name, tools, files, functions, length in (
        ("ir", [OPT], 10 * scale, 20, 10),
        ("asm", LLC, 4 * scale, 20, 10),
        ("one-function", [OPT], 1, 1, 2000 * scale),
    ):
        folder = scratch / f"update-{name}-{scale}"
        peer = write_suite(folder, tools, files, functions, length)
        yield Case(f"update, {name} (peer: the tools alone)", ours, peer, folder)
    folder = scratch / f"audit-{scale}"
    write_suite(folder, [OPT], 50 * scale, 20, 10)
    for test in folder.glob("*.ll"):
        test.write_text(test.read_text().replace("\n  ", "\n; P0-NEXT: {{.*}}\n  "))
    yield Case("audit", ["litcheck", "audit", "."], None, folder)
