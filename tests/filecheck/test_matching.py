"""Verdicts that need no LLVM to compare with."""

import pytest

from litcheck.filecheck import Cache, run
from litcheck.filecheck.directives import Kind, scan


def outcome(checks, text, *flags, **options):
    return run(["t", *flags], text.encode("latin-1"), files={"t": checks.encode("latin-1") + b"\n"}, **options)


@pytest.mark.parametrize(
    ("checks", "good", "bad", "flags"),
    [
        ("CHECK: a b", "a \t b", "ab", ""),
        ("CHECK: a b", "a b", "a  b", "--strict-whitespace"),
        ("CHECK: a", " a ", "ab", "--match-full-lines"),
        ("CHECK: {{[a-c]}}\xe9", "B\xe9", "B\xc9", "--ignore-case"),
        ("CHECK: a\nCHECK-NEXT: b\nCHECK-NEXT: c\nCHECK-NEXT: d", "a\n b\n c\n d", "a\n b\n c\n\n d", ""),
        ("CHECK: a\nCHECK-SAME: b", "a b", "a\nb", ""),
        ("CHECK: a\nCHECK-EMPTY:\nCHECK-NEXT: b", "a\r\n\r\nb", "a\n \nb", ""),
        ("CHECK: a\nCHECK-NOT: x\nCHECK: b", "x a b x", "a x b", ""),
        ("CHECK-DAG: a\nCHECK-DAG: b\nCHECK-DAG: a", "b a a", "b a", ""),
        ("CHECK-LABEL: f\nCHECK: x\nCHECK-LABEL: g", "f x g", "f g x", ""),
        ("CHECK-COUNT-3: a", "a a a", "a a", ""),
        ("CHECK{LITERAL}: [[a]]{{b}}", "[[a]]{{b}}", "ab", ""),
        ("COM: CHECK: x\nCHECK: a", "a", "x", ""),
        ("A: a\nB: b\nCHECK: x", "a b", "b a", "-check-prefixes A,B"),
        ("CHECK: a", "a", "a x", "--implicit-check-not=x"),
        ("CHECK: [[X:[a-z]+]] [[X]];", "ab ab;", "ab cd;", ""),
        ("CHECK: [[X]]", "a.b", "axb", "-DX=a.b"),
        ("CHECK: [[#%#.4x,N:]]\nCHECK: [[#div(N,2)+1]]", "0x00fe 0x0080", "0x00fe 0x80", ""),
        ("\nCHECK: [[@LINE+1]] [[#@LINE-1]]", "3 1", "2 2", ""),
        ("CHECK: a\nCHECK-SAME: {{^}}b", "ab", "a b", ""),
        ("CHECK: {{\\d}}", "d", "1", ""),
    ],
)
def test_verdicts(checks, good, bad, flags):
    assert outcome(checks, good, *flags.split()).exit_code == 0
    assert outcome(checks, bad, *flags.split()).exit_code == 1


@pytest.mark.parametrize(
    ("pattern", "text", "captured"),
    [
        ("[[X:i1|i16]]", "i16", "i16"),
        ("[[X:a|ab]]{{b?}}", "ab", "ab"),
        ("[[X:a*]]{{(ab)?}}", "aab", "a"),
        ("[[X:.*]] = {{.*}}", "a = b = c", "a = b"),
    ],
)
def test_groups_are_posix(pattern, text, captured):
    assert outcome(f"CHECK: {pattern}\nCHECK-NEXT: <[[X]]>", f"{text}\n<{captured}>").exit_code == 0


@pytest.mark.parametrize("regex", ["(a*)*[bc]", "(a|aa)+[bc]", ".*a.*a.*a.*a.*a.*[bc]", "(.|[[:space:]])*[bc]"])
def test_patterns_that_backtrack_badly_finish(regex):
    assert outcome(f"CHECK: {{{{{regex}}}}}", "a" * 20_000).exit_code == 1
    assert outcome(f"CHECK: {{{{{regex}}}}}", "a" * 20_000 + "b").exit_code == 0


def test_twenty_back_references_and_no_more():
    def repeat_last_of(count):
        definitions = "".join(f"[[V{number}:.]]" for number in range(count))
        return f"CHECK: {definitions}=[[V{count - 1}]]"

    assert outcome(repeat_last_of(20), "abcdefghijklmnopqrst=t").exit_code == 0
    assert outcome(repeat_last_of(20), "abcdefghijklmnopqrst=b0").exit_code == 1
    assert b"error: Can't back-reference more than 20 variables" in outcome(repeat_last_of(21), "a").stderr


@pytest.mark.parametrize(
    ("checks", "flags", "message"),
    [
        ("CHECK: {{" + "(" * 5000 + "a" + ")" * 5000 + "}}", [], b"nested too deeply"),
        ("CHECK: [[#" + "(" * 5000 + "1" + ")" * 5000 + "]]", [], b"nested too deeply"),
        ("CHECK: [[#%.99999999999u,1]]", [], b"invalid precision"),
        ("CHECK: a", ["-D#N="], b"missing expression in numeric variable definition"),
        ("CHECK: a", ["--input-file=absent"], b"Could not open input file 'absent': No such file"),
        ("nothing", [], b"no check strings found with prefix 'CHECK:'"),
    ],
    ids=["regex", "expression", "precision", "define", "file", "prefix"],
)
def test_bad_input_is_named(checks, flags, message):
    result = outcome(checks, "a", *flags)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_cache_changes_no_result():
    cache = Cache()
    checks = "A: [[X:a]]\nB: [[X]]"
    assert outcome(checks, "a a", "--check-prefixes=A,B", cache=cache).exit_code == 0
    assert outcome(checks, "a", "--check-prefixes=A,B", cache=cache).exit_code == 1
    assert b"undefined variable: X" in outcome(checks, "a", "--check-prefix=B", cache=cache).stderr
    assert outcome(checks, "a", "--check-prefix=B", "-DX=a", cache=cache).exit_code == 0
    assert outcome("A: b\nB: b", "a a", "--check-prefixes=A,B", cache=cache).exit_code == 1


def test_paths_and_flags_come_from_the_caller(tmp_path):
    (tmp_path / "my checks").write_text("A: x y\n")
    (tmp_path / "flags").write_text("'my checks' --check-prefix=A\n")
    env = {"FILECHECK_OPTS": "--implicit-check-not='z z'"}
    assert run(["@flags"], lambda: b"x y z", cwd=str(tmp_path), env=env).exit_code == 0
    assert run(["@flags"], lambda: b"x y z z", cwd=str(tmp_path), env=env).exit_code == 1


def test_scan():
    found = scan("RUN: A: x\n; A-DAG:  one \nXA: no\nA-COUNT-2: two\nA_NOT: x\n", ["A"], ["RUN"])
    assert [(each.line, each.kind, each.count, each.body) for each in found] == [
        (2, Kind.DAG, 1, "one"),
        (4, Kind.PLAIN, 2, "two"),
        (5, Kind.MISSPELLED, 1, "x"),
    ]


@pytest.mark.parametrize("suffix", ["", "-NEXT", "-DAG", "-COUNT-2"])
def test_a_pattern_of_empty_variables_matches_nothing(suffix):
    assert outcome(f"CHECK: key=[[V:.*]]\nCHECK{suffix}: [[V]]", "key=\nmore\n").exit_code == 1
    assert outcome(f"CHECK: key=[[V:.*]]\nCHECK{suffix}: [[V]]o", "key=\nno no\n").exit_code == 0
    assert outcome("CHECK-NOT: [[V]][[V]]", "text", "-DV=").exit_code == 0


def test_a_failure_keeps_only_the_variables_of_its_block():
    blocks = range(50)
    checks = "".join(f"CHECK-LABEL: f{n}:\nCHECK: [[V{n}:a]] [[#N{n}:]]\nCHECK: [[V{n}]][[#N{n}]]!\n" for n in blocks)
    failures = outcome(checks, "".join(f"f{n}: a 7\n" for n in blocks)).failures
    assert [each.scene.values.strings for each in failures] == [{f"V{n}": "a"} for n in blocks]
    assert [each.scene.values.numbers for each in failures] == [{f"N{n}": 7} for n in blocks]


def test_labels_forget_locals_and_keep_globals_in_any_order():
    checks = "CHECK-LABEL: f\nCHECK: [[A:a]][[$B:b]]\nCHECK-LABEL: g\nCHECK: [[$C:c]][[A:a]][[$B:x]]\nCHECK-LABEL: h\n"
    assert outcome(checks + "CHECK: [[$B]][[$C]]", "f ab g cax h xc", "--enable-var-scope").exit_code == 0
    assert b"undefined variable: A" in outcome(checks + "CHECK: [[A]]", "f ab g cax h a", "--enable-var-scope").stderr
