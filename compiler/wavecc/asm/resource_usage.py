"""What a function and its callees need together, and the hardware registers that ask for it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace

from wavecc.abi.convention import COMPUTE
from wavecc.abi.inputs import WAVE_OFFSET
from wavecc.analysis.cfg.dominators import depth_first
from wavecc.errors import CompileError
from wavecc.ir.layout import align_up
from wavecc.mir.model import Function
from wavecc.regalloc.limits import SGPRS_WITH_INIT_BUG, special_sgprs

# Before version 5 a code object cannot say that its stack is open-ended, so it asks for this much more.
_OPEN_STACK_RESERVE = 16384
_ORDERED_AND_WGP_BITS = {
    "amdgpu_ps": (1 << 25, 0),
    "amdgpu_vs": (1 << 27, 0),
    "amdgpu_gs": (1 << 25, 1 << 27),
    "amdgpu_hs": (1 << 24, 1 << 26),
}


@dataclass(frozen=True)
class Resources:
    function: Function
    numbered_sgprs: int
    numbered_vgprs: int
    agprs: int
    uses_vcc: bool
    uses_flat_scratch: bool
    scratch_bytes: int
    has_dynamic_stack: bool

    @property
    def sgprs(self) -> int:
        """With the special registers."""
        target = self.function.target
        if target.has("sgpr-init-bug") and self.function.is_entry:
            return SGPRS_WITH_INIT_BUG
        has_flat_scratch = self.uses_flat_scratch or target.has("architected-flat-scratch")
        return self.numbered_sgprs + special_sgprs(target, self.uses_vcc, has_flat_scratch)

    @property
    def first_agpr(self) -> int:
        """Where the AGPRs start, on the processors that take them from the file of VGPRs."""
        return align_up(max(self.numbered_vgprs, 1), 4)

    @property
    def vgprs(self) -> int:
        """With the AGPRs."""
        is_shared = self.agprs and self.function.target.has("gfx90a-insts")
        return self.first_agpr + self.agprs if is_shared else max(self.numbered_vgprs, self.agprs)

    @property
    def uses_scratch(self) -> bool:
        return bool(self.scratch_bytes) or self.has_dynamic_stack or WAVE_OFFSET in self.function.launch.preloaded

    @property
    def uses_wgp(self) -> bool:
        return self.function.target.has("wgp-mode") and not self.function.target.has("cumode")

    @property
    def sgpr_blocks(self) -> int:
        return _blocks(max(self.sgprs, 1), 8) - 1 if self.function.target.limits.sgpr_file else 0

    @property
    def vgpr_blocks(self) -> int:
        target = self.function.target
        return _blocks(max(self.vgprs, 1), 8 if target.wave_size == 32 or target.has("gfx90a-insts") else 4) - 1

    @property
    def lds_blocks(self) -> int:
        return _blocks(self.function.launch.lds_bytes, self.function.target.limits.lds_granule)

    @property
    def extra_lds_blocks(self) -> int:
        """A pixel shader's count."""
        return _blocks(self.function.launch.lds_bytes, self.function.target.limits.pixel_lds_granule)

    @property
    def ring_size(self) -> int:
        """TMPRING_SIZE: the scratch memory of one wave."""
        target = self.function.target
        return _blocks(self.scratch_bytes * target.wave_size, target.limits.scratch_granule) << 12

    @property
    def rsrc1(self) -> int:
        """PGM_RSRC1: register counts and modes."""
        function, mode = self.function, self.function.launch.mode
        bits = self.vgpr_blocks | self.sgpr_blocks << 6 | mode.bits << 12
        if function.target.has("ieee-mode-bit"):
            bits |= mode.dx10_clamp << 21 | mode.ieee << 23
        if not function.target.has("wgp-mode"):
            return bits
        if function.convention in COMPUTE or not function.is_entry:
            return bits | self.uses_wgp << 29 | 3 << 30
        ordered, wgp = _ORDERED_AND_WGP_BITS.get(function.convention, (0, 0))
        return bits | ordered | wgp * self.uses_wgp

    @property
    def compute_rsrc2(self) -> int:
        """COMPUTE_PGM_RSRC2: what is loaded into registers."""
        launch = self.function.launch
        ids = sum(1 << bit for bit, axis in enumerate("xyz", 7) if f"workgroup_id_{axis}" in launch.preloaded)
        inputs = launch.user_sgprs << 1 | self.has_trap_handler << 6 | ids | (launch.workitem_dimensions - 1) << 11
        return self.uses_scratch | inputs | self.lds_blocks << 15

    @property
    def has_trap_handler(self) -> bool:
        """As the code says it. HSA's runtime sets this bit itself."""
        return self.function.target.has("trap-handler") and self.function.target.os != "amdhsa"


def _blocks(amount: int, unit: int) -> int:
    return -(-amount // unit)


def module_resources(functions: Mapping[str, Function]) -> dict[str, Resources]:
    """Of a module's finished functions, by name. A callee outside it is taken to need no more than any in it."""
    callable_ = [each for each in functions.values() if not each.is_entry]
    outside = _joined([_own(each) for each in callable_]) if callable_ else None
    found: dict[str, Resources] = {}
    for cycle in _call_cycles(functions):
        members = [functions[name] for name in cycle]
        callees = {name for member in members for name in member.launch.callees}
        calls_unknown = not callees <= functions.keys()
        below = [found[name] for name in callees if name in found]
        total = _joined([*map(_own, members), *below, *([outside] if outside and calls_unknown else [])])
        is_open = calls_unknown or not callees.isdisjoint(cycle)
        stack = sum(member.usage.scratch_bytes for member in members) + max(
            (each.scratch_bytes for each in below), default=0
        )
        for member in members:
            reserve = _OPEN_STACK_RESERVE * (
                (is_open or member.launch.has_dynamic_stack) and member.launch.code_object_version < 5
            )
            found[member.name] = _within_limits(
                replace(
                    total,
                    function=member,
                    uses_vcc=total.uses_vcc or calls_unknown,
                    scratch_bytes=stack + reserve,
                    has_dynamic_stack=is_open or total.has_dynamic_stack,
                )
            )
    return found


def _own(function: Function) -> Resources:
    usage, launch = function.usage, function.launch
    sgprs, vgprs = max(usage.sgprs, launch.input_sgprs), max(usage.vgprs, launch.input_vgprs)
    uses_flat_scratch = usage.uses_flat_scratch or "flat_scratch_init" in launch.preloaded
    return Resources(
        function, sgprs, vgprs, usage.agprs, usage.uses_vcc, uses_flat_scratch, 0, launch.has_dynamic_stack
    )


def _joined(parts: Sequence[Resources]) -> Resources:
    return Resources(
        parts[0].function, *(max(getattr(part, field.name) for part in parts) for field in fields(Resources)[1:])
    )


def _within_limits(needs: Resources) -> Resources:
    target = needs.function.target
    limit = target.limits.scratch_granule * target.limits.scratch_granules // target.wave_size
    if needs.function.is_entry and needs.scratch_bytes > limit:
        raise CompileError(f"stack frame size ({needs.scratch_bytes}) exceeds limit ({limit})")
    return needs


def _call_cycles(functions: Mapping[str, Function]) -> Iterator[list[str]]:
    """The strongly connected components of the call graph, callees first."""
    callers: dict[str, list[str]] = {name: [] for name in functions}
    for name, function in functions.items():
        for callee in sorted(function.launch.callees & functions.keys()):
            callers[callee].append(name)
    _, finished = depth_first("", lambda name: callers[name] if name else list(functions))
    placed: set[str] = set()
    for root in reversed(finished[:-1]):
        if root not in placed:
            cycle, _ = depth_first(
                root, lambda name: sorted((functions[name].launch.callees & functions.keys()) - placed)
            )
            placed.update(cycle)
            yield list(cycle)
