"""The instructions that access memory. Each meaning takes the work-item, then the operands' values."""

import re
from collections.abc import Callable, Hashable, Sequence
from functools import partial

from wavecc.abi import spaces
from wavecc.check import places
from wavecc.check.interpreter.encoding import Codec, is_known
from wavecc.check.interpreter.float_results import RULES
from wavecc.check.interpreter.floats import FloatOperation
from wavecc.check.interpreter.inputs import Inputs
from wavecc.check.interpreter.integers import Meaning, integer_meaning
from wavecc.check.interpreter.promises import promise_of
from wavecc.check.interpreter.pure import address_space, high_address_bits
from wavecc.check.interpreter.values import POISON, Datum, Scalar, UndefinedBehaviour
from wavecc.check.interpreter.world import EXCLUSIVE, HIDDEN, LDS_VARIABLES, Access, Cell, Item
from wavecc.emulator.addressing import buffer_address, is_in_buffer
from wavecc.emulator.memory import SHARED_APERTURE, VOID, synchronizer_address
from wavecc.errors import UnsupportedError
from wavecc.ir.attributes import NO_ATTRIBUTES
from wavecc.ir.constants import Constant
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import I32, FloatType, IntType, Type, VectorType
from wavecc.ir.values import NO_FLAGS

BLOCK_OPERATIONS = frozenset({"memcpy", "memmove", "memset", "memcpy_inline", "memset_inline"})
_ATOMIC_INTRINSIC = re.compile(r"amdgcn_(?:flat_|global_)?atomic_(fmin|fmax|csub|cond_sub_u32)(?:_num)?")
# atomicrmw's name for what an intrinsic does.
ATOMIC_NAMES = {"swap": "xchg", "cmpswap": "cmpxchg", "smin": "min", "smax": "max", "inc": "uinc_wrap"}
ATOMIC_NAMES |= {"dec": "udec_wrap", "cond_sub_u32": "usub_cond", "csub": "usub_sat", "sub_clamp_u32": "usub_sat"}
ATOMIC_NAMES |= dict.fromkeys(("add_flt", "pk_add_f16", "pk_add_bf16"), "fadd") | {"min_flt": "fmin", "max_flt": "fmax"}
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


class Accessor:
    """Reads and writes one type for one instruction."""

    def __init__(self, instruction: Instruction, type: Type, inputs: Inputs) -> None:
        module = instruction.function.module
        self.instruction = instruction
        self.codec = Codec(type, module.layout)
        self._promise = promise_of(type, NO_ATTRIBUTES, instruction.metadata, module)
        self._inputs = inputs
        self._is_volatile = "volatile" in instruction.flags and instruction.op in ("load", "store")
        self._stores_constant = bool(instruction.args) and isinstance(instruction.args[0], Constant)

    def _fresh(self, item: Item, address: int) -> Sequence[Cell]:
        if isinstance(self.codec.type.scalar, FloatType):
            item.world.floats.append(range(address, address + self.codec.size))
        return self.codec.encode(self._inputs.draw_for(self.instruction, self.codec.type, self._promise), as_input=True)

    def read(self, item: Item, address: int | None, may_race: bool = True) -> Datum:
        value = self.codec.decode(
            item.load(address, self.codec.size, partial(self._fresh, item, address or 0), may_race)
        )
        item.loaded.append(value)
        if self._is_volatile and address and VOID != address < HIDDEN:
            item.must_read.update(address + offset for offset in self.codec.offsets())
        item.accesses.append(Access(self.instruction, address, self.codec.size))
        return self._promise.apply(value) if self._promise else value

    def write(self, item: Item, address: int | None, value: Datum, use: Hashable = None) -> None:
        access, cells = Access(self.instruction, address, self.codec.size), self.codec.encode(value)
        item.store(address, cells, use)
        if use is None:
            item.accesses.append(access)
            if address is None or self._is_volatile:
                item.passing.append((access, cells))
            elif address >= LDS_VARIABLES or address >> 32 == SHARED_APERTURE >> 32:
                item.in_lds[address] = access
        if address is not None and (address >= HIDDEN or self._stores_constant or is_known(value)):
            item.shown.add(self.instruction)

    def modify(self, name: str, item: Item, address: int | None, *operands: Datum, update: Meaning) -> Datum:
        """An atomic operation. Gives the old value."""
        use = self._sharing(name, item)
        old = self.read(item, address, may_race=False)
        self.write(item, address, update(old, *operands), use)
        return old

    def _sharing(self, name: str, item: Item) -> Hashable:
        """Work-items may share a place if the order of their updates cannot be seen, or is that of a wave's lanes."""
        if name in _COMMUTING and not self.instruction.uses:
            return name
        is_float = isinstance(self.codec.type.scalar, FloatType)
        return EXCLUSIVE if is_float else (self.instruction, item.index // item.world.wave_size, item.time)


def atomic_update(name: str, type: Type) -> Meaning:
    """The new value from the old one and the operands, for an operation as atomicrmw names it, or cmpxchg."""
    scalar = type.scalar
    if name == "xchg":
        return lambda old, value: value
    if name == "cmpxchg":
        return lambda old, expected, new: {0: old, 1: new}.get(_equal(old, expected), POISON)
    if isinstance(scalar, FloatType):
        # Memory flushes denormals by rules of its own.
        rule = partial(RULES[_FLOAT_UPDATES.get(name, name)], scalar)
        update = FloatOperation(rule, [scalar] * 2, scalar, flushed=frozenset([scalar]))
        return (lambda *vectors: list(map(update, *vectors))) if isinstance(type, VectorType) else update
    assert isinstance(scalar, IntType)
    if other := _OTHER_UPDATES.get(name):
        return lambda a, b: other(a, b) & scalar.mask if isinstance(a, int) and isinstance(b, int) else POISON
    meaning = integer_meaning(_INTEGER_UPDATES.get(name, name), NO_FLAGS, scalar.width, scalar.width)
    if meaning is None:
        raise UnsupportedError(f"the interpreter does not know the atomic operation {name}")
    return meaning


def _equal(a: Scalar, b: Scalar) -> Datum:
    return int(a == b) if isinstance(a, int) and isinstance(b, int) else POISON


def _locator(instruction: Instruction, position: int) -> Callable[[Item, Scalar, int, int], int | None]:
    """From a pointer operand's value, a size and an alignment, to an address."""
    space = address_space(instruction.args[position].type)
    if spaces.BUFFER_POINTER < space <= spaces.LAST_DEFINED:
        raise UnsupportedError(f"the interpreter does not model address space {space}")
    high = high_address_bits(instruction) if space == spaces.CONSTANT_32BIT else 0

    def locate(item: Item, pointer: Scalar, size: int, alignment: int) -> int | None:
        if space == spaces.CONSTANT_32BIT and isinstance(pointer, int):
            if pointer >> 31:  # a compiler may add an offset after it has extended the pointer
                raise UndefinedBehaviour("accesses memory out of bounds")
            pointer |= high
        if space == spaces.BUFFER_POINTER and isinstance(pointer, int):
            descriptor, offset = divmod(pointer, 1 << 32)
            if offset >> 31 or descriptor >> 63 & 1 or not is_in_buffer(descriptor, None, offset + size):
                raise UndefinedBehaviour("accesses memory out of bounds")
            pointer = buffer_address(descriptor, 0, offset)
        return item.locate(pointer, space, size, alignment)

    return locate


def _access(instruction: Instruction, inputs: Inputs) -> Meaning:
    op, args = instruction.op, instruction.args
    type = args[0].type if op == "store" else args[1].type if args[1:] else instruction.type
    memory, locate = Accessor(instruction, type, inputs), _locator(instruction, op == "store")
    place = memory.codec.size, instruction.align or memory.codec.size
    if op == "load":
        may_race = address_space(args[0].type) not in spaces.READ_ONLY
        return lambda item, pointer: memory.read(item, locate(item, pointer, *place), may_race)
    if op == "store":
        return lambda item, value, pointer: memory.write(item, locate(item, pointer, *place), value)
    name = instruction.operation or (
        ATOMIC_NAMES.get(found[1], found[1]) if (found := _ATOMIC_INTRINSIC.fullmatch(op)) else op
    )
    update = atomic_update(name, type)

    def modify(item: Item, pointer: Scalar, *operands: Datum) -> Datum:
        old = memory.modify(name, item, locate(item, pointer, *place), *operands, update=update)
        return (old, _equal(old, operands[0])) if op == "cmpxchg" else old

    return modify


def _block(instruction: Instruction, inputs: Inputs) -> Meaning:
    """memcpy, memmove and memset."""
    is_set = instruction.op.startswith("memset")
    alignments = [int(attributes.get("align", "1")) for attributes in instruction.arg_attributes] or [1, 1]
    byte = Codec(IntType(8), instruction.function.module.layout)
    locate_destination, locate_source = _locator(instruction, 0), _locator(instruction, not is_set)

    def block(item: Item, destination: Scalar, source: Scalar, size: Scalar, _volatile: Scalar) -> None:
        if not isinstance(size, int) or size > _LONGEST_COPY:
            raise UndefinedBehaviour("copies an unknown or huge number of bytes")
        if is_set:
            cells = list(byte.encode(source)) * size
        else:
            origin = locate_source(item, source, size, alignments[1])
            cells = item.load(origin, size, lambda: inputs.random.randbytes(size))
        address = locate_destination(item, destination, size, alignments[0])
        if instruction.op.startswith("memcpy") and origin and address and 0 < abs(origin - address) < size:
            raise UndefinedBehaviour("copies between overlapping places")
        item.budget -= size
        item.store(address, cells)
        item.accesses += [Access(instruction, address, size), Access(instruction, address if is_set else origin, size)]
        if address is not None and (address >= HIDDEN or not size or any(type(cell) is int for cell in cells)):
            item.shown.add(instruction)

    return block


def _counter(instruction: Instruction, inputs: Inputs) -> Meaning:
    """ds.append and ds.consume, for a work-item that is alone in its wave."""
    memory, locate = Accessor(instruction, I32, inputs), _locator(instruction, 0)
    update = atomic_update("add" if "append" in instruction.op else "sub", I32)
    return lambda item, pointer, _: memory.modify("", item, locate(item, pointer, 4, 4), 1, update=update)


def _synchronization(instruction: Instruction, inputs: Inputs) -> Meaning:
    memory, name = Accessor(instruction, I32, inputs), instruction.op.removeprefix("amdgcn_")

    def signal(item: Item, *operands: Scalar) -> None:
        value, resource = (0, *operands)[-2:]
        if not isinstance(resource, int):
            raise UndefinedBehaviour("accesses memory at an unknown address")
        memory.write(item, synchronizer_address(name, resource), value)

    return signal


def memory_meaning(instruction: Instruction, inputs: Inputs) -> Meaning | None:
    op = instruction.op
    if op in ("load", "store", "atomicrmw", "cmpxchg") or _ATOMIC_INTRINSIC.fullmatch(op):
        return _access(instruction, inputs)
    if op in BLOCK_OPERATIONS:
        return _block(instruction, inputs)
    if op in ("amdgcn_ds_append", "amdgcn_ds_consume"):
        return _counter(instruction, inputs)
    if op.startswith("amdgcn_ds_gws"):
        return _synchronization(instruction, inputs)
    if op == "fence":
        return lambda item: item.accesses.append(Access(instruction))
    if op != "alloca":
        return None
    size = instruction.function.module.layout.alloc_size(instruction.source_type)

    def allocate(item: Item, count: Scalar) -> Scalar:
        if not isinstance(count, int) or size * count >= places.CALLERS_OBJECTS:
            raise UndefinedBehaviour("overflows the stack")
        return item.allocate(size * count)

    return allocate
