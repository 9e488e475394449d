"""The folds that need recursion or analysis, and so cannot be one-line rules. They are tried in the order below."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache

from wavecc.analysis.domains.predicates import EXTREMUM_ORDER, FCMP, ICMP
from wavecc.analysis.value_tracking.poison import STRICT_INTRINSICS
from wavecc.ir.floats import ROUNDING_OF
from wavecc.ir.opcodes import CONSTRAINED, FLOAT_BINARY, FLOAT_EXTREMA
from wavecc.simplify.procedures import addresses, algebra, arithmetic, calls, fcmp, floats, icmp, logic, select, vectors
from wavecc.simplify.query import Procedure

_LOGIC = ("and", "or")
_DIVISIONS = ("udiv", "sdiv", "urem", "srem")
_SHIFTS = ("shl", "lshr", "ashr")
_THREADED = ("mul", *_LOGIC, *_DIVISIONS, *_SHIFTS)
_CONSTRAINED = tuple(CONSTRAINED + op for op in (*FLOAT_BINARY, "fma", "ldexp"))


def _by_op(*entries: tuple[Procedure, Iterable[str]]) -> Mapping[str, list[Procedure]]:
    table = defaultdict(list)
    for procedure, ops in entries:
        for op in ops:
            table[op].append(procedure)
    return dict(table)


BEFORE_RULES = _by_op(
    (floats.special_operand, (*FLOAT_BINARY, "fma", "fmuladd")),
    (calls.poison_operand, STRICT_INTRINSICS),
    (arithmetic.every_element_shifts_too_far, _SHIFTS),
    (addresses.address_of_nothing, ["getelementptr"]),
)

AFTER_RULES = _by_op(
    # Integer arithmetic and logic
    (arithmetic.pointer_difference, ["sub"]),
    (arithmetic.quotient_is_zero, _DIVISIONS),
    (arithmetic.shl_nsw_changes_sign, ["shl"]),
    (logic.zero_test_before_overflow, _LOGIC),
    (logic.logic_under_equality, _LOGIC),
    (logic.redundant_nan_test, _LOGIC),
    (logic.logic_of_extended_comparisons, _LOGIC),
    (algebra.reassociate, ["add", "mul", "xor", *_LOGIC]),
    (algebra.distribute, ["mul", *_LOGIC]),
    (algebra.thread_over_select, _THREADED),
    (algebra.thread_over_phi, _THREADED),
    (logic.one_implies_the_other, _LOGIC),
    (arithmetic.equal_on_entry, ["sub", "xor", *_LOGIC, *_DIVISIONS]),
    # Comparisons
    (icmp.compare_booleans, ICMP),
    (icmp.compare_sign, ICMP),
    (icmp.compare_ranges, ICMP),
    (icmp.compare_before_cast, ICMP),
    (icmp.compare_extremum, ICMP),
    (icmp.compare_monotonic, ICMP),
    (icmp.compare_by_context, ICMP),
    (icmp.known_unequal, ICMP),
    (addresses.compare_pointers, ICMP),
    (fcmp.compare_special_operands, FCMP),
    (fcmp.compare_classes, FCMP),
    (fcmp.compare_clamped, FCMP),
    (fcmp.float_compare_on_entry, FCMP),
    (fcmp.trivial_class_test, ["is_fpclass"]),
    (algebra.compare_over_select, ICMP | FCMP),
    (algebra.thread_over_phi, ICMP | FCMP),
    # Selects and phis
    (logic.conjunction_of_both_cases, ["select"]),
    (select.select_with_undef_arm, ["select"]),
    (select.merge_constant_arms, ["select"]),
    (select.select_of_own_extremum, ["select"]),
    (select.select_by_bit_test, ["select"]),
    (select.select_by_equality, ["select"]),
    (select.select_of_compared_floats, ["select"]),
    (select.condition_known_on_entry, ["select"]),
    (calls.phi_of_one_value, ["phi"]),
    # Floats
    (floats.product_with_zero, ["fmul"]),
    (floats.constrained_arithmetic, _CONSTRAINED),
    (floats.already_done, [*ROUNDING_OF, "canonicalize", "arithmetic_fence"]),
    (floats.power_of_zero_or_one, ["powi"]),
    (floats.scaling_changes_nothing, ["ldexp"]),
    (floats.extremum_with_constant, FLOAT_EXTREMA),
    (floats.extremum_repeats_operands, FLOAT_EXTREMA),
    # Addresses and memory
    (addresses.address_by_difference, ["getelementptr"]),
    (addresses.address_cancels_base, ["getelementptr"]),
    (addresses.cast_round_trip, ["bitcast", "addrspacecast", "ptrtoint", "ptrtoaddr", "inttoptr"]),
    (addresses.integer_of_rebased_pointer, ["ptrtoaddr"]),
    (addresses.mask_changes_nothing, ["ptrmask"]),
    (addresses.load_from_constant, ["load"]),
    # Vectors and aggregates
    (vectors.insert_own_field, ["insertvalue"]),
    (vectors.extract_inserted_field, ["extractvalue"]),
    (vectors.insert_own_element, ["insertelement"]),
    (vectors.extract_known_element, ["extractelement"]),
    (vectors.shuffle_of_one_value, ["shufflevector"]),
    (vectors.shuffles_cancel, ["shufflevector"]),
    (vectors.reverse_changes_nothing, ["vector_reverse", "experimental_vp_reverse"]),
    (vectors.subvector_round_trip, ["vector_extract", "vector_insert"]),
    (vectors.load_with_empty_mask, ["masked_load", "masked_gather"]),
    # Other calls
    (calls.call_of_nothing, ["call"]),
    (calls.extremum_of_ordered, EXTREMUM_ORDER),
    (calls.three_way_of_ordered, ["scmp", "ucmp"]),
    (calls.field_of_product_with_one, ["extractvalue"]),
    (calls.no_active_lanes, ["get_active_lane_mask"]),
    (calls.fixed_point_identity, ["smul_fix", "smul_fix_sat"]),
    (calls.fixed_vscale, ["vscale"]),
    (calls.relocation_of_nothing, ["experimental_gc_relocate"]),
)

# These look only at an operand of certain opcodes, so most instructions need not call them.
_WANTED_OPERANDS: Mapping[Procedure, Collection[str]] = {
    arithmetic.pointer_difference: ("ptrtoint", "ptrtoaddr"),
    logic.zero_test_before_overflow: ICMP,
    logic.logic_under_equality: ICMP,
    logic.redundant_nan_test: FCMP,
    logic.logic_of_extended_comparisons: ("zext", "sext", "bitcast"),
    algebra.reassociate: ("add", "mul", "xor", *_LOGIC),
    algebra.distribute: ("add", "xor", *_LOGIC),
    algebra.thread_over_select: ("select",),
    algebra.compare_over_select: ("select",),
    algebra.thread_over_phi: ("phi",),
    icmp.compare_before_cast: ("zext", "sext", "ptrtoint", "ptrtoaddr"),
    icmp.compare_extremum: ("select", *EXTREMUM_ORDER),
}


@cache
def after_rules(op: str, *operands: str) -> list[Procedure]:
    """Those that may answer for an operation, given the opcodes of its first and last operands."""
    wanted = ((each, _WANTED_OPERANDS.get(each)) for each in AFTER_RULES.get(op, ()))
    return [each for each, ops in wanted if ops is None or any(operand in ops for operand in operands)]
