"""One run's shared state, and the door to the runner for the command line, pytest and the check updater."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager

from litcheck.lit.compat.lit_config import LitConfig
from litcheck.lit.discovery import Discovery
from litcheck.lit.errors import LitError
from litcheck.lit.options import Options
from litcheck.lit.process.limits import TimedOut, time_limit
from litcheck.lit.process.pool import Pool, run_parallel
from litcheck.lit.process.system import can_set_alarm, worker_identity
from litcheck.lit.results import Code, Result
from litcheck.lit.runner import run_test
from litcheck.lit.shell.interpreter import Shell
from litcheck.lit.shell.state import State
from litcheck.lit.shell.tools import ALL, Tools, Warming
from litcheck.lit.shell.transcript import Entry
from litcheck.lit.shell.workbench import Workbench
from litcheck.lit.suite import Test
from litcheck.toolchains import load_toolchain

__all__ = ["Options", "Session"]

WARM_DIFFERS = Code("WARM_DIFFERS", "Differing When Warm", is_failure=True)


class Session:
    def __init__(self, options: Options) -> None:
        load_toolchain(options.toolchain or "path")
        self.options = options
        self._owner = worker_identity()
        self.lit_config = LitConfig(self)
        self.discovery = Discovery(self.lit_config)
        self._benches: dict[int, Workbench] = {}  # by worker, since workers inherit or share this
        self._cold_workers: set[int] = set()
        self._pool: Pool[Test, Result] = Pool(self._run_in_kept_worker, at_exit=self._close_bench)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if worker_identity() == self._owner:
            self._pool.close()
        self._close_bench()

    def _close_bench(self) -> None:
        if bench := self._benches.pop(worker_identity(), None):
            bench.close()

    def run(self, test: Test) -> Result:
        if self._timeout(test) and not can_set_alarm():
            # Only a main thread can be interrupted, and a fork makes this thread one.
            [(_, result)] = self.run_all([test], jobs=1)
            return result
        return self._run_cold_and_warm(test) if self.options.warm_check else run_test(self.lit_config, test)

    def _run_cold_and_warm(self, test: Test) -> Result:
        self._cold_workers.add(worker_identity())
        try:
            cold = run_test(self.lit_config, test)
        finally:
            self._cold_workers.remove(worker_identity())
        warm = run_test(self.lit_config, test)
        if warm.code != cold.code:
            logs = "\n".join(f"-- {how} --\n{result.output}" for how, result in (("cold", cold), ("warm", warm)))
            warm.output = f"{test.source_path}: {cold.code.name} with cold tools, {warm.code.name} with warm\n{logs}"
            warm.code, warm.failure, warm.cases = WARM_DIFFERS, None, None
        return warm

    def run_all(self, tests: list[Test], jobs: int, keep: bool = False) -> Generator[tuple[Test, Result], None, None]:
        """Yields each test as it finishes. Closing the generator stops the run.

        With `keep`, the workers and their warm tools stay for later runs of the same `Test` objects.
        """
        finishing = self._pool.run(tests, jobs) if keep else run_parallel(self.run, tests, jobs, self._close_bench)
        with closing(finishing):
            for test, result in finishing:
                yield test, result if isinstance(result, Result) else test.result(Code.UNRESOLVED, str(result))

    def _run_in_kept_worker(self, test: Test, run: int) -> Result:
        self._bench().servers.begin_run(run)
        return self.run(test)

    @contextmanager
    def shell(self, test: Test) -> Iterator[Shell]:
        """A shell with the test's folder, environment, tools and time limit. No process of it outlives the block."""
        config = test.config
        toolchain = self.options.toolchain or config.litcheck_toolchain
        tools = Tools(self._bench(), toolchain, self._warming(test), config.environment)
        state = State(_prepared_folder(test), {**tools.env, "LIT_CURRENT_TESTCASE": test.name})
        try:
            with time_limit(self._timeout(test)):
                yield Shell(state, tools, config.pipefail)
        except (TimedOut, KeyboardInterrupt):
            tools.abort()
            raise
        finally:
            tools.finish()

    def repair(self, test: Test, entries: Sequence[Entry], cwd: str) -> str:
        from litcheck.lit.repairs import repair

        return repair(self, test, entries, cwd)

    def _bench(self) -> Workbench:
        if worker_identity() not in self._benches:
            self._benches[worker_identity()] = Workbench()
        return self._benches[worker_identity()]

    def _warming(self, test: Test) -> Warming:
        options = self.options
        names = [*options.warm, *test.config.warm]
        if options.warm_check:
            never = worker_identity() in self._cold_workers
            return Warming(test.output_folder, names or [ALL], at_once=True, never=never)
        return Warming(test.output_folder, names, track_sources=options.track_sources)

    def _timeout(self, test: Test) -> float:
        if self.options.timeout is not None:
            return self.options.timeout
        return getattr(test.config, "maxIndividualTestTime", None) or self.lit_config.maxIndividualTestTime


def _prepared_folder(test: Test) -> str:
    """Makes the folder of `%t`, and returns the one in which the test starts."""
    output = test.output_folder
    try:
        if not os.path.isdir(output):
            os.makedirs(output, exist_ok=True)
    except OSError as error:
        raise LitError(f"cannot create {output}: {error.strerror}") from None
    return test.exec_folder if os.path.isdir(test.exec_folder) else os.path.dirname(output)
