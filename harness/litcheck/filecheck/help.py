"""The answers to --help, --version and --dump-input=help."""

from litcheck.filecheck.messages import CYAN, GREEN, MAGENTA, ON_CYAN, RED, paint
from litcheck.filecheck.options import Options

_USAGE = """\
USAGE: litcheck filecheck [options] <check-file>

Verifies the input against the directives in <check-file>, as LLVM's FileCheck 22 does.
Flags take one dash or two. FILECHECK_OPTS holds flags that are read first, and @FILE reads more from a file.

Input and directives:
  --input-file=FILE               Check FILE instead of standard input
  --allow-empty                   Accept empty input
  --check-prefix=NAME             Obey the directives with this prefix (default: CHECK); may be repeated
  --check-prefixes=A,B            The same, for a list
  --comment-prefixes=A,B          Ignore the rest of a line after these (default: COM,RUN)
  --allow-unused-prefixes         Accept prefixes that the check file does not use
  -DNAME=TEXT                     Define a string variable
  -D#[%FORMAT,]NAME=EXPRESSION    Define a numeric variable

Matching:
  --implicit-check-not=PATTERN    Forbid PATTERN between all matches; may be repeated
  --match-full-lines              Make each positive pattern cover a whole line
  --strict-whitespace             Compare spaces and tabs exactly
  --ignore-case                   Ignore the case of ASCII letters
  --enable-var-scope              At each label, forget the variables that do not begin with $
  --allow-deprecated-dag-overlap  Let the matches of a DAG group overlap

Reports:
  --dump-input=WHEN               help, always, fail (default) or never
  --dump-input-filter=LINES       all, annotation-full, annotation or error (default: all with always, else error)
  --dump-input-context=N          Lines shown around each selected line (default: 5)
  -v                              Report successful matches too
  -vv                             Also report discarded matches, absent NOTs and the end of input
  --color[=0]                     Force colour on or off (default: on for a terminal)
  --diff                          Show failures as a diff of checks against input (not in LLVM)
  --help, --version
"""

_DUMP_LEGEND = """\
The following description was requested by -dump-input=help.

The dump lists the input, with rows under each line that show what the checks did there.
-dump-input, -dump-input-filter and -dump-input-context choose the lines; -v and -vv add
rows; -color adds colour. FILECHECK_OPTS can hold all of these.

  - L:     line L of the input; its newline is shown as one more space
  - T:L    the result of the directive of type T on line L of the check file,
           or of the I-th -implicit-check-not if L is "impI"
  - T:L'N  result N of a directive that has several
  - ^~~    a good match (with -v)
  - !~~    a bad match: on the wrong line, forbidden by a NOT, or overlapping
           another DAG's and so discarded (with -vv)
  - X~~    a range searched in vain: an error, or a NOT's success (with -vv)
  - ?      the text most like a pattern that was not found
  - ...    lines left out by the filter
"""
_COLORS = (
    ("success", GREEN),
    ("error", RED),
    ("fuzzy match", MAGENTA),
    ("discarded match", CYAN),
    ("unmatched input", ON_CYAN),
)


def answer(options: Options) -> str:
    if options.question == "help":
        return _USAGE
    if options.question == "version":
        from importlib.metadata import version

        return f"litcheck {version('litcheck')}, compatible with FileCheck of LLVM version 22\n"
    samples = ", ".join(paint(meaning, style, bool(options.color)) for meaning, style in _COLORS)
    return f"{_DUMP_LEGEND}  - colors {samples}\n"
