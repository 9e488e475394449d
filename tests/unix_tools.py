"""As much of some Unix programs as the tests use, for a Windows that has none. Each is a function from arguments."""

import os
import sys

NAMES = "true false printf grep test seq sort head touch ls pwd sleep out_and_err crash".split()  # noqa: SIM905


def _say(lines):
    sys.stdout.buffer.write(b"".join(os.fsencode(line) + b"\n" for line in lines))
    return 0


def _lines(names=()):
    data = b"".join(open(name, "rb").read() for name in names) if names else sys.stdin.buffer.read()  # noqa: SIM115
    return data.decode(errors="replace").splitlines()


def true(arguments):
    return 0


def false(arguments):
    return 1


def printf(arguments):
    template = arguments[0].encode().decode("unicode_escape").encode("latin-1")
    for word in arguments[1:] or [""]:
        sys.stdout.buffer.write(template.replace(b"%s", word.encode()))
    return 0


def grep(arguments):
    import getopt
    import re

    pairs, operands = getopt.getopt(arguments, "vxFqne:")
    flags = dict(pairs)
    text = flags.get("-e") or operands.pop(0)
    pattern = re.compile(re.escape(text) if "-F" in flags else re.sub(r"[+?(){}|]", r"\\\g<0>", text))
    matches = pattern.fullmatch if "-x" in flags else pattern.search
    lines = [(n, line) for n, line in enumerate(_lines(operands), 1) if bool(matches(line)) != ("-v" in flags)]
    return _say(f"{n}:{line}" if "-n" in flags else line for n, line in lines) if lines else 1


def test(arguments):
    left, operator, right = arguments
    assert operator == "="
    return int(left != right)


def seq(arguments):
    return _say(map(str, range(int(arguments[0]) if arguments[1:] else 1, int(arguments[-1]) + 1)))


def sort(arguments):
    return _say(sorted(_lines(arguments)))


def head(arguments):
    return _say([sys.stdin.readline().rstrip("\n")])


def touch(arguments):
    for name in arguments:
        open(name, "ab").close()
    return 0


def ls(arguments):
    return _say(
        name for path in arguments for name in (os.listdir(path) if os.stat(path).st_mode & 0o40000 else [path])
    )


def pwd(arguments):
    return _say([os.getcwd().replace(os.sep, "/")])


def sleep(arguments):
    import time

    time.sleep(float(arguments[0]))
    return 0


def out_and_err(arguments):
    os.write(1, b"out\n")
    os.write(2, b"err\n")
    return 0


def crash(arguments):
    os._exit(0xC0000005 - (1 << 32))  # an access violation
