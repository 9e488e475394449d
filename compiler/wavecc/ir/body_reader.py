"""Reading the blocks and instructions of one function from canonical IR."""

import re
from collections.abc import Callable

from wavecc.ir.attributes import NO_ATTRIBUTES, Attributes
from wavecc.ir.constant_text import TAIL_MARKERS
from wavecc.ir.constants import Const
from wavecc.ir.instructions import Block, Instruction, Local
from wavecc.ir.module import Function
from wavecc.ir.opcodes import CASTS, FLOAT_BINARY, INTEGER_BINARY, intrinsic_op
from wavecc.ir.tokens import NAME, Tokens, split_convention
from wavecc.ir.types import (
    I1,
    I32,
    METADATA,
    TOKEN,
    VOID,
    FunctionType,
    PointerType,
    Type,
    VectorType,
    element_type,
    struct_of,
    with_scalar,
)
from wavecc.ir.values import Value

_ORDERINGS = frozenset({"unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"})
_LABEL = re.compile(NAME)
_ATTACHMENTS = re.compile(r"(?:, ![-\w.$\\]+ !\d+)+$")
# Strings come first so that nothing inside one counts as a reference.
# A name that starts an operand or a member is that of a type, and is split off with what comes before it.
_REFERENCE = re.compile(rf'("[^"]*"|blockaddress\([^)]*\)|(?:label |[(\[]|[,{{] | x )?%{NAME})')


class BodyReader:
    def __init__(self, tokens: Tokens, function: Function, groups: dict[str, Attributes], names: list[str]) -> None:
        """`names` are the arguments' as written, and `groups` the module's `#N` attribute sets."""
        self.tokens = tokens
        self.function = function
        self.groups = groups
        self.values: dict[str, Local] = dict(zip(names, function.arguments, strict=True))
        self.blocks: dict[str, Block] = {}
        self.entry_label = str(sum(not argument.name for argument in function.arguments))

    def read(self, lines: list[str]) -> None:
        """Each of `lines` is a label, a whole instruction or a debug record."""
        if lines[0][0] == " ":
            lines = [f"{self.entry_label}:", *lines]
        blocks = self.function.blocks
        records: list[str] = []
        described: list[tuple[Instruction, list[str]]] = []
        for line in lines:
            if line[0] != " ":
                blocks.append(self._block("%" + _LABEL.findall(line)[0]))
            elif line[2] == " ":
                records.append(line)
            else:
                instruction = blocks[-1].insert(self._instruction(line))
                if records:
                    described.append((instruction, records))
                    records = []
        for instruction, records in described:
            instruction.debug_records = [self._debug_record(record) for record in records]

    def _instruction(self, line: str) -> Instruction:
        tokens = self.tokens
        tokens.start(line)
        op, name = tokens.rest.pop(), ""
        if op[0] == "%":
            name = op
            tokens.rest.pop()
            op = tokens.rest.pop()
        reader = _READERS.get(op)
        instruction = reader(self, op) if reader else self._from_template(op, line, name)
        if "!" in line and (attachments := _ATTACHMENTS.search(line)):
            instruction.metadata = dict(re.findall(r"!(\S+) (!\d+)", attachments[0]))
        if name:
            if not name[1].isdigit():
                instruction.name = name[1:]
            if name in self.values:
                self.values[name].replace_all_uses(instruction)
            self.values[name] = instruction
        return instruction

    def _block(self, name: str) -> Block:
        if name not in self.blocks:
            block = self.blocks[name] = Block(self.function, name[1:])
            if name[1].isdigit():
                block.name, block.number_read = "", name[1:]
        return self.blocks[name]

    def _label(self) -> Block:
        self.tokens.rest.pop()
        return self._block(self.tokens.rest.pop())

    def _local(self, name: str, type: Type) -> Local:
        """The value of that name, or a stand-in until its definition is read."""
        return self.values.get(name) or self.values.setdefault(name, Local("forward", type))

    def _value(self, type: Type) -> Value:
        rest = self.tokens.rest
        return self._local(rest.pop(), type) if rest[-1][0] == "%" else self.tokens.constant(type)

    def _operand(self) -> Value:
        return self._value(self.tokens.type())

    def _operands(self) -> list[Value]:
        """Typed values up to the end of the line or its metadata."""
        found = []
        while self.tokens.rest[-1][:1] not in "!":
            found.append(self._operand())
        return found

    def _binary(self, op: str) -> Instruction:
        flags = self.tokens.flags()
        type = self.tokens.type()
        return Instruction(op, type, (self._value(type), self._value(type)), flags)

    def _compare(self, op: str) -> Instruction:
        flags = self.tokens.flags()
        op = f"{op}_{self.tokens.rest.pop()}"
        type = self.tokens.type()
        return Instruction(op, with_scalar(type, I1), (self._value(type), self._value(type)), flags)

    def _cast(self, op: str) -> Instruction:
        flags = self.tokens.flags()
        source = self._operand()
        self.tokens.rest.pop()
        return Instruction(op, self.tokens.type(), (source,), flags)

    def _plain(self, op: str) -> Instruction:
        """An instruction that is just flags and typed operands."""
        flags = self.tokens.flags()
        args = [] if self.tokens.accept("void") else self._operands()
        if op in ("ret", "unreachable", "resume"):
            type: Type = VOID
        elif op == "extractelement":
            type = args[0].type.scalar
        elif op == "shufflevector":
            type = with_scalar(args[2].type, args[0].type.scalar)
        else:
            type = args[op == "select"].type
        return Instruction(op, type, args, flags)

    def _member_access(self, op: str) -> Instruction:
        args = [self._operand() for _ in range(1 + (op == "insertvalue"))]
        indices = []
        while self.tokens.rest[-1].isdigit():
            indices.append(int(self.tokens.rest.pop()))
        type = args[0].type
        for index in indices if op == "extractvalue" else ():
            type = element_type(type, index)
        instruction = Instruction(op, type, args)
        instruction.indices = tuple(indices)
        return instruction

    def _getelementptr(self, op: str) -> Instruction:
        flags = self.tokens.flags()
        source_type = self.tokens.type()
        args = self._operands()
        shape = next((arg.type for arg in args if isinstance(arg.type, VectorType)), args[0].type)
        instruction = Instruction(op, with_scalar(shape, args[0].type.scalar), args, flags)
        instruction.source_type = source_type
        return instruction

    def _phi(self, op: str) -> Instruction:
        flags = self.tokens.flags()
        phi = Instruction(op, self.tokens.type(), (), flags)
        while self.tokens.accept("["):
            phi.add_incoming(self._value(phi.type), self._block(self.tokens.rest.pop()))
            self.tokens.rest.pop()
        return phi

    def _branch(self, op: str) -> Instruction:
        """br, switch and indirectbr: operands and labels in any mix."""
        args, targets = [], []
        while (token := self.tokens.rest[-1])[:1] not in "!":
            if token in "[]":
                self.tokens.rest.pop()
            elif token == "label":
                targets.append(self._label())
            else:
                args.append(self._operand())
        return Instruction(op, VOID, args, targets=targets)

    def _alloca(self, op: str) -> Instruction:
        tokens = self.tokens
        flags = tokens.flags()
        source_type = tokens.type()
        count = Const(I32, 1) if tokens.rest[-1].startswith("align") else self._operand()
        align = tokens.accept_number("align")
        instruction = Instruction(op, PointerType(tokens.accept_number("addrspace")), (count,), flags)
        instruction.source_type, instruction.align = source_type, align
        return instruction

    def _memory(self, op: str) -> Instruction:
        tokens = self.tokens
        flags = tokens.flags()
        operation = tokens.rest.pop() if op == "atomicrmw" else ""
        type = tokens.type() if op == "load" else VOID
        args = [self._operand() for _ in range(_MEMORY_OPERANDS[op])]
        if op == "atomicrmw":
            type = args[1].type
        elif op == "cmpxchg":
            type = struct_of(args[1].type, I1)
        instruction = Instruction(op, type, args, flags)
        instruction.operation = operation
        if tokens.rest[-1].startswith("syncscope"):
            instruction.syncscope = tokens.rest.pop().split('"')[1]
        while tokens.rest[-1] in _ORDERINGS:
            instruction.ordering = f"{instruction.ordering} {tokens.rest.pop()}".lstrip()
        instruction.align = tokens.accept_number("align")
        return instruction

    def _call(self, op: str) -> Instruction:
        tokens = self.tokens
        if op in TAIL_MARKERS:
            marker, op = op, tokens.rest.pop()
            flags = tokens.flags() | {marker}
        else:
            flags = tokens.flags()
        _, convention, words = split_convention(tokens.words_before_type())
        address_space = int(words.pop()[len("addrspace(") : -1]) if words and "addrspace(" in words[-1][:10] else 0
        result = tokens.type()
        fixed_types = self._variadic_parameters() if tokens.accept("(") else None
        callee = self._value(PointerType(address_space))
        args, types, arg_attributes = self._call_arguments()
        if op == "call" and isinstance(callee, Function) and callee.name.startswith("llvm."):
            op = intrinsic_op(callee.name)
        call = Instruction(op, result, args, flags)
        call.source_type = FunctionType(result, types if fixed_types is None else fixed_types, fixed_types is not None)
        call.calling_convention = convention
        call.return_attributes = Attributes(" ".join(words))
        call.arg_attributes = arg_attributes
        call.attributes = self.groups[tokens.rest.pop()] if tokens.rest[-1][:1] == "#" else NO_ATTRIBUTES
        call.set_side_args([callee, *self._bundles(call)])
        while tokens.rest[-1] in ("to", "unwind", "[", "label"):
            if tokens.rest.pop() == "label":
                call.targets.append(self._block(tokens.rest.pop()))
        return call

    def _variadic_parameters(self) -> tuple[Type, ...]:
        parameters = []
        while not self.tokens.accept("..."):
            parameters.append(self.tokens.type())
        self.tokens.rest.pop()
        return tuple(parameters)

    def _call_arguments(self) -> tuple[list[Value], tuple[Type, ...], list[Attributes]]:
        tokens = self.tokens
        args, types, attributes = [], [], []
        tokens.rest.pop()
        while not tokens.accept(")"):
            if tokens.accept("..."):
                continue
            types.append(tokens.type())
            attributes.append(tokens.attributes())
            wraps_value = types[-1] is METADATA and tokens.rest[-1][0] != "!"
            args.append(self._operand() if wraps_value else self._value(types[-1]))
        return args, tuple(types), attributes

    def _bundles(self, call: Instruction) -> list[Value]:
        operands: list[Value] = []
        if self.tokens.accept("["):
            call.bundles = bundles = []
            while not self.tokens.accept("]"):
                tag = self.tokens.rest.pop()[1:-1]
                args = self._call_arguments()[0]
                bundles.append((tag, len(args)))
                operands += args
        return operands

    def _from_template(self, op: str, line: str, name: str) -> Instruction:
        """Exception handling and va_arg: we follow the values and blocks that they name, and keep the rest as text."""
        if op == "va_arg":
            self._operand()
        type = self.tokens.type() if op in ("va_arg", "landingpad") else TOKEN if name else VOID
        instruction = Instruction(op, type)
        text = _ATTACHMENTS.sub("", line).lstrip().removeprefix(f"{name} = ")
        args: list[Value] = []
        template: list[str | int] = []
        for piece in _REFERENCE.split(text):
            if piece.startswith("label %"):
                template += ["label ", ~len(instruction.targets)]
                instruction.targets.append(self._block(piece.removeprefix("label ")))
            elif piece.startswith("%") and op != "landingpad":
                template.append(len(args))
                args.append(self._local(piece, TOKEN))
            else:
                template.append(piece.replace("\r", "\n"))
        instruction.template = template
        instruction.set_args(args)
        return instruction

    def _debug_record(self, line: str) -> list[str | Local]:
        return [self.values.get(piece, piece) for piece in _REFERENCE.split(line)]


_MEMORY_OPERANDS = {"fence": 0, "load": 1, "store": 2, "atomicrmw": 2, "cmpxchg": 3}
_PLAIN = ("ret", "unreachable", "resume", "fneg", "freeze", "select", "extractelement", "insertelement")
_READERS: dict[str, Callable[[BodyReader, str], Instruction]] = {
    **dict.fromkeys(INTEGER_BINARY | FLOAT_BINARY, BodyReader._binary),
    **dict.fromkeys(("icmp", "fcmp"), BodyReader._compare),
    **dict.fromkeys(CASTS, BodyReader._cast),
    **dict.fromkeys((*_PLAIN, "shufflevector"), BodyReader._plain),
    **dict.fromkeys(("extractvalue", "insertvalue"), BodyReader._member_access),
    **dict.fromkeys(("br", "switch", "indirectbr"), BodyReader._branch),
    **dict.fromkeys(_MEMORY_OPERANDS, BodyReader._memory),
    **dict.fromkeys(("call", "invoke", "callbr", *TAIL_MARKERS), BodyReader._call),
    "getelementptr": BodyReader._getelementptr,
    "phi": BodyReader._phi,
    "alloca": BodyReader._alloca,
}
