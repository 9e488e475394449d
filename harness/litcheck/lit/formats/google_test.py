"""`GoogleTest`: each program holds many cases, which run alone, in shards or all together."""

import math
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from litcheck.lit.formats.expectations import as_expected, left_out, should_fail
from litcheck.lit.formats.google_test_report import Report, listed_cases, output_by_case, take_report
from litcheck.lit.formats.programs import Ending, run_program
from litcheck.lit.formats.protocol import Folder, Host
from litcheck.lit.report.failures import command_line
from litcheck.lit.results import Code, Result
from litcheck.lit.suite import Test, below, child_of

_LARGEST_SHARD = 512


class Selection(NamedTuple):
    """Which of a program's cases one test runs."""

    variables: Mapping[str, str]
    is_one_case: bool = False


class GoogleTests:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._options = host.options

    def tests_in_folder(self, folder: Folder) -> Iterator[Test]:
        for subfolder in dict.fromkeys(folder.config.test_format.test_sub_dirs):
            path = below(folder.suite.source_root, folder.test(subfolder).path_in_suite)
            for name in sorted(os.listdir(path)) if os.path.isdir(path) else ():
                if _is_program(name, folder.config.test_format) and not os.path.isdir(os.path.join(path, name)):
                    yield from self._tests_of(folder.test(child_of(subfolder, name)), self._options.gtest_unit)

    def tests_in_file(self, file: Test) -> Iterable[Test]:
        return self._tests_in_file(file, self._options.gtest_unit)

    def parts_of_file(self, file: Test) -> Iterable[Test]:
        return self._tests_in_file(file, "case")

    def run(self, test: Test) -> Result:
        selection = test.detail
        if result := left_out(test, self._options):
            return result
        if not isinstance(selection, Selection):
            return test.result(Code.FAIL, selection or f"{test.source_path} is not a program of this suite")
        variables = {"GTEST_SHUFFLE": str(int(self._options.order == "random")), **selection.variables}
        if not self._options.execute:
            return test.result(Code.PASS, _script(test, variables))
        report_path = os.path.join(test.output_folder, f"gtest-{os.urandom(8).hex()}.json")
        started = time.time()
        ending = run_program(self._host, test, _command(test), variables | {"GTEST_OUTPUT": f"json:{report_path}"})
        report = take_report(report_path, ending.output)
        if report and self._options.order == "random":
            variables["GTEST_RANDOM_SEED"] = str(report.seed)
        cases = list(self._results_of_cases(test, report, started)) if report else []
        if problem := _problem_outside_cases(ending, report):
            output = (
                f"{problem} ({ending.cause})\n{ending.output}{ending.errors}\nTo repeat: {_script(test, variables)}\n"
            )
            result = test.result(Code.TIMEOUT if ending.code is Code.TIMEOUT else Code.FAIL, output)
            result = as_expected(result, should_fail(test, self._options))
            result.cases = [*cases, replace(result)] if cases and not selection.is_one_case else None
        elif selection.is_one_case:
            result = _only_case(test, cases)
        else:
            failures = "".join(f"{case.output}\n" for case in cases if case.code.is_failure)
            output = failures and f"{failures}Together: {_script(test, variables)}\n"
            result = test.result(Code.FAIL if failures else Code.PASS, output)
            result.cases = cases
        result.programs = ending.programs
        return result

    def _tests_in_file(self, file: Test, unit: str) -> Iterable[Test]:
        folder, _, name = file.path_in_suite.rpartition("/")
        if not _is_program(name, file.config.test_format):
            return []
        if "." in file.config.test_format.test_sub_dirs:  # the same names as in a walk of its folder
            file = Test(file.suite, child_of(folder, f"./{name}"), file.config)
        return self._tests_of(file, unit)

    def _tests_of(self, program: Test, unit: str) -> list[Test]:
        if program.config.unsupported:
            return [program]
        # A case must be listed to be run alone, while a shard runs whatever the program's own filter leaves.
        wanted = program.config.environment.get("GTEST_FILTER", "*") if unit == "case" else "-*DISABLED_*"
        command = [*_command(program), "--gtest_list_tests", f"--gtest_filter={wanted}"]
        listing = run_program(self._host, program, command, {}, merges_streams=False)
        if listing.code is not Code.PASS:
            log = f"{command_line(command)}\n{listing.output}{listing.errors}\n{listing.cause}"
            return [_part(program, "failed_to_discover_tests_from_gtest", log)]
        if unit == "program":
            return [Test(program.suite, program.path_in_suite, program.config, detail=Selection({}))]
        names = list(listed_cases(listing.output))
        if unit == "case":
            return [
                _part(program, name.replace(".", "/", 1), Selection({"GTEST_FILTER": name}, True)) for name in names
            ]
        count = _shard_count(len(names), self._options.gtest_workers)
        return [_part(program, f"{index}/{count}", _shard(index, count)) for index in range(count)]

    def _results_of_cases(self, test: Test, report: Report, started: float) -> Iterator[Result]:
        program = Test(test.suite, test.file_in_suite, test.config)
        for case in report.cases:
            part = _part(program, f"{case.group}/{case.name}")
            result = part.result(case.code)
            if case.code.is_failure:
                repeat = command_line([*_command(test), f"--gtest_filter={case.group}.{case.name}"])
                result.output = f"{case.output}\nTo repeat: {repeat}\n"
            result.started, result.elapsed, result.worker = started, case.seconds, os.getpid()
            started += case.seconds
            is_excused = case.code is Code.FAIL and should_fail(test, self._options)  # as one of its shard
            yield as_expected(result, is_excused or should_fail(part, self._options))


def _is_program(name: str, settings: Any) -> bool:
    prefixes = tuple(settings.test_prefixes or [""])
    return name.endswith(tuple(settings.test_suffixes)) and name.startswith(prefixes) and name[0] != "."


def _part(program: Test, name: str, detail: object = None) -> Test:
    return Test(program.suite, f"{program.path_in_suite}/{name}", program.config, program.path_in_suite, detail)


def _shard_count(cases: int, workers: int) -> int:
    """lit's count, since a crash is named by it: the size is the largest power of two that leaves no worker idle."""
    sizes = (_LARGEST_SHARD >> halvings for halvings in range(_LARGEST_SHARD.bit_length()))
    return next((count for size in sizes if (count := math.ceil(cases / size)) >= workers), cases)


def _shard(index: int, count: int) -> Selection:
    """Variables that the user set win, which is how one repeats a shard of another machine."""
    ours = {"GTEST_TOTAL_SHARDS": count, "GTEST_SHARD_INDEX": index}
    return Selection({name: os.environ.get(name, str(value)) for name, value in ours.items()})


def _command(test: Test) -> list[str]:
    return list(test.config.test_format.prepareCmd([test.source_path]))


def _script(test: Test, variables: Mapping[str, str]) -> str:
    return command_line(["env", *map("=".join, variables.items()), *_command(test)])


def _problem_outside_cases(ending: Ending, report: Report | None) -> str | None:
    if report is None:
        last = [f", in or after {name}" for name in output_by_case(ending.output)][-1:]
        return "".join(["The program ended without its report", *last])
    is_explained = ending.code is Code.FAIL and any(case.code is Code.FAIL for case in report.cases)
    return None if ending.code is Code.PASS or is_explained else "The program failed outside its cases"


def _only_case(test: Test, cases: list[Result]) -> Result:
    """A fixture that fails as it is set up or torn down is reported as one more case."""
    if not cases:
        return test.result(Code.UNRESOLVED, f"{test.source_path} listed {test.part}, but did not run it")
    worst = max(cases, key=lambda case: (case.code.is_failure, case.code is Code.XFAIL))
    if worst.code is Code.SKIPPED:  # which would tell a gate that the run left a test out
        return test.result(Code.UNSUPPORTED, "GTEST_SKIP")
    return test.result(worst.code, worst.output)
