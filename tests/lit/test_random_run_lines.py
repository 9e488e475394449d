"""Random RUN lines must give lit 22's verdicts and leave the same files. RUN_LINE_SEEDS=100:900 tries others."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from llvm_tools import LLVM_BIN, needs_llvm
from random_run_lines import CONFIG, random_test

SEEDS = range(*map(int, os.environ.get("RUN_LINE_SEEDS", "0:60").split(":")))


def content(path):
    """bash names the line of the script, which the two runners lay out differently."""
    return re.sub(rb"script: line \d+", b"script", path.read_bytes())


def effects(codes):
    """Each test's verdict and what its folder holds. The folders are then removed."""
    found = {}
    for name, code in codes.items():
        folder = Path("Output", f"{name}.tmp")
        files = {str(path.relative_to(folder)): path.is_file() and content(path) for path in folder.rglob("*")}
        found[name] = code, files
    shutil.rmtree("Output")
    return found


def difference(name, expected, found):
    (our_code, ours), (code, files) = found, expected
    lines = [
        f"{path}: lit {files.get(path)}, ours {ours.get(path)}"
        for path in files | ours
        if files.get(path) != ours.get(path)
    ]
    return "\n".join([f"{name}: lit {code}, ours {our_code}", *lines, *Path(name).read_text().splitlines()[3:-2], ""])


@needs_llvm
@pytest.mark.parametrize("external", [False, True], ids=["lit's shell", "bash"])
def test_random_run_lines_do_what_they_do_under_lit(project, monkeypatch, external):
    monkeypatch.setenv("PATH", f"{LLVM_BIN}{os.pathsep}{os.environ['PATH']}")
    project.write({f"{seed}.test": random_test(seed, external).encode() for seed in SEEDS})
    project.write({"lit.cfg.py": CONFIG.format(external=external)})
    subprocess.run([LLVM_BIN / "lit", "-j2", "-o", "lit.json", "."], stdin=subprocess.DEVNULL, capture_output=True)
    report = json.loads(Path("lit.json").read_text())["tests"]
    expected = effects({test["name"].partition(" :: ")[2]: test["code"] for test in report})
    verdicts = Counter(code for code, _ in expected.values())
    assert min(verdicts["PASS"], verdicts["FAIL"]) >= len(SEEDS) // 20
    for flags in ([], ["--warm=all"]):
        found = effects(project.run(*flags).codes)
        assert found.keys() == expected.keys()
        differing = [name for name in expected if found[name] != expected[name]]
        assert not differing, "\n".join(difference(name, expected[name], found[name]) for name in differing)
