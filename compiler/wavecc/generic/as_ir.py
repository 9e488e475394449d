"""What LLVM's other generic opcodes mean, as the IR instructions that do the same."""

from collections.abc import Callable

from wavecc.errors import CompileError, UnsupportedError
from wavecc.generic.meanings import SHIFTS
from wavecc.generic.memory_operands import parse_memory_operand
from wavecc.generic.opcodes import INTRINSICS, OWN_PREFIX, PAIRS, op_of
from wavecc.generic.syntax import Body, Statement
from wavecc.ir import floats, integers
from wavecc.ir.builder import Builder
from wavecc.ir.constants import FALSE, TRUE, integer
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.opcodes import intrinsic_op
from wavecc.ir.types import DOUBLE, FLOAT, HALF, I1, I8, I32, VOID, IntType, PointerType, Type, struct_of, with_scalar
from wavecc.ir.values import FAST_MATH_FLAGS, Value

_FUNCTIONS = (
    "exp",
    "exp2",
    "exp10",
    "log",
    "log2",
    "log10",
    "pow",
    "powi",
    "sin",
    "cos",
    "rint",
    "nearbyint",
    "minimum",
    "maximum",
)
_OPS = {
    **{f"G_F{op.upper()}": op for op in (*_FUNCTIONS, "minimumnum", "maximumnum")},
    **{f"G_{op.upper()}": op for op in ("fsub", "frem", "freeze", "scmp", "ucmp", "trap", "debugtrap")},
    **{f"G_{op.upper()}_ZERO_UNDEF": op for op in ("ctlz", "cttz")},
    "G_SSHLSAT": "sshl_sat",
    "G_USHLSAT": "ushl_sat",
    "G_INTRINSIC_ROUND": "round",
    "G_IS_FPCLASS": "is_fpclass",
    "G_ADDRSPACE_CAST": "addrspacecast",
    "G_EXTRACT_VECTOR_ELT": "extractelement",
    "G_INSERT_VECTOR_ELT": "insertelement",
    "G_PTRMASK": "and",
}
_ATOMICS = ("xchg", "add", "sub", "and", "or", "xor", "max", "min", "umax", "umin", "uinc_wrap", "udec_wrap", "fadd")
_HARDWARE = (
    "rcp",
    "rsq",
    "rsq_clamp",
    "fract",
    "frexp_mant",
    "fmul_legacy",
    "sqrt",
    "exp2",
    "log",
    "sin",
    "cos",
    "fmed3",
)
_ALL_FLOATS = frozenset(
    {
        *floats.OPERATIONS,
        *_FUNCTIONS,
        "canonicalize",
        "round",
        "fpext",
        "fptrunc",
        "amdgcn_fmad_ftz",
        "amdgcn_fdiv_fast",
    }
    | {f"amdgcn_{name}" for name in _HARDWARE}
)
# For the result, then each operand, whether it is a float. Those that are left out are like the last.
_MIXED = {
    **dict.fromkeys((*floats.PREDICATES, "fptosi", "fptoui", "fptosi_sat", "fptoui_sat", "amdgcn_frexp_exp"), "if"),
    **dict.fromkeys(("sitofp", "uitofp"), "fi"),
    **dict.fromkeys(("ldexp", "powi"), "ffi"),
    **dict.fromkeys(("is_fpclass", "amdgcn_class"), "ifi"),
}
_OF_ONE_TYPE = (integers.OPERATIONS.keys() | floats.OPERATIONS.keys()) - {"copysign"}
_FLAGS = frozenset({*FAST_MATH_FLAGS, "nuw", "nsw", "exact", "disjoint"})


def ir_op(opcode: str) -> str | None:
    op = None if opcode.startswith((OWN_PREFIX, "G_AMDGPU_")) else op_of(opcode)
    if "intrinsic(@" in opcode:
        return intrinsic_op(f"llvm.amdgcn.{INTRINSICS[op]}" if op else opcode.partition("@")[2].rstrip(")"))
    return _OPS.get(opcode) or op


def is_float(opcode: str, position: int) -> bool:
    """Of the result, at 0, or of an operand."""
    op = "fma" if opcode == "G_FMAD" else ir_op(opcode) or ""
    kinds = _MIXED.get(op, "f" if op in _ALL_FLOATS else "i")
    return kinds[min(position, len(kinds) - 1)] == "f"


def as_floats(type: Type) -> Type:
    formats = {IntType(each.width): each for each in (HALF, FLOAT, DOUBLE)}
    if type.scalar not in formats:
        raise UnsupportedError(f"a float of type {type.scalar}")
    return with_scalar(type, formats[type.scalar])


class IrWriter(Builder):
    """Writes one statement. `read` gives a register's value as a type of the same size."""

    def __init__(self, block: Block, statement: Statement, body: Body, read: Callable[[str, Type], Value]) -> None:
        super().__init__(block)
        self.layout = block.function.module.layout
        self.statement = statement
        self.opcode = statement.opcode
        self.body = body
        self.read = read
        self.flags = statement.flags & _FLAGS

    def results(self) -> list[Value]:
        opcode = self.opcode
        if opcode in ("G_LOAD", "G_ZEXTLOAD", "G_SEXTLOAD", "G_STORE"):
            return self._access()
        if opcode.startswith("G_ATOMIC"):
            return self._atomic()
        if opcode in PAIRS or opcode in ("G_SADDE", "G_SSUBE"):
            return self._with_overflow()
        result = self._composite() or self._plain()
        return [result] if self.statement.results else []

    def _type(self, position: int) -> Type:
        """Of the result, at 0, or of a register operand. A pointer is an integer."""
        names = (
            [*self.statement.results[:1], *self.statement.values]
            if self.statement.results
            else ["", *self.statement.values]
        )
        if position >= len(names):
            raise CompileError(f"{self.opcode} has too few operands")
        type = self.body.type_of(names[position]) if names[position] else VOID
        if isinstance(type.scalar, PointerType):
            return type if self.opcode == "G_ADDRSPACE_CAST" else self._integers(type)
        return as_floats(type) if is_float(self.opcode, position) else type

    def _integers(self, type: Type, width: int = 0) -> Type:
        return with_scalar(type, IntType(width or self.layout.size_in_bits(type.scalar)))

    def _operand(self, position: int) -> Value:
        type = self._type(position)
        return self.read(self.statement.values[position - 1], type)

    def _pointer(self, index: int) -> Value:
        name = self.statement.values[index]
        if not isinstance(self.body.type_of(name).scalar, PointerType):
            raise CompileError(f"{name} must be a pointer")
        return self.read(name, self.body.type_of(name))

    def _resized(self, value: Value, width: int, extension: str = "zext") -> Value:
        own = self.layout.size_in_bits(value.type.scalar)
        return (
            value
            if own == width
            else self.emit(extension if own < width else "trunc", self._integers(value.type, width), value)
        )

    def _with_number(self, op: str, value: Value, number: int) -> Value:
        return self.binary(op, value, integer(value.type, number))

    def _plain(self) -> Value:
        op, type = ir_op(self.opcode), self._type(0)
        if op is None or len(self.statement.results) > 1:
            raise UnsupportedError(f"the opcode {self.opcode}")
        positions = iter(range(1, len(self.statement.operands) + 1))
        args = [
            self._operand(next(positions)) if each[0] == "%" else integer(I32, int(each))
            for each in self.statement.operands
        ]
        width = self.layout.size_in_bits(args[0].type.scalar) if args else 0
        if op in (*SHIFTS, "sshl_sat", "ushl_sat", "fshl", "fshr") or self.opcode == "G_PTRMASK":
            args[-1] = self._resized(args[-1], width)
        if op in _OF_ONE_TYPE and len({each.type for each in args}) > 1:
            raise CompileError(f"the operands of {self.opcode} must have one type")
        if op in ("abs", "ctlz", "cttz", "ctpop"):
            args += [] if op == "ctpop" else [TRUE if self.opcode.endswith("_ZERO_UNDEF") else FALSE]
            return self._resized(self.emit(op, args[0].type, *args), self.layout.size_in_bits(type.scalar))
        if op == "select":
            args[0] = self._resized(args[0], 1)
        if op == "copysign" and args[1].type is not type:
            sign = self.read(self.statement.values[1], self._integers(args[1].type))
            is_negative = self.compare("icmp_slt", sign, integer(sign.type, 0))
            args[1] = self.emit("bitcast", type, self._resized(is_negative, width, "sext"))
        if op.startswith(("icmp_", "fcmp_")):
            test = self.emit(op, with_scalar(type, I1), *args, flags=self.flags)
            return self._resized(test, self.layout.size_in_bits(type.scalar))
        return self.emit(op, type, *args, flags=self.flags)

    def _composite(self) -> Value | None:
        if self.opcode == "G_PTR_ADD":
            pointer = self._pointer(0)
            moved = self.emit(
                "getelementptr", pointer.type, pointer, self._operand(2), flags=self.statement.flags & {"inbounds"}
            )
            moved.source_type = I8
            return moved
        if self.opcode not in ("G_FMAD", "G_UMULH", "G_SMULH", "G_ROTL", "G_ROTR", "G_UBFX", "G_SBFX"):
            return None
        first, second = self._operand(1), self._operand(2)
        width, is_signed = self.layout.size_in_bits(first.type.scalar), self.opcode[2] == "S"
        if self.opcode == "G_FMAD":
            product = self.emit("fmul", first.type, first, second, flags=self.flags)
            return self.emit("fadd", first.type, product, self._operand(3), flags=self.flags)
        if self.opcode.endswith("MULH"):
            factors = (self._resized(each, 2 * width, "sext" if is_signed else "zext") for each in (first, second))
            return self._resized(
                self._with_number("lshr", self.emit("mul", self._integers(first.type, 2 * width), *factors), width),
                width,
            )
        if self.opcode.startswith("G_ROT"):
            amount = self._resized(second, max(self.layout.size_in_bits(second.type.scalar), 32))
            amount = self._resized(self._with_number("urem", amount, width), width)
            return self.emit(f"fsh{self.opcode[-1].lower()}", first.type, first, first, amount)
        start, size = self._resized(second, width), self._resized(self._operand(3), width)
        spare = self.binary("sub", integer(first.type, width), size)
        at_top = self.binary("shl", first, self.binary("sub", spare, start))
        return self.binary("ashr" if is_signed else "lshr", at_top, spare)

    def _with_overflow(self) -> list[Value]:
        """The flag is set if the result differs from the exact one."""
        op, extension = self.opcode[3:6].lower(), "sext" if self.opcode[2] == "S" else "zext"
        width = self.layout.size_in_bits(self._type(0).scalar)
        wide = 2 * width if op == "mul" else width + 2
        exact = self.binary(
            op, self._resized(self._operand(1), wide, extension), self._resized(self._operand(2), wide, extension)
        )
        if self.opcode.endswith("E"):
            exact = self.binary(op, exact, self._resized(self._resized(self._operand(3), 1), wide))
        result = self._resized(exact, width)
        flag = self.compare("icmp_ne", exact, self._resized(result, wide, extension))
        return [
            result,
            self._resized(flag, self.layout.size_in_bits(self.body.type_of(self.statement.results[1]).scalar)),
        ]

    def _memory_instruction(self, op: str, type: Type, *args: Value) -> Instruction:
        memory = parse_memory_operand(self.statement.suffix, self.layout)
        made = self.emit(op, type, *args, flags=memory.flags & {"volatile"})
        made.align, made.ordering, made.syncscope = memory.align, memory.ordering, memory.scope
        kinds = {"invariant": "invariant.load", "non-temporal": "nontemporal"}
        made.metadata = {kind: "" for flag, kind in kinds.items() if flag in memory.flags}
        return made

    def _access(self) -> list[Value]:
        """Memory holds whole bytes, with zeros after the value. A vector of another size is resized by element."""
        stored = self._integers(parse_memory_operand(self.statement.suffix, self.layout).type)
        type = self._type(self.opcode == "G_STORE")
        bits = self.layout.size_in_bits(stored)
        if bits == self.layout.size_in_bits(type):
            stored = type
        elif with_scalar(type, stored.scalar) is not stored:
            raise UnsupportedError(f"an access of {stored} for a value of {type}")
        whole = IntType(bits + -bits % 8)
        if self.opcode == "G_STORE":
            value = self._resized(self._operand(1), self.layout.size_in_bits(stored.scalar))
            if bits % 8:
                value = self._resized(self.emit("bitcast", IntType(bits), value), whole.width)
            self._memory_instruction("store", VOID, value, self._pointer(1))
            return []
        value = self._memory_instruction("load", whole if bits % 8 else stored, self._pointer(0))
        if bits % 8:
            value = self.emit("bitcast", stored, self._resized(value, bits))
        return [
            self._resized(
                value, self.layout.size_in_bits(type.scalar), "sext" if self.opcode == "G_SEXTLOAD" else "zext"
            )
        ]

    def _atomic(self) -> list[Value]:
        operation, type = self.opcode.removeprefix("G_ATOMICRMW_").lower(), self._type(0)
        if self.layout.size_in_bits(type) not in (32, 64) or not (operation in _ATOMICS or "cmpxchg" in operation):
            raise UnsupportedError(f"{self.opcode} of {type}, which needs a loop")
        if "cmpxchg" not in operation:
            type = as_floats(type) if operation == "fadd" else type
            made = self._memory_instruction(
                "atomicrmw", type, self._pointer(0), self.read(self.statement.values[1], type)
            )
            made.operation = operation
            return [made]
        pair = self._memory_instruction(
            "cmpxchg", struct_of(type, I1), self._pointer(0), self._operand(2), self._operand(3)
        )
        members = [self.emit("extractvalue", each, pair) for each in (type, I1)]
        for index, member in enumerate(members):
            member.indices = (index,)
        return [*members[: len(self.statement.results)]]
