"""Carries the control-flow graph over to machine IR: blocks, phis and branches."""

from collections.abc import Sequence

from wavecc.analysis.cfg.dominators import Dominators
from wavecc.graph.context import Context
from wavecc.graph.graph import Graph
from wavecc.graph.nodes import DIVERGENT, SCALAR, Facts, Node, round_up
from wavecc.graph.pseudos import Branch
from wavecc.ir.instructions import Block, Instruction
from wavecc.ir.values import Value
from wavecc.mir import model as mir
from wavecc.mir import pseudo
from wavecc.translate.abi.arguments import receive_arguments
from wavecc.translate.handlers import HANDLERS
from wavecc.translate.translator import Elements, Translator

WIDEST_PHI = 64


class BlockTranslator(Translator):
    def __init__(self, context: Context) -> None:
        super().__init__(context, HANDLERS)
        source = context.source
        self.dominators = Dominators(source.blocks[0], lambda block: block.successors)
        self.order: Sequence[Block] = self.dominators.order
        reachable = [block for block in source.blocks if self.dominators.reaches(block)]
        self.machine_blocks = {block: context.machine.new_block(block.name) for block in reachable}
        self._phis: dict[Instruction, list[tuple[mir.Instruction, int]]] = {}

    def translate_block(self, g: Graph, block: Block) -> None:
        """Blocks must come in `order`, so that each value is translated before its uses."""
        self.g, self.block = g, block
        g.start_block(self.machine_blocks[block])
        if block is self.order[0]:
            receive_arguments(self)
        for instruction in block.instructions[:-1]:
            elements = self._read_phi(instruction) if instruction.op == "phi" else self.translate(instruction)
            self.define(instruction, elements)

    def end_block(self) -> None:
        last = self.block.terminator
        for successor in dict.fromkeys(last.targets):
            for phi in successor.phis:
                self._write_phi(phi, phi.args[phi.targets.index(self.block)])
        if last.op == "unreachable":
            self.g.pseudo("unreachable")
        elif last.op != "br":
            self.translate(last)
        elif len(set(last.targets)) == 1:
            self.g.pseudo("jump", detail=self.machine_blocks[last.targets[0]])
        else:
            if_true, if_false = [self.machine_blocks[target] for target in last.targets]
            self.g.make(
                "branch", self.node(last.args[0]), detail=Branch(if_true, if_false, self.context.is_divergent(last))
            )

    def _pieces(self, elements: Elements) -> list[Node]:
        """The registers and masks that carry a value along an edge. Narrow elements share a register."""
        g = self.g
        if len(elements) > 1 and all(1 < element.width < 32 for element in elements):
            return g.split(g.anyext(g.concat(elements)))
        return [
            piece
            for element in elements
            for piece in ([element] if element.width == 1 else g.split(g.anyext(element), WIDEST_PHI))
        ]

    def _machine_phis(self, phi: Instruction) -> list[tuple[mir.Instruction, int]]:
        """One for each piece, with the piece's width."""
        if phi not in self._phis:
            assert phi.block is not None
            function, bank = self.context.machine, "s" if self.phi_bank(phi) == SCALAR else "v"
            widths = [piece.width for piece in self._pieces([self.g.undef(w) for w in self.element_widths(phi.type)])]
            results = [function.new_mask() if w == 1 else function.new_register(bank, w // 32) for w in widths]
            made = [pseudo.phi(result, [], []) for result in results]
            self.machine_blocks[phi.block].instructions += made
            self._phis[phi] = list(zip(made, widths, strict=True))
        return self._phis[phi]

    def phi_bank(self, phi: Instruction) -> int:
        return DIVERGENT if self.context.is_divergent(phi) else SCALAR

    def _read_phi(self, phi: Instruction) -> Elements:
        g, facts = self.g, Facts(self.phi_bank(phi))
        pieces = [g.operand(made.defs[0], width, facts) for made, width in self._machine_phis(phi)]
        widths = self.element_widths(phi.type)
        if all(1 < width < 32 for width in widths):
            return self.split(g.concat(pieces), phi.type) if widths else []
        elements = []
        for width in widths:
            count = -(-round_up(width) // WIDEST_PHI)
            elements.append(g.slice(g.concat(pieces[:count]), 0, width))
            del pieces[:count]
        return elements

    def _write_phi(self, phi: Instruction, value: Value) -> None:
        for (made, _), piece in zip(self._machine_phis(phi), self._pieces(self.elements(value)), strict=True):
            self.g.pseudo("phi_input", piece, detail=made)
