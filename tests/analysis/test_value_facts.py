"""What the analyses claim of a random function's result must hold whenever the interpreter runs it."""

from collections import Counter

from random_identities import execute, interpreter_for, random_function
from wavecc.analysis.domains import float_classes as fc
from wavecc.analysis.domains.known_bits import KnownBits
from wavecc.analysis.value_tracking.nonzero import is_nonzero
from wavecc.analysis.value_tracking.powers import is_power_of_two
from wavecc.analysis.value_tracking.site import FunctionFacts, Site
from wavecc.analysis.value_tracking.value_bits import count_sign_bits, known_bits
from wavecc.analysis.value_tracking.value_classes import float_classes
from wavecc.analysis.value_tracking.value_ranges import value_range
from wavecc.check.interpreter.inputs import Inputs
from wavecc.ir.reader import read_module
from wavecc.ir.types import FloatType, IntType


def claims(function):
    """Each claim that says anything, as a test of the result's bits."""
    ret = next(each for each in function.instructions() if each.op == "ret")
    value, site, type = ret.args[0], Site(FunctionFacts(function), ret), function.return_type.scalar
    if isinstance(type, FloatType):
        classes = float_classes(value, site)
        return {"classes": lambda bits: fc.classify(type, bits) & classes} if classes != fc.ANY else {}
    if not isinstance(type, IntType):
        return {}
    known, spans, signs = known_bits(value, site), value_range(value, site), count_sign_bits(value, site)
    candidates = {
        "bits": (known.zeros | known.ones, known.allows),
        "range": (not spans.is_full, spans.allows),
        "sign bits": (signs > 1, lambda bits: KnownBits.constant(type.width, bits).sign_bits >= signs),
        "nonzero": (is_nonzero(value, site), bool),
        "power": (is_power_of_two(value, site), lambda bits: bits.bit_count() == 1),
        "power or zero": (is_power_of_two(value, site, or_zero=True), lambda bits: bits.bit_count() <= 1),
    }
    return {name: test for name, (is_claimed, test) in candidates.items() if is_claimed}


def check_claims(seeds):
    texts = {f"f{seed}": random_function(seed, booleans=0) for seed in seeds}
    checked = Counter()
    for function in read_module("".join(texts.values())).definitions:
        if not (tests := claims(function)):
            continue
        inputs = Inputs(0, function)
        interpreter = interpreter_for(function, inputs)
        for _ in range(24):
            arguments = [inputs.draw(argument.type) for argument in function.arguments]
            result = execute(interpreter, function, arguments)
            for bits in result if isinstance(result, list | tuple) else [result]:
                for name, test in tests.items() if isinstance(bits, int) else ():
                    assert test(bits), f"{name} is wrong for {arguments}, which give {bits}\n{texts[function.name]}"
                    checked[name] += 1
    return checked


def test_claims_hold_on_the_interpreter():
    checked = check_claims(range(2000))
    assert len(checked) == 7 and min(checked.values()) > 200
