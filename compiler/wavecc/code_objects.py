"""Code objects, which LLVM's assembler makes from our text."""

import shutil
import subprocess

from wavecc.errors import CompileError
from wavecc.isa.processors import Target

_PASSED_ON = ("real-true16", "cumode", "tgsplit")


def run_llvm_tool(name: str, arguments: list[str], given: bytes = b"") -> bytes:
    program = shutil.which(f"{name}-22") or shutil.which(name)
    if program is None:
        raise CompileError(f"code objects need LLVM's {name}, and neither {name}-22 nor {name} is on PATH")
    done = subprocess.run([program, *arguments], input=given, capture_output=True, check=False)
    if done.returncode:
        raise CompileError(f"{name} failed:\n{done.stderr.decode(errors='replace').rstrip()}")
    return done.stdout


def assemble(assembly: str, target: Target) -> bytes:
    """A relocatable ELF file. `ld.lld -shared` makes a loadable one of it."""
    modes = (f"{'+' if target.has(mode) else '-'}{mode}" for mode in ("xnack", "sramecc") if target.states(mode))
    features = ",".join(
        [f"+wavefrontsize{target.wave_size}", *modes, *(f"+{name}" for name in _PASSED_ON if target.has(name))]
    )
    arguments = [f"-triple={target.triple}", f"-mcpu={target.cpu}", f"-mattr={features}", "-filetype=obj", "-o", "-"]
    return run_llvm_tool("llvm-mc", arguments, assembly.encode(errors="surrogateescape"))
