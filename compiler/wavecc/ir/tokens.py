"""Reading types and constants from the tokens of one line of canonical IR."""

import re

from wavecc.errors import UnsupportedError
from wavecc.ir import types
from wavecc.ir.attributes import ATTRIBUTE, NO_ATTRIBUTES, Attributes
from wavecc.ir.constant_text import FLAG_ORDER, unescape
from wavecc.ir.constants import (
    FALSE,
    TRUE,
    Const,
    Constant,
    ConstExpr,
    InlineAsm,
    Poison,
    Undef,
    Verbatim,
    aggregate,
    is_zero,
    splat,
    zero,
)
from wavecc.ir.float_text import read_float
from wavecc.ir.llvm_parser import MAX_NESTING
from wavecc.ir.module import Global
from wavecc.ir.types import FloatType, IntType, Type
from wavecc.ir.values import FAST_MATH_FLAGS, NO_FLAGS

NAME = r'(?:[-\w.$]+|"[^"]*")'
# Commas carry no information in canonical text, so they are no tokens.
_TOKEN_KINDS = (
    f"[%@]{NAME}",
    r"ptr addrspace\(\d+\)",
    r"-?\d[\w.+-]*",
    r'c"[^"]*"',
    r"<\{|\}>|[][(){}<>=]|\.\.\.|#\d+",
    r'![-\w.$\\]+(?:\([^()]*\))?|!"[^"]*"',
    r"(?:null|undef|poison)\b",  # as callees these come right before a bracket
    ATTRIBUTE,  # and any other word
)
TOKEN = re.compile(f"[ ,]*+({'|'.join(_TOKEN_KINDS)})")
_JUST_WORDS = re.compile(r"  [-+\w.$%@ ,=]*", re.ASCII)  # most instructions, and `split` is far quicker
_TYPE_START = re.compile(r"i\d+$|ptr\b|target\(|[%<\[{]")
_CONSTANT_WORDS = frozenset(
    {"true", "false", "null", "none", "undef", "poison", "zeroinitializer", "splat", "asm", "getelementptr"}
    | {"add", "sub", "mul", "xor", "trunc", "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast"}
    | {"extractelement", "insertelement", "shufflevector", "dso_local_equivalent", "no_cfi", "ptrauth"}
)
_FLAGS = frozenset({*FLAG_ORDER, "fast"})
_SIMPLE_TYPES = (*types.FLOAT_TYPES, types.VOID, types.LABEL, types.METADATA, types.TOKEN, types.OpaqueType("x86_amx"))


class Tokens:
    """A cursor over one line at a time, with the module's types and globals."""

    def __init__(self, type_bodies: dict[str, str]) -> None:
        self.globals: dict[str, Global] = {}
        self.type_bodies = type_bodies
        self._types: dict[str, Type] = {type.text: type for type in _SIMPLE_TYPES}
        self._scalars: dict[tuple[Type, str], Constant] = {}
        self._open_types = 0
        self.rest: list[str] = []  # reversed, above an empty token that marks the end

    def start(self, line: str) -> None:
        words, _, alignment = line.partition(", align ")
        if _JUST_WORDS.fullmatch(words) and (not alignment or alignment.isdigit()):
            self.rest = words.replace(",", "").split() + [f"align {alignment}"] * bool(alignment)
        else:
            self.rest = TOKEN.findall(line)
        self.rest.append("")
        self.rest.reverse()

    def accept(self, token: str) -> bool:
        if self.rest[-1] != token:
            return False
        self.rest.pop()
        return True

    def accept_number(self, keyword: str, default: int = 0) -> int:
        """The number in an `align 4` or `addrspace(3)`, if that comes next."""
        if not self.rest[-1].startswith(keyword):
            return default
        return int(self.rest.pop()[len(keyword) + 1 :].rstrip(")"))

    def flags(self) -> frozenset[str]:
        if self.rest[-1] not in _FLAGS:
            return NO_FLAGS
        found: list[str] = []
        while self.rest[-1] in _FLAGS:
            word = self.rest.pop()
            found += FAST_MATH_FLAGS if word == "fast" else [word]
        return frozenset(found)

    def words_before_type(self) -> list[str]:
        words = []
        while self.rest[-1] not in self._types and not _TYPE_START.match(self.rest[-1]):
            words.append(self.rest.pop())
        return words

    def attributes(self) -> Attributes:
        """The attributes between a type and its value."""
        words = []
        while self._at_attribute():
            words.append(self.rest.pop())
        return Attributes(" ".join(words)) if words else NO_ATTRIBUTES

    def _at_attribute(self) -> bool:
        token = self.rest[-1]
        if not token[:1].islower():
            return token[:1] == '"'
        is_type = token in self._types or _TYPE_START.match(token)
        return not (is_type or token in _CONSTANT_WORDS or token.startswith(('c"', "blockaddress(")))

    def type(self) -> Type:
        token = self.rest.pop()
        return self._types.get(token) or self._new_type(token)

    def _new_type(self, token: str) -> Type:
        """Named types can nest deeper than any line's brackets do."""
        self._open_types += 1
        type = self._build_type(token) if self._open_types <= MAX_NESTING else None
        self._open_types -= 1
        if type is None or type.depth > MAX_NESTING:
            raise UnsupportedError(f"types nest more than {MAX_NESTING} deep")
        return type

    def _build_type(self, token: str) -> Type:
        if token in ("<", "["):
            return self._sequence_type(token)
        if token in ("{", "<{"):
            return types.StructType(self._fields(), token == "<{", "")
        if token[0] == "%":
            type = self._named_type(token)
        elif token[0] == "i":
            type = IntType(int(token[1:]))
        elif token.startswith("ptr"):
            type = types.PointerType(int(token[len("ptr addrspace(") : -1] or 0))
        else:
            type = types.OpaqueType(token)
        self._types[token] = type
        return type

    def _sequence_type(self, bracket: str) -> Type:
        scalable = self.accept("vscale") and self.accept("x")
        count = int(self.rest.pop())
        self.rest.pop()
        element = self.type()
        self.rest.pop()
        if bracket == "[":
            return types.ArrayType(count, element)
        return (types.ScalableVectorType if scalable else types.VectorType)(count, element)

    def _fields(self) -> tuple[Type, ...]:
        fields = []
        while self.rest[-1] not in ("}", "}>"):
            fields.append(self.type())
        self.rest.pop()
        return tuple(fields)

    def _named_type(self, name: str) -> Type:
        if self.type_bodies[name] == "opaque":
            return types.OpaqueType(name)
        outer = self.rest
        self.start(self.type_bodies[name])
        packed = self.rest.pop() == "<{"
        type = types.StructType(self._fields(), packed, name)
        self.rest = outer
        return type

    def constant(self, type: Type) -> Constant:
        token = self.rest.pop()
        if token[0] in "-0123456789":
            return self._scalars.get((type, token)) or self._number(type, token)
        if token[0] == "@":
            return self.globals[token[1:]]
        if token in ("<", "[", "{", "<{"):
            return self._aggregate(type)
        if token[0] == "!":
            return Verbatim("metadata", type, token)
        if token.startswith('c"'):
            return aggregate(type, [Const(types.I8, byte) for byte in unescape(token[2:-1])])
        return self._keyword_constant(type, token)

    def _number(self, type: Type, token: str) -> Constant:
        bits = read_float(type, token) if isinstance(type, FloatType) else int(token) % (1 << types.scalar_width(type))
        self._scalars[type, token] = number = Const(type, bits)
        return number

    def _aggregate(self, type: Type) -> Constant:
        members = []
        while self.rest[-1] not in (">", "]", "}", "}>"):
            members.append(self.constant(self.type()))
        self.rest.pop()
        return aggregate(type, members)

    def _keyword_constant(self, type: Type, word: str) -> Constant:
        match word:
            case "true" | "false":
                return TRUE if word == "true" else FALSE
            case "null" | "zeroinitializer":
                return zero(type)
            case "undef":
                return Undef(type)
            case "poison":
                return Poison(type)
            case "splat":
                return splat(type, *self._operands()[1])
            case "asm":
                flags = self.flags()
                template = unescape(self.rest.pop()[1:-1]).decode(errors="surrogateescape")
                return InlineAsm(type, template, self.rest.pop()[1:-1], flags)
            case "dso_local_equivalent" | "no_cfi":
                return Verbatim(word, type, f"{word} {self.rest.pop()}")
        if word == "none" or word.startswith("blockaddress("):
            return Verbatim(word.partition("(")[0], type, word)
        if word not in _CONSTANT_WORDS:
            raise UnsupportedError(f"the constant '{word}' is not supported")
        return self._expression(type, word)

    def _expression(self, type: Type, op: str) -> Constant:
        flags = self.flags()
        if self.rest[-1].startswith("inrange"):
            flags |= {self.rest.pop()}
        source_type, args = self._operands(op == "getelementptr")
        if op == "shufflevector" and args[0].op == "insertelement" and is_zero(args[2]) and is_zero(args[0].args[2]):
            return splat(type, args[0].args[1])
        return ConstExpr(type, args, op, flags, source_type)

    def _operands(self, has_source_type: bool = False) -> tuple[Type | None, tuple[Constant, ...]]:
        self.rest.pop()
        source_type = self.type() if has_source_type else None
        args = []
        while not self.accept(")"):
            if self.accept("to"):
                self.type()
            else:
                args.append(self.constant(self.type()))
        return source_type, tuple(args)


def split_convention(words: list[str]) -> tuple[list[str], str, list[str]]:
    """The words before a result type, as linkage and the like, the calling convention, and attributes."""
    linkage = [word for word in words if word in _LINKAGE_WORDS]
    rest = words[len(linkage) :]
    if rest and _CONVENTION.match(rest[0]):
        return linkage, rest[0], rest[1:]
    return linkage, "", rest


_LINKAGE_WORDS = frozenset(
    {"private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr", "extern_weak"}
    | {"dso_local", "hidden", "protected", "dllimport", "dllexport"}
)
_CONVENTION = re.compile(r"cc\d+$|\w+cc\b|(amdgpu|ptx|spir|aarch64)_")
