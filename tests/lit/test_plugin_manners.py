"""The plugin changes nothing for a project's Python tests, and runs no config unasked."""

import re
from pathlib import Path

import pytest

LOUD = "open(os.path.join(os.path.dirname(__file__), 'loaded'), 'w').close()"
CONFIG = f"import lit.formats\nconfig.test_format = lit.formats.ShTest()\nconfig.suffixes = ['.t', '.py']\n{LOUD}\n"
CONFIG += "config.excludes = ['lit.cfg.py', 'Inputs', '__init__.py', 'conftest.py', 'test_own.py']\n"
PASSING = "def test_it(): pass"
FAILING = "# RUN: true\ndef test_it(): assert False"
VENDORED = {"test_own.py": PASSING, "vendor/test/lit.cfg.py": CONFIG, "vendor/test/a.t": "RUN: false"}
XDIST = ["xdist.plugin"]


def summary(done):
    return re.sub(r" in \d.*", "", done.output.splitlines()[-1].strip("= "))


@pytest.mark.parametrize("flags", [[], ["-n1"]])
def test_a_config_that_nobody_asked_for_is_named_and_not_loaded(project, flags):
    project.write(VENDORED)
    done = project.pytest(*flags, plugins=XDIST)
    assert summary(done) == "1 passed"
    assert done.output.count("lit suites left alone: vendor/test.") == 1
    assert not Path("vendor/test/loaded").exists()


@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        ({}, ["--ignore=vendor", "."]),
        ({"vendor/test/test_own.py": PASSING}, ["vendor/test/test_own.py"]),
        ({"pyproject.toml": "[tool.litcheck]\nroot = 'own'\nsuffixes = ['.t']", "own/.keep": ""}, []),
    ],
    ids=["ignored", "python-file", "outside-the-table's-root"],
)
def test_what_does_not_ask_for_a_config(project, files, arguments):
    project.write(VENDORED | files)
    assert summary(project.pytest(*arguments)) == "1 passed"
    assert not Path("vendor/test/loaded").exists()


@pytest.mark.parametrize(
    ("files", "arguments", "folder"),
    [
        ({}, ["vendor"], "."),
        ({}, ["vendor/test/a.t"], "."),
        ({"pytest.ini": "[pytest]\ntestpaths = vendor/*"}, [], "."),
        ({"pytest.ini": "[pytest]\ntestpaths = vendor"}, [], "vendor/test"),
        ({"pyproject.toml": "[tool.litcheck]"}, ["-k", "a.t"], "."),
    ],
    ids=["folder", "file", "testpaths", "below-testpaths", "empty-table"],
)
def test_what_asks_for_a_config(project, files, arguments, folder):
    project.write(VENDORED | files)
    done = project.pytest(*arguments, cwd=folder)
    assert summary(done).startswith("1 failed")
    assert "left alone" not in done.output


@pytest.mark.parametrize(
    "text",
    [
        b"[ tool . 'litcheck' ]\nsuffixes = ['.t']",
        b"[tool]\nlitcheck = { suffixes = ['.t'] }",
        b'tool."litch\\u0065ck".suffixes = [".t"]',
        b"\xef\xbb\xbf[tool.litcheck]\r\nsuffixes = ['.t']",
    ],
)
def test_the_table_is_found_however_it_is_spelled(project, text):
    project.write({"pytest.ini": "", "sub/pyproject.toml": text, "sub/a.t": "RUN: false"})
    assert summary(project.pytest()) == "1 failed"
    assert project.run().codes == {"a.t": "FAIL"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tool.litcheck]\nsuffixes = ['.t']".encode("utf-16"), "must be saved as UTF-8"),
        (b"[tool.litcheck]\nsuffixes = [", "pyproject.toml: "),
        (b"tool.litcheck = 1", "must be a table"),
    ],
)
def test_a_table_that_cannot_be_read_is_an_error(project, text, message):
    project.write({"pytest.ini": "", "sub/pyproject.toml": text, "test_own.py": PASSING})
    done = project.pytest()
    assert done.status == 2
    assert message in done.output


def test_a_string_that_looks_like_the_table_is_no_suite(project):
    project.write({"pyproject.toml": "text = '''\n[tool.litcheck]\n'''", "test_own.py": PASSING})
    assert summary(project.pytest()) == "1 passed"


@pytest.mark.parametrize(
    ("files", "argument", "expected"),
    [
        ({"test_both.py": FAILING}, ".", "1 failed, 1 passed"),
        ({"test_both.py": FAILING}, "test_both.py", "1 failed, 1 passed"),
        ({"both.py": FAILING}, "both.py", "1 failed, 1 passed"),
        ({"test_both.py": FAILING}, "test_both.py::test_it", "1 failed"),
        ({"script.py": "# RUN: true\nraise SystemExit"}, "script.py", "1 passed"),
        ({"test_script.py": "# RUN: true\nraise SystemExit"}, ".", "1 passed"),
        (
            {"test_star.py": "# RUN: true\nfrom Inputs.base import *", "Inputs/base.py": FAILING},
            ".",
            "1 failed, 1 passed",
        ),
        ({"Inputs/test_data.py": FAILING}, ".", "1 failed"),
        ({"test_doc.txt": ">>> 1\n2\n"}, ".", "1 failed"),
        ({"a.t": "RUN: true", "Output/test_written.py": FAILING}, ".", "1 passed"),
        (
            {"lit.cfg.py": f"{CONFIG}config.test_source_root = 'src'", "src/a.t": "RUN: :", "test_x.py": FAILING},
            ".",
            "1 failed, 1 passed",
        ),
    ],
    ids=[
        "walked",
        "named",
        "other-name",
        "by-id",
        "script",
        "walked-script",
        "star",
        "inputs",
        "doctest",
        "output",
        "other-root",
    ],
)
def test_no_python_test_is_hidden(project, files, argument, expected):
    project.write({"lit.cfg.py": CONFIG, **files})
    assert summary(project.pytest(argument)) == expected


def test_a_package_is_set_up(project):
    project.write(
        {
            "pkg/lit.cfg.py": CONFIG,
            "pkg/a.t": "RUN: true",
            "pkg/__init__.py": "done = []\ndef setup_module(): done.append(1)",
            "pkg/test_own.py": "import pkg\ndef test_it(): assert pkg.done",
        }
    )
    assert summary(project.pytest("pkg")) == "2 passed"


def test_another_plugins_collectors_still_work(project):
    conftest = """
        import pytest
        class Case(pytest.Item):
            def runtest(self): pass
        class Cases(pytest.File):
            def collect(self): yield Case.from_parent(self, name="case")
        def pytest_collect_file(file_path, parent):
            return Cases.from_parent(parent, path=file_path) if file_path.suffix == ".yaml" else None
    """
    project.write({"lit.cfg.py": CONFIG, "conftest.py": conftest, "a.t": "RUN: true", "sub/b.yaml": ""})
    assert summary(project.pytest(".")) == "2 passed"


@pytest.mark.parametrize("flag", ["--update-checks", "--lit-timeout"])
def test_a_projects_own_flag_wins(project, flag):
    project.write(
        {
            "conftest.py": f"def pytest_addoption(parser): parser.addoption('{flag}', dest='own')",
            "test_own.py": "def test_it(request): assert request.config.option.own == 'all'",
        }
    )
    assert summary(project.pytest(f"{flag}=all", "--lit-param", "a=b")) == "1 passed"
    assert "--lit-update-checks" in project.pytest("--help").output


def test_a_conftest_may_load_the_plugin(project, monkeypatch):
    project.suite({"a.test": "RUN: true", "conftest.py": "pytest_plugins = ['litcheck.plugin']"})
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    assert "1 passed" in project.start("pytest", "--lit-timeout=60", ".").communicate()[0]
