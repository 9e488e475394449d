"""The instructions that access memory. Each meaning takes the work-item, then the operands' values."""

from collections.abc import Callable, Sequence
from functools import partial

from wavecc.abi import spaces
from wavecc.check import places
from wavecc.check.interpreter.encoding import Codec
from wavecc.check.interpreter.float_results import RULES
from wavecc.check.interpreter.floats import FloatOperation
from wavecc.check.interpreter.inputs import Inputs
from wavecc.check.interpreter.integers import Meaning, integer_meaning
from wavecc.check.interpreter.promises import promise_of
from wavecc.check.interpreter.pure import address_space
from wavecc.check.interpreter.values import POISON, Datum, Scalar, UndefinedBehaviour, join
from wavecc.check.interpreter.world import Cell, Item
from wavecc.emulator.addressing import buffer_address
from wavecc.errors import UnsupportedError
from wavecc.ir.attributes import NO_ATTRIBUTES
from wavecc.ir.instructions import Instruction, Local
from wavecc.ir.types import VOID, FloatType, IntType, Type, VectorType
from wavecc.ir.values import NO_FLAGS

_LONGEST_COPY = 1 << 14
_INTEGER_UPDATES = {"min": "smin", "max": "smax", "usub_sat": "usub_sat"}
_FLOAT_UPDATES = {"fmin": "minnum", "fmax": "maxnum", "fminimum": "minimum", "fmaximum": "maximum"}
_OTHER_UPDATES: dict[str, Callable[[int, int], int]] = {
    "nand": lambda old, value: ~(old & value),
    "uinc_wrap": lambda old, limit: 0 if old >= limit else old + 1,
    "udec_wrap": lambda old, limit: limit if old == 0 or old > limit else old - 1,
    "usub_cond": lambda old, value: old - value if old >= value else old,
}
_COMMUTING = frozenset({"add", "sub", "and", "or", "xor", "min", "max", "umin", "umax"})
_CARRIERS = frozenset({"bitcast", "insertelement", "extractelement", "shufflevector", "select", "phi"})


def feeds_descriptor(value: Local, depth: int = 6) -> bool:
    """Whether a value may become part of a buffer descriptor, whose base must then be aligned."""
    return any(
        (
            "buffer" in user.op
            and user.args[position].type is VectorType(4, IntType(32))
            and (position or user.type is not VOID)
        )
        or (depth and user.op in _CARRIERS and feeds_descriptor(user, depth - 1))
        for user, position in value.uses
    )


def as_descriptor(value: Datum) -> Datum:
    if isinstance(value, list):
        return [as_descriptor(member) for member in value]
    return value & ~0x4000_0000_000F & ~(0x4000 if value >> 32 == 0 else 0)


class _Accessor:
    """Reads and writes one type for one instruction."""

    def __init__(self, instruction: Instruction, type: Type, inputs: Inputs) -> None:
        module = instruction.function.module
        self.codec = Codec(type, module.layout)
        self.promise = promise_of(type, NO_ATTRIBUTES, instruction.metadata, module)
        self.inputs = inputs
        self.is_descriptor = feeds_descriptor(instruction)

    def _fresh(self) -> Sequence[Cell]:
        value = self.inputs.draw(self.codec.type, self.promise)
        return self.codec.encode(as_descriptor(value) if self.is_descriptor else value, as_input=True)

    def read(self, item: Item, address: int | None, use: str = "read") -> Datum:
        value = self.codec.decode(item.load(address, self.codec.size, self._fresh, use))
        item.loaded.append(value)
        return self.promise.apply(value) if self.promise else value

    def write(self, item: Item, address: int | None, value: Datum, use: str = "write") -> None:
        item.store(address, self.codec.encode(value), use)


def _update(instruction: Instruction) -> Meaning:
    name, scalar = instruction.operation, instruction.type.scalar
    if name == "xchg":
        return lambda old, value: value
    if isinstance(scalar, FloatType):
        # Memory flushes denormals by rules of its own.
        rule = partial(RULES[_FLOAT_UPDATES.get(name, name)], scalar)
        update = FloatOperation(rule, [scalar] * 2, scalar, flushed=frozenset([scalar]))
        return (lambda *vectors: list(map(update, *vectors))) if isinstance(instruction.type, VectorType) else update
    assert isinstance(scalar, IntType)
    if other := _OTHER_UPDATES.get(name):
        return lambda a, b: other(a, b) & scalar.mask if isinstance(a, int) and isinstance(b, int) else POISON
    meaning = integer_meaning(_INTEGER_UPDATES.get(name, name), NO_FLAGS, scalar.width, scalar.width)
    if meaning is None:
        raise UnsupportedError(f"the interpreter does not know atomicrmw {name}")
    return meaning


def _access(instruction: Instruction, inputs: Inputs) -> Meaning:
    op, args = instruction.op, instruction.args
    pointer, type = (
        (args[1], args[0].type) if op == "store" else (args[0], args[1].type if args[1:] else instruction.type)
    )
    memory, space = _Accessor(instruction, type, inputs), address_space(pointer.type)
    if space == spaces.REGION or space > spaces.CONSTANT_32BIT:
        raise UnsupportedError(f"the interpreter does not model address space {space}")
    place = space, memory.codec.size, instruction.align
    if op == "load":
        return lambda item, pointer: memory.read(item, item.locate(pointer, *place))
    if op == "store":
        return lambda item, value, pointer: memory.write(item, item.locate(pointer, *place), value)
    if op == "cmpxchg":
        return lambda item, pointer, *values: _exchange(memory, item, item.locate(pointer, *place), *values)
    update = _update(instruction)
    # Work-items may share a location if the order of their updates cannot be seen.
    use = instruction.operation if instruction.operation in _COMMUTING and not instruction.uses else "write"

    def modify(item: Item, pointer: Scalar, value: Datum) -> Datum:
        address = item.locate(pointer, *place)
        old = memory.read(item, address, use)
        memory.write(item, address, update(old, value), use)
        return old

    return modify


def _exchange(memory: _Accessor, item: Item, address: int | None, expected: Scalar, new: Scalar) -> Datum:
    old = memory.read(item, address, "write")
    known = isinstance(old, int) and isinstance(expected, int)
    memory.write(item, address, POISON if not known else new if old == expected else old)
    return old, int(old == expected) if known else POISON


def _block(instruction: Instruction, inputs: Inputs) -> Meaning:
    """memcpy, memmove and memset."""
    is_set = instruction.op.startswith("memset")
    alignments = [int(attributes.get("align", "1")) for attributes in instruction.arg_attributes] or [1, 1]
    byte = Codec(IntType(8), instruction.function.module.layout)

    def block(item: Item, destination: Scalar, source: Scalar, size: Scalar, _volatile: Scalar) -> None:
        if not isinstance(size, int) or size > _LONGEST_COPY:
            raise UndefinedBehaviour("copies an unknown or huge number of bytes")
        if is_set:
            cells = list(byte.encode(source)) * size
        else:
            origin = item.locate(source, address_space(instruction.args[1].type), size, alignments[1])
            cells = item.load(origin, size, lambda: inputs.random.randbytes(size))
        address = item.locate(destination, address_space(instruction.args[0].type), size, alignments[0])
        if instruction.op.startswith("memcpy") and origin and address and 0 < abs(origin - address) < size:
            raise UndefinedBehaviour("copies between overlapping places")
        item.budget -= size
        item.store(address, cells)

    return block


def _whole(descriptor: Datum) -> Datum:
    return join(descriptor, 32) if isinstance(descriptor, list | tuple) else descriptor


def _buffer(instruction: Instruction, inputs: Inputs) -> Meaning:
    """The scalar, raw and structured buffer loads and stores."""
    is_store, op = instruction.type is VOID, instruction.op
    memory = _Accessor(instruction, instruction.args[0].type if is_store else instruction.type, inputs)

    def buffer(item: Item, *operands: Datum) -> Datum:
        descriptor, *numbers, _policy = operands[is_store:]
        descriptor = _whole(descriptor)
        if not all(isinstance(number, int) for number in (descriptor, *numbers)):
            if not is_store:
                return memory.read(item, None)
            raise UndefinedBehaviour("stores through an unknown descriptor")
        index = numbers.pop(0) if "struct" in op else 0
        if max(index, *numbers) >> 31:
            raise UndefinedBehaviour("accesses a buffer out of bounds")
        size = memory.codec.size
        address = item.locate(buffer_address(descriptor, index, sum(numbers)), spaces.GLOBAL, size, min(size, 4))
        return memory.write(item, address, operands[0]) if is_store else memory.read(item, address)

    return buffer


def memory_meaning(instruction: Instruction, inputs: Inputs) -> Meaning | None:
    op = instruction.op
    if op in ("load", "store", "atomicrmw", "cmpxchg"):
        return _access(instruction, inputs)
    if op.removesuffix("_inline") in ("memcpy", "memmove", "memset"):
        return _block(instruction, inputs)
    if op.startswith("amdgcn_") and op.endswith(("_buffer_load", "_buffer_store")):
        return _buffer(instruction, inputs)
    if op != "alloca":
        return None
    size = instruction.function.module.layout.alloc_size(instruction.source_type)

    def allocate(item: Item, count: Scalar) -> Scalar:
        if not isinstance(count, int) or size * count >= places.CALLERS_OBJECTS:
            raise UndefinedBehaviour("overflows the stack")
        return item.allocate(size * count)

    return allocate
