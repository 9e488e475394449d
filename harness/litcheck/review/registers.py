"""Follows each register that assembly reads to the instructions that may have written it, along every path."""

import re
from collections.abc import Sequence
from itertools import pairwise

from litcheck.review.blocks import Check
from litcheck.review.instructions import Instruction, parse_instruction
from litcheck.review.listing import Listing, Name, Origin, Sources
from litcheck.review.machines.base import FLAGS, Control, Machine, Result
from litcheck.review.opcodes import opcode_of

MOST_BLOCKS = 2000
MOST_VISITS_PER_BLOCK = 20

# The wildcards of generated checks, none of which hides a register that could be renamed.
_HARMLESS_REGEX = re.compile(
    r"\{\{\.\*#\+\}\}|\{\{[^}]*\}\}(?=\(%(?:rip|[er][sb]p|[er]\{\{))|(?<=[er])\{\{\[sb\]\}\}|(?<=^ret)\{\{.*\}\}|"
    r"\{\{\\\.\?LCPI[^}]*\}\}|\{\{\$\}\}"
)

_State = dict[str, Sources]


def shows_every_register(checks: Sequence[Check]) -> bool:
    """Only then can a value be followed: a skipped line or a wildcard may hide any instruction."""
    _, *body = checks
    if body and not body[0].suffix and not opcode_of(body[0]):
        body = body[1:]  # The entry block's comment, before which only directives are skipped.
    return all(
        suffix in ("-NEXT", "-EMPTY")
        and "[[" not in text
        and ("{{" not in text or "{{" not in _HARMLESS_REGEX.sub("", text))
        for suffix, text in body
    )


class _Flow:
    """`units` are all that either version of the function mentions."""

    def __init__(
        self,
        listing: Listing,
        instructions: list[Instruction],
        machine: Machine,
        units: list[str],
        result: Result | None,
    ) -> None:
        self.listing, self.instructions, self.machine = listing, instructions, machine
        self.units = units
        self.result = result
        self.volatile = [unit for unit in units if not self.machine.preserved.fullmatch(unit)]
        instructions, count = self.instructions, len(self.instructions)
        self.labels = {each.label: line for line, each in enumerate(instructions) if each.label}
        transfers = [line for line, each in enumerate(instructions) if each.control not in (Control.NONE, Control.CALL)]
        self.listing.fences.update(transfers)
        starts = sorted({0, count, *self.labels.values(), *(line + 1 for line in transfers)})
        self.blocks = {start: range(start, end) for start, end in pairwise(starts)}
        masks = [line for line, each in enumerate(instructions) if any(unit == "exec_lo" for unit, _ in each.writes)]
        self.masked_from = min([*masks, *self.labels.values()]) if masks else count
        entered = {successor for lines in self.blocks.values() for successor in self._successors(lines)}
        # Any call may throw to a block that nothing branches to, with whatever the registers hold.
        self.has_landing_pad = not entered.issuperset(line for line in self.labels.values() if line < count - 1)

    def _successors(self, lines: range) -> list[int]:
        last = self.instructions[lines[-1]]
        onward = [] if last.control in (Control.JUMP, Control.RETURN, Control.STOP) else [lines.stop]
        if last.control not in (Control.JUMP, Control.BRANCH):
            return onward
        if last.target in self.labels:
            return [*onward, self.labels[last.target]]
        return [*onward, *self.labels.values()] if last.operands else onward

    def _step(self, line: int, state: _State) -> None:
        instruction = self.instructions[line]
        if instruction.control is Control.CALL:
            state.update((unit, frozenset([Origin(line, unit)])) for unit in (*self.volatile, FLAGS))
        for unit, place in instruction.writes:
            state[unit] = frozenset([Origin(line, place)])

    def entry_states(self) -> dict[int, _State] | None:
        """None if the loops are so tangled that it would take quadratic time."""
        visits = MOST_VISITS_PER_BLOCK * len(self.blocks)
        outside: _State = {unit: frozenset([unit]) for unit in (*self.units, FLAGS)}
        changes: dict[int, _State] = {start: {} for start in self.blocks}
        states: dict[int, _State] = {}
        for root, lines in self.blocks.items():
            for line in lines:
                self._step(line, changes[root])
        for root in self.blocks:
            if root in states:
                continue
            states[root], pending = outside, {root}
            while pending:
                if (visits := visits - 1) < 0:
                    return None
                pending.remove(start := min(pending))
                leaving = states[start] | changes[start]
                for successor in self._successors(self.blocks[start]):
                    known = states.get(successor)
                    grown = known and {u: known[u] | each for u, each in leaving.items() if not each <= known[u]}
                    if known is None or grown:
                        states[successor] = known | grown if known and grown else leaving
                        pending.update([successor] if successor in self.blocks else ())
        return states

    def _hidden_reads(self, instruction: Instruction) -> Sequence[str]:
        control = instruction.control
        leaves = control in (Control.JUMP, Control.BRANCH) and instruction.target not in self.labels
        if instruction.reads_all or leaves or (control is Control.CALL and self.has_landing_pad):
            return [*self.units, *instruction.hidden_reads]
        if control is Control.RETURN:
            returned = self.result and self.machine.returned(self.result, instruction.opcode)
            is_result = self.machine.results.fullmatch if returned is None else returned.__contains__
            return [unit for unit in self.units if is_result(unit) or self.machine.preserved.fullmatch(unit)]
        return self.volatile if control is Control.CALL else instruction.hidden_reads

    def follow(self, states: dict[int, _State]) -> None:
        listing = self.listing
        for start, lines in self.blocks.items():
            state = states[start].copy()
            for line in lines:
                instruction = self.instructions[line]
                for operand in instruction.operands:
                    is_read = operand.is_read or (
                        line >= self.masked_from and any(map(self.machine.is_partly_written, operand.units))
                    )
                    inputs = tuple(map(state.__getitem__, operand.units)) if is_read else ()
                    listing.names[line].append(Name(*operand.span, operand.shape, inputs))
                listing.names[line].sort()
                listing.hidden_inputs[line] = [state[unit] for unit in self._hidden_reads(instruction) if unit in state]
                self._step(line, state)
        if at_end := states.get(len(self.instructions)):
            listing.hidden_inputs[-1] = [at_end[unit] for unit in self.units]
        self._pin_unread_values()

    def _pin_unread_values(self) -> None:
        """What nothing is seen to read is there for a convention that is not known here, so its register matters."""
        listing = self.listing
        inputs = {sources for line in range(len(self.instructions) + 1) for sources in listing.inputs(line)}
        origins = (each for sources in inputs for each in sources if isinstance(each, Origin))
        read = {each.line for each in origins if each.place == FLAGS or not isinstance(each.place, str)}
        for line, instruction in enumerate(self.instructions):
            if line not in read:
                listing.hidden_inputs[line] += [frozenset([unit]) for unit, _ in instruction.writes]


def follow_registers(listings: Sequence[Listing], machine: Machine, result: Result | None) -> None:
    """`listings` are the versions of one function, which returns `result`; None means that the type is not known."""
    codes = [[Instruction(), *(parse_instruction(machine, text) for _, text in each.checks[1:])] for each in listings]
    units = sorted({unit for code in codes for instruction in code for unit in instruction.units} - {FLAGS})
    flows = [_Flow(listing, code, machine, units, result) for listing, code in zip(listings, codes, strict=True)]
    solved = [(flow, states) for flow in flows if len(flow.blocks) <= MOST_BLOCKS and (states := flow.entry_states())]
    for flow, states in solved if len(solved) == len(flows) else ():
        flow.follow(states)
