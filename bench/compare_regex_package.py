"""Could the `regex` package's POSIX mode replace our search? `python bench/compare_regex_package.py [CASES]`."""

import random
import subprocess
import sys
import time
from pathlib import Path

import regex

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from filecheck_cases import regex as random_regex
from litcheck.filecheck.posix import bitsets, syntax

BACKTRACKS = ("(a|aa)+[bc]", "a" * 40)
LINE = "\tglobal_load_dword v{}, v[0:1], off offset:{}\n"


def ours(pieces: list[str], text: str) -> list[int] | None:
    """Where the match begins, and where each piece ends."""
    parsed = [syntax.parse(f"({piece})", False).nodes for piece in pieces]
    bounds = bitsets.search([node for nodes in parsed for node in nodes], text, 0, 0, len(text))
    return bounds and [bounds[sum(map(len, parsed[:count]))] for count in range(len(pieces) + 1)]


def theirs(pieces: list[str], text: str, timeout: float = 5) -> list[int] | None:
    source = "".join(f"(?P<p{number}>{piece})" for number, piece in enumerate(pieces))
    source = source.replace("[^a]", r"[^a\n]").replace("[[:<:]]", r"\m").replace("[[:>:]]", r"\M")
    found = regex.search(source, text, regex.POSIX | regex.MULTILINE | regex.ASCII, timeout=timeout)
    return found and [found.start(), *(found.end(f"p{number}") for number in range(len(pieces)))]


def exactness(cases: int) -> None:
    matches = spans = groups = 0
    for rng in map(random.Random, range(cases)):
        pieces, text = [random_regex(rng, 1) for _ in range(3)], "".join(rng.choices("aaaabbbc \n", k=20))
        if expected := ours(pieces, text):
            found = theirs(pieces, text) or [-1]
            matches += 1
            spans += (found[0], found[-1]) != (expected[0], expected[-1])
            groups += found != expected
    print(f"of {matches} random matches, {spans} have another span and {groups} other captures")


def speed() -> None:
    """Each pattern is searched for once, as in a check file, so compiling it counts."""
    for lines in (20, 20_000):
        text = "".join(LINE.format(number % 256, number) for number in range(lines))
        times = []
        for search in (ours, theirs):
            start = time.process_time()
            for number in range(50):
                pieces = [
                    "buffer|global|flat",
                    "_load_",
                    "dword|b32",
                    f" v[0-9]+, .* offset:{lines - 1}",
                    f"x{{0,{number + 1}}}",
                ]
                assert search(pieces, text)
            times.append((time.process_time() - start) / 50 * 1000)
        print(f"a match after {lines} lines: {times[0]:.2f} ms, and {times[1]:.2f} ms with regex")
    try:
        theirs([BACKTRACKS[0]], BACKTRACKS[1])
    except TimeoutError:
        print(f"{BACKTRACKS[0]} on {len(BACKTRACKS[1])} letters: regex needs over 5 s")
    code = (
        "import re, time; start = time.process_time(); import regex; print(round(1000 * (time.process_time() - start)))"
    )
    print(f"importing regex: {subprocess.check_output([sys.executable, '-c', code], text=True).strip()} ms")


if __name__ == "__main__":
    exactness(int(sys.argv[1]) if sys.argv[1:] else 3000)
    speed()
