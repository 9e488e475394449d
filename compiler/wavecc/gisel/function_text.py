"""A function as a MIR document, at any stage: its body, and the state that the passes keep beside it."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from wavecc.errors import CompileError, UnsupportedError
from wavecc.generic import documents
from wavecc.generic.documents import FunctionText
from wavecc.generic.literals import literal_text
from wavecc.gisel.printer import GraphPrinter
from wavecc.gisel.reader import RECORDS, read_graph
from wavecc.graph.context import Context
from wavecc.graph.graph import Graph
from wavecc.lower.legality import verify_legality
from wavecc.lower.rulebook import rulebook
from wavecc.mir import pseudo
from wavecc.mir.printer import printer_for
from wavecc.mir.reader import Reader

_NOT_STATE = ("name", "target", "attributes", "blocks", "enable_scratch", "virtual_count")
_PROGRESS = ("after", "from_ir")


def function_text(context: Context, graph: Graph | None, header: dict[str, Any], fresh: Context) -> str:
    """The state is given where it differs from that of `fresh`, which no pass has touched."""
    generic = GraphPrinter(graph) if graph else None
    printer = generic.machine if generic else printer_for(context.machine)
    body = generic.body() if generic else printer.function(context.machine)
    printer.declared.clear()
    state = header["wavecc"] | _changes(context.machine, fresh.machine, printer.special)
    state |= _changes(context.abi.scratch.state, fresh.abi.scratch.state, printer.special)
    return documents.function_text({key: value for key, value in (header | {"wavecc": state}).items() if value}, body)


def read_function(
    context: Context, text: FunctionText, legalized: bool, regBankSelected: bool, selected: bool
) -> Graph | None:
    """Fills in the machine function. Until instructions are selected, its operations are in the graph."""
    info, abi, book = text.section("machineFunctionInfo"), context.abi, rulebook()
    if info.get("isEntryFunction") and not context.machine.is_entry:
        raise UnsupportedError("`isEntryFunction` for a function that the file's IR does not define as one")
    reader = Reader(context.machine, text.body, RECORDS)
    state = {key: value for key, value in text.section("wavecc").items() if key not in _PROGRESS}
    scratch = {each.name: state.pop(each.name) for each in fields(abi.scratch.state) if each.name in state}
    late = {key: state.pop(key) for key in ["frame"] if key in state}  # it names registers
    _restore(context.machine, state, reader.literal)
    graph = None
    if selected:
        reader.read_function()
        first = context.machine.blocks[0].instructions[:1]
        abi.live_ins.arguments = first[0] if first and first[0].opcode is pseudo.ARGUMENTS else abi.live_ins.arguments
    else:
        phase = book.assigning_banks if regBankSelected else book.legalizing if legalized else book.translating
        graph = read_graph(context, reader, phase, moves_inputs=bool(info.get("argumentInfo")))
        if legalized:
            verify_legality(graph)
    _restore(context.machine, late, reader.literal)
    _restore(abi.scratch.state, scratch, reader.literal)
    return graph


def _changes(new: Any, old: Any, special: Callable[[Any], str | None]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for name in (each.name for each in fields(new) if each.name not in _NOT_STATE):
        value, before = getattr(new, name), getattr(old, name)
        if value == before or not (value or before):
            continue
        if is_dataclass(value):
            value = _changes(value, before, special) or None
        elif not isinstance(value, int | dict) or (
            isinstance(value, dict) and not all(isinstance(each, int) for each in value.values())
        ):
            value = literal_text(value, special)
        changes |= {} if value is None else {name: value}
    return changes


def _restore(record: Any, changes: Mapping[str, Any], literal: Callable[[str], Any]) -> None:
    for name, value in changes.items():
        if name in _NOT_STATE or name not in (each.name for each in fields(record)):
            raise CompileError(f"a function has no state `{name}`")
        if is_dataclass(getattr(record, name)) and isinstance(value, dict):
            _restore(getattr(record, name), value, literal)
        else:
            setattr(record, name, value if isinstance(value, int | dict) else literal(str(value)))
