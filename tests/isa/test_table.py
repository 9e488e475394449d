"""Every row of the instruction table, and every trait that it claims, against LLVM's assembler."""

import re
import subprocess

import pytest

from isa_samples import CPUS, NEW_CPUS, spellings
from llvm_tools import LLVM_BIN, needs_llvm
from wavecc.isa.opcode import TRAITS
from wavecc.isa.processors import make_target
from wavecc.isa.table import mnemonics, opcodes


@needs_llvm
@pytest.mark.parametrize(
    ("cpu", "halves"), [*((cpu, "-") for cpu in CPUS + NEW_CPUS), ("gfx1100", "+"), ("gfx1200", "+")]
)
def test_llvm_assembles_every_row_under_the_same_name(cpu, halves):
    target = make_target("amdgcn--", cpu, f"{halves}real-true16")
    lines = [line for opcode in opcodes(target).values() for line in spellings(opcode, target)]
    assert {trait for opcode in opcodes(target).values() for trait in opcode.traits} <= TRAITS.keys()
    command = [LLVM_BIN / "llvm-mc", "-triple=amdgcn--", f"-mcpu={cpu}", f"-mattr={halves}real-true16"]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, check=False)
    assert re.findall(r"error: (.*\n.*)", done.stderr) == []

    def bare(line):
        return re.sub("_(e32|e64|sdwa|dpp)$", "", line.split()[0])

    printed = [bare(line) for line in done.stdout.splitlines() if line.strip() and ".text" not in line]
    assert {(bare(ours), theirs) for ours, theirs in zip(lines, printed, strict=True) if bare(ours) != theirs} == set()


@pytest.mark.parametrize(
    ("cpu", "spelling"), [("tahiti", "v_add_i32"), ("fiji", "v_add_u32"), ("gfx900", "v_add_co_u32")]
)
def test_the_two_look_ups_are_separate(cpu, spelling):
    target = make_target("amdgcn--", cpu)
    assert opcodes(target)["v_add_co_u32"].name == spelling
    assert mnemonics(target)[spelling].generic == "v_add_co_u32"
    assert ("v_add_u32" in opcodes(target)) == (cpu == "gfx900")


def test_commuted_forms():
    table = opcodes(make_target("amdgcn--", "gfx900"))
    names = ["v_add_f32", "v_sub_u32", "v_cmp_nlt_f32", "s_cmp_eq_u32", "v_lshlrev_b32", "s_sub_u32", "v_cmp_class_f32"]
    expected = ["v_add_f32", "v_subrev_u32", "v_cmp_ngt_f32", "s_cmp_eq_u32", None, None, None]
    assert [table[name].commuted for name in names] == expected
