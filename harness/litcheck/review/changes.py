"""The functions whose checks differ between two versions of a test."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from litcheck.calls import Call
from litcheck.review.blocks import Block, Check, Checks
from litcheck.review.pairing import pair_calls
from litcheck.review.targets import Targets
from litcheck.review.verdicts import Comparison, Version
from litcheck.review.words import Word

RUN_LINES = "<RUN lines>"
_DEFINED = re.compile(r"\[\[(\$?\w+):")


@dataclass
class Finding:
    """What happened to a function under the RUN lines that `runs` names."""

    word: Word
    comparison: Comparison
    remark: str
    runs: list[str] = field(default_factory=list)

    @property
    def growth(self) -> int:
        return 0 if self.word is Word.ADDED else self.comparison.sizes[1] - self.comparison.sizes[0]


@dataclass
class Change:
    path: str
    name: str
    findings: list[Finding]

    @property
    def word(self) -> Word:
        return self.findings[0].word


def compare(path: str, old: bytes, new: bytes) -> list[Change]:
    """Raises LitError if the RUN lines of either version cannot be read."""
    return _Review(Checks(old, path), Checks(new, path)).changes(path)


class _Review:
    def __init__(self, old: Checks, new: Checks) -> None:
        self.old, self.new = old, new
        self.targets = Targets(new.text)
        self.comparisons: dict[object, Comparison] = {}

    def changes(self, path: str) -> list[Change]:
        findings: dict[str, dict[object, Finding]] = {}
        old_names, new_names = _run_names(self.old.calls), _run_names(self.new.calls)
        for before, after in pair_calls(self.old.calls, self.new.calls):
            run = new_names[after] if after else old_names[before] if before else ""
            for name, comparison in self._differences(before, after):
                if comparison.word:
                    word = Word.CHANGED if name == RUN_LINES else comparison.word
                    remark = _edits(comparison) if name == RUN_LINES else self._remark(comparison, after)
                    finding = Finding(word, comparison, remark)
                    findings.setdefault(name, {}).setdefault((comparison, remark), finding).runs.append(run)
        return [
            Change(path, name, sorted(found.values(), key=lambda finding: (finding.word.rank, -abs(finding.growth))))
            for name, found in findings.items()
        ]

    def _remark(self, comparison: Comparison, call: Call | None) -> str:
        if call is None:
            return "its RUN line is gone" if self.new.text else "the file is gone"
        return comparison.remark

    def _differences(self, before: Call | None, after: Call | None) -> Iterator[tuple[str, Comparison]]:
        old = self.old.functions(before) if before else {}
        new = self.new.functions(after) if after else {}
        if before and after:
            old, new = {**old, RUN_LINES: _terms(self.old, before)}, {**new, RUN_LINES: _terms(self.new, after)}
        machine = self.targets.machine(after) if after and old.keys() - {RUN_LINES} else None
        old_identities: dict[str, str] = {}
        new_identities: dict[str, str] = {}
        for name in {**new, **old}:
            blocks = old.get(name, ()), new.get(name, ())
            if not old_identities and blocks[0] == blocks[1]:
                continue
            versions = _version(blocks[0], old_identities), _version(blocks[1], new_identities)
            if versions[0] == versions[1]:
                continue
            key = name, machine, *((each.block, *each.identities.items()) for each in versions)
            if key not in self.comparisons:
                self.comparisons[key] = Comparison(*versions, machine, self.targets.result(name) if machine else None)
            comparison = self.comparisons[key]
            if comparison.word is Word.RENAMED:
                old_exports, new_exports = (listing.exports for listing in comparison.listings)
                for origin, variable in old_exports.items():
                    if variable != (successor := new_exports.get(origin, variable)):
                        old_identities[variable] = new_identities[successor] = f"{name} {origin}"
            yield name, comparison


def _version(block: Block, identities: dict[str, str]) -> Version:
    """The block with the identities that it needs. Those of the variables that it defines again end with it."""
    if not identities:
        return Version(block, {})
    text = "\n".join(check.text for check in block)
    needed = {name: identities[name] for name in re.findall(r"\[\[(\$?\w+)\]\]", text) if name in identities}
    for name in _DEFINED.findall(text):
        identities.pop(name, None)
    return Version(block, needed)


def _terms(checks: Checks, call: Call) -> Block:
    """All that decides whether a RUN line's checks apply, and how strictly."""
    script, options = checks.script, call.options
    conditions = {"XFAIL": script.xfail, "REQUIRES": script.requires, "UNSUPPORTED": script.unsupported}
    terms = [f"{keyword}: {each}" for keyword, expressions in conditions.items() for each in expressions]
    terms += [f"--implicit-check-not={each}" for each in options.implicit_check_not]
    terms += [f"-D{each}" for each in options.defines]
    switches = ("match_full_lines", "strict_whitespace", "ignore_case", "allow_empty")
    terms += ["--" + switch.replace("_", "-") for switch in switches if getattr(options, switch)]
    command = " ".join((*call.feeders, "|", *call.launcher))
    return tuple(Check("-SAME{LITERAL}", term) for term in (command, *sorted(terms)))


def _edits(terms: Comparison) -> str:
    (old_command, *old), (new_command, *new) = ([check.text for check in each] for each in (terms.old, terms.new))
    old, new = old + old_command.split(), new + new_command.split()
    edits = [f"no {word}" for word in old if word not in new] + [f"now {word}" for word in new if word not in old]
    return ", ".join(edits) or "another order of arguments"


def _run_names(calls: list[Call]) -> dict[Call, str]:
    """People know a RUN line by the prefix that the fewest others share."""
    users = Counter(prefix for call in calls for prefix in call.options.check_prefixes)
    prefixes = {call: min(reversed(call.options.check_prefixes), key=users.__getitem__) for call in calls}
    return {call: name if users[name] == 1 else f"{name}:{call.line}" for call, name in prefixes.items()}
