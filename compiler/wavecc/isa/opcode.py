"""The shape of one row of the instruction table."""

from dataclasses import dataclass, field

VARIABLE = -1

# The part of the processor that runs each encoding.
UNITS = {
    **dict.fromkeys(("sop1", "sop2", "sopk", "sopc"), "salu"),
    **dict.fromkeys(("vop1", "vop2", "vopc", "vop3", "vop3p", "vintrp", "vinterp"), "valu"),
    **dict.fromkeys(("mubuf", "flat", "global", "scratch", "mimg"), "vmem"),
    "sopp": "control",
    "smem": "smem",
    "ds": "lds",
    "ldsdir": "export",
    "exp": "export",
    "pseudo": "pseudo",
}

TRAITS = {
    # Effects
    "load": "reads memory",
    "store": "writes memory",
    "atomic": "does both at once",
    "to_lds": "a load that writes LDS in place of registers",
    "lds_in_name": "one whose mnemonic says so, with no modifier",
    "gds": "always reaches the global data share",
    "returns": "an atomic that assembly must mark as giving a result",
    "side_effect": "must stay, and stay in order",
    "branch": "may go elsewhere",
    "call": "goes elsewhere and comes back",
    "wait": "waits on memory counters",
    "barrier": "tells the work-group that this wave has arrived",
    "message": "sends a message",
    "hwreg": "reads or writes a hardware register",
    "sets_mode": "may change how floats are rounded or flushed",
    "counts_as_load": "an invalidation that can be waited for",
    "writes_back": "flushes a cache, and counts as a store",
    # Operands
    "tied": "the result is also a last, unwritten source",
    "early_clobber": "the result must not overlap a source",
    "partial": "writes only part of its result",
    "pair_aligned": "its one-dword source must be the first of an aligned pair",
    "indexed": "m0 is added to a register's number",
    "one_lane": "reads or writes a single lane",
    "permutes": "moves values between lanes",
    "one_scalar": "the constant bus carries it only one value",
    "shifts_wide": "shifts 64 bits by its first source",
    "signed": "sign-extends its immediate, or what it loads",
    "low_half": "moves the low half of a register",
    "high_half": "moves the high half of a register",
    "zeroes_high": "clears the high half beside a 16-bit result",
    "new_value_first": "a compare-and-swap that takes the expected value last",
    "buffer": "a scalar load through a descriptor",
    "typed": "a buffer access that states its format",
    "sampler": "an image access through a sampler",
    # Encodings and modifiers
    "short_only": "has no VOP3 form",
    "long_only": "an interpolation that has only a VOP3 form",
    "dual_only": "exists only as half of a dual-issue pair",
    "vopd": "can be half of a dual-issue pair",
    "second_half": "but not the first half",
    "sdwa": "has an SDWA form",
    "dpp": "has a DPP form",
    "clamp": "can clamp its result",
    "omod": "can scale its result",
    "selects_source": "must say which byte or word it reads, even the first",
    "op_sel": "can choose halves",
    "modifiers": "takes abs and neg on b32 sources too",
    "neg_hi_is_abs": "a packed instruction that can take the magnitude of a float",
    "mix": "op_sel_hi chooses each source's format",
    # Pipelines
    "move": "copies its source",
    "transcendental": "runs on the slow unit",
    "multiplies": "an integer product that takes several cycles",
    "converts": "between formats",
    "dot": "a dot product",
    "mfma": "a CDNA matrix product",
    "xdl": "on the matrix core",
    "dgemm": "of doubles",
    "wmma": "an RDNA matrix product",
}


@dataclass(frozen=True, slots=True)
class Slot:
    """One operand, in the order that assembly writes it."""

    # v: VGPR. a: AGPR. av: either. s: SGPR. ssrc: SGPR or constant. src: VGPR, SGPR or constant.
    # mask: a lane mask in SGPRs. imm: a number in the encoding. label: a branch target.
    # name: a symbolic field, such as attr0.x or mrt0.
    kind: str
    # How the bits are read, which decides inline constants and modifiers: b16, b32, b64, f16, f32, f64, the pairs
    # v2b16, v2f16, v2b32 and v2f32, b96 and wider for tuples, or `any` with a VARIABLE size.
    type: str
    # In registers; 0 for a lane mask, whose size is the wave's; VARIABLE where other operands or modifiers decide.
    size: int
    optional: bool = False  # assembly may write `off` instead

    @property
    def is_half(self) -> bool:
        return self.type in ("b16", "f16")


@dataclass(frozen=True, slots=True, eq=False)
class Opcode:
    """Related opcodes go by their generic names, and are None where the processor lacks them."""

    name: str  # as the target's assembler spells it, without _e32, _e64, _sdwa or _dpp
    encoding: str  # one of UNITS
    defs: tuple[Slot, ...]
    uses: tuple[Slot, ...]
    reads: frozenset[str]  # registers that assembly does not name: scc, vcc, m0
    writes: frozenset[str]  # likewise: scc, vcc, exec
    traits: frozenset[str]  # of TRAITS
    commuted: str | None  # gives the same result with the first two sources swapped
    generic: str = ""  # the name in the table, which is the same on every processor
    negated: str | None = None  # the opposite comparison
    with_immediate: str | None = None  # holds a 16-bit last source in the instruction
    # The forms of a multiply-add that add to their result, add a literal, and multiply by a literal.
    shorter: tuple[str | None, ...] = ()
    # The forms that reach only the low half of a register, and only the high half.
    halves: tuple[str | None, ...] = (None, None)
    data: int | None = None  # which source is stored
    bits: int = 0  # how many bits an access of less than a dword moves
    passes: int = 0  # a matrix product's time in its pipeline
    latency: int = 1  # cycles until its result can be read
    issue: int = 1  # cycles until its unit takes another
    unit: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "unit", UNITS[self.encoding])
