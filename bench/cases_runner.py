"""`litcheck run` and pytest beside lit: collection, many small tests, failures, native tools and a Python tool."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

from timing import Case

CONFIG = """import lit.formats
config.name = "bench"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll"]
"""
PYTHON_TOOL = f"""#!{sys.executable}
import argparse, asyncio, decimal, email.parser, json, logging, sys, unittest
print(json.dumps(sys.argv[1:]))
"""
PYTEST = ["pytest", "-q", "-p", "no:cacheprovider"]


def suite(folder: Path, texts: list[str]) -> str:
    for number, text in enumerate(texts):
        path = folder / f"group{number // 100}" / f"t{number}.ll"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (folder / "lit.cfg.py").write_text(CONFIG)
    return str(folder)


def folding_test(generator: random.Random) -> str:
    lines = ["; RUN: opt -S -passes=instsimplify %s | FileCheck %s"]
    for number in range(generator.randrange(5, 60)):
        left, right = generator.randrange(999), generator.randrange(999)
        lines += [f"define i32 @f{number}() {{", f"; CHECK-LABEL: @f{number}(", f"; CHECK-NEXT: ret i32 {left + right}"]
        lines += [f"  %sum = add i32 {left}, {right}", "  ret i32 %sum", "}"]
    return "\n".join(lines) + "\n"


def through_both(name: str, folder: str, warm: str = "", exit_code: int = 0) -> Iterator[Case]:
    peer = ["lit", "-sv", folder]
    yield Case(f"litcheck run, {name}", ["litcheck", "run", "-sv", f"--warm={warm}", folder], peer, None, exit_code)
    yield Case(
        f"pytest -n auto, {name}", [*PYTEST, "-nauto", f"--lit-warm={warm}", folder], peer, Path(folder), exit_code
    )


def cases(scratch: Path, scale: int) -> Iterator[Case]:
    generator = random.Random(scale)
    listed = suite(scratch / "listed", ["; RUN: true\n"] * (1000 * scale))
    listing = ["lit", "--show-tests", listed]
    yield Case("litcheck run, listing tests", ["litcheck", "run", "--show-tests", listed], listing)
    yield Case("pytest, listing tests", [*PYTEST, "--collect-only", listed], listing, Path(listed))

    one = f"{listed}/group0/t0.ll"
    yield Case("litcheck run, one of those tests", ["litcheck", "run", "-q", one], ["lit", "-q", one])

    texts = [f"; RUN: echo v{n} > %t\n; RUN: FileCheck %s < %t\n; CHECK: v[[#]]\n" for n in range(100 * scale)]
    yield from through_both("small tests", suite(scratch / "small", texts))

    texts = [f"; RUN: echo v{n} | FileCheck %s\n; CHECK: w{n}\n" for n in range(20 * scale)]
    yield from through_both("failing tests", suite(scratch / "failing", texts), exit_code=1)

    texts = [folding_test(generator) for _ in range(10 * scale)]
    yield from through_both("LLVM's opt", suite(scratch / "native", texts))

    tool = scratch / "python-tool"
    tool.write_text(PYTHON_TOOL)
    tool.chmod(0o755)
    texts = [f'; RUN: {tool} a{n} | FileCheck %s\n; CHECK: ["a{n}"]\n' for n in range(6 * scale)]
    yield from through_both("a warm Python tool", suite(scratch / "python", texts), warm=tool.name)
