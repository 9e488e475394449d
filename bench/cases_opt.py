"""`wavecc opt -passes=instsimplify` beside opt 22: many small functions, and single large ones."""

import sys
from collections.abc import Iterator
from pathlib import Path

from timing import Case

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from large_functions import assumptions_about_many, diamonds, identities, mixed
from random_identities import random_function


def cases(scratch: Path, scale: int) -> Iterator[Case]:
    count, size = 100 * scale, 10_000 * scale
    inputs = {f"{count:,} small functions": "".join(map(random_function, range(10**6, 10**6 + count)))}
    shapes = mixed, identities, diamonds, assumptions_about_many
    inputs |= {f"{size:,} instructions, {shape.__name__}": shape(size) for shape in shapes}
    for index, (name, text) in enumerate(inputs.items()):
        path = scratch / f"opt-{scale}-{index}.ll"
        path.write_text(text)
        arguments = ["-S", "-passes=instsimplify", str(path)]
        yield Case(f"opt, {name}", ["wavecc", "opt", *arguments], ["opt", *arguments])
