"""What the test itself says about its assembly: for which machine it is, and what each function returns."""

import re
from functools import cached_property

from litcheck.calls import Call
from litcheck.review.machines import machine_for
from litcheck.review.machines.base import Machine, Result

_TRIPLE_FLAG = re.compile(r"(?<!\S)--?(?:m?triple|march|target)[= ](\S+)")
_DEFINITION = re.compile(r'^ *define ([^@\n]*)@"?([^"(\n]*)"?\((.*)', re.MULTILINE)
_TYPE = re.compile(
    r"(?:(<)(?:vscale x )?(\d{1,6}) x )?(void|i\d{1,6}|half|bfloat|float|double|ptr)(?: addrspace\(\d+\))?>? +$"
)
_BITS = {"void": 0, "half": 16, "bfloat": 16, "float": 32, "double": 64, "ptr": 64}


class Targets:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _definitions(self) -> dict[str, tuple[str, str]]:
        return {name: (before, parameters) for before, name, parameters in _DEFINITION.findall(self._text)}

    @cached_property
    def _triple(self) -> str:
        found = re.search(r'target triple *= *"(.*)"', self._text)
        return found[1] if found else ""

    def machine(self, call: Call) -> Machine | None:
        command = " ".join(call.feeders)
        if re.search(r"syntax[= ]intel|asm-variant[= ]1", command):
            return None
        return machine_for([self._triple, *_TRIPLE_FLAG.findall(command)][-1])

    def result(self, function: str) -> Result | None:
        """None for an aggregate, and for whatever else may come back in any register."""
        before, parameters = self._definitions.get(function) or self._definitions.get(function[1:], ("", ""))
        found = _TYPE.search(before)
        if not found or "swifterror" in parameters or "inreg" in before:
            return None
        if "sret" in parameters:
            return Result(1, 64, False, False)
        is_vector, length, element = found.groups()
        bits = _BITS[element] if element in _BITS else int(element[1:])
        return Result(int(length or 1), bits, element in ("half", "bfloat", "float", "double"), bool(is_vector))
