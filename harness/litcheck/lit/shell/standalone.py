"""`not`, `count` and `split-file` as programs of their own, for bash and for build systems."""

import os
import subprocess
import sys

from litcheck.lit.process.system import signed_status
from litcheck.lit.shell.split_file import split_file
from litcheck.lit.shell.state import Reply, ShellError, State, complaint
from litcheck.lit.shell.utilities import count
from litcheck.lit.shell.wrappers import Call, crash_message, status_through_programs, unwrap_one


def _finish(reply: Reply) -> int:
    sys.stdout.buffer.write(reply.stdout)
    sys.stderr.buffer.write(reply.stderr)
    return reply.status


def not_main(argv: list[str]) -> int:
    try:
        call = unwrap_one(Call(["not", *argv], dict(os.environ), []))
        status = signed_status(subprocess.call(call.argv, env=call.env))
    except (ShellError, OSError) as error:
        return _finish(complaint(f"not: {error}"))
    return _finish(Reply(status_through_programs(status, call.wrappers), stderr=crash_message(status)))


def count_main(argv: list[str]) -> int:
    return _finish(count(argv, State(os.getcwd(), {}), sys.stdin.buffer.read))


def split_file_main(argv: list[str]) -> int:
    return _finish(split_file(argv, State(os.getcwd(), {}), sys.stdin.buffer.read))
