"""What `opt`, `llc` and `wavecc` mean in a RUN line under litcheck's `wavecc` toolchain."""

from importlib.util import find_spec

from wavecc.cli import missing_package

# Said once, as the toolchain loads, rather than by every test.
if find_spec("llvmlite") is None:
    raise ImportError(missing_package("llvmlite"))

TOOLS = {"opt": "wavecc.cli.opt:main", "llc": "wavecc.cli.llc:main", "wavecc": "wavecc.cli:main"}
