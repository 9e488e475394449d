"""Gives each LDS variable its address."""

import re
from collections.abc import Iterable, Iterator

from wavecc.abi.attributes import metadata_integers
from wavecc.abi.convention import is_entry
from wavecc.abi.spaces import LOCAL, REGION
from wavecc.errors import CompileError, UnsupportedError
from wavecc.ir.constants import Constant, Poison, Undef
from wavecc.ir.layout import DataLayout, align_up
from wavecc.ir.module import Function, Global, Module, survey
from wavecc.ir.values import Value
from wavecc.isa.processors import Target

WIDEST_ACCESS = 16


def _declared_alignment(variable: Global, layout: DataLayout) -> int:
    return variable.align or layout.alignment(variable.value_type)


@survey
def shared_lds(module: Module) -> list[Global]:
    """The LDS variables that callable functions use."""
    variables = [*filter(_is_lds, module.globals.values())]
    used = set(_lds_variables(each for each in module.definitions if variables and not is_entry(each)))
    return [variable for variable in variables if variable in used]


class LdsLayout:
    """The address of each LDS variable that one function uses.

    Variables that callable functions use come first, at the same addresses in every kernel that makes a call.
    Arrays of no size, whose memory the launch adds, come last.
    """

    def __init__(self, function: Function, target: Target, makes_calls: bool) -> None:
        self.layout = function.module.layout
        self.addresses: dict[Global, int] = {}
        # A module whose LDS was laid out before it came here gives the size and the addresses.
        self.size = int(function.attributes.get("amdgpu-lds-size", "0").partition(",")[0], 0)
        self.global_size = int(function.attributes.get("amdgpu-gds-size", "0"), 0)
        for variable in _lds_variables([function], REGION):
            if not is_entry(function) or not isinstance(variable.initializer, Undef | Poison | None):
                raise UnsupportedError(f"@{variable.name}, in GDS, has an initializer or is used outside a kernel")
            self.addresses[variable] = align_up(self.global_size, _declared_alignment(variable, self.layout))
            self.global_size = self.addresses[variable] + self.layout.alloc_size(variable.value_type)
        own = list(_lds_variables([function]))
        for variable in own:
            if fixed := re.search(r"!absolute_symbol (!\d+)", variable.text):
                self.addresses[variable] = metadata_integers(function.module, fixed[1])[0]
                self.size = max(self.size, self.addresses[variable] + self.layout.alloc_size(variable.value_type))
        if makes_calls or (own and not is_entry(function)):
            self._place(shared_lds(function.module))
        self._place(own)
        unsized = [variable for variable in own if variable not in self.addresses]
        self.is_open_ended = any(not self.layout.alloc_size(variable.value_type) for variable in own)
        if unsized and not is_entry(function):
            raise UnsupportedError(f"dynamically sized LDS (@{unsized[0].name}) outside a kernel")
        if unsized:
            self.size = align_up(self.size, max(_declared_alignment(variable, self.layout) for variable in unsized))
            self.addresses |= dict.fromkeys(unsized, self.size)
        if self.size > target.lds_size:
            raise CompileError(f"local memory ({self.size}) exceeds limit ({target.lds_size})")

    def _place(self, variables: Iterable[Global]) -> None:
        for variable in sorted(variables, key=self._alignment, reverse=True):
            if not isinstance(variable.initializer, Undef | Poison | None):
                raise CompileError(f"@{variable.name}: unsupported initializer for address space")
            size = self.layout.alloc_size(variable.value_type)
            if size and variable not in self.addresses:
                self.addresses[variable] = align_up(self.size, self._alignment(variable))
                self.size = self.addresses[variable] + size

    def _alignment(self, variable: Global) -> int:
        """Raised to suit the widest access that fits, unless that would leave a gap."""
        size = self.layout.alloc_size(variable.value_type)
        return max(_declared_alignment(variable, self.layout), min(size & -size, WIDEST_ACCESS))


def _is_lds(value: Global, space: int = LOCAL) -> bool:
    return value.type.address_space == space and not value.is_alias


def _lds_variables(functions: Iterable[Function], space: int = LOCAL) -> Iterator[Global]:
    seen: set[Value] = set()
    for function in functions:
        if not any(_is_lds(each, space) for each in function.module.globals.values()):
            return
        for instruction in function.instructions():
            pending = [arg for arg in reversed(instruction.args) if isinstance(arg, Constant)]
            while pending:
                if (value := pending.pop()) in seen:
                    continue
                seen.add(value)
                pending += value.args
                if isinstance(value, Global) and value.is_alias and value.initializer:
                    pending.append(value.initializer)
                elif isinstance(value, Global) and _is_lds(value, space):
                    yield value
