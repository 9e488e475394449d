"""A module's assembly text, laid out like llc's so that checks and updaters work on both."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from wavecc.abi.attributes import code_object_version
from wavecc.abi.convention import KERNELS
from wavecc.abi.names import plain_name
from wavecc.abi.refusals import check_module
from wavecc.asm import hsa, hsa_metadata, pal, shader_registers
from wavecc.asm.global_variables import data_lines, declaration_lines
from wavecc.asm.instructions import block_lines
from wavecc.asm.resource_usage import Resources, module_resources
from wavecc.asm.symbols import (
    COMMENT_COLUMN,
    commented,
    linkage_lines,
    section_line,
    symbol,
    visibility_lines,
)
from wavecc.errors import CompileError
from wavecc.ir.module import Function as Source
from wavecc.ir.module import Module
from wavecc.isa.processors import Target, function_target
from wavecc.isa.table import opcodes
from wavecc.mir.model import Block, Function
from wavecc.options import Options

_S_CODE_END, _S_NOP = 0xBF9F0000, 0xBF800000


def print_assembly(module: Module, options: Options, functions: Sequence[Function]) -> str:
    """`functions` are those that compiled, each named as in the IR. Any other is left out, like a declaration."""
    check_module(module)
    needed = module_resources({function.name: function for function in functions})
    described = [(module.functions[function.name], needed[function.name]) for function in functions]
    target = module_target(options.target, functions)
    identity = target_id(target)
    version = code_object_version(module, options.code_object_version)
    if target.has("requires-cov6") and target.os == "amdhsa" and version < 6:
        raise CompileError(f"{target.cpu} is only available on code object version 6 or better")
    lines = []
    if target.os in ("amdhsa", "amdpal"):
        lines.append(f'\t.amdgcn_target "{identity}"')
    if target.os == "amdhsa":
        lines.append(f"\t.amdhsa_code_object_version {version}")
    lines += [plain_name(line.removeprefix("module asm ")) for line in module.preamble if line.startswith("module asm")]
    for number, (source, needs) in enumerate(described):
        lines += _function_lines(source, needs, number)
    if functions and target.limits.code_padding and target.os in ("amdhsa", "amdpal"):
        filler = _S_CODE_END if "s_code_end" in opcodes(functions[0].target) else _S_NOP
        lines += ["\t.text", f"\t.p2alignl {target.limits.code_line.bit_length() - 1}, {filler}"]
        lines.append(f"\t.fill {target.limits.code_padding // 4}, 4, {filler}")
    lines += data_lines(module)
    lines += [line for other in module.functions.values() if other.is_declaration for line in declaration_lines(other)]
    lines.append('\t.section\t".note.GNU-stack","",@progbits')
    if target.os == "amdhsa":
        kernels = [pair for pair in described if pair[0].calling_convention in KERNELS]
        lines += hsa_metadata.metadata_lines(module, version, identity, kernels)
    elif target.os or identity.split("-")[2] in ("", "unknown"):  # the assembler respells other systems' names
        lines.append(f'\t.amd_amdgpu_isa "{identity}"')
    if target.os == "amdpal":
        lines += pal.metadata_lines(module, described)
    return "\n".join(lines) + "\n"


def module_target(target: Target, functions: Sequence[Function]) -> Target:
    """What the command line leaves open is settled by the functions, which the loader cannot tell apart."""
    targets = {function.target.cpu: function.target for function in functions}
    if target.cpu == "generic-hsa" and len(targets) == 1:
        [target] = targets.values()
    for mode in ("sramecc", "xnack"):
        stating = [each for each in (target, *(function.target for function in functions)) if each.states(mode)]
        if len({each.has(mode) for each in stating}) > 1:
            raise CompileError(f"{mode} setting of a function does not match that of the module")
        if stating:
            target = function_target(target, {"target-features": f"{'+' if stating[0].has(mode) else '-'}{mode}"})
    return target


def target_id(target: Target) -> str:
    """The triple in four parts, the processor, and the modes that the code is bound to."""
    architecture, *rest = target.triple.split("-")
    if rest[:1] == [target.os] and target.os:
        rest.insert(0, "")
    vendor, system, environment = [*(part or "unknown" for part in rest), "", "", ""][:3]
    cpu = {"generic": "gfx600", "generic-hsa": "gfx700"}.get(target.cpu, target.cpu)
    for mode in ("sramecc", "xnack"):
        if target.states(mode) and target.os == "amdhsa":
            cpu += f":{mode}{'+' if mode in target.features else '-'}"
    return f"{architecture}-{vendor}-{system}-{environment}-{cpu}"


def _function_lines(source: Source, needs: Resources, number: int) -> Iterator[str]:
    function, name = needs.function, symbol(source)
    system = function.target.os
    is_kernel = function.convention in KERNELS
    if system not in ("amdhsa", "amdpal"):
        yield from shader_registers.config_lines(needs)
    section = section_line(source.module, source, ".text", "ax")
    alignment = max(256 if function.is_entry else 4, source.align).bit_length() - 1
    first, *rest = *visibility_lines(source), *linkage_lines(source), f"\t.p2align\t{alignment}"
    yield from (section, commented(first, f"-- Begin function {name.strip(chr(34))}"), *rest)
    yield f"\t.type\t{name},@function"
    if is_kernel and system == "mesa3d" and name[0] != '"':  # this directive takes no quoted name
        yield f"\t.amdgpu_hsa_kernel {name}"
    yield commented(f"{name}:", f"@{source.name}")
    if is_kernel and system == "mesa3d":
        yield from hsa.kernel_code_lines(needs)
    yield from function.printed_body or _body_lines(function, number)
    if is_kernel and system == "amdhsa":
        yield from (*hsa.descriptor_lines(source, needs), section)
    yield from (f".Lfunc_end{number}:", f"\t.size\t{name}, .Lfunc_end{number}-{name}")
    yield f"{'':{COMMENT_COLUMN}}; -- End function"
    yield from _resource_lines(source, needs)


def with_printed_body(function: Function, number: int) -> Function:
    """All that `print_assembly` needs of a function, in a form that is cheap to send to another process."""
    return replace(function, blocks=[], enable_scratch=None, printed_body=[*_body_lines(function, number)])


def _body_lines(function: Function, number: int) -> Iterator[str]:
    def label(block: Block) -> str:
        return f".LBB{number}_{block.number}"

    targets = {block for instruction in function.instructions() for block in instruction.blocks}
    for block in function.blocks:
        heading = f"{label(block)}:" if block in targets else f"; %bb.{block.number}:"
        yield commented(heading, f"%{block.name}") if block.name else heading
        yield from block_lines(function, block, label)


def _resource_lines(source: Source, needs: Resources) -> Iterator[str]:
    function, launch = needs.function, needs.function.launch
    symbols = {
        "num_vgpr": needs.numbered_vgprs,
        "num_agpr": needs.agprs,
        "numbered_sgpr": needs.numbered_sgprs,
        "private_seg_size": needs.scratch_bytes,
        "uses_vcc": needs.uses_vcc,
        "uses_flat_scratch": needs.uses_flat_scratch,
        "has_dyn_sized_stack": needs.has_dynamic_stack,
    }
    yield from (f"\t.set {symbol(source, f'.{name}')}, {value:d}" for name, value in symbols.items())
    yield '\t.section\t.AMDGPU.csdata,"",@progbits'
    yield "; Kernel info:" if function.is_entry else "; Function info:"
    yield from (
        f"; TotalNumSgprs: {needs.sgprs}",
        f"; NumVgprs: {needs.numbered_vgprs}",
        *[f"; NumAgprs: {needs.agprs}", f"; TotalNumVgprs: {needs.vgprs}"] * function.target.has("mai-insts"),
        f"; ScratchSize: {needs.scratch_bytes}",
    )
    if not function.is_entry:
        return
    yield from (f"; FloatMode: {launch.mode.bits}", f"; IeeeMode: {launch.mode.ieee:d}")
    yield f"; LDSByteSize: {launch.lds_bytes} bytes/workgroup (compile time only)"
    yield from (f"; SGPRBlocks: {needs.sgpr_blocks}", f"; VGPRBlocks: {needs.vgpr_blocks}")
    yield from (f"; NumSGPRsForWavesPerEU: {max(needs.sgprs, 1)}", f"; NumVGPRsForWavesPerEU: {max(needs.vgprs, 1)}")
    fields = {
        "SCRATCH_EN": needs.uses_scratch,
        "USER_SGPR": launch.user_sgprs,
        "TRAP_HANDLER": needs.has_trap_handler,
        **{f"TGID_{axis.upper()}_EN": f"workgroup_id_{axis}" in launch.preloaded for axis in "xyz"},
        "TIDIG_COMP_CNT": launch.workitem_dimensions - 1,
    }
    yield from (f"; COMPUTE_PGM_RSRC2:{name}: {value:d}" for name, value in fields.items())
