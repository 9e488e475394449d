"""Prints a function's graph as generic MIR. `reader` reads it back."""

from collections.abc import Hashable, Sequence
from itertools import count

from wavecc.analysis.domains.known_bits import KnownBits, high_mask
from wavecc.generic.control_flow import dominance_order
from wavecc.generic.literals import attribute_text, literal_text
from wavecc.generic.opcodes import PAIRS, opcode_of
from wavecc.generic.registers import physical_name
from wavecc.generic.syntax import statement_text
from wavecc.gisel.access_text import access_attributes, memory_operand_text
from wavecc.graph.deferred import default_bank
from wavecc.graph.graph import Graph, Region
from wavecc.graph.nodes import DIVERGENT, SCALAR, UNIFORM, VECTOR, Node
from wavecc.ir.integers import signed
from wavecc.mir import pseudo
from wavecc.mir.model import Block, Instruction
from wavecc.mir.operands import RETURN_ADDRESS, Reg, Virtual
from wavecc.mir.printer import Printer, label_of

PAIR = "<2 x s16>"
# As flags, for an instruction whose result's bank does not follow from its opcode.
BANK_FLAGS = {"scalar": SCALAR, "vector": VECTOR, "divergent": DIVERGENT, "uniform": UNIFORM}
_PAIRED = {flag: value for value, flag in PAIRS.values()}


class GraphPrinter:
    """Registers are numbered in dominance order. Each block has its own copy of a constant."""

    def __init__(self, g: Graph) -> None:
        self.g = g
        self.function = g.context.machine
        self.blocks = {block: number for number, block in enumerate(self.function.blocks)}
        self.numbers = count()
        self.names: dict[Hashable, str] = {}
        self.local: dict[Hashable, str] = {}
        self.types: dict[str, str] = {}
        self.lines: list[str] = []
        self.machine = Printer(self.blocks, self._virtual)
        self.phi_inputs: dict[Instruction, list[tuple[int, str]]] = {}
        g.count_uses()
        self.leaves = {arg: None for node in g.nodes() for arg in node.args if arg.op == "operand"}

    def body(self) -> str:
        regions = {self.blocks[region.block]: region for region in self.g.regions}
        order = dominance_order(list(self.blocks.values()), lambda number: self._successors(regions[number]))
        self.leaves = {
            arg: None for at in order for node in regions[at].nodes for arg in node.args if arg in self.leaves
        }
        lines = {number: self._region(regions[number]) for number in order}
        texts = []
        for block, number in self.blocks.items():
            successors = ", ".join(f"%bb.{each}" for each in self._successors(regions[number]))
            head = [label_of(block, number), *[f"successors: {successors}"] * bool(successors)]
            texts.append("\n  ".join([*head, *map(self._phi, _phis(block)), *lines[number]]) + "\n")
        return "\n".join(texts)

    def _successors(self, region: Region) -> list[int]:
        last = region.nodes[-1] if region.nodes else None
        targets = [] if last is None else {"jump": [last.detail], "branch": last.detail}.get(last.op, [])
        return [self.blocks[each] for each in targets if isinstance(each, Block)]

    def _virtual(self, virtual: Virtual) -> str:
        if virtual not in self.names:
            self.names[virtual] = f"%{next(self.numbers)}"
        return self.names[virtual]

    def _declaration(self, name: str, type: str, bank: int, shows_bank: bool = False) -> str:
        self.types[name] = type
        assigned = "sgpr" if bank == SCALAR else "vcc" if type == "s1" else "vgpr"
        return f"{name}:{assigned if shows_bank or self.g.phase.has_banks else '_'}({type})"

    def _add(self, type: str, bank: int, opcode: str, *operands: str, flags: Sequence[str] = ()) -> str:
        name = f"%{next(self.numbers)}"
        self.lines.append(statement_text([self._declaration(name, type, bank)], flags, opcode, operands))
        return name

    def _use(self, node: Node, type: str = "") -> str:
        if node.op in ("const", "undef") and (node.bits, node.width) not in self.local:
            value = [f"i{node.width} {signed(node.width, node.bits)}"] if node.bits is not None else []
            made = self._add(f"s{node.width}", SCALAR, "G_CONSTANT" if value else "G_IMPLICIT_DEF", *value)
            self.local[node.bits, node.width] = made
        name = self.local[node.bits, node.width] if node.op in ("const", "undef") else self.names[node]
        type = type or f"s{node.width}"
        if self.types[name] != type and (name, type) not in self.local:
            cast = "G_INTTOPTR" if type[0] == "p" else "G_BITCAST"
            self.local[name, type] = self._add(type, node.bank, cast, self._use(node) if type[0] == "p" else name)
        return self.local.get((name, type), name)

    def _region(self, region: Region) -> list[str]:
        self.lines, self.local = [], {}
        if region.block is self.function.blocks[0]:
            self._entry()
        for phi in _phis(region.block):
            self._name_register(phi.defs[0])
        self.results: dict[Node, dict[int, Node]] = {}
        self.flags: dict[Hashable, Node] = {}  # by the operation whose overflow each tells
        self.values: dict[Hashable, Node] = {}
        for node in region.nodes:
            if node.op == "result":
                self.results.setdefault(node.args[0], {})[node.detail] = node
            elif node.op in _PAIRED:
                self.flags[_operation_of(node)] = node
            elif not node.flags:
                self.values[node.op, node.args] = node
        inputs = [node for node in region.nodes if node.op == "phi_input"]
        for node in region.nodes:
            if node is region.nodes[-1]:
                self._pass_to_phis(region, inputs)
            if node not in self.names and node.op != "phi_input":
                self._node(node)
        return self.lines

    def _name_register(self, register: Reg) -> str:
        assert register.virtual is not None
        name = self._virtual(register.virtual)
        self.types[name] = "s1" if register.virtual.is_mask else f"s{32 * register.size}"
        self.machine.declared.add(register.virtual)
        return name

    def _entry(self) -> None:
        """The live-in registers, the set-up of scratch memory, and what is known of each part that is read."""
        arguments, *rest = self.function.blocks[0].instructions
        read = {leaf.detail.virtual for leaf in self.leaves}
        given = [each for each in arguments.defs if each.physical != RETURN_ADDRESS or each.virtual in read]
        places = [physical_name(each.numbers[0], each.size) for each in given]
        self.lines += [f"liveins: {', '.join(places)}"] * bool(places)
        for register, place in zip(given, places, strict=True):
            name, bank = self._name_register(register), SCALAR if register.bank == "s" else DIVERGENT
            self.lines.append(f"{self._declaration(name, self.types[name], bank)} = COPY {place}")
        self.lines += [self.machine.instruction(each, "frame-setup") for each in rest if each.opcode is not pseudo.PHI]
        phis = {phi.defs[0].virtual for block in self.blocks for phi in _phis(block)}
        self.phi_leaves = {leaf.detail.virtual: leaf for leaf in self.leaves if leaf.detail.virtual in phis}
        for leaf in self.leaves:
            if leaf.detail.virtual not in phis:
                self.names[leaf] = self._leaf(leaf)

    def _leaf(self, leaf: Node) -> str:
        text, type = self.machine.operand(leaf.detail), f"s{leaf.width}"
        if text not in self.names:
            self.names[text] = text if text in self.types else self._add(type, leaf.bank, "COPY", text)
        if not leaf.known.zeros | leaf.known.ones and leaf.sign_bits == 1:
            return self.names[text]
        opcode, operand = _assertion(leaf.known, leaf.sign_bits)
        if (text, opcode, operand) not in self.names:
            self.names[text, opcode, operand] = self._add(type, leaf.bank, opcode, self.names[text], operand)
        return self.names[text, opcode, operand]

    def _phi(self, phi: Instruction) -> str:
        register = phi.defs[0]
        leaf = self.phi_leaves.get(register.virtual)
        is_scalar = register.bank == "s" and self.types[self.names[register.virtual]] != "s1"
        bank = leaf.bank if leaf else SCALAR if is_scalar else DIVERGENT
        name = self.names[register.virtual]
        operands = [each for source, value in sorted(self.phi_inputs.get(phi, [])) for each in (value, f"%bb.{source}")]
        return statement_text(
            [self._declaration(name, self.types[name], bank)], ["uniform"] * (bank != DIVERGENT), "G_PHI", operands
        )

    def _pass_to_phis(self, region: Region, inputs: list[Node]) -> None:
        values = {node.detail: node.args[0] for node in inputs}
        for number in sorted(set(self._successors(region))):
            for phi in _phis(self.function.blocks[number]):
                self.phi_inputs.setdefault(phi, []).append((self.blocks[region.block], self._operand(values[phi])))

    def _operand(self, node: Node, type: str = "") -> str:
        if node.op == "operand" and node not in self.names:
            self.names[node] = self.names[node.detail.virtual]
        return self._use(node, type)

    def _node(self, node: Node) -> None:
        op, flags, suffix = node.op, sorted(node.flags - {"nonzero"}), ""
        results: list[Node | int] = [node] if node.width else []
        if op in ("jump", "branch", "return", "copy_out", "use", "end_program"):
            self.lines += self._control(node)
            return
        flag = node if op in _PAIRED else None if node.flags else self.flags.get((op, node.args))
        if flag or op in ("addc", "subb"):
            operation = _operation_of(flag) if flag else (op, node.args)
            value = self.values.get(operation)
            results = [value if value and value not in self.names else node.args[0].width, flag or 1]
            opcode = _pair_opcode(operation[0], flag.op if flag else "")
            operands = list(map(self._operand, operation[1]))
        elif op in ("load", "store"):
            opcode, flags, suffix = f"G_{op.upper()}", [], memory_operand_text(node, self.names)
            operands = [*map(self._operand, node.args[1:]), self._address(node), *access_attributes(node.detail)]
        elif op == "deferred":
            opcode, operands = node.detail.name.upper(), self._instruction_operands(node)
            is_usual = not node.width or node.detail.bank == default_bank(self.g, node.detail.name)
            flags += [flag for flag, bank in BANK_FLAGS.items() if bank == node.detail.bank and not is_usual]
        else:
            opcode, operands = self._generic(node)
            results += [1] * op.endswith("mad_wide")
        others = self.results.get(node, {})
        results += [others.get(index) or 32 for index in range(1, max(others, default=0) + 1)]
        self.lines.append(
            statement_text([self._result(each, node) for each in results], flags, opcode, operands, suffix)
        )

    def _result(self, result: Node | int, of: Node) -> str:
        """A width stands for a result that nothing reads."""
        name = f"%{next(self.numbers)}"
        if isinstance(result, int):
            return self._declaration(name, f"s{result}", of.bank)
        self.names[result] = name
        type = PAIR if result.op.startswith("pk_") or result.op == "pack" else f"s{result.width}"
        return self._declaration(name, type, result.bank, shows_bank=result.op == "in_vgprs")

    def _generic(self, node: Node) -> tuple[str, list[str]]:
        op, args = node.op, node.args
        if op == "slice":
            whole, offset = self._operand(args[0]), args[1].bits
            return ("G_EXTRACT", [whole, str(offset)]) if offset else ("G_TRUNC", [whole])
        if op == "widen" or (op == "concat" and len(args) == 2 and (args[1].op == "undef" or args[1].bits == 0)):
            return "G_ZEXT" if args[-1].bits == 0 else "G_ANYEXT", [self._operand(args[0])]
        operands = [self._operand(arg, PAIR if op.startswith("pk_") else "") for arg in args]
        if op == "bounded":
            opcode, operand = _assertion(*node.detail)
            return opcode, [*operands, operand]
        if op == "concat" and len({arg.width for arg in args}) == 1:
            return "G_MERGE_VALUES", operands
        details = [] if node.detail is None else [f"detail({literal_text(node.detail, self.machine.special)})"]
        return "COPY" if op == "in_vgprs" else opcode_of(op) + "_ZERO_UNDEF" * (
            "nonzero" in node.flags
        ), operands + details

    def _instruction_operands(self, node: Node) -> list[str]:
        args = iter(node.args)
        sources = [literal_text(keyword) if keyword else self._operand(next(args)) for keyword in node.detail.keywords]
        return sources + [
            attribute_text(name, value) for name, value in node.detail.modifiers if value or name == "space"
        ]

    def _address(self, node: Node) -> str:
        base, access = node.args[0], node.detail
        type = "p8" if base.width == 128 else f"p{access.space}"
        pointer = self._operand(base, type)
        if not access.offset and access.base_is_inside:
            return pointer
        offset = self._use(self.g.const(access.offset, min(base.width, 64)))
        return self._add(type, base.bank, "G_PTR_ADD", pointer, offset, flags=["inbounds"] * access.base_is_inside)

    def _control(self, node: Node) -> list[str]:
        values = list(map(self._operand, node.args))
        if node.op == "jump":
            return [f"G_BR {self.machine.block(node.detail)}"]
        if node.op == "branch":
            if_true, if_false = map(self.machine.block, node.detail[:2])
            return [f"{'uniform ' * (not node.detail.is_divergent)}G_BRCOND {values[0]}, {if_true}", f"G_BR {if_false}"]
        if node.op in ("use", "end_program"):
            return [
                ", ".join(["S_NOP 0" if node.op == "use" else "S_ENDPGM 0", *(f"implicit {each}" for each in values)])
            ]
        places = [physical_name(number, arg.width // 32) for number, arg in zip(node.detail, node.args, strict=True)]
        copies = [f"{place} = COPY {value}" for place, value in zip(places, values, strict=True)]
        if node.op == "copy_out":
            return copies
        ending = "SI_RETURN" if not self.function.is_entry else "SI_RETURN_TO_EPILOG" if places else "S_ENDPGM 0"
        return [*copies, statement_text([], [], ending, [f"implicit {place}" for place in places])]


def _phis(block: Block) -> list[Instruction]:
    return [each for each in block.instructions if each.opcode is pseudo.PHI]


def _operation_of(flag: Node) -> tuple[str, tuple[Node, ...]]:
    """The operation and operands whose overflow, carry or borrow a node is."""
    if flag.op in ("carry", "borrow") and flag.args[2].bits == 0:
        return "add" if flag.op == "carry" else "sub", flag.args[:2]
    return _PAIRED[flag.op], flag.args


def _pair_opcode(value: str, flag: str) -> str:
    sign = "s" if flag.startswith("s") else "u"
    return next(opcode for opcode, ops in PAIRS.items() if ops[0] == value and opcode[2] == sign.upper())


def _assertion(known: KnownBits, sign_bits: int) -> tuple[str, str]:
    width, leading, trailing = known.width, known.leading_zeros, known.trailing_zeros
    if known == KnownBits(width):
        return "G_ASSERT_SEXT", str(width + 1 - sign_bits)
    if known == KnownBits(width, high_mask(width, leading)) and sign_bits <= leading:
        return "G_ASSERT_ZEXT", str(width - leading)
    if known == KnownBits(width, (1 << trailing) - 1) and sign_bits == 1:
        return "G_ASSERT_ALIGN", str(1 << trailing)
    return "G_WAVE_BOUNDED", f"detail({literal_text((known, sign_bits))})"
