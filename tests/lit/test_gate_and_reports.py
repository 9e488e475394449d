"""The baseline gate, GitHub annotations and JUnit XML, through both interfaces."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

HEADER = "# litcheck baseline, version 2\n[.]\n"
OLD_HEADER = "# litcheck baseline, version 1\n"
SUITE = {
    "pass.test": "RUN: true",
    "b.test": "RUN: false",
    "a.test": "RUN: 'unclosed",
    "skip.test": "REQUIRES: x\nRUN: :",
}
KNOWN = f"{HEADER}demo :: a.test\ndemo :: b.test\n"


def everything(project, interface, *flags):
    return project.run(*flags) if interface == "run" else project.pytest(*flags, ".")


@pytest.fixture(params=["litcheck run", "pytest"])
def gate(request, project):
    project.suite(SUITE)

    def run(*paths, write=False):
        if request.param == "pytest":
            return project.pytest("--lit-baseline=known.txt", *["--lit-write-baseline"] * write, *(paths or ["."]))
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
        (KNOWN.replace("version 2", "version 3"), [], "known.txt:1: expected '# litcheck baseline, version 2'"),
    ],
    ids=["new-failure", "new-pass", "nothing-executed", "later-version"],
)
def test_what_fails_the_gate(gate, baseline, paths, message):
    Path("known.txt").write_text(baseline)
    done = gate(*paths)
    assert done.status != 0
    assert message in done.output


def test_a_version_1_file_still_gates(gate):
    Path("known.txt").write_text(f"{OLD_HEADER}demo :: a.test\ndemo :: b.test\n")
    assert gate().status == 0
    Path("known.txt").write_text(f"{OLD_HEADER}demo :: a.test\n")
    assert gate().status == 1


@pytest.fixture
def namesakes(project, gate):
    """Two suites of one name, each with a failing x.test."""
    for folder in ("one", "two"):
        project.write({f"{folder}/lit.cfg.py": Path("lit.cfg.py").read_text(), f"{folder}/x.test": "RUN: false"})


def test_suites_of_one_name_do_not_share_entries(gate, namesakes):
    assert gate("one", write=True).status == 0
    assert [gate(*paths).status for paths in (["one"], ["two"], ["one", "two"])] == [0, 1, 1]
    assert gate("two", write=True).status == 0
    assert Path("known.txt").read_text().endswith("[one]\ndemo :: x.test\n[two]\ndemo :: x.test\n")


def test_a_version_1_entry_that_fits_two_suites_is_refused(gate, namesakes):
    Path("known.txt").write_text(f"{OLD_HEADER}demo :: x.test\n")
    done = gate("one", "two")
    assert done.status != 0
    assert "does not say whether 'demo :: x.test' is in" in done.output
    Path("two/x.test").rename("two/y.test")
    Path("two/y.test").write_text("RUN: true")
    assert gate("one", "two").status == 0


def test_entries_follow_a_suite_that_has_moved(gate, namesakes):
    assert gate("one", write=True).status == 0
    Path("one").rename("three")
    assert gate("three").status == 0


@pytest.mark.parametrize(
    ("first", "flags"),
    [
        ("true", ["--max-tests=1"]),
        ("false", ["--max-tests=1", "--write-baseline"]),
        ("true", ["--max-time=1"]),
        ("false", ["--max-failures=1", "--ignore-fail"]),
    ],
)
def test_a_run_that_stops_early_fails_the_gate(project, first, flags):
    project.suite({"a.test": f"RUN: {first}", "b.test": "RUN: sleep 60", "known.txt": HEADER})
    done = project.run("--baseline=known.txt", "--order=lexical", *flags)
    assert Path("known.txt").read_text() == HEADER
    assert done.status == 1
    assert "so it cannot pass the baseline gate" in done.output


@pytest.mark.parametrize("flags", [["--filter=pass"], ["--filter-out=[ab].test"], ["--num-shards=2", "--run-shard=1"]])
def test_a_filter_or_a_shard_passes_the_gate(project, flags):
    project.suite({**SUITE, "known.txt": KNOWN})
    assert project.run("--baseline=known.txt", *flags).status == 0


@pytest.mark.parametrize("stop", ["pytest.exit('enough', 0)", "pytest.skip('not today')"])
def test_tests_that_pytest_leaves_out_fail_the_gate(project, stop):
    conftest = f"import pytest\ndef pytest_runtest_setup(item):\n    if item.name == 'pass.test': {stop}"
    project.suite({**SUITE, "known.txt": KNOWN, "conftest.py": conftest})
    assert project.pytest("--lit-baseline=known.txt", "-k", "not pass", ".").status == 0
    done = project.pytest("--lit-baseline=known.txt", ".")
    assert done.status == 1
    assert "the run left out" in done.output


def test_a_baseline_that_cannot_be_written_stays_whole(project, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # the limit would cut bytecode short too
    resource = pytest.importorskip("resource")
    text = HEADER + "".join(f"other :: t{n}.test\n" for n in range(500))
    project.suite({**SUITE, "known.txt": text})
    process = project.start(
        *("litcheck", "run", "--baseline=known.txt", "--write-baseline", "."),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert "cannot write the baseline" in process.communicate()[0]
    assert Path("known.txt").read_text() == text
    assert not list(Path().glob(".litcheck-*"))


def test_a_partial_run_rewrites_only_what_it_knows(project):
    project.suite(SUITE)
    entries = "demo :: pass.test\r\n# why a fails\r\ndemo :: a.test\r\ndemo :: deleted.test\r\nother :: x.test"
    Path("known.txt").write_bytes(f"\ufeff{OLD_HEADER}{entries}".encode())
    assert project.run("--baseline=known.txt", "--write-baseline", paths=["b.test", "pass.test"]).status == 0
    assert Path("known.txt").read_text() == (
        "# litcheck baseline, version 2\nother :: x.test\n[.]\n# why a fails\ndemo :: a.test\ndemo :: b.test\n"
    )


@pytest.mark.parametrize(
    ("text", "message"), [(None, "cannot read"), (f"{KNOWN}<<<<<<< ours", "known.txt:5: expected")]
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
    check, command = sorted(
        line for line in everything(project, interface).output.splitlines() if line.startswith("::")
    )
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
    everything(project, interface, *flags, "report.xml")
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
    everything(project, interface, f"{flag}=page.html")
    assert "expected-text" in Path("page.html").read_text()
