"""Atomics that the processor has no instruction for, written in terms of those that it has."""

from collections.abc import Callable

from wavecc.abi.spaces import BUFFER_POINTER, FLAT, LOCAL, PRIVATE, REGION, space_of
from wavecc.errors import UnsupportedError
from wavecc.ir.constants import integer, is_zero, zero
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import I1, I32, IntType, PointerType, Type, struct_of
from wavecc.ir.values import Value
from wavecc.isa.processors import Target
from wavecc.isa.table import opcodes
from wavecc.prepare.editor import Editor

NATIVE = frozenset({"xchg", "add", "sub", "and", "or", "xor", "max", "min", "umax", "umin", "uinc_wrap", "udec_wrap"})
_OPERATIONS = {"max": "smax", "min": "smin", "fmax": "maxnum", "fmin": "minnum"}
_OPERATIONS |= {"fmaximum": "maximum", "fminimum": "minimum"}
_NEAR_MEMORY = frozenset({"amdgpu.no.remote.memory", "amdgpu.no.fine.grained.memory"})
Update = Callable[[Value], Value]


def expand_atomic(atomic: Instruction, target: Target) -> None:
    editor = _Atomic(atomic)
    space, width = space_of(editor.pointer), editor.layout.size_in_bits(editor.type)
    if space == PRIVATE:
        editor.replace(editor.unshared(editor.pointer))
    elif width > 64 or 8 * atomic.align < width:
        raise UnsupportedError(f"an atomic {editor.type} with alignment {atomic.align}")
    elif width < 32:
        editor.replace(editor.within_word())
    else:
        if space == FLAT and width == 64 and "noalias.addrspace" not in atomic.metadata:
            editor.avoid_scratch()
        if atomic.op == "atomicrmw" and not _has_instruction(atomic, target):
            editor.replace(editor.only_read() or editor.retrying(editor.pointer, editor.type, editor.updated))


def _has_instruction(atomic: Instruction, target: Target) -> bool:
    """Across PCIe only addition, exchange and compare-and-swap are atomic, and fine-grained memory may lie there."""
    space, table = space_of(atomic.args[0]), opcodes(target)
    stays_near = target.has("agent-scope-fine-grained-remote-memory-atomics") and bool(
        atomic.syncscope.strip('"').removesuffix("one-as")
    )
    if atomic.operation != "fadd":
        is_near = space in (LOCAL, REGION) or stays_near or not _NEAR_MEMORY.isdisjoint(atomic.metadata)
        return atomic.operation in ("add", "xchg") or (is_near and atomic.operation in NATIVE)
    suffix = {"float": "f32", "double": "f64"}.get(str(atomic.type))
    if space in (LOCAL, REGION):
        return f"ds_add_{suffix}" in table
    keeps_denormals = suffix == "f64" or target.has("memory-atomic-fadd-f32-denormal-support")
    return (
        f"{ {FLAT: 'flat', BUFFER_POINTER: 'buffer'}.get(space, 'global') }_atomic_add_{suffix}" in table
        and (stays_near or "amdgpu.no.fine.grained.memory" in atomic.metadata)
        and (keeps_denormals or "amdgpu.ignore.denormal.mode" in atomic.metadata)
    )


class _Atomic(Editor):
    def __init__(self, atomic: Instruction) -> None:
        super().__init__(atomic)
        self.pointer = atomic.args[0]
        self.type = atomic.args[1].type

    def updated(self, old: Value) -> Value:
        """What memory holds afterwards."""
        atomic = self.instruction
        value = atomic.args[-1]
        match atomic.operation:
            case "":
                return self.select(self.compare("icmp_eq", old, atomic.args[1]), value, old)
            case "xchg":
                return value
            case "nand":
                return self.with_number("xor", self.binary("and", old, value), -1)
            case "uinc_wrap":
                return self.select(
                    self.compare("icmp_uge", old, value), zero(old.type), self.with_number("add", old, 1)
                )
            case "udec_wrap":
                less = self.with_number("add", old, -1)
                return self.select(self.compare("icmp_uge", less, value), value, less)
            case "usub_cond":
                return self.select(self.compare("icmp_uge", old, value), self.binary("sub", old, value), old)
        return self.binary(_OPERATIONS.get(atomic.operation, atomic.operation), old, value)

    def _result(self, old: Value) -> Value:
        return old if self.instruction.op == "atomicrmw" else self.swap_result(old)

    def unshared(self, pointer: Value) -> Value:
        """No other thread can see private memory."""
        old = self.load(self.type, pointer, self.instruction.align)
        self.store(self.updated(old), pointer, self.instruction.align)
        return self._result(old)

    def only_read(self) -> Value | None:
        """An atomic load, if the operation changes nothing and releases nothing."""
        atomic = self.instruction
        is_identity = atomic.operation in ("or", "xor", "sub", "umax") and is_zero(atomic.args[1])
        if not is_identity or atomic.ordering not in ("monotonic", "acquire") or "volatile" in atomic.flags:
            return None
        load = self.load(self.type, self.pointer, atomic.align)
        load.ordering, load.syncscope = atomic.ordering, atomic.syncscope
        return load

    def avoid_scratch(self) -> None:
        """A 64-bit flat atomic does nothing if its address turns out to be private, so that case takes a branch."""
        atomic = self.instruction
        assert atomic.next is not None
        joiner = Editor(atomic.next)
        done = joiner.split("atomic.done")
        joiner.jump(done)
        joiner.move_to(done)
        shared = self.split("atomic.shared")
        private = self.new_block("atomic.private")
        self.branch(self.emit("amdgcn_is_private", I1, self.pointer), private, shared)
        self.move_to(private)
        unshared = self.unshared(self.emit("addrspacecast", PointerType(PRIVATE), self.pointer))
        self.jump(done)
        result = joiner.phi(atomic.type)
        atomic.replace_all_uses(result)
        result.set_incoming([(unshared, private), (atomic, shared)])
        self.move_to(shared)

    def within_word(self) -> Value:
        """Updates the aligned 32 bits that hold a narrower value."""
        narrow = IntType(self.layout.size_in_bits(self.type))
        pointer = self.pointer
        shift: Value = zero(I32)
        if self.instruction.align < 4:
            address = self.reinterpret(pointer, IntType(self.layout.size_in_bits(pointer.type)))
            pointer = self.reinterpret(self.with_number("and", address, -4), pointer.type)
            shift = self.with_number("shl", self.with_number("and", self.resize(address, I32), 3), 3)
        others = self.with_number("xor", self.binary("shl", integer(I32, narrow.mask), shift), -1)

        def field(word: Value) -> Value:
            return self.reinterpret(self.resize(self.binary("lshr", word, shift), narrow), self.type)

        def update(word: Value) -> Value:
            new = self.resize(self.reinterpret(self.updated(field(word)), narrow), I32)
            return self.binary("or", self.binary("and", word, others), self.binary("shl", new, shift))

        return self._result(field(self.retrying(pointer, I32, update)))

    def retrying(self, pointer: Value, type: Type, update: Update) -> Value:
        """Repeats a compare-and-swap until no other thread gets in between. Returns the value that it replaced."""
        atomic, bits = self.instruction, IntType(self.layout.size_in_bits(type))
        done = self.split("atomic.end")
        before, body = self.block, self.new_block("atomic.start")
        guess = self.load(bits, pointer, bits.width // 8)
        self.jump(body)
        self.move_to(body)
        expected = self.phi(bits, [(guess, before)])
        new = self.reinterpret(update(self.reinterpret(expected, type)), bits)
        swap = self.emit("cmpxchg", struct_of(bits, I1), pointer, expected, new, flags=atomic.flags)
        swap.align, swap.ordering, swap.syncscope = bits.width // 8, atomic.ordering, atomic.syncscope
        found = self.member(swap, 0)
        expected.add_incoming(found, body)
        self.branch(self.compare("icmp_eq", found, expected), done, body)
        self.move_to(done)
        return self.reinterpret(found, type)
