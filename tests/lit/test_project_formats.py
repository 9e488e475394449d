"""What the conformance suite cannot show of projects' own formats: generated tests, metrics and messages."""

import json
import sys
from pathlib import Path

import pytest

GENERATOR = """
    import lit.Test
    class Rows(lit.formats.FileBasedTest):
        def getTestsForPath(self, suite, path, litConfig, localConfig):
            for test in super().getTestsForPath(suite, path, litConfig, localConfig):
                for row in open(test.getSourcePath()).read().split():
                    part = lit.Test.Test(suite, (*path, row), localConfig)
                    part.row = row
                    yield part
        def execute(self, test, litConfig):
            result = lit.Test.Result(lit.Test.PASS if test.row == "good" else lit.Test.FAIL, test.row)
            result.addMetric("size", lit.Test.toMetricValue(len(test.row)))
            micro = lit.Test.Result(lit.Test.PASS)
            micro.addMetric("time", lit.Test.RealMetricValue(0.5))
            result.addMicroResult("inner", micro)
            return result
    config.test_format = Rows()
"""


def test_a_file_may_hold_several_tests_with_metrics(project):
    project.suite({"d/rows.test": "good bad"}, GENERATOR)
    done = project.run("-j2")
    rows = {row["name"]: (row["code"], row["metrics"]) for row in json.loads(Path("report.json").read_text())["tests"]}
    assert rows == {
        "demo :: d/rows.test/good": ("PASS", {"size": 4}),
        "demo :: d/rows.test/good:inner": ("PASS", {"time": 0.5}),
        "demo :: d/rows.test/bad": ("FAIL", {"size": 3}),
        "demo :: d/rows.test/bad:inner": ("PASS", {"time": 0.5}),
    }
    assert "size: 3" in done.output
    assert "Total Discovered Tests: 2" in done.output


def test_one_of_a_file_s_tests_can_be_named(project):
    project.suite({"d/rows.test": "good bad"}, GENERATOR)
    assert project.run(paths=["d/rows.test/good"]).status == 0
    assert project.run(paths=["d/rows.test::bad"]).status == 1
    assert "FAILED d/rows.test/bad" in project.pytest("-rf", "-n1", ".", plugins=["xdist.plugin"]).output
    assert " 1 passed in" in project.pytest("d/rows.test/good").output


def test_a_format_s_own_code_is_counted_and_fails_the_run(project):
    config = """
        import lit.Test
        class Own(lit.formats.ShTest):
            def execute(self, test, litConfig):
                return lit.Test.ResultCode("SLOW", "Too Slow", True), "took <long>"
        config.test_format = Own()
    """
    project.suite({"a.test": ""}, config)
    done = project.run("--html=page.html", "--xunit-xml-output=report.xml")
    assert (done.status, done.codes) == (1, {"a.test": "SLOW"})
    assert "Too Slow Tests (1):" in done.output
    assert "took &lt;long&gt;</failure>" in Path("report.xml").read_text()
    assert "SLOW" in Path("page.html").read_text()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("pass", "Own.execute raised AttributeError"),
        ("def execute(self, *_): pass", "the test format gave None"),
        ("def execute(self, *_): return True, ''", "True, which is not a result code"),
        ("def execute(self, *_): return {}['key']", "KeyError: 'key'\n  in execute, "),
        ("def execute(self, *_): lit.TestRunner._executeShCmd()", "does not provide lit.TestRunner._executeShCmd"),
        ("def getTestsInDirectory(self, *_): yield 'a'", "'a', which is not a lit.Test.Test"),
    ],
)
def test_a_broken_format_gets_a_message(project, body, message):
    project.suite({"a.test": ""}, f"class Own(lit.formats.FileBasedTest):\n  {body}\nconfig.test_format = Own()")
    done = project.run()
    assert done.status != 0
    assert message in done.output
    assert "Traceback" not in done.output


def test_a_function_of_the_runner_that_a_config_replaces_is_used(project):
    config = """
        import lit.TestRunner
        original = lit.TestRunner.getDefaultSubstitutions
        lit.TestRunner.getDefaultSubstitutions = lambda *given: [("good", "bad"), *original(*given)]
    """
    project.suite({"a.test": "RUN: echo good | FileCheck %s\nCHECK: good"}, config)
    assert project.run().codes == {"a.test": "FAIL"}


def test_a_project_s_module_does_not_keep_an_earlier_run_s_lit(project, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(project.root), *sys.path])
    helper = "from lit.llvm import llvm_config\ndef set_up(): llvm_config.config.available_features.add('set-up')"
    config = "import lit.llvm\nlit.llvm.initialize(lit_config, config)\nimport suite_helper\nsuite_helper.set_up()"
    project.suite({"a.test": "REQUIRES: set-up\nRUN: echo", "suite_helper.py": helper}, config)
    assert [project.run().codes for _ in range(2)] == [{"a.test": "PASS"}] * 2
    assert "lit" not in sys.modules


def test_a_config_can_run_scripts_to_probe_its_tools(project):
    config = """
        import os, lit.LitConfig, lit.Test, lit.TestRunner
        here = os.path.dirname(__file__)
        probe = lit.Test.Test(lit.Test.TestSuite("probe", here, here, config), ["probe"], config)
        own = lit.LitConfig.LitConfig(progname="lit", path=[], quiet=False, params={})
        out, _, _, _ = lit.TestRunner.executeScriptInternal(probe, own, "", ["echo probed"], here, debug=False)
        config.available_features.add(out.strip())
    """
    project.suite({"a.test": "REQUIRES: probed\nRUN: echo"}, config)
    assert project.run("-j2").codes == {"a.test": "PASS"}


def test_a_script_of_a_format_can_time_out(project):
    config = """
        class Own(lit.formats.ShTest):
            def execute(self, *given): return super().execute(*given)
        config.test_format = Own()
    """
    project.suite({"a.test": "RUN: %python -c 'import time; time.sleep(60)'"}, config)
    assert project.run("--timeout=0.3").codes == {"a.test": "TIMEOUT"}


@pytest.mark.parametrize(
    ("suffix", "names"), [("''", ["a.test", "a.test/2"]), ("f' [{self.way}]'", ["a.test [good]", "a.test [bad]"])]
)
def test_a_file_that_runs_in_two_ways_is_two_tests(project, suffix, names):
    config = f"""
        import lit.Test
        class Way(lit.Test.Test):
            def getFullName(self): return super().getFullName() + {suffix}
        class Both(lit.formats.ShTest):
            def getTestsForPath(self, suite, path, litConfig, localConfig):
                for way in ("good", "bad") if path[-1].endswith(".test") else ():
                    test = Way(suite, path, localConfig)
                    test.way = way
                    yield test
            def execute(self, test, litConfig):
                test.config.substitutions.append(("%way", test.way))
                return super().execute(test, litConfig)
        config.test_format = Both()
    """
    project.suite({"a.test": "RUN: echo %way | FileCheck %s\nCHECK: good"}, config)
    for paths in (["."], ["a.test"]):
        assert project.run(paths=paths).codes == dict(zip(names, ["PASS", "FAIL"], strict=True))
        assert "1 failed, 1 passed" in project.pytest(*paths).output


def test_the_command_line_s_time_limit_reaches_a_format(project):
    config = """
        import lit.Test
        lit_config.maxIndividualTestTime = 600
        class Own(lit.formats.FileBasedTest):
            def execute(self, test, litConfig):
                program = [sys.executable, "-c", "import time; time.sleep(60)"]
                try:
                    lit.util.executeCommand(program, timeout=litConfig.maxIndividualTestTime)
                except lit.util.ExecuteCommandTimeoutException as error:
                    return lit.Test.TIMEOUT, error.msg
        config.test_format = Own()
    """
    project.suite({"a.test": ""}, config)
    assert "Reached timeout of 0.2 seconds" in project.run("--timeout=0.2").output
