"""Reads what surrounds the operations of generic MIR: blocks, phis, branches, returns and physical registers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from wavecc.errors import CompileError, UnsupportedError
from wavecc.generic.control_flow import BRANCHES, RETURNS, dominance_order, successors_of
from wavecc.generic.registers import parse_physical
from wavecc.generic.syntax import Statement
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import DIVERGENT, SCALAR, VECTOR, Facts, Node, round_up
from wavecc.graph.pseudos import Branch
from wavecc.isa.registers import SGPRS, VGPRS
from wavecc.mir import pseudo
from wavecc.mir.model import Instruction
from wavecc.mir.operands import RETURN_ADDRESS, STACK_POINTER, Reg, physical
from wavecc.mir.reader import Reader, reading
from wavecc.translate.blocks import WIDEST_PHI


class ControlReader(ABC):
    def __init__(self, g: Graph, machine: Reader) -> None:
        self.g = g
        self.machine = machine
        self.function = machine.function
        self.layout = g.context.source.module.layout
        self.live_ins = g.context.abi.live_ins
        self.nodes: dict[str, Node] = {}
        self.phi_leaves: set[Node] = set()
        self._phis: dict[int, list[tuple[Statement, list[Instruction]]]] = {}
        self._written: set[int] = set()

    @abstractmethod
    def compute(self, statement: Statement) -> Sequence[Node]:
        """The results of any other statement."""

    def width(self, name: str) -> int:
        return self.layout.size_in_bits(self.machine.body.type_of(name))

    def value(self, name: str) -> Node:
        if name not in self.nodes:
            raise CompileError(f"{name} is used before it is defined")
        return self.nodes[name]

    def read_blocks(self) -> None:
        body, successors = self.machine.body, successors_of(self.machine.body)
        self.function.blocks[0].instructions.append(self.live_ins.arguments)
        if not self.function.is_entry:
            self.live_ins.register(RETURN_ADDRESS, 2)
        for number, block in body.blocks.items():
            self._phis[number] = [
                (each, self._new_phis(number, each)) for each in block.statements if each.opcode == "G_PHI"
            ]
        for number in dominance_order(list(body.blocks), successors.__getitem__):
            self.g.start_block(self.machine.blocks[number])
            self._read_block(number, successors[number])

    def _bank_of(self, phi: Statement) -> int:
        assigned = self.machine.body.banks.get(phi.results[0])
        return (
            SCALAR
            if assigned == "sgpr"
            else DIVERGENT
            if "uniform" not in phi.flags
            else VECTOR
            if assigned
            else SCALAR
        )

    def _new_phis(self, number: int, phi: Statement) -> list[Instruction]:
        """One for a mask, or for each pair of registers."""
        with reading(phi):
            width, bank = self.width(phi.results[0]), self._bank_of(phi)
        sizes = [min(WIDEST_PHI, round_up(width) - start) // 32 for start in range(0, width, WIDEST_PHI)]
        registers = [
            self.function.new_mask() if width == 1 else self.function.new_register("v" if bank else "s", size)
            for size in sizes
        ]
        made = [pseudo.phi(register, [], []) for register in registers]
        self.machine.blocks[number].instructions += made
        return made

    def _read_phi(self, phi: Statement, made: list[Instruction]) -> Node:
        width, bank = self.width(phi.results[0]), self._bank_of(phi)
        leaves = [
            self.g.operand(each.defs[0], 1 if width == 1 else 32 * each.defs[0].size, Facts(bank)) for each in made
        ]
        self.phi_leaves.update(leaves)
        return self.g.slice(self.g.concat(leaves), 0, width)

    def _read_block(self, number: int, successors: list[int]) -> None:
        statements = self.machine.body.blocks[number].statements
        self.nodes |= {phi.results[0]: self._read_phi(phi, made) for phi, made in self._phis[number]}
        returned = [
            place for each in statements[-1:] if each.opcode in RETURNS for place in each.implicit if place[0] == "$"
        ]
        last_copies = {each.results[0]: each for each in statements if each.results and each.results[0] in returned}
        for statement in statements:
            with reading(statement):
                if statement.opcode in RETURNS:
                    if used := [self.value(each) for each in statement.implicit if each[0] == "%"]:
                        self.g.pseudo("use", *used)
                    self._return([last_copies.get(place) for place in returned])
                elif statement.opcode not in ("G_PHI", *BRANCHES) and statement not in last_copies.values():
                    self._read(statement)
        for successor in sorted(set(successors)):
            for phi, made in self._phis[successor]:
                with reading(phi):
                    self._pass_to_phi(self.value(phi.values[phi.targets.index(number)]), made)
        targets = [self.machine.blocks[each] for each in successors]
        if len(set(targets)) == 2:
            branch = next(each for each in statements if each.opcode == "G_BRCOND")
            with reading(branch):
                condition = self.g.slice(self.value(branch.values[0]), 0, 1)
                self.g.make("branch", condition, detail=Branch(targets[0], targets[1], "uniform" not in branch.flags))
        elif targets:
            self.g.pseudo("jump", detail=targets[0])

    def _pass_to_phi(self, value: Node, phis: list[Instruction]) -> None:
        pieces = [value] if value.width == 1 else self.g.split(self.g.anyext(value), WIDEST_PHI)
        for phi, piece in zip(phis, pieces, strict=True):
            self.g.pseudo("phi_input", piece, detail=phi)

    def _read(self, statement: Statement) -> None:
        opcode, results, source = statement.opcode, statement.results, "".join(statement.operands[:1])
        if "frame-setup" in statement.flags:
            instructions = self.function.blocks[0].instructions
            instructions.insert(
                sum(each.opcode is not pseudo.PHI for each in instructions), self.machine.instruction(statement)
            )
        elif opcode in ("S_NOP", "S_ENDPGM") and source == "0":
            values = list(map(self.value, statement.implicit))
            if opcode == "S_ENDPGM" and self.function.is_entry and not values:
                self.g.pseudo("return", detail=())
            else:
                self.g.pseudo("use" if opcode == "S_NOP" else "end_program", *values)
        elif opcode == "COPY" and results[0][0] == "$":
            number, value = self._outgoing(statement)
            self.g.pseudo("copy_out", value, detail=(number,))
        elif any(name in self.nodes for name in results):
            raise CompileError(f"{results[0]} is defined twice")
        elif opcode == "COPY" and (source[0] == "$" or "." in source or source not in self.nodes):
            self.nodes[results[0]] = self.g.slice(self._incoming(source, results[0]), 0, self.width(results[0]))
        else:
            self.nodes.update(zip(results, self.compute(statement), strict=False))

    def _outgoing(self, copy: Statement) -> tuple[int, Node]:
        number, size = parse_physical(copy.results[0])
        if copy.opcode != "COPY" or not (number in SGPRS or number in VGPRS) or not copy.values:
            raise UnsupportedError(f"this way to set {copy.results[0]}")
        self._written.update(range(number, number + size))
        return number, self.g.anyext(self.value(copy.values[0]), 32 * size)

    def _return(self, copies: list[Statement | None]) -> None:
        if None in copies:
            raise UnsupportedError("a return of a register that no COPY in its block sets")
        values = dict(self._outgoing(copy) for copy in copies if copy)
        if not self.function.is_entry:
            values.pop(RETURN_ADDRESS, None)
        self.g.pseudo("return", *values.values(), detail=tuple(values))

    def _incoming(self, source: str, name: str) -> Node:
        register = self.machine.operand(source)
        assert isinstance(register, Reg)
        numbers = register.numbers
        if self.width(name) > 32 * register.size or self.width(name) == 1:
            raise UnsupportedError(f"a COPY of {source} as s{self.width(name)}")
        if not self._written.isdisjoint(numbers):
            raise UnsupportedError(f"a COPY from {source} after one to it")
        if (
            not numbers
            or self.function.reserved.issuperset(numbers)
            or numbers[0] == STACK_POINTER
            or not (numbers[0] in SGPRS or numbers[0] in VGPRS)
        ):
            return self._leaf(register if not numbers else physical(numbers[0], register.size))
        known = [each.numbers for each in self.live_ins.arguments.defs if not set(each.numbers).isdisjoint(numbers)]
        if known and not (numbers[0] in known[-1] and numbers[-1] in known[-1]):
            return self.g.concat([self._leaf(self.live_ins.register(number)) for number in numbers])
        self.machine.registers[name] = self.live_ins.register(numbers[0], register.size)
        return self._leaf(self.machine.registers[name])

    def _leaf(self, register: Reg) -> Node:
        return self.g.live_in(register, Facts(SCALAR if register.bank == "s" else DIVERGENT))
