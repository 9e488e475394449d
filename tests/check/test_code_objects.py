"""`--asm` takes a code object as well as text."""

import shutil
import subprocess

import pytest

from llvm_tools import LLVM_BIN, needs_llvm
from wavecc.cli import main

pytestmark = [needs_llvm, pytest.mark.skipif(not shutil.which("ld.lld-22"), reason="needs lld 22")]
MODULE = """
@table = private unnamed_addr addrspace(4) constant [4 x i32] [i32 3, i32 5, i32 7, i32 11]
@named = protected addrspace(1) global [2 x i32] [i32 1, i32 2]
@far = addrspace(1) global i32 9
define internal i32 @twice(i32 %x) noinline {
  %r = shl i32 %x, 1
  ret i32 %r
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %in = icmp ult i32 %group, %n
  br i1 %in, label %work, label %done
work:
  %low = and i32 %id, 3
  %at = getelementptr i32, ptr addrspace(4) @table, i32 %low
  %a = load i32, ptr addrspace(4) %at
  %b = load i32, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @named, i32 1)
  %c = load i32, ptr addrspace(1) @far
  %ab = add i32 %a, %b
  %abc = mul i32 %ab, %c
  %r = call i32 @twice(i32 %abc)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %to
  br label %done
done:
  ret void
}
"""


@pytest.fixture
def check(tmp_path, capfd):
    def run(cpu, compiled=MODULE, is_linked=True):
        flags, code = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={cpu}"], tmp_path / "a kernel.o"
        subprocess.run([LLVM_BIN / "llc", *flags, "-filetype=obj", "-o", code], input=compiled.encode(), check=True)
        if is_linked:
            subprocess.run(["ld.lld-22", "-shared", code, "-o", code := tmp_path / "a kernel.hsaco"], check=True)
        (tmp_path / "k.ll").write_text(MODULE)
        return main(["check", str(tmp_path / "k.ll"), *flags, f"--asm={code}"]), *capfd.readouterr()

    return run


@pytest.mark.parametrize(("cpu", "is_linked"), [("gfx900", True), ("gfx1100", False), ("gfx1200", True)])
def test_calls_tables_and_variables(check, cpu, is_linked):
    assert check(cpu, is_linked=is_linked) == (0, "ok twice\nok k\n", "")


@pytest.mark.parametrize(
    ("old", "new"), [("i32 7, i32 11", "i32 7, i32 12"), ("i32 9", "i32 8"), ("shl i32", "lshr i32")]
)
def test_an_object_of_other_code_is_wrong(check, old, new):
    status, output, _ = check("gfx1030", MODULE.replace(old, new))
    assert status == 1
    assert "wrong k:" in output


def test_a_missing_tool_is_named(check, tmp_path, monkeypatch, capfd):
    check("gfx900")
    monkeypatch.setenv("PATH", "")
    assert (
        main(["check", str(tmp_path / "k.ll"), "-mtriple=amdgcn-amd-amdhsa", f"--asm={tmp_path}/a kernel.hsaco"]) == 1
    )
    assert "llvm-objdump" in capfd.readouterr().err
