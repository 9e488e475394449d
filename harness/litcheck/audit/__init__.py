"""Finds checks that never run or cannot fail, without running any tool."""

from collections.abc import Sequence

from litcheck.audit.characters import lookalike_characters, unmatchable_blanks
from litcheck.audit.directives import Lookalikes, rejected_directives
from litcheck.audit.findings import Finding, grouped
from litcheck.audit.keywords import mistyped_features, mistyped_keywords, stray_keywords
from litcheck.audit.regexes import perl_escapes
from litcheck.audit.usage import Usage
from litcheck.filecheck.directives import scan
from litcheck.lit.script.directives import KEYWORDS, find_directives, parse_script
from litcheck.lit.suite import Test
from litcheck.update.testfile import TestFile

WAIVER = "AUDIT-OK"


def audit(test: Test, path: str, extra_prefixes: Sequence[str] = ()) -> list[Finding]:
    """`extra_prefixes` are those with which other tests read this file. Raises LitError if lit cannot read it."""
    file = TestFile.read(path)
    lines = file.lines()
    script = parse_script(file.data, path)
    usage = Usage(script, test)
    usage.check_prefixes.update(extra_prefixes)
    prefixes = sorted(usage.check_prefixes) or ["CHECK"]
    comments = sorted(usage.comment_prefixes.difference(prefixes))
    directives = scan("\n".join(lines), prefixes, comments)
    check_lines = {directive.line for directive in directives}
    keywords = {number: (keyword, rest) for number, keyword, rest in find_directives(file.data, KEYWORDS)}
    others = _unclaimed(lines, check_lines | keywords.keys(), comments)
    findings = [
        *perl_escapes([directive for directive in directives if directive.prefix not in usage.python_prefixes]),
        *unmatchable_blanks(directives),
        *stray_keywords(keywords, lines, check_lines),
        *mistyped_features({number: "".join(keywords[number]) for number in keywords}, test.config.available_features),
    ]
    for finding in lookalike_characters(dict(others), prefixes):
        findings.append(finding)
        del others[finding.line]
    findings += mistyped_keywords(others)
    # A test that expects FileCheck to fail has bad checks on purpose.
    if not usage.expects_failure:
        first_lines = [lines[each[0].line - 1] for each in (directives, script.run_lines) if each]
        in_comments = any(line.lstrip()[0] in ";#/" for line in first_lines)
        findings += rejected_directives(directives)
        findings += Lookalikes(others, usage, check_lines, bare=not in_comments).findings()
    if directives and not (usage.check_prefixes or usage.is_open):
        message = "no RUN line calls FileCheck, so these checks never run"
        findings.append(Finding(directives[0].line, message, "add '| FileCheck %s' to a RUN line"))
    return grouped(finding for finding in findings if finding.line == 1 or WAIVER not in lines[finding.line - 2])


def _unclaimed(lines: list[str], claimed: set[int], comment_prefixes: list[str]) -> dict[int, str]:
    """The lines, by number, that are neither lit's, nor checks, nor FileCheck's comments."""
    marks = tuple(f"{prefix}:" for prefix in comment_prefixes)
    return {
        number: line
        for number, line in enumerate(lines, 1)
        if number not in claimed and not line.lstrip(" \t;#/").startswith(marks)
    }
