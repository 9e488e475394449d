"""The attributes of a function, a call, a parameter or a result."""

import re
from collections.abc import Iterator, Mapping

from wavecc.ir.interning import Interned

_PARENTHESISED = r'\((?:[^()"]|"[^"]*"|\((?:[^()]|\([^()]*\))*\))*\)'
ATTRIBUTE = rf'"[^"]*"(?:="[^"]*")?|align \d+|\w+(?:=\d+|{_PARENTHESISED})?'


class Attributes(metaclass=Interned):
    """An immutable set, made from its text and read by name.

    `nounwind` has the value "", `align 4` has "4", `range(i8 0, 9)` has "i8 0, 9" and `"key"="value"` has "value".
    """

    def __init__(self, text: str, /) -> None:
        self.text = text
        self.spellings: list[str] = re.findall(ATTRIBUTE, text) if text else []
        self._values: Mapping[str, str] = dict(map(_name_and_value, self.spellings))

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def __getitem__(self, name: str) -> str:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Attributes({self.text!r})"

    def keys(self) -> Iterator[str]:
        return iter(self._values)

    def get(self, name: str, default: str = "") -> str:
        return self._values.get(name, default)

    def with_string(self, name: str, value: str) -> "Attributes":
        """This set with `"name"="value"`. LLVM lists string attributes last, sorted by name."""
        keywords = [spelling for spelling in self.spellings if spelling[0] != '"']
        strings = {_name_and_value(spelling)[0]: spelling for spelling in self.spellings if spelling[0] == '"'}
        strings[name] = f'"{name}"="{value}"'
        return Attributes(" ".join([*keywords, *(strings[key] for key in sorted(strings))]))


def _name_and_value(spelling: str) -> tuple[str, str]:
    if spelling[0] == '"':
        name, _, value = spelling[1:-1].partition('"="')
        return name, value
    name, *rest = re.split("[ =(]", spelling, maxsplit=1)
    return name, "".join(rest).removesuffix(")")


NO_ATTRIBUTES = Attributes("")
