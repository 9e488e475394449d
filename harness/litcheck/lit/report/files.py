"""A run's results as files: lit's JSON, JUnit XML, ResultDB and a trace."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, starmap
from pathlib import Path
from typing import Any

from litcheck.lit.results import LIT_VERSION, Code, Result

_NOT_IN_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
_RESULT_DB_STATUS = {"PASS": "PASS", "FLAKYPASS": "PASS", "XPASS": "PASS", "FAIL": "FAIL", "XFAIL": "FAIL"}
_RESULT_DB_STATUS |= {"UNSUPPORTED": "SKIP", "UNRESOLVED": "ABORT", "TIMEOUT": "ABORT"}
_ARTIFACT = "artifact-content-in-request"


def unused_name(path: Path) -> Path:
    """Creates `results.XXXXXXXX.xml` for `results.xml`."""
    import tempfile

    with tempfile.NamedTemporaryFile(prefix=f"{path.stem}.", suffix=path.suffix, dir=path.parent, delete=False) as file:
        return Path(file.name)


def write_json(results: Sequence[Result], path: Path, seconds: float) -> None:
    def row(result: Result) -> dict[str, Any]:
        values = {"code": result.code.name, "elapsed": result.elapsed, "name": result.name, "output": result.output}
        return values | {"metrics": result.metrics} if result.metrics else values

    _write_rows((row(member) for member, _ in _with_micro_results(results)), path, seconds)


def write_result_db(results: Sequence[Result], path: Path, seconds: float) -> None:
    """For LUCI's ResultDB."""
    from base64 import b64encode
    from datetime import UTC, datetime

    def row(result: Result, whole: Result) -> dict[str, Any]:
        return {
            "testId": result.name if result is whole else f"{result.name}microres",
            "status": _RESULT_DB_STATUS.get(result.code.name, "FAIL" if result.code.is_failure else "PASS"),
            "expected": not result.code.is_failure,
            "start_time": f"{datetime.fromtimestamp(result.started or whole.started, UTC):%Y-%m-%dT%H:%M:%S.%fZ}",
            "duration": f"{result.elapsed or whole.elapsed:.9f}s",
            "summary_html": f'<p><text-artifact artifact-id="{_ARTIFACT}"></p>',
            "artifacts": {_ARTIFACT: {"contents": b64encode(result.output.encode(errors="replace")).decode()}},
        }

    _write_rows(starmap(row, _with_micro_results(results)), path, seconds)


def write_time_trace(results: Sequence[Result], path: Path, seconds: float) -> None:
    """For Chrome's and Perfetto's trace viewers: a row for each worker."""
    executed = [result for result in results if result.code.was_executed]
    first = min((result.started for result in executed if result.started), default=0)
    events = [
        {"name": result.name, "ph": "X", "pid": result.worker, "tid": 1}
        | {"ts": round(max(result.started - first, 0) * 1e6), "dur": round(result.elapsed * 1e6)}
        for result in executed
    ]
    path.write_text(json.dumps({"traceEvents": events}))


def _with_micro_results(results: Sequence[Result]) -> Iterator[tuple[Result, Result]]:
    """Each row of a JSON report, with the test that it belongs to."""
    for result in results:
        if result.code not in (Code.EXCLUDED, Code.SKIPPED):
            yield from ((member, result) for member in (*result.micro_results, result))


def _write_rows(rows: Iterable[dict[str, Any]], path: Path, seconds: float) -> None:
    tests = ",\n".join(map(json.dumps, rows))
    path.write_text(f'{{"__version__": {list(LIT_VERSION)}, "elapsed": {seconds}, "tests": [\n{tests}\n]}}\n')


def write_junit(results: Sequence[Result], path: Path, seconds: float) -> None:
    from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

    root = Element("testsuites", time=f"{seconds:.2f}")
    for name, group in groupby(sorted(results, key=lambda result: result.suite), lambda result: result.suite):
        members = list(group)
        suite_name = _xml_text(name.replace(".", "-"))
        suite = SubElement(root, "testsuite", name=suite_name, tests=str(len(members)))
        suite.set("failures", str(sum(result.code.is_failure for result in members)))
        suite.set("skipped", str(sum(not result.code.was_executed for result in members)))
        suite.set("time", f"{sum(result.elapsed for result in members):.2f}")
        for result in members:
            folder, _, file = _xml_text(result.path_in_suite).rpartition("/")
            classname = f"{suite_name}.{folder.replace('.', '_') or suite_name}"
            case = SubElement(suite, "testcase", classname=classname, name=file, time=f"{result.elapsed:.2f}")
            if result.code.is_failure:
                SubElement(case, "failure").text = _xml_text(result.output)
            elif not result.code.was_executed:
                SubElement(case, "skipped", message=_xml_text(result.output or result.code.label))
    indent(root, "")
    ElementTree(root).write(path, encoding="UTF-8", xml_declaration=True)


def _xml_text(text: str) -> str:
    """Spells out the characters that XML cannot hold even when escaped."""
    return re.sub(_NOT_IN_XML, lambda match: ascii(match[0])[1:-1], text)
