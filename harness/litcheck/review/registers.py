"""Follows each register that assembly reads to the instructions that may have written it, along every path."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from litcheck.review.blocks import Check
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
_OPERAND = re.compile(r"(?:[^,=(\[{ ]|\{\{\.\*#\+\}\}| (?!= )|\([^)]*\)?|\[[^]]*\]?|\{[^}]*\}?)+|=")
_LABEL = re.compile(r"([\w.$]+):")
_LIVENESS_NOTE = re.compile(r"\W+(?:kill|implicit-def):")
_NAME_IN_NOTE = re.compile(r"\$\w+")
_MASK_REGISTER = re.compile(r"\{%k\d")

_State = dict[str, Sources]


@dataclass
class _Operand:
    span: tuple[int, int]
    shape: str
    units: Sequence[str]
    is_read: bool
    is_written: bool


@dataclass
class _Instruction:
    opcode: str = ""
    control: Control = Control.NONE
    label: str = ""
    target: str = ""
    operands: list[_Operand] = field(default_factory=list)
    hidden_reads: list[str] = field(default_factory=list)
    hidden_writes: list[str] = field(default_factory=list)
    reads_all: bool = False

    @cached_property
    def writes(self) -> list[tuple[str, object]]:
        """Each unit, and what tells it from the others that this instruction writes."""
        written = [(index, operand.units) for index, operand in enumerate(self.operands) if operand.is_written]
        named = [(unit, (index, part)) for index, units in written for part, unit in enumerate(units)]
        return [*((unit, unit) for unit in self.hidden_writes), *named]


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


class Code:
    def __init__(self, listing: Listing, machine: Machine) -> None:
        self.listing = listing
        self.machine = machine
        parsed = {text: self._parse(text) for text in {check.text for check in listing.checks[1:]}}
        self.instructions = [_Instruction(), *(parsed[check.text] for check in listing.checks[1:])]
        self.units = {unit for each in parsed.values() for operand in each.operands for unit in operand.units}
        self.units.update(unit for each in parsed.values() for unit in each.hidden_writes if unit != FLAGS)

    def _parse(self, text: str) -> _Instruction:
        machine = self.machine
        if label := _LABEL.match(text):
            return _Instruction(label=label[1])
        if _LIVENESS_NOTE.match(text):
            notes = [_Operand(name.span(), "", (), False, False) for name in _NAME_IN_NOTE.finditer(text)]
            return _Instruction(operands=notes)
        if text.startswith("."):
            return _Instruction()
        # Inline assembly often is a comment that names its operands.
        start = len(text) - len(text.lstrip("#;/ "))
        end = min(text.find(mark, start) % (len(text) + 1) for mark in (f" {machine.comment} ", " ; ", " ## "))
        instruction = _Instruction()
        for half in re.finditer(r"(\S+) ?((?:(?! :: ).)*)(?: :: )?", text[:end][start:]):
            self._add(instruction, half[1], half[2], start + half.start(2), is_comment=start > 0)
        return instruction

    def _add(self, instruction: _Instruction, opcode: str, text: str, offset: int, is_comment: bool) -> None:
        machine = self.machine
        found = list(_OPERAND.finditer(text))
        operands = [operand[0].strip() for operand in found]
        if is_comment and opcode not in ("def", "return"):
            written: Collection[int] = ()
            updated: Collection[int] = ()
        else:
            written, updated, reads, writes, reads_all = machine.effect(opcode, operands)
            instruction.opcode, instruction.control = opcode, machine.control(opcode, operands)
            instruction.target = operands[-1] if operands else ""
            instruction.hidden_reads += reads
            instruction.hidden_writes += writes
            instruction.reads_all |= reads_all
        for position, operand in enumerate(found):
            for name in machine.register_name.finditer(text, *operand.span()):
                is_target = not _MASK_REGISTER.match(text, name.start() - 1)
                is_written = is_target and position in written
                span = offset + name.start(), offset + name.end()
                is_changed = is_written or (is_target and position in updated)
                instruction.operands.append(_Operand(span, *machine.register(name[0]), not is_written, is_changed))


class _Flow:
    """`units` are all that either version of the function mentions."""

    def __init__(self, code: Code, units: list[str], result: Result | None) -> None:
        self.listing, self.machine, self.instructions = code.listing, code.machine, code.instructions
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

    def _hidden_reads(self, instruction: _Instruction) -> Sequence[str]:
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
                    is_masked = line >= self.masked_from and any(map(self.machine.is_partly_written, operand.units))
                    inputs = tuple(state[unit] for unit in operand.units) if operand.is_read or is_masked else ()
                    listing.names[line].append(Name(*operand.span, operand.shape, inputs))
                listing.names[line].sort(key=lambda name: name.start)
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
    codes = [Code(listing, machine) for listing in listings]
    units = sorted({unit for code in codes for unit in code.units})
    flows = [_Flow(code, units, result) for code in codes]
    solved = [(flow, states) for flow in flows if len(flow.blocks) <= MOST_BLOCKS and (states := flow.entry_states())]
    for flow, states in solved if len(solved) == len(flows) else ():
        flow.follow(states)
