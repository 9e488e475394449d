"""A line of assembly for each row of the instruction table."""

from wavecc.isa.registers import FIRST_AGPR, FIRST_VGPR, VCC, register_name

CPUS = ["tahiti", "hawaii", "fiji", "gfx900", "gfx906", "gfx908", "gfx1010", "gfx1030", "gfx1100"]
NEW_CPUS = ["gfx90a", "gfx942", "gfx950", "gfx1150", "gfx1200"]
NAMES = {
    "s_waitcnt": ["vmcnt(0)"],
    "s_waitcnt_": ["null"],
    "s_waitcnt_depctr": ["depctr_vm_vsrc(0)"],
    "s_sendmsg": ["sendmsg(MSG_INTERRUPT)"],
    "s_set_gpr": ["gpr_idx(SRC0)"],
    "s_delay": ["instid0(VALU_DEP_1)"],
    "s_getreg": ["hwreg(HW_REG_MODE)"],
    "s_setreg": ["hwreg(HW_REG_MODE)"],
    "v_interp_p": ["attr0.x"],
    "v_interp_mov": ["p0", "attr0.x"],
    "exp": ["mrt0"],
    "lds_param": ["attr0.x"],
    "s_sendmsg_rtn": ["sendmsg(MSG_RTN_GET_DOORBELL)"],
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
        elif "barrier" in opcode.traits:
            yield "-1"
        elif slot.kind == "ssrc" and index and (opcode.encoding == "smem" or opcode.generic.startswith("v_")):
            yield "4"
        else:
            size = (
                4
                if ("gather4" in opcode.name or ("msaa" in opcode.name and target.matches("11+"))) and index == 0
                else max(slot.size, 1)
            )
            if opcode.encoding == "mimg" and index == 1:
                extra = {"c": 1, "cl": 1, "d": 2, "cd": 2, "msaa": 2, "l": 1, "b": 1, "o": 1, "mip": 1}
                size += sum(extra.get(word, 0) for word in opcode.generic.split("_"))
            size *= 1 + (opcode.generic.startswith("image_atomic_cmpswap") and index == 0)
            first = {"v": FIRST_VGPR, "src": FIRST_VGPR, "a": FIRST_AGPR, "av": FIRST_AGPR}.get(slot.kind, 0)
            first += (32 if first else 16) * index
            if opcode.encoding == "mimg" and index == 1 and size > 1 and target.matches("12"):
                parts = [register_name(first + at) for at in range(min(size, 4) - 1)]
                yield f"[{', '.join(parts)}, {register_name(first + len(parts), size - len(parts))}]"
            else:
                is_half = slot.is_half and first >= FIRST_VGPR and opcode.encoding != "vop3p"
                yield register_name(first, size) + ".l" * (is_half and target.has("real-true16"))


def spellings(opcode, target):
    text = ", ".join(operands(opcode, target)).replace("mrt0,", "mrt0")
    if opcode.encoding == "mimg":
        text += " dmask:0x3" if "cmpswap" in opcode.name else " dmask:0x1"
        text += f" dim:SQ_RSRC_IMG_{'2D_MSAA' if 'msaa' in opcode.name else '1D'}" * target.has("image-dimensions")
    text += " gds" * ("gds" in opcode.traits) + " lds" * ("to_lds" in opcode.traits and "lds" not in opcode.name)
    if "returns" in opcode.traits:
        text += " th:TH_ATOMIC_RETURN" if target.matches("12") else " sc0" if target.has("gfx940-insts") else " glc"
    if "dual_only" in opcode.traits:
        return
    yield f"{opcode.name} {text}"
    if opcode.encoding in ("vop1", "vop2", "vopc") and opcode.uses and "short_only" not in opcode.traits:
        yield f"{opcode.name}_e32 {text}"
        yield f"{opcode.name}_e64 {text}"
    if "sdwa" in opcode.traits:
        yield f"{opcode.name}_sdwa {text} src0_sel:WORD_1"
    if "dpp" in opcode.traits:
        yield f"{opcode.name}_dpp {text} row_shr:1"
    for trait, modifier in (("clamp", "clamp"), ("omod", "mul:2"), ("op_sel", "op_sel:[1,0]")):
        if trait in opcode.traits:
            is_high = trait == "op_sel" and target.has("real-true16")
            yield f"{opcode.name} {text.replace('v32.l', 'v32.h') if is_high else text} {modifier}"
