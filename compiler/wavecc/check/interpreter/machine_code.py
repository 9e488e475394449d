"""The intrinsics that are defined as one instruction, and the instructions of inline assembly, which the emulator runs.

So a check shows that the right instruction gets the right operands, and says nothing about its meaning.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from wavecc.check.interpreter.encoding import Codec, filled
from wavecc.check.interpreter.integers import Meaning
from wavecc.check.interpreter.lanes import LaneMeaning
from wavecc.check.interpreter.values import POISON, STATED_POISON, Datum, UndefinedBehaviour, with_any_payload
from wavecc.emulator.machine import Machine
from wavecc.emulator.memory import Memory
from wavecc.emulator.program import Program
from wavecc.emulator.wave import Fault, Mode, Wave
from wavecc.errors import UnsupportedError
from wavecc.ir.constants import Const
from wavecc.ir.instructions import Instruction
from wavecc.ir.layout import DataLayout
from wavecc.ir.module import Function
from wavecc.ir.types import I1, FloatType, StructType, Type
from wavecc.ir.values import Value
from wavecc.isa.processors import Target
from wavecc.isa.registers import FIRST_VGPR, VCC, register_name
from wavecc.isa.table import opcodes

_SMALL = ("fp8", "bf8")
# `T` and `B` are the first operand's type. `{0}` is an operand's register, and `{n[0]}` its value as a constant.
_INSTRUCTIONS = {
    **{f"{name}_legacy": f"v_{name}_legacy_T {{d}}, {{0}}" for name in ("rcp", "rsq")},
    "log_clamp": "v_log_clamp_T {d}, {0}",
    "trig_preop": "v_trig_preop_T {d}, {0}, {1}",
    "div_fixup": "v_div_fixup_T {d}, {0}, {1}, {2}",
    "div_fmas": "v_div_fmas_T {d}, {0}, {1}, {2}",
    "div_scale": "v_div_scale_T {d}, {flag}, {chosen}, {1}, {0}",
    **{f"cvt_pk_{kind}16": f"v_cvt_pk_{kind}16_{kind}32 {{d}}, {{0}}, {{1}}" for kind in "iu"},
    **{f"cvt_pknorm_{kind}16": f"v_cvt_pknorm_{kind}16_f32 {{d}}, {{0}}, {{1}}" for kind in "iu"},
    "cvt_pk_u8_f32": "v_cvt_pk_u8_f32 {d}, {0}, {1}, {2}",
    "cvt_off_f32_i4": "v_cvt_off_f32_i4 {d}, {0}",
    "fdot2": "v_dot2_f32_f16 {d}, {0}, {1}, {2} {clamp}",
    "fdot2_f16_f16": "v_dot2_f16_f16 {d}, {0}, {1}, {2}",
    "fdot2_f32_bf16": "v_dot2_f32_bf16 {d}, {0}, {1}, {2} {clamp}",
    "fdot2_bf16_bf16": "v_dot2_bf16_bf16 {d}, {0}, {1}, {2}",
    "fdot2c_f32_bf16": "v_dot2_f32_bf16 {d}, {0}, {1}, {2} {clamp}",
    **{f"dot4_f32_{a}_{b}": f"v_dot4_f32_{a}_{b} {{d}}, {{0}}, {{1}}, {{2}}" for a in _SMALL for b in _SMALL},
    **{f"cvt_f32_{a}": f"v_cvt_f32_{a} {{d}}, {{0}} byte_sel:{{n[1]}}" for a in _SMALL},
    **{f"cvt_pk_f32_{a}": f"v_cvt_pk_f32_{a} {{d}}, {{0}} op_sel:[{{n[1]}}]" for a in _SMALL},
    **{f"cvt_pk_{a}_f32": f"v_cvt_pk_{a}_f32 {{2}}, {{0}}, {{1}} op_sel:[0,0,{{n[3]}}]" for a in _SMALL},
    **{f"cvt_sr_{a}_f32": f"v_cvt_sr_{a}_f32 {{2}}, {{0}}, {{1}} byte_sel:{{n[3]}}" for a in _SMALL},
    **{f"{name}_pk_u16_u8": f"v_{name}_pk_u16_u8 {{d}}, {{0}}, {{1}}, {{2}}" for name in ("qsad", "mqsad")},
    "prng_b32": "v_prng_b32 {d}, {0}",
    "bitop3": "v_bitop3_B {d}, {0}, {1}, {2} bitop3:{n[3]}",
    "sdot2": "v_dot2_i32_i16 {d}, {0}, {1}, {2} {clamp}",
    "udot2": "v_dot2_u32_u16 {d}, {0}, {1}, {2} {clamp}",
    "sudot4": "v_dot4_i32_iu8 {d}, {1}, {3}, {4} neg_lo:[{n[0]},{n[2]},0] {clamp}",
    "sudot8": "v_dot8_i32_iu4 {d}, {1}, {3}, {4} neg_lo:[{n[0]},{n[2]},0] {clamp}",
}
_ACROSS_QUADS = {f"interp_inreg_{name}": f"v_interp_{name}_f32 {{d}}, {{0}}, {{1}}, {{2}}" for name in ("p10", "p2")}
_ACROSS_QUADS |= {
    f"interp_{name}_f16": f"v_interp_{stem}_f16_f32 {{d}}, {{0}}, {{1}}, {{2}} op_sel:[{{n[3]}},0,{addend}]"
    for step, addend in (("p10", "{n[3]}"), ("p2", "0"))
    for name, stem in ((f"inreg_{step}", step), (f"{step}_rtz", f"{step}_rtz"))
}
MATRIX_PRODUCTS = ("amdgcn_mfma", "amdgcn_wmma", "amdgcn_smfmac", "amdgcn_swmmac")

Place = tuple[int, int]  # the first register, and how many


class Snippet:
    """Some instructions, with the places of their operands and results."""

    def __init__(self, text: str, target: Target, mode: Mode, layout: DataLayout) -> None:
        self.machine = Machine(Program(text), target)
        self._mode, self._layout = mode, layout

    def start(self, lanes: Sequence[int], seed: int = 0) -> Wave:
        wave = Wave(self.machine.target, Memory(), replace(self._mode), seed)
        wave.exec = sum(1 << lane for lane in lanes)
        return wave

    def put(self, wave: Wave, lane: int, place: Place, type: Type, value: Datum) -> bool:
        """Whether the value is exactly known."""
        cells = Codec(type, self._layout).encode(value, as_input=True)
        if not all(isinstance(cell, int) for cell in cells):
            return False
        bits = int.from_bytes(cells, "little")  # type: ignore[arg-type]
        if len(cells) < 4 and type is not I1:  # the rest of the register is undefined
            bits |= wave.s[0] << 8 * len(cells)
        if place[0] < FIRST_VGPR:
            wave.set_scalar(*place, -bits if type is I1 else bits)
        else:
            wave.v[place[0] - FIRST_VGPR :][: place[1], lane] = [bits >> 32 * n & 0xFFFF_FFFF for n in range(place[1])]
        return True

    def run(self, wave: Wave) -> None:
        try:
            self.machine.run([wave], len(self.machine.program.lines))
        except Fault as fault:
            raise UnsupportedError(f"the interpreter cannot run an instruction alone: {fault}") from None

    def get(self, wave: Wave, lane: int, place: Place, type: Type) -> Datum:
        if type is I1:
            return wave.scalar(*place) >> lane & 1
        registers = range(place[0], sum(place))
        words = [wave.s[each] if each < FIRST_VGPR else int(wave.vector(each)[lane]) for each in registers]
        codec = Codec(type, self._layout)
        value = codec.decode(b"".join(word.to_bytes(4, "little") for word in words)[: codec.size])
        if not isinstance(scalar := type.scalar, FloatType):
            return value
        return (
            [with_any_payload(scalar, each) for each in value]
            if type is not scalar
            else with_any_payload(scalar, value)
        )


def register_count(type: Type, layout: DataLayout) -> int:
    return -(-layout.size_in_bits(type) // 32)


def _matrix_template(instruction: Instruction, target: Target) -> str:
    assert isinstance(instruction.callee, Function)
    name = instruction.callee.name.removeprefix("llvm.amdgcn.")
    numbers = [arg.bits if isinstance(arg, Const) else 0 for arg in instruction.args]
    found = re.match(
        r"(mfma|wmma|smfmac|swmmac)\.(\w+?)\.(\d+x\d+x\d+)[._]?((?:[a-z]+\d+)(?:\.(?:fp8|bf8))?)(\.1k)?", name
    )
    if not found:
        return name
    stem = f"v_{found[1]}_{found[2]}_{found[3]}"
    pattern = re.compile(rf"{stem}(_\d+b)?_{found[4].replace('.', '_')}")
    generic = next(filter(pattern.fullmatch, opcodes(target)), name)
    if found[1] == "smfmac":
        return f"{generic} {{2}}, {{0}}, {{1}}, {{3}} cbsz:{numbers[4]} abid:{numbers[5]}"
    if found[1] == "swmmac":
        signed = f"{{4}}, {{1}}, {{3}}, {{5}} neg_lo:[{numbers[0]},{numbers[2]},0] {{clamp}}"
        return f"{generic} {signed if found[4].startswith('iu') else '{2}, {0}, {1}, {3}'}"
    if found[1] == "mfma":
        signs = f"neg:[{','.join(str(numbers[5] >> n & 1) for n in range(3))}]" * target.has("gfx940-insts")
        return f"{generic} {{d}}, {{0}}, {{1}}, {{2}} cbsz:{numbers[3]} abid:{numbers[4]} blgp:{numbers[5]} {signs}"
    if found[4].startswith("iu"):
        return f"{generic} {{d}}, {{1}}, {{3}}, {{4}} neg_lo:[{numbers[0]},{numbers[2]},0] {{clamp}}"
    return f"{generic} {{d}}, {{0}}, {{1}}, {{2}} op_sel:[0,0,{sum(numbers[3:])}]"


class _Intrinsic:
    def __init__(self, template: str, instruction: Instruction, target: Target, mode: Mode) -> None:
        layout, args, free = instruction.function.module.layout, instruction.args, count(FIRST_VGPR, 32)
        self._args, self._type = args, instruction.type
        self._types = self._type.fields if isinstance(self._type, StructType) else (self._type,)
        self._unknown = STATED_POISON if any(arg.op in ("poison", "undef") for arg in args) else POISON
        flag = VCC, target.mask_size
        self._results, self._places = (
            [flag if type is I1 else (next(free), register_count(type, layout)) for type in types]
            for types in (self._types, [arg.type for arg in args[:6]])
        )
        if ".tied" in getattr(instruction.callee, "name", ""):
            self._results = self._places[2:3]
        generic, _, rest = template.partition(" ")
        if rest[1:2].isdigit():  # the instruction changes an operand in place
            self._results = [self._places[int(rest[1])]]
        width = layout.size_in_bits(args[0].type)
        generic = generic.replace("_T", f"_f{width}").replace("_B", f"_b{width}")
        if generic not in opcodes(target):
            raise UnsupportedError(
                f"the interpreter knows {instruction.op} only as an instruction, which {target.cpu} lacks"
            )
        names, numbers = [register_name(*place) for place in self._places], [getattr(arg, "bits", 0) for arg in args]
        operands = rest.format(
            *names,
            d=register_name(*self._results[0]),
            n=numbers,
            flag=register_name(*flag),
            chosen=names[not numbers[-1] and len(names) > 1],
            clamp="clamp" * bool(numbers[-1]),
        )
        self._snippet = Snippet(f"{opcodes(target)[generic].name} {operands}", target, mode, layout)

    def run(self, operands: Mapping[int, Sequence[Datum]]) -> Callable[[int], Datum]:
        snippet, wave = self._snippet, self._snippet.start(list(operands))
        for lane, values in operands.items():
            triples = zip(self._places, self._args, values, strict=False)
            if not all(snippet.put(wave, lane, place, arg.type, value) for place, arg, value in triples):
                return lambda lane: filled(self._type, self._unknown)
        snippet.run(wave)

        def result(lane: int) -> Datum:
            values = [snippet.get(wave, lane, *each) for each in zip(self._results, self._types, strict=True)]
            return values if isinstance(self._type, StructType) else values[0]

        return result


def instruction_meaning(instruction: Instruction, target: Target, mode: Mode) -> Meaning | None:
    if not (template := _INSTRUCTIONS.get(instruction.op.removeprefix("amdgcn_"))):
        return None
    intrinsic = _Intrinsic(template, instruction, target, mode)
    return lambda *operands: intrinsic.run({0: operands})(0)


def wave_instruction_meaning(instruction: Instruction, target: Target, mode: Mode) -> LaneMeaning | None:
    is_matrix = instruction.op.startswith(MATRIX_PRODUCTS)
    template = (
        _matrix_template(instruction, target)
        if is_matrix
        else _ACROSS_QUADS.get(instruction.op.removeprefix("amdgcn_"))
    )
    if not template:
        return None
    intrinsic = _Intrinsic(template, instruction, target, mode)
    # GFX11 leaves the other halves of a 16-bit result's registers as they happen to be.
    is_tied = ".tied" in getattr(instruction.callee, "name", "")
    has_gaps = (
        is_matrix and target.generation == 11 and not is_tied and getattr(instruction.type.scalar, "width", 0) == 16
    )

    def meaning(size: int, frames: Mapping[int, Mapping[Value, Datum]]) -> Callable[[int], Datum]:
        if is_matrix and 1 < len(frames) < size:  # steering follows one work-item alone
            raise UndefinedBehaviour("multiplies matrices while some lanes are off")
        if len(frames) < 4 * len({lane // 4 for lane in frames}):
            return lambda lane: filled(instruction.type, POISON)
        operands = {lane: [frame[arg] for arg in instruction.args] for lane, frame in frames.items()}
        result = intrinsic.run(operands)
        if not has_gaps:
            return result
        return lambda lane: [each if n % 2 == operands[lane][3] else POISON for n, each in enumerate(result(lane))]

    return meaning
