"""s_clause and s_delay_alu."""

import re

from compiling import compile_text, function, options_for, verdicts


def lines(text, cpu):
    options = options_for(cpu)
    assembly = compile_text(text, options).assembly
    assert [verdict.status for verdict in verdicts(text, assembly, options)] == ["ok"]
    return re.findall(r"^\t([a-z].*)", assembly, re.M)


def test_a_clause_covers_exactly_the_neighbouring_loads():
    loads = [f"%{name} = load i32, ptr addrspace(1) %{name}p" for name in "abc"]
    pointers = ", ".join(f"ptr addrspace(1) %{name}p" for name in "abc")
    text = function(f"i32 @f({pointers})", *loads, "%d = add i32 %a, %b", "add i32 %c, %d")
    code = lines(text, "gfx1030")
    start = code.index("s_clause 2")
    assert [line.startswith("global_load") for line in code[start + 1 : start + 5]] == [True, True, True, False]
    assert not any("s_clause" in line for line in lines(text, "gfx900"))


def test_a_delay_names_the_result_that_each_instruction_waits_for():
    steps = ["%a = call float @llvm.amdgcn.rcp.f32(float %x)", "%b = fmul float %a, %x", "%c = fdiv afn float 1.0, %b"]
    hints = [
        line for line in lines(function("float @f(float %x)", *steps, "fsub float %c, %x"), "gfx1200") if "dela" in line
    ]
    assert hints == [
        "s_delay_alu instid0(TRANS32_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)",
        "s_delay_alu instid0(TRANS32_DEP_1)",
    ]


def test_independent_instructions_need_no_delay():
    text = function("<2 x i32> @f(<2 x i32> %x, <2 x i32> %y)", "mul <2 x i32> %x, %y")
    assert not any("s_delay_alu" in line for line in lines(text, "gfx1100"))
