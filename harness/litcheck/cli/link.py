"""`litcheck link DIR`: executables under LLVM's names, for build systems."""

import argparse
import os
import sys

from litcheck.lit.process.executables import files_of_executable, is_written_by_litcheck, write_executable
from litcheck.toolchains import STANDARD_TOOLS

_TARGETS = {"lit": "litcheck.cli:lit_main", **STANDARD_TOOLS}


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="litcheck link", description=f"Writes executables named {', '.join(_TARGETS)}."
    )
    parser.add_argument("folder", metavar="DIR", help="created if it is missing")
    folder = parser.parse_args(argv).folder
    paths = {os.path.join(folder, name): target for name, target in _TARGETS.items()}
    try:
        for path in (file for stem in paths for file in files_of_executable(stem)):
            if os.path.lexists(path) and not is_written_by_litcheck(path):
                print(f"litcheck: error: {path} is another program; remove it or choose another DIR", file=sys.stderr)
                return 1
        os.makedirs(folder, exist_ok=True)
        for path, target in paths.items():
            write_executable(path, target)
    except OSError as error:
        print(f"litcheck: error: {error.filename}: {error.strerror}", file=sys.stderr)
        return 1
    return 0
