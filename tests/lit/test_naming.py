"""A test is named by its path in the source tree or the build tree, in every command."""

import os
from pathlib import Path
from textwrap import dedent

import pytest

import litcheck

MAIN = """
    import os, lit.formats
    config.name = "toy"
    config.suffixes = [".t"]
    config.test_format = lit.formats.ShTest()
    config.test_source_root = os.path.dirname(__file__)
    config.substitutions.append(("%flavour", config.flavour))
"""
TEST = "# RUN: echo %flavour | FileCheck %s\n# CHECK: debug\n"
PASSED = {"sub/a.t": "PASS"}


def site(project, flavour, suite="test"):
    return f"""
        import os
        config.flavour = {flavour!r}
        config.test_exec_root = os.path.dirname(__file__)
        lit_config.load_config(config, {str(project.root / suite / "lit.cfg.py")!r})
    """


@pytest.fixture
def toy(project):
    project.write({"test/lit.cfg.py": MAIN, "test/sub/a.t": TEST, ".git/HEAD": ""})
    return project


def configure(project, build, flavour="debug", place="test"):
    cache = f"CMAKE_HOME_DIRECTORY:INTERNAL={project.root}\n"
    project.write({f"{build}/CMakeCache.txt": cache, f"{build}/{place}/lit.site.cfg.py": site(project, flavour)})


@pytest.mark.parametrize(
    "path", ["test/sub/a.t", "test/sub", "test", "build/test/sub/a.t", "build/test/sub", "build", "."]
)
def test_every_spelling_runs_the_test_once_in_the_build_tree(toy, path):
    configure(toy, "build")
    done = toy.run(paths=[path, "build/test"])
    assert done.codes == PASSED
    assert "Testing: 1 tests" in done.output
    assert toy.run(paths=[path]).codes == PASSED
    assert os.listdir("test/sub") == ["a.t"]


@pytest.mark.parametrize("build", ["cmake-build-debug", "out/build/x64", "build/debug", "anything", "../beside"])
def test_the_build_tree_is_found_where_people_put_it(toy, build):
    configure(toy, build)
    assert toy.run(paths=["test/sub/a.t"]).codes == PASSED


def test_of_several_build_trees_none_is_guessed(toy, monkeypatch):
    configure(toy, "build-debug")
    configure(toy, "build-release", "release")
    done = toy.run(paths=["test"])
    assert done.status == 2
    assert f"--build {toy.root / 'build-release'}" in done.output
    assert toy.run("--build=build-debug", paths=["test"]).codes == PASSED
    failed = toy.run("--build=build-release", paths=["test"])
    assert failed.codes == {"sub/a.t": "FAIL"}
    assert "--build=" in failed.output.partition("To repeat:")[2]
    monkeypatch.chdir("build-debug/test")
    assert toy.run(paths=["../../test"]).codes == PASSED


def test_the_site_config_of_another_suite_is_not_taken(toy):
    toy.write({"other/lit.cfg.py": "open('loaded', 'w')", "build/test/lit.site.cfg.py": site(toy, "debug", "other")})
    for flags in ([], ["--build=build"]):
        done = toy.run(*flags, paths=["test"])
        assert done.status == 2
        assert "no attribute 'flavour'" in done.output
    assert not Path("loaded").exists()


def test_the_build_tree_of_a_neighbouring_project_is_left_alone(toy):
    toy.write({"../build/CMakeCache.txt": "CMAKE_HOME_DIRECTORY:INTERNAL=/elsewhere"})
    toy.write({"../build/test/lit.site.cfg.py": "open('loaded', 'w')"})
    assert toy.run(paths=["test"]).status == 2
    assert not Path("loaded").exists()


def test_a_given_build_tree_need_not_mirror_the_source(toy):
    configure(toy, "b", place="some/where")
    assert toy.run("--build=b", paths=["test"]).codes == PASSED
    assert "nowhere is not a folder" in toy.run("--build=nowhere", paths=["test"]).output


def test_the_map_in_llvm_lit_is_followed(toy):
    script = "map_config(path(r'../../test/lit.cfg.py'), path(r'../runtimes/x/lit.site.cfg.py'))\n"
    toy.write({"b/bin/llvm-lit": script, "b/runtimes/x/lit.site.cfg.py": site(toy, "debug")})
    assert toy.run(paths=["test/sub/a.t"]).codes == PASSED


def test_a_template_says_that_a_config_needs_its_site_config(toy):
    configure(toy, "build")
    toy.write({"test/lit.cfg.py": MAIN.replace("config.flavour", "getattr(config, 'flavour', 'none')")})
    assert toy.run(paths=["test"]).codes == {"sub/a.t": "FAIL"}
    toy.write({"test/lit.site.cfg.py.in": ""})
    assert toy.run(paths=["test"]).codes == PASSED


def test_a_suite_may_have_only_a_template_in_its_source(project):
    whole = MAIN.replace("config.flavour", "'debug'").replace(
        "os.path.dirname(__file__)", repr(str(project.root / "test"))
    )
    project.write({"test/lit.cfg.in": "", "test/sub/a.t": TEST, ".git/HEAD": ""})
    assert "needs its build tree" in project.run(paths=["test/sub/a.t"]).output
    project.write({"build/test/lit.cfg": whole})
    for path in ("test/sub/a.t", "test"):
        assert project.run(paths=[path]).codes == PASSED


@pytest.mark.parametrize("path", ["test/sub/a.t", "test/sub", "build/test/sub/a.t", "build/test/sub"])
def test_audit_update_and_pytest_take_the_same_names(toy, capfd, path):
    configure(toy, "build", "release")
    assert " 1 failed in" in toy.pytest(path).output
    toy.write({"test/sub/a.t": TEST + "# CHECK-NXET: typo\n"})
    assert litcheck.main(["audit", path]) == 1
    assert "CHECK-NXET" in capfd.readouterr().out
    toy.write({"test/sub/a.t": TEST.partition("\n")[0] + "\n"})
    assert litcheck.main(["update", "--kind=text", "test/sub/a.t"]) == 0
    configure(toy, "build")
    assert litcheck.main(["update", path]) == 0
    assert toy.run(paths=[path]).codes == PASSED


def test_a_file_in_no_suite_runs_with_defaults(project):
    project.write({"good.txt": "RUN: echo a > %t\nRUN: FileCheck %s < %t\nCHECK: a", "bad.txt": "RUN: not echo"})
    assert project.run(paths=["good.txt", "bad.txt", "./good.txt"]).codes == {"good.txt": "PASS", "bad.txt": "FAIL"}
    assert sorted(os.listdir()) == ["bad.txt", "good.txt", "report.json"]


def test_naming_one_test_reads_nothing_of_the_others(project, monkeypatch):
    project.suite({"d/a.test": "RUN: echo", "e/lit.local.cfg": "lit_config.fatal('loaded')"})
    project.write({".lit_test_times.txt": "1.0 e/old.test\n"})
    listed = []
    scandir = os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(str(path)) or scandir(path))
    assert project.run(paths=["d/a.test"]).status == 0
    assert not [path for path in listed if path.startswith(str(project.root))]
    times = Path(".lit_test_times.txt").read_text()
    assert times.startswith("1.0 e/old.test\n")
    assert times.endswith(" d/a.test\n")


def test_a_link_into_a_suite_does_not_lose_its_config(project):
    project.write({"suite/lit.cfg.py": MAIN.replace("config.flavour", "'debug'"), "suite/sub/a.t": TEST})
    os.symlink("suite/sub", "link")
    assert [project.run(paths=[path]).codes for path in ("link", "link/a.t")] == [PASSED] * 2


def test_a_site_config_that_a_parameter_names_wins(toy):
    configure(toy, "build", "release")
    redirect = """
        if not hasattr(config, "flavour"):
            lit_config.load_config(config, lit_config.params["toy_site_config"])
            raise SystemExit
    """
    toy.write({"test/lit.cfg.py": dedent(redirect) + dedent(MAIN), "test/lit.site.cfg.py.in": ""})
    toy.write({"chosen.py": site(toy, "debug")})
    assert toy.run("-Dtoy_site_config=chosen.py", paths=["test"]).codes == PASSED
