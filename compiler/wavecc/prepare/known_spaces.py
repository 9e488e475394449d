"""A flat access whose pointer was cast from LDS or from private memory goes straight to that memory."""

from wavecc.abi.spaces import LOCAL, PRIVATE, space_of
from wavecc.ir.builder import Builder
from wavecc.ir.instructions import Instruction
from wavecc.ir.module import Function
from wavecc.ir.types import PTR
from wavecc.ir.values import Value


def use_known_spaces(function: Function) -> None:
    for cast in function.instructions():
        if cast.op == "addrspacecast" and cast.type is PTR and space_of(cast.args[0]) in (LOCAL, PRIVATE):
            _narrow(cast, cast.args[0])


def _narrow(cast: Instruction, source: Value) -> None:
    pairs = [(cast, source)]  # each flat pointer, and the same in its own space
    for flat, own in pairs:
        for user, position in list(flat.uses):
            if user.op in ("load", "store") and position == (user.op == "store"):
                user.set_arg(position, own)
            elif user.op == "getelementptr" and user.type is PTR and user.block:
                moved = Builder(user.block, user).emit(user.op, own.type, own, *user.args[1:], flags=user.flags)
                moved.source_type = user.source_type
                pairs.append((user, moved))
    for pointer in (each for pair in reversed(pairs) for each in pair if each is not source):
        if isinstance(pointer, Instruction) and not pointer.uses:
            pointer.erase()
