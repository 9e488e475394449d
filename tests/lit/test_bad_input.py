"""Broken configs and tests get a message with a place; files as people save them just work."""

import os

import pytest

TOML = '[tool.litcheck]\nsuffixes = [".test"]\n'


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"lit.cfg.py": "x = 1\nx = (\n"}, "lit.cfg.py:2: SyntaxError"),
        ({"lit.cfg.py": "x = 1\nconfig.llvm_tools_dir"}, "lit.cfg.py:2: AttributeError"),
        ({"lit.cfg.py": "import lit.nothing"}, "lit.cfg.py:1: ModuleNotFoundError: No module named 'lit.nothing'"),
        ({"lit.cfg.py": "x = 1\nlit_config.fatal('no tool')"}, "lit.cfg.py:2: fatal: no tool"),
        ({"lit.cfg.py": "raise SystemExit(4)"}, "lit.cfg.py:1: the config exited with 4"),
        ({"lit.cfg.py": "lit_config.load_config(config, 'gone.py')"}, "unable to load config file gone.py"),
        ({"lit.cfg.py": "config.suffixes = None"}, "config.suffixes must be a list or a set"),
        ({"lit.cfg.py": "config.environment['A'] = 1"}, "config.environment['A'] must be a string"),
        ({"lit.cfg.py": "config.substitutions.append(('%a', None))"}, "config.substitutions must hold pairs"),
        ({"lit.cfg.py": "config.recursiveExpansionLimit = -1"}, "config.recursiveExpansionLimit must be"),
        ({"lit.cfg.py": "config.test_retry_attempts = 'x'"}, "config.test_retry_attempts must be"),
        ({"pyproject.toml": TOML + "sufixes = []"}, "has no key 'sufixes'"),
        ({"pyproject.toml": TOML + "warm = 1"}, "warm must be a list of strings"),
        ({"pyproject.toml": TOML + "root = 'gone'"}, "is not a folder"),
        ({"pyproject.toml": TOML + "= 1"}, "line 3"),
        ({"pyproject.toml": "[tool.litcheck]\nname = 'a'\n"}, "needs suffixes"),
        ({}, "is in no suite"),
    ],
)
def test_broken_config(project, files, message):
    project.write({**files, "a.test": "RUN: true"})
    done = project.run()
    assert done.status == 2
    assert message in done.output


@pytest.mark.parametrize(
    ("text", "config", "code", "message"),
    [
        ("\n\nRUN: true\nRUN: no-such-tool", "", "FAIL", "'no-such-tool': command not found"),
        ("RUN: true\nRUN: echo 'a", "", "UNRESOLVED", "a.test:2: the quote ' is never closed"),
        ("RUN: true\nRUN: cat < gone", "", "UNRESOLVED", "a.test:2: cannot open gone"),
        ("RUN: true\nXFAIL: a ||", "", "UNRESOLVED", "a.test:2: expected '!', '(' or a feature"),
        ("RUN: true\nREQUIRES: " + "(" * 5000, "", "UNRESOLVED", "a.test:2: more than 100 levels"),
        ("RUN: true\rRUN: false\n", "", "UNRESOLVED", "a.test:1: this line holds a lone carriage return"),
        ("RUN: echo a\0b", "", "UNRESOLVED", "a.test:1: the RUN line holds a NUL byte"),
        ("RUN: true".encode("utf-16"), "", "UNRESOLVED", "this file is in UTF-16"),
        ("RUN: true", "config.substitutions.append(('(', 'x'))", "UNRESOLVED", "a.test:1: cannot substitute"),
        ("RUN: true", "config.litcheck_toolchain = 'gcc'", "UNRESOLVED", "there is no toolchain 'gcc'"),
        ("RUN: true", "config.parallelism_group = lambda test: test.gone", "UNRESOLVED", "no attribute 'gone'"),
        (
            "RUN: %a",
            "config.substitutions.append(('%a', '%a%a%a%a')); config.recursiveExpansionLimit = 99",
            "UNRESOLVED",
            "longer than 1,000,000 characters",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_broken_test(project, text, config, code, message):
    project.suite({"a.test": text}, config)
    done = project.run()
    assert (done.codes, done.status) == ({"a.test": code}, 1)
    assert message in done.output


def test_a_missing_path_or_a_config_error_never_passes(project):
    project.suite({"a.test": "RUN: true"})
    assert project.run(paths=["a.test", "typo.test"]).status == 2
    project.suite({}, "lit_config.error('half broken')")
    assert project.run().status == 2


def test_a_link_to_a_parent_folder_is_not_followed_for_ever(project):
    project.suite({"sub/a.test": "RUN: true"})
    os.symlink("..", "sub/up")
    assert project.run().codes == {"sub/a.test": "PASS"}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b" ", b"\t"),
        lambda text: text.rstrip(),
        lambda text: text.replace(b"word", b"w\xe9rd"),
    ],
    ids=["crlf", "bom", "tabs", "no-final-newline", "latin-1"],
)
def test_files_as_people_save_them(project, save):
    text = b"; REQUIRES: true\n; CHECK: word\n; RUN: echo word \\\n; RUN: | %sFileCheck %%s\n"
    project.suite({"good.test": save(text % b""), "bad.test": save(text % b"not ")})
    assert project.run().codes == {"good.test": "PASS", "bad.test": "FAIL"}


@pytest.mark.parametrize("external", [False, True])
def test_odd_characters_in_a_path_stay_part_of_it(project, external):
    text = """RUN: cp %s %t.a && cp "%s" '%t.b' && diff %t.a %t.b && ls %S/*.test"""
    name = 'it\'s a "$path"; 100%t & [more]/a b.test'
    project.suite({name: text}, f"config.test_format = lit.formats.ShTest({external})")
    assert project.run().codes == {name: "PASS"}


def test_a_suite_is_named_after_its_project_wherever_that_is_checked_out(project):
    project.write({"pyproject.toml": "[project]\nname = 'toy'\n" + TOML, "a.test": "RUN: true"})
    assert "PASS: toy :: a.test" in project.run().output


def test_pyproject_is_config_enough(project):
    settings = """
        root = "cases"
        exec-root = "out"
        features = ["fast"]
        path = ["tools"]
        substitutions = { "%greet(x)" = "greet 'a\\\\1'" }
        environment = { WHO = "you" }
    """
    test = "REQUIRES: fast\nRUN: %greet(x) > %t\nRUN: grep -F 'you a\\1' %t"
    files = {"tools/greet": '#!/bin/sh\nprintf "%s %s" "$WHO" "$1"', "cases/a.test": test, "outside.test": "RUN: false"}
    project.write({"pyproject.toml": TOML + settings, **files})
    for path in (".", "cases", "cases/a.test"):
        assert project.run(paths=[path]).codes == {"a.test": "PASS"}
    assert (project.root / "out/Output/a.test.tmp").exists()
    assert "1 passed" in project.pytest(".").output
