"""Orders the items so that each xdist worker starts with long tests and ends with short ones."""

import pytest

from litcheck.lit.history import History
from litcheck.lit.selection import ordered
from litcheck.plugin.nodes import LitItem


def in_piles(items: list[pytest.Item], workers: int, history: History) -> list[pytest.Item]:
    """xdist's work stealing gives each worker one slice of the list, and an idle worker takes the end of another's."""
    lit_items = {item.test: item for item in items if isinstance(item, LitItem)}
    others = [item for item in items if not isinstance(item, LitItem)]
    if len(lit_items) + len(others) < len(items):  # duplicates were asked for
        return items
    longest_first = [lit_items[test] for test in ordered(list(lit_items), "smart", history)]
    result: list[pytest.Item] = []
    for pile in range(workers):
        size = (len(items) - len(result)) // (workers - pile)
        dealt = longest_first[workers - 1 - pile :: workers]  # later slices are the larger ones
        room = size - len(dealt)
        result += [*dealt, *others[:room]]
        others = others[room:]
    return result
