"""The file that holds the compiler's modules must never give old code."""

import subprocess
import sys

SCRIPT = """
import sys
from wavecc.cli.bundle import install
install(sys.argv[1])
import toy.part.numbers as numbers
print(numbers.ANSWER, type(numbers.__loader__).__name__, numbers.__file__.endswith("numbers.py"))
"""


def test_modules_come_from_the_bundle_while_their_sources_stay_the_same(tmp_path):
    (part := tmp_path / "toy/part").mkdir(parents=True)
    for folder in (part, part.parent):
        (folder / "__init__.py").touch()

    def run():
        command = [sys.executable, "-B", "-X", "pycache_prefix=", "-c", SCRIPT, str(part.parent)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.split()

    for answer in ("1", "22"):
        (part / "numbers.py").write_text(f"ANSWER = {answer}")
        assert run() == run() == [answer, "_Bundle", "True"]
    (part.parent / "__pycache__").rename(tmp_path / "moved")
    (part.parent / "__pycache__").write_text("a file, so that no cache can be written")
    assert run() == ["22", "SourceFileLoader", "True"]
