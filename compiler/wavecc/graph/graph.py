"""A graph of generic nodes, and the one way to add to it.

Making a node folds constants, merges it with an equal node of its block, and applies the current rules to it.
A pass therefore never edits the graph: it makes every live node again under other rules.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from wavecc.analysis.domains.known_bits import KnownBits
from wavecc.graph.context import Context
from wavecc.graph.nodes import PURE, READS, SCALAR, UNIFORM, VECTOR, WRITES, Facts, Node, round_up, unknown_bits
from wavecc.ir.values import NO_FLAGS
from wavecc.isa.constants import float_bits, is_inline
from wavecc.isa.table import opcodes
from wavecc.mir.model import Block
from wavecc.mir.operands import Operand, Reg
from wavecc.rewrite.matcher import RuleSet
from wavecc.rewrite.rules import Rule

# Only a rule that walks down a chain, such as a mask that passes one `or` after another, nests this far.
DEEPEST_REWRITE = 48

Source = Node | int | float


class Op(NamedTuple):
    """What the graph must know about a generic operation. Each package of `lower` lists its own in `ops.OPS`."""

    # The least bank of its result: SCALAR if the scalar unit can do it, DIVERGENT if lanes always differ.
    bank: int | Callable[["Graph", Node], int] = VECTOR
    # The flag "volatile" turns READS into WRITES, and "invariant" into PURE.
    effect: int = PURE
    # Where they are not given, the result and the operands all have one width.
    width: int | None = None
    operand_widths: tuple[int | None, ...] = ()
    commuted: str | None = None
    # From the first operand's width and each operand's bits. An undefined operand counts as zero.
    fold: Callable[..., int | None] | None = None
    # Runs before the node is made, for what rules cannot say or would say too slowly.
    simplify: Callable[["Graph", int, tuple[Node, ...]], Node | None] | None = None
    known: Callable[[Node], KnownBits] | None = None
    sign_bits: Callable[[Node], int] | None = None
    # Which bits of each operand decide the given bits of the result.
    demanded: Callable[[Node, int], Sequence[int]] | None = None


class Phase(NamedTuple):
    """What happens to a node as it is made. Each phase includes the one before, so it never undoes that one's work."""

    rules: RuleSet
    # For a node that none of those matches: the rules that go next. None while any node is allowed.
    next_rules: Callable[["Graph", Node], RuleSet | None] | None = None
    has_banks: bool = False  # whether a node must suit the unit of its own bank


class Rulebook(NamedTuple):
    ops: Mapping[str, Op]
    files: Mapping[str, Sequence[Rule]]  # by the files' name
    translating: Phase
    legalizing: Phase
    assigning_banks: Phase
    actions: Mapping[str, RuleSet]  # for each of the legality table's
    banks: RuleSet  # cheaper forms that only one unit has
    bypass: RuleSet  # finds an operand that has the wanted bits already
    demanded: RuleSet  # makes a cheaper node with the wanted bits
    select: RuleSet

    def compile_all(self) -> None:
        for rules in (
            self.legalizing.rules,
            *self.actions.values(),
            self.banks,
            self.bypass,
            self.demanded,
            self.select,
        ):
            rules.compile_all()


class Region:
    """One block's nodes, operands before their users and effects in program order."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.nodes: list[Node] = []
        self.numbered: dict[tuple[object, ...], Node] = {}
        self.last_write: Node | None = None


def _may_fold(args: tuple[Node, ...]) -> bool:
    for arg in args:  # a generator would take twice as long, for every node
        if arg.op == "undef":
            return True
    return args[0].bits is not None


class Graph:
    region: Region  # where new nodes go
    _visited: Node | None = None  # by `rebuild`

    def __init__(self, context: Context, rulebook: Rulebook) -> None:
        self.context = context
        self.target = context.machine.target
        self.opcodes = opcodes(self.target)
        self.rulebook = rulebook
        self.ops = rulebook.ops
        self.enter(rulebook.translating)
        self.regions: list[Region] = []
        self.is_translating = True  # until the first pass
        self.wanted = 0  # the bits of the root that matter, for the rules in bypass.rules and demanded.rules
        self._depth = 0  # of rules that are making their results
        self._constants = context.constants

    def start_block(self, block: Block) -> None:
        self.region = Region(block)
        self.regions.append(self.region)

    def enter(self, phase: Phase) -> None:
        self.phase = phase
        self.is_legal = phase.next_rules is not None  # whether new nodes are legalized as they are made

    def has(self, name: str) -> bool:
        """Whether the target has a feature or an instruction."""
        return name in self.target.features or name in self.opcodes

    def is_inline(self, bits: int, slot_type: str) -> bool:
        return is_inline(bits, slot_type, self.target)

    def fits_bus(self, *nodes: Node) -> bool:
        """Whether a three-operand encoding can read all of these with no copy."""
        scalars = {node for node in nodes if node.bank == SCALAR}
        read = [node for node in scalars if node.bits is None or not self.is_inline(node.bits, f"b{node.width}")]
        literals = sum(node.bits is not None for node in read)
        return literals <= self.has("vop3-literal") and len(read) <= self.target.constant_bus_limit()

    # Leaves belong to no block.

    def const(self, number: int | float, width: int = 32) -> Node:
        bits = float_bits(number, width) if isinstance(number, float) else number & (1 << width) - 1
        node = self._constants.get((bits, width))
        if node is None:
            node = self._constants[bits, width] = Node("const", width)
            node.bits = bits
            node.known = KnownBits.constant(width, bits)
            node.sign_bits = node.known.sign_bits
        return node

    def undef(self, width: int, detail: str | None = None) -> Node:
        node = self._constants.get((detail, width))
        if node is None:
            node = self._constants[detail, width] = Node("undef", width, detail=detail)
            node.known = KnownBits(width)
        return node

    def poison(self, width: int) -> Node:
        """An undefined value that makes whole results undefined, while IR is being translated."""
        return self.undef(width, "poison")

    def operand(self, operand: Operand, width: int = 32, facts: Facts = Facts(SCALAR)) -> Node:  # noqa: B008
        """A register that is set outside the graph, or a symbol or keyword. Its width is 1 or a multiple of 32."""
        node = Node("operand", width, detail=operand)
        node.bank = facts.bank
        node.known = facts.known or KnownBits(width)
        node.sign_bits = max(facts.sign_bits, node.known.sign_bits)
        return node

    def live_in(self, register: Reg, facts: Facts = Facts(SCALAR)) -> Node:  # noqa: B008
        """A register that is set before the function's first block. It is one node for the whole function."""
        known = self.context.live_ins
        if (register, facts) not in known:
            known[register, facts] = self.operand(register, 32 * register.size, facts)
        return known[register, facts]

    def make(
        self,
        op: str,
        *sources: Source,
        width: int | None = None,
        flags: frozenset[str] = NO_FLAGS,
        detail: Any = None,
        usual_width: int = 32,
    ) -> Node:
        """A generic operation. Numbers become constants, `usual_width` wide if no other operand tells."""
        info = self.ops[op]
        fixed = info.operand_widths + (None,) * len(sources)
        common = width if width and not info.width else usual_width
        for source, fixed_width in zip(sources, fixed):  # noqa: B905
            if fixed_width is None and isinstance(source, Node):
                common = source.width
                break
        args = [
            source if isinstance(source, Node) else self.const(source, fixed[index] or common)
            for index, source in enumerate(sources)
        ]
        if width is None:
            width = common if info.width is None else info.width
        return self.build(op, width, tuple(args), flags, detail)

    def pseudo(self, op: str, *args: Node, width: int = 0, detail: Any = None) -> Node:
        """One of the operations in `pseudos.OPS`. Operands are 1 or a multiple of 32 bits wide."""
        return self.build(op, width, args, NO_FLAGS, detail)

    def result(self, node: Node, index: int, width: int) -> Node:
        """One of the results of a pseudo or of a machine instruction. The node itself stands for the first."""
        return self.build("result", width, (node,), NO_FLAGS, index) if index else node

    def slice(self, node: Node, offset: int, width: int) -> Node:
        return self.build("slice", width, (node, self.const(offset)))

    def concat(self, parts: Sequence[Node]) -> Node:
        """Joins bits, lowest first."""
        return self.build("concat", sum(part.width for part in parts), tuple(parts))

    def split(self, node: Node, width: int = 32) -> list[Node]:
        """The node in pieces, lowest first. The last one may be narrower."""
        return [self.slice(node, at, min(width, node.width - at)) for at in range(0, node.width, width)]

    # These three go to the next multiple of 32 bits unless told otherwise, and truncate if that is narrower.

    def zext(self, node: Node, width: int = 0) -> Node:
        extra = (width or round_up(node.width)) - node.width
        return self.concat([node, self.const(0, extra)]) if extra > 0 else self.slice(node, 0, node.width + extra)

    def anyext(self, node: Node, width: int = 0) -> Node:
        extra = (width or round_up(node.width)) - node.width
        return self.concat([node, self.undef(extra)]) if extra > 0 else self.slice(node, 0, node.width + extra)

    def sext(self, node: Node, width: int = 0) -> Node:
        width = width or round_up(node.width)
        return self.build("sext", width, (node,)) if width > node.width else self.slice(node, 0, width)

    def build(
        self, op: str, width: int, args: tuple[Node, ...], flags: frozenset[str] = NO_FLAGS, detail: Any = None
    ) -> Node:
        info = self.ops[op]
        if info.simplify and (simpler := info.simplify(self, width, args)):
            return simpler
        if info.fold and _may_fold(args):
            if any(arg.op == "undef" for arg in args):
                if self.is_translating and any(arg.is_poison for arg in args):
                    return self.poison(width)
                args = tuple(self.const(0, arg.width) if arg.op == "undef" else arg for arg in args)
            bits = [arg.bits for arg in args]
            if None not in bits and (folded := info.fold(args[0].width, *bits)) is not None:
                return self.const(folded, width)
        if info.commuted and args[0].bits is not None and args[1].bits is None:
            op, args = info.commuted, (args[1], args[0], *args[2:])
            info = self.ops[op]

        effect = info.effect
        if effect == READS:
            effect = WRITES if "volatile" in flags else PURE if "invariant" in flags else READS
        region = self.region
        chain = region.last_write if effect else None
        key = (op, width, args, flags, detail, chain)
        result = region.numbered.get(key)
        if result is None:
            node = Node(op, width, args, flags, detail)
            node.effect, node.chain = effect, chain
            result = self._analyzed(node, info) or self._rewritten(node, info)
            if result is node:
                region.nodes.append(node)
                if effect == WRITES:
                    region.last_write = node
            if effect != WRITES:
                region.numbered[key] = result
        return result

    def _analyzed(self, node: Node, info: Op) -> Node | None:
        """Sets what is known of a new node. Gives a constant if that is everything."""
        if info.known:
            node.known = width, zeros, ones = info.known(node)
            if zeros ^ ones == node.mask and width and node.effect != WRITES:
                return self.const(ones, width)
            if zeros or ones:
                node.sign_bits = node.known.sign_bits
        else:
            node.known = unknown_bits(node.width)
        if info.sign_bits and node.width:
            node.sign_bits = max(node.sign_bits, info.sign_bits(node))
        return None

    def _rewritten(self, node: Node, info: Op) -> Node:
        bank = info.bank if isinstance(info.bank, int) else info.bank(self, node)
        if bank != UNIFORM:
            for arg in node.args:
                if arg.bank > bank:
                    bank = arg.bank
            node.bank = bank
        if self._depth == DEEPEST_REWRITE:
            return node
        self._depth += 1
        rules, next_rules, _ = self.phase
        found = rules.apply(node, self)
        if found is None and next_rules and (more := next_rules(self, node)):
            found = more.apply(node, self)
        result = self._fitted(node, *found) if found else node
        self._depth -= 1
        return result

    def apply(self, rules: RuleSet, node: Node) -> Node | None:
        """What the first matching rule makes of a node. A wider result is truncated, and a number is a constant."""
        found = rules.apply(node, self)
        return found and self._fitted(node, *found)

    def _fitted(self, node: Node, rule: Rule, result: Source) -> Node:
        if not isinstance(result, Node):
            return self.const(result, node.width)
        if result.width == node.width or not node.width:
            return result
        assert result.width > node.width, f"{rule.location}: {rule.name} makes {result} of {node}"
        return self.slice(result, 0, node.width)

    def made(
        self,
        op: str,
        width: int,
        args: tuple[Node, ...],
        flags: frozenset[str] = NO_FLAGS,
        detail: Any = None,
        chain: Node | None = None,
    ) -> Node | None:
        """What `build` gave for this in the current block, if it has been asked."""
        return self.region.numbered.get((op, width, args, flags, detail, chain))

    def find(self, op: str, width: int, *args: Node) -> Node | None:
        """The live node of this block that does `op`, without flags, to `args`."""
        node = self.made(op, width, args)
        return node if node and node.uses and node.op == op else None

    def nodes(self) -> Iterator[Node]:
        for region in self.regions:
            yield from region.nodes

    def count_uses(self) -> None:
        """Sets each node's `uses`, and drops the nodes that no effect needs."""
        for node in self.nodes():
            node.uses = 0
            for arg in node.args:
                arg.uses = 0
        for region in reversed(self.regions):
            live = []
            for node in reversed(region.nodes):
                if node.uses or node.effect == WRITES:
                    live.append(node)
                    for arg in node.args:
                        arg.uses += 1
            region.nodes = live[::-1]

    def copy(self, node: Node, args: tuple[Node, ...], rewrites: bool = True) -> Node:
        """The node on other operands. If `rebuild` is at it and they are the same, it serves again.

        Without `rewrites` the rules then skip it, which suits a pass that brings no new ones.
        """
        if node is not self._visited or args != node.args or node.effect:
            return self.build(node.op, node.width, args, node.flags, node.detail)
        info = self.ops[node.op]
        if info.simplify and (simpler := info.simplify(self, node.width, args)):
            return simpler
        key = (node.op, node.width, args, node.flags, node.detail, None)
        if (result := self.region.numbered.get(key)) is None:
            result = self.region.numbered[key] = self._rewritten(node, info) if rewrites else node
            if result is node:
                self.region.nodes.append(node)
        return result

    def rebuild_for(self, phase: Phase) -> None:
        self.enter(phase)
        self.rebuild()

    def rebuild(self, visit: Callable[[Node, tuple[Node, ...]], Node] | None = None) -> None:
        """Makes each live node again, in order. `visit` gets the old node and its new operands; the default copies."""
        self.count_uses()
        self.is_translating = False
        visit = visit or self.copy
        old_regions, self.regions = self.regions, []
        renewed: dict[Node, Node] = {}
        for old_region in old_regions:
            self.start_block(old_region.block)
            for old in old_region.nodes:
                self._visited, uses, old.uses = old, old.uses, 0
                new = renewed[old] = visit(old, tuple(map(renewed.get, old.args, old.args)))
                new.uses += uses
        self._visited = None
