"""`litcheck run --watch`: runs the tests, then those that each change concerns, until Ctrl-C."""

import time
from argparse import Namespace

from litcheck.cli.one_run import INTERRUPTED, Run, discover, print_error
from litcheck.cli.run_flags import options_of
from litcheck.lit.changes import Changes
from litcheck.lit.errors import LitError
from litcheck.lit.report import display
from litcheck.lit.session import Session
from litcheck.lit.suite import Test

_WAITING = "Waiting for changes; Ctrl-C ends."


def watch(flags: Namespace) -> int:
    changes = Changes(flags.paths, flags.config_prefix)
    while True:
        with Session(options_of(flags)) as session:
            if _Rounds(flags, session, changes).is_interrupted():
                return INTERRUPTED


class _Rounds:
    """The runs of one session, whose workers and warm tools last until a config changes."""

    def __init__(self, flags: Namespace, session: Session, changes: Changes) -> None:
        self._flags = flags
        self._session = session
        self._changes = changes
        self._tests: dict[object, Test] = {}
        self._failing: set[Test] = set()
        self._error = ""

    def is_interrupted(self) -> bool:
        self._changes.forget()
        while True:
            if not self._run_what_is_due():
                return True
            self._changes.wait()
            if self._changes.has_config_changed():
                return False

    def _run_what_is_due(self) -> bool:
        try:
            self._session.lit_config.numErrors = 0
            self._session.discovery.forget_listings()
            # The workers know a test by its object, so one that is found again keeps it.
            found = {(test.exec_folder, test.name): test for test in discover(self._flags, self._session)}
            self._tests = {key: self._tests.get(key, test) for key, test in found.items()}
            if due := self._changes.due(list(self._tests.values())):
                start = time.time_ns()
                run = Run(self._flags, self._session)
                if run.exit_code(due, failing=self._failing) == INTERRUPTED:
                    return False
                self._changes.learn(run.finished, start)
                self._note_failures(run)
            self._error = ""
        except LitError as error:
            if str(error) != self._error:
                print_error(error)
                display.say(_WAITING)
            self._error = str(error)
        return True

    def _note_failures(self, run: Run) -> None:
        failed = {test for test, result in run.finished.items() if run.gated(test, result).code.is_failure}
        self._failing = (self._failing - run.finished.keys() | failed).intersection(self._tests.values())
        display.say(f"\n{len(self._failing)} of {len(self._tests)} tests fail. {_WAITING}")
