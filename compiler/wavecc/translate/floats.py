"""Translates floating-point instructions and intrinsics."""

from collections.abc import Callable
from functools import cache, partial, reduce
from itertools import chain

from wavecc.analysis.effects import float_environment
from wavecc.errors import UnsupportedError
from wavecc.graph.freezing import opaque
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import Node
from wavecc.graph.pseudos import InRoundingMode
from wavecc.ir.attributes import Attributes
from wavecc.ir.denormals import denormal_mode
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import BFLOAT, DOUBLE, FLOAT, HALF, FloatType, StructType, Type, scalar_width
from wavecc.lower.floats import conversions, division, functions
from wavecc.lower.floats.modes import keeps_denormals
from wavecc.lower.floats.nans import quieted
from wavecc.lower.floats.ops import COMPARISONS, CONVERSIONS, PACKED, ROUNDINGS
from wavecc.translate.integers import in_pairs
from wavecc.translate.translator import Elements, Handler, Translator

Flags = frozenset[str]
# Gets the graph, the flags and one element of each operand.
Expansion = Callable[..., Node]

_ATTRIBUTE_FLAGS = {"no-nans-fp-math": "nnan", "no-infs-fp-math": "ninf", "no-signed-zeros-fp-math": "nsz"}
_MAY_UNDERFLOW = ("fmul", "fdiv", "fma", "fmuladd", "ldexp")
_SAME = ("fadd", "fmul", "fdiv", "sqrt", "minnum", "maxnum", *ROUNDINGS, *COMPARISONS)
_RENAMED = {
    **{name: name for name in _SAME},
    "nearbyint": "rint",
    "roundeven": "rint",
    **{f"amdgcn_{name}": name for name in ("rcp", "rsq", "fract", "frexp_mant", "fmed3", "fmul_legacy")},
    "amdgcn_sqrt": "approx_sqrt",
    "amdgcn_exp2": "approx_exp2",
    "amdgcn_log": "approx_log2",
    "amdgcn_sin": "sin_turns",
    "amdgcn_cos": "cos_turns",
    "amdgcn_fmad_ftz": "fmad",
}


@cache
def _format(type: Type) -> Type:
    scalar = (type.fields[0] if isinstance(type, StructType) else type).scalar
    if isinstance(scalar, FloatType) and scalar not in (HALF, BFLOAT, FLOAT, DOUBLE):
        raise UnsupportedError(f"arithmetic on {scalar}")
    return scalar


def _flags(t: Translator, inst: Instruction) -> Flags:
    """The instruction's flags, with those that the function's attributes and the options imply.

    `ulp1` and `ulp2.5` say that !fpmath allows that error.
    """
    source = t.context.source
    flags = {*inst.flags, *(flag for name, flag in _ATTRIBUTE_FLAGS.items() if source.attributes.get(name) == "true")}
    if t.context.options.fp_contract == "fast":
        flags.add("contract")
    if "fpmath" in inst.metadata:
        text = source.module.metadata_operands(inst.metadata["fpmath"])[0].split()[1]
        ulps = conversions.double_from_bits(int(text, 16)) if text.startswith("0x") else float(text)
        flags.update(f"ulp{bound}" for bound in (1, 2.5) if ulps >= bound)
    return frozenset(flags)


def _check_bfloat_mode(inst: Instruction, attributes: Attributes) -> None:
    is_only_moved = inst.op == "is_fpclass" or (inst.op == "fpext" and inst.type.scalar is FLOAT)
    if is_only_moved or all(_format(each.type) is not BFLOAT for each in (inst, *inst.args)):
        return
    if denormal_mode(attributes, FLOAT) not in (("ieee", "ieee"), denormal_mode(attributes, BFLOAT)):
        raise UnsupportedError("bfloat is computed in float, so it cannot keep denormals where float may not")


def _columns(t: Translator, inst: Instruction) -> list[Elements]:
    """Each operand's elements, with bfloat as float."""
    _check_bfloat_mode(inst, t.context.source.attributes)
    return [
        [
            conversions.from_bfloat(t.g, element) if _format(arg.type) is BFLOAT else element
            for element in t.elements(arg)
        ]
        for arg in inst.args
    ]


def _apply(t: Translator, inst: Instruction, expansion: Expansion, columns: list[Elements]) -> list[Node]:
    flags, count = _flags(t, inst), len(columns[0])
    if _format(inst.type) is BFLOAT and inst.op in _MAY_UNDERFLOW and not keeps_denormals(t.g, 32):
        expansion = partial(_in_double, expansion, inst.op)
    elements = [expansion(t.g, flags, *(column[at % len(column)] for column in columns)) for at in range(count)]
    return [conversions.to_bfloat(t.g, element) for element in elements] if _format(inst.type) is BFLOAT else elements


def _in_double(expansion: Expansion, op: str, g: Graph, flags: Flags, *args: Node) -> Node:
    """Float would flush a result, or the error of an fma, that bfloat's rounding still needs."""
    floats = args[:1] if op == "ldexp" else args
    wide = expansion(g, flags, *(conversions.resized(g, each, 64) for each in floats), *args[len(floats) :])
    return conversions.to_odd_float(g, "fptrunc", wide)


def _canonicalize(t: Translator, inst: Instruction) -> Elements:
    """A bfloat has the mode of half and double, which may flush where float does not."""
    g, elements = t.g, _operation("canonicalize", t, inst)
    if _format(inst.type) is not BFLOAT or denormal_mode(t.context.source.attributes, BFLOAT) == denormal_mode(
        t.context.source.attributes, FLOAT
    ):
        return elements
    if (mode := set(denormal_mode(t.context.source.attributes, BFLOAT))) - {"preserve-sign", "ieee"}:
        raise UnsupportedError(f"a canonical bfloat in the mode {min(mode - {'ieee'})}, which float does not share")
    flushed = (g.make("icmp_eq", g.make("and", each, BFLOAT.exponent_mask), 0) for each in elements)
    return [
        g.make("select", test, g.make("and", each, BFLOAT.sign_bit), each)
        for test, each in zip(flushed, elements, strict=True)
    ]


def _expanded(expansion: Expansion) -> Handler:
    return lambda t, inst: _apply(t, inst, expansion, _columns(t, inst))


def _plain(op: str) -> Expansion:
    return lambda g, flags, *args: g.make(op, *args, flags=flags)


def _operation(op: str, t: Translator, inst: Instruction, columns: list[Elements] | None = None) -> Elements:
    columns, paired = columns or _columns(t, inst), []
    if op in PACKED and _format(inst.type) is HALF and t.g.has("vop3p"):
        paired = in_pairs(t.g, f"pk_{op}", *columns, flags=_flags(t, inst))
    rest: list[Elements] = [column[len(paired) :] for column in columns]
    return [*paired, *_apply(t, inst, _plain(op), rest)]


def _subtract(t: Translator, inst: Instruction) -> Elements:
    first, second = _columns(t, inst)
    return _operation("fadd", t, inst, [first, [t.g.make("fneg", element) for element in second]])


def _fused_multiply_add(t: Translator, inst: Instruction) -> Elements:
    if _format(inst.type) is BFLOAT:
        return _apply(t, inst, lambda g, _, *args: conversions.odd_multiply_add(g, *args), _columns(t, inst))
    return _operation("fma", t, inst)


def _multiply_add(t: Translator, inst: Instruction) -> Elements:
    def separate(g: Graph, flags: Flags, first: Node, second: Node, addend: Node) -> Node:
        flags |= {"contract"} if t.context.options.fp_contract != "off" else set()
        return g.make("fadd", g.make("fmul", first, second, flags=flags), addend, flags=flags)

    is_packed = _format(inst.type) is HALF and t.g.has("vop3p") and len(t.elements(inst.args[0])) > 1
    if is_packed or _format(inst.type) is BFLOAT:
        return _fused_multiply_add(t, inst)
    return _apply(t, inst, separate, _columns(t, inst))


def _number_extreme(op: str, t: Translator, inst: Instruction) -> Elements:
    columns = _columns(t, inst)
    if "nnan" not in _flags(t, inst):
        columns = [[quieted(t.g, element) for element in column] for column in columns]
    return _operation(op, t, inst, columns)


def _sign_operation(t: Translator, inst: Instruction) -> Elements:
    """These only touch the top bit, so bfloat is as half."""
    _format(inst.type)
    return t.each_element(inst.args, partial(t.g.make, inst.op))


def _conversion(t: Translator, inst: Instruction) -> Elements:
    g, width, flags = t.g, t.element_widths(inst.type)[0], _flags(t, inst)
    (elements,) = _columns(t, inst)
    if _format(inst.type) is BFLOAT:
        return [conversions.to_bfloat(g, conversions.to_odd_float(g, inst.op, element)) for element in elements]
    is_same = inst.op in ("fpext", "fptrunc") and elements[0].width == width
    return elements if is_same else [g.make(inst.op, element, width=width, flags=flags) for element in elements]


def _rounded_to_integer(expansion: Expansion) -> Handler:
    def translate(t: Translator, inst: Instruction) -> Elements:
        width = t.element_widths(inst.type)[0]
        return [t.g.make("fptosi", element, width=width) for element in _apply(t, inst, expansion, _columns(t, inst))]

    return translate


def _frexp(t: Translator, inst: Instruction) -> Elements:
    width = t.element_widths(inst.type)[-1]
    exponents = [t.g.sext(t.g.make("frexp_exp", element), width) for element in _columns(t, inst)[0]]
    fractions = _apply(t, inst, functions.fraction, _columns(t, inst)) if inst.op == "frexp" else []
    return [*fractions, *exponents]


def _class_test(t: Translator, inst: Instruction) -> Elements:
    return _apply(t, inst, lambda g, _, value, classes: g.make("fclass", value, classes), _columns(t, inst))


def _reduction(step: Expansion, t: Translator, inst: Instruction) -> Elements:
    """In order, which is right with or without `reassoc`."""
    if _format(inst.type) is BFLOAT:
        raise UnsupportedError("a reduction of bfloat")
    return [reduce(partial(step, t.g, _flags(t, inst)), chain(*_columns(t, inst)))]


def _constrained(op: str, t: Translator, inst: Instruction) -> Elements:
    """It rounds by whatever mode is set, so rules must see neither its operands nor what computes its result."""
    formats = {inst.type.scalar, inst.args[0].type.scalar}
    if BFLOAT in formats or (op == "fptrunc" and formats == {HALF, DOUBLE}):
        raise UnsupportedError("constrained arithmetic on bfloat, or from double to half")
    plain = Instruction(op, inst.type, flags=inst.flags)
    for arg in (each for each in inst.args if each.op != "metadata"):
        plain.set_args([*plain.args, hidden := Instruction("freeze", arg.type)])
        t.values[hidden] = t.split(opaque(t.g, t.node(arg)), arg.type)
    return t.split(opaque(t.g, t.g.concat(t.translate(plain))), inst.type)


def _round_as_told(t: Translator, inst: Instruction) -> Elements:
    """`fptrunc.round`, one step down."""
    values, width = t.elements(inst.args[0]), scalar_width(_format(inst.type))
    mode, name = float_environment(inst)[0], f"v_cvt_f{width}_f{values[0].width}"
    if mode not in _ROUNDING_MODES or not t.g.has(name) or _format(inst.type) is BFLOAT:
        raise UnsupportedError(f"rounding {inst.args[0].type} to {inst.type} in the mode {mode}")
    detail = InRoundingMode(name, _ROUNDING_MODES.index(mode), is_float=width == 32)
    return [t.g.slice(t.g.pseudo("rounded", value, width=32, detail=detail), 0, width) for value in values]


def _constant_comparison(t: Translator, inst: Instruction) -> Elements:
    return [t.g.const(inst.op == "fcmp_true", 1)] * len(t.elements(inst.args[0]))


_CONSTRAINED = ("fadd", "fsub", "fmul", "fma", "ldexp", "fpext", "fptrunc")
_ROUNDING_MODES = ("tonearest", "upward", "downward", "towardzero")
_REDUCTIONS = {
    "fadd": _plain("fadd"),
    "fmul": _plain("fmul"),
    "fmin": _plain("minnum"),
    "fmax": _plain("maxnum"),
    "fminimum": functions.EXPANSIONS["minimum"],
    "fmaximum": functions.EXPANSIONS["maximum"],
}
HANDLERS: dict[str, Handler] = {
    **{name: partial(_operation, op) for name, op in _RENAMED.items()},
    **{name: _expanded(expansion) for name, expansion in functions.EXPANSIONS.items()},
    **dict.fromkeys(("fneg", "fabs", "copysign"), _sign_operation),
    **dict.fromkeys(CONVERSIONS, _conversion),
    **dict.fromkeys(("fcmp_true", "fcmp_false"), _constant_comparison),
    **dict.fromkeys(("frexp", "amdgcn_frexp_exp"), _frexp),
    **dict.fromkeys(("is_fpclass", "amdgcn_class"), _class_test),
    **dict.fromkeys(("lround", "llround"), _rounded_to_integer(functions.round_half_away)),
    **dict.fromkeys(("lrint", "llrint"), _rounded_to_integer(lambda g, _, value: g.make("rint", value))),
    **{f"vector_reduce_{name}": partial(_reduction, step) for name, step in _REDUCTIONS.items()},
    **{f"experimental_constrained_{op}": partial(_constrained, op) for op in _CONSTRAINED},
    "fptrunc_round": _round_as_told,
    "amdgcn_fdiv_fast": _expanded(lambda g, _, *args: division.divide_without_denormals(g, *args)),
    "convert_to_fp16": lambda t, inst: [conversions.resized(t.g, _columns(t, inst)[0][0], 16)],
    "convert_from_fp16": lambda t, inst: [
        conversions.resized(t.g, t.node(inst.args[0]), scalar_width(_format(inst.type)))
    ],
    "canonicalize": _canonicalize,
    "fsub": _subtract,
    "fma": _fused_multiply_add,
    "fmuladd": _multiply_add,
    "minimumnum": partial(_number_extreme, "minnum"),
    "maximumnum": partial(_number_extreme, "maxnum"),
}
