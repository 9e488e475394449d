"""`wavecc check --prove` must prove right code, and never wrong code."""

import re

import pytest

from compiling import compile_text, options_for
from wavecc.check.checker import Checker
from wavecc.check.proofs.refinement import Refinement
from wavecc.check.proofs.terms import NoMeaning
from wavecc.check.proofs.verdicts import prove_function
from wavecc.cli import main
from wavecc.ir.reader import read_module

# Each is right with RARE as 0. With RARE as the last instruction's value, it is wrong for one input in 2 ** 32.
RARE = "%hash = mul i32 %x, 40503\n%hit = icmp eq i32 %hash, 123456789\n%rare = zext i1 %hit to i32"
PROGRAMS = {
    "result": """define i32 @f(i32 %x, i32 %y) { BUG
        %r = call i32 @llvm.sadd.sat(i32 %x, i32 %y)
        %s = xor i32 %r, RARE
        ret i32 %s }""",
    "stored value": """define amdgpu_kernel void @f(ptr addrspace(1) %in, ptr addrspace(1) %out) {
        %id = call i32 @llvm.amdgcn.workitem.id.x()
        %p = getelementptr <2 x i32>, ptr addrspace(1) %in, i32 %id
        %pair = load <2 x i32>, ptr addrspace(1) %p
        %x = extractelement <2 x i32> %pair, i32 1 BUG
        %sum = add i32 %x, RARE
        %q = getelementptr i32, ptr addrspace(1) %out, i32 %id
        store i32 %sum, ptr addrspace(1) %q
        ret void }""",
    "address": """define void @f(ptr addrspace(3) %p, i32 %x) { BUG
        %q = getelementptr i16, ptr addrspace(3) %p, i32 RARE
        %short = trunc i32 %x to i16
        store i16 %short, ptr addrspace(3) %q
        ret void }""",
    "divergent branch": """define i32 @f(i32 %x, i32 %y, ptr addrspace(1) %p) {
        entry: BUG
        %z = or i32 %y, RARE
        %c = trunc i32 %z to i1
        br i1 %c, label %then, label %end
        then:
        store i32 %x, ptr addrspace(1) %p
        br label %end
        end:
        %r = phi i32 [1, %then], [%y, %entry]
        ret i32 %r }""",
    "uniform branch": """define amdgpu_kernel void @f(i32 %x, float %y, ptr addrspace(1) %p) {
        entry: BUG
        %limit = uitofp i32 RARE to float
        %c = fcmp olt float %y, %limit
        br i1 %c, label %then, label %end
        then:
        store i32 %x, ptr addrspace(1) %p
        br label %end
        end:
        ret void }""",
    "float": """define float @f(i32 %x, float %a) { BUG
        %flip = shl i32 RARE, 31
        %changed = xor i32 %x, %flip
        %c = bitcast i32 %changed to float
        %product = fmul float %a, %c
        %r = fneg float %product
        ret float %r }""",
    "array on the stack": """define i32 @f(i32 %x, i32 %i) { BUG
        %array = alloca [2 x i32], addrspace(5)
        store volatile [2 x i32] [i32 5, i32 9], ptr addrspace(5) %array
        %j = xor i32 %i, RARE
        %index = and i32 %j, 1
        %p = getelementptr i32, ptr addrspace(5) %array, i32 %index
        %r = load volatile i32, ptr addrspace(5) %p
        %s = add i32 %r, %x
        ret i32 %s }""",
}


def prepared(text, code_text, cpu, edit=lambda assembly: assembly):
    options = options_for(cpu)
    [function] = read_module(text, triple=options.target.triple).definitions
    return Checker(edit(compile_text(code_text, options).assembly), options), function


def right(name):
    return PROGRAMS[name].replace("BUG", "").replace("RARE", "0")


def is_proved(checker, function):
    """By the solver alone, without the sampling that would hide its faults."""
    try:
        return Refinement(checker.harness(function), False, 5).failure() is None
    except NoMeaning:
        return False


@pytest.mark.parametrize("cpu", ["tahiti", "gfx906", "gfx1100"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_right_code_is_proved_and_a_rare_fault_is_found(name, cpu):
    assert str(prove_function(*prepared(right(name), right(name), cpu))) == "proved f"
    checker, function = prepared(right(name), PROGRAMS[name].replace("BUG", f"\n{RARE}").replace("RARE", "%rare"), cpu)
    assert prove_function(checker, function).status == "wrong"


@pytest.mark.parametrize("name", PROGRAMS)
def test_no_code_is_proved_without_one_of_its_instructions(name):
    lines = compile_text(right(name), options_for("gfx906")).assembly.splitlines()
    needed = [n for n, line in enumerate(lines) if re.match(r"\s+(v_|global_|ds_|buffer_|s_(load|and|or|cmp))", line)]
    assert needed
    for number in needed:
        assembly = "\n".join(lines[:number] + lines[number + 1 :])
        assert not is_proved(*prepared(right(name), right(name), "gfx906", lambda _: assembly)), lines[number]  # noqa: B023


COPY = "define void @f(ptr addrspace(1) %p, i32 %x) { store i32 %x, ptr addrspace(1) %p ret void }"
SWAP = """define void @f(ptr addrspace(1) NOALIAS %p, ptr addrspace(1) %q) {
    store i32 1, ptr addrspace(1) %p
    store i32 2, ptr addrspace(1) %q
    ret void }"""
STORE = "global_store_dword v[0:1], v2, off"
SWAPPED = "v_mov_b32 v4, 2 ; global_store_dword v[2:3], v4, off ; v_mov_b32 v4, 1 ; global_store_dword v[0:1], v4, off"

FLAT_COPY = COPY.replace(" addrspace(1)", "")
FLAT_AND_LOCAL = """define void @f(ptr %p, ptr addrspace(3) %q, i32 %x, i32 %y) {
    store i32 %x, ptr %p
    store i32 %y, ptr addrspace(3) %q
    ret void }"""
CANONICAL = "define float @f(float %x) { %r = call float @llvm.canonicalize(float %x) ret float %r }"
STEP = "define ptr addrspace(3) @f(ptr addrspace(3) %p, i32 %n) { %q = getelementptr HOW ret ptr addrspace(3) %q }"
UNSIGNED_STEP = STEP.replace("HOW", "nuw i8, ptr addrspace(3) %p, i32 %n")


@pytest.mark.parametrize(
    ("text", "body", "is_right"),
    [
        # A flat pointer may lead to LDS.
        (FLAT_COPY, "flat_store_dword v[0:1], v2", True),
        (FLAT_COPY, STORE, False),
        (FLAT_AND_LOCAL, "ds_write_b32 v2, v4 ; flat_store_dword v[0:1], v3", False),
        (CANONICAL, "v_max_f32 v0, v0, v0", True),
        (CANONICAL, "s_nop 0", False),
        (UNSIGNED_STEP, "v_add_u32 v0, v0, v1", True),
        (UNSIGNED_STEP, "v_max_i32 v1, 0, v1 ; v_add_u32 v0, v0, v1", False),
        (STEP.replace("HOW", "inbounds i32, ptr addrspace(3) %p, i32 -1"), "s_nop 0", False),
        (COPY, STORE, True),
        (COPY, f"v_readfirstlane_b32 s4, v2 ; v_mov_b32 v2, s4 ; {STORE}", False),
        (
            COPY.replace("i32 %x)", "i32 inreg %x)"),
            f"v_mov_b32 v2, s16 ; v_readfirstlane_b32 s4, v2 ; v_mov_b32 v2, s4 ; {STORE}",
            True,
        ),
        # Another lane may make the branch go, and one lane is no more special than the rest.
        (COPY, f"v_cmp_ne_u32 vcc, v2, v3 ; s_cbranch_vccnz .L1 ; {STORE} ; .L1:", False),
        (COPY, f"s_mov_b64 s[4:5], exec ; s_andn2_b64 exec, exec, 32 ; {STORE} ; s_mov_b64 exec, s[4:5]", False),
        (COPY, f"{STORE} ; s_or_saveexec_b64 s[4:5], -1 ; v_mov_b32 v9, 0 ; s_mov_b64 exec, s[4:5]", False),
        (COPY, f"{STORE} ; v_mov_b32 v40, 0", False),
        # Writing back what was there races with whoever owns the byte.
        (COPY, f"{STORE} ; global_load_dword v2, v[0:1], off offset:4 ; {STORE} offset:4", False),
        (SWAP.replace("NOALIAS", "noalias"), SWAPPED, True),
        (SWAP.replace("NOALIAS", ""), SWAPPED, False),
    ],
)
def test_lanes_and_memory(text, body, is_right):
    assembly = f"f: ; {body} ; s_setpc_b64 s[30:31]".replace(" ; ", "\n")
    assert is_proved(*prepared(text, text, "gfx906", lambda _: assembly)) == is_right


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("define float @f(float %x) { %r = call float @llvm.sin(float %x) ret float %r }", "sin has no symbolic"),
        (
            """define i32 @f(i32 %n) { e: br label %l
            l: %i = phi i32 [0, %e], [%j, %l]
            %j = add i32 %i, 3
            %c = icmp ult i32 %j, %n
            br i1 %c, label %l, label %x
            x: ret i32 %j }""",
            "it has a loop",
        ),
    ],
)
def test_what_is_not_proved_keeps_its_verdict_and_says_why(text, reason):
    verdict = prove_function(*prepared(text, text, "gfx906"))
    assert verdict.status == "ok" and "not proved: " in verdict.reason and reason in verdict.reason


def test_only_the_option_gives_proofs(tmp_path, capsys):
    (source := tmp_path / "f.ll").write_text(right("result"))
    for flags, word in (([], "ok"), (["--prove"], "proved")):
        assert main(["check", "-mtriple=amdgcn", "-mcpu=gfx906", *flags, str(source)]) == 0
        assert capsys.readouterr().out == f"{word} f\n"
