"""The rule language on generic nodes.

A capitalized name is bound to a constant's unsigned bits. In a guard or a result, a call is one of:

- a function of `guards` or of a module that the file uses. It gets the graph if its first parameter is `g`;
- a generic operation: `add(x, 1)`, `fpext[32](x)`, `fadd.nnan(x, y)`, or `fadd.same(x, y)` with the root's flags;
- `slice[width](x, offset)`, `concat(x, y)`, or `zext`, `sext` and `anyext` with or without a width;
- an instruction: `v_add_u32(x, y, clamp=True)`. The rule applies only where the target has all that it names.
"""

import ast
from collections.abc import Mapping
from importlib import import_module
from types import FunctionType

from wavecc.graph.graph import Op
from wavecc.graph.machine_nodes import machine
from wavecc.isa.constants import float_bits
from wavecc.rewrite.dialect import Dialect
from wavecc.rewrite.patterns import Literal, split_callee
from wavecc.rewrite.rules import Rule, RuleError

_SHORTHANDS = {
    "g": "cx",
    "width": "root.width",
    "scalar": "(root.bank == 0)",
    "vector": "(root.bank > 0)",
    "odd": "(root.width % 32 != 0 and root.width > 1)",
    "early": "(not cx.is_legal)",
    "translating": "cx.is_translating",
    "wanted": "cx.wanted",
    "undef": "cx.undef(root.width)",
}
_BUILTINS = ("min", "max", "len", "int", "all", "any")
_INSTRUCTION_PREFIXES = ("s_", "v_", "ds_", "buffer_", "flat_", "global_", "scratch_", "image_")


class GenericDialect(Dialect):
    reserved = frozenset({"undef"})

    def __init__(self, ops: Mapping[str, Op]) -> None:
        self.ops = ops
        self.commuted = {name: op.commuted for name, op in ops.items() if op.commuted}

    def is_literal(self, value: str, literal: Literal) -> str:
        if literal.value == "undef":
            return f"{value}.op == 'undef'"
        if isinstance(literal.value, float):
            return f"{value}.bits == { {w: float_bits(literal.value, w) for w in (16, 32, 64)} }.get({value}.width, -1)"
        return f"{value}.bits == {literal.value}" + (f" & {value}.mask" if literal.spelling[0] == "-" else "")

    def is_constant(self, value: str) -> str:
        return f"{value}.bits is not None"

    def constant(self, value: str) -> str:
        return f"{value}.bits"

    def has_width(self, value: str, width: int) -> str:
        return f"{value}.width == {width}"

    def may_be_constant(self, op: str) -> bool:
        return op in ("const", "undef")

    def names(self, modules: tuple[str, ...]) -> Mapping[str, object]:
        names: dict[str, object] = {"machine": machine}
        for module in ("wavecc.graph.guards", *modules):
            names |= vars(import_module(module))
        return names

    def translate(
        self, rule: Rule, guard: ast.expr | None, result: ast.expr, names: Mapping[str, object]
    ) -> tuple[str, str]:
        writer = _Writer(self.ops, names, rule)
        tests = [ast.unparse(writer.visit(guard))] if guard else []
        source = ast.unparse(writer.visit(result))
        tests[:0] = [f"{name!r} in cx.opcodes" for name in writer.instructions]
        return " and ".join(f"({test})" for test in tests) or "True", source


class _Writer(ast.NodeTransformer):
    def __init__(self, ops: Mapping[str, Op], names: Mapping[str, object], rule: Rule) -> None:
        self.ops = ops
        self.names = names
        self.rule = rule
        self.instructions: dict[str, None] = {}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Name(_SHORTHANDS.get(node.id, node.id))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name, flags, width_tree = split_callee(node.func)
        if flags and name not in self.ops:
            return self.generic_visit(node)  # a method
        args = [ast.unparse(self.visit(arg)) for arg in [*node.args, *node.keywords]]
        width = ast.unparse(self.visit(width_tree)) if width_tree else None
        return ast.Name(self._call(name, flags, width, args))

    def _call(self, name: str, flags: frozenset[str], width: str | None, args: list[str]) -> str:
        listed = ", ".join(args)
        if name in ("slice", "zext", "sext", "anyext"):
            return f"cx.{name}({listed}, {width or ('root.width' if name == 'slice' else 0)})"
        if name == "concat":
            return f"cx.concat([{listed}])"
        if name in self.ops:
            given = "root.flags" if "same" in flags else f"frozenset({sorted(flags)})"
            return f"cx.make({name!r}, {listed}, width={width}, flags={given}, usual_width=root.width)"
        function = self.names.get(name)
        if callable(function) or name in _BUILTINS:
            takes_graph = isinstance(function, FunctionType) and function.__code__.co_varnames[:1] == ("g",)
            return f"{name}({', '.join(['cx'] * takes_graph + args)})"
        if name.startswith(_INSTRUCTION_PREFIXES):
            self.instructions[name] = None
            return f"machine({', '.join(['cx', repr(name), *args])}, width={width})"
        raise RuleError(f"{self.rule.location}: {name} is no operation, instruction or function")
