"""Compiles the example kernels, runs each grid on the emulator, and compares the result with the known answer."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from problems import GROUP_SIZE, PROBLEMS, Array

from wavecc.check.checker import Checker
from wavecc.check.runner import run_function
from wavecc.errors import CompileError
from wavecc.ir.reader import read_module
from wavecc.isa.processors import make_target
from wavecc.options import Options
from wavecc.pipeline import compile_module

TRIPLE = "amdgcn-amd-amdhsa"
MATRIX_FAMILIES = {"cdna": "mai-insts", "rdna3": "11", "rdna4": "12"}


def source_of(name: str, cpu: str) -> Path | None:
    """Each family of matrix instructions has its own IR, and some processors have none."""
    if name != "gemm":
        return Path(__file__).with_name(f"{name}.ll")
    family = next((family for family, where in MATRIX_FAMILIES.items() if make_target(TRIPLE, cpu).matches(where)), "")
    return Path(__file__).parent / f"matrix/gemm.{family}.ll" if family else None


def run(name: str, cpu: str, global_isel: bool = False, llc: str | None = None) -> tuple[bool, int]:
    """Whether the answer is right, and the modelled cycles of the waves. `llc` compiles in wavecc's place."""
    path = source_of(name, cpu)
    assert path is not None
    options = Options(make_target(TRIPLE, cpu), global_isel=global_isel)
    if llc:
        command = [llc, f"-mcpu={cpu}", f"-global-isel={global_isel:d}", "-mattr=-real-true16", str(path), "-o", "-"]
        assembly = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    else:
        compiled = compile_module(read_module(path.read_bytes()), options)
        if compiled.failures:
            raise CompileError(compiled.failures[name])
        assembly = compiled.assembly
    problem = PROBLEMS[name](np.random.default_rng(0))
    harness = Checker(assembly, options).harness(read_module(path.read_bytes()).functions[name])
    done = run_function(
        harness, list(map(as_json, problem.arguments)), (GROUP_SIZE, 1, 1), (problem.groups, 1, 1), is_timed=True
    )
    result = np.array(done.buffers[0]).astype(problem.arguments[0].dtype)
    return bool(np.allclose(result, problem.answer.ravel(), rtol=0, atol=problem.tolerance)), done.cycles


def cell(name: str, cpu: str, global_isel: bool, llc: str | None) -> int | str:
    """The cycles, or a word for why there are none."""
    try:
        is_right, cycles = run(name, cpu, global_isel, llc)
    except subprocess.CalledProcessError as error:  # llc 22 crashes on wave_sum for GFX6
        print(error, file=sys.stderr)
        return "FAILED"
    return cycles if is_right else "WRONG"


def as_json(argument: Array | np.generic) -> object:
    if isinstance(argument, np.generic):
        return argument.item()
    return {
        "type": {"float16": "half", "float32": "float"}.get(argument.dtype.name, f"i{8 * argument.itemsize}"),
        "data": argument.ravel().tolist(),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", default="gfx900")
    parser.add_argument("--global-isel", action="store_true")
    parser.add_argument("--llc", metavar="PATH", help="also run the code of this llc")
    arguments = parser.parse_args()
    if arguments.llc and not shutil.which(arguments.llc):
        parser.error(f"cannot find {arguments.llc}")
    compilers = {"wavecc": None} | ({"llc": arguments.llc} if arguments.llc else {})
    print(f"{'cycles':12}", *(f"{compiler:>12}" for compiler in compilers))
    all_right = True
    for name in (name for name in PROBLEMS if source_of(name, arguments.cpu)):
        cells = [cell(name, arguments.cpu, arguments.global_isel, llc) for llc in compilers.values()]
        print(f"{name:12}", *(f"{each:>12}" for each in cells))
        all_right &= all(isinstance(each, int) for each in cells)
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
