"""Sampling, loading and storing images, and their atomics."""

from collections.abc import Sequence
from functools import partial
from itertools import product

from wavecc.abi.spaces import GLOBAL
from wavecc.analysis.value_tracking.demanded_elements import ALL, read_elements
from wavecc.errors import UnsupportedError
from wavecc.graph.deferred import instruction
from wavecc.graph.nodes import DIVERGENT, READS, WRITES, Node
from wavecc.ir.instructions import Instruction
from wavecc.isa.caches import policy_modifiers
from wavecc.mir.model import Modifier
from wavecc.translate.intrinsics.operands import (
    cache_policy,
    channel_registers,
    channels_of,
    is_volatile,
    number,
    require,
)
from wavecc.translate.translator import Elements, Handler, Translator

# With each one's name in assembly, and the gradients in one direction.
_DIMENSIONS = {
    **{f"{count}d": (f"{count}D", count) for count in (1, 2, 3)},
    "cube": ("CUBE", 2),
    "1darray": ("1D_ARRAY", 1),
    "2darray": ("2D_ARRAY", 2),
    "2dmsaa": ("2D_MSAA", 2),
    "2darraymsaa": ("2D_MSAA_ARRAY", 2),
}
_LEVELS = ("", "_cl", "_l", "_b", "_b_cl", "_lz")
_SAMPLING = [
    *map("".join, product(["sample"], ["", "_c"], [*_LEVELS, "_d", "_d_cl", "_cd", "_cd_cl"], ["", "_o"])),
    *map("".join, product(["gather4"], ["", "_c"], _LEVELS, ["", "_o"])),
    "getlod",
]
_ATOMICS = "swap cmpswap add sub smin umin smax umax and or xor inc dec fmin fmax add_flt pk_add_f16 pk_add_bf16"
_RENAMED = {"getlod": "get_lod", "getresinfo": "get_resinfo", "msaa_load_x": "msaa_load"}
_RENAMED |= {"atomic_min_flt": "atomic_fmin", "atomic_max_flt": "atomic_fmax"}
_LONGEST_EXACT_ADDRESS = 12


class _Image:
    """One call. Its operands are data, channels, the address, descriptors, then flags."""

    def __init__(self, operation: str, dimension: str, t: Translator, call: Instruction) -> None:
        self.t, self.g, self.call, self.operation = t, t.g, call, operation
        self.name = f"image_{_RENAMED.get(operation, operation)}"
        g, has_sampler = t.g, operation in _SAMPLING
        access = next((each for each in ("STORE", "ATOMIC") if operation.startswith(each.lower())), "LOAD")
        *operands, failures, policy = call.args
        self.data = [t.elements(operands.pop(0)) for _ in range((access != "LOAD") + operation.endswith("cmpswap"))]
        self.channels = 0 if access == "ATOMIC" else number(operands.pop(0)) & 15
        self.effect = READS if access == "LOAD" and not is_volatile(policy) else WRITES
        # On GFX12 only the instructions that go through the sampler have the bit.
        takes_unorm = not g.has("listed-image-addresses") or operation == "msaa_load"
        self.modifiers: dict[str, Modifier] = policy_modifiers(cache_policy(policy, access, t.target)) | {
            "unorm": bool(number(operands.pop())) if has_sampler else takes_unorm,
            "tfe": bool(number(failures) & 1),
            "lwe": bool(number(failures) & 2) and (has_sampler or takes_unorm),
            "space": GLOBAL,
        }
        self.has_status = bool(number(failures)) and access == "LOAD"
        self.descriptors = [t.node(operands.pop()) for _ in range(1 + has_sampler)][::-1]
        if self.descriptors[0].width != 256 or (number(failures) and (not self.has_status or g.has("gfx90a-insts"))):
            raise UnsupportedError("a short descriptor, or a fault status that this instruction cannot give")
        if g.has("image-dimensions"):
            self.modifiers["dim"] = f"SQ_RSRC_IMG_{_DIMENSIONS[dimension][0]}"
        else:
            self.modifiers["da"] = "array" in dimension or dimension == "cube"
        has_derivatives = has_sampler and {"d", "cd", "l", "lz"}.isdisjoint(operation.split("_"))
        self.modifiers["needs_quads"] = has_derivatives and t.context.machine.convention == "amdgpu_ps"
        self.address = self._address([t.node(operand) for operand in operands], _DIMENSIONS[dimension][1])

    def _address(self, parts: Sequence[Node], axes: int) -> Node:
        """The offset, the bias, the reference, each direction's gradients and the coordinates each start a register."""
        g, words = self.g, self.operation.split("_")
        singles = sum(word in ("o", "b", "c") for word in words)
        axes *= "d" in words or "cd" in words
        gradients, coordinates = parts[singles : singles + 2 * axes], parts[singles + 2 * axes :]
        self.modifiers["a16"] = coordinates[0].width == 16
        require(g.has("a16") or coordinates[0].width == 32, g.target)
        if gradients and g.has("g16"):
            self.name += "_g16" * (gradients[0].width == 16)
        elif gradients:
            require(gradients[0].width == coordinates[0].width, g.target)
        groups = [*([part] for part in parts[:singles]), gradients[:axes], gradients[axes:], coordinates]
        address = g.concat([g.anyext(g.concat(group)) for group in groups if group])
        if address.width == 32 and g.has("vgpr-align2"):  # even one register must be the first of an aligned pair
            self.modifiers["padded"] = True
            return g.anyext(address, 64)
        return g.anyext(address, 512) if address.width > 32 * _LONGEST_EXACT_ADDRESS else address

    def _make(self, mask: int, before: Sequence[Node] = (), tied: Sequence[Node] = (), width: int = 0) -> Node:
        operands = (*before, self.address, *self.descriptors, *tied)
        bank = DIVERGENT if self.data else None
        return instruction(
            self.g, self.name, *operands, width=width, effect=self.effect, bank=bank, dmask=mask, **self.modifiers
        )

    def atomic(self) -> Elements:
        """A compare-and-swap's first operand goes in the first register, as in a buffer's."""
        data = self.g.concat([element for operand in self.data for element in operand])
        mask = (1 << data.width // 32) - 1
        if not self.call.uses:
            self._make(mask, [data])
            return self.t.split(self.g.undef(data.width), self.call.type)
        self.name += "_rtn"
        return self.t.split(self._make(mask, tied=[data], width=data.width), self.call.type)

    def store(self) -> None:
        g, [values], count = self.g, self.data, max(self.channels.bit_count(), 1)
        self._describe_channels(values[0].width)
        data = channel_registers(g, [*values, *[g.undef(values[0].width)] * count][:count])
        self._make(self.channels, [g.anyext(data, 32 * count) if g.has("image-store-d16-bug") else data])

    def load(self) -> Elements:
        g, widths = self.g, self.t.element_widths(self.call.type)
        count, width = len(widths) - self.has_status, widths[0]
        self._describe_channels(width)
        mask, used = self.channels, list(range(self.channels.bit_count()))
        is_gather = self.operation.startswith("gather4") or self.operation == "msaa_load"
        if is_gather:
            used = [0, 1, 2, 3]
        elif self.has_status:
            mask, used = mask or 1, used or [0]
        else:
            present = [channel for channel in range(4) if mask >> channel & 1][:count]
            read = ALL if self.effect == WRITES else read_elements(self.call)
            used = [index for index in range(len(present)) if read >> index & 1]
            mask = sum(1 << present[index] for index in used)
        if not used:
            return [g.undef(width)] * count
        size = channel_registers(g, [g.undef(width)] * len(used)).width
        if is_gather and g.has("image-gather4-d16-bug") and size < 128:
            raise UnsupportedError(f"a gather of halves on {g.target.cpu}, which misjudges its registers")
        # After a fault only the status is written.
        cleared = [g.const(0, size + 32)] * self.has_status
        loaded = self._make(mask, tied=cleared, width=size + 32 * self.has_status)
        values = dict(zip(used, channels_of(g, loaded, width), strict=False))
        status = [g.slice(loaded, size, 32)] if self.has_status else []
        return [*(values.get(index) or g.undef(width) for index in range(count)), *status]

    def _describe_channels(self, width: int) -> None:
        require(width == 32 or (width == 16 and self.g.has("16-bit-insts")), self.g.target)
        self.modifiers["d16"] = width == 16


def _image(operation: str, dimension: str, t: Translator, call: Instruction) -> Elements | None:
    image = _Image(operation, dimension, t, call)
    if operation.startswith("store"):
        image.store()
        return None
    return image.atomic() if image.data else image.load()


_OPERATIONS = [*_SAMPLING, "load", "load_mip", "store", "store_mip", "msaa_load", *_RENAMED]
HANDLERS: dict[str, Handler] = {
    f"amdgcn_image_{operation}_{dimension}": partial(_image, operation, dimension)
    for operation in (*_OPERATIONS, *(f"atomic_{name}" for name in _ATOMICS.split()))
    for dimension in _DIMENSIONS
}
