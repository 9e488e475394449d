"""The baseline gate, GitHub annotations and JUnit XML, through both interfaces."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

HEADER = "# litcheck baseline, version 1\n"
SUITE = {
    "pass.test": "RUN: true",
    "b.test": "RUN: false",
    "a.test": "RUN: 'unclosed",
    "skip.test": "REQUIRES: x\nRUN: :",
}
KNOWN = f"{HEADER}demo :: a.test\ndemo :: b.test\n"


@pytest.fixture(params=["litcheck run", "pytest"])
def gate(request, project):
    project.suite(SUITE)

    def run(*paths, write=False):
        if request.param == "pytest":
            return project.pytest("--lit-baseline=known.txt", *["--lit-write-baseline"] * write, *paths)
        return project.run("--baseline=known.txt", *["--write-baseline"] * write, paths=paths or ["."])

    return run


def test_known_failures_are_written_sorted_and_let_through(gate):
    assert gate(write=True).status == 0
    assert Path("known.txt").read_text() == KNOWN
    assert gate().status == 0


@pytest.mark.parametrize(
    ("baseline", "paths", "message"),
    [
        (f"{HEADER}demo :: a.test\n", [], "b.test:1: this RUN line failed"),
        (f"{KNOWN}demo :: pass.test\n", [], "now passes; remove 'demo :: pass.test' from the baseline"),
        (KNOWN, ["skip.test"], "the run executed no test"),
        (KNOWN.replace("version 1", "version 2"), [], "known.txt:1: expected '# litcheck baseline, version 1'"),
    ],
    ids=["new-failure", "new-pass", "nothing-executed", "later-version"],
)
def test_what_fails_the_gate(gate, baseline, paths, message):
    Path("known.txt").write_text(baseline)
    done = gate(*paths)
    assert done.status != 0
    assert message in done.output


def test_a_partial_run_rewrites_only_what_it_knows(project):
    project.suite(SUITE)
    entries = "demo :: pass.test\r\n# why a fails\r\ndemo :: a.test\r\ndemo :: deleted.test\r\nother :: x.test"
    Path("known.txt").write_bytes(f"\ufeff{HEADER}{entries}".encode())
    assert project.run("--baseline=known.txt", "--write-baseline", paths=["b.test", "pass.test"]).status == 0
    assert Path("known.txt").read_text() == f"{HEADER}# why a fails\ndemo :: a.test\ndemo :: b.test\nother :: x.test\n"


@pytest.mark.parametrize(
    ("text", "message"), [(None, "cannot read"), (f"{KNOWN}<<<<<<< ours", "known.txt:4: expected")]
)
def test_an_unreadable_baseline_is_refused(project, text, message):
    project.suite({**SUITE, **({"known.txt": text} if text else {})})
    done = project.run("--baseline=known.txt")
    assert done.status == 2
    assert message in done.output


@pytest.mark.parametrize("interface", ["run", "pytest"])
def test_github_annotations_point_at_the_check_line(project, monkeypatch, interface):
    project.suite({"a,b.test": "RUN: echo 100%% | FileCheck %s\n\nCHECK: 5%", "c.test": "text\nRUN: false"})
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project.root.parent))
    check, command = sorted(line for line in getattr(project, interface)().output.splitlines() if line.startswith("::"))
    assert check.startswith(
        "::error file=project/a%2Cb.test,line=3,title=FAIL%3A demo %3A%3A a%2Cb.test::CHECK: expected"
    )
    assert "%0A- 5%25%0A" in check
    assert command.startswith("::error file=project/c.test,line=2,")


@pytest.mark.parametrize(
    ("interface", "flags"), [("run", ["--xunit-xml-output"]), ("pytest", ["--color=yes", "--junitxml"])]
)
def test_output_stays_text_in_junit_xml(project, interface, flags):
    hostile = r"RUN: sh -c 'cat Inputs/text; exit 1'"
    files = {
        "d/<a>&.test": hostile,
        "d/Inputs/text": b"]]></failure><b> &amp; \x1b[31m \0 \xff",
        "skip.test": SUITE["skip.test"],
    }
    project.suite(files)
    getattr(project, interface)(*flags, "report.xml")
    report = ElementTree.parse("report.xml")
    [failure] = report.iter("failure")
    assert len(failure) == 0
    assert "]]></failure><b> &amp; " in failure.text
    assert [skipped.get("message") for skipped in report.iter("skipped")] == [
        "Test requires the following unavailable features: x"
    ]


@pytest.mark.parametrize(("interface", "flag"), [("run", "--html"), ("pytest", "--lit-html")])
def test_the_web_page_is_written(project, interface, flag):
    project.suite({"a.test": "RUN: echo actual-text | FileCheck %s\nCHECK: expected-text"})
    getattr(project, interface)(f"{flag}=page.html")
    assert "expected-text" in Path("page.html").read_text()
