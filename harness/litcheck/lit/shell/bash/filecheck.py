"""FileCheck for a bash script. It leaves a failed call where the runner finds it, to show as any other."""

import marshal
import os
import sys

from litcheck import filecheck
from litcheck.lit.process.model import SCRATCH_VARIABLE

# In the scratch folder. Each RUN line replaces it with a line of its index, after which failed calls are written.
PROGRESS_FILE = "progress"


def main(argv: list[str]) -> int:
    received: list[bytes] = []

    def read() -> bytes:
        received.append(sys.stdin.buffer.read() if sys.stdin else b"")
        return received[-1]

    outcome = filecheck.run(argv, read, env=os.environ)
    if outcome.failures and SCRATCH_VARIABLE in os.environ:
        with open(os.path.join(os.environ[SCRATCH_VARIABLE], PROGRESS_FILE), "ab") as file:
            file.write(marshal.dumps((argv, b"".join(received), os.getcwd(), dict(os.environ))))
    sys.stdout.buffer.write(outcome.stdout)
    sys.stderr.buffer.write(outcome.stderr)
    return outcome.exit_code
