"""What `opt`, `llc` and `wavecc` mean in a RUN line under litcheck's `wavecc` toolchain."""

TOOLS = {"opt": "wavecc.cli.opt:main", "llc": "wavecc.cli.llc:main", "wavecc": "wavecc.cli:main"}
