"""Printing the blocks and instructions of one function."""

from collections.abc import Callable, Iterable, Sequence

from wavecc.ir.attributes import NO_ATTRIBUTES, Attributes
from wavecc.ir.constant_text import TAIL_MARKERS, constant_text, flags_text, members_text
from wavecc.ir.constants import Aggregate, Const, Constant, is_zero
from wavecc.ir.instructions import Block, Instruction, Local
from wavecc.ir.module import Function
from wavecc.ir.opcodes import CASTS, FLOAT_BINARY, INTEGER_BINARY
from wavecc.ir.types import I32, METADATA, VOID, FunctionType, PointerType
from wavecc.ir.values import Value

_COMMENT_COLUMN = 50
_CONTINUATION = "\n          "


def local_names(function: Function) -> dict[Value | Block, str]:
    """Every argument, block and result with its `%`. The unnamed are numbered, and repeated names get a suffix."""
    items: list[Local | Block] = [*function.arguments]
    for block in function.blocks:
        items.append(block)
        items += [instruction for instruction in block.instructions if instruction.type is not VOID]
    names: dict[Value | Block, str] = {}
    wanted = {item.name for item in items}
    given = set()
    number = suffix = 0
    for item in items:
        name = item.name
        if not name:
            name = str(number)
            number += 1
        elif name in given:
            while name in wanted:
                suffix += 1
                name = f'{item.name[:-1]}{suffix}"' if item.name[-1] == '"' else f"{item.name}{suffix}"
            wanted.add(name)
        given.add(name)
        names[item] = "%" + name
    return names


def words(*parts: str) -> str:
    return " ".join(filter(None, parts))


class BodyPrinter:
    def __init__(self, function: Function, group_of: Callable[[Attributes], str]) -> None:
        """`group_of` gives the `#N` for a call's attributes."""
        self.function = function
        self.group_of = group_of
        self.names = local_names(function)

    def lines(self) -> list[str]:
        lines: list[str] = []
        for block, predecessors in self.function.predecessors().items():
            lines += self._label(block, predecessors)
            for instruction in block.instructions:
                if instruction.debug_records:
                    lines += map(self._debug_record, instruction.debug_records)
                lines.append("  " + self.instruction(instruction))
        return lines

    def _label(self, block: Block, predecessors: list[Block]) -> list[str]:
        label = self.names[block][1:] + ":"
        if block is self.function.blocks[0]:
            return [label] if block.name else []
        comment = "preds = " + ", ".join(self.names[source] for source in reversed(predecessors))
        return ["", f"{label:<{_COMMENT_COLUMN - 1}} ; {comment if predecessors else 'No predecessors!'}"]

    def _debug_record(self, pieces: Sequence[str | Value]) -> str:
        return "".join(piece if isinstance(piece, str) else self._described_value(piece) for piece in pieces)

    def _described_value(self, value: Value) -> str:
        while isinstance(value, Local) and value.replaced_by not in (None, value):
            value = value.replaced_by or value
        return self.value(value) if value in self.names or isinstance(value, Constant) else "poison"

    def instruction(self, instruction: Instruction) -> str:
        if instruction.side_args:
            text = self._call(instruction)
        elif instruction.template:
            text = "".join(self._template_piece(instruction, piece) for piece in instruction.template)
        elif instruction.op.startswith(("icmp_", "fcmp_")):
            op, predicate = instruction.op.split("_")
            text = f"{op}{flags_text(instruction.flags)} {predicate} {self._binary(instruction)}"
        else:
            operands = _OPERAND_PRINTERS.get(instruction.op, BodyPrinter._plain)(self, instruction)
            text = f"{instruction.op}{flags_text(instruction.flags)} {operands}" if operands else instruction.op
        for kind, node in instruction.metadata.items():
            text += f", !{kind} {node}"
        if instruction.op == "experimental_gc_relocate":
            text += self._relocated(instruction)
        return text if instruction.type is VOID else f"{self.value(instruction)} = {text}"

    def value(self, value: Value) -> str:
        return self.names.get(value) or (constant_text(value) if isinstance(value, Constant) else "<badref>")

    def _relocated(self, relocate: Instruction) -> str:
        """LLVM's comment that names the base and the derived pointer."""
        statepoint, *positions = relocate.args
        if not isinstance(statepoint, Instruction):
            return " ; (undef, undef)"
        live = dict(statepoint.operand_bundles()).get("gc-live", statepoint.args)
        names = [self.value(live[at.bits]) for at in positions if isinstance(at, Const) and at.bits < len(live)]
        return f" ; ({', '.join(names)})"

    def _typed(self, values: Iterable[Value]) -> str:
        return ", ".join([f"{value.type.text} {self.value(value)}" for value in values])

    def _labels(self, blocks: Iterable[Block]) -> str:
        return ", ".join([f"label {self.names[block]}" for block in blocks])

    def _template_piece(self, instruction: Instruction, piece: str | int) -> str:
        if isinstance(piece, str):
            return piece
        return self.value(instruction.args[piece]) if piece >= 0 else self.names[instruction.targets[~piece]]

    def _plain(self, instruction: Instruction) -> str:
        return self._typed(instruction.args)

    def _return(self, instruction: Instruction) -> str:
        return self._typed(instruction.args) or "void"

    def _binary(self, instruction: Instruction) -> str:
        left, right = instruction.args
        return f"{left.type.text} {self.value(left)}, {self.value(right)}"

    def _cast(self, instruction: Instruction) -> str:
        return f"{self._typed(instruction.args)} to {instruction.type.text}"

    def _shuffle(self, instruction: Instruction) -> str:
        mask = instruction.args[2]
        if isinstance(mask, Aggregate) and not is_zero(mask):  # a mask is never shortened to `splat`
            return f"{self._typed(instruction.args[:2])}, {mask.type} <{members_text(mask)}>"
        return self._typed(instruction.args)

    def _member_access(self, instruction: Instruction) -> str:
        return ", ".join([self._typed(instruction.args), *map(str, instruction.indices)])

    def _getelementptr(self, instruction: Instruction) -> str:
        return f"{instruction.source_type.text}, {self._typed(instruction.args)}"

    def _phi(self, phi: Instruction) -> str:
        incoming = zip(phi.args, phi.targets, strict=True)
        return f"{phi.type} " + ", ".join(f"[ {self.value(value)}, {self.names[block]} ]" for value, block in incoming)

    def _branch(self, branch: Instruction) -> str:
        labels = self._labels(branch.targets)
        if branch.op == "indirectbr":
            labels = f"[{labels}]"
        return f"{self._typed(branch.args)}, {labels}" if branch.args else labels

    def _switch(self, switch: Instruction) -> str:
        pairs = zip(switch.args, switch.targets, strict=True)
        head, *cases = (f"{self._typed([value])}, {self._labels([target])}" for value, target in pairs)
        return "\n    ".join([f"{head} [", *cases]) + "\n  ]"

    def _alloca(self, alloca: Instruction) -> str:
        assert isinstance(alloca.type, PointerType)
        count = "" if alloca.args[0] is Const(I32, 1) else f", {self._typed(alloca.args)}"
        space = f", addrspace({alloca.type.address_space})" if alloca.type.address_space else ""
        return f"{alloca.source_type}{count}, align {alloca.align}{space}"

    def _memory(self, access: Instruction) -> str:
        loaded = f"{access.type.text}," if access.op == "load" else ""
        scope = f'syncscope("{access.syncscope}")' if access.syncscope else ""
        text = words(access.operation, loaded, self._typed(access.args), scope, access.ordering)
        return f"{text}, align {access.align}" if access.align else text

    def _call(self, call: Instruction) -> str:
        callee, signature = call.side_args[0], call.source_type
        assert isinstance(signature, FunctionType) and isinstance(callee.type, PointerType)
        space = callee.type.address_space
        names_space = space or self.function.module.layout.program_address_space
        text = words(
            *(call.flags & TAIL_MARKERS),
            (call.op if call.targets else "call") + flags_text(call.flags),
            call.calling_convention,
            call.return_attributes.text,
            f"addrspace({space})" if names_space else "",
            (signature if signature.variadic else signature.result).text,
            f"{self.value(callee)}({self._call_arguments(call, signature)})",
            self.group_of(call.attributes),
        )
        if call.bundles:
            bundles = ", ".join(f'"{tag}"({self._typed(operands)})' for tag, operands in call.operand_bundles())
            text += f" [ {bundles} ]"
        if call.targets:
            first, others = self._labels(call.targets[:1]), self._labels(call.targets[1:])
            text += f"{_CONTINUATION}to {first} " + (f"unwind {others}" if call.op == "invoke" else f"[{others}]")
        return text

    def _call_arguments(self, call: Instruction, signature: FunctionType) -> str:
        arguments = []
        for index, arg in enumerate(call.args):
            attributes = call.arg_attributes[index] if call.arg_attributes else NO_ATTRIBUTES
            wrapped = arg.type is not METADATA and signature.parameters[index : index + 1] == (METADATA,)
            arguments.append(words("metadata" * wrapped, arg.type.text, attributes.text, self.value(arg)))
        if "musttail" in call.flags and self.function.value_type.variadic:
            arguments.append("...")
        return ", ".join(arguments)


_OPERAND_PRINTERS: dict[str, Callable[[BodyPrinter, Instruction], str]] = {
    **dict.fromkeys(INTEGER_BINARY | FLOAT_BINARY, BodyPrinter._binary),
    **dict.fromkeys(CASTS, BodyPrinter._cast),
    **dict.fromkeys(("extractvalue", "insertvalue"), BodyPrinter._member_access),
    **dict.fromkeys(("br", "indirectbr"), BodyPrinter._branch),
    **dict.fromkeys(("load", "store", "atomicrmw", "cmpxchg", "fence"), BodyPrinter._memory),
    "ret": BodyPrinter._return,
    "shufflevector": BodyPrinter._shuffle,
    "getelementptr": BodyPrinter._getelementptr,
    "phi": BodyPrinter._phi,
    "switch": BodyPrinter._switch,
    "alloca": BodyPrinter._alloca,
}
