"""What an instruction may do besides giving a value."""

import re

from wavecc.analysis.pattern_match import constant_bits
from wavecc.ir.attributes import NO_ATTRIBUTES, Attributes
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.ir.opcodes import CONSTRAINED, EFFECT_FREE
from wavecc.ir.values import Value

MOST_MARKERS = 256

_PADS = frozenset({"landingpad", "catchpad", "cleanuppad", "catchswitch"})
_HARMLESS_BUNDLES = frozenset({"ptrauth", "kcfi", "convergencectrl", "deopt", "funclet"})
# These declare effects only to keep their place, or to trap on a value that nothing then uses.
_NEEDED_ONLY_FOR_VALUE = frozenset(
    {"stacksave", "launder_invariant_group", "allow_runtime_check", "allow_ubsan_check"}
    | {"wasm_trunc_signed", "wasm_trunc_unsigned", "ptrauth_auth", "ptrauth_resign"}
)


def call_attribute(call: Instruction, name: str) -> str | None:
    """The value of a function attribute on the call or else on its callee."""
    callee = call.callee
    return first_attribute(name, call.attributes, callee.attributes if isinstance(callee, Function) else NO_ATTRIBUTES)


def result_attribute(call: Instruction, name: str) -> str | None:
    callee = _direct_callee(call)
    return first_attribute(name, call.return_attributes, callee.return_attributes if callee else NO_ATTRIBUTES)


def parameter_attribute(call: Instruction, index: int, name: str) -> str | None:
    callee = _direct_callee(call)
    declared = [argument.attributes for argument in callee.arguments[index : index + 1]] if callee else []
    return first_attribute(name, *call.arg_attributes[index : index + 1], *declared)


def returned_argument(value: Value) -> Value | None:
    """The argument that a call promises to return."""
    if isinstance(value, Instruction) and value.side_args:
        for index, arg in enumerate(value.args):
            if arg.type is value.type and parameter_attribute(value, index, "returned") is not None:
                return arg
    return None


def _direct_callee(call: Instruction) -> Function | None:
    callee = call.callee
    return callee if isinstance(callee, Function) and callee.value_type is call.source_type else None


def first_attribute(name: str, *sets: Attributes) -> str | None:
    for attributes in sets:
        if name in attributes:
            return attributes[name]
    return None


def may_write(instruction: Instruction) -> bool:
    if instruction.op == "load":
        return "volatile" in instruction.flags or instruction.ordering not in ("", "unordered")
    if not instruction.side_args:
        return instruction.op not in EFFECT_FREE and instruction.op.partition("_")[0] not in ("icmp", "fcmp")
    if _only_reads(instruction.attributes):
        return False
    callee = instruction.callee
    has_bundle_effects = any(tag not in _HARMLESS_BUNDLES for tag, _ in instruction.bundles)
    return has_bundle_effects or not (isinstance(callee, Function) and _only_reads(callee.attributes))


def _only_reads(attributes: Attributes) -> bool:
    return "write" not in attributes.get("memory", "write")


def always_continues(instruction: Instruction) -> bool:
    """Whether execution is sure to reach what follows."""
    if instruction.side_args:
        return all(call_attribute(instruction, name) is not None for name in ("nounwind", "willreturn"))
    return not (instruction.op == "store" and "volatile" in instruction.flags) and instruction.op != "unreachable"


def float_environment(call: Value) -> tuple[str, str]:
    """The rounding mode and exception behaviour of a constrained intrinsic, such as "tonearest" and "strict"."""
    text = " ".join(getattr(arg, "text", "") for arg in call.args if arg.op == "metadata")
    found = dict(re.findall(r'"(round|fpexcept)\.(\w+)"', text))
    return found.get("round", "tonearest"), found.get("fpexcept", "ignore")


def allocates(value: Value) -> bool:
    """Whether `value` is a call that is declared to allocate memory, and so may be assumed to have no other effect."""
    kinds = call_attribute(value, "allockind") if isinstance(value, Instruction) and value.side_args else None
    return kinds is not None and "alloc" in kinds.strip('"').split(",")


def is_removable(instruction: Instruction) -> bool:
    """Whether the instruction can go once nothing uses its value."""
    op = instruction.op
    if instruction.is_terminator or op in _PADS:
        return False
    if op == "load" and "volatile" not in instruction.flags:
        return not may_write(instruction) or getattr(instruction.args[0], "is_constant", False)
    if (not may_write(instruction) and always_continues(instruction)) or allocates(instruction):
        return True
    if op.startswith(CONSTRAINED):
        return float_environment(instruction)[1] != "strict"
    if op in ("assume", "experimental_guard"):
        return constant_bits(instruction.args[0]) == 1 and (op != "assume" or _only_ignored_bundles(instruction))
    if op in ("lifetime_start", "lifetime_end"):
        return _marks_nothing(instruction.args[-1])
    return op in _NEEDED_ONLY_FOR_VALUE


def _only_ignored_bundles(assume: Instruction) -> bool:
    return all(tag == "ignore" for tag, _ in assume.bundles)


def _marks_nothing(slot: Value) -> bool:
    if isinstance(slot, Instruction):
        is_small = slot.op == "alloca" and len(slot.uses) <= MOST_MARKERS
        return is_small and all(user.op.startswith("lifetime_") for user, _ in slot.uses)
    return slot.op in ("undef", "poison")
