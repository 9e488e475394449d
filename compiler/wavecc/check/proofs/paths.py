"""Follows every path through ordinary Python code that branches on symbolic values, by running it once for each."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from wavecc.check.proofs.solver import OutOfWork, Solver
from wavecc.check.proofs.terms import Formula, NoMeaning, both, negation, simplified

T = TypeVar("T")
MOST_PATHS = 600
MOST_CHOICES = 100  # on one path
_WORK_PER_CHOICE = 200  # Python's, to repeat one
_SECONDS = 2  # for the questions on one path, where the caller has no allowance to share

_RUNNING: ContextVar["Path"] = ContextVar("path")


class Impossible(Exception):
    """No input takes this path."""


class Path:
    """Repeats the choices of `plan`, then takes the first of each choice and leaves plans for the others."""

    def __init__(self, plan: list[Any], later: list[list[Any]], solver: Solver | None) -> None:
        self.conditions: list[Formula] = []
        self._outer = _RUNNING.get(None)
        self.solver: Solver = solver or (self._outer.solver if self._outer else Solver(_SECONDS))
        self._plan, self._later = plan, later
        self._position = 0
        self._decided: dict[int, bool] = {}

    @property
    def context(self) -> Formula:
        """All that holds here, with what holds on the paths that this one is nested in."""
        return both(self._outer.context if self._outer else True, *self.conditions)

    def choose(self, options: Callable[[], Sequence[T]]) -> T:
        if self._position == len(self._plan):
            if self._position == MOST_CHOICES:
                raise NoMeaning(f"one case takes more than {MOST_CHOICES} choices")
            self.solver.spend(_WORK_PER_CHOICE * self._position)
            if not (found := options()):
                raise Impossible
            self._later += [[*self._plan, option] for option in found[:0:-1]]
            self._plan.append(found[0])
        self._position += 1
        chosen: T = self._plan[self._position - 1]
        return chosen

    def decide(self, condition: Formula) -> bool:
        if isinstance(condition := simplified(condition), bool):
            return condition
        key = condition.get_id()
        if key not in self._decided:
            self._decided[key] = answer = self.choose(lambda: (True, False))
            self.conditions.append(condition if answer else negation(condition))
        return self._decided[key]


def current_path() -> Path:
    if (path := _RUNNING.get(None)) is None:
        raise NoMeaning("a choice depends on an input")
    return path


def explore(function: Callable[[], T], solver: Solver | None = None) -> Iterator[tuple[Formula, T]]:
    """The condition and the result of each path. An error counts only if some input reaches it."""
    plans: list[list[Any]] = [[]]
    for _ in range(MOST_PATHS):
        if not plans:
            return
        path = Path(plans.pop(), plans, solver)
        token = _RUNNING.set(path)
        try:
            result = function()
        except Impossible:
            continue
        except OutOfWork:
            raise
        except Exception as error:
            if path.solver.example(path.context) is None:
                continue
            if isinstance(error, TypeError | AttributeError):  # code that needs more of a value than ours have
                raise NoMeaning(str(error)) from error
            raise
        finally:
            _RUNNING.reset(token)
        yield both(*path.conditions), result
    raise NoMeaning(f"there are more than {MOST_PATHS} cases")
