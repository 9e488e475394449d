"""Where opt 22 folds on an assumption that need not hold, we leave the instruction alone."""

import pytest

from wavecc.ir.printer import print_module
from wavecc.ir.reader import read_module
from wavecc.simplify import instsimplify
from wavecc.simplify.fold import fold

FLUSHING = '"denormal-fp-math"="preserve-sign,preserve-sign"'
DENORMAL = "float 0x3800000000000000"


def folded(instruction, attributes="", declarations=""):
    module = read_module(f"{declarations}\ndefine void @f() {attributes} {{\n  %r = {instruction}\n  ret void\n}}")
    result = fold(next(module.functions["f"].instructions()))
    return result and repr(result)


@pytest.mark.parametrize(
    "instruction",
    [
        f"fpext {DENORMAL} to double",
        f"call float @llvm.ceil.f32({DENORMAL})",
        f"call float @llvm.fma.f32({DENORMAL}, float 1024.0, float 0.0)",
        f"call float @llvm.sqrt.f32({DENORMAL})",
    ],
)
def test_a_denormal_that_the_mode_flushes_is_not_read_as_it_stands(instruction):
    assert folded(instruction) is not None
    assert folded(instruction, FLUSHING) is None


def test_an_exact_zero_sum_depends_on_the_rounding_mode():
    def difference(rounding):
        settings = f'metadata !"round.{rounding}", metadata !"fpexcept.ignore"'
        return folded(f"call half @llvm.experimental.constrained.fsub.f16(half 1.0, half 1.0, {settings})", "strictfp")

    assert [difference(mode) for mode in ("upward", "downward", "dynamic")] == ["half 0xH0000", "half 0xH8000", None]


def test_a_function_is_aligned_only_if_the_layout_says_so():
    low_bit = "and i64 ptrtoint (ptr @f to i64), 1"
    assert folded(low_bit) is None
    assert folded(low_bit, declarations='target datalayout = "Fi32"') == "i64 0"


def test_a_sum_across_the_wave_depends_on_the_active_lanes():
    assert folded("call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 3, i32 0)") is None
    assert folded("call i32 @llvm.amdgcn.wave.reduce.max.i32(i32 3, i32 0)") == "i32 3"


def test_a_gpu_has_no_c_library():
    call, declaration = "call double @sin(double 0.0)", "declare double @sin(double)"
    assert folded(call, declarations=declaration) == "double 0.000000e+00"
    assert folded(call, declarations=f'target triple = "amdgcn--"\n{declaration}') is None


def test_doubling_an_address_again_and_again_stays_small():
    steps = "".join(f"  %v{step + 1} = add i64 %v{step}, %v{step}\n" for step in range(2000))
    module = read_module(f"define i64 @f() {{\n  %v0 = ptrtoint ptr @f to i64\n{steps}  ret i64 %v2000\n}}")
    instsimplify.run(module.functions["f"], None)
    assert len(print_module(module)) < 100_000
