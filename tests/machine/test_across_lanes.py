"""DPP, permutations, whole-wave mode, reductions and AGPRs, run on the emulator."""

import pytest

from compiling import compile_text, options_for, verdicts

REDUCTIONS = "".join(
    f"""
define {type} @{name}_{type}({type} %x, i32 %c) {{
  %some = icmp ult i32 %c, 3000000000
  br i1 %some, label %reduce, label %end
reduce:
  %all = call {type} @llvm.amdgcn.wave.reduce.{name}({type} %x, i32 0)
  br label %end
end:
  %result = phi {type} [%all, %reduce], [%x, %0]
  ret {type} %result
}}"""
    for name, type in (("add", "i32"), ("sub", "i64"), ("min", "i32"), ("umax", "i64"), ("and", "i32"))
)
SCAN = """
define i32 @scan(i32 %x, i32 %kept, i32 %c) {
  %some = icmp ult i32 %c, 3000000000
  br i1 %some, label %scan, label %end
scan:
  %all = call i32 @llvm.amdgcn.set.inactive(i32 %x, i32 1)
  %left = call i32 @llvm.amdgcn.update.dpp(i32 7, i32 %all, i32 273, i32 15, i32 13, i1 false)
  %sum = add i32 %left, %all
  %mirrored = call i32 @llvm.amdgcn.mov.dpp(i32 %sum, i32 320, i32 15, i32 15, i1 true)
  %whole = call i32 @llvm.amdgcn.strict.wwm(i32 %mirrored)
  br label %end
end:
  %result = phi i32 [%whole, %scan], [%kept, %0]
  ret i32 %result
}"""
PERMUTE = """
define i64 @rows(i64 %old, i64 %x) {
  %result = call i64 @llvm.amdgcn.permlanex16(i64 %old, i64 %x, i32 305419896, i32 -1, i1 false, i1 true)
  ret i64 %result
}"""


def statuses(text, cpu, global_isel=False):
    options = options_for(cpu, global_isel)
    compiled = compile_text(text, options)
    assert compiled.failures == {}
    return compiled.assembly, {verdict.status for verdict in verdicts(text, compiled.assembly, options)}


@pytest.mark.parametrize(
    ("cpu", "global_isel", "text"),
    [
        ("tahiti", False, REDUCTIONS),
        ("gfx900", True, REDUCTIONS + SCAN),
        ("gfx1100", False, REDUCTIONS + SCAN + PERMUTE),
    ],
    ids=["tahiti", "gfx900", "gfx1100"],
)
def test_values_cross_lanes(cpu, global_isel, text):
    assert statuses(text, cpu, global_isel)[1] == {"ok"}


@pytest.mark.parametrize("cpu", ["gfx908", "gfx942"])
def test_idle_agprs_take_spills(cpu):
    loads = [
        f"%v{n} = load volatile i32, ptr addrspace(3) inttoptr (i32 {4 * n} to ptr addrspace(3))" for n in range(20)
    ]
    stores = [f"store volatile i32 %v{n}, ptr addrspace(1) %p" for n in range(20)]
    asm = 'call void asm "", "a"(i32 0)' * (cpu == "gfx942")
    text = 'define void @f(ptr addrspace(1) %p) "amdgpu-num-vgpr"="16" {\n' + "\n".join(
        [asm, *loads, *stores, "ret void }"]
    )
    assembly, found = statuses(text, cpu)
    assert "v_accvgpr_read" in assembly
    assert "; ScratchSize: 0" in assembly
    assert found == {"ok"}
    declined = text.replace(asm or "?", "").replace(' "amdgpu-num', ' "amdgpu-agpr-alloc"="0" "amdgpu-num')
    assert "v_accvgpr" not in statuses(declined, cpu)[0]
