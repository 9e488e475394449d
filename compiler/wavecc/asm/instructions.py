"""Finished instructions in the assembler's syntax."""

from collections.abc import Callable, Iterator

from wavecc.errors import UnsupportedError
from wavecc.isa.constants import inline_text, literal_text, slot_width
from wavecc.isa.opcode import Slot
from wavecc.isa.processors import Target
from wavecc.isa.registers import register_name
from wavecc.mir import pseudo
from wavecc.mir.encoding import SHORT_VECTOR, as_written, is_dpp, is_sdwa, is_vgpr
from wavecc.mir.model import Block, Function, Instruction, Modifier
from wavecc.mir.operands import PLAIN, Const, Mods, Operand, Reg, Undef, Wait, mods_of

_MEMORY_MODIFIERS = (
    *("format", "idxen", "offen", "addr64", "offset", "offset0", "offset1", "gds", "dmask", "dim", "unorm"),
    *("glc", "slc", "dlc", "sc0", "nt", "sc1", "th", "scope", "wait_vdst", "wait_va_vdst", "wait_vm_vsrc"),
    *("lds", "r128", "a16", "tfe", "lwe", "da", "d16", "done", "compr", "vm", "row_en"),
)
_BEFORE_CLAMP = ("high", "op_sel", "neg_lo")
_ANY_DWORD = Slot("src", "b32", 1)


def block_lines(function: Function, block: Block, label: Callable[[Block], str]) -> list[str]:
    """The block's lines, each with its leading tab."""
    lines: list[str] = []
    for instruction in block.instructions:
        if instruction.opcode.encoding == "pseudo":
            lines += (f"\t{line}" for line in _pseudo_lines(instruction))
        elif instruction.blocks:
            lines.append(f"\t{instruction.opcode.name} {label(instruction.blocks[0])}")
        else:
            lines.append(f"\t{instruction_text(instruction, function.target)}")
    return lines


def _pseudo_lines(instruction: Instruction) -> Iterator[str]:
    opcode = instruction.opcode
    if opcode is pseudo.RETURN:
        yield "; return to shader part epilog"
    elif opcode is pseudo.INLINE_ASM:
        operands = [_assembly_operand(each) for each in (*instruction.defs, *instruction.uses)]
        text = str(instruction.modifiers["text"]).format(*operands)
        yield from (";;#ASMSTART", *(line.strip() for line in text.splitlines()), ";;#ASMEND")
    else:
        assert opcode in (pseudo.ARGUMENTS, pseudo.UNREACHABLE, pseudo.USE), f"{opcode.name} was not lowered"


def _assembly_operand(operand: Operand) -> str:
    if isinstance(operand, Const):
        return str(operand.bits) if -16 <= operand.bits <= 64 else hex(operand.bits)
    return _register(operand) if isinstance(operand, Reg) else "0" if isinstance(operand, Undef) else operand.text


def instruction_text(instruction: Instruction, target: Target) -> str:
    opcode = instruction.opcode
    if instruction.partner:
        return " :: ".join(_dual_half(half, target) for half in (instruction, instruction.partner))
    operands = _operands(instruction, target)
    if opcode.unit == "valu":
        head, modifiers = opcode.name + _suffix(instruction, target), list(_vector_modifiers(instruction))
    else:
        head = f"{opcode.name} {operands.pop(0)}" if opcode.encoding == "exp" else opcode.name
        modifiers = _memory_modifiers(instruction)
    return " ".join(filter(None, [head, ", ".join(operands), *modifiers]))


def _dual_half(instruction: Instruction, target: Target) -> str:
    operands = _operands(instruction, target)
    is_select = instruction.opcode.uses[-1].kind == "mask"
    return f"v_dual_{instruction.opcode.name[2:]} {', '.join(operands[:-1] if is_select else operands)}"


def _suffix(instruction: Instruction, target: Target) -> str:
    opcode = instruction.opcode
    if opcode.encoding == "vintrp":
        return "_e32" if target.has("16-bit-insts") and "long_only" not in opcode.traits else ""
    if opcode.encoding not in SHORT_VECTOR or "short_only" in opcode.traits or not opcode.uses:
        return ""
    if is_dpp(instruction):
        return "_dpp"
    return "_sdwa" if is_sdwa(instruction) else "_e32" if instruction.is_short else "_e64"


def _operands(instruction: Instruction, target: Target) -> list[str]:
    opcode = instruction.opcode
    is_high = bool(instruction.modifiers.get("op_sel_dst"))
    names_halves = target.has("real-true16") and opcode.encoding != "vop3p"
    texts = [
        _operand(as_written(instruction, result), _ANY_DWORD, target)
        + (_half(result, slot, is_high) if names_halves else "")
        for result, slot in zip(instruction.defs, opcode.defs, strict=False)
    ]
    is_packed = opcode.encoding == "vop3p" and "mix" not in opcode.traits
    for slot, use in zip(opcode.uses, instruction.uses, strict=False):
        if opcode.encoding == "smem" and isinstance(use, Const):
            texts.append(hex(use.bits))
        elif "padded" in instruction.modifiers and len(texts) == 1 and isinstance(use, Reg):
            texts.append(_register(use.part(0)))
        elif opcode.encoding == "mimg" and target.has("listed-image-addresses") and len(texts) == 1:
            texts.append(_listed(use, 4 if "sampler" in opcode.traits else 5))
        else:
            mods = mods_of(use)
            text = _operand(as_written(instruction, use), slot, target)
            text += _half(use, slot, mods.op_sel) if names_halves else ""
            texts.append(text if mods is PLAIN or is_packed else _modified(text, mods, isinstance(use, Const)))
    return texts


def _half(operand: Operand, slot: Slot, is_high: bool) -> str:
    """With true 16-bit registers, assembly names the half of a VGPR that a 16-bit operand is."""
    return (".h" if is_high else ".l") if slot.is_half and is_vgpr(operand) else ""


def _listed(address: Operand, fields: int) -> str:
    """An image's address as single registers. Only the last field can hold several."""
    assert isinstance(address, Reg)
    singles = min(address.size, fields) - 1
    parts = [*map(address.part, range(singles)), address.part(singles, address.size - singles)]
    return f"[{', '.join(map(_register, parts))}]" if singles else _register(address)


def _register(operand: Reg) -> str:
    assert operand.physical is not None
    return register_name(operand.physical, operand.size)


def _operand(operand: Operand, slot: Slot, target: Target) -> str:
    if isinstance(operand, Reg):
        return _register(operand)
    if isinstance(operand, Undef):
        return "0"
    if isinstance(operand, Wait) and slot.kind == "imm":
        return hex(int.from_bytes(bytes(count for _, count in operand.counts)))
    if not isinstance(operand, Const):
        return operand.text
    bits = operand.bits
    if slot.kind in ("imm", "name"):
        return str(bits) if 0 <= bits <= 9 and slot.type == "b32" else hex(bits & (1 << slot_width(slot.type)) - 1)
    slot_type = f"b{target.wave_size}" if slot.kind == "mask" else slot.type
    text = inline_text(bits, slot_type, target) or literal_text(bits, slot_type)
    if text is None:
        raise UnsupportedError(f"the constant {bits:#x} has no encoding as a {slot_type} operand")
    return text


def _modified(text: str, mods: Mods, is_constant: bool) -> str:
    if mods.sext:
        return f"sext({text})"
    if mods.abs:
        return f"-|{text}|" if mods.neg else f"|{text}|"
    return text if not mods.neg else f"neg({text})" if is_constant else f"-{text}"


def _vector_modifiers(instruction: Instruction) -> Iterator[str]:
    if instruction.is_short:
        return
    opcode, modifiers = instruction.opcode, instruction.modifiers
    sources = [mods_of(use) for use in instruction.uses[: len(opcode.uses)]]
    if not modifiers and opcode.encoding != "vop3p" and sources.count(PLAIN) == len(sources):
        return
    is_mix = "mix" in opcode.traits
    halves = [mods.op_sel for mods in sources]
    yield from _bit_list(
        "op_sel", halves if opcode.encoding == "vop3p" else [*halves, bool(modifiers.get("op_sel_dst"))]
    )
    if opcode.encoding == "vop3p":
        yield from _bit_list("op_sel_hi", [mods.op_sel_hi for mods in sources], default=not is_mix)
        yield from _bit_list("neg_lo", [mods.neg and not is_mix for mods in sources])
        yield from _bit_list("neg_hi", [mods.neg_hi for mods in sources])
    yield from (_named(name, modifiers[name]) for name in _BEFORE_CLAMP if modifiers.get(name))
    if modifiers.get("clamp"):
        yield "clamp"
    if modifiers.get("omod"):
        yield str(modifiers["omod"])
    if is_sdwa(instruction) and "src0_sel" not in modifiers:
        if opcode.encoding != "vopc":
            yield f"dst_sel:{modifiers.get('dst_sel', 'DWORD')} dst_unused:{modifiers.get('dst_unused', 'UNUSED_PAD')}"
        yield from (f"src{index}_sel:{mods.sel or 'DWORD'}" for index, mods in enumerate(sources[:2]))
    if is_dpp(instruction):
        yield str(modifiers["dpp"])
    known = ("dpp", "op_sel_dst", "clamp", "omod", "dst_sel", "dst_unused", *_BEFORE_CLAMP)
    yield from (_named(name, value) for name, value in modifiers.items() if value and name not in known)


def _bit_list(name: str, bits: list[bool], default: bool = False) -> Iterator[str]:
    if any(bit != default for bit in bits):
        yield f"{name}:[{','.join(str(int(bit)) for bit in bits)}]"


def _memory_modifiers(instruction: Instruction) -> list[str]:
    modifiers = {name: value for name, value in instruction.modifiers.items() if name != "padded"}
    return [_named(name, modifiers[name]) for name in sorted(modifiers, key=_MEMORY_MODIFIERS.index) if modifiers[name]]


def _named(name: str, value: Modifier) -> str:
    return name if value is True else f"{name}:{value:#x}" if name == "dmask" else f"{name}:{value}"
