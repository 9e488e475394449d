"""Random directives give the same verdict and the same expanded commands under litcheck and lit 22."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

from llvm_tools import LLVM_BIN, needs_llvm

CONFIG = r"""
    from lit.TestingConfig import SubstituteCaptures
    config.available_features.update(["a", "b-c", "t=x.y"])
    config.substitutions += [("%{given}", "g%%h"), ("%late", "%{given}"), (r"\bword\b", "%{s:basename}")]
    config.substitutions += [(r"%two\((\w)\)", SubstituteCaptures(r"\1\1")), ("x{2}", "twice"), (" bare ", "_")]
"""
FEATURES = ["a", "b-c", "absent", "t=x.y", "t={{x.*}}", "{{[ab]}}", "true", "!a", "(a)", "a && absent", "a || absent"]
BROKEN_FEATURES = ["*", "", "a b", "(a", "!", "a &&", "a & a", "{{(}}", "a@b", "false", "!!a", "()"]
WORDS = """
    word words a.word bare xx %% %%s %%%s %s %S %p %t %/t %:t %/et %basename_t %{t:stem} %{pathsep} %{fs-sep}
    %{/s:regex_replacement} %{S:real} %{given} %late %two(q) %{x} %{y} %(line) %(line+2) %(line-1) %(lines) %u %
"""
BROKEN_WORDS = ["%if a", "%else", "%}", "%{", "%if a %{", "RUN:", "END.", "XFAIL: *", "DEFINE:"]


def expression(pick):
    return pick.choice(BROKEN_FEATURES if pick.random() < 0.08 else FEATURES)


def words(pick, depth=0):
    def one():
        if pick.random() < 0.15 and depth < 2:
            otherwise = pick.choice(["", " %else ", "%else"])
            branch = f"%if {expression(pick) or 'a'} %{{ {words(pick, depth + 1)} %}}"
            return branch + (otherwise and f"{otherwise}%{{{words(pick, depth + 1)} %}}")
        return pick.choice(BROKEN_WORDS if pick.random() < 0.02 else WORDS.split())

    return " ".join(one() for _ in range(pick.randrange(4)))


def directive(pick):
    keyword = pick.choice(
        ["RUN:"] * 8 + ["DEFINE:"] * 2 + ["REDEFINE:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:", "END.", "ALLOW_RETRIES:"]
    )
    if keyword == "RUN:":
        first, more = f": {words(pick)}", words(pick)
    elif keyword.endswith("DEFINE:"):
        name = pick.choice(["%{x}", "%{y}"] * 4 + ["%{given}", "%{pathsep}", "%x", "%{1}"])
        first, more = f"{name}{pick.choice(['=', ' = '])}{words(pick)}", words(pick)
    elif keyword in ("END.", "ALLOW_RETRIES:"):
        return f"# {keyword}{pick.choice(['', ' ', ' 1', ' 2 ', ' x'])}\n"
    else:
        first, more = ", ".join(expression(pick) for _ in range(pick.randrange(1, 3))), pick.choice(FEATURES)
    continuation = pick.choice([""] * 30 + [f" \\\n# {keyword} {more}", f"\\ \n\n# {keyword}{more}"] * 3 + [" \\"])
    return f"# {keyword}{pick.choice([' ', '', '  '])}{first}{continuation}\n"


def outcomes(report):
    rows = json.loads(Path(report).read_text())["tests"]
    commands = re.compile(r"^# RUN: at line (\d+)\n(.*)", re.MULTILINE)
    return {row["name"]: (row["code"], commands.findall(row["output"])) for row in rows}


@needs_llvm
def test_random_directives_mean_what_they_do_to_lit_22(project):
    pick = random.Random(1)
    folders = ["once", "again"] * 400
    tests = {
        f"{folder}/{n}.test": "".join(directive(pick) for _ in range(pick.randrange(1, 6)))
        for n, folder in enumerate(folders)
    }
    project.suite({**tests, "again/lit.local.cfg": "config.recursiveExpansionLimit = 3"}, CONFIG)
    subprocess.run([sys.executable, LLVM_BIN / "lit", "-j1", "-o", "lit.json", "."], capture_output=True, timeout=120)
    project.run()
    theirs, ours = outcomes("lit.json"), outcomes("report.json")
    assert {"PASS", "XPASS", "UNSUPPORTED", "UNRESOLVED"} <= {code for code, _ in theirs.values()}
    assert sum(len(commands) for _, commands in theirs.values()) > len(tests) / 2
    differing = [name for name in theirs if theirs[name] != ours[name]]
    assert not differing, "\n".join(f"{tests[name[8:]]}{theirs[name]}\n{ours[name]}" for name in differing[:12])
