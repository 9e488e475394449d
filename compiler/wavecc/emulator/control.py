"""Branches, calls, waits and barriers."""

import re
from collections.abc import Callable

from wavecc.emulator.hardware_registers import decode_hardware_access
from wavecc.emulator.instruction import Instruction
from wavecc.emulator.memory import CODE
from wavecc.emulator.program import INSTRUCTION_SIZE, Program
from wavecc.emulator.scalar import scalar_reader
from wavecc.emulator.waits import Operation
from wavecc.emulator.wave import Fault, Step, StrayJump, Trap, Wave
from wavecc.isa.registers import M0, SCC, VCC

RETURN_ADDRESS = CODE - 0x1000  # jumping here returns to whoever started the wave
_RETURN_SGPRS = 30

_CONDITIONS: dict[str, Callable[[Wave], object]] = {
    "s_branch": lambda wave: True,
    "s_cbranch_scc0": lambda wave: not wave.s[SCC],
    "s_cbranch_scc1": lambda wave: wave.s[SCC],
    "s_cbranch_vccz": lambda wave: not wave.scalar(VCC, wave.size // 32),
    "s_cbranch_vccnz": lambda wave: wave.scalar(VCC, wave.size // 32),
    "s_cbranch_execz": lambda wave: not wave.exec,
    "s_cbranch_execnz": lambda wave: wave.exec,
}
# These affect only timing, the scalar cache, or what lies outside the wave.
_WITHOUT_EFFECT = re.compile(
    r"[sv]_nop|s_(sleep\w*|setprio|..cperflevel|.cache_\w+|clause|inst_prefetch|delay_alu|sendmsg|ttracedata\w*"
    r"|waitcnt_depctr|wait_event)"
)


def _no_effect(wave: Wave) -> None:
    pass


def decode_control(instruction: Instruction, program: Program) -> Step | None:
    """The step for an instruction that this module knows."""
    name = instruction.name
    if _WITHOUT_EFFECT.fullmatch(name):
        return _no_effect
    if name in _CONDITIONS:
        return _branch(instruction, program)
    if "wait" in instruction.opcode.traits:
        return _wait(instruction)
    if name == "s_endpgm":
        return lambda wave: setattr(wave, "state", "ended")
    if name in ("s_barrier", "s_barrier_signal", "s_barrier_wait"):
        return _barrier(instruction)
    if instruction.opcode.unit == "vmem" and not instruction.uses:
        kind = "storecnt" if "writes_back" in instruction.opcode.traits else "loadcnt" * (name == "global_inv")
        return lambda wave: wave.waits.issue(Operation(instruction, wave.executed), kind)
    if name in ("s_getpc_b64", "s_setpc_b64", "s_swappc_b64"):
        return _jump(instruction, program)
    if name.startswith("s_set_gpr_idx"):
        return _index_mode(instruction)
    if step := decode_hardware_access(instruction):
        return step
    if instruction.opcode.encoding == "sopp":
        raise (Trap if name == "s_trap" else Fault)(f"reached {name}")
    return None


def _branch(instruction: Instruction, program: Program) -> Step:
    condition, label = _CONDITIONS[instruction.name], instruction.uses[0].text
    if label not in program.entries:
        raise Fault(f"there is no label {label}")
    destination = program.entries[label].start

    def step(wave: Wave) -> None:
        if condition(wave):
            wave.pc = destination

    return step


def _wait(instruction: Instruction) -> Step:
    counts = instruction.wait_counts()

    def step(wave: Wave) -> None:
        for counter, count in counts.items():
            wave.waits.wait(counter, count, wave.executed)

    return step


def _barrier(instruction: Instruction) -> Step:
    if instruction.uses and instruction.uses[0].text not in ("-1", "0xffff"):
        instruction.refuse()  # a named barrier

    def step(wave: Wave) -> None:
        wave.waits.issue(Operation(instruction, wave.executed))
        if instruction.name != "s_barrier_signal":
            wave.state = "at barrier"

    return step


def _jump(instruction: Instruction, program: Program) -> Step:
    sources = [scalar_reader(operand) for operand in instruction.uses]

    def step(wave: Wave) -> None:
        destinations = [read(wave) for read in sources]
        for link in instruction.defs:
            wave.set_scalar(link.first, 2, CODE + INSTRUCTION_SIZE * wave.pc)
        for address in destinations:
            wave.pc, misaligned = divmod(address - CODE, INSTRUCTION_SIZE)
            if address == RETURN_ADDRESS:
                wave.state = "returned"
            elif misaligned or not 0 <= wave.pc < len(program.lines):
                way_back = wave.scalar(_RETURN_SGPRS, 2)
                if len(destinations) > 1 or not (wave.on_call and wave.on_call(wave, address)):
                    raise StrayJump(f"jumps to {address:#x}, where there is no code")
                destinations.append(way_back)

    return step


def _index_mode(instruction: Instruction) -> Step:
    if not instruction.uses:
        return lambda wave: setattr(wave, "indexed_operands", frozenset())
    read, operands = scalar_reader(instruction.uses[0]), frozenset(re.findall(r"SRC\d|DST", instruction.text))

    def step(wave: Wave) -> None:
        wave.s[M0] = wave.s[M0] & ~0xFF | read(wave) & 0xFF
        wave.indexed_operands = operands

    return step
