"""What a function and its callees need together, and the hardware registers that ask for it."""

from collections.abc import Mapping
from dataclasses import dataclass

from wavecc.abi.inputs import WAVE_OFFSET
from wavecc.mir.model import Function

COMPUTE = frozenset({"amdgpu_kernel", "spir_kernel", "amdgpu_cs"})


@dataclass(frozen=True)
class Resources:
    function: Function
    numbered_sgprs: int
    vgprs: int
    uses_vcc: bool
    uses_flat_scratch: bool
    scratch_bytes: int
    has_dynamic_stack: bool

    @property
    def sgprs(self) -> int:
        """With the special registers, which lie above the others until GFX10: vcc, xnack_mask, flat_scratch."""
        target = self.function.target
        extra = 2 * self.uses_vcc
        if target.generation < 10:
            if "xnack-support" in target.features and "xnack" not in target.disabled:
                extra = 4
            if self.uses_flat_scratch:
                extra = 4 if target.generation < 8 else 6
        if "sgpr-init-bug" in target.features and self.function.is_entry:
            return 96
        return self.numbered_sgprs + extra

    @property
    def uses_scratch(self) -> bool:
        return bool(self.scratch_bytes) or self.has_dynamic_stack or WAVE_OFFSET in self.function.launch.preloaded

    @property
    def sgpr_blocks(self) -> int:
        return 0 if self.function.target.generation >= 10 else _blocks(max(self.sgprs, 1), 8) - 1

    @property
    def vgpr_blocks(self) -> int:
        return _blocks(max(self.vgprs, 1), 8 if self.function.target.wave_size == 32 else 4) - 1

    @property
    def lds_blocks(self) -> int:
        return _blocks(self.function.launch.lds_bytes, 256 if self.function.target.generation == 6 else 512)

    @property
    def extra_lds_blocks(self) -> int:
        """A pixel shader's count, whose unit doubles on GFX11."""
        return _blocks(self.lds_blocks, 2 if self.function.target.generation >= 11 else 1)

    @property
    def ring_size(self) -> int:
        """TMPRING_SIZE: the scratch memory of one wave."""
        target = self.function.target
        return _blocks(self.scratch_bytes * target.wave_size, 256 if target.generation >= 11 else 1024) << 12

    @property
    def rsrc1(self) -> int:
        """PGM_RSRC1: register counts and modes."""
        function, mode = self.function, self.function.launch.mode
        bits = self.vgpr_blocks | self.sgpr_blocks << 6 | mode.bits << 12 | mode.dx10_clamp << 21 | mode.ieee << 23
        if function.target.generation < 10:
            return bits
        uses_wgp = "cumode" not in function.target.features
        if function.convention in COMPUTE:
            return bits | uses_wgp << 29 | 3 << 30
        ordered, wgp = _ORDERED_AND_WGP_BITS.get(function.convention, (0, 0))
        return bits | ordered | wgp * uses_wgp

    @property
    def compute_rsrc2(self) -> int:
        """COMPUTE_PGM_RSRC2: what is loaded into registers."""
        launch = self.function.launch
        ids = sum(1 << bit for bit, axis in enumerate("xyz", 7) if f"workgroup_id_{axis}" in launch.preloaded)
        inputs = launch.user_sgprs << 1 | ids | launch.workitem_dimensions - 1 << 11
        return self.uses_scratch | inputs | self.lds_blocks << 15


_ORDERED_AND_WGP_BITS = {
    "amdgpu_ps": (1 << 25, 0),
    "amdgpu_vs": (1 << 27, 0),
    "amdgpu_gs": (1 << 25, 1 << 27),
    "amdgpu_hs": (1 << 24, 1 << 26),
}


def _blocks(amount: int, unit: int) -> int:
    return -(-amount // unit)


def resources(function: Function, compiled: Mapping[str, Function]) -> Resources:
    """`compiled` has the module's finished functions by name."""
    depths, is_open = _stack_depths(function, compiled)
    reached = [compiled[name] for name in depths]
    calls_unknown = any(name not in compiled for caller in reached for name in caller.launch.callees)
    if calls_unknown:
        reached += [other for other in compiled.values() if not other.is_entry]
    usages = [other.usage for other in reached]
    launch = function.launch
    return Resources(
        function,
        numbered_sgprs=max(launch.input_sgprs, *(usage.sgprs for usage in usages)),
        vgprs=max(launch.input_vgprs, *(usage.vgprs for usage in usages)),
        uses_vcc=calls_unknown or any(usage.uses_vcc for usage in usages),
        uses_flat_scratch="flat_scratch_init" in launch.preloaded or any(usage.uses_flat_scratch for usage in usages),
        scratch_bytes=depths[function.name],
        has_dynamic_stack=is_open or calls_unknown,
    )


def _stack_depths(root: Function, compiled: Mapping[str, Function]) -> tuple[dict[str, int], bool]:
    """The stack that each reachable function needs with its callees, and whether any of them is recursive."""
    depths: dict[str, int] = {}
    is_recursive = False
    path = {root.name: iter(sorted(root.launch.callees))}
    while path:
        name = next(reversed(path))
        callee = next(path[name], None)
        if callee is None:
            del path[name]
            deepest = max((depths.get(other, 0) for other in compiled[name].launch.callees), default=0)
            depths[name] = compiled[name].usage.scratch_bytes + deepest
        elif callee in path:
            is_recursive = True
        elif callee in compiled and callee not in depths:
            path[callee] = iter(sorted(compiled[callee].launch.callees))
    return depths, is_recursive
