"""LLVM's opcodes mean what we take them to: code made from llc's own generic MIR does what the IR says."""

import subprocess

import pytest

from compiling import TRIPLE, function, options_for, verdicts
from llvm_tools import LLVM_BIN, needs_llvm
from wavecc.generic.documents import module_of, parse_file
from wavecc.stages import Stages, run_stages

BODIES = {
    "<3 x i16> @f(<3 x i16> %a, <3 x i16> %b)": [
        "%s = shufflevector <3 x i16> %a, <3 x i16> %b, <3 x i32> <i32 4, i32 0, i32 2>",
        "call <3 x i16> @llvm.fshl(<3 x i16> %s, <3 x i16> %a, <3 x i16> %b)",
    ],
    "i64 @f(i24 %a, i24 %b)": [
        "%p = call {i24, i1} @llvm.smul.with.overflow(i24 %a, i24 %b)",
        "%v = extractvalue {i24, i1} %p, 0",
        "%o = extractvalue {i24, i1} %p, 1",
        "%r = select i1 %o, i24 %a, i24 %v",
        "sext i24 %r to i64",
    ],
    "float @f(<4 x float> %v, i32 %i, half %h)": [
        "%k = and i32 %i, 3",
        "%e = extractelement <4 x float> %v, i32 %k",
        "%w = fpext half %h to float",
        "%d = fsub float %e, %w",
        "call float @llvm.round(float %d)",
    ],
    "i32 @f(ptr addrspace(1) %p, i24 %x)": [
        "%q = getelementptr i8, ptr addrspace(1) %p, i64 -7",
        "%b = load i8, ptr addrspace(1) %q",
        "store i24 %x, ptr addrspace(1) %p, align 1",
        "%c = call i8 @llvm.ctlz(i8 %b, i1 false)",
        "zext i8 %c to i32",
    ],
}


@needs_llvm
@pytest.mark.parametrize("stage", ["irtranslator", "legalizer"])
@pytest.mark.parametrize("signature", BODIES)
def test_code_from_the_mir_of_llc_is_right(signature, stage):
    text, options = function(signature, *BODIES[signature]), options_for("fiji", global_isel=True)
    command = [LLVM_BIN / "llc", f"-mtriple={TRIPLE}", "-mcpu=fiji", "-global-isel", f"-stop-after={stage}"]
    mir = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    # What is legal for llc need not be for us.
    file = parse_file(mir.replace(b"legalized:       true", b""), "llc.mir")
    compiled = run_stages(module_of(file, "llc.mir", ""), file, options, Stages())
    assert not compiled.failures
    assert [verdict.status for verdict in verdicts(text, compiled.assembly, options)] == ["ok"]
