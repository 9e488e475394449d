"""The processors, and what a compilation may assume about one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from wavecc.errors import CompileError, UnsupportedError

_GENERATIONS = {
    "mad-mac-f32-insts": range(6, 11),
    "movrel": (6, 7, 8, 10, 11),
    "trig-reduced-range": range(6, 9),
    "flat-address-space": range(7, 12),
    "16-bit-insts": range(8, 12),
    "inv-2pi-inline-imm": range(8, 12),
    "int-clamp-insts": range(8, 12),
    "dpp": range(8, 12),
    "sdwa": range(8, 11),
    "sdwa-scalar": (9, 10),
    "sdwa-sdst": (9, 10),
    "sdwa-omod": (9, 10),
    "vgpr-index-mode": (8, 9),
    "scalar-stores": (8, 9),
    "unaligned-buffer-access": range(7, 12),
    **dict.fromkeys(("vop3p", "add-no-carry-insts", "aperture-regs", "fast-fmaf", "fast-denormal-f32"), range(9, 12)),
    **dict.fromkeys(("flat-inst-offsets", "flat-global-insts", "flat-scratch-insts"), range(9, 12)),
    **dict.fromkeys(("unaligned-ds-access", "unaligned-scratch-access"), range(9, 12)),
    **dict.fromkeys(("vop3-literal", "vscnt", "no-sdst-cmpx", "nsa-encoding", "dl-insts", "fma-mix-insts"), (10, 11)),
    **dict.fromkeys(("vopd", "architected-flat-scratch", "packed-tid", "valu-trans-use-hazard"), (11,)),
    **dict.fromkeys(("dot5-insts", "dot7-insts", "dot8-insts", "dot10-insts", "gfx10-3-insts"), (11,)),
}
_DOT = "dot1-insts dot2-insts dot7-insts dot10-insts"
_GFX10_1 = (
    "xnack-support lds-misaligned-bug flat-segment-offset-bug negative-unaligned-scratch-offset-bug offset-3f-bug "
    "vmem-to-scalar-write-hazard smem-to-vector-write-hazard vcmpx-exec-war-hazard vcmpx-permlane-hazard "
    "lds-branch-vmem-war-hazard nsa-to-vmem-bug"
)
# Each row: a generation, processors (`other=name` is another name for one) and their features beyond the generation's.
_PROCESSORS = (
    (6, "gfx600 tahiti=gfx600", "fast-fmaf"),
    (6, "generic gfx601 pitcairn=gfx601 verde=gfx601 gfx602 hainan=gfx602 oland=gfx602", ""),
    (7, "generic-hsa gfx700 kaveri=gfx700 gfx704 bonaire=gfx704", ""),
    (7, "gfx701 hawaii=gfx701", "fast-fmaf"),
    (7, "gfx702", "fast-fmaf ldsbankcount16"),
    (7, "gfx703 kabini=gfx703 mullins=gfx703 gfx705", "ldsbankcount16"),
    (8, "gfx801 carrizo=gfx801", "fast-fmaf xnack-support"),
    (8, "gfx802 iceland=gfx802 tonga=gfx802 gfx805 tongapro=gfx805", "sgpr-init-bug"),
    (8, "gfx803 fiji=gfx803 polaris10=gfx803 polaris11=gfx803", ""),
    (8, "gfx810 stoney=gfx810", "xnack-support ldsbankcount16"),
    (9, "gfx900 gfx902 gfx909 gfx90c", "xnack-support mad-mix-insts"),
    (9, "gfx904", "xnack-support fma-mix-insts"),
    (9, "gfx906", f"xnack-support sramecc-support fma-mix-insts dl-insts {_DOT}"),
    (9, "gfx908", f"xnack-support sramecc-support fma-mix-insts dl-insts {_DOT} dot5-insts dot6-insts"),
    (10, "gfx1010 gfx1013", _GFX10_1),
    (10, "gfx1011 gfx1012", f"{_GFX10_1} {_DOT} dot5-insts dot6-insts"),
    (10, "gfx1030 gfx1031 gfx1032 gfx1033", f"gfx10-3-insts -mad-mac-f32-insts {_DOT} dot5-insts dot6-insts"),
    (10, "gfx1034 gfx1035 gfx1036", f"gfx10-3-insts -mad-mac-f32-insts {_DOT} dot5-insts dot6-insts"),
    (11, "gfx1100 gfx1102", "user-sgpr-init16-bug mad-intra-fwd-bug"),
    (11, "gfx1101 gfx1103", "mad-intra-fwd-bug"),
    (11, "gfx1150 gfx1151 gfx1152 gfx1153", "-valu-trans-use-hazard required-export-priority"),
)
# Features that no processor implies: modes, and tuning that changes no result.
_SWITCHES = """
    wavefrontsize32 wavefrontsize64 xnack sramecc cumode real-true16 flat-for-global enable-flat-scratch
    unaligned-access-mode promote-alloca load-store-opt enable-ds128 unsafe-ds-offset-folding si-scheduler
    max-private-element-size-4 max-private-element-size-8 max-private-element-size-16 auto-waitcnt-before-barrier
    back-off-barrier architected-sgprs trap-handler precise-memory enable-prt-strict-null half-rate-64-ops
    ldsbankcount32 dumpcode DumpCode fmaf fp64 ci-insts gfx8-insts gfx9-insts gfx10-insts gfx11-insts
    s-memrealtime s-memtime-inst image-insts extended-image-insts gws gds cube-insts lerp-inst sad-insts qsad-insts
    cvt-norm-insts cvt-pknorm-vop2-insts cvt-pknorm-vop3-insts dot3-insts dot4-insts dot9-insts dot12-insts mai-insts
    atomic-fadd-rtn-insts atomic-fmin-fmax-global-f32 atomic-fmin-fmax-global-f64 vmem-to-lds-load-insts
"""
_KNOWN_FEATURES = {*_GENERATIONS, *_SWITCHES.split(), *(word for row in _PROCESSORS for word in row[2].split())}


@dataclass(frozen=True)
class Target:
    triple: str
    cpu: str  # the gfx name, also where another was asked for
    generation: int  # 6 to 11
    wave_size: int
    features: frozenset[str]  # llc's -mattr names that are on
    disabled: frozenset[str] = frozenset()  # those that were turned off by name: xnack and sramecc have a third state

    @property
    def mask_size(self) -> int:
        """The SGPRs that a lane mask takes."""
        return self.wave_size // 32

    @property
    def os(self) -> str:
        """amdhsa, amdpal, mesa3d, or the empty string."""
        return _os(self.triple)

    @property
    def sgpr_count(self) -> int:
        """The SGPRs that an instruction can name by number."""
        return 106 if self.generation >= 10 else 102 if self.generation >= 8 else 104

    @property
    def vgpr_count(self) -> int:
        return 256

    @property
    def lds_size(self) -> int:
        return 32768 if self.generation == 6 else 65536

    @property
    def flat_scratch(self) -> bool:
        """Whether private memory is reached by scratch_* instructions, with stack offsets counted per lane."""
        enabled = {"enable-flat-scratch", "flat-scratch-insts"} <= self.features
        return enabled or "architected-flat-scratch" in self.features

    def constant_bus_limit(self, generic_name: str = "") -> int:
        """How many different SGPRs and literals one vector instruction may read."""
        wide_shift = generic_name in ("v_lshlrev_b64", "v_lshrrev_b64", "v_ashrrev_i64")
        return 2 if self.generation >= 10 and not wide_shift else 1


def _os(triple: str) -> str:
    return next((name for name in ("amdhsa", "amdpal", "mesa3d") if name in triple.split("-")), "")


def processor_names() -> list[str]:
    return [name.partition("=")[0] for _, names, _ in _PROCESSORS for name in names.split()]


def make_target(triple: str, cpu: str = "", mattr: str = "") -> Target:
    """The target that llc's -mtriple, -mcpu and -mattr describe."""
    if triple.split("-")[0] != "amdgcn":
        raise UnsupportedError(f"unsupported target triple '{triple}': wavecc compiles for amdgcn")
    hsa = _os(triple) == "amdhsa"
    name, generation, own = _processor(cpu or ("generic-hsa" if hsa else "generic"))
    features = {feature for feature, generations in _GENERATIONS.items() if generation in generations}
    features = (features | set(own)) - {spelling for word in own if word[0] == "-" for spelling in (word, word[1:])}
    if generation >= 8 or (hsa and generation == 7):
        features.add("flat-for-global")
    if hsa:
        features |= {"unaligned-access-mode", "trap-handler"}
    features.add("wavefrontsize32" if generation >= 10 else "wavefrontsize64")
    return _with_features(Target(triple, name, generation, 0, frozenset(features)), mattr)


def function_target(target: Target, attributes: Mapping[str, str | None]) -> Target:
    """The target of a function with these attributes. Its own features win over the command line's."""
    cpu = attributes.get("target-cpu")
    if cpu and _processor(cpu)[0] != target.cpu:
        chosen = target.features - make_target(target.triple, target.cpu).features
        switches = [*(f"+{name}" for name in sorted(chosen)), *(f"-{name}" for name in sorted(target.disabled))]
        target = make_target(target.triple, cpu, ",".join(switches))
    # Like llc, pass over the names that other releases and processors have.
    listed = (attributes.get("target-features") or "").split(",")
    return _with_features(target, ",".join(switch for switch in listed if switch.lstrip("+-") in _KNOWN_FEATURES))


def _processor(cpu: str) -> tuple[str, int, list[str]]:
    for generation, names, features in _PROCESSORS:
        for entry in names.split():
            name, _, canonical = entry.partition("=")
            if name == cpu:
                return canonical or name, generation, features.split()
    raise CompileError(f"'{cpu}' is not a recognized processor for this target: wavecc knows GFX6 to GFX11")


def _with_features(target: Target, mattr: str) -> Target:
    features, disabled = set(target.features), set(target.disabled)
    for switch in filter(None, mattr.split(",")):
        name = switch.lstrip("+-")
        if name not in _KNOWN_FEATURES:
            raise CompileError(f"'{switch}' is not a recognized feature for this target")
        if switch[0] == "-":
            features.discard(name)
            disabled.add(name)
        else:
            if name.startswith("wavefrontsize"):
                features -= {"wavefrontsize32", "wavefrontsize64"}
            features.add(name)
            disabled.discard(name)
    wave_size = 32 if "wavefrontsize32" in features else 64
    if wave_size == 32 and target.generation < 10:
        raise CompileError(f"{target.cpu} does not support wavefrontsize32")
    return replace(target, wave_size=wave_size, features=frozenset(features), disabled=frozenset(disabled))
