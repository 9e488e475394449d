"""Editing functions, and the sizes of types."""

import pytest

from wavecc.ir.builder import Builder
from wavecc.ir.constants import Poison, Zero, aggregate, integer, splat_element
from wavecc.ir.layout import DataLayout
from wavecc.ir.printer import print_function
from wavecc.ir.reader import read_module
from wavecc.ir.types import I1, I8, I16, I32, I64, ArrayType, IntType, PointerType, StructType, VectorType, struct_of


def test_replacing_a_value_reaches_operands_callees_and_bundles():
    function = read_module("""
        define void @f(ptr %old, ptr %new) {
          call void %old(ptr %old) [ "tag"(ptr %old) ]
          ret void
        }
    """).functions["f"]
    old, new = function.arguments
    old.replace_all_uses(new)
    assert 'call void %new(ptr %new) [ "tag"(ptr %new) ]' in print_function(function)
    assert (len(old.uses), len(new.uses)) == (0, 3)
    new.users[0].erase()
    assert not new.uses


def test_built_blocks_print_with_unique_names():
    function = read_module("define i32 @f(i32 %x) {\n  ret i32 %x\n}").functions["f"]
    entry, (x,) = function.blocks[0], function.arguments
    entry.terminator.erase()
    loop, done = function.add_block("x"), function.add_block()
    Builder(entry).jump(loop)
    builder = Builder(loop)
    count = builder.phi(I32, [(x, entry)], "x")
    fewer = builder.binary("sub", count, integer(I32, 1))
    count.add_incoming(fewer, loop)
    builder.branch(builder.compare("icmp_eq", fewer, x), done, loop)
    Builder(done).ret(fewer)
    text = print_function(function)
    assert "%x2 = phi i32 [ %x, %0 ], [ %1, %x1 ]" in text
    assert print_function(read_module(text).functions["f"]) == text


def test_equal_constants_are_one_object():
    pair = VectorType(2, I8)
    assert aggregate(pair, [integer(I8, -1), integer(I8, 255)]) is integer(pair, -1)
    assert aggregate(pair, [Poison(I8)] * 2) is Poison(pair)
    assert aggregate(ArrayType(1, I8), [integer(I8, 0)]) is Zero(ArrayType(1, I8))
    holed = aggregate(pair, [Poison(I8), integer(I8, 3)])
    assert (splat_element(holed), splat_element(holed, allow_poison=True)) == (None, integer(I8, 3))


@pytest.mark.parametrize(
    ("type", "store", "alloc"),
    [
        (I1, 1, 1),
        (IntType(24), 3, 4),
        (IntType(65), 9, 16),
        (PointerType(3), 4, 4),
        (PointerType(9), 8, 8),
        (VectorType(3, I32), 12, 16),
        (VectorType(9, I1), 2, 2),
        (struct_of(I8, I64, I16), 24, 24),
        (StructType((I8, I64), True, ""), 9, 9),
        (ArrayType(3, IntType(24)), 12, 12),
    ],
    ids=str,
)
def test_sizes(type, store, alloc):
    layout = DataLayout("e-p3:32:32-i64:64")
    assert (layout.store_size(type), layout.alloc_size(type)) == (store, alloc)


def test_an_attribute_names_a_type():
    module = read_module("%pair = type { i8, i64 }\ndeclare void @f(ptr byval([2 x %pair]))")
    spelling = module.functions["f"].arguments[0].attributes["byval"]
    assert module.type_named(spelling) is ArrayType(2, StructType((I8, I64), False, "%pair"))
