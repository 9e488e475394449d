"""IR types. They are interned, so `==` and `is` agree."""

from wavecc.ir.interning import Interned


class Type(metaclass=Interned):
    text: str
    depth = 0  # how deep its members nest
    has_fixed_size = True  # not so for opaque types, functions, and whatever holds a scalable vector

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.text

    @property
    def scalar(self) -> "Type":
        """A vector's element type, and any other type itself."""
        return self


class OpaqueType(Type):
    """A type with no structure that we model: void, label, metadata, token, target types, opaque structs."""

    has_fixed_size = False

    def __init__(self, text: str, /) -> None:
        self.text = text


class IntType(Type):
    __match_args__ = ("width",)

    def __init__(self, width: int, /) -> None:
        self.width = width
        self.mask = (1 << width) - 1
        self.text = f"i{width}"


class FloatType(Type):
    """A floating-point format. `precision` counts the leading bit, which only x86_fp80 stores."""

    def __init__(self, text: str, width: int, exponent_bits: int, precision: int, /) -> None:
        self.text = text
        self.width = width
        self.exponent_bits = exponent_bits
        self.precision = precision
        self.fraction_bits = precision - 1
        self.bias = (1 << (exponent_bits - 1)) - 1
        self.sign_bit = 1 << (width - 1)
        self.exponent_shift = width - 1 - exponent_bits
        self.exponent_mask = ((1 << exponent_bits) - 1) << self.exponent_shift


class PointerType(Type):
    __match_args__ = ("address_space",)

    def __init__(self, address_space: int, /) -> None:
        self.address_space = address_space
        self.text = f"ptr addrspace({address_space})" if address_space else "ptr"


class VectorType(Type):
    __match_args__ = ("count", "element")
    scalable = False

    def __init__(self, count: int, element: Type, /) -> None:
        self.count = count
        self.element = element
        self.text = f"<{'vscale x ' * self.scalable}{count} x {element}>"

    @property
    def scalar(self) -> Type:
        return self.element


class ScalableVectorType(VectorType):
    """A vector of `vscale * count` elements."""

    scalable = True
    has_fixed_size = False


class ArrayType(Type):
    __match_args__ = ("count", "element")

    def __init__(self, count: int, element: Type, /) -> None:
        self.count = count
        self.element = element
        self.depth = element.depth + 1
        self.has_fixed_size = element.has_fixed_size
        self.text = f"[{count} x {element}]"


class StructType(Type):
    """`name` is as written, with its `%`, and empty for a literal struct. `struct_of` makes those."""

    __match_args__ = ("fields",)

    def __init__(self, fields: tuple[Type, ...], packed: bool, name: str, /) -> None:
        self.fields = fields
        self.packed = packed
        self.depth = max((field.depth for field in fields), default=0) + 1
        self.has_fixed_size = all(field.has_fixed_size for field in fields)
        body = f"{{ {', '.join(map(str, fields))} }}" if fields else "{}"
        self.text = name or (f"<{body}>" if packed else body)


class FunctionType(Type):
    has_fixed_size = False

    def __init__(self, result: Type, parameters: tuple[Type, ...], variadic: bool, /) -> None:
        self.result = result
        self.parameters = parameters
        self.variadic = variadic
        self.text = f"{result} ({', '.join([*map(str, parameters), *['...'] * variadic])})"


VOID, LABEL, METADATA, TOKEN = map(OpaqueType, ("void", "label", "metadata", "token"))
I1, I8, I16, I32, I64 = map(IntType, (1, 8, 16, 32, 64))
PTR = PointerType(0)
HALF = FloatType("half", 16, 5, 11)
BFLOAT = FloatType("bfloat", 16, 8, 8)
FLOAT = FloatType("float", 32, 8, 24)
DOUBLE = FloatType("double", 64, 11, 53)
X86_FP80 = FloatType("x86_fp80", 80, 15, 64)
FP128 = FloatType("fp128", 128, 15, 113)
# A sum of two doubles. Its bits hold the larger one in the upper half, so sign and exponent sit as usual.
PPC_FP128 = FloatType("ppc_fp128", 128, 11, 106)
FLOAT_TYPES = (HALF, BFLOAT, FLOAT, DOUBLE, X86_FP80, FP128, PPC_FP128)
_FORMAT_OF_INTEGER: dict[Type, FloatType] = {I16: HALF, I32: FLOAT, I64: DOUBLE}


def float_format(type: Type) -> FloatType:
    """The format that a float operation of this type works in. The back end holds floats as i16, i32 and i64."""
    scalar = type.scalar
    return scalar if isinstance(scalar, FloatType) else _FORMAT_OF_INTEGER[scalar]


def struct_of(*fields: Type) -> StructType:
    return StructType(fields, False, "")


def with_scalar(shape: Type, scalar: Type) -> Type:
    """`scalar`, or a vector of it as long as `shape`."""
    return type(shape)(shape.count, scalar) if isinstance(shape, VectorType) else scalar


def scalar_width(type: Type) -> int:
    """The bits in an integer or float, or in each element of a vector of them. Pointers need a `DataLayout`."""
    scalar = type.scalar
    assert isinstance(scalar, IntType | FloatType), type
    return scalar.width


def element_count(type: Type) -> int:
    """The number of members of a vector, array or struct."""
    if isinstance(type, StructType):
        return len(type.fields)
    assert isinstance(type, VectorType | ArrayType), type
    return type.count


def element_type(type: Type, index: int) -> Type:
    """The type of one member of a vector, array or struct."""
    if isinstance(type, StructType):
        return type.fields[index]
    assert isinstance(type, VectorType | ArrayType), type
    return type.element
