"""The instructions that move values between registers and spill slots. None of them changes SCC."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from wavecc.abi.spaces import PRIVATE
from wavecc.mir.model import Function, Instruction
from wavecc.mir.operands import FIRST_LANE, FIRST_STACK, OFF, V0, Const, Operand, Reg, physical
from wavecc.regalloc.frame_plan import largest_offset
from wavecc.regalloc.moves import move

Transfer = tuple[int, int]  # a register and a slot


def stack_scale(function: Function) -> int:
    """What a stack register counts for each byte of a lane: buffer offsets count the whole wave's bytes."""
    return 1 if function.target.flat_scratch else function.target.wave_size


class SpillCode:
    def __init__(self, function: Function, base: Reg | None) -> None:
        self.function, self.frame, self.base = function, function.frame, base

    def transfer(self, transfers: Sequence[Transfer], is_store: bool) -> Iterator[Instruction]:
        wave_size = self.function.target.wave_size
        for register, slot in transfers:
            index, accumulators = slot - FIRST_STACK, self.frame.accumulators
            if index >= len(accumulators):
                yield from self.access(register, self.frame.slots_offset + 4 * (index - len(accumulators)), is_store)
            elif index >= 0:
                result, source = (accumulators[index], register) if is_store else (register, accumulators[index])
                yield move(self.function, result, physical(source))
        lanes = [
            (register, *divmod(slot - FIRST_LANE, wave_size)) for register, slot in transfers if slot < FIRST_STACK
        ]
        for carrier, group in groupby(lanes, key=lambda row: row[1]):
            pairs = [(register, lane) for register, _, lane in group]
            if carrier < len(self.frame.carriers):
                yield from self._lanes(self.frame.carriers[carrier], pairs, is_store)
            else:
                yield from self._in_all_lanes(self._lanes_in_memory(carrier, pairs, is_store))

    def _in_all_lanes(self, instructions: Iterable[Instruction]) -> Iterator[Instruction]:
        function = self.function
        saved = self.frame.spares[0].part(0, function.target.mask_size)
        yield function.make("s_mov_{mask}", [saved], function.exec)
        yield function.make("s_mov_{mask}", [function.exec], Const(-1, saved.size))
        yield from instructions
        yield function.make("s_mov_{mask}", [function.exec], saved)

    def _lanes(self, carrier: int, pairs: list[tuple[int, int]], is_store: bool) -> Iterator[Instruction]:
        make, vgpr = self.function.make, physical(carrier)
        for register, lane in pairs:
            if is_store:
                yield make("v_writelane_b32", [vgpr], physical(register), Const(lane), vgpr)
            else:
                yield make("v_readlane_b32", [physical(register)], vgpr, Const(lane))

    def _lanes_in_memory(self, carrier: int, pairs: list[tuple[int, int]], is_store: bool) -> Iterator[Instruction]:
        offset = self.frame.carriers_offset + 4 * carrier
        yield from self.access(V0, self.frame.borrowed_offset, is_store=True)
        yield from self.access(V0, offset, is_store=False)
        yield from self._lanes(V0, pairs, is_store)
        if is_store:
            yield from self.access(V0, offset, is_store=True)
        yield from self.access(V0, self.frame.borrowed_offset, is_store=False)

    def access(self, register: int, offset: int, is_store: bool) -> Iterator[Instruction]:
        """Stores or loads the active lanes of a VGPR at an offset in the frame."""
        function, base, data = self.function, self.base, physical(register)
        if offset > largest_offset(function):
            yield from self._far_address(offset)
            base, offset = self.frame.spares[1].part(0), 0
        uses: list[Operand]
        if function.target.flat_scratch:
            family, uses = "scratch", [OFF, data, base or OFF] if is_store else [OFF, base or OFF]
        else:
            assert self.frame.descriptor is not None
            family, uses = "buffer", [*([data] if is_store else []), OFF, self.frame.descriptor, base or Const(0)]
        name = f"{family}_{'store' if is_store else 'load'}_dword"
        instruction = function.make(name, [] if is_store else [data], *uses, offset=offset)
        instruction.space = PRIVATE
        yield instruction

    def _far_address(self, offset: int) -> Iterator[Instruction]:
        make, distance = self.function.make, Const(offset * stack_scale(self.function))
        address, scc = self.frame.spares[1].part(0), self.frame.spares[1].part(1)
        if self.base is None:
            yield make("s_mov_b32", [address], distance)
            return
        yield make("s_cselect_b32", [scc], Const(1), Const(0))
        yield make("s_add_i32", [address], self.base, distance)
        yield make("s_cmp_lg_u32", [], scc, Const(0))
