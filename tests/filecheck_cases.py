"""Random FileCheck calls, and their comparison with LLVM's binary.

Each generator draws from a `random.Random`, which hypothesis supplies in the tests and a seed in the longer fuzzer.
"""

import subprocess
from typing import NamedTuple

from litcheck.filecheck import run
from llvm_tools import LLVM_BIN


class Call(NamedTuple):
    checks: str
    text: str
    flags: tuple[str, ...] = ()


def both_answers(call, folder):
    """Exit code and stderr: ours, then LLVM's."""
    (folder / "checks").write_bytes(call.checks.encode("latin-1"))
    argv, data = ["checks", *call.flags], call.text.encode("latin-1")
    theirs = subprocess.run(
        ["FileCheck", *argv], executable=LLVM_BIN / "FileCheck", input=data, capture_output=True, cwd=folder, env={}
    )
    ours = run(argv, data, cwd=str(folder))
    return (ours.exit_code, ours.stderr.decode("latin-1")), (theirs.returncode, theirs.stderr.decode("latin-1"))


def some(rng, choices, least, most, separator=""):
    return separator.join(rng.choice(choices) for _ in range(rng.randint(least, most)))


def maybe(rng, flags, chance=0.15):
    return tuple(flag for flag in flags if rng.random() < chance)


ATOMS = ["a", "b", "a", "b", "c", "ab", ".", "[ab]", "[^a]", "[a-c]", " ", "[[:space:]]", "[[:upper:]]"]
# A character follows each word boundary: LLVM never matches an anchor right after one, and we do.
ANCHORS = ["^", "$", "[[:<:]]a", "[[:>:]]."]
COUNTS = ["", "", "", "*", "*", "+", "?", "{2}", "{1,2}", "{0,2}", "{2,}", "{2,3}"]


def regex(rng, depth=2):
    """Avoids the two forms where LLVM departs from POSIX: a counted anchor, and `(a?|x)` with a fixed end."""

    def piece():
        if rng.random() < 0.06:
            return rng.choice(ANCHORS)
        atom = f"({regex(rng, depth - 1)})" if depth and rng.random() < 0.25 else rng.choice(ATOMS)
        count = rng.choice(COUNTS)
        return atom if "{" in count and ("$" in atom or "^" in atom.replace("[^", "")) else atom + count

    branches = rng.choice([1, 1, 1, 2, 3]) if depth != -1 else 1
    *earlier, last = ("".join(piece() for _ in range(rng.randint(1, 2))) for _ in range(branches))
    may_be_empty = any(mark in branch for branch in earlier for mark in ("*", "?", "{0", "()"))
    return "|".join([*earlier, last + "c*" * may_be_empty])


def captures(rng):
    """-vv shows where each match and each variable lies."""
    lines = []
    for _ in range(3):
        depth = rng.choice([0, 0, 1, 2])
        parts = [
            rng.choice([f"[[{name}:{regex(rng, depth)}]]", f"[[{name}:{regex(rng, 0)}]]", f"{{{{({regex(rng, 0)})}}}}"])
            + rng.choice(["", "", "a", "b"])
            for name in "XYZ"[: rng.randint(1, 3)]
        ]
        lines.append(f"CHECK: {''.join(parts)}\n")
    text = some(rng, "aaaabbbcA \n", 5, rng.choice([30, 30, 900]))
    return Call("".join(lines), text, ("-vv", "--dump-input=never", *maybe(rng, ["--ignore-case"])))


def flat_captures(rng):
    runs = ["a*", ".*", "[ab]+", "b?", "[^a]*", ".", "a.*", ".*b", "[a-c]{1,2}", "^a*", "b*$", "[[:space:]]*"]
    parts = [*(f"[[{name}:{each}]]" for name in "XY" for each in runs), *"abc" * 6]
    checks = "".join(f"CHECK: {some(rng, parts, 1, 5)}\n" for _ in range(4))
    return Call(checks, some(rng, "aaabbc \n", 5, 200), ("-vv", "--dump-input=never"))


def back_references(rng):
    parts = ["[[X]]", "[[X]]", "a", " ", "{{.*}}", "{{b|ab}}", "[[Y:[ab]*]]", "[[Y:a|ab]][[Y]]"]
    first = rng.choice(["[ab]+", ".", "a*", "a|ab", "(a|b)+", "[^ ]+", "b?a"])
    checks = f"CHECK: [[X:{first}]]{some(rng, parts, 1, 3)}\n"
    return Call(checks, some(rng, "aaabbA \n", 3, 25), ("-vv", *maybe(rng, ["--ignore-case"])))


def regex_syntax(rng):
    tokens = [*"ab1()[]{}|*+?^$.\\-,:=", "[:alpha:]", "[:x:]", "[.a.]", "[.space.]", "[=a=]", "{1", "{0}", "{300}", "["]
    return Call(f"CHECK: {{{{{some(rng, tokens, 0, 6)}}}}}\n", "ab 1-]a{b}[\\^,\n", ("-v",))


def block_syntax(rng):
    tokens = ["[[", "[[", "]]", "]]", "{{", "}}", "[", "]", "X", "N", ":", "#", "$", "@", "@LINE", "+1", " ", "a", "\\"]
    return Call(f"CHECK: [[X:a]][[#N:]]\nCHECK: {some(rng, tokens, 1, 7)}\n", "a1 a 2 3 [a]\n", ("-v",))


def numeric(rng):
    formats = ["", "", "", "%u,", "%d,", "%x,", "%X,", "%#x,", "%.3u,", "%.2d,", "%#.4X,", "%,", "%.2,"]
    operands = ["N", "M", "N", "M", "$G", "U", "@LINE", "1", "2", "0", "-3", "0x1F", "010", "18446744073709551616"]
    noise = [*"()+-*,:%#= ", "==", "add(", "foo(", "N", "0x", "08", "@X", "."]

    def expression(depth):
        if not depth or rng.random() < 0.4:
            return rng.choice(operands)
        left, right = expression(depth - 1), expression(depth - 1)
        function = rng.choice(["add", "sub", "mul", "div", "min", "max"])
        return rng.choice(
            [f"{left}+{right}", f"{left} - {right}", f"({left} + {right})", f"{function}({left}, {right})"]
        )

    def block():
        text = rng.choice(formats) + rng.choice(["", "", "N:", "K:"]) + rng.choice(["", expression(2), expression(1)])
        if rng.random() < 0.25:
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(noise) + text[at + rng.randint(0, 1) :]
        return text

    checks = f"CHECK: [[#{rng.choice(formats)}N:]] [[#{rng.choice(formats)}M:]]\nCHECK: [[#{block()}]] [[#{block()}]]\n"
    text = some(rng, ["1", "2", "3", "12", "-3", "0x1f", "0x001F", "007", "ff", "0"], 20, 40, " ")
    defines = maybe(rng, [f"-D#{rng.choice(formats)}{name}={expression(1)}" for name in ("$G", "K", "N")])
    return Call(checks, text, ("-vv", *defines))


SUFFIXES = ["", "", "-NEXT", "-NEXT", "-SAME", "-NOT", "-DAG", "-DAG", "-LABEL", "-COUNT-2", "{LITERAL}"]
PATTERNS = ["a", "b", "c", "a", "b", "c", "a b", "{{[ab]}}", "{{.*}}", "{{^}}", "{{$}}", "{{a[[:space:]]+b}}"]
VARIABLES = ["[[X:[a-c]]]", "[[X:d*]]", "[[X]]", "[[$Y:.]]", "[[$Y]]", "[[#N:]]", "[[#N+1]]", "[[@LINE]]"]
FLAGS = [
    "-v",
    "-vv",
    "--color",
    "--match-full-lines",
    "--strict-whitespace",
    "--ignore-case",
    "--enable-var-scope",
    "--allow-deprecated-dag-overlap",
    "--implicit-check-not=d",
    "--implicit-check-not={{c$}}",
    "--dump-input=always",
    "--dump-input=never",
    "--dump-input-context=0",
    "--dump-input-context=1",
    "--dump-input-filter=annotation",
    "--dump-input-filter=annotation-full",
    "-DX=b",
    "-D#N=1",
]


def directives(rng):
    lines = ["CHECK: a\n"] * (rng.random() < 0.7)
    for _ in range(rng.randint(1, 6)):
        suffix = rng.choice(SUFFIXES)
        pattern = rng.choice(PATTERNS if suffix == "-LABEL" or rng.random() < 0.75 else VARIABLES)
        lines.append("CHECK-EMPTY:\n" if rng.random() < 0.05 else f"CHECK{suffix}: {pattern}\n")
    words = [*"aaabbbccdA12", *"\n" * 9, " ", "  ", "\t", "\r\n", "\r", "\xe9", "\0"]
    return Call("".join(lines), some(rng, words, 1, 60), maybe(rng, FLAGS))


def next_lines(rng):
    lines = [some(rng, ["a", "b", "v[0]", "{", " "], 1, 3) + "x" for _ in range(8)]
    checks = [f"; CHECK{'-NEXT' * bool(index)}: {line}" for index, line in enumerate(lines)]
    text = [rng.choice(["", " ", "\t"]) + line + rng.choice(["", "", " ; x"]) for line in lines]
    for listing in rng.choices([checks, text], k=rng.randint(0, 2)):
        at = rng.randrange(1, 8)
        listing[at] = rng.choice(["", listing[at] + " ", listing[at - 1], listing[at][:14], f"\r{listing[at]}"])
    return Call("\n".join(checks) + rng.choice(["", "\n"]), "\n".join(text), maybe(rng, ["--strict-whitespace"]))


def generated_blocks(rng):
    """Runs of -NEXT with variables, between labels, as the updaters write them."""
    pieces = {
        "a": "a",
        "b": "b",
        "[[X:%.*]]": "%x",
        "[[X]]": "%x",
        "[[Y:%.*]] =": "%y =",
        "[[Y]]": "%y",
        "{{^}} c": "c",
    }
    pieces |= {"[[#N:]]": "4", "[[#N+1]]": "5", "[[@LINE]]": "3", "{{.*}}": "", "{{": "", "; COM: a": "; COM: a"}
    checks, text = [], []
    for name in "fg":
        checks.append(f"; CHECK-LABEL: {rng.choice(['', '{{^}}'])}{name}:")
        text.append(f"{name}:")
        for _ in range(rng.randint(0, 4)):
            chosen = rng.choices(list(pieces), [4, 4, 4, 2, 4, 1, 1, 2, 1, 1, 1, 0.1, 0.5], k=rng.randint(1, 2))
            lead = rng.choice(["; CHECK-NEXT: "] * 12 + ["; CHECK: ", "; CHECK-NEXT:", "; B-NEXT: ", "; COM: CHECK: "])
            checks.append(lead + " ".join(chosen) + rng.choice([""] * 9 + [" "]))
            text += [" " + " ".join(pieces[each] for each in chosen)] * ("COM" not in lead)
    if rng.random() < 0.4:
        at = rng.randrange(len(text))
        text[at] = rng.choice(["", f"{text[at]} g:", f"\n{text[at]}", text[at][:-1]])
    flags = ["--enable-var-scope", "-DX=%x", "-D#N=4", "--strict-whitespace", "--implicit-check-not=[[@LINE]]"]
    flags = ("--check-prefixes=CHECK,B", "--allow-unused-prefixes", *maybe(rng, flags, 0.2))
    return Call("\n".join(checks) + rng.choice(["", "\n", "\n"]), "\n".join(text), flags)


def scanning(rng):
    prefixes = ["CHECK", "CHECK", "A", "A-B", "A-N", "COM", "RUN", "xCHECK", "-A"]
    suffixes = ["", "", "-NEXT", "_NOT", "-NOT", "-DAG-NOT", "-EMPTY", "-COUNT-", "-COUNT-0", "-COUNT-1", "-COUNT--1"]
    modifiers = ["", "", "", "", "{LITERAL}", "{ LITERAL, LITERAL }", "{X}", "{"]
    parts = [prefixes, suffixes, modifiers, [":", ":", ":", ""], [" a", "a ", "\ta", ""], ["\n", "\n", " ", "\r", ""]]
    checks = "".join(rng.choice(part) for _ in range(rng.randint(1, 4)) for part in parts)
    flags = ["--check-prefixes=A,A-B,A-N,CHECK", "--comment-prefixes=xCHECK", "--implicit-check-not=z", "-vv"]
    return Call(checks, "a\na\na\n", ("--allow-unused-prefixes", "--dump-input=always", *maybe(rng, flags, 0.5)))


def near_misses(rng):
    words = ["v_add", "v_mul", "s_mov", "v0,", "v1,", "s[0:1]", "0", "\n", "\n"]
    pattern = some(rng, [*words[:-2], "{{v[0-9]+}}", "[[X:.*]]", "{{a|b}}"], 1, 12, " ")
    return Call(f"CHECK: {pattern} !\n", some(rng, words, 1, rng.choice([40, 1200]), " "))


def arguments(rng):
    words = ["-v", "--v", "-vvv", "-v=0", "-vv=x", "-D", "-DX", "-D=1", "--DX=a", "-D1=2", "-DX=1", "-D#X=2", "--", "x"]
    words += ["-check-prefix", "CHECK", "--check-prefix=", "-check-prefixes=A,CHECK", "-check-prefix=A,B", "-color=0"]
    words += ["-comment-prefixes=CHECK", "-check-prefix=RUN", "-dump-input", "always", "-dump-input=no", "-input-file"]
    words += ["-dump-input-context=0x1", "-dump-input-context=-1", "-allow-emty", "--chek-prefix=A", "-input-file=."]
    words += ["-implicit-check-not=", "-implicit-check-not=a{{", "-implicit-check-not=[[X:(]]", "-D#Y=Z", "-D#Z=Y"]
    return Call("CHECK: a[[X]]\n", rng.choice(["a1", "a1", ""]), tuple(some(rng, words, 1, 3, " ").split()))


GENERATORS = [
    arguments,
    back_references,
    block_syntax,
    captures,
    directives,
    flat_captures,
    generated_blocks,
    near_misses,
    next_lines,
    numeric,
    regex_syntax,
    scanning,
]
