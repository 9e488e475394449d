"""Constants. They are interned and canonical, so two constants are equal when one `is` the other."""

from collections.abc import Iterable, Sequence

from wavecc.errors import UnsupportedError
from wavecc.ir.interning import Interned, InternedByMembers
from wavecc.ir.types import (
    I1,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    Type,
    VectorType,
    element_count,
    element_type,
)
from wavecc.ir.values import NO_FLAGS, Value

MAX_ELEMENTS = 1 << 20  # a constant vector is held element by element


class Constant(Value):
    """Anything that is not an argument or an instruction, the addresses of globals included."""

    args: Sequence["Constant"]
    expression_size = 0  # the operations in the largest expression within, as printed

    def __init__(self, op: str, type: Type, args: Sequence["Constant"] = ()) -> None:
        self.op = op
        self.type = type
        self.args = args
        self.flags = NO_FLAGS

    def __repr__(self) -> str:
        from wavecc.ir.constant_text import constant_text

        return f"{self.type} {constant_text(self)}"


class Const(Constant, metaclass=Interned):
    """An integer, a float or the null pointer, as its unsigned bit pattern. `integer` wraps a signed number."""

    __match_args__ = ("bits",)

    def __init__(self, type: Type, bits: int, /) -> None:
        super().__init__("const", type)
        self.bits = bits

    @property
    def signed(self) -> int:
        if isinstance(self.type, IntType) and self.bits >> (self.type.width - 1):
            return self.bits - (1 << self.type.width)
        return self.bits


class Undef(Constant, metaclass=Interned):
    def __init__(self, type: Type, /) -> None:
        super().__init__("undef", type)


class Poison(Constant, metaclass=Interned):
    def __init__(self, type: Type, /) -> None:
        super().__init__("poison", type)


class Zero(Constant, metaclass=Interned):
    """An all-zero array, struct or target type. Use `zero`: a vector of zeros is an `Aggregate` or a `Splat`."""

    def __init__(self, type: Type, /) -> None:
        super().__init__("zeroinitializer", type)


class Aggregate(Constant, metaclass=InternedByMembers):
    """A fixed vector, array or struct, with its members as `args`. Use `aggregate` to get the canonical form."""

    def __init__(self, type: Type, members: tuple[Constant, ...], /) -> None:
        super().__init__("aggregate", type, members)
        self.expression_size = max([member.expression_size for member in members], default=0)


class Splat(Constant, metaclass=Interned):
    """A scalable vector whose elements are all `args[0]`. Use `splat` to get the canonical form."""

    def __init__(self, type: Type, element: Constant, /) -> None:
        super().__init__("splat", type, (element,))
        self.expression_size = element.expression_size


class ConstExpr(Constant, metaclass=InternedByMembers):
    """An operation on addresses, with the `op` of the like instruction. `source_type` is a getelementptr's."""

    def __init__(
        self, type: Type, args: tuple[Constant, ...], op: str, flags: frozenset[str], source_type: Type | None, /
    ) -> None:
        super().__init__(op, type, args)
        self.flags = flags
        self.source_type = source_type
        self.expression_size = 1 + sum(arg.expression_size for arg in args)


class Verbatim(Constant, metaclass=Interned):
    """An operand kept as text. `op` is `metadata`, `none`, `blockaddress`, `no_cfi` and so on."""

    def __init__(self, op: str, type: Type, text: str, /) -> None:
        super().__init__(op, type)
        self.text = text


class InlineAsm(Constant, metaclass=Interned):
    """The callee of inline assembly. `flags` has `sideeffect` and its kin; `template` is unescaped."""

    def __init__(self, type: Type, template: str, constraints: str, flags: frozenset[str], /) -> None:
        super().__init__("asm", type)
        self.template = template
        self.constraints = constraints
        self.flags = flags


FALSE, TRUE = Const(I1, 0), Const(I1, 1)


def integer(type: Type, number: int) -> Constant:
    """`number`, wrapped to an integer type, in every element if `type` is a vector."""
    scalar = type.scalar
    assert isinstance(scalar, IntType), type
    return splat(type, Const(scalar, number & scalar.mask))


def zero(type: Type) -> Constant:
    if isinstance(type.scalar, IntType | FloatType | PointerType):
        return splat(type, Const(type.scalar, 0))
    return Zero(type)


def is_zero(value: Value) -> bool:
    """Whether every bit is zero."""
    if isinstance(value, Const):
        return value.bits == 0
    if isinstance(value, Aggregate | Splat):
        return isinstance(value.type, VectorType) and all(map(is_zero, value.args))
    return isinstance(value, Zero)


def contains(value: Value, *ops: str) -> bool:
    """Whether `value` is a constant of one of these kinds, such as undef, or one with such a part."""
    return isinstance(value, Constant) and (value.op in ops or any(contains(part, *ops) for part in value.args))


def is_too_long(type: Type) -> bool:
    """Whether a vector or array has too many members to hold one by one."""
    return isinstance(type, VectorType | ArrayType) and type.has_fixed_size and type.count > MAX_ELEMENTS


def splat(type: Type, element: Constant) -> Constant:
    """`element` in every element of `type`, or `element` itself if `type` is not a vector."""
    if not isinstance(type, VectorType):
        return element
    if isinstance(element, Poison | Undef):
        return element.__class__(type)
    if is_too_long(type):
        raise UnsupportedError(f"a constant of type {type} has more than {MAX_ELEMENTS} elements")
    return Splat(type, element) if type.scalable else Aggregate(type, (element,) * type.count)


def aggregate(type: Type, members: Iterable[Constant]) -> Constant:
    """The canonical fixed vector, array or struct with these members."""
    args = tuple(members)
    if not isinstance(type, VectorType) and all(map(is_zero, args)):
        return Zero(type)
    for kind in (Poison, Undef):
        if all(isinstance(member, kind) for member in args):
            return kind(type)
    return Aggregate(type, args)


def element(value: Value, index: int) -> Constant | None:
    """One member of a constant vector, array or struct, if it is known."""
    if isinstance(value, Aggregate):
        return value.args[index]
    if isinstance(value, Splat):
        return value.args[0]
    if isinstance(value, Poison | Undef):
        return value.__class__(element_type(value.type, index))
    if isinstance(value, Zero):
        return zero(element_type(value.type, index))
    return None


def elements(value: Value) -> Sequence[Constant] | None:
    """All members of a constant fixed vector, array or struct, if they are known."""
    if isinstance(value, Aggregate):
        return value.args
    if not isinstance(value, Poison | Undef | Zero) or getattr(value.type, "scalable", False):
        return None
    if is_too_long(value.type):
        return None
    return [member for index in range(element_count(value.type)) if (member := element(value, index))]


def splat_element(value: Value, allow_poison: bool = False) -> Constant | None:
    """The constant in every element of a vector. A scalar constant counts as its own splat."""
    if not isinstance(value, Constant):
        return None
    if not isinstance(value.type, VectorType):
        return value
    if not isinstance(value, Aggregate):
        return element(value, 0)
    members = {member for member in value.args if not (allow_poison and isinstance(member, Poison))}
    return members.pop() if len(members) == 1 else None
