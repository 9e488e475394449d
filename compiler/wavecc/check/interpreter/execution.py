"""Runs IR for one work-item at a time. Each instruction is turned into a Python function once."""

from collections.abc import Generator, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from wavecc.abi import spaces
from wavecc.abi.names import symbol_name
from wavecc.analysis.cfg.loops import LoopNest
from wavecc.check.inline_assembly import assembly_meaning
from wavecc.check.interpreter.encoding import filled, is_known
from wavecc.check.interpreter.floats import flagged_value
from wavecc.check.interpreter.hardware import hardware_meaning, sets_mode
from wavecc.check.interpreter.inputs import Inputs
from wavecc.check.interpreter.integers import Meaning
from wavecc.check.interpreter.intrinsics import wave_meaning
from wavecc.check.interpreter.lanes import LaneMeaning, lane_meaning
from wavecc.check.interpreter.machine_code import instruction_meaning, wave_instruction_meaning
from wavecc.check.interpreter.memory import memory_meaning
from wavecc.check.interpreter.promises import promise_of
from wavecc.check.interpreter.pure import each_scalar, pure_meaning
from wavecc.check.interpreter.resources import resource_meaning
from wavecc.check.interpreter.values import (
    SINK,
    STATED_POISON,
    UNDEF,
    Allocation,
    Datum,
    OverBudget,
    Placed,
    Poison,
    UndefinedBehaviour,
)
from wavecc.check.interpreter.world import LDS_VARIABLES, Call, Item
from wavecc.emulator.machine import Machine
from wavecc.emulator.routes import permutation_span
from wavecc.emulator.wave import Mode
from wavecc.errors import UnsupportedError
from wavecc.ir.constants import Aggregate, Const, Constant, ConstExpr, InlineAsm
from wavecc.ir.instructions import Argument, Block, Instruction
from wavecc.ir.module import Function, Global
from wavecc.ir.opcodes import CONSTRAINED
from wavecc.ir.types import PPC_FP128, VOID, X86_FP80, FloatType, PointerType, VectorType
from wavecc.ir.values import Value

_DEEPEST_CALL = 40
BARRIERS = ("amdgcn_s_barrier", "amdgcn_s_barrier_wait")


class Meeting(NamedTuple):
    """A work-item waits for others: for its work-group at a barrier, or for its wave at a cross-lane operation."""

    instruction: Instruction
    time: tuple[int, ...]  # lanes that are together have the same, and a lane that runs ahead has a greater one
    values: dict[Value, Datum]
    meaning: LaneMeaning | None  # None for a barrier


# It is sent the result of each meeting, and returns the function's result.
Execution = Generator[Meeting, Datum, Datum]


class _Step(NamedTuple):
    instruction: Instruction
    meaning: Meaning | None  # None for a call or a meeting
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

    def __init__(self, function: Function, inputs: Inputs, machine: Machine, contracts: bool, mode: Mode) -> None:
        """`contracts` allows any multiply and add to fuse, as -fp-contract=fast does."""
        self._contracts = contracts
        self.layout = function.module.layout
        self.variables: dict[Global, Datum] = {}  # the address of each that the code names
        self._module = function.module
        self._inputs = inputs
        # The size of an LDS array that states none. Arguments may need room beside it.
        has_arguments = any(each.type is PointerType(spaces.LOCAL) for each in function.arguments)
        self._dynamic_lds = 0x1000 if has_arguments else 0xE000
        self._target, self._mode = machine.target, mode
        self._address_of = machine.program.address_of
        self._functions: dict[int, Function] = {}
        self._constants: dict[Function, dict[Value, Datum]] = {}
        self._code: dict[Block, _Code] = {}
        self.pure: dict[Value, Meaning] = {}
        self.across_lanes: dict[Value, LaneMeaning] = {}
        self._timed: set[Instruction] = set()  # it matters which lanes do these together
        self._prepare(function)
        if any(map(sets_mode, chain.from_iterable(map(Function.instructions, self.functions)))) and any(
            isinstance(each.type.scalar, FloatType) for each in self.pure
        ):
            raise UnsupportedError("it computes with floats and changes their mode, which the interpreter keeps fixed")
        self._nests = {
            each: LoopNest(each.blocks[0], lambda block: block.successors)
            for each in self.functions
            if self.across_lanes or self._timed
        }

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
            self._functions[self._address_of(symbol_name(variable.name))] = variable
            if variable.blocks and variable not in self._constants:
                self._prepare(variable)
            return self._address_of(symbol_name(variable.name))
        if variable.type.address_space == spaces.REGION:
            raise UnsupportedError(f"the interpreter does not place @{variable.name} in GDS")
        if variable not in self.variables and variable.type.address_space == spaces.LOCAL:
            size = self.layout.alloc_size(variable.value_type)
            # All arrays without a size start at the same place.
            base = LDS_VARIABLES + ((len(self.variables) + 1) << 32 if size else 0)
            self.variables[variable] = Placed(Allocation(base, size or self._dynamic_lds), 0)
        return self.variables.setdefault(variable, self._address_of(symbol_name(variable.name)))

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
        if op in ("invoke", "indirectbr", "va_arg"):
            raise UnsupportedError(f"the interpreter does not know {op}")
        if isinstance(callee, InlineAsm):
            return _Step(
                instruction,
                assembly_meaning(instruction, self._inputs, self._target, self._mode),
                True,
                instruction.args,
            )
        across = lane_meaning(instruction, permutation_span(self._target), self.pure, self.across_lanes)
        if across := across or wave_instruction_meaning(instruction, self._target, self._mode):
            self.across_lanes[instruction] = across
        if "atomic" in op or op in ("cmpxchg", *BARRIERS):
            self._timed.add(instruction)
        if across or op in ("call", *BARRIERS):
            return _Step(instruction, None, False, instruction.args)
        inputs, plain = self._inputs, _unconstrained(instruction)
        effectful = (
            memory_meaning(instruction, inputs) or wave_meaning(instruction) or resource_meaning(instruction, inputs)
        )
        effectful = effectful or hardware_meaning(instruction, self._target, self._mode)
        meaning = effectful or instruction_meaning(instruction, self._target, self._mode)
        meaning = meaning or pure_meaning(plain, self.layout, self._contracts)
        if meaning is None:
            raise UnsupportedError(
                f"the interpreter does not know {callee.name if isinstance(callee, Function) else op}"
            )
        module = instruction.function.module
        promise = callee and promise_of(instruction.type, instruction.return_attributes, instruction.metadata, module)
        kept = (lambda *operands: promise.apply(meaning(*operands))) if promise else meaning
        if not effectful:
            self.pure[instruction] = kept
        return _Step(instruction, kept, effectful is not None, plain.args)

    def run(
        self, function: Function, arguments: Sequence[Datum], item: Item, depth: int = 0, time: tuple[int, ...] = ()
    ) -> Execution:
        values = item.frames[function] = self._constants[function].copy()
        values.update(zip(function.arguments, arguments, strict=False))
        read, block, nest = values.__getitem__, function.blocks[0], self._nests.get(function)
        source: Block | None = None
        trips: dict[Block, int] = {}  # by each loop's header
        while True:
            code = self._code[block]
            item.edges.add((source, block))
            item.budget -= code.cost
            if item.budget < 0 or depth > _DEEPEST_CALL:
                raise OverBudget("exceeds the interpreter's step budget")
            if nest and source:
                trips[block] = trips.get(block, 0) + 1 if nest.index[source] >= nest.index[block] else 0
            for position, (instruction, meaning, takes_item, args) in enumerate(code.steps):
                if takes_item:
                    if nest and instruction in self._timed:
                        item.time = (*time, *_place(nest, block, trips))
                    values[instruction] = meaning(item, *map(read, args))  # type: ignore[misc]
                elif meaning:
                    values[instruction] = meaning(*map(read, args))
                else:
                    now = (*time, *_place(nest, block, trips), position) if nest else ()
                    if instruction.op == "call":
                        values[instruction] = yield from self._call(instruction, values, item, depth, now)
                    else:
                        values[instruction] = yield Meeting(
                            instruction, now, values, self.across_lanes.get(instruction)
                        )
            terminator = block.terminator
            if terminator.op == "ret":
                result = self._result(function, read(terminator.args[0])) if terminator.args else None
                if result is not None and is_known(result) and not isinstance(result, Poison | Placed):
                    item.shown.add(terminator)
                return result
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

    def _call(
        self, call: Instruction, values: dict[Value, Datum], item: Item, depth: int, time: tuple[int, ...]
    ) -> Execution:
        address = values[call.side_args[0]]
        callee = self._functions.get(address)
        if not (isinstance(address, int) and address) or (callee and callee.value_type is not call.source_type):
            raise UndefinedBehaviour("calls an unknown function")
        if callee and callee.calling_convention != call.calling_convention:
            raise UndefinedBehaviour("calls a function with another convention than its own")
        if callee is None or callee.is_declaration:
            return self._call_outside(call, address, [values[arg] for arg in call.args], item)
        pairs = zip(callee.arguments, call.args, strict=False)
        arguments = [self._passed(argument, values[arg], item) for argument, arg in pairs]
        item.callers[callee] = call
        return (yield from self.run(callee, arguments, item, depth + 1, time))

    def _call_outside(self, call: Instruction, address: int, arguments: Sequence[Datum], item: Item) -> Datum:
        """A function without a body gives any result, and leaves memory alone."""
        callee = self._functions.get(address)
        stated = [call.attributes, *([callee.attributes] if callee else [])]
        if any("noreturn" in each for each in stated):
            raise UndefinedBehaviour("calls a function that does not return")
        if any(each.get("memory") in ("none", "read", "argmem: read") for each in stated) and not call.uses:
            return None
        if any("returned" in argument.attributes for argument in (callee.arguments if callee else ())):
            raise UnsupportedError("it calls a function without a body that returns an argument")
        attributes = callee.return_attributes if callee else call.return_attributes
        promise = promise_of(call.type, call.return_attributes or attributes, call.metadata, self._module)
        result = None if call.type is VOID else self._inputs.draw_for(call, call.type, promise)
        item.calls.append(Call(call, address, arguments, result))
        return result

    def _passed(self, argument: Argument, value: Datum, item: Item) -> Datum:
        if "byval" not in argument.attributes:
            return value
        size = self.layout.alloc_size(self._module.type_named(argument.attributes["byval"]))
        copy, origin = item.allocate(size), item.locate(value, spaces.PRIVATE, size, 1)
        item.store(copy.allocation.base, item.load(origin, size, lambda: self._inputs.random.randbytes(size)))
        return copy


def _unconstrained(instruction: Instruction) -> Instruction:
    """Rounding is always to nearest here, and exceptions are not seen, so a constrained operation is the plain one."""
    if not instruction.op.startswith(CONSTRAINED):
        return instruction
    plain = copy(instruction)
    plain.op = instruction.op.replace("_trunc", "_llvm_trunc").removeprefix(CONSTRAINED)
    plain.args = [arg for arg in instruction.args if str(arg.type) != "metadata"]
    return plain


def _place(nest: LoopNest[Block], block: Block, trips: dict[Block, int]) -> list[int]:
    """Each loop around a block with its count of trips, from the outside in, and then the block."""
    headers = [loop.header for loop in nest.around(block)][::-1]
    return [*(number for each in headers for number in (nest.index[each], trips[each])), nest.index[block]]


def _successor(terminator: Instruction, values: dict[Value, Datum]) -> Block:
    if terminator.op == "unreachable":
        raise UndefinedBehaviour("reaches unreachable")
    if not terminator.args or terminator.op == "callbr":  # assembly that jumps is not run
        return terminator.targets[0]
    choice = values[terminator.args[0]]
    if not isinstance(choice, int):
        raise UndefinedBehaviour("branches on an unknown value")
    if terminator.op == "br":
        return terminator.targets[1 - choice]
    cases = zip(terminator.args[1:], terminator.targets[1:], strict=True)
    return next((target for case, target in cases if values[case] == choice), terminator.targets[0])
