"""The back end, from an IR module to assembly: every pass, in order, with the reason for its place."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from wavecc.abi.attributes import code_object_version
from wavecc.abi.inputs import is_known_leaf, reads_of_callees
from wavecc.asm.printer import print_assembly, with_printed_body
from wavecc.dag.graphviz import draw
from wavecc.dag.schedule import schedule
from wavecc.dag.selector import block_graphs
from wavecc.entry.function import Abi
from wavecc.entry.lds import shared_lds
from wavecc.errors import CompileError
from wavecc.finish.branch_folding import fold_branches, lower_branches
from wavecc.finish.branch_relaxation import relay_long_branches
from wavecc.finish.dual_issue import pair_instructions
from wavecc.finish.frame import count_usage, expand_copies, insert_frame
from wavecc.finish.hazards import avoid_hazards
from wavecc.finish.issue_hints import add_issue_hints
from wavecc.finish.redundant_moves import remove_redundant_moves
from wavecc.finish.relocations import expand_relative_addresses, set_addends
from wavecc.finish.shrink import shrink
from wavecc.finish.waitcnt import insert_waits
from wavecc.finish.workarounds import work_around_bugs
from wavecc.flow.exec_masks import place_exec_masks
from wavecc.flow.prepare import find_divergence, reshape
from wavecc.flow.whole_quad_mode import run_whole_quads
from wavecc.flow.whole_wave_mode import run_whole_waves
from wavecc.gisel import passes as gisel
from wavecc.graph.context import Context
from wavecc.graph.demanded_bits import simplify_demanded
from wavecc.graph.graph import Graph
from wavecc.ir.module import Function, Module
from wavecc.ir.values import Value
from wavecc.isa.processors import function_target
from wavecc.lower.memory.merging import merge_accesses
from wavecc.lower.select import select
from wavecc.mir import model as mir
from wavecc.mir.verifier import verify
from wavecc.options import Options
from wavecc.prepare.addresses import rewrite_addresses
from wavecc.prepare.allocas import promote_allocas
from wavecc.prepare.buffer_pointers import expand_buffer_accesses
from wavecc.prepare.calls import expand_calls
from wavecc.prepare.constructors import add_constructor_kernels
from wavecc.prepare.divergence import divergence_sources
from wavecc.prepare.frem import expand_remainders
from wavecc.prepare.kills import expand_kills
from wavecc.prepare.known_spaces import use_known_spaces
from wavecc.prepare.memory import expand_memory_operations
from wavecc.prepare.waterfall import add_waterfalls
from wavecc.processes import spread
from wavecc.regalloc.allocate import allocate

# What a pass works on: the `Compilation` while it is IR, a block's graph, the function's graph, or machine IR.
IR, DAG, GENERIC, MACHINE = "ir", "dag", "generic", "machine"

_COST_OF_ANY_FUNCTION, _COST_OF_A_PROCESS = 10, 50  # as IR instructions


class Pass(NamedTuple):
    name: str
    level: str
    run: Callable[[Any], None]
    reason: str  # for its place
    is_optional: bool = False  # the code is right without it


@dataclass(eq=False)
class Compilation:
    """One function on its way through the passes."""

    source: Function
    machine: mir.Function
    options: Options
    is_divergent: Callable[[Value], bool] = lambda value: True
    graph: Graph | None = None  # from translation until instructions are selected

    @cached_property
    def context(self) -> Context:
        abi = Abi(self.source, self.machine, self.options)
        return Context(self.source, self.machine, self.options, abi, self.is_divergent)


def _survey(c: Compilation) -> None:
    shared_lds(c.source.module)
    reads_of_callees(c.source.module)


def _promote_allocas(c: Compilation) -> None:
    if c.options.optimize and c.options.promote_allocas and "promote-alloca" not in c.machine.target.disabled:
        promote_allocas(c.source, c.machine.target)


def _rewrite_addresses(c: Compilation) -> None:
    if c.machine.optimize:
        version = code_object_version(c.source.module, c.options.code_object_version)
        rewrite_addresses(c.source, c.machine.target, c.machine.target.os == "amdhsa" and version >= 5)


def _find_divergence(c: Compilation) -> None:
    c.is_divergent = find_divergence(c.source, divergence_sources(c.source, c.machine.target)).is_divergent


def _combine(g: Graph) -> None:
    if g.context.options.optimize:
        simplify_demanded(g)


# fmt: off
PASSES = (
    Pass("survey", IR, _survey, "must see every use of an LDS variable or an input, before any function is rewritten"),
    Pass("expand-calls", IR, lambda c: expand_calls(c.source), "adds an argument, whose place decides what is uniform"),
    Pass("expand-memory", IR, lambda c: expand_memory_operations(c.source, c.machine.target, c.options.optimize),
         "leaves plain loads and stores, through which allocas can be promoted"),
    Pass("known-spaces", IR, lambda c: use_known_spaces(c.source) if c.options.optimize else None,
         "takes the accesses that copies have become, and lets their allocas be promoted", is_optional=True),
    Pass("buffer-pointers", IR, lambda c: expand_buffer_accesses(c.source, c.machine.target),
         "takes the loads, stores and atomics that expansion has made"),
    Pass("expand-kills", IR, lambda c: expand_kills(c.source),
         "adds blocks, so it comes before anything places phis"),
    Pass("promote-alloca", IR, _promote_allocas,
         "a private load is divergent, and the value that replaces it need not be", is_optional=True),
    Pass("waterfall", IR, lambda c: add_waterfalls(c.source, c.machine.target, c.machine.optimize),
         "asks what is divergent, which promotion has reduced"),
    Pass("expand-frem", IR, lambda c: expand_remainders(c.source),
         "adds a loop, as only a pass on IR can"),
    Pass("prepare-cfg", IR, lambda c: reshape(c.source, c.machine.optimize), "follows every pass that adds blocks"),
    Pass("addresses", IR, _rewrite_addresses, "needs preheaders, and the blocks that accesses end up in",
         is_optional=True),
    Pass("uniformity", IR, _find_divergence,
         "is last on IR: any later edit would spoil its analysis"),

    Pass("dag-build", DAG, Graph.count_uses, "drops what translation made in vain"),
    Pass("dag-memory", DAG, merge_accesses, "matches addresses while they are still 64-bit sums"),
    Pass("dag-legalize", DAG, lambda g: g.rebuild_for(g.rulebook.assigning_banks),
         "a block's operands have their banks already, so one pass legalizes for each node's unit"),
    Pass("dag-combine", DAG, _combine, "legalizing has left work on bits that nothing reads", is_optional=True),
    Pass("dag-select", DAG, select, "its rules take only legal nodes"),
    Pass("dag-schedule", DAG, schedule, "needs to know which nodes are loads and which set SCC", is_optional=True),

    Pass("irtranslator", GENERIC, Graph.count_uses, "drops what translation made in vain"),
    Pass("loadstore-opt", GENERIC, merge_accesses, "matches addresses while they are still 64-bit sums",
         is_optional=True),
    Pass("legalizer", GENERIC, gisel.legalize, "splits values before banks are chosen, so each part can have its own"),
    Pass("postlegalizer-combiner", GENERIC, _combine, "legalizing has left work on bits that nothing reads",
         is_optional=True),
    Pass("regbankselect", GENERIC, gisel.select_banks, "follows every rewrite that can make a value uniform"),
    Pass("regbank-combiner", GENERIC, _combine, "what a unit lacked has been expanded since", is_optional=True),
    Pass("instruction-select", GENERIC, gisel.select_instructions, "its rules take only what a node's unit can do"),

    Pass("isel", MACHINE, lambda function: None, "is where the two selectors meet", is_optional=True),
    Pass("whole-quads", MACHINE, run_whole_quads, "follows values through phis, which the next pass removes"),
    Pass("whole-waves", MACHINE, run_whole_waves, "follows each value to its one definition"),
    Pass("exec-masks", MACHINE, place_exec_masks, "saved masks need registers too"),
    Pass("regalloc", MACHINE, allocate, "needs the wave's control flow for SGPRs, and a lane's for VGPRs"),
    Pass("copies", MACHINE, expand_copies, "a parallel copy can be ordered once its registers are known"),
    Pass("frame", MACHINE, insert_frame, "spills and copies decide the frame's size, and what must be saved"),
    Pass("redundant-moves", MACHINE, remove_redundant_moves, "sees every move that allocation made", is_optional=True),
    Pass("branches", MACHINE, fold_branches, "removing moves has emptied blocks", is_optional=True),
    Pass("shrink", MACHINE, shrink, "a short encoding depends on which registers were given"),
    Pass("dual-issue", MACHINE, pair_instructions, "pairs short encodings, by the banks of their registers",
         is_optional=True),
    Pass("relative-addresses", MACHINE, expand_relative_addresses, "the steps of one may need waits between them"),
    Pass("workarounds", MACHINE, work_around_bugs, "depends on registers, and on which instructions are neighbours"),
    Pass("waits", MACHINE, insert_waits, "counts instructions in their final order"),
    Pass("hazards", MACHINE, avoid_hazards, "a wait counts as a wait state, and can end a hazard"),
    Pass("issue-hints", MACHINE, add_issue_hints, "nothing may come into a clause, or between a delay and its target",
         is_optional=True),
    Pass("fall-through", MACHINE, lower_branches, "ends the blocks' successor lists, which the passes above read"),
    Pass("long-branches", MACHINE, relay_long_branches, "needs every instruction's size"),
    Pass("addends", MACHINE, set_addends, "measures distances, which nothing changes from here"),
    Pass("usage", MACHINE, count_usage, "sees every register that is named"),
)
# fmt: on
STAGE_NAMES = tuple(each.name for each in PASSES if each.level != IR)


@dataclass
class Compiled:
    assembly: str = ""  # of the functions that compiled
    failures: dict[str, str] = field(default_factory=dict)  # why each other function did not


def passes_for(options: Options) -> list[Pass]:
    return [each for each in PASSES if each.level != (DAG if options.global_isel else GENERIC)]


def run_passes(c: Compilation, passes: Iterable[Pass]) -> None:
    for level, group in groupby(passes, key=lambda each: each.level):
        steps = list(group)
        if level == GENERIC and c.graph is None:
            c.graph = gisel.translate_function(c.context)
        for graph in block_graphs(c.context) if level == DAG else [c.graph]:
            c.graph = graph
            for each in steps:
                _run_pass(c, each)
            if level == DAG and c.options.observe:
                c.options.observe("dag-dot", c.machine.name, lambda: draw(c.graph) if c.graph else "")
        if level == DAG:
            c.graph = None


def _run_pass(c: Compilation, step: Pass) -> None:
    step.run(c if step.level == IR else c.graph or c.machine)
    if step.name == "instruction-select":
        c.graph = None
    if c.options.observe and step.level != IR:
        c.options.observe(step.name, c.machine.name, lambda: _body_text(c, step))
    if c.options.verify and step.level == MACHINE:
        verify(c.machine)


def _body_text(c: Compilation, step: Pass) -> str:
    from wavecc.gisel.printer import GraphPrinter
    from wavecc.graph.printer import print_graph
    from wavecc.mir.printer import print_function

    if c.graph is None:
        return print_function(c.machine)
    return print_graph(c.graph) if step.level == DAG else GraphPrinter(c.graph).body()


def compile_function(source: Function, options: Options) -> mir.Function:
    c = Compilation(source, new_machine_function(source, options), options)
    run_passes(c, passes_for(options))
    return c.machine


def compile_module(module: Module, options: Options, contains_faults: bool = False, jobs: int = 1) -> Compiled:
    """Compiles each function that it can, in up to `jobs` processes. It may rewrite the functions on the way.

    With `contains_faults`, an exception that shows a fault in wavecc is that function's failure too.
    """
    add_constructor_kernels(module)
    sources, caught = list(module.definitions), Exception if contains_faults else CompileError

    def compile_one(number: int) -> mir.Function | dict[str, str]:
        failure: dict[str, str] = {}
        with failures_of(sources[number].name, failure, caught):
            return with_printed_body(compile_function(sources[number], options), number)
        return failure

    def compile_all(numbers: list[int]) -> dict[int, mir.Function | dict[str, str]]:
        sizes = [sum(1 for _ in sources[number].instructions()) + _COST_OF_ANY_FUNCTION for number in numbers]
        return dict(zip(numbers, spread(compile_one, numbers, sizes, jobs, _COST_OF_A_PROCESS), strict=True))

    # Callers keep their values in the registers that these leave alone, so these go first.
    done = compile_all([number for number, each in enumerate(sources) if options.optimize and is_known_leaf(each)])
    leaves = (each for each in done.values() if isinstance(each, mir.Function) and not each.launch.callees)
    options = replace(options, leaf_registers={each.name: (each.usage.sgprs, each.usage.vgprs) for each in leaves})
    done |= compile_all([number for number in range(len(sources)) if number not in done])
    results = [done[number] for number in range(len(sources))]
    compiled = Compiled(
        failures={name: why for each in results if isinstance(each, dict) for name, why in each.items()}
    )
    assemble(module, options, [each for each in results if isinstance(each, mir.Function)], compiled, caught)
    return compiled


@contextmanager
def failures_of(name: str, failures: dict[str, str], caught: type[Exception]) -> Iterator[None]:
    try:
        yield
    except caught as error:
        is_fault = not isinstance(error, CompileError)
        failures[name] = f"internal error: {type(error).__name__}: {error}" if is_fault else str(error)


def assemble(
    module: Module, options: Options, functions: list[mir.Function], compiled: Compiled, caught: type[Exception]
) -> None:
    """Leaves out, as failures, the functions that cannot be printed."""
    with suppress(caught):
        compiled.assembly = print_assembly(module, options, functions)
    if not compiled.assembly:
        print_assembly(module, options, [])  # raises again if no function is to blame
        for function in functions:
            with failures_of(function.name, compiled.failures, caught):
                print_assembly(module, options, [function])
        printable = [function for function in functions if function.name not in compiled.failures]
        compiled.assembly = print_assembly(module, options, printable)


def new_machine_function(source: Function, options: Options) -> mir.Function:
    attributes = {name: source.attributes[name] for name in source.attributes}
    return mir.Function(
        source.name,
        function_target(options.target, attributes),
        source.calling_convention or "ccc",
        attributes,
        optimize=options.optimize and "optnone" not in attributes,
        checks_allocation=options.verify,
        dual_issue=options.dual_issue,
        announces_delays=options.announces_delays,
        spill_sgprs_to_vgprs=options.spill_sgprs_to_vgprs,
    )
