"""Compiles IR text in process, and checks the result by running it."""

import re
from itertools import product

from wavecc.check.checker import check_module
from wavecc.ir.reader import read_module
from wavecc.isa.processors import make_target
from wavecc.options import Options
from wavecc.pipeline import compile_module

PROCESSORS = ("tahiti", "fiji", "gfx900", "gfx1010", "gfx1100")
CONFIGURATIONS = list(product(PROCESSORS, (False, True)))
TRIPLE = "amdgcn-amd-amdpal"


def function(signature, *body, attributes=""):
    """The last line's value is returned."""
    *first, last = body
    result = signature.partition(" @")[0].removeprefix("amdgpu_ps ")
    lines = "\n".join([*first, f"%result = {last}", f"ret {result} %result"])
    return f"define {signature} {attributes} {{\n{lines}\n}}"


def options_for(cpu, global_isel=False, mattr="", triple=TRIPLE, **more):
    return Options(make_target(triple, cpu, mattr), global_isel=global_isel, verify=True, **more)


def read(text):
    return read_module(text.encode(), "<test>", TRIPLE)


def compile_text(text, options):
    return compile_module(read(text), options)


def verdicts(text, assembly, options, **more):
    return list(check_module(read(text), assembly, options, **more))


def opcodes(text, cpu, global_isel=False, **more):
    """The mnemonics of the one function in `text`, without waits, encodings' suffixes and the return."""
    options = options_for(cpu, global_isel, **more)
    compiled = compile_text(text, options)
    assert not compiled.failures
    assert [verdict.status for verdict in verdicts(text, compiled.assembly, options)] == ["ok"]
    found = re.findall(r"^\t([a-z]\w+?)(?:_e32|_e64)?(?: |$)", compiled.assembly, re.M)
    return [name for name in found if not re.match("s_(waitcnt|nop|delay|clause|setpc|endpgm|code_end)", name)]
