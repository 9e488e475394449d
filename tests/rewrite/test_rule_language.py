import ast
from types import SimpleNamespace

import pytest

from wavecc.rewrite.cache import load_rules
from wavecc.rewrite.compiler import RuleCompiler
from wavecc.rewrite.dialect import Dialect
from wavecc.rewrite.matcher import RuleSet
from wavecc.rewrite.rules import RuleError, parse_rules


class Toy(Dialect):
    commuted = {"add": "add", "and": "and", "lt": "gt", "gt": "lt"}  # noqa: RUF012

    def is_literal(self, value, literal):
        return f"{value}.op == 'const' and {value}.bits == {literal.value}"

    def is_constant(self, value):
        return f"{value}.op == 'const'"

    def constant(self, value):
        return f"{value}.bits"

    def translate(self, rule, guard, result, names):
        return ast.unparse(guard) if guard else "True", ast.unparse(result)


def node(op, *args, flags=(), width=32, bits=None):
    return SimpleNamespace(op=op, args=args, flags=set(flags), type=SimpleNamespace(width=width), bits=bits)


def apply(text, value):
    found = RuleSet(RuleCompiler(Toy()), parse_rules(text)).apply(value, None)
    return found and (found[0].name, found[1])


X, Y = node("x"), node("y")


def test_commuted_forms_are_generated():
    rule = "cancel: sub(add(x, y), y) => x"
    assert apply(rule, node("sub", node("add", X, Y), Y)) == ("cancel", X)
    assert apply(rule, node("sub", node("add", Y, X), Y)) == ("cancel", X)
    assert apply(rule, node("sub", Y, node("add", X, Y))) is None


def test_commuting_can_change_the_root_opcode():
    assert apply("below: lt(x, 0) => x", node("gt", node("const", bits=0), X)) == ("below", X)


def test_guards_flags_and_widths():
    rule = "small: and.exact[8](x, C)\n    if C < 4 and C > 0 => C"
    assert apply(rule, node("and", X, node("const", bits=3), flags=["exact"], width=8)) == ("small", 3)
    assert apply(rule, node("and", X, node("const", bits=4), flags=["exact"], width=8)) is None
    assert apply(rule, node("and", X, node("const", bits=3), width=8)) is None
    assert apply(rule, node("and", X, node("const", bits=3), flags=["exact"])) is None


def test_a_family_is_one_rule_for_each_position():
    assert [str(rule) for rule in parse_rules("{a,s}_zero: {add,sub}(x, 0) => x")] == [
        "a_zero: add(x, 0) => x",
        "s_zero: sub(x, 0) => x",
    ]


@pytest.mark.parametrize("rule", ["no arrow", "r: {add,sub}(x, {0,1,2}) => x", "r: add(x, => x", "r: x => x"])
def test_a_malformed_rule_is_named_with_its_line(rule):
    with pytest.raises(RuleError, match="<rules>:2"):
        RuleSet(RuleCompiler(Toy()), parse_rules(f"# comment\n{rule}")).compile_all()


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.pycache_prefix", None)
    (folder := tmp_path / "rules").mkdir()
    (folder / "a.rules").write_text("first: add(x, y) => x")
    (tmp_path / "beside").mkdir()
    return folder


def load(package):
    """What the rule makes of X + Y, and whether it had to be compiled for that."""
    translated, compiler = [], RuleCompiler(dialect := Toy())
    dialect.translate = lambda *args: translated.append(args) or Toy.translate(dialect, *args)
    rules = RuleSet(compiler, load_rules(compiler, str(package), {"": ["a.rules"]}, ["beside"])[""])
    return rules.apply(node("add", X, Y), None)[1], bool(translated)


def test_rules_are_compiled_once_until_a_source_changes(package):
    assert [load(package), load(package)] == [(X, True), (X, False)]
    (package / "a.rules").write_text("second: add(x, y) => y")
    assert [load(package), load(package)] == [(Y, True), (Y, False)]
    (package.parent / "beside/dialect.py").write_text("# changed")
    assert load(package) == (Y, True)


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"add", b"sub")]
)
def test_a_damaged_cache_is_replaced(package, damage):
    load(package)
    [cache] = (package / "__pycache__").iterdir()
    cache.write_bytes(damage(cache.read_bytes()))
    assert [load(package), load(package)] == [(X, True), (X, False)]


def test_rules_work_where_no_cache_can_be_written(package):
    (package / "__pycache__").write_text("a file, not a folder")
    assert [load(package), load(package)] == [(X, True), (X, True)]
