"""Accesses through a buffer fat pointer, a descriptor above a 32-bit offset, as the buffer intrinsics."""

from collections.abc import Iterator

from wavecc.abi.spaces import BUFFER_POINTER, BUFFER_RESOURCE, space_of
from wavecc.errors import UnsupportedError
from wavecc.ir.constants import Poison, integer, zero
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.ir.types import I32, VOID, ArrayType, IntType, PointerType, StructType, Type, element_count, element_type
from wavecc.ir.values import Value
from wavecc.isa.processors import Target
from wavecc.prepare.editor import Editor

_RESOURCE = PointerType(BUFFER_RESOURCE)
_ATOMICS = {"xchg": "swap", "min": "smin", "max": "smax", "uinc_wrap": "inc", "udec_wrap": "dec", "": "cmpswap"}
_VOLATILE, _SYSTEM_SCOPE = 1 << 31, 24  # in the intrinsics' policy


def expand_buffer_accesses(function: Function, target: Target) -> None:
    descriptors: dict[Value, Value] = {}
    for each in function.instructions():
        if each.op in ("load", "store", "atomicrmw", "cmpxchg"):
            pointer = each.args[each.op == "store"]
            if space_of(pointer) == BUFFER_POINTER:
                _Access(each, _descriptor(pointer, each, descriptors), target).expand()


def _descriptor(pointer: Value, user: Instruction, known: dict[Value, Value]) -> Value:
    """Traced apart from the offset, as it is often uniform where the offset is not."""
    while pointer.op == "getelementptr" and pointer.args[0].type is pointer.type:
        pointer = pointer.args[0]
    if pointer.op == "addrspacecast" and pointer.args[0].type is _RESOURCE:
        return pointer.args[0]
    if pointer in known:
        return known[pointer]
    if isinstance(pointer, Instruction) and pointer.op == "phi":
        known[pointer] = phi = Editor(pointer).phi(_RESOURCE)
        pairs = zip(pointer.args, pointer.targets, strict=True)
        phi.set_incoming((_descriptor(value, source.terminator, known), source) for value, source in pairs)
        return phi
    editor = Editor(user)
    bits = editor.with_number("lshr", editor.reinterpret(pointer, IntType(160)), 32)
    return editor.reinterpret(editor.resize(bits, IntType(128)), _RESOURCE)


class _Access(Editor):
    def __init__(self, access: Instruction, descriptor: Value, target: Target) -> None:
        super().__init__(access)
        self.descriptor = descriptor
        self.start = self.emit("ptrtoint", I32, access.args[access.op == "store"])
        is_lenient = target.has("unaligned-buffer-access") and target.has("unaligned-access-mode")
        self.largest = 1 << 30 if is_lenient or access.align >= 4 else access.align  # bytes in one call

    def expand(self) -> None:
        access = self.instruction
        self._fence("release")
        if access.op == "store":
            self._store(access.args[0], 0)
        result = self._load(access.type, 0) if access.op == "load" else None if access.op == "store" else self._atomic()
        self._fence("acquire")
        self.replace(result)

    def _fence(self, ordering: str) -> None:
        if not {ordering, "acq_rel", "seq_cst"}.isdisjoint(self.instruction.ordering.split()):
            fence = self.emit("fence", VOID)
            fence.ordering, fence.syncscope = ordering, self.instruction.syncscope

    def _call(self, name: str, type: Type, offset: int, *data: Value) -> Value:
        """An atomic load or store goes past every cache, which is enough for any scope."""
        access = self.instruction
        policy = _VOLATILE * ("volatile" in access.flags or bool(access.ordering))
        policy = _SYSTEM_SCOPE if name.startswith("atomic") else policy
        address = self.descriptor, self.with_number("add", self.start, offset), zero(I32)
        return self.emit(f"amdgcn_raw_ptr_buffer_{name}", type, *data, *address, integer(I32, policy))

    def _members(self, type: Type, offset: int) -> Iterator[tuple[int, Type, int]]:
        for index in range(element_count(type)):
            yield index, element_type(type, index), offset + self.layout.offset_of(type, index)

    def _pieces(self, size: int) -> Iterator[tuple[int, IntType]]:
        return ((at, IntType(8 * min(self.largest, size - at))) for at in range(0, size, self.largest))

    def _load(self, type: Type, offset: int) -> Value:
        if isinstance(type, StructType | ArrayType):
            whole: Value = Poison(type)
            for index, member, at in self._members(type, offset):
                whole = self.with_member(whole, index, self._load(member, at))
            return whole
        stored = IntType(8 * self.layout.store_size(type))
        bits: Value = zero(stored)
        for at, piece in self._pieces(stored.width // 8):
            loaded = self.resize(self._call("load", piece, offset + at), stored)
            bits = self.binary("or", bits, self.with_number("shl", loaded, 8 * at))
        return self.reinterpret(self.resize(bits, IntType(self.layout.size_in_bits(type))), type)

    def _store(self, value: Value, offset: int) -> None:
        if isinstance(value.type, StructType | ArrayType):
            for index, _, at in self._members(value.type, offset):
                self._store(self.member(value, index), at)
            return
        size = self.layout.store_size(value.type)
        bits = self.resize(self.reinterpret(value, IntType(self.layout.size_in_bits(value.type))), IntType(8 * size))
        for at, piece in self._pieces(size):
            self._call("store", VOID, offset + at, self.resize(self.with_number("lshr", bits, 8 * at), piece))

    def _atomic(self) -> Value:
        atomic = self.instruction
        _, *values = atomic.args
        if self.layout.size_in_bits(values[0].type) not in (32, 64):
            raise UnsupportedError(f"an atomic {values[0].type} in a buffer")
        name = _ATOMICS.get(atomic.operation, atomic.operation)
        old = self._call(f"atomic_{name}", values[0].type, 0, *values[::-1])
        return old if atomic.op == "atomicrmw" else self.swap_result(old)
