import contextlib
import io
import subprocess
import sys

import pytest

import litcheck


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "checks").write_text("CHECK: [[X:a]]\nCHECK-NEXT: b [[X]]\n")
    (tmp_path / "good").write_text("a\nb a\n")
    (tmp_path / "bad").write_text("a\nb c\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FILECHECK_OPTS", raising=False)
    return tmp_path


def test_repeated_calls_see_edits(folder, capsys):
    assert litcheck.main(["filecheck", "checks", "--input-file=good"]) == 0
    assert litcheck.main(["filecheck", "checks", "--input-file=bad"]) == 1
    assert "checks:2:13: error: CHECK-NEXT: expected string not found in input" in capsys.readouterr().err
    (folder / "checks").write_text("CHECK: [[X:a]]\nCHECK-NEXT: c [[X]]\n")
    assert litcheck.main(["filecheck", "checks", "--input-file=good"]) == 1


def test_diff_on_request(folder, monkeypatch):
    monkeypatch.setenv("FILECHECK_OPTS", "--diff")
    with contextlib.redirect_stderr(io.StringIO()) as stderr:
        assert litcheck.main(["filecheck", "checks", "--input-file=bad"]) == 1
    assert stderr.getvalue().endswith("- b [[X]]\n          2  + b c\n")


@pytest.mark.parametrize(
    ("argv", "code", "text"),
    [
        (["--help"], 0, "usage: litcheck COMMAND"),
        (["--version"], 0, "litcheck 0."),
        ([], 2, "no command given"),
        (["nonsense"], 2, "unknown command 'nonsense'"),
        (["filecheck", "--help"], 0, "--implicit-check-not"),
        (["filecheck", "-version"], 0, "LLVM version 22"),
        (["filecheck", "--dump-input=help"], 0, "- colors success"),
        (["filecheck"], 2, "<check-file> not specified"),
    ],
)
def test_answers_without_exiting(argv, code, text, capsys):
    assert litcheck.main(argv) == code
    assert text in "".join(capsys.readouterr())


def test_as_a_process(folder):
    command = [sys.executable, "-m", "litcheck", "filecheck", "checks"]
    assert subprocess.run(command, input=b"a\nb a").returncode == 0
    failed = subprocess.run(command, input=b"a\nb \xff", capture_output=True)
    assert failed.returncode == 1
    assert b"2: b \xff\n" in failed.stderr


def test_a_pass_imports_nothing_heavy(folder):
    program = (
        "import sys; before = set(sys.modules); import litcheck\n"
        "assert litcheck.main(['filecheck', 'checks', '--input-file=good']) == 0\n"
        "print(*set(sys.modules) - before)"
    )
    imported = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert not {"typing", "dataclasses", "argparse", "pathlib", "litcheck.filecheck.report"} & set(imported.split())
