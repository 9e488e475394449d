"""What LLVM 23 prints, and front ends that are built on it."""

import pytest

from wavecc.cli import main
from wavecc.errors import CompileError
from wavecc.ir.denormals import denormal_mode
from wavecc.ir.printer import print_module
from wavecc.ir.reader import read_module
from wavecc.ir.types import DOUBLE, FLOAT


@pytest.mark.parametrize(
    ("constant", "bits"),
    [
        ("float f0x3DCCCCCD", 0x3DCCCCCD),
        ("float 1.000000e-01", 0x3DCCCCCD),
        ("float f0x7F800001", 0x7F800001),
        ("float 1.00000005960464477539062500000001", 0x3F800001),  # a double would round it to a tie
        ("float -inf", 0xFF800000),
        ("float +nan(0x123)", 0x7FC00123),
        ("float -snan(0x1)", 0xFF800001),
        ("float 0x1.8p-1", 0x3F400000),
        ("half +qnan", 0x7E00),
        ("half -3.333000e-01", 0xB555),
        ("bfloat f0x3E03", 0x3E03),
        ("double f0x400921FB54442D18", 0x400921FB54442D18),
        ("fp128 1.5", 0x3FFF8 << 108),
    ],
)
def test_float_literals(constant, bits):
    assert read_module(f"@g = constant {constant}").globals["g"].initializer.bits == bits


def test_only_literals_change_and_each_takes_its_own_format():
    text = """@f0x3F800000 = constant [5 x i8] c" +inf"
    define <2 x half> @f(float %double, <2 x half> %v) {
    half:
      %a.float = fmul float f0x40490FDB, %double ; float +inf
      %b = fptrunc float %a.float to half
      %c = fadd half %b, 1.000000e-01
      %r = fmul <2 x half> %v, splat (half +inf)
      ret <2 x half> %r
    }"""
    printed = print_module(read_module(text))
    for kept in ('@f0x3F800000 = constant [5 x i8] c" +inf"', "0x400921FB60000000", "0xH2E66", "half 0xH7C00"):
        assert kept in printed


@pytest.mark.parametrize("constant", ["float f0x3F80", "half 1.0e10", "float +snan(0x0)", "half +nan(0x200)"])
def test_a_bad_literal_is_an_error_on_its_line(constant):
    with pytest.raises(CompileError, match=r"in\.ll:2:"):
        read_module(f"@a = constant float +inf\n@b = constant {constant}", "in.ll")


def test_denormal_modes():
    text = "define void @f() #0 { ret void }\nattributes #0 = { denormal_fpenv(dynamic, float: preservesign|ieee) }"
    [function] = read_module(text).definitions
    assert denormal_mode(function.attributes, FLOAT) == ("preserve-sign", "ieee")
    assert denormal_mode(function.attributes, DOUBLE) == ("dynamic", "dynamic")


@pytest.mark.parametrize(
    ("architecture", "flags", "processor"),
    [("amdgpu9.0a", [], "gfx90a"), ("amdgpu10.3", [], "gfx10-3-generic"), ("amdgpu", ["-mcpu=gfx1100"], "gfx1100")],
)
def test_a_triple_names_the_processor(tmp_path, capsys, architecture, flags, processor):
    (source := tmp_path / "k.ll").write_text(f"""target triple = "{architecture}-amd-amdhsa"
    define amdgpu_kernel void @k(ptr addrspace(3) %p) {{ store ptr addrspace(3) %p, ptr addrspace(3) %p ret void }}""")
    assert main(["llc", *flags, str(source), "-o", "-"]) == 0
    assembly = capsys.readouterr().out
    assert f'.amdgcn_target "amdgcn-amd-amdhsa--{processor}"' in assembly and "_b64" not in assembly.split(".rodata")[0]


def test_an_alloca_with_no_address_space_is_private(tmp_path, capsys):
    (source := tmp_path / "k.ll").write_text("""define float @f(float %x) {
      %sums = alloca [2 x float]
      %second = getelementptr inbounds float, float* %sums, i32 1
      store float %x, float* %second
      %r = load float, float* %second
      ret float %r
    }""")
    flags = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", str(source)]
    assert main(["check", "--strict", *flags]) == 0
    assert main(["llc", *flags, "-o", "-"]) == 0
    assert "; ScratchSize: 0" in (assembly := capsys.readouterr().out) and "flat_store" not in assembly
