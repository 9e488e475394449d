"""Gives a module's constructors and destructors the kernels with which the runtime runs them."""

from wavecc.ir.module import Module
from wavecc.ir.reader import read_module

# The linker gathers the functions of all modules in an array. Destructors run from its end.
_KERNEL = """
@__{kind}_array_start = external addrspace(1) constant [0 x ptr]
@__{kind}_array_end = external addrspace(1) constant [0 x ptr]

define weak_odr amdgpu_kernel void @amdgcn.device.{kind}() "amdgpu-flat-work-group-size"="1,1" "device-{kind}" {{
entry:
  br label %test
test:
  %at = phi ptr addrspace(1) [@__{kind}_array_{first}, %entry], [%next, %run]
  %finished = icmp eq ptr addrspace(1) %at, @__{kind}_array_{last}
  br i1 %finished, label %end, label %run
run:
  %next = getelementptr ptr, ptr addrspace(1) %at, i64 {step}
  %function = load ptr, ptr addrspace(1) {entry}
  call void %function()
  br label %test
end:
  ret void
}}
"""
_LISTS = {
    "llvm.global_ctors": {"kind": "init", "first": "start", "last": "end", "step": "1", "entry": "%at"},
    "llvm.global_dtors": {"kind": "fini", "first": "end", "last": "start", "step": "-1", "entry": "%next"},
}


def add_constructor_kernels(module: Module) -> None:
    for name, fields in _LISTS.items():
        listed = module.globals.get(name)
        if listed and listed.initializer and listed.initializer.args:
            added = read_module(_KERNEL.format(**fields).encode(), name, module.triple)
            for function in added.functions.values():
                function.module = module
            module.globals |= {key: each for key, each in added.globals.items() if key not in module.globals}
            module.functions |= {key: each for key, each in added.functions.items() if key not in module.functions}
