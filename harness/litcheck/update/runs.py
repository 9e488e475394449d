"""Finding the RUN lines that feed FileCheck, and running them up to that point."""

import re

_FILECHECK = re.compile(r"(?:FileCheck|filecheck)(?:-\d+)?")
_MIR_FLAG = re.compile(r"--?(?:stop-after|stop-before|run-pass|passes)\b")
_PREFIX_FLAG = re.compile(r"--?check-prefix(?:es)?(?:=|$)")
