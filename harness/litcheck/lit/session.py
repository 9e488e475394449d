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
from litcheck.lit.runner import result_of, run_test
from litcheck.lit.shell.interpreter import Shell
from litcheck.lit.shell.state import State
from litcheck.lit.shell.tools import Tools, Workbench
from litcheck.lit.shell.transcript import Entry
from litcheck.lit.suite import Test
from litcheck.toolchains import load_toolchain

__all__ = ["Options", "Session"]


class Session:
    def __init__(self, options: Options) -> None:
        load_toolchain(options.toolchain or "path")
        self.options = options
        self._owner = worker_identity()
        self.lit_config = LitConfig(self)
        self.discovery = Discovery(self.lit_config)
        self._benches: dict[int, Workbench] = {}  # by worker, since workers inherit or share this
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
        return run_test(self, test)

    def run_all(self, tests: list[Test], jobs: int, keep: bool = False) -> Generator[tuple[Test, Result], None, None]:
        """Yields each test as it finishes. Closing the generator stops the run.

        With `keep`, the workers and their warm tools stay for later runs of the same `Test` objects.
        """
        finishing = self._pool.run(tests, jobs) if keep else run_parallel(self.run, tests, jobs, self._close_bench)
        with closing(finishing):
            for test, result in finishing:
                yield test, result if isinstance(result, Result) else result_of(test, Code.UNRESOLVED, str(result))

    def _run_in_kept_worker(self, test: Test, run: int) -> Result:
        return self.run(test)

    @contextmanager
    def shell(self, test: Test) -> Iterator[Shell]:
        """A shell with the test's folder, environment, tools and time limit. No process of it outlives the block."""
        config = test.config
        if worker_identity() not in self._benches:
            self._benches[worker_identity()] = Workbench()
        toolchain = self.options.toolchain or config.litcheck_toolchain
        tools = Tools(
            self._benches[worker_identity()], toolchain, (*self.options.warm, *config.warm), config.environment
        )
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
