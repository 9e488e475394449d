"""Arguments, instructions and blocks, with use lists that every edit keeps right."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, cast

from wavecc.ir.attributes import NO_ATTRIBUTES, Attributes
from wavecc.ir.types import VOID, Type
from wavecc.ir.values import NO_FLAGS, Value

if TYPE_CHECKING:
    from wavecc.ir.module import Function

TERMINATORS = frozenset(
    {"ret", "br", "switch", "indirectbr", "unreachable", "invoke", "callbr", "resume"}
    | {"catchswitch", "catchret", "cleanupret"}
)


class Local(Value):
    """A value that belongs to one function. `name` has no `%`, and is empty if the printer is to number it."""

    replaced_by: Value | None = None  # lets debug records follow the value

    def __init__(self, op: str, type: Type, name: str = "") -> None:
        self.op = op
        self.type = type
        self.args = ()
        self.flags = NO_FLAGS
        self.name = name
        # An ordered set of (user, position). Position `~i` stands for `user.side_args[i]`.
        self.uses: dict[tuple[Instruction, int], None] = {}

    @property
    def users(self) -> list["Instruction"]:
        return list(dict.fromkeys(user for user, _ in self.uses))

    def replace_all_uses(self, replacement: Value) -> None:
        self.replaced_by = replacement
        for user, position in list(self.uses):
            user.set_arg(position, replacement)

    def __repr__(self) -> str:
        return f"<{self.op} {self.type} %{self.name}>"


DebugRecord = Sequence[str | Local]


class Argument(Local):
    def __init__(self, type: Type, name: str, index: int, attributes: Attributes = NO_ATTRIBUTES) -> None:
        super().__init__("argument", type, name)
        self.index = index
        self.attributes = attributes


class Instruction(Local):
    """One instruction. `args` are in the order of the text; change them with `set_arg` or `set_args`.

    br: args are [] or [condition], `targets` [next] or [if true, if false].
    switch: args are [value, *cases], `targets` [default, *one for each case].
    phi: `args[i]` comes from `targets[i]`.
    store: [value, pointer]. atomicrmw: [pointer, value]. cmpxchg: [pointer, expected, new]. alloca: [count].
    shufflevector: [first, second, constant mask]. call: just the arguments.
    """

    args: list[Value]
    block: "Block | None" = None  # None once erased
    previous: "Instruction | None" = None
    next: "Instruction | None" = None
    metadata: Mapping[str, str] = MappingProxyType({})  # {"range": "!3"}; see `Module.metadata_operands`
    debug_records: Sequence[DebugRecord] = ()  # the `#dbg_` lines before it; these are not uses
    side_args: Sequence[Value] = ()  # a call's callee, then the operands of its bundles

    source_type: Type = VOID  # what a getelementptr indexes or an alloca holds; a call's function type
    indices: tuple[int, ...] = ()  # extractvalue, insertvalue
    align: int = 0
    operation: str = ""  # atomicrmw: add, xchg, fmax...
    ordering: str = ""  # atomics and fence; cmpxchg has two, as in "acq_rel monotonic"
    syncscope: str = ""

    calling_convention: str = ""
    attributes: Attributes = NO_ATTRIBUTES  # a call's own; the callee has more
    return_attributes: Attributes = NO_ATTRIBUTES
    arg_attributes: Sequence[Attributes] = ()
    bundles: Sequence[tuple[str, int]] = ()  # each bundle's tag and number of operands
    template: Sequence[str | int] = ()  # rare instructions: text, `i` for `args[i]` and `~i` for `targets[i]`

    def __init__(
        self,
        op: str,
        type: Type,
        args: Iterable[Value] = (),
        flags: frozenset[str] = NO_FLAGS,
        name: str = "",
        targets: Iterable["Block"] = (),
    ) -> None:
        self.op = op
        self.type = type
        self.flags = flags
        self.name = name
        self.uses = {}
        self.targets = list(targets)
        self.args = list(args)
        for position, arg in enumerate(self.args):
            if isinstance(arg, Local):
                arg.uses[self, position] = None

    @property
    def is_terminator(self) -> bool:
        return self.op in TERMINATORS

    @property
    def callee(self) -> Value | None:
        """What a call, intrinsic or not, calls: a `Function`, `InlineAsm` or any pointer."""
        return self.side_args[0] if self.side_args else None

    @property
    def function(self) -> "Function":
        assert self.block is not None
        return self.block.function

    def operand_bundles(self) -> Iterator[tuple[str, Sequence[Value]]]:
        start = 1
        for tag, count in self.bundles:
            yield tag, self.side_args[start : start + count]
            start += count

    def set_arg(self, position: int, value: Value) -> None:
        operands, index = (self.args, position) if position >= 0 else (cast(list[Value], self.side_args), ~position)
        self._move_use(position, operands[index], value)
        operands[index] = value

    def set_args(self, values: Iterable[Value]) -> None:
        old, self.args = self.args, list(values)
        for position, arg in enumerate(old):
            self._move_use(position, arg, None)
        for position, arg in enumerate(self.args):
            self._move_use(position, None, arg)

    def set_side_args(self, values: Sequence[Value]) -> None:
        for index, arg in enumerate(self.side_args):
            self._move_use(~index, arg, None)
        self.side_args = list(values)
        for index, arg in enumerate(values):
            self._move_use(~index, None, arg)

    def add_incoming(self, value: Value, source: "Block") -> None:
        self._move_use(len(self.args), None, value)
        self.args.append(value)
        self.targets.append(source)

    def set_incoming(self, incoming: Iterable[tuple[Value, "Block"]]) -> None:
        pairs = list(incoming)
        self.set_args(value for value, _ in pairs)
        self.targets = [source for _, source in pairs]

    def unlink(self) -> None:
        """Take the instruction out of its block, to insert it elsewhere."""
        assert self.block is not None
        if self.previous is None:
            self.block.first = self.next
        else:
            self.previous.next = self.next
        if self.next is None:
            self.block.last = self.previous
        else:
            self.next.previous = self.previous
        self.block = self.previous = self.next = None

    def erase(self) -> None:
        """Remove the instruction for good, and with it its uses of other values."""
        if self.debug_records and self.next is not None:
            self.next.debug_records = _joined(self.debug_records, self.next.debug_records)
        self.unlink()
        self.set_args(())
        self.set_side_args(())

    def _move_use(self, position: int, old: Value | None, new: Value | None) -> None:
        if isinstance(old, Local):
            del old.uses[self, position]
        if isinstance(new, Local):
            new.uses[self, position] = None


def _joined(first: Sequence[DebugRecord], second: Sequence[DebugRecord]) -> deque[DebugRecord]:
    """The longer run is extended in place, so that erasing a whole block in any order stays near linear."""
    if len(first) >= len(second):
        joined = first if isinstance(first, deque) else deque(first)
        joined.extend(second)
    else:
        joined = second if isinstance(second, deque) else deque(second)
        joined.extendleft(reversed(first))
    return joined


class Block:
    """A linked list of instructions. Iterating takes a snapshot, so the loop may edit the block."""

    number_read = ""  # how `blockaddress` constants refer to an unnamed block

    def __init__(self, function: "Function", name: str = "") -> None:
        self.function = function
        self.name = name
        self.first: Instruction | None = None
        self.last: Instruction | None = None

    def __iter__(self) -> Iterator[Instruction]:
        return iter(self.instructions)

    def __repr__(self) -> str:
        return f"<block %{self.name}>"

    @property
    def instructions(self) -> list[Instruction]:
        found = []
        instruction = self.first
        while instruction is not None:
            found.append(instruction)
            instruction = instruction.next
        return found

    @property
    def phis(self) -> list[Instruction]:
        found = []
        instruction = self.first
        while instruction is not None and instruction.op == "phi":
            found.append(instruction)
            instruction = instruction.next
        return found

    @property
    def terminator(self) -> Instruction:
        assert self.last is not None
        return self.last

    @property
    def successors(self) -> list["Block"]:
        return self.terminator.targets

    def insert(self, instruction: Instruction, before: Instruction | None = None) -> Instruction:
        """Add an instruction that is in no block, at the end unless `before` is given."""
        previous = self.last if before is None else before.previous
        instruction.block, instruction.previous, instruction.next = self, previous, before
        if previous is None:
            self.first = instruction
        else:
            previous.next = instruction
        if before is None:
            self.last = instruction
        else:
            before.previous = instruction
        return instruction
