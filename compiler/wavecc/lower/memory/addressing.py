"""Addressing modes: the operands and offset with which each family of instructions reaches an address."""

from typing import NamedTuple

from wavecc.abi.spaces import CONSTANT, FLAT, GLOBAL, LOCAL, PRIVATE
from wavecc.errors import UnsupportedError
from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import SCALAR, Node
from wavecc.isa.processors import Target
from wavecc.lower.memory.access import Access
from wavecc.lower.memory.pieces import pair_offsets
from wavecc.mir.model import Modifier

BUFFER_OFFSETS = range(1 << 12)
DS_OFFSETS = range(1 << 16)
_UNSIGNED = range(1 << 31)


class Address(NamedTuple):
    """An instruction's operands are `before`, then its data, then `after`."""

    family: str
    before: tuple[Node | str, ...]
    after: tuple[Node | str, ...]
    modifiers: dict[str, Modifier]


def _family(space: int, target: Target, base: Node) -> str:
    """The vector instructions that reach a space. GFX8's buffer instructions take no 64-bit address in VGPRs."""
    if space == LOCAL:
        return "ds"
    if space == PRIVATE:
        return "scratch" if target.flat_scratch else "buffer"
    if space == FLAT and target.has("flat-address-space"):
        return "flat"
    if space not in (GLOBAL, CONSTANT):
        raise UnsupportedError(f"{target.cpu} cannot reach address space {space}")
    if target.has("flat-global-insts"):
        return "global"
    if not target.has("addr64") and base.bank != SCALAR:
        return "flat"
    return "flat" if target.has("flat-address-space") and target.has("flat-for-global") else "buffer"


def scalar_offsets(target: Target) -> range:
    return range(target.limits.scalar_offsets)


class Addresser:
    """Serves one block. An offset that an instruction cannot hold is added to the base, once for all near it."""

    def __init__(self, g: Graph) -> None:
        self.g = g
        self.target = g.target
        self._anchors: dict[Node, list[int]] = {}
        self._bases: dict[tuple[Node, int], int] = {}
        self._pair_anchors: dict[Node, list[int]] = {}

    def vector(self, base: Node, access: Access, offset: int, lowest: int) -> Address:
        """`lowest` is the least offset that this access and its neighbours reach: surely a valid address."""
        address = self._vector(base, access, offset, lowest)
        number = self._bases.setdefault((base, access.space), len(self._bases) + 1)
        return address._replace(modifiers=address.modifiers | {"base": number, "start": offset})

    def _vector(self, base: Node, access: Access, offset: int, lowest: int) -> Address:
        family = _family(access.space, self.target, base)
        if family == "ds":
            return self.ds(*self.ds_base(base, access, offset, lowest))
        if access.space == PRIVATE:
            return self._private(base, access, offset, lowest)
        if family == "flat":
            return self._flat(base, access, offset, lowest)
        return self._global(base, offset, lowest) if family == "global" else self._buffer(base, offset, lowest)

    def _anchor(self, base: Node, offset: int, lowest: int, allowed: range, may_be_base: bool = True) -> int:
        """The part of an offset to add to the base, so that the rest is allowed."""
        anchors = self._anchors.setdefault(base, [])
        for anchor in [0] * may_be_base + anchors[::-1][:8]:
            if offset - anchor in allowed:
                return anchor
        anchors.append(lowest if offset - lowest in allowed else offset)
        return anchors[-1]

    def _plus(self, base: Node, anchor: int) -> Node:
        return self.g.make("add", base, anchor) if anchor and base.op != "undef" else base

    def _vector_plus(self, base: Node, anchor: int) -> Node:
        """For a sum that is needed in VGPRs: an addition there saves the copy."""
        is_computed = anchor and base.bank == SCALAR and base.op not in ("const", "undef")
        return self._plus(self.g.make("in_vgprs", base) if is_computed else base, anchor)

    def _scalar_and_index(self, base: Node) -> tuple[Node, Node | None] | None:
        """A 64-bit address as a scalar plus, if it needs one, an unsigned 32-bit index."""
        if base.op == "add" and base.args[1].bits is None:
            for scalar, index in (base.args, base.args[::-1]):
                if scalar.bank == SCALAR and index.known.umax < 1 << 32:
                    return scalar, self.g.slice(index, 0, 32)
        return (base, None) if base.bank == SCALAR and base.op != "undef" else None

    def scalar(self, base: Node, offset: int, lowest: int) -> Address:
        """The base is an address or a buffer descriptor."""
        g, allowed = self.g, scalar_offsets(self.target)
        family = "s_buffer" if base.width == 128 else "s"
        scalar, index = self._scalar_and_index(base) or (base, None)
        takes_both = offset == 0 or (offset in allowed[::4] and g.has("scalar-register-and-offset"))
        if index and index.known.trailing_zeros >= 2 and takes_both:
            return Address(family, (scalar, index), (), {"offset": offset})
        if offset % 4 == 0 and offset in _UNSIGNED and offset not in allowed:
            return Address(family, (base, instruction(g, "s_mov_b32", offset, width=32)), (), {})
        anchor = self._anchor(base, offset, lowest, allowed[::4])
        return Address(family, (self._plus(base, anchor), self.scalar_offset(offset - anchor)), (), {})

    def scalar_offset(self, offset: int) -> Node:
        return self.g.const(offset // self.target.limits.scalar_offset_unit)

    def ds_base(self, base: Node, access: Access, offset: int, lowest: int) -> tuple[Node, int]:
        """On GFX6 an offset works only from a base that is not negative."""
        is_safe = self.target.has("usable-ds-offset") or self.target.has("unsafe-ds-offset-folding")
        may_be_base = is_safe or lowest == 0 or access.base_is_inside or base.known.is_nonnegative
        anchor = self._anchor(base, offset, lowest, DS_OFFSETS, may_be_base)
        return self._vector_plus(base, anchor), offset - anchor

    def pair_base(self, base: Node, offset: int, gap: int, size: int, is_shared: bool) -> tuple[Node, int] | None:
        """A base from which a two-address instruction reaches both. A new one pays only if other pairs share it."""
        anchors = self._pair_anchors.setdefault(base, [0])
        for anchor in (0, *anchors[-8:]):
            if pair_offsets(offset - anchor, offset - anchor + gap, size):
                return self._vector_plus(base, anchor), offset - anchor
        if not is_shared and base.bits is None:
            return None
        anchors.append(offset)
        return self._vector_plus(base, offset), 0

    def ds(self, base: Node, offset: int) -> Address:
        limit = (self.g.const(-1),) if self.target.has("lds-limit-in-m0") else ()
        return Address("ds", (base,), limit, {"offset": offset})

    def _flat(self, base: Node, access: Access, offset: int, lowest: int) -> Address:
        """The base alone decides which memory a flat address names, so it must point into the object."""
        has_offsets = "flat-inst-offsets" in self.target.features and not self.g.has("flat-segment-offset-bug")
        allowed = range(self.target.limits.flat_offsets if has_offsets else 1)
        anchor = self._anchor(base, offset, lowest, allowed, lowest == 0 or access.base_is_inside)
        plus = self._vector_plus if lowest == 0 or len(self._anchors[base]) > 1 else self._plus
        return Address("flat", (plus(base, anchor),), (), {"offset": offset - anchor})

    def _global(self, base: Node, offset: int, lowest: int) -> Address:
        limit = self.target.limits.flat_offsets
        anchor = self._anchor(base, offset, lowest, range(-limit, limit))
        modifiers: dict[str, Modifier] = {"offset": offset - anchor}
        parts = self._scalar_and_index(base)
        if parts is None:
            return Address("global", (self._plus(base, anchor),), ("off",), modifiers)
        scalar, index = parts
        index = index or self.g.const(0)
        if 0 <= anchor < (1 << 32) - index.known.umax:
            return Address("global", (self._plus(index, anchor),), (scalar,), modifiers)
        return Address("global", (index,), (self._plus(scalar, anchor),), modifiers)

    def _buffer(self, base: Node, offset: int, lowest: int) -> Address:
        """A descriptor that spans all memory takes the scalar part of the address."""
        g = self.g
        anchor = self._anchor(base, offset, lowest, _UNSIGNED)
        base, offset = self._plus(base, anchor), offset - anchor
        immediate = offset % len(BUFFER_OFFSETS)
        modifiers: dict[str, Modifier] = {"offset": immediate}
        rest = g.const(offset - immediate)
        is_sum = base.op == "add" and "pointer" in base.flags and base.args[0].bank == SCALAR
        scalar, index = base.args if is_sum else (g.const(0, 64), base)
        if is_sum and index.known.umax + offset in _UNSIGNED:
            narrow = g.slice(index, 0, 32)
            if narrow.bank == SCALAR and rest.bits == 0:
                return Address("buffer", (), ("off", self._spanning(scalar), narrow), modifiers)
            return Address("buffer", (), (narrow, self._spanning(scalar), rest), modifiers | {"offen": True})
        if base.bank == SCALAR:
            return Address("buffer", (), ("off", self._spanning(base), rest), modifiers)
        return Address("buffer", (), (index, self._spanning(scalar), rest), modifiers | {"addr64": True})

    def _spanning(self, base: Node) -> Node:
        """No stride, 2^32 - 1 records, and any valid format: untyped accesses ignore which."""
        g, last = self.g, self.target.limits.hsa_descriptor
        if self.target.os == "amdhsa" and last:
            return g.concat([base, g.const(-1), g.const(last)])
        return g.concat([base, instruction(g, "s_bfm_b64", 48, 0, width=64)])

    def _private(self, base: Node, access: Access, offset: int, lowest: int) -> Address:
        """Scratch instructions, and buffer ones before GFX9, need each register of an address to be in range."""
        g, uses_scratch = self.g, self.target.flat_scratch
        stack, rest = _frame_and_rest(g, base)
        allowed = range(self.target.limits.flat_offsets) if uses_scratch else BUFFER_OFFSETS
        checks_range = uses_scratch or g.has("private-range-check")
        is_in_range = lowest == 0 or rest.known.is_nonnegative or access.base_is_inside
        anchor = self._anchor(base, offset, lowest, allowed, is_in_range or not checks_range)
        rest, modifiers = self._plus(rest, anchor), dict[str, Modifier](offset=offset - anchor)
        resource, wave_offset = g.context.abi.scratch.operands()
        if uses_scratch:
            return self._scratch(rest, modifiers)
        modifiers["offen"] = rest.bits != 0
        assert resource is not None
        scalar = stack or (g.live_in(wave_offset) if wave_offset else g.const(0))
        return Address("buffer", (), (rest if rest.bits != 0 else "off", g.live_in(resource), scalar), modifiers)

    def _scratch(self, base: Node, modifiers: dict[str, Modifier]) -> Address:
        if base.bits == 0 and self.g.has("scratch-offset-alone"):
            return Address("scratch", ("off",), ("off",), modifiers)
        if base.bank == SCALAR:
            return Address("scratch", ("off",), (base,), modifiers)
        if base.op == "add" and self.g.has("scratch-both-registers"):
            for scalar, vector in (base.args, base.args[::-1]):
                # A carry out of the two low bits is lost when both registers are used.
                is_safe = vector.known.trailing_zeros >= 2 or (scalar.known.umax | int(modifiers["offset"])) & 3 == 0
                if scalar.bank == SCALAR and is_safe and scalar.known.is_nonnegative and vector.known.is_nonnegative:
                    return Address("scratch", (vector,), (scalar,), modifiers)
        return Address("scratch", (base,), ("off",), modifiers)


def _frame_and_rest(g: Graph, base: Node) -> tuple[Node | None, Node]:
    """The stack register that an address counts from, if it shows one, and what is added to it."""
    if base.op == "frame":
        return base.args[0], g.const(0)
    if base.op == "add" and "pointer" in base.flags and base.args[0].op == "frame":
        return base.args[0].args[0], base.args[1]
    return None, base
