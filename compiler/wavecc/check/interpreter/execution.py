"""Runs IR for one work-item at a time. Each instruction is turned into a Python function once."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wavecc.abi import spaces
from wavecc.check.inline_assembly import assembly_meaning
from wavecc.check.interpreter.encoding import filled
from wavecc.check.interpreter.floats import flagged_value
from wavecc.check.interpreter.inputs import Inputs
from wavecc.check.interpreter.integers import Meaning
from wavecc.check.interpreter.intrinsics import wave_meaning
from wavecc.check.interpreter.memory import memory_meaning
from wavecc.check.interpreter.promises import promise_of
from wavecc.check.interpreter.pure import each_scalar, pure_meaning
from wavecc.check.interpreter.values import (
    SINK,
    STATED_POISON,
    UNDEF,
    Allocation,
    Datum,
    OverBudget,
    Placed,
    UndefinedBehaviour,
)
from wavecc.check.interpreter.world import HIDDEN, Item
from wavecc.errors import UnsupportedError
from wavecc.ir.constants import Aggregate, Const, Constant, ConstExpr, InlineAsm
from wavecc.ir.instructions import Argument, Block, Instruction
from wavecc.ir.module import Function, Global
from wavecc.ir.types import PPC_FP128, X86_FP80, PointerType, VectorType
from wavecc.ir.values import Value

_DEEPEST_CALL = 40
_DYNAMIC_LDS = 0x1000  # the size given to an LDS array that states none
# It yields at each barrier, and returns the function's result.
Execution = Generator[None, None, Datum]


class _Step(NamedTuple):
    instruction: Instruction
    meaning: Meaning | None  # None for a call or a barrier
    takes_item: bool
    args: Sequence[Value]


@dataclass
class _Code:
    """One block, ready to run."""

    phis: dict[Block, list[tuple[Instruction, Value, Meaning | None]]] = field(default_factory=dict)  # by predecessor
    steps: list[_Step] = field(default_factory=list)
    cost: int = 1


class Interpreter:
    """For one function and all that it may call."""

    def __init__(self, function: Function, inputs: Inputs, address_of: Callable[[str], int], contracts: bool) -> None:
        """`contracts` allows any multiply and add to fuse, as -fp-contract=fast does."""
        self._contracts = contracts
        self.layout = function.module.layout
        self.variables: dict[Global, Datum] = {}  # the address of each that the code names
        self._module = function.module
        self._inputs = inputs
        self._address_of = address_of
        self._functions: dict[int, Function] = {}
        self._constants: dict[Function, dict[Value, Datum]] = {}
        self._code: dict[Block, _Code] = {}
        self._prepare(function)

    @property
    def functions(self) -> list[Function]:
        return list(self._constants)

    def constant(self, value: Constant) -> Datum:
        if isinstance(value, Const):
            return value.bits
        if isinstance(value, Aggregate):
            return [self.constant(member) for member in value.args]
        if isinstance(value, Global):
            return self._address(value)
        if isinstance(value, ConstExpr) and (meaning := pure_meaning(value, self.layout)):
            return meaning(*map(self.constant, value.args))
        if value.op in ("undef", "poison") and isinstance(value.type.scalar, PointerType):
            return filled(value.type, Placed(SINK, 0))
        return filled(
            value.type, 0 if value.op == "zeroinitializer" else UNDEF if value.op == "undef" else STATED_POISON
        )

    def _address(self, variable: Global) -> Datum:
        if variable.is_alias and variable.initializer:
            return self.constant(variable.initializer)
        if isinstance(variable, Function):
            self._functions[self._address_of(variable.name)] = variable
            if variable.blocks and variable not in self._constants:
                self._prepare(variable)
            return self._address_of(variable.name)
        if variable not in self.variables and variable.type.address_space == spaces.LOCAL:
            size = self.layout.alloc_size(variable.value_type)
            # All arrays without a size start at the same place.
            base = 2 * HIDDEN + (len(self.variables) + 1 << 32 if size else 0)
            self.variables[variable] = Placed(Allocation(base, size or _DYNAMIC_LDS), 0)
        return self.variables.setdefault(variable, self._address_of(variable.name))

    def _prepare(self, function: Function) -> None:
        constants = self._constants[function] = {}
        for block in function.blocks:
            code = self._code[block] = _Code()
            for instruction in block.instructions:
                for arg in (*instruction.args, instruction.callee if instruction.op == "call" else None):
                    if isinstance(arg, Constant) and arg not in constants:
                        constants[arg] = self.constant(arg)
                code.cost += instruction.type.count if isinstance(instruction.type, VectorType) else 1
                if instruction.op == "phi":
                    flagged = flagged_value(instruction)
                    for value, source in zip(instruction.args, instruction.targets, strict=True):
                        code.phis.setdefault(source, []).append((instruction, value, flagged))
                elif instruction.op not in ("br", "switch", "ret", "unreachable"):
                    code.steps.append(self._step(instruction))

    def _step(self, instruction: Instruction) -> _Step:
        op, callee = instruction.op, instruction.callee
        for value in (instruction, *instruction.args):
            if value.type.scalar in (X86_FP80, PPC_FP128) or getattr(value.type, "scalable", False):
                raise UnsupportedError(f"the interpreter does not compute with {value.type}")
        if op == "call" and isinstance(callee, Function) and callee.is_declaration:
            raise UnsupportedError(f"calls @{callee.name}, which has no body")
        if isinstance(callee, InlineAsm):
            return _Step(instruction, assembly_meaning(instruction, self._inputs), True, instruction.args)
        if op in ("call", "amdgcn_s_barrier"):
            return _Step(instruction, None, False, instruction.args)
        effectful = memory_meaning(instruction, self._inputs) or wave_meaning(instruction)
        meaning = effectful or pure_meaning(instruction, self.layout, self._contracts)
        if meaning is None:
            raise UnsupportedError(
                f"the interpreter does not know {callee.name if isinstance(callee, Function) else op}"
            )
        module = instruction.function.module
        promise = callee and promise_of(instruction.type, instruction.return_attributes, instruction.metadata, module)
        kept = (lambda *operands: promise.apply(meaning(*operands))) if promise else meaning
        return _Step(instruction, kept, effectful is not None, instruction.args)

    def run(self, function: Function, arguments: Sequence[Datum], item: Item, depth: int = 0) -> Execution:
        values = self._constants[function].copy()
        values.update(zip(function.arguments, arguments, strict=False))
        read, block = values.__getitem__, function.blocks[0]
        while True:
            code = self._code[block]
            item.blocks.add(block)
            item.budget -= code.cost
            if item.budget < 0 or depth > _DEEPEST_CALL:
                raise OverBudget("exceeds the interpreter's step budget")
            for instruction, meaning, takes_item, args in code.steps:
                if meaning is None:
                    values[instruction] = yield from self._call(instruction, values, item, depth)
                elif takes_item:
                    values[instruction] = meaning(item, *map(read, args))
                else:
                    values[instruction] = meaning(*map(read, args))
            terminator = block.terminator
            if terminator.op == "ret":
                return self._result(function, read(terminator.args[0])) if terminator.args else None
            source, block = block, _successor(terminator, values)
            phis = self._code[block].phis.get(source, ())
            values.update(
                [(phi, each_scalar(flagged, read(arg)) if flagged else read(arg)) for phi, arg, flagged in phis]
            )

    def _result(self, function: Function, value: Datum) -> Datum:
        if not function.return_attributes:
            return value
        promise = promise_of(function.return_type, function.return_attributes, {}, function.module)
        return promise.apply(value) if promise else value

    def _call(self, call: Instruction, values: dict[Value, Datum], item: Item, depth: int) -> Execution:
        if call.callee is None or call.op != "call":
            yield
            return None
        callee = self._functions.get(values[call.callee])
        if callee is None or callee.is_declaration or callee.value_type is not call.source_type:
            raise UndefinedBehaviour("calls an unknown function")
        pairs = zip(callee.arguments, call.args, strict=False)
        arguments = [self._passed(argument, values[arg], item) for argument, arg in pairs]
        return (yield from self.run(callee, arguments, item, depth + 1))

    def _passed(self, argument: Argument, value: Datum, item: Item) -> Datum:
        if "byval" not in argument.attributes:
            return value
        size = self.layout.alloc_size(self._module.type_named(argument.attributes["byval"]))
        copy, origin = item.allocate(size), item.locate(value, spaces.PRIVATE, size, 1)
        item.store(copy.allocation.base, item.load(origin, size, lambda: self._inputs.random.randbytes(size)))
        return copy


def _successor(terminator: Instruction, values: dict[Value, Datum]) -> Block:
    if terminator.op == "unreachable":
        raise UndefinedBehaviour("reaches unreachable")
    if not terminator.args:
        return terminator.targets[0]
    choice = values[terminator.args[0]]
    if not isinstance(choice, int):
        raise UndefinedBehaviour("branches on an unknown value")
    if terminator.op == "br":
        return terminator.targets[1 - choice]
    cases = zip(terminator.args[1:], terminator.targets[1:], strict=True)
    return next((target for case, target in cases if values[case] == choice), terminator.targets[0])
