"""Reaching scratch memory: its buffer descriptor and the flat-scratch registers."""

from dataclasses import dataclass

from wavecc.abi.inputs import WAVE_OFFSET
from wavecc.entry.live_ins import LiveIns
from wavecc.errors import UnsupportedError
from wavecc.isa.registers import FLAT_SCRATCH
from wavecc.mir import pseudo
from wavecc.mir.model import Instruction
from wavecc.mir.operands import Const, Keyword, Operand, Reg, Symbol, physical

_WAVE64_STRIDE_BIT = 21


@dataclass
class ScratchState:
    """What has been set up so far."""

    has_flat: bool
    setup_length: int = 0  # in instructions
    launch_descriptor: Reg | None = None
    wave_descriptor: Reg | None = None


class Scratch:
    def __init__(self, live_ins: LiveIns) -> None:
        self.live_ins = live_ins
        self.function = live_ins.function
        self.target = live_ins.function.target
        self._is_merged = self.target.has("merged-shaders") and self.function.convention in ("amdgpu_hs", "amdgpu_gs")
        self.state = ScratchState(has_flat=self.target.has("architected-flat-scratch") or not self.function.is_entry)

    def operands(self) -> tuple[Reg | None, Reg | None]:
        """A buffer descriptor and a scalar offset for private addresses. Scratch instructions need neither."""
        if self.target.flat_scratch or not self.function.is_entry or self.function.has_calls:
            return self.enable(), None
        return self._descriptor_of_launch(), self._wave_offset()

    def enable(self) -> Reg | None:
        """The descriptor of this wave's scratch memory, where buffer instructions reach it."""
        if self.target.flat_scratch:
            self.enable_flat()
            return None
        if not self.function.is_entry:
            return physical(0, 4)
        if self.state.wave_descriptor is None:
            whole = self._descriptor_of_launch()
            self.state.wave_descriptor = self._joined(*self._plus_wave_offset(whole), whole.part(2, 2))
        return self.state.wave_descriptor

    def enable_flat(self) -> None:
        """Lets flat and scratch instructions reach this wave's scratch memory."""
        if self.state.has_flat:
            return
        if "flat_scratch_init" not in self.function.launch.preloaded or self.target.os == "amdpal":
            raise UnsupportedError("flat access to scratch memory, which this kind of launch does not set up")
        self.state.has_flat = True
        start = self.live_ins.register(self.function.launch.preloaded["flat_scratch_init"], 2)
        low, high = physical(FLAT_SCRATCH), physical(FLAT_SCRATCH + 1)
        if not self.target.has("flat-scratch-is-pointer"):  # a size, and an offset in units of 256 bytes
            self._add("s_mov_b32", low, start.part(1))
            self._add("s_lshr_b32", high, self._new("s_add_i32", start.part(0), self._wave_offset()), Const(8))
        elif not self.target.has("flat-scratch-in-hwreg"):
            self._add("s_add_u32", low, start.part(0), self._wave_offset())
            self._add("s_addc_u32", high, start.part(1), Const(0))
        else:
            for name, half in zip(("LO", "HI"), self._plus_wave_offset(start), strict=True):
                self._insert(self.function.make("s_setreg_b32", [], Keyword(f"hwreg(HW_REG_FLAT_SCR_{name})"), half))

    def _wave_offset(self) -> Reg:
        launch = self.function.launch
        if WAVE_OFFSET not in launch.preloaded:
            launch.preloaded[WAVE_OFFSET] = 5 if self._is_merged else launch.input_sgprs
            launch.input_sgprs = max(launch.input_sgprs, launch.preloaded[WAVE_OFFSET] + 1)
        return self.live_ins.register(launch.preloaded[WAVE_OFFSET])

    def _plus_wave_offset(self, address: Reg) -> tuple[Reg, Reg]:
        low = self._new("s_add_u32", address.part(0), self._wave_offset())
        return low, self._new("s_addc_u32", address.part(1), Const(0))

    def _descriptor_of_launch(self) -> Reg:
        if self.state.launch_descriptor is None:
            if "private_segment_buffer" in self.function.launch.preloaded:
                self.state.launch_descriptor = self.live_ins.register(0, 4)
            else:
                self.state.launch_descriptor = self._from_pal() if self.target.os == "amdpal" else self._from_mesa()
        return self.state.launch_descriptor

    def _from_pal(self) -> Reg:
        """PAL passes the low half of the address of a table, which lies near the code."""
        given = self.function.attributes.get("amdgpu-git-ptr-high")
        high = Const(int(given, 0)) if given else self._new("s_getpc_b64", size=2).part(1)
        first_size = 2 if self.function.launch.user_sgprs else 1  # a kernel's first input is a pair
        table = self._joined(self.live_ins.register(8 * self._is_merged, first_size).part(0), high)
        offset = 16 if self.function.convention == "amdgpu_cs" else 0
        loaded = self._new("s_load_dwordx4", table, Const(offset // self.target.limits.scalar_offset_unit), size=4)
        if self.target.wave_size == 64:
            return loaded
        return self._joined(loaded.part(0, 3), self._new("s_andn2_b32", loaded.part(3), Const(1 << _WAVE64_STRIDE_BIT)))

    def _from_mesa(self) -> Reg:
        """Mesa passes the address to a shader, and otherwise patches it into the code."""
        address: list[Operand] = [Symbol("SCRATCH_RSRC_DWORD0"), Symbol("SCRATCH_RSRC_DWORD1")]
        if "implicit_buffer_ptr" in self.function.launch.preloaded:
            address = [self.live_ins.register(0, 2)]
            if self.function.convention != "amdgpu_cs":
                address = [self._new("s_load_dwordx2", *address, Const(0), size=2)]
        last = self.target.limits.scratch_descriptor & ~((self.target.wave_size == 32) << _WAVE64_STRIDE_BIT)
        return self._joined(*address, Const(0xFFFFFFFF), Const(last))

    def _joined(self, *parts: Operand) -> Reg:
        result = self.function.new_register("s", sum(part.size for part in parts))
        self._insert(pseudo.concat(result, parts))
        return result

    def _new(self, name: str, *uses: Operand, size: int = 1) -> Reg:
        return self._add(name, self.function.new_register("s", size), *uses)

    def _add(self, name: str, result: Reg, *uses: Operand) -> Reg:
        self._insert(self.function.make(name, [result], *uses))
        return result

    def _insert(self, instruction: Instruction) -> None:
        """Set-up goes right after `arguments`, in the order that it is made."""
        self.state.setup_length += 1
        self.function.blocks[0].instructions.insert(self.state.setup_length, instruction)
