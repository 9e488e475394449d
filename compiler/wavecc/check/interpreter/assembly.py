"""Inline assembly whose instructions only compute with registers."""

import re
from itertools import count

from wavecc.check.interpreter.encoding import filled
from wavecc.check.interpreter.integers import Meaning
from wavecc.check.interpreter.machine_code import Place, Snippet, register_count
from wavecc.check.interpreter.values import POISON, Datum
from wavecc.check.interpreter.world import Item
from wavecc.emulator.wave import Mode
from wavecc.errors import UnsupportedError
from wavecc.ir.constants import Const, InlineAsm
from wavecc.ir.instructions import Instruction
from wavecc.ir.types import I1, VOID, StructType, Type
from wavecc.isa.processors import Target
from wavecc.isa.registers import EXEC, FIRST_AGPR, FIRST_VGPR, parse_register, register_name

PLACEHOLDER = re.compile(r"\$(?:(\d+)|\{(\d+)\})")
_NOT_COMPUTING = frozenset({"side_effect", "branch", "call", "one_lane", "permutes", "indexed", "mfma", "wmma"})


def _places(call: Instruction, constraints: list[str], types: list[Type], target: Target) -> list[Place | None]:
    """None for an immediate."""
    free = {"s": count(48, 4), "v": count(FIRST_VGPR + 128, 4), "a": count(FIRST_AGPR + 128, 4)}
    places: list[Place | None] = []
    for constraint, type in zip(constraints, types, strict=True):
        kind = re.sub("^r$", "s", constraint.lstrip("=&"))
        size = target.mask_size if type is I1 else register_count(type, call.function.module.layout)
        if kind in free and size <= 4:
            places.append((next(free[kind]), size))
        elif kind.isdigit() or kind in ("i", "n"):
            places.append(places[int(kind)] if kind.isdigit() else None)
        elif (named := parse_register(kind.strip("{}"))) and named[1] == size:
            places.append(named)
        else:
            raise UnsupportedError(f"the interpreter does not know the constraint '{constraint}' on {type}")
    return places


def _check_instructions(snippet: Snippet, may_write: set[int]) -> None:
    for index in range(len(snippet.machine.program.lines)):
        for each in snippet.machine.instructions(index):
            is_idle = each.name.endswith("_nop") or "wait" in each.opcode.traits
            computes = each.opcode.unit in ("salu", "valu") and each.opcode.traits.isdisjoint(_NOT_COMPUTING)
            if not is_idle and (
                not computes or EXEC in each.reads | each.writes or "_dpp" in each.text or "mbcnt" in each.name
            ):
                raise UnsupportedError(f"the interpreter does not run '{each.text}' in inline assembly")
            if not each.writes <= may_write:
                raise UnsupportedError(f"'{each.text}' in inline assembly writes a register that it does not declare")


def instructions_meaning(call: Instruction, target: Target, mode: Mode) -> Meaning:
    assert isinstance(call.callee, InlineAsm)
    results = list(call.type.fields) if isinstance(call.type, StructType) else [call.type] * (call.type is not VOID)
    listed = call.callee.constraints.split(",")
    constraints = [each for each in listed if each and each[0] != "~"]
    if len(constraints) != len(results) + len(call.args):
        raise UnsupportedError("the interpreter does not know inline assembly with operands in memory")
    places = _places(call, constraints, [*results, *(arg.type for arg in call.args)], target)
    outputs, inputs = list(filter(None, places[: len(results)])), places[len(results) :]

    def spelled(placeholder: re.Match[str]) -> str:
        number = int(placeholder[1] or placeholder[2])
        if number < len(places) and (place := places[number]):
            return register_name(*place)
        if number < len(places) and isinstance(constant := call.args[number - len(results)], Const):
            return str(constant.signed)
        raise UnsupportedError(f"the interpreter cannot fill in {placeholder[0]} in inline assembly")

    snippet = Snippet(PLACEHOLDER.sub(spelled, call.callee.template), target, mode, call.function.module.layout)
    clobbers = filter(None, (parse_register(each[2:-1]) for each in listed if each.startswith("~")))
    _check_instructions(snippet, {first + n for first, size in (*outputs, *clobbers) for n in range(size)})

    def run(item: Item, values: tuple[Datum, ...], seed: int) -> list[Datum]:
        wave = snippet.start([item.lane], seed)
        given = zip(inputs, call.args, values, strict=True)
        if not all(snippet.put(wave, item.lane, place, arg.type, value) for place, arg, value in given if place):
            return [filled(type, POISON) for type in results]
        snippet.run(wave)
        return [snippet.get(wave, item.lane, place, type) for place, type in zip(outputs, results, strict=True)]

    def meaning(item: Item, *values: Datum) -> Datum:
        # What depends on a register that nothing has set differs between the two runs.
        pairs = zip(run(item, values, 0), run(item, values, 1), results, strict=True)
        found = [first if first == second else filled(type, POISON) for first, second, type in pairs]
        return found if isinstance(call.type, StructType) else next(iter(found), None)

    return meaning
