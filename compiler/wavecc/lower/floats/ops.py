"""The generic floating-point operations."""

from wavecc.lower.nodes import SCALAR, Op

OPS: dict[str, Op] = {
    **{name: Op(commuted=name) for name in ("fadd", "fmul", "fma")},
    **{name: Op() for name in ("rcp", "uitofp", "sitofp", "fptoui", "fptosi")},
    "fneg": Op(SCALAR),
}
