"""What a wave can ask of the hardware around it: its registers, its clocks, and the answers to messages.

But for the mode, these are stand-ins. Time stands still, so that both sides of a check read the same clock.
"""

import re

from wavecc.emulator.instruction import Instruction
from wavecc.emulator.memory import MASK32, PRIVATE_APERTURE, SHARED_APERTURE
from wavecc.emulator.scalar import scalar_reader
from wavecc.emulator.waits import Operation
from wavecc.emulator.wave import Mode, Step, Wave
from wavecc.isa.registers import FLAT_SCRATCH

MODE, TRAP_STATUS, _BASES, _SCRATCH, _CYCLES = 1, 3, 15, 20, 29
_NUMBERS = {"MODE": MODE, "STATUS": 2, "TRAPSTS": TRAP_STATUS, "HW_ID": 4, "GPR_ALLOC": 5, "LDS_ALLOC": 6, "IB_STS": 7}
_NUMBERS |= {"SH_MEM_BASES": _BASES, "FLAT_SCR_LO": _SCRATCH, "FLAT_SCR_HI": _SCRATCH + 1, "HW_ID1": 23, "HW_ID2": 24}
_NUMBERS |= {"SHADER_CYCLES": _CYCLES, "SHADER_CYCLES_LO": _CYCLES, "SHADER_CYCLES_HI": _CYCLES + 1}
_FIELD = re.compile(r"hwreg\((?:HW_REG_(?:WAVE_)?)?(\w+)(?:, *(\d+), *(\d+))?\)")
_FIRST_QUESTION = 128
_QUESTIONS = ("GET_DOORBELL", "GET_DDID", "GET_TMA", "GET_REALTIME", "SAVE_WAVE", "GET_TBA", "GET_TBA_TO_PC")
CYCLES = 0x9_C1C1  # some counters have only 20 bits


def answer(message: int) -> int:
    return (message + 1) * 0x1E37_79B9_7F4A_7C15 % (1 << 64)


REAL_TIME = answer(_FIRST_QUESTION + _QUESTIONS.index("GET_REALTIME"))


def at_start(number: int, mode: Mode) -> int:
    bases = SHARED_APERTURE >> 48 << 16 | PRIVATE_APERTURE >> 48
    known = {MODE: mode.bits, TRAP_STATUS: 0, _BASES: bases, _CYCLES: CYCLES, _CYCLES + 1: 0}
    return known.get(number, answer(number) & MASK32)


def read_register(wave: Wave, number: int) -> int:
    if number in (_SCRATCH, _SCRATCH + 1):
        return wave.s[FLAT_SCRATCH + number - _SCRATCH]
    return wave.hardware_registers.get(number, at_start(number, wave.mode))


def field_of(code: int) -> tuple[int, int, int]:
    """The register, the first bit and the count of bits that an immediate names."""
    return code & 63, code >> 6 & 31, (code >> 11 & 31) + 1


def _write(wave: Wave, number: int, offset: int, size: int, value: int) -> None:
    field = ((1 << size) - 1) << offset & MASK32
    bits = read_register(wave, number) & ~field | value << offset & field
    if number == MODE:
        wave.mode.bits = bits
    elif number in (_SCRATCH, _SCRATCH + 1):
        wave.set_scalar(FLAT_SCRATCH + number - _SCRATCH, 1, bits)
    else:
        wave.hardware_registers[number] = bits


def _field(instruction: Instruction) -> tuple[int, int, int]:
    text = instruction.uses[0].text
    if text[0].isdigit():
        return field_of(int(text, 0))
    match = _FIELD.fullmatch(text) or instruction.refuse()
    number = int(match[1]) if match[1].isdigit() else _NUMBERS.get(match[1]) or instruction.refuse()
    return number, int(match[2] or 0), int(match[3] or 32)


def _question(instruction: Instruction) -> Step:
    if instruction.uses:
        text = instruction.uses[0].text.removeprefix("sendmsg(").removeprefix("MSG_RTN_").strip(")").partition(",")[0]
        value = answer(_FIRST_QUESTION + _QUESTIONS.index(text) if text[0].isalpha() else int(text, 0))
    else:
        value = CYCLES if instruction.name == "s_memtime" else REAL_TIME

    def step(wave: Wave) -> None:
        wave.set_scalar(instruction.defs[0].first, instruction.defs[0].size, value)
        wave.waits.issue(Operation(instruction, wave.executed, results=instruction.writes), "kmcnt")

    return step


def decode_hardware_access(instruction: Instruction) -> Step | None:
    """The step for an instruction that this module knows."""
    name = instruction.name
    if name.startswith(("s_memtime", "s_memrealtime", "s_sendmsg_rtn")):
        return _question(instruction)
    if name in ("s_round_mode", "s_denorm_mode"):
        value = instruction.uses[0].constant()
        return lambda wave: _write(wave, MODE, 4 * (name == "s_denorm_mode"), 4, value)
    if "hwreg" not in instruction.opcode.traits:
        return None
    number, offset, size = _field(instruction)
    if instruction.defs:
        result = instruction.defs[0].first
        return lambda wave: wave.set_scalar(result, 1, read_register(wave, number) >> offset & (1 << size) - 1)
    read = scalar_reader(instruction.uses[1])
    return lambda wave: _write(wave, number, offset, size, read(wave))
