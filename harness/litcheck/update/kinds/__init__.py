"""The kinds of checks. A project adds one with an entry point in the group `litcheck.kinds` that names a Generator."""

from __future__ import annotations

from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from litcheck.lit.errors import LitError

if TYPE_CHECKING:
    from litcheck.update.generator import Generator

# Of two kinds with equal claims on a RUN line, the earlier is tried first. Reading entry points is slow, so the
# built-in kinds are found without them.
BUILT_IN = {
    "mir": "litcheck.update.kinds.mir:MirGenerator",
    "asm": "litcheck.update.kinds.asm:AsmGenerator",
    "cc": "litcheck.update.kinds.cc:CcGenerator",
    "analyze": "litcheck.update.kinds.analyze:AnalyzeGenerator",
    "ir": "litcheck.update.kinds.ir:IrGenerator",
    "mca": "litcheck.update.kinds.mca:McaGenerator",
    "mc": "litcheck.update.kinds.mc:McGenerator",
    "text": "litcheck.update.kinds.text:TextGenerator",
    "mlir": "litcheck.update.kinds.mlir:MlirGenerator",
}
_SCRIPTS = {
    "update_test_checks.py": "ir",
    "update_llc_test_checks.py": "asm",
    "update_mir_test_checks.py": "mir",
    "update_cc_test_checks.py": "cc",
    "update_analyze_test_checks.py": "analyze",
    "update_mca_test_checks.py": "mca",
    "update_mc_test_checks.py": "mc",
}


@cache
def _registered() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group="litcheck.kinds") if point.name not in BUILT_IN}


@cache
def kind_named(name: str) -> type[Generator]:
    from litcheck.update.generator import Generator

    target = BUILT_IN.get(name) or _registered().get(name)
    if target is None:
        raise LitError(f"there is no kind '{name}'; there are {', '.join(sorted({*BUILT_IN, *_registered()}))}")
    try:
        kind = resolve_name(target)
    except Exception as error:
        raise LitError(f"cannot load the kind '{name}': {error}") from None
    if not (isinstance(kind, type) and issubclass(kind, Generator) and getattr(kind, "name", None) == name):
        raise LitError(f"the kind '{name}' must be a subclass of Generator with that name, and {target} is not")
    return kind


def all_kinds() -> list[type[Generator]]:
    return [kind_named(name) for name in (*_registered(), *BUILT_IN)]


def kind_of_note(generator: str) -> type[Generator] | None:
    """The kind that does the work of what a NOTE line names."""
    script = generator.rpartition("/")[2]
    name = _SCRIPTS.get(script) or generator.removeprefix("litcheck update --kind ")
    if name in BUILT_IN:
        return kind_named(name)
    return next((kind for kind in all_kinds() if kind.generator_name().rpartition("/")[2] == script), None)
