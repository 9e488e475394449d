"""The `litcheck` command: picks a subcommand and imports only that one."""

import gc
import sys

from litcheck.cli.streams import run_as_process

_SUBCOMMANDS = {
    "run": "Run lit test suites",
    "filecheck": "Verify input against the directives in a check file",
    "update": "Regenerate the checks in test files",
    "review": "Say what changed in the checks since a git revision",
    "audit": "Find checks that never run or cannot fail",
    "link": "Write executables named lit, FileCheck, not, count and split-file",
}


def _usage() -> str:
    rows = "".join(f"  {name:<11}{job}\n" for name, job in _SUBCOMMANDS.items())
    return f"usage: litcheck COMMAND [ARGUMENTS]\n\n{rows}\n`litcheck COMMAND --help` lists a command's flags.\n"


def _run_subcommand(name: str, argv: list[str]) -> int:
    module = __import__(f"{__name__}.{name}", fromlist=["main"])
    try:
        return int(module.main(argv))
    except SystemExit as stop:  # argparse exits on --help and on bad flags
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
            return 1
        return stop.code or 0


def main(argv: list[str]) -> int:
    """Runs `litcheck ARGV` in this process and returns its exit code."""
    first = argv[0] if argv else None
    if first in _SUBCOMMANDS:
        return _run_subcommand(argv[0], argv[1:])
    if first in ("-h", "--help"):
        sys.stdout.write(_usage())
        return 0
    if first == "--version":
        from importlib.metadata import version

        print(f"litcheck {version('litcheck')}")
        return 0
    problem = f"unknown command '{first}'" if argv else "no command given"
    sys.stderr.write(f"litcheck: error: {problem}\n{_usage()}")
    return 2


def console() -> int:
    """The entry point of the executable."""
    if sys.argv[1:2] in (["filecheck"], ["review"]):
        gc.disable()  # Nearly all that it allocates lives until the process ends.
    return run_as_process(main, sys.argv[1:])


def lit_main(argv: list[str]) -> int:
    """The entry point of the `lit` that `litcheck link` writes."""
    return run_as_process(main, ["run", *argv])
