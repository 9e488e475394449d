"""Turns every transfer of a value into a parallel copy of dwords, and reads values where they first were."""

from collections import Counter
from collections.abc import Iterator

from wavecc.isa.processors import Target
from wavecc.isa.registers import AGPRS
from wavecc.mir.encoding import is_sdwa, literals
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import M0, Const, Keyword, Operand, Reg, Undef, dwords
from wavecc.mir.pseudo import CONCAT, COPY, ties


def parallel_copy(pairs: list[tuple[Reg, Operand]]) -> Instruction:
    """Copies each operand to its register, all at once and a dword at a time."""
    results = [result.part(offset) for result, _ in pairs for offset in range(result.size)]
    return Instruction(COPY, results, [dword for _, value in pairs for dword in dwords(value)])


def bare(operand: Reg) -> Reg:
    """The operand without its modifiers, and not fixed unless it is only physical."""
    return Reg(operand.virtual, operand.offset, operand.size, None if operand.virtual else operand.physical)


def expose_copies(function: Function) -> None:
    """Splits copies into dwords, and gives each fixed, undefined or misaligned use a register of its own."""
    for block in function.blocks:
        exposed: list[Instruction] = []
        for instruction in block.instructions:
            is_copy = instruction.opcode is COPY or instruction.opcode is CONCAT
            exposed += _split(function, instruction) if is_copy else _with_own_registers(function, instruction)
        block.instructions = exposed


def _split(function: Function, copy: Instruction) -> Iterator[Instruction]:
    results = [result.part(offset) for result in copy.defs for offset in range(result.size)]
    values: list[Operand] = []
    for value in copy.uses:
        if isinstance(value, Keyword) and value.size == 2:
            pair = function.new_register("s", 2)
            yield function.make("s_mov_b64", [pair], value)
            value = pair
        elif isinstance(value, Const) and len(copy.uses) == 1:
            value = Const(value.bits, len(results))
        values += dwords(bare(value) if isinstance(value, Reg) else value)
    assert len(values) == len(results), f"a copy of {len(values)} dwords to {len(results)}"
    yield Instruction(COPY, results, values)


def _with_own_registers(function: Function, instruction: Instruction) -> list[Instruction]:
    pairs: list[tuple[Reg, Operand]] = []
    uses = list(instruction.uses)
    fixed: dict[int, Reg] = {}
    for index, use in enumerate(uses):
        if isinstance(use, Undef):
            uses[index] = _stand_in(function, instruction, index, pairs)
        elif not isinstance(use, Reg) or use.virtual is None:
            continue
        elif use.physical is not None:
            if use.physical not in fixed:
                fixed[use.physical] = function.new_register(use.bank, use.size, use.virtual.is_mask)
                pairs.append((fixed[use.physical], bare(use)))
            uses[index] = Reg(fixed[use.physical].virtual, 0, use.size, use.physical, use.mods)
        elif not _is_aligned(use, function.target):
            aligned = function.new_register(use.bank, use.size)
            pairs.append((aligned, bare(use)))
            uses[index] = aligned._replace(mods=use.mods)
    if uses == instruction.uses and not pairs:
        return [instruction]
    return [*([parallel_copy(pairs)] if pairs else []), instruction.with_operands(instruction.defs, uses)]


def _stand_in(function: Function, instruction: Instruction, index: int, pairs: list[tuple[Reg, Operand]]) -> Operand:
    """An operand for an undefined use: zero where that is free, otherwise a register that nothing sets."""
    use, slots = instruction.uses[index], instruction.opcode.uses
    tied = [result for result, tied_use in ties(instruction) if tied_use == index]
    if index >= len(slots) and not tied:
        return use
    kind = instruction.defs[tied[0]].bank if tied else slots[index].kind
    if kind == "ssrc" or (kind == "src" and not is_sdwa(instruction) and not literals(instruction, function.target)):
        return Const(0, use.size)
    register = (
        function.new_mask() if kind == "mask" else function.new_register(kind if kind in ("s", "a") else "v", use.size)
    )
    pairs.append((register, Undef(register.size)))
    return register


def _is_aligned(operand: Reg, target: Target) -> bool:
    return operand.size == 1 or operand.offset % operand.file.alignment(operand.size, target) == 0


def propagate_copies(function: Function) -> None:
    """Makes uses read the first register of a chain of copies. The copies that this leaves unused stay."""
    chains = _Chains(function)
    if not chains.sources:
        return
    held: set[int] = set()
    for block in function.blocks:
        for index, instruction in enumerate(block.instructions):
            if instruction.opcode is not COPY:
                uses = [chains.earliest(use) if isinstance(use, Reg) else use for use in instruction.uses]
                held.update(cell for use in uses if isinstance(use, Reg) for cell in use.cells)
                if uses != instruction.uses:
                    block.instructions[index] = instruction.with_operands(instruction.defs, uses)
    to_m0 = {
        use.virtual
        for instruction in function.instructions()
        for use in instruction.uses
        if isinstance(use, Reg) and use.physical == M0
    }
    for block in function.blocks:
        for index, copy in enumerate(block.instructions):
            if copy.opcode is COPY:
                # A value in another bank is no cheaper to copy than its own source, and neither is m0's.
                uses = [
                    use
                    if result.file is AGPRS
                    else chains.origin(use, set() if result.virtual in to_m0 else held, result.bank)
                    for result, use in zip(copy.defs, copy.uses, strict=True)
                ]
                block.instructions[index] = Instruction(COPY, copy.defs, uses)


class _Chains:
    """The source of each dword that is set once, by a copy of something that never changes."""

    def __init__(self, function: Function) -> None:
        definitions = Counter(cell for each in function.instructions() for cell in each.written_cells())
        self.target = function.target
        self.sources: dict[int, Operand] = {}
        for copy in function.instructions():
            if copy.opcode is not COPY:
                continue
            for result, value in zip(copy.defs, copy.uses, strict=True):
                # Only VGPRs can be copied to and from AGPRs.
                if result.virtual is None or definitions[result.cells[0]] != 1 or result.file is AGPRS:
                    continue
                if not isinstance(value, Reg):
                    self.sources[result.cells[0]] = value
                elif value.virtual is not None and definitions[value.cells[0]] == 1:
                    self.sources[result.cells[0]] = self._root(value)

    def _root(self, dword: Reg) -> Reg:
        source = self.sources.get(dword.cells[0])
        return source if isinstance(source, Reg) and source.bank == dword.bank else dword

    def earliest(self, use: Reg) -> Reg:
        if use.physical is not None or use.cells[0] not in self.sources:
            return use
        first = self._root(use.part(0))
        whole = Reg(first.virtual, first.offset, use.size, None, use.mods)
        rest = (self._root(use.part(offset)).cells[0] for offset in range(1, use.size))
        return whole if list(rest) == list(whole.cells[1:]) and _is_aligned(whole, self.target) else use

    def origin(self, dword: Operand, held: set[int], bank: str) -> Operand:
        """What a copy to `bank` should read. It stops at a `held` register, which exists anyway."""
        while isinstance(dword, Reg) and dword.virtual is not None:
            dword = self._root(dword)
            source = self.sources.get(dword.cells[0])
            if source is None or (isinstance(source, Reg) and source.file.is_per_lane):
                break
            if dword.cells[0] in held and dword.bank == bank and not isinstance(source, Undef):
                break
            dword = source
        return dword
