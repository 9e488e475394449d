"""Finds checks that never run or cannot fail, without running any tool."""

from collections.abc import Sequence

from litcheck.audit.directives import Lookalikes, rejected_directives
from litcheck.audit.findings import Finding
from litcheck.audit.keywords import mistyped_features, mistyped_keywords
from litcheck.audit.regexes import perl_escapes
from litcheck.audit.usage import Usage
from litcheck.filecheck.directives import Directive, scan
from litcheck.lit.script.directives import parse_script
from litcheck.lit.suite import Test
from litcheck.update.testfile import TestFile

WAIVER = "AUDIT-OK"


def audit(test: Test, path: str, extra_prefixes: Sequence[str] = ()) -> list[Finding]:
    """`extra_prefixes` are those with which other tests read this file. Raises LitError if lit cannot read it."""
    file = TestFile.read(path)
    lines = file.lines()
    script = parse_script(file.data, path)
    calls = Usage(script, test)
    calls.check_prefixes.update(extra_prefixes)
    prefixes = sorted(calls.check_prefixes) or ["CHECK"]
    directives = scan("\n".join(lines), prefixes, sorted(calls.comment_prefixes))
    others = _unclaimed(lines, directives, calls)
    findings = [
        *perl_escapes([directive for directive in directives if directive.prefix not in calls.python_prefixes]),
        *mistyped_keywords(others),
        *mistyped_features(others, test.config.available_features),
    ]
    # A test that expects FileCheck to fail has bad checks on purpose.
    if not calls.expects_failure:
        first_lines = [lines[each[0].line - 1] for each in (directives, script.run_lines) if each]
        in_comments = any(line.lstrip()[0] in ";#/" for line in first_lines)
        findings += rejected_directives(directives)
        findings += Lookalikes(others, prefixes, {each.line for each in directives}, bare=not in_comments).findings()
    if directives and not calls.check_prefixes:
        message = "no RUN line calls FileCheck, so these checks never run"
        findings.append(Finding(directives[0].line, message, "add '| FileCheck %s' to a RUN line"))
    return sorted(finding for finding in findings if finding.line == 1 or WAIVER not in lines[finding.line - 2])


def _unclaimed(lines: list[str], directives: list[Directive], calls: Usage) -> dict[int, str]:
    """The lines, by number, that FileCheck reads neither as a check nor as a comment."""
    checks = {directive.line for directive in directives}
    marks = tuple(f"{prefix}:" for prefix in calls.comment_prefixes)
    return {
        number: line
        for number, line in enumerate(lines, 1)
        if number not in checks and not line.lstrip(" \t;#/").startswith(marks)
    }
