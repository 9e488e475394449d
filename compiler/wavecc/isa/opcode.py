"""The shape of one row of the instruction table."""

from dataclasses import dataclass

VARIABLE = -1


@dataclass(frozen=True, slots=True)
class Slot:
    """One operand, in the order that assembly writes it."""

    # v: VGPR. s: SGPR. ssrc: SGPR or constant. src: VGPR, SGPR or constant. mask: a lane mask in SGPRs.
    # imm: a number in the encoding. label: a branch target. name: a symbolic field, such as attr0.x or mrt0.
    kind: str
    # How the bits are read, which decides inline constants and modifiers: b16, b32, b64, f16, f32, f64, v2b16, v2f16,
    # or b96 and wider for tuples, or `any` with a VARIABLE size.
    type: str
    # In registers; 0 for a lane mask, whose size is the wave's; VARIABLE where other operands or modifiers decide.
    size: int
    optional: bool = False  # assembly may write `off` instead


@dataclass(frozen=True, slots=True)
class Opcode:
    name: str  # as the target's assembler spells it, without _e32, _e64 or _sdwa
    # sop1 sop2 sopk sopc sopp smem vop1 vop2 vopc vop3 vop3p vintrp ds mubuf flat global scratch mimg exp pseudo
    encoding: str
    defs: tuple[Slot, ...]
    uses: tuple[Slot, ...]
    reads: frozenset[str]  # registers that assembly does not name: scc, vcc, m0
    writes: frozenset[str]  # likewise: scc, vcc, exec
    # load, store, side_effect, branch, clamp, omod, op_sel, sdwa, short_only (no VOP3 form), transcendental,
    # tied (the result is also a last, unwritten source), early_clobber, zeroes_high (of a 16-bit result),
    # modifiers (abs and neg on b32 sources too), glc (must be written with it), atomic, call, vopd (can be dual-issued)
    traits: frozenset[str]
    commuted: str | None  # the generic name of the opcode that gives the same result with the first two sources swapped
    generic: str = ""  # the same on every generation: GFX9's spelling
