"""Times each feature beside its peer, on small and ten-times-large inputs. Prints a Markdown table."""

import argparse
import importlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

from timing import Case, measure

AREAS = sorted(path.stem.removeprefix("cases_") for path in Path(__file__).parent.glob("cases_*.py"))


def row(case: Case, scale: int) -> str:
    ours = measure(case.ours, case)
    cells = [case.name, f"{scale}x", f"{ours.seconds:.3f} s, {ours.peak_megabytes:.0f} MB", "", ""]
    if case.peer:
        peer = measure(case.peer, case)
        cells[3:] = f"{peer.seconds:.3f} s, {peer.peak_megabytes:.0f} MB", f"{peer.seconds / ours.seconds:.2f}x"
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"any of {', '.join(AREAS)} (default: all)")
    areas = parser.parse_args().areas or AREAS
    if unknown := set(areas) - set(AREAS):
        parser.error(f"no such area: {', '.join(sorted(unknown))}")
    llc = shutil.which("llc-22") or sys.exit("bench needs the packages llvm-22 and llvm-22-tools")
    folders = Path(llc).resolve().parent, Path(sys.executable).parent, os.environ["PATH"]
    os.environ["PATH"] = os.pathsep.join(map(str, folders))

    print("| Area | Case | Size | Ours | Peer | Speed-up |\n| --- | --- | --- | --- | --- | --- |")
    for area in areas:
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as scratch:
                for case in importlib.import_module(f"cases_{area}").cases(Path(scratch), scale):
                    print(f"| {area} {row(case, scale)}", flush=True)


main()
