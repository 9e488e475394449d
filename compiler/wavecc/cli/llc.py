"""`wavecc llc`: compile a module to AMDGPU assembly."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from wavecc.cli import command, options
from wavecc.cli.options import Arguments, Option
from wavecc.cli.stage_options import STAGE_OPTIONS, chosen_stages, read_ir_or_mir
from wavecc.errors import CompileError
from wavecc.ir.module import Module
from wavecc.isa.processors import function_target, make_target
from wavecc.options import Options

if TYPE_CHECKING:
    from wavecc.graph.graph import Rulebook

# These steer LLVM's heuristics and change no result, so they are accepted and ignored.
_TUNING_SWITCHES = """
    amdgpu-codegenprepare-disable-idiv-expansion amdgpu-codegenprepare-mul24
    amdgpu-codegenprepare-break-large-phis amdgpu-codegenprepare-widen-16-bit-ops amdgpu-bypass-slow-div
    amdgpu-codegenprepare-widen-constant-loads amdgpu-late-codegenprepare-widen-constant-loads
    amdgpu-enable-lower-module-lds amdgpu-dce-in-ra amdgpu-load-store-vectorizer amdgpu-early-ifcvt
    amdgpu-opt-exec-mask-pre-ra amdgpu-opt-vgpr-liverange amdgpu-dpp-combine amdgpu-vgpr-index-mode
    amdgpu-enable-rewrite-partial-reg-uses amdgpu-scalar-ir-passes amdgpu-ir-lower-kernel-arguments
    amdgpu-use-divergent-register-indexing amdgpu-enable-merge-m0 amdgpu-sroa amdgpu-set-wave-priority
    greedy-reverse-local-assignment simplifycfg-require-and-preserve-domtree enable-misched enable-post-misched
    misched-cluster disable-promote-alloca-to-lds new-reg-bank-select early-live-intervals verify-coalescing
    verify-misched verify-regalloc disable-block-placement disable-machine-sink disable-cgp-branch-opts
    enable-amdgpu-aa enable-ipra enable-new-pm structurizecfg-skip-uniform-regions asm-verbose fast-isel
"""
_TUNING_NUMBERS = """
    stress-regalloc memdep-block-scan-limit amdgpu-nsa-threshold amdgpu-promote-alloca-to-vector-limit tail-dup-size
"""
_ALLOCATORS = "default basic greedy fast"
_TUNING_CHOICES = {
    "misched": "default converge ilpmax ilpmin si gcn-max-occupancy gcn-max-ilp gcn-max-memory-clause "
    "gcn-iterative-max-occupancy-experimental gcn-iterative-minreg gcn-iterative-ilp",
    "amdgpu-sched-strategy": "max-ilp max-memory-clause iterative-ilp iterative-minreg iterative-maxocc",
    "amdgpu-lower-module-lds-strategy": "table module kernel hybrid",
    "amdgpu-atomic-optimizer-strategy": "DPP Iterative None",
    "pre-RA-sched": "default source list-burr list-hybrid list-ilp fast linearize vliw-td",
    "global-isel-abort": "0 1 2",  # neither selector ever falls back
    **dict.fromkeys(("regalloc", "sgpr-regalloc", "vgpr-regalloc"), _ALLOCATORS),
}

# What `wavecc run` and `wavecc check` take too.
CODEGEN_OPTIONS = (
    *options.INPUT_OPTIONS,
    Option("march", "the architecture", "NAME", ("amdgcn",)),
    Option("mcpu", "the processor, such as tahiti or gfx1100", "NAME"),
    Option("mattr", "features to turn on or off, such as +wavefrontsize64", "LIST"),
    Option("O", "the optimization level; 1 to 3 are alike", "LEVEL", ("0", "1", "2", "3"), joined=True),
    Option("global-isel", "select with GlobalISel instead of SelectionDAG"),
    Option("verify-machineinstrs", "verify the machine IR after each pass"),
    Option("fp-contract", "when to fuse a multiply and an add", "WHEN", ("fast", "on", "off")),
    Option("amdgpu-spill-sgpr-to-vgpr", "spill SGPRs to VGPR lanes (the default), or with =0 to memory"),
    Option("amdgpu-scalarize-global-loads", "use scalar loads for unwritten global memory (the default)"),
    Option("amdgpu-sdwa-peephole", "use SDWA operands (the default)"),
    Option("amdgpu-enable-delay-alu", "write s_delay_alu (the default)"),
    Option("amdgpu-enable-vopd", "pair instructions for dual issue (the default)"),
    Option("disable-promote-alloca-to-vector", "keep arrays in private memory"),
    Option("amdhsa-code-object-version", "the version for modules that state none", "N", ("4", "5", "6")),
    Option(
        "relocation-model",
        "code is always position-independent, as llc's is",
        "MODEL",
        ("pic", "static", "dynamic-no-pic"),
    ),
    Option("g", "accepted with a warning: wavecc emits no debug information"),
    Option("print-after", "print each function to standard error after these stages", "LIST"),
    Option("print-after-all", "the same after every stage"),
    Option("view-dags", "write each block's selected DAG to FILE, for Graphviz", "FILE"),
    *(Option(name) for name in _TUNING_SWITCHES.split()),
    *(Option(name, metavar="N") for name in _TUNING_NUMBERS.split()),
    *(Option(name, metavar="VALUE", choices=tuple(words.split())) for name, words in _TUNING_CHOICES.items()),
)
OPTIONS = (
    Option("o", "write to FILE, or to standard output for '-'; the default is the input's name with .s or .o", "FILE"),
    Option("keep-going", "emit the functions that compile, name the others, and exit with 1"),
    Option("filetype", "what to write; obj needs llvm-mc", "TYPE", ("asm", "obj", "null")),
    options.JOBS,
    *STAGE_OPTIONS,
    *CODEGEN_OPTIONS,
)


def parse_options(arguments: Arguments, module: Module) -> Options:
    """What a command line with `CODEGEN_OPTIONS` asks for."""
    for name in _TUNING_NUMBERS.split():
        arguments.number(name, 0)
    if not module.triple:
        raise CompileError("no target: give -mtriple=amdgcn, or a `target triple` in the module")
    return Options(
        target=make_target(module.triple, arguments.value("mcpu"), ",".join(arguments.values("mattr"))),
        global_isel=arguments.switch("global-isel"),
        optimize=arguments.value("O") != "0",
        verify=arguments.switch("verify-machineinstrs"),
        fp_contract=arguments.value("fp-contract", "on"),
        spill_sgprs_to_vgprs=arguments.switch("amdgpu-spill-sgpr-to-vgpr", True),
        scalarize_global_loads=arguments.switch("amdgpu-scalarize-global-loads", True),
        promote_allocas=not arguments.switch("disable-promote-alloca-to-vector"),
        sdwa=arguments.switch("amdgpu-sdwa-peephole", True),
        announces_delays=arguments.switch("amdgpu-enable-delay-alu", True),
        dual_issue=arguments.switch("amdgpu-enable-vopd", True),
        code_object_version=arguments.number("amdhsa-code-object-version", 6),
    )


def _observer(arguments: Arguments, graphs: list[str]) -> Callable[[str, str, Callable[[], str]], None] | None:
    from wavecc.pipeline import STAGE_NAMES

    printed = {name for listed in arguments.values("print-after") for name in listed.split(",")}
    if unknown := sorted(printed - set(STAGE_NAMES)):
        raise CompileError(f"-print-after: no stage '{unknown[0]}'; the stages are {', '.join(STAGE_NAMES)}")
    if arguments.switch("print-after-all"):
        printed = set(STAGE_NAMES)

    def observe(stage: str, function: str, text: Callable[[], str]) -> None:
        if stage == "dag-dot":
            graphs.append(text())
        elif stage in printed:
            print(f"# *** After {stage}: {function} ***\n{text()}", file=sys.stderr)

    return observe if printed or "view-dags" in arguments else None


def _assembled(assembly: str, module: Module, chosen: Options) -> bytes:
    """An object has one wave size and one processor, which the functions may have chosen."""
    from wavecc.code_objects import assemble

    targets = [
        function_target(chosen.target, {name: each.attributes[name] for name in each.attributes})
        for each in module.definitions
    ]
    return assemble(assembly, targets[0] if targets else chosen.target)


@command("llc")
def main(argv: Sequence[str]) -> int:
    arguments = options.parse(argv, OPTIONS, "wavecc llc [OPTION...] [FILE.ll | FILE.mir]")
    jobs = options.jobs(arguments)
    module, file = read_ir_or_mir(arguments, _load_back_end if jobs > 1 else None)
    from wavecc.pipeline import compile_module

    if "g" in arguments or "!llvm.dbg.cu" in module.metadata:
        print(f"wavecc llc: warning: {module.name}: wavecc emits no debug information", file=sys.stderr)
    graphs: list[str] = []
    chosen = replace(parse_options(arguments, module), observe=_observer(arguments, graphs))
    if stages := chosen_stages(arguments, file):
        from wavecc.stages import run_stages

        compiled = run_stages(module, file, chosen, stages)
    else:
        compiled = compile_module(module, chosen, contains_faults=True, jobs=1 if chosen.observe else jobs)
    for name, message in compiled.failures.items():
        print(f"wavecc llc: error: {module.name}: in function @{name}: {message}", file=sys.stderr)
    if "view-dags" in arguments:
        with open(arguments.value("view-dags"), "w", encoding="utf-8") as drawing:
            drawing.writelines(graphs)
    is_object = arguments.value("filetype") == "obj" and not (stages and stages.stops)
    if (not compiled.failures or arguments.switch("keep-going")) and arguments.value("filetype") != "null":
        if "o" not in arguments and arguments.inputs not in ([], ["-"]):
            stem = arguments.inputs[0].removesuffix(".ll").removesuffix(".bc").removesuffix(".mir")
            arguments.add("o", f"{stem}.{'o' if is_object else 's'}")
        options.write_output(
            arguments, _assembled(compiled.assembly, module, chosen) if is_object else compiled.assembly
        )
    return int(bool(compiled.failures))


def _load_back_end() -> "Rulebook":
    import wavecc.pipeline  # noqa: F401
    from wavecc.lower.rulebook import rulebook

    return rulebook()


def warm_up() -> None:
    """Does once, before a test runner forks, what each call would repeat."""
    import llvmlite.binding  # noqa: F401

    _load_back_end().compile_all()
