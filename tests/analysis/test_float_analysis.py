import itertools

import numpy as np
import pytest

from wavecc.analysis.domains import float_classes as fc
from wavecc.analysis.domains.float_analysis import MAX_DEPTH, FloatAnalysis
from wavecc.ir.constants import Const
from wavecc.ir.instructions import Argument, Instruction
from wavecc.ir.types import HALF, I1, I32

X = Argument(I32, "x", 0)
ONE, INFINITY = Const(I32, 0x3F800000), Const(I32, 0x7F800000)
MAGNITUDES = [0, 1, 0x3FF, 0x400, 0x3800, 0x3C00, 0x4200, 0x7BFF, 0x7C00, 0x7E00]
SAMPLES = np.array([bits | sign for bits in MAGNITUDES for sign in (0, 0x8000)], np.uint16).view(np.float16)


class Hardware(FloatAnalysis):
    quiets = True

    def other(self, value, depth):
        return fc.FINITE if value.op == "amdgcn_cubeid" else fc.ANY


def node(op, *args, flags=()):
    return Instruction(op, I32, args, frozenset(flags))


def class_of(number):
    return fc.classify(HALF, int(np.float16(number).view(np.uint16)))


@pytest.mark.parametrize(
    ("op", "function"),
    [
        *{"fadd": np.add, "fsub": np.subtract, "fmul": np.multiply, "fdiv": np.divide, "frem": np.fmod}.items(),
        *{"minnum": np.fmin, "maxnum": np.fmax, "minimum": np.minimum, "maximum": np.maximum}.items(),
        *{"sqrt": np.sqrt, "floor": np.floor, "ceil": np.ceil, "exp": np.exp, "log": np.log, "sin": np.sin}.items(),
    ],
)
def test_each_result_is_in_the_predicted_set(op, function):
    with np.errstate(all="ignore"):
        for operands in itertools.product(SAMPLES, repeat=function.nin):
            predicted = (fc.UNARY | fc.BINARY)[op](*map(class_of, operands))
            assert class_of(function(*operands)) & predicted, operands


def test_only_hardware_arithmetic_is_sure_to_quiet():
    assert Hardware().never_snan(node("fadd", X, X))
    assert not Hardware().never_nan(node("fadd", X, X))
    assert not FloatAnalysis().never_snan(node("fadd", X, X))
    assert FloatAnalysis().never_snan(node("canonicalize", X))


def test_sign_operations_and_select_pass_a_nan_on():
    condition = Argument(I1, "c", 1)
    for source, quiet in ((X, False), (node("fmul", X, ONE), True)):
        passed = node("select", condition, node("copysign", node("fneg", node("fabs", source)), X), ONE)
        assert Hardware().never_snan(passed) == quiet


def test_numbers_can_make_a_nan():
    number = node("sitofp", X)
    assert Hardware().never_nan(node("fadd", number, INFINITY))
    assert not Hardware().never_nan(node("fsub", INFINITY, INFINITY))
    assert not Hardware().never_nan(node("fmul", number, INFINITY))


def test_the_hook_answers_for_target_operations():
    assert Hardware().never_nan(node("amdgcn_cubeid", X, X, X))
    assert not FloatAnalysis().never_nan(node("amdgcn_cubeid", X, X, X))


def test_the_search_stops_at_the_depth_limit():
    value = node("fadd", X, X, flags=["nnan"])
    for _ in range(MAX_DEPTH):
        value = node("fneg", value)
    assert Hardware().never_nan(value)
    assert not Hardware().never_nan(node("fneg", value))
