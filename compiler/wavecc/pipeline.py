"""The back end, from an IR module to assembly."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from wavecc.asm.printer import print_assembly
from wavecc.dag import selector as dag
from wavecc.entry.function import Abi
from wavecc.errors import CompileError
from wavecc.finish.passes import PASSES
from wavecc.flow.prepare import prepare as prepare_control_flow
from wavecc.gisel import selector as gisel
from wavecc.graph.context import Context
from wavecc.ir.module import Function, Module
from wavecc.isa.processors import function_target
from wavecc.mir import model as mir
from wavecc.mir.printer import print_function
from wavecc.mir.verifier import verify
from wavecc.options import Options
from wavecc.prepare.divergence import divergence_sources
from wavecc.prepare.frem import expand_remainders
from wavecc.prepare.passes import prepare_memory

STAGE_NAMES = (*dict(dag.STAGES), *dict(gisel.STAGES), "isel", *dict(PASSES))


@dataclass
class Compiled:
    assembly: str = ""  # of the functions that compiled
    failures: dict[str, str] = field(default_factory=dict)  # why each other function did not


def compile_function(source: Function, options: Options) -> mir.Function:
    machine = _new_machine_function(source, options)
    prepare_memory(source, machine.target, options)
    expand_remainders(source)
    uniformity = prepare_control_flow(source, divergence_sources(source, machine.target), machine.optimize)
    context = Context(source, machine, options, Abi(source, machine, options), uniformity.is_divergent)
    (gisel if options.global_isel else dag).select_function(context)
    _after_stage("isel", machine, options)
    for name, run in PASSES:
        run(machine)
        _after_stage(name, machine, options)
    return machine


def compile_module(module: Module, options: Options, contains_faults: bool = False) -> Compiled:
    """Compiles each function that it can. It rewrites the module's functions on the way.

    With `contains_faults`, an exception that shows a fault in wavecc is that function's failure too.
    """
    compiled, functions = Compiled(), []
    caught = Exception if contains_faults else CompileError

    @contextmanager
    def failures_of(name: str) -> Iterator[None]:
        try:
            yield
        except caught as error:
            is_fault = not isinstance(error, CompileError)
            compiled.failures[name] = f"internal error: {type(error).__name__}: {error}" if is_fault else str(error)

    for source in module.definitions:
        with failures_of(source.name):
            functions.append(compile_function(source, options))
    with suppress(caught):
        compiled.assembly = print_assembly(module, options.target, functions)
    if not compiled.assembly:
        print_assembly(module, options.target, [])  # raises again if no function is to blame
        for function in functions:
            with failures_of(function.name):
                print_assembly(module, options.target, [function])
        printable = [function for function in functions if function.name not in compiled.failures]
        compiled.assembly = print_assembly(module, options.target, printable)
    return compiled


def _new_machine_function(source: Function, options: Options) -> mir.Function:
    attributes = {name: source.attributes[name] for name in source.attributes}
    return mir.Function(
        source.name,
        function_target(options.target, attributes),
        source.calling_convention or "ccc",
        attributes,
        optimize=options.optimize and "optnone" not in attributes,
        checks_allocation=options.verify,
        dual_issue=options.dual_issue,
        spill_sgprs_to_vgprs=options.spill_sgprs_to_vgprs,
    )


def _after_stage(name: str, machine: mir.Function, options: Options) -> None:
    if options.observe:
        options.observe(name, machine.name, lambda: print_function(machine))
    if options.verify:
        verify(machine)
