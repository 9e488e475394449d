import json
import os
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

import unix_tools
from litcheck.lit.process.executables import write_executable

CONFIG = """
import sys
import lit.formats

config.name = "demo"
config.test_format = lit.formats.ShTest()
config.suffixes = [".test"]
config.excludes = ["Inputs"]
config.substitutions.append(("%python", f'"{sys.executable}"'))
"""


@dataclass
class Done:
    status: int
    output: str
    codes: dict


class Project:
    """A folder of suites, and ways to run them."""

    def __init__(self, root, capfd):
        self.root = root
        self._capfd = capfd

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
            if path.read_bytes().startswith(b"#!"):
                path.chmod(0o755)

    def suite(self, files, config=""):
        self.write({"lit.cfg.py": CONFIG + textwrap.dedent(config), **files})

    def run(self, *flags, paths=(".",)):
        """`litcheck run`, in this process."""
        import litcheck

        report = self.root / "report.json"
        report.unlink(missing_ok=True)
        status = litcheck.main(["run", "-j1", "-o", str(report), *flags, *paths])
        tests = json.loads(report.read_text())["tests"] if report.exists() else []
        codes = {test["name"].partition(" :: ")[2]: test["code"] for test in tests}
        return Done(status, "".join(self._capfd.readouterr()), codes)

    def start(self, *arguments, **options):
        """`python -m ARGUMENTS`, as a process."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, **options}
        return subprocess.Popen([sys.executable, "-m", *map(str, arguments)], **options)

    def pytest(self, *flags, plugins=(), **options):
        loaded = [f"-p{name}" for name in ("litcheck.plugin", *plugins)]
        environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        process = self.start("pytest", *loaded, *flags, env=environment, **options)
        output = process.communicate(timeout=120)[0]
        return Done(process.returncode, output, {})

    @staticmethod
    def wait_for(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.01)

    def pid_in(self, name):
        path = self.root / name
        self.wait_for(lambda: path.exists() and path.read_text().endswith("\n"))
        return int(path.read_text())

    def assert_ends(self, pid):
        def is_gone():
            try:
                return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        self.wait_for(is_gone)


@pytest.fixture(scope="session")
def unix_programs(tmp_path_factory):
    """On Windows, puts stand-ins first on PATH."""
    with pytest.MonkeyPatch.context() as patch:
        if sys.platform == "win32":
            folder = tmp_path_factory.mktemp("unix")
            with patch.context() as inner:
                inner.setenv("PYTHONPATH", os.path.dirname(unix_tools.__file__))
                for name in unix_tools.NAMES:
                    write_executable(str(folder / name), f"unix_tools:{name}")
            patch.setenv("PATH", str(folder), prepend=os.pathsep)
            patch.setattr("_winapi.CreateProcess", persistent(sys.modules["_winapi"].CreateProcess))
        yield


def persistent(create_process):
    """About one start in 500 fails under Wine with an internal error, before the program runs."""

    def create(*arguments):
        for tries_left in (2, 1, 0):
            try:
                return create_process(*arguments)
            except OSError as error:
                if error.winerror != 1359 or not tries_left:
                    raise

    return create


@pytest.fixture
def project(tmp_path, monkeypatch, capfd, unix_programs):
    root = Path(tmp_path / "project")
    root.mkdir()
    monkeypatch.chdir(root)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in [name for name in os.environ if name.startswith(("LIT_", "GITHUB_", "PYTEST_", "FORCE_COLOR"))]:
        monkeypatch.delenv(name)
    return Project(root, capfd)
