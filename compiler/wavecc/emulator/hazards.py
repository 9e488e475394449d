"""The dependences that the hardware does not check, as the ISA manuals' tables of wait states list them.

A hazard is a chain of instructions that follow each other too closely. Every path through a function is searched,
since a path that no input takes is as much the compiler's work as one that is taken.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from itertools import pairwise
from typing import NamedTuple

from wavecc.emulator.instruction import Instruction, Operand
from wavecc.isa.processors import Target
from wavecc.isa.registers import EXEC, FIRST_AGPR, FIRST_VGPR, M0, VCC

Registers = Set[int]
_NONE: Registers = frozenset()
_SOMETHING = frozenset({-1})  # stands for a register where none matters
_SCALARS, _VECTORS = frozenset(range(EXEC + 2)), frozenset(range(FIRST_VGPR, FIRST_AGPR + 256))
_ACCUMULATORS = frozenset(range(FIRST_AGPR, FIRST_AGPR + 256))
_EXEC, _VCC = frozenset({EXEC, EXEC + 1}), frozenset({VCC, VCC + 1})
_FAR = 1 << 30
_LONGEST_REPLAY = 5  # instructions: as far as llc looks back, since the manuals give no figure


class Line:
    """What issues at once: an instruction, or the two halves of a dual issue."""

    def __init__(self, halves: Sequence[Instruction]) -> None:
        self.first = first = halves[0]
        self.name, self.unit, self.traits = first.name, first.opcode.unit, first.opcode.traits
        self.reads = frozenset().union(*(half.reads for half in halves))
        self.writes = frozenset().union(*(half.writes for half in halves))
        self.uses = [use for half in halves for use in half.uses + half.defs * ("tied" in half.opcode.traits)]
        self.is_valu = self.unit == "valu"
        self.is_plain = self.is_valu and "mfma" not in self.traits
        self.wait_states = first.uses[0].constant() + 1 if self.name == "s_nop" else 1

    def source(self, position: int) -> Registers:
        """A sparse product adds to its result."""
        is_sparse_addend = position == 2 and {"mfma", "tied"} <= self.traits
        return self.writes if is_sparse_addend else {*self.first.uses[position].registers}

    def drains(self, field: str) -> bool:
        """Whether it waits for one of the counters inside the ALUs to be zero."""
        if self.name != "s_waitcnt_depctr":
            return False
        number = self.first.uses[0].number
        bits = {"va_vdst": 0xF000, "vm_vsrc": 0x1C, "sa_sdst": 1}[field]
        return not number & bits if isinstance(number, int) else f"{field}(0)" in self.first.text


class Comment(Line):
    """Inline assembly that only names its operands. It takes no time, and may stand for any vector instruction."""

    def __init__(self, idle: Sequence[Instruction], reads: Registers, writes: Registers) -> None:
        super().__init__(idle)
        self.name, self.unit, self.wait_states = "", "comment", 0
        self.reads, self.writes = frozenset(reads), frozenset(writes)


class _Link(NamedTuple):
    """The next instruction of a chain. `matches` takes it and the registers so far, and gives those that go on."""

    matches: Callable[[Line, Registers], Registers]
    within: int = _FAR
    unless: Callable[[Line], object] = lambda line: False  # something between that breaks the chain
    counts: Callable[[Line], int] = lambda line: line.wait_states
    needs: Callable[[Line, Line], int] | None = None  # the distance, if it depends on the first and this instruction
    goes_on: bool = False  # whether the distance counts from the start of the chain
    renews: Callable[[Line], Registers] = lambda line: _NONE  # registers that something between takes out of it


class _Hazard(NamedTuple):
    where: str
    starts: Callable[[Line], Registers]
    links: Sequence[_Link]


def _when(test: Callable[[Line], object], registers: Callable[[Line], Registers]) -> Callable[[Line], Registers]:
    return lambda line: registers(line) if test(line) else _NONE


def _marks(test: Callable[[Line], object]) -> Callable[[Line], Registers]:
    return _when(test, lambda line: _SOMETHING)


def _shares(test: Callable[[Line], object], own: Callable[[Line], Registers]) -> Callable[[Line, Registers], Registers]:
    return lambda line, registers: registers & own(line) if test(line) else _NONE


def _reads(test: Callable[[Line], object]) -> Callable[[Line, Registers], Registers]:
    return _shares(test, lambda line: line.reads)


def _writes(test: Callable[[Line], object]) -> Callable[[Line, Registers], Registers]:
    return _shares(test, lambda line: line.writes)


def _touches(test: Callable[[Line], object]) -> Callable[[Line, Registers], Registers]:
    return _shares(test, lambda line: line.reads | line.writes)


def _is(test: Callable[[Line], object]) -> Callable[[Line, Registers], Registers]:
    return lambda line, registers: registers if test(line) else _NONE


def _unit(*units: str) -> Callable[[Line], bool]:
    return lambda line: line.unit in units


def _trait(name: str) -> Callable[[Line], bool]:
    return lambda line: name in line.traits


def _named(*prefixes: str) -> Callable[[Line], bool]:
    return lambda line: line.name.startswith(prefixes)


def _written(test: Callable[[Line], object], among: Registers) -> Callable[[Line], Registers]:
    return _when(test, lambda line: line.writes & among)


_VALU, _SALU, _SMEM, _VMEM, _MFMA = _unit("valu"), _unit("salu"), _unit("smem"), _unit("vmem"), _trait("mfma")
_ANY_VALU, _VECTOR_WORK = _unit("valu", "comment"), _unit("valu", "vmem", "lds", "export")


def _plain(line: Line) -> bool:
    return line.is_plain


def _is_dpp(line: Line) -> bool:
    return "row_mask" in line.first.modifiers


def _wide_data(line: Line) -> Registers:
    """A store of more than 64 bits reads them late, unless a scalar offset delays what follows."""
    instruction = line.first
    position, encoding = instruction.opcode.data, instruction.opcode.encoding
    if position is None or line.unit != "vmem" or encoding == "mimg" or instruction.uses[position].size <= 2:
        return _NONE
    return _NONE if encoding == "mubuf" and instruction.uses[-1].first >= 0 else line.source(position)


def _hardware_register(line: Line) -> Registers:
    return {hash(line.first.uses[0].text.partition(",")[0].rstrip(")"))}


def _writes_part(line: Line) -> bool:
    """Whether a result is shifted into place, which the next instruction would not wait for.

    The manual leaves open whether a packed instruction's high half is. AMD's compiler takes it to be.
    """
    instruction, opcode = line.first, line.first.opcode
    if opcode.encoding == "vop3p":
        return "op_sel" in line.traits and bool(instruction.bits("op_sel_hi", "mix" not in line.traits)[0])
    selects = opcode.encoding == "vop3" and any(instruction.bits("op_sel")[min(len(instruction.uses), 3) :])
    return line.unit == "comment" or instruction.modifiers.get("dst_sel", "DWORD") != "DWORD" or selects


def _after_dot(dot: Line, line: Line) -> int:
    """A dot product may add to the result of the same operation."""
    return 3 * (line.name != dot.name or bool(dot.writes & (line.source(0) | line.source(1))))


def _matrix_result(product: Line, line: Line) -> int:
    """Until an instruction outside the matrix unit, or another product's factor, may touch a result."""
    target, passes = product.first.target, product.first.opcode.passes
    is_read = bool(product.writes & line.reads)
    if not target.has("gfx90a-insts"):
        return 4 if "mfma" in line.traits else passes + 2 if is_read else passes - 1
    if "dgemm" in product.traits:
        if is_read and not line.is_valu:
            return 9 if passes == 4 else 18
        return 6 if passes == 4 else 19 if is_read and target.has("gfx950-insts") else 11
    if target.has("gfx940-insts") and "xdl" not in product.traits:
        return passes + 2
    return passes + 3 + (passes > 2 and target.has("gfx950-insts"))


def _matrix_addend(product: Line, line: Line) -> int:
    """Until another product may add to a result. The very same registers are forwarded."""
    target, passes, is_double = product.first.target, product.first.opcode.passes, "dgemm" in product.traits
    if line.source(2) == product.writes:
        is_small = passes == 4 and "dgemm" in line.traits if is_double else passes == 2 and target.has("gfx940-insts")
        return passes * is_small
    if not target.has("gfx90a-insts"):
        return 2
    if is_double:
        return 0 if "dgemm" not in line.traits else 4 if passes == 4 else passes + 1
    if not target.has("gfx940-insts"):
        return passes + ("dgemm" in line.traits)
    return passes + 1 if "xdl" in product.traits else passes * ("xdl" not in line.traits)


def _addend_read(product: Line, _: Line) -> int:
    """Until the addend of a product may be overwritten."""
    target, passes = product.first.target, product.first.opcode.passes
    if not target.has("gfx90a-insts"):
        return passes - 3
    return (
        0 if "dgemm" in product.traits or (target.has("gfx940-insts") and "xdl" not in product.traits) else passes - 1
    )


def _factors(line: Line) -> Registers:
    """With the index of a sparse one."""
    return {register for use in line.first.uses[: 2 + ("tied" in line.traits)] for register in use.registers}


def _ends_vector_results(line: Line) -> bool:
    return line.unit in ("vmem", "lds", "export") or line.drains("va_vdst")


def _waits_for(line: Line, *counters: str) -> bool:
    counts = line.first.wait_counts() if "wait" in line.traits else {}
    return all(counts.get(counter) == 0 for counter in counters)


def _lane_mask(line: Line) -> Registers:
    masks = {register for use in line.first.uses if use.slot.kind == "mask" for register in use.registers}
    return (_VCC if "vcc" in line.first.opcode.reads else masks) - _EXEC


def _idle_cycles(line: Line) -> int:
    return 0 if "wait" in line.traits else line.wait_states


def _replaces_mask(line: Line) -> bool:
    """The vector unit holds the last scalar that it read, a literal too."""
    is_literal = any(use.first < 0 and use.text.startswith("0x") for use in line.first.uses)
    return line.drains("sa_sdst") or (line.is_valu and (is_literal or bool(line.reads & _SCALARS - _EXEC)))


def _across_branch(first: Callable[[Line], object], second: Callable[[Line], object]) -> _Hazard:
    def ends(line: Line) -> object:
        return first(line) or second(line) or _waits_for(line, "vscnt")

    links = [_Link(_is(_trait("branch")), unless=ends), _Link(_is(second), unless=ends)]
    return _Hazard("lds-branch-vmem-war-hazard", _marks(first), links)


def _is_segment_access(line: Line) -> bool:
    return line.unit == "vmem" and line.first.opcode.encoding != "flat"


def _halves(operands: Sequence[Operand]) -> Registers:
    """Numbers the halves of VGPRs, which the vector unit follows apart."""
    named = ((each, half) for each in operands for half in (0, 1) if "hl"[half] not in each.modifiers)
    return {2 * register + half for each, half in named for register in each.registers if register >= FIRST_VGPR}


def _valus(line: Line) -> int:
    return line.is_valu


def _other_result(line: Line, registers: Registers) -> Registers:
    """The first of its results, marked by its sign, with those that it leaves alone."""
    own = line.writes & _VECTORS
    return {-min(own), *(registers - own)} if line.is_valu and own and registers - own else _NONE


def _reads_both(line: Line, registers: Registers) -> Registers:
    uses = {register for use in line.uses for register in use.registers}
    return registers & uses if line.is_valu and -min(registers) in uses else _NONE


def _pair(where: str, starts: Callable[[Line], Registers], *link: object, **more: object) -> _Hazard:
    return _Hazard(where, starts, [_Link(*link, **more)])  # type: ignore[arg-type]


_VALU_SCALARS, _VALU_VECTORS = _written(_VALU, _SCALARS), _written(_plain, _VECTORS)
_VALU_EXEC, _MATRIX_RESULTS = _written(_VALU, _EXEC), _written(_MFMA, _VECTORS)
_SETREG = _when(_named("s_setreg"), _hardware_register)
_CDNA1 = "mai-insts&!gfx90a-insts"
_HAZARDS = (
    # GFX6 to GFX9
    _pair("8-9", _VALU_SCALARS, _reads(_VMEM), 5),
    _pair("6", _VALU_SCALARS, _reads(_SMEM), 4),
    _pair("6", _written(_SALU, _SCALARS), _reads(_named("s_buffer_load")), 4),
    _pair("6-9", _VALU_SCALARS, _shares(_named("v_readlane", "v_writelane"), lambda line: line.source(1)), 4),
    _pair("6-9", _written(_VALU, _VCC), _is(_named("v_div_fmas")), 4),
    _pair("6-9", _SETREG, _shares(_named("s_getreg"), _hardware_register), 2),
    _pair("6-7", _SETREG, _shares(_named("s_setreg"), _hardware_register), 1),
    _pair("8-9", _SETREG, _shares(_named("s_setreg"), _hardware_register), 2),
    _pair("8-9", _written(_SALU, {M0}), _is(_named("s_sendmsg", "s_ttracedata")), 1),
    _pair("8-9", _written(_SALU, {M0}), _is(lambda line: "gds" in line.first.modifiers), 1),
    _pair("9", _written(_SALU, {M0}), _is(_trait("to_lds")), 1),
    _pair("9", _written(_SALU, {M0}), _is(_named("v_interp_p1_", "v_interp_p2_f32", "v_interp_mov", "s_movrel")), 1),
    _pair("7-9", _wide_data, _writes(_ANY_VALU), 1),
    _pair("8-9", _written(_VALU, _VECTORS), _touches(_is_dpp), 2),
    _pair("8-9", _VALU_EXEC, _is(_is_dpp), 5),
    # CDNA
    _pair("gfx940-insts", _wide_data, _writes(_ANY_VALU), 2),
    _pair("gfx940-insts", _VALU_SCALARS, _reads(_VALU), 2),
    _pair("gfx940-insts", _VALU_VECTORS, _shares(_named("v_readlane", "v_readfirst"), lambda line: line.source(0)), 1),
    _pair("gfx940-insts", _VALU_EXEC, _is(_trait("one_lane")), 4),
    _pair("gfx940-insts", _written(_writes_part, _VECTORS), _touches(_ANY_VALU), 1),
    _pair("gfx940-insts", _written(_unit("comment"), _SCALARS), _touches(_ANY_VALU), 1),
    _pair(
        "gfx940-insts",
        _written(_trait("transcendental"), _VECTORS),
        _reads(lambda line: line.is_valu and "transcendental" not in line.traits),
        1,
    ),
    _pair("gfx950-insts", _VALU_VECTORS, _touches(lambda line: line.is_valu and "permutes" in line.traits), 2),
    _pair(
        "gfx90a-insts",
        _written(_trait("dot"), _VECTORS),
        _touches(lambda line: _VECTOR_WORK(line) and not _MFMA(line)),
        3,
        needs=_after_dot,
    ),
    _pair("mai-insts", _VALU_EXEC, _is(_MFMA), 4),
    _pair(
        "gfx90a-insts", _written(lambda line: line.is_plain and "dot" not in line.traits, _VECTORS), _reads(_MFMA), 2
    ),
    _pair(_CDNA1, _written(_VALU, _VECTORS - _ACCUMULATORS), _reads(_named("v_mfma", "v_accvgpr_write")), 2),
    _pair(_CDNA1, _written(_plain, _ACCUMULATORS), _reads(_MFMA), 1),
    _pair(_CDNA1, _written(_plain, _ACCUMULATORS), _shares(_MFMA, _factors), 3),
    _pair(_CDNA1, _written(_plain, _ACCUMULATORS), _reads(_plain), 3),
    _pair(_CDNA1, _written(_named("v_accvgpr_read"), _VECTORS), _reads(_unit("vmem", "lds")), 2),
    _pair("mai-insts", _MATRIX_RESULTS, _shares(_MFMA, _factors), 20, needs=_matrix_result),
    _pair("mai-insts", _MATRIX_RESULTS, _shares(_MFMA, lambda line: line.source(2)), 20, needs=_matrix_addend),
    _pair(
        "mai-insts",
        _MATRIX_RESULTS,
        _touches(lambda line: _VECTOR_WORK(line) and not _MFMA(line)),
        20,
        needs=_matrix_result,
    ),
    _pair(
        "mai-insts",
        _when(_MFMA, lambda line: line.source(2)),
        _writes(lambda line: _VECTOR_WORK(line) and not _MFMA(line)),
        15,
        needs=_addend_read,
    ),
    # GFX10
    _pair(
        "vmem-to-scalar-write-hazard",
        _when(_unit("vmem", "lds"), lambda line: line.reads & _SCALARS | _EXEC),
        _shares(_unit("salu", "smem"), lambda line: {each for result in line.first.defs for each in result.registers}),
        unless=lambda line: line.is_valu or line.drains("vm_vsrc") or _waits_for(line, "vmcnt", "expcnt", "lgkmcnt"),
    ),
    _pair(
        "smem-to-vector-write-hazard",
        _when(_SMEM, lambda line: line.reads),
        _writes(_VALU),
        unless=lambda line: _waits_for(line, "lgkmcnt") if "wait" in line.traits else _SALU(line),
    ),
    _pair(
        "vcmpx-permlane-hazard",
        _VALU_EXEC,
        _is(_named("v_permlane")),
        unless=lambda line: line.is_valu and line.name != "v_nop",
    ),
    _pair(
        "vcmpx-exec-war-hazard",
        _when(_SALU, lambda line: line.reads & _EXEC),
        _writes(_VALU),
        unless=lambda line: line.drains("sa_sdst") or _VALU_SCALARS(line),
    ),
    _across_branch(_unit("lds"), _is_segment_access),
    _across_branch(_is_segment_access, _unit("lds")),
    # GFX11 and GFX12
    _pair(
        "valu-trans-use-hazard",
        _when(_trait("transcendental"), lambda line: _halves(line.first.defs)),
        _shares(_VALU, lambda line: _halves(line.uses)),
        6,
        unless=_ends_vector_results,
        counts=lambda line: 3 if "transcendental" in line.traits else line.is_valu,  # two of them are enough
    ),
    _pair("11+", _written(_trait("wmma"), _VECTORS), _shares(_trait("wmma"), _factors), 1, counts=_valus),
    _pair(
        "11",
        _marks(lambda line: line.name != "s_nop"),
        _is(lambda line: "MSG_DEALLOC_VGPRS" in line.first.text),
        1,
    ),
    _Hazard(  # after its exports, a wave gives way for two cycles
        "required-export-priority",
        _marks(_unit("export")),
        [_Link(_is(_named("s_setprio")), 1), _Link(_is(_named("s_setprio", "s_endpgm")), 2, counts=_idle_cycles)],
    ),
    _Hazard(
        "valu-mask-write-hazard&wavefrontsize64",
        _when(_VALU, _lane_mask),
        [
            _Link(_writes(_SALU), unless=_replaces_mask, renews=_when(_VALU, lambda line: line.writes)),
            _Link(_reads(_unit("salu", "valu")), 2, lambda line: line.drains("sa_sdst")),
        ],
    ),
    _Hazard(
        "valu-partial-forwarding-hazard&wavefrontsize64",
        _VALU_VECTORS,
        [
            _Link(_is(_written(_SALU, _EXEC)), 3, _ends_vector_results, _valus),
            _Link(_other_result, 3, _ends_vector_results, _valus, goes_on=True),
            _Link(_reads_both, 5, _ends_vector_results, _valus),
        ],
    ),
)


class Code(NamedTuple):
    """One function, by the indices of its instructions."""

    lines: Mapping[int, Line | None]  # None for a comment, which takes no time
    successors: Mapping[int, Sequence[int]]


def _chains(code: Code, hazard: _Hazard) -> Iterator[tuple[int, int]]:
    seen: set[object] = set()
    for start, cause in code.lines.items():
        if cause is None or not (registers := hazard.starts(cause)):
            continue
        work = [(index, 0, frozenset(registers), 0) for index in code.successors[start]]
        while work:
            index, stage, registers, passed = state = work.pop()
            line, link = code.lines[index], hazard.links[stage]
            if passed >= link.within or (key := (state, link.needs and cause)) in seen:
                continue
            seen.add(key)
            if (
                line
                and (kept := link.matches(line, registers))
                and (not link.needs or passed < link.needs(cause, line))
            ):
                if stage + 1 == len(hazard.links):
                    yield start, index
                else:
                    so_far = passed * hazard.links[stage + 1].goes_on
                    work += [(after, stage + 1, frozenset(kept), so_far) for after in code.successors[index]]
            if not (line and link.unless(line)) and (
                registers := registers.difference(link.renews(line) if line else ())
            ):
                passed += link.counts(line) if line and link.within < _FAR else 0
                work += [(after, stage, registers, passed) for after in code.successors[index]]


def _replayed(code: Code, target: Target) -> Iterator[tuple[int, int]]:
    """After a page fault a whole run of memory instructions starts again, so it must not change what it reads."""
    units = ("smem", "vmem") if target.has("wait-states") else ("smem",)
    run: list[Line] = []
    for (before, previous), (index, line) in pairwise(sorted(code.lines.items())):
        if previous and line and line.unit == previous.unit and line.unit in units and index in code.successors[before]:
            run = [*run, previous][-_LONGEST_REPLAY:]
            writes = frozenset().union(*(each.writes for each in run))
            if writes and ("store" in line.traits or any(each.reads & (writes | line.writes) for each in (*run, line))):
                yield before, index
        else:
            run = []


def find_hazards(code: Code, target: Target) -> Iterator[tuple[int, int]]:
    """The first and the last instruction of each."""
    for hazard in _HAZARDS:
        if target.matches(hazard.where):
            yield from _chains(code, hazard)
    if target.may_replay:
        yield from _replayed(code, target)
