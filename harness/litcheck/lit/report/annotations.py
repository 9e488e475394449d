"""GitHub Actions' workflow commands, which show each failure at its line in a pull request."""

import os
from collections.abc import Iterable, Iterator

from litcheck.lit.report.failures import describe
from litcheck.lit.results import Result

MAX_MESSAGE_LENGTH = 4000
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(results: Iterable[Result]) -> Iterator[str]:
    """Nothing, outside GitHub Actions."""
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    for result in results:
        if not result.code.is_failure:
            continue
        title = f"{result.code.name}: {result.name}"
        checks = [check for check in result.failure.checks if os.path.isabs(check.check_file)] if result.failure else []
        if not checks:
            yield _annotation(result.source_path, result.failure.line if result.failure else 1, title, describe(result))
        for check in checks:
            diff = [f"{row.sign} {row.text}" if row else "..." for row in check.rows]
            yield _annotation(check.check_file, check.line, title, "\n".join([check.message, *diff]))


def _annotation(path: str, line: int, title: str, message: str) -> str:
    file = os.path.relpath(path, os.environ.get("GITHUB_WORKSPACE") or None)
    properties = f"file={file.translate(_IN_PROPERTY)},line={max(line, 1)},title={title.translate(_IN_PROPERTY)}"
    return f"::error {properties}::{message[:MAX_MESSAGE_LENGTH].translate(_IN_MESSAGE)}"
