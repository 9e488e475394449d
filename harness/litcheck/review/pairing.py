"""Which RUN line of the new test is which of the old. Prefixes may be merged or renamed, so the commands decide."""

from collections.abc import Iterator, Sequence

from litcheck.calls import Call

LEAST_LIKENESS = 0.5


def pair_calls(old: Sequence[Call], new: Sequence[Call]) -> Iterator[tuple[Call | None, Call | None]]:
    """Each old call with its successor, if it has one, and then the new calls that are left."""
    successors: dict[int, int] = {}
    for key in (_command_and_prefixes, _command):
        free: dict[object, list[int]] = {}
        for index in sorted(set(range(len(new))) - set(successors.values()), reverse=True):
            free.setdefault(key(new[index]), []).append(index)
        for index, call in enumerate(old):
            if index not in successors and free.get(key(call)):
                successors[index] = free[key(call)].pop()
    _pair_edited(old, new, successors)
    # A RUN line that only repeated another takes no checks with it.
    twins = {_command_and_prefixes(old[index]) for index in successors}
    for index, call in enumerate(old):
        if index in successors:
            yield call, new[successors[index]]
        elif _command_and_prefixes(call) not in twins:
            yield call, None
    taken = set(successors.values())
    yield from ((None, call) for index, call in enumerate(new) if index not in taken)


def _command(call: Call) -> object:
    return call.feeders, call.launcher


def _command_and_prefixes(call: Call) -> object:
    return _command(call), frozenset(call.options.check_prefixes)


def _pair_edited(old: Sequence[Call], new: Sequence[Call], successors: dict[int, int]) -> None:
    taken = set(successors.values())
    before = {index: _words(call) for index, call in enumerate(old) if index not in successors}
    after = {index: _words(call) for index, call in enumerate(new) if index not in taken}
    ranked = sorted(
        (-len(words & others) / len(words | others), index, other)
        for index, words in before.items()
        for other, others in after.items()
    )
    for unlikeness, index, other in ranked:
        if -unlikeness >= LEAST_LIKENESS and index not in successors and other not in taken:
            successors[index] = other
            taken.add(other)


def _words(call: Call) -> set[str]:
    return {*call.feeders, *call.launcher, *call.options.check_prefixes}
