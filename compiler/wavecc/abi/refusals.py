"""What a module can ask for that would change its code, and that wavecc does not do. None is passed over."""

import re

from wavecc.analysis.effects import call_attribute
from wavecc.errors import UnsupportedError
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function, Module

_FUNCTION_ATTRIBUTES = """
    naked safestack shadowcallstack ssp sspreq sspstrong speculative_load_hardening split-stack probe-stack
    zero-call-used-regs patchable-function patchable-function-entry patchable-function-prefix fentry-call
    instrument-function-entry instrument-function-entry-inlined instrument-function-exit
    instrument-function-exit-inlined function-instrument xray-instruction-threshold
    stackrealign amdgpu-dynamic-vgpr-block-size amdgpu-sgpr-hazard-boundary-cull amdgpu-cluster-dims
"""
_SWITCHED_OFF = ("0", "0,0,0", "1,1,1", "false", "skip", "xray-never")
_ARGUMENT_ATTRIBUTES = ("swifterror", "inalloca", "preallocated", "amdgpu-hidden-argument")
# With the operations that each changes. Front ends put some on every call.
_CALL_ATTRIBUTES = {"returns_twice": ("call",), "trap-func-name": ("trap", "debugtrap", "ubsantrap")}
_KEPT_BUNDLES = ("convergencectrl",)
_STACK_ALIGNMENT = 16
_POINTER_BITS = [64, 64, 32, 32, 64, 32, 32]  # by address space
_CLAUSES = re.compile(r"\b(prefix|prologue|gc) ")
_MODULE_FLAGS = re.compile(r'!"(amdgpu\.xnack|amdgpu\.sramecc|nosanitize_address)", i32')


def check_function(function: Function) -> None:
    for name in _FUNCTION_ATTRIBUTES.split():
        if name in function.attributes and function.attributes[name] not in _SWITCHED_OFF:
            raise UnsupportedError(f"the attribute '{name}'")
    may_realign = "no-realign-stack" not in function.attributes
    if may_realign and int(function.attributes.get("alignstack", "0")) > _STACK_ALIGNMENT:
        raise UnsupportedError(f"the attribute 'alignstack' above {_STACK_ALIGNMENT}")
    if "+dynamic-vgpr" in function.attributes.get("target-features"):
        raise UnsupportedError("the feature 'dynamic-vgpr'")
    for name in _ARGUMENT_ATTRIBUTES:
        if any(name in argument.attributes for argument in function.arguments):
            raise UnsupportedError(f"an argument with the attribute '{name}'")
    if clause := _CLAUSES.search(re.sub('"[^"]*"', "", function.trailer)):
        raise UnsupportedError(f"a function with a '{clause[1]}' clause")
    for call in (each for each in function.instructions() if each.side_args and each.op != "assume"):
        _check_call(call)


def _check_call(call: Instruction) -> None:
    asked = [
        name for name, ops in _CALL_ATTRIBUTES.items() if call.op in ops and call_attribute(call, name) is not None
    ]
    asked += [name for name in _ARGUMENT_ATTRIBUTES if any(name in each for each in call.arg_attributes)]
    asked += [tag for tag, _ in call.bundles if tag not in _KEPT_BUNDLES]
    if asked:
        raise UnsupportedError(f"a call with '{asked[0]}'")


def check_module(module: Module) -> None:
    layout = module.layout
    if layout.big_endian or [layout.pointer_bits(space) for space in range(len(_POINTER_BITS))] != _POINTER_BITS:
        raise UnsupportedError(f'the data layout "{layout.text}", which is not amdgcn\'s: remove that line')
    for variable in module.globals.values():
        for word in variable.keywords:
            if word.startswith(("thread_local", "ifunc")):
                raise UnsupportedError(f"@{variable.name} is {word}")
    if flag := _MODULE_FLAGS.search("\n".join(module.metadata.values())):
        raise UnsupportedError(f"the module flag '{flag[1]}'" + ": give -mattr instead" * ("." in flag[1]))
