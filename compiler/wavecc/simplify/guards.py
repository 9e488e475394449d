"""The functions that a rule's guard may call. `rule_proofs.instsimplify.guards` has their symbolic meanings.

What a guard says of a variable holds for every element that is not poison.
"""

from collections.abc import Callable
from typing import Any

from wavecc.analysis.pattern_match import constant_bits
from wavecc.analysis.value_tracking.nonzero import is_nonzero
from wavecc.analysis.value_tracking.poison import is_well_defined
from wavecc.analysis.value_tracking.powers import is_power_of_two
from wavecc.analysis.value_tracking.value_bits import count_sign_bits, known_bits
from wavecc.analysis.value_tracking.value_classes import float_classes
from wavecc.ir import integers
from wavecc.ir.constants import Constant
from wavecc.ir.types import scalar_width
from wavecc.ir.values import Value


def _signed(constant: Value) -> int:
    return integers.signed(scalar_width(constant.type), constant_bits(constant) or 0)


#: Each takes the site, and then values of the pattern.
OF_VALUES: dict[str, Callable[..., Any]] = {
    "width": lambda site, x: scalar_width(x.type),
    "all_ones": lambda site, x: (1 << scalar_width(x.type)) - 1,
    "amount_mask": lambda site, x: (1 << (scalar_width(x.type) - 1).bit_length()) - 1,
    "signed": lambda site, x: _signed(x),
    "magnitude": lambda site, x: abs(_signed(x)),
    "alike": lambda site, x, y: x.type is y.type,
    "constant": lambda site, x: isinstance(x, Constant),
    "maybe_ones": lambda site, x: known_bits(x, site).umax,
    "sure_ones": lambda site, x: known_bits(x, site).umin,
    "negative": lambda site, x: known_bits(x, site).is_negative,
    "nonnegative": lambda site, x: known_bits(x, site).is_nonnegative,
    "only_sign_bits": lambda site, x: count_sign_bits(x, site) == scalar_width(x.type),
    "nonzero": lambda site, x: is_nonzero(x, site),
    "power_of_two": lambda site, x: is_power_of_two(x, site),
    "power_of_two_or_zero": lambda site, x: is_power_of_two(x, site, or_zero=True),
    "well_defined": lambda site, x: is_well_defined(x, site),
    "never": lambda site, x, classes: not float_classes(x, site) & classes,
}


def divides(divisor: int, number: int) -> bool:
    return divisor != 0 and number % divisor == 0
