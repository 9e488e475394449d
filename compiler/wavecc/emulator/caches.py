"""Which caches lie between a wave and the other threads of a scope, and what each instruction does about them.

A cache is named by the narrowest scope whose threads may not all share it.
"""

from wavecc.emulator.instruction import Instruction
from wavecc.isa.processors import Target

WAVE, WORKGROUP, AGENT, SYSTEM = range(4)
_NAMED_SCOPES = {"SCOPE_CU": WAVE, "SCOPE_SE": WORKGROUP, "SCOPE_DEV": AGENT, "SCOPE_SYS": SYSTEM}
_INVALIDATED = {
    **dict.fromkeys(("buffer_wbinvl1", "buffer_wbinvl1_vol"), (WORKGROUP, AGENT)),
    "buffer_gl0_inv": (WORKGROUP,),
    "buffer_gl1_inv": (AGENT,),
    "buffer_invl2": (SYSTEM,),
}


def _states_scopes(target: Target) -> bool:
    return target.has("gfx940-insts") or target.has("split-counters")


def unshared(target: Target, scope: int) -> range:
    """The caches in which a wave may find data that is stale for a scope. With none, accesses stay in order."""
    is_split = target.has("tgsplit") or (target.has("wgp-mode") and not target.has("cumode"))
    last = SYSTEM if target.has("gfx90a-insts") or _states_scopes(target) else AGENT
    return range(WORKGROUP, min(scope, last) + 1) if scope >= AGENT or is_split else range(0)


def holds_back_stores(target: Target, scope: int) -> bool:
    """Whether a finished store may still lie in a cache that the scope does not share."""
    is_far = scope == SYSTEM and (target.has("gfx90a-insts") or target.has("split-counters"))
    return is_far or (scope == AGENT and target.has("gfx940-insts"))


def reach(instruction: Instruction) -> int:
    """The widest scope for which an access or a write-back goes past the unshared caches."""
    target, modifiers, traits = instruction.target, instruction.modifiers, instruction.opcode.traits
    if target.has("split-counters"):
        return _NAMED_SCOPES[modifiers.get("scope", "SCOPE_CU")]
    if target.has("gfx940-insts"):
        return AGENT + ("sc1" in modifiers) if "atomic" in traits else ("sc0" in modifiers) + 2 * ("sc1" in modifiers)
    if "store" in traits or "writes_back" in traits:
        return SYSTEM
    if "glc" not in modifiers:
        return WAVE
    return WORKGROUP if target.generation == 10 and "dlc" not in modifiers else SYSTEM


def invalidated(instruction: Instruction) -> tuple[int, ...]:
    if instruction.name in ("buffer_inv", "global_inv", "global_wbinv"):
        return tuple(range(WORKGROUP, reach(instruction) + 1))
    return _INVALIDATED.get(instruction.name, ())
