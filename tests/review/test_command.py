import re
import subprocess
from pathlib import Path

import pytest

import litcheck

RUN = "; RUN: opt -S < %s | FileCheck %s\n"


def function(name, *body):
    return f"; CHECK-LABEL: @{name}(\n" + "".join(f"; CHECK-NEXT: {line}\n" for line in body)


def git(*arguments):
    subprocess.run(
        ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments], check=True, capture_output=True
    )


@pytest.fixture
def review(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("my tests").mkdir()
    Path("my tests/a.ll").write_text(
        RUN + function("f", "%0 = add", "ret %0") + function("g", "ret") + function("h", "ret")
    )
    Path("b.ll").write_text(RUN + function("k", "mul", "ret"))
    git("init")
    git("add", ".")
    git("commit", "-m", "first")
    Path("my tests/a.ll").write_text(RUN + function("f", "%1 = add", "ret %1") + function("g", "sub", "ret"))

    def review(*argv, status=0):
        assert litcheck.main(["review", *argv]) == status
        captured = capsys.readouterr()
        return (captured.err if status == 2 else captured.out).replace("\\", "/").splitlines()

    return review


def test_the_worst_come_first_and_then_totals(review):
    assert review() == [
        "lost my tests/a.ll @h  CHECK: 1 -> 0",
        "longer my tests/a.ll @g  CHECK: 1 -> 2 (+1 sub)",
        "renamed my tests/a.ll @f  CHECK",
        "3 functions in 1 file: 1 lost, 1 longer, 1 renamed; net +1 instruction",
        "by opcode: +1 sub",
    ]


def test_fail_on(review):
    assert review("--fail-on", "changed,longer", status=1) == review("--fail-on=shorter")
    assert "not a list of lost" in review("--fail-on", "worse", status=2)[-1]


def test_revisions_and_paths(review, monkeypatch):
    expected = review()
    assert review("b.ll") == ["no checks changed"]
    git("commit", "-am", "second")
    assert review() == ["no checks changed"]
    assert review("HEAD~1") == review("HEAD~1", "my tests") == review("HEAD~1..HEAD", "--", "my tests/a.ll") == expected
    assert "neither a revision nor a path" in review("HEAD~9", status=2)[0]
    assert "neither a revision nor a path" in review("HEAD", "typo.ll", status=2)[0]
    Path("HEAD").write_text("")
    assert "both a revision and a path" in review("HEAD", status=2)[0]
    monkeypatch.chdir("my tests")
    assert review("HEAD~1", "a.ll")[0].startswith("lost a.ll @h")


def test_files_that_are_new_moved_or_deleted(review):
    git("commit", "-am", "second")
    git("mv", "b.ll", "c.ll")
    assert review() == ["no checks changed"]
    Path("new.ll").write_text(RUN + function("n", "ret"))
    Path("tool.py").write_text('TEMPLATE = "; RUN: opt | FileCheck %s \\\n"; CHECK: quoted"')
    Path("picture").write_bytes(b"\xff\0")
    Path("my tests/a.ll").unlink()
    assert [line.partition("  ")[0] for line in review()[:-1]] == [
        "lost my tests/a.ll @f",
        "lost my tests/a.ll @g",
        "added new.ll @n",
    ]
    assert review("my tests/a.ll")[0].endswith("(the file is gone)")


def test_a_test_that_cannot_be_read_is_an_error(review):
    Path("b.ll").write_text("; RUN: opt \\\n")
    assert "b.ll:1: " in review(status=2)[0]
    Path("b.ll").write_bytes((RUN + function("k", "ret")).encode("utf-16"))
    assert "UTF-16" in review(status=2)[0]


def test_outside_a_repository(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    assert litcheck.main(["review", str(tmp_path)]) == 2
    assert "git rev-parse" in capsys.readouterr().err


def test_the_diff_leaves_renaming_out(review):
    Path("b.ll").write_text(RUN + function("k", "shl", "ret"))
    assert review("--diff", "b.ll")[1:6] == [
        "    @@ CHECK",
        "      CHECK-LABEL: @k(",
        "    - mul",
        "    + shl",
        "      ret",
    ]
    assert "%1" not in "".join(review("--diff"))


def test_text_from_tests_stays_text(review):
    hostile = "<script>``` | [x](y) \x1b[2J"
    Path("b.ll").write_bytes(
        (RUN + function("k", hostile) + f"; CHECK-LABEL: {hostile}\n").encode() + b"; CHECK: caf\xe9\n"
    )
    assert "\x1b" not in "".join(review("--diff"))
    page = "\n".join(review("--html"))
    assert page.count("<script>") == 1
    assert "&lt;script&gt;```" in page
    comment = "\n".join(review("--markdown", "--diff"))
    assert "<script>" in comment
    assert not re.search(r"<script|\[x\]", re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", comment, flags=re.DOTALL))


def test_reports_go_to_files_but_never_over_a_test(review):
    before = Path("b.ll").read_text()
    assert review("--markdown", "b.ll")[0] == "**Checks:** no checks changed"
    assert Path("b.ll").read_text() == before
    assert review("--html", "out/r.html", "--markdown", "r.md") == review()
    assert "<title>litcheck: checks since HEAD" in Path("out/r.html").read_text(encoding="utf-8")
    assert "- **lost** " in Path("r.md").read_text()


def test_a_comment_stays_within_what_github_takes(review):
    Path("b.ll").write_text(RUN + "".join(function(f"function{n}", "ret") for n in range(2000)))
    comment = review("--markdown")
    assert len("\n".join(comment)) < 65_536
    assert comment[-1].startswith("Left out for want of room: ")


@pytest.mark.parametrize("workers", ["1", "2"])
def test_an_update_ends_with_the_totals(tmp_path, capfd, workers):
    tests = [tmp_path / name for name in ("a.mlir", "b.mlir")]
    for test in tests:
        test.write_text("// RUN: cat %S/out | FileCheck %s\nfunc.func @f()\n")
    for body, totals in (("", "2 added; net 0 instructions"), ("  x.more\n", "2 longer; net +2 instructions")):
        (tmp_path / "out").write_text(f"func.func @f() {{\n{body}  return\n}}\n")
        assert litcheck.main(["update", "-j", workers, *map(str, tests)]) == 0
        assert capfd.readouterr().err.splitlines()[-1] == f"2 functions in 2 files: {totals}"
