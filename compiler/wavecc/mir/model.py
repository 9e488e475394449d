"""Machine IR: instructions, blocks and functions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from wavecc.abi.convention import KERNELS, SHADERS
from wavecc.abi.launch import Launch
from wavecc.analysis.cfg.loops import LoopNest
from wavecc.errors import UnsupportedError
from wavecc.isa.opcode import Opcode
from wavecc.isa.processors import Target
from wavecc.isa.registers import AGPRS
from wavecc.isa.table import opcodes
from wavecc.mir.operands import (
    EXEC,
    FRAME_POINTER,
    LARGEST_VALUE,
    STACK_POINTER,
    Operand,
    Reg,
    Virtual,
    cells_of,
    numbers_of,
    physical,
)

Modifier = bool | int | str


@dataclass(eq=False, slots=True)
class Instruction:
    """`defs` and `uses` follow the opcode's slots.

    After them come the operands that assembly does not write: first the old value of a tied result, then fixed
    operands for what the opcode reads or writes implicitly (m0, vcc). SCC is never an operand.
    """

    opcode: Opcode
    defs: list[Reg]
    uses: list[Operand]
    # Printed in the assembler's order: True as `glc`, anything else as `offset:4`; False and 0 are left out.
    # `omod` is "mul:2", "mul:4" or "div:2".
    modifiers: dict[str, Modifier] = field(default_factory=dict)
    blocks: Sequence["Block"] = ()  # a branch's targets, or where each of a phi's uses comes from
    space: int | None = None  # the address space that a memory operation reaches
    clobbers: frozenset[int] = frozenset()  # physical registers that a call or inline assembly destroys
    is_volatile: bool = False  # a volatile access, which is waited for at once
    needs_quads: bool = False  # takes derivatives, so its inputs are computed in whole-quad mode
    keeps_quads: bool = False  # the same, but only if something else needs that mode
    origin: str = ""  # what a memory operation's address derives from: see `aliasing`
    base: int = 0  # if not 0, it is `start` bytes from the same address as the block's others with this number
    start: int = 0
    is_short: bool = False  # takes the 32-bit encoding; set after allocation
    partner: "Instruction | None" = None  # the second half of a dual-issue pair; set after allocation

    def with_operands(self, defs: list[Reg], uses: list[Operand]) -> "Instruction":
        described = self.modifiers, self.blocks, self.space, self.clobbers, self.is_volatile
        quads = self.needs_quads, self.keeps_quads
        return Instruction(self.opcode, defs, uses, *described, *quads, self.origin, self.base, self.start)

    def mapped(self, change: Callable[[Reg], Reg]) -> "Instruction":
        """The same instruction with each register operand changed."""
        uses = [change(use) if isinstance(use, Reg) else use for use in self.uses]
        return self.with_operands([change(result) for result in self.defs], uses)

    def read_cells(self) -> set[int]:
        return set(cells_of(self.uses))

    def written_cells(self) -> list[int]:
        return cells_of(self.defs)

    def changes_exec(self) -> bool:
        for result in self.defs:
            if result.physical in (EXEC, EXEC + 1):
                return True
        return "exec" in self.opcode.writes

    def has_fixed_operand(self) -> bool:
        operands = (*self.defs, *self.uses)
        return any(isinstance(each, Reg) and each.virtual and each.physical is not None for each in operands)

    def reads(self) -> list[int]:
        """The physical registers that its operands read."""
        numbers = numbers_of(self.uses)
        return numbers + self.partner.reads() if self.partner else numbers

    def writes(self) -> list[int]:
        numbers = numbers_of(self.defs)
        return numbers + self.partner.writes() if self.partner else numbers


@dataclass(eq=False, slots=True)
class Block:
    """Phis come first, and a `jump`, a branch or `return` comes last."""

    name: str = ""  # the IR block's
    instructions: list[Instruction] = field(default_factory=list)
    number: int = 0  # its place in the function, once blocks are laid out
    loop_depth: int = 0
    # Once exec masks are in place, a lane follows these edges, and the wave follows the branches.
    lane_successors: Sequence["Block"] = ()

    @property
    def successors(self) -> Sequence["Block"]:
        """Where the wave goes next. This holds until branches are lowered to real instructions."""
        return self.instructions[-1].blocks


@dataclass
class Usage:
    """What a finished function needs. The register counts are one more than the highest register named."""

    sgprs: int = 0  # without vcc and the other special registers
    vgprs: int = 0
    agprs: int = 0
    uses_vcc: bool = False
    uses_flat_scratch: bool = False
    scratch_bytes: int = 0  # for each lane, without what callees need
    spilled_sgprs: int = 0
    spilled_vgprs: int = 0


@dataclass
class Frame:
    """Where the allocator keeps what is not in its own register. Offsets are bytes from the frame base."""

    descriptor: Reg | None = None
    spares: Sequence[Reg] = ()  # SGPR pairs for spill code alone
    carriers: Sequence[int] = ()  # the VGPRs whose lanes hold SGPRs; later lanes are in memory
    accumulators: Sequence[int] = ()  # the AGPRs that stand in for the first stack slots
    saved: dict[int, int] = field(default_factory=dict)  # the slot of each callee-saved register that changes
    slots_offset: int = 0
    carriers_offset: int = 0  # a dword a carrier: the caller's value of a real one, the lanes of one in memory
    whole_wave_offset: int = 0  # a dword for the caller's value of each whole-wave VGPR
    borrowed_offset: int = 0  # holds v0 while it stands in for a carrier


@dataclass(eq=False)
class Function:
    name: str
    target: Target
    convention: str = "ccc"  # as the IR spells it: amdgpu_kernel, amdgpu_ps, ...
    attributes: Mapping[str, str] = field(default_factory=dict)  # the IR's string attributes
    blocks: list[Block] = field(default_factory=list)  # the entry is first and starts with `arguments`
    optimize: bool = True  # False at -O0
    spill_sgprs_to_vgprs: bool = True
    dual_issue: bool = True
    announces_delays: bool = True
    checks_allocation: bool = False  # runs the symbolic checker
    # Limits that the convention sets. The allocator lowers them for the processor and the attributes.
    max_sgprs: int = 106
    max_vgprs: int = 256
    callee_saved: frozenset[int] = frozenset()  # physical registers that this function must preserve
    reserved: frozenset[int] = frozenset()  # never allocated: the stack pointer, a callable's scratch descriptor
    whole_wave_vgprs: Sequence[int] = ()  # reserved too: their inactive lanes are written
    has_calls: bool = False  # or dynamic allocas. It is known before selection, as it decides `frame_base`
    # Called when scratch memory is needed. The first call inserts any set-up after `arguments`, in virtual
    # registers. It returns the buffer descriptor, or None where scratch_* instructions reach the stack.
    enable_scratch: Callable[[], Reg | None] | None = None
    stack_bytes: int = 0
    stack_alignment: int = 4
    usage: Usage = field(default_factory=Usage)
    launch: Launch = field(default_factory=Launch)
    frame: Frame = field(default_factory=Frame)
    virtual_count: int = 0
    printed_body: Sequence[str] = ()  # takes the place of `blocks` at the very end

    @property
    def is_entry(self) -> bool:
        """Whether the hardware starts it, rather than a call."""
        return self.convention in KERNELS or self.convention in SHADERS

    @property
    def can_dual_issue(self) -> bool:
        return self.dual_issue and self.optimize and self.target.has("vopd") and self.target.wave_size == 32

    @cached_property
    def opcodes(self) -> Mapping[str, Opcode]:
        return opcodes(self.target)

    @cached_property
    def names_agprs(self) -> bool:
        """As selected, before spill code may add some."""
        operands = (operand for each in self.instructions() for operand in (*each.defs, *each.uses))
        return any(isinstance(operand, Reg) and operand.file is AGPRS for operand in operands)

    @property
    def exec(self) -> Reg:
        return physical(EXEC, self.target.mask_size)

    @property
    def frame_base(self) -> Reg | None:
        """The register that stack offsets count from; an entry function's count from zero."""
        if self.is_entry:
            return None
        return physical(FRAME_POINTER if self.has_calls else STACK_POINTER)

    def new_register(self, bank: str, size: int = 1, is_mask: bool = False) -> Reg:
        if size > LARGEST_VALUE:
            raise UnsupportedError(f"a value of {size} registers")
        self.virtual_count += 1
        return Reg(Virtual(self.virtual_count, bank, size, is_mask), 0, size)

    def new_mask(self) -> Reg:
        return self.new_register("s", self.target.mask_size, is_mask=True)

    def new_exec_copy(self) -> Reg:
        """A lane mask that only scalar instructions read, and that therefore leaves vcc to others."""
        return self.new_register("s", self.target.mask_size)

    def new_block(self, name: str = "") -> Block:
        self.blocks.append(Block(name, number=len(self.blocks)))
        return self.blocks[-1]

    def make(self, name: str, defs: Sequence[Reg], *uses: Operand, **modifiers: Modifier) -> Instruction:
        """An instruction by its generic name. `{mask}` in the name stands for the type of a lane mask."""
        if "{" in name:
            name = name.format(mask=f"b{self.target.wave_size}")
        return Instruction(self.opcodes[name], list(defs), list(uses), modifiers)

    def allocate_stack(self, size: int, alignment: int = 4) -> int:
        """Reserves bytes in each lane's frame and returns their offset. Incoming stack arguments go first."""
        offset = -(-self.stack_bytes // alignment) * alignment
        self.stack_bytes = offset + size
        self.stack_alignment = max(self.stack_alignment, alignment)
        return offset

    def loops(self) -> LoopNest[Block]:
        return LoopNest(self.blocks[0], lambda block: block.successors)

    def instructions(self) -> Iterator[Instruction]:
        for block in self.blocks:
            yield from block.instructions
