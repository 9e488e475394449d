"""A line of assembly for each row of the instruction table."""

from wavecc.isa.registers import FIRST_VGPR, VCC, register_name

CPUS = ["tahiti", "hawaii", "fiji", "gfx900", "gfx906", "gfx908", "gfx1010", "gfx1030", "gfx1100"]
NAMES = {
    "s_waitcnt": ["vmcnt(0)"],
    "s_waitcnt_": ["null"],
    "s_sendmsg": ["sendmsg(MSG_INTERRUPT)"],
    "s_set_gpr": ["gpr_idx(SRC0)"],
    "s_delay": ["instid0(VALU_DEP_1)"],
    "s_getreg": ["hwreg(HW_REG_MODE)"],
    "s_setreg": ["hwreg(HW_REG_MODE)"],
    "v_interp": ["attr0.x"],
    "v_interp_mov": ["p0", "attr0.x"],
    "exp": ["mrt0"],
}


def operands(opcode, target):
    names = iter(NAMES.get(max((key for key in NAMES if opcode.generic.startswith(key)), key=len, default=""), []))
    for index, slot in enumerate(opcode.defs + opcode.uses):
        if slot.kind == "name":
            yield next(names)
        elif slot.kind == "mask":
            yield register_name(VCC, target.mask_size)
        elif slot.kind in ("imm", "label"):
            yield "1"
        elif slot.optional and (slot.type == "any" or (opcode.encoding == "scratch" and slot.kind == "s")):
            yield "off"
        elif slot.kind == "ssrc" and index and (opcode.encoding == "smem" or opcode.generic.startswith("v_")):
            yield "4"
        else:
            size = 4 if "gather4" in opcode.name and index == 0 else max(slot.size, 1)
            if opcode.encoding == "mimg" and index == 1:
                extra = {"c": 1, "cl": 1, "d": 2, "l": 1, "b": 1, "o": 1, "mip": 1}
                size += sum(extra.get(word, 0) for word in opcode.generic.split("_"))
            yield register_name(16 * index + (FIRST_VGPR if slot.kind in ("v", "src") else 0), size)


def spellings(opcode, target):
    text = ", ".join(operands(opcode, target)).replace("mrt0,", "mrt0")
    if opcode.encoding == "mimg":
        text += " dmask:0x1" + (" dim:SQ_RSRC_IMG_1D" if target.generation >= 10 else "")
    text += " glc" * ("glc" in opcode.traits)
    yield f"{opcode.name} {text}"
    if opcode.encoding in ("vop1", "vop2", "vopc") and opcode.uses and "short_only" not in opcode.traits:
        yield f"{opcode.name}_e32 {text}"
        yield f"{opcode.name}_e64 {text}"
    if "sdwa" in opcode.traits:
        yield f"{opcode.name}_sdwa {text} src0_sel:WORD_1"
    for trait, modifier in (("clamp", "clamp"), ("omod", "mul:2"), ("op_sel", "op_sel:[1,0]")):
        if trait in opcode.traits:
            yield f"{opcode.name} {text} {modifier}"
