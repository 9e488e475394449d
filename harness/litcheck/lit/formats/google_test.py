"""`GoogleTest`: each program holds many cases, and reports on them in a JSON file."""

import contextlib
import json
import math
import os
import re
import shlex
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from litcheck.lit.formats.expectations import as_expected, left_out, should_fail
from litcheck.lit.formats.programs import Ending, run_program
from litcheck.lit.formats.protocol import Folder, Host
from litcheck.lit.results import Code, Result
from litcheck.lit.suite import Test, below, child_of

_LARGEST_SHARD = 512
_DISABLED = re.compile(r"(?:^|[./])DISABLED_")
_CASE_OUTPUT = re.compile(r"^\[ RUN      \] (\S+)\n((?:(?!\[ RUN      \] ).*\n)*?)(?:.*?)\[  FAILED  \] \1\b", re.M)


class Selection(NamedTuple):
    """Which of a program's cases one test runs."""

    variables: Mapping[str, str]
    is_one_case: bool = False


class GoogleTests:
    def __init__(self, host: Host) -> None:
        self._host = host

    def tests_in_folder(self, folder: Folder) -> Iterator[Test]:
        for subfolder in dict.fromkeys(folder.config.test_format.test_sub_dirs):
            path = below(folder.suite.source_root, folder.test(subfolder).path_in_suite)
            for name in sorted(os.listdir(path)) if os.path.isdir(path) else ():
                if _is_program(name, folder.config.test_format) and not os.path.isdir(os.path.join(path, name)):
                    yield from self._tests_of(folder.test(child_of(subfolder, name)), self._host.options.gtest_unit)

    def tests_in_file(self, file: Test) -> Iterable[Test]:
        return self._tests_in_file(file, self._host.options.gtest_unit)

    def parts_of_file(self, file: Test) -> Iterable[Test]:
        return self._tests_in_file(file, "case")

    def _tests_in_file(self, file: Test, unit: str) -> Iterable[Test]:
        folder, slash, name = file.path_in_suite.rpartition("/")
        if not _is_program(name, file.config.test_format):
            return []
        if "." in file.config.test_format.test_sub_dirs:  # the same names as in a walk of its folder
            file = Test(file.suite, f"{folder}{slash}./{name}", file.config)
        return self._tests_of(file, unit)

    def run(self, test: Test) -> Result:
        options, selection = self._host.options, test.detail
        if result := left_out(test, options):
            return result
        if not isinstance(selection, Selection):
            return test.result(Code.FAIL, selection or f"{test.source_path} is not a program of this suite")
        command = _command(test)
        variables = {"GTEST_SHUFFLE": str(int(options.order == "random")), **selection.variables}
        script = shlex.join(["env", *map("=".join, variables.items()), *command])
        if not options.execute:
            return test.result(Code.PASS, script)
        report_path = os.path.join(test.output_folder, f"gtest-{os.getpid()}-{time.time_ns()}.json")
        started = time.time()
        ending = run_program(self._host, test, command, variables | {"GTEST_OUTPUT": f"json:{report_path}"})
        report = _take_report(report_path)
        expected = should_fail(test, options)
        cases = list(self._cases(test, report or {}, ending.output, started, expected))
        result = test.result(ending.code)
        result.programs = ending.programs
        if ending.code is Code.TIMEOUT or report is None or (ending.code is Code.FAIL and not _any_failed(cases)):
            result.code = Code.TIMEOUT if ending.code is Code.TIMEOUT else Code.FAIL
            result.output = _abnormal_end(script, ending, report)
        elif failures := [case.output for case in cases if case.code.is_failure]:
            seed = f"GTEST_RANDOM_SEED={report.get('random_seed')} " * (options.order == "random")
            result.code, result.output = Code.FAIL, "\n".join([*failures, f"Together: {seed}{script}\n"])
        else:
            result.code, expected = Code.PASS, False  # the cases hold what was expected
        if not selection.is_one_case:
            result.cases = cases if cases or result.code is Code.PASS else None
        elif result.code is Code.PASS and not cases:
            result.code, result.output = Code.UNRESOLVED, f"{script}\nran no case"
        elif len(cases) == 1 and (result.code is Code.PASS or cases[0].code.is_failure):
            # To a gate, SKIPPED means that the run left a test out.
            return test.result(Code.UNSUPPORTED, "GTEST_SKIP") if cases[0].code is Code.SKIPPED else cases[0]
        return as_expected(result, expected and not cases)

    def _tests_of(self, program: Test, unit: str) -> Iterator[Test]:
        def part(name: str, detail: object) -> Test:
            path = program.path_in_suite
            return Test(program.suite, f"{path}/{name}" if name else path, program.config, path if name else "", detail)

        if program.config.unsupported:
            yield program
            return
        # Each case has to be listed to be run alone, but a shard runs whatever the program's own filter leaves.
        wanted = program.config.environment.get("GTEST_FILTER", "*") if unit == "case" else "-*DISABLED_*"
        command = [*_command(program), "--gtest_list_tests", f"--gtest_filter={wanted}"]
        listing = run_program(self._host, program, command, {})
        names = [name for name in _listed_cases(listing.output) if not _DISABLED.search(name)]
        if listing.code is not Code.PASS:
            yield part(
                "failed_to_discover_tests_from_gtest", f"{shlex.join(command)}\n{listing.output}\n{listing.cause}"
            )
        elif unit == "case":
            yield from (part(name.replace(".", "/", 1), Selection({"GTEST_FILTER": name}, True)) for name in names)
        elif unit == "program":
            yield part("", Selection({}))
        else:
            count = _shard_count(len(names), self._host.options.gtest_workers)
            for index in range(count):
                shard = {"GTEST_TOTAL_SHARDS": str(count), "GTEST_SHARD_INDEX": str(index)}
                yield part(f"{index}/{count}", Selection({name: os.environ.get(name, shard[name]) for name in shard}))

    def _cases(self, test: Test, report: Any, output: str, started: float, all_should_fail: bool) -> Iterator[Result]:
        printed = dict(_CASE_OUTPUT.findall(output)) if "[  FAILED  ]" in output else {}
        for group in report.get("testsuites", ()):
            for entry in group["testsuite"]:
                if entry.get("result") == "SUPPRESSED":
                    continue
                program, name = test.file_in_suite, f"{group['name']}.{entry['name']}"
                case = Test(test.suite, f"{program}/{group['name']}/{entry['name']}", test.config, program)
                result = case.result(_CODES.get(entry.get("result"), Code.UNRESOLVED))
                if "failures" in entry:
                    result.code = Code.FAIL
                if result.code.is_failure:
                    messages = "".join(f"{failure['failure']}\n" for failure in entry.get("failures", ()))
                    repeat = shlex.join([*_command(test), f"--gtest_filter={name}"])
                    result.output = (
                        f"{printed.get(name) or messages or 'the case has no result'}\nTo repeat: {repeat}\n"
                    )
                result.started, result.elapsed = started, float(entry.get("time", "0").removesuffix("s"))
                result.worker = os.getpid()
                started += result.elapsed
                expected = should_fail(case, self._host.options) or (all_should_fail and result.code is Code.FAIL)
                yield as_expected(result, expected)


_CODES = {"COMPLETED": Code.PASS, "SKIPPED": Code.SKIPPED}


def _is_program(name: str, settings: Any) -> bool:
    prefixes = tuple(settings.test_prefixes or [""])
    return name.endswith(tuple(settings.test_suffixes)) and name.startswith(prefixes) and name[0] != "."


def _command(test: Test) -> list[str]:
    return list(test.config.test_format.prepareCmd([test.source_path]))


def _listed_cases(listing: str) -> Iterator[str]:
    """A group's line is `Name.`, and those of its cases are indented. Both may end in a comment."""
    group = ""
    for line in listing.splitlines():
        name = line.partition("#")[0].strip()
        if line.startswith("  ") and name and group:
            yield group + name
        elif re.fullmatch(r"\S+\.", name):
            group = name


def _shard_count(cases: int, workers: int) -> int:
    """lit's count, since a crash is named by it: the size is the largest power of two that leaves no worker idle."""
    sizes = (_LARGEST_SHARD >> halvings for halvings in range(_LARGEST_SHARD.bit_length()))
    return next((count for size in sizes if (count := math.ceil(cases / size)) >= workers), cases)


def _take_report(path: str) -> dict[str, Any] | None:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return dict(json.load(file, strict=False))
    except (OSError, ValueError):
        return None
    finally:
        with contextlib.suppress(OSError):
            os.remove(path)


def _any_failed(cases: Iterable[Result]) -> bool:
    return any(case.code in (Code.FAIL, Code.XFAIL) for case in cases)


def _abnormal_end(script: str, ending: Ending, report: object) -> str:
    begun = re.findall(r"^\[ RUN      \] (\S+)", ending.output, re.M)
    if report is not None:
        what = "The program failed outside its cases"
    else:
        what = f"The program ended without its report{f', in or after {begun[-1]}' if begun else ''}"
    return f"{what} ({ending.cause})\n{ending.output}\nTo repeat: {script}\n"
