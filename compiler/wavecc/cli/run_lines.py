"""`wavecc check --run-lines`: judges llc's code for tests, each under the flags of its own RUN lines."""

import gc
import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from wavecc.cli.llc import CODEGEN_OPTIONS
from wavecc.cli.options import Arguments
from wavecc.cli.tools import ToolError
from wavecc.errors import CompileError

if TYPE_CHECKING:
    from wavecc.check.outcome import Verdict

# What the judge must know of a compilation. Other flags only go to llc.
_DESCRIBES_CODE = re.compile(
    r"--?(mtriple|march|mcpu|mattr|global-isel|fp-contract|denormal-fp-math.*|enable-.*-fp-math)(=|$)"
)
_MAKES_NO_CODE = re.compile(
    r"--?(stop-|start-|run-pass|passes|print-pipeline|filetype=null|x=mir|mcpu=help|mattr=help)"
)
_OUTPUT = re.compile(r"--?(o=|filetype=)|\d?>")
_TAKES_VALUE = {"o", "filetype", *(option.name for option in CODEGEN_OPTIONS if option.metavar and not option.joined)}
_BASELINE_HEADER = "# wavecc check: the functions known to be wrong, as test, function and flags"


class Job(NamedTuple):
    test: Path
    flags: tuple[str, ...]

    def words(self, llc: str) -> list[str]:
        """The same check without --run-lines."""
        own = (flag if _DESCRIBES_CODE.match(flag) else f"--llc-flag={flag}" for flag in self.flags)
        return [str(self.test), f"--llc={llc}", *own]


class _NoVerdicts(NamedTuple):
    word: str  # refused if llc failed; skipped if the checker cannot read the test or does not know its target
    reason: str


def _commands(text: str) -> Iterator[list[str]]:
    """The first command of each pipeline."""
    joined = re.sub(r"\\[ \t\r]*\n.*?\bRUN:", " ", text)
    for line in re.findall(r"\bRUN:(.*)", joined):
        for pipeline in re.split(r"&&|;", line):
            try:
                yield shlex.split(re.sub(r"<\s*%s", " %s", pipeline.partition("|")[0]))
            except ValueError:
                continue  # the split fell within quotes, which no plain llc command has


def _flags(command: Sequence[str]) -> tuple[str, ...] | None:
    """None unless the command compiles the test itself to AMDGPU code."""
    if command[:1] != ["llc"] or "%s" not in command:
        return None
    flags, words = [], iter(command[1:])
    for word in words:
        takes_next = (word.startswith("-") and word.lstrip("-") in _TAKES_VALUE) or re.fullmatch(r"\d?>", word)
        flags.append(f"{word}={next(words, '')}" if takes_next else word)
    flags = [
        flag for flag in flags if flag not in ("%s", "-") and (_MAKES_NO_CODE.match(flag) or not _OUTPUT.match(flag))
    ]
    is_foreign = any(re.match(r"--?(mtriple|march)=(?!amdgcn)", flag) for flag in flags)
    return None if is_foreign or any(_MAKES_NO_CODE.match(flag) or "%" in flag for flag in flags) else tuple(flags)


def find_jobs(paths: Sequence[str]) -> list[Job]:
    tests = [each for path in map(Path, paths) for each in (sorted(path.rglob("*.ll")) if path.is_dir() else [path])]
    jobs = []
    for test in dict.fromkeys(tests):
        text = test.read_text("utf-8-sig", "replace")
        found = dict.fromkeys(map(_flags, _commands(text))) if "amdgcn" in text else {}
        jobs += [Job(test, flags) for flags in found if flags is not None]
    return jobs


def _judge(
    judge: Callable[[Sequence[str]], Iterator["Verdict"]], words: Sequence[str]
) -> "list[Verdict] | _NoVerdicts":
    try:
        return list(judge(words))
    except CompileError as error:
        return _NoVerdicts("refused" if isinstance(error, ToolError) else "skipped", str(error))
    finally:
        gc.collect()


def _key(baseline: Path, job: Job, function: str) -> str:
    return "\t".join([Path(os.path.relpath(job.test, baseline.parent)).as_posix(), function, shlex.join(job.flags)])


def check_run_lines(
    arguments: Arguments, shared: Sequence[str], judge: Callable[[Sequence[str]], Iterator["Verdict"]]
) -> Counter[str]:
    """Prints the verdicts, and counts them by their words. A wrong function of the baseline counts as `known`."""
    if not (jobs := find_jobs(arguments.inputs)):
        raise CompileError("-run-lines found no RUN line that compiles a test for amdgcn with llc")
    if (workers := arguments.number("jobs", os.cpu_count() or 1)) < 1:
        raise CompileError("-jobs must be at least 1")
    baseline, is_rewritten = Path(arguments.value("baseline")), arguments.switch("write-baseline")
    if is_rewritten and "baseline" not in arguments:
        raise CompileError("-write-baseline needs -baseline FILE")
    is_read = "baseline" in arguments and (baseline.exists() or not is_rewritten)
    known = (
        set(baseline.read_text("utf-8-sig", "surrogateescape").splitlines()) - {_BASELINE_HEADER, ""}
        if is_read
        else set()
    )
    counts: Counter[str] = Counter()
    with ProcessPoolExecutor(min(workers, len(jobs))) as pool:
        commands = ([*job.words(arguments.value("llc", "llc")), *shared] for job in jobs)
        for job, verdicts in zip(jobs, pool.map(partial(_judge, judge), commands), strict=True):
            place = f"{job.test} {shlex.join(job.flags)}".rstrip()
            if isinstance(verdicts, _NoVerdicts):
                print(f"wavecc check: {place}: {verdicts.reason}", file=sys.stderr)
                counts[verdicts.word] += 1
                continue
            for verdict in verdicts:
                key, word = _key(baseline, job, verdict.function), str(verdict.status)
                if word == "wrong" and (key in known or is_rewritten):
                    known.add(key)
                    word = "known"
                elif key in known and word in ("ok", "proved"):
                    known.remove(key)
                    print(f"wavecc check: {place}: @{verdict.function} is no longer wrong", file=sys.stderr)
                counts[word] += 1
                named = verdict._replace(function=f"{verdict.function} ({'known; ' * (word == 'known')}{place})")
                print(named, *verdict.trace, sep="\n", flush=True)
    if is_rewritten:
        baseline.write_text("\n".join([_BASELINE_HEADER, *sorted(known), ""]), "utf-8", "surrogateescape")
    print(f"wavecc check: {', '.join(f'{count} {word}' for word, count in counts.most_common())}", file=sys.stderr)
    return counts
