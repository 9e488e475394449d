"""Regrouping a binary operation, or pushing it into a select or phi, to see whether the pieces simplify."""

from wavecc.analysis.pattern_match import both_orders, is_number, relation
from wavecc.analysis.value_tracking.poison import POISON_FLAGS, implies_poison
from wavecc.analysis.value_tracking.site import is_narrow_phi
from wavecc.ir.constants import integer
from wavecc.ir.instructions import Instruction
from wavecc.ir.values import Value
from wavecc.simplify.query import Query

_DISTRIBUTES_OVER = {"mul": ("add",), "and": ("or", "xor"), "or": ("and",)}


def reassociate(value: Value, query: Query) -> Value | None:
    """(a op b) op c, if one of a and b combines with c, and the other with that result."""
    op = value.op
    for inner, outer in both_orders(value.args):
        if inner.op != op:
            continue
        for kept, joined in both_orders(inner.args):
            partial = query.ask(op, joined, outer)
            if partial is joined:
                return inner
            if partial and (whole := query.ask(op, kept, partial)):
                return whole
    return None


def distribute(value: Value, query: Query) -> Value | None:
    """(a + b) * c as a * c + b * c, if both products and their sum simplify."""
    for inner_op in _DISTRIBUTES_OVER[value.op]:
        for inner, factor in both_orders(value.args):
            if inner.op != inner_op:
                continue
            twice = query.without_undef()
            left = twice.ask(value.op, inner.args[0], factor)
            right = left and twice.ask(value.op, inner.args[1], factor)
            if not left or not right:
                continue
            if tuple(inner.args) in both_orders((left, right)):
                return inner
            if whole := query.ask(inner_op, left, right):
                return whole
    return None


def _with_operand(value: Value, position: int, operand: Value) -> list[Value]:
    return [operand if index == position else arg for index, arg in enumerate(value.args)]


def _first_operand(value: Value, op: str) -> int | None:
    return next((index for index, arg in enumerate(value.args) if arg.op == op), None)


def thread_over_select(value: Value, query: Query) -> Value | None:
    position = _first_operand(value, "select")
    if position is None:
        return None
    select = value.args[position]
    operands = [_with_operand(value, position, arm) for arm in select.args[1:]]
    if_true, if_false = (query.ask(value.op, *args) for args in operands)
    if if_true is if_false:
        return if_true
    if if_true is select.args[1] and if_false is select.args[2]:
        return select
    for found, other, other_operands in ((if_true, if_false, operands[1]), (if_false, if_true, operands[0])):
        if found and query.is_undef(found) and other:
            return other if found.op == "poison" or implies_poison(other, select.args[0], query.site) else None
        # One arm came to the very instruction that the other arm would need.
        if isinstance(found, Instruction) and not other and _computes(found, value.op, other_operands):
            return found
    return None


def _computes(instruction: Instruction, op: str, operands: list[Value]) -> bool:
    orders = both_orders(operands)[: 2 if op in _DISTRIBUTES_OVER else 1]
    return instruction.op == op and POISON_FLAGS.isdisjoint(instruction.flags) and tuple(instruction.args) in orders


def compare_over_select(compare: Value, query: Query) -> Value | None:
    position = _first_operand(compare, "select")
    if position is None or query.budget <= 0:
        return None
    condition, *arms = compare.args[position].args
    answers = []
    for arm, holds in zip(arms, (1, 0), strict=True):
        operands = _with_operand(compare, position, arm)
        answer = query.ask(compare.op, *operands)
        if answer is condition or (answer is None and relation(condition, *operands) == compare.op):
            answer = integer(compare.type, holds)
        if answer is None:
            return None
        answers.append(answer)
    if_true, if_false = answers
    if if_true is if_false:
        return if_true
    return _select_as_logic(condition, if_true, if_false, query) if condition.type is compare.type else None


def _select_as_logic(condition: Value, if_true: Value, if_false: Value, query: Query) -> Value | None:
    for op, fixed, number, other in (("and", if_false, 0, if_true), ("or", if_true, 1, if_false)):
        is_logic = is_number(fixed, number) and implies_poison(other, condition, query.site)
        if is_logic and (found := query.ask(op, condition, other)):
            return found
    return query.ask("xor", condition, if_false) if is_number(if_true, 0) and is_number(if_false, 1) else None


def thread_over_phi(value: Value, query: Query) -> Value | None:
    """An operation or comparison that comes to the same value for every input of a phi."""
    position = _first_operand(value, "phi")
    if position is None:
        return None
    phi, site = value.args[position], query.site
    assert isinstance(phi, Instruction)
    if not is_narrow_phi(phi) or not site.facts.dominates(value.args[1 - position], phi):
        return None
    common = None
    for incoming, end in site.incoming(phi):
        found = query.at(end).ask(value.op, *_with_operand(value, position, incoming))
        if found is None or (common and found is not common):
            return None
        common = found
    return common if common and site.facts.dominates(common, phi) else None
