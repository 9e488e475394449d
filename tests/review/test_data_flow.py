"""A function is never called `renamed` when its data flow changed.

Random programs run on an interpreter that knows only the tables here, which are written from the manuals and share
nothing with the review's own. Each value is a hash of what it was computed from.
"""

import re
from collections import Counter
from random import Random
from typing import NamedTuple

import pytest

from litcheck.review.changes import compare
from litcheck.review.words import Word

REGISTERS = 7


class Target(NamedTuple):
    """A form is its text, what it reads and what it writes: digits are its operands, and words are fixed registers."""

    triple: str
    registers: list[dict[str, str]]
    forms: list[tuple[str, str, str]]
    branch: tuple[str, str]
    call: tuple[str, str, str] | None
    leave: tuple[str, str]


def _x86(name, byte):
    return {"n": name, "l": f"%e{name}", "q": f"%r{name}", "b": f"%{byte}"}


TARGETS = [
    Target(
        "x86_64",
        [
            _x86("ax", "al"),
            _x86("cx", "cl"),
            _x86("dx", "dl"),
            _x86("si", "sil"),
            _x86("bx", "bl"),
            *({"n": r, "l": f"%{r}d", "q": f"%{r}", "b": f"%{r}b"} for r in ("r8", "r9")),
        ],
        [
            ("movl $7, {0[l]}", "", "0"),
            ("movl {0[l]}, {1[l]}", "0", "1"),
            ("movb {0[b]}, {1[b]}", "0 1", "1"),
            ("leal 1({0[q]},{1[q]}), {2[l]}", "0 1", "2"),
            ("subl {0[l]}, {1[l]}", "0 1", "1 flags"),
            ("xorl {0[l]}, {0[l]}", "", "0 flags"),
            ("cmovel {0[l]}, {1[l]}", "0 1 flags", "1"),
            ("cmpl {0[l]}, {1[l]}", "0 1", "flags"),
            ("mull {0[l]}", "0 ax", "ax dx flags"),
            ("cltd", "ax", "dx"),
            ("xchgl {0[l]}, {1[l]}", "0 1", "0 1"),
            ("movl {0[l]}, (%rdi)", "0", "memory"),
        ],
        ("jne", "flags"),
        ("callq g", "si dx cx r8 r9", "ax cx dx si r8 r9 flags"),
        ("retq", "ax bx"),
    ),
    Target(
        "aarch64",
        [{"n": f"x{n}", "w": f"w{n}", "x": f"x{n}"} for n in (0, 1, 8, 9, 10, 11, 19)],
        [
            ("mov {0[w]}, #7 // =0x7", "", "0"),
            ("movk {0[x]}, #1, lsl #16", "0", "0"),
            ("sub {0[w]}, {1[w]}, {2[w]}", "1 2", "0"),
            ("bfi {0[x]}, {1[x]}, #4, #4", "0 1", "0"),
            ("csel {0[x]}, {1[x]}, {2[x]}, eq", "1 2 flags", "0"),
            ("cmp {0[x]}, {1[x]}", "0 1", "flags"),
            ("ldr {0[x]}, [{1[x]}, #8]", "1", "0"),
            ("str {0[x]}, [{1[x]}], #8", "0 1", "1 memory"),
            ("str {0[x]}, [sp]", "0", "memory"),
        ],
        ("b.ne", "flags"),
        ("bl g", "x0 x1 x8", "x0 x1 x8 x9 x10 x11 flags"),
        ("ret", "x0 x19"),
    ),
    Target(
        "amdgcn",
        [{"n": f"v{n}", "next": f"v{n + 1}", "pair": f"v[{n}:{n + 1}]"} for n in range(REGISTERS)],
        [
            ("v_mov_b32_e32 {0[n]}, 7", "", "0"),
            ("v_sub_f32_e32 {0[n]}, {1[n]}, {2[n]}", "1 2", "0"),
            ("v_fmac_f32_e32 {0[n]}, {1[n]}, {2[n]}", "0 1 2", "0"),
            ("v_mov_b32_dpp {0[n]}, {1[n]} row_shr:1", "0 1", "0"),
            ("v_dual_mov_b32 {0[n]}, {1[n]} :: v_dual_mov_b32 v9, {2[n]}", "1 2", "0 v9"),
            ("v_cmp_lt_f32_e32 vcc, {0[n]}, {1[n]}", "0 1", "flags"),
            ("global_load_short_d16_hi {0[n]}, {1[pair]}, off", "0 1 1+", "0"),
            ("v_cvt_f64_i32_e32 {0[pair]}, {1[n]}", "1", "0 0+"),
            ("ds_write_b32 {0[n]}, {1[n]}", "0 1", "memory"),
        ],
        ("s_cbranch_vccz", "flags"),
        None,
        ("s_setpc_b64 s[30:31]", "v0"),
    ),
    Target(
        "riscv64",
        [{"n": name} for name in ("a0", "a1", "a2", "t0", "t1", "t2", "s1")],
        [
            ("li {0[n]}, 7", "", "0"),
            ("sub {0[n]}, {1[n]}, {2[n]}", "1 2", "0"),
            ("th.mula {0[n]}, {1[n]}, {2[n]}", "0 1 2", "0"),
            ("ld {0[n]}, 8({1[n]})", "1", "0"),
            ("sw {0[n]}, 0({1[n]})", "0 1", "memory"),
        ],
        ("bnez a1,", "a1"),
        ("call g", "a0 a1 a2", "a0 a1 a2 t0 t1 t2"),
        ("ret", "a0 s1"),
    ),
]


def random_program(rng, target):
    """Each step is a form and its operands; one branch goes forwards or backwards to one label."""
    forms = target.forms + [target.call] * bool(target.call)
    steps = [(rng.choice(forms), rng.choices(range(REGISTERS), k=3)) for _ in range(rng.randint(1, 5))]
    for line in reversed(range(len(steps))):  # The last form is a store, which gives a result a reader.
        if (result := re.search(r"\b\d", steps[line][0][2])) and rng.random() < 0.7:
            steps.insert(rng.randint(line + 1, len(steps)), (target.forms[-1], [steps[line][1][int(result[0])]] * 3))
    if rng.random() < 0.5:
        for form in ((".LBB0_1:", "", ""), (f"{target.branch[0]} .LBB0_1", target.branch[1], "branch")):
            steps.insert(rng.randint(0, len(steps)), (form, [0, 0, 0]))
    return [*steps, ((target.leave[0], target.leave[1], "memory"), [0, 0, 0])]


def reallocated(rng, steps):
    """Gives a result another register, as an allocator would, but without asking whether that is right."""
    results = [(line, int(name)) for line, (form, _) in enumerate(steps) for name in re.findall(r"\b\d", form[2])]
    start, place = rng.choice(results or [(0, 0)])
    was, now = steps[start][1][place], rng.randrange(REGISTERS)
    new = [(form, list(operands)) for form, operands in steps]
    new[start][1][place] = now
    for _, operands in new[start + 1 : rng.choice([None, None, start + 2])]:
        operands[:] = [now if each == was else each for each in operands]
    return new


def behaviour(target, steps, seed):
    values, trace, at = {}, [], 0
    for _ in range(40):
        (text, reads, writes), operands = steps[at]

        def register(name, operands=operands):
            return (
                target.registers[operands[int(name[0])]]["next" if "+" in name else "n"] if name[0].isdigit() else name
            )

        value = Random(repr((seed, text, [values.get(each, each) for each in map(register, reads.split())]))).random()
        values.update((register(name), (value, place)) for place, name in enumerate(writes.split()))
        if "memory" in writes or " g" in text:
            trace.append(value)
        at += 1
        if writes == "branch" and value < 0.5:
            at = next(line for line, (form, _) in enumerate(steps) if form[0] == ".LBB0_1:")
        if at == len(steps):
            break
    return trace


def as_test(target, steps):
    lines = [form[0].format(*(target.registers[each] for each in operands)) for form, operands in steps]
    checks = "".join(f"; CHECK-NEXT:    {line}\n" for line in lines)
    return (
        f"; RUN: llc -mtriple={target.triple} < %s | FileCheck %s\ndefine i32 @f() {{\n; CHECK-LABEL: f:\n{checks}}}\n"
    )


def word_for(old, new):
    changes = compare("t.ll", old.encode(), new.encode())
    return changes[0].word if changes else None


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.triple)
def test_registers(target):
    seen = Counter()
    for seed in range(1000):
        rng = Random(seed)
        old = random_program(rng, target)
        new = reallocated(rng, old)
        word = word_for(as_test(target, old), as_test(target, new))
        if word is Word.RENAMED or (word and seed < 200):
            is_same = all(behaviour(target, old, run) == behaviour(target, new, run) for run in range(6))
            assert is_same or word is not Word.RENAMED, as_test(target, old) + as_test(target, new)
            seen[word, is_same] += 1
    assert seen[Word.RENAMED, True] > 30
    assert seen[Word.CHANGED, False] > 30


def ir_test(names, operands, has_signature):
    """Each value is captured where it first appears, as generated checks do."""
    lines = [f"({', '.join(f'i32 <{n}>' for n in range(3))})"] * has_signature
    lines += [f"<{3 + line}> = sub i32 <{left}>, <{right}>" for line, (left, right) in enumerate(operands)]
    captured = set()

    def spell(found):
        name = names[int(found[1])]
        is_new = name not in captured
        captured.add(name)
        return f"[[{name}:%.*]]" if is_new else f"[[{name}]]"

    suffixes = ["SAME"] * has_signature + ["NEXT"] * len(operands)
    body = "".join(f"; CHECK-{suffix}: {line}\n" for suffix, line in zip(suffixes, lines, strict=True))
    return "; RUN: opt -S < %s | FileCheck %s\n; CHECK-LABEL: @f(\n" + re.sub(r"<(\d+)>", spell, body)


@pytest.mark.parametrize("has_signature", [False, True])
def test_variables(has_signature):
    for seed in range(300):
        rng = Random(seed)
        old = [(rng.randrange(3 + line), rng.randrange(3 + line)) for line in range(4)]
        new, line = list(old), rng.randrange(4)
        new[line] = rng.choice([old[line], old[line][::-1], (old[line][0], rng.randrange(3 + line))])
        names = ["A", "B", "C", "TMP1", "TMP2", "TMP3", "TMP4"]
        # Without a signature, only its name says which argument a variable is.
        fresh = (rng.sample("ABCX", 3) if has_signature else names[:3]) + rng.sample(
            ["TMP2", "TMP3", "TMP4", "R", "S"], 4
        )
        word = word_for(ir_test(names, old, has_signature), ir_test(fresh, new, has_signature))
        assert (word in (Word.RENAMED, None)) == (old == new)
