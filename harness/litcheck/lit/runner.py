"""Runs one test in its format, within its parallelism group, and times it."""

import os
import time
from contextlib import AbstractContextManager, nullcontext

from litcheck.lit.compat.lit_config import LitConfig
from litcheck.lit.compat.project_format import front_of
from litcheck.lit.errors import LitError
from litcheck.lit.process.limits import group_slot
from litcheck.lit.results import Code, Result
from litcheck.lit.suite import Test


def run_test(lit_config: LitConfig, test: Test) -> Result:
    started, start = time.time(), time.perf_counter()
    try:
        with _parallelism_slot(lit_config, test):
            started, start = time.time(), time.perf_counter()
            result = lit_config.format_of(test.config).run(test)
    except LitError as error:
        result = test.result(Code.UNRESOLVED, str(error))
    result.started, result.elapsed, result.worker = started, time.perf_counter() - start, os.getpid()
    return result


def _parallelism_slot(lit_config: LitConfig, test: Test) -> AbstractContextManager[None]:
    group = test.config.parallelism_group
    if callable(group):
        with lit_config.project_code(f"{test.source_path}: config.parallelism_group"):
            group = group(front_of(test))
    size = lit_config.parallelism_groups.get(group)  # compiler-rt names groups that only some systems limit
    return group_slot(os.path.join(test.suite.output_root, "Output"), group, size) if size else nullcontext()
