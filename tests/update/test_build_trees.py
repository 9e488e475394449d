"""Suites whose config loads only through a site config in a build tree, as CMake sets them up."""

import shlex
from pathlib import Path

import pytest

import litcheck

CONFIG = """
import lit.formats
config.name = "s"
config.suffixes = [".t"]
config.test_format = lit.formats.ShTest()
config.test_source_root = config.source
config.substitutions.append(("%word", lit_config.params.get("word", "default")))
"""


@pytest.fixture(autouse=True)
def trees(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("source", "build", "bin"):
        Path(folder).mkdir()
    source = tmp_path / "source"
    (source / "lit.cfg.py").write_text(CONFIG)
    Path("build/lit.site.cfg.py").write_text(
        f"config.source = {str(source)!r}\nlit_config.load_config(config, config.source + '/lit.cfg.py')\n"
    )


def test_the_suggested_command_makes_the_failed_run_pass(capfd):
    Path("bin/say").write_text('#!/bin/sh\necho "said $1"\n')
    Path("bin/say").chmod(0o755)
    Path("source/a.t").write_text("# RUN: say %word | FileCheck %s\n")
    assert litcheck.main(["update", "--path=bin", "build/a.t"]) == 0
    run = ["run", "-j1", "--path=bin", "-Dword=other", "build"]
    assert litcheck.main(run) == 1
    command = capfd.readouterr().out.partition("To regenerate: ")[2].splitlines()[0]
    assert litcheck.main(shlex.split(command)[1:]) == 0
    assert litcheck.main(run) == 0


@pytest.mark.parametrize("command", ["update", "audit"])
def test_a_source_file_can_be_used_without_its_config(capfd, command):
    Path("source/a.t").write_text("# RUN: echo a | FileCheck %s\n")
    Path("build/lit.site.cfg.py").unlink()
    assert litcheck.main([command, "source/a.t"]) == 2
    assert "--no-config" in capfd.readouterr().err
    assert litcheck.main([command, "--no-config", "source/a.t"]) == 0
    assert ("CHECK:      a" in Path("source/a.t").read_text()) == (command == "update")
    assert litcheck.main([command, "--no-config", "source"]) == 2


@pytest.mark.parametrize("path", ["build/absent.t", "build/absent/a.t"])
def test_a_missing_test_is_named(capfd, path):
    assert litcheck.main(["audit", path]) == 2
    assert capfd.readouterr().err.endswith(f"{path}: no such file\n")
