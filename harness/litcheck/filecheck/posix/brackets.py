"""Reads bracket expressions such as `[^a-z[:digit:]]`."""

from litcheck.filecheck.posix.nodes import ALL_CHARACTERS

UNBALANCED = "brackets ([ ]) not balanced"
BAD_RANGE = "invalid character range"
BAD_CLASS = "invalid character class"
BAD_ELEMENT = "invalid collating element"

_CLASS_RANGES = {
    "alnum": ("09", "AZ", "az"),
    "alpha": ("AZ", "az"),
    "blank": ("  ", "\t\t"),
    "cntrl": ("\x01\x1f", "\x7f\x7f"),
    "digit": ("09",),
    "graph": ("!~",),
    "lower": ("az",),
    "print": (" ~",),
    "punct": ("!/", ":@", "[`", "{~"),
    "space": ("  ", "\t\r"),
    "upper": ("AZ",),
    "xdigit": ("09", "AF", "af"),
}

# POSIX's names for `[.name.]`, in code order from the first character of each row. A slash separates synonyms.
_CHARACTER_NAMES = {
    "\0": "NUL SOH STX ETX EOT ENQ ACK BEL/alert BS/backspace HT/tab LF/newline VT/vertical-tab FF/form-feed "
    "CR/carriage-return SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC IS4/FS IS3/GS IS2/RS IS1/US space "
    "exclamation-mark quotation-mark number-sign dollar-sign percent-sign ampersand apostrophe left-parenthesis "
    "right-parenthesis asterisk plus-sign comma hyphen/hyphen-minus period/full-stop slash/solidus zero one two "
    "three four five six seven eight nine colon semicolon less-than-sign equals-sign greater-than-sign "
    "question-mark commercial-at",
    "[": "left-square-bracket backslash/reverse-solidus right-square-bracket circumflex/circumflex-accent "
    "underscore/low-line grave-accent",
    "{": "left-brace/left-curly-bracket vertical-line right-brace/right-curly-bracket tilde DEL",
}


class RegexError(Exception):
    """The regex is malformed. The message is the one that FileCheck prints."""


def _signed(character: str) -> int:
    return (ord(character) ^ 128) - 128


def _span(first: str, last: str) -> set[str]:
    """Ranges compare signed bytes, as LLVM's do on x86."""
    if _signed(first) > _signed(last):
        raise RegexError(BAD_RANGE)
    return {chr(code & 255) for code in range(_signed(first), _signed(last) + 1)}


def _read_element(source: str, at: int, closer: str) -> tuple[str, int]:
    end = source.find(closer, at)
    if end < 0:
        raise RegexError(UNBALANCED)
    name = source[at:end]
    if len(name) == 1:
        return name, end + 2
    for first, row in _CHARACTER_NAMES.items():
        for code, synonyms in enumerate(row.split(), ord(first)):
            if name in synonyms.split("/"):
                return chr(code), end + 2
    raise RegexError(BAD_ELEMENT)


def _read_symbol(source: str, at: int) -> tuple[str, int]:
    if source.startswith("[.", at):
        return _read_element(source, at + 2, ".]")
    return source[at], at + 1


def _read_class(source: str, at: int) -> tuple[set[str], int]:
    end = at
    while source[end : end + 1].isalpha() and source[end].isascii():
        end += 1
    ranges = _CLASS_RANGES.get(source[at:end])
    if end == len(source) and (ranges or at == end):
        raise RegexError(UNBALANCED)
    if not ranges or not source.startswith(":]", end):
        raise RegexError(BAD_CLASS)
    return {member for pair in ranges for member in _span(pair[0], pair[1])}, end + 2


def _read_term(source: str, at: int) -> tuple[set[str], int]:
    if source[at] == "-":
        raise RegexError(BAD_RANGE)
    if source.startswith("[:", at):
        return _read_class(source, at + 2)
    if source.startswith("[=", at):
        if source.startswith(("-", "]"), at + 2):
            raise RegexError(BAD_ELEMENT)
        element, at = _read_element(source, at + 2, "=]")
        return {element}, at
    first, at = _read_symbol(source, at)
    if source.startswith("-", at) and source[at + 1 : at + 2] not in ("", "]"):
        last, at = _read_symbol(source, at + 1)
        return _span(first, last), at
    return {first}, at


def read_bracket(source: str, at: int, ignore_case: bool) -> tuple[frozenset[str], int]:
    """The members of the bracket expression whose `[` lies just before `at`, and the position after its `]`."""
    negated = source.startswith("^", at)
    at += negated
    members: set[str] = set()
    if source.startswith(("]", "-"), at):
        members.add(source[at])
        at += 1
    while at < len(source) and not source.startswith(("]", "-]"), at):
        term, at = _read_term(source, at)
        members |= term
    if source.startswith("-", at):
        members.add("-")
        at += 1
    if at == len(source):
        raise RegexError(UNBALANCED)
    if ignore_case:
        members |= {member.swapcase() for member in members if member.isascii()}
    return (ALL_CHARACTERS - members - {"\n"} if negated else frozenset(members)), at + 1
