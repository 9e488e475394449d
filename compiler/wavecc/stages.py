"""Runs some of the passes: from IR or MIR, to MIR or assembly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from wavecc.asm.instructions import instruction_text
from wavecc.errors import CompileError, UnsupportedError
from wavecc.finish.shrink import shrink
from wavecc.generic.documents import FunctionText, MirFile, file_text, function_named, name_in_mir
from wavecc.generic.syntax import Body, Statement
from wavecc.gisel.function_text import function_text, read_function
from wavecc.ir.module import Function, Module
from wavecc.ir.printer import print_module
from wavecc.ir.reader import read_module
from wavecc.isa.processors import Target
from wavecc.mir import model as mir
from wavecc.mir import pseudo
from wavecc.mir.operands import Reg
from wavecc.mir.reader import Reader
from wavecc.options import Options
from wavecc.pipeline import (
    DAG,
    GENERIC,
    IR,
    MACHINE,
    PASSES,
    Compilation,
    Compiled,
    Pass,
    assemble,
    failures_of,
    new_machine_function,
    passes_for,
    run_passes,
)
from wavecc.prepare.constructors import add_constructor_kernels

_ALIASES = {"finalize-isel": "isel", "amdgpu-isel": "isel", "amdgpu-regbankselect": "regbankselect"}
_POSITIONS = {each.name: index for index, each in enumerate(PASSES)}
# The pass that makes each of LLVM's properties true.
_PROPERTIES = {"legalized": "legalizer", "regBankSelected": "regbankselect", "selected": "instruction-select"}


def pass_named(name: str) -> Pass:
    """One that has a text to start from or to stop at."""
    index = _POSITIONS.get(_ALIASES.get(name, name))
    if index is None or PASSES[index].level in (IR, DAG):
        names = ", ".join(each.name for each in PASSES if each.level in (GENERIC, MACHINE))
        raise CompileError(f"no pass '{name}' has MIR to read or write; those that do are {names}")
    return PASSES[index]


@dataclass(frozen=True)
class Stages:
    """Either a range of the pipeline, by the positions of its first and last passes, or a list of passes."""

    first: int = 0
    last: int = len(PASSES)
    only: Sequence[Pass] = ()

    @classmethod
    def named(
        cls,
        start_after: str = "",
        start_before: str = "",
        stop_after: str = "",
        stop_before: str = "",
        only: Sequence[str] = (),
    ) -> "Stages":
        if (
            (start_after and start_before)
            or (stop_after and stop_before)
            or (only and any((start_after, start_before, stop_after, stop_before)))
        ):
            raise CompileError("give -run-pass alone, or at most one -start and one -stop option")
        first = _POSITIONS[pass_named(start).name] + bool(start_after) if (start := start_after or start_before) else 0
        last = (
            _POSITIONS[pass_named(stop).name] - bool(stop_before)
            if (stop := stop_after or stop_before)
            else len(PASSES)
        )
        if last < max(first - 1, _POSITIONS["irtranslator"]):
            raise CompileError(f"there is no MIR to print: {stop} comes too early")
        if set(only) & {"none", "irtranslator"} and len(only) == 1:
            return cls(last=_POSITIONS["irtranslator"])
        return cls(first, last, list(map(pass_named, only)))

    @property
    def stops(self) -> bool:
        return bool(self.only) or self.last < len(PASSES)

    def reaches_past(self, name: str) -> bool:
        return max([_POSITIONS[each.name] for each in self.only] or [self.last]) > _POSITIONS[name]

    def options(self, options: Options, file: MirFile | None) -> Options:
        """MIR, or the name of one of its passes, chooses GlobalISel."""
        ends = [PASSES[index] for index in (self.first - 1, self.last) if 0 <= index < len(PASSES)]
        is_generic = file is not None or any(each.level == GENERIC for each in (*ends, *self.only))
        return replace(options, global_isel=options.global_isel or is_generic)

    def passes(self, options: Options, done: int | None) -> list[Pass]:
        """For a function that has had the passes up to position `done`. IR first gets those that it needs."""
        start = _POSITIONS[self.only[0].name] if self.only else self.first
        usable = [(_POSITIONS[each.name], each) for each in passes_for(options)]
        missing = [
            each
            for at, each in usable
            if (-1 if done is None else done) < at < start and (not each.is_optional or each.level == IR)
        ]
        if done is not None and missing:
            raise CompileError(f"{PASSES[start].name} needs a function that has been through {missing[0].name}")
        first = max(start, 0 if done is None else done + 1)
        return missing + (list(self.only) or [each for at, each in usable if first <= at <= self.last])


def run_stages(module: Module, file: MirFile | None, options: Options, stages: Stages, only: str = "") -> Compiled:
    """The `assembly` is MIR if the stages stop. `module` is the file's IR, if any. `only` names a function."""
    options = stages.options(options, file)
    if file is None:
        add_constructor_kernels(module)
    # Without the first line, which names the file that was read.
    ir = print_module(module).partition("\n")[2] if file is None or file.ir else ""
    pristine = read_module(ir, module.name) if file is None and stages.stops else module
    texts = {function_named(module, text.name): text for text in file.functions} if file else {}
    compiled, outputs, functions = Compiled(), [], []
    for source in [module.functions[only]] if only else texts or module.definitions:
        with failures_of(source.name, compiled.failures, Exception):
            c, header = _run(source, texts.get(source), options, stages)
            functions.append(c.machine)
            if stages.stops:
                original = pristine.functions[source.name]
                fresh = Compilation(original, new_machine_function(original, options), options)
                outputs.append(function_text(c.context, c.graph, header, fresh.context))
    if stages.stops:
        compiled.assembly = file_text(ir, outputs)
    else:
        assemble(module, options, functions, compiled, Exception)
    return compiled


def assemble_statement(statement: Statement, target: Target) -> str:
    """The assembly for one instruction whose registers are physical."""
    function = mir.Function("", target, optimize=False)
    function.new_block().instructions.append(Reader(function, Body()).instruction(statement))
    shrink(function)
    return instruction_text(function.blocks[0].instructions[0], target)


def _run(
    source: Function, text: FunctionText | None, options: Options, stages: Stages
) -> tuple[Compilation, dict[str, object]]:
    c = Compilation(source, new_machine_function(source, options), options)
    done = _position_of(text) if text else None
    passes = stages.passes(options, done)
    is_from_ir = text is None or bool(text.section("wavecc").get("from_ir"))
    if text:
        c.graph = read_function(c.context, text, **_properties(done or 0))
    for step in passes if text else ():
        done = _advanced(done or 0, step)
        if not is_from_ir and step.level == MACHINE and step.name != "isel" and done <= _POSITIONS["regalloc"]:
            _require_whole_function(c.machine)
        run_passes(c, [step])
    if text is None:
        run_passes(c, passes)
        done = max(_POSITIONS[each.name] for each in passes)
    own: dict[str, object] = {"after": PASSES[done or 0].name} if PASSES[done or 0].level == MACHINE else {}
    header: dict[str, object] = {"name": name_in_mir(source)}
    header |= {name: True for name, holds in _properties(done or 0).items() if holds}
    if text and (mode := text.section("machineFunctionInfo", "mode")):
        header["machineFunctionInfo"] = {"mode": mode}
    return c, header | {"wavecc": own | ({"from_ir": True} if is_from_ir else {})}


def _properties(done: int) -> dict[str, bool]:
    return {name: done >= _POSITIONS[step] for name, step in _PROPERTIES.items()}


def _position_of(text: FunctionText) -> int:
    """Of the last pass that a function has had."""
    if after := text.section("wavecc").get("after"):
        return _POSITIONS[pass_named(str(after)).name]
    return max(
        _POSITIONS[step]
        for step in ["irtranslator", *(step for name, step in _PROPERTIES.items() if text.header.get(name))]
    )


def _advanced(done: int, step: Pass) -> int:
    """A pass may be repeated until one that cannot be undone has followed it."""
    at = _POSITIONS[step.name]
    between = [
        each for each in PASSES[min(at + step.is_optional, done + 1) : max(at, done + 1)] if not each.is_optional
    ]
    if between and not (step.level == GENERIC and at <= done < _POSITIONS["instruction-select"]):
        raise CompileError(
            f"{step.name} needs a function that has {'not ' * (at <= done)}been through {between[0].name}"
        )
    return max(at, done)


def _require_whole_function(function: mir.Function) -> None:
    """Selection takes any fragment, but the passes after it rely on what translation gives them."""
    for block in function.blocks:
        if not block.instructions or "branch" not in block.instructions[-1].opcode.traits:
            raise UnsupportedError("a block that does not end in a branch or a return")
        if block.instructions[-1].opcode is pseudo.BRANCH_DIVERGENT:
            raise UnsupportedError("a divergent branch in a function that was not translated from IR")
    for each in function.instructions():
        if each.opcode is pseudo.COPY and any(
            isinstance(result, Reg) and result.virtual is None for result in each.defs
        ):
            raise UnsupportedError("a COPY to a register that no `SI_RETURN implicit` names")
