"""Variables defined with -D."""

from litcheck.filecheck.messages import describe
from litcheck.filecheck.numeric_blocks import NumericBlock
from litcheck.filecheck.source import Problem, Problems, Refusal, Source, from_argument
from litcheck.filecheck.variables import Declarations, Values, read_name


def define_all(defines: list[str], declared: Declarations, values: Values, color: bool) -> None:
    """Each definition is `NAME=TEXT` or `#%FORMAT,NAME=EXPRESSION`. All their errors are reported together."""
    source, spans = _listing(defines)
    errors = ""
    for start, end in spans:
        try:
            if source.text[start] == "#":
                errors += _define_number(source.text, start + 1, end, declared, values)
            else:
                _define_string(source.text, start, end, declared, values)
        except (Problem, Problems) as error:
            errors += describe(error, source, color)
    if errors:
        raise Refusal(errors)


def _listing(defines: list[str]) -> tuple[Source, list[tuple[int, int]]]:
    """The text that messages point into, and where each definition stands in it."""
    text = ""
    spans = []
    for number, define in enumerate(map(from_argument, defines), 1):
        text += f"Global define #{number}: "
        is_numeric = define.startswith("#")
        if is_numeric:
            text += f"{define} (parsed as: [["
        spans.append((len(text), len(text) + len(define)))
        text += f"{define.replace('=', ':', 1)}]])\n" if is_numeric else f"{define}\n"
    return Source("Global defines", text), spans


def _define_string(text: str, start: int, end: int, declared: Declarations, values: Values) -> None:
    spelled, _, value = text[start:end].partition("=")
    name = read_name(text, start, start + len(spelled))
    if name != spelled or name.startswith("@"):
        raise Problem(start, f"invalid name in string variable definition '{spelled}'", blank_line=True)
    declared.declare_string(name, start, blank_line=True)
    values.strings.setdefault(name, value)


def _define_number(text: str, start: int, end: int, declared: Declarations, values: Values) -> str:
    """Returns the errors of evaluation, which LLVM prints without a place."""
    block = NumericBlock(text, start, end, declared, check=None)
    if block.expression is None or block.defines is None:
        raise Problem(end, "missing expression in numeric variable definition", blank_line=True)
    try:
        values.numbers[block.defines] = block.expression.value(values.numbers)
    except Problems as error:
        if block.defines in declared.defining_checks and block.defines not in values.numbers:
            del declared.formats[block.defines], declared.defining_checks[block.defines]
        return "".join(f"{problem.message}\n" for problem in error.problems)
    return ""
