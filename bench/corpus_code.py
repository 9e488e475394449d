"""Compiles every function under a folder of .ll files, on both selectors, and totals the code.

The processors take turns. With --beside-llc it prints a table of instructions, registers, spills and time for the
functions that both compile. With --most it is a gate: more instructions than that, or a wrong result, exit with 1.
"""

import argparse
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from wavecc.check.checker import check_module
from wavecc.ir.reader import read_module
from wavecc.isa.processors import make_target
from wavecc.options import Options
from wavecc.pipeline import compile_module

PROCESSORS = ("tahiti", "fiji", "gfx900", "gfx1010", "gfx1100")
SELECTORS = ("SelectionDAG", "GlobalISel")
FUNCTION = re.compile(r"^(\S+):.*; @.*\n((?:.*\n)*?)\.Lfunc_end((?:.*\n)*?; ScratchSize.*)", re.M)
RESOURCES = {"SGPRs": r"NumS[Gg]\w+: (\d+)", "VGPRs": r"NumVgprs: (\d+)", "scratch bytes": r"ScratchSize: (\d+)"}
INSTRUCTION = re.compile(r"^\s+(?!s_(?:waitcnt|nop|delay_alu|clause|code_end|sendmsg))[a-z]\w+", re.M)


class Job(NamedTuple):
    path: Path
    cpu: str
    global_isel: bool
    beside_llc: bool


def measure(assembly: str) -> dict[str, Counter[str]]:
    functions = {}
    for name, body, comments in FUNCTION.findall(assembly):
        sizes = {"instructions": len(INSTRUCTION.findall(body)), "SGPR spills": body.count("v_writelane_b32")}
        sizes |= {what: sum(map(int, re.findall(pattern, comments))) for what, pattern in RESOURCES.items()}
        functions[name] = Counter(sizes)
    return functions


def run(job: Job) -> tuple[Counter[str], Counter[str], list[str]]:
    """Our totals, llc's, and the wrong functions."""
    source = job.path.read_bytes()
    triple = "amdgcn--" if re.search(rb"amdgpu_[cpv]s\b", source) else "amdgcn-amd-amdhsa"
    options = Options(make_target(triple, job.cpu), global_isel=job.global_isel)
    start = time.perf_counter()
    compiled = compile_module(read_module(source, str(job.path), triple), options)
    seconds, ours = time.perf_counter() - start, measure(compiled.assembly)
    if not job.beside_llc:
        verdicts = check_module(read_module(source, str(job.path), triple), compiled.assembly, options, effort=0.25)
        wrong = [f"{job.path} on {job.cpu}: {verdict}" for verdict in verdicts if verdict.status == "wrong"]
        return sum(ours.values(), Counter(refused=len(compiled.failures))), Counter(), wrong
    flags = [f"-mtriple={triple}", f"-mcpu={job.cpu}", f"-global-isel={job.global_isel:d}", "-mattr=-real-true16"]
    start = time.perf_counter()
    done = subprocess.run(["llc-22", *flags, "-o", "-", job.path], capture_output=True, text=True, check=False)
    llc_seconds, theirs = time.perf_counter() - start, measure(done.stdout)
    if done.returncode:
        return Counter(), Counter(), []
    totals = [
        sum((functions[name] for name in ours.keys() & theirs.keys()), Counter(milliseconds=round(1000 * elapsed)))
        for functions, elapsed in ((ours, seconds), (theirs, llc_seconds))
    ]
    return totals[0], totals[1], []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--beside-llc", action="store_true")
    parser.add_argument("--most", type=int, metavar="INSTRUCTIONS")
    parser.add_argument("--most-refused", type=int, default=0, metavar="FUNCTIONS", help="these shrink the total")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.rglob("*.ll"))
    overall: Counter[str] = Counter()
    wrong = []
    with ProcessPoolExecutor() as pool:
        for global_isel, selector in enumerate(SELECTORS):
            cpus = (PROCESSORS[index % len(PROCESSORS)] for index in range(len(paths)))
            jobs = [Job(*pair, bool(global_isel), arguments.beside_llc) for pair in zip(paths, cpus, strict=True)]
            results = list(pool.map(run, jobs))
            ours, theirs = (sum((result[side] for result in results), Counter[str]()) for side in (0, 1))
            overall += ours
            wrong += [line for result in results for line in result[2]]
            for what in theirs:
                print(f"| {selector} | {what} | {ours[what]:,} | {theirs[what]:,} | {ours[what] / theirs[what]:.2f}x |")
    total, refused = overall["instructions"], overall["refused"]
    print(*wrong, f"{total} instructions; {refused} functions refused, {len(wrong)} wrong", sep="\n")
    if arguments.most is None:
        return int(bool(wrong))
    return int(bool(wrong) or not 0 < total <= arguments.most or refused > arguments.most_refused)


if __name__ == "__main__":
    sys.exit(main())
