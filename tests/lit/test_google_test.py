"""The GoogleTest format, on programs built with the real library, beside lit 22."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from llvm_tools import LLVM_BIN, needs_llvm

SOURCE = """
#include <gtest/gtest.h>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

static bool wanted(const char *mode) { return getenv("MODE") && getenv("MODE") == std::string(mode); }

TEST(Plain, Passes) {}
TEST(Plain, Fails) { fputs("said on stderr\\n", stderr); ADD_FAILURE() << "because <&>\\xff"; }
TEST(Plain, Skips) { GTEST_SKIP(); }
TEST(Plain, DISABLED_Never) { FAIL(); }
TEST(Plain, NotDISABLED_AtAll) {}
TEST(Moody, Case) {
  if (wanted("crash")) abort();
  if (wanted("exit")) _exit(0);
  if (wanted("hang")) pause();
}
struct Values : testing::TestWithParam<int> {};
TEST_P(Values, AreEven) { if (GetParam() % 2) FAIL(); }
INSTANTIATE_TEST_SUITE_P(Small, Values, testing::Values(2, 3));

int main(int argc, char **argv) {
  if (wanted("unlisted")) return 1;
  bool lists = argc > 1;
  testing::InitGoogleTest(&argc, argv);
  int status = RUN_ALL_TESTS();
  return wanted("leak") && !lists ? 23 : status;
}
"""
CONFIG = """
    import lit.formats
    config.name = "unit"
    config.test_format = lit.formats.GoogleTest(".", "Tests")
    config.environment["MODE"] = lit_config.params.get("mode", "")
"""
CASES = {
    "Plain/Passes": "PASS",
    "Plain/Fails": "FAIL",
    "Plain/NotDISABLED_AtAll": "PASS",
    "Moody/Case": "PASS",
    "Small/Values/AreEven/0": "PASS",
    "Small/Values/AreEven/1": "FAIL",
}
PROGRAM = "core/./CoreTests/"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    if not shutil.which("g++") or not Path("/usr/include/gtest/gtest.h").exists():
        pytest.skip("needs the packages g++ and libgtest-dev")
    path = tmp_path_factory.mktemp("gtest") / "CoreTests"
    subprocess.run(["g++", "-xc++", "-", "-lgtest", "-pthread", "-o", path], input=SOURCE.encode(), check=True)
    return path


@pytest.fixture
def unit(project, program):
    project.write({"lit.cfg.py": CONFIG, "core/CoreTests.cpp": "", "core/helper": "#!/bin/sh\nexit 1\n"})
    shutil.copy(program, "core")
    return project


def short(codes):
    return {name.removeprefix(PROGRAM): code for name, code in codes.items()}


@pytest.mark.parametrize("flags", [[], ["--no-gtest-sharding"], ["--order=random"]])
def test_each_case_is_reported(unit, flags):
    done = unit.run(*flags)
    assert (done.status, short(done.codes)) == (1, CASES)
    assert "Skipped: 1" in done.output
    assert "said on stderr" in done.output
    assert "because <&>" in done.output
    assert "CoreTests --gtest_filter=Plain.Fails" in done.output


@needs_llvm
@pytest.mark.parametrize("mode", ["", "crash", "exit", "leak", "unlisted", "hang"])
def test_lit_22_gives_the_same_names_and_verdicts(unit, mode):
    unit.write({"lit.cfg.py": CONFIG + "    config.environment['GTEST_FILTER'] = '-Plain.Fails'"})  # lit needs UTF-8
    flags = [f"-Dmode={mode}", *["--timeout=3"] * (mode == "hang")]
    subprocess.run([sys.executable, LLVM_BIN / "lit", *flags, "-o", "lit.json", "."], capture_output=True, timeout=120)
    theirs = {
        row["name"].removeprefix("unit :: "): row["code"] for row in json.loads(Path("lit.json").read_text())["tests"]
    }
    assert unit.run(*flags).codes == theirs


@pytest.mark.parametrize("mode", ["crash", "exit"])
def test_a_program_that_stops_early_fails_and_names_the_case(unit, mode):
    done = unit.run(f"-Dmode={mode}", paths=["core/CoreTests/Moody/Case"])
    assert short(done.codes) == {"Moody/Case": "FAIL"}
    assert "ended without its report, in or after Moody.Case" in done.output


def test_a_failure_outside_the_cases_fails_a_case_that_passed(unit):
    done = unit.run("-Dmode=leak", paths=["core/CoreTests/Plain/Passes"])
    assert (done.status, short(done.codes)) == (1, {"Plain/Passes": "FAIL"})


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("core/CoreTests", list(CASES)),
        ("core/CoreTests::Plain/Passes", ["Plain/Passes"]),
        ("core/./CoreTests/Small/Values", ["Small/Values/AreEven/0", "Small/Values/AreEven/1"]),
        ("core/CoreTests/Plain/Pass", []),
    ],
)
def test_a_program_a_group_or_a_case_can_be_named(unit, path, names):
    done = unit.run(paths=[path])
    assert short(done.codes) == {name: CASES[name] for name in names}
    assert names or done.status == 2


def test_cases_can_be_expected_to_fail(unit):
    expected = f"{PROGRAM}Plain/Fails;{PROGRAM}Small/Values/AreEven/1"
    assert unit.run(f"--xfail={expected}").status == 0
    assert short(unit.run(f"--xfail={expected};{PROGRAM}Moody/Case").codes)["Moody/Case"] == "XPASS"


def test_a_known_crash_hides_no_other_case_from_the_gate(unit):
    assert unit.run("-Dmode=crash", "--baseline=known", "--write-baseline").status == 0
    listed = [line for line in Path("known").read_text().splitlines() if " :: " in line]
    assert listed == [f"unit :: {PROGRAM}{name}" for name in ("Moody/Case", "Plain/Fails", "Small/Values/AreEven/1")]
    assert unit.pytest("--lit-param=mode=crash", "--lit-baseline=known", ".").status == 0
    assert unit.run("--baseline=known").status == 1


def test_pytest_has_an_item_for_each_case_and_takes_its_id(unit):
    output = unit.pytest("-rf", ".").output
    assert "2 failed, 4 passed, 1 skipped" in output
    assert "FAILED core/CoreTests/Plain/Fails" in output
    assert " 1 failed in" in unit.pytest("core/CoreTests/Plain/Fails").output


def test_machines_that_share_a_run_cut_programs_alike(unit, monkeypatch):
    codes = {}
    for shard, cores in (("1", 1), ("2", 4)):
        monkeypatch.setattr("litcheck.cli.run_flags.usable_core_count", lambda cores=cores: cores)
        codes |= unit.run("--num-shards=2", "--run-shard", shard).codes
    assert short(codes) == CASES
