"""The options of one compilation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from wavecc.isa.processors import Target


@dataclass(frozen=True)
class Options:
    target: Target
    global_isel: bool = False
    optimize: bool = True
    verify: bool = False
    fp_contract: str = "on"  # fast, on or off
    spill_sgprs_to_vgprs: bool = True
    scalarize_global_loads: bool = True
    promote_allocas: bool = True
    sdwa: bool = True
    dual_issue: bool = True
    announces_delays: bool = True
    code_object_version: int = 6
    # How many SGPRs and VGPRs each compiled function that calls nothing names. A call to it leaves the others alone.
    leaf_registers: Mapping[str, tuple[int, int]] = field(default_factory=dict, compare=False)
    # Called after each stage with its name, the function's name, and a way to get the function as text.
    observe: Callable[[str, str, Callable[[], str]], None] | None = None
