"""Reads generic MIR into a function's graph.

What `printer` writes becomes the same nodes again, with no rule applied. LLVM's other opcodes and its vectors are
translated as the IR with their meaning would be.
"""

from collections.abc import Sequence
from typing import Any

from wavecc.abi import asm_constraints
from wavecc.abi.spaces import CONSTANT, CONSTANT_32BIT
from wavecc.analysis.domains import known_bits
from wavecc.analysis.domains.known_bits import KnownBits, high_mask
from wavecc.errors import CompileError, UnsupportedError
from wavecc.generic import syntax
from wavecc.generic.as_ir import IrWriter
from wavecc.generic.bit_moves import BIT_MOVES, move_bits
from wavecc.generic.memory_operands import parse_memory_operand
from wavecc.generic.opcodes import OWN_PREFIX, PAIRS, op_of
from wavecc.generic.syntax import Body, Statement
from wavecc.gisel.access_text import AccessReader
from wavecc.gisel.control_reader import ControlReader
from wavecc.gisel.printer import BANK_FLAGS
from wavecc.graph import pseudos
from wavecc.graph.bitfields import is_legal_concat, is_legal_slice
from wavecc.graph.context import Context
from wavecc.graph.deferred import instruction
from wavecc.graph.graph import Graph, Phase
from wavecc.graph.nodes import PURE, READS, SCALAR, WRITES, Facts, Node
from wavecc.graph.ranges import bounded
from wavecc.ir.instructions import Argument, Block
from wavecc.ir.types import I16, PointerType, Type, VectorType
from wavecc.ir.values import NO_FLAGS, Value
from wavecc.lower.floats.ops import CONVERSIONS
from wavecc.lower.legality import ROWS
from wavecc.lower.memory.access import load, store
from wavecc.lower.rulebook import rulebook
from wavecc.mir.reader import Reader, records_of
from wavecc.rewrite.matcher import RuleSet
from wavecc.translate.handlers import HANDLERS
from wavecc.translate.translator import Translator

RECORDS = records_of(pseudos, asm_constraints, known_bits)
_ASSERTIONS = ("G_ASSERT_ZEXT", "G_ASSERT_SEXT", "G_ASSERT_ALIGN", "G_WAVE_BOUNDED")
_IGNORED_FLAGS = frozenset({"exact", "samesign", "nneg", "nofpexcept", "nusw"})  # promises that no rule reads
_OF_REGISTERS = ("umulh", "smulh", "ubfe", "sbfe", "umul24", "smul24", "umulh24", "smulh24")


class _VerbatimGraph(Graph):
    """While `rewriting` is set, it applies rules only to the casts that a legal function has no node for."""

    rewriting: Phase | None = None

    def build(
        self, op: str, width: int, args: tuple[Node, ...], flags: frozenset[str] = NO_FLAGS, detail: Any = None
    ) -> Node:
        is_legal = (
            is_legal_slice(args[0], args[1].known.ones, width)
            if op == "slice"
            else is_legal_concat(args)
            if op == "concat"
            else op != "sext"
        )
        if is_legal or not self.is_legal or self.rewriting is None:
            return super().build(op, width, args, flags, detail)
        verbatim, self.phase = self.phase, self.rewriting
        node = super().build(op, width, args, flags, detail)
        self.phase = verbatim
        return node


def read_graph(context: Context, machine: Reader, phase: Phase, moves_inputs: bool) -> Graph:
    """`phase` is the one that the text says it has reached. `moves_inputs`: it says where the launch's inputs are."""
    g = _VerbatimGraph(context, rulebook())
    g.rewriting, g.is_translating = phase, False
    g.enter(
        phase._replace(rules=RuleSet(phase.rules.compiler, []), next_rules=phase.next_rules and (lambda g, node: None))
    )
    _GraphReader(g, machine, phase, moves_inputs).read_blocks()
    g.rewriting = None
    g.enter(phase)
    g.count_uses()
    return g


class _GraphReader(ControlReader):
    def __init__(self, g: Graph, machine: Reader, phase: Phase, moves_inputs: bool) -> None:
        super().__init__(g, machine)
        self.body: Body = machine.body
        self.phase = phase
        self.moves_inputs = moves_inputs
        self.accesses = AccessReader(g.context.source)
        self.translator = Translator(g.context, HANDLERS)
        self.translator.g = g

    def compute(self, statement: Statement) -> Sequence[Node]:
        opcode, values = statement.opcode, list(map(self.value, statement.values))
        if opcode in _ASSERTIONS and values[0].width % 32 == 0:
            return [self._asserted(statement, values[0])]
        if opcode == "COPY" and self.body.banks.get(statement.results[0]) == "vgpr" and values[0].width % 32 == 0:
            return [self.g.make("in_vgprs", *values)]
        if opcode in BIT_MOVES and not (opcode == "G_BUILD_VECTOR_TRUNC" and self.g.is_legal and len(values) == 2):
            return move_bits(self.g, statement, values, self.body, self.layout)
        if opcode.lower() in self.g.opcodes:
            return self._with_results(statement, self._instruction(statement))
        made = self._access(statement, values) if opcode in ("G_LOAD", "G_STORE") else self._generic(statement, values)
        made = self._translated(statement) if made is None else made
        for name, node in zip(statement.results, made, strict=True):
            if node.width != self.width(name):
                raise CompileError(f"the type of {name} does not suit the operands of {opcode}")
            if self.body.banks.get(name) == "sgpr" and node.bank != SCALAR and self.phase.has_banks:
                raise CompileError(f"{name} cannot be in SGPRs: the vector unit computes it")
        return made

    def _asserted(self, statement: Statement, value: Node) -> Node:
        width, opcode = value.width, statement.opcode
        if opcode == "G_WAVE_BOUNDED":
            facts = Facts(value.bank, *self.machine.literal(statement.attributes["detail"]))
        elif not 0 < (number := int(statement.operands[1])) < (1 << width if opcode == "G_ASSERT_ALIGN" else width):
            return value
        elif opcode == "G_ASSERT_SEXT":
            facts = Facts(value.bank, sign_bits=width + 1 - number)
        else:
            facts = Facts(
                value.bank,
                KnownBits(width, high_mask(width, width - number) if opcode == "G_ASSERT_ZEXT" else number - 1),
            )
        is_live_in = (
            value.op == "operand" and value not in self.phi_leaves and not value.known.zeros and value.sign_bits == 1
        )
        return self.g.live_in(value.detail, facts) if is_live_in else bounded(self.g, value, facts)

    def _instruction(self, statement: Statement) -> Node:
        name, flags = statement.opcode.lower(), statement.flags
        given = [each for each in statement.operands if not syntax.attributes_of([each])]
        sources = [self.value(each) if each[0] == "%" else self.machine.literal(each) for each in given]
        has_effect = "volatile" in flags or not self.g.opcodes[name].traits.isdisjoint(("store", "side_effect"))
        return instruction(
            self.g,
            name,
            *sources,
            width=self.width(statement.results[0]) if statement.results else 0,
            effect=PURE if "invariant" in flags else WRITES if has_effect else READS,
            bank=next((bank for flag, bank in BANK_FLAGS.items() if flag in flags), None),
            **self.machine.attributes(statement.attributes),
        )

    def _with_results(self, statement: Statement, node: Node) -> list[Node]:
        return [self.g.result(node, index, self.width(name)) for index, name in enumerate(statement.results)]

    def _access(self, statement: Statement, values: list[Node]) -> list[Node] | None:
        """None if translation must decide something: an extension, a cache policy or an ordering."""
        memory, pointer = parse_memory_operand(statement.suffix, self.layout), self.body.type_of(statement.values[-1])
        width = self.width((statement.results or statement.values)[0])
        is_plain = "policy" in statement.attributes or not (
            memory.ordering or memory.flags & {"volatile", "non-temporal"}
        )
        if (
            not is_plain
            or width % 8
            or width != self.layout.size_in_bits(memory.type)
            or not isinstance(pointer, PointerType)
        ):
            return None
        space = CONSTANT if values[-1].width == 128 else pointer.address_space
        if space > CONSTANT_32BIT or (statement.opcode == "G_STORE" and space in (CONSTANT, CONSTANT_32BIT)):
            return None
        access = self.accesses.access(space, memory, self.machine.attributes(statement.attributes))
        if statement.opcode == "G_LOAD":
            return [load(self.g, values[0], width, access)]
        store(self.g, values[1], values[0], access)
        return []

    def _generic(self, statement: Statement, values: list[Node]) -> list[Node] | None:
        """None unless the opcode, with these types, is one of the graph's operations."""
        g, opcode, flags = self.g, statement.opcode, statement.flags - _IGNORED_FLAGS
        widths = list(map(self.width, statement.results))
        if opcode.startswith(OWN_PREFIX) and op_of(opcode) in g.ops:
            detail = self.machine.literal(statement.attributes.get("detail", "None"))
            return self._with_results(
                statement, g.build(op_of(opcode) or "", sum(widths[:1]), tuple(values), flags, detail)
            )
        if (
            opcode == "G_PTR_ADD"
            and isinstance(self.body.type_of(statement.results[0]), PointerType)
            and widths[0] != 160
        ):
            return [g.make("add", values[0], g.sext(values[1], widths[0]), flags=flags)]
        op = op_of(opcode.removesuffix("_ZERO_UNDEF")) or PAIRS.get(opcode, [""])[0]
        types = {self.body.type_of(name) for name in (*statement.results, *statement.values)}
        if types == {VectorType(2, I16)}:
            op = f"pk_{op}"
        elif op != "pack" and any(isinstance(type, VectorType) for type in types):
            return None
        if op not in g.ops or len(values) != len(statement.operands) or not self._suits(op, widths[0], values):
            return None
        flags |= {"nonzero"} if opcode.endswith("_ZERO_UNDEF") else set()
        node = g.build(op, widths[0], tuple(values), flags)
        if (
            self.phase.has_banks
            and self.body.banks.get(statement.results[0]) in ("vgpr", "vcc")
            and node.bank == SCALAR
            and node.args
        ):
            first = next(index for index, value in enumerate(values) if value.width > 1)
            values[first] = g.slice(g.make("in_vgprs", g.anyext(values[first])), 0, values[first].width)
            node = g.build(op, widths[0], tuple(values), flags)
        if op.endswith("mad_wide"):
            return [node, *[self._carry_of_product(node, values[2], op[0] == "s")] * (len(widths) - 1)]
        if opcode not in PAIRS:
            return [node]
        flag = PAIRS[opcode][1]
        if g.is_legal and flag in ("uadd_overflow", "usub_overflow") and widths[0] == 32:
            flag, values = "carry" if op == "add" else "borrow", [*values, g.const(0, 1)]
        return [node, g.zext(g.make(flag, *values), widths[1])]

    def _carry_of_product(self, total: Node, addend: Node, is_signed: bool) -> Node:
        """Bit 64 of the exact sum. A signed product is too small to wrap a sum whose addend has the other sign."""
        g = self.g
        if not is_signed:
            return g.make("icmp_ult", total, addend)
        product, base, low = (g.make("icmp_slt", each, 0) for each in (g.make("sub", total, addend), addend, total))
        return g.make("select", g.make("xor", product, base), low, base)

    def _suits(self, op: str, width: int, values: list[Node]) -> bool:
        info = self.g.ops[op]
        fixed = [*info.operand_widths, *[None] * len(values)]
        free = {value.width for value, wanted in zip(values, fixed, strict=False) if wanted is None}
        if any(wanted not in (None, value.width) for value, wanted in zip(values, fixed, strict=False)):
            return False
        if op in CONVERSIONS or op == "copysign":
            floats = [width] * (not op.startswith(("fptos", "fptou"))) + [*free] * (not op.endswith("itofp"))
            return set(floats) <= {16, 32, 64}
        if op in _OF_REGISTERS and free - {32}:
            return False
        return len(free) <= 1 and width == (info.width or min(free, default=32)) and op in ROWS

    def _translated(self, statement: Statement) -> list[Node]:
        t, block, known = self.translator, Block(self.g.context.source, ""), len(self.live_ins.arguments.defs)

        def read(name: str, type: Type) -> Value:
            argument = Argument(type, "", 0)
            t.values[argument] = t.split(self.value(name), type)
            return argument

        results = IrWriter(block, statement, self.body, read).results()
        verbatim, self.g.phase = self.g.phase, self.phase
        for each in block.instructions:
            t.values[each] = t.translate(each)
        made = [t.node(result) for result in results]
        self.g.phase = verbatim
        is_input = (
            len(self.live_ins.arguments.defs) > known or ".workitem." in statement.opcode or "ptr)" in statement.opcode
        )
        if is_input and (self.moves_inputs or self.function.is_entry):
            raise UnsupportedError(
                f"{statement.opcode} reads an input of the launch, whose register only translation can choose"
            )
        return made
