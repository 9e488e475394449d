"""Says which tools to keep warm, when starting them took much of a run, and why others could not be."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence

MIN_CALLS = 8
MIN_SECONDS = 1.0
MIN_SHARE = 0.25
_MOST_MEASURED = 4


def warm_hint(starts: Iterable[Sequence[str]], total: float, flag: str, verbose: bool = False) -> str | None:
    """`starts` holds the `cold_starts` of all results, and `total` is the sum of their times."""
    calls = Counter((program, reason) for program, reason in starts)
    lines = [f"{program} started cold: {reason}" for program, reason in sorted(calls) if reason and verbose]
    frequent = [(program, count) for (program, reason), count in calls.most_common() if not reason]
    if total >= MIN_SECONDS and frequent and frequent[0][1] >= MIN_CALLS:
        from litcheck.lit.process.warm.savings import start_seconds

        saved = {path: count * start_seconds(path) for path, count in frequent[:_MOST_MEASURED] if count >= MIN_CALLS}
        if sum(saved.values()) >= total * MIN_SHARE:
            names = ", ".join(os.path.basename(path) for path, seconds in saved.items() if seconds >= total / 50)
            lines.append(f"Much of this run went to starting {names}. {flag}=all would start each tool once.")
    return "\n".join(lines) or None
