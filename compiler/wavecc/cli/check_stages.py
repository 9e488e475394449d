"""`wavecc check` on a pass's output, and the search for the first pass whose output is wrong."""

from collections.abc import Iterator
from dataclasses import replace

from wavecc.check.checker import Checker
from wavecc.check.outcome import Verdict
from wavecc.check.stages.checker import FragmentChecker, StageChecker
from wavecc.cli.emulation import NOT_COMPILED
from wavecc.errors import CompileError
from wavecc.generic.documents import FunctionText, MirFile, function_named, module_of, name_in_mir, parse_file
from wavecc.ir.module import Function, Module
from wavecc.ir.printer import print_module
from wavecc.ir.reader import read_module
from wavecc.options import Options
from wavecc.pipeline import GENERIC, PASSES, Compiled, compile_module
from wavecc.stages import Stages, assemble_statement, run_stages


def _copy(module: Module) -> Module:
    """Compiling rewrites a module."""
    return read_module(print_module(module), module.name)


def _functions(text: str, module: Module) -> dict[str, FunctionText]:
    texts = parse_file(text.encode(errors="surrogateescape"), module.name).functions if "\nbody: |\n" in text else []
    return {each.name: each for each in texts}


def _text_of(function: Function, texts: dict[str, FunctionText]) -> FunctionText:
    return texts[name_in_mir(function)]


def stage_verdicts(
    module: Module, file: MirFile | None, names: list[str], options: Options, stages: Stages, seed: int, effort: int
) -> Iterator[Verdict]:
    """`names` chooses functions, if there are any."""
    inputs = {function_named(module, each.name): each for each in file.functions} if file else {}
    functions = [each for each in inputs or module.definitions if not names or each.name.strip('"') in names]
    if missing := set(names) - {each.name.strip('"') for each in functions}:
        raise CompileError(f"{module.name} defines no function @{min(missing)}")
    chosen = file and replace(file, functions=[inputs[each] for each in functions])
    compiled = run_stages(module if file else _copy(module), chosen, options, stages)
    options, outputs, whole = (
        stages.options(options, file),
        _functions(compiled.assembly, module) if stages.stops else {},
        None,
    )
    is_allocated = stages.reaches_past("isel") or any(
        each.section("wavecc").get("after", "isel") != "isel" for each in outputs.values()
    )
    if is_allocated:
        yield from _assembly_verdicts(module, functions, inputs, compiled, options, stages.stops, seed, effort)
        return
    for function in functions:
        before = inputs.get(function)
        if function.name in compiled.failures:
            yield Verdict("skipped", function.name, f"{NOT_COMPILED}: {compiled.failures[function.name]}")
        elif before and not before.section("wavecc").get("from_ir"):
            yield FragmentChecker(options, assemble_statement).check_pass(
                function, before, _text_of(function, outputs), seed, effort
            )
        else:
            whole = whole or StageChecker(
                compile_module(_copy(module), options, True).assembly, options, assemble_statement
            )
            verdict = whole.check_stage(function, _text_of(function, outputs), seed, effort)
            if (
                verdict.status == "wrong"
                and before
                and whole.check_stage(function, before, seed, effort).status == "wrong"
            ):
                verdict = Verdict("skipped", function.name, "the input already differs from the IR that it came from")
            yield verdict


def _assembly_verdicts(
    module: Module,
    functions: list[Function],
    inputs: dict[Function, FunctionText],
    compiled: Compiled,
    options: Options,
    is_mir: bool,
    seed: int,
    effort: int,
) -> Iterator[Verdict]:
    """Past selection only assembly can be run, so the remaining passes are run too."""
    failures = compiled.failures
    if is_mir and _functions(compiled.assembly, module):
        file = parse_file(compiled.assembly.encode(errors="surrogateescape"), module.name)
        compiled = run_stages(module_of(file, module.name, module.triple), file, options, Stages())
    checker = Checker(compiled.assembly, options)
    for function in functions:
        if message := (compiled.failures | failures).get(function.name):
            yield Verdict("skipped", function.name, f"{NOT_COMPILED}: {message}")
        elif inputs and not inputs[function].section("wavecc").get("from_ir"):
            yield Verdict(
                "skipped", function.name, "after selection, only MIR that was translated from IR can be checked"
            )
        else:
            yield checker.check(function, seed, effort)


def first_wrong_pass(function: Function, options: Options, seed: int, effort: int) -> str:
    """For a function whose assembly is wrong: a sentence that says where that begins."""
    module = function.module
    checker = StageChecker(compile_module(_copy(module), options, True).assembly, options, assemble_statement)
    last_right = ""
    for name in [each.name for each in PASSES if each.level == GENERIC] if options.global_isel else ["isel"]:
        outputs = _functions(
            run_stages(_copy(module), None, options, Stages.named(stop_after=name), only=function.name).assembly, module
        )
        status = (
            checker.check_stage(function, _text_of(function, outputs), seed, effort).status if outputs else "skipped"
        )
        if status == "wrong":
            return (
                f"first wrong after {name}"
                if last_right or name in ("irtranslator", "isel")
                else f"already wrong after {name}"
            )
        if status == "skipped" and last_right:
            break
        last_right = "" if status == "skipped" else name
    return f"still right after {last_right}" if last_right else ""
