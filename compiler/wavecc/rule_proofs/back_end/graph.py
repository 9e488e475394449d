"""A graph on which a rule's own code runs for every input at once.

Nothing about a node is settled until the rule asks. Each question then forks the run: whether an operand is a constant,
what operation makes it, how many uses it has, what the processor can do. Known bits and constants are z3 variables.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from types import SimpleNamespace
from typing import Any, TypeVar

import z3

from wavecc.analysis.domains.known_bits import KnownBits
from wavecc.check.proofs.numbers import Number, from_bits, number
from wavecc.check.proofs.paths import Impossible, current_path
from wavecc.check.proofs.terms import Formula, NoMeaning
from wavecc.generic.meanings import MEANINGS, SHIFTS
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import DIVERGENT, PURE, SCALAR, Node
from wavecc.ir.values import NO_FLAGS
from wavecc.isa.processors import Target, make_target
from wavecc.isa.table import opcodes
from wavecc.lower.rulebook import rulebook

T = TypeVar("T")
PROCESSORS = ("gfx906", "tahiti", "fiji", "gfx942", "gfx1030", "gfx1100", "gfx1200")
DEEPEST_OPERAND = 1  # how far below its pattern a rule can find an operation

_UNARY = ("abs", "ctpop", "ctlz", "cttz", "bswap", "bitreverse", "first_high_bit", "first_low_bit", "frozen")
_TERNARY = ("fshl", "fshr", "ubfe", "sbfe", "bfi")
_ONE_REGISTER = ("addc", "subb", "ubfe", "sbfe", "bfi", "pack", "first_", "pk_", "umulh", "smulh", "umul24", "smul24")
_EXPANDED = (*MEANINGS, "slice", "sext", "concat", "widen", "undef")


class Unsettled(Exception):
    """The answer depends on something that this run has not settled."""


@cache
def _targets() -> list[Target]:
    return [make_target("amdgcn--", cpu) for cpu in PROCESSORS]


def operand_widths(op: str, width: int, widths: Sequence[int]) -> list[tuple[int, ...]]:
    """The ways to give operands to an operation whose result has this width. Free ones are taken from `widths`."""
    if op == "undef":
        return [()]
    info = rulebook().ops[op]
    if (
        info.width not in (None, width)
        or (op.startswith(_ONE_REGISTER) and width != 32)
        or (op == "bswap" and width % 16)
    ):
        return []
    if len(info.operand_widths) == 3:
        return [tuple(each or width for each in info.operand_widths)]
    narrower, wider = [each for each in widths if each < width], [each for each in widths if each > width]
    special: dict[str, list[tuple[int, ...]]] = {
        **dict.fromkeys(SHIFTS, [(width, 32)]),  # noqa: RUF024
        "select": [(1, width, width)],
        "slice": [(each, 32) for each in wider],
        "sext": [(each,) for each in narrower],
        "concat": [(each, width - each) for each in narrower],
        "widen": [(16,)],
        "read_indexed": [(96, 32)],
        "write_indexed": [(width, 32, 32)] * (width > 32 and width % 32 == 0),
    }
    if op in special:
        return special[op]
    if op not in MEANINGS and op not in _UNARY:
        raise NoMeaning(f"the operation {op} has no symbolic meaning")
    if info.width == 1:
        return [(each, each) for each in widths]
    return [(width,) * (1 if op in _UNARY else 3 if op in _TERNARY else 2)]


class _OpenOp:
    """The `op` of a node that may still be anything."""

    def __init__(self, node: SymbolicNode) -> None:
        self._node = node

    def __eq__(self, name: object) -> bool:
        return self._node.is_made_by(lambda op: op == name)

    def startswith(self, prefix: str | tuple[str, ...]) -> bool:
        return self._node.is_made_by(lambda op: op.startswith(prefix))

    def endswith(self, suffix: str) -> bool:
        return self._node.is_made_by(lambda op: op.endswith(suffix))

    def __str__(self) -> str:
        return str(self._node.op) if self._node.is_made_by(lambda op: True) else "operand"

    def __hash__(self) -> int:
        return hash(str(self))

    def __getitem__(self, index: Any) -> str:
        return str(self)[index]

    def __getattr__(self, name: str) -> Any:
        return getattr(str(self), name)


class SymbolicNode(Node):
    """A node that the rule has built has a `definition`, though the graph may have rewritten it to anything."""

    def __init__(self, g: SymbolicGraph, width: int, depth: int = 0) -> None:
        self.g, self.width, self.mask, self.depth = g, width, (1 << width) - 1, depth
        self.effect, self.detail, self.chain = PURE, None, None
        self.name = f"n{len(g.all_nodes)}"
        self.definition: tuple[str, tuple[Node, ...], Any] | None = None
        self.structure: tuple[str, tuple[Node, ...]] | None = None
        self.parent: SymbolicNode | None = None
        self._excluded: set[str] = set()
        g.all_nodes.append(self)

    def variable(self, part: str = "", width: int = 0) -> Formula:
        return z3.BitVec(f"{self.name}{part} i{width or self.width}", width or self.width)

    def is_made_by(self, wanted: Callable[[str], bool]) -> bool:
        if self.structure is None and wanted("const") and self.bits is not None:
            return True
        if self.structure is not None:
            return wanted(self.structure[0])
        names = (
            [op for op in _EXPANDED if wanted(op) and op not in self._excluded] if self.depth <= DEEPEST_OPERAND else []
        )
        shapes = [(op, shape) for op in names for shape in operand_widths(op, self.width, self.g.widths)]
        if found := self.g.choose([None, *shapes]):
            self.become(found[0], [SymbolicNode(self.g, each, self.depth + 1) for each in found[1]])
            self.g.check_found(self)
        self._excluded.update(names)
        return found is not None

    def become(self, op: str, args: Sequence[SymbolicNode]) -> None:
        self.structure = op, tuple(args)
        for arg in args:
            arg.parent = self
        if op == "slice":
            offset = args[1].as_constant()
            current_path().conditions.append((offset + self.width <= args[0].width).truth)

    def as_constant(self, value: Any = None) -> Number:
        if self.structure is None:
            self.structure = "const", ()
            self.bits = from_bits(self.variable()) if value is None else number(value)
        if self.structure[0] != "const":
            raise Impossible
        return number(self.bits)

    @property
    def op(self) -> Any:  # type: ignore[override]
        return self.structure[0] if self.structure else _OpenOp(self)

    @property
    def args(self) -> tuple[Node, ...]:  # type: ignore[override]
        self.is_made_by(lambda op: True)
        return self.structure[1] if self.structure else ()

    @cached_property
    def bits(self) -> Any:  # type: ignore[override]
        return self.as_constant() if self.structure is None and self.g.choose([False, True]) else None

    @cached_property
    def flags(self) -> frozenset[str]:  # type: ignore[override]
        is_count = self.structure and self.structure[0] in ("ctlz", "cttz")
        return self.g.choose([NO_FLAGS, frozenset({"nonzero"})]) if is_count else NO_FLAGS

    @cached_property
    def uses(self) -> int:  # type: ignore[override]
        return self.g.choose([1, 2])

    @cached_property
    def bank(self) -> int:  # type: ignore[override]
        is_scalar = self.is_constant or (self.parent is not None and self.parent.bank == SCALAR)
        return SCALAR if is_scalar else self.g.choose([DIVERGENT, SCALAR])

    @property
    def is_constant(self) -> bool:
        return self.structure is not None and self.structure[0] == "const"

    @cached_property
    def known(self) -> KnownBits:  # type: ignore[override]
        if self.is_constant:
            return KnownBits.constant(self.width, self.bits)
        self.g.choose([None], is_open=True)
        return KnownBits(self.width, *(from_bits(self.variable(part)) for part in (" zeros", " ones")))  # type: ignore[arg-type]

    @cached_property
    def sign_bits(self) -> Any:  # type: ignore[override]
        self.g.choose([None], is_open=True)
        return from_bits(self.variable(" sign bits", 8))

    def was_asked(self, question: str) -> bool:
        return question in self.__dict__


class _Processors:
    """Stands for the target and its opcodes. Each question narrows down the processors that it may be."""

    def __init__(self, g: SymbolicGraph) -> None:
        self._g, self.left = g, _targets()

    def ask(self, question: Callable[[Target], T]) -> T:
        answers = [question(target) for target in self.left]
        chosen = self._g.choose([each for index, each in enumerate(answers) if each not in answers[:index]])
        self.left = [target for target, answer in zip(self.left, answers, strict=True) if answer == chosen]
        return chosen

    def __contains__(self, name: str) -> bool:
        return self.ask(lambda target: name in opcodes(target))

    def __getitem__(self, name: str) -> Any:
        return self.ask(lambda target: opcodes(target)[name])

    def __getattr__(self, name: str) -> Any:
        if callable(getattr(self.left[0], name)):
            return lambda *args: self.ask(lambda target: getattr(target, name)(*args))
        return self.ask(lambda target: getattr(target, name))


class SymbolicGraph(Graph):
    """Makes nodes without rewriting them, so each rule is proved on its own."""

    def __init__(self, widths: Sequence[int]) -> None:
        self.widths = widths
        self.rulebook, self.ops = rulebook(), rulebook().ops
        self.all_nodes: list[SymbolicNode] = []
        self.is_settled = False  # while true, a question that would fork is refused
        self.processors = self.target = self.opcodes = _Processors(self)  # type: ignore[assignment]
        self.region = SimpleNamespace(numbered={})  # type: ignore[assignment]
        self.context = SimpleNamespace(machine=SimpleNamespace(exec="exec"), options=self)  # type: ignore[assignment]
        self.check_found: Callable[[SymbolicNode], None] = lambda node: None  # for operations below the pattern
        self._built: dict[object, Node] = {}

    def choose(self, options: Sequence[T], is_open: bool = False) -> T:
        if self.is_settled and (is_open or len(options) > 1):
            raise Unsettled
        return options[0] if len(options) == 1 else current_path().choose(lambda: options)

    @cached_property
    def is_legal(self) -> bool:  # type: ignore[override]
        return self.choose([False, True])

    @cached_property
    def is_translating(self) -> bool:  # type: ignore[override]
        return self.choose([False, True])

    @property
    def sdwa(self) -> bool:
        raise NoMeaning("SDWA operands have no symbolic meaning")

    def has(self, name: str) -> bool:
        return self.processors.ask(lambda target: name in target.features or name in opcodes(target))

    def is_inline(self, bits: int, slot_type: str) -> bool:
        return self.choose([False, True])

    def fits_bus(self, *nodes: Node) -> bool:
        return self.choose([False, True])

    def const(self, value: Any, width: int = 32) -> Node:
        bits = number(value) & ((1 << width) - 1)
        key = ("const", width, id(bits) if bits.value is None else bits.value)
        if key not in self._built:
            node = self._built[key] = SymbolicNode(self, width)
            node.as_constant(bits)
        return self._built[key]

    def undef(self, width: int, detail: str | None = None) -> Node:
        node = SymbolicNode(self, width)
        node.become("undef", [])
        return node

    def operand(self, operand: Any, width: int = 32, facts: Any = None) -> Node:
        if operand != "exec":
            raise NoMeaning("it names a register")
        return self.const(1, 1)

    def build(
        self, op: str, width: int, args: tuple[Node, ...], flags: frozenset[str] = NO_FLAGS, detail: Any = None
    ) -> Node:
        if op in ("slice", "concat") and args[0].width == width:
            return args[0]
        key = (op, width, tuple(map(id, args)), detail)
        if key not in self._built:
            node = self._built[key] = SymbolicNode(self, width, DEEPEST_OPERAND)
            node.definition = op, args, detail
        return self._built[key]

    def made(self, op: str, width: int, *more: Any) -> Node | None:
        return SymbolicNode(self, width) if self.choose([False, True]) else None

    def find(self, op: str, width: int, *args: Node) -> Node | None:
        return self.made(op, width)

    def forget_after(self, count: int) -> None:
        """Drops all but the first nodes."""
        del self.all_nodes[count:]
        self._built = {key: node for key, node in self._built.items() if node in self.all_nodes}
