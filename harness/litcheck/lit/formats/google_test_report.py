"""Reads what a GoogleTest program prints and writes: its list of cases, and their results."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from litcheck.lit.results import Code

_DISABLED = re.compile(r"(?:^|[./])DISABLED_")
_START = re.compile(r"\[ RUN      \] (\S+)\n")
_CODES = {"COMPLETED": Code.PASS, "SKIPPED": Code.SKIPPED}


class Case(NamedTuple):
    group: str
    name: str
    code: Code
    seconds: float
    output: str


class Report(NamedTuple):
    cases: list[Case]
    seed: int


def listed_cases(listing: str) -> Iterator[str]:
    """A group's line is `Name.`, and those of its cases are indented. Both may end in a comment."""
    group = ""
    for line in listing.splitlines():
        name = line.partition("#")[0].strip()
        if not line.startswith("  "):
            group = name if re.fullmatch(r"\S+\.", name) else group
        elif group and name and not _DISABLED.search(group + name):
            yield group + name


def output_by_case(output: str) -> dict[str, str]:
    """What was printed from the start of each case to its failure, in the order in which they ran."""
    _, *pieces = _START.split(output)
    return {
        name: text.partition(f"[  FAILED  ] {name}")[0] for name, text in zip(pieces[::2], pieces[1::2], strict=True)
    }


def take_report(path: str, output: str) -> Report | None:
    """Removes the file. None if the program did not write all of it."""
    printed = output_by_case(output)
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            report = json.load(file, strict=False)
        entries = ((group["name"], entry) for group in report["testsuites"] for entry in group["testsuite"])
        cases = [_case(group, entry, printed) for group, entry in entries if entry.get("result") != "SUPPRESSED"]
        return Report(cases, report.get("random_seed", 0))
    except (OSError, ValueError, LookupError, TypeError):
        return None
    finally:
        with contextlib.suppress(OSError):
            os.remove(path)


def _case(group: str, entry: dict[str, Any], printed: dict[str, str]) -> Case:
    code = Code.FAIL if "failures" in entry else _CODES.get(entry.get("result", ""), Code.UNRESOLVED)
    messages = "".join(f"{failure['failure']}\n" for failure in entry.get("failures", ()))
    output = printed.get(f"{group}.{entry['name']}") or messages or "the case has no result\n"
    return Case(group, entry["name"], code, float(entry.get("time", "0").removesuffix("s")), output)
