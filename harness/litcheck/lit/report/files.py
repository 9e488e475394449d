"""A run's results as files: lit's JSON and JUnit XML."""

import json
import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from litcheck.lit.compat import LIT_VERSION
from litcheck.lit.results import Code, Result

_NOT_IN_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"


def write_json(results: Sequence[Result], path: Path, seconds: float) -> None:
    tests = ",\n".join(
        json.dumps({"code": result.code.name, "elapsed": result.elapsed, "name": result.name, "output": result.output})
        for result in results
        if result.code not in (Code.EXCLUDED, Code.SKIPPED)
    )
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
