"""One small function for each operation that the interpreter knows, at several types."""

import re

INTEGERS = ("i8", "i16", "i32", "i64", "<2 x i16>")
FLOATS = ("half", "float", "double", "<2 x half>")
# Each row: a body that defines %r from %a, %b and %c, where T is the type; and the types to try.
ROWS = [
    *((f"{op} T %a, %b", INTEGERS) for op in ("add", "sub", "mul", "udiv", "srem", "shl", "lshr", "ashr", "xor")),
    *((f"call T @llvm.{name}(T %a, T %b)", INTEGERS) for name in ("smin", "umax", "sadd.sat", "usub.sat", "ushl.sat")),
    *((f"call T @llvm.{name}(T %a, T %b, T %c)", INTEGERS) for name in ("fshl", "fshr")),
    *((f"call T @llvm.{name}(T %a, i1 false)", INTEGERS) for name in ("abs", "ctlz", "cttz")),
    *((f"call T @llvm.{name}(T %a)", INTEGERS[1:]) for name in ("ctpop", "bitreverse", "bswap")),
    *((f"call {{T, i1}} @llvm.{name}.with.overflow(T %a, T %b)", ("i32", "i64")) for name in ("uadd", "ssub", "smul")),
    *((f"icmp {name} T %a, %b", INTEGERS[:4]) for name in ("eq", "ult", "sge")),
    *((f"{op} T %a, %b", FLOATS) for op in ("fadd", "fsub", "fmul", "fdiv", "frem", "fdiv afn", "fmul fast")),
    ("fdiv T %a, %b, !fpmath !{float 2.5}", ("float",)),
    *((f"fcmp {name} T %a, %b", FLOATS[:3]) for name in ("oeq", "one", "ult", "oge", "uno")),
    *((f"call T @llvm.{name}(T %a)", FLOATS) for name in ("fabs", "ceil", "trunc", "round", "sqrt", "canonicalize")),
    *(
        (f"call {flags} T @llvm.{name}(T %a)", FLOATS[:2])
        for name in ("floor", "rint", "sin", "cos", "exp", "exp2", "exp10", "log", "log2", "log10")
        for flags in ("", "afn")
    ),
    ("call afn T @llvm.pow(T %a, T %b)", FLOATS[:2]),  # without afn, llc's is wrong for a negative base
    *(
        (f"call T @llvm.{name}(T %a, T %b)", FLOATS)
        for name in ("copysign", "minnum", "maxnum", "minimum", "maximumnum")
    ),
    *((f"call T @llvm.{name}(T %a, T %b, T %c)", FLOATS) for name in ("fma", "fmuladd")),
    ("call T @llvm.ldexp(T %a, i32 %n)", FLOATS[:3]),
    ("call {T, i32} @llvm.frexp(T %a)", FLOATS[:3]),
    ("call i1 @llvm.is.fpclass(T %a, i32 665)", FLOATS[:3]),
    *((f"{op} T %a to {to}", FLOATS[:3]) for op in ("fptosi", "fptoui") for to in ("i16", "i32", "i64")),
    *((f"{op} T %a to {to}", INTEGERS[:4]) for op in ("sitofp", "uitofp") for to in ("float", "double")),
    ("call i32 @llvm.fptosi.sat(T %a)", FLOATS[1:3]),
    ("fptrunc T %a to half", FLOATS[1:3]),
    ("fpext T %a to double", FLOATS[:2]),
    *((f"call T @llvm.amdgcn.{name}(T %a)", FLOATS[1:3]) for name in ("rcp", "rsq", "sqrt", "fract", "frexp.mant")),
    *((f"call T @llvm.amdgcn.{name}(T %a)", ("float",)) for name in ("sin", "cos", "log", "exp2")),
    *(
        (f"call T @llvm.amdgcn.{name}(T %a, T %b, T %c)", ("float",))
        for name in ("cubeid", "cubesc", "cubetc", "cubema", "fmed3")
    ),
    ("call i1 @llvm.amdgcn.class(T %a, i32 %n)", FLOATS[1:3]),
    ("call T @llvm.amdgcn.fmul.legacy(T %a, T %b)", ("float",)),
    ("call <2 x half> @llvm.amdgcn.cvt.pkrtz(T %a, T %b)", ("float",)),
    *(
        (f"call T @llvm.amdgcn.{name}(T %a, T %b, T %c)", ("i32",))
        for name in ("ubfe", "sbfe", "lerp", "alignbyte", "sad.u8", "msad.u8", "sad.hi.u8", "sad.u16")
    ),
    *(
        (f"call T @llvm.amdgcn.{name}(T %a, T %b)", ("i32",))
        for name in ("mul.u24", "mul.i24", "mulhi.u24", "mbcnt.lo", "mbcnt.hi")
    ),
    *((f"call T @llvm.amdgcn.{name}(T %a)", ("i32",)) for name in ("sffbh", "readfirstlane")),
    ("call i32 @llvm.vector.reduce.smax(T %a)", ("<4 x i32>",)),
    ("call float @llvm.vector.reduce.fadd(float 1.0, T %a)", ("<4 x float>",)),
    ("extractelement T %a, i32 %n", ("<16 x i32>",)),
    ("insertelement T %a, i32 7, i32 %n", ("<16 x i32>",)),
]


def _result_type(body, type_):
    if match := re.match(r"call (?:afn )? *(\{.*?\}|<.*?>|\w+) @", body):
        return match[1]
    if " to " in body:
        return body.partition(" to ")[2]
    return "i1" if "cmp " in body else "i32" if "extract" in body else type_


def module_text(uniform=False, attributes=""):
    """All the functions. The arguments of a uniform one are in SGPRs."""
    inreg, functions = " inreg" * uniform, []
    for template, types in ROWS:
        name = re.search(r"(?:call.*@llvm\.)?([\w.]+)", template)[1]
        for type_ in types:
            body = re.sub(r"\bT\b", type_, template)
            result = _result_type(body, type_)
            parameters = [f"{type_}{inreg} %{each}" for each in "abc" if f"%{each}" in body] + [f"i32{inreg} %n"]
            header = f"define {result} @{name}.{len(functions)}({', '.join(parameters)}) {attributes}"
            functions.append(f"{header} {{\n  %r = {body}\n  ret {result} %r\n}}\n")
    return "".join(functions)
