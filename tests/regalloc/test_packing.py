"""CDNA's packed float instructions."""

import random
import re

import pytest

from compiling import compile_text, options_for, verdicts

SELECTORS = pytest.mark.parametrize("global_isel", [False, True], ids=["dag", "gisel"])
T = "<4 x float>"


def kernel(*lines):
    """It has the loaded vectors %a and %b, the uniform %u, and splats %k and %l. It stores %r."""
    start = [
        f"define amdgpu_kernel void @k(ptr addrspace(1) %in, {T} %u, float %uniform) {{",
        "entry:",
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        f"%p = getelementptr [2 x {T}], ptr addrspace(1) %in, i32 %id",
        f"%q = getelementptr {T}, ptr addrspace(1) %p, i32 1",
        f"%a = load {T}, ptr addrspace(1) %p",
        f"%b = load {T}, ptr addrspace(1) %q",
        "%own = uitofp i32 %id to float",
    ]
    for name, scalar in (("k", "uniform"), ("l", "own")):
        start += [f"%{name}0 = insertelement {T} poison, float %{scalar}, i32 0"]
        start += [f"%{name} = shufflevector {T} %{name}0, {T} poison, <4 x i32> zeroinitializer"]
    return "\n".join([*start, *lines, f"store {T} %r, ptr addrspace(1) %p", "ret void }"])


def arithmetic(text, cpu="gfx942", global_isel=False):
    options = options_for(cpu, global_isel, triple="amdgcn-amd-amdhsa")
    assembly = compile_text(text, options).assembly
    assert [verdict.status for verdict in verdicts(text, assembly, options)] == ["ok"]
    return re.findall(r"^\t(v_(?:pk_)?(?:add|sub|mul|fma|fmac)_f32)", assembly, re.M)


@SELECTORS
@pytest.mark.parametrize("other", ["%b", "%u", "%k", "%l", "splat (float 4.0)"])
@pytest.mark.parametrize(("operation", "packed"), [("fadd", "add"), ("fsub", "add"), ("fmul", "mul")])
def test_two_elements_take_one_instruction(global_isel, operation, packed, other):
    text = kernel(f"%r = {operation} {T} %a, {other}")
    assert arithmetic(text, "gfx90a" if global_isel else "gfx942", global_isel) == [f"v_pk_{packed}_f32"] * 2


@SELECTORS
def test_a_loop_keeps_its_sums_in_pairs(global_isel):
    loop = ["br label %loop", "loop:", f"%s = phi {T} [ %b, %entry ], [ %r, %loop ]"]
    loop += ["%i = phi i32 [ 0, %entry ], [ %j, %loop ]", f"%at = getelementptr {T}, ptr addrspace(1) %p, i32 %i"]
    loop += [f"%x = load {T}, ptr addrspace(1) %at", f"%r = call {T} @llvm.fma({T} %x, {T} %k, {T} %s)"]
    loop += ["%j = add i32 %i, 1", "%more = icmp ult i32 %j, 2", "br i1 %more, label %loop, label %end", "end:"]
    assert arithmetic(kernel(*loop), global_isel=global_isel) == ["v_pk_fma_f32"] * 2


def test_other_processors_have_none():
    assert arithmetic(kernel(f"%r = fadd {T} %a, %b"), "gfx908") == ["v_add_f32"] * 4


def random_expression(seed):
    rng, values, lines = random.Random(seed), ["%a", "%b", "%a", "%b", "%u", "%k", "%l", "splat (float 0.5)"], []
    for number in range(rng.randrange(2, 9)):
        x, y, z = (f"{T} {rng.choice(values[-3:] if rng.random() < 0.4 else values)}" for _ in range(3))
        order = ", ".join(f"i32 {rng.randrange(8)}" for _ in range(4))
        choices = [f"{op} {x}, {y.removeprefix(T)}" for op in ("fadd", "fsub", "fmul")]
        choices += [f"call {T} @llvm.fma({x}, {y}, {z})", f"fneg {x}", f"call {T} @llvm.fabs({x})"]
        lines.append(f"%t{number} = {rng.choice([*choices, f'shufflevector {x}, {y}, <4 x i32> <{order}>'])}")
        values.append(f"%t{number}")
    return kernel(*lines, f"%r = fadd {T} {values[-1]}, {values[-2]}")


def test_random_expressions():
    found = (arithmetic(random_expression(seed), global_isel=bool(seed % 2)) for seed in range(40))
    assert sum(any("pk" in name for name in each) for each in found) > 20
