"""What the intrinsics' translations share."""

from wavecc.errors import UnsupportedError
from wavecc.ir.constants import Const
from wavecc.ir.values import Value
from wavecc.isa.processors import Target
from wavecc.mir.model import Modifier


def number(value: Value) -> int:
    if not isinstance(value, Const):
        raise UnsupportedError("an operand that must be a constant is not")
    return value.bits


def require(is_present: bool, target: Target) -> None:
    if not is_present:
        raise UnsupportedError(f"intrinsic not supported on subtarget {target.cpu}")


def cache_modifiers(policy: Value, target: Target) -> dict[str, Modifier]:
    bits = number(policy)
    names = ("glc", "slc", "dlc") if target.generation >= 10 else ("glc", "slc")
    return {name: True for bit, name in enumerate(names) if bits >> bit & 1}
