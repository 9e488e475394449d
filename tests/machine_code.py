"""Builds small machine functions by hand, for the tests of single passes."""

from wavecc.asm.instructions import instruction_text
from wavecc.isa.processors import make_target
from wavecc.mir import pseudo
from wavecc.mir.model import Function
from wavecc.mir.operands import V0, physical


def s(number, size=1):
    return physical(number, size)


def v(number, size=1):
    return physical(V0 + number, size)


def new_function(cpu="gfx900", mattr="", convention="amdgpu_kernel"):
    return Function("f", make_target("amdgcn--", cpu, mattr), convention)


def with_body(function, *instructions, arguments=(), results=()):
    function.new_block().instructions += [pseudo.arguments(arguments), *instructions, pseudo.return_(results)]
    return function


def lines(function):
    real = (each for each in function.instructions() if each.opcode.encoding != "pseudo")
    return [instruction_text(each, function.target) for each in real]
