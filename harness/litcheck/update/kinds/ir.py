"""Checks for LLVM IR, as `opt -S` prints it, in a .ll file."""

from litcheck.update.checks import Check
from litcheck.update.kinds.ir_checks import IrChecks
from litcheck.update.kinds.ll_layout import LlGenerator
from litcheck.update.options import SHARED_FIELDS
from litcheck.update.source import SourceLine


class IrGenerator(IrChecks, LlGenerator):
    name = "ir"
    script = "utils/update_test_checks.py"
    tools = ("opt", "llvm-dis")
    flags = (
        *("tool", "function", "preserve_names", "function_signature", "scrub_attributes"),
        *("check_attributes", "check_globals", *SHARED_FIELDS),
    )

    def is_unknown_to_llvm(self, name: str) -> bool:
        return any(each.functions[name].header[2][0] == '"' for each in self.prefixes.outputs if name in each.functions)

    def is_stale_outside_functions(self, line: SourceLine, check: Check | None) -> bool:
        return check is not None or line.text.strip() == ";."

    def tidied(self, text: str) -> str:
        code = text.lstrip()
        if len(code) == len(text):
            return text
        return ("    " if code.startswith("#dbg_") else "  ") + code
