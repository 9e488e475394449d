"""The scalar ALU."""

import operator
from collections.abc import Callable

from wavecc.emulator.instruction import Instruction, Operand, split_name
from wavecc.emulator.interface import signed
from wavecc.emulator.wave import Step, Wave
from wavecc.isa.registers import EXECZ, M0, SCC, VCC, VCCZ

_BITWISE: dict[str, Callable[[int, int], int]] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "andn2": lambda a, b: a & ~b,
    "orn2": lambda a, b: a | ~b,
    "andn1": lambda a, b: ~a & b,
    "orn1": lambda a, b: ~a | b,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
    "xnor": lambda a, b: ~(a ^ b),
}
_ORDERS = {name: getattr(operator, name) for name in ("eq", "gt", "ge", "lt", "le")} | {"lg": operator.ne}


def _bit_field(width: int, value: int, control: int, is_signed: bool) -> int:
    size = min(control >> 16 & 0x7F, width)
    field = value >> control % width & (1 << size) - 1
    return signed(field, size) if is_signed and size else field


def _leading(width: int, value: int) -> int:
    """Leading zeros, or for a negative number leading ones; -1 if there is nothing else."""
    value = ~value if value < 0 else value
    return width - value.bit_length() if value else -1


def _quads(width: int, value: int) -> list[bool]:
    return [value >> start & 15 != 0 for start in range(0, width, 4)]


# These take the sources' width, then the sources, which are negative only if the opcode's type is signed.
# Where the opcode writes SCC, it says whether the result is not zero.
_OPERATIONS: dict[str, Callable[..., int]] = {
    "mov": lambda w, a: a,
    "not": lambda w, a: ~a,
    "abs": lambda w, a: abs(a),
    "sext": lambda w, a: a,
    "brev": lambda w, a: sum((a >> bit & 1) << (w - 1 - bit) for bit in range(w)),
    "wqm": lambda w, a: sum(15 * is_set << 4 * quad for quad, is_set in enumerate(_quads(w, a))),
    "quadmask": lambda w, a: sum(is_set << quad for quad, is_set in enumerate(_quads(w, a))),
    "bitreplicate": lambda w, a: sum(3 * (a >> bit & 1) << 2 * bit for bit in range(32)),
    "bcnt0": lambda w, a: w - a.bit_count(),
    "bcnt1": lambda w, a: a.bit_count(),
    "ff0": lambda w, a: (~a & a + 1).bit_length() - 1 if a.bit_count() < w else -1,
    "ff1": lambda w, a: (a & -a).bit_length() - 1,
    "flbit": _leading,
    "lshl": lambda w, a, b: a << b % w,
    "lshr": lambda w, a, b: a >> b % w,
    "ashr": lambda w, a, b: a >> b % w,
    "bfm": lambda w, a, b: ((1 << a % w) - 1) << b % w,
    "s_bfe_u": lambda w, a, b: _bit_field(w, a, b, False),
    "s_bfe_i": lambda w, a, b: _bit_field(w, a, b, True),
    "add": lambda w, a, b: a + b,
    "sub": lambda w, a, b: a - b,
    "mul": lambda w, a, b: a * b,
    "mul_hi": lambda w, a, b: a * b >> 32,
    "absdiff": lambda w, a, b: abs(signed(a - b, 32)),
}
# These take SCC, then the sources, and give the result and the new SCC.
_WITH_SCC: dict[str, Callable[..., tuple[int, int]]] = {
    "s_add_u32": lambda c, a, b: (a + b, (a + b) >> 32),
    "s_sub_u32": lambda c, a, b: (a - b, a < b),
    "s_add_i32": lambda c, a, b: (a + b, a + b != signed(a + b, 32)),
    "s_sub_i32": lambda c, a, b: (a - b, a - b != signed(a - b, 32)),
    "addc": lambda c, a, b: (a + b + c, (a + b + c) >> 32),
    "subb": lambda c, a, b: (a - b - c, a < b + c),
    "min": lambda c, a, b: (min(a, b), a < b),
    "max": lambda c, a, b: (max(a, b), a > b),
    "cselect": lambda c, a, b: (a if c else b, c),
    "cmov": lambda c, a, old: (a if c else old, c),
}


def scalar_reader(operand: Operand) -> Callable[[Wave], int]:
    first, size = operand.first, max(operand.slot.size, 1) if operand.slot.kind != "mask" else operand.size
    if first < 0:
        value = operand.constant("b64" if operand.slot.kind == "mask" else "")
        return lambda wave: value
    if first == VCCZ:
        return lambda wave: int(not wave.scalar(VCC, wave.size // 32))
    if first == EXECZ:
        return lambda wave: int(not wave.exec)
    if operand.text.startswith("src_") and size == 1 and first != SCC:
        return lambda wave: 0  # the low half of an aperture
    return (lambda wave: wave.s[first]) if size == 1 else (lambda wave: wave.scalar(first, size))


def _source(instruction: Instruction, operand: Operand, type_: str) -> Callable[[Wave], int]:
    read = scalar_reader(operand)
    width = min(int(type_[1:]), 32 * operand.slot.size)
    if instruction.opcode.encoding == "sopk" and operand.slot.kind == "imm":
        width = 16
    return (lambda wave: signed(read(wave), width)) if type_[0] == "i" else read


def _meaning(instruction: Instruction, stem: str, width: int) -> Callable[..., tuple[int, int]]:
    name = instruction.name.replace("k_i32", "_i32")
    if meaning := _WITH_SCC.get(name) or _WITH_SCC.get(stem):
        return meaning
    if stem.startswith("cmp"):
        order = _ORDERS[stem.split("_")[1]]
        return lambda c, a, b: (0, order(a, b))
    if stem.startswith("bitcmp"):
        return lambda c, a, b: (0, a >> b % width & 1 == int(stem[-1]))
    if stem.startswith("bitset"):
        return lambda c, a, old: (old & ~(1 << a % width) | int(stem[-1]) << a % width, c)
    if stem.startswith("pack"):
        low, high = (16 * (letter == "h") for letter in stem[-2:])
        return lambda c, a, b: (a >> low & 0xFFFF | b >> high << 16, c)
    if stem.endswith("_add"):
        return lambda c, a, b: (total := (a << int(stem[4])) + b, total >> 32 != 0)
    mask = (1 << 32 * instruction.defs[0].slot.size) - 1
    if bitwise := _BITWISE.get(stem):
        return lambda c, a, b: (result := bitwise(a, b) & mask, result != 0)
    operation = _OPERATIONS.get(stem) or _OPERATIONS.get(name[:-2]) or instruction.refuse()
    return lambda c, *sources: (result := operation(width, *sources) & mask, result != 0)


def decode_scalar(instruction: Instruction) -> Step:
    stem, types = split_name(instruction.name)
    if stem.endswith("_saveexec"):
        return _save_exec(instruction, _BITWISE[stem.removesuffix("_saveexec")])
    if stem.startswith("movrel"):
        return _move_relative(instruction)
    if instruction.opcode.encoding == "sopk":
        stem = stem.removesuffix("k")
    operands = instruction.uses + instruction.defs * ("tied" in instruction.opcode.traits)
    sources = [_source(instruction, operand, types[-1]) for operand in operands]
    meaning = _meaning(instruction, stem, int(types[-1][1:]))
    results, writes_scc = instruction.defs, "scc" in instruction.opcode.writes

    def step(wave: Wave) -> None:
        value, scc = meaning(wave.s[SCC], *[read(wave) for read in sources])
        for result in results:
            wave.set_scalar(result.first, result.slot.size, value)
        if writes_scc:
            wave.s[SCC] = scc & 1

    return step


def _save_exec(instruction: Instruction, combine: Callable[[int, int], int]) -> Step:
    read, result = scalar_reader(instruction.uses[0]), instruction.defs[0]

    def step(wave: Wave) -> None:
        source, saved = read(wave), wave.exec
        wave.set_scalar(result.first, result.size, saved)
        wave.exec = combine(source, saved)
        wave.s[SCC] = (wave.exec != 0) & 1

    return step


def _move_relative(instruction: Instruction) -> Step:
    (result,), (source,) = instruction.defs, instruction.uses
    indexes_source = "movrels" in instruction.name
    read = scalar_reader(source)

    def step(wave: Wave) -> None:
        # Out of range, a read gives s0 and a write is dropped.
        first = (source if indexes_source else result).first + wave.s[M0]
        in_range = first + result.size <= VCC
        if indexes_source:
            wave.set_scalar(result.first, result.size, wave.scalar(first * in_range, result.size))
        elif in_range and (first == result.first or wave.allocates(first + result.size - 1)):
            wave.set_scalar(first, result.size, read(wave))

    return step
