"""The intrinsics that read or set the hardware's registers and clocks. Each meaning takes the work-item first."""

from functools import partial

from wavecc.check.interpreter.integers import Meaning
from wavecc.check.interpreter.values import Partial, Scalar, known_bits, partial_bits, split
from wavecc.check.interpreter.world import Item
from wavecc.emulator.hardware_registers import CYCLES, MODE, REAL_TIME, TRAP_STATUS, answer, at_start, field_of
from wavecc.emulator.memory import CODE, MASK32
from wavecc.emulator.wave import Mode
from wavecc.ir.constants import Const
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import scalar_width
from wavecc.isa.processors import Target

SETTERS = ("amdgcn_s_setreg", "set_fpenv", "set_rounding")
_ENVIRONMENT = ((MODE, 0, 23), (TRAP_STATUS, 0, 5))  # its low word and its high word
_ROUNDING_CODES = (3, 0, 1, 2)  # the mode's, for FLT_ROUNDS' toward zero, to nearest, upward and downward


def sets_mode(instruction: Instruction) -> bool:
    first = next(iter(instruction.args), None)
    is_other = instruction.op == SETTERS[0] and isinstance(first, Const) and field_of(first.bits)[0] != MODE
    return instruction.op in SETTERS and not is_other


def _read(mode: Mode, item: Item, number: int, offset: int, size: int) -> Scalar:
    bits, unknown = known_bits(item.hardware_registers.get(number, at_start(number, mode)), 32)
    return partial_bits(bits >> offset & (1 << size) - 1, unknown >> offset & (1 << size) - 1)


def _write(mode: Mode, item: Item, number: int, offset: int, size: int, value: Scalar) -> None:
    field = ((1 << size) - 1) << offset & MASK32
    pairs = zip(known_bits(_read(mode, item, number, 0, 32), 32), known_bits(value, 32), strict=True)
    item.hardware_registers[number] = partial_bits(*(old & ~field | new << offset & field for old, new in pairs))


def hardware_meaning(instruction: Instruction, target: Target, mode: Mode) -> Meaning | None:
    read, write = partial(_read, mode), partial(_write, mode)

    def environment(item: Item) -> Scalar:
        low, high = (known_bits(read(item, *field), 32) for field in _ENVIRONMENT)
        return partial_bits(low[0] | high[0] << 32, low[1] | high[1] << 32)

    def set_environment(item: Item, value: Scalar) -> None:
        for field, word in zip(_ENVIRONMENT, split(value, 32, 2), strict=True):
            write(item, *field, word)

    def rounding(item: Item) -> Scalar:
        """Other numbers stand for the modes in which floats and doubles round differently."""
        both = read(item, MODE, 0, 4)
        return _ROUNDING_CODES.index(both // 5) if isinstance(both, int) and both % 5 == 0 else Partial(0, 31)

    def set_rounding(item: Item, number: Scalar) -> None:
        write(
            item, MODE, 0, 4, 5 * _ROUNDING_CODES[number] if isinstance(number, int) and number < 4 else Partial(0, 15)
        )

    meanings: dict[str, Meaning] = {
        "amdgcn_s_getreg": lambda item, code: read(item, *field_of(code)),
        "amdgcn_s_setreg": lambda item, code, value: write(item, *field_of(code), value),
        "get_fpmode": lambda item: read(item, MODE, 0, 24 if target.generation >= 9 else 19),
        "get_fpenv": environment,
        "set_fpenv": set_environment,
        "get_rounding": rounding,
        "set_rounding": set_rounding,
        **dict.fromkeys(("readcyclecounter", "amdgcn_s_memtime"), lambda item: CYCLES),
        **dict.fromkeys(
            ("readsteadycounter", "amdgcn_s_memrealtime"), lambda item: REAL_TIME * (target.generation > 7)
        ),
        "amdgcn_s_sendmsg_rtn": lambda item, message: answer(message) % (1 << scalar_width(instruction.type)),
        "amdgcn_s_getpc": lambda item: Partial(CODE, MASK32),
    }
    return meanings.get(instruction.op)
