import pytest

from large_functions import SHAPES, backward_phis, calls_during, dead_chain, identities
from wavecc.ir.reader import read_module
from wavecc.simplify import instsimplify


def calls_to_simplify(text):
    function = read_module(text).functions["f"]
    return calls_during(lambda: instsimplify.run(function))


@pytest.mark.parametrize("shape", SHAPES)
def test_work_is_linear(shape):
    calls_to_simplify(shape(600))  # compiles the rules that this shape needs
    assert calls_to_simplify(shape(600)) < 2.5 * calls_to_simplify(shape(300))


@pytest.mark.parametrize("shape", [identities, dead_chain, backward_phis])
def test_deep_chains_collapse_without_recursion(shape):
    function = read_module(shape(6000)).functions["f"]
    instsimplify.run(function)
    assert all(each.is_terminator for each in function.instructions())
    assert function.blocks[-1].terminator.args == [function.arguments[0]]


@pytest.mark.parametrize(
    ("type", "operation"),
    [
        ("[4000000000 x i8]", "insertvalue {} zeroinitializer, i8 1, 5"),
        ("<400000000 x i8>", "insertelement {} undef, i8 1, i32 5"),
        ("<400000000 x i1>", "call {} @llvm.get.active.lane.mask(i32 0, i32 5)"),
    ],
)
def test_a_constant_too_large_to_spell_out_stays_an_instruction(type, operation):
    text = f"define {type} @f() {{\n  %r = {operation.format(type)}\n  ret {type} %r\n}}"
    function = read_module(text).functions["f"]
    instsimplify.run(function)
    assert function.blocks[0].first.name == "r"


def test_explain_accounts_for_every_removed_instruction():
    text = """define i8 @f(i8 %x, i8 %y) {
      %sum = add i8 %x, %y
      %back = sub i8 %sum, %y
      %four = shl i8 1, 2
      %low = and i8 %back, 3
      %r = udiv i8 %low, %four
      ret i8 %r
    }"""
    lines = []
    instsimplify.run(read_module(text).functions["f"], lines.append)
    assert lines == [
        "@f: %back (sub) => %x (argument) by sub_of_add",
        "@f: %four (shl) => i8 4 by constant_folding",
        "@f: %r (udiv) => i8 0 by quotient_is_zero",
        "@f: %low (and) is unused",
        "@f: %sum (add) is unused",
    ]
