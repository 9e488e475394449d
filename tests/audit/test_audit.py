import pytest

import litcheck

RUN = "; RUN: opt -S %s | FileCheck %s --check-prefixes=CHECK,GFX9\n"
CHECKS = "; CHECK-LABEL: @f(\n; GFX9: ret\n"


@pytest.fixture
def audit(tmp_path, capsys, monkeypatch):
    """The findings for a test's text."""
    monkeypatch.chdir(tmp_path)

    def audit(text, *flags):
        (tmp_path / "a.ll").write_bytes(text if isinstance(text, bytes) else text.encode())
        status = litcheck.main(["audit", *flags, "a.ll"])
        findings = capsys.readouterr().out.splitlines()
        assert status == (1 if findings else 0)
        return findings

    return audit


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("; CHECK-NXET: add", "write 'CHECK-NEXT:'"),
        ("; CHECK-LABLE: add", "write 'CHECK-LABEL:'"),
        ("; CHECK-next: add", "write 'CHECK-NEXT:'"),
        ("; Check-NOT: add", "write 'CHECK-NOT:'"),
        ("; CHECKNEXT: add", "write 'CHECK-NEXT:'"),
        ("; CHECK NEXT: add", "write 'CHECK-NEXT:'"),
        ("; CHECK_NEXT: add", "join the suffix with '-'"),
        ("; CHECK-COUNT3: add", "write 'CHECK-COUNT-3:'"),
        ("; CHECK-COUNT-0: add", "above zero"),
        ("; ChECK: add", "write 'CHECK:'"),
        ("; CHEKC: add", "write 'CHECK'"),
        ("; CHEKC-NEXT: add", "write 'CHECK'"),
        ("; CHECK-NOT spill", "write 'CHECK-NOT:'"),
        ("; CHECK-NEXT; add", "write 'CHECK-NEXT:'"),
        ("; CHECK : add", "write 'CHECK:'"),
        ("; CHECK ret void", "write 'CHECK:'"),
        ("  ret void ; GFX9-NOT s_nop", "write 'GFX9-NOT:'"),
        ("; GFX8-NEXT: add", "add GFX8 to --check-prefixes"),
        ("; SLOW: add", "add SLOW to --check-prefixes"),
        (r"; CHECK-NOT: leak {{\d+}}", "write [0-9]"),
        (r"; CHECK: [[V:%\w+]]", "write [[:alnum:]_]"),
        ("; RUN opt %s | FileCheck %s", "write 'RUN:'"),
        ("; RUN : false", "write 'RUN:'"),
        ("; XFAIL\t: windows", "write 'XFAIL:'"),
        ("; CHECK\u2013NEXT: add", "U+2013 (en dash) hides"),
        ("; CHECK\u2011NOT: add", "type 'CHECK-NOT:' again"),
        ("; GFX9\uff1a add", "type 'GFX9:' again"),
        ("; RUN\uff1a false", "type 'RUN:' again"),
        ("; \u0421HECK: add", "cyrillic capital letter es"),
        ("; CHECK\u200b-NOT: add", "zero width space"),
        ("; CHECK-NOT:\u00a0spill", "write a plain space"),
        ("; CHECK-NOT: NEEDS_REQUIRES: vectors", "write 'REQUIRES{{[:]}}'"),
        ("; CHECK: to RUN: true", "write 'RUN{{[:]}}'"),
        ("; NO-XFAIL: *", "lit reads 'NO-XFAIL:' as 'XFAIL:'"),
        ("; RNU: opt %s", "write 'RUN:'"),
        ("; Run: opt %s", "write 'RUN:'"),
        ("; REQUIRE: asserts", "write 'REQUIRES:'"),
        ("; Requires: asserts", "write 'REQUIRES:'"),
        ("; REQUIRES asserts", "write 'REQUIRES:'"),
        ("; XFAILS: *", "write 'XFAIL:'"),
        ("; XFAIL *", "write 'XFAIL:'"),
        ("; UNSUPORTED: system-windows", "write 'UNSUPPORTED:'"),
        ("; REQUIRES: assert", "write 'asserts'"),
        ("; REQUIRES: shell && X86-registered-target", "write 'x86-registered-target'"),
        ("; XFAIL: amdgpu-registerd-target", "write 'amdgpu-registered-target'"),
    ],
)
def test_a_fault_is_reported_at_its_line_with_a_fix_and_can_be_waived(audit, line, fix):
    [finding] = audit(f"{RUN}{CHECKS}{line}\n")
    assert finding.startswith("a.ll:4: ")
    assert fix in finding
    assert audit(f"{RUN}{CHECKS}; AUDIT-OK: on purpose\n{line}\n") == []


@pytest.mark.parametrize(
    "line",
    [
        "; Check that the add is folded.",
        "; Check: nothing happens",
        "; CHECK that this is folded",
        "; CHECK-NOT is used to forbid the spill",
        "; GFX9 has no such instruction",
        "; NOTE: folded",
        "; TODO: fold",
        "; PR1234: crash",
        "; SSA: it is not needed here",
        "check:",
        "; Run the pass twice.",
        "; RUN lines cover both selectors",
        "; Requires: SSE2",
        "; Fail: overflow",
        "; XUN: opt %s | FileCheck %s",
        "; RUN-DISABLED: opt %s | FileCheck %s",
        "; XXGFX9-NEXT: add",
        "; CHECK-NEXTX: add",
        "; B: 24",
        "; PAD: 12 00 FF",
        "; IO::read()",
        "; GFX9 ONLY SECTION.",
        "; CHECK: caf\u00e9 \u2013 x\uff1a",
        "; Note \u2013 folded\uff1a twice",
        "; CHECK: THE END.",
        "; XCHECK-NEXT: add",
        "; FIXME-CHECK: add",
        "; COM: CHECK-NXET: add",
        "; REQUIRES: asserts, arc-registered-target, zlib",
        r"; CHECK: c:\data {{a\\d}}",
        r"; CHECK{LITERAL}: {{\d}}",
        "; CHECK-COUNT-2: add",
    ],
)
def test_prose_and_sound_lines_pass(audit, line):
    assert audit(f"{RUN}{CHECKS}{line}\n") == []


def test_an_orphan_prefix_is_reported_once(audit):
    [finding] = audit(f"{RUN}{CHECKS}; OLD-LABEL: f\n; OLD: a\n; OLD-NEXT: b\n")
    assert "its 3 checks never run" in finding


def test_checks_without_filecheck(audit):
    [finding] = audit("; RUN: opt %s\n; CHECK: a\n; CHECK: b\n")
    assert finding.startswith("a.ll:2: no RUN line calls FileCheck")
    assert audit("A: a\nA-NEXT: b\n", "--check-prefixes=A") == []


@pytest.mark.parametrize(
    "run",
    [
        "; RUN: %if fast %{ opt | FileCheck %s -check-prefix A %} %else %{ opt | FileCheck %s -check-prefix B %}",
        "; DEFINE: %{check} = opt | FileCheck %s\n; RUN: %{check} \\\n; RUN: --check-prefixes=A,B",
        "; RUN: reduce --test=FileCheck --test-arg=--check-prefix=A --test-arg --check-prefix=B --test-arg=%s",
        "; RUN: sh -c 'opt | FileCheck %s --check-prefixes=A,B'",
        "; RUN: (opt || true) | env X=1 %FileCheck %s --check-prefixes=A,B &",
    ],
)
def test_prefixes_count_however_filecheck_is_called(audit, run):
    assert audit(f"{run}\n; A-LABEL: a\n; B-LABEL: b\n") == []


def test_the_lower_case_filecheck_has_perl_escapes(audit):
    assert audit("// RUN: tool %s | filecheck %s\n// CHECK: {{\\d+}}\n") == []


def test_the_suites_features_are_known(audit, tmp_path):
    (tmp_path / "lit.cfg.py").write_text("config.available_features |= {'fast-path', 'python3.11'}\n")
    [finding] = audit(f"{RUN}{CHECKS}; REQUIRES: fast_path, python3.12\n")
    assert "write 'fast-path'" in finding


def test_the_way_a_file_is_saved_does_not_matter(audit):
    text = f"{RUN}{CHECKS}; CHECK-NXET: add"
    assert audit(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + b" caf\xe9") == audit(text) != []


def test_unreadable_input_is_named(tmp_path, capsys):
    (tmp_path / "a.ll").write_text("; RUN: opt \\\n")
    assert litcheck.main(["audit", str(tmp_path / "a.ll")]) == 2
    assert "a.ll:1: " in capsys.readouterr().err
    assert litcheck.main(["audit", str(tmp_path)]) == 2
    assert "no tests here" in capsys.readouterr().err


def test_a_test_that_expects_filecheck_to_fail_may_have_bad_checks(audit):
    assert audit("; RUN: not FileCheck %s\n; CHECK_NEXT: a\n; CHECK : b\n") == []


def test_a_check_that_ends_the_script_early(audit):
    [finding] = audit(f"{RUN}; CHECK: THE END.\n; RUN: false\n{CHECKS}")
    assert "lit takes the 'END.' in this check" in finding


def test_a_repeated_mistake_is_one_finding(audit):
    first, second = audit(RUN + CHECKS + "; CHECK-NEXT add\n" * 12 + "; CHECK-LABLE: g\n")
    assert first.startswith("a.ll:4: no colon")
    assert "(also at lines 5, 6, 7, 8, 9, 10, 11, 12 and 3 more)" in first
    assert second.startswith("a.ll:16: ")


@pytest.mark.parametrize(
    "run",
    [
        "sed 's/^; CASE2://' %s | FileCheck %s",
        "grep -v CASE2 %s | FileCheck %s",
        "%python verify.py %s",
        "%S/run.sh %s",
        "%check_fixes %s",
        "opt | FileCheck %s --check-prefixes=CHECK,%more",
        "opt | FileCheck %s %{flags}",
    ],
)
def test_prefixes_that_others_may_read_are_left_alone(audit, run):
    text = "; CASE2: ret {{.*}}\n; CHECK: a\n"
    assert audit(f"; RUN: {run}\n{text}") == []
    assert len(audit(f"; RUN: {run}\n{text}; CHECK-NXET: b\n")) == 1
    assert len(audit(f"; RUN: %python print.py %s | sed s/CASE22// | FileCheck %s\n{text}")) == 1


def test_a_parked_prefix_that_begins_with_x(audit):
    assert audit("; RUN: opt | FileCheck %s --check-prefix=X64\n; X64: a\n; XX64: b\n; XX64-NEXT: c\n") == []


def test_paths_of_the_source_tree_and_of_the_build_tree(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("source/group", "out"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "source/group/a.ll").write_text(f"{RUN}{CHECKS}; CHECK-NXET: add\n")
    (tmp_path / "source/lit.cfg.py").write_text(
        "import os, lit.formats\nconfig.name, config.suffixes = 'x', ['.ll']\n"
        "config.test_format = lit.formats.ShTest()\n"
        "config.test_source_root, config.test_exec_root = os.path.dirname(__file__), config.built\n"
    )
    (tmp_path / "out/lit.site.cfg.py").write_text(
        f"config.built = {str(tmp_path / 'out')!r}\n"
        f"lit_config.load_config(config, {str(tmp_path / 'source/lit.cfg.py')!r})\n"
    )
    for argv in (["out/group"], ["out/group/a.ll"], ["--build", "out", "source/group"]):
        assert litcheck.main(["audit", *argv]) == 1
        assert "a.ll:4: 'CHECK-NXET:'" in capsys.readouterr().out
