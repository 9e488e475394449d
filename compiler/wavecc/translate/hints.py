"""The intrinsics that only talk to an optimizer, and take no instruction."""

from wavecc.graph.freezing import opaque
from wavecc.ir.constants import Const
from wavecc.ir.instructions import Instruction
from wavecc.translate.translator import Elements, Handler, Translator

_IGNORED = """
    assume donothing sideeffect lifetime_start lifetime_end invariant_start invariant_end
    experimental_noalias_scope_decl amdgcn_unreachable amdgcn_dead amdgcn_s_prefetch_data amdgcn_s_buffer_prefetch_data
"""
_IDENTITIES = "expect expect_with_probability ssa_copy launder_invariant_group strip_invariant_group"


def _unknown_size(t: Translator, call: Instruction) -> Elements:
    wants_least = t.node(call.args[1]).bits
    return [t.g.const(0 if wants_least else -1, *t.element_widths(call.type))]


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(_IGNORED.split(), lambda t, call: [t.g.undef(width) for width in t.element_widths(call.type)]),
    **dict.fromkeys(_IDENTITIES.split(), lambda t, call: t.elements(call.args[0])),
    **dict.fromkeys(("allow_runtime_check", "allow_ubsan_check"), lambda t, call: [t.g.const(1, 1)]),
    "arithmetic_fence": lambda t, call: t.split(opaque(t.g, t.node(call.args[0])), call.type),
    "is_constant": lambda t, call: [t.g.const(isinstance(call.args[0], Const), 1)],
    "stepvector": lambda t, call: [t.g.const(*pair) for pair in enumerate(t.element_widths(call.type))],
    "objectsize": _unknown_size,
}
