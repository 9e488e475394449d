"""The functions that a rule's guard may call. `wavecc.check.guard_meaning` gives each one its symbolic meaning.

What a guard says of a variable holds for every lane that is not poison.
"""

from collections.abc import Callable
from typing import Any

from wavecc.analysis.nonzero import is_nonzero
from wavecc.analysis.poison import is_well_defined
from wavecc.analysis.powers import is_power_of_two
from wavecc.analysis.shapes import constant_bits
from wavecc.analysis.value_bits import count_sign_bits, known_bits
from wavecc.analysis.value_classes import float_classes
from wavecc.ir import integers
from wavecc.ir.constants import Constant
from wavecc.ir.types import scalar_width
from wavecc.ir.values import Value


def _signed(constant: Value) -> int:
    return integers.signed(scalar_width(constant.type), constant_bits(constant) or 0)


#: Each takes the matched value, the site, and then a value of the pattern.
OF_VALUES: dict[str, Callable[..., Any]] = {
    "width": lambda root, site, x: scalar_width(x.type),
    "all_ones": lambda root, site, x: (1 << scalar_width(x.type)) - 1,
    "amount_mask": lambda root, site, x: (1 << (scalar_width(x.type) - 1).bit_length()) - 1,
    "signed": lambda root, site, x: _signed(x),
    "magnitude": lambda root, site, x: abs(_signed(x)),
    "alike": lambda root, site, x: x.type is root.type,
    "constant": lambda root, site, x: isinstance(x, Constant),
    "at_most": lambda root, site, x: known_bits(x, site).umax,
    "at_least": lambda root, site, x: known_bits(x, site).umin,
    "negative": lambda root, site, x: known_bits(x, site).is_negative,
    "nonnegative": lambda root, site, x: known_bits(x, site).is_nonnegative,
    "only_sign_bits": lambda root, site, x: count_sign_bits(x, site) == scalar_width(x.type),
    "nonzero": lambda root, site, x: is_nonzero(x, site),
    "power_of_two": lambda root, site, x: is_power_of_two(x, site),
    "power_of_two_or_zero": lambda root, site, x: is_power_of_two(x, site, or_zero=True),
    "well_defined": lambda root, site, x: is_well_defined(x, site),
    "never": lambda root, site, x, classes: not float_classes(x, site) & classes,
}


def divides(divisor: int, number: int) -> bool:
    return divisor != 0 and number % divisor == 0
