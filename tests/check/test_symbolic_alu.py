"""Each ALU instruction's one meaning must give on z3 what it gives on numpy."""

import random
import re

import numpy as np
import pytest
import z3

from isa_samples import spellings
from wavecc.check.proofs.numbers import from_bits
from wavecc.check.proofs.reals import spelled_out
from wavecc.check.proofs.terms import NoMeaning
from wavecc.check.proofs.wave import SymbolicWave
from wavecc.emulator.instruction import parse_instruction
from wavecc.emulator.memory import Memory
from wavecc.emulator.scalar import decode_scalar
from wavecc.emulator.vector import decode_vector
from wavecc.emulator.wave import Mode, Wave
from wavecc.errors import UnsupportedError
from wavecc.isa.processors import make_target
from wavecc.isa.registers import FIRST_VGPR, SCC, VCC
from wavecc.isa.table import opcodes

EDGES = [0, 1, 5, 16, 31, 32, 0x8000, 0x7FFF3C00, 0x3F800000, 0xBFC00000, 0x7F800000, 1 << 31, 0x7FFFFFFF, 0xFFFFFFFF]
NAN = {16: 0x7E00, 32: 0x7FC00000, 64: 0x7FF8 << 48}


def alu_instructions(cpus):
    """Each once, on the first processor that has it."""
    seen = set()
    for cpu in cpus:
        target = make_target("amdgcn--", cpu)
        for name, opcode in opcodes(target).items():
            computes = (
                opcode.uses
                and (opcode.defs or "scc" in opcode.writes)
                and not opcode.traits & {"indexed", "mfma", "wmma"}
            )
            if opcode.encoding.startswith(("sop", "vop")) and computes and name not in seen:
                seen.add(name)
                texts = [text for text in spellings(opcode, target) if not re.search("_e32|_e64|_dpp", text)]
                yield from ((text, target) for text in texts)


def is_nan(bits, width):
    return bits % (1 << (width - 1)) > NAN[width] & (NAN[width] << 1) % (1 << (width - 1))


def agree(instruction, symbolic, concrete, register):
    """A NaN's payload is unknown to the prover."""
    type = instruction.opcode.defs[0].type if instruction.opcode.defs and register >= FIRST_VGPR else ""
    width = 16 if "16" in type or re.search("mix(lo|hi)", instruction.name) else {"f32": 32, "f64": 64}.get(type[-3:])
    if "_f" not in instruction.name or not width:
        return symbolic == concrete
    pairs = [(symbolic >> at & (1 << width) - 1, concrete >> at & (1 << width) - 1) for at in range(0, 64, width)]
    return all(a == b or (is_nan(a, width) and is_nan(b, width)) for a, b in pairs)


def compare(text, target, rng):
    """The first difference, if any. Raises if the instruction has no symbolic meaning."""
    instruction = parse_instruction(text, target, int)
    step = (decode_scalar if text.startswith("s_") else decode_vector)(instruction)
    mode = Mode(denormals=rng.choice((0, 15)), ieee=rng.random() < 0.7)
    operands = (*instruction.uses, *instruction.defs)
    registers = {SCC, VCC, VCC + 1} | {register for operand in operands for register in operand.registers}
    start = SymbolicWave(target, mode)
    start.exec = (1 << target.wave_size) - 1
    variables = {register: z3.BitVec(f"r{register}", 1 if register == SCC else 32) for register in sorted(registers)}
    for register, variable in variables.items():
        start.s[register] = from_bits(variable)
    end = start.after(step)
    results = {SCC: 1} | {each.first: each.size for each in instruction.defs}
    masks = {each.first for each in instruction.defs if each.slot.kind == "mask" and text.startswith("v_")}
    formulas = {
        first: z3.If(end.lane.bit(end.scalar(first, size)), z3.BitVecVal(1, 1), 0)
        if first in masks
        else spelled_out(end.scalar(first, size).bits(32 * size))
        for first, size in results.items()
    }
    for _ in range(6):
        values = {r: (rng.choice(EDGES) if rng.random() < 0.6 else rng.getrandbits(32)) for r in variables}
        values[SCC] &= 1
        wave = Wave(target, Memory(), mode)
        for register, value in values.items():
            (wave.set_vector if register >= FIRST_VGPR else wave.set_scalar)(register, 1, value)
        with np.errstate(all="ignore"):
            step(wave)
        model = z3.Model()
        for register, variable in variables.items():
            model.update_value(variable, z3.BitVecVal(values[register], variable.size()))
        for first, size in results.items():
            concrete = int(wave.vector(first, size)[0]) % (1 << 64) if first >= FIRST_VGPR else wave.scalar(first, size)
            symbolic = model.eval(formulas[first], True).as_long()
            if not agree(instruction, symbolic, concrete & 1 if first in masks else concrete, first):
                return f"{text} with {[hex(each) for each in values.values()]}: {symbolic:#x}, not {concrete:#x}"
    return None


@pytest.mark.parametrize("unit", ["s_", "v_"])
def test_z3_and_numpy_agree(unit):
    rng, differences, compared = random.Random(0), [], 0
    for text, target in alu_instructions(["gfx906", "gfx1100", "tahiti", "gfx950", "gfx1201"]):
        # The hardware's approximations are unknown functions to the prover.
        if text.startswith(unit) and not any(word in text for word in ("rcp", "rsq", "sqrt", "_exp_", "_log_")):
            try:
                differences += filter(None, [compare(text, target, rng)])
                compared += 1
            except (NoMeaning, UnsupportedError, LookupError):
                pass
    assert differences == []
    assert compared > (100 if unit == "s_" else 700)
