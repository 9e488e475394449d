"""The families of operations, and how an intrinsic's name becomes an `op`."""

import re
from functools import lru_cache

INTEGER_BINARY = frozenset(
    {"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"}
)
FLOAT_BINARY = frozenset({"fadd", "fsub", "fmul", "fdiv", "frem"})
CASTS = frozenset(
    {"trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp"}
    | {"ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast"}
)
FLOAT_EXTREMA = ("minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum")
# The operations that have no effect, besides comparisons. Any other has one, unless it is a call that says not.
EFFECT_FREE = frozenset(
    {*INTEGER_BINARY, *FLOAT_BINARY, *CASTS, *FLOAT_EXTREMA, "smin", "smax", "umin", "umax", "fabs", "fneg"}
    | {"freeze", "select", "phi", "alloca", "getelementptr", "extractvalue", "insertvalue"}
    | {"extractelement", "insertelement", "shufflevector"}
    | {"br", "switch", "indirectbr", "ret", "unreachable", "resume", "landingpad", "cleanuppad", "cleanupret"}
    | {"catchswitch"}
)
CONSTRAINED = "experimental_constrained_"  # what the ops of constrained intrinsics start with
RIGHT_IDENTITY = {
    **dict.fromkeys(("add", "sub", "or", "xor", "shl", "lshr", "ashr"), 0),
    **dict.fromkeys(("mul", "udiv", "sdiv"), 1),
    "and": -1,
}
ABSORBER = {"mul": 0, "and": 0, "or": -1}  # the operand that is the result, whatever the other one is
_RESERVED = INTEGER_BINARY | FLOAT_BINARY | CASTS | {"fneg", "freeze", "select", "phi", "load", "store", "const"}
# In these names, what looks like a type suffix is part of the name.
_WHOLE_NAME = re.compile(
    r"llvm\.amdgcn\.(interp\.(inreg\.)?p\d+(\.rtz)?(\.f16)?|cvt\.[\w.]+|fdot2c?\.[\w.]+|mul(hi)?\.i24"
    r"|dot4\.[\w.]+|image\.atomic\.pk\.add\.\w+\.\w+)"
)
_TYPE_SUFFIX = re.compile(r"\.(?:(?:(?:nxv|v|a)\d+)*(?:[ifp]\d+|bf16|ppcf128|isVoid|Metadata)(?=\.|$)|sl?_).*")


@lru_cache(maxsize=4096)
def intrinsic_op(name: str) -> str:
    """`llvm.sadd.sat.v2i16` is `sadd_sat`. A name that an instruction has keeps its prefix: `llvm_trunc`."""
    whole = _WHOLE_NAME.match(name)
    op = (whole[0] if whole else _TYPE_SUFFIX.sub("", name)).removeprefix("llvm.").replace(".", "_")
    return f"llvm_{op}" if op in _RESERVED else op
