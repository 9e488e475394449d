"""Gives each operand of an instruction a form that its encoding allows: a register of some bank, or a constant."""

from wavecc.emit.values import Values
from wavecc.graph.nodes import Node
from wavecc.ir.integers import signed
from wavecc.isa.constants import is_inline, literal_text, slot_width
from wavecc.isa.opcode import Opcode, Slot
from wavecc.isa.table import opcodes
from wavecc.mir.operands import PLAIN, VCC, Const, Keyword, Mods, Operand, Reg, Symbol, Undef

_SHORT_ENCODINGS = ("vop1", "vop2", "vopc")


class OperandLegalizer:
    """The constant bus carries one SGPR or literal to a vector instruction, or two from GFX10 on.

    Before GFX10 only the short encoding has a literal, as its first source, and its lane masks are vcc.
    """

    def __init__(self, values: Values, node: Node) -> None:
        self.values = values
        self.target = values.target
        self.opcode: Opcode = node.detail.opcode
        self.sources = list(node.args[: len(self.opcode.uses)])
        modifiers = dict(node.detail.modifiers)
        mods = [source.detail for source in self.sources if source.op == "modified"]
        self.is_sdwa = "dst_sel" in modifiers or "src0_sel" in modifiers or any(each.sel for each in mods)
        self.is_short = "short_only" in self.opcode.traits
        self.can_be_short = self.opcode.encoding in _SHORT_ENCODINGS and not mods and not modifiers
        self.literal: Operand | None = None
        self.on_bus: set[object] = set(self.opcode.reads - {"scc"})

    @property
    def results_need_vcc(self) -> bool:
        if self.is_sdwa:
            return self.opcode.encoding != "vopc" or "sdwa-sdst" not in self.target.features
        return self.is_short

    def operands(self) -> list[Operand]:
        slots = self.opcode.uses
        flexible = [index for index, slot in enumerate(slots) if slot.kind == "src"]
        placed = {
            index: self._fixed_kind(slot, self.sources[index])
            for index, slot in enumerate(slots)
            if index not in flexible
        }
        if flexible:
            self._use_short_encoding_for_literal()
            # Those that gain most from the bus come first: not yet copied, read several times, wide.
            flexible.sort(key=self._copy_cost, reverse=True)
            placed |= {index: self._source(index) for index in flexible}
        return [self._with_mods(placed[index], source) for index, source in enumerate(self.sources)]

    def _copy_cost(self, index: int) -> tuple[bool, int, int, int]:
        source = self.sources[index]
        is_copied = source.op != "undef" and self.values.has_copy(source, "v")
        return not is_copied, self.sources.count(source), source.width, -source.uses

    def _with_mods(self, operand: Operand, source: Node) -> Operand:
        if source.op == "modified" and isinstance(operand, Reg | Const):
            mods: Mods = source.detail
            return operand._replace(mods=mods)
        return operand

    def _immediate(self, source: Node, slot: Slot) -> Operand | None:
        """The source as anything but a register."""
        inner = source.args[0] if source.op == "modified" else source
        if inner.op not in ("const", "undef", "operand"):
            return None
        operand = self.values.operand(inner)
        if isinstance(operand, Const) and slot.type.startswith("v2") and source is inner:
            return self._packed_constant(operand, slot)
        if isinstance(operand, Const) and slot.type.endswith("16") and not slot.type.startswith("v2"):
            return Const(operand.bits & 0xFFFF)
        return None if isinstance(operand, Reg) else operand

    def _packed_constant(self, constant: Const, slot: Slot) -> Const:
        half = constant.bits & 0xFFFF
        splat = half if slot.type == "v2f16" else signed(16, half) & 0xFFFFFFFF
        chooses_halves = self.opcode.encoding == "vop3p" and "op_sel" in self.opcode.traits
        if constant.bits == half * 0x10001 and chooses_halves and self._is_free(Const(splat), slot):
            return Const(splat, mods=PLAIN._replace(op_sel_hi=False))
        return constant

    def _is_free(self, operand: Operand, slot: Slot) -> bool:
        if isinstance(operand, Const):
            return is_inline(operand.bits, slot.type, self.target)
        return not isinstance(operand, Symbol)

    def _is_literal(self, operand: Operand | None, slot: Slot) -> bool:
        if operand is None or self._is_free(operand, slot):
            return False
        if isinstance(operand, Const):
            return slot_width(slot.type) <= 64 and literal_text(operand.bits, slot.type) is not None
        return True

    def _take_literal(self, operand: Operand) -> bool:
        self.literal = self.literal or operand
        return self.literal == operand

    def _fixed_kind(self, slot: Slot, source: Node) -> Operand:
        immediate = self._immediate(source, slot)
        is_keyword = isinstance(immediate, Keyword) and (slot.kind != "v" or immediate == Keyword("off"))
        if immediate is not None and (is_keyword or isinstance(immediate, Undef)):
            return immediate
        if slot.kind in ("imm", "name", "label"):
            assert immediate is not None, f"{self.opcode.name} needs a constant, not {source}"
            if self.opcode.encoding.startswith("vop"):
                self.on_bus.add(immediate)
                self.literal = immediate
            return immediate
        if slot.kind == "ssrc" and immediate is not None:
            if self.opcode.encoding == "smem" or self._is_free(immediate, slot):
                return immediate
            can_be_literal = self.opcode.encoding.startswith("sop") and self._is_literal(immediate, slot)
            if can_be_literal and self._take_literal(immediate):
                return immediate
        register = self.values.register(source, "v" if slot.kind == "v" else "s")
        if register.bank == "s":
            self.on_bus.add(register)
        return register.fixed(VCC) if slot.kind == "mask" and (self.is_sdwa or self.is_short) else register

    def _use_short_encoding_for_literal(self) -> None:
        if not self.is_short and ("vop3-literal" in self.target.features or not self.can_be_short or self.on_bus):
            return
        slots = self.opcode.uses
        literals = [
            self._is_literal(self._immediate(*pair), pair[1]) for pair in zip(self.sources[:2], slots, strict=False)
        ]
        if len(slots) > 1 and literals == [False, True] and self.opcode.commuted and slots[0] == slots[1]:
            self.opcode = opcodes(self.target)[self.opcode.commuted]
            self.sources[:2] = self.sources[1], self.sources[0]
        elif not literals[0]:
            return
        other = self.sources[1] if len(slots) > 1 else None
        # Where the other source needs a copy anyway, copying the literal is no worse, and leaves vcc alone.
        self.is_short |= other is None or self.values.bank(other) == "v" or self.values.has_copy(other, "v")

    def _source(self, index: int) -> Operand:
        slot, source = self.opcode.uses[index], self.sources[index]
        immediate = self._immediate(source, slot)
        if isinstance(immediate, Undef):
            return immediate
        only_vgprs = (self.is_short and index > 0) or (self.is_sdwa and "sdwa-scalar" not in self.target.features)
        if only_vgprs or self.values.bank(source) == "v":
            return self.values.register(source, "v")
        if immediate is not None and not isinstance(immediate, Keyword) and self._is_free(immediate, slot):
            return immediate
        has_room = len(self.on_bus) < self.target.constant_bus_limit(self.opcode)
        if immediate is not None:
            may_be_literal = self.is_short or ("vop3-literal" in self.target.features and not self.is_sdwa)
            fits = isinstance(immediate, Keyword) or (may_be_literal and self._is_literal(immediate, slot))
            if fits and (has_room or immediate in self.on_bus) and self._take_literal(immediate):
                self.on_bus.add(immediate)
                return immediate
        # Assembling a tuple in SGPRs costs as much as in VGPRs, where it leaves the bus free.
        is_ready = self.values.has_copy(source, "s") or (immediate is None and source.op != "concat")
        if is_ready or (has_room and not self.values.has_copy(source, "v")):
            register = self.values.register(source, "s")
            if has_room or register in self.on_bus:
                self.on_bus.add(register)
                return register
        return self.values.register(source, "v")
