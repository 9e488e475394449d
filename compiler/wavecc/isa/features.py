"""The processors as data: their features and their numbers. Conditions are those of `Target.matches`.

A feature has LLVM's name where LLVM has one, and only those can be switched.
"""

from typing import NamedTuple

_DOT = "dot1-insts dot2-insts dot7-insts dot10-insts"
_VEGA20 = f"sramecc-support fma-mix-insts dl-insts {_DOT}"
_CDNA1 = f"{_VEGA20} dot3-insts dot4-insts dot5-insts dot6-insts mai-insts"
_CDNA2 = f"{_CDNA1} gfx90a-insts"
_CDNA3 = f"{_CDNA2} gfx940-insts"
_FP8 = "fp8-insts fp8-conversion-insts"
_RDNA1_DOT = f"{_DOT} dot5-insts dot6-insts"
_GFX110 = "valu-trans-use-hazard mad-intra-fwd-bug priv-enabled-trap2-nop-bug"
_GFX115 = "salu-float required-export-priority"

# Each row: a generation, processors (`other=name` is another name for one) and the features that set them apart.
PROCESSORS = (
    (6, "gfx600 tahiti=gfx600", "fast-fmaf"),
    (6, "generic gfx601 pitcairn=gfx601 verde=gfx601 gfx602 hainan=gfx602 oland=gfx602", ""),
    (7, "generic-hsa gfx700 kaveri=gfx700 gfx704 bonaire=gfx704", ""),
    (7, "gfx701 hawaii=gfx701", "fast-fmaf"),
    (7, "gfx702", "fast-fmaf ldsbankcount16"),
    (7, "gfx703 kabini=gfx703 mullins=gfx703 gfx705", "ldsbankcount16"),
    (8, "gfx801 carrizo=gfx801", "unpacked-d16-vmem fast-fmaf xnack-support"),
    (8, "gfx802 iceland=gfx802 tonga=gfx802 gfx805 tongapro=gfx805", "unpacked-d16-vmem sgpr-init-bug"),
    (8, "gfx803 fiji=gfx803 polaris10=gfx803 polaris11=gfx803", "unpacked-d16-vmem"),
    (8, "gfx810 stoney=gfx810", "xnack-support ldsbankcount16 image-store-d16-bug"),
    (9, "gfx900 gfx902 gfx909 gfx90c", "mad-mix-insts"),
    (9, "gfx904", "fma-mix-insts"),
    (9, "gfx906", _VEGA20),
    (9, "gfx908", _CDNA1),
    (9, "gfx90a", _CDNA2),
    (9, "gfx942", f"{_CDNA3} {_FP8} xf32-insts cvt-fp8-vop1-bug"),
    (9, "gfx950", f"{_CDNA3} {_FP8} gfx950-insts dot12-insts dot13-insts"),
    (9, "gfx9-generic", "requires-cov6"),
    (9, "gfx9-4-generic", f"{_CDNA3} requires-cov6"),
    (10, "gfx1010 gfx1013", ""),
    (10, "gfx1011 gfx1012", _RDNA1_DOT),
    (10, "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036", f"gfx10-3-insts {_RDNA1_DOT}"),
    (10, "gfx10-1-generic", "requires-cov6"),
    (10, "gfx10-3-generic", f"gfx10-3-insts {_RDNA1_DOT} requires-cov6"),
    (11, "gfx1100", f"{_GFX110} user-sgpr-init16-bug allocate1_5xvgprs"),
    (11, "gfx1101", f"{_GFX110} allocate1_5xvgprs"),
    (11, "gfx1102", f"{_GFX110} user-sgpr-init16-bug"),
    (11, "gfx1103", _GFX110),
    (11, "gfx1150 gfx1152 gfx1153", _GFX115),
    (11, "gfx1151", f"{_GFX115} allocate1_5xvgprs"),
    (11, "gfx11-generic", f"{_GFX110} user-sgpr-init16-bug required-export-priority requires-cov6"),
    (12, "gfx1200 gfx1201", "allocate1_5xvgprs"),
    (12, "gfx12-generic", "allocate1_5xvgprs requires-cov6"),
)

# The features that follow from a condition, in order.
IMPLIED = (
    ("11+", "gfx10-3-insts vopd dot7-insts dot8-insts dot9-insts dot10-insts dot12-insts"),
    ("11", "dot5-insts"),
    ("12", "salu-float dot11-insts fp8-conversion-insts architected-sgprs restricted-soffset"),
    ("12", "shader-cycles-hi-lo-registers"),
    ("6-8", "trig-reduced-range"),
    ("6-8,10+", "movrel"),
    ("7+", "flat-address-space unaligned-buffer-access"),
    ("8+", "16-bit-insts inv-2pi-inline-imm int-clamp-insts dpp"),
    ("8-9", "vgpr-index-mode"),
    ("8-10", "sdwa"),
    ("9-10", "sdwa-scalar sdwa-sdst sdwa-omod"),
    ("9+", "vop3p add-no-carry-insts aperture-regs fast-fmaf fast-denormal-f32"),
    ("9+", "flat-inst-offsets flat-global-insts flat-scratch-insts unaligned-ds-access unaligned-scratch-access"),
    ("10+", "vop3-literal vscnt no-sdst-cmpx nsa-encoding dl-insts fma-mix-insts dpp8"),
    ("9,10&!gfx10-3-insts", "xnack-support"),
    ("8-9,10&!gfx10-3-insts", "scalar-stores"),
    ("!gfx940-insts&!gfx10-3-insts", "mad-mac-f32-insts"),
    ("!gfx940-insts", "image-insts"),
    ("!gfx90a-insts", "extended-image-insts"),
    ("10&!gfx10-3-insts", "lds-misaligned-bug flat-segment-offset-bug negative-unaligned-scratch-offset-bug"),
    ("10&!gfx10-3-insts", "offset-3f-bug nsa-to-vmem-bug vmem-to-scalar-write-hazard smem-to-vector-write-hazard"),
    ("10&!gfx10-3-insts", "vcmpx-exec-war-hazard vcmpx-permlane-hazard lds-branch-vmem-war-hazard"),
    ("gfx90a-insts", "packed-fp32-ops fmacf64-inst dpp-64bit kernarg-preload vgpr-align2"),
    ("10+,gfx90a-insts", "back-off-barrier"),
    ("11+,gfx90a-insts", "packed-tid"),
    ("11+,gfx940-insts", "architected-flat-scratch"),
    ("12,gfx940-insts", "agent-scope-fine-grained-remote-memory-atomics"),
    ("11+,gfx940-insts", "memory-atomic-fadd-f32-denormal-support"),
    ("11+", "true16"),  # the 32-bit encodings of 16-bit instructions reach only v0 to v127
    ("9+", "a16"),  # 16-bit image coordinates
    ("10+", "g16"),  # 16-bit gradients have opcodes of their own
    ("8&!unpacked-d16-vmem,9&!gfx90a-insts", "image-gather4-d16-bug"),  # it needs the registers of unpacked data
)
# The same for those that LLVM has no name for.
OWN = (
    # Arithmetic
    ("8", "sdwa-mac"),  # SDWA on instructions that add to their result
    ("6-9", "short-zeroes-high"),  # a 16-bit result clears the rest of its register, in the 32-bit encodings
    ("6-8", "long-zeroes-high"),  # likewise in VOP3
    ("9+", "min-max-denormal-modes"),  # minimum and maximum flush as the mode says
    ("6", "fract-bug div-scale-condition-bug"),  # of doubles
    ("6-11", "ieee-mode-bit"),  # the mode register has IEEE and DX10_CLAMP
    ("10+", "wave32 wgp-mode"),  # a work-group may span two compute units
    ("11", "wmma-half-results"),  # 16-bit sums take one half of each register
    ("12", "getpc-zero-extends"),  # the 48 bits of the address
    ("6-7", "vccz-bug"),  # a scalar load in flight corrupts the flag that says whether vcc is zero
    ("8-9", "dpp-wave-controls"),  # shifts of the whole wave, and broadcasts between rows
    ("10+", "dpp-row-masks"),  # row_share and row_xmask
    # Memory
    ("6-11&!gfx90a-insts", "global-data-share"),
    ("9+", "gws-auto-replay"),  # before, a wave repeats a synchronization that a context switch has cut short
    ("6-7", "addr64"),  # buffer instructions take a 64-bit address in VGPRs
    ("7+", "usable-ds-offset"),  # an LDS offset works from a negative base
    ("6-8", "lds-limit-in-m0 private-range-check"),  # m0 bounds LDS; each part of a private address must be in range
    ("8+", "scalar-cache-bits"),  # scalar loads take a cache policy
    ("9+", "scalar-register-and-offset"),  # scalar loads add both
    ("9+", "flat-scratch-is-pointer"),  # not a size and an offset
    ("10", "flat-scratch-in-hwreg"),  # set by s_setreg
    ("gfx10-3-insts,gfx940-insts", "scratch-offset-alone"),  # scratch instructions with no register
    ("11+,gfx940-insts", "scratch-both-registers"),  # or with an SGPR and a VGPR
    ("6", "store-data-counts-as-export"),  # until a store has read its data
    ("12", "split-counters split-barriers"),  # a counter for each kind of access; a barrier's signal and its wait
    # Launches and graphics
    ("9+", "doorbell-id merged-shaders fp16-overflow-mode"),  # the trap handler finds the queue; HS and GS start at s8
    ("7-9", "flat-scratch-in-sgprs"),  # it and vcc take numbers above the others
    ("8-9", "xnack-mask-in-sgprs"),  # and so does this, between them
    ("!gfx90a-insts", "export-insts"),  # the compute processors draw nothing
    ("6-10&!gfx90a-insts", "vintrp-insts legacy-exports"),  # null, parameter and compressed exports, with a valid mask
    ("10+", "primitive-exports image-dimensions"),  # `dim` in place of `da`
    ("12", "listed-image-addresses"),  # an image instruction names each register of its address
    # Hazards
    ("6-9", "wait-states"),  # some dependences need s_nop
    ("6", "scalar-load-address-hazard"),  # after a write of its address
    ("7-9", "store-data-hazard"),  # a write of the data of a wide store
    ("8-9", "m0-message-hazard"),  # a read of m0 right after its write
    ("9", "m0-index-hazard"),  # likewise
    ("gfx90a-insts&!gfx940-insts", "shift64-high-register-bug"),  # an amount in the last register of an allocation
    ("gfx940-insts,11+", "dot-op-sel-hazard"),  # a dot product cannot choose halves
    ("10", "atomic-mode-hazard"),  # a change of the denormal mode right after an atomic on floats
    ("11", "valu-partial-forwarding-hazard valu-mask-write-hazard"),  # in wave64
    ("12", "valu-read-sgpr-hazard"),  # a write of an SGPR that the vector unit has read
)

# These add instructions or encodings, as do the features whose names end in `-insts` or `-inst`.
OTHER_INSTRUCTION_SETS = "dpp dpp8 dpp-64bit sdwa vop3p vopd movrel salu-float packed-fp32-ops scalar-stores"

# What -mattr may switch beside those. Each of these changes the code or the descriptor.
MODES = """
    wavefrontsize32 wavefrontsize64 xnack sramecc cumode tgsplit real-true16 flat-for-global enable-flat-scratch
    unaligned-access-mode promote-alloca unsafe-ds-offset-folding auto-waitcnt-before-barrier trap-handler
    precise-memory
"""
# These only permit something, or steer LLVM's heuristics, so the code is right with either sign.
PERMISSIONS = """
    load-store-opt enable-ds128 si-scheduler half-rate-64-ops full-rate-64-ops ldsbankcount32 dumpcode DumpCode
    max-private-element-size-4 max-private-element-size-8 max-private-element-size-16 relaxed-buffer-oob-mode
    enable-prt-strict-null safe-smem-prefetch block-vgpr-csr atomic-csub-no-rtn-insts
"""
# Front ends list these, which say no more than the processor's name. They cannot be turned off.
DESCRIPTIONS = """
    fmaf fp64 ci-insts gfx8-insts gfx9-insts gfx10-insts gfx11-insts gfx12-insts s-memrealtime s-memtime-inst gws gds
    cube-insts lerp-inst sad-insts qsad-insts cvt-norm-insts cvt-pknorm-vop2-insts cvt-pknorm-vop3-insts
    atomic-fadd-rtn-insts atomic-fadd-no-rtn-insts atomic-fmin-fmax-global-f32 atomic-fmin-fmax-global-f64
    atomic-buffer-global-pk-add-f16-insts atomic-buffer-pk-add-bf16-inst atomic-ds-pk-add-16-insts
    atomic-flat-pk-add-16-insts atomic-global-pk-add-bf16-inst vmem-to-lds-load-insts
"""


class Limits(NamedTuple):
    """The defaults are GFX6's."""

    sgprs: int = 104  # that an instruction can name by number
    sgpr_file: int = 512  # of a SIMD; 0 where every wave has all of them
    sgpr_granule: int = 8
    vgpr_file: int = 256  # of a SIMD, in wave64
    vgpr_granule: int = 4
    waves: int = 10  # on a SIMD
    constant_bus: int = 1
    lds_bytes: int = 32768
    lds_granule: int = 256
    pixel_lds_granule: int = 256
    scratch_granule: int = 1024  # bytes of a wave
    scratch_granules: int = (1 << 13) - 1
    scalar_offsets: int = 1 << 10  # bytes
    scalar_offset_unit: int = 4
    buffer_offsets: int = 1 << 12
    flat_offsets: int = 1  # global and scratch instructions reach as far below zero
    vector_count: int = 15  # the largest value of the counter of vector memory operations
    lds_count: int = 15
    code_padding: int = 0  # bytes after the last instruction, which are fetched ahead
    code_line: int = 64
    scratch_descriptor: int = 0xE8F000  # its last dword: lanes interleaved by dwords
    hsa_descriptor: int = 0  # the last dword of a descriptor of all memory, if HSA needs more than any format


LIMITS: tuple[tuple[str, dict[str, int]], ...] = (
    ("7+", {"lds_bytes": 65536, "lds_granule": 512, "pixel_lds_granule": 512, "scalar_offsets": 1 << 31}),
    ("7", {"hsa_descriptor": 0x100F000}),
    ("8+", {"sgprs": 102, "sgpr_file": 800, "sgpr_granule": 16, "scalar_offsets": 1 << 20, "scalar_offset_unit": 1}),
    ("8+", {"scratch_descriptor": 0xE80000, "hsa_descriptor": 0x1100F000}),
    ("9+", {"flat_offsets": 1 << 12, "vector_count": 63, "scratch_descriptor": 0xE00000}),
    ("gfx90a-insts", {"vgpr_file": 512, "vgpr_granule": 8, "waves": 8, "code_padding": 1024}),
    ("gfx950-insts", {"lds_bytes": 163840, "lds_granule": 1280}),
    ("10+", {"sgprs": 106, "sgpr_file": 0, "vgpr_file": 512, "waves": 20, "constant_bus": 2, "lds_count": 63}),
    ("10+", {"code_padding": 192, "scratch_descriptor": 0x31E16000}),
    ("10", {"flat_offsets": 1 << 11}),
    ("gfx10-3-insts", {"vgpr_granule": 8, "waves": 16}),
    ("allocate1_5xvgprs", {"vgpr_file": 768, "vgpr_granule": 12}),
    ("11+", {"scratch_granule": 256, "scratch_granules": (1 << 15) - 1, "pixel_lds_granule": 1024}),
    ("11+", {"code_padding": 384, "code_line": 128}),
    ("12", {"scalar_offsets": 1 << 23, "buffer_offsets": 1 << 23, "flat_offsets": 1 << 23}),
    ("12", {"scratch_granules": (1 << 18) - 1}),
)
