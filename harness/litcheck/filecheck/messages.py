"""Diagnostics in LLVM's layout: place, severity, message, the source line and a caret."""

from litcheck.filecheck.source import Problem, Problems, Source, problems_in

BOLD = "\x1b[1m"
RESET = "\x1b[0m"
BLACK, RED, GREEN, BLUE, MAGENTA, CYAN = (f"\x1b[0;1;3{code}m" for code in (0, 1, 2, 4, 5, 6))
ON_CYAN = "\x1b[0;1;46m"

_SEVERITY_COLORS = {"error": RED, "note": BLACK, "remark": BLUE}
_TAB_STOP = 8
_ESCAPES = {code: f"\\{code:03o}" for code in range(256) if not 32 <= code < 127}
_ESCAPES |= str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", '"': '\\"'})


def paint(text: str, style: str, color: bool) -> str:
    return f"{style}{text}{RESET}" if color else text


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def _under_tabs(marks: str, line: str) -> str:
    """Widens each mark that stands under a tab to the tab's width."""
    if "\t" not in line:
        return marks
    widened = ""
    for mark, character in zip(marks, line + " ", strict=False):
        widened += mark * (_TAB_STOP - len(widened) % _TAB_STOP) if character == "\t" else mark
    return widened


def diagnostic(source: Source, start: int, severity: str, message: str, color: bool, end: int = 0) -> str:
    """`end`, if given, closes a range that is underlined as far as the line goes."""
    column = source.column_of(start)
    line = source.line_around(start)
    text = (
        paint(f"{source.name}:{source.line_of(start)}:{column}: ", BOLD, color)
        + paint(f"{severity}: ", _SEVERITY_COLORS[severity], color)
        + paint(f"{message}\n", BOLD, color)
        + f"{line.expandtabs(_TAB_STOP)}\n"
    )
    if not line.isascii():
        return text
    marks = " " * (column - 1) + "^" + "~" * (min(end - start, len(line) - column + 1) - 1)
    return text + paint(f"{_under_tabs(marks, line)}\n", GREEN, color)


def describe(error: Problem | Problems, source: Source, color: bool) -> str:
    return "".join(
        diagnostic(source, problem.position, "error", problem.message, color) + "\n" * problem.blank_line
        for problem in problems_in(error)
    )
