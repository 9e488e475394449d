import re
import shutil
import subprocess

import pytest

import litcheck

MARKUP = "<img src=x onerror=document.title='run'>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    suite = tmp_path_factory.mktemp("suite")
    (suite / "pyproject.toml").write_text('[tool.litcheck]\nname = "toy"\nsuffixes = [".test"]\n')
    (suite / "sub").mkdir()
    (suite / "good.test").write_text("RUN: true\n")
    (suite / 'sub/"><b>.test').write_text("no commands\n")
    (suite / "sub/output").write_bytes(f"first\n{MARKUP}\ncaf".encode() + b"\xe9\n")
    (suite / "sub/wrong.test").write_text("RUN: FileCheck %s < %S/output\nCHECK: first\nCHECK-NEXT: <second>\n")
    path = suite / "report.html"
    assert litcheck.main(["run", "--html", str(path), str(suite)]) == 1
    return path


def cells(page, table):
    rows = re.search(rf"<table {table}>(.*?)</table>", page, re.S)[1].split("<tr")[1:]
    return [re.findall(r"<t[dh]\b[^>]*>(.*?)</t[dh]>", row, re.S) for row in rows]


def test_totals_by_folder(report):
    page = report.read_text()
    assert "2 of 3 tests failed" in page
    assert [row[:-1] for row in cells(page, 'id="folders"')] == [
        ["Folder", "FAIL", "UNRESOLVED", "PASS"],
        ["toy :: .", "", "", "1"],
        ["toy :: sub", "1", "1", ""],
    ]


def test_a_failed_check_stands_beside_the_output_and_both_stay_text(report):
    page = report.read_text()
    escaped = "&lt;img src=x onerror=document.title=&#39;run&#39;&gt;"
    assert ["3", "&lt;second&gt;", "2", escaped] in cells(page, 'class="diff"')
    assert not re.search("<img|<b>|<second>", page)


def test_the_page_loads_nothing_else(report):
    assert not re.search(r"<[^>]*\s(src|href)=|url\(|@import", report.read_text())


@pytest.mark.skipif(shutil.which("chromium") is None, reason="needs chromium")
def test_the_filter_works_in_a_browser(report, tmp_path):
    typing = """<script>
        filter.value = "fail WRONG";
        filter.dispatchEvent(new Event("input"));
        const shown = [...document.querySelectorAll("[data-test]")].filter(test => test.checkVisibility());
        document.title = shown.map(test => test.tagName + " " + test.dataset.test).join();
    </script>"""
    page = tmp_path / "typed.html"
    page.write_text(report.read_text().replace("</body>", f"{typing}</body>"))
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", f"--user-data-dir={tmp_path}"]
    done = subprocess.run(["chromium", *flags, "--dump-dom", page.as_uri()], capture_output=True, text=True, check=True)
    assert "<title>DETAILS FAIL toy :: sub/wrong.test,TR FAIL toy :: sub/wrong.test</title>" in done.stdout
