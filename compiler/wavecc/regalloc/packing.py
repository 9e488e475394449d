"""Joins two float operations on the halves of an aligned pair of VGPRs into one packed instruction, on CDNA."""

from collections import Counter

from wavecc.mir.encoding import is_vgpr, literals, scalar_reads
from wavecc.mir.model import Block, Function, Instruction
from wavecc.mir.operands import PLAIN, Const, Mods, Operand, Reg, Undef, cells_of, mods_of
from wavecc.regalloc.copies import bare, parallel_copy
from wavecc.regalloc.schedule.dependences import is_boundary

_PACKED = {"v_add_f32": "v_pk_add_f32", "v_sub_f32": "v_pk_add_f32"}
_PACKED |= {"v_mul_f32": "v_pk_mul_f32", "v_fma_f32": "v_pk_fma_f32"}
_FARTHEST = 64  # instructions that the second may move up

Copies = list[tuple[Reg, Operand]]


def pack_floats(function: Function) -> bool:
    """Returns whether it found any. Copies then give the old results, and are for the caller to propagate."""
    if "v_pk_fma_f32" not in function.opcodes:
        return False
    packer = _Packer(function)
    for block in function.blocks:
        packer.run(block)
    return bool(packer.halves)


class _Packer:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.definitions = Counter(cell for each in function.instructions() for cell in each.written_cells())
        self.halves: dict[int, Reg] = {}  # for the result of each joined instruction, where it is now
        self.partners: dict[int, int] = {}  # the lone registers that are to lie side by side
        self.written_at: dict[int, int] = {}  # in this block

    def run(self, block: Block) -> None:
        steps: list[list[Instruction]] = []
        waiting: dict[tuple[str, int, int], int] = {}  # by an operation, and a dword that it reads at some position
        self.written_at = {}
        for instruction in block.instructions:
            if is_boundary(instruction):
                waiting.clear()
            sources = self._sources(instruction)
            dwords = [(at, each) for at, each in enumerate(sources) if isinstance(each, Reg) and is_vgpr(each)]
            name, place = instruction.opcode.generic, len(steps)
            for at, dword in dwords:
                first = waiting.get((name, at, dword.cells[0] ^ 1))
                if first is not None and place - first <= _FARTHEST and len(steps[first]) == 1:
                    low, high = (steps[first][0], instruction)[:: 1 if dword.offset % 2 else -1]
                    if joined := self._joined(low, high, first):
                        steps[first], place = joined, first
                        break
            else:
                steps.append([instruction])
                waiting |= {(name, at, each.cells[0]): place for at, each in dwords}
            self.written_at.update((cell, place) for each in steps[place] for cell in each.written_cells())
        block.instructions = [each for step in steps for each in step]

    def _sources(self, instruction: Instruction) -> list[Operand]:
        """Those of a sum, product or fma, with a difference as a sum. None at all if it cannot be half of a pair."""
        if instruction.opcode.generic not in _PACKED or any(instruction.modifiers.values()):
            return []
        sources: list[Operand] = []
        for at, use in enumerate((*instruction.uses, *instruction.defs)):
            mods = mods_of(use)
            is_free = isinstance(use, Const) or (isinstance(use, Reg) and use.physical is None)
            if not is_free or mods._replace(neg=False) != PLAIN:
                return []
            assert isinstance(use, Reg | Const)
            is_subtracted = at == 1 and instruction.opcode.generic == "v_sub_f32"
            current = self.halves.get(use.cells[0], use) if isinstance(use, Reg) else use
            sources.append(current._replace(mods=Mods(neg=mods.neg != is_subtracted)))
        return sources[:-1] if self.definitions[instruction.defs[0].cells[0]] == 1 else []

    def _joined(self, first: Instruction, second: Instruction, place: int) -> list[Instruction] | None:
        copies: Copies = []
        pairs = zip(self._sources(first), self._sources(second), strict=True)
        uses = [use for low, high in pairs if (use := self._pair(low, high, place, copies))]
        result, target = self.function.new_register("v", 2), self.function.target
        packed = self.function.make(_PACKED[first.opcode.generic], [result], *uses)
        if len(uses) < len(first.uses) or literals(packed, target):
            return None
        if scalar_reads(packed, target) > target.constant_bus_limit():
            return None
        for (_, low), (_, high) in zip(copies[::2], copies[1::2], strict=True):
            if isinstance(low, Reg) and isinstance(high, Reg):
                self.partners |= {low.cells[0]: high.cells[0], high.cells[0]: -low.cells[0]}
        results = [(each.defs[0], result.part(half)) for half, each in enumerate((first, second))]
        self.halves |= {old.cells[0]: new for old, new in results}
        self.definitions.update(result.cells)
        return [*[parallel_copy(copies)] * bool(copies), packed, parallel_copy([*results])]

    def _pair(self, low: Operand, high: Operand, place: int, copies: Copies) -> Operand | None:
        """One operand that gives both, at `place`. Lone registers get a pair, by copies that mostly vanish."""
        mods = Mods(neg=mods_of(low).neg, neg_hi=mods_of(high).neg, op_sel_hi=False)
        if isinstance(low, Const) and isinstance(high, Const):
            return Const(low.bits, 2, mods) if low.bits == high.bits else None
        if not (isinstance(low, Reg) and isinstance(high, Reg) and low.virtual and high.virtual):
            return None
        whole = Reg(low.virtual, low.offset // 2 * 2, 2)
        is_in_pair = high.cells[0] in whole.cells and all(self.definitions[cell] for cell in whole.cells)
        if any(
            self.written_at.get(cell, -1) >= place for cell in (whole.cells if is_in_pair else cells_of((low, high)))
        ):
            return None
        if is_in_pair:
            return whole._replace(mods=mods._replace(op_sel=low.offset % 2 == 1, op_sel_hi=high.offset % 2 == 1))
        is_same, (one, other) = low.cells == high.cells, (low.cells[0], high.cells[0])
        is_unclaimed = (self.partners.get(one, other), self.partners.get(other, -one)) == (other, -one)
        are_lone = low.virtual.size == high.virtual.size == 1
        if not are_lone or not (is_same or (is_unclaimed and is_vgpr(low) and is_vgpr(high))):
            return None
        pair = self.function.new_register(low.bank, 2)
        copies += [(pair.part(0), bare(low)), (pair.part(1), Undef() if is_same else bare(high))]
        return pair._replace(mods=mods._replace(op_sel_hi=not is_same))
