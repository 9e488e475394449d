"""The value of each node of a symbolic graph: by the generic meanings, and by the emulator's for instructions."""

from collections.abc import Sequence
from typing import NamedTuple

import z3

from wavecc.check.proofs import integers
from wavecc.check.proofs.numbers import Flag, from_bits, merged, number
from wavecc.check.proofs.paths import Impossible
from wavecc.check.proofs.terms import (
    Formula,
    NoMeaning,
    Term,
    both,
    cache_formulas,
    choice,
    either,
    field,
    joined,
    resized,
)
from wavecc.check.proofs.wave import SymbolicWave
from wavecc.emulator.instruction import parse_instruction
from wavecc.emulator.scalar import decode_scalar
from wavecc.emulator.vector import decode_vector
from wavecc.emulator.wave import Mode
from wavecc.generic.meanings import MEANINGS, SHIFTS
from wavecc.graph.nodes import Node
from wavecc.isa.opcode import Opcode
from wavecc.isa.processors import Target
from wavecc.isa.registers import FIRST_VGPR, SCC, register_name
from wavecc.isa.table import opcodes
from wavecc.rule_proofs.back_end.graph import SymbolicGraph, SymbolicNode


class _Template(NamedTuple):
    """Results in terms of variables."""

    variables: list[Formula]
    results: list[Formula]

    def on(self, operands: Sequence[Formula]) -> list[Formula]:
        pairs = list(zip(self.variables, operands, strict=True))
        return [each if isinstance(each, bool) else z3.substitute(each, *pairs) for each in self.results]


def _variables(widths: Sequence[int]) -> list[Formula]:
    return [z3.BitVec(f"operand {index}", width) for index, width in enumerate(widths)]


@cache_formulas
def _generic(op: str, width: int, widths: tuple[int, ...]) -> _Template:
    """The value, and when any will do."""
    variables = _variables(widths)
    if op in ("bswap", "bitreverse"):  # Python does these with strings
        return _Template(variables, [integers.apply(op, frozenset(), width, [Term(*variables)]).bits, False])
    value, is_open = merged(MEANINGS[op], widths[0], *map(from_bits, variables))
    return _Template(variables, [z3.simplify(value.bits(width)), is_open])


@cache_formulas
def _instruction(opcode: Opcode, clamps: bool, target: Target, widths: tuple[int, ...]) -> _Template:
    """Each result and then SCC. The last variable is what else the registers hold. A mask is one lane's bit."""
    variables, wave = _variables([*widths, 64]), SymbolicWave(target, Mode())
    wave.exec = number((1 << wave.size) - 1)
    slots, junk = (*opcode.defs, *opcode.uses), variables[-1]
    sizes = [slot.size or target.mask_size for slot in slots]
    firsts = [4 * index + FIRST_VGPR * (slot.kind in ("v", "src")) for index, slot in enumerate(slots)]
    for first, size in zip(firsts[: len(opcode.defs)], sizes, strict=False):
        wave.set_scalar(first, size, from_bits(junk))
    places = [*zip(firsts, sizes, strict=True)][len(opcode.defs) :] + [(SCC, 1)] * ("scc" in opcode.reads)
    if len(places) != len(widths):
        raise NoMeaning(f"{opcode.generic} has operands that the prover does not follow")
    for (first, size), variable in zip(places, variables, strict=False):
        if variable.size() > 32 * size:
            raise Impossible  # the verifier of machine IR refuses it
        if variable.size() == 1:
            wave.set_scalar(first, size, Flag(variable == 1) if first == SCC else -Flag(variable == 1))
            wave.s[SCC] = Flag(variable == 1) if first == SCC else wave.s[SCC]
        else:
            wave.set_scalar(first, size, from_bits(z3.Concat(junk, variable)))
    text = f"{opcode.name} {', '.join(map(register_name, firsts, sizes))}{' clamp' * clamps}"
    decode = decode_scalar if opcode.encoding.startswith("sop") else decode_vector
    end = wave.after(decode(parse_instruction(text, target, int)))
    results = [
        Flag(end.lane.bit(end.scalar(first, size))).bits(1)
        if slot.kind == "mask"
        else end.scalar(first, size).bits(32 * size)
        for slot, first, size in zip(opcode.defs, firsts, sizes, strict=False)
    ]
    return _Template(variables, [z3.simplify(each) for each in (*results, end.s[SCC].bits(1))])


class Values:
    """`choices` are the unspecified bits of the pattern, which it may pick to suit the result."""

    def __init__(self, g: SymbolicGraph, matched: Sequence[SymbolicNode]) -> None:
        self._g, self._matched = g, set(matched)
        self._values: dict[Node, tuple[Formula, Formula]] = {}
        self._unknowns = 0
        self.choices: list[Formula] = []

    def _unknown(self, width: int) -> Formula:
        self._unknowns += 1
        return z3.BitVec(f"unknown {self._unknowns}", width)

    def __getitem__(self, node: Node) -> Formula:
        return self.with_poison(node)[0]

    def with_poison(self, node: Node) -> tuple[Formula, Formula]:
        """Only what the rule has matched can be poison. What it builds must be right for any unspecified result."""
        if node not in self._values:
            if not isinstance(node, SymbolicNode):
                self._values[node] = self._selected(node), False
            elif node.definition:
                value, is_open = self._apply(node, *node.definition)
                self._values[node] = choice(is_open, self._unknown(node.width), value), False
            elif node.is_constant:
                self._values[node] = number(node.bits).bits(node.width), False
            elif node.structure:
                value, is_open = self._apply(node, *node.structure, None)
                self._values[node] = value, either(is_open, self._poison_of_operands(*node.structure))
            else:
                self._values[node] = node.variable(), False
        return self._values[node]

    def _poison_of_operands(self, op: str, args: Sequence[Node]) -> Formula:
        poisons = [self.with_poison(arg)[1] for arg in args]
        return either(poisons[0], choice(self[args[0]] == 1, *poisons[1:])) if op == "select" else either(*poisons)

    def _apply(self, node: SymbolicNode, op: str, args: Sequence[Node], detail: object) -> tuple[Formula, Formula]:
        width = node.width
        if op == "result":
            return field(self._results(args[0])[detail], 0, width), False  # type: ignore[call-overload]
        operands = [self[arg] for arg in args]
        if op in ("undef", "widen"):
            unspecified = self._unknown(width - sum(each.size() for each in operands))
            self.choices += [unspecified] * (node in self._matched)
            return joined([*operands, unspecified]), False
        if op == "slice":
            wide = max(args[0].width, 32)
            beyond = z3.Concat(self._unknown(wide), operands[0])  # a register's bits above a narrow value
            return field(z3.LShR(beyond, resized(operands[1], beyond.size())), 0, width), False
        if op in ("concat", "sext", "frozen"):
            return resized(joined(operands), width, is_signed=True), False
        if op == "instruction":
            name, clamps = detail  # type: ignore[misc]
            target = next(each for each in self._g.processors.left if name in opcodes(each))  # type: ignore[has-type]
            return self._run(opcodes(target)[name], clamps, target, args)[0], False  # type: ignore[has-type]
        if op not in MEANINGS:
            raise NoMeaning(f"the operation {op} has no symbolic meaning")
        value, is_open = _generic(op, width, tuple(arg.width for arg in args)).on(operands)
        if op in SHIFTS and self._g.__dict__.get("is_legal") is False:  # as in the IR, until masks are dropped
            is_open = z3.UGE(operands[1], width)
        is_counted = node in self._matched and node.was_asked("flags") and "nonzero" in node.flags
        return value, either(is_open, is_counted and operands[0] == 0)

    def _selected(self, node: Node) -> Formula:
        if node.op == "scc":
            return self._results(node.args[0])[-1]
        result = self._results(node)[0]
        if result.size() < node.width:
            raise NoMeaning(f"{node.detail.opcode.generic} is taken to be wider than its result")
        return field(result, 0, node.width)

    def _results(self, node: Node) -> list[Formula]:
        modifiers = dict(node.detail.modifiers) if node.op == "machine" else {node.op: True}
        if other := modifiers.keys() - {"clamp"}:
            raise NoMeaning(f"{min(other)} has no symbolic meaning")
        return self._run(node.detail.opcode, "clamp" in modifiers, self._g.processors.left[0], node.args)

    def _run(self, opcode: Opcode, clamps: bool, target: Target, args: Sequence[Node]) -> list[Formula]:
        template = _instruction(opcode, clamps, target, tuple(arg.width for arg in args))
        return template.on([*(self[arg] for arg in args), self._unknown(64)])

    def what_is_known(self, node: SymbolicNode) -> Formula:
        """That the answers which the rule got about a node are true, unless it is poison."""
        claims = []
        if node.definition and node.structure:
            found = (
                number(node.bits).bits(node.width) if node.is_constant else self._apply(node, *node.structure, None)[0]
            )
            claims.append(self[node] == found)
        if node.was_asked("known"):
            zeros, ones = (number(each).bits(node.width) for each in node.known[1:])
            claims += [self[node] & zeros == 0, ~self[node] & ones == 0, not node.is_constant or zeros | ones == -1]
        if node.was_asked("sign_bits"):
            count = node.sign_bits
            top = from_bits(self[node]).signed(node.width) >> (node.width - count).within(0, node.width)
            claims += [((count >= 1) & (count <= node.width) & ((top == 0) | (top == -1))).truth]
        return both(*claims)
