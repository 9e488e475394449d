"""Random RUN lines whose effects do not depend on timing, for comparing runners."""

import random

CONFIG = """
import lit.formats

config.name = "random"
config.suffixes = [".test"]
config.test_format = lit.formats.ShTest(execute_external={external})
config.substitutions += [
    ("%show", "sh -c 'printf \\\\[%%s\\\\]\\\\\\\\n \\"$@\\" \\"$V\\"' sh"),
    ("%both", "sh -c 'echo out; echo err >&2'"),
    ("%crash", "sh -c 'kill -9 $$'"),
    ("%late", "sh -c '(sleep 0.02; echo late) & echo early'"),
]
"""
_START = r"""RUN: rm -rf %t && mkdir -p %t/d/e && cd %t && ln -s d/e link && touch .hidden d/a.in
RUN: echo one > a.in && echo two >> a.in && cp a.in kept
RUN: printf 'one\r\n2\r\n' > B.in && printf 'echo bare' > bare && chmod +x bare
"""
_END = "CHECK: one\nCHECK-NOT: late\n"
_PIECES = [
    *["a", "b", "-n", "-e", "=", "1", "'a b'", '"a b"', "''", r"\a", r"\ ", r"'\n'", r'"\n"', r'"\\"', r'"\""', r"\'"],
    *[
        r'"\$"',
        "'$V'",
        "'|'",
        r"\;",
        "@",
        "é",
        "#",
        "-##",
        "{",
        "}",
        ",",
        "!",
        "^",
        "]",
        ".",
        ":",
        "+",
        '"a$"',
        "'\"'",
        "~",
    ],
]
_BASH_PIECES = ["$V", '"$V"', "{a,b}", "{1..2}", "[aB].in", "`echo c`", "$(echo c)", "$'\\t'", r"\\", "{{.}}", "{}"]
_GLOBS = ["*.in", "?.in", "d/*", "*/a.in", "none*", "*.none", ".h*", "./*.in"]
_FILES = ["a.in", "B.in", "d", "d/a.in", "missing", "d/new", "/dev/null", "link"]
_FOLDERS = ["d", "d/e", "link", "link/..", "%t", "%t/d/", ".", "missing", "missing/..", "a.in"]
_WRAPPERS = ["not", "not", "not not", "not --crash", "not not --crash", "env V=2", "env -u V", "not env V=3", "!"]
_STATUSES = ["true", "false", "%crash", "sh -c 'exit 3'", "sh -c 'exit 127'", "no-such-tool", "./bare", "./a.in", "./d"]
_READERS = ["sort", "tr a-z A-Z", "wc -l", "cat", "cat /dev/stdin", "count 1", "count 2", "grep one", "grep -v e"]
_CHECKERS = ["FileCheck %s", "FileCheck %s --input-file=/dev/fd/0", "diff -w - %t/kept", "diff %t/kept /dev/stdin"]
_EARLY_LEAVERS = ["head -n 1", "grep -q 1", "true", "echo a", "cat %t/a.in"]


class _Writer:
    def __init__(self, seed, external):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.external = external
        self.outputs = 0

    def chance(self, share):
        return self.random.random() < share

    def words(self, globs):
        pieces = _PIECES + _BASH_PIECES * (self.external and self.chance(0.1))
        words = ["".join(self.random.choices(pieces, k=self.pick([1, 1, 2, 3]))) for _ in range(self.pick([0, 1, 2]))]
        return " ".join(words + [self.pick(_GLOBS)] * (globs and self.chance(0.3)))

    def output(self):
        self.outputs += 1
        return self.pick([f"%t/out{self.outputs}"] * 12 + ["%t/shared", "%t/shared", "/dev/null", "%t/missing/out"])

    def wrapped(self, command):
        return f"{self.pick(_WRAPPERS)} {command}" if self.chance(0.25) else command

    def source(self):
        return self.pick(
            [
                lambda: f"%show {self.words(globs=True)}",
                lambda: f"%show {self.words(globs=True)}",
                lambda: f"echo {self.words(globs=self.external)}",
                lambda: f"cat {self.pick(_FILES)} {self.pick(['', '%t/a.in', '-v'])}",
                lambda: f"sort < {self.pick(_FILES[:2] * 4 + ['missing'])}",
                lambda: self.pick(
                    ["%both", "%both 2>&1", "%both 2> /dev/null", "%late | cat", "printenv V", "pwd", "ls d"]
                ),
                lambda: self.pick(_STATUSES),
            ]
        )()

    def redirections(self):
        forms = [
            "> {}",
            ">> {}",
            "2> {}",
            "2>> {}",
            "&> {}",
            ">& {}",
            "2>&1",
            *["1> {}", ">&2", "1>&2"] * self.external,
        ]
        return " ".join(self.pick(forms).format(self.output()) for _ in range(self.pick([1, 2, 3])))

    def change(self):
        name = self.pick(_FILES[:-2])
        changes = [f"cd {self.pick(_FOLDERS)}", f"export V={self.pick(_PIECES[:9])}", f": > {name}", f"rm -f {name}.x"]
        changes += [f"rm -rf {name}", f"mkdir {name}", f"mkdir -p d/{self.pick('ef')}", "pushd d", "popd", "umask 077"]
        return self.pick(changes + changes[:2] * 2)

    def pipeline(self):
        if self.chance(0.2):
            return self.change()
        if self.chance(0.15):
            return f"{self.wrapped('%both')} {self.redirections()}"
        if self.chance(0.1) and not self.external:  # in bash, whether the writer dies is a race
            return f"seq {self.pick([1, 50_000])} | {self.wrapped(self.pick(_EARLY_LEAVERS))} > {self.output()}"
        readers = [self.pick(_READERS) for _ in range(self.pick([0, 0, 1, 1, 2]))]
        commands = [self.wrapped(self.source()), *readers]
        if self.chance(0.2):
            return " | ".join([*commands, self.wrapped(self.pick(_CHECKERS)).removeprefix("! ")])
        # In bash, a reader whose file cannot be opened leaves early.
        return f"{' | '.join(commands)} > {self.output().replace('missing/', '' if readers else 'missing/')}"

    def line(self, number):
        text = self.pipeline()
        while self.chance(0.2):
            text += f" {self.pick(['&&', '||', ';'])} {self.pipeline()}"
        return f"RUN: {text}" + f" || echo {number} >> %t/failed" * self.chance(0.9)


def random_test(seed, external):
    writer = _Writer(seed, external)
    return _START + "".join(f"{writer.line(number)}\n" for number in range(writer.pick([2, 3, 4]))) + _END
