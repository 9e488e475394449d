"""What a module can ask for that would change its code, and that wavecc does not do. None is passed over."""

import re

from wavecc.errors import UnsupportedError
from wavecc.ir.module import Function, Module

_FUNCTION_ATTRIBUTES = """
    naked safestack shadowcallstack ssp sspreq sspstrong speculative_load_hardening split-stack probe-stack
    zero-call-used-regs patchable-function patchable-function-entry patchable-function-prefix fentry-call
    instrument-function-entry instrument-function-entry-inlined instrument-function-exit
    instrument-function-exit-inlined function-instrument xray-instruction-threshold
    amdgpu-dynamic-vgpr-block-size
"""
_SWITCHED_OFF = ("0", "false", "skip", "xray-never")
_ARGUMENT_ATTRIBUTES = ("swifterror", "inalloca", "preallocated", "amdgpu-hidden-argument")
_CLAUSES = re.compile(r"\b(prefix|prologue|gc) ")
_MODULE_FLAGS = re.compile(r'!"(amdgpu\.xnack|amdgpu\.sramecc|nosanitize_address)", i32')


def check_function(function: Function) -> None:
    for name in _FUNCTION_ATTRIBUTES.split():
        if name in function.attributes and function.attributes[name] not in _SWITCHED_OFF:
            raise UnsupportedError(f"the attribute '{name}'")
    if "+dynamic-vgpr" in function.attributes.get("target-features"):
        raise UnsupportedError("the feature 'dynamic-vgpr'")
    for name in _ARGUMENT_ATTRIBUTES:
        if any(name in argument.attributes for argument in function.arguments):
            raise UnsupportedError(f"an argument with the attribute '{name}'")
    if clause := _CLAUSES.search(re.sub('"[^"]*"', "", function.trailer)):
        raise UnsupportedError(f"a function with a '{clause[1]}' clause")


def check_module(module: Module) -> None:
    for variable in module.globals.values():
        for word in variable.keywords:
            if word.startswith(("thread_local", "ifunc")):
                raise UnsupportedError(f"@{variable.name} is {word}")
    if flag := _MODULE_FLAGS.search("\n".join(module.metadata.values())):
        raise UnsupportedError(f"the module flag '{flag[1]}'" + ": give -mattr instead" * ("." in flag[1]))
