"""Python tools served from a process that has already imported them."""

import os
import sys
from pathlib import Path

import pytest

from litcheck.toolchains import load_toolchain

SCRIPT = (
    f"#!{sys.executable}\nimport sys\nfrom tool_code import main\nif __name__ == '__main__':\n    sys.exit(main())\n"
)
TOOL = """
    import os, sys
    LOG = os.path.join(os.path.dirname(__file__), "imports")
    with open(LOG, "a") as log:
        print("tool", file=log)
    calls = []
    early = os.environ.get("EARLY")

    def main():
        calls.append(1)
        scope = {"os": os, "sys": sys, "calls": calls, "early": early}
        exec(sys.argv[1], scope)
        return scope.get("status")
"""
LAZY = "from tool_code import LOG\nwith open(LOG, 'a') as log:\n    print('lazy', file=log)\n"
BEHAVIOUR = {
    "arguments": """tool 'print(sys.argv[2:], os.path.basename(sys.argv[0]))' 'a b' '' | grep "'a b', ''] tool" """,
    "state": "tool 'assert calls == [1]' && tool 'assert calls == [1]'",
    "environment": """env A=1 tool 'assert os.environ["A"] == "1"'
        RUN: env -u HOME tool 'assert not {"A", "HOME"} & set(os.environ)'""",
    "folder": """cd Inputs && tool 'assert os.getcwd().endswith("Inputs")'""",
    "streams": """echo a | tool 'print(input() + "b")' | tool 'sys.stderr.write(input() + "c")' 2>&1 | grep abc""",
    "child-streams": """tool 'os.system("echo a")' > %t && grep a %t""",
    "status": "not tool 'status = 3' && not tool 'sys.exit(-1)' && tool 'sys.exit()'",
    "exit-message": """not tool 'sys.exit("why")' 2>&1 | grep why""",
    "exception": "not tool '1 / 0' 2>&1 | grep ZeroDivisionError",
    "crash": "not --crash tool 'os.kill(os.getpid(), 9)'",
    "exit-handlers": """tool 'import atexit; atexit.register(print, "bye")' | grep bye""",
    "threads": """tool 'import threading; threading.Timer(0.05, print, ["late"]).start()' | grep late""",
    "open-files": """tool 'sys.kept = open(sys.argv[2], "w"); sys.kept.write("a")' %t && grep a %t""",
    "finalizers": """tool 'import tempfile; sys.kept = tempfile.TemporaryDirectory(); print(sys.kept.name)' > %t
        RUN: xargs test ! -e < %t""",
    "nested-files": """tool 'import gzip; calls += [gzip.open(sys.argv[2], "wt")]; calls[1].write("a")' %t
        RUN: gzip -dc < %t | grep a""",
    "destructors": """tool 'calls += [type("A", (), {"__del__": lambda _, w=os.write: w(1, b"a")})()]' | grep a""",
    "status-after-destructors": """not tool 'sys.kept = open(sys.argv[2], "w"); status = 3' %t""",
    "kinds-of-stream": """tool 'assert sys.stdin.seekable() and not sys.stdout.seekable()' < %s
        RUN: echo | tool 'assert sys.stdout.seekable() and not sys.stdin.seekable()' > %t
        RUN: tool 'assert (sys.stdin.name, sys.stdout.mode, sys.stdin.isatty()) == ("<stdin>", "w", False)'""",
    "setting-read-on-import": """env EARLY=1 tool 'assert early == "1"' && tool 'assert not early'""",
    "native-buffers": """tool 'import ctypes; ctypes.CDLL(None).puts(b"from C")' | grep 'from C'""",
    "python-settings": "env PYTHONOPTIMIZE=1 tool 'assert False'",
    "own-modules": """tool 'sys.path.append("Inputs"); import private' && not tool 'import private'""",
}


@pytest.fixture
def tools(project):
    files = {"bin/tool": SCRIPT, "bin/tool_code.py": TOOL, "bin/lazy.py": LAZY, "Inputs/private.py": ""}
    project.suite(files, "config.environment['PATH'] += ':' + os.path.dirname(__file__) + '/bin'")
    return project


def imports():
    return Path("bin/imports").read_text().split()


@pytest.mark.parametrize("flags", [[], ["--warm=tool"]], ids=["cold", "warm"])
def test_a_warm_tool_behaves_as_a_cold_one(tools, flags):
    tools.write({f"{name}.test": f"RUN: {line}" for name, line in BEHAVIOUR.items()})
    assert tools.run(*flags).codes == {f"{name}.test": "PASS" for name in BEHAVIOUR}


def test_a_tool_is_warm_only_on_request(tools):
    tools.write({"a.test": "RUN: tool pass\nRUN: tool pass"})
    assert tools.run().status == 0
    assert imports() == ["tool", "tool"]


def test_modules_are_imported_once_even_lazy_ones(tools):
    tools.write({"lit.local.cfg": "config.warm = ['tool']", "a.test": "RUN: tool 'import lazy'\n" * 5})
    assert tools.run().status == 0
    assert imports() == ["tool", "lazy", "lazy"]  # by the first call, then by the server


def test_all_warms_python_tools_too(tools):
    tools.write({"a.test": "RUN: tool pass\n" * 8})
    assert tools.run("--warm=all").status == 0
    assert imports() == ["tool"] * 3


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("print('hello')", "it prints as it is imported"),
        ("import threading; threading.Timer(0.5, id, [1]).start()", "it starts a thread as it is imported"),
        ("log = open(__file__)", "it keeps a file open from its imports"),
        ("import sys; sys.argv[1]", "IndexError: list index out of range"),
    ],
)
def test_imports_that_cannot_be_shared_start_cold(tools, statement, reason):
    tools.write({"bin/tool_code.py": f"{statement}\ndef main(): pass", "a.test": "RUN: tool a"})
    done = tools.run("-v", "--warm=tool")
    assert done.codes == {"a.test": "PASS"}
    assert f"bin/tool started cold: {reason}" in done.output


def test_an_object_made_on_import_is_finalized_by_each_call(tools):
    code = "class Last:\n    def __del__(self): print('bye')\nlast = Last()\ndef main(): pass"
    tools.write({"bin/tool_code.py": code, "a.test": "RUN: tool | grep bye\n" * 2})
    assert tools.run("--warm=tool").codes == {"a.test": "PASS"}


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    ("kept", "tears_down"),
    [("None", False), ("io.StringIO()", False), ("io.BytesIO()", False), ("open(os.devnull, 'w')", True)],
)
def test_a_call_tears_the_interpreter_down_only_for_unfinished_work(tools, unbuffered, kept, tears_down):
    code = f"""
        import io, os, sys
        def main():
            sys.kept = {kept}
            sys.addaudithook(lambda event, _, write=os.write: write(1, event.encode()))
    """
    run = f"RUN: tool > %t\nRUN: {'' if tears_down else 'not'} grep State_Clear %t"
    config = f"config.environment['PYTHONUNBUFFERED'] = '{unbuffered}'"
    tools.write({"bin/tool_code.py": code, "a.test": run, "lit.local.cfg": config})
    assert tools.run("--warm=tool").codes == {"a.test": "PASS"}


def test_a_module_that_changes_during_the_run_is_imported_again(tools):
    edit = "RUN: echo 'def main(): print(22)' > bin/tool_code.py"
    tools.write({"a.test": f"RUN: tool 'print(1)' | grep 1\n{edit}\nRUN: tool 'print(1)' | grep 22"})
    assert tools.run("--warm=tool").codes == {"a.test": "PASS"}


def test_on_macos_python_tools_are_warm_and_native_ones_cold(tools, monkeypatch):
    tools.write({"a.test": "RUN: tool pass && true\n" * 2})
    monkeypatch.setattr(sys, "platform", "darwin")
    done = tools.run("-v", "--warm=tool,true")
    assert (done.codes, imports()) == ({"a.test": "PASS"}, ["tool"])
    assert "true started cold: native tools can be warm only on Linux" in done.output


def test_a_script_that_changes_its_import_path_gets_its_own_modules(tools):
    script = f"#!{sys.executable}\nimport sys\nsys.path.insert(0, 'Inputs')\nimport colorsys\nprint(colorsys.mine)\n"
    tools.write({"bin/tool": script, "Inputs/colorsys.py": "mine = 1", "a.test": "RUN: tool\nRUN: tool"})
    assert tools.run("--warm=tool").codes == {"a.test": "PASS"}


def test_the_server_survives_timeouts_and_its_own_death(tools):
    hang = """RUN: tool 'print(os.getpid(), file=open("pid", "w"), flush=True); import time; time.sleep(600)'"""
    tools.write({"a.test": "RUN: not tool 'os.kill(os.getppid(), 9)'", "b.test": hang, "c.test": "RUN: tool pass"})
    done = tools.run("--warm=tool", "--timeout=3", "--order=lexical")
    assert done.codes == {"a.test": "FAIL", "b.test": "TIMEOUT", "c.test": "PASS"}
    tools.assert_ends(tools.pid_in("pid"))


def test_the_summary_names_the_flag_that_would_help(tools):
    tools.write({"bin/tool_code.py": "import time\ntime.sleep(0.15)\ndef main(): pass", "a.test": "RUN: tool\n" * 8})
    assert "--warm=all would" in tools.run().output
    assert "--warm=all would" not in tools.run("--warm=tool").output


def test_pytest_cov_sees_what_warm_tools_run(tools):
    pytest.importorskip("pytest_cov")
    code = "import sys\ndef main():\n    if sys.argv[1:]:\n        return 0\n    return 1\n"
    tools.write({"bin/tool_code.py": code, "a.test": "RUN: tool x"})
    done = tools.pytest("--lit-warm=tool", "--cov=bin", "--cov-report=term-missing", ".", plugins=["pytest_cov.plugin"])
    row = next(line.split() for line in done.output.splitlines() if line.startswith("bin/tool_code.py"))
    assert row[1:] == ["5", "1", "80%", "5"]


@pytest.fixture
def toolchain(project, monkeypatch):
    project.write(
        {
            "site/toy-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: toy\nVersion: 1\n",
            "site/toy-1.dist-info/entry_points.txt": "[litcheck.toolchains]\ntoy = toy_tools:TOOLS\n",
            "site/toy_tools.py": """
                import ctypes
                TOOLS = {"opt": "toy_tools:opt", "llc": "toy_missing:llc", "native": "toy_tools:native"}
                def native(argv):
                    ctypes.CDLL(None).puts(b"from C")
                    return 3
                ready = []
                def warm_up():
                    ready.append("warmed")
                def opt(argv):
                    print("toy", *argv, *ready)
                    return 0
            """,
        }
    )
    monkeypatch.syspath_prepend(project.root / "site")
    monkeypatch.setenv("PYTHONPATH", str(project.root / "site"), prepend=os.pathsep)
    yield project
    load_toolchain.cache_clear()
    sys.modules.pop("toy_tools", None)


def test_a_toolchain_gives_names_their_meaning(toolchain):
    tests = {"a.test": "RUN: opt -S | grep -x 'toy -S warmed'", "b.test": "RUN: sh -c 'opt -S' | grep 'toy -S'"}
    toolchain.suite({**tests, "c.test": "RUN: not llc"}, "config.litcheck_toolchain = 'toy'")
    done = toolchain.run()
    assert done.codes == {"a.test": "PASS", "b.test": "PASS", "c.test": "FAIL"}
    assert "cannot load 'llc': ModuleNotFoundError: No module named 'toy_missing'" in done.output
    assert toolchain.run("--toolchain=path").codes["a.test"] == "FAIL"


def test_a_toolchain_call_keeps_its_status_and_what_c_has_buffered(toolchain):
    toolchain.suite({"a.test": "RUN: not native | grep 'from C'"}, "config.litcheck_toolchain = 'toy'")
    assert toolchain.run().codes == {"a.test": "PASS"}


def test_an_unknown_toolchain_is_refused(project):
    project.suite({"a.test": "RUN: true"})
    done = project.run("--toolchain=gcc")
    assert done.status == 2
    assert "there is no toolchain 'gcc'; there are llvmlite, path, wavecc" in done.output
