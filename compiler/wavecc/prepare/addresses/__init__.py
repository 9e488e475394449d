"""Rewrites addresses, on IR, so that accesses share their arithmetic and loops repeat little of it."""

from wavecc.abi.spaces import CONSTANT, GLOBAL, LOCAL, PRIVATE, space_of
from wavecc.flow.canonical_cfg import loop_nest
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.ir.values import Value
from wavecc.isa.processors import Target
from wavecc.prepare.addresses.indices import mark_global_ids, narrow_indices
from wavecc.prepare.addresses.induction import reduce_strength
from wavecc.prepare.addresses.linear import Expander
from wavecc.prepare.addresses.sharing import POINTER_POSITIONS, Family, Sharer, pointer_of
from wavecc.prepare.divergence import computed_from_sources
from wavecc.simplify.dce import erase_dead


def rewrite_addresses(function: Function, target: Target, has_hidden_sizes: bool) -> None:
    """With `has_hidden_sizes`, the implicit arguments hold the size of the work-group."""
    narrow_indices(function)
    if has_hidden_sizes:
        mark_global_ids(function)
    nest = loop_nest(function)
    expander = Expander(function.module.layout, nest)
    places: dict[Value, int] = {}
    families: dict[object, Family] = {}
    for block in nest.order:
        for access in block:
            places[access] = len(places)
            if access.op in POINTER_POSITIONS and isinstance(pointer := pointer_of(access), Instruction):
                root, terms, constant = expander.address(pointer)
                if terms and (offsets := _absorbed_offsets(space_of(pointer), target)):
                    family = families.setdefault((root, frozenset(terms.items())), Family(root, terms, offsets))
                    family.members[access] = constant
    if not families:
        return
    replaced = [each for family in families.values() for each in map(pointer_of, family.members)]
    varying = computed_from_sources(function, target)
    narrow = [family for family in families.values() if family.space in (LOCAL, PRIVATE)]
    wide = [family for family in families.values() if family.space in (GLOBAL, CONSTANT)]
    sharer = Sharer(nest.dominators, varying, places)
    for family in narrow + reduce_strength(wide, nest, varying):
        sharer.share(family)
    erase_dead(each for each in replaced if isinstance(each, Instruction))


def _absorbed_offsets(space: int, target: Target) -> range:
    if space == LOCAL and target.has("usable-ds-offset"):
        return range(1 << 15)
    if space in (GLOBAL, CONSTANT) and (target.has("flat-global-insts") or not target.has("flat-for-global")):
        return range(1 << 11)
    return range(
        1 << 11 if space == PRIVATE and not target.has("private-range-check") and not target.flat_scratch else 0
    )
