"""Keeps a substituted path one word, whatever characters it holds and whichever quotes the RUN line put it in."""

import re
import sys

# Stand-ins that no file name or test holds: lone surrogates outside the range that stands for undecodable bytes.
PERCENT = "\ud800"
_PATH_MARK = "\ud801"

# On Windows a backslash outside quotes is an ordinary character.
_WINDOWS = sys.platform == "win32"
_SPECIAL = re.compile(r"""[\s'"|&;<>*?%$`()]""" + ("" if _WINDOWS else r"|\\"))
_QUOTING = re.compile(rf"""{_PATH_MARK}([^{_PATH_MARK}]*){_PATH_MARK}|\\[\\'"]|['"]""")


def marked(path: str) -> str:
    return f"{_PATH_MARK}{path.replace('%', PERCENT)}{_PATH_MARK}" if _SPECIAL.search(path) else path


def quote_marked_paths(text: str) -> str:
    if _PATH_MARK not in text:
        return text
    pieces, position, quote = [], 0, ""
    while match := _QUOTING.search(text, position):
        escapes_nothing = quote == "'" or (_WINDOWS and not quote)
        token = "\\" if escapes_nothing and match[0][0] == "\\" else match[0]
        pieces += [text[position : match.start()], token if match[1] is None else _literal(match[1], quote)]
        position = match.start() + len(token)
        if token in ("'", '"') and quote in ("", token):
            quote = "" if quote else token
    return "".join(pieces) + text[position:]


def _literal(path: str, quote: str) -> str:
    if quote == '"':
        return re.sub(r'["\\]' if _WINDOWS else r'["\\$`]', r"\\\g<0>", path)
    escaped = path.replace("'", "'\"'\"'")
    return escaped if quote else f"'{escaped}'"
