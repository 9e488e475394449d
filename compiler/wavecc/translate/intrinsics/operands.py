"""What the intrinsics' translations share."""

from wavecc.errors import UnsupportedError
from wavecc.ir.constants import Const
from wavecc.ir.values import Value
from wavecc.isa.caches import Policy, caches, decode_policy, unordered_policy
from wavecc.isa.processors import Target


def number(value: Value) -> int:
    if not isinstance(value, Const):
        raise UnsupportedError("an operand that must be a constant is not")
    return value.bits


def require(is_present: bool, target: Target) -> None:
    if not is_present:
        raise UnsupportedError(f"intrinsic not supported on subtarget {target.cpu}")


def cache_policy(operand: Value, access: str, target: Target) -> Policy:
    """`access` is LOAD, STORE or ATOMIC."""
    policy = decode_policy(number(operand), access, target)
    if not is_volatile(operand) or access == "ATOMIC":
        return policy
    # Going past every cache leaves no room for a hint.
    kept = (word for word in policy if ":" not in word)
    return tuple(dict.fromkeys([*kept, *unordered_policy(caches(target).volatile, access == "STORE")]))


def is_volatile(policy: Value) -> bool:
    return bool(number(policy) >> 31)
